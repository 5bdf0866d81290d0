/* A transport that stands in for all ranks but one, so that one device can do a real rank's work in a run of
 * any size. It serves stencils on grids whose blocks are equal. */
#ifndef GPUCL_BENCH_STAND_IN_H
#define GPUCL_BENCH_STAND_IN_H

#include "cluster/array/split.h"
#include "cluster/cluster.h"

typedef struct stand_in {
    transport transport; /* first, so that a pointer to it is one to this */
    double latency, bytes_per_second;
    region whole;
    array_split split;

    /* Each side's halo is then what went out on the opposite side, as if the block wrapped round. That
     * needs three parts or more along each cut; with two, the halo's values are arbitrary. */
    bool echoes;
    bool is_instant; /* messages take no time */

    int64_t exchanges;
    double network_seconds;
} stand_in;

/* Its rank is at the grid's first edge along so many of the innermost axes, and in the middle along the rest.
 */
stand_in stand_in_create(splitter splitter, int edge_count, const int64_t *shape, int axis_count,
                         double latency, double bytes_per_second);

#endif
