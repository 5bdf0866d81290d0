/* Opening and closing a device, and waiting for its queue. */
#include "cl/queue.h"

#include <stdlib.h>

#include "cl/devices/sub_devices.h"
#include "cl/launch/program.h"
#include "os/affinity.h"

/* A quarter of the shortest watchdog, which is Windows's. */
static const double longest_launch = 0.5;

/* If a wait fails, host memory is about to be handed back, so the queue is given one more chance to drain. */
static gpucl_status opencl_wait_fence(backend *backend, fence fence)
{
    cl_event event = fence.event;
    cl_int error = cl.WaitForEvents(1, &event);

    if (error != CL_SUCCESS)
        cl.Finish(((opencl_queue *)backend)->queue);
    return opencl_wait_status(error, "clWaitForEvents");
}

static void opencl_release_fence(backend *backend, fence fence)
{
    (void)backend;
    cl.ReleaseEvent(fence.event);
}

/* POCL's clFinish waits for the queue to be empty, which another thread could put off for ever. */
gpucl_status opencl_finish(backend *backend)
{
    opencl_queue *queue = (opencl_queue *)backend;
    cl_event marker;

    if (backend->device.kind != GPUCL_DEVICE_CPU ||
        cl.EnqueueMarkerWithWaitList(queue->queue, 0, NULL, &marker) != CL_SUCCESS)
        return opencl_wait_status(cl.Finish(queue->queue), "clFinish");

    gpucl_status status = opencl_wait_fence(backend, (fence){.event = marker});
    cl.ReleaseEvent(marker);
    return status;
}

static gpucl_status opencl_place_fence(backend *backend, fence *out)
{
    opencl_queue *queue = (opencl_queue *)backend;
    cl_event marker;
    cl_int error = cl.EnqueueMarkerWithWaitList(queue->queue, 0, NULL, &marker);

    if (error != CL_SUCCESS)
        return opencl_status(error, "clEnqueueMarkerWithWaitList");
    error = cl.Flush(queue->queue);
    if (error == CL_SUCCESS)
        out->event = marker;
    else
        cl.ReleaseEvent(marker);
    return opencl_status(error, "clFlush");
}

static gpucl_status opencl_queue_behind(backend *backend, fence done)
{
    cl_event event = done.event;

    return opencl_status(cl.EnqueueMarkerWithWaitList(((opencl_queue *)backend)->queue, 1, &event, NULL),
                         "clEnqueueMarkerWithWaitList");
}

/* A failure counts as passed, so that the wait which follows finds it. */
static bool opencl_has_passed(backend *backend, fence fence)
{
    cl_int state = CL_COMPLETE;

    (void)backend;
    cl.GetEventInfo(fence.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state <= CL_COMPLETE;
}

static void opencl_destroy(backend *backend)
{
    opencl_queue *queue = (opencl_queue *)backend;

    opencl_collect(backend);
    opencl_unpin(&queue->base, &queue->fetched_records);
    opencl_unpin(&queue->base, &queue->copy_slots);
    cl.Finish(queue->queue);
    for (int i = 0; i < 2; i++)
        if (queue->side_queues[i])
            cl.ReleaseCommandQueue(queue->side_queues[i]);
    if (queue->milestone)
        cl.ReleaseEvent(queue->milestone);
    if (queue->arrivals)
        cl.ReleaseMemObject(queue->arrivals);
    if (queue->records)
        cl.ReleaseMemObject(queue->records);
    programs_destroy(queue);
    cl.ReleaseCommandQueue(queue->queue);
    cl.ReleaseContext(queue->context);
    free(queue);
}

static const backend_ops opencl_ops = {
    .destroy = opencl_destroy,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .borrow = opencl_borrow,
    .give_back = opencl_release,
    .pin = opencl_pin,
    .unpin = opencl_unpin,
    .write = opencl_write,
    .read = opencl_read,
    .map = opencl_map,
    .unmap = opencl_unmap,
    .zero = opencl_zero,
    .read_later = opencl_read_later,
    .copy_aside = opencl_copy_aside,
    .queue_behind = opencl_queue_behind,
    .load = opencl_load_plan,
    .warm_up = opencl_warm_up,
    .unload = opencl_unload,
    .run = opencl_run,
    .launch_own = opencl_launch_own,
    .fetch_records = opencl_fetch_records,
    .clear_record = opencl_clear_record,
    .finish = opencl_finish,
    .place_fence = opencl_place_fence,
    .wait_fence = opencl_wait_fence,
    .has_passed = opencl_has_passed,
    .release_fence = opencl_release_fence,
    .collect = opencl_collect,
};

gpucl_status opencl_adopt(const gpucl_device *device, cl_context context, cl_command_queue queue,
                          bool profile, backend **out)
{
    opencl_queue *made = calloc(1, sizeof *made);

    if (!made) {
        cl.ReleaseCommandQueue(queue);
        cl.ReleaseContext(context);
        return FAIL_NO_MEMORY();
    }
    made->base = (backend){
        .ops = &opencl_ops, .device = *device, .is_profiling = profile, .longest_launch = longest_launch};
    made->device = device->handle;
    made->context = context;
    made->queue = queue;
    chain_init(&made->programs);
    *out = &made->base;
    return GPUCL_OK;
}

static gpucl_status open_queue(const gpucl_device *device, bool profile, backend **out)
{
    cl_device_id id = device->handle;
    cl_int error;
    cl_context context = cl.CreateContext(NULL, 1, &id, NULL, NULL, &error);

    if (error != CL_SUCCESS)
        return opencl_status(error, "clCreateContext");
    cl_command_queue queue =
        cl.CreateCommandQueue(context, id, profile ? CL_QUEUE_PROFILING_ENABLE : 0, &error);
    if (error != CL_SUCCESS) {
        cl.ReleaseContext(context);
        return opencl_status(error, "clCreateCommandQueue");
    }
    return opencl_adopt(device, context, queue, profile, out);
}

static gpucl_status open_some_cores(const gpucl_device *device, int core_count, bool profile, backend **out)
{
    gpucl_device part = *device;
    cl_device_id id;
    gpucl_status status = sub_device_get(device->handle, core_count, &id);

    if (status != GPUCL_OK)
        return status;
    /* Every process's part has the same workers, which must not then share the same cores. */
    unbind_workers();
    part.handle = id;
    part.figures.compute_units = core_count;
    return open_queue(&part, profile, out);
}

gpucl_status opencl_open(const gpucl_device *device, int core_limit, bool profile, backend **out)
{
    bool is_limited =
        device->kind == GPUCL_DEVICE_CPU && core_limit > 0 && core_limit < device->figures.compute_units;
    signal_handlers handlers;

    driver_start_begin(&handlers);
    gpucl_status status =
        is_limited ? open_some_cores(device, core_limit, profile, out) : open_queue(device, profile, out);
    driver_start_end(&handlers);
    return status;
}
