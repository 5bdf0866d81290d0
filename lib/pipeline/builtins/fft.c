#include "pipeline/builtins/fft.h"

#include <gpucl/fft.h>

#include "pipeline/builtins/operations.h"

/* The axes live in an object on the stack, so that a failure frees them. */
static const int *read_axes(host *host, host_call call, size_t *count)
{
    static const int innermost = -1;
    host_value given = host_argument(host, call, 1);

    *count = 1;
    if (given.kind == HOST_UNDEFINED)
        return &innermost;
    if (given.kind != HOST_LIST && given.kind != HOST_ARRAY)
        host_fail(host, "the axes of gpu.%s() must be a list, such as [0, 1], not %s", call.builtin->name,
                  host_kind_name(given));
    *count = host_length(host, given, NULL);

    int *axes = (int *)host_create(host, HOST_RECORD, *count * sizeof(int))->data;
    for (size_t i = 0; i < *count; i++)
        axes[i] = operand_axis(host, host_item(host, given, i));
    return axes;
}

host_value builtin_fft(host *host, host_call call)
{
    gpucl_array *array = operand_array(host, call, 0), *made;
    size_t count;
    const int *axes = read_axes(host, call, &count);
    host_object *object = host_create(host, HOST_ARRAY, 0);
    bool is_inverse = call.builtin->code, has_gathered = false;
    gpucl_status status =
        operand_is_split(host, array)
            ? gpucl_cluster_fft(host->cluster, is_inverse, array, axes, count, &made, &has_gathered)
            : (is_inverse ? gpucl_array_ifft : gpucl_array_fft)(array, axes, count, &made);
    host_value value = operation_value(host, object, status, made);

    if (has_gathered)
        warn_of_gathering(host, call, "their length has no factors large enough to share out");
    return value;
}
