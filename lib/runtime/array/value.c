/* The values that arguments and constants are. */
#include "runtime/array/value.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "os/float_environment.h"

_Static_assert(GPUCL_MAX_RANK == MAX_RANK, "the API and the translator agree on ranks");
_Static_assert(sizeof(void *) != 8 || sizeof(gpucl_value) == 176, "callers allocate a gpucl_value");

gpucl_value gpucl_number(double number)
{
    return (gpucl_value){.kind = GPUCL_VALUE_NUMBER, .number = number};
}

/* A number past 2^53 is rounded. The volatiles keep the conversion between the two calls. */
static double round_to_double(volatile int64_t number)
{
    float_environment_enter();
    volatile double rounded = (double)number;
    float_environment_leave();
    return rounded;
}

gpucl_value gpucl_whole(int64_t number)
{
    return (gpucl_value){.kind = GPUCL_VALUE_WHOLE, .number = round_to_double(number)};
}

gpucl_value gpucl_boolean(bool truth)
{
    return (gpucl_value){.kind = GPUCL_VALUE_BOOLEAN, .number = truth};
}

gpucl_value gpucl_device_array(const gpucl_array *array)
{
    return (gpucl_value){.kind = GPUCL_VALUE_ARRAY, .data = array};
}

/* This cannot fail, so a bad shape is kept as a bad rank for whatever takes the value. */
gpucl_value gpucl_host_array(gpucl_type type, const void *data, const int64_t *shape, size_t rank,
                             const int64_t *strides)
{
    gpucl_value value = {.kind = GPUCL_VALUE_HOST_ARRAY, .type = (int32_t)type, .rank = -1, .data = data};
    uint64_t stride = 1;

    if (rank > GPUCL_MAX_RANK || (rank && !shape))
        return value;
    value.rank = (int32_t)rank;
    for (size_t i = rank; i-- > 0; stride *= (uint64_t)shape[i]) {
        value.shape[i] = shape[i];
        value.strides[i] = strides ? strides[i] : (int64_t)stride;
    }
    return value;
}

gpucl_value gpucl_image(gpucl_value array)
{
    array.flags |= VALUE_IS_IMAGE;
    return array;
}

gpucl_value gpucl_untyped(gpucl_value array)
{
    array.flags |= VALUE_IS_LIST;
    return array;
}

gpucl_value gpucl_window(gpucl_value array, int64_t first_row, int64_t length)
{
    array.flags |= VALUE_IS_WINDOW;
    array.first_row = first_row;
    array.length = length;
    return array;
}

gpucl_status host_array_layout(const gpucl_value *value, bool needs_data, array_layout *out)
{
    if (value->kind != GPUCL_VALUE_HOST_ARRAY)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the value is not a host array");

    gpucl_status status =
        layout_from_caller((gpucl_type)value->type, value->shape, (size_t)value->rank, value->strides, out);
    if (status != GPUCL_OK)
        return status;
    if (!value->data && needs_data && layout_bytes(out))
        return FAIL_NULL("the host array's data");
    if ((uintptr_t)value->data % element_size(out->element))
        return FAIL(GPUCL_ERROR_ARGUMENT, "the host array is not aligned for %s",
                    gpucl_type_name(layout_type(out)));
    return GPUCL_OK;
}
