#include "cl/loader.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "os/system.h"

struct opencl_functions cl;

const char *opencl_load(void)
{
    /* An OpenCL that the program has linked or preloaded comes first: it may share its objects with us. */
    void *library = RTLD_DEFAULT;

    if (!dlsym(library, "clGetPlatformIDs")) {
        library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
        if (!library)
            return "the OpenCL library, libOpenCL.so.1, is not installed";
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
        void *address = dlsym(library, functions[i].name);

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

gpucl_status opencl_wait_status(cl_int error, const char *call)
{
    if (error == CL_SUCCESS)
        return GPUCL_OK;
    return FAIL(GPUCL_ERROR_LOST, "the context is lost: %s failed with OpenCL error %d%s", call, error,
                error_name(error));
}

void save_signal_handlers(signal_handlers *saved)
{
    for (size_t i = 1; i < sizeof saved->actions / sizeof *saved->actions; i++)
        sigaction((int)i, NULL, &saved->actions[i]);
}

/* Another of the host's threads may set a handler meanwhile, and that one must stay. */
static bool is_drivers_handler(const struct sigaction *action)
{
    static const char *const culprits[] = {"pocl", "LLVM", "clang", "oclgrind"};
    void *address;
    Dl_info owner;

    memcpy(&address, &action->sa_handler, sizeof address);
    if (!dladdr(address, &owner) || !owner.dli_fname)
        return false;

    const char *slash = strrchr(owner.dli_fname, '/'), *file = slash ? slash + 1 : owner.dli_fname;
    for (size_t i = 0; i < sizeof culprits / sizeof *culprits; i++)
        if (strncmp(file, "lib", 3) == 0 && strstr(file, culprits[i]))
            return true;
    return false;
}

void restore_signal_handlers(const signal_handlers *saved)
{
    for (size_t i = 1; i < sizeof saved->actions / sizeof *saved->actions; i++) {
        struct sigaction now;

        if (sigaction((int)i, NULL, &now) == 0 && now.sa_handler != saved->actions[i].sa_handler &&
            is_drivers_handler(&now))
            sigaction((int)i, &saved->actions[i], NULL);
    }
}

void describe_pocl_cache(char *out, size_t size)
{
    const char *own = environment_text("POCL_CACHE_DIR"), *shared = environment_text("XDG_CACHE_HOME");
    const char *home = environment_text("HOME");
    const char *base = own ? own : shared ? shared : home ? home : "/tmp";
    const char *rest = own ? "" : shared || !home ? "/pocl" : "/.cache/pocl";

    snprintf(out, size, "POCL must be able to write its cache, %s%s; POCL_CACHE_DIR moves it", base, rest);
}
