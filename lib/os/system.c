#include "os/system.h"

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

double monotonic_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int usable_core_count(void)
{
    cpu_set_t cores;

    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void prefer_huge_pages(void *memory, size_t size)
{
    const size_t huge_page = 2 << 20, skipped = -(uintptr_t)memory % huge_page;

    if (memory && size >= skipped + huge_page)
        (void)madvise((char *)memory + skipped, (size - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}

long host_cache_bytes(void)
{
    long bytes = 0;

#ifdef _SC_LEVEL3_CACHE_SIZE
    bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);
    if (bytes <= 0)
        bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
#endif
    return bytes > 0 ? bytes : (long)(8 * MEBIBYTE);
}

bool start_quiet_thread(pthread_t *thread, void *(*body)(void *), void *argument)
{
    sigset_t blocked, saved;

    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_BLOCK, &blocked, &saved);
    int error = pthread_create(thread, NULL, body, argument);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return error == 0;
}

const char *environment_text(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

int environment_index(const char *name)
{
    const char *value = environment_text(name);
    char *end;

    if (!value)
        return -1;
    long index = strtol(value, &end, 10);
    return *end || index < 0 || index > INT_MAX ? -2 : (int)index;
}
