/* What goes wrong on one rank is the same error on all, and the context works afterwards. */
#include "ranks.h"

enum { WIDTH = 3, HEIGHT = 17 };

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

/* A refusal must not pass off earlier work as sound. */
static void test_refusal_after_failure(gpucl_mpi_array *from)
{
    gpucl_kernel *beyond = make_kernel("function (u) { return u[this.thread.y + 1][0]; }", WIDTH, HEIGHT);
    gpucl_kernel *misspelt = make_kernel("function (u) { return nonsense; }", WIDTH, HEIGHT);
    gpucl_pipeline *pipeline = make_pipeline("function () { gpu; return this.constants.c[0][0]; }");
    gpucl_mpi_array *to = make_grid(WIDTH, HEIGHT);
    float cells[HEIGHT][WIDTH];

    OK(gpucl_mpi_pipeline_set_constant(cluster, pipeline, "c", GPUCL_MPI_ARRAY(to)));
    OK(run(beyond, from, to));
    EXPECT(run(misspelt, from, from) != GPUCL_OK);
    expect_everywhere(gpucl_mpi_array_read(to, cells, sizeof cells), GPUCL_ERROR_RUN, "test.js:1:");
    expect_everywhere(gpucl_mpi_pipeline_run(cluster, pipeline, NULL, 0, NULL, NULL), GPUCL_ERROR_RUN,
                      "test.js:1:");
    OK(gpucl_mpi_array_read(from, cells, sizeof cells));
    OK(gpucl_mpi_array_write(to, cells, sizeof cells));
    OK(gpucl_mpi_pipeline_run(cluster, pipeline, NULL, 0, NULL, NULL));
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

/* The pipeline gets a thread of its own, from which MPI may not be called. */
void test_small_stack(void)
{
    gpucl_pipeline *pipeline = make_pipeline(
        "function () { return gpu.createKernel(() => 1, {output: [99], reduce: 'sum'})() + 1; }");

    expect_everywhere(gpucl_mpi_pipeline_run(cluster, pipeline, NULL, 0, NULL, NULL), GPUCL_ERROR_UNSUPPORTED,
                      "MPI_THREAD_SERIALIZED");
    OK(gpucl_mpi_context_wait(cluster));
}

void test_failures(void)
{
    gpucl_mpi_array *grids[] = {make_grid(WIDTH, HEIGHT), make_grid(WIDTH, HEIGHT)};

    test_missing_resources();
    test_late_subscript(grids);
    test_refusals(grids[0]);
    test_refusal_after_failure(grids[0]);
}
