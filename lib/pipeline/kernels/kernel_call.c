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

/* A pending number stays on the device, as an array of rank 0. */
static gpucl_value to_input(host *host, host_value value, gpucl_precision precision)
{
    if (value.kind == HOST_LIST)
        return gpucl_device_array(list_upload(
            host, value.object, precision == GPUCL_PRECISION_DOUBLE ? GPUCL_FLOAT64 : GPUCL_FLOAT32));
    if (value.kind == HOST_ARRAY && value.object->is_image)
        return gpucl_image(gpucl_device_array(host_whole_array(host, value.object)));
    if (is_object(value) && value.object->array)
        return gpucl_device_array(host_whole_array(host, value.object));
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
static void queue_run(host *host, kernel_options *options, gpucl_kernel *kernel, const call_request *request,
                      size_t output_count)
{
    capture *capture = host->capture;
    uint32_t *runs = options->has_seed ? &options->runs : &host->shared_runs;
    pipeline_step step = {options->own.seed, (*runs)++, next_origin(host), &host->history,
                          host->cluster != NULL};
    host_object *stack = &host->heap.stack;
    size_t first = stack->count;

    capture->outputs.count = capture->places.count = 0;
    for (size_t i = 0; i < output_count; i++) {
        host_create(host, HOST_ARRAY, 0);
        LIST_PUSH(host->arena, capture->outputs, NULL);
    }
    for (size_t i = 0; i < output_count; i++)
        LIST_PUSH(host->arena, capture->places, &capture->outputs.items[i]);

    gpucl_status status = kernel_run_step(kernel, request, &step, capture->places.items);
    host->is_unsettled = true;
    for (size_t i = 0; i < output_count && status == GPUCL_OK; i++)
        host_own_array(host, stack->items[first + i].object, capture->outputs.items[i], false);
    host_check_logging(host, status);
    for (size_t i = 0; i < output_count; i++) {
        host_split_complex(host, stack->items[first + i].object);
        stack->items[first + i] = host_value_of(stack->items[first + i].object);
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

/* Only this run uses the kernel, so its outputs are read without the lock. */
static host_value gather_outputs(host *host, const gpucl_kernel *kernel, size_t first, size_t count)
{
    if (count == 1 && strcmp(kernel_output_at(kernel, 0)->key, "result") == 0)
        return host->heap.stack.items[first];
    host_object *record = host_create(host, HOST_RECORD, 0);
    for (size_t i = 0; i < count; i++) {
        host_value key = host_string(host, kernel_output_at(kernel, i)->key);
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
    gpucl_precision precision = kernel_precision(host, kernel);
    kernel_list_settings(host, kernel, precision);
    host_check(host, kernel_cache_get(host->pipeline, host->capture, &cached));
    if (!cached->is_set_up)
        kernel_set_up(host, kernel, precision, cached->kernel);
    kernel_set_extents(host, kernel, cached->kernel);
    list_values(host, cached, precision);
    call_request request = {.arguments = host->capture->values.items,
                            .argument_count = host->capture->values.count,
                            .needs_data = true,
                            .is_literal = cached->is_literal};
    if (!cached->is_set_up)
        host_check_logging(host, kernel_find_outputs(cached->kernel, &request));
    cached->is_set_up = true;

    size_t first = host->heap.stack.count, count = cached->kernel->output_count;
    queue_run(host, options, cached->kernel, &request, count);
    host_check_calls(host, ++host->calls % CALLS_BETWEEN_WAITS == 0);
    report_progress(host);
    return gather_outputs(host, cached->kernel, first, count);
}
