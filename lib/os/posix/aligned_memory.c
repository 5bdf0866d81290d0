#include "os/aligned_memory.h"

#ifndef _WIN32
#include <stdlib.h>

/* macOS refuses a size that is not a multiple of the alignment. */
void *aligned_allocate(size_t alignment, size_t size)
{
    size_t rounded = (size + alignment - 1) / alignment * alignment;

    return rounded < size ? NULL : aligned_alloc(alignment, rounded);
}

void aligned_free(void *memory)
{
    free(memory);
}
#endif
