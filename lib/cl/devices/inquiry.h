/* A run of questions to a device that remembers its first error. After one, answers are left as they were. */
#ifndef GPUCL_CL_DEVICES_INQUIRY_H
#define GPUCL_CL_DEVICES_INQUIRY_H

#include "cl/loader.h"

typedef struct inquiry {
    cl_device_id id;
    cl_int error;
} inquiry;

static inline void ask(inquiry *inquiry, cl_device_info what, void *answer, size_t size)
{
    if (inquiry->error == CL_SUCCESS)
        inquiry->error = cl.GetDeviceInfo(inquiry->id, what, size, answer, NULL);
}

static inline int ask_uint(inquiry *inquiry, cl_device_info what)
{
    cl_uint answer = 0;

    ask(inquiry, what, &answer, sizeof answer);
    return (int)answer;
}

static inline cl_ulong ask_ulong(inquiry *inquiry, cl_device_info what)
{
    cl_ulong answer = 0;

    ask(inquiry, what, &answer, sizeof answer);
    return answer;
}

static inline size_t ask_size(inquiry *inquiry, cl_device_info what)
{
    size_t answer = 0;

    ask(inquiry, what, &answer, sizeof answer);
    return answer;
}

#endif
