#include "runtime/run/tune.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "os/clock.h"
#include "os/disk_cache.h"

enum { MAX_TRIALS = 12, MIN_TIMINGS = 2, MAX_TIMINGS = 20 };
static const double seconds_per_trial = 0.1;
/* Candidates come best first, so a later one must win by more than the noise in the timings. */
static const double margin = 0.97;

static uint64_t hash_number(uint64_t hash, int64_t number)
{
    return hash_word(hash, (uint64_t)number);
}

static uint64_t hash_size(uint64_t hash, int64_t size)
{
    return hash_number(hash, size ? llround(log2(fabs((double)size))) : -1);
}

static uint64_t hash_layout(uint64_t hash, const array_layout *layout)
{
    hash = hash_number(hash, layout->element);
    for (int i = 0; i < layout->rank; i++)
        hash = hash_number(hash_size(hash, layout->shape[i]), layout->strides[i] == 1);
    return hash;
}

/* The same for the same kernel at roughly the same sizes. */
static uint64_t problem_key(const translate_request *request, const plan *plan)
{
    uint64_t hash = hash_number(plan->ir_hash, (int64_t)plan->candidate_count);

    hash = hash_number(hash_number(hash, request->math), request->device.compute_units);
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        hash = hash_size(hash, request->box.end[axis] - request->box.first[axis]);
    for (size_t i = 0; i < request->input_count; i++)
        hash = hash_layout(hash, &request->inputs[i].layout);
    for (size_t i = 0; i < request->output_count; i++)
        hash = hash_number(hash_layout(hash, &plan->outputs[i].layout), request->outputs[i].reduce);
    return hash;
}

static cache_key disk_key(const gpucl_device *device, uint64_t key, char digits[17])
{
    snprintf(digits, 17, "%016llx", (unsigned long long)key);
    return (cache_key){{"tuning", GPUCL_VERSION, device->platform, device->name, device->driver, digits}};
}

static bool recall(const gpucl_context *context, uint64_t key, size_t *candidate)
{
    const backend *backend = context->backend;
    char digits[17];
    size_t size;

    for (size_t i = 0; i < context->tuned_count && i < TUNING_MEMORY; i++) {
        if (context->tuned[i].key == key) {
            *candidate = context->tuned[i].candidate;
            return true;
        }
    }
    cache_key on_disk = disk_key(&backend->device, key, digits);
    unsigned char *stored = disk_cache_load(backend->cache_directory, &on_disk, &size);
    bool is_known = stored && size == 1;
    if (is_known)
        *candidate = *stored;
    free(stored);
    return is_known;
}

static void remember(gpucl_context *context, uint64_t key, size_t candidate)
{
    char digits[17];
    cache_key on_disk = disk_key(&context->backend->device, key, digits);

    context->tuned[context->tuned_count++ % TUNING_MEMORY] = (struct tuning_result){key, candidate};
    disk_cache_store(context->backend->cache_directory, &on_disk, &(unsigned char){(unsigned char)candidate},
                     1);
}

/* Memory laid out as the outputs are, for the trials to write to. */
typedef struct stand_ins {
    memory_block *blocks;
    binding *bindings;
    size_t count;
} stand_ins;

static gpucl_status take_stand_ins(gpucl_context *context, const variant *variant, stand_ins *out)
{
    out->blocks = calloc(variant->output_count, sizeof *out->blocks);
    out->bindings = calloc(variant->output_count, sizeof *out->bindings);
    if (!out->blocks || !out->bindings)
        return FAIL_NO_MEMORY();
    while (out->count < variant->output_count) {
        const array_layout *layout = &variant->plan->outputs[out->count].layout;
        element_range range = layout_range(layout);
        int64_t offset = (FULL_ALIGNMENT - 1 - range.low) / FULL_ALIGNMENT * FULL_ALIGNMENT;
        memory_block *block = &out->blocks[out->count];
        gpucl_status status =
            pool_take(&context->pool, (size_t)(offset + range.end) * element_size(layout->element), block);

        if (status != GPUCL_OK)
            return status;
        out->bindings[out->count++] = (binding){block->memory, offset};
    }
    return GPUCL_OK;
}

static void put_stand_ins(gpucl_context *context, stand_ins *outputs)
{
    for (size_t i = 0; i < outputs->count; i++)
        pool_put(&context->pool, outputs->blocks[i]);
    free(outputs->blocks);
    free(outputs->bindings);
}

/* The least time of several runs. The first is not timed, as it touches memory for the first time. */
static gpucl_status time_variant(const call *call, variant *trial, const binding *outputs, double *least)
{
    gpucl_context *context = call->kernel->context;
    backend *backend = context->backend;
    double unaccounted[STATISTIC_COUNT] = {0}, spent = 0;
    run_arguments arguments = {.inputs = call->input_bindings,
                               .numbers = call->numbers,
                               .outputs = outputs,
                               .record = -1,
                               .statistics = unaccounted};
    gpucl_status status = GPUCL_OK;

    /* No history has these runs, so if they fail they spoil nothing. */
    if (trial->plan->can_fail)
        status = failures_watch(&context->failures, (watched_run){.variant = trial}, &arguments.record);
    for (int i = 0; status == GPUCL_OK && i <= MAX_TIMINGS && (i <= MIN_TIMINGS || spent < seconds_per_trial);
         i++) {
        double start = monotonic_seconds();

        status = variant_run(&context->pool, trial, &arguments);
        if (backend->ops->finish(backend) != GPUCL_OK)
            status = GPUCL_ERROR_LOST;

        double seconds = monotonic_seconds() - start;
        if (i > 0) {
            spent += seconds;
            *least = fmin(*least, seconds);
        }
    }
    backend->ops->collect(backend);
    return status;
}

/* Builds each candidate, and times it if there are `outputs`. One that the device refuses, or that gets no
 * memory, is passed over. */
static gpucl_status try_candidates(call *call, const binding *outputs, size_t *fastest)
{
    size_t count = call->variant->plan->candidate_count;
    double best = INFINITY;

    for (size_t candidate = 0; candidate < count && candidate < MAX_TRIALS; candidate++) {
        double seconds = INFINITY;
        variant *trial;
        gpucl_status status = translate_candidate(call, candidate, &trial);

        if (status != GPUCL_OK)
            return status;
        status = load_variant(call, trial);
        if (status == GPUCL_OK && outputs)
            status = time_variant(call, trial, outputs, &seconds);
        variant_release(call->kernel->context->backend, trial);
        if (status != GPUCL_OK && status != GPUCL_ERROR_INTERNAL && status != GPUCL_ERROR_MEMORY)
            return status;
        if (status == GPUCL_OK && seconds < best * margin) {
            best = seconds;
            *fastest = candidate;
        }
    }
    return GPUCL_OK;
}

static gpucl_status measure(call *call, uint64_t key, size_t *fastest)
{
    gpucl_context *context = call->kernel->context;
    stand_ins outputs = {0};
    gpucl_status status = take_stand_ins(context, call->variant, &outputs);

    if (status == GPUCL_OK)
        status = try_candidates(call, outputs.bindings, fastest);
    if (status == GPUCL_OK)
        remember(context, key, *fastest);
    put_stand_ins(context, &outputs);
    /* The run itself may fit where the trials do not. */
    return status == GPUCL_ERROR_MEMORY ? GPUCL_OK : status;
}

gpucl_status tune_variant(call *call, tuning_effort effort)
{
    const gpucl_kernel *kernel = call->kernel;
    size_t count = call->variant->plan->candidate_count, fastest = call->variant->candidate;
    gpucl_status status = GPUCL_OK;

    if (!kernel->is_tuning || call->variant->is_tuned || kernel->forced_candidate >= 0 || count < 2)
        return GPUCL_OK;

    uint64_t key = problem_key(&call->request, call->variant->plan);
    if (!recall(kernel->context, key, &fastest)) {
        if (effort != TUNE_MEASURE)
            return effort == TUNE_BUILD ? try_candidates(call, NULL, &fastest) : GPUCL_OK;
        status = measure(call, key, &fastest);
    }
    if (status == GPUCL_OK && fastest != call->variant->candidate && fastest < count)
        status = switch_to_candidate(call, fastest);
    call->variant->is_tuned = status == GPUCL_OK;
    return status;
}
