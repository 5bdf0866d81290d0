/* Contexts, and the device that each rank takes. */
#include <stdlib.h>

#include "cluster.h"
#include "os/float_environment.h"
#include "os/hardware.h"

/* A rank's part of the cores that it may run on, which the node's other ranks may too. */
typedef struct core_share {
    bool is_usable[MAX_CORES], is_own[MAX_CORES];
    int count;
} core_share;

/* Ranks that may run on the same cores each get a run of them, in order, and at least one. */
static void share_cores(MPI_Comm node, core_share *share)
{
    int sharers[MAX_CORES], places[MAX_CORES], usable_count = 0;
    double fraction = 0;

    mark_usable_cores(share->is_usable);
    for (size_t core = 0; core < MAX_CORES; core++) {
        sharers[core] = places[core] = share->is_usable[core];
        usable_count += share->is_usable[core];
    }
    MPI_Allreduce(MPI_IN_PLACE, sharers, MAX_CORES, MPI_INT, MPI_SUM, node);
    MPI_Scan(MPI_IN_PLACE, places, MAX_CORES, MPI_INT, MPI_SUM, node);
    for (int core = 0, nth = 0; core < MAX_CORES; core++) {
        share->is_own[core] = false;
        if (!share->is_usable[core])
            continue;
        int first = (places[core] - 1) * usable_count / sharers[core];
        int end = places[core] * usable_count / sharers[core];

        share->is_own[core] = nth == first || (nth > first && nth < end);
        fraction += 1.0 / sharers[core];
        nth++;
    }
    share->count = fraction < 1 ? 1 : (int)(fraction + 1e-6);
}

static gpucl_status open_device(MPI_Comm communicator, gpucl_mode mode, int device, int core_limit, int flags,
                                gpucl_context **local)
{
    MPI_Comm node;
    int rank_on_node;
    core_share share;

    int code = MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    if (code != MPI_SUCCESS)
        return status_of_mpi(code);
    MPI_Comm_rank(node, &rank_on_node);
    share_cores(node, &share);
    MPI_Comm_free(&node);

    if (device == GPUCL_ANY_DEVICE) {
        device = rank_on_node;
        flags |= GPUCL_DEVICE_IN_TURN;
    }
    if (core_limit > share.count)
        return gpucl_context_create_with(mode, device, core_limit, flags, local);

    /* A driver keeps to the cores that it starts on. Intel's pins its workers to the first of them, which
     * would otherwise be the same in every rank. */
    set_usable_cores(share.is_own);
    gpucl_status status =
        gpucl_context_create_with(mode, device, core_limit ? core_limit : share.count, flags, local);
    set_usable_cores(share.is_usable);
    return status;
}

static void close_cluster(gpucl_mpi_context *cluster)
{
    while (cluster->arrays)
        gpucl_mpi_array_release(cluster->arrays);
    gpucl_cluster_close(cluster->core);
    gpucl_context_destroy(cluster->local);
    transport_close(&cluster->transport);
    free(cluster->arguments);
    free(cluster->outputs);
}

static gpucl_status check_communicator(MPI_Comm communicator)
{
    int has_started, has_ended, is_inter;

    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (!has_started || has_ended)
        return refuse(GPUCL_ERROR_ARGUMENT, "MPI is not running: call MPI_Init first");
    if (!may_call_mpi())
        return refuse(GPUCL_ERROR_ARGUMENT, "only the thread that started MPI may call it: ask "
                                            "MPI_Init_thread for MPI_THREAD_SERIALIZED or more");
    if (communicator == MPI_COMM_NULL)
        return refuse(GPUCL_ERROR_ARGUMENT, "the communicator is MPI_COMM_NULL");
    MPI_Comm_test_inter(communicator, &is_inter);
    return is_inter ? refuse(GPUCL_ERROR_ARGUMENT, "the communicator joins two groups") : GPUCL_OK;
}

static gpucl_status open_cluster(gpucl_mpi_context *cluster, MPI_Comm communicator, gpucl_mode mode,
                                 int device, int core_limit, int flags)
{
    gpucl_status opened = transport_open(&cluster->transport, communicator);
    if (cluster->transport.court == MPI_COMM_NULL)
        return opened;

    gpucl_status status = call_agree(cluster, opened);
    if (status != GPUCL_OK)
        return status;
    float_environment_enter();
    status = open_device(cluster->transport.court, mode, device, core_limit, flags, &cluster->local);
    float_environment_leave();
    status = call_agree(cluster, status);
    if (status != GPUCL_OK)
        return status;
    return call_agree(cluster, gpucl_cluster_open(cluster->local, &cluster->transport.base, &cluster->core));
}

/* The other ranks are waiting for this one, so it meets them with a context on the stack. */
static gpucl_status report_no_memory(MPI_Comm communicator)
{
    gpucl_mpi_context spare = {0};
    gpucl_status status = transport_open(&spare.transport, communicator);

    if (spare.transport.court != MPI_COMM_NULL)
        status = call_agree(&spare, out_of_memory());
    close_cluster(&spare);
    return status;
}

gpucl_status gpucl_mpi_context_create_with(MPI_Comm communicator, gpucl_mode mode, int device, int core_limit,
                                           int flags, gpucl_mpi_context **cluster)
{
    if (!cluster)
        return refuse(GPUCL_ERROR_ARGUMENT, "there is nowhere to put the MPI context");
    *cluster = NULL;
    gpucl_status status = check_communicator(communicator);
    if (status != GPUCL_OK)
        return status;

    gpucl_mpi_context *made = calloc(1, sizeof *made);
    if (!made)
        return report_no_memory(communicator);
    status = open_cluster(made, communicator, mode, device, core_limit, flags);
    if (status == GPUCL_OK)
        *cluster = made;
    else
        gpucl_mpi_context_destroy(made);
    return status;
}

gpucl_status gpucl_mpi_context_create(MPI_Comm communicator, gpucl_mode mode, gpucl_mpi_context **cluster)
{
    return gpucl_mpi_context_create_with(communicator, mode, GPUCL_ANY_DEVICE, 0, 0, cluster);
}

void gpucl_mpi_context_destroy(gpucl_mpi_context *cluster)
{
    if (cluster)
        close_cluster(cluster);
    free(cluster);
}

gpucl_context *gpucl_mpi_context_local(const gpucl_mpi_context *cluster)
{
    return cluster ? cluster->local : NULL;
}

int64_t gpucl_mpi_context_bytes_sent(const gpucl_mpi_context *cluster)
{
    return cluster ? gpucl_cluster_bytes_sent(cluster->core) : 0;
}
