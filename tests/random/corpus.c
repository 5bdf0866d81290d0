#include "corpus.h"

enum { MOST_BYTES = 1 << 30, MOST_INPUTS = 1000 };

typedef struct reader {
    FILE *file;
    arena *arena;
} reader;

static void read_bytes(reader *in, void *bytes, size_t size)
{
    if (fread(bytes, 1, size, in->file) != size)
        arena_fail(in->arena, ARENA_BAD_ARGUMENT, "the corpus ends within a kernel");
}

static double read_number(reader *in)
{
    double number;

    read_bytes(in, &number, sizeof number);
    return number;
}

static size_t read_count(reader *in, double most)
{
    double count = read_number(in);

    if (!(count >= 0 && count <= most))
        arena_fail(in->arena, ARENA_BAD_ARGUMENT, "the corpus is damaged, or from another version");
    return (size_t)count;
}

static void read_wholes(reader *in, int64_t *wholes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        wholes[i] = (int64_t)read_number(in);
}

/* A zero follows the bytes. */
static byte_span read_span(reader *in)
{
    size_t size = read_count(in, MOST_BYTES);
    unsigned char *bytes = ARENA_ARRAY(in->arena, unsigned char, size + 1);

    read_bytes(in, bytes, size);
    return (byte_span){bytes, size};
}

static const char *read_text(reader *in)
{
    return (const char *)read_span(in).bytes;
}

static case_bounds read_bounds(reader *in)
{
    case_bounds bounds = {.count = read_count(in, GPUCL_MAX_RANK)};

    for (size_t i = 0; i < bounds.count; i++)
        bounds.modes[i] = (gpucl_bounds)read_count(in, GPUCL_BOUNDS_MIRROR);
    return bounds;
}

static gpucl_value read_array(reader *in)
{
    gpucl_type type = (gpucl_type)read_count(in, GPUCL_COMPLEX128);
    size_t offset = read_count(in, MOST_BYTES), rank = read_count(in, GPUCL_MAX_RANK);
    int64_t shape[GPUCL_MAX_RANK], strides[GPUCL_MAX_RANK];

    read_wholes(in, shape, rank);
    read_wholes(in, strides, rank);
    return gpucl_host_array(type, read_span(in).bytes + offset * gpucl_type_size(type), shape, rank, strides);
}

static void read_input(reader *in, case_input *input, size_t run_count)
{
    input->name = read_text(in);
    input->is_constant = read_count(in, 1);
    input->bounds = read_bounds(in);
    size_t kind = read_count(in, GPUCL_VALUE_ARRAY);

    for (size_t run = 0; run < run_count; run++) {
        gpucl_value *value = &input->values[run];

        switch (kind) {
        case GPUCL_VALUE_NUMBER: *value = gpucl_number(read_number(in)); break;
        case GPUCL_VALUE_WHOLE: *value = gpucl_whole((int64_t)read_number(in)); break;
        case GPUCL_VALUE_BOOLEAN: *value = gpucl_boolean(read_number(in) != 0); break;
        default: *value = run == 0 ? read_array(in) : input->values[0];
        }
    }
}

static void read_output(reader *in, case_output *output)
{
    output->key = read_text(in);
    output->type = (gpucl_type)read_count(in, GPUCL_COMPLEX128);
    output->reduction = (gpucl_reduction)read_count(in, GPUCL_REDUCE_ARGMAX);
    read_wholes(in, &output->bin_count, 1);
    output->is_sub_kernel = read_count(in, 1);
    output->scatter_rank = read_count(in, 3);
    read_wholes(in, output->scatter_extent, output->scatter_rank);
}

static void read_answer(reader *in, case_answer *answer)
{
    answer->ending = (run_ending)read_count(in, RUN_MAY_FAIL);
    answer->output_count = read_count(in, MOST_OUTPUTS);
    for (size_t i = 0; i < answer->output_count; i++) {
        answer->numbers[i] = read_span(in);
        answer->is_decided[i] = read_span(in);
    }
}

static void read_settings(reader *in, random_case *test)
{
    test->axis_count = read_count(in, 3);
    read_wholes(in, test->extent, test->axis_count);
    test->precision = (gpucl_precision)read_count(in, GPUCL_PRECISION_DOUBLE);
    test->math = (gpucl_math)read_count(in, GPUCL_MATH_FAST);
    test->bounds = read_bounds(in);
    read_wholes(in, &test->max_iterations, 1);
}

const random_case *corpus_read(FILE *file, arena *arena)
{
    reader in = {file, arena};

    if (ungetc(getc(file), file) == EOF)
        return NULL;

    random_case *test = ARENA_NEW(arena, random_case);
    read_wholes(&in, &test->seed, 1);
    test->run_count = read_count(&in, MOST_RUNS);
    test->source = read_text(&in);
    read_settings(&in, test);
    test->output_count = read_count(&in, MOST_OUTPUTS);
    for (size_t i = 0; i < test->output_count; i++)
        read_output(&in, &test->outputs[i]);
    test->input_count = read_count(&in, MOST_INPUTS);
    test->inputs = ARENA_ARRAY(arena, case_input, test->input_count);
    for (size_t i = 0; i < test->input_count; i++)
        read_input(&in, &test->inputs[i], test->run_count);
    for (size_t run = 0; run < test->run_count; run++)
        read_answer(&in, &test->answers[run]);
    return test;
}
