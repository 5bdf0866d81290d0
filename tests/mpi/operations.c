/* The array operations give what they give in one process. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gpucl/operations.h>

#include "ranks.h"
#include "runtime/testing.h"
#include "views.h"

extern const char chains_js[];

#define COUNT(list) (sizeof(list) / sizeof *(list))

typedef struct shape {
    size_t rank;
    int64_t lengths[5];
} shape;

/* The same elements, in one process and among the ranks. */
typedef struct twins {
    gpucl_array *alone;
    gpucl_mpi_array *split;
} twins;

static gpucl_context *alone;
static uint64_t random_state;

static unsigned below(size_t count)
{
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)((random_state >> 33) % count);
}

static void *allocate(size_t size)
{
    void *memory = calloc(size + 1, 1);

    EXPECT(memory);
    return memory;
}

/* Whole numbers that tie often. Odd ones are -0 and NaN. */
static void fill_randomly(gpucl_type type, void *data, size_t size, bool has_odd_ones)
{
    static const uint16_t halves[] = {0xc200, 0xc000, 0xbc00, 0, 0x3c00, 0x4000, 0x4200};
    const bool is_single = type == GPUCL_FLOAT32 || type == GPUCL_COMPLEX64;
    const bool is_double = type == GPUCL_FLOAT64 || type == GPUCL_COMPLEX128;
    const size_t width = is_single ? sizeof(float) : is_double ? sizeof(double) : gpucl_type_size(type);
    const unsigned reach = below(2) ? 2 : 100;

    for (size_t i = 0; i < size / width; i++) {
        double number = (double)below(2 * reach + 1) - reach;

        if (has_odd_ones && below(8) == 0)
            number = below(1 + size / width / 16) ? -0.0 : NAN;
        if (is_single)
            ((float *)data)[i] = (float)number;
        else if (is_double)
            ((double *)data)[i] = number;
        else if (type == GPUCL_FLOAT16)
            ((uint16_t *)data)[i] = halves[below(COUNT(halves))];
        else
            for (size_t byte = 0; byte < width; byte++)
                ((uint8_t *)data)[i * width + byte] = (uint8_t)below(type == GPUCL_BOOL ? 2 : 256);
    }
}

/* In any blocks, however few rows that leaves a rank. */
static twins make_twins(gpucl_type type, shape shape, bool has_odd_ones)
{
    int64_t parts[3] = {1, 1, 1};
    twins made;

    for (int left = rank_count, factor = 2; left > 1; left /= factor) {
        while (left % factor)
            factor++;
        parts[below(shape.rank < 3 ? shape.rank : 3)] *= factor;
    }
    OK(gpucl_array_create(alone, type, shape.lengths, shape.rank, &made.alone));
    OK(gpucl_mpi_array_create_blocks(cluster, type, shape.lengths, shape.rank, below(4) ? parts : NULL,
                                     &made.split));

    size_t size = gpucl_array_size(made.alone);
    void *data = allocate(size);
    fill_randomly(type, data, size, has_odd_ones);
    OK(gpucl_array_write(made.alone, data, size));
    OK(gpucl_mpi_array_write(made.split, data, size));
    free(data);
    return made;
}

static void release_twins(twins both)
{
    gpucl_array_release(both.alone);
    gpucl_mpi_array_release(both.split);
}

static void expect_near(gpucl_type type, const void *wanted, const void *got, size_t size)
{
    const bool is_double = type == GPUCL_COMPLEX128;
    double error = 0, scale = 0;

    for (size_t i = 0; i < size / (is_double ? sizeof(double) : sizeof(float)); i++) {
        double a = is_double ? ((const double *)wanted)[i] : ((const float *)wanted)[i];
        double b = is_double ? ((const double *)got)[i] : ((const float *)got)[i];

        error += (a - b) * (a - b);
        scale += a * a;
    }
    EXPECT(sqrt(error) <= sqrt(scale) * (is_double ? 1e-14 : 3e-6));
}

/* Releases them. Only a transform may round otherwise. */
static void expect_alike(twins both, bool is_transform)
{
    const size_t size = gpucl_array_size(both.alone), axes = gpucl_array_rank(both.alone);
    void *wanted = allocate(size), *got = allocate(size);

    EXPECT(gpucl_mpi_array_type(both.split) == gpucl_array_type(both.alone));
    EXPECT(gpucl_mpi_array_rank(both.split) == axes);
    EXPECT(memcmp(gpucl_mpi_array_shape(both.split), gpucl_array_shape(both.alone), axes * sizeof(int64_t)) ==
           0);
    OK(gpucl_array_read(both.alone, wanted, size));
    OK(gpucl_mpi_array_read(both.split, got, size));
    if (is_transform)
        expect_near(gpucl_array_type(both.alone), wanted, got, size);
    else
        EXPECT(memcmp(wanted, got, size) == 0);
    free(wanted);
    free(got);
    release_twins(both);
}

/* Returns whether it ran. If not, it has failed alike. */
static bool expect_same_run(gpucl_pipeline *one, gpucl_pipeline *all, twins input, int seed, bool transforms)
{
    static char message[1024];
    gpucl_value arguments[] = {gpucl_device_array(input.alone), gpucl_number(seed),
                               gpucl_boolean(transforms)};
    gpucl_status status = gpucl_pipeline_run(one, arguments, COUNT(arguments));

    snprintf(message, sizeof message, "%s", gpucl_last_error());
    arguments[0] = gpucl_mpi_array_value(input.split);
    EXPECT(gpucl_mpi_pipeline_run(cluster, all, arguments, COUNT(arguments), NULL, NULL) == status);
    EXPECT(status == GPUCL_OK || strncmp(message, gpucl_last_error(), sizeof message - 1) == 0);
    for (size_t i = 0; status == GPUCL_OK && i < gpucl_pipeline_output_count(one); i++) {
        const char *key = gpucl_pipeline_output_key(one, i);
        twins output;

        OK(gpucl_pipeline_output(one, key, &output.alone));
        OK(gpucl_mpi_pipeline_output(cluster, all, key, &output.split));
        expect_alike(output, transforms);
    }
    return status == GPUCL_OK;
}

static void test_chains(int count)
{
    static const gpucl_type types[] = {GPUCL_FLOAT32, GPUCL_FLOAT64,   GPUCL_FLOAT16,
                                       GPUCL_BOOL,    GPUCL_INT8,      GPUCL_UINT16,
                                       GPUCL_INT64,   GPUCL_COMPLEX64, GPUCL_COMPLEX128};
    static const shape shapes[] = {
        {1, {1}},          {1, {2}},          {1, {37}},           {1, {9000}},    {1, {4099}},
        {1, {8198}},       {2, {2, 3}},       {2, {13, 10}},       {2, {1, 6000}}, {2, {4500, 2}},
        {2, {2, 4200}},    {2, {0, 5}},       {2, {7, 0}},         {3, {5, 6, 7}}, {3, {2, 1, 50}},
        {3, {1, 5000, 1}}, {4, {3, 4, 5, 6}}, {5, {4, 2, 3, 2, 5}}};
    gpucl_pipeline *one, *all = make_pipeline(chains_js);
    static char name[32];
    int ran = 0;

    OK(gpucl_pipeline_create(alone, chains_js, "test.js", 1, &one));
    for (int seed = 0; seed < count; seed++) {
        bool transforms = seed % 4 == 0;

        snprintf(name, sizeof name, "chain %d", seed);
        subject = name;
        random_state = (uint64_t)seed;

        gpucl_type type = types[below(COUNT(types))];
        twins input = make_twins(type, shapes[below(COUNT(shapes))], !transforms);
        ran += expect_same_run(one, all, input, seed, transforms);
        release_twins(input);
    }
    EXPECT(ran > count * 3 / 4);
    gpucl_pipeline_release(one);
    gpucl_pipeline_release(all);
}

/* The views may run backwards, across rows, and over an element more than once. */
static void test_strides(int count)
{
    static const shape shapes[] = {{1, {420}}, {2, {2, 210}}, {2, {420, 1}}, {3, {6, 7, 10}}};

    subject = "any strides";
    for (int i = 0; i < count; i++) {
        twins base =
            make_twins(below(2) ? GPUCL_INT16 : GPUCL_COMPLEX64, shapes[below(COUNT(shapes))], false);
        int64_t lengths[3], strides[3], offset = 200 + below(20);
        size_t axes = below(4);
        gpucl_array *view;

        for (size_t axis = 0; axis < axes; axis++) {
            lengths[axis] = 1 + below(6);
            strides[axis] = (int64_t)below(27) - 13;
        }
        OK(gpucl_array_view(base.alone, offset, lengths, axes, strides, &view));

        size_t size = gpucl_array_size(view);
        void *wanted = allocate(size), *got = allocate(size);
        OK(gpucl_array_read(view, wanted, size));
        OK(read_split_view(base.split, offset, lengths, axes, strides, got));
        EXPECT(memcmp(wanted, got, size) == 0);
        free(wanted);
        free(got);
        gpucl_array_release(view);
        release_twins(base);
    }
}

/* Calls gpucl_array_NAME() and gpucl_mpi_array_NAME(), and leaves their results in `out`. */
#define BOTH(name, in, out, ...)                                                                             \
    (subject = #name, OK(gpucl_array_##name((in).alone, __VA_ARGS__, &(out).alone)),                         \
     OK(gpucl_mpi_array_##name((in).split, __VA_ARGS__, &(out).split)))

static void expect_split_alike(twins both, bool is_transform)
{
    EXPECT(gpucl_mpi_array_block(both.split, NULL, NULL) * (size_t)rank_count <
           2 * gpucl_array_size(both.alone));
    expect_alike(both, is_transform);
}

static void test_functions(shape shape)
{
    twins in = make_twins(GPUCL_FLOAT32, shape, false), out;
    twins mask = make_twins(GPUCL_BOOL, (struct shape){1, {shape.lengths[0]}}, false);

    BOTH(cumsum, in, out, 0);
    expect_split_alike(out, false);
    BOTH(cummin, in, out, 0);
    expect_split_alike(out, false);
    BOTH(cummax, in, out, -1);
    expect_split_alike(out, false);
    BOTH(sort, in, out, 0);
    expect_split_alike(out, false);
    BOTH(argsort, in, out, 0);
    expect_split_alike(out, false);
    BOTH(fft, in, out, GPUCL_AXES(0, -1));
    expect_split_alike(out, true);
    BOTH(ifft, in, out, GPUCL_AXES(0));
    expect_split_alike(out, true);
    BOTH(reshape, in, out, GPUCL_SHAPE(-1, 50));
    expect_split_alike(out, false);
    BOTH(transpose, in, out, GPUCL_REVERSED_AXES);
    expect_split_alike(out, false);
    BOTH(slice, in, out, 0, -2, INT64_MIN, -3);
    expect_split_alike(out, false);

    subject = "compress";
    OK(gpucl_array_compress(mask.alone, in.alone, &out.alone));
    OK(gpucl_mpi_array_compress(mask.split, in.split, &out.split));
    expect_split_alike(out, false);
    release_twins(mask);

    subject = "copy";
    out = make_twins(GPUCL_FLOAT32, shape, false);
    OK(gpucl_array_copy(out.alone, in.alone));
    OK(gpucl_mpi_array_copy(out.split, in.split));
    OK(gpucl_mpi_array_copy(out.split, out.split));
    expect_alike(out, false);

    subject = "fill and full";
    OK(gpucl_array_fill(in.alone, gpucl_number(2.5)));
    OK(gpucl_mpi_array_fill(in.split, gpucl_number(2.5)));
    expect_alike(in, false);
    OK(gpucl_array_full(alone, GPUCL_COMPLEX64, shape.lengths, shape.rank, gpucl_number(-3), &out.alone));
    OK(gpucl_mpi_array_full(cluster, GPUCL_COMPLEX64, shape.lengths, shape.rank, gpucl_number(-3),
                            &out.split));
    expect_split_alike(out, false);
}

#define REFUSED(call, words) EXPECT((call) == GPUCL_ERROR_ARGUMENT && strstr(gpucl_last_error(), words))

static void test_refusals(void)
{
    twins z = make_twins(GPUCL_COMPLEX64, (shape){2, {9, 8}}, false);
    twins line = make_twins(GPUCL_COMPLEX64, (shape){1, {8}}, false);
    gpucl_mpi_array *out;

    subject = "refusals";
    REFUSED(gpucl_mpi_array_cumsum(z.split, 2, &out), "cumsum was given axis 2, but the array has 2 axes");
    REFUSED(gpucl_mpi_array_argsort(z.split, 0, &out), "argsort cannot take complex numbers");
    REFUSED(gpucl_mpi_array_compress(line.split, z.split, &out),
            "the mask's length is 8, but the array's is 9");
    REFUSED(gpucl_mpi_array_compress(NULL, z.split, &out), "NULL");
    REFUSED(gpucl_mpi_array_ifft(z.split, NULL, 1, &out), "the list of axes");
    REFUSED(gpucl_mpi_array_reshape(z.split, GPUCL_SHAPE(7, -1), &out), "the array has 72 elements");
    REFUSED(gpucl_mpi_array_slice(z.split, 0, 0, 1, 0, &out), "step cannot be 0");
    REFUSED(gpucl_mpi_array_transpose(z.split, GPUCL_AXES(1, 1), &out), "axis 1 twice");
    REFUSED(gpucl_mpi_array_sort(NULL, 0, &out), "NULL");
    EXPECT(out == NULL);
    REFUSED(gpucl_mpi_array_copy(z.split, line.split), "different shapes");
    REFUSED(gpucl_mpi_array_fill(z.split, gpucl_mpi_array_value(line.split)), "must be a number");
    expect_alike(z, false);
    release_twins(line);
}

static gpucl_status count_warning(const char *line, void *count)
{
    *(int *)count += strstr(line, "test.js:1:") && strstr(line, ": warning: gpu.") && strstr(line, "gathers");
    return GPUCL_OK;
}

static void expect_warnings(const char *source, gpucl_type type, int64_t length, int wanted)
{
    gpucl_pipeline *pipeline = make_pipeline(source);
    twins input = make_twins(type, (shape){1, {length}}, false);
    gpucl_value argument = gpucl_mpi_array_value(input.split);
    int count = 0;

    OK(gpucl_pipeline_set_log(pipeline, count_warning, &count));
    OK(gpucl_mpi_pipeline_run(cluster, pipeline, &argument, 1, NULL, NULL));
    EXPECT(count == (rank_count > 1 ? wanted : 0));
    release_twins(input);
    gpucl_pipeline_release(pipeline);
}

static void test_warnings(void)
{
    static const char transforms[] = "function (a) { return [1, 2].map(i => gpu.ifft(gpu.fft(a))); }";
    static const char others[] = "function (a) { return [gpu.cumsum(a), gpu.cummax(a), gpu.sort(a)]; }";

    expect_warnings(transforms, GPUCL_FLOAT32, 4093, 0);
    expect_warnings(transforms, GPUCL_FLOAT32, 4100, 0);
    expect_warnings(transforms, GPUCL_FLOAT32, 4099, 2);
    expect_warnings(others, GPUCL_FLOAT32, 4099, 0);
    expect_warnings(others, GPUCL_FLOAT16, 4099, 1);
}

void test_operations(int chain_count)
{
    device_figures *figures = testing_device_figures(gpucl_mpi_context_local(cluster));

    /* One rank takes a GPU's paths, whose work is only queued. */
    if (mode == GPUCL_MODE_CPU && rank == 1)
        figures->kind = DEVICE_GPU;
    OK(gpucl_context_create(mode, &alone));
    test_functions((shape){1, {6000}});
    test_functions((shape){2, {150, 31}});
    test_refusals();
    test_warnings();
    test_strides(chain_count / 4);
    test_chains(chain_count);
    gpucl_context_destroy(alone);
}
