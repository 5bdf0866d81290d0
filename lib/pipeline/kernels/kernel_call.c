/* A call of a kernel: queues its run, and gives its outputs without waiting for them. */
#include <math.h>
#include <string.h>

#include "os/clock.h"
#include "pipeline/kernels/kernels.h"
#include "runtime/array/value.h"
#include "runtime/run/run.h"
#include "translate/parse/diagnostic.h"

/* A failure is found at least this often, even if nothing is read. */
enum { CALLS_BETWEEN_WAITS = 4096 };

static const double seconds_between_reports = 0.1;

static const host_object *item_of(const host_object *kernel, int item)
{
    return kernel->items[item].object;
}

static gpucl_precision precision_of(const host *host, const host_object *kernel)
{
    const host_object *types = item_of(kernel, KERNEL_TYPES);
    gpucl_precision own = ((const kernel_options *)kernel->data)->own.precision;
    bool has_float64 = host->capture->has_float64;

    for (size_t i = 1; i < types->count; i += 2)
        has_float64 |= types->items[i].number == GPUCL_FLOAT64;
    return own != GPUCL_PRECISION_AUTO ? own : has_float64 ? GPUCL_PRECISION_DOUBLE : GPUCL_PRECISION_SINGLE;
}

/* A key stands as its place among the sub-kernels, or as -1 for the result. */
static void list_codes(host *host, const host_object *kernel, int item)
{
    const host_object *codes = item_of(kernel, item), *subs = item_of(kernel, KERNEL_SUB_KERNELS);

    LIST_PUSH(host->arena, host->capture->settings, (int64_t)codes->count);
    for (size_t i = 0; i < codes->count; i += 2) {
        const char *key = host_text(codes->items[i]);
        bool is_result = strcmp(key, "result") == 0;

        if (!is_result && record_find(subs, key) == subs->count)
            host_fail(host, "this kernel has a setting for the output '%s', but no sub-kernel with that key",
                      key);
        LIST_PUSH(host->arena, host->capture->settings, is_result ? -1 : (int64_t)record_find(subs, key));
        LIST_PUSH(host->arena, host->capture->settings, (int64_t)codes->items[i + 1].number);
    }
}

static void list_settings(host *host, const host_object *kernel, gpucl_precision precision)
{
    const kernel_options *options = kernel->data;
    const int64_t plain[] = {precision,           options->own.math,
                             options->own.bounds, options->own.max_iterations,
                             options->graphical,  host->pipeline->is_tuning};

    host->capture->settings.count = 0;
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++)
        LIST_PUSH(host->arena, host->capture->settings, plain[i]);
    for (int item = KERNEL_TYPES; item <= KERNEL_BINS; item++)
        list_codes(host, kernel, item);
}

static void set_up(host *host, const host_object *kernel, gpucl_precision precision, gpucl_kernel *made)
{
    const kernel_options *options = kernel->data;
    const host_object *subs = item_of(kernel, KERNEL_SUB_KERNELS), *types = item_of(kernel, KERNEL_TYPES),
                      *reductions = item_of(kernel, KERNEL_REDUCTIONS), *bins = item_of(kernel, KERNEL_BINS);

    host_check(host, gpucl_kernel_set_precision(made, precision));
    host_check(host, gpucl_kernel_set_math(made, options->own.math));
    host_check(host, gpucl_kernel_set_bounds(made, options->own.bounds));
    host_check(host, gpucl_kernel_set_max_iterations(made, options->own.max_iterations));
    host_check(host, gpucl_kernel_set_graphical(made, options->graphical));
    host_check(host, gpucl_kernel_set_tuning(made, host->pipeline->is_tuning));
    for (size_t i = 0; i < subs->count; i += 2)
        host_check(host, gpucl_kernel_add_map(made, host_text(subs->items[i]), host_text(subs->items[i])));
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

/* A pending number stays on the device, as an array of rank 0. */
static gpucl_value to_input(host *host, host_value value, gpucl_precision precision)
{
    if (value.kind == HOST_LIST)
        return gpucl_device_array(list_upload(
            host, value.object, precision == GPUCL_PRECISION_DOUBLE ? GPUCL_FLOAT64 : GPUCL_FLOAT32));
    if (value.kind == HOST_ARRAY && value.object->is_image)
        return gpucl_image(gpucl_device_array(value.object->array));
    if (is_object(value) && value.object->array)
        return gpucl_device_array(value.object->array);
    value = host_resolve(host, value);
    if (value.kind == HOST_BOOLEAN)
        return gpucl_boolean(value.number != 0);
    bool is_whole = !value.is_real && value.number == trunc(value.number) && fabs(value.number) < 0x1p63;
    return is_whole ? gpucl_whole((int64_t)value.number) : gpucl_number(value.number);
}

static void list_values(host *host, cached_kernel *cached, gpucl_precision precision)
{
    capture *capture = host->capture;

    capture->values.count = 0;
    for (size_t i = 0; i < capture->inputs.count; i++) {
        gpucl_value value = to_input(host, capture->inputs.items[i].value, precision);
        first_number *first = &cached->first_numbers[i];

        if (cached->last_run != host->pipeline->runs) {
            first->differs_by_run |= cached->last_run && !is_same_number(value.number, first->number);
            first->number = value.number;
            cached->is_literal[i] = capture->inputs.items[i].is_constant && !first->differs_by_run;
        }
        cached->is_literal[i] &=
            value.kind != GPUCL_VALUE_ARRAY && is_same_number(value.number, first->number);
        LIST_PUSH(host->arena, capture->values, value);
    }
    cached->last_run = host->pipeline->runs;
}

static call_origin next_origin(host *host)
{
    const syntax_function *function = host->activation->function;
    call_origin **origins = &host->origins[function->index];

    if (!*origins)
        *origins = ARENA_ARRAY(host->arena, call_origin, function->node_count);
    call_origin *origin = &(*origins)[host->node->index];
    if (origin->place) {
        origin->step++;
        return *origin;
    }
    text excerpt = {.arena = host->arena};
    diagnostic_add_excerpt(&excerpt, host->node->token);
    return *origin =
               (call_origin){diagnostic_place(host->arena, host->node->token), text_string(&excerpt), 0};
}

/* Leaves the outputs on the stack. Their objects come first, so that no failure can lose an array. */
static void queue_run(host *host, kernel_options *options, const cached_kernel *cached, size_t output_count)
{
    capture *capture = host->capture;
    uint32_t *runs = options->has_seed ? &options->runs : &host->shared_runs;
    pipeline_step step = {options->own.seed, (*runs)++, next_origin(host), &host->history};
    size_t first = host->heap.stack.count;

    capture->outputs.count = capture->places.count = 0;
    for (size_t i = 0; i < output_count; i++) {
        host_create(host, HOST_ARRAY, 0);
        LIST_PUSH(host->arena, capture->outputs, NULL);
    }
    for (size_t i = 0; i < output_count; i++)
        LIST_PUSH(host->arena, capture->places, &capture->outputs.items[i]);

    call_request request = {NULL, capture->values.items, capture->values.count, true,
                            NULL, cached->is_literal};
    host_check(host, gpucl_kernel_set_output(cached->kernel, options->extent, options->axis_count));
    host_check(host, kernel_run_step(cached->kernel, &request, &step, capture->places.items));
    host->is_unsettled = true;
    for (size_t i = 0; i < output_count; i++) {
        host_value *output = &host->heap.stack.items[first + i];

        host_give_array(host, output->object, capture->outputs.items[i], false);
        *output = host_value_of(output->object);
    }
}

static void report_progress(host *host)
{
    const gpucl_pipeline *pipeline = host->pipeline;

    if (!pipeline->progress || monotonic_seconds() < host->next_report)
        return;
    host->next_report = monotonic_seconds() + seconds_between_reports;
    host_check_callback(host, pipeline->progress(host->calls, host->loop.node ? host->loop.done : NAN,
                                                 pipeline->progress_data));
}

static host_value gather_outputs(host *host, const gpucl_kernel *kernel, size_t first, size_t count)
{
    if (count == 1)
        return host->heap.stack.items[first];
    host_object *record = host_create(host, HOST_RECORD, 0);
    for (size_t i = 0; i < count; i++) {
        host_value key = host_string(host, gpucl_kernel_output_key(kernel, i));
        record_set(host, record, key, host->heap.stack.items[first + i]);
    }
    return host_value_of(record);
}

host_value kernel_call(host *host, host_object *kernel, host_call call)
{
    kernel_options *options = kernel->data;
    cached_kernel *cached;

    if (options->axis_count == 0)
        host_fail(host, "this kernel has no output: give it one, as in {output: [n]} or setOutput([n])");
    host_limit_pending(host);
    capture_call(host, kernel, call);
    gpucl_precision precision = precision_of(host, kernel);
    list_settings(host, kernel, precision);
    host_check(host, kernel_cache_get(host->pipeline, host->capture, &cached));
    if (!cached->is_set_up)
        set_up(host, kernel, precision, cached->kernel);
    cached->is_set_up = true;
    list_values(host, cached, precision);

    size_t first = host->heap.stack.count, count = gpucl_kernel_output_count(cached->kernel);
    queue_run(host, options, cached, count);
    host_check_calls(host, ++host->calls % CALLS_BETWEEN_WAITS == 0);
    report_progress(host);
    return gather_outputs(host, cached->kernel, first, count);
}
