#include "runtime/kernel/input.h"

#include <inttypes.h>
#include <math.h>

#include "runtime/array/value.h"

gpucl_status check_array(const gpucl_context *context, const gpucl_array *array)
{
    if (!array)
        return FAIL_NULL("the array");
    if (array->context != context)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the array belongs to another context");
    return GPUCL_OK;
}

static gpucl_status describe_window(const gpucl_value *value, kernel_input *input)
{
    int64_t length = value->length;

    if (layout_user_rank(&input->layout) == 0)
        return FAIL(GPUCL_ERROR_ARGUMENT, "an array of rank 0 has no rows to be a window of");
    if (length < 0 || (length == 0 && input->layout.shape[0] > 0))
        return FAIL(GPUCL_ERROR_ARGUMENT, "the window is of an array of %" PRId64 " rows", length);
    input->is_window = true;
    for (int axis = 0; axis < window_rank(&input->layout); axis++)
        input->window[axis] = (axis_range){0, input->layout.shape[axis]};
    input->window[0].first = length ? value->first_row % length : 0;
    if (input->window[0].first < 0)
        input->window[0].first += length;
    input->layout.shape[0] = length;
    return layout_check(&input->layout);
}

static gpucl_status describe_array(const gpucl_context *context, const gpucl_value *value, bool needs_data,
                                   kernel_input *input)
{
    const gpucl_array *array = value->data;
    gpucl_status status = value->kind == GPUCL_VALUE_ARRAY
                              ? check_array(context, array)
                              : host_array_layout(value, needs_data, &input->layout);

    if (status != GPUCL_OK)
        return status;
    if (value->kind == GPUCL_VALUE_ARRAY)
        input->layout = array->layout;
    input->kind = INPUT_ARRAY;
    input->is_image = value->flags & VALUE_IS_IMAGE;
    if (input->is_image && input->layout.is_complex)
        return FAIL(GPUCL_ERROR_ARGUMENT, "an image cannot be of complex numbers");
    if (input->is_image && (input->layout.rank != 3 || input->layout.shape[2] != 4))
        return FAIL(GPUCL_ERROR_ARGUMENT, "an image must have the shape (height, width, 4)");
    return value->flags & VALUE_IS_WINDOW ? describe_window(value, input) : GPUCL_OK;
}

gpucl_status describe_value(const gpucl_context *context, const gpucl_value *value, bool needs_data,
                            kernel_input *out)
{
    *out = (kernel_input){.number = value->number};
    switch (value->kind) {
    case GPUCL_VALUE_ARRAY:
    case GPUCL_VALUE_HOST_ARRAY: return describe_array(context, value, needs_data, out);
    case GPUCL_VALUE_NUMBER: out->kind = INPUT_REAL; break;
    case GPUCL_VALUE_WHOLE:
        if (!isfinite(value->number) || value->number != trunc(value->number))
            return FAIL(GPUCL_ERROR_ARGUMENT, "the value is marked as whole, and is not");
        out->kind = INPUT_WHOLE;
        break;
    case GPUCL_VALUE_BOOLEAN:
        out->kind = INPUT_BOOLEAN;
        out->number = value->number != 0;
        break;
    default: return FAIL(GPUCL_ERROR_ARGUMENT, "%d is not a kind of value", (int)value->kind);
    }
    return value->flags ? FAIL(GPUCL_ERROR_ARGUMENT, "only an array can be an image or a window") : GPUCL_OK;
}
