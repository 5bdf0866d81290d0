/* The OpenCL back end's state, and the parts of its table that have a file of their own. */
#ifndef GPUCL_CL_QUEUE_H
#define GPUCL_CL_QUEUE_H

#include "base/chain.h"
#include "cl/devices/devices.h"

enum { PROFILE_BACKLOG = 512 };

typedef struct opencl_queue {
    backend base;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_command_queue side_queues[2]; /* for downloads and uploads that overlap launches; made when needed */

    /* A new buffer may get a released one's address, so a kernel's arguments are stale once this changes. */
    uint64_t release_count;

    chain programs; /* the latest used first */

    cl_mem arrivals; /* see PARAMETER_ARRIVALS; made when first needed */
    cl_mem records;  /* made when first needed */
    bool is_record_stale[RECORD_COUNT], has_stale_records; /* they still hold a failure that has been read */
    pinned_memory fetched_records, copy_slots;

    unsigned launches_since_milestone;
    cl_event milestone; /* an earlier launch, waited for to keep the queue short */

    struct timed_launch {
        cl_event event;
        double *seconds;
    } timed[PROFILE_BACKLOG];
    size_t timed_count;
} opencl_queue;

/* Takes over a reference to each of `context` and `queue`, even on failure. */
gpucl_status opencl_adopt(const gpucl_device *device, cl_context context, cl_command_queue queue,
                          bool profile, backend **out);

gpucl_status opencl_finish(backend *backend);

/* memory.c */
gpucl_status opencl_allocate(backend *backend, size_t size, device_memory **out);
gpucl_status opencl_borrow(backend *backend, const void *data, size_t size, device_memory **out);
void opencl_release(backend *backend, device_memory *memory);
gpucl_status opencl_write(backend *backend, device_memory *memory, size_t offset, const void *data,
                          size_t size);
gpucl_status opencl_read(backend *backend, device_memory *memory, size_t offset, void *out, size_t size);
gpucl_status opencl_map(backend *backend, device_memory *memory, size_t offset, size_t size, bool writable,
                        void **out);
gpucl_status opencl_unmap(backend *backend, device_memory *memory, void *data);
gpucl_status opencl_zero(backend *backend, device_memory *memory, size_t size);
gpucl_status opencl_read_later(backend *backend, device_memory *memory, size_t offset, void *out,
                               size_t size);
gpucl_status opencl_copy_aside(backend *backend, const side_copy *copy, fence *done);
cl_int pin_memory(opencl_queue *queue, size_t size, pinned_memory *pinned);
gpucl_status opencl_pin(backend *backend, size_t size, pinned_memory *out);
void opencl_unpin(backend *backend, pinned_memory *pinned);

/* records.c */
gpucl_status opencl_ready_records(opencl_queue *queue);
gpucl_status opencl_fetch_records(backend *backend, int first, int count, const failure_record **all);
void opencl_clear_record(backend *backend, int record);

/* pinned.c */
bool should_copy_pinned(opencl_queue *queue, size_t size);
cl_int pinned_write(opencl_queue *queue, cl_mem buffer, size_t offset, const void *data, size_t size);
cl_int pinned_read(opencl_queue *queue, cl_mem buffer, size_t offset, void *out, size_t size);

/* launch.c */
gpucl_status opencl_load_plan(backend *backend, const translate_request *request, const plan *plan,
                              double *statistics, executable **out);
gpucl_status opencl_warm_up(backend *backend, executable *executable, bool reports_progress);
void opencl_unload(backend *backend, executable *executable);
gpucl_status opencl_run(backend *backend, executable *executable, const run_arguments *arguments);
gpucl_status opencl_check_limits(opencl_queue *queue, cl_kernel kernel, int wanted_group_size);
/* The kernel's arguments are set. */
gpucl_status opencl_enqueue(opencl_queue *queue, cl_kernel kernel, int64_t group_count, int group_size,
                            double *statistics);
void opencl_collect(backend *backend);

/* own_kernels.c */
gpucl_status opencl_launch_own(backend *backend, const own_kernel *kernel, int64_t group_count,
                               const own_argument *arguments, size_t argument_count, double *statistics);

#endif
