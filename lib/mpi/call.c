/* How the ranks come to the same end of a collective call. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cluster.h"

void failure_keep(failure *failure, gpucl_status status)
{
    failure->status = status;
    snprintf(failure->message, sizeof failure->message, "%s", gpucl_last_error());
}

gpucl_status failure_repeat(const failure *failure)
{
    return failure->status == GPUCL_OK ? GPUCL_OK : gpucl_set_last_error(failure->status, failure->message);
}

/* Some may have met in call_agree(), which the core knows nothing of. So they settle once more. */
bool call_defer(gpucl_mpi_context *cluster, gpucl_status status)
{
    const mpi_transport *transport = &cluster->transport;

    if (status == GPUCL_OK || transport->earliest_call == transport->latest_call)
        return false;
    failure_keep(&cluster->deferred, status);
    cluster->deferred_call = transport->latest_call;
    gpucl_cluster_settle(cluster->core, status);
    return true;
}

gpucl_status call_take_deferred(gpucl_mpi_context *cluster)
{
    if (cluster->transport.call != cluster->deferred_call)
        return GPUCL_OK;
    gpucl_status status = failure_repeat(&cluster->deferred);
    arrays_settle(cluster, status);
    return status;
}

gpucl_status call_begin(gpucl_mpi_context *cluster, call_kind kind)
{
    if (!cluster)
        return refuse(GPUCL_ERROR_ARGUMENT, "the MPI context is NULL");
    if (!cluster->run) {
        cluster->transport.call++;
        return call_take_deferred(cluster);
    }
    if (kind != CALL_READS || !cluster->run->is_saving)
        return refuse(GPUCL_ERROR_ARGUMENT,
                      "while a pipeline runs, only its save callback may make collective "
                      "calls, and only to read, save or agree");
    return failure_repeat(&cluster->run->failed);
}

gpucl_status call_begin_settled(gpucl_mpi_context *cluster, call_kind kind)
{
    gpucl_status status = call_begin(cluster, kind);

    return status == GPUCL_OK ? call_end(cluster, GPUCL_OK) : status;
}

gpucl_status ranks_meet(gpucl_mpi_context *cluster, gpucl_status status)
{
    transport *transport = &cluster->transport.base;

    return status == GPUCL_OK ? transport->combine(transport, &(total){0}, 1) : status;
}

/* A total with no value leaves any other as it is. */
gpucl_status ranks_spread(gpucl_mpi_context *cluster, void *data, size_t size)
{
    transport *transport = &cluster->transport.base;
    size_t word = sizeof(int64_t), count = howmany(size, word);
    total *words = calloc(count, sizeof *words);

    if (!words)
        return out_of_memory();
    for (size_t i = 0; i < count && transport->rank == 0; i++) {
        words[i].reduction = REDUCE_SUM;
        memcpy(&words[i].whole, (char *)data + i * word, MIN(word, size - i * word));
    }
    gpucl_status status = transport->combine(transport, words, count);
    for (size_t i = 0; i < count && status == GPUCL_OK; i++)
        memcpy((char *)data + i * word, &words[i].whole, MIN(word, size - i * word));
    free(words);
    return status;
}

static gpucl_status end_in_pipeline(gpucl_mpi_context *cluster, gpucl_status status)
{
    failure_keep(&cluster->run->failed, ranks_meet(cluster, status));
    return cluster->run->failed.status;
}

void arrays_settle(gpucl_mpi_context *cluster, gpucl_status status)
{
    for (gpucl_mpi_array *array = cluster->arrays; array; array = array->next) {
        if (array->is_unsettled && status != GPUCL_OK)
            failure_keep(&array->spoilt, status);
        array->is_unsettled = false;
    }
}

gpucl_status call_end(gpucl_mpi_context *cluster, gpucl_status status)
{
    if (cluster->run)
        return end_in_pipeline(cluster, status);
    status = gpucl_cluster_settle(cluster->core, status);
    if (call_defer(cluster, status))
        return call_take_deferred(cluster);
    arrays_settle(cluster, status);
    return status;
}

gpucl_status call_agree(gpucl_mpi_context *cluster, gpucl_status status)
{
    transport *transport = &cluster->transport.base;
    verdict verdict = {.status = status};

    if (cluster->run)
        return end_in_pipeline(cluster, status);
    snprintf(verdict.message, sizeof verdict.message, "%s", gpucl_last_error());
    transport->settle(transport, false, &verdict);
    if (verdict.status == GPUCL_OK)
        return GPUCL_OK;
    /* A fault of the kernel or its arguments is nobody's; any other belongs to a machine. */
    status = verdict.status <= GPUCL_ERROR_RUN
                 ? gpucl_set_last_error(verdict.status, verdict.message)
                 : refuse(verdict.status, "on rank %d: %s", verdict.rank, verdict.message);
    return call_defer(cluster, status) ? call_take_deferred(cluster) : status;
}

/* All ranks need more room at the same call, so they can agree on whether they have it. */
static gpucl_status grow_lists(gpucl_mpi_context *cluster, size_t capacity)
{
    free(cluster->arguments);
    free(cluster->outputs);
    cluster->arguments = calloc(capacity, sizeof *cluster->arguments);
    cluster->outputs = calloc(capacity, sizeof(gpucl_array *));

    gpucl_status status =
        call_agree(cluster, cluster->arguments && cluster->outputs ? GPUCL_OK : out_of_memory());
    cluster->list_capacity = status == GPUCL_OK ? capacity : 0;
    return status;
}

gpucl_status call_take_arguments(gpucl_mpi_context *cluster, const gpucl_value *arguments, size_t count,
                                 size_t output_count)
{
    size_t needed = MAX(count, output_count);
    gpucl_status status = needed > cluster->list_capacity ? grow_lists(cluster, needed) : GPUCL_OK;

    for (size_t i = 0; i < count && status == GPUCL_OK; i++)
        status = value_for_core(cluster, arguments[i], &cluster->arguments[i]);
    return status;
}

gpucl_status gpucl_mpi_context_agree(gpucl_mpi_context *cluster, gpucl_status status)
{
    gpucl_status begun = call_begin(cluster, CALL_READS);

    return begun == GPUCL_OK ? call_agree(cluster, status) : begun;
}

gpucl_status gpucl_mpi_context_wait(gpucl_mpi_context *cluster)
{
    return call_begin_settled(cluster, CALL_READS);
}
