/* An array that is dealt out among the ranks in any boxes, while an operation works on it.
 *
 * These are called without the context's lock, as ordinary operations are. A spread starts as {0}, and is to
 * be destroyed whatever fails. */
#ifndef GPUCL_CLUSTER_OPERATIONS_SPREAD_H
#define GPUCL_CLUSTER_OPERATIONS_SPREAD_H

#include "cluster/operations/box.h"
#include "cluster/state.h"

typedef struct spread {
    cluster *cluster;
    array_layout layout; /* the whole's type and shape */
    box *boxes;          /* by rank; they do not overlap, unless each is the whole */
    gpucl_array *local;  /* an ordinary array or view with this rank's box, which may be another's memory */
} spread;

static inline int rank_count_of(const cluster *cluster)
{
    return cluster->transport->rank_count;
}

static inline int own_rank_of(const cluster *cluster)
{
    return cluster->transport->rank;
}

static inline const box *own_box(const spread *spread)
{
    return &spread->boxes[own_rank_of(spread->cluster)];
}

/* Every box is the whole, for the caller to cut, and there is no local array yet. */
gpucl_status spread_begin(cluster *cluster, const array_layout *layout, spread *out);
/* Sets the boxes to those that box_share() gives. */
void spread_cut(spread *spread, const int *axes, int axis_count);
/* The type, and the shape of this rank's box. */
array_layout spread_local_layout(const spread *spread);
/* Gives it a row-major local array, which holds anything. */
gpucl_status spread_allocate(spread *spread);
void spread_destroy(spread *spread);

/* Takes over `local`, whose type becomes the whole's. */
void spread_replace(spread *spread, gpucl_array *local);

/* Collective: between two of one shape, which both have local arrays. */
gpucl_status spread_copy(const spread *from, const spread *to);
/* Collective: `*moved` takes the boxes of `to`, which has been begun, and is left as {0}. */
gpucl_status spread_move(spread *moved, spread *to);
/* Collective: moves it to the boxes that spread_cut() gives. */
gpucl_status spread_deal(spread *moved, const int *axes, int axis_count);
/* Collective: gives all of it to rank `root`, or to every rank if that is negative. It needs an axis. */
gpucl_status spread_gather(spread *moved, int root);

/* Destroys it. If `status` is GPUCL_OK this is collective, and first makes of it a published array that is
 * split as split_choose() says. */
gpucl_status spread_end(spread *spread, gpucl_status status, gpucl_array **out);

/* A view of part of a local array. It holds no reference, and is not to be destroyed. */
gpucl_array spread_view(const spread *spread, const box *part);
gpucl_array view_along(const gpucl_array *array, int axis, axis_range range);

/* Collective: each list has a view for every rank. One that is empty, or has no storage, is left out. A
 * failure on the device is only noted. */
gpucl_status swap_views(cluster *cluster, const gpucl_array *sends, const gpucl_array *receives);

/* cluster_check() and cluster_share(), with the lock taken. */
gpucl_status check_ranks(cluster *cluster);
gpucl_status share_among_ranks(cluster *cluster, const void *own, size_t size, void *all);

#endif
