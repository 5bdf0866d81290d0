/* gpucl-mpi: the command, with its arrays and cells shared among the ranks that mpirun starts. */
#include <stdio.h>
#include <stdlib.h>

#include "problem.h"
#include "ranks.h"

gpucl_mpi_context *cluster;
int own_rank, rank_count;

static gpucl_status open_devices(gpucl_mode mode, int device, gpucl_context **context)
{
    gpucl_status status = gpucl_mpi_context_create_with(MPI_COMM_WORLD, mode, device, 0, 0, &cluster);

    *context = gpucl_mpi_context_local(cluster);
    return status;
}

static void close_devices(gpucl_context *context)
{
    (void)context;
    gpucl_mpi_context_destroy(cluster);
    free_lists();
}

/* Ranks mostly fail together, and the user wants to read the reason once. So all but rank 0 say their piece
 * into memory, and one of them shows it only if it is the lowest rank that failed. */
static FILE *held_back;
static char *unsaid;
static size_t unsaid_size;

static bool all_succeeded(bool ok)
{
    int first_failed = ok ? rank_count : own_rank;

    MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first_failed == own_rank && held_back && fflush(held_back) == 0 && unsaid_size > 0)
        fprintf(stderr, "gpucl: on rank %d:\n%.*s", own_rank, (int)unsaid_size, unsaid);
    if (held_back && first_failed < rank_count)
        rewind(held_back);
    return first_failed == rank_count;
}

int main(int argc, char **argv)
{
    int thread_level;

    /* Under a small `ulimit -s`, a pipeline runs on a thread of its own. */
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    held_back = own_rank > 0 ? open_memstream(&unsaid, &unsaid_size) : NULL;
    set_problem_stream(held_back);

    int status = command_main(argc, argv,
                              &(runner){.reports = own_rank == 0,
                                        .open = open_devices,
                                        .run = run_everywhere,
                                        .load = load_everywhere,
                                        .set_constant = set_shared_constant,
                                        .collect = collect_everywhere,
                                        .agree = all_succeeded,
                                        .abandon_saves = gpucl_mpi_abandon_saves,
                                        .close = close_devices});
    if (held_back)
        fclose(held_back);
    free(unsaid);
    MPI_Finalize();
    return status;
}
