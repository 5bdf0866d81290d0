#include "operations/operation.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "os/clock.h"
#include "runtime/statistics/accounts.h"

/* Of a whole storage. */
typedef struct mapping {
    chain link;
    device_memory *memory;
    void *data;
} mapping;

void operation_open(operation *op, const char *name, gpucl_context *context)
{
    *op = (operation){.context = context,
                      .device = &context->backend->device.figures,
                      .name = name,
                      .statistics = open_account(context, name)};
    history_begin(&context->failures, &op->history);
    chain_init(&op->arrays);
    chain_init(&op->mappings);
}

gpucl_status operation_begin_in_place(operation *op, const char *name, const gpucl_array *array)
{
    gpucl_status status = array ? context_enter(array->context) : FAIL_NULL("the array");

    if (status == GPUCL_OK)
        operation_open(op, name, array->context);
    return status;
}

gpucl_status operation_begin(operation *op, const char *name, const gpucl_array *array, gpucl_array **result)
{
    if (!result)
        return FAIL_NULL("the place for the result");
    *result = NULL;
    gpucl_status status = operation_begin_in_place(op, name, array);
    op->result = result;
    return status;
}

/* The host's work counts as one launch. */
static gpucl_status unmap_all(operation *op, gpucl_status status)
{
    backend *backend = op->context->backend;

    if (op->host_start > 0)
        op->statistics[GPUCL_LAUNCHES]++;
    if (op->host_start > 0 && backend->is_profiling)
        op->statistics[GPUCL_DEVICE_SECONDS] += monotonic_seconds() - op->host_start;
    CHAIN_EACH (node, &op->mappings) {
        mapping *each = CHAIN_ITEM(node, mapping);
        gpucl_status unmapped = backend->ops->unmap(backend, each->memory, each->data);

        status = unmapped == GPUCL_OK ? status : unmapped;
        free(each);
    }
    return status;
}

static void free_all(operation *op)
{
    CHAIN_EACH (node, &op->arrays)
        array_destroy(CHAIN_ITEM(node, gpucl_array));
    history_end(&op->history);
}

gpucl_status operation_close(operation *op, gpucl_status status)
{
    status = unmap_all(op, status);
    free_all(op);
    return status;
}

gpucl_status operation_end(operation *op, gpucl_status status, gpucl_array *made)
{
    status = unmap_all(op, status);
    if (status == GPUCL_OK && made) {
        history_merge(&op->context->failures, &made->storage->history, &op->history);
        if (op->has_read)
            op->statistics[GPUCL_BYTES_WRITTEN] += (double)layout_bytes(&made->layout);
        chain_remove(&made->link);
        array_publish(made);
        *op->result = made;
    }
    free_all(op);
    return context_leave(op->context, status);
}

gpucl_status operation_read(operation *op, const gpucl_array *array)
{
    failures *failures = &op->context->failures;

    if (array->context != op->context)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the arrays given to %s belong to different contexts", op->name);
    array_catch_up(array, false);
    history_merge(failures, &op->history, &array->storage->history);
    if (history_is_known_spoilt(failures, &op->history))
        return history_report(failures, &op->history);
    op->has_read = true;
    op->statistics[GPUCL_BYTES_READ] += (double)layout_bytes(&array->layout);
    return array_prepare(array, false);
}

gpucl_status operation_settle(operation *op, const gpucl_array *array)
{
    failures *failures = &op->context->failures;
    const history *history = &array->storage->history;
    gpucl_status status =
        history_is_unsettled(failures, history) ? context_await(op->context, history) : GPUCL_OK;

    return status == GPUCL_OK ? history_report(failures, history) : status;
}

gpucl_status operation_overwrite(operation *op, const gpucl_array *array)
{
    array_catch_up(array, true);
    op->statistics[GPUCL_BYTES_WRITTEN] += (double)layout_bytes(&array->layout);
    return array_prepare(array, true);
}

gpucl_status operation_overwritten(operation *op, const gpucl_array *array, gpucl_status status)
{
    if (status == GPUCL_OK)
        array_replaced(array);
    else
        history_spoil(&op->context->failures, &op->history, status);
    history_merge(&op->context->failures, &array->storage->history, &op->history);
    return status;
}

static gpucl_status keep(operation *op, gpucl_status status, gpucl_array **made)
{
    if (status == GPUCL_OK)
        chain_append(&op->arrays, &(*made)->link);
    return status;
}

/* array_allocate() may queue held runs to make room, and they must not meet mapped memory. */
gpucl_status operation_create(operation *op, const array_layout *layout, gpucl_array **out)
{
    if (op->mappings.next == &op->mappings)
        return keep(op, array_allocate(op->context, layout, out), out);

    gpucl_status status = keep(op, array_promise(op->context, layout, out), out);
    return status == GPUCL_OK ? array_prepare(*out, true) : status;
}

gpucl_status operation_scratch(operation *op, element_type element, int64_t count, gpucl_array **out)
{
    return operation_create(op, &(array_layout){.element = element, .rank = 1, .shape = {count}}, out);
}

gpucl_status operation_view(operation *op, const gpucl_array *array, int64_t offset,
                            const array_layout *layout, gpucl_array **out)
{
    return keep(op, array_share(array, offset, layout, out), out);
}

static mapping *find_mapping(operation *op, const gpucl_array *array)
{
    CHAIN_EACH (node, &op->mappings)
        if (CHAIN_ITEM(node, mapping)->memory == array->storage->block.memory)
            return CHAIN_ITEM(node, mapping);
    return NULL;
}

void operation_drop(operation *op, gpucl_array *array)
{
    if (array && !find_mapping(op, array))
        array_destroy(array);
}

gpucl_status operation_axis(const operation *op, const array_layout *layout, int axis, int *out)
{
    int rank = layout_user_rank(layout);

    if (axis < -rank || axis >= rank)
        return FAIL(GPUCL_ERROR_ARGUMENT, "%s was given axis %d, but the array has %d ax%cs", op->name, axis,
                    rank, rank == 1 ? 'i' : 'e');
    *out = axis < 0 ? axis + rank : axis;
    return GPUCL_OK;
}

gpucl_status operation_require_order(const operation *op, const gpucl_array *array)
{
    if (array->layout.is_complex)
        return FAIL(GPUCL_ERROR_ARGUMENT, "%s cannot take complex numbers, which have no order", op->name);
    return GPUCL_OK;
}

gpucl_status operation_launch(operation *op, own_kernel kernel, int64_t group_count,
                              const own_argument *arguments, size_t argument_count)
{
    backend *backend = op->context->backend;

    if (group_count == 0)
        return GPUCL_OK;
    /* Drivers count groups in 32 bits, and some count work-items so too. */
    if (group_count > INT32_MAX / kernel.group_size)
        return FAIL(GPUCL_ERROR_UNSUPPORTED, "the array is too large for %s on %s", op->name,
                    backend->device.name);
    return backend->ops->launch_own(backend, &kernel, group_count, arguments, argument_count, op->statistics);
}

/* Another array of the same storage may be written later, so the pool's memory is always mapped for that. */
static gpucl_status add_mapping(operation *op, const storage *storage, bool is_written, mapping **out)
{
    backend *backend = op->context->backend;
    mapping *made = malloc(sizeof *made);

    if (!made)
        return FAIL_NO_MEMORY();
    made->memory = storage->block.memory;
    gpucl_status status = backend->ops->map(backend, made->memory, 0, storage->block.size,
                                            is_written || storage->owner != STORAGE_FOREIGN, &made->data);
    if (status != GPUCL_OK) {
        free(made);
        return status;
    }
    chain_append(&op->mappings, &made->link);
    if (op->host_start == 0)
        op->host_start = monotonic_seconds();
    *out = made;
    return GPUCL_OK;
}

gpucl_status operation_map(operation *op, const gpucl_array *array, bool is_written, void **first)
{
    mapping *found = find_mapping(op, array);
    gpucl_status status = found ? GPUCL_OK : add_mapping(op, array->storage, is_written, &found);

    if (status == GPUCL_OK)
        *first = (char *)found->data + (size_t)array->offset * element_size(array->layout.element);
    return status;
}

typedef struct shared_work {
    operation_task *work;
    void *data;
    int64_t count;
    _Atomic int64_t next;
} shared_work;

static void take_tasks(void *argument, int worker)
{
    shared_work *shared = argument;

    for (int64_t task; (task = shared->next++) < shared->count;)
        shared->work(shared->data, task, worker);
}

/* With no memory for threads, the caller does it all. */
void operation_share(operation *op, int64_t task_count, operation_task *work, void *data)
{
    gpucl_context *context = op->context;
    shared_work shared = {work, data, task_count, 0};
    int workers = task_count < operation_worker_count(op) ? (int)task_count : operation_worker_count(op);

    if (workers > 1 && !context->host_threads)
        context->host_threads = thread_pool_create(operation_worker_count(op));
    thread_pool_run(context->host_threads, context->host_threads ? workers : 1, take_tasks, &shared);
}
