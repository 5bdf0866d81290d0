#include "runtime/lifetime.h"

#include <stdio.h>
#include <stdlib.h>

#include "os/disk_cache.h"
#include "os/float_environment.h"
#include "os/process.h"
#include "runtime/array/array.h"
#include "runtime/fusion/hold.h"
#include "runtime/kernel/kernel.h"
#include "runtime/outcome/future.h"
#include "runtime/run/plan.h"
#include "runtime/statistics/accounts.h"

const char *gpucl_version(void)
{
    return GPUCL_VERSION;
}

gpucl_status context_adopt(backend *backend, int flags, gpucl_context **out)
{
    int forced_candidate = environment_index("GPUCL_SCHEDULE");
    gpucl_context *context = calloc(1, sizeof *context);
    gpucl_status status =
        context ? disk_cache_default_directory(&backend->cache_directory) : FAIL_NO_MEMORY();

    if (status == GPUCL_OK && forced_candidate < -1)
        status = FAIL(GPUCL_ERROR_ARGUMENT, "GPUCL_SCHEDULE must be a whole number of 0 or more");
    if (status != GPUCL_OK) {
        free(backend->cache_directory);
        backend->ops->destroy(backend);
        free(context);
        return status;
    }
    mutex_init(&context->lock);
    condition_init(&context->notifier.wake);
    context->backend = context->pool.backend = backend;
    context->target = &backend->device.figures;
    context->fork_count = fork_count();
    context->forced_candidate = forced_candidate;
    context->fusing = environment_switch("GPUCL_FUSE", flags & GPUCL_FUSE) ? FUSING_ALL
                      : environment_switch("GPUCL_FUSE", true)             ? FUSING_PIPELINES
                                                                           : FUSING_NOTHING;
    context->prints_profile = environment_switch("GPUCL_PROFILE", false);
    chain_init(&context->accounts);
    chain_init(&context->kernels);
    chain_init(&context->arrays);
    chain_init(&context->plans);
    chain_init(&context->futures);
    chain_init(&context->dependents);
    failures_init(&context->failures, backend);
    *out = context;
    return GPUCL_OK;
}

/* The one thing that the library prints, since a program that only has the variable set cannot ask for it. */
static void print_profile(gpucl_context *context)
{
    const char *table;

    if (context->prints_profile && gpucl_context_profile(context, &table) == GPUCL_OK)
        fputs(table, stderr);
}

void gpucl_context_destroy(gpucl_context *context)
{
    if (!context || context_is_orphan(context))
        return;

    backend *backend = context->backend;
    float_environment_enter();
    futures_destroy(context);
    backend->ops->finish(backend);
    print_profile(context);
    backlog_destroy(context->backlog);
    context->backlog = NULL;
    CHAIN_EACH (node, &context->dependents)
        CHAIN_ITEM(node, dependent)->destroy(CHAIN_ITEM(node, dependent));
    plans_destroy(context);
    CHAIN_EACH (node, &context->kernels)
        kernel_destroy(CHAIN_ITEM(node, gpucl_kernel));
    CHAIN_EACH (node, &context->arrays)
        array_destroy(CHAIN_ITEM(node, gpucl_array));
    if (context->collective)
        context->collective->end(context->collective);
    failures_destroy(&context->failures);
    accounts_destroy(context);
    thread_pool_destroy(context->host_threads);
    if (context->scan_board.memory)
        backend->ops->release(backend, context->scan_board.memory);
    free(context->profile);
    free(context->call_lists);
    pool_trim(&context->pool);
    free(backend->cache_directory);
    backend->ops->destroy(backend);
    library_destroy(&context->library);
    condition_destroy(&context->notifier.wake);
    mutex_destroy(&context->lock);
    free(context);
    float_environment_leave();
}
