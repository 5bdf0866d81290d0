/* Parts of a CPU device. They last as long as the process, because POCL's workers still use one after the
 * last command on it has finished. */
#ifndef GPUCL_CL_DEVICES_SUB_DEVICES_H
#define GPUCL_CL_DEVICES_SUB_DEVICES_H

#include "cl/loader.h"

/* Lends the part that has `core_count` cores, or the whole of a device that cannot be divided. */
gpucl_status sub_device_get(cl_device_id parent, int core_count, cl_device_id *out);

#endif
