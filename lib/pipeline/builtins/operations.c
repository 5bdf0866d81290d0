#include "pipeline/builtins/operations.h"

#include <stdio.h>

gpucl_array *operand_array(host *host, host_call call, size_t index)
{
    host_value value = host_scale_image_part(host, host_argument(host, call, index));
    char what[64];

    if (value.kind == HOST_ARRAY && value.object->is_image &&
        !element_is_float(value.object->array->layout.element))
        host_fail(host, "gpu.%s() cannot take an image of whole numbers: let a kernel read it first",
                  call.builtin->name);
    if (value.kind == HOST_ARRAY || (value.kind == HOST_PENDING && value.object->array))
        return value.object->array;
    snprintf(what, sizeof what, "argument %zu of gpu.%s()", index + 1, call.builtin->name);
    return host_export(host, value, what);
}

int operand_axis(host *host, host_value axis)
{
    return (int)host_to_whole(host, axis, "an axis", -MAX_RANK, MAX_RANK);
}

host_value operation_value(host *host, host_object *object, gpucl_status status, gpucl_array *made)
{
    if (status != GPUCL_OK)
        host_check_calls(host, false);
    host_check(host, status);
    host_give_array(host, object, made, false);
    return host_value_of(object);
}
