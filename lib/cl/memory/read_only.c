#include "cl/memory/read_only.h"

cl_int create_read_only(opencl_queue *queue, const void *data, size_t size, cl_mem *out)
{
    cl_int error;

    *out =
        cl.CreateBuffer(queue->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, size, (void *)data, &error);
    return error;
}

void release_read_only(cl_mem buffer)
{
    if (buffer)
        cl.ReleaseMemObject(buffer);
}

cl_int set_packed_argument(opencl_queue *queue, cl_kernel kernel, const plan_launch *launch,
                           const cl_long *packed, cl_mem *copy)
{
    size_t size = launch->packed_count * sizeof *packed;

    if (!launch->packs_in_memory)
        return cl.SetKernelArg(kernel, 0, size, packed);
    release_read_only(*copy);
    cl_int error = create_read_only(queue, packed, size, copy);
    return error == CL_SUCCESS ? cl.SetKernelArg(kernel, 0, sizeof(cl_mem), copy) : error;
}
