/* What goes wrong on one rank is the same error on all, and the context works afterwards. */
#include <stdio.h>
#include <string.h>

#include "ranks.h"

enum { WIDTH = 3, HEIGHT = 17 };

static void expect_everywhere(gpucl_status status, gpucl_status wanted, const char *mention)
{
    char mine[1000], first[sizeof mine];

    EXPECT(status == wanted && strstr(gpucl_last_error(), mention));
    snprintf(mine, sizeof mine, "%s", gpucl_last_error());
    memcpy(first, mine, sizeof mine);
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
    EXPECT(strcmp(mine, first) == 0);
}

static gpucl_status run(gpucl_kernel *kernel, gpucl_mpi_array *from, gpucl_mpi_array *to)
{
    return gpucl_mpi_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_MPI_ARRAY(from)), GPUCL_MPI_INTO(to));
}

/* The last row's count passes the row's length in the third step, and two more are enqueued behind it. */
static void test_late_subscript(gpucl_mpi_array *grids[2])
{
    gpucl_kernel *kernel =
        make_kernel("function (u) { const y = this.thread.y, count = u[y][0] + (y == 16 ? 1 : 0);"
                    "return count + 0 * u[Math.max(y - 1, 0)][count]; }",
                    WIDTH, HEIGHT);
    float cells[HEIGHT][WIDTH] = {{0}};
    gpucl_mpi_array *sum;

    for (int i = 0; i < 5; i++)
        OK(run(kernel, grids[i % 2], grids[1 - i % 2]));
    expect_everywhere(gpucl_mpi_context_wait(cluster), GPUCL_ERROR_RUN, "test.js:1:");
    expect_everywhere(gpucl_mpi_array_read(grids[0], cells, sizeof cells), GPUCL_ERROR_RUN, "test.js:1:");
    expect_everywhere(run(kernel, grids[1], grids[0]), GPUCL_ERROR_RUN, "test.js:1:");

    OK(gpucl_mpi_array_write(grids[0], cells, sizeof cells));
    for (int i = 0; i < 2; i++)
        OK(run(kernel, grids[i], grids[1 - i]));
    OK(gpucl_mpi_array_read(grids[0], cells, sizeof cells));
    EXPECT(cells[HEIGHT - 1][2] == 2 && cells[HEIGHT - 2][2] == 0);

    OK(gpucl_kernel_set_reduction(kernel, NULL, GPUCL_REDUCE_SUM));
    OK(gpucl_mpi_array_create(cluster, GPUCL_FLOAT32, GPUCL_SCALAR, &sum));
    expect_everywhere(run(kernel, grids[0], sum), GPUCL_ERROR_RUN, "test.js:1:");
    OK(run(kernel, grids[1], sum));
}

static void test_refusals(gpucl_mpi_array *grid)
{
    gpucl_kernel *down =
        make_kernel("function (u) { return u[(this.thread.y + 1) % 17][0]; }", WIDTH, HEIGHT);
    gpucl_kernel *along = make_kernel("function (u) { return u[this.thread.y][0]; }", WIDTH, HEIGHT);
    gpucl_kernel *misspelt = make_kernel("function (u) { return nonsense; }", WIDTH, HEIGHT);
    float cells[HEIGHT][WIDTH];

    expect_everywhere(run(down, grid, grid), GPUCL_ERROR_ARGUMENT, "");
    expect_everywhere(run(along, grid, grid), GPUCL_ERROR_ARGUMENT, "");
    expect_everywhere(run(along, grid, make_grid(WIDTH, HEIGHT + 1)), GPUCL_ERROR_ARGUMENT, "18");
    expect_everywhere(run(misspelt, grid, grid), GPUCL_ERROR_KERNEL, "nonsense");
    expect_everywhere(gpucl_mpi_array_write(grid, cells, sizeof cells - (rank == rank_count - 1)),
                      GPUCL_ERROR_ARGUMENT, "bytes");
    OK(gpucl_mpi_array_read(grid, cells, sizeof cells));
    EXPECT(cells[HEIGHT - 1][2] == 2);
}

static void test_unshared_outputs(gpucl_mpi_array *grid)
{
    gpucl_kernel *best = make_kernel("function (u) { return u[this.thread.y][0]; }", WIDTH, HEIGHT);
    gpucl_kernel *deposit = make_kernel("function (u) { this.scatter.rho[0][0] = 1; }", WIDTH, HEIGHT);
    gpucl_mpi_array *place, *half, *wide;

    OK(gpucl_mpi_array_create(cluster, GPUCL_INT64, GPUCL_SCALAR, &place));
    OK(gpucl_kernel_set_reduction(best, NULL, GPUCL_REDUCE_ARGMAX));
    expect_everywhere(run(best, grid, place), GPUCL_ERROR_UNSUPPORTED, "argmax");
    OK(gpucl_mpi_array_create(cluster, GPUCL_FLOAT16, GPUCL_SCALAR, &half));
    OK(gpucl_kernel_set_reduction(best, NULL, GPUCL_REDUCE_SUM));
    expect_everywhere(run(best, grid, half), GPUCL_ERROR_UNSUPPORTED, "a sum in float16");
    OK(gpucl_mpi_array_create(cluster, GPUCL_UINT64, GPUCL_SCALAR, &wide));
    OK(gpucl_kernel_set_reduction(best, NULL, GPUCL_REDUCE_MIN));
    expect_everywhere(run(best, grid, wide), GPUCL_ERROR_UNSUPPORTED, "a minimum in uint64");
    OK(gpucl_kernel_add_scatter(deposit, "rho", GPUCL_EXTENT(WIDTH, HEIGHT)));
    expect_everywhere(run(deposit, grid, make_grid(WIDTH, HEIGHT)), GPUCL_ERROR_UNSUPPORTED,
                      "'rho' is a scatter");
}

static void test_missing_resources(void)
{
    gpucl_mpi_context *other;
    gpucl_mpi_array *huge;
    bool is_last = rank == rank_count - 1;

    subject = "a device that one rank lacks";
    expect_everywhere(gpucl_mpi_context_create_with(MPI_COMM_WORLD, is_last ? GPUCL_MODE_GPU : mode,
                                                    is_last ? 999 : GPUCL_ANY_DEVICE, 0, 0, &other),
                      GPUCL_ERROR_NO_DEVICE, "on rank 0");
    EXPECT(!other);

    subject = "a row that one rank has no memory for";
    expect_everywhere(gpucl_mpi_array_create(cluster, GPUCL_FLOAT64, GPUCL_SHAPE(1, INT64_C(1) << 50), &huge),
                      GPUCL_ERROR_MEMORY, "on rank 0");
    EXPECT(!huge);
}

void test_failures(void)
{
    gpucl_mpi_array *grids[] = {make_grid(WIDTH, HEIGHT), make_grid(WIDTH, HEIGHT)};

    test_missing_resources();
    test_late_subscript(grids);
    test_refusals(grids[0]);
    test_unshared_outputs(grids[0]);
}
