#include "cluster/exchange/staging.h"

#include "cluster/state.h"
#include "os/hardware.h"

/* A copy of this size takes several times as long as it does to start. */
#define LEAST_CHUNK_BYTES MEBIBYTE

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

static void take_memory(cluster *cluster, char *bytes, size_t size, staged *out)
{
    size_t chunk_count = least_size(size / LEAST_CHUNK_BYTES + (size < LEAST_CHUNK_BYTES), MOST_CHUNKS);
    size_t chunk_size = (size + chunk_count - 1) / chunk_count;

    *out = (staged){
        {.size = size, .alignment = FULL_ALIGNMENT}, bytes, chunk_size + -chunk_size % FULL_ALIGNMENT};
    if (size && cluster_note(cluster, GPUCL_OK))
        cluster_note(cluster, pool_take(&cluster->context->pool, size, &out->storage.block));
}

static void copy_chunk(staging *staging, const staged *side, size_t chunk)
{
    backend *backend = backend_of(staging);
    size_t offset = chunk * side->chunk_size;
    side_copy copy = {.memory = side->storage.block.memory,
                      .offset = offset,
                      .size = least_size(side->chunk_size, side->storage.size - offset),
                      .host = side->bytes + offset,
                      .is_upload = side == &staging->in,
                      .after = staging->fences[0]};

    if (cluster_note(staging->cluster, GPUCL_OK))
        staging->fence_count +=
            cluster_note(staging->cluster,
                         backend->ops->copy_aside(backend, &copy, &staging->fences[staging->fence_count]));
}

/* A chunk whose download has failed to start is sent as it is. */
static bool is_filled(parcel_hooks *hooks, const parcel *piece)
{
    const staging *staging = (struct staging *)hooks;
    size_t last = (size_t)((char *)piece->data - staging->out.bytes) + piece->size - 1;
    size_t downloads = least_size(last / staging->out.chunk_size + 1, staging->download_count);

    return backend_of(staging)->ops->has_passed(backend_of(staging), staging->fences[downloads]);
}

/* Counts the bytes as missing, or as missing no more. A chunk is uploaded when it lacks none. */
static void count_bytes(staging *staging, const parcel *piece, bool has_come)
{
    size_t chunk_size = staging->in.chunk_size, at = (size_t)((char *)piece->data - staging->in.bytes);

    for (size_t end = at + piece->size, size; at < end; at += size) {
        size_t *missing = &staging->missing[at / chunk_size];

        size = least_size(end - at, chunk_size - at % chunk_size);
        *missing = has_come ? *missing - size : *missing + size;
        if (*missing == 0)
            copy_chunk(staging, &staging->in, at / chunk_size);
    }
}

static void has_come(parcel_hooks *hooks, const parcel *piece)
{
    count_bytes((staging *)hooks, piece, true);
}

void staging_open(staging *staging, cluster *cluster, char *wire, size_t out_size, size_t in_size)
{
    const gpucl_device *device = &cluster->context->backend->device;
    size_t size = out_size + in_size;

    *staging = (struct staging){.hooks = {is_filled, has_come}, .cluster = cluster};
    staging->is_used = device->figures.kind == DEVICE_GPU && size < MOST_PINNED_BYTES &&
                       size <= (size_t)device->memory_bytes / MEMORY_DIVISOR;
    if (staging->is_used) {
        take_memory(cluster, wire, out_size, &staging->out);
        take_memory(cluster, wire + out_size, in_size, &staging->in);
    }
}

/* Uploads wait for the fence too, since earlier work may still be using their memory. */
void staging_mark_packed(staging *staging)
{
    backend *backend = backend_of(staging);

    if (staging->out.storage.size + staging->in.storage.size > 0 && cluster_note(staging->cluster, GPUCL_OK))
        staging->fence_count =
            cluster_note(staging->cluster, backend->ops->place_fence(backend, &staging->fences[0]));
}

static void wait_for(const staging *staging, size_t fence)
{
    backend *backend = backend_of(staging);

    cluster_note(staging->cluster, backend->ops->wait_fence(backend, staging->fences[fence]));
}

gpucl_status staging_exchange(staging *staging, const parcel *sends, size_t send_count,
                              const parcel *receives, size_t receive_count)
{
    if (staging->fence_count == 0)
        return cluster_exchange(staging->cluster, sends, send_count, receives, receive_count, NULL);
    for (size_t chunk = 0; chunk * staging->out.chunk_size < staging->out.storage.size; chunk++)
        copy_chunk(staging, &staging->out, chunk);
    staging->download_count = staging->fence_count - 1;
    for (size_t i = 0; i < receive_count; i++)
        count_bytes(staging, &receives[i], false);
    /* The transport would spin through all the work that is queued before the packing. */
    wait_for(staging, 0);

    gpucl_status status =
        cluster_exchange(staging->cluster, sends, send_count, receives, receive_count, &staging->hooks);
    for (size_t i = 1; i < staging->fence_count; i++)
        wait_for(staging, i);
    return status;
}

void staging_close(staging *staging)
{
    backend *backend = backend_of(staging);
    const memory_block blocks[] = {staging->out.storage.block, staging->in.storage.block};

    for (size_t i = 0; i < staging->fence_count; i++)
        backend->ops->release_fence(backend, staging->fences[i]);
    for (size_t i = 0; i < 2; i++)
        if (blocks[i].memory)
            pool_put(&staging->cluster->context->pool, blocks[i]);
}
