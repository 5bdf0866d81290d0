/* Buffers for what does not fit among a kernel's arguments or in its constant memory. */
#ifndef GPUCL_CL_MEMORY_READ_ONLY_H
#define GPUCL_CL_MEMORY_READ_ONLY_H

#include "cl/queue.h"

cl_int create_read_only(opencl_queue *queue, const void *data, size_t size, cl_mem *out);
/* It may be NULL. Launches that are queued keep it alive. */
void release_read_only(cl_mem buffer);

/* Sets argument 0. If the launch packs in memory, that is a new buffer, which replaces `*copy`. */
cl_int set_packed_argument(opencl_queue *queue, cl_kernel kernel, const plan_launch *launch,
                           const cl_long *packed, cl_mem *copy);

#endif
