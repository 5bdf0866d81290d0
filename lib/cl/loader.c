#include "cl/loader.h"

#include <stdio.h>
#include <string.h>

#include "os/dynamic_library.h"
#include "os/float_environment.h"
#include "os/process.h"
#include "os/stack.h"

#if defined(_WIN32)
#define LOADER "OpenCL.dll"
#elif defined(__APPLE__)
#define LOADER "/System/Library/Frameworks/OpenCL.framework/OpenCL"
#else
#define LOADER "libOpenCL.so.1"
#endif

struct opencl_functions cl;

const char *opencl_load(void)
{
    static char reason[1024];
    /* An OpenCL that the program has linked or preloaded comes first: it may share its objects with us. */
    dynamic_library *library = NULL;

    if (!dynamic_library_find(library, "clGetPlatformIDs")) {
        library = dynamic_library_open(LOADER);
        if (!library) {
            snprintf(reason, sizeof reason, "the OpenCL library, " LOADER ", does not load: %s",
                     dynamic_library_error());
            return reason;
        }
    }

    static const struct {
        const char *name;
        void *entry;
    } functions[] = {
#define X(name) {"cl" #name, &cl.name},
        OPENCL_FUNCTIONS(X)
#undef X
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        void *address = dynamic_library_find(library, functions[i].name);

        if (!address)
            return "the OpenCL library is older than OpenCL 1.2";
        memcpy(functions[i].entry, &address, sizeof address);
    }
    return NULL;
}

static const char *error_name(cl_int error)
{
    switch (error) {
    case CL_DEVICE_NOT_AVAILABLE: return ", CL_DEVICE_NOT_AVAILABLE";
    case CL_COMPILER_NOT_AVAILABLE: return ", CL_COMPILER_NOT_AVAILABLE";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return ", out of device memory";
    case CL_OUT_OF_RESOURCES: return ", CL_OUT_OF_RESOURCES";
    case CL_OUT_OF_HOST_MEMORY: return ", out of host memory";
    case CL_INVALID_COMMAND_QUEUE: return ", CL_INVALID_COMMAND_QUEUE";
    case CL_INVALID_MEM_OBJECT: return ", CL_INVALID_MEM_OBJECT";
    case CL_INVALID_WORK_GROUP_SIZE: return ", CL_INVALID_WORK_GROUP_SIZE";
    default: return "";
    }
}

gpucl_status opencl_status(cl_int error, const char *call)
{
    if (error == CL_SUCCESS)
        return GPUCL_OK;
    set_message("%s failed with OpenCL error %d%s", call, error, error_name(error));
    return error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY ? GPUCL_ERROR_MEMORY
                                                                                       : GPUCL_ERROR_DRIVER;
}

gpucl_status opencl_launch_status(cl_int error, const char *device_name)
{
    if (error == CL_OUT_OF_RESOURCES || error == CL_INVALID_WORK_GROUP_SIZE ||
        error == CL_INVALID_WORK_ITEM_SIZE)
        return FAIL(GPUCL_ERROR_INTERNAL, "%s refuses to launch gpucl's schedule, with OpenCL error %d",
                    device_name, error);
    return opencl_status(error, "clEnqueueNDRangeKernel");
}

gpucl_status opencl_wait_status(cl_int error, const char *call)
{
    if (error == CL_SUCCESS)
        return GPUCL_OK;
    return FAIL(GPUCL_ERROR_LOST, "the context is lost: %s failed with OpenCL error %d%s", call, error,
                error_name(error));
}

/* POCL and LLVM install handlers for most signals when they start, and the host's are never called again.
 * POCL's threads take the default stack, and both compile kernels and keep local arrays on it. */
void driver_start_begin(signal_handlers *saved)
{
    save_signal_handlers(saved);
    default_stack_raise();
    float_environment_enter();
}

void driver_start_end(const signal_handlers *saved)
{
    float_environment_leave();
    default_stack_restore();
    restore_signal_handlers(saved);
}

void describe_pocl_cache(char *out, size_t size)
{
    const char *own = environment_text("POCL_CACHE_DIR"), *shared = environment_text("XDG_CACHE_HOME");
    const char *home = environment_text("HOME");
    const char *base = own ? own : shared ? shared : home ? home : "/tmp";
    const char *rest = own ? "" : shared || !home ? "/pocl" : "/.cache/pocl";

    snprintf(out, size, "POCL must be able to write its cache, %s%s; POCL_CACHE_DIR moves it", base, rest);
}
