#include "api/shims.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "cl/loader.h"

tripwire host_calls, opencl_calls;
bool hide_opencl_library;
int launches_to_refuse, builds_to_refuse;

void tripwire_set(tripwire *wire, long failing_call)
{
    wire->calls = 0;
    wire->failing_call = failing_call;
}

bool tripwire_has_tripped(const tripwire *wire)
{
    return wire->failing_call && wire->calls >= wire->failing_call;
}

static bool trips(tripwire *wire)
{
    return ++wire->calls == wire->failing_call;
}

static void *counted(tripwire *wire, void *made)
{
    wire->live += made != NULL;
    return made;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these take types and lists of parameters */
#define WRAP(result, name, parameters)                                                                       \
    result __real_##name parameters;                                                                         \
    result __wrap_##name parameters;                                                                         \
    result __wrap_##name parameters

#define WRAP_ALLOCATOR(name, parameters, arguments)                                                          \
    WRAP(void *, name, parameters)                                                                           \
    {                                                                                                        \
        return trips(&host_calls) ? NULL : counted(&host_calls, __real_##name arguments);                    \
    }

/* A call that returns an error code. It makes an event if `event` is not NULL. */
#define SHIM_CALL(name, event, parameters, arguments)                                                        \
    static cl_int shim_##name parameters                                                                     \
    {                                                                                                        \
        cl_int result = trips(&opencl_calls) ? CL_OUT_OF_HOST_MEMORY : driver.name arguments;                \
        if (result == CL_SUCCESS)                                                                            \
            counted(&opencl_calls, event);                                                                   \
        return result;                                                                                       \
    }

#define SHIM_CREATE(type, name, parameters, arguments)                                                       \
    static type shim_##name parameters                                                                       \
    {                                                                                                        \
        *error = CL_OUT_OF_HOST_MEMORY;                                                                      \
        return trips(&opencl_calls) ? NULL : counted(&opencl_calls, driver.name arguments);                  \
    }

#define SHIM_COUNT(name, type, change)                                                                       \
    static cl_int shim_##name(type object)                                                                   \
    {                                                                                                        \
        opencl_calls.live += change;                                                                         \
        return driver.name(object);                                                                          \
    }

#define SHIM_QUERY(name, type)                                                                               \
    SHIM_CALL(name, NULL, (type object, cl_uint what, size_t size, void *answer, size_t *length),            \
              (object, what, size, answer, length))

#define SHIM_DEVICE_QUERY(name, type)                                                                        \
    SHIM_CALL(name, NULL,                                                                                    \
              (type object, cl_device_id device, cl_uint what, size_t size, void *answer, size_t *length),   \
              (object, device, what, size, answer, length))
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP_ALLOCATOR(malloc, (size_t size), (size))
WRAP_ALLOCATOR(calloc, (size_t count, size_t size), (count, size))
WRAP_ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP_ALLOCATOR(strdup, (const char *text), (text))
WRAP_ALLOCATOR(strndup, (const char *text, size_t length), (text, length))

WRAP(void *, realloc, (void *memory, size_t size))
{
    void *moved = trips(&host_calls) ? NULL : __real_realloc(memory, size);

    return memory ? moved : counted(&host_calls, moved);
}

WRAP(void, free, (void *memory))
{
    host_calls.live -= memory != NULL;
    __real_free(memory);
}

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *settings, void *(*body)(void *), void *data))
{
    return trips(&host_calls) ? EAGAIN : __real_pthread_create(thread, settings, body, data);
}

WRAP(void *, dlopen, (const char *file, int flags))
{
    return hide_opencl_library ? NULL : __real_dlopen(file, flags);
}

static struct opencl_functions driver;

#define WAIT_PARAMETERS cl_uint count, const cl_event *list, cl_event *event
#define WAIT_ARGUMENTS count, list, event

/* clang-format off */
SHIM_CALL(BuildProgram, NULL, (cl_program program, cl_uint count, const cl_device_id *devices, const char
    *options, void (*notify)(cl_program, void *), void *data), (program, count, devices, options, notify,
    data))
SHIM_CALL(EnqueueFillBuffer, event, (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t
    length, size_t offset, size_t size, WAIT_PARAMETERS), (queue, buffer, pattern, length, offset, size,
    WAIT_ARGUMENTS))
SHIM_CALL(EnqueueMarkerWithWaitList, event, (cl_command_queue queue, WAIT_PARAMETERS), (queue,
    WAIT_ARGUMENTS))
SHIM_CALL(EnqueueNDRangeKernel, event, (cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t
    *offset, const size_t *global, const size_t *local, WAIT_PARAMETERS), (queue, kernel, rank, offset,
    global, local, WAIT_ARGUMENTS))
SHIM_CALL(EnqueueReadBuffer, event, (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
    size_t size, void *data, WAIT_PARAMETERS), (queue, buffer, blocks, offset, size, data, WAIT_ARGUMENTS))
SHIM_CALL(EnqueueWriteBuffer, event, (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
    size_t size, const void *data, WAIT_PARAMETERS), (queue, buffer, blocks, offset, size, data,
    WAIT_ARGUMENTS))
SHIM_CALL(EnqueueUnmapMemObject, event, (cl_command_queue queue, cl_mem buffer, void *data,
    WAIT_PARAMETERS), (queue, buffer, data, WAIT_ARGUMENTS))
SHIM_CALL(Finish, NULL, (cl_command_queue queue), (queue))
SHIM_CALL(Flush, NULL, (cl_command_queue queue), (queue))
SHIM_CALL(SetKernelArg, NULL, (cl_kernel kernel, cl_uint index, size_t size, const void *value), (kernel,
    index, size, value))
SHIM_CALL(WaitForEvents, NULL, (cl_uint count, const cl_event *events), (count, events))
SHIM_CREATE(cl_mem, CreateBuffer, (cl_context context, cl_mem_flags flags, size_t size, void *data, cl_int
    *error), (context, flags, size, data, error))
SHIM_CREATE(cl_command_queue, CreateCommandQueue, (cl_context context, cl_device_id device,
    cl_command_queue_properties properties, cl_int *error), (context, device, properties, error))
SHIM_CREATE(cl_context, CreateContext, (const cl_context_properties *properties, cl_uint count, const
    cl_device_id *devices, void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int
    *error), (properties, count, devices, notify, data, error))
SHIM_CREATE(cl_kernel, CreateKernel, (cl_program program, const char *name, cl_int *error), (program, name,
    error))
SHIM_CREATE(cl_program, CreateProgramWithBinary, (cl_context context, cl_uint count, const cl_device_id
    *devices, const size_t *sizes, const unsigned char **binaries, cl_int *statuses, cl_int *error),
    (context, count, devices, sizes, binaries, statuses, error))
SHIM_CREATE(cl_program, CreateProgramWithSource, (cl_context context, cl_uint count, const char **texts,
    const size_t *sizes, cl_int *error), (context, count, texts, sizes, error))
SHIM_QUERY(GetDeviceInfo, cl_device_id)
SHIM_QUERY(GetEventInfo, cl_event)
SHIM_QUERY(GetEventProfilingInfo, cl_event)
SHIM_QUERY(GetProgramInfo, cl_program)
SHIM_QUERY(GetMemObjectInfo, cl_mem)
SHIM_QUERY(GetCommandQueueInfo, cl_command_queue)
SHIM_DEVICE_QUERY(GetKernelWorkGroupInfo, cl_kernel)
SHIM_DEVICE_QUERY(GetProgramBuildInfo, cl_program)
SHIM_COUNT(ReleaseCommandQueue, cl_command_queue, -1)
SHIM_COUNT(RetainCommandQueue, cl_command_queue, 1)
SHIM_COUNT(ReleaseContext, cl_context, -1)
SHIM_COUNT(RetainContext, cl_context, 1)
SHIM_COUNT(ReleaseMemObject, cl_mem, -1)
SHIM_COUNT(RetainMemObject, cl_mem, 1)
SHIM_COUNT(ReleaseEvent, cl_event, -1)
SHIM_COUNT(ReleaseKernel, cl_kernel, -1)
SHIM_COUNT(ReleaseProgram, cl_program, -1)
/* clang-format on */

static void *shim_EnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                                   size_t offset, size_t size, WAIT_PARAMETERS, cl_int *error)
{
    *error = CL_OUT_OF_HOST_MEMORY;
    return trips(&opencl_calls)
               ? NULL
               : driver.EnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, WAIT_ARGUMENTS, error);
}

static cl_int launch_or_refuse(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                               const size_t *global, const size_t *local, WAIT_PARAMETERS)
{
    if (launches_to_refuse == 0)
        return shim_EnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, WAIT_ARGUMENTS);
    launches_to_refuse--;
    return CL_OUT_OF_RESOURCES;
}

static cl_int build_or_refuse(cl_program program, cl_uint count, const cl_device_id *devices,
                              const char *options, void (*notify)(cl_program, void *), void *data)
{
    if (builds_to_refuse == 0)
        return shim_BuildProgram(program, count, devices, options, notify, data);
    builds_to_refuse--;
    return CL_BUILD_PROGRAM_FAILURE;
}

void shim_opencl(void)
{
    gpucl_device_count(); /* loads OpenCL */
    driver = cl;
    cl.EnqueueNDRangeKernel = launch_or_refuse;
    cl.BuildProgram = build_or_refuse;
    cl.CreateBuffer = shim_CreateBuffer;
    cl.CreateCommandQueue = shim_CreateCommandQueue;
    cl.CreateContext = shim_CreateContext;
    cl.CreateKernel = shim_CreateKernel;
    cl.CreateProgramWithBinary = shim_CreateProgramWithBinary;
    cl.CreateProgramWithSource = shim_CreateProgramWithSource;
    cl.EnqueueFillBuffer = shim_EnqueueFillBuffer;
    cl.EnqueueMapBuffer = shim_EnqueueMapBuffer;
    cl.EnqueueMarkerWithWaitList = shim_EnqueueMarkerWithWaitList;
    cl.EnqueueReadBuffer = shim_EnqueueReadBuffer;
    cl.EnqueueUnmapMemObject = shim_EnqueueUnmapMemObject;
    cl.EnqueueWriteBuffer = shim_EnqueueWriteBuffer;
    cl.Finish = shim_Finish;
    cl.Flush = shim_Flush;
    cl.GetCommandQueueInfo = shim_GetCommandQueueInfo;
    cl.GetDeviceInfo = shim_GetDeviceInfo;
    cl.GetEventInfo = shim_GetEventInfo;
    cl.GetEventProfilingInfo = shim_GetEventProfilingInfo;
    cl.GetKernelWorkGroupInfo = shim_GetKernelWorkGroupInfo;
    cl.GetMemObjectInfo = shim_GetMemObjectInfo;
    cl.GetProgramBuildInfo = shim_GetProgramBuildInfo;
    cl.GetProgramInfo = shim_GetProgramInfo;
    cl.ReleaseCommandQueue = shim_ReleaseCommandQueue;
    cl.ReleaseContext = shim_ReleaseContext;
    cl.ReleaseEvent = shim_ReleaseEvent;
    cl.ReleaseKernel = shim_ReleaseKernel;
    cl.ReleaseMemObject = shim_ReleaseMemObject;
    cl.ReleaseProgram = shim_ReleaseProgram;
    cl.RetainCommandQueue = shim_RetainCommandQueue;
    cl.RetainContext = shim_RetainContext;
    cl.RetainMemObject = shim_RetainMemObject;
    cl.SetKernelArg = shim_SetKernelArg;
    cl.WaitForEvents = shim_WaitForEvents;
}
