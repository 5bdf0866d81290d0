/* Every reduction and scatter, in every type, gives the bits that one process gets. No sum here rounds before
 * its end, so the order of its terms does not show. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/element.h"
#include "ranks.h"
#include "runtime/testing.h"

enum { WIDTH = 9, HEIGHT = 8, MOST_DEPTH = 13, MOST_OUTPUTS = 8, FEW_BINS = 16, MANY_BINS = 1500 };

#define KERNEL(...)                                                                                          \
    "function (u) { const {x, y, z} = this.thread, v = u[z - 1][y + 1][x - 1]; " #__VA_ARGS__ " }"
#define TEXT(...) #__VA_ARGS__
#define BIN "function bin(row) { return row; }"

/* clang-format off */
static const char plain[] = KERNEL(return {result: v, sum: v, min: v, max: v, argmin: v, argmax: v};);
/* Some bins get no cell, some get cells on one rank alone, and some on all. */
static const char binned[] = KERNEL(
    bin(x == 0 ? 0 : x == 1 ? z + 1 : x == 2 && y == 3 && z == 1 ? this.constants.last : -1);
    const w = u[z][y][x], four = [[v, w], [w, 1]];
    return {result: v, sum: four, min: four, max: four, argmin: four, argmax: four};) BIN;
/* All that store to one element store the same. */
static const char scattering[] = KERNEL(
    const {sum, min, max, any} = this.scatter, k = z + x % 2, j = y >> 1, i = x * this.constants.step;
    sum[k][j][i] += v;
    min[k][j][i] = Math.min(min[k][j][i], v);
    max[k][j][i] = Math.max(max[k][j][i], v);
    any[k][j][i] = u[k][j][x];
    return v;);
static const char storing[] = KERNEL(this.scatter.any[z][y >> 1][x] = u[z][y >> 1][x]; return v;);
static const char complex_pair[] = KERNEL(return {result: v, sum: [{re: v, im: y}, {re: z, im: -x}]};);
/* Each rank has more for the others than one packet holds. */
static const char flooding[] = KERNEL(
    for (let i = 0; i < 3000; i++)
        this.scatter.sum[i % 4][y * 9 + x][i + z] += v + i;
    return v;);
/* Each total can be fused with the step that it reads. */
static const char program[] = "function (depth) {" TEXT(
    const output = [9, 8, depth];
    const start = gpu.createKernel(function () { const {x, y, z} = this.thread; return (x * 5 + y * y + z) % 7 + 3; }, {output});
    const step = gpu.createKernel(function (u) {
        const {x, y, z} = this.thread;
        return (u[z - 1][y][x] + u[z][y + 1][x - 1]) % 50 + 2;
    }, {output, bounds: "clamp"});
    const total = (reduce, type, u) => gpu.createKernel(function (v) {
        return v[this.thread.z][this.thread.y][this.thread.x] * 3;
    }, {output, reduce, type})(step(step(u)));
    const deposit = gpu.createKernel(function (u) {
        const {x, y, z} = this.thread;
        this.scatter.rho[u[z][y][x]][y][x * 2] += z;
    }, {output, scatter: {rho: [18, 8, 52]}, type: {rho: "int16"}});
    return {least: total("min", "int32", start()), sum: total("sum", "float16", start()),
            best: total("argmax", "float32", start()), rho: deposit(step(start())).rho};) "}";
/* clang-format on */

typedef struct trial {
    gpucl_type type;
    int64_t depth, parts[3];
    bool has_nan;
} trial;

/* There are few values, so that searches meet ties. A narrow integer takes the highest bytes. */
static void set_element(const trial *trial, size_t index, char *element)
{
    static const double reals[] = {2048, 1, -3, 1, 0.25, -2048, 1};
    static const uint64_t wholes[] = {INT64_MAX - 1, 1ULL << 63 | 1, UINT64_MAX - 2, 1ULL << 56 | 1, 0,
                                      INT64_MAX - 2, 3ULL << 56};
    size_t size = gpucl_type_size(trial->type), choice = (index * index / 5 + index / 3) % 7;
    double real = trial->has_nan && index % 61 == 50 ? (double)NAN : reals[choice];
    uint64_t whole = trial->type == GPUCL_BOOL ? choice == 2 : wholes[choice] >> (64 - 8 * size);

    if (trial->type == GPUCL_FLOAT16)
        whole = half_from_double(real);
    if (trial->type == GPUCL_FLOAT32)
        memcpy(element, &(float){(float)real}, size);
    else if (trial->type == GPUCL_FLOAT64)
        memcpy(element, &real, size);
    else
        memcpy(element, &whole, size);
}

static gpucl_mpi_array *split_like(const trial *trial, const gpucl_array *model)
{
    gpucl_type type = gpucl_array_type(model);
    size_t axes = gpucl_array_rank(model);
    gpucl_mpi_array *array;

    OK(axes < 3 ? gpucl_mpi_array_create(cluster, type, gpucl_array_shape(model), axes, &array)
                : gpucl_mpi_array_create_blocks(cluster, type, gpucl_array_shape(model), axes, trial->parts,
                                                &array));
    return array;
}

static bool is_nan(gpucl_type type, const void *element)
{
    return type == GPUCL_FLOAT16   ? isnan(half_to_float(*(const uint16_t *)element))
           : type == GPUCL_FLOAT32 ? isnan(*(const float *)element)
                                   : type == GPUCL_FLOAT64 && isnan(*(const double *)element);
}

static void expect_same(gpucl_mpi_array *together, const gpucl_array *alone)
{
    gpucl_type type = gpucl_array_type(alone);
    size_t size = gpucl_array_size(alone), step = gpucl_type_size(type);
    char *got = malloc(size), *wanted = malloc(size);

    EXPECT(got && wanted);
    OK(gpucl_mpi_array_read(together, got, size));
    OK(gpucl_array_read(alone, wanted, size));
    for (size_t at = 0; at < size; at += step)
        EXPECT(memcmp(got + at, wanted + at, step) == 0 ||
               (is_nan(type, got + at) && is_nan(type, wanted + at)));
    free(wanted);
    free(got);
}

/* The second run must replace the first's totals, and not add to them. */
static void compare(const trial *trial, gpucl_kernel *kernel, size_t count)
{
    static char elements[sizeof(double) * MOST_DEPTH * HEIGHT * WIDTH];
    static char name[100];
    gpucl_array *local, *alone[MOST_OUTPUTS], **places[MOST_OUTPUTS];
    gpucl_mpi_array *together[MOST_OUTPUTS];

    for (size_t i = 0; i < (size_t)trial->depth * HEIGHT * WIDTH; i++)
        set_element(trial, i, elements + i * gpucl_type_size(trial->type));
    OK(gpucl_array_upload(gpucl_mpi_context_local(cluster),
                          GPUCL_HOST(trial->type, elements, trial->depth, HEIGHT, WIDTH), &local));
    gpucl_mpi_array *split = split_like(trial, local);
    OK(gpucl_mpi_array_write(split, elements, gpucl_array_size(local)));

    for (size_t i = 0; i < count; i++)
        places[i] = &alone[i];
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_ARRAY(local)), places, count));
    for (size_t i = 0; i < count; i++)
        together[i] = split_like(trial, alone[i]);
    for (int run = 0; run < 2; run++)
        OK(gpucl_mpi_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_MPI_ARRAY(split)), together, count));
    for (size_t i = 0; i < count; i++) {
        snprintf(name, sizeof name, "%s of %s, %d deep, in %dx%dx%d parts",
                 gpucl_kernel_output_key(kernel, i), gpucl_type_name(trial->type), (int)trial->depth,
                 (int)trial->parts[0], (int)trial->parts[1], (int)trial->parts[2]);
        subject = name;
        expect_same(together[i], alone[i]);
        gpucl_mpi_array_release(together[i]);
        gpucl_array_release(alone[i]);
    }
    gpucl_mpi_array_release(split);
    gpucl_array_release(local);
    gpucl_kernel_release(kernel);
}

static gpucl_kernel *kernel_for(const trial *trial, const char *source)
{
    gpucl_kernel *kernel = make_kernel(source, WIDTH, HEIGHT);

    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(WIDTH, HEIGHT, trial->depth)));
    OK(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_WRAP));
    return kernel;
}

static void compare_reductions(const trial *trial, int64_t bin_count)
{
    static const char *const keys[] = {"sum", "min", "max", "argmin", "argmax"};
    gpucl_kernel *kernel = kernel_for(trial, bin_count ? binned : plain);

    for (int i = 0; i < 5; i++) {
        OK(gpucl_kernel_set_type(kernel, keys[i], trial->type));
        OK(gpucl_kernel_set_reduction(kernel, keys[i], (gpucl_reduction)(GPUCL_REDUCE_SUM + i)));
    }
    if (bin_count) {
        OK(gpucl_kernel_set_constant(kernel, "last", gpucl_whole(bin_count - 1)));
        OK(gpucl_kernel_add_map(kernel, "bins", "bin"));
        OK(gpucl_kernel_set_bins(kernel, "bins", bin_count));
    }
    compare(trial, kernel, 6);
}

static void compare_scatters(const trial *trial, int64_t width)
{
    static const char *const keys[] = {"any", "sum", "min", "max"};
    size_t count = trial->type == GPUCL_BOOL ? 1 : 4;
    gpucl_kernel *kernel = kernel_for(trial, count == 1 ? storing : scattering);

    OK(gpucl_kernel_set_constant(kernel, "step", gpucl_whole(width / WIDTH)));
    for (size_t i = 0; i < count; i++) {
        OK(gpucl_kernel_add_scatter(kernel, keys[i], GPUCL_EXTENT(width, HEIGHT - 1, trial->depth)));
        OK(gpucl_kernel_set_type(kernel, keys[i], trial->type));
    }
    compare(trial, kernel, 1 + count);
}

static void compare_rare_kinds(trial trial)
{
    trial.type = GPUCL_FLOAT64;
    gpucl_kernel *kernel = kernel_for(&trial, complex_pair);
    OK(gpucl_kernel_set_reduction(kernel, "sum", GPUCL_REDUCE_SUM));
    compare(&trial, kernel, 2);

    kernel = kernel_for(&trial, flooding);
    OK(gpucl_kernel_add_scatter(kernel, "sum", GPUCL_EXTENT(3100, (int64_t)WIDTH * HEIGHT, 4)));
    compare(&trial, kernel, 2);
}

static void compare_all(trial trial, bool is_brief)
{
    for (int type = GPUCL_FLOAT32; type <= GPUCL_UINT64; type++) {
        if (is_brief && type != GPUCL_FLOAT16 && type != GPUCL_INT64)
            continue;
        trial.type = (gpucl_type)type;
        compare_reductions(&trial, 0);
        compare_reductions(&trial, FEW_BINS);
        compare_scatters(&trial, WIDTH + 1);
        if (is_brief)
            continue;
        compare_reductions(&trial, MANY_BINS);
        compare_scatters(&trial, 3000);
    }
    if (!is_brief)
        compare_rare_kinds(trial);
}

static void compare_program(int64_t depth)
{
    static const char *const keys[] = {"least", "sum", "best", "rho"};
    gpucl_pipeline *pipelines[2];

    subject = program;
    for (int i = 0; i < 2; i++)
        OK(gpucl_pipeline_create(gpucl_mpi_context_local(cluster), program, "test.js", 1, &pipelines[i]));
    OK(gpucl_pipeline_run(pipelines[0], GPUCL_ARGS(gpucl_whole(depth))));
    OK(gpucl_mpi_pipeline_run(cluster, pipelines[1], GPUCL_ARGS(gpucl_whole(depth)), NULL, NULL));
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        gpucl_array *alone;
        gpucl_mpi_array *together;

        subject = keys[i];
        OK(gpucl_pipeline_output(pipelines[0], keys[i], &alone));
        OK(gpucl_mpi_pipeline_output(cluster, pipelines[1], keys[i], &together));
        expect_same(together, alone);
        gpucl_mpi_array_release(together);
        gpucl_array_release(alone);
    }
    for (int i = 0; i < 2; i++)
        gpucl_pipeline_release(pipelines[i]);
}

/* Replaces the cluster with one that runs each block in parts, and whose pipelines cut so many axes. */
static void reopen(const char *axes, fusion_form form, bool as_gpu)
{
    reopen_cluster(axes, "1");

    gpucl_context *local = gpucl_mpi_context_local(cluster);
    device_figures *figures = testing_device_figures(local);
    testing_force_fusion(local, (forced_fusion){.form = form});
    if (as_gpu) {
        figures->kind = DEVICE_GPU;
        figures->vector_bytes = 4;
        figures->max_group_size = 1024;
        figures->local_bytes = 48 << 10;
    }
}

/* A driver is slow to build, so it gets fewer kernels. */
void test_totals(bool as_gpu)
{
    int64_t across = rank_count % 2 ? 1 : 2;
    bool is_brief = mode != GPUCL_MODE_FALLBACK;

    reopen("1", as_gpu ? FUSION_REGISTERS : is_brief ? FUSION_RINGS : FUSION_CELLS, as_gpu);
    compare_all((trial){.depth = 2, .parts = {rank_count, 1, 1}}, is_brief);
    compare_program(2);
    if (is_brief)
        return;
    compare_program(MOST_DEPTH);
    reopen("2", FUSION_CELLS, false);
    compare_all((trial){.depth = MOST_DEPTH, .parts = {rank_count / across, across, 1}, .has_nan = true},
                false);
    compare_program(MOST_DEPTH);
    reopen("3", FUSION_CELLS, false);
    compare_all((trial){.depth = 3, .parts = {1, across, rank_count / across}}, false);
    compare_program(3);
}
