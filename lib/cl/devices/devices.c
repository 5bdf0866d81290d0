/* Finding the devices of all platforms, once for the process. */
#include "cl/devices/devices.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cl/devices/figures.h"
#include "cl/devices/omissions.h"
#include "os/affinity.h"
#include "os/process.h"
#include "os/stack.h"
#include "os/thread.h"

enum { MAX_PLATFORMS = 32, MAX_DEVICES = 64 };

/* POCL's first clGetDeviceIDs is not thread-safe: a second thread may be told that there is no device. */
static os_once discovery = OS_ONCE_INIT;
static atomic_bool is_discovered;
static gpucl_device devices[MAX_DEVICES];
static int device_count;
static const char *load_failure;
/* A child that is forked after a driver has started hangs in it. */
static bool has_started_driver;
static unsigned forks_at_start;

static int index_of(cl_device_id id)
{
    for (int i = 0; i < device_count; i++)
        if (devices[i].handle == id)
            return i;
    return -1;
}

/* The drivers of one CPU count its cores in different ways, and the schedules are tuned on POCL. */
static double merit_of(inquiry *inquiry, const gpucl_device *device)
{
    if (device->kind == GPUCL_DEVICE_CPU)
        return is_pocl(device) ? 2 : device->figures.has_fp64;
    return (double)device->figures.compute_units * ask_uint(inquiry, CL_DEVICE_MAX_CLOCK_FREQUENCY);
}

cl_int describe_opencl_device(cl_device_id id, gpucl_device *out)
{
    inquiry inquiry = {id, CL_SUCCESS};
    cl_ulong type = ask_ulong(&inquiry, CL_DEVICE_TYPE);
    cl_platform_id platform = NULL;

    *out = (gpucl_device){.index = index_of(id), .handle = id};
    out->kind = type & CL_DEVICE_TYPE_GPU   ? GPUCL_DEVICE_GPU
                : type & CL_DEVICE_TYPE_CPU ? GPUCL_DEVICE_CPU
                                            : GPUCL_DEVICE_ACCELERATOR;
    out->is_also_cpu = out->kind != GPUCL_DEVICE_CPU && (type & CL_DEVICE_TYPE_CPU);
    out->memory_bytes = (int64_t)ask_ulong(&inquiry, CL_DEVICE_GLOBAL_MEM_SIZE);
    out->largest_buffer = (int64_t)ask_ulong(&inquiry, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    ask(&inquiry, CL_DEVICE_NAME, out->name, sizeof out->name - 1);
    ask(&inquiry, CL_DRIVER_VERSION, out->driver, sizeof out->driver - 1);
    ask(&inquiry, CL_DEVICE_PLATFORM, &platform, sizeof platform);
    if (inquiry.error == CL_SUCCESS)
        inquiry.error =
            cl.GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof out->platform - 1, out->platform, NULL);
    out->figures = find_figures(&inquiry, out);
    out->merit = merit_of(&inquiry, out);
    return inquiry.error;
}

static bool names_pocl(const char *platform)
{
    return strcmp(platform, "Portable Computing Language") == 0;
}

bool is_pocl(const gpucl_device *device)
{
    return names_pocl(device->platform);
}

static void note_empty_platform(const char *name)
{
    char advice[512] = "";

    if (names_pocl(name))
        describe_pocl_cache(advice, sizeof advice);
    note_omission("the platform '%s' has no usable device%s%s", name, *advice ? ". " : "", advice);
}

static void add_device(cl_device_id id, const char *platform)
{
    gpucl_device *device = &devices[device_count];
    inquiry inquiry = {id, describe_opencl_device(id, device)};
    bool is_available = ask_uint(&inquiry, CL_DEVICE_AVAILABLE);
    bool has_compiler = ask_uint(&inquiry, CL_DEVICE_COMPILER_AVAILABLE);

    if (inquiry.error != CL_SUCCESS) {
        note_omission("a device of '%s' fails a query with OpenCL error %d", platform, inquiry.error);
        return;
    }
    device->index = device_count++;
    device->defect = !is_available   ? "is not available, says its driver"
                     : !has_compiler ? "has no compiler of OpenCL C"
                                     : NULL;
    if (device->defect)
        note_omission("%s %s", device->name, device->defect);
}

/* Two .icd files for one driver list its devices twice. */
static void add_devices_of(cl_platform_id platform)
{
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    char name[256] = "";

    cl.GetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    if (cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) != CL_SUCCESS)
        count = 0;
    if (count == 0)
        note_empty_platform(name);
    for (cl_uint i = 0; i < count && i < MAX_DEVICES && device_count < MAX_DEVICES; i++)
        if (index_of(ids[i]) < 0)
            add_device(ids[i], name);
}

/* Khronos's loader cuts this variable at its first colon, in place, so the host's children would lose
 * drivers. */
static cl_int list_platforms(cl_platform_id *platforms, cl_uint *count)
{
    char *drivers = getenv("OCL_ICD_FILENAMES");
    size_t length = drivers ? strlen(drivers) : 0;
    cl_int error = cl.GetPlatformIDs(MAX_PLATFORMS, platforms, count);

    for (size_t i = 0; i < length; i++)
        if (!drivers[i])
            drivers[i] = ':';
    return error;
}

static bool has_pocl_cpu(void)
{
    for (int i = 0; i < device_count; i++)
        if (is_pocl(&devices[i]) && devices[i].kind == GPUCL_DEVICE_CPU)
            return true;
    return false;
}

static void discover(void)
{
    const char *pocl_cache = getenv("POCL_CACHE_DIR");
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    signal_handlers handlers;

    driver_start_begin(&handlers);
    thread_name own_name = begin_starting_workers();
    load_failure = pocl_cache && !*pocl_cache ? "POCL_CACHE_DIR is set but empty, which makes POCL abort"
                                              : opencl_load();
    if (load_failure || list_platforms(platforms, &count) != CL_SUCCESS)
        count = 0;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
        add_devices_of(platforms[i]);
    end_starting_workers(&own_name);
    driver_start_end(&handlers);
    if (has_pocl_cpu() && !getenv("POCL_AFFINITY"))
        bind_workers();
    has_started_driver = count > 0;
    forks_at_start = fork_count();
    is_discovered = true;
}

static gpucl_status discover_once(void *unused)
{
    (void)unused;
    run_once(&discovery, discover);
    return GPUCL_OK;
}

static const char *why_unusable(void)
{
    if (!is_discovered && call_with_large_stack(discover_once, NULL) != GPUCL_OK)
        return "this thread's stack is too small to load OpenCL on, and no thread with a larger one can "
               "start";
    if (has_started_driver && forks_at_start != fork_count())
        return "OpenCL was started before fork(), and does not work in the child";
    return load_failure;
}

gpucl_status opencl_require(void)
{
    const char *reason = why_unusable();

    return reason ? FAIL(GPUCL_ERROR_NO_DEVICE, "%s", reason) : GPUCL_OK;
}

const gpucl_device *opencl_devices(int *count)
{
    *count = why_unusable() ? 0 : device_count;
    return devices;
}

static void diagnose(void)
{
    signal_handlers handlers;

    driver_start_begin(&handlers);
    note_failed_drivers();
    driver_start_end(&handlers);
    if (device_count == 0 && !*noted_omissions())
        note_omission("no OpenCL driver (ICD) is installed, such as POCL");
}

static gpucl_status diagnose_once(void *unused)
{
    static os_once diagnosis = OS_ONCE_INIT;

    (void)unused;
    run_once(&diagnosis, diagnose);
    return GPUCL_OK;
}

const char *opencl_omissions(void)
{
    const char *reason = why_unusable();

    if (reason)
        return reason;
    return call_with_large_stack(diagnose_once, NULL) == GPUCL_OK ? noted_omissions()
                                                                  : "no thread can start to ask the drivers";
}
