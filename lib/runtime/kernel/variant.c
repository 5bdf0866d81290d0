#include "runtime/kernel/variant.h"

#include <stdlib.h>
#include <string.h>

#include "os/clock.h"
#include "os/stack.h"
#include "runtime/array/value.h"
#include "runtime/outcome/log.h"

static bool is_same_input(const kernel_input *a, const kernel_input *b)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind != INPUT_ARRAY)
        return (a->use == SCALAR_LITERAL) == (b->use == SCALAR_LITERAL);
    return layouts_equal(&a->layout, &b->layout) && a->is_image == b->is_image &&
           a->is_window == b->is_window &&
           (!a->is_window ||
            !memcmp(a->window, b->window, (size_t)window_rank(&a->layout) * sizeof *a->window)) &&
           a->is_overwritten == b->is_overwritten && a->overwritten_by == b->overwritten_by;
}

bool variant_serves_shapes(const variant *variant, const translate_request *request)
{
    if (variant->device_kind != request->device.kind || variant->axis_count != request->axis_count ||
        variant->input_count != request->input_count ||
        memcmp(&variant->box, &request->box, sizeof request->box) != 0 ||
        memcmp(variant->extent, request->extent, sizeof request->extent) != 0)
        return false;
    for (size_t i = 0; i < request->input_count; i++)
        if (!is_same_input(&variant->inputs[i], &request->inputs[i]))
            return false;
    for (size_t i = 0; i < request->output_count; i++) {
        const kernel_output *a = &variant->outputs[i], *b = &request->outputs[i];

        if (a->is_partial != b->is_partial || a->has_layout != b->has_layout ||
            (a->has_layout && !layouts_equal(&a->layout, &b->layout)))
            return false;
    }
    return true;
}

bool variant_serves_number(const variant *variant, const translate_request *request, size_t index)
{
    const plan_input *assumed = &variant->plan->inputs[index];
    double number = request->inputs[index].number;

    if (request->inputs[index].kind == INPUT_ARRAY || assumed->takes_any_value ||
        is_same_number(number, variant->inputs[index].number))
        return true;
    return assumed->low < assumed->high && assumed->low <= number && number <= assumed->high;
}

static double footprint_bytes(const kernel_input *input, const plan_input *assumed)
{
    array_layout box = input->layout;

    if (input->kind != INPUT_ARRAY)
        return 0;
    for (int axis = 0; axis < window_rank(&box); axis++)
        box.shape[axis] = assumed->read[axis].count;
    return (double)layout_bytes(&box);
}

static void count_bytes(variant *variant)
{
    for (size_t i = 0; i < variant->input_count; i++)
        variant->bytes_read += footprint_bytes(&variant->inputs[i], &variant->plan->inputs[i]);
    for (size_t i = 0; i < variant->output_count; i++)
        variant->bytes_written += (double)layout_bytes(&variant->plan->outputs[i].layout);
}

/* Returns the place for `size` bytes at `*cursor`, filled from `items` if there are any. */
static void *carve(char **cursor, const void *items, size_t size)
{
    char *start = *cursor;

    *cursor += size;
    return items && size ? memcpy(start, items, size) : start;
}

variant *variant_create(const translate_request *request, plan *plan, const char *kernel_name)
{
    size_t input_bytes = request->input_count * sizeof *request->inputs;
    size_t output_bytes = request->output_count * sizeof *request->outputs;
    size_t block_bytes = plan->scratch_count * sizeof(memory_block);
    size_t pointer_bytes = plan->scratch_count * sizeof(device_memory *);
    size_t name_bytes = strlen(kernel_name) + 1;
    variant *made =
        malloc(sizeof *made + input_bytes + output_bytes + block_bytes + pointer_bytes + name_bytes);

    if (!made)
        return NULL;
    *made = (variant){.references = 1,
                      .plan = plan,
                      .candidate = request->candidate,
                      .device_kind = request->device.kind,
                      .axis_count = request->axis_count,
                      .box = request->box,
                      .input_count = request->input_count,
                      .output_count = request->output_count};
    char *cursor = (char *)(made + 1);
    made->inputs = carve(&cursor, request->inputs, input_bytes);
    made->outputs = carve(&cursor, request->outputs, output_bytes);
    made->scratch = carve(&cursor, NULL, block_bytes);
    made->scratch_memory = carve(&cursor, NULL, pointer_bytes);
    made->kernel_name = carve(&cursor, kernel_name, name_bytes);
    memcpy(made->extent, request->extent, sizeof made->extent);
    count_bytes(made);
    return made;
}

void variant_release(backend *backend, variant *variant)
{
    if (--variant->references)
        return;
    if (variant->executable)
        backend->ops->unload(backend, variant->executable);
    plan_destroy(variant->plan);
    free(variant);
}

void variant_drop(backend *backend, variant *variant)
{
    chain_remove(&variant->link);
    variant_release(backend, variant);
}

size_t variant_scratch_bytes(const variant *variant)
{
    size_t total = 0;

    for (size_t i = 0; i < variant->plan->scratch_count; i++)
        total += (size_t)variant->plan->scratch_bytes[i];
    return total;
}

typedef struct load_job {
    backend *backend;
    variant *variant;
    const translate_request *request;
    bool reports_progress;
    double *statistics;
} load_job;

static gpucl_status load_and_warm_up(void *argument)
{
    const load_job *job = argument;
    backend *backend = job->backend;
    variant *variant = job->variant;
    gpucl_status status = variant->executable ? GPUCL_OK
                                              : backend->ops->load(backend, job->request, variant->plan,
                                                                   job->statistics, &variant->executable);

    if (status == GPUCL_OK)
        status = backend->ops->warm_up(backend, variant->executable, job->reports_progress);
    variant->is_ready |= status == GPUCL_OK;
    variant->is_ready_for_progress |= status == GPUCL_OK && job->reports_progress;
    return status;
}

/* Scratch is checked first, so that no time goes on building a schedule that cannot run. */
gpucl_status variant_load(memory_pool *pool, variant *variant, const translate_request *request,
                          bool reports_progress, double *statistics)
{
    if (reports_progress ? variant->is_ready_for_progress : variant->is_ready)
        return GPUCL_OK;
    gpucl_status status = pool_check_room(pool, variant->plan->scratch_bytes, variant->plan->scratch_count);
    if (status != GPUCL_OK)
        return status;

    double start = monotonic_seconds();
    status = call_with_large_stack(
        load_and_warm_up, &(load_job){pool->backend, variant, request, reports_progress, statistics});
    statistics[GPUCL_BUILD_SECONDS] += monotonic_seconds() - start;
    return status;
}

enum { LARGE_RUN_BYTES = 8 << 20 };

/* On a GPU a large run starts where the last one ended, since that part of the arrays is still in the cache.
 * A CPU measures slower so. A run that can fail goes forwards, so that it tends to report the same cell. */
static bool choose_direction(backend *backend, const variant *variant)
{
    if (backend->device.figures.kind != DEVICE_GPU ||
        variant->bytes_read + variant->bytes_written < LARGE_RUN_BYTES)
        return false;
    return backend->went_backwards = !backend->went_backwards && !variant->plan->can_fail;
}

gpucl_status variant_run(memory_pool *pool, variant *variant, run_arguments *arguments)
{
    const plan *plan = variant->plan;
    gpucl_status status = GPUCL_OK;
    size_t taken = 0;

    for (; taken < plan->scratch_count; taken++) {
        status = pool_take(pool, (size_t)plan->scratch_bytes[taken], &variant->scratch[taken]);
        if (status != GPUCL_OK)
            break;
        variant->scratch_memory[taken] = variant->scratch[taken].memory;
    }
    arguments->scratch = variant->scratch_memory;
    arguments->goes_backwards = choose_direction(pool->backend, variant);
    if (status == GPUCL_OK && plan->log.messages)
        status = log_begin(pool->backend, variant);
    if (status == GPUCL_OK)
        status = pool->backend->ops->run(pool->backend, variant->executable, arguments);
    variant->has_run |= status == GPUCL_OK;
    if (status == GPUCL_OK && plan->log.messages && arguments->log.callback)
        status = log_lines(pool->backend, variant, arguments->log);
    while (taken)
        pool_put(pool, variant->scratch[--taken]);
    return status;
}
