/* Other shapes and strides over an array's memory. Making a view reads nothing, so held runs stay held. */
#include <gpucl/operations.h>
#include <inttypes.h>

#include "operations/checks.h"
#include "operations/copy.h"

static int64_t count_elements(const array_layout *layout)
{
    return (int64_t)(layout_bytes(layout) / gpucl_type_size(layout_type(layout)));
}

gpucl_status resolve_shape(const array_layout *old, const int64_t *shape, size_t rank, array_layout *out)
{
    int64_t lengths[MAX_RANK], count = count_elements(old), *open = NULL;

    for (size_t i = 0; shape && i < rank && i < MAX_RANK; i++) {
        if (shape[i] == -1 && open)
            return FAIL(GPUCL_ERROR_ARGUMENT, "only one length of the new shape can be -1");
        lengths[i] = shape[i] == -1 ? 1 : shape[i];
        open = shape[i] == -1 ? &lengths[i] : open;
    }
    gpucl_status status = layout_from_caller(layout_type(old), shape ? lengths : NULL, rank, NULL, out);
    if (status != GPUCL_OK)
        return status;

    int64_t given = count_elements(out);
    if (open ? given == 0 || count % given : given != count)
        return FAIL(GPUCL_ERROR_ARGUMENT,
                    "the array has %" PRId64 " elements, but the new shape has %" PRId64 "%s", count, given,
                    open ? " for each step of its -1" : "");
    if (!open)
        return GPUCL_OK;
    *open = count / given;
    return layout_from_caller(layout_type(old), lengths, rank, NULL, out);
}

/* Deals out the old axes from the innermost. A new axis may span several only if they are evenly spaced. */
static bool find_strides(const array_layout *old, array_layout *layout)
{
    int64_t left = 1, stride = 1;
    int next = old->rank;

    for (int axis = layout->rank; axis-- > 0;) {
        while (left % layout->shape[axis] != 0 && next-- > 0) {
            if (old->shape[next] > 1 && left > 1 && old->strides[next] != stride * left)
                return false;
            stride = left == 1 ? old->strides[next] : stride;
            left *= old->shape[next];
        }
        layout->strides[axis] = stride;
        stride *= layout->shape[axis];
        left /= layout->shape[axis];
    }
    return true;
}

static gpucl_status reshape(operation *op, const gpucl_array *array, const int64_t *shape, size_t rank,
                            gpucl_array **made)
{
    array_layout layout;
    gpucl_status status = resolve_shape(&array->layout, shape, rank, &layout);

    if (status != GPUCL_OK)
        return status;
    if (layout_bytes(&layout) && !layout_is_row_major(&array->layout) &&
        !find_strides(&array->layout, &layout)) {
        layout_make_row_major(&layout);
        status = operation_read(op, array);
        if (status == GPUCL_OK)
            status = operation_dense(op, array, &array);
    }
    return status == GPUCL_OK ? operation_view(op, array, 0, &layout, made) : status;
}

gpucl_status gpucl_array_reshape(gpucl_array *array, const int64_t *shape, size_t rank, gpucl_array **result)
{
    operation op;
    gpucl_array *made = NULL;
    gpucl_status status = operation_begin(&op, "reshape", array, result);

    if (status != GPUCL_OK)
        return status;
    status = reshape(&op, array, shape, rank, &made);
    return operation_end(&op, status, made);
}

static gpucl_status transpose(operation *op, const gpucl_array *array, const int *axes, size_t count,
                              gpucl_array **made)
{
    array_layout layout = array->layout;
    int rank = layout_user_rank(&layout);
    bool is_taken[MAX_RANK] = {false};

    if (count && !axes)
        return FAIL_NULL("the list of axes");
    if (axes && count != (size_t)rank)
        return FAIL(GPUCL_ERROR_ARGUMENT, "transpose needs each of the array's %d axes, but was given %zu",
                    rank, count);
    for (int i = 0; i < rank; i++) {
        int axis;
        gpucl_status status = operation_axis(op, &layout, axes ? axes[i] : rank - 1 - i, &axis);

        if (status != GPUCL_OK)
            return status;
        if (is_taken[axis])
            return FAIL(GPUCL_ERROR_ARGUMENT, "transpose was given axis %d twice", axis);
        is_taken[axis] = true;
        layout.shape[i] = array->layout.shape[axis];
        layout.strides[i] = array->layout.strides[axis];
    }
    return operation_view(op, array, 0, &layout, made);
}

gpucl_status gpucl_array_transpose(gpucl_array *array, const int *axes, size_t axis_count, gpucl_array **view)
{
    operation op;
    gpucl_array *made = NULL;
    gpucl_status status = operation_begin(&op, "transpose", array, view);

    if (status != GPUCL_OK)
        return status;
    status = transpose(&op, array, axes, axis_count, &made);
    return operation_end(&op, status, made);
}

/* Going backwards, the positions run from length - 1 to -1. */
static int64_t clamp_position(int64_t position, int64_t length, bool goes_back)
{
    return larger(-goes_back, smaller(length - goes_back, position < 0 ? position + length : position));
}

static gpucl_status slice(operation *op, const gpucl_array *array, int axis, int64_t start, int64_t end,
                          int64_t step, gpucl_array **made)
{
    array_layout layout = array->layout;
    gpucl_status status = operation_axis(op, &layout, axis, &axis);

    if (status != GPUCL_OK)
        return status;
    if (step == 0)
        return FAIL(GPUCL_ERROR_ARGUMENT, "a slice's step cannot be 0");
    start = clamp_position(start, layout.shape[axis], step < 0);
    end = clamp_position(end, layout.shape[axis], step < 0);
    if (step > 0 ? end <= start : end >= start)
        layout.shape[axis] = start = 0;
    else
        layout.shape[axis] = 1 + (end - start + (step > 0 ? -1 : 1)) / step;
    layout.strides[axis] *= layout.shape[axis] > 1 ? step : 1;
    return operation_view(op, array, start * array->layout.strides[axis], &layout, made);
}

gpucl_status gpucl_array_slice(gpucl_array *array, int axis, int64_t start, int64_t end, int64_t step,
                               gpucl_array **view)
{
    operation op;
    gpucl_array *made = NULL;
    gpucl_status status = operation_begin(&op, "slice", array, view);

    if (status != GPUCL_OK)
        return status;
    status = slice(&op, array, axis, start, end, step, &made);
    return operation_end(&op, status, made);
}
