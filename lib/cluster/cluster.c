/* Opening and closing a cluster, and how its ranks settle on one failure. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cluster/combine/totals.h"
#include "cluster/runs.h"
#include "cluster/task/step.h"
#include "os/hardware.h"
#include "os/process.h"
#include "runtime/fusion/hold.h"

#define KEPT_WIRE_BYTES (16 * MEBIBYTE)

gpucl_status gpucl_cluster_open(gpucl_context *context, transport *transport, cluster **out)
{
    int axis_count = environment_index("GPUCL_SPLIT");
    /* A launcher may pass the variable to some ranks only. */
    total agreed[] = {whole_total(REDUCE_MAX, axis_count > 0 ? axis_count : 0),
                      whole_total(REDUCE_MIN, context->backend->device.figures.kind == DEVICE_GPU)};
    gpucl_status status = transport->combine(transport, agreed, sizeof agreed / sizeof *agreed);

    if (status != GPUCL_OK)
        return status;
    if (axis_count < -1 || axis_count > WINDOW_AXES)
        return FAIL(GPUCL_ERROR_ARGUMENT, "GPUCL_SPLIT must be 1, 2 or 3 for so many axes, or 0 to choose");
    cluster *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    made->context = context;
    made->transport = transport;
    made->splitter.rank_count = transport->rank_count;
    made->splitter.axis_count = (int)agreed[0].whole;
    made->splitter.has_gpus = agreed[1].whole;
    made->splitter.dimension_count = transport->dimension_count;
    memcpy(made->splitter.dimensions, transport->dimensions, sizeof transport->dimensions);
    made->forced_overlap =
        environment_text("GPUCL_OVERLAP") ? environment_switch("GPUCL_OVERLAP", false) : -1;
    chain_init(&made->steps);
    chain_init(&made->fetches);
    chain_init(&made->distributions);
    runs_connect(made);

    context_lock(context);
    history_begin(&context->failures, &made->history);
    made->collective.epoch = ++context->last_revision;
    context->collective = &made->collective;
    context_unlock(context);
    *out = made;
    return GPUCL_OK;
}

/* Ranks may have stopped at different places, so all that they had learnt in step is dropped. */
static void start_afresh(cluster *cluster)
{
    CHAIN_EACH (node, &cluster->distributions)
        distribution_forget_copies(CHAIN_ITEM(node, distribution));
    steps_forget(cluster);
    totals_discard(cluster);
    backlog_destroy(cluster->other_backlog);
    cluster->other_backlog = NULL;
    cluster->splitter.remembered_count = 0;
    cluster->collective.epoch = ++cluster->context->last_revision;
    cluster->collective.most_array_bytes = 0;
    cluster->is_surveyed = false;
}

/* Pipelines may still hold split arrays, so the context frees what is left, after all else. */
void gpucl_cluster_close(cluster *cluster)
{
    if (!cluster)
        return;
    gpucl_context *context = cluster->context;

    context_lock(context);
    context->backend->ops->finish(context->backend);
    start_afresh(cluster);
    exchange_destroy(cluster->exchange);
    history_end(&cluster->history);
    cluster_free_wire(cluster);
    context_unlock(context);
}

gpucl_status cluster_check(cluster *cluster)
{
    context_flush(cluster->context);
    if (cluster->is_halted)
        return cluster_interrupt(cluster);
    return cluster->checked_turn == cluster->turn ? GPUCL_OK : totals_combine(cluster, true);
}

/* A failure that follows from another rank's is not this one's to report. */
static void find_own_verdict(cluster *cluster, gpucl_status status)
{
    gpucl_context *context = cluster->context;
    verdict *own = &cluster->noted;

    cluster->turn++;
    cluster_note(cluster, status);
    cluster->is_interrupted = false;
    cluster_note(cluster, context->is_lost ? FAIL(GPUCL_ERROR_LOST, "%s", context->lost_reason)
                                           : context_await(context, &cluster->history));

    const fault *fault = cluster->history.fault;
    if (fault && (own->status == GPUCL_OK || fault->turn <= own->turn)) {
        own->turn = fault->turn;
        own->status = history_report(&context->failures, &cluster->history);
        snprintf(own->message, sizeof own->message, "%s", gpucl_last_error());
    }
    if (own->status == GPUCL_OK)
        own->turn = INT64_MAX;
    own->rank = cluster->transport->rank;
}

gpucl_status gpucl_cluster_settle(cluster *cluster, gpucl_status status)
{
    gpucl_context *context = cluster->context;
    verdict *verdict = &cluster->noted;
    bool has_stopped = status != GPUCL_OK || cluster->is_halted;

    context_lock(context);
    find_own_verdict(cluster, status);
    cluster->transport->settle(cluster->transport, has_stopped, verdict);
    status = verdict->status;
    if (status != GPUCL_OK) {
        /* The others that it has spoilt are reported with it. */
        failures_report_enqueued(&context->failures);
        start_afresh(cluster);
    }
    failures_forget_origins(&context->failures, &cluster->history);
    history_clear(&cluster->history);
    /* Pinning takes as long as dozens of exchanges. */
    if (cluster->wire_size > KEPT_WIRE_BYTES && !cluster->wire.buffer)
        cluster_free_wire(cluster);
    cluster->turn = cluster->checked_turn = 0;
    cluster->is_halted = false;
    verdict->status = GPUCL_OK;

    /* A fault of the kernel or its arguments is nobody's; any other belongs to a machine. */
    if (status > GPUCL_ERROR_RUN)
        set_message("on rank %d: %s", verdict->rank, verdict->message);
    else if (status != GPUCL_OK)
        set_message("%s", verdict->message);
    context_unlock(context);
    return status;
}

int64_t gpucl_cluster_bytes_sent(const cluster *cluster)
{
    return cluster->bytes_sent;
}
