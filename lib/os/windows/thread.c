#include "os/thread.h"

#ifdef _WIN32
#include <stdlib.h>

#include "os/float_environment.h"

typedef struct thread_call {
    void *(*body)(void *);
    void *argument;
} thread_call;

/* A new thread's long double is no wider than a double. */
static void *begin(void *argument)
{
    thread_call call = *(thread_call *)argument;

    free(argument);
    float_environment_reset();
    return call.body(call.argument);
}

bool thread_start(os_thread *thread, void *(*body)(void *), void *argument)
{
    pthread_attr_t attributes;

    if (pthread_attr_init(&attributes) != 0)
        return false;
    thread_call *call = malloc(sizeof *call);
    if (call)
        *call = (thread_call){body, argument};
    bool has_started = call && pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES) == 0 &&
                       pthread_create(&thread->handle, &attributes, begin, call) == 0;
    if (!has_started)
        free(call);
    pthread_attr_destroy(&attributes);
    return has_started;
}
#endif
