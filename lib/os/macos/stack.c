#include "os/system_stack.h"

#ifdef __APPLE__
#include <pthread.h>

stack_span find_own_stack(void)
{
    uintptr_t end = (uintptr_t)pthread_get_stackaddr_np(pthread_self());

    return (stack_span){end - pthread_get_stacksize_np(pthread_self()), end};
}

/* macOS has no such setting. */
size_t set_default_stack(size_t size, bool may_shrink)
{
    (void)size, (void)may_shrink;
    return 0;
}
#endif
