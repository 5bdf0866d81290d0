/* The making and ending of arrays and views. */
#include "runtime/array/array.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/array/value.h"

static gpucl_status array_over(gpucl_context *context, storage *storage, int64_t offset,
                               const array_layout *layout, gpucl_array **out)
{
    gpucl_array *array = malloc(sizeof *array);

    if (!array)
        return FAIL_NO_MEMORY();
    *array = (gpucl_array){.context = context, .storage = storage, .offset = offset, .layout = *layout};
    array->layout.alignment =
        alignment_of_bytes((uintptr_t)offset * element_size(layout->element) | (uintptr_t)storage->alignment);
    for (int i = 0; i < layout_user_rank(layout); i++)
        array->user_strides[i] = layout->is_complex ? layout->strides[i] / 2 : layout->strides[i];
    array->may_repeat = layout_may_repeat(layout);
    array->fills_storage = !array->may_repeat && layout_bytes(layout) == storage->size;
    chain_init(&array->link);
    storage->references++;
    *out = array;
    return GPUCL_OK;
}

static gpucl_status array_over_new(gpucl_context *context, memory_block block, size_t size, int64_t offset,
                                   const array_layout *layout, gpucl_array **out)
{
    storage *made = malloc(sizeof *made);

    if (!made)
        return FAIL_NO_MEMORY();
    *made = (storage){.block = block, .size = size, .alignment = layout->alignment};
    gpucl_status status = array_over(context, made, offset, layout, out);
    if (status == GPUCL_OK)
        history_begin(&context->failures, &made->history);
    else
        free(made);
    return status;
}

static void note_array_bytes(gpucl_context *context)
{
    if (context->most_array_bytes < context->array_bytes)
        context->most_array_bytes = context->array_bytes;
}

static size_t *count_of_bytes(gpucl_context *context, const storage *storage)
{
    return storage->distribution ? &context->collective->array_bytes : &context->array_bytes;
}

gpucl_status array_promise_split(gpucl_context *context, const array_layout *layout,
                                 struct distribution *distribution, gpucl_array **out)
{
    array_layout dense;
    gpucl_status status = layout_from_caller(layout_type(layout), layout->shape,
                                             (size_t)layout_user_rank(layout), NULL, &dense);

    if (status == GPUCL_OK && !distribution)
        status = check_buffer_size(&context->backend->device, layout_bytes(&dense));
    if (status == GPUCL_OK)
        status = array_over_new(context, (memory_block){0}, layout_bytes(&dense), 0, &dense, out);
    if (status == GPUCL_OK) {
        (*out)->storage->distribution = distribution;
        *count_of_bytes(context, (*out)->storage) += layout_bytes(&dense);
    }
    /* All ranks promise a split array together, but one with no block may never give it memory. */
    if (distribution && context->collective->most_array_bytes < context->collective->array_bytes)
        context->collective->most_array_bytes = context->collective->array_bytes;
    return status;
}

gpucl_status array_promise(gpucl_context *context, const array_layout *layout, gpucl_array **out)
{
    return array_promise_split(context, layout, NULL, out);
}

gpucl_status array_allocate(gpucl_context *context, const array_layout *layout, gpucl_array **out)
{
    gpucl_array *array;
    gpucl_status status = array_promise(context, layout, &array);

    if (status != GPUCL_OK)
        return status;
    /* Runs that are held back may be keeping released arrays alive. One rank cannot queue them alone. */
    if (!context->is_collective &&
        context->pool.used_bytes + array->storage->size > context_fusion_budget(context))
        context_flush(context);
    status = array_prepare(array, true);
    if (status != GPUCL_OK) {
        array_destroy(array);
        return status;
    }
    *out = array;
    return GPUCL_OK;
}

static gpucl_status check_within(element_range allowed, int64_t offset, const array_layout *layout)
{
    element_range range = layout_range(layout);
    int parts = type_parts(layout_type(layout));

    if (range.low == range.end || (offset >= allowed.low - range.low && offset <= allowed.end - range.end))
        return GPUCL_OK;
    return FAIL(GPUCL_ERROR_ARGUMENT,
                "the view is outside its array: it spans elements %" PRId64 " to %" PRId64
                " from offset %" PRId64 ", and the array %" PRId64 " to %" PRId64,
                range.low / parts, range.end / parts - 1, offset / parts, allowed.low / parts,
                allowed.end / parts - 1);
}

gpucl_status array_adopt(gpucl_context *context, memory_block block, int64_t offset,
                         const array_layout *layout, gpucl_array **out)
{
    element_range all = {0, (int64_t)(block.size / element_size(layout->element))};
    gpucl_status status = check_within(all, offset, layout);

    if (status == GPUCL_OK)
        status = array_over_new(context, block, block.size, layout_bytes(layout) ? offset : 0, layout, out);
    if (status == GPUCL_OK)
        (*out)->storage->owner = STORAGE_FOREIGN;
    return status;
}

gpucl_status array_share(const gpucl_array *array, int64_t offset, const array_layout *layout,
                         gpucl_array **out)
{
    gpucl_status status = check_within(layout_range(&array->layout), offset, layout);

    if (status != GPUCL_OK)
        return status;
    return array_over(array->context, array->storage, layout_bytes(layout) ? array->offset + offset : 0,
                      layout, out);
}

gpucl_status upload_packed(backend *backend, device_memory *memory, const array_layout *layout,
                           const void *first)
{
    size_t size = layout_bytes(layout);
    void *packed;

    if (size == 0)
        return GPUCL_OK;
    if (layout_is_row_major(layout))
        return backend->ops->write(backend, memory, 0, first, size);

    gpucl_status status = backend->ops->map(backend, memory, 0, size, true, &packed);
    if (status != GPUCL_OK)
        return status;
    layout_gather(layout, first, packed);
    return backend->ops->unmap(backend, memory, packed);
}

gpucl_status array_from_host(gpucl_context *context, const gpucl_value *host_array, gpucl_array **out)
{
    array_layout layout;
    gpucl_array *array;
    gpucl_status status = host_array_layout(host_array, true, &layout);

    if (status == GPUCL_OK)
        status = array_allocate(context, &layout, &array);
    if (status != GPUCL_OK)
        return status;
    status = upload_packed(context->backend, array->storage->block.memory, &layout, host_array->data);
    if (status != GPUCL_OK) {
        array_destroy(array);
        return status;
    }
    context->statistics[GPUCL_BYTES_UPLOADED] += (double)layout_bytes(&layout);
    *out = array;
    return GPUCL_OK;
}

void array_publish(gpucl_array *array)
{
    chain_append(&array->context->arrays, &array->link);
}

void storage_vacate(gpucl_context *context, storage *storage)
{
    if (storage->distribution)
        context->collective->vacate(storage->distribution);
    if (storage->block.memory)
        pool_put(&context->pool, storage->block);
    storage->block = (memory_block){0};
}

static void storage_release(gpucl_context *context, storage *storage)
{
    if (--storage->references)
        return;
    switch (storage->owner) {
    case STORAGE_POOLED: storage_vacate(context, storage); break;
    case STORAGE_EXPORTED: pool_discard(&context->pool, storage->block); break;
    case STORAGE_FOREIGN: context->backend->ops->release(context->backend, storage->block.memory); break;
    }
    if (storage->distribution)
        context->collective->destroy(storage->distribution);
    history_end(&storage->history);
    free(storage);
}

void array_destroy(gpucl_array *array)
{
    if (!array)
        return;

    backend *backend = array->context->backend;
    storage *storage = array->storage;
    if (storage->mapped_by == array) {
        gpucl_status status = storage->mapping
                                  ? backend->ops->unmap(backend, storage->block.memory, storage->mapping)
                                  : GPUCL_OK;

        if (status != GPUCL_OK)
            history_spoil(&array->context->failures, &storage->history, status);
        if (status != GPUCL_OK && storage->owner == STORAGE_POOLED)
            storage->owner = STORAGE_EXPORTED;
        storage->mapped_by = NULL;
    }
    if (storage->references - storage->held_uses == 1 && storage->owner != STORAGE_FOREIGN)
        *count_of_bytes(array->context, storage) -= storage->size;
    storage_release(array->context, storage);
    chain_remove(&array->link);
    free(array);
}

void array_hold(const gpucl_array *array, bool is_written, gpucl_array *copy)
{
    *copy = *array;
    array->storage->references++;
    array->storage->held_uses++;
    array->storage->held_writes += is_written;
    array->storage->is_discarded = false;
    note_array_bytes(array->context);
}

static void forget_contents(storage *storage)
{
    storage->is_discarded = false;
    storage->needs_zero = storage->size > 0;
    history_clear(&storage->history);
}

void array_let_go(const gpucl_array *copy, bool is_written)
{
    storage *storage = copy->storage;

    storage->held_writes -= is_written;
    if (--storage->held_uses == 0 && storage->is_discarded)
        forget_contents(storage);
    storage_release(copy->context, storage);
}

void array_catch_up(const gpucl_array *array, bool is_written)
{
    const storage *storage = array->storage;

    if (is_written ? storage->held_uses : storage->held_writes || storage->is_discarded)
        context_flush(array->context);
}

static gpucl_status check_unmapped(const storage *storage)
{
    return storage->mapped_by
               ? FAIL(GPUCL_ERROR_ARGUMENT, "the array's memory is mapped: call gpucl_array_unmap() first")
               : GPUCL_OK;
}

gpucl_status array_prepare(const gpucl_array *array, bool is_replaced)
{
    storage *storage = array->storage;
    backend *backend = array->context->backend;
    gpucl_status status = storage->distribution ? FAIL(GPUCL_ERROR_ARGUMENT,
                                                       "the array is split among ranks: use <gpucl/mpi.h>")
                                                : check_unmapped(storage);

    if (status == GPUCL_OK && !storage->block.memory)
        status = pool_take(&array->context->pool, storage->size, &storage->block);
    if (status == GPUCL_OK)
        note_array_bytes(array->context);
    if (status != GPUCL_OK || !storage->needs_zero || (is_replaced && array->fills_storage))
        return status;
    status = backend->ops->zero(backend, storage->block.memory, storage->size);
    storage->needs_zero = status != GPUCL_OK;
    return status;
}

void array_replaced(const gpucl_array *array)
{
    if (!array->fills_storage)
        return;
    array->storage->needs_zero = false;
    history_clear(&array->storage->history);
}

static gpucl_status enter_to_make(gpucl_context *context, gpucl_array **out)
{
    if (!out)
        return FAIL_NULL("the place for the array");
    *out = NULL;
    return context_enter(context);
}

static gpucl_status leave_with_array(gpucl_context *context, gpucl_status status, gpucl_array **made)
{
    if (status == GPUCL_OK)
        array_publish(*made);
    return context_leave(context, status);
}

gpucl_status gpucl_array_create(gpucl_context *context, gpucl_type type, const int64_t *shape, size_t rank,
                                gpucl_array **array)
{
    array_layout layout;
    gpucl_status status = enter_to_make(context, array);

    if (status != GPUCL_OK)
        return status;
    status = layout_from_caller(type, shape, rank, NULL, &layout);
    if (status == GPUCL_OK)
        status = array_allocate(context, &layout, array);
    if (status == GPUCL_OK)
        (*array)->storage->needs_zero = layout_bytes(&layout) > 0;
    return leave_with_array(context, status, array);
}

gpucl_status gpucl_array_upload(gpucl_context *context, gpucl_value host_array, gpucl_array **array)
{
    gpucl_status status = enter_to_make(context, array);

    if (status != GPUCL_OK)
        return status;
    return leave_with_array(context, array_from_host(context, &host_array, array), array);
}

gpucl_status gpucl_array_view(gpucl_array *array, int64_t offset, const int64_t *shape, size_t rank,
                              const int64_t *strides, gpucl_array **view)
{
    array_layout layout;

    if (view)
        *view = NULL;
    if (!array)
        return FAIL_NULL("the array");
    gpucl_status status = enter_to_make(array->context, view);
    if (status != GPUCL_OK)
        return status;
    status = layout_from_caller(gpucl_array_type(array), shape, rank, strides, &layout);
    if (status == GPUCL_OK)
        status = offset_from_caller(gpucl_array_type(array), offset, &offset);
    if (status == GPUCL_OK)
        status = array_share(array, offset, &layout, view);
    return leave_with_array(array->context, status, view);
}

gpucl_status gpucl_array_discard(gpucl_array *array)
{
    gpucl_status status = array ? context_enter(array->context) : FAIL_NULL("the array");

    if (status != GPUCL_OK)
        return status;
    storage *storage = array->storage;
    status = check_unmapped(storage);
    if (status == GPUCL_OK && array->fills_storage && storage->owner == STORAGE_POOLED) {
        storage->is_discarded = true;
        if (!storage->held_uses)
            forget_contents(storage);
    }
    return context_leave(array->context, status);
}

void gpucl_array_release(gpucl_array *array)
{
    if (!array || context_is_orphan(array->context))
        return;

    gpucl_context *context = array->context;
    context_lock(context);
    array_destroy(array);
    context_unlock(context);
}

gpucl_type gpucl_array_type(const gpucl_array *array)
{
    return array ? layout_type(&array->layout) : GPUCL_FLOAT32;
}

size_t gpucl_array_rank(const gpucl_array *array)
{
    return array ? (size_t)layout_user_rank(&array->layout) : 0;
}

const int64_t *gpucl_array_shape(const gpucl_array *array)
{
    return array ? array->layout.shape : NULL;
}

const int64_t *gpucl_array_strides(const gpucl_array *array)
{
    return array ? array->user_strides : NULL;
}

size_t gpucl_array_size(const gpucl_array *array)
{
    return array ? layout_bytes(&array->layout) : 0;
}
