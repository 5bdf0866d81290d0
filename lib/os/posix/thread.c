#include "os/thread.h"

#ifndef _WIN32
#include <signal.h>

#include "os/float_environment.h"

static bool start_with(os_thread *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                       void *argument)
{
    sigset_t blocked, saved;

    /* A thread's own faults must still reach the host's handlers. */
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);

    /* The thread inherits both the mask and the environment. */
    pthread_sigmask(SIG_BLOCK, &blocked, &saved);
    float_environment_enter();
    int error = pthread_create(&thread->handle, attributes, body, argument);
    float_environment_leave();
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return error == 0;
}

bool thread_start(os_thread *thread, void *(*body)(void *), void *argument)
{
    pthread_attr_t attributes;
    size_t size = 0;

    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_getstacksize(&attributes, &size);
    bool has_started =
        pthread_attr_setstacksize(&attributes, size > THREAD_STACK_BYTES ? size : THREAD_STACK_BYTES) == 0 &&
        start_with(thread, &attributes, body, argument);
    pthread_attr_destroy(&attributes);
    return has_started;
}
#endif
