#include "views.h"

#include "mpi/cluster.h"

gpucl_status read_split_view(gpucl_mpi_array *array, int64_t offset, const int64_t *shape, size_t rank,
                             const int64_t *strides, void *out)
{
    gpucl_array *view;
    gpucl_status status = gpucl_array_view(array->whole, offset, shape, rank, strides, &view);

    if (status == GPUCL_OK)
        status = gpucl_cluster_read(array->cluster->core, view, -1, out);
    gpucl_array_release(view);
    return gpucl_cluster_settle(array->cluster->core, status);
}
