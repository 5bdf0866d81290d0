/* The ranks together get the bits that one process gets. */
#include <math.h>
#include <string.h>

#include "ranks.h"

enum { WIDTH = 5, MAX_HEIGHT = 23, STEPS = 3, BIN_COUNT = 9 };

#define KERNEL(...) "function (u) { const {x, y} = this.thread, h = u.length; " #__VA_ARGS__ " }"

/* clang-format off */
static const char stencil[] = KERNEL(return u[y - 2][x] / 3 + u[y + 1][x - 1] - u[y][x] * Math.random(););
static const char *const far_readers[] = {
    KERNEL(return u[h - 1 - y][x] + 1;),
    KERNEL(return u[(y + (h >> 1)) % h][x] + u[0][0];),
    KERNEL(return u[y >> 1][x] - u[Math.min(2 * y, h - 1)][x];),
    KERNEL(return u[Math.floor(Math.abs(u[y][x])) % h][x] + y;),
    KERNEL(let s = 0; for (let i = 0; i < h; i++) s += u[i][x] / (1 + i + y); return s;),
};
static const char sum_of_pair[] = KERNEL(return [u[y][x] - u[y - 1][x], y % 2];);
/* Some bins get no cell, and some get cells on one rank alone. */
static const char binned[] = KERNEL(if (y != 1) bin(y - 1); return u[y + 1][x] * (y % 2 ? 1 : -1);)
                             "function bin(row) { return row; }";
static const char both_signs[] = KERNEL(return y ? u[y][x] : -u[y][x];);
static const char complex_pair[] = KERNEL(return [{re: u[y - 1][x], im: y}, {re: 1, im: -x}];);
static const char record[] = KERNEL(return {z: {re: u[y + 1][x], im: y}, top: u[y][x]};);
static const char one_nan[] = KERNEL(return y == h - 1 && x == 2 ? NaN : u[y][x];);
/* clang-format on */

static float start[MAX_HEIGHT][WIDTH];

static gpucl_mpi_array *start_grid(int64_t height)
{
    gpucl_mpi_array *grid = make_grid(WIDTH, height);
    int64_t first_row;
    size_t size = gpucl_mpi_array_slab(grid, &first_row, NULL);

    OK(gpucl_mpi_array_write_slab(grid, start + first_row, size));
    return grid;
}

static void step_alone(gpucl_kernel *kernel, int64_t height, float grid[][WIDTH])
{
    gpucl_array *next;

    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(grid, height, WIDTH)), GPUCL_OUTS(&next)));
    OK(gpucl_array_read(next, grid, (size_t)height * sizeof *grid));
    gpucl_array_release(next);
}

static void compare_steps(const char *source, gpucl_bounds bounds, int64_t height, bool is_in_place)
{
    gpucl_kernel *kernel = make_kernel(source, WIDTH, height);
    gpucl_mpi_array *grids[] = {start_grid(height), make_grid(WIDTH, height)};
    float want[MAX_HEIGHT][WIDTH], got[MAX_HEIGHT][WIDTH];
    size_t size = (size_t)height * sizeof *want, now = 0;

    OK(gpucl_kernel_set_bounds(kernel, bounds));
    memcpy(want, start, sizeof want);
    for (int i = 0; i < STEPS; i++)
        step_alone(kernel, height, want);

    OK(gpucl_kernel_set_seed(kernel, 0));
    for (int i = 0; i < STEPS; i++) {
        size_t next = is_in_place ? now : 1 - now;
        OK(gpucl_mpi_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_MPI_ARRAY(grids[now])),
                                    GPUCL_MPI_INTO(grids[next])));
        now = next;
    }
    OK(gpucl_mpi_array_read(grids[now], got, size));
    EXPECT(memcmp(got, want, size) == 0);

    int64_t first_row;
    size_t slab_size = gpucl_mpi_array_slab(grids[now], &first_row, NULL);
    OK(gpucl_mpi_array_read_slab(grids[now], got, slab_size));
    EXPECT(memcmp(got, want + first_row, slab_size) == 0);

    gpucl_mpi_array_release(grids[0]);
    gpucl_mpi_array_release(grids[1]);
    gpucl_kernel_release(kernel);
}

/* The terms are small whole numbers, so sums are exact in any order. */
static void compare_reduction(const char *source, gpucl_reduction reduction, gpucl_type type, int64_t height)
{
    gpucl_kernel *kernel = make_kernel(source, WIDTH, height);
    gpucl_mpi_array *grid = start_grid(height), *totals;
    gpucl_array *alone;
    union {
        float reals[2 * BIN_COUNT];
        unsigned char bytes[sizeof(double[2 * BIN_COUNT])];
    } want, got;

    OK(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_WRAP));
    OK(gpucl_kernel_set_type(kernel, NULL, type));
    OK(gpucl_kernel_set_reduction(kernel, NULL, reduction));
    if (source == binned) {
        OK(gpucl_kernel_add_map(kernel, "bin", "bin"));
        OK(gpucl_kernel_set_bins(kernel, "bin", BIN_COUNT));
    }
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(start, height, WIDTH)), GPUCL_OUTS(&alone)));
    size_t size = gpucl_array_size(alone);
    OK(gpucl_array_read(alone, want.bytes, size));

    OK(gpucl_mpi_array_create(cluster, type, gpucl_array_shape(alone), gpucl_array_rank(alone), &totals));
    OK(gpucl_mpi_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_MPI_ARRAY(grid)), GPUCL_MPI_INTO(totals)));
    OK(gpucl_mpi_array_read(totals, got.bytes, size));
    EXPECT(source == one_nan ? isnan(got.reals[0]) : memcmp(got.bytes, want.bytes, size) == 0);

    gpucl_array_release(alone);
    gpucl_mpi_array_release(totals);
    gpucl_mpi_array_release(grid);
    gpucl_kernel_release(kernel);
}

static void compare_record(int64_t height)
{
    gpucl_kernel *kernel = make_kernel(record, WIDTH, height);
    gpucl_mpi_array *grid = start_grid(height), *z, *top;
    float parts[MAX_HEIGHT][WIDTH][2], got, want = -INFINITY;

    OK(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_WRAP));
    OK(gpucl_kernel_set_reduction(kernel, "top", GPUCL_REDUCE_MAX));
    OK(gpucl_mpi_array_create(cluster, GPUCL_COMPLEX64, GPUCL_SHAPE(height, WIDTH), &z));
    OK(gpucl_mpi_array_create(cluster, GPUCL_FLOAT32, GPUCL_SCALAR, &top));
    OK(gpucl_mpi_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_MPI_ARRAY(grid)), GPUCL_MPI_INTO(z, top)));
    OK(gpucl_mpi_array_read(z, parts, (size_t)height * sizeof *parts));
    OK(gpucl_mpi_array_read(top, &got, sizeof got));
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < WIDTH; x++) {
            EXPECT(parts[y][x][0] == start[(y + 1) % height][x] && parts[y][x][1] == (float)y);
            want = start[y][x] > want ? start[y][x] : want;
        }
    }
    EXPECT(got == want);

    gpucl_mpi_array_release(top);
    gpucl_mpi_array_release(z);
    gpucl_mpi_array_release(grid);
    gpucl_kernel_release(kernel);
}

static void compare_at_height(int64_t height)
{
    static const gpucl_type types[] = {GPUCL_INT8, GPUCL_FLOAT32, GPUCL_FLOAT64, GPUCL_UINT32, GPUCL_BOOL};

    for (gpucl_bounds bounds = GPUCL_BOUNDS_ZERO; bounds <= GPUCL_BOUNDS_MIRROR; bounds++)
        compare_steps(stencil, bounds, height, false);
    for (size_t i = 0; i < sizeof far_readers / sizeof *far_readers; i++)
        compare_steps(far_readers[i], GPUCL_BOUNDS_ERROR, height, false);
    compare_steps(KERNEL(return u[y][x] / 7 + y;), GPUCL_BOUNDS_ERROR, height, true);
    compare_record(height);
    compare_reduction(both_signs, GPUCL_REDUCE_MAX, GPUCL_UINT64, height);
    compare_reduction(binned, GPUCL_REDUCE_MIN, GPUCL_FLOAT16, height);
    compare_reduction(binned, GPUCL_REDUCE_SUM, GPUCL_UINT64, height);
    compare_reduction(binned, GPUCL_REDUCE_MAX, GPUCL_UINT64, height);
    compare_reduction(complex_pair, GPUCL_REDUCE_SUM, GPUCL_COMPLEX64, height);
    compare_reduction(complex_pair, GPUCL_REDUCE_SUM, GPUCL_COMPLEX128, height);

    for (gpucl_reduction reduction = GPUCL_REDUCE_SUM; reduction <= GPUCL_REDUCE_MAX; reduction++) {
        compare_reduction(sum_of_pair, reduction, GPUCL_FLOAT32, height);
        if (height > 0)
            compare_reduction(one_nan, reduction, GPUCL_FLOAT32, height);
        for (size_t i = 0; i < sizeof types / sizeof *types; i++)
            compare_reduction(binned, reduction, types[i], height);
    }
}

void test_answers(bool is_brief)
{
    static const int64_t heights[] = {MAX_HEIGHT, 2, 1, 3, 7, 0};

    for (int y = 0; y < MAX_HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            start[y][x] = (float)(1 + (7 * y + 3 * x) % 19);
    if (is_brief) {
        compare_steps(stencil, GPUCL_BOUNDS_WRAP, MAX_HEIGHT, false);
        compare_steps(far_readers[0], GPUCL_BOUNDS_ERROR, 2, false);
        compare_reduction(binned, GPUCL_REDUCE_MIN, GPUCL_INT8, MAX_HEIGHT);
        return;
    }
    for (size_t i = 0; i < sizeof heights / sizeof *heights; i++)
        compare_at_height(heights[i]);
}
