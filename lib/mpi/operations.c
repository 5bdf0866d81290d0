/* The public face of the operations on split arrays. */
#include "cluster/operations/operations.h"

#include "cluster.h"

/* If this fails, return at once. */
static gpucl_status begin_operation(gpucl_mpi_array *array, gpucl_mpi_array **result)
{
    if (result)
        *result = NULL;
    if (!array || !result)
        return refuse(GPUCL_ERROR_ARGUMENT, "the array, or the place for the result, is NULL");
    gpucl_status status = call_begin_settled(array->cluster, CALL_CHANGES);
    return status == GPUCL_OK ? failure_repeat(&array->spoilt) : status;
}

/* Takes over `made`, which is set only on success. */
static gpucl_status end_operation(gpucl_mpi_context *cluster, gpucl_status status, gpucl_array *made,
                                  gpucl_mpi_array **result)
{
    if (status == GPUCL_OK)
        status = array_adopt(cluster, made, result);
    return array_keep_if(call_end(cluster, status), result);
}

static gpucl_status along_axis(axis_operation kind, gpucl_mpi_array *array, int axis,
                               gpucl_mpi_array **result)
{
    gpucl_array *made;
    gpucl_status status = begin_operation(array, result);

    if (status != GPUCL_OK)
        return status;
    status = gpucl_cluster_along_axis(array->cluster->core, kind, array->whole, axis, &made, &(bool){false});
    return end_operation(array->cluster, status, made, result);
}

gpucl_status gpucl_mpi_array_cumsum(gpucl_mpi_array *array, int axis, gpucl_mpi_array **result)
{
    return along_axis(OPERATION_CUMSUM, array, axis, result);
}

gpucl_status gpucl_mpi_array_cummin(gpucl_mpi_array *array, int axis, gpucl_mpi_array **result)
{
    return along_axis(OPERATION_CUMMIN, array, axis, result);
}

gpucl_status gpucl_mpi_array_cummax(gpucl_mpi_array *array, int axis, gpucl_mpi_array **result)
{
    return along_axis(OPERATION_CUMMAX, array, axis, result);
}

gpucl_status gpucl_mpi_array_sort(gpucl_mpi_array *array, int axis, gpucl_mpi_array **result)
{
    return along_axis(OPERATION_SORT, array, axis, result);
}

gpucl_status gpucl_mpi_array_argsort(gpucl_mpi_array *array, int axis, gpucl_mpi_array **result)
{
    return along_axis(OPERATION_ARGSORT, array, axis, result);
}

gpucl_status gpucl_mpi_array_compress(gpucl_mpi_array *mask, gpucl_mpi_array *array, gpucl_mpi_array **result)
{
    gpucl_array *made;
    gpucl_status status = begin_operation(array, result);

    if (status == GPUCL_OK)
        status = array_check_readable(array->cluster, mask);
    if (status != GPUCL_OK)
        return status;
    status = gpucl_cluster_compress(array->cluster->core, mask->whole, array->whole, &made);
    return end_operation(array->cluster, status, made, result);
}

static gpucl_status fourier(bool is_inverse, gpucl_mpi_array *array, const int *axes, size_t axis_count,
                            gpucl_mpi_array **result)
{
    gpucl_array *made;
    gpucl_status status = begin_operation(array, result);

    if (status != GPUCL_OK)
        return status;
    status = gpucl_cluster_fft(array->cluster->core, is_inverse, array->whole, axes, axis_count, &made,
                               &(bool){false});
    return end_operation(array->cluster, status, made, result);
}

gpucl_status gpucl_mpi_array_fft(gpucl_mpi_array *array, const int *axes, size_t axis_count,
                                 gpucl_mpi_array **result)
{
    return fourier(false, array, axes, axis_count, result);
}

gpucl_status gpucl_mpi_array_ifft(gpucl_mpi_array *array, const int *axes, size_t axis_count,
                                  gpucl_mpi_array **result)
{
    return fourier(true, array, axes, axis_count, result);
}

gpucl_status gpucl_mpi_array_reshape(gpucl_mpi_array *array, const int64_t *shape, size_t rank,
                                     gpucl_mpi_array **result)
{
    gpucl_array *made;
    gpucl_status status = begin_operation(array, result);

    if (status != GPUCL_OK)
        return status;
    status = gpucl_cluster_reshape(array->cluster->core, array->whole, shape, rank, &made);
    return end_operation(array->cluster, status, made, result);
}

/* `status` is that of making the view, which this releases. */
static gpucl_status end_with_copy(gpucl_mpi_context *cluster, gpucl_status status, gpucl_array *view,
                                  gpucl_mpi_array **result)
{
    gpucl_array *made = NULL;

    if (status == GPUCL_OK)
        status = gpucl_cluster_copy(cluster->core, view, &made);
    gpucl_array_release(view);
    return end_operation(cluster, status, made, result);
}

gpucl_status gpucl_mpi_array_transpose(gpucl_mpi_array *array, const int *axes, size_t axis_count,
                                       gpucl_mpi_array **result)
{
    gpucl_array *view;
    gpucl_status status = begin_operation(array, result);

    if (status != GPUCL_OK)
        return status;
    status = gpucl_array_transpose(array->whole, axes, axis_count, &view);
    return end_with_copy(array->cluster, status, view, result);
}

gpucl_status gpucl_mpi_array_slice(gpucl_mpi_array *array, int axis, int64_t start, int64_t end, int64_t step,
                                   gpucl_mpi_array **result)
{
    gpucl_array *view;
    gpucl_status status = begin_operation(array, result);

    if (status != GPUCL_OK)
        return status;
    status = gpucl_array_slice(array->whole, axis, start, end, step, &view);
    return end_with_copy(array->cluster, status, view, result);
}

gpucl_status gpucl_mpi_array_full(gpucl_mpi_context *cluster, gpucl_type type, const int64_t *shape,
                                  size_t rank, gpucl_value value, gpucl_mpi_array **array)
{
    gpucl_array *made;

    if (!array)
        return refuse(GPUCL_ERROR_ARGUMENT, "the place for the array is NULL");
    *array = NULL;
    gpucl_status status = call_begin_settled(cluster, CALL_CHANGES);
    if (status != GPUCL_OK)
        return status;
    status = gpucl_cluster_full(cluster->core, type, shape, rank, value, &made);
    return end_operation(cluster, status, made, array);
}

/* A refusal is the same on every rank, and has written nothing. */
static gpucl_status end_writing(gpucl_mpi_array *array, gpucl_status status)
{
    if (status != GPUCL_ERROR_ARGUMENT)
        array_mark_written(array);
    return call_end(array->cluster, status);
}

gpucl_status gpucl_mpi_array_fill(gpucl_mpi_array *array, gpucl_value value)
{
    if (!array)
        return refuse(GPUCL_ERROR_ARGUMENT, "the array is NULL");
    gpucl_status status = call_begin_settled(array->cluster, CALL_CHANGES);
    return status == GPUCL_OK ? end_writing(array, gpucl_cluster_fill(array->whole, value)) : status;
}

gpucl_status gpucl_mpi_array_copy(gpucl_mpi_array *to, gpucl_mpi_array *from)
{
    if (!to)
        return refuse(GPUCL_ERROR_ARGUMENT, "the array is NULL");
    gpucl_status status = call_begin_settled(to->cluster, CALL_CHANGES);
    if (status == GPUCL_OK)
        status = array_check_readable(to->cluster, from);
    return status == GPUCL_OK
               ? end_writing(to, gpucl_cluster_copy_into(to->cluster->core, to->whole, from->whole))
               : status;
}
