/* The operations of <gpucl/operations.h> and <gpucl/fft.h> on split arrays and their views, with the answers
 * and the messages of one process. The rules at the head of cluster.h hold here.
 *
 * A result is a new array, and never a view. It is split as a pipeline would split it. `*has_gathered` says
 * whether a rank had to hold far more than its share of a large array. */
#ifndef GPUCL_CLUSTER_OPERATIONS_OPERATIONS_H
#define GPUCL_CLUSTER_OPERATIONS_OPERATIONS_H

#include "cluster/cluster.h"

typedef enum axis_operation {
    OPERATION_CUMSUM,
    OPERATION_CUMMIN,
    OPERATION_CUMMAX,
    OPERATION_SORT,
    OPERATION_ARGSORT
} axis_operation;

GPUCL_API gpucl_status gpucl_cluster_copy(cluster *cluster, const gpucl_array *array, gpucl_array **out);

GPUCL_API gpucl_status gpucl_cluster_reshape(cluster *cluster, const gpucl_array *array, const int64_t *shape,
                                             size_t rank, gpucl_array **out);

GPUCL_API gpucl_status gpucl_cluster_along_axis(cluster *cluster, axis_operation kind,
                                                const gpucl_array *array, int axis, gpucl_array **out,
                                                bool *has_gathered);

GPUCL_API gpucl_status gpucl_cluster_compress(cluster *cluster, const gpucl_array *mask,
                                              const gpucl_array *array, gpucl_array **out);

GPUCL_API gpucl_status gpucl_cluster_fft(cluster *cluster, bool is_inverse, const gpucl_array *array,
                                         const int *axes, size_t axis_count, gpucl_array **out,
                                         bool *has_gathered);

GPUCL_API gpucl_status gpucl_cluster_full(cluster *cluster, gpucl_type type, const int64_t *shape,
                                          size_t rank, gpucl_value value, gpucl_array **out);

/* These two take no view, and keep the split of the array that they write. */
GPUCL_API gpucl_status gpucl_cluster_fill(gpucl_array *array, gpucl_value value);
GPUCL_API gpucl_status gpucl_cluster_copy_into(cluster *cluster, gpucl_array *to, const gpucl_array *from);

#endif
