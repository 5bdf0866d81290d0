/* Runs a program through the C API. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "fusion/program.h"
#include "runtime/testing.h"

enum { PADDING = 3 };

typedef struct performance {
    const program *program;
    gpucl_context *context;
    gpucl_array *arrays[MOST_ARRAYS], *last_memory;
    gpucl_kernel *kernels[MOST_STEPS];
    text seen;
    int runs;
    bool has_failed;
} performance;

/* A run's failure may surface at any later call, so only the first one is noted, and reads then stop. */
static bool note(performance *performance, gpucl_status status)
{
    if (status != GPUCL_OK && !performance->has_failed)
        text_add(&performance->seen, "status %d: %s\n", status, gpucl_last_error());
    performance->has_failed |= status == GPUCL_ERROR_RUN;
    return status == GPUCL_OK;
}

static void fill(performance *performance, gpucl_array *array, uint32_t seed)
{
    gpucl_type type = (gpucl_type)type_element(gpucl_array_type(array));
    size_t size = gpucl_array_size(array), each = gpucl_type_size(type);
    char *bytes = ARENA_ARRAY(performance->program->arena, char, size);

    for (size_t at = 0; at < size; at += each) {
        seed = seed * 1664525 + 1013904223;
        double real = (double)(seed >> 8) * 1e-5;
        int64_t whole =
            type == GPUCL_FLOAT16 ? half_from_double(real) : seed >> (type == GPUCL_BOOL ? 31 : 25);

        memcpy(bytes + at,
               type == GPUCL_FLOAT32   ? (void *)&(float){(float)real}
               : type == GPUCL_FLOAT64 ? (void *)&real
                                       : &whole,
               each);
    }
    note(performance, gpucl_array_write(array, bytes, size));
}

static void create_array(performance *performance, int index)
{
    random_array wanted = performance->program->arrays[index];
    int64_t shape[GPUCL_MAX_RANK], strides[GPUCL_MAX_RANK] = {0}, length = 1,
                                   offset = wanted.memory == MEMORY_SHIFTED;
    size_t rank = array_shape(performance->program, wanted.kind, shape);

    if (wanted.memory == MEMORY_OWN) {
        if (note(performance, gpucl_array_create(performance->context, wanted.type, shape, rank,
                                                 &performance->arrays[index])))
            fill(performance, performance->arrays[index], (uint32_t)index);
        return;
    }
    for (size_t i = rank; i-- > 0;) {
        strides[i] = length;
        length *= shape[i] + (i + 1 == rank ? PADDING : 0);
    }
    if (wanted.memory == MEMORY_REVERSED) {
        offset = (shape[0] - 1) * strides[0];
        strides[0] = -strides[0];
    }
    if (wanted.memory != MEMORY_SHIFTED) {
        gpucl_array_release(performance->last_memory);
        if (note(performance, gpucl_array_create(performance->context, wanted.type, &length, 1,
                                                 &performance->last_memory)))
            fill(performance, performance->last_memory, (uint32_t)index);
    }
    note(performance, gpucl_array_view(performance->last_memory, offset, shape, rank, strides,
                                       &performance->arrays[index]));
}

static void create_kernel(performance *performance, int index)
{
    const program *program = performance->program;
    const random_step *step = &program->steps[index];
    array_kind kind = program->arrays[step->output].kind;
    int64_t extent[3];
    size_t rank = kind_extents(program, step->scatters ? KIND_CELLS : kind, extent);

    if (!note(performance, gpucl_kernel_create(performance->context, step->source, "step", index + 1,
                                               &performance->kernels[index])))
        return;
    gpucl_kernel *kernel = performance->kernels[index];
    testing_verify_ir(kernel);
    note(performance, gpucl_kernel_set_output(kernel, extent, rank));
    note(performance, gpucl_kernel_set_math(kernel, GPUCL_MATH_STRICT));
    note(performance,
         gpucl_kernel_set_bounds_of(kernel, NULL, GPUCL_MODES(step->bounds, step->outer_bounds)));
    if (step->input_count && step->first_bounds != step->bounds)
        note(performance, gpucl_kernel_set_bounds_of(kernel, "a0", GPUCL_MODES(step->first_bounds)));
    note(performance, gpucl_kernel_set_seed(kernel, (uint64_t)index));
    note(performance, step->scatters ? gpucl_kernel_add_scatter(kernel, "grid", extent,
                                                                kind_extents(program, kind, extent))
                                     : gpucl_kernel_set_reduction(kernel, NULL, step->reduction));
    if (step->mapped_output != NO_ARRAY && !step->returns_record)
        note(performance, gpucl_kernel_add_map(kernel, "side", "side"));
}

void clear_nans(element_type type, char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += element_size(type)) {
        union {
            float single;
            double real;
            uint16_t half;
        } number;

        memcpy(&number, bytes + at, element_size(type));
        if (element_is_float(type) && isnan(type == ELEMENT_F64   ? number.real
                                            : type == ELEMENT_F32 ? number.single
                                                                  : half_to_float(number.half)))
            memset(bytes + at, -1, element_size(type));
    }
}

static void read_array(performance *performance, int index)
{
    const gpucl_array *array = performance->arrays[index];
    size_t size = gpucl_array_size(array);
    char *bytes = ARENA_ARRAY(performance->program->arena, char, size);

    if (performance->has_failed || !note(performance, gpucl_array_read(array, bytes, size)))
        return;
    clear_nans(type_element(gpucl_array_type(array)), bytes, size);
    text_add(&performance->seen, "array %d: %016" PRIx64 "\n", index, hash_bytes(0, bytes, size));
}

static void run_steps(performance *performance, int first, int end, int pass)
{
    const program *program = performance->program;

    for (int i = first; i < end; i++) {
        const random_step *step = &program->steps[i];
        gpucl_value arguments[MOST_INPUTS + 2];
        size_t count = 0;
        bool is_mapped = step->mapped_output != NO_ARRAY;
        gpucl_array *outputs[] = {performance->arrays[step->output],
                                  is_mapped ? performance->arrays[step->mapped_output] : NULL};

        for (int j = 0; j < step->input_count; j++)
            arguments[count++] = gpucl_device_array(performance->arrays[step->inputs[j]]);
        arguments[count++] = gpucl_number(1.3 + step->number_changes * pass * 0.25);
        arguments[count++] = gpucl_whole(pass);
        gpucl_status status =
            gpucl_kernel_enqueue(performance->kernels[i], arguments, count, outputs, 1 + (size_t)is_mapped);
        note(performance, status);
        if (++performance->runs == program->read_after &&
            note(performance, program->may_fail ? gpucl_context_wait(performance->context) : GPUCL_OK))
            read_array(performance, program->read_array);
    }
}

static void end_pass(performance *performance, bool is_last)
{
    const program *program = performance->program;
    gpucl_array *old[MOST_ARRAYS];

    memcpy(old, performance->arrays, sizeof old);
    for (int i = 0; i < program->array_count; i++) {
        const random_array *array = &program->arrays[i];

        performance->arrays[i] = old[array->successor];
        if (program->discards_in_loop && !is_last && !array->is_carried && array->memory == MEMORY_OWN &&
            i != program->read_array)
            note(performance, gpucl_array_discard(old[i]));
    }
}

const char *perform(const program *program, gpucl_context *context)
{
    performance performance = {.program = program, .context = context, .seen.arena = program->arena};

    for (int i = 0; i < program->array_count; i++)
        create_array(&performance, i);
    gpucl_array_release(performance.last_memory);
    for (int i = 0; i < program->step_count; i++)
        create_kernel(&performance, i);
    run_steps(&performance, 0, program->loop_first, 0);
    for (int pass = 0; pass < program->passes; pass++) {
        run_steps(&performance, program->loop_first, program->loop_end, pass);
        end_pass(&performance, pass + 1 == program->passes);
    }
    run_steps(&performance, program->loop_end, program->step_count, program->passes);
    for (int i = 0; i < program->array_count; i++) {
        if (!program->arrays[i].is_kept && program->arrays[i].memory == MEMORY_OWN && i % 2)
            note(&performance, gpucl_array_discard(performance.arrays[i]));
        else if (!program->arrays[i].is_kept)
            gpucl_array_release(performance.arrays[i]);
    }
    note(&performance, gpucl_context_wait(context));
    for (int i = 0; i < program->array_count; i++)
        if (program->arrays[i].is_kept)
            read_array(&performance, i);
    return text_string(&performance.seen);
}
