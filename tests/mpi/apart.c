/* What one rank does alone, or has in its environment, must not put it out of step with the others. */
#include <stdlib.h>

#include <gpucl/operations.h>

#include "ranks.h"

enum { SIDE = 24, CELLS = SIDE * SIDE };

#define COUNTING                                                                                             \
    "function () { const next = gpu.createKernel(function (u) {"                                             \
    "return u[this.thread.y + 1][this.thread.x] + 1; }, {output: [24, 24], bounds: 'wrap'});"                \
    "const zeros = gpu.full([24, 24], 0); gpu.save('zeros', zeros); return next(next(zeros)); }"

static gpucl_status ignore_array(const char *name, gpucl_mpi_array *array, void *unused)
{
    (void)name, (void)array, (void)unused;
    return GPUCL_OK;
}

static gpucl_status ignore_local_array(const char *name, gpucl_array *array, void *unused)
{
    (void)name, (void)array, (void)unused;
    return GPUCL_OK;
}

static void count_together(gpucl_pipeline *pipeline)
{
    gpucl_mpi_array *result;
    float cells[CELLS];

    OK(gpucl_mpi_pipeline_run(cluster, pipeline, NULL, 0, ignore_array, NULL));
    OK(gpucl_mpi_pipeline_output(cluster, pipeline, "result", &result));
    OK(gpucl_mpi_array_read(result, cells, sizeof cells));
    for (int i = 0; i < CELLS; i++)
        EXPECT(cells[i] == 2);
    gpucl_mpi_array_release(result);
}

static void count_alone(gpucl_pipeline *pipeline)
{
    OK(gpucl_pipeline_set_save(pipeline, ignore_local_array, NULL));
    OK(gpucl_pipeline_run(pipeline, NULL, 0));
}

static void test_pipelines_run_alone(void)
{
    gpucl_pipeline *pipeline = make_pipeline(COUNTING), *other = make_pipeline(COUNTING);

    count_together(pipeline);
    /* Only the kernel that makes zeros is common to the two. */
    if (rank == 0)
        count_alone(other);
    count_together(pipeline);
    if (rank == 0)
        count_alone(pipeline);
    count_together(pipeline);
    if (rank == 0) {
        gpucl_pipeline_release(pipeline);
        pipeline = make_pipeline(COUNTING);
    }
    count_together(pipeline);
    gpucl_pipeline_release(pipeline);
    gpucl_pipeline_release(other);
}

/* mpirun passes its environment only to the ranks on its own node. */
static void test_split_set_on_one_rank(void)
{
    gpucl_mpi_context *other;
    gpucl_mpi_array *array;
    int64_t count[2], widths[2];

    if (rank == 0)
        setenv("GPUCL_SPLIT", "2", true);
    OK(gpucl_mpi_context_create(MPI_COMM_WORLD, GPUCL_MODE_FALLBACK, &other));
    unsetenv("GPUCL_SPLIT");
    OK(gpucl_mpi_array_create_blocks(other, GPUCL_FLOAT32, GPUCL_SHAPE(SIDE, SIDE), NULL, &array));
    gpucl_mpi_array_block(array, NULL, count);
    MPI_Allreduce(&count[1], &widths[0], 1, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
    MPI_Allreduce(&count[1], &widths[1], 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    EXPECT(widths[0] == widths[1] && (rank_count != 4 || widths[0] == SIDE / 2));
    gpucl_mpi_context_destroy(other);
}

void test_apart(void)
{
    test_pipelines_run_alone();
    test_split_set_on_one_rank();
}
