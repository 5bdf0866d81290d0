/* Moving an array's elements between the host and the device. */
#include <stdlib.h>

#include "runtime/array/array.h"
#include "runtime/outcome/future.h"

/* The bytes of its memory that an array spans. */
typedef struct byte_span {
    device_memory *memory;
    size_t offset, size;
    size_t first; /* where in the span the first element is */
} byte_span;

static byte_span span_of(const gpucl_array *array)
{
    size_t size = element_size(array->layout.element);
    int64_t low = layout_range(&array->layout).low;

    return (byte_span){array->storage->block.memory, (size_t)(array->offset + low) * size,
                       layout_range_bytes(&array->layout), (size_t)-low * size};
}

static gpucl_status enter_to_copy(const gpucl_array *array, const void *data, size_t size)
{
    if (!array)
        return FAIL_NULL("the array");
    if (size != gpucl_array_size(array))
        return FAIL(GPUCL_ERROR_ARGUMENT, "the array holds %zu bytes of %s, but the size given is %zu",
                    gpucl_array_size(array), gpucl_type_name(gpucl_array_type(array)), size);
    if (size && !data)
        return FAIL_NULL("the host memory");
    return context_enter(array->context);
}

gpucl_status array_write_elements(const gpucl_array *array, const void *data)
{
    backend *backend = array->context->backend;
    byte_span span = span_of(array);
    void *mapping;

    if (layout_is_row_major(&array->layout))
        return backend->ops->write(backend, span.memory, span.offset, data, span.size);

    gpucl_status status = backend->ops->map(backend, span.memory, span.offset, span.size, true, &mapping);
    if (status != GPUCL_OK)
        return status;
    layout_scatter(&array->layout, (char *)mapping + span.first, data);
    return backend->ops->unmap(backend, span.memory, mapping);
}

gpucl_status gpucl_array_write(gpucl_array *array, const void *data, size_t size)
{
    gpucl_status status = enter_to_copy(array, data, size);

    if (status != GPUCL_OK)
        return status;

    gpucl_context *context = array->context;
    array_catch_up(array, true);
    status = array_prepare(array, true);
    if (status != GPUCL_OK)
        return context_leave(context, status);
    if (size)
        status = array_write_elements(array, data);
    if (status == GPUCL_OK) {
        array_replaced(array);
        context->statistics[GPUCL_BYTES_UPLOADED] += (double)size;
    } else {
        history_spoil(&context->failures, &array->storage->history, status);
    }
    return context_leave(context, status);
}

/* Waits only if a run that can fail went into the array. */
static gpucl_status check_unspoilt(const gpucl_array *array)
{
    gpucl_context *context = array->context;
    const history *history = &array->storage->history;
    gpucl_status status = GPUCL_OK;

    if (history_is_unsettled(&context->failures, history))
        status = context_await(context, history);
    if (status == GPUCL_OK)
        status = history_report(&context->failures, history);
    return status == GPUCL_OK ? array_prepare(array, false) : status;
}

gpucl_status array_read_elements(const gpucl_array *array, void *out)
{
    backend *backend = array->context->backend;
    byte_span span = span_of(array);
    void *mapping;

    if (span.size == 0)
        return backend->ops->finish(backend);
    if (layout_is_row_major(&array->layout))
        return backend->ops->read(backend, span.memory, span.offset, out, span.size);

    gpucl_status status = backend->ops->map(backend, span.memory, span.offset, span.size, false, &mapping);
    if (status != GPUCL_OK)
        return status;
    layout_gather(&array->layout, (char *)mapping + span.first, out);
    return backend->ops->unmap(backend, span.memory, mapping);
}

gpucl_status gpucl_array_read(const gpucl_array *array, void *out, size_t size)
{
    gpucl_status status = enter_to_copy(array, out, size);

    if (status != GPUCL_OK)
        return status;

    gpucl_context *context = array->context;
    array_catch_up(array, false);
    status = check_unspoilt(array);
    if (status == GPUCL_OK)
        status = array_read_elements(array, out);
    if (status == GPUCL_OK) {
        failures_settle(&context->failures, context->failures.fetched);
        context->statistics[GPUCL_BYTES_DOWNLOADED] += (double)size;
    }
    return context_leave(context, status);
}

/* A strided array's whole span is read, and the future picks the elements out of it. */
static gpucl_status start_read(const gpucl_array *array, void *out, gpucl_future *future)
{
    backend *backend = array->context->backend;
    byte_span span = span_of(array);

    history_merge(&array->context->failures, &future->history, &array->storage->history);
    if (span.size == 0)
        return GPUCL_OK;
    if (!layout_is_row_major(&array->layout)) {
        future->gather = (pending_gather){malloc(span.size), span.first, array->layout, out};
        out = future->gather.span;
        if (!out)
            return FAIL_NO_MEMORY();
    }
    return backend->ops->read_later(backend, span.memory, span.offset, out, span.size);
}

gpucl_status gpucl_array_read_async(const gpucl_array *array, void *out, size_t size, gpucl_future **future)
{
    gpucl_future *made;

    if (!future)
        return FAIL_NULL("the place for the future");
    *future = NULL;
    gpucl_status status = enter_to_copy(array, out, size);
    if (status != GPUCL_OK)
        return status;

    gpucl_context *context = array->context;
    array_catch_up(array, false);
    status = array_prepare(array, false);
    if (status == GPUCL_OK)
        status = future_create(context, &made);
    if (status == GPUCL_OK)
        status = future_start(made, start_read(array, out, made), future);
    if (status == GPUCL_OK)
        context->statistics[GPUCL_BYTES_DOWNLOADED] += (double)size;
    return context_leave(context, status);
}

gpucl_status gpucl_array_map(gpucl_array *array, void **data)
{
    if (data)
        *data = NULL;
    if (!array || !data)
        return FAIL_NULL(array ? "the place for the address" : "the array");
    gpucl_status status = context_enter(array->context);
    if (status != GPUCL_OK)
        return status;

    backend *backend = array->context->backend;
    array_catch_up(array, true);
    status = check_unspoilt(array);

    byte_span span = span_of(array);
    void *mapping = NULL;
    if (status == GPUCL_OK && span.size)
        status = backend->ops->map(backend, span.memory, span.offset, span.size, true, &mapping);
    if (status == GPUCL_OK) {
        array->storage->mapped_by = array;
        array->storage->mapping = mapping;
        *data = mapping ? (char *)mapping + span.first : NULL;
    }
    return context_leave(array->context, status);
}

gpucl_status gpucl_array_unmap(gpucl_array *array)
{
    gpucl_status status = array ? context_enter(array->context) : FAIL_NULL("the array");

    if (status != GPUCL_OK)
        return status;

    backend *backend = array->context->backend;
    storage *storage = array->storage;
    if (storage->mapped_by != array)
        status = FAIL(GPUCL_ERROR_ARGUMENT, "the array is not mapped");
    else if (storage->mapping)
        status = backend->ops->unmap(backend, storage->block.memory, storage->mapping);
    if (status == GPUCL_OK)
        storage->mapped_by = NULL;
    return context_leave(array->context, status);
}
