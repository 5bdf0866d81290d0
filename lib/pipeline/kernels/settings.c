/* A kernel's settings, given in an object or by chained setters. Each is checked and copied when it is set.
 */
#include <string.h>

#include "pipeline/kernels/kernels.h"
#include "translate/parse/diagnostic.h"

enum {
    IGNORED,
    OUTPUT,
    CONSTANTS,
    FUNCTIONS,
    PRECISION,
    MATH,
    BOUNDS,
    TYPE,
    REDUCE,
    BINS,
    SCATTER,
    GRAPHICAL,
    MAX_ITERATIONS,
    SEED
};

static const double most_whole = 0x1p53;

/* Finds `value` among `choices`, which are written "a|b|c" and numbered from `first`. */
static int choose(host *host, const char *what, const char *choices, int first, host_value value)
{
    const char *given = value.kind == HOST_STRING ? host_text(value) : NULL;

    for (const char *choice = choices; given && *choice; first++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(given) && strncmp(choice, given, length) == 0)
            return first;
        choice += length + (choice[length] == '|');
    }
    host_fail(host, "%s is one of %s, not %s%s%s", what, choices, given ? "'" : "",
              given ? given : host_kind_name(value), given ? "'" : "");
}

/* Returns the number of axes. */
static size_t read_extents(host *host, host_value output, int64_t extent[AXIS_COUNT])
{
    static const char *const axes[] = {"x", "y", "z"};
    bool is_record = output.kind == HOST_RECORD;
    size_t count = is_record ? output.object->count / 2 : output.kind == HOST_LIST ? output.object->count : 0;

    if (count < 1 || count > AXIS_COUNT)
        host_fail(host, "an output has one to three extents, as in [width, height] or {x, y}");
    for (size_t i = 0; i < count; i++)
        extent[i] = host_to_whole(
            host, is_record ? record_get(output.object, axes[i]) : output.object->items[i],
            is_record ? "each of an output's x, y and z in turn" : "an output's extent", 0, most_whole);
    return count;
}

static host_value extents_by_key(host *host, host_value given)
{
    host_object *scatters = host_create(host, HOST_RECORD, 0);

    if (given.kind != HOST_RECORD)
        host_fail(host, "scatter gives each key its extents, as in {rho: [width, height]}");
    for (size_t i = 0; i < given.object->count; i += 2) {
        host_object *list = host_create(host, HOST_LIST, 0);
        int64_t extent[AXIS_COUNT];

        for (size_t count = read_extents(host, given.object->items[i + 1], extent); list->count < count;)
            host_append(host, list, host_number((double)extent[list->count]));
        record_set(host, scatters, given.object->items[i], host_value_of(list));
    }
    return host_value_of(scatters);
}

static packed_bounds read_bounds(host *host, host_value given)
{
    gpucl_bounds modes[MAX_RANK];
    bool is_list = given.kind == HOST_LIST;
    size_t count = is_list ? given.object->count : 1;

    if (count < 1 || count > MAX_RANK)
        host_fail(host, "a list of bounds has 1 to %d modes, one for each axis", MAX_RANK);
    for (size_t i = 0; i < count; i++)
        modes[i] = (gpucl_bounds)choose(host, "bounds", "error|zero|clamp|wrap|mirror", GPUCL_BOUNDS_ERROR,
                                        is_list ? given.object->items[i] : given);
    return bounds_pack(modes, count);
}

static double code_of(host *host, int setting, host_value value)
{
    gpucl_type type;

    if (setting == BINS)
        return (double)host_to_whole(host, value, "the number of bins", 1, most_whole);
    if (setting == BOUNDS)
        return read_bounds(host, value);
    if (setting == REDUCE)
        return choose(host, "a reduction", "sum|min|max|argmin|argmax", GPUCL_REDUCE_SUM, value);
    host_check(host, gpucl_type_from_name(host_text(host_to_string(host, value)), &type));
    return type;
}

/* A value that is no object is for the result. */
static host_value codes_by_key(host *host, int setting, host_value given)
{
    host_object *codes = host_create(host, HOST_RECORD, 0);

    if (setting == BINS && (given.kind != HOST_RECORD || given.object->count > 2))
        host_fail(host, "bins names one sub-kernel and a count, as in {cluster: 8}");
    if (given.kind != HOST_RECORD)
        record_set(host, codes, host_string(host, "result"), host_number(code_of(host, setting, given)));
    for (size_t i = 0; given.kind == HOST_RECORD && i < given.object->count; i += 2)
        record_set(host, codes, given.object->items[i],
                   host_number(code_of(host, setting, given.object->items[i + 1])));
    return host_value_of(codes);
}

void require_named_function(host *host, host_value function)
{
    if (function.kind != HOST_CLOSURE)
        host_fail(host, "a function of the pipeline's own is needed here, not %s", host_kind_name(function));
    if (!function.object->function->name)
        host_fail(host, "a kernel calls an added function by its name, and this one has none");
}

host_value copy_constants(host *host, host_value constants)
{
    if (constants.kind != HOST_RECORD)
        host_fail(host, "the constants must be an object, not %s", host_kind_name(constants));
    return host_copy(host, constants, 0);
}

static host_value copy_functions(host *host, host_value functions)
{
    if (functions.kind != HOST_LIST)
        host_fail(host, "the functions must be a list, not %s", host_kind_name(functions));
    for (size_t i = 0; i < functions.object->count; i++)
        require_named_function(host, functions.object->items[i]);
    return host_copy(host, functions, 0);
}

static void apply(host *host, host_object *kernel, int setting, host_value value)
{
    kernel_options *options = kernel->data;
    kernel_defaults *own = &options->own;
    heap *heap = &host->heap;

    switch (setting) {
    case OUTPUT: options->axis_count = read_extents(host, value, options->extent); break;
    case CONSTANTS: heap_replace(heap, kernel, KERNEL_CONSTANTS, copy_constants(host, value)); break;
    case FUNCTIONS: heap_replace(heap, kernel, KERNEL_FUNCTIONS, copy_functions(host, value)); break;
    case PRECISION:
        own->precision =
            (gpucl_precision)choose(host, "precision", "single|double", GPUCL_PRECISION_SINGLE, value);
        break;
    case MATH:
        own->math = (gpucl_math)choose(host, "math", "standard|strict|fast", GPUCL_MATH_STANDARD, value);
        break;
    case BOUNDS:
        if (value.kind == HOST_RECORD) {
            heap_replace(heap, kernel, KERNEL_NAMED_BOUNDS, codes_by_key(host, setting, value));
        } else {
            own->bounds = read_bounds(host, value);
            options->has_bounds = true;
        }
        break;
    case TYPE: heap_replace(heap, kernel, KERNEL_TYPES, codes_by_key(host, setting, value)); break;
    case REDUCE: heap_replace(heap, kernel, KERNEL_REDUCTIONS, codes_by_key(host, setting, value)); break;
    case BINS: heap_replace(heap, kernel, KERNEL_BINS, codes_by_key(host, setting, value)); break;
    case SCATTER: heap_replace(heap, kernel, KERNEL_SCATTERS, extents_by_key(host, value)); break;
    case GRAPHICAL: options->graphical = host_is_true(host, value); break;
    case MAX_ITERATIONS:
        own->max_iterations = host_to_whole(host, value, "loopMaxIterations", 0, most_whole);
        break;
    case SEED:
        own->seed = (uint64_t)host_to_whole(host, value, "a seed", 0, most_whole);
        options->has_seed = true;
        options->runs = 0;
        break;
    default: break;
    }
}

static host_value set(host *host, host_call call)
{
    if (call.receiver.kind != HOST_KERNEL)
        host_fail(host, "%s() must be called on a kernel", call.builtin->name);
    apply(host, call.receiver.object, call.builtin->code, host_argument(host, call, 0));
    return call.receiver;
}

/* clang-format off */
const host_builtin kernel_setters[] = {
    {.name = "setOutput", set, OUTPUT},        {.name = "setConstants", set, CONSTANTS},
    {.name = "setFunctions", set, FUNCTIONS},  {.name = "setPrecision", set, PRECISION},
    {.name = "setMath", set, MATH},            {.name = "setBounds", set, BOUNDS},
    {.name = "setType", set, TYPE},            {.name = "setReduce", set, REDUCE},
    {.name = "setBins", set, BINS},            {.name = "setGraphical", set, GRAPHICAL},
    {.name = "setSeed", set, SEED},            {.name = "setLoopMaxIterations", set, MAX_ITERATIONS},
    {.name = "setScatter", set, SCATTER},

    /* gpu.js has these too. */
    {.name = "setArgumentTypes", set},         {.name = "setCanvas", set},
    {.name = "setConstantTypes", set},         {.name = "setContext", set},
    {.name = "setDebug", set},                 {.name = "setDynamicArguments", set},
    {.name = "setDynamicOutput", set},         {.name = "setFixIntegerDivisionAccuracy", set},
    {.name = "setImmutable", set},             {.name = "setOptimizeFloatMemory", set},
    {.name = "setPipeline", set},              {.name = "setReturnType", set},
    {.name = "setStrictIntegers", set},        {.name = "setTactic", set},
    {.name = "setUseLegacyEncoder", set},      {.name = "setWarnVarUsage", set},
    {0},
};
/* clang-format on */

enum { PREFIX_LENGTH = sizeof "set" - 1 };

static char first_letter_of(const host_builtin *setter)
{
    return (char)(setter->name[PREFIX_LENGTH] - 'A' + 'a');
}

static int find_setting(host *host, const char *name)
{
    suggestion suggestion = {.wanted = name};

    for (const host_builtin *setter = kernel_setters; setter->name; setter++)
        if (*name == first_letter_of(setter) && strcmp(name + 1, setter->name + PREFIX_LENGTH + 1) == 0)
            return setter->code;
    for (const host_builtin *setter = kernel_setters; setter->name; setter++)
        suggestion_consider(&suggestion, arena_format(host->arena, "%c%s", first_letter_of(setter),
                                                      setter->name + PREFIX_LENGTH + 1));
    host_fail(host, "a kernel has no setting '%s'%s", name, suggestion_text(host->arena, &suggestion));
}

void kernel_apply_settings(host *host, host_object *kernel, host_value settings)
{
    if (settings.kind == HOST_UNDEFINED)
        return;
    if (settings.kind != HOST_RECORD)
        host_fail(host, "a kernel's settings must be an object, such as {output: [n]}, not %s",
                  host_kind_name(settings));
    for (size_t i = 0; i < settings.object->count; i += 2)
        apply(host, kernel, find_setting(host, host_text(settings.object->items[i])),
              settings.object->items[i + 1]);
}
