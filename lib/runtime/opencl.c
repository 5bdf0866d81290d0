/* <gpucl/opencl.h>: queues and buffers shared with other OpenCL code. */
#include "cl/queue.h"
#include "os/float_environment.h"
#include "runtime/array/array.h"
#include "runtime/lifetime.h"

static gpucl_status adopt_queue(cl_command_queue queue, backend **out)
{
    cl_context context;
    cl_device_id id;
    cl_command_queue_properties properties;
    gpucl_device device;
    cl_int error = cl.GetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);

    if (error == CL_SUCCESS)
        error = cl.GetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof id, &id, NULL);
    if (error == CL_SUCCESS)
        error = cl.GetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    if (error == CL_SUCCESS)
        error = describe_opencl_device(id, &device);
    if (error != CL_SUCCESS)
        return opencl_status(error, "a query of the queue");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the queue runs out of order, and gpucl needs one in order");
    cl.RetainContext(context);
    cl.RetainCommandQueue(queue);
    return opencl_adopt(&device, context, queue, properties & CL_QUEUE_PROFILING_ENABLE, out);
}

gpucl_status gpucl_context_from_queue(cl_command_queue queue, gpucl_context **context)
{
    backend *backend = NULL;

    if (context)
        *context = NULL;
    if (!queue || !context)
        return FAIL_NULL(queue ? "the place for the context" : "the queue");

    float_environment_enter();
    gpucl_status status = opencl_require();
    if (status == GPUCL_OK)
        status = adopt_queue(queue, &backend);
    if (status == GPUCL_OK)
        status = context_adopt(backend, 0, context);
    float_environment_leave();
    return status;
}

static gpucl_status enter_opencl(gpucl_context *context)
{
    if (context && context->backend->device.kind == GPUCL_DEVICE_C_LOOP)
        return FAIL(GPUCL_ERROR_UNSUPPORTED, "the context runs the C loop, so it has no OpenCL objects");
    return context_enter(context);
}

gpucl_status gpucl_context_queue(gpucl_context *context, cl_command_queue *queue)
{
    if (!queue)
        return FAIL_NULL("the place for the queue");
    *queue = NULL;
    gpucl_status status = enter_opencl(context);
    if (status != GPUCL_OK)
        return status;
    context_flush(context);
    *queue = ((opencl_queue *)context->backend)->queue;
    return context_leave(context, GPUCL_OK);
}

/* A buffer over the host's memory is aligned only as that is. */
static gpucl_status inspect_buffer(const opencl_queue *queue, cl_mem buffer, size_t *size, int *alignment)
{
    cl_context owner;
    void *host;
    cl_int error = cl.GetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof owner, &owner, NULL);

    if (error == CL_SUCCESS)
        error = cl.GetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof *size, size, NULL);
    if (error == CL_SUCCESS)
        error = cl.GetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof host, &host, NULL);
    if (error != CL_SUCCESS)
        return opencl_status(error, "clGetMemObjectInfo");
    if (owner != queue->context)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the buffer belongs to another cl_context");
    *alignment = alignment_of_bytes((uintptr_t)host);
    return GPUCL_OK;
}

gpucl_status gpucl_array_from_buffer(gpucl_context *context, cl_mem buffer, gpucl_type type, int64_t offset,
                                     const int64_t *shape, size_t rank, const int64_t *strides,
                                     gpucl_array **array)
{
    memory_block block = {(device_memory *)buffer, 0};
    array_layout layout;

    if (array)
        *array = NULL;
    if (!buffer || !array)
        return FAIL_NULL(buffer ? "the place for the array" : "the buffer");
    gpucl_status status = enter_opencl(context);
    if (status != GPUCL_OK)
        return status;

    status = layout_from_caller(type, shape, rank, strides, &layout);
    if (status == GPUCL_OK)
        status = offset_from_caller(type, offset, &offset);
    if (status == GPUCL_OK)
        status = inspect_buffer((opencl_queue *)context->backend, buffer, &block.size, &layout.alignment);
    if (status == GPUCL_OK)
        status = array_adopt(context, block, offset, &layout, array);
    if (status == GPUCL_OK) {
        cl.RetainMemObject(buffer);
        array_publish(*array);
    }
    return context_leave(context, status);
}

gpucl_status gpucl_array_buffer(gpucl_array *array, cl_mem *buffer, int64_t *offset)
{
    if (buffer)
        *buffer = NULL;
    if (!array || !buffer || !offset)
        return FAIL_NULL(array ? "the place for the buffer or offset" : "the array");
    gpucl_status status = enter_opencl(array->context);
    if (status != GPUCL_OK)
        return status;

    array_catch_up(array, true);
    status = array_prepare(array, false);
    if (status == GPUCL_OK) {
        if (array->storage->owner == STORAGE_POOLED)
            array->storage->owner = STORAGE_EXPORTED;
        *buffer = (cl_mem)array->storage->block.memory;
        *offset = array->offset / type_parts(gpucl_array_type(array));
    }
    return context_leave(array->context, status);
}
