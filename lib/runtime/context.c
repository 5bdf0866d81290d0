#include "runtime/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/disk_cache.h"
#include "os/process.h"
#include "runtime/array/array.h"
#include "runtime/future.h"
#include "runtime/kernel/kernel.h"

const char *gpucl_version(void)
{
    return GPUCL_VERSION;
}

gpucl_status context_adopt(backend *backend, gpucl_context **out)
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
    context->fork_count = fork_count();
    context->forced_candidate = forced_candidate;
    chain_init(&context->kernels);
    chain_init(&context->arrays);
    chain_init(&context->plans);
    chain_init(&context->futures);
    ledger_init(&context->ledger);
    *out = context;
    return GPUCL_OK;
}

void gpucl_context_destroy(gpucl_context *context)
{
    if (!context || context_is_orphan(context))
        return;

    backend *backend = context->backend;
    futures_destroy(context);
    if (backend->ops->finish(backend) == GPUCL_OK)
        backend->ops->runs_done(backend, context->ledger.last_tag);
    plans_destroy(context);
    CHAIN_EACH (node, &context->kernels)
        kernel_destroy(CHAIN_ITEM(node, gpucl_kernel));
    CHAIN_EACH (node, &context->arrays)
        array_destroy(CHAIN_ITEM(node, gpucl_array));
    ledger_destroy(context);
    pool_trim(&context->pool);
    free(backend->cache_directory);
    backend->ops->destroy(backend);
    library_destroy(&context->library);
    condition_destroy(&context->notifier.wake);
    mutex_destroy(&context->lock);
    free(context);
}

bool context_is_orphan(const gpucl_context *context)
{
    return context->fork_count != fork_count();
}

void context_lock(gpucl_context *context)
{
    mutex_lock(&context->lock);
}

void context_unlock(gpucl_context *context)
{
    mutex_unlock(&context->lock);
}

gpucl_status context_enter(gpucl_context *context)
{
    if (!context)
        return FAIL_NULL("the context");
    if (context_is_orphan(context))
        return FAIL(GPUCL_ERROR_LOST, "the context is lost: it was made before fork(), in the parent");
    context_lock(context);
    if (!context->is_lost)
        return GPUCL_OK;
    context_unlock(context);
    return FAIL(GPUCL_ERROR_LOST, "%s", context->lost_reason);
}

gpucl_status context_leave(gpucl_context *context, gpucl_status status)
{
    if (status == GPUCL_ERROR_LOST && !context->is_lost) {
        context->is_lost = true;
        snprintf(context->lost_reason, sizeof context->lost_reason, "%s", gpucl_last_error());
    }
    context_unlock(context);
    return status;
}

const gpucl_device *gpucl_context_device(const gpucl_context *context)
{
    return context ? &context->backend->device : NULL;
}

const char *gpucl_context_fallback_reason(const gpucl_context *context)
{
    return context && *context->fallback_reason ? context->fallback_reason : NULL;
}

gpucl_status gpucl_context_wait(gpucl_context *context)
{
    gpucl_status status = context_enter(context);

    if (status != GPUCL_OK)
        return status;
    status = ledger_wait(context, UINT64_MAX);
    return context_leave(context, status == GPUCL_OK ? ledger_report_enqueued(&context->ledger) : status);
}

void gpucl_context_trim(gpucl_context *context)
{
    if (!context || context_is_orphan(context))
        return;
    context_lock(context);
    pool_trim(&context->pool);
    context->pool.most_used_bytes = context->pool.used_bytes;
    context_unlock(context);
}

gpucl_status gpucl_context_set_cache(gpucl_context *context, const char *directory)
{
    gpucl_status status = context_enter(context);
    char *copy = NULL;

    if (status != GPUCL_OK)
        return status;
    if (directory && *directory) {
        copy = strdup(directory);
        if (!copy)
            return context_leave(context, FAIL_NO_MEMORY());
    }
    free(context->backend->cache_directory);
    context->backend->cache_directory = copy;
    return context_leave(context, GPUCL_OK);
}

size_t gpucl_context_kernel_count(gpucl_context *context)
{
    size_t count = 0;

    if (!context)
        return 0;
    context_lock(context);
    CHAIN_EACH (node, &context->kernels)
        count++;
    context_unlock(context);
    return count;
}

gpucl_kernel *gpucl_context_kernel_at(gpucl_context *context, size_t index)
{
    gpucl_kernel *found = NULL;
    size_t position = 0;

    if (!context)
        return NULL;
    context_lock(context);
    CHAIN_EACH (node, &context->kernels)
        if (position++ == index)
            found = CHAIN_ITEM(node, gpucl_kernel);
    context_unlock(context);
    return found;
}

static gpucl_status leave_with_new_library(gpucl_context *context, gpucl_status status)
{
    if (status == GPUCL_OK)
        CHAIN_EACH (node, &context->kernels)
            kernel_forget_variants(CHAIN_ITEM(node, gpucl_kernel));
    return context_leave(context, status);
}

gpucl_status gpucl_context_add_helpers(gpucl_context *context, const char *text, const char *name,
                                       int first_line)
{
    gpucl_status status = context_enter(context);

    if (status != GPUCL_OK)
        return status;
    status = library_add_helpers(&context->library, (source_text){name, text, first_line});
    return leave_with_new_library(context, status);
}

gpucl_status gpucl_context_add_native(gpucl_context *context, const char *function, const char *source,
                                      gpucl_type result, const gpucl_type *parameters, size_t parameter_count)
{
    gpucl_status status = context_enter(context);

    if (status != GPUCL_OK)
        return status;
    status = library_add_native(&context->library, function, source, result, parameters, parameter_count);
    return leave_with_new_library(context, status);
}
