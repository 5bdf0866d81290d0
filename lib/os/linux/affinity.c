#include "os/affinity.h"

#ifdef __linux__
#include <dirent.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "os/hardware.h"
#include "os/thread.h"

#define WORKER_NAME "gpucl-worker"

static cpu_set_t usable;
static pid_t workers[MAX_CORES];
static int bound_count;

thread_name begin_starting_workers(void)
{
    thread_name own = {{0}};

    if (sched_getaffinity(0, sizeof usable, &usable) != 0)
        CPU_ZERO(&usable);
    prctl(PR_GET_NAME, own.text);
    prctl(PR_SET_NAME, WORKER_NAME);
    return own;
}

void end_starting_workers(const thread_name *own)
{
    prctl(PR_SET_NAME, own->text);
}

static bool is_worker(pid_t thread)
{
    char path[64], name[THREAD_NAME_SIZE] = "";

    snprintf(path, sizeof path, "/proc/self/task/%d/comm", (int)thread);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool is_named = fgets(name, sizeof name, file) && strcmp(name, WORKER_NAME "\n") == 0;
    fclose(file);
    return is_named;
}

static int list_workers(void)
{
    DIR *threads = opendir("/proc/self/task");
    int count = 0;

    if (!threads)
        return 0;
    for (const struct dirent *entry; count < MAX_CORES && (entry = readdir(threads));) {
        workers[count] = (pid_t)strtol(entry->d_name, NULL, 10);
        count += is_worker(workers[count]);
    }
    closedir(threads);
    return count;
}

void bind_workers(void)
{
    if (list_workers() != CPU_COUNT(&usable))
        return;
    for (size_t core = 0; core < CPU_SETSIZE; core++) {
        cpu_set_t one;

        if (!CPU_ISSET(core, &usable))
            continue;
        CPU_ZERO(&one);
        CPU_SET(core, &one);
        (void)sched_setaffinity(workers[bound_count++], sizeof one, &one);
    }
}

/* The host may have moved a worker since. */
static bool is_where_bound(pid_t worker, size_t core)
{
    cpu_set_t own;
    return sched_getaffinity(worker, sizeof own, &own) == 0 && CPU_COUNT(&own) == 1 && CPU_ISSET(core, &own);
}

static void unbind_once(void)
{
    int unmoved = 0;

    for (size_t core = 0, next = 0; core < CPU_SETSIZE && (int)next < bound_count; core++)
        if (CPU_ISSET(core, &usable))
            unmoved += is_where_bound(workers[next++], core);
    for (int i = 0; i < bound_count && unmoved == bound_count; i++)
        (void)sched_setaffinity(workers[i], sizeof usable, &usable);
}

void unbind_workers(void)
{
    static os_once unbinding = OS_ONCE_INIT;
    run_once(&unbinding, unbind_once);
}
#endif
