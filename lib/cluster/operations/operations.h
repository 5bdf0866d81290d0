/* The operations of <gpucl/operations.h> on split arrays and their views, with the answers and the messages
 * of one process. The rules at the head of cluster.h hold here. A result is a new array, and never a view. It
 * is split as a pipeline would split it. */
#ifndef GPUCL_CLUSTER_OPERATIONS_OPERATIONS_H
#define GPUCL_CLUSTER_OPERATIONS_OPERATIONS_H

#include "cluster/cluster.h"

GPUCL_API gpucl_status gpucl_cluster_copy(cluster *cluster, const gpucl_array *array, gpucl_array **out);

#endif
