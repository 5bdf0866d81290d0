/* Host memory with a chosen alignment, which on Windows cannot be given to free(). */
#ifndef GPUCL_OS_ALIGNED_MEMORY_H
#define GPUCL_OS_ALIGNED_MEMORY_H

#include <stddef.h>

/* `alignment` is a power of two, and at least a pointer's size. NULL if there is no memory. */
void *aligned_allocate(size_t alignment, size_t size);
void aligned_free(void *memory);

#endif
