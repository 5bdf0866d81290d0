/* A split array with one value throughout. */
#include <gpucl/operations.h>

#include "cluster/operations/operations.h"

gpucl_status gpucl_cluster_fill(gpucl_array *array, gpucl_value value)
{
    gpucl_array *block;
    gpucl_status status = gpucl_cluster_view_block(array, true, &block);

    if (status == GPUCL_OK)
        status = gpucl_array_fill(block, value);
    gpucl_array_release(block);
    return status;
}

gpucl_status gpucl_cluster_full(cluster *cluster, gpucl_type type, const int64_t *shape, size_t rank,
                                gpucl_value value, gpucl_array **out)
{
    gpucl_array *made = NULL;
    gpucl_status status = gpucl_cluster_create_array(cluster, type, shape, rank, NULL, &made);

    if (status == GPUCL_OK)
        status = gpucl_cluster_fill(made, value);
    if (status != GPUCL_OK)
        gpucl_array_release(made);
    *out = status == GPUCL_OK ? made : NULL;
    return status;
}
