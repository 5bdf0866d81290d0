#include "cases.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/element.h"
#include "base/type.h"
#include "hosts/expect.h"
#include "runtime/testing.h"

enum { MOST_LINES = 24, MOST_ELEMENTS = 512 };

typedef struct literal {
    size_t rank, count;
    int64_t shape[GPUCL_MAX_RANK];
    double numbers[MOST_ELEMENTS];
} literal;

typedef struct test_case {
    char *keys[MOST_LINES], *texts[MOST_LINES], *source;
    size_t line_count;
    gpucl_context *context;
    gpucl_kernel *kernel;
    gpucl_value arguments[MOST_LINES];
    size_t argument_count;
    gpucl_array *outputs[MOST_LINES];
    double tolerance;
    char log[4096];
} test_case;

#define ELEMENT_TYPES_IN_C(X)                                                                                \
    X(GPUCL_FLOAT32, float)                                                                                  \
    X(GPUCL_FLOAT64, double)                                                                                 \
    X(GPUCL_BOOL, uint8_t)                                                                                   \
    X(GPUCL_INT8, int8_t)                                                                                    \
    X(GPUCL_UINT8, uint8_t)                                                                                  \
    X(GPUCL_INT16, int16_t)                                                                                  \
    X(GPUCL_UINT16, uint16_t)                                                                                \
    X(GPUCL_INT32, int32_t)                                                                                  \
    X(GPUCL_UINT32, uint32_t)                                                                                \
    X(GPUCL_INT64, int64_t)                                                                                  \
    X(GPUCL_UINT64, uint64_t)                                                                                \
    X(GPUCL_COMPLEX64, float)                                                                                \
    X(GPUCL_COMPLEX128, double)

typedef union elements {
#define X(code, type) type as_##code[MOST_ELEMENTS];
    ELEMENT_TYPES_IN_C(X)
#undef X
    uint16_t halves[MOST_ELEMENTS];
} elements;

static void set_element(elements *data, gpucl_type type, size_t i, double number)
{
    switch (type) {
#define X(code, c_type)                                                                                      \
    case code: data->as_##code[i] = (c_type)number; break;
        ELEMENT_TYPES_IN_C(X)
#undef X
    case GPUCL_FLOAT16: data->halves[i] = half_from_double(number); break;
    }
}

static double get_element(const elements *data, gpucl_type type, size_t i)
{
    switch (type) {
#define X(code, c_type)                                                                                      \
    case code: return (double)data->as_##code[i];
        ELEMENT_TYPES_IN_C(X)
#undef X
    case GPUCL_FLOAT16: return half_to_float(data->halves[i]);
    }
    return NAN;
}

static literal read_literal(char *text)
{
    literal read = {.rank = strspn(text, "[")};
    size_t depth = 0;

    for (char *end; *text; text = end) {
        end = text + 1;
        if (*text == ']') {
            depth--;
        } else if (!strchr(", /\n", *text)) {
            if (depth)
                read.shape[depth - 1]++;
            if (*text == '[') {
                read.shape[depth++] = 0;
                continue;
            }
            REQUIRE(read.count < MOST_ELEMENTS, "an array is too long");
            read.numbers[read.count++] = strtod(text, &end);
            REQUIRE(end != text, "not a number: %s", text);
        }
    }
    return read;
}

static gpucl_type type_named(const char *name)
{
    gpucl_type type;
    REQUIRE_OK(gpucl_type_from_name(name, &type));
    return type;
}

/* The context frees the arrays. */
static gpucl_value read_value(const test_case *test, char *text)
{
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)
        return gpucl_boolean(*text == 't');
    if (!strchr(text, '['))
        return strchr(text, '.') ? gpucl_number(strtod(text, NULL)) : gpucl_whole(strtoll(text, NULL, 10));

    const char *type_name = *text == '[' ? "float32" : strsep(&text, " ");
    bool is_image = strcmp(type_name, "image") == 0;
    gpucl_type type = is_image ? GPUCL_UINT8 : type_named(type_name);
    literal read = read_literal(text);
    elements data;
    gpucl_array *array;
    for (size_t i = 0; i < read.count; i++)
        set_element(&data, type, i, read.numbers[i]);
    REQUIRE_OK(gpucl_array_upload(
        test->context, gpucl_host_array(type, &data, read.shape, read.rank - type_is_complex(type), NULL),
        &array));
    return is_image ? gpucl_image(GPUCL_ARRAY(array)) : GPUCL_ARRAY(array);
}

/* The position of `word` among `words`, which end with NULL. */
static int choice(const char *word, const char *const *words)
{
    int position = 0;

    while (words[position] && strcmp(words[position], word) != 0)
        position++;
    REQUIRE(words[position], "unknown word '%s'", word);
    return position;
}

#define CHOICE(word, ...) choice(word, (const char *const[]){__VA_ARGS__, NULL})

static size_t read_extent(char *text, int64_t extent[3])
{
    size_t count = 0;

    while (text && count < 3)
        extent[count++] = strtoll(strsep(&text, " "), NULL, 10);
    return count;
}

static gpucl_status set_bounds(gpucl_kernel *kernel, const char *name, char *text)
{
    gpucl_bounds modes[GPUCL_MAX_RANK];
    size_t count = 0;

    while (text && count < GPUCL_MAX_RANK)
        modes[count++] = (gpucl_bounds)CHOICE(strsep(&text, " "), "error", "zero", "clamp", "wrap", "mirror");
    return gpucl_kernel_set_bounds_of(kernel, name, modes, count);
}

static gpucl_status keep_line(const char *line, void *user_data)
{
    test_case *test = user_data;
    size_t length = strlen(test->log);

    snprintf(test->log + length, sizeof test->log - length, "%s | ", line);
    return GPUCL_OK;
}

static gpucl_status apply_pair(test_case *test, const char *key, char *text)
{
    gpucl_kernel *kernel = test->kernel;
    const char *name = strsep(&text, " ");
    int64_t extent[3];

    REQUIRE(text, "'%s' is unknown, or needs two words", key);
    switch (CHOICE(key, "constant", "alias", "map", "type", "reduce", "scatter", "bounds-of", "bins")) {
    case 0: return gpucl_kernel_set_constant(kernel, name, read_value(test, text));
    case 1: return gpucl_kernel_add_alias(kernel, name, text);
    case 2: return gpucl_kernel_add_map(kernel, name, text);
    case 3: return gpucl_kernel_set_type(kernel, name, type_named(text));
    case 4:
        return gpucl_kernel_set_reduction(
            kernel, name, (gpucl_reduction)CHOICE(text, "", "sum", "min", "max", "argmin", "argmax"));
    case 5: return gpucl_kernel_add_scatter(kernel, name, extent, read_extent(text, extent));
    case 6: return set_bounds(kernel, name, text);
    default: return gpucl_kernel_set_bins(kernel, name, strtoll(text, NULL, 10));
    }
}

static gpucl_status apply(test_case *test, const char *key, char *text)
{
    gpucl_kernel *kernel = test->kernel;
    int64_t extent[3];

    if (strcmp(key, "output") == 0)
        return gpucl_kernel_set_output(kernel, extent, read_extent(text, extent));
    if (strcmp(key, "trap-nan") == 0)
        return gpucl_kernel_set_nan_trap(kernel, CHOICE(text, "false", "true"));
    if (strcmp(key, "log") == 0)
        return gpucl_kernel_set_log(kernel, keep_line, test);
    if (strcmp(key, "kernel") == 0)
        return gpucl_kernel_set_entry(kernel, text);
    if (strcmp(key, "graphical") == 0)
        return gpucl_kernel_set_graphical(kernel, CHOICE(text, "false", "true"));
    if (strcmp(key, "precision") == 0)
        return gpucl_kernel_set_precision(kernel, (gpucl_precision)CHOICE(text, "auto", "single", "double"));
    if (strcmp(key, "bounds") == 0)
        return set_bounds(kernel, NULL, text);
    if (strcmp(key, "max-iterations") == 0)
        return gpucl_kernel_set_max_iterations(kernel, strtoll(text, NULL, 10));
    if (strcmp(key, "argument") == 0)
        test->arguments[test->argument_count++] = read_value(test, text);
    else if (strcmp(key, "tolerance") == 0)
        test->tolerance = strtod(text, NULL);
    else if (strcmp(key, "expect") != 0 && strcmp(key, "error") != 0)
        return apply_pair(test, key, text);
    return GPUCL_OK;
}

static gpucl_status run(test_case *test)
{
    gpucl_array **outputs[MOST_LINES];
    gpucl_status status = gpucl_kernel_create(test->context, test->source, "case", 1, &test->kernel);

    for (size_t i = 1; i < test->line_count && status == GPUCL_OK; i++)
        status = apply(test, test->keys[i], test->texts[i]);
    if (status != GPUCL_OK)
        return status;
    for (size_t i = 0; i < MOST_LINES; i++)
        outputs[i] = &test->outputs[i];
    testing_verify_ir(test->kernel);
    status = gpucl_kernel_find_outputs(test->kernel, test->arguments, test->argument_count);
    if (status != GPUCL_OK)
        return status;
    return gpucl_kernel_run(test->kernel, test->arguments, test->argument_count, outputs,
                            gpucl_kernel_output_count(test->kernel));
}

static void expect_output(const test_case *test, char *text)
{
    const char *name = test->texts[0], *key = strsep(&text, " ");
    literal wanted = read_literal(text);
    size_t index = 0;
    elements data;

    while (test->outputs[index] && strcmp(gpucl_kernel_output_key(test->kernel, index), key) != 0)
        index++;
    const gpucl_array *array = test->outputs[index];
    gpucl_type type = gpucl_array_type(array);
    wanted.rank -= type_is_complex(type);
    REQUIRE(array && gpucl_array_rank(array) == wanted.rank &&
                memcmp(gpucl_array_shape(array), wanted.shape, wanted.rank * sizeof(int64_t)) == 0,
            "%s: %s is missing, or has the wrong shape", name, key);
    REQUIRE_OK(gpucl_array_read(array, &data, gpucl_array_size(array)));
    for (size_t i = 0; i < wanted.count; i++) {
        double got = get_element(&data, type, i);
        double want = type_element(type) == ELEMENT_F32 ? (float)wanted.numbers[i] : wanted.numbers[i];
        bool is_close = isfinite(want) && fabs(got - want) <= test->tolerance * fmax(1, fabs(want));

        EXPECT(got == want || is_close || (isnan(got) && isnan(want)),
               "%s: element %zu of %s is %.17g, not %.17g", name, i, key, got, want);
    }
}

static void check(test_case *test)
{
    gpucl_status status = run(test);
    const char *name = test->texts[0], *message = status == GPUCL_OK ? "no error" : gpucl_last_error();
    int checked = 0;

    for (size_t i = 1; i < test->line_count; i++) {
        bool is_error = strcmp(test->keys[i], "error") == 0, is_log = strcmp(test->keys[i], "log") == 0;

        if (!is_error && !is_log && strcmp(test->keys[i], "expect") != 0)
            continue;
        checked++;
        if (is_log)
            EXPECT(strcmp(test->texts[i], "none") == 0 ? !*test->log : !!strstr(test->log, test->texts[i]),
                   "%s: wanted \"%s\" in the log, but got: %s", name, test->texts[i], test->log);
        else if (is_error)
            EXPECT(strstr(message, test->texts[i]), "%s: wanted \"%s\", but got: %s", name, test->texts[i],
                   message);
        else if (status == GPUCL_OK)
            expect_output(test, test->texts[i]);
        else
            EXPECT(false, "%s: %s", name, message);
    }
    EXPECT(checked > 0, "%s expects nothing", name);
    gpucl_kernel_release(test->kernel);
}

/* Cuts `text` into the comments' keys and texts, and the source. */
static void split_case(test_case *test, char *text)
{
    while (strncmp(text, "// ", 3) == 0) {
        char *end = strchr(text, '\n');

        while (end && strncmp(end, "\n//  ", 5) == 0)
            end = strchr(end + 1, '\n');
        REQUIRE(end && test->line_count < MOST_LINES, "a case has no source, or too many comments");
        *end = '\0';
        text += 3;
        test->keys[test->line_count] = strsep(&text, ":");
        REQUIRE(text, "no colon after '%s'", test->keys[test->line_count]);
        test->texts[test->line_count++] = text + 1;
        text = end + 1;
    }
    test->source = text;
}

bool run_cases(gpucl_context *context, const char *path, int stride)
{
    static char text[1 << 20];
    FILE *file = fopen(path, "r");
    int count = 0, earlier_failures = failure_count;

    REQUIRE(file, "cannot open %s", path);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    REQUIRE(feof(file), "cannot read all of %s", path);
    fclose(file);
    for (char *start = strstr(text, "// case: "), *end; start; start = end, count++) {
        test_case test = {.context = context};

        end = strstr(start, "\n// case: ");
        if (end)
            *end++ = '\0';
        split_case(&test, start);
        if (count % stride == 0)
            check(&test);
    }
    EXPECT(count > 0, "%s has no case", path);
    return failure_count == earlier_failures;
}
