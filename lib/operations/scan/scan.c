#include "operations/scan/scan.h"

#include <gpucl/operations.h>

#include "operations/copy.h"

static gpucl_status scan_array(operation *op, reduction kind, const gpucl_array *array, int axis,
                               gpucl_array **made)
{
    array_layout layout = array->layout;
    scan job = {kind, .outer = 1, .inner = 1};
    gpucl_status status = operation_axis(op, &layout, axis, &axis);

    if (status == GPUCL_OK && kind != REDUCE_SUM)
        status = operation_require_order(op, array);
    if (kind == REDUCE_SUM && !element_is_float(layout.element) && layout.element != ELEMENT_U64)
        layout.element = ELEMENT_I64;
    if (status == GPUCL_OK)
        status = operation_read(op, array);
    if (status == GPUCL_OK)
        status = operation_create(op, &layout, made);
    if (status != GPUCL_OK || layout_bytes(&layout) == 0)
        return status;

    job.to = *made;
    job.length = layout.shape[axis];
    for (int i = 0; i < layout.rank; i++)
        *(i < axis ? &job.outer : &job.inner) *= i == axis ? 1 : layout.shape[i];
    status = operation_dense(op, array, &job.from);
    if (status != GPUCL_OK)
        return status;
    return operation_is_on_host(op) ? scan_on_host(op, &job) : scan_on_device(op, &job);
}

static gpucl_status run_scan(const char *name, reduction kind, const gpucl_array *array, int axis,
                             gpucl_array **result)
{
    operation op;
    gpucl_array *made = NULL;
    gpucl_status status = operation_begin(&op, name, array, result);

    if (status != GPUCL_OK)
        return status;
    status = scan_array(&op, kind, array, axis, &made);
    return operation_end(&op, status, made);
}

gpucl_status gpucl_array_cumsum(const gpucl_array *array, int axis, gpucl_array **result)
{
    return run_scan("cumsum", REDUCE_SUM, array, axis, result);
}

gpucl_status gpucl_array_cummin(const gpucl_array *array, int axis, gpucl_array **result)
{
    return run_scan("cummin", REDUCE_MIN, array, axis, result);
}

gpucl_status gpucl_array_cummax(const gpucl_array *array, int axis, gpucl_array **result)
{
    return run_scan("cummax", REDUCE_MAX, array, axis, result);
}
