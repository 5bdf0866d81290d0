/* What bench/candidates and bench/spills need beyond the public API. It is linked with the library's own
 * objects. */
#include <string.h>

#include "runtime/context.h"
#include "runtime/testing.h"

typedef void probe_listener(const char *source, const char *options, int64_t group_count, int group_size);

GPUCL_API void gpucl_probe_force(gpucl_kernel *kernel, int candidate);
GPUCL_API int gpucl_probe_candidate_count(const gpucl_plan *plan);
GPUCL_API double gpucl_probe_estimate(const gpucl_plan *plan);
/* Makes a context of the C loop act as the named GPU, except that it hands each launch to the listener and
 * computes nothing. So the largest programs take no time and no memory. */
GPUCL_API gpucl_status gpucl_probe_imitate(gpucl_context *context, const char *target,
                                           probe_listener *listener);

static probe_listener *listen;
static backend_ops idle_ops;

void gpucl_probe_force(gpucl_kernel *kernel, int candidate)
{
    testing_force_candidate(kernel, candidate);
}

int gpucl_probe_candidate_count(const gpucl_plan *plan)
{
    return (int)plan_behind(plan)->candidate_count;
}

double gpucl_probe_estimate(const gpucl_plan *plan)
{
    return plan_behind(plan)->estimated_seconds;
}

static gpucl_status keep_plan(backend *backend, const translate_request *request, const plan *plan,
                              double *statistics, executable **out)
{
    (void)backend, (void)request, (void)statistics;
    *out = (executable *)plan;
    return GPUCL_OK;
}

static void forget_plan(backend *backend, executable *executable)
{
    (void)backend, (void)executable;
}

static gpucl_status report_run(backend *backend, executable *executable, const run_arguments *arguments)
{
    const plan *kept = (const plan *)executable;

    (void)backend, (void)arguments;
    for (size_t i = 0; i < kept->launch_count; i++)
        listen(kept->source, kept->build_options, kept->launches[i].group_count,
               kept->launches[i].group_size);
    return GPUCL_OK;
}

static gpucl_status report_own(backend *backend, const own_kernel *kernel, int64_t group_count,
                               const own_argument *arguments, size_t argument_count, double *statistics)
{
    (void)backend, (void)arguments, (void)argument_count, (void)statistics;
    listen(kernel->source, kernel->options, group_count, kernel->group_size);
    return GPUCL_OK;
}

static gpucl_status skip_zeroing(backend *backend, device_memory *memory, size_t size)
{
    (void)backend, (void)memory, (void)size;
    return GPUCL_OK;
}

/* A count reads as 1, so that compress goes on to its second kernel. */
static gpucl_status read_one(backend *backend, device_memory *memory, size_t offset, void *out, size_t size)
{
    (void)backend, (void)memory, (void)offset;
    *(char *)memset(out, 0, size) = 1;
    return GPUCL_OK;
}

gpucl_status gpucl_probe_imitate(gpucl_context *context, const char *target, probe_listener *listener)
{
    backend *backend = context->backend;

    if (!target_named(target))
        return gpucl_set_last_error(GPUCL_ERROR_ARGUMENT, "there is no such target");
    listen = listener;
    idle_ops = *backend->ops;
    idle_ops.load = keep_plan;
    idle_ops.unload = forget_plan;
    idle_ops.run = report_run;
    idle_ops.launch_own = report_own;
    idle_ops.zero = skip_zeroing;
    idle_ops.read = read_one;
    backend->ops = &idle_ops;
    backend->device.figures = target_named(target)->figures;
    backend->device.memory_bytes = backend->device.largest_buffer = INT64_C(64) << 30;
    return GPUCL_OK;
}
