#include "cl/launch/warm_up.h"

#include <stdlib.h>

#include "base/hash.h"
#include "cl/memory/read_only.h"

/* POCL keeps one version of a kernel for grids of fewer work-items than this, and one for the rest. */
enum { LARGE_GRID = 65535 };

/* Every buffer is NULL and every number 0, except for the first group, which tells the kernel to return. */
static cl_int set_idle_arguments(opencl_queue *queue, cl_kernel kernel, const plan_launch *launch,
                                 cl_mem *packed_copy)
{
    static const union {
        cl_mem buffer;
        cl_double number;
    } zero;
    cl_long *packed = calloc(launch->packed_count, sizeof *packed);
    cl_int error = packed ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;

    for (size_t i = 0; i < launch->parameter_count && error == CL_SUCCESS; i++) {
        const plan_parameter *parameter = &launch->parameters[i];
        bool is_number = parameter->kind == PARAMETER_SCALAR || parameter->kind == PARAMETER_SIZE;

        if (parameter->kind == PARAMETER_FIRST_GROUP)
            packed[parameter->position] = -1;
        else if (!parameter->is_packed)
            error = cl.SetKernelArg(kernel, (cl_uint)parameter->position,
                                    is_number ? element_size(parameter->type) : sizeof(cl_mem), &zero);
    }
    if (error == CL_SUCCESS)
        error = set_packed_argument(queue, kernel, launch, packed, packed_copy);
    free(packed);
    return error;
}

/* The context's own queue may be long, or held up by other OpenCL code that shares it. */
static cl_int launch_on_new_queue(opencl_queue *queue, cl_kernel kernel, size_t global, size_t local)
{
    cl_int error;
    cl_command_queue aside = cl.CreateCommandQueue(queue->context, queue->device, 0, &error);

    if (error != CL_SUCCESS)
        return error;
    error = cl.EnqueueNDRangeKernel(aside, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
    /* A second try, so that the driver is not left compiling after a failure. */
    if (error == CL_SUCCESS && cl.Finish(aside) != CL_SUCCESS)
        error = cl.Finish(aside);
    cl.ReleaseCommandQueue(aside);
    return error;
}

static gpucl_status launch_idle(opencl_queue *queue, cl_program program, const plan_launch *launch,
                                bool is_large)
{
    size_t local = (size_t)launch->group_size, groups = is_large ? LARGE_GRID / local + 1 : 1;
    cl_int error;
    cl_kernel kernel = cl.CreateKernel(program, launch->kernel_name, &error);

    if (error != CL_SUCCESS)
        return opencl_status(error, "clCreateKernel");
    cl_mem packed_copy = NULL;
    error = set_idle_arguments(queue, kernel, launch, &packed_copy);
    if (error == CL_SUCCESS)
        error = launch_on_new_queue(queue, kernel, groups * local, local);
    cl.ReleaseKernel(kernel);
    release_read_only(packed_copy);
    return opencl_launch_status(error, queue->base.device.name);
}

gpucl_status warm_up_launch(opencl_queue *queue, built_program *program, const plan_launch *launch,
                            int64_t group_count)
{
    const gpucl_device *device = &queue->base.device;
    bool is_large = group_count * launch->group_size >= LARGE_GRID;
    uint64_t version = hash_string(is_large, launch->kernel_name);

    if (!is_pocl(device) || device->figures.kind != DEVICE_CPU)
        return GPUCL_OK;
    for (size_t i = 0; i < program->warm_count; i++)
        if (program->warm_versions[i] == version)
            return GPUCL_OK;

    uint64_t *longer = realloc(program->warm_versions, (program->warm_count + 1) * sizeof *longer);
    if (!longer)
        return FAIL_NO_MEMORY();
    program->warm_versions = longer;

    gpucl_status status = launch_idle(queue, program->handle, launch, is_large);
    if (status == GPUCL_OK)
        program->warm_versions[program->warm_count++] = version;
    return status;
}
