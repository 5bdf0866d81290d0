/* Sharing a queue and buffers between gpucl and other OpenCL code, in both directions.
 *
 * All of a context's work goes to one in-order queue. Work that you put on that queue between two calls of
 * gpucl runs between theirs, so neither side needs to wait for the other. */
#ifndef GPUCL_OPENCL_H
#define GPUCL_OPENCL_H

#include <gpucl/gpucl.h>

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A context that works on your queue, which must be in order. It retains the queue until it is destroyed,
 * and acts as with GPUCL_PROFILE if the queue has profiling enabled. If the host traps floating-point
 * exceptions or has a small stack limit, call gpucl_device_count() before your first OpenCL call, so that a
 * driver's threads inherit neither. */
GPUCL_API gpucl_status gpucl_context_from_queue(cl_command_queue queue, gpucl_context **context);

/* The context's queue, which stays the context's. GPUCL_ERROR_UNSUPPORTED for the C loop. */
GPUCL_API gpucl_status gpucl_context_queue(gpucl_context *context, cl_command_queue *queue);

/* An array over your buffer, which must belong to the queue's cl_context. The buffer is retained until the
 * array and its views are released. The other parameters are as for gpucl_array_view(). */
GPUCL_API gpucl_status gpucl_array_from_buffer(gpucl_context *context, cl_mem buffer, gpucl_type type,
                                               int64_t offset, const int64_t *shape, size_t rank,
                                               const int64_t *strides, gpucl_array **array);

/* The buffer that holds `array`, and where its first element is, in elements. The buffer is valid until
 * the array is released, or for longer if you retain it. */
GPUCL_API gpucl_status gpucl_array_buffer(gpucl_array *array, cl_mem *buffer, int64_t *offset);

#ifdef __cplusplus
}
#endif

#endif
