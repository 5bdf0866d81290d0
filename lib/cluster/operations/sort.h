/* Sorts lines that are too few to deal out whole. */
#ifndef GPUCL_CLUSTER_OPERATIONS_SORT_H
#define GPUCL_CLUSTER_OPERATIONS_SORT_H

#include "cluster/operations/spread.h"

/* Collective. */
gpucl_status sample_sort(spread *sorted, bool gives_positions, int axis);

#endif
