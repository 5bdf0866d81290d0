/* Each kernel counts its own work. A context's totals are its kernels', its accounts' and its own. */
#include "runtime/kernel/kernel.h"
#include "runtime/statistics/accounts.h"

static bool lock_to_read(gpucl_context *context, gpucl_statistic statistic)
{
    if (!context || (unsigned)statistic >= STATISTIC_COUNT || context_is_orphan(context))
        return false;
    context_lock(context);
    context_flush(context);
    if (statistic == GPUCL_DEVICE_SECONDS)
        context->backend->ops->collect(context->backend);
    return true;
}

double gpucl_kernel_statistic(gpucl_kernel *kernel, gpucl_statistic statistic)
{
    if (!kernel || !lock_to_read(kernel->context, statistic))
        return 0;

    double total = kernel->statistics[statistic];
    context_unlock(kernel->context);
    return total;
}

double gpucl_context_statistic(gpucl_context *context, gpucl_statistic statistic)
{
    if (!lock_to_read(context, statistic))
        return 0;

    const memory_pool *pool = &context->pool;
    context->statistics[GPUCL_MEMORY_BYTES] = (double)(pool->used_bytes + pool->idle_bytes);
    context->statistics[GPUCL_PEAK_MEMORY_BYTES] = (double)pool->most_held_bytes;

    volatile double total = context->statistics[statistic]; /* so that the sum is done before the unlock */
    CHAIN_EACH (node, &context->kernels)
        total += CHAIN_ITEM(node, gpucl_kernel)->statistics[statistic];
    CHAIN_EACH (node, &context->accounts)
        total += CHAIN_ITEM(node, account)->statistics[statistic];
    context_unlock(context);
    return total;
}
