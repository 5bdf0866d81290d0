#include "runtime/run/bind.h"

#include <string.h>

static bool is_host_array(const call *call, size_t index)
{
    return call->inputs[index].kind == INPUT_ARRAY && !call->sources[index].array;
}

static bool is_borrowed(const call *call, size_t index)
{
    return reads_host_memory(&call->request.device) && is_host_array(call, index) &&
           call->sources[index].host_low != call->sources[index].host_end;
}

/* Copying the gaps as well is faster than packing, unless they are most of the span. */
static bool is_worth_packing(const array_layout *layout)
{
    return layout_range_bytes(layout) > 2 * layout_bytes(layout);
}

static void find_span(input_source *source)
{
    ptrdiff_t size = (ptrdiff_t)element_size(source->host_layout.element);
    element_range range = layout_range(&source->host_layout);

    source->host_low = source->host ? source->host + range.low * size : NULL;
    source->host_end = source->host ? source->host + range.end * size : NULL;
}

static bool can_share(const input_source *a, const input_source *b)
{
    return element_size(a->host_layout.element) == element_size(b->host_layout.element) &&
           (uintptr_t)a->host_low < (uintptr_t)b->host_end && (uintptr_t)b->host_low < (uintptr_t)a->host_end;
}

/* Two buffers over the same host memory are undefined, so inputs that overlap share the first one's. */
static void join_overlapping(call *call, size_t index)
{
    input_source *sources = call->sources;

    for (size_t i = 0; i < index; i++) {
        if (!is_borrowed(call, i) || sources[i].lender != i || sources[index].lender == i ||
            !can_share(&sources[i], &sources[sources[index].lender]))
            continue;

        size_t other = sources[index].lender, kept = i < other ? i : other, joined = i + other - kept;
        if ((uintptr_t)sources[joined].host_low < (uintptr_t)sources[kept].host_low)
            sources[kept].host_low = sources[joined].host_low;
        if ((uintptr_t)sources[joined].host_end > (uintptr_t)sources[kept].host_end)
            sources[kept].host_end = sources[joined].host_end;
        for (size_t j = joined; j <= index; j++)
            if (sources[j].lender == joined)
                sources[j].lender = kept;
    }
}

static void place_host_array(call *call, size_t index)
{
    const input_source *source = &call->sources[index];
    array_layout *layout = &call->inputs[index].layout;
    uintptr_t base = (uintptr_t)call->sources[source->lender].host_low;
    uintptr_t offset = (uintptr_t)-layout_range(&source->host_layout).low * element_size(layout->element);

    if (is_borrowed(call, index)) {
        offset = (uintptr_t)source->host - base;
    } else if (!reads_host_memory(&call->request.device) && is_worth_packing(&source->host_layout)) {
        array_layout packed = source->host_layout;

        layout_make_row_major(&packed);
        memcpy(layout->strides, packed.strides, sizeof packed.strides);
        offset = 0;
    }
    layout->alignment = alignment_of_bytes(is_borrowed(call, index) ? base | offset : offset);
    call->input_bindings[index].offset = (int64_t)(offset / element_size(layout->element));
}

void call_place_host_arrays(call *call)
{
    for (size_t i = 0; i < call->request.input_count; i++) {
        call->sources[i].lender = i;
        if (is_host_array(call, i))
            find_span(&call->sources[i]);
        if (is_borrowed(call, i))
            join_overlapping(call, i);
    }
    for (size_t i = 0; i < call->request.input_count; i++)
        if (is_host_array(call, i))
            place_host_array(call, i);
}

static gpucl_status borrow_input(backend *backend, input_source *source)
{
    size_t size = (size_t)(source->host_end - source->host_low);
    gpucl_status status = check_buffer_size(&backend->device, size);

    return status == GPUCL_OK ? backend->ops->borrow(backend, source->host_low, size, &source->held.memory)
                              : status;
}

static gpucl_status upload_input(call *call, input_source *source)
{
    backend *backend = call->kernel->context->backend;
    const array_layout *layout = &source->host_layout;
    size_t size = is_worth_packing(layout) ? layout_bytes(layout) : layout_range_bytes(layout);
    gpucl_status status = pool_take(&call->kernel->context->pool, size, &source->held);

    if (status != GPUCL_OK || size == 0)
        return status;
    call->kernel->statistics[GPUCL_BYTES_UPLOADED] += (double)size;
    return is_worth_packing(layout)
               ? upload_packed(backend, source->held.memory, layout, source->host)
               : backend->ops->write(backend, source->held.memory, 0, source->host_low, size);
}

static gpucl_status bind_input(call *call, size_t index, history *history)
{
    input_source *source = &call->sources[index];
    const gpucl_array *array = source->array;
    gpucl_status status = GPUCL_OK;

    if (array && array->storage->distribution && call->is_collective)
        return status;
    if (array) {
        status = array_prepare(array, false);
        call->input_bindings[index].memory = array->storage->block.memory;
        history_merge(&call->kernel->context->failures, history, &array->storage->history);
        return status;
    }
    if (source->lender == index)
        status = is_borrowed(call, index) ? borrow_input(call->kernel->context->backend, source)
                                          : upload_input(call, source);
    call->input_bindings[index].memory = call->sources[source->lender].held.memory;
    return status;
}

gpucl_status call_bind_inputs(call *call, history *history)
{
    for (size_t i = 0; i < call->request.input_count; i++) {
        gpucl_status status = call->inputs[i].kind == INPUT_ARRAY ? bind_input(call, i, history) : GPUCL_OK;
        if (status != GPUCL_OK)
            return status;
    }
    return GPUCL_OK;
}

void call_unbind_inputs(call *call)
{
    gpucl_context *context = call->kernel->context;

    for (size_t i = 0; call->has_host_arrays && i < call->request.input_count; i++) {
        memory_block held = call->sources[i].held;

        if (held.memory && is_borrowed(call, i))
            context->backend->ops->give_back(context->backend, held.memory);
        else if (held.memory)
            pool_put(&context->pool, held);
    }
}
