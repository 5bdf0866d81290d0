/* Futures, and the thread that calls their callbacks. A driver's own callbacks are never used: they may
 * not block, and may run on any thread at any time. */
#include "runtime/outcome/future.h"

#include <stdlib.h>

#include "os/float_environment.h"
#include "os/thread.h"
#include "runtime/array/layout.h"

gpucl_status future_create(gpucl_context *context, gpucl_future **out)
{
    gpucl_future *future = calloc(1, sizeof *future);

    if (!future)
        return FAIL_NO_MEMORY();
    future->context = context;
    future->references = 1;
    atomic_init(&future->is_held, false);
    atomic_init(&future->is_done, false);
    history_begin(&context->failures, &future->history);
    *out = future;
    return GPUCL_OK;
}

static void future_free(gpucl_future *future)
{
    history_end(&future->history);
    free(future->gather.span);
    free(future);
}

/* If it fails, no work is left that uses the caller's memory. */
static gpucl_status place_fence(gpucl_future *future)
{
    gpucl_context *context = future->context;
    backend *backend = context->backend;
    gpucl_status status = history_is_unsettled(&context->failures, &future->history)
                              ? failures_fetch(&context->failures)
                              : GPUCL_OK;

    if (status == GPUCL_OK)
        status = backend->ops->place_fence(backend, &future->fence);
    future->has_fence = status == GPUCL_OK;
    future->fetched = context->failures.fetched;
    if (status == GPUCL_OK)
        return status;
    gpucl_status finished = backend->ops->finish(backend);
    return finished == GPUCL_OK ? status : finished;
}

gpucl_status future_start(gpucl_future *future, gpucl_status status, gpucl_future **out)
{
    if (status == GPUCL_OK && !future->is_held && !future->has_fence && !future->is_done)
        status = place_fence(future);
    if (status != GPUCL_OK) {
        future_free(future);
        return status;
    }
    chain_append(&future->context->futures, &future->link);
    *out = future;
    return GPUCL_OK;
}

static void future_destroy(gpucl_future *future)
{
    backend *backend = future->context->backend;

    if (future->has_fence)
        backend->ops->release_fence(backend, future->fence);
    chain_remove(&future->link);
    future_free(future);
}

static void future_unreference(gpucl_future *future)
{
    if (--future->references == 0)
        future_destroy(future);
}

void future_hold(gpucl_future *future)
{
    future->references++;
    future->is_held = true;
}

void future_let_go(gpucl_future *future)
{
    gpucl_status status = future->references > 1 ? place_fence(future) : GPUCL_OK;

    /* No caller is left to try again. */
    if (status == GPUCL_ERROR_MEMORY)
        status = place_fence(future);
    if (status != GPUCL_OK) {
        context_note(future->context, status);
        history_spoil(&future->context->failures, &future->history, status);
        future->is_done = true;
    }
    future->is_held = false;
    future_unreference(future);
}

/* Called without the lock. */
static void require_fence(gpucl_future *future)
{
    if (future->is_held)
        context_lock_and_flush(future->context);
}

/* Called without the lock, and returns with it. */
static gpucl_status complete_and_lock(gpucl_future *future)
{
    gpucl_context *context = future->context;
    backend *backend = context->backend;
    pending_gather *gather = &future->gather;

    require_fence(future);
    float_environment_enter();
    gpucl_status status = future->is_done ? GPUCL_OK : backend->ops->wait_fence(backend, future->fence);
    float_environment_leave();

    context_lock(context);
    if (future->is_done)
        return GPUCL_OK;
    if (status == GPUCL_OK)
        failures_settle(&context->failures, future->fetched);
    else
        history_spoil(&context->failures, &future->history, status);
    if (gather->span && !future->history.fault)
        layout_gather(&gather->layout, gather->span + gather->first, gather->out);
    free(gather->span);
    gather->span = NULL;
    future->is_done = true;
    return status;
}

gpucl_status gpucl_future_wait(gpucl_future *future)
{
    if (!future)
        return FAIL_NULL("the future");
    if (context_is_orphan(future->context))
        return context_enter(future->context);
    complete_and_lock(future);
    return context_leave(future->context, history_report(&future->context->failures, &future->history));
}

bool gpucl_future_poll(gpucl_future *future)
{
    if (!future || future->is_done || context_is_orphan(future->context))
        return true;

    backend *backend = future->context->backend;
    require_fence(future);
    float_environment_enter();
    bool has_passed = future->is_done || backend->ops->has_passed(backend, future->fence);
    float_environment_leave();
    if (!has_passed)
        return false;
    context_leave(future->context, complete_and_lock(future));
    return true;
}

const char *gpucl_future_error(gpucl_future *future)
{
    return future && gpucl_future_poll(future) && future->history.fault ? future->history.fault->message : "";
}

static gpucl_future *next_to_notify(gpucl_context *context)
{
    CHAIN_EACH (node, &context->futures)
        if (CHAIN_ITEM(node, gpucl_future)->awaits_notifier)
            return CHAIN_ITEM(node, gpucl_future);
    return NULL;
}

static void *notify(void *argument)
{
    gpucl_context *context = argument;

    context_lock(context);
    for (;;) {
        gpucl_future *future = next_to_notify(context);

        if (future) {
            future->awaits_notifier = false;
            context_unlock(context);
            gpucl_status status = gpucl_future_wait(future);
            future->callback(future, status, future->callback_data);
            float_environment_reset();
            context_lock(context);
            future_unreference(future);
        } else if (context->notifier.must_stop) {
            break;
        } else {
            condition_wait(&context->notifier.wake, &context->lock);
        }
    }
    context_unlock(context);
    return NULL;
}

gpucl_status gpucl_future_then(gpucl_future *future, gpucl_future_callback *callback, void *user_data)
{
    if (!future || !callback)
        return FAIL_NULL(future ? "the callback" : "the future");
    gpucl_status status = context_enter(future->context);
    if (status != GPUCL_OK)
        return status;

    gpucl_context *context = future->context;
    notifier *notifier = &context->notifier;
    if (future->callback)
        return context_leave(context, FAIL(GPUCL_ERROR_ARGUMENT, "the future has a callback already"));
    if (!notifier->is_running && !thread_start(&notifier->thread, notify, context))
        return context_leave(context,
                             FAIL(GPUCL_ERROR_MEMORY, "there is no memory for the callbacks' thread"));
    notifier->is_running = true;
    future->callback = callback;
    future->callback_data = user_data;
    future->awaits_notifier = true;
    future->references++;
    condition_wake_one(&notifier->wake);
    return context_leave(context, GPUCL_OK);
}

void gpucl_future_release(gpucl_future *future)
{
    if (!future || context_is_orphan(future->context))
        return;

    gpucl_context *context = future->context;
    context_lock(context);
    /* The device may still be filling the span. A later wait could not gather it in time, so this waits. */
    if (future->gather.span && !future->callback) {
        context_unlock(context);
        complete_and_lock(future);
    }
    future_unreference(future);
    context_unlock(context);
}

void futures_destroy(gpucl_context *context)
{
    notifier *notifier = &context->notifier;

    context_lock(context);
    notifier->must_stop = true;
    bool is_running = notifier->is_running;
    condition_wake_one(&notifier->wake);
    context_unlock(context);
    if (is_running)
        thread_join(&notifier->thread);
    context_lock_and_flush(context);
    CHAIN_EACH (node, &context->futures) {
        gpucl_future *future = CHAIN_ITEM(node, gpucl_future);

        complete_and_lock(future);
        future_destroy(future);
        context_unlock(context);
    }
}
