/* Launches of the library's own kernels, which come with no plan. */
#include <stdlib.h>
#include <string.h>

#include "cl/launch/program.h"
#include "os/clock.h"
#include "os/stack.h"

typedef struct build_job {
    opencl_queue *queue;
    const program_text *text;
    double *statistics;
    built_program **out;
} build_job;

static gpucl_status build_and_save(void *argument)
{
    const build_job *job = argument;
    signal_handlers handlers;

    driver_start_begin(&handlers);
    gpucl_status status = program_acquire(job->queue, job->text, job->statistics, job->out);
    if (status == GPUCL_OK)
        program_save(job->queue, *job->out);
    driver_start_end(&handlers);
    return status;
}

static gpucl_status acquire(opencl_queue *queue, const own_kernel *kernel, double *statistics,
                            built_program **out)
{
    program_text text = {.source = kernel->source, .options = kernel->options};

    if (program_find(queue, &text))
        return program_acquire(queue, &text, statistics, out);

    double start = monotonic_seconds();
    gpucl_status status = call_with_large_stack(build_and_save, &(build_job){queue, &text, statistics, out});
    statistics[GPUCL_BUILD_SECONDS] += monotonic_seconds() - start;
    return status;
}

static cl_kernel find_kernel(built_program *program, const char *name)
{
    CHAIN_EACH (node, &program->kernels)
        if (strcmp(CHAIN_ITEM(node, kept_kernel)->name, name) == 0)
            return CHAIN_ITEM(node, kept_kernel)->handle;
    return NULL;
}

static gpucl_status create_kernel(opencl_queue *queue, built_program *program, const own_kernel *kernel,
                                  cl_kernel *out)
{
    size_t name_size = strlen(kernel->name) + 1;
    cl_int error;

    *out = cl.CreateKernel(program->handle, kernel->name, &error);
    if (error != CL_SUCCESS)
        return opencl_status(error, "clCreateKernel");

    kept_kernel *kept = malloc(sizeof *kept + name_size);
    gpucl_status status = kept ? opencl_check_limits(queue, *out, kernel->group_size) : FAIL_NO_MEMORY();
    if (status != GPUCL_OK) {
        cl.ReleaseKernel(*out);
        free(kept);
        return status;
    }
    kept->handle = *out;
    memcpy(kept->name, kernel->name, name_size);
    chain_append(&program->kernels, &kept->link);
    return GPUCL_OK;
}

static cl_int set_argument(cl_kernel kernel, cl_uint position, const own_argument *argument)
{
    switch (argument->kind) {
    case ARGUMENT_MEMORY: return cl.SetKernelArg(kernel, position, sizeof(cl_mem), &argument->memory);
    case ARGUMENT_LONG: return cl.SetKernelArg(kernel, position, sizeof(cl_long), &argument->number);
    case ARGUMENT_BYTES: break;
    }
    return cl.SetKernelArg(kernel, position, argument->size, argument->bytes);
}

gpucl_status opencl_launch_own(backend *backend, const own_kernel *kernel, int64_t group_count,
                               const own_argument *arguments, size_t argument_count, double *statistics)
{
    opencl_queue *queue = (opencl_queue *)backend;
    built_program *program;
    signal_handlers handlers;
    gpucl_status status = acquire(queue, kernel, statistics, &program);

    if (status != GPUCL_OK)
        return status;

    cl_kernel handle = find_kernel(program, kernel->name);
    bool is_first = !handle;
    if (is_first) {
        driver_start_begin(&handlers);
        status = create_kernel(queue, program, kernel, &handle);
    }
    for (cl_uint i = 0; status == GPUCL_OK && i < argument_count; i++)
        status = opencl_status(set_argument(handle, i, &arguments[i]), "clSetKernelArg");
    if (status == GPUCL_OK)
        status = opencl_enqueue(queue, handle, group_count, kernel->group_size, statistics);
    if (is_first)
        driver_start_end(&handlers);
    program_release(queue, program);
    return status;
}
