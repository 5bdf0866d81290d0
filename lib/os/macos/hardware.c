#include "os/hardware.h"

#ifdef __APPLE__
#include <string.h>
#include <sys/sysctl.h>

/* 0 if there is no such figure. A narrower one fills the low bytes. */
static int64_t system_figure(const char *name)
{
    int64_t figure = 0;
    size_t size = sizeof figure;

    return sysctlbyname(name, &figure, &size, NULL, 0) == 0 ? figure : 0;
}

int usable_core_count(void)
{
    int64_t count = system_figure("hw.activecpu");

    return count > 0 ? (int)count : 1;
}

void mark_usable_cores(bool is_usable[MAX_CORES])
{
    memset(is_usable, 0, MAX_CORES * sizeof *is_usable);
}

/* No thread can be confined. */
void set_usable_cores(const bool is_usable[MAX_CORES])
{
    (void)is_usable;
}

int64_t host_memory_bytes(void)
{
    return system_figure("hw.memsize");
}

long host_cache_bytes(void)
{
    long bytes = system_figure("hw.l3cachesize");

    if (bytes <= 0)
        bytes = system_figure("hw.l2cachesize");
    return bytes > 0 ? bytes : USUAL_CACHE_BYTES;
}

void prefer_huge_pages(void *memory, size_t size)
{
    (void)memory, (void)size;
}
#endif
