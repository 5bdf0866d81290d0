/* Buffers and copies. A device_memory is a cl_mem. */
#include "cl/queue.h"
#include "os/hardware.h"

static gpucl_status create_buffer(opencl_queue *queue, cl_mem_flags flags, size_t size, void *data,
                                  cl_mem *out)
{
    cl_int error;
    cl_mem buffer = cl.CreateBuffer(queue->context, flags, size, data, &error);

    if (error == CL_SUCCESS)
        *out = buffer;
    return opencl_status(error, "clCreateBuffer");
}

/* Otherwise POCL allocates at the first use, and aborts if it cannot; and an integrated GPU may copy what is
 * mapped. */
static cl_mem_flags host_allocation(const gpucl_device *device)
{
    return device->kind == GPUCL_DEVICE_CPU || device->figures.shares_host_memory ? CL_MEM_ALLOC_HOST_PTR : 0;
}

gpucl_status opencl_allocate(backend *backend, size_t size, device_memory **out)
{
    cl_mem buffer = NULL;
    gpucl_status status = create_buffer(
        (opencl_queue *)backend, CL_MEM_READ_WRITE | host_allocation(&backend->device), size, NULL, &buffer);
    void *host = NULL;

    if (status == GPUCL_OK && host_allocation(&backend->device) &&
        cl.GetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof host, &host, NULL) == CL_SUCCESS)
        prefer_huge_pages(host, size);

    *out = (device_memory *)buffer;
    return status;
}

gpucl_status opencl_borrow(backend *backend, const void *data, size_t size, device_memory **out)
{
    cl_mem buffer = NULL;
    gpucl_status status = create_buffer((opencl_queue *)backend, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, size,
                                        (void *)data, &buffer);

    *out = (device_memory *)buffer;
    return status;
}

void opencl_release(backend *backend, device_memory *memory)
{
    ((opencl_queue *)backend)->release_count++;
    cl.ReleaseMemObject((cl_mem)memory);
}

/* A blocking copy fails both when it cannot start and when earlier work has killed the device. */
static gpucl_status blocking_status(backend *backend, cl_int error, const char *call)
{
    if (error == CL_SUCCESS)
        return GPUCL_OK;

    gpucl_status finished = opencl_finish(backend);
    return finished == GPUCL_OK ? opencl_status(error, call) : finished;
}

gpucl_status opencl_write(backend *backend, device_memory *memory, size_t offset, const void *data,
                          size_t size)
{
    opencl_queue *queue = (opencl_queue *)backend;
    cl_int error =
        should_copy_pinned(queue, size)
            ? pinned_write(queue, (cl_mem)memory, offset, data, size)
            : cl.EnqueueWriteBuffer(queue->queue, (cl_mem)memory, CL_TRUE, offset, size, data, 0, NULL, NULL);

    return blocking_status(backend, error, "clEnqueueWriteBuffer");
}

gpucl_status opencl_read(backend *backend, device_memory *memory, size_t offset, void *out, size_t size)
{
    opencl_queue *queue = (opencl_queue *)backend;
    cl_int error =
        should_copy_pinned(queue, size)
            ? pinned_read(queue, (cl_mem)memory, offset, out, size)
            : cl.EnqueueReadBuffer(queue->queue, (cl_mem)memory, CL_TRUE, offset, size, out, 0, NULL, NULL);

    return blocking_status(backend, error, "clEnqueueReadBuffer");
}

gpucl_status opencl_map(backend *backend, device_memory *memory, size_t offset, size_t size, bool writable,
                        void **out)
{
    cl_int error;

    *out =
        cl.EnqueueMapBuffer(((opencl_queue *)backend)->queue, (cl_mem)memory, CL_TRUE,
                            CL_MAP_READ | (writable ? CL_MAP_WRITE : 0), offset, size, 0, NULL, NULL, &error);
    return blocking_status(backend, error, "clEnqueueMapBuffer");
}

gpucl_status opencl_unmap(backend *backend, device_memory *memory, void *data)
{
    cl_command_queue queue = ((opencl_queue *)backend)->queue;

    return opencl_wait_status(cl.EnqueueUnmapMemObject(queue, (cl_mem)memory, data, 0, NULL, NULL),
                              "clEnqueueUnmapMemObject");
}

gpucl_status opencl_zero(backend *backend, device_memory *memory, size_t size)
{
    static const char zeros[FULL_ALIGNMENT];
    size_t pattern_size = sizeof zeros;

    while (size % pattern_size)
        pattern_size /= 2;
    return opencl_status(cl.EnqueueFillBuffer(((opencl_queue *)backend)->queue, (cl_mem)memory, zeros,
                                              pattern_size, 0, size, 0, NULL, NULL),
                         "clEnqueueFillBuffer");
}

gpucl_status opencl_read_later(backend *backend, device_memory *memory, size_t offset, void *out, size_t size)
{
    cl_command_queue queue = ((opencl_queue *)backend)->queue;

    return opencl_status(
        cl.EnqueueReadBuffer(queue, (cl_mem)memory, CL_FALSE, offset, size, out, 0, NULL, NULL),
        "clEnqueueReadBuffer");
}

/* The bus carries both ways at once, but a queue runs one copy at a time. */
gpucl_status opencl_copy_aside(backend *backend, const side_copy *copy, fence *done)
{
    opencl_queue *queue = (opencl_queue *)backend;
    cl_command_queue *side_queue = &queue->side_queues[copy->is_upload];
    cl_mem buffer = (cl_mem)copy->memory;
    cl_event after = copy->after.event, event;
    cl_int error = CL_SUCCESS;

    if (!*side_queue)
        *side_queue = cl.CreateCommandQueue(queue->context, queue->device, 0, &error);
    if (error != CL_SUCCESS)
        return opencl_status(error, "clCreateCommandQueue");
    error = copy->is_upload ? cl.EnqueueWriteBuffer(*side_queue, buffer, CL_FALSE, copy->offset, copy->size,
                                                    copy->host, 1, &after, &event)
                            : cl.EnqueueReadBuffer(*side_queue, buffer, CL_FALSE, copy->offset, copy->size,
                                                   copy->host, 1, &after, &event);
    if (error != CL_SUCCESS)
        return opencl_status(error, copy->is_upload ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer");
    error = cl.Flush(*side_queue);
    if (error == CL_SUCCESS) {
        done->event = event;
    } else {
        cl.Finish(*side_queue);
        cl.ReleaseEvent(event);
    }
    return opencl_status(error, "clFlush");
}

/* The mapping is only queued, as are all the copies that will use it. */
cl_int pin_memory(opencl_queue *queue, size_t size, pinned_memory *pinned)
{
    cl_int error = CL_SUCCESS;

    if (pinned->data)
        return error;

    cl_mem buffer =
        cl.CreateBuffer(queue->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size, NULL, &error);
    if (error != CL_SUCCESS)
        return error;
    void *data = cl.EnqueueMapBuffer(queue->queue, buffer, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0,
                                     NULL, NULL, &error);
    if (error == CL_SUCCESS)
        *pinned = (pinned_memory){(device_memory *)buffer, data};
    else
        opencl_release(&queue->base, (device_memory *)buffer);
    return error;
}

gpucl_status opencl_pin(backend *backend, size_t size, pinned_memory *out)
{
    gpucl_status status =
        opencl_status(pin_memory((opencl_queue *)backend, size, out), "pinning host memory");

    return status == GPUCL_OK ? opencl_finish(backend) : status;
}

void opencl_unpin(backend *backend, pinned_memory *pinned)
{
    if (!pinned->data)
        return;
    cl.EnqueueUnmapMemObject(((opencl_queue *)backend)->queue, (cl_mem)pinned->buffer, pinned->data, 0, NULL,
                             NULL);
    opencl_release(backend, pinned->buffer);
    *pinned = (pinned_memory){0};
}
