/* What the runtime needs from the operating system. */
#ifndef GPUCL_SYSTEM_H
#define GPUCL_SYSTEM_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#define MEBIBYTE ((size_t)1 << 20)

double monotonic_seconds(void);

/* The cores that this process may use. */
int usable_core_count(void);

/* The size of the processor's last level of cache, or a guess. */
long host_cache_bytes(void);

/* Asks for huge pages under a new array, since a sweep across its rows touches a page for each. */
void prefer_huge_pages(void *memory, size_t size);

/* A thread that takes none of the host's signals. Returns false if there are no resources for it. */
bool start_quiet_thread(pthread_t *thread, void *(*body)(void *), void *argument);

/* NULL if the variable is unset or empty. */
const char *environment_text(const char *name);

/* -1 if the variable is unset or empty, and -2 if it is not a whole number of 0 or more. */
int environment_index(const char *name);

#endif
