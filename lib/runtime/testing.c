#include "runtime/testing.h"

#include "runtime/fusion/hold.h"
#include "runtime/kernel/kernel.h"
#include "runtime/run/plan.h"

void testing_force_candidate(gpucl_kernel *kernel, int candidate)
{
    context_lock(kernel->context);
    kernel->forced_candidate = candidate;
    kernel_forget_variants(kernel);
    context_unlock(kernel->context);
}

void testing_verify_ir(gpucl_kernel *kernel)
{
    context_lock(kernel->context);
    kernel->settings.verify_ir = true;
    kernel_forget_variants(kernel);
    context_unlock(kernel->context);
}

const plan *plan_behind(const gpucl_plan *plan)
{
    return plan->variant->plan;
}

device_figures *testing_device_figures(gpucl_context *context)
{
    return &context->backend->device.figures;
}

bool testing_imitate(gpucl_context *context, const char *target_name)
{
    const gpu_target *target = target_named(target_name);
    device_figures *own = testing_device_figures(context);

    if (!target)
        return false;
    own->kind = DEVICE_GPU;
    own->family = target->figures.family;
    own->compute_units = target->unit.reported_units;
    own->vector_bytes = target->figures.vector_bytes;
    if (own->max_group_size > target->figures.max_group_size)
        own->max_group_size = target->figures.max_group_size;
    if (own->local_bytes > target->figures.local_bytes)
        own->local_bytes = target->figures.local_bytes;
    own->matrix_units = target->figures.matrix_units ? MATRIX_UNITS_EMULATED : MATRIX_UNITS_NONE;
    own->quirks |= target->figures.quirks & QUIRK_MISFUSES_MIN_MAX;
    return true;
}

void testing_force_fusion(gpucl_context *context, forced_fusion forced)
{
    context_lock(context);
    context_flush(context);
    backlog_destroy(context->backlog);
    context->backlog = NULL;
    if (require_backlog(context))
        context->backlog->forced = forced;
    context_unlock(context);
}

void testing_set_longest_launch(gpucl_context *context, double seconds)
{
    context->backend->longest_launch = seconds;
}
