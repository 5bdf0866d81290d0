/* OpenCL's entry points, found at run time, so that one binary also starts where there is no OpenCL. */
#ifndef GPUCL_CL_LOADER_H
#define GPUCL_CL_LOADER_H

#include <gpucl/opencl.h>

#include "base/error.h"
#include "os/signals.h"

/* clang-format off */
#define OPENCL_FUNCTIONS(X)                                                                                  \
    X(BuildProgram) X(CreateBuffer) X(CreateCommandQueue) X(CreateContext) X(CreateKernel)                   \
    X(CreateProgramWithBinary) X(CreateProgramWithSource) X(CreateSubDevices) X(EnqueueFillBuffer)           \
    X(EnqueueMapBuffer) X(EnqueueMarkerWithWaitList) X(EnqueueNDRangeKernel) X(EnqueueReadBuffer)            \
    X(EnqueueUnmapMemObject) X(EnqueueWriteBuffer) X(Finish) X(Flush) X(GetCommandQueueInfo)                 \
    X(GetDeviceIDs) X(GetDeviceInfo) X(GetEventInfo) X(GetEventProfilingInfo) X(GetKernelWorkGroupInfo)      \
    X(GetMemObjectInfo) X(GetPlatformIDs) X(GetPlatformInfo) X(GetProgramBuildInfo) X(GetProgramInfo)        \
    X(ReleaseCommandQueue) X(ReleaseContext) X(ReleaseEvent) X(ReleaseKernel)                                \
    X(ReleaseMemObject) X(ReleaseProgram) X(RetainCommandQueue) X(RetainContext) X(RetainMemObject)          \
    X(SetKernelArg) X(WaitForEvents)
/* clang-format on */

/* cl.Finish is clFinish, and so on. Tests put shims here. */
extern struct opencl_functions {
#define X(name) __typeof__(cl##name) *(name);
    OPENCL_FUNCTIONS(X)
#undef X
} cl;

/* Fills in `cl`. Returns NULL, or why it cannot. It is called once, by discovery. */
const char *opencl_load(void);

/* The status for what `call` returned, with a message if it failed. */
gpucl_status opencl_status(cl_int error, const char *call);

/* The same for a launch. GPUCL_ERROR_INTERNAL means that the device refuses this schedule. */
gpucl_status opencl_launch_status(cl_int error, const char *device_name);

/* The same for a call that waits. If one fails, nothing more is known of the queue: the context is lost. */
gpucl_status opencl_wait_status(cl_int error, const char *call);

/* Any call that may start a driver, its threads or its compiler goes between these two. They keep the host's
 * signal handlers, and give the driver's threads a large stack and the default floating-point environment. */
void driver_start_begin(signal_handlers *saved);
void driver_start_end(const signal_handlers *saved);

/* A sentence that names POCL's cache directory, for the failures that POCL gives no cause for. */
void describe_pocl_cache(char *out, size_t size);

#endif
