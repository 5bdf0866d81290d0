#include "interrupts.h"

#ifndef _WIN32
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

#include <gpucl/files.h>

static const int ending_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                     SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};

static atomic_int pending_signal;
static void (*_Atomic abandon_other_saves)(void (*end)(void));

static void end_process(void)
{
    int number = atomic_load(&pending_signal);

    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, number);
    pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    raise(number);
    /* A container's first process ignores its own signals. */
    _exit(128 + number);
}

static void end_other_saves(void)
{
    void (*abandon)(void (*)(void)) = atomic_load(&abandon_other_saves);

    if (abandon)
        abandon(end_process);
    else
        end_process();
}

static void on_signal(int number)
{
    atomic_store(&pending_signal, number);
    gpucl_file_abandon_saves(end_other_saves);
}

void interrupts_catch(void (*abandon_saves)(void (*end)(void)))
{
    atomic_store(&abandon_other_saves, abandon_saves);
    /* A file that outgrows its limit is then a failed write, which is cleaned up. */
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < sizeof ending_signals / sizeof *ending_signals; i++) {
        struct sigaction old, action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};

        if (sigaction(ending_signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(ending_signals[i], &action, NULL);
    }
}
#endif
