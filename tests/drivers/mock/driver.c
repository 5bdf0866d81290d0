/* An OpenCL driver whose devices open and do no work. MOCK_DEVICES lists them, three characters each: a
 * letter for the platform, one for the kind, and a digit for the compute units. "Ag4Bi9" is a card on
 * platform A and an integrated GPU on B. The other kinds are c for a CPU, and u and n for a card that is
 * unavailable or has no compiler. Like some real drivers, it takes signals whenever it starts something. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 8 };

typedef struct object {
    const cl_icd_dispatch *dispatch;
    char name[4];
    struct object *platform;
} object;

static object platforms[MOST], devices[MOST];
static cl_uint platform_count, device_count;

static void swallow_signal(int number)
{
    (void)number;
}

void mock_take_signals(void);
void mock_take_signals(void)
{
    signal(SIGUSR1, swallow_signal);
    signal(SIGTERM, swallow_signal);
    signal(SIGRTMIN + 1, swallow_signal);
}

static cl_int answer(const void *value, size_t size, size_t room, void *out, size_t *length)
{
    if (length)
        *length = size;
    if (out)
        memcpy(out, value, size < room ? size : room);
    return CL_SUCCESS;
}

static cl_int describe_platform(cl_platform_id id, cl_platform_info what, size_t room, void *out,
                                size_t *length)
{
    const char *text = what == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                       : what == CL_PLATFORM_VERSION  ? "OpenCL 1.2 mock"
                                                      : ((object *)id)->name;

    return answer(text, strlen(text) + 1, room, out, length);
}

static cl_device_type type_of(const object *device)
{
    return device->name[1] == 'c' ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
}

static cl_ulong number_for(const object *device, cl_device_info what)
{
    switch (what) {
    case CL_DEVICE_TYPE: return type_of(device);
    case CL_DEVICE_PLATFORM: return (uintptr_t)device->platform;
    case CL_DEVICE_AVAILABLE: return device->name[1] != 'u';
    case CL_DEVICE_COMPILER_AVAILABLE: return device->name[1] != 'n';
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return device->name[1] == 'i' || device->name[1] == 'c';
    case CL_DEVICE_MAX_COMPUTE_UNITS: return (cl_ulong)(device->name[2] - '0');
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return device->name[1] == 'i' ? 3000 : 1000;
    default: return 0;
    }
}

/* A number is cut to the room for it, which suits a little-endian host. */
static cl_int describe_device(cl_device_id id, cl_device_info what, size_t room, void *out, size_t *length)
{
    const object *device = (object *)id;
    cl_ulong number = number_for(device, what);

    return what == CL_DEVICE_NAME ? answer(device->name, sizeof device->name, room, out, length)
                                  : answer(&number, sizeof number, room, out, length);
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *out,
                           cl_uint *count)
{
    cl_uint found = 0;

    mock_take_signals();
    for (cl_uint i = 0; i < device_count; i++) {
        if (devices[i].platform != (object *)platform || !(type & type_of(&devices[i])))
            continue;
        if (found < room)
            out[found] = (cl_device_id)&devices[i];
        found++;
    }
    if (count)
        *count = found;
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

/* A device stands for its own context and queue. */
static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *ids,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data,
                                 cl_int *error)
{
    (void)properties, (void)count, (void)notify, (void)data;
    mock_take_signals();
    *error = CL_SUCCESS;
    return (cl_context)ids[0];
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *error)
{
    (void)context, (void)properties;
    *error = CL_SUCCESS;
    return (cl_command_queue)device;
}

static cl_int accept_context(cl_context context)
{
    (void)context;
    return CL_SUCCESS;
}

static cl_int accept_queue(cl_command_queue queue)
{
    (void)queue;
    return CL_SUCCESS;
}

static cl_int refuse_marker(cl_command_queue queue, cl_uint count, const cl_event *list, cl_event *event)
{
    (void)queue, (void)count, (void)list, (void)event;
    return CL_INVALID_OPERATION;
}

/* clCreateSubDevices is among the calls left NULL. */
static const cl_icd_dispatch dispatch = {.clGetPlatformInfo = describe_platform,
                                         .clGetDeviceIDs = list_devices,
                                         .clGetDeviceInfo = describe_device,
                                         .clCreateContext = create_context,
                                         .clReleaseContext = accept_context,
                                         .clCreateCommandQueue = create_queue,
                                         .clReleaseCommandQueue = accept_queue,
                                         .clEnqueueMarkerWithWaitList = refuse_marker,
                                         .clFinish = accept_queue};

static void read_devices(void)
{
    for (const char *list = getenv("MOCK_DEVICES"); list && strlen(list) >= 3 && device_count < MOST;
         list += 3) {
        if (platform_count == 0 || platforms[platform_count - 1].name[0] != list[0])
            platforms[platform_count++] = (object){&dispatch, {list[0]}, NULL};
        devices[device_count++] =
            (object){&dispatch, {list[0], list[1], list[2]}, &platforms[platform_count - 1]};
    }
}

static cl_int list_platforms(cl_uint room, cl_platform_id *out, cl_uint *count)
{
    if (device_count == 0)
        read_devices();
    for (cl_uint i = 0; i < room && i < platform_count; i++)
        out[i] = (cl_platform_id)&platforms[i];
    if (count)
        *count = platform_count;
    return platform_count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? __extension__(void *) list_platforms
           : strcmp(name, "clGetPlatformInfo") == 0    ? __extension__(void *) describe_platform
                                                       : NULL;
}
