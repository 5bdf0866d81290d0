/* The failure records, which lie side by side in one buffer. */
#include "cl/queue.h"

static const size_t record_size = sizeof(failure_record);

static gpucl_status create_records(opencl_queue *queue)
{
    static failure_record clear[RECORD_COUNT];
    cl_int error;
    cl_mem buffer = cl.CreateBuffer(queue->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof clear,
                                    clear, &error);

    if (error == CL_SUCCESS)
        queue->records = buffer;
    return opencl_status(error, "clCreateBuffer");
}

/* To be called before anything that uses the records is queued. */
gpucl_status opencl_ready_records(opencl_queue *queue)
{
    static const cl_int zero;

    if (!queue->records)
        return create_records(queue);
    for (size_t i = 0; queue->has_stale_records && i < RECORD_COUNT; i++) {
        cl_int error = queue->is_record_stale[i]
                           ? cl.EnqueueFillBuffer(queue->queue, queue->records, &zero, sizeof zero,
                                                  i * record_size, record_size, 0, NULL, NULL)
                           : CL_SUCCESS;

        if (error != CL_SUCCESS)
            return opencl_status(error, "clEnqueueFillBuffer");
        queue->is_record_stale[i] = false;
    }
    queue->has_stale_records = false;
    return GPUCL_OK;
}

/* The copy is pinned, because NVIDIA's driver blocks in a read to other memory. */
gpucl_status opencl_fetch_records(backend *backend, int first, int count, const failure_record **all)
{
    opencl_queue *queue = (opencl_queue *)backend;
    gpucl_status status = opencl_ready_records(queue);

    if (status == GPUCL_OK)
        status = opencl_status(pin_memory(queue, RECORD_COUNT * record_size, &queue->fetched_records),
                               "pinning host memory");
    if (status != GPUCL_OK)
        return status;

    failure_record *copy = queue->fetched_records.data;
    *all = copy;
    return opencl_read_later(backend, (device_memory *)queue->records, (size_t)first * record_size,
                             copy + first, (size_t)count * record_size);
}

/* The clearing can fail, so it is left to the next call that can report that. */
void opencl_clear_record(backend *backend, int record)
{
    opencl_queue *queue = (opencl_queue *)backend;

    queue->is_record_stale[record] = queue->has_stale_records = true;
}
