/* Moves boxes of elements between ranks, in one parcel for each pair. Both ends work out what it holds from
 * the same facts. The context's lock is held throughout. */
#ifndef GPUCL_CLUSTER_EXCHANGE_EXCHANGE_H
#define GPUCL_CLUSTER_EXCHANGE_EXCHANGE_H

#include "cluster/array/distribution.h"

typedef struct transfer {
    int peer;
    region box;     /* does not wrap */
    int axes_apart; /* along which what the two ranks have differs */
} transfer;

/* This rank's part in a movement, in order of peers. What it has itself is among the receives. */
typedef struct routes {
    region whole;
    int axes_off;
    transfer *sends, *receives;
    size_t send_count, receive_count;
} routes;

/* Each list has a region for every rank. Those that they have do not wrap or overlap. Nothing passes
 * between ranks that are more axes apart than `axes_off`. Not collective. */
gpucl_status routes_create(const transport *transport, const region *whole, const region *have,
                           const region *want, int axes_off, routes *out);
void routes_destroy(routes *routes);

/* The routes of one array. A holding with no array is one that this rank had no memory for. */
typedef struct shipment {
    const routes *routes;
    const array_layout *layout; /* gives the type, and the axes past the third */
    holding from, to;           /* these may be the same */
    fetch *const *received;     /* MOST_RECEIVED of them, whose boxes are left out; or NULL */
} shipment;

/* Is called whenever more has been unpacked. It may queue work, but may not reach other ranks. */
typedef struct landing_hook {
    void (*has_landed)(struct landing_hook *self);
} landing_hook;

/* The first queues the packing. Work that is queued next runs while the second sends, receives and unpacks.
 * A failure on the device is noted for the next agreement, and garbage is sent. The shipments must
 * last until the second, which adds to `*bytes_sent`. That and the hook may be NULL. */
gpucl_status exchange_start(cluster *cluster, const shipment *shipments, size_t count);
gpucl_status exchange_finish(cluster *cluster, landing_hook *hook, int64_t *bytes_sent);

/* For a hook: whether any element of the box has yet to be unpacked. The layout is a shipment's own. */
bool exchange_awaits(const cluster *cluster, const array_layout *layout, const region *box);

/* The cluster's lists for those. */
struct exchange;
void exchange_destroy(struct exchange *exchange);

/* Both of those for one array, as a turn of its own. */
gpucl_status exchange_shipment(cluster *cluster, const shipment *shipment);

/* Copies between two ordinary arrays of one shape, which may be views that hold no reference. */
gpucl_status copy_elements(const gpucl_array *to, const gpucl_array *from);

#endif
