/* What is sent, seen from outside the library through MPI's profiling interface. */
#include "ranks.h"

enum { WIDTH = 6, HEIGHT = 41, ROW_BYTES = WIDTH * sizeof(float) };

static int64_t sent_bytes;
static int message_count, collective_count;

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm group,
              MPI_Request *request)
{
    int size;

    PMPI_Type_size(type, &size);
    sent_bytes += (int64_t)count * size;
    message_count++;
    return PMPI_Isend(data, count, type, to, tag, group, request);
}

int MPI_Iallreduce(const void *terms, void *sums, int count, MPI_Datatype type, MPI_Op op, MPI_Comm group,
                   MPI_Request *request)
{
    collective_count++;
    return PMPI_Iallreduce(terms, sums, count, type, op, group, request);
}

int MPI_Iallgather(const void *own, int own_count, MPI_Datatype own_type, void *all, int count,
                   MPI_Datatype type, MPI_Comm group, MPI_Request *request)
{
    collective_count++;
    return PMPI_Iallgather(own, own_count, own_type, all, count, type, group, request);
}

static int64_t rows_sent(gpucl_kernel *kernel, gpucl_mpi_array *from, gpucl_mpi_array *to)
{
    int64_t counted = gpucl_mpi_context_bytes_sent(cluster);

    sent_bytes = collective_count = 0;
    OK(gpucl_mpi_kernel_enqueue(
        kernel, GPUCL_ARGS(GPUCL_MPI_ARRAY(from), gpucl_number((double)counted + 0.5)), GPUCL_MPI_INTO(to)));
    EXPECT(gpucl_mpi_context_bytes_sent(cluster) - counted == sent_bytes && sent_bytes % ROW_BYTES == 0);
    return sent_bytes / ROW_BYTES;
}

static void test_halos(gpucl_mpi_array *a, gpucl_mpi_array *b)
{
    gpucl_kernel *kernel =
        make_kernel("function (u, t) { const {x, y} = this.thread; return u[y - 2][x] + u[y + 1][x] + t; }",
                    WIDTH, HEIGHT);
    int64_t halo = (rank > 0) + 2 * (rank < rank_count - 1);

    OK(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_CLAMP));
    for (int i = 0; i < 4; i++) {
        EXPECT(rows_sent(kernel, i % 2 ? b : a, i % 2 ? a : b) == halo);
        EXPECT(i < 2 || collective_count == 0);
    }
    EXPECT(rows_sent(kernel, a, b) == halo);
    EXPECT(rows_sent(kernel, a, b) == 0);

    /* Only the rows that join the last rank to the first are new. */
    OK(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_WRAP));
    EXPECT(rows_sent(kernel, a, b) == (rank_count > 1 ? 3 - halo : 0));
}

static void test_gathering(gpucl_mpi_array *a, gpucl_mpi_array *b)
{
    static float slab[HEIGHT][WIDTH];
    gpucl_kernel *kernel =
        make_kernel("function (u, t) { return u[u[this.thread.y][0]][this.thread.x] + t; }", WIDTH, HEIGHT);
    gpucl_mpi_array *sum;
    int64_t row_count;
    size_t size = gpucl_mpi_array_slab(a, NULL, &row_count);

    for (int i = 0; i < 2; i++) {
        OK(gpucl_mpi_array_write_slab(a, slab, size));
        EXPECT(rows_sent(kernel, a, b) == row_count * (rank_count - 1));
        EXPECT(rows_sent(kernel, a, b) == 0);
    }
    OK(gpucl_kernel_set_reduction(kernel, NULL, GPUCL_REDUCE_SUM));
    OK(gpucl_mpi_array_create(cluster, GPUCL_FLOAT32, GPUCL_SCALAR, &sum));
    EXPECT(rows_sent(kernel, a, sum) == 0);
    EXPECT(rows_sent(kernel, a, sum) == 0 && collective_count == 1);
}

static int messages_in_blocks(const char *source)
{
    gpucl_kernel *kernel = make_kernel(source, HEIGHT, HEIGHT);
    gpucl_mpi_array *grids[2];

    for (int i = 0; i < 2; i++)
        OK(gpucl_mpi_array_create_blocks(cluster, GPUCL_FLOAT32, GPUCL_SHAPE(HEIGHT, HEIGHT),
                                         (int64_t[]){2, 2, 1}, &grids[i]));
    OK(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_WRAP));
    message_count = 0;
    OK(gpucl_mpi_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_MPI_ARRAY(grids[0])), GPUCL_MPI_INTO(grids[1])));
    return message_count;
}

static void test_corners(void)
{
    EXPECT(messages_in_blocks(
               "function (u) { const {x, y} = this.thread; return u[y - 1][x] + u[y][x + 1]; }") == 2);
    EXPECT(messages_in_blocks(
               "function (u) { const {x, y} = this.thread; return u[y][x] + u[y - 1][x + 1]; }") == 3);
}

/* Of a second run, for which the ranks have nothing new to agree on. */
static void count_pipeline(gpucl_pipeline *pipeline, int64_t steps)
{
    for (int i = 0; i < 2; i++) {
        message_count = collective_count = 0;
        OK(gpucl_mpi_pipeline_run(cluster, pipeline, GPUCL_ARGS(gpucl_whole(steps)), NULL, NULL));
    }
}

/* The two totals are over different cells, so they are not one launch. */
static void test_shared_totals(void)
{
    gpucl_pipeline *pipeline = make_pipeline(
        "function (steps) {"
        "  const long = gpu.createKernel(t => t + this.thread.x, {output: [50], reduce: 'max'});"
        "  const wide = gpu.createKernel(t => t - this.thread.x, {output: [30, 20], reduce: 'min'});"
        "  let t = 0.5;"
        "  for (let s = 0; s < steps; s++) { const a = long(t), b = wide(t); t = a + b; }"
        "  return t; }");

    count_pipeline(pipeline, 3);
    int fewer = collective_count;
    count_pipeline(pipeline, 10);
    EXPECT(collective_count - fewer == 7);
}

static void test_deep_halos(void)
{
    enum { STEPS = 64 };
    gpucl_pipeline *pipeline =
        make_pipeline("function (steps) {"
                      "  const output = [2000, 3000];"
                      "  const sweep = gpu.createKernel(function (u) { const {x, y} = this.thread;"
                      "    return (u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x]) / 4; }, {output, "
                      "bounds: 'clamp'});"
                      "  let u = gpu.createKernel(() => this.thread.x, {output})();"
                      "  for (let s = 0; s < steps; s++) u = sweep(u);"
                      "  return u; }");
    int neighbours = (rank > 0) + (rank < rank_count - 1);

    count_pipeline(pipeline, STEPS);
    EXPECT(message_count <= neighbours * STEPS / 4);
}

/* Each rank's last row of cells reaches one element of the next rank's block. */
static void test_scattering(void)
{
    enum { LONG_ROW = 4000, MOST_BYTES = 100 };
    gpucl_kernel *kernel =
        make_kernel("function () { this.scatter.rho[this.thread.y + 1][7] += 1; }", WIDTH, HEIGHT);
    gpucl_mpi_array *rho = make_grid(LONG_ROW, HEIGHT);

    OK(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_ZERO));
    OK(gpucl_kernel_add_scatter(kernel, "rho", GPUCL_EXTENT(LONG_ROW, HEIGHT)));
    for (int i = 0; i < 2; i++) {
        sent_bytes = 0;
        OK(gpucl_mpi_kernel_enqueue(kernel, NULL, 0, GPUCL_MPI_INTO(rho)));
    }
    EXPECT(rank == rank_count - 1 ? sent_bytes == 0 : sent_bytes > 0 && sent_bytes < MOST_BYTES);
    gpucl_mpi_array_release(rho);
}

void test_traffic(void)
{
    gpucl_mpi_array *a = make_grid(WIDTH, HEIGHT), *b = make_grid(WIDTH, HEIGHT);

    test_halos(a, b);
    test_gathering(a, b);
    if (rank_count == 4)
        test_corners();
    if (rank_count > 1)
        test_shared_totals();
    /* The C loop makes no tiles. */
    if (mode != GPUCL_MODE_FALLBACK)
        test_deep_halos();
    test_scattering();
}
