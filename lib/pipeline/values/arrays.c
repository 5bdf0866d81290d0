/* Between the host's values and the device's arrays. */
#include <gpucl/operations.h>
#include <string.h>

#include "cluster/array/distribution.h"
#include "cluster/operations/operations.h"
#include "pipeline/host.h"
#include "runtime/array/value.h"

/* Each has a buffer of its own, so older ones are read and given back. */
enum { MOST_PENDING = 1024 };

/* clang-format off */
#define NUMERIC_TYPES(X)                                                                                     \
    X(ELEMENT_F32, float) X(ELEMENT_F64, double) X(ELEMENT_BOOL, uint8_t) X(ELEMENT_I8, int8_t)              \
    X(ELEMENT_U8, uint8_t) X(ELEMENT_I16, int16_t) X(ELEMENT_U16, uint16_t) X(ELEMENT_I32, int32_t)          \
    X(ELEMENT_U32, uint32_t) X(ELEMENT_I64, int64_t) X(ELEMENT_U64, uint64_t)
/* clang-format on */

static double load_element(element_type element, const void *elements, size_t index)
{
    switch (element) {
#define X(code, type)                                                                                        \
    case code: return (double)((const type *)elements)[index];
        NUMERIC_TYPES(X)
#undef X
    case ELEMENT_F16: return half_to_float(((const uint16_t *)elements)[index]);
    }
    return 0;
}

/* The number is one that the type holds, or rounds. */
static void store_element(element_type element, void *elements, size_t index, double number)
{
    switch (element) {
#define X(code, type)                                                                                        \
    case code: ((type *)elements)[index] = (type)number; break;
        NUMERIC_TYPES(X)
#undef X
    case ELEMENT_F16: ((uint16_t *)elements)[index] = half_from_double(number); break;
    }
}

static host_value element_value(element_type element, double number)
{
    return (host_value){element == ELEMENT_BOOL ? HOST_BOOLEAN : HOST_NUMBER, element_is_float(element),
                        .number = number};
}

static void read_array(host *host, const gpucl_array *array, void *out)
{
    host_finish_calls(host);
    host_check(host, host->cluster && distribution_of(array)
                         ? gpucl_cluster_read(host->cluster, array, -1, out)
                         : gpucl_array_read(array, out, gpucl_array_size(array)));
}

void pending_fetch(host *host, host_object *pending)
{
    double bytes[1];

    if (pending->fetched.kind != HOST_UNSET)
        return;
    read_array(host, pending->array, bytes);
    pending->fetched =
        element_value(pending->array->layout.element, load_element(pending->array->layout.element, bytes, 0));
}

void host_own_array(host *host, host_object *object, gpucl_array *array, bool is_view)
{
    if (array->layout.rank == 0)
        object->kind = HOST_PENDING;
    heap_set_array(&host->heap, object, array, is_view);
}

static host_value pending_part(host *host, const gpucl_array *number, int64_t index)
{
    host_object *made = host_create(host, HOST_ARRAY, 0);
    array_layout layout = {.element = number->layout.element};
    gpucl_array *part = NULL;

    host_check(host, context_enter(number->context));
    gpucl_status status = array_share(number, index, &layout, &part);
    if (status == GPUCL_OK)
        array_publish(part);
    host_check(host, context_leave(number->context, status));
    host_own_array(host, made, part, true);
    return host_value_of(made);
}

void host_split_complex(host *host, host_object *object)
{
    size_t mark = host->heap.stack.count;

    if (!object->array->layout.is_complex || gpucl_array_rank(object->array) > 0)
        return;
    host_value re = pending_part(host, object->array, 0), im = pending_part(host, object->array, 1);
    heap_set_array(&host->heap, object, NULL, false);
    object->kind = HOST_RECORD;
    record_set_parts(host, object, re, im);
    heap_truncate(&host->heap, &host->heap.stack, mark);
}

void host_give_array(host *host, host_object *object, gpucl_array *array, bool is_view)
{
    host_own_array(host, object, array, is_view);
    host_split_complex(host, object);
}

void host_limit_pending(host *host)
{
    if (host->heap.pending_count < MOST_PENDING)
        return;
    while (host->heap.pending_count > MOST_PENDING / 2) {
        host_object *oldest = CHAIN_ITEM(host->heap.pending.next, host_object);

        pending_fetch(host, oldest);
        heap_set_array(&host->heap, oldest, NULL, false);
    }
}

/* The view has the axes of `array` from `first_axis` on, and their lengths are in `shape`. */
static host_object *create_view(host *host, gpucl_array *array, int64_t offset, const int64_t *shape,
                                size_t first_axis)
{
    host_object *made = host_create(host, HOST_ARRAY, 0);
    gpucl_array *view;

    host_check(host, gpucl_array_view(array, offset, shape + first_axis, gpucl_array_rank(array) - first_axis,
                                      gpucl_array_strides(array) + first_axis, &view));
    host_give_array(host, made, view, true);
    return made;
}

static host_object *upload(host *host, gpucl_value host_array)
{
    host_object *made = host_create(host, HOST_ARRAY, 0);
    gpucl_array *array;

    host_check(host, gpucl_array_upload(host->pipeline->context, host_array, &array));
    host_own_array(host, made, array, false);
    return made;
}

static void *create_bytes(host *host, size_t count)
{
    return host_create(host, HOST_BOX, count + 1)->data;
}

static host_value unpack(host *host, const array_layout *layout, int axis, const void *elements, double scale,
                         size_t *next)
{
    if (axis == layout->rank)
        return host_number(load_element(layout->element, elements, (*next)++) / scale);
    if (axis == layout_user_rank(layout)) {
        host_value re = unpack(host, layout, axis + 1, elements, scale, next);
        return host_complex(host, re, unpack(host, layout, axis + 1, elements, scale, next));
    }
    host_object *list = host_create(host, HOST_LIST, 0);
    for (int64_t i = 0; i < layout->shape[axis]; i++)
        list_append(host, list, unpack(host, layout, axis + 1, elements, scale, next));
    return host_value_of(list);
}

static host_value import_list(host *host, const gpucl_value *value, double scale)
{
    array_layout layout;
    size_t next = 0;

    if (value->kind == GPUCL_VALUE_ARRAY)
        layout = ((const gpucl_array *)value->data)->layout;
    else
        host_check(host, host_array_layout(value, true, &layout));
    void *elements = create_bytes(host, layout_bytes(&layout));
    if (value->kind == GPUCL_VALUE_ARRAY)
        read_array(host, value->data, elements);
    else
        layout_gather(&layout, value->data, elements);
    return unpack(host, &layout, 0, elements, scale, &next);
}

host_value host_import(host *host, gpucl_value value)
{
    gpucl_array *array = (gpucl_array *)value.data;
    bool is_image = value.flags & VALUE_IS_IMAGE;

    if (value.kind != GPUCL_VALUE_ARRAY && value.kind != GPUCL_VALUE_HOST_ARRAY)
        return value.kind == GPUCL_VALUE_BOOLEAN ? host_boolean(value.number != 0)
                                                 : host_number(value.number);
    if (value.flags & VALUE_IS_LIST)
        return import_list(host, &value, 1);
    value.flags = 0;
    host_object *made = value.kind == GPUCL_VALUE_ARRAY
                            ? create_view(host, array, 0, gpucl_array_shape(array), 0)
                            : upload(host, value);
    if (value.kind == GPUCL_VALUE_HOST_ARRAY)
        host_split_complex(host, made);
    if (made->kind == HOST_ARRAY) {
        made->is_image = is_image;
        made->is_callers = value.kind == GPUCL_VALUE_ARRAY;
    }
    return host_value_of(made);
}

static const host_object *whole_of(const host_object *array)
{
    return array->count ? array->items[0].object : array;
}

/* What an image's elements are divided by, to lie from 0 to 1. */
static double scale_of(const host_object *array)
{
    element_type element = array->array->layout.element;

    if (!whole_of(array)->is_image || element_is_float(element))
        return 1;
    return element == ELEMENT_U8 ? UINT8_MAX : UINT16_MAX;
}

host_value host_scale_image_part(host *host, host_value value)
{
    if (value.kind != HOST_ARRAY || value.object->is_image || scale_of(value.object) == 1)
        return value;
    gpucl_value part = gpucl_device_array(value.object->array);
    return import_list(host, &part, scale_of(value.object));
}

/* Neighbours come with it, so that a loop over a row does not wait for each. */
static double read_element(host *host, const host_object *row, int64_t index, int part)
{
    element_block *block = &host->block;
    const array_layout *layout = &row->array->layout;
    int64_t first = index - index % BLOCK_ELEMENTS, offset = row->array->offset + first * layout->strides[0];

    if (block->array_version != whole_of(row)->version || block->offset != offset || block->first != first) {
        size_t mark = host->heap.stack.count;
        int64_t count = layout->shape[0] - first < BLOCK_ELEMENTS ? layout->shape[0] - first : BLOCK_ELEMENTS;

        read_array(
            host, create_view(host, row->array, first * gpucl_array_strides(row->array)[0], &count, 0)->array,
            block->elements);
        heap_truncate(&host->heap, &host->heap.stack, mark);
        block->array_version = whole_of(row)->version;
        block->offset = offset;
        block->first = first;
    }
    return load_element(layout->element, block->elements,
                        (size_t)((index - first) * type_parts(layout_type(layout)) + part));
}

host_value array_item(host *host, host_object *array, int64_t index)
{
    const array_layout *layout = &array->array->layout;
    double scale = scale_of(array);

    if (layout_user_rank(layout) > 1) {
        host_object *row = create_view(
            host, array->array, layout_bytes(layout) ? index * gpucl_array_strides(array->array)[0] : 0,
            layout->shape, 1);
        host_append(host, row, array->count ? array->items[0] : host_value_of(array));
        return host_value_of(row);
    }
    host_value first = element_value(scale == 1 ? layout->element : ELEMENT_F64,
                                     read_element(host, array, index, 0) / scale);
    if (!layout->is_complex)
        return first;
    return host_complex(host, first, element_value(layout->element, read_element(host, array, index, 1)));
}

static void add_parts_axis(array_layout *layout)
{
    layout->is_complex = true;
    layout->shape[layout->rank++] = 2;
}

/* Rows may be one list many times over, so the work is limited. */
static bool has_shape(host_value value, const array_layout *layout, int axis, uint64_t *version)
{
    if (axis == layout->rank)
        return host_is_numeric(value);
    if (axis == layout_user_rank(layout) ? !host_is_complex(value) : value.kind != HOST_LIST)
        return false;

    const host_object *list = value.object;
    *version = list->version > *version ? list->version : *version;
    if (value.kind == HOST_RECORD)
        return true;
    if ((int64_t)list->count != layout->shape[axis])
        return false;
    for (size_t i = 0; i < list->count; i++)
        if (!has_shape(list->items[i], layout, axis + 1, version))
            return false;
    return true;
}

bool list_measure(const host_object *list, array_layout *layout, uint64_t *version)
{
    double size = 1;

    *layout = (array_layout){.element = ELEMENT_BOOL};
    *version = 0;
    for (const host_object *row = list;; row = row->items[0].object) {
        size *= row->count ? (double)row->count : 1;
        if (layout->rank == MAX_RANK || size > MAX_LIST_LENGTH)
            return false;
        layout->shape[layout->rank++] = (int64_t)row->count;
        if (row->count && layout->rank < MAX_RANK && host_is_complex(row->items[0]))
            add_parts_axis(layout);
        if (row->count == 0 || row->items[0].kind != HOST_LIST)
            break;
    }
    if (layout->rank == 1 && list->array && list->array->layout.rank == 1 &&
        list->array_version == list->version) {
        *version = list->version;
        return true;
    }
    return has_shape(host_value_of((host_object *)list), layout, 0, version);
}

static void pack(host *host, host_value value, element_type element, void *elements, size_t *next)
{
    if (value.kind == HOST_RECORD) {
        pack(host, record_get(value.object, "re"), element, elements, next);
        pack(host, record_get(value.object, "im"), element, elements, next);
    } else if (value.kind != HOST_LIST) {
        store_element(element, elements, (*next)++, host_to_number(host, value));
    }
    for (size_t i = 0; value.kind == HOST_LIST && i < value.object->count; i++)
        pack(host, value.object->items[i], element, elements, next);
}

static gpucl_value packed(host *host, host_value value, array_layout layout)
{
    size_t next = 0;
    void *elements = create_bytes(host, layout_bytes(&layout));
    pack(host, value, layout.element, elements, &next);
    return gpucl_host_array(layout_type(&layout), elements, layout.shape, (size_t)layout_user_rank(&layout),
                            NULL);
}

gpucl_array *list_upload(host *host, host_object *list, gpucl_type type)
{
    array_layout layout;
    uint64_t version;
    gpucl_array *array;

    list_measure(list, &layout, &version);
    layout.element = type_element(list->typed ? (gpucl_type)list->typed->code : type);
    if (!list->array || list->array_version != version ||
        gpucl_array_type(list->array) != layout_type(&layout)) {
        host_check(host, gpucl_array_upload(host->pipeline->context,
                                            packed(host, host_value_of(list), layout), &array));
        heap_set_array(&host->heap, list, array, false);
        list->array_version = version;
    }
    return list->array;
}

gpucl_array *host_whole_array(host *host, host_object *object)
{
    gpucl_array *copy;

    if (!host->cluster || !is_split_view(object->array))
        return object->array;
    host_check(host, gpucl_cluster_copy(host->cluster, object->array, &copy));
    heap_set_array(&host->heap, object, copy, false);
    if (object->kind == HOST_ARRAY) {
        heap_truncate(&host->heap, object, 0);
        object->is_callers = false;
    }
    return copy;
}

static gpucl_array *row_major_copy(host *host, const gpucl_array *array)
{
    host_object *made = host_create(host, HOST_ARRAY, 0);
    gpucl_array *copy;

    if (host->cluster && distribution_of(array)) {
        host_check(host, gpucl_cluster_copy(host->cluster, array, &copy));
        host_own_array(host, made, copy, false);
        return copy;
    }
    host_check(host, gpucl_array_create(array->context, gpucl_array_type(array), gpucl_array_shape(array),
                                        gpucl_array_rank(array), &copy));
    host_own_array(host, made, copy, false);
    host_check(host, gpucl_array_copy(copy, array));
    return copy;
}

/* The caller's own array is always copied, since the caller may change it. */
gpucl_array *host_export(host *host, host_value value, const char *what)
{
    array_layout layout = {0};
    uint64_t version;

    value = host_scale_image_part(host, host_resolve(host, value));
    if (value.kind == HOST_ARRAY)
        return whole_of(value.object)->is_callers || !layout_is_row_major(&value.object->array->layout) ||
                       is_split_view(value.object->array)
                   ? row_major_copy(host, value.object->array)
                   : value.object->array;
    if (value.kind == HOST_LIST && list_measure(value.object, &layout, &version))
        return list_upload(host, value.object, GPUCL_FLOAT64);
    if (host_is_complex(value))
        add_parts_axis(&layout);
    else if (!host_is_numeric(value))
        host_fail(host,
                  "%s must be an array, a number or a list of numbers in rows of equal length, but is %s",
                  what, host_kind_name(value));
    layout.element = value.kind == HOST_BOOLEAN ? ELEMENT_BOOL : ELEMENT_F64;
    return upload(host, packed(host, value, layout))->array;
}
