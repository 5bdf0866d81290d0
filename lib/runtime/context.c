#include "runtime/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/float_environment.h"
#include "os/hardware.h"
#include "os/process.h"

bool context_is_orphan(const gpucl_context *context)
{
    return context->fork_count != fork_count();
}

void context_lock(gpucl_context *context)
{
    float_environment_enter();
    mutex_lock(&context->lock);
}

void context_unlock(gpucl_context *context)
{
    mutex_unlock(&context->lock);
    float_environment_leave();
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

void context_note(gpucl_context *context, gpucl_status status)
{
    if (status == GPUCL_ERROR_LOST && !context->is_lost) {
        context->is_lost = true;
        snprintf(context->lost_reason, sizeof context->lost_reason, "%s", gpucl_last_error());
    }
}

gpucl_status context_leave(gpucl_context *context, gpucl_status status)
{
    context_note(context, status);
    context_unlock(context);
    return status;
}

void context_flush(gpucl_context *context)
{
    if (context->flush)
        context->flush(context);
}

void context_lock_and_flush(gpucl_context *context)
{
    context_lock(context);
    context_flush(context);
    context_unlock(context);
}

size_t context_fusion_budget(const gpucl_context *context)
{
    size_t most =
        context->most_array_bytes > context->array_bytes ? context->most_array_bytes : context->array_bytes;
    size_t budget = most + FUSION_SPARE_BYTES, capacity = (size_t)context->backend->device.memory_bytes;

    return budget < capacity ? budget : capacity;
}

/* It waits even if the fetch fails, because callers may go on to free what the queue is using. */
gpucl_status context_await(gpucl_context *context, const history *history)
{
    failures *failures = &context->failures;
    gpucl_status fetched =
        !history || history_is_unsettled(failures, history) ? failures_fetch(failures) : GPUCL_OK;
    int64_t count = failures->fetched;

    mutex_unlock(&context->lock);
    gpucl_status finished = context->backend->ops->finish(context->backend);
    mutex_lock(&context->lock);
    if (finished != GPUCL_OK)
        return finished;
    failures_settle(failures, count);
    return fetched;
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
    context_flush(context);
    status = context_await(context, NULL);
    return context_leave(context, status == GPUCL_OK ? failures_report_enqueued(&context->failures) : status);
}

void gpucl_context_trim(gpucl_context *context)
{
    if (!context || context_is_orphan(context))
        return;
    context_lock(context);
    context_flush(context);
    pool_trim(&context->pool);
    context->most_array_bytes = context->array_bytes;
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
