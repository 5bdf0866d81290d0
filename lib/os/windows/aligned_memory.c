#include "os/aligned_memory.h"

#ifdef _WIN32
#include <malloc.h>

void *aligned_allocate(size_t alignment, size_t size)
{
    return _aligned_malloc(size, alignment);
}

void aligned_free(void *memory)
{
    _aligned_free(memory);
}
#endif
