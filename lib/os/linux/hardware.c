#include "os/hardware.h"

#ifdef __linux__
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

int usable_core_count(void)
{
    cpu_set_t cores;

    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return CPU_COUNT(&cores);
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}

void mark_usable_cores(bool is_usable[MAX_CORES])
{
    cpu_set_t cores;

    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        CPU_ZERO(&cores);
    for (size_t core = 0; core < MAX_CORES; core++)
        is_usable[core] = CPU_ISSET(core, &cores);
}

void set_usable_cores(const bool is_usable[MAX_CORES])
{
    cpu_set_t cores;

    CPU_ZERO(&cores);
    for (size_t core = 0; core < MAX_CORES; core++)
        if (is_usable[core])
            CPU_SET(core, &cores);
    (void)sched_setaffinity(0, sizeof cores, &cores);
}

int64_t host_memory_bytes(void)
{
    return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

long host_cache_bytes(void)
{
    long bytes = 0;

#ifdef _SC_LEVEL3_CACHE_SIZE
    bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);
    if (bytes <= 0)
        bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
#endif
    return bytes > 0 ? bytes : USUAL_CACHE_BYTES;
}

void prefer_huge_pages(void *memory, size_t size)
{
    const size_t huge_page = 2 * MEBIBYTE, skipped = -(uintptr_t)memory % huge_page;

    if (memory && size >= skipped + huge_page)
        (void)madvise((char *)memory + skipped, (size - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}
#endif
