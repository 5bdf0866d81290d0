/* Takes packed elements between a GPU's memory and the wire, in chunks and beside the queue. So kernels,
 * downloads, messages and uploads can all be under way at once. Nothing is staged on any other device, or if
 * it would take much memory. A failure of the device is noted for the next agreement. */
#ifndef GPUCL_CLUSTER_EXCHANGE_STAGING_H
#define GPUCL_CLUSTER_EXCHANGE_STAGING_H

#include "cluster/array/distribution.h"

enum { MOST_CHUNKS = 16 };

/* The device's copy of a stretch of the wire. */
typedef struct staged {
    storage storage;
    char *bytes;
    size_t chunk_size;
} staged;

typedef struct staging {
    parcel_hooks hooks; /* first, so that the transport's pointer to it is one to this */
    cluster *cluster;
    bool is_used;
    staged out, in;
    fence fences[1 + 2 * MOST_CHUNKS]; /* of the packing, then the downloads, then the uploads */
    size_t fence_count, download_count;
    size_t missing[MOST_CHUNKS]; /* bytes that have yet to come */
} staging;

/* Call all four in turn: pack into `out` after the first, and unpack from `in` before the last. On the wire,
 * what comes in follows what goes out. */
void staging_open(staging *staging, cluster *cluster, char *wire, size_t out_size, size_t in_size);
void staging_mark_packed(staging *staging);
gpucl_status staging_exchange(staging *staging, const parcel *sends, size_t send_count,
                              const parcel *receives, size_t receive_count);
void staging_close(staging *staging);

#endif
