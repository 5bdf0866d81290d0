/* The host's cores and memory. */
#ifndef GPUCL_OS_HARDWARE_H
#define GPUCL_OS_HARDWARE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MEBIBYTE ((size_t)1 << 20)

enum { MAX_CORES = 1024, USUAL_CACHE_BYTES = 8 << 20 };

/* The cores that this process may use. None is marked if the system does not say which they are. */
int usable_core_count(void);
void mark_usable_cores(bool is_usable[MAX_CORES]);
/* Confines this thread, and those that it then starts. It does nothing if no core is marked. */
void set_usable_cores(const bool is_usable[MAX_CORES]);

int64_t host_memory_bytes(void);

/* The size of the processor's last level of cache, or a guess. */
long host_cache_bytes(void);

/* Asks for huge pages under a new array, since a sweep across its rows touches a page for each. */
void prefer_huge_pages(void *memory, size_t size);

#endif
