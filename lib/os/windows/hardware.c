#include "os/hardware.h"

#ifdef _WIN32
#include <stdlib.h>
#include <windows.h>

/* 0 if the process spans several groups of 64 cores. */
static DWORD_PTR usable_core_mask(void)
{
    DWORD_PTR own, all;

    return GetProcessAffinityMask(GetCurrentProcess(), &own, &all) ? own : 0;
}

int usable_core_count(void)
{
    DWORD_PTR mask = usable_core_mask();

    return mask ? __builtin_popcountll(mask) : MAX((int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

void mark_usable_cores(bool is_usable[MAX_CORES])
{
    DWORD_PTR mask = usable_core_mask();

    for (size_t core = 0; core < MAX_CORES; core++, mask >>= 1)
        is_usable[core] = mask & 1;
}

/* A new thread takes the process's cores, so the whole process is confined. */
void set_usable_cores(const bool is_usable[MAX_CORES])
{
    DWORD_PTR mask = 0;

    for (size_t core = 0; core < CHAR_BIT * sizeof mask; core++)
        mask |= (DWORD_PTR)is_usable[core] << core;
    if (mask)
        SetProcessAffinityMask(GetCurrentProcess(), mask);
}

int64_t host_memory_bytes(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};

    return GlobalMemoryStatusEx(&status) ? (int64_t)status.ullTotalPhys : 0;
}

long host_cache_bytes(void)
{
    DWORD size = 0;
    long bytes = 0;

    GetLogicalProcessorInformation(NULL, &size);
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION *parts = malloc(size);
    if (parts && GetLogicalProcessorInformation(parts, &size))
        for (size_t i = 0; i < size / sizeof *parts; i++)
            if (parts[i].Relationship == RelationCache)
                bytes = MAX(bytes, (long)parts[i].Cache.Size);
    free(parts);
    return bytes > 0 ? bytes : USUAL_CACHE_BYTES;
}

/* Windows gives large pages only to privileged programs. */
void prefer_huge_pages(void *memory, size_t size)
{
    (void)memory, (void)size;
}
#endif
