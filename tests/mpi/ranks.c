/* Usage: mpirun mpi_ranks MODE [brief]. Brief runs take fewer kernels, for devices that are slow to build. */
#include "ranks.h"

#include <stdio.h>
#include <stdlib.h>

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

    test_answers(argc > 2);
    test_traffic();
    test_failures();

    if (rank == 0)
        printf("%d ranks on %s: all passed\n", rank_count,
               gpucl_device_name(gpucl_context_device(gpucl_mpi_context_local(cluster))));
    gpucl_mpi_context_destroy(cluster);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
