/* Running totals along lines that are cut among ranks. Only the pieces' totals travel. */
#ifndef GPUCL_CLUSTER_OPERATIONS_SCAN_H
#define GPUCL_CLUSTER_OPERATIONS_SCAN_H

#include "cluster/operations/axes.h"

/* Collective. A total is carried in the result's type. */
gpucl_status scan_with_carries(spread *scanned, axis_operation kind, int axis);

#endif
