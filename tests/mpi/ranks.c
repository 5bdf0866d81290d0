/* Usage: mpirun mpi_ranks MODE [brief | apart | halos | small-stack | faults STRIDE | totals [as-gpu] |
 * operations CHAINS]. Brief runs take fewer kernels, for devices that are slow to build. */
#include "ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

gpucl_mpi_context *cluster;
gpucl_mode mode;
int rank, rank_count;
const char *subject = "";

void give_up(const char *what, const char *file, int line)
{
    fprintf(stderr, "%s:%d: rank %d of %d: %s\n  testing: %s\n  last error: %s\n", file, line, rank,
            rank_count, what, subject, gpucl_last_error());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

void reopen_cluster(const char *axes, const char *overlap)
{
    gpucl_mpi_context_destroy(cluster);
    setenv("GPUCL_SPLIT", axes, true);
    setenv("GPUCL_OVERLAP", overlap, true);
    OK(gpucl_mpi_context_create(MPI_COMM_WORLD, mode, &cluster));
}

gpucl_kernel *make_kernel(const char *source, int64_t width, int64_t height)
{
    gpucl_kernel *kernel;

    subject = source;
    OK(gpucl_kernel_create(gpucl_mpi_context_local(cluster), source, "test.js", 1, &kernel));
    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(width, height)));
    OK(gpucl_kernel_set_math(kernel, GPUCL_MATH_STRICT));
    return kernel;
}

gpucl_mpi_array *make_grid(int64_t width, int64_t height)
{
    gpucl_mpi_array *grid;

    OK(gpucl_mpi_array_create(cluster, GPUCL_FLOAT32, GPUCL_SHAPE(height, width), &grid));
    return grid;
}

gpucl_pipeline *make_pipeline(const char *source)
{
    gpucl_pipeline *pipeline;

    subject = source;
    OK(gpucl_pipeline_create(gpucl_mpi_context_local(cluster), source, "test.js", 1, &pipeline));
    return pipeline;
}

void expect_everywhere(gpucl_status status, gpucl_status wanted, const char *mention)
{
    char mine[1000], first[sizeof mine];

    EXPECT(status == wanted && strstr(gpucl_last_error(), mention));
    snprintf(mine, sizeof mine, "%s", gpucl_last_error());
    memcpy(first, mine, sizeof mine);
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
    EXPECT(strcmp(mine, first) == 0);
}

void name_scratch_file(char name[SCRATCH_NAME_SIZE])
{
    snprintf(name, SCRATCH_NAME_SIZE, "scratch-%d.npy", (int)getpid());
    MPI_Bcast(name, SCRATCH_NAME_SIZE, MPI_CHAR, 0, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    gpucl_status too_early = gpucl_mpi_context_create(MPI_COMM_WORLD, GPUCL_MODE_AUTO, &cluster);
    MPI_Comm reversed;
    int thread_level;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
    EXPECT(too_early == GPUCL_ERROR_ARGUMENT && argc > 1);
    OK(gpucl_mode_from_name(argv[1], &mode));

    /* Any use of MPI_COMM_WORLD in place of the caller's communicator then shows. */
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_rank(reversed, &rank);
    MPI_Comm_size(reversed, &rank_count);
    OK(gpucl_mpi_context_create(reversed, mode, &cluster));
    MPI_Comm_free(&reversed);

    if (argc > 2 && strcmp(argv[2], "totals") == 0) {
        test_totals(argc > 3);
        if (argc == 3)
            test_lines();
    } else if (argc > 3 && strcmp(argv[2], "operations") == 0) {
        test_operations((int)strtol(argv[3], NULL, 10));
    } else if (argc > 3) {
        test_faults(strtol(argv[3], NULL, 10));
    } else if (argc > 2 && strcmp(argv[2], "small-stack") == 0) {
        test_small_stack();
    } else if (argc > 2 && strcmp(argv[2], "halos") == 0) {
        test_large_halos();
    } else if (argc > 2 && strcmp(argv[2], "apart") == 0) {
        test_apart();
    } else {
        test_answers(argc > 2);
        test_traffic();
        test_failures();
        test_blocks(argc > 2);
    }

    if (rank == 0)
        printf("%d ranks on %s: all passed\n", rank_count,
               gpucl_device_name(gpucl_context_device(gpucl_mpi_context_local(cluster))));
    gpucl_mpi_context_destroy(cluster);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
