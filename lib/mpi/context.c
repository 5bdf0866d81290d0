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

/* Each core that this rank may run on is divided among the node's ranks that may too. */
static int share_of_cores(MPI_Comm node)
{
    int sharers[MAX_CORES];
    bool is_mine[MAX_CORES];
    double share = 0;

    mark_usable_cores(is_mine);
    for (size_t core = 0; core < MAX_CORES; core++)
        sharers[core] = is_mine[core];
    MPI_Allreduce(MPI_IN_PLACE, sharers, MAX_CORES, MPI_INT, MPI_SUM, node);
    for (size_t core = 0; core < MAX_CORES; core++)
        share += is_mine[core] ? 1.0 / sharers[core] : 0;
    return share < 1 ? 1 : (int)(share + 1e-6);
}

static gpucl_status open_device(MPI_Comm communicator, gpucl_mode mode, int device, int core_limit, int flags,
                                gpucl_context **local)
{
    MPI_Comm node;
    int rank_on_node;

    int code = MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    if (code != MPI_SUCCESS)
        return status_of_mpi(code);
    MPI_Comm_rank(node, &rank_on_node);
    int cores = share_of_cores(node);
    MPI_Comm_free(&node);

    if (device == GPUCL_ANY_DEVICE) {
        device = rank_on_node;
        flags |= GPUCL_DEVICE_IN_TURN;
    }
    return gpucl_context_create_with(mode, device, core_limit ? core_limit : cores, flags, local);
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

static gpucl_status check_communicator(MPI_Comm communicator)
{
    int has_started, has_ended, is_inter;

    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (!has_started || has_ended)
        return refuse(GPUCL_ERROR_ARGUMENT, "MPI is not running: call MPI_Init first");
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
