#include "interrupts.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

static const int ending_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                     SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};

static void (*clean_up_first)(void);

/* A signal mask would not do, because the handler may run on a thread that belongs to a driver or to MPI. */
static atomic_flag is_held = ATOMIC_FLAG_INIT;
static atomic_int pending_signal;

static void on_signal(int number)
{
    atomic_store(&pending_signal, number);
    if (atomic_flag_test_and_set(&is_held))
        return;
    clean_up_first();
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, number);
    pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    raise(number);
    /* A container's first process ignores its own signals. */
    _exit(128 + number);
}

void interrupts_catch(void (*clean_up)(void))
{
    clean_up_first = clean_up;
    for (size_t i = 0; i < sizeof ending_signals / sizeof *ending_signals; i++) {
        struct sigaction old, action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};

        if (sigaction(ending_signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(ending_signals[i], &action, NULL);
    }
}

void interrupts_hold(void)
{
    /* If the flag is taken, a handler on another thread is about to end the process. */
    while (atomic_flag_test_and_set(&is_held))
        pause();
}

void interrupts_release(void)
{
    atomic_flag_clear(&is_held);
    int number = atomic_load(&pending_signal);
    if (number)
        on_signal(number);
}
