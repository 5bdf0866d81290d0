#include "cluster/state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cluster/combine/totals.h"

enum { LEAST_PINNED_BYTES = 4 << 20 };

bool cluster_note(cluster *cluster, gpucl_status status)
{
    verdict *noted = &cluster->noted;

    context_note(cluster->context, status);
    if (status != GPUCL_OK && noted->status == GPUCL_OK && !cluster->is_interrupted) {
        noted->status = status;
        noted->turn = cluster->turn;
        snprintf(noted->message, sizeof noted->message, "%s", gpucl_last_error());
    }
    return noted->status == GPUCL_OK && !cluster->is_interrupted;
}

void cluster_halt(cluster *cluster, gpucl_status status)
{
    cluster->is_halted |= !cluster_note(cluster, status);
}

gpucl_status cluster_interrupt(cluster *cluster)
{
    cluster->is_interrupted = cluster->is_halted = true;
    return FAIL(GPUCL_ERROR_RUN, "a rank has failed");
}

void cluster_free_wire(cluster *cluster)
{
    backend *backend = cluster->context->backend;

    if (cluster->wire.buffer)
        backend->ops->unpin(backend, &cluster->wire);
    else
        free(cluster->wire.data);
    cluster->wire = (pinned_memory){0};
    cluster->wire_size = 0;
}

/* A card copies to pinned memory several times faster, and without blocking the host. Padding is sent too, so
 * the wire starts as zeros. A rank whose device has failed must still have one. */
static void grow_wire(cluster *cluster, size_t size)
{
    backend *backend = cluster->context->backend;

    cluster_free_wire(cluster);
    if (size <= MOST_PINNED_BYTES && !reads_host_memory(&backend->device.figures)) {
        size = size < LEAST_PINNED_BYTES ? LEAST_PINNED_BYTES : size + size / 2;
        size = size < MOST_PINNED_BYTES ? size : MOST_PINNED_BYTES;
        if (cluster_note(cluster, backend->ops->pin(backend, size, &cluster->wire)))
            memset(cluster->wire.data, 0, size);
        else
            cluster_free_wire(cluster);
    }
    if (!cluster->wire.data)
        cluster->wire.data = calloc(size, 1);
    cluster->wire_size = cluster->wire.data ? size : 0;
}

gpucl_status cluster_wire(cluster *cluster, size_t size, void **out)
{
    if (cluster->is_halted)
        return cluster_interrupt(cluster);
    if (size >= cluster->wire_size)
        grow_wire(cluster, size + 1);
    *out = cluster->wire.data;
    return *out ? GPUCL_OK : FAIL_NO_MEMORY();
}

/* The transport fails with GPUCL_ERROR_RUN because another rank has stopped. Any other failure is its own. */
static gpucl_status after_transport(cluster *cluster, gpucl_status status)
{
    if (status != GPUCL_OK && status != GPUCL_ERROR_RUN && cluster->noted.status == GPUCL_OK) {
        cluster->noted = (verdict){.status = status, .turn = cluster->turn};
        snprintf(cluster->noted.message, sizeof cluster->noted.message, "%s", gpucl_last_error());
    }
    return status == GPUCL_OK ? status : cluster_interrupt(cluster);
}

gpucl_status cluster_combine(cluster *cluster, total *totals, size_t count)
{
    size_t size = count * sizeof *totals;
    void *wire;
    gpucl_status status = cluster_wire(cluster, size, &wire);

    if (status != GPUCL_OK)
        return status;
    status = cluster->transport->combine(cluster->transport, memmove(wire, totals, size), count);
    if (status == GPUCL_OK)
        memmove(totals, wire, size);
    return after_transport(cluster, status);
}

gpucl_status cluster_share(cluster *cluster, const void *own, size_t size, void *all)
{
    transport *transport = cluster->transport;
    void *wire;
    gpucl_status status = cluster_wire(cluster, (size_t)transport->rank_count * size, &wire);

    if (status != GPUCL_OK)
        return status;
    memcpy((char *)wire + (size_t)transport->rank * size, own, size);
    status = transport->share(transport, wire, size);
    if (status == GPUCL_OK)
        memcpy(all, wire, (size_t)transport->rank_count * size);
    return after_transport(cluster, status);
}

gpucl_status cluster_exchange(cluster *cluster, const parcel *sends, size_t send_count,
                              const parcel *receives, size_t receive_count, parcel_hooks *hooks)
{
    transport *transport = cluster->transport;

    if (cluster->is_halted)
        return cluster_interrupt(cluster);
    if (send_count + receive_count == 0)
        return GPUCL_OK;
    return after_transport(cluster,
                           transport->exchange(transport, sends, send_count, receives, receive_count, hooks));
}
