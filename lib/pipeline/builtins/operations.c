#include "pipeline/builtins/operations.h"

#include <gpucl/operations.h>
#include <math.h>
#include <stdio.h>

#include "cluster/array/distribution.h"
#include "cluster/operations/axes.h"
#include "operations/fill.h"
#include "runtime/outcome/log.h"
#include "translate/parse/diagnostic.h"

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

bool operand_is_split(const host *host, const gpucl_array *array)
{
    return host->cluster && distribution_of(array);
}

void warn_of_gathering(host *host, host_call call, const char *reason)
{
    gpucl_pipeline *pipeline = host->pipeline;
    gpucl_context *context = pipeline->context;

    if (!pipeline->log)
        return;
    text out = host_begin_text(host);
    text_add(&out, "%s: warning: gpu.%s() gathers whole lines of its array on a rank, since %s",
             diagnostic_place(out.arena, host->node->token), call.builtin->name, reason);
    const char *warning = host_text(host_end_text(host, &out));

    context_lock(context);
    gpucl_status status =
        log_warning(&context->library, warning, (log_sink){pipeline_keep_line, pipeline, NULL});
    host_check_logging(host, context_leave(context, status));
}

static bool shares_memory(const gpucl_array *array)
{
    context_lock(array->context);
    bool is_shared = array->storage->references > 1;
    context_unlock(array->context);
    return is_shared;
}

/* A view of the caller's array is the caller's too. A pending number may be in the caller's memory. */
static host_value view_value(host *host, host_call call, host_object *object, gpucl_status status,
                             gpucl_array *view)
{
    host_value base = host_argument(host, call, 0);

    if (status != GPUCL_OK || !shares_memory(view))
        return operation_value(host, object, status, view);
    host_give_array(host, object, view, true);
    if (base.kind == HOST_ARRAY && base.object->count)
        base = base.object->items[0];
    if (object->kind == HOST_ARRAY)
        object->is_callers =
            base.kind == HOST_PENDING || (base.kind == HOST_ARRAY && base.object->is_callers);
    return host_value_of(object);
}

static bool is_given(const host *host, host_call call, size_t index)
{
    return host_argument(host, call, index).kind != HOST_UNDEFINED;
}

host_value call_along_axis(host *host, host_call call)
{
    int axis = is_given(host, call, 1) ? operand_axis(host, host_argument(host, call, 1)) : -1;
    gpucl_array *array = operand_array(host, call, 0), *made;
    host_object *object = host_create(host, HOST_ARRAY, 0);
    axis_operation kind = (axis_operation)call.builtin->code;
    bool has_gathered = false;
    gpucl_status status = operand_is_split(host, array) ? gpucl_cluster_along_axis(host->cluster, kind, array,
                                                                                   axis, &made, &has_gathered)
                                                        : along_axis(kind, array, axis, &made);
    host_value value = operation_value(host, object, status, made);

    if (has_gathered)
        warn_of_gathering(host, call, "ranks cannot carry a sum of float16 without rounding it");
    return value;
}

host_value call_compress(host *host, host_call call)
{
    gpucl_array *mask = operand_array(host, call, 0), *array = operand_array(host, call, 1), *made;
    host_object *object = host_create(host, HOST_ARRAY, 0);

    /* The program may act on the count, so an earlier failure must end it first. */
    host_finish_calls(host);
    gpucl_status status = operand_is_split(host, mask) || operand_is_split(host, array)
                              ? gpucl_cluster_compress(host->cluster, mask, array, &made)
                              : gpucl_array_compress(mask, array, &made);
    return operation_value(host, object, status, made);
}

/* A single number stands for a list of one, as in NumPy. */
static size_t read_wholes(host *host, host_value list, const char *what, double least, double most,
                          int64_t out[MAX_RANK])
{
    size_t count = list.kind == HOST_LIST ? list.object->count : 1;

    if (count > MAX_RANK)
        host_fail(host, "an array can have at most %d axes, not %zu", MAX_RANK, count);
    for (size_t i = 0; i < count; i++)
        out[i] =
            host_to_whole(host, list.kind == HOST_LIST ? list.object->items[i] : list, what, least, most);
    return count;
}

host_value call_reshape(host *host, host_call call)
{
    int64_t shape[MAX_RANK];
    size_t rank = read_wholes(host, host_argument(host, call, 1), "a length of the shape", -1, 0x1p53, shape);
    gpucl_array *array = operand_array(host, call, 0), *made;
    host_object *object = host_create(host, HOST_ARRAY, 0);
    /* A view of a split array would be dealt out afresh for each row that is read. */
    gpucl_status status = operand_is_split(host, array)
                              ? gpucl_cluster_reshape(host->cluster, array, shape, rank, &made)
                              : gpucl_array_reshape(array, shape, rank, &made);

    return view_value(host, call, object, status, made);
}

host_value call_transpose(host *host, host_call call)
{
    int64_t given[MAX_RANK];
    int axes[MAX_RANK];
    bool has_axes = is_given(host, call, 1);
    size_t count =
        has_axes ? read_wholes(host, host_argument(host, call, 1), "an axis", -MAX_RANK, MAX_RANK, given) : 0;

    for (size_t i = 0; i < count; i++)
        axes[i] = (int)given[i];
    gpucl_array *array = operand_array(host, call, 0), *made;
    host_object *object = host_create(host, HOST_ARRAY, 0);
    gpucl_status status = gpucl_array_transpose(array, has_axes ? axes : NULL, count, &made);
    return view_value(host, call, object, status, made);
}

/* An infinity lies past that end. */
static int64_t slice_number(host *host, host_call call, size_t index, const char *what, int64_t otherwise)
{
    host_value value = host_resolve(host, host_argument(host, call, index));

    if (value.kind == HOST_NUMBER && fabs(value.number) > 0x1p53)
        return value.number > 0 ? INT64_MAX : INT64_MIN;
    return value.kind == HOST_UNDEFINED ? otherwise : host_to_whole(host, value, what, -0x1p53, 0x1p53);
}

host_value call_slice(host *host, host_call call)
{
    int axis = operand_axis(host, host_argument(host, call, 1));
    int64_t step = slice_number(host, call, 4, "a slice's step", 1);
    int64_t start = slice_number(host, call, 2, "a slice's start", step < 0 ? INT64_MAX : 0);
    int64_t end = slice_number(host, call, 3, "a slice's end", step < 0 ? INT64_MIN : INT64_MAX);
    gpucl_array *array = operand_array(host, call, 0), *made;
    host_object *object = host_create(host, HOST_ARRAY, 0);
    gpucl_status status = gpucl_array_slice(array, axis, start, end, step, &made);

    return view_value(host, call, object, status, made);
}

static double fill_number(host *host, host_value value)
{
    value = host_resolve(host, value);
    if (value.kind != HOST_NUMBER && value.kind != HOST_BOOLEAN)
        host_fail(host, "gpu.full() needs a number, or {re, im} for a complex type, not %s",
                  host_kind_name(value));
    return value.number;
}

typedef union complex_parts {
    float singles[2];
    double doubles[2];
} complex_parts;

static gpucl_value fill_value(host *host, host_value value, gpucl_type type, complex_parts *parts)
{
    if (value.kind != HOST_RECORD || !type_is_complex(type))
        return gpucl_number(fill_number(host, value));

    double re = fill_number(host, record_get(value.object, "re")),
           im = fill_number(host, record_get(value.object, "im"));
    *parts = type == GPUCL_COMPLEX64 ? (complex_parts){.singles = {(float)re, (float)im}}
                                     : (complex_parts){.doubles = {re, im}};
    return gpucl_host_array(type, parts, GPUCL_SCALAR, NULL);
}

host_value call_full(host *host, host_call call)
{
    int64_t shape[MAX_RANK];
    size_t rank = read_wholes(host, host_argument(host, call, 0), "a length of the shape", 0, 0x1p53, shape);
    host_value name = host_argument(host, call, 2);
    gpucl_type type = GPUCL_FLOAT32;
    complex_parts parts;
    gpucl_array *made;

    if (name.kind == HOST_STRING)
        host_check(host, gpucl_type_from_name(host_text(name), &type));
    else if (name.kind != HOST_UNDEFINED)
        host_fail(host, "the type must be a name such as \"float32\", not %s", host_kind_name(name));

    gpucl_value value = fill_value(host, host_argument(host, call, 1), type, &parts);
    host_object *object = host_create(host, HOST_ARRAY, 0);
    gpucl_context *context = host->pipeline->context;
    pipeline_step step = {.history = &host->history, .is_collective = host->cluster != NULL};
    gpucl_status status = host->cluster && !full_is_step(context, type, shape, rank, value)
                              ? gpucl_cluster_full(host->cluster, type, shape, rank, value, &made)
                              : full_as_step(context, type, shape, rank, value, &step, &made);
    host->is_unsettled = true;
    return operation_value(host, object, status, made);
}
