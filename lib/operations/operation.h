/* What every array operation is built on.
 *
 * An operation holds its context's lock from operation_begin() to operation_end(), and owns every array and
 * mapping that it is given in between. So its body may return at the first failure, and frees nothing.
 *
 *     operation op;
 *     gpucl_array *made = NULL;
 *     gpucl_status status = operation_begin(&op, "sort", array, result);
 *
 *     if (status != GPUCL_OK)
 *         return status;
 *     status = sort(&op, array, &made);
 *     return operation_end(&op, status, made);
 *
 * copy.h has copies and row-major forms. A GPU queues OpenCL C. Where operation_is_on_host(), the memory is
 * mapped and the host's threads do the work.
 */
#ifndef GPUCL_OPERATIONS_OPERATION_H
#define GPUCL_OPERATIONS_OPERATION_H

#include "runtime/array/array.h"

typedef struct operation {
    gpucl_context *context;
    const device_figures *device;
    const char *name;
    double *statistics; /* its row of the profile */
    gpucl_array **result;
    history history; /* of all that it has read */
    bool has_read;   /* a view has not */
    chain arrays, mappings;
    double host_start; /* when the first of the mappings was made */
} operation;

/* Enters the context of `array`, and clears `*result`. Either may be NULL, which is refused. */
gpucl_status operation_begin(operation *op, const char *name, const gpucl_array *array, gpucl_array **result);

/* The same, for an operation that makes no array. */
gpucl_status operation_begin_in_place(operation *op, const char *name, const gpucl_array *array);

/* Frees all that the operation owns, and leaves the context. On success the caller gets `made`, one of its
 * arrays, which takes on the history of those that were read. */
gpucl_status operation_end(operation *op, gpucl_status status, gpucl_array *made);

/* The same two, for a caller that holds the lock and makes no array. */
void operation_open(operation *op, const char *name, gpucl_context *context);
gpucl_status operation_close(operation *op, gpucl_status status);

/* Call this before using a caller's array. It queues any held run that writes it, and takes on its history.
 */
gpucl_status operation_read(operation *op, const gpucl_array *array);

/* Waits to learn whether a run that went into the array has failed, and returns that failure. The lock is let
 * go meanwhile, so nothing may have been mapped yet. */
gpucl_status operation_settle(operation *op, const gpucl_array *array);

/* These go round the writing of a caller's array, which ended in `status`. The second returns that. */
gpucl_status operation_overwrite(operation *op, const gpucl_array *array);
gpucl_status operation_overwritten(operation *op, const gpucl_array *array, gpucl_status status);

/* A new row-major array of the type and shape in `layout`, which holds anything. */
gpucl_status operation_create(operation *op, const array_layout *layout, gpucl_array **out);
gpucl_status operation_scratch(operation *op, element_type element, int64_t count, gpucl_array **out);

/* `offset` counts from the first element of `array`. */
gpucl_status operation_view(operation *op, const gpucl_array *array, int64_t offset,
                            const array_layout *layout, gpucl_array **out);

/* Frees one of the operation's arrays early, unless it has been mapped. Queued work on it still completes. */
void operation_drop(operation *op, gpucl_array *array);

/* Turns an axis that may count from the innermost into one from 0, or refuses it. */
gpucl_status operation_axis(const operation *op, const array_layout *layout, int axis, int *out);

/* Refuses complex numbers. */
gpucl_status operation_require_order(const operation *op, const gpucl_array *array);

/* ---- On the device ---- */

/* An array's buffer alone. Its first element is `array->offset` elements in; that is 0 for a new array. */
static inline own_argument buffer_of(const gpucl_array *array)
{
    return (own_argument){ARGUMENT_MEMORY, .memory = array ? array->storage->block.memory : NULL};
}

static inline own_argument long_of(int64_t number)
{
    return (own_argument){ARGUMENT_LONG, .number = number};
}

static inline own_argument bytes_of(const void *bytes, size_t size)
{
    return (own_argument){ARGUMENT_BYTES, .bytes = bytes, .size = size};
}

/* Queues a one-dimensional launch, if it has any group. The options should have "-w". */
gpucl_status operation_launch(operation *op, own_kernel kernel, int64_t group_count,
                              const own_argument *arguments, size_t argument_count);

#define OPERATION_LAUNCH(op, kernel, group_count, ...)                                                       \
    operation_launch(op, kernel, group_count, (own_argument[]){__VA_ARGS__},                                 \
                     sizeof((own_argument[]){__VA_ARGS__}) / sizeof(own_argument))

/* ---- On the host ---- */

/* True of the C loop, which cannot launch, and of an OpenCL CPU device, which can. */
static inline bool operation_is_on_host(const operation *op)
{
    return op->device->kind != DEVICE_GPU;
}

/* Waits for the queue, and gives the address of the array's first element until the operation ends. No
 * launch may use that memory afterwards. The arrays of one storage share a mapping. */
gpucl_status operation_map(operation *op, const gpucl_array *array, bool is_written, void **first);

/* The most workers that operation_share() uses. */
static inline int operation_worker_count(const operation *op)
{
    return op->device->compute_units;
}

/* Calls `work` for each task from 0 to `task_count` - 1. Tasks start in order, and calls that overlap have
 * different workers. A single task wakes no thread. */
typedef void operation_task(void *data, int64_t task, int worker);
void operation_share(operation *op, int64_t task_count, operation_task *work, void *data);

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t divide_up(int64_t count, int64_t size)
{
    return (count + size - 1) / size;
}

#endif
