#include "cluster/exchange/staging.h"

#include "cluster/state.h"
#include "os/hardware.h"

/* A copy of this size takes several times as long as it does to start. */
#define LEAST_CHUNK_BYTES MEBIBYTE

/* So many downloads keep the bus busy. Starting them all at once would hold up the first message. */
enum { CHUNKS_AHEAD = 3 };

/* Staging takes at most this fraction of the device's memory. */
enum { MEMORY_DIVISOR = 32 };

static backend *backend_of(const staging *staging)
{
    return staging->cluster->context->backend;
}

static size_t least_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void open_batch(const staging *staging, char *bytes, size_t size, batch *out)
{
    cluster *cluster = staging->cluster;
    size_t chunk_count = least_size(size / LEAST_CHUNK_BYTES + (size < LEAST_CHUNK_BYTES), MOST_CHUNKS);
    size_t chunk_size = (size + chunk_count - 1) / chunk_count;

    *out = (batch){.storage = {.size = size, .alignment = FULL_ALIGNMENT},
                   .chunk_size = chunk_size + -chunk_size % FULL_ALIGNMENT};
    out->bytes = bytes;
    if (size && staging->is_used && cluster_note(cluster, GPUCL_OK))
        cluster_note(cluster, pool_take(&cluster->context->pool, size, &out->storage.block));
}

static void copy_chunk(staging *staging, batch *batch, size_t chunk)
{
    backend *backend = backend_of(staging);
    size_t offset = chunk * batch->chunk_size;
    side_copy copy = {.memory = batch->storage.block.memory,
                      .offset = offset,
                      .size = least_size(batch->chunk_size, batch->storage.size - offset),
                      .host = batch->bytes + offset,
                      .is_upload = batch != &staging->out,
                      .after = staging->packed};

    if (cluster_note(staging->cluster, GPUCL_OK))
        batch->copy_count += cluster_note(
            staging->cluster, backend->ops->copy_aside(backend, &copy, &batch->copies[batch->copy_count]));
}

static void download_chunks(staging *staging, size_t end)
{
    batch *out = &staging->out;

    for (size_t chunk = out->copy_count; chunk < end && chunk * out->chunk_size < out->storage.size; chunk++)
        copy_chunk(staging, out, chunk);
}

/* A chunk whose download has failed to start is sent as it is. */
static bool is_filled(parcel_hooks *hooks, const parcel *piece)
{
    staging *staging = (struct staging *)hooks;
    const batch *out = &staging->out;
    size_t needed = ((size_t)((char *)piece->data - out->bytes) + piece->size - 1) / out->chunk_size + 1;

    download_chunks(staging, needed + CHUNKS_AHEAD);
    size_t started = least_size(needed, out->copy_count);
    return !started || backend_of(staging)->ops->has_passed(backend_of(staging), out->copies[started - 1]);
}

/* Counts the bytes as missing, or as missing no more. A chunk is uploaded when it lacks none. */
static void count_bytes(staging *staging, const parcel *piece, bool has_come)
{
    batch *batch = staging->in;

    while ((char *)piece->data >= batch_end(batch))
        batch++;
    size_t chunk_size = batch->chunk_size, at = (size_t)((char *)piece->data - batch->bytes);
    for (size_t end = at + piece->size, size; at < end; at += size) {
        size_t *missing = &batch->missing[at / chunk_size];

        size = least_size(end - at, chunk_size - at % chunk_size);
        *missing = has_come ? *missing - size : *missing + size;
        if (*missing == 0)
            copy_chunk(staging, batch, at / chunk_size);
    }
}

static bool is_whole(const batch *batch)
{
    for (size_t chunk = 0; chunk < MOST_CHUNKS; chunk++)
        if (batch->missing[chunk])
            return false;
    return true;
}

static void land_whole_batches(staging *staging, size_t end)
{
    backend *backend = backend_of(staging);

    while (staging->landed_batches < end && is_whole(&staging->in[staging->landed_batches])) {
        batch *batch = &staging->in[staging->landed_batches++];

        if (batch->copy_count)
            cluster_note(staging->cluster,
                         backend->ops->queue_behind(backend, batch->copies[batch->copy_count - 1]));
        staging->unpack(staging->cluster, batch);
    }
}

/* A launch that logs or is paced blocks the host. That is brief for an edge, but not for a whole block, which
 * needs the last batch. So that one lands only when no peer depends on this rank. */
static void has_come(parcel_hooks *hooks, const parcel *piece)
{
    staging *staging = (struct staging *)hooks;

    count_bytes(staging, piece, true);
    land_whole_batches(staging, staging->batch_count - 1);
}

static size_t span_of(const parcel *first, const parcel *last)
{
    return (size_t)((char *)last->data - (char *)first->data) + last->size;
}

/* All but the last have at least `least_bytes`. */
static void cut_batches(staging *staging, size_t least_bytes)
{
    const parcel *receives = staging->receives;

    for (size_t first = 0, last = 0; last < staging->receive_count; last++) {
        size_t size = span_of(&receives[first], &receives[last]);

        if (size >= least_bytes || last + 1 == staging->receive_count) {
            open_batch(staging, receives[first].data, size, &staging->in[staging->batch_count++]);
            first = last + 1;
        }
    }
}

void staging_open(staging *staging, cluster *cluster, char *wire, size_t out_size, const parcel *receives,
                  size_t receive_count)
{
    const gpucl_device *device = &cluster->context->backend->device;
    size_t in_size = receive_count ? span_of(receives, &receives[receive_count - 1]) : 0;
    size_t size = out_size + in_size, even_share = in_size / MOST_BATCHES + 1;

    *staging = (struct staging){.hooks = {is_filled, has_come},
                                .cluster = cluster,
                                .receives = receives,
                                .receive_count = receive_count};
    staging->is_used = device->figures.kind == DEVICE_GPU && size < MOST_PINNED_BYTES &&
                       size <= (size_t)device->memory_bytes / MEMORY_DIVISOR;
    open_batch(staging, wire, out_size, &staging->out);
    cut_batches(staging, !staging->is_used                ? in_size
                         : even_share > LEAST_CHUNK_BYTES ? even_share
                                                          : LEAST_CHUNK_BYTES);
}

/* Uploads wait for the fence too, since earlier work may still be using their memory. */
void staging_mark_packed(staging *staging)
{
    backend *backend = backend_of(staging);

    if (staging->is_used && (staging->out.storage.size || staging->receive_count) &&
        cluster_note(staging->cluster, GPUCL_OK))
        staging->is_packed =
            cluster_note(staging->cluster, backend->ops->place_fence(backend, &staging->packed));
}

static void start_copies(staging *staging)
{
    backend *backend = backend_of(staging);

    download_chunks(staging, CHUNKS_AHEAD);
    for (size_t i = 0; i < staging->receive_count; i++)
        count_bytes(staging, &staging->receives[i], false);
    /* The transport would spin through all the work that is queued before the packing. */
    cluster_note(staging->cluster, backend->ops->wait_fence(backend, staging->packed));
}

gpucl_status staging_exchange(staging *staging, const parcel *sends, size_t send_count,
                              void (*unpack)(cluster *cluster, batch *landed))
{
    staging->unpack = unpack;
    if (staging->is_packed)
        start_copies(staging);

    gpucl_status status =
        cluster_exchange(staging->cluster, sends, send_count, staging->receives, staging->receive_count,
                         staging->is_packed ? &staging->hooks : NULL);
    if (status == GPUCL_OK)
        land_whole_batches(staging, staging->batch_count);
    return status;
}

/* The wire is free once the copies have ended. */
static void close_batch(const staging *staging, const batch *batch)
{
    backend *backend = backend_of(staging);

    for (size_t i = 0; i < batch->copy_count; i++) {
        cluster_note(staging->cluster, backend->ops->wait_fence(backend, batch->copies[i]));
        backend->ops->release_fence(backend, batch->copies[i]);
    }
    if (batch->storage.block.memory)
        pool_put(&staging->cluster->context->pool, batch->storage.block);
}

void staging_close(staging *staging)
{
    close_batch(staging, &staging->out);
    for (size_t i = 0; i < staging->batch_count; i++)
        close_batch(staging, &staging->in[i]);
    if (staging->is_packed)
        backend_of(staging)->ops->release_fence(backend_of(staging), staging->packed);
}
