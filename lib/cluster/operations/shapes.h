/* Other shapes for a spread's elements. */
#ifndef GPUCL_CLUSTER_OPERATIONS_SHAPES_H
#define GPUCL_CLUSTER_OPERATIONS_SHAPES_H

#include "cluster/operations/spread.h"

/* Collective: puts them in row-major order on one axis. Each rank has one run of them. */
gpucl_status spread_flatten(spread *moved);

/* Collective. The shape has as many elements. */
gpucl_status spread_reshape(spread *moved, const int64_t *shape, int rank);

/* Its axis i becomes what was `axes[i]`. Nothing moves. */
gpucl_status spread_transpose(spread *spread, const int *axes);

#endif
