/* Takes packed elements between a GPU's memory and the wire, in chunks and beside the queue. So kernels,
 * downloads, messages and uploads can all be under way at once. Nothing is staged on any other device, or if
 * it would take much memory. A failure of the device is noted for the next agreement. */
#ifndef GPUCL_CLUSTER_EXCHANGE_STAGING_H
#define GPUCL_CLUSTER_EXCHANGE_STAGING_H

#include "cluster/array/distribution.h"

enum { MOST_CHUNKS = 32, MOST_BATCHES = 8 };

/* Parcels that follow each other on the wire, and the device's copy of them if they are staged. */
typedef struct batch {
    storage storage;
    char *bytes;
    size_t chunk_size;
    size_t missing[MOST_CHUNKS]; /* bytes that have yet to come */
    fence copies[MOST_CHUNKS];   /* in the order of their starts */
    size_t copy_count;
} batch;

typedef struct staging {
    parcel_hooks hooks; /* first, so that the transport's pointer to it is one to this */
    cluster *cluster;
    bool is_used, is_packed;
    fence packed;
    /* Each has memory of its own, since a kernel may not read a buffer while a copy writes another part. */
    batch out, in[MOST_BATCHES];
    size_t batch_count, landed_batches;
    const parcel *receives;
    size_t receive_count;
    void (*unpack)(cluster *cluster, batch *landed);
} staging;

/* Call all four in turn, and pack into `out` after the first. What comes in must follow what goes out on the
 * wire, in the order of its list. The third has the batches unpacked in that order, while later ones travel.
 * If nothing is staged there is at most one batch. */
void staging_open(staging *staging, cluster *cluster, char *wire, size_t out_size, const parcel *receives,
                  size_t receive_count);
void staging_mark_packed(staging *staging);
gpucl_status staging_exchange(staging *staging, const parcel *sends, size_t send_count,
                              void (*unpack)(cluster *cluster, batch *landed));
void staging_close(staging *staging);

static inline const char *batch_end(const batch *batch)
{
    return batch->bytes + batch->storage.size;
}

#endif
