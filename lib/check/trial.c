#include "check/trial.h"

#include <string.h>

#include "base/type.h"
#include "runtime/testing.h"

static void need(const trial *trial, gpucl_status status)
{
    if (status != GPUCL_OK)
        arena_fail(trial->arena, ARENA_INTERNAL, "%s", gpucl_last_error());
}

void shrink_figures(device_figures *device)
{
    device->compute_units = device->kind == DEVICE_GPU ? 1 : 2;
    if (device->kind != DEVICE_GPU)
        device->cache_bytes = 4096;
}

bool example_needs_fp64(const example *example)
{
    bool needs = type_element(example->type) == ELEMENT_F64;

    for (size_t i = 0; i < MAX_EXAMPLE_ARGUMENTS; i++)
        needs |= type_element(example->arguments[i].type) == ELEMENT_F64;
    return needs;
}

double example_operand(const example *example, size_t argument, size_t index)
{
    return example->operands[(argument ? index / example->operand_count : index) % example->operand_count];
}

static void set_element(element_type type, void *data, size_t index, double value)
{
    switch (type) {
    case ELEMENT_F32: ((float *)data)[index] = (float)value; break;
    case ELEMENT_F64: ((double *)data)[index] = value; break;
    case ELEMENT_F16: ((uint16_t *)data)[index] = half_from_double(value); break;
    case ELEMENT_I32: ((int32_t *)data)[index] = (int32_t)value; break;
    case ELEMENT_I64: ((int64_t *)data)[index] = (int64_t)value; break;
    default: memset((char *)data + index * element_size(type), (int)value, element_size(type));
    }
}

/* With numbers from 0 to 7, or with the example's operands if this is one of its arguments. */
static void fill(const trial *trial, gpucl_array *array, uint32_t seed, size_t argument)
{
    element_type type = type_element(gpucl_array_type(array));
    size_t size = gpucl_array_size(array);
    bool has_operands = trial->example->operands && argument < MAX_EXAMPLE_ARGUMENTS;
    void *data = arena_allocate(trial->arena, size, 1);

    for (size_t i = 0; i < size / element_size(type); i++) {
        seed = seed * 1664525 + 1013904223;
        set_element(type, data, i, has_operands ? example_operand(trial->example, argument, i) : seed >> 29);
    }
    need(trial, gpucl_array_write(array, data, size));
}

static void create_kernel(trial *trial)
{
    const example *example = trial->example;

    need(trial, gpucl_kernel_create(trial->context, example->source, example->name, 1, &trial->kernel));
    gpucl_kernel *kernel = trial->kernel;
    testing_verify_ir(kernel);
    need(trial, gpucl_kernel_set_output(kernel, example->extent, rank_of(example->extent)));
    need(trial, gpucl_kernel_set_bounds(kernel, example->bounds));
    need(trial, gpucl_kernel_set_math(kernel, example->math));
    need(trial, gpucl_kernel_set_reduction(kernel, NULL, example->reduction));
    if (example->grid[0])
        need(trial, gpucl_kernel_add_scatter(kernel, "grid", example->grid, rank_of(example->grid)));
    if (example->type != GPUCL_FLOAT32)
        need(trial, gpucl_kernel_set_type(kernel, example->grid[0] ? "grid" : NULL, example->type));
    if (example->map)
        need(trial, gpucl_kernel_add_map(kernel, NULL, example->map));
    if (example->bins) {
        need(trial, gpucl_kernel_add_map(kernel, "bin", "bin"));
        need(trial, gpucl_kernel_set_bins(kernel, "bin", example->bins));
    }
}

trial trial_begin(arena *arena, gpucl_context *context, const example *example)
{
    trial made = {.arena = arena, .context = context, .example = example};

    if (example->extent[0])
        create_kernel(&made);
    for (size_t i = 0; i < MAX_EXAMPLE_ARGUMENTS && example->arguments[i].shape[0]; i++) {
        const example_array *wanted = &example->arguments[i];

        need(&made, gpucl_array_create(context, wanted->type, wanted->shape, rank_of(wanted->shape),
                                       &made.arrays[i]));
        fill(&made, made.arrays[i], (uint32_t)i + 1, i);
        made.arguments[made.argument_count++] = gpucl_device_array(made.arrays[i]);
    }
    return made;
}

void trial_end(trial *trial)
{
    gpucl_plan_release(trial->plan);
    gpucl_kernel_release(trial->kernel);
    for (size_t i = 0; i < trial->argument_count; i++)
        gpucl_array_release(trial->arrays[i]);
}

const char *trial_choose(trial *trial, int candidate)
{
    gpucl_plan_release(trial->plan);
    trial->candidate = candidate;
    testing_force_candidate(trial->kernel, candidate);
    need(trial,
         gpucl_kernel_plan(trial->kernel, NULL, trial->arguments, trial->argument_count, &trial->plan));

    const char *schedule = gpucl_plan_schedule(trial->plan);
    return arena_format(trial->arena, "%s", schedule ? schedule : "");
}

int trial_candidate_count(const trial *trial)
{
    return (int)plan_behind(trial->plan)->candidate_count;
}

static outcome outcome_of(const trial *trial, gpucl_status status)
{
    const char *error = status == GPUCL_OK ? "" : gpucl_last_error();
    /* A driver's log follows the first line of its errors, and a cell's failure has only its source there. */
    size_t length = status == GPUCL_ERROR_RUN ? strcspn(error, "\n") : strlen(error);

    return (outcome){.status = status, .message = arena_format(trial->arena, "%.*s", (int)length, error)};
}

static void read_output(const trial *trial, const char *key, const gpucl_array *array, outcome *outcome)
{
    size_t size = gpucl_array_size(array);
    char *bytes = arena_allocate(trial->arena, size, 1);

    need(trial, gpucl_array_read(array, bytes, size));
    trial_output read = {arena_format(trial->arena, "%s", key), gpucl_array_type(array), size, bytes};
    LIST_PUSH(trial->arena, outcome->outputs, read);
}

/* Outputs start with different rubbish for each schedule, so that a cell left unwritten shows. */
static gpucl_array *create_output(const trial *trial, size_t index)
{
    gpucl_array *array;
    gpucl_type type;
    int64_t shape[GPUCL_MAX_RANK];
    size_t rank;

    if (index == 0 && trial->example->is_in_place) {
        fill(trial, trial->arrays[0], 1, 0);
        return trial->arrays[0];
    }
    need(trial, gpucl_plan_output(trial->plan, index, &type, shape, &rank));
    need(trial, gpucl_array_create(trial->context, type, shape, rank, &array));
    fill(trial, array, (uint32_t)trial->candidate << 28, SIZE_MAX);
    return array;
}

static outcome run_kernel(const trial *trial)
{
    size_t count = gpucl_kernel_output_count(trial->kernel);
    gpucl_array **outputs = ARENA_ARRAY(trial->arena, gpucl_array *, count);

    need(trial, gpucl_kernel_set_seed(trial->kernel, 0)); /* so that each run draws the same numbers */
    for (size_t i = 0; i < count; i++)
        outputs[i] = create_output(trial, i);
    gpucl_status status =
        gpucl_kernel_enqueue(trial->kernel, trial->arguments, trial->argument_count, outputs, count);
    outcome result = outcome_of(trial, status == GPUCL_OK ? gpucl_context_wait(trial->context) : status);

    for (size_t i = 0; i < count; i++) {
        if (result.status == GPUCL_OK)
            read_output(trial, gpucl_kernel_output_key(trial->kernel, i), outputs[i], &result);
        if (outputs[i] != trial->arrays[0])
            gpucl_array_release(outputs[i]);
    }
    return result;
}

static outcome run_pipeline(const trial *trial)
{
    gpucl_pipeline *pipeline;

    need(trial,
         gpucl_pipeline_create(trial->context, trial->example->source, trial->example->name, 1, &pipeline));
    need(trial, gpucl_pipeline_set_math(pipeline, trial->example->math));
    need(trial, gpucl_pipeline_set_bounds(pipeline, trial->example->bounds));
    outcome result = outcome_of(trial, gpucl_pipeline_run(pipeline, trial->arguments, trial->argument_count));

    for (size_t i = 0; i < gpucl_pipeline_output_count(pipeline); i++) {
        const char *key = gpucl_pipeline_output_key(pipeline, i);
        gpucl_array *array;

        need(trial, gpucl_pipeline_output(pipeline, key, &array));
        read_output(trial, key, array, &result);
        gpucl_array_release(array);
    }
    gpucl_pipeline_release(pipeline);
    return result;
}

outcome trial_run(trial *trial)
{
    return trial->kernel ? run_kernel(trial) : run_pipeline(trial);
}
