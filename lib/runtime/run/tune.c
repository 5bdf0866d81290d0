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
/* A later candidate must win by more than the noise, because the earlier is the better guess. */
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

/* The least time of several runs. The first only warms up: POCL compiles again at a first launch. */
static gpucl_status time_variant(gpucl_kernel *kernel, variant *trial, const binding *outputs, double *least)
{
    gpucl_context *context = kernel->context;
    backend *backend = context->backend;
    double unaccounted[STATISTIC_COUNT] = {0}, spent = 0;
    run_arguments arguments = {.inputs = kernel->call.input_bindings,
                               .numbers = kernel->call.numbers,
                               .outputs = outputs,
                               .record = -1,
                               .statistics = unaccounted};
    gpucl_status status = variant_load(kernel, trial);

    /* No history has these runs, so if they fail they spoil nothing. */
    if (status == GPUCL_OK && trial->plan->can_fail)
        status = ledger_take_record(context, trial, false, &arguments.record);
    for (int i = 0; status == GPUCL_OK && i <= MAX_TIMINGS && (i <= MIN_TIMINGS || spent < seconds_per_trial);
         i++) {
        double start = monotonic_seconds();

        arguments.tag = ++context->ledger.last_tag;
        status = variant_run(context, trial, &arguments);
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

static gpucl_status find_fastest(gpucl_kernel *kernel, size_t count, const binding *outputs, size_t *fastest)
{
    double best = INFINITY;

    for (size_t candidate = 0; candidate < count && candidate < MAX_TRIALS; candidate++) {
        double seconds = INFINITY;
        variant *trial;
        gpucl_status status = variant_translate(kernel, candidate, &trial);

        if (status != GPUCL_OK)
            return status;
        status = time_variant(kernel, trial, outputs, &seconds);
        variant_release(kernel->context, trial);
        if (status != GPUCL_OK && status != GPUCL_ERROR_INTERNAL)
            return status;
        if (status == GPUCL_OK && seconds < best * margin) {
            best = seconds;
            *fastest = candidate;
        }
    }
    return GPUCL_OK;
}

static gpucl_status measure(gpucl_kernel *kernel, const variant *variant, size_t *fastest)
{
    stand_ins outputs = {0};
    gpucl_status status = take_stand_ins(kernel->context, variant, &outputs);

    if (status == GPUCL_OK)
        status = find_fastest(kernel, variant->plan->candidate_count, outputs.bindings, fastest);
    put_stand_ins(kernel->context, &outputs);
    return status;
}

gpucl_status tune_variant(gpucl_kernel *kernel, variant **chosen, bool may_measure)
{
    const plan *plan = (*chosen)->plan;
    gpucl_status status = GPUCL_OK;
    size_t fastest = 0;

    if (!kernel->is_tuning || (*chosen)->is_tuned || kernel->forced_candidate >= 0 ||
        plan->candidate_count < 2)
        return GPUCL_OK;

    uint64_t key = problem_key(&kernel->request, plan);
    if (!recall(kernel->context, key, &fastest)) {
        if (!may_measure)
            return GPUCL_OK;
        status = measure(kernel, *chosen, &fastest);
        if (status != GPUCL_OK)
            return status;
        remember(kernel->context, key, fastest);
    }
    if (fastest != (*chosen)->candidate && fastest < plan->candidate_count)
        status = variant_replace(kernel, chosen, fastest);
    (*chosen)->is_tuned = status == GPUCL_OK;
    return status;
}
