#ifndef GPUCL_CL_DEVICES_DEVICES_H
#define GPUCL_CL_DEVICES_DEVICES_H

#include "backend.h"
#include "cl/loader.h"

/* Leaves `index` as the device's place in the list, or -1. */
cl_int describe_opencl_device(cl_device_id id, gpucl_device *out);

bool is_pocl(const gpucl_device *device);

/* Loads OpenCL, or says why this process cannot use it. */
gpucl_status opencl_require(void);

#endif
