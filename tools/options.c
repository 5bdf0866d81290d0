#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <gpucl/files.h>

#include "problem.h"

enum { LIST_COUNT = 8, MAX_TIMED_RUNS = 10000000, USUAL_TIMEOUT = 120, MAX_TIMEOUT = 86400 };

enum {
    OPTION_WORD = 1, /* what getopt returns for a word that is no option */
    OPTION_LACKS_VALUE = ':',
    OPTION_UNKNOWN = '?',
    OPTION_HELP = 'h',
    OPTION_SAVE = 'o',
    OPTION_ALIAS = UCHAR_MAX + 1,
    OPTION_BINS,
    OPTION_BOUNDS,
    OPTION_CELL,
    OPTION_CONSTANT,
    OPTION_DEVICE,
    OPTION_GRAPHICAL,
    OPTION_JSON,
    OPTION_KERNEL,
    OPTION_MAP,
    OPTION_MATH,
    OPTION_MAX_ITERATIONS,
    OPTION_MODE,
    OPTION_OUTPUT,
    OPTION_PRECISION,
    OPTION_PRINT_IR,
    OPTION_PROFILE,
    OPTION_REDUCE,
    OPTION_SCATTER,
    OPTION_SEED,
    OPTION_TARGET,
    OPTION_TIME,
    OPTION_TIMEOUT,
    OPTION_TRAP_NAN,
    OPTION_TUNE,
    OPTION_TYPE,
    OPTION_VERSION
};

static const struct option long_options[] = {
    {"alias", required_argument, NULL, OPTION_ALIAS},
    {"bins", required_argument, NULL, OPTION_BINS},
    {"bounds", required_argument, NULL, OPTION_BOUNDS},
    {"cell", required_argument, NULL, OPTION_CELL},
    {"constant", required_argument, NULL, OPTION_CONSTANT},
    {"device", required_argument, NULL, OPTION_DEVICE},
    {"graphical", no_argument, NULL, OPTION_GRAPHICAL},
    {"help", no_argument, NULL, OPTION_HELP},
    {"json", no_argument, NULL, OPTION_JSON},
    {"kernel", required_argument, NULL, OPTION_KERNEL},
    {"map", required_argument, NULL, OPTION_MAP},
    {"math", required_argument, NULL, OPTION_MATH},
    {"max-iterations", required_argument, NULL, OPTION_MAX_ITERATIONS},
    {"mode", required_argument, NULL, OPTION_MODE},
    {"output", required_argument, NULL, OPTION_OUTPUT},
    {"precision", required_argument, NULL, OPTION_PRECISION},
    {"print-ir", no_argument, NULL, OPTION_PRINT_IR},
    {"profile", no_argument, NULL, OPTION_PROFILE},
    {"reduce", required_argument, NULL, OPTION_REDUCE},
    {"save", required_argument, NULL, OPTION_SAVE},
    {"scatter", required_argument, NULL, OPTION_SCATTER},
    {"seed", required_argument, NULL, OPTION_SEED},
    {"target", required_argument, NULL, OPTION_TARGET},
    {"time", required_argument, NULL, OPTION_TIME},
    {"timeout", required_argument, NULL, OPTION_TIMEOUT},
    {"trap-nan", no_argument, NULL, OPTION_TRAP_NAN},
    {"tune", no_argument, NULL, OPTION_TUNE},
    {"type", required_argument, NULL, OPTION_TYPE},
    {"version", no_argument, NULL, OPTION_VERSION},
    {0},
};

/* Finds `text` among `choices`, which are written "a|b|c" and numbered from `first`. */
static bool parse_choice(const char *what, const char *choices, int first, const char *text, int64_t *out)
{
    *out = first;
    for (const char *choice = choices; *choice; ++*out) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(text) && strncmp(choice, text, length) == 0)
            return true;
        choice += length + (choice[length] == '|');
    }
    return FAIL("%s is one of %s, not '%s'", what, choices, text);
}

static bool parse_unsigned(const char *option, const char *text, uint64_t least, uint64_t most, uint64_t *out)
{
    char *end;

    errno = 0;
    *out = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || *out < least || *out > most)
        return FAIL("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option, least, most,
                    text);
    return true;
}

static bool parse_count(const char *option, const char *text, uint64_t least, uint64_t most, int64_t *out)
{
    return parse_unsigned(option, text, least, most, (uint64_t *)out);
}

static bool parse_axes(const char *option, const char *noun, char *text, int64_t numbers[3], size_t *count)
{
    memset(numbers, 0, 3 * sizeof *numbers);
    for (*count = 0; text; ++*count) {
        if (*count == 3)
            return FAIL("%s takes at most three %s, X,Y,Z", option, noun);
        if (!parse_count(option, strsep(&text, ","), 0, INT64_MAX, &numbers[*count]))
            return false;
    }
    return true;
}

/* `form` is how the option is written, as in "--map [KEY=]FUNCTION"; a bracket makes the key optional. */
static bool parse_keyed(const char *form, char *text, keyed_option *out)
{
    char *equals = strchr(text, '=');

    if (equals ? equals == text || !equals[1] : !*text || !strstr(form, " ["))
        return FAIL("expected %s, not '%s'", form, text);
    *out = (keyed_option){.key = equals ? text : NULL, .text = equals ? equals + 1 : text};
    if (equals)
        *equals = '\0';
    return true;
}

static keyed_option *append(keyed_list *list)
{
    return &list->items[list->count++];
}

static bool parse_type(char *text, keyed_option *out)
{
    gpucl_type type;

    if (!parse_keyed("--type [KEY=]TYPE", text, out) || !succeeded(gpucl_type_from_name(out->text, &type)))
        return false;
    out->number = type;
    return true;
}

static bool parse_reduction(char *text, keyed_option *out)
{
    return parse_keyed("--reduce [KEY=]REDUCTION", text, out) &&
           parse_choice("--reduce", "sum|min|max|argmin|argmax", GPUCL_REDUCE_SUM, out->text, &out->number);
}

static bool parse_bins(char *text, keyed_option *out)
{
    return parse_keyed("--bins KEY=N", text, out) &&
           parse_count("--bins", out->text, 1, INT64_MAX, &out->number);
}

static bool parse_scatter(char *text, keyed_option *out)
{
    return parse_keyed("--scatter KEY=X[,Y[,Z]]", text, out) &&
           parse_axes("--scatter", "extents", out->text, out->extent, &out->count);
}

static bool parse_bounds(char *text, keyed_option *out)
{
    if (!parse_keyed("--bounds [NAME=]MODE[,MODE...]", text, out))
        return false;
    for (char *rest = out->text; rest; out->count++) {
        int64_t mode;

        if (out->count == GPUCL_MAX_RANK)
            return FAIL("--bounds takes at most %d modes, one for each axis", GPUCL_MAX_RANK);
        if (!parse_choice("--bounds", "error|zero|clamp|wrap|mirror", GPUCL_BOUNDS_ERROR, strsep(&rest, ","),
                          &mode))
            return false;
        out->modes[out->count] = (gpucl_bounds)mode;
    }
    return true;
}

static bool parse_option(int code, char *text, command_options *options)
{
    switch (code) {
    case OPTION_WORD: append(&options->arguments)->text = text; return true;
    case OPTION_HELP: options->action = ACTION_HELP; return true;
    case OPTION_VERSION: options->action = ACTION_VERSION; return true;
    case OPTION_GRAPHICAL: options->graphical = true; return true;
    case OPTION_JSON: options->json = true; return true;
    case OPTION_PRINT_IR: options->print_ir = true; return true;
    case OPTION_PROFILE: options->profile = true; return true;
    case OPTION_TRAP_NAN: options->traps_nan = true; return true;
    case OPTION_TUNE: options->tune = true; return true;
    case OPTION_TARGET: options->target = text; return true;
    case OPTION_KERNEL: options->entry = text; return true;
    case OPTION_OUTPUT: return parse_axes("--output", "extents", text, options->extent, &options->axis_count);
    case OPTION_CELL:
        return parse_axes("--cell", "coordinates", text, options->cell.first, &options->cell_axis_count);
    case OPTION_MODE: return succeeded(gpucl_mode_from_name(text, &options->mode));
    case OPTION_PRECISION:
        return parse_choice("--precision", "single|double", GPUCL_PRECISION_SINGLE, text,
                            &options->precision);
    case OPTION_MATH:
        return parse_choice("--math", "standard|strict|fast", GPUCL_MATH_STANDARD, text, &options->math);
    case OPTION_BOUNDS: return parse_bounds(text, append(&options->bounds));
    case OPTION_DEVICE: return parse_count("--device", text, 0, INT_MAX, &options->device);
    case OPTION_MAX_ITERATIONS:
        return parse_count("--max-iterations", text, 0, INT64_MAX, &options->max_iterations);
    case OPTION_TIME: return parse_count("--time", text, 1, MAX_TIMED_RUNS, &options->timed_runs);
    case OPTION_TIMEOUT: return parse_count("--timeout", text, 1, MAX_TIMEOUT, &options->timeout);
    case OPTION_SEED: return parse_unsigned("--seed", text, 0, UINT64_MAX, &options->seed);
    case OPTION_CONSTANT: return parse_keyed("--constant NAME=VALUE", text, append(&options->constants));
    case OPTION_ALIAS: return parse_keyed("--alias NAME=FUNCTION", text, append(&options->aliases));
    case OPTION_MAP: return parse_keyed("--map [KEY=]FUNCTION", text, append(&options->maps));
    case OPTION_TYPE: return parse_type(text, append(&options->types));
    case OPTION_REDUCE: return parse_reduction(text, append(&options->reductions));
    case OPTION_SCATTER: return parse_scatter(text, append(&options->scatters));
    case OPTION_BINS: return parse_bins(text, &options->bins);
    case OPTION_SAVE:
        options->save_path = text;
        return gpucl_file_format_of(text) != GPUCL_FILE_UNKNOWN ||
               FAIL("--save takes a .npy, .npz, .json, .csv, .tsv, .txt, .dat, .png, .h5 or .nc file, not "
                    "'%s'",
                    text);
    case OPTION_LACKS_VALUE: return FAIL("%s needs a value", text);
    default: return FAIL("unknown option %s", text);
    }
}

static bool is_negative_number(const char *word)
{
    return word[0] == '-' &&
           (isdigit((unsigned char)word[1]) || word[1] == '.' || strcmp(word, "-Infinity") == 0);
}

static bool parse_words(int argc, char **argv, command_options *options)
{
    while (optind < argc) {
        char *word = argv[optind];
        if (is_negative_number(word)) {
            parse_option(OPTION_WORD, argv[optind++], options);
            continue;
        }
        int code = getopt_long(argc, argv, "-:ho:", long_options, NULL);
        if (code == -1)
            break;
        if (!parse_option(code, code == OPTION_UNKNOWN || code == OPTION_LACKS_VALUE ? word : optarg,
                          options))
            return false;
    }
    while (optind < argc) /* after "--" */
        parse_option(OPTION_WORD, argv[optind++], options);
    return true;
}

static const char *take_first(keyed_list *words)
{
    if (words->count == 0)
        return NULL;
    const char *first = words->items[0].text;
    memmove(words->items, words->items + 1, --words->count * sizeof *words->items);
    return first;
}

/* The action and the kernel's file come before the arguments. */
static bool parse_action(command_options *options)
{
    const char *name = take_first(&options->arguments);
    int64_t action;

    if (!name)
        return FAIL("expected a command: run, translate, devices or check");
    if (!parse_choice("the command", "run|translate|devices|check|help", ACTION_RUN, name, &action))
        return false;
    options->action = (command_action)action;
    if (action == ACTION_CHECK)
        options->case_words = take_first(&options->arguments);
    options->kernel_path = take_first(&options->arguments);

    if (options->target && action != ACTION_TRANSLATE)
        return FAIL("--target goes with translate, not %s", name);
    if (options->target && (options->mode != GPUCL_MODE_AUTO || options->device != GPUCL_ANY_DEVICE))
        return FAIL("--target takes the place of a device, so it goes with neither --mode nor --device");
    if (options->timeout && action != ACTION_CHECK)
        return FAIL("--timeout goes with check, not %s", name);
    if (!options->timeout)
        options->timeout = USUAL_TIMEOUT;
    if (options->print_ir && action != ACTION_TRANSLATE)
        return FAIL("--print-ir goes with translate, not %s", name);
    if (action != ACTION_RUN && action != ACTION_TRANSLATE)
        return !options->kernel_path || FAIL("%s takes no '%s'", name, options->kernel_path);
    if (!options->kernel_path)
        return FAIL("%s needs the kernel's file", name);
    bool describes_outputs = options->graphical || options->aliases.count || options->maps.count ||
                             options->types.count || options->reductions.count || options->bins.key ||
                             options->scatters.count || options->cell_axis_count;
    return options->axis_count > 0 || (!describes_outputs && !options->print_ir) ||
           FAIL("%s needs --output X[,Y[,Z]]%s", name,
                action == ACTION_RUN ? ", as these options are not for a pipeline" : "");
}

/* A coordinate that is left out is 0. */
static bool complete_cell(command_options *options)
{
    for (size_t axis = 0; options->cell_axis_count && axis < 3; axis++) {
        int64_t at = options->cell.first[axis],
                extent = axis < options->axis_count ? options->extent[axis] : 1;

        if (at >= extent)
            return FAIL("--cell is outside the output: %c is %" PRId64 ", and its extent is %" PRId64,
                        "xyz"[axis], at, extent);
        options->cell.end[axis] = at + 1;
    }
    return true;
}

bool options_parse(int argc, char **argv, command_options *options)
{
    keyed_list *lists[LIST_COUNT] = {&options->arguments, &options->constants, &options->aliases,
                                     &options->maps,      &options->types,     &options->reductions,
                                     &options->scatters,  &options->bounds};

    /* The lists share one block, in which each has room for every word. */
    keyed_option *block = allocate(LIST_COUNT * (size_t)argc, sizeof *block);
    *options = (command_options){.words = argv, .device = GPUCL_ANY_DEVICE, .max_iterations = -1};
    if (!block)
        return false;
    for (size_t i = 0; i < LIST_COUNT; i++)
        lists[i]->items = block + i * (size_t)argc;

    if (!parse_words(argc, argv, options))
        return false;
    return options->action == ACTION_HELP || options->action == ACTION_VERSION ||
           (parse_action(options) && complete_cell(options));
}

void options_free(command_options *options)
{
    free(options->arguments.items);
}
