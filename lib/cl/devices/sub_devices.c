#include "cl/devices/sub_devices.h"

#include <stdlib.h>

#include "os/thread.h"

typedef struct sub_device {
    struct sub_device *next;
    cl_device_id parent, id;
    int core_count;
} sub_device;

static os_mutex lock = OS_MUTEX_INIT;
static sub_device *sub_devices;

static gpucl_status find_or_create(cl_device_id parent, int core_count, cl_device_id *out)
{
    const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, core_count,
                                                   CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};

    for (const sub_device *known = sub_devices; known; known = known->next) {
        if (known->parent == parent && known->core_count == core_count) {
            *out = known->id;
            return GPUCL_OK;
        }
    }
    sub_device *made = malloc(sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    gpucl_status status =
        opencl_status(cl.CreateSubDevices(parent, counts, 1, out, NULL), "clCreateSubDevices");
    if (status != GPUCL_OK) {
        free(made);
        return status;
    }
    *made = (sub_device){sub_devices, parent, *out, core_count};
    sub_devices = made;
    return GPUCL_OK;
}

/* A driver that has no parts may have no clCreateSubDevices either, and the loader then calls NULL. */
static bool has_parts(cl_device_id device)
{
    cl_device_partition_property ways[16] = {0};

    if (cl.GetDeviceInfo(device, CL_DEVICE_PARTITION_PROPERTIES, sizeof ways, ways, NULL) != CL_SUCCESS)
        return false;
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (ways[i] == CL_DEVICE_PARTITION_BY_COUNTS)
            return true;
    return false;
}

gpucl_status sub_device_get(cl_device_id parent, int core_count, cl_device_id *out)
{
    *out = parent;
    if (!has_parts(parent))
        return GPUCL_OK;
    mutex_lock(&lock);
    gpucl_status status = find_or_create(parent, core_count, out);
    mutex_unlock(&lock);
    return status;
}
