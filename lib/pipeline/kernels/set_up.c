/* Gives a gpucl_kernel the settings of a pipeline's kernel, and lists those that tell one from another. */
#include <string.h>

#include "pipeline/kernels/kernels.h"

static const host_object *item_of(const host_object *kernel, int item)
{
    return kernel->items[item].object;
}

gpucl_precision kernel_precision(const host *host, const host_object *kernel)
{
    const host_object *types = item_of(kernel, KERNEL_TYPES);
    gpucl_precision own = ((const kernel_options *)kernel->data)->own.precision;
    bool has_float64 = host->capture->has_float64;

    for (size_t i = 1; i < types->count; i += 2)
        has_float64 |= type_element((gpucl_type)types->items[i].number) == ELEMENT_F64;
    return own != GPUCL_PRECISION_AUTO ? own : has_float64 ? GPUCL_PRECISION_DOUBLE : GPUCL_PRECISION_SINGLE;
}

static bool has_name(const host_object *kernel, const char *name)
{
    const syntax_function *body = item_of(kernel, KERNEL_BODY)->function;

    for (size_t i = 0; i < body->parameters.count; i++)
        if (plain_parameter(body, i) && strcmp(plain_parameter(body, i), name) == 0)
            return true;
    return record_get(item_of(kernel, KERNEL_CONSTANTS), name).kind != HOST_UNSET ||
           record_get(item_of(kernel, KERNEL_SCATTERS), name).kind != HOST_UNSET;
}

/* A default never overrides a mode that the kernel has set for all its arrays. */
static bool takes_default(const host_object *kernel, const named_value *bounds)
{
    return !((const kernel_options *)kernel->data)->has_bounds && has_name(kernel, bounds->name);
}

/* The key's last word holds its end, so no two lists of keys look alike. */
static void list_entry(host *host, int item, const char *key, int64_t code)
{
    LIST_PUSH(host->arena, host->capture->settings, item);
    for (size_t at = 0, size = strlen(key) + 1; at < size; at += sizeof code) {
        int64_t word = 0;

        memcpy(&word, key + at, size - at < sizeof word ? size - at : sizeof word);
        LIST_PUSH(host->arena, host->capture->settings, word);
    }
    LIST_PUSH(host->arena, host->capture->settings, code);
}

static void list_record(host *host, const host_object *kernel, int item)
{
    const host_object *record = item_of(kernel, item);

    for (size_t i = 0; i < record->count; i += 2) {
        host_value code = record->items[i + 1];

        list_entry(host, item, host_text(record->items[i]),
                   code.kind == HOST_NUMBER ? (int64_t)code.number : 0);
    }
}

void kernel_list_settings(host *host, const host_object *kernel, gpucl_precision precision)
{
    const gpucl_pipeline *pipeline = host->pipeline;
    const kernel_options *options = kernel->data;
    int switches = options->graphical | pipeline->is_tuning << 1 | pipeline->traps_nan << 2 |
                   (pipeline->log != NULL) << 3;
    const int64_t plain[] = {precision, options->own.math, options->own.bounds, options->own.max_iterations,
                             switches};

    host->capture->settings.count = 0;
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++)
        LIST_PUSH(host->arena, host->capture->settings, plain[i]);
    for (int item = KERNEL_SCATTERS; item < KERNEL_ITEM_COUNT; item++)
        list_record(host, kernel, item);
    CHAIN_EACH (node, &pipeline->named_bounds) {
        const named_value *bounds = CHAIN_ITEM(node, named_value);

        if (takes_default(kernel, bounds))
            list_entry(host, KERNEL_ITEM_COUNT, bounds->name, (int64_t)bounds->value.number);
    }
}

static void set_modes(host *host, gpucl_kernel *made, const char *name, packed_bounds packed)
{
    gpucl_bounds modes[MAX_RANK];
    size_t count = bounds_unpack(packed, modes);

    host_check(host, gpucl_kernel_set_bounds_of(made, name, modes, count));
}

static void set_bounds(host *host, const host_object *kernel, gpucl_kernel *made)
{
    const host_object *named = item_of(kernel, KERNEL_NAMED_BOUNDS);

    set_modes(host, made, NULL, ((const kernel_options *)kernel->data)->own.bounds);
    CHAIN_EACH (node, &host->pipeline->named_bounds) {
        const named_value *bounds = CHAIN_ITEM(node, named_value);

        if (takes_default(kernel, bounds))
            set_modes(host, made, bounds->name, (packed_bounds)bounds->value.number);
    }
    for (size_t i = 0; i < named->count; i += 2)
        set_modes(host, made, host_text(named->items[i]), (packed_bounds)named->items[i + 1].number);
}

static void set_outputs(host *host, const host_object *kernel, gpucl_kernel *made)
{
    const host_object *subs = item_of(kernel, KERNEL_SUB_KERNELS), *types = item_of(kernel, KERNEL_TYPES),
                      *reductions = item_of(kernel, KERNEL_REDUCTIONS), *bins = item_of(kernel, KERNEL_BINS);

    for (size_t i = 0; i < subs->count; i += 2)
        host_check(host, gpucl_kernel_add_map(made, host_text(subs->items[i]), host_text(subs->items[i])));
    kernel_set_extents(host, kernel, made);
    for (size_t i = 0; i < types->count; i += 2)
        host_check(host, gpucl_kernel_set_type(made, host_text(types->items[i]),
                                               (gpucl_type)types->items[i + 1].number));
    for (size_t i = 0; i < reductions->count; i += 2)
        host_check(host, gpucl_kernel_set_reduction(made, host_text(reductions->items[i]),
                                                    (gpucl_reduction)reductions->items[i + 1].number));
    if (bins->count)
        host_check(host,
                   gpucl_kernel_set_bins(made, host_text(bins->items[0]), (int64_t)bins->items[1].number));
}

void kernel_set_up(host *host, const host_object *kernel, gpucl_precision precision, gpucl_kernel *made)
{
    gpucl_pipeline *pipeline = host->pipeline;
    const kernel_options *options = kernel->data;

    host_check(host, gpucl_kernel_set_precision(made, precision));
    host_check(host, gpucl_kernel_set_math(made, options->own.math));
    host_check(host, gpucl_kernel_set_max_iterations(made, options->own.max_iterations));
    host_check(host, gpucl_kernel_set_graphical(made, options->graphical));
    host_check(host, gpucl_kernel_set_tuning(made, pipeline->is_tuning));
    host_check(host, gpucl_kernel_set_nan_trap(made, pipeline->traps_nan));
    host_check(host, gpucl_kernel_set_log(made, pipeline->log ? pipeline_keep_line : NULL, pipeline));
    set_outputs(host, kernel, made);
    set_bounds(host, kernel, made);
}

void kernel_set_extents(host *host, const host_object *kernel, gpucl_kernel *made)
{
    const kernel_options *options = kernel->data;
    const host_object *scatters = item_of(kernel, KERNEL_SCATTERS);

    host_check(host, gpucl_kernel_set_output(made, options->extent, options->axis_count));
    for (size_t i = 0; i < scatters->count; i += 2) {
        const host_object *list = scatters->items[i + 1].object;
        int64_t extent[AXIS_COUNT];

        for (size_t axis = 0; axis < list->count; axis++)
            extent[axis] = (int64_t)list->items[axis].number;
        host_check(host, gpucl_kernel_add_scatter(made, host_text(scatters->items[i]), extent, list->count));
    }
}
