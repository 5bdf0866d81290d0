/* What the MPI samples share: starting and ending. */
#ifndef GPUCL_SAMPLE_CLUSTER_H
#define GPUCL_SAMPLE_CLUSTER_H

#include <gpucl/mpi.h>

#include "sample.h"

static inline bool is_first_rank(void)
{
    int rank;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == 0;
}

/* Starts MPI, and gives each rank a device. Every rank checks the answer, but only the first prints. */
static inline gpucl_mpi_context *open_cluster(void)
{
    gpucl_mpi_context *cluster;
    int thread_level;

    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &thread_level);
    if (!is_first_rank() && !freopen("/dev/null", "w", stdout))
        exit(EXIT_FAILURE);
    check(gpucl_mpi_context_create(MPI_COMM_WORLD, GPUCL_MODE_AUTO, &cluster));
    printf("device: %s\n", gpucl_device_name(gpucl_context_device(gpucl_mpi_context_local(cluster))));
    return cluster;
}

static inline void close_cluster(gpucl_mpi_context *cluster)
{
    gpucl_mpi_context_destroy(cluster);
    MPI_Finalize();
}

#endif
