#include "operations/sort/sort.h"

#include <gpucl/operations.h>

#include "operations/copy.h"

/* A view with `axis` and the last one exchanged. */
static gpucl_status put_last(operation *op, const gpucl_array *array, int axis, gpucl_array **view)
{
    array_layout layout = array->layout;
    int last = layout.rank - 1;

    layout.shape[axis] = array->layout.shape[last];
    layout.strides[axis] = array->layout.strides[last];
    layout.shape[last] = array->layout.shape[axis];
    layout.strides[last] = array->layout.strides[axis];
    return operation_view(op, array, 0, &layout, view);
}

/* Either may have any strides. */
static gpucl_status sort_last_axis(operation *op, bool gives_positions, gpucl_array *to,
                                   const gpucl_array *from)
{
    int64_t length = to->layout.shape[to->layout.rank - 1];
    int64_t count = (int64_t)(layout_bytes(&to->layout) / element_size(to->layout.element));
    gpucl_array *sorted = to;
    gpucl_status status = operation_dense(op, from, &from);

    if (status == GPUCL_OK && !layout_is_row_major(&to->layout))
        status = operation_create(op, &to->layout, &sorted);
    if (status != GPUCL_OK)
        return status;

    sort job = {gives_positions, sorted, from, count / length, length};
    status = operation_is_on_host(op) ? sort_on_host(op, &job) : sort_on_device(op, &job);
    return status == GPUCL_OK && sorted != to ? operation_copy(op, to, sorted) : status;
}

static gpucl_status sort_array(operation *op, bool gives_positions, const gpucl_array *array, int axis,
                               gpucl_array **made)
{
    array_layout layout = array->layout;
    gpucl_array *to, *from;
    gpucl_status status = operation_axis(op, &layout, axis, &axis);

    layout.element = gives_positions ? ELEMENT_I64 : layout.element;
    if (status == GPUCL_OK)
        status = operation_require_order(op, array);
    if (status == GPUCL_OK)
        status = operation_read(op, array);
    if (status == GPUCL_OK)
        status = operation_create(op, &layout, made);
    if (status != GPUCL_OK || layout_bytes(&layout) == 0)
        return status;
    status = put_last(op, *made, axis, &to);
    if (status == GPUCL_OK)
        status = put_last(op, array, axis, &from);
    return status == GPUCL_OK ? sort_last_axis(op, gives_positions, to, from) : status;
}

static gpucl_status run_sort(bool gives_positions, const gpucl_array *array, int axis, gpucl_array **result)
{
    operation op;
    gpucl_array *made = NULL;
    gpucl_status status = operation_begin(&op, gives_positions ? "argsort" : "sort", array, result);

    if (status != GPUCL_OK)
        return status;
    status = sort_array(&op, gives_positions, array, axis, &made);
    return operation_end(&op, status, made);
}

gpucl_status gpucl_array_sort(const gpucl_array *array, int axis, gpucl_array **result)
{
    return run_sort(false, array, axis, result);
}

gpucl_status gpucl_array_argsort(const gpucl_array *array, int axis, gpucl_array **result)
{
    return run_sort(true, array, axis, result);
}
