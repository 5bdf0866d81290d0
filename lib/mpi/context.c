/* Contexts, and how the ranks come to agree that one of them has failed. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "cluster.h"
#include "os/float_environment.h"
#include "os/hardware.h"

gpucl_status refuse(gpucl_status status, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list values;

    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    return gpucl_set_last_error(status, message);
}

gpucl_status status_of_mpi(int code)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;

    if (code == MPI_SUCCESS)
        return GPUCL_OK;
    MPI_Error_string(code, text, &length);
    return refuse(GPUCL_ERROR_LOST, "MPI failed: %s", text);
}

/* `message` is this rank's, if it has failed. */
static gpucl_status agree(MPI_Comm communicator, gpucl_status status, const char *message)
{
    int rank, rank_count;

    MPI_Comm_rank(communicator, &rank);
    MPI_Comm_size(communicator, &rank_count);
    int first_failed = status != GPUCL_OK ? rank : rank_count;
    int code = MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, communicator);
    if (code != MPI_SUCCESS || first_failed == rank_count)
        return status_of_mpi(code);

    failure agreed = {.status = status};
    snprintf(agreed.message, sizeof agreed.message, "%s", message);
    code = MPI_Bcast(&agreed, sizeof agreed, MPI_BYTE, first_failed, communicator);
    if (code != MPI_SUCCESS)
        return status_of_mpi(code);
    /* A fault of the kernel or its arguments is nobody's; any other belongs to a machine. */
    if (agreed.status <= GPUCL_ERROR_RUN)
        return gpucl_set_last_error(agreed.status, agreed.message);
    return refuse(agreed.status, "on rank %d: %s", first_failed, agreed.message);
}

gpucl_status gpucl_mpi_context_agree(gpucl_mpi_context *cluster, gpucl_status status)
{
    if (!cluster)
        return refuse(GPUCL_ERROR_ARGUMENT, "the MPI context is NULL");
    return agree(cluster->communicator, status, gpucl_last_error());
}

void cluster_note(gpucl_mpi_context *cluster, gpucl_status status)
{
    if (status == GPUCL_OK || cluster->pending.status != GPUCL_OK)
        return;
    cluster->pending.status = status;
    snprintf(cluster->pending.message, sizeof cluster->pending.message, "%s", gpucl_last_error());
}

void cluster_mark_settled(gpucl_mpi_context *cluster)
{
    for (gpucl_mpi_array *array = cluster->arrays; array; array = array->next)
        array->is_unsettled = false;
}

gpucl_status cluster_settle(gpucl_mpi_context *cluster)
{
    cluster_note(cluster, gpucl_context_wait(cluster->local));
    gpucl_status status = agree(cluster->communicator, cluster->pending.status, cluster->pending.message);

    cluster->pending.status = GPUCL_OK;
    for (gpucl_mpi_array *array = cluster->arrays; array && status != GPUCL_OK; array = array->next) {
        array_forget_copies(array);
        if (array->is_unsettled)
            array_spoil(array, status);
    }
    cluster_mark_settled(cluster);
    return status;
}

gpucl_status gpucl_mpi_context_wait(gpucl_mpi_context *cluster)
{
    return cluster ? cluster_settle(cluster) : refuse(GPUCL_ERROR_ARGUMENT, "the MPI context is NULL");
}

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
    steps_forget(cluster, NULL);
    while (cluster->arrays)
        gpucl_mpi_array_release(cluster->arrays);
    gpucl_context_destroy(cluster->local);
    if (cluster->total_op != MPI_OP_NULL)
        MPI_Op_free(&cluster->total_op);
    if (cluster->total_type != MPI_DATATYPE_NULL)
        MPI_Type_free(&cluster->total_type);
    MPI_Comm_free(&cluster->communicator);
    free(cluster->counts);
    free(cluster->starts);
}

/* gpucl's own threads never call MPI, so any level will do for a caller on MPI's main thread. */
static bool may_call_mpi(void)
{
    int level, is_main;

    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main);
    return is_main || level >= MPI_THREAD_SERIALIZED;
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

gpucl_status gpucl_mpi_context_create_with(MPI_Comm communicator, gpucl_mode mode, int device, int core_limit,
                                           int flags, gpucl_mpi_context **cluster)
{
    gpucl_mpi_context made = {.total_type = MPI_DATATYPE_NULL, .total_op = MPI_OP_NULL};

    if (!cluster)
        return refuse(GPUCL_ERROR_ARGUMENT, "there is nowhere to put the MPI context");
    *cluster = NULL;
    gpucl_status status = check_communicator(communicator);
    if (status == GPUCL_OK)
        status = status_of_mpi(MPI_Comm_dup(communicator, &made.communicator));
    if (status != GPUCL_OK)
        return status;

    MPI_Comm_rank(made.communicator, &made.rank);
    MPI_Comm_size(made.communicator, &made.rank_count);
    made.counts = calloc((size_t)made.rank_count, sizeof *made.counts);
    made.starts = calloc((size_t)made.rank_count, sizeof *made.starts);
    gpucl_mpi_context *place = malloc(sizeof *place);
    float_environment_enter();
    status = open_device(made.communicator, mode, device, core_limit, flags, &made.local);
    float_environment_leave();
    if (status == GPUCL_OK)
        status = place && made.counts && made.starts ? totals_open(&made) : out_of_memory();

    status = gpucl_mpi_context_agree(&made, status);
    if (status != GPUCL_OK || !place) {
        close_cluster(&made);
        free(place);
        return status;
    }
    *place = made;
    *cluster = place;
    return GPUCL_OK;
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
    return cluster ? cluster->bytes_sent : 0;
}
