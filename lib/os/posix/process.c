#include "os/process.h"

#ifndef _WIN32
#include <pthread.h>

static unsigned forks;

static void count_fork(void)
{
    forks++;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}

unsigned fork_count(void)
{
    static pthread_once_t is_watching = PTHREAD_ONCE_INIT;

    pthread_once(&is_watching, watch_forks);
    return forks;
}
#endif
