#include "os/stack.h"

#include <stdio.h>

#include "base/error.h"
#include "os/system_stack.h"
#include "os/thread.h"

enum { LARGE_STACK_BYTES = THREAD_STACK_BYTES / 4 * 3 };

/* A coroutine runs outside its thread's stack, on one of unknown size. */
static bool has_large_stack(void)
{
    static _Thread_local stack_span own; /* kept, because finding it may read a file in /proc */
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);

    if (!own.end)
        own = find_own_stack();
    return here < own.end && here >= own.low + LARGE_STACK_BYTES;
}

typedef struct moved_call {
    gpucl_status (*body)(void *);
    void *argument;
    gpucl_status status;
    char message[MESSAGE_SIZE];
} moved_call;

static void *make_call(void *argument)
{
    moved_call *call = argument;

    call->status = call->body(call->argument);
    snprintf(call->message, sizeof call->message, "%s", gpucl_last_error());
    return NULL;
}

static gpucl_status call_on_new_thread(gpucl_status (*body)(void *), void *argument)
{
    moved_call call = {.body = body, .argument = argument};
    os_thread thread;

    if (!thread_start(&thread, make_call, &call))
        return FAIL(
            GPUCL_ERROR_MEMORY,
            "this thread's stack is too small to compile on, and no thread with a larger one can start");
    thread_join(&thread);
    return call.status == GPUCL_OK ? GPUCL_OK : FAIL(call.status, "%s", call.message);
}

/* Staying on the caller's thread is quicker, and cannot deadlock on a lock that the caller holds, such as the
 * dynamic loader's in a constructor. */
gpucl_status call_with_large_stack(gpucl_status (*body)(void *), void *argument)
{
    return has_large_stack() ? body(argument) : call_on_new_thread(body, argument);
}

static os_mutex default_lock = OS_MUTEX_INIT;
static unsigned raise_count;
static size_t hosts_default;

void default_stack_raise(void)
{
    mutex_lock(&default_lock);
    if (raise_count++ == 0)
        hosts_default = set_default_stack(THREAD_STACK_BYTES, false);
    mutex_unlock(&default_lock);
}

void default_stack_restore(void)
{
    mutex_lock(&default_lock);
    if (--raise_count == 0 && hosts_default)
        set_default_stack(hosts_default, true);
    mutex_unlock(&default_lock);
}
