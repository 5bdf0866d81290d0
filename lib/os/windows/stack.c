#include "os/system_stack.h"

#ifdef _WIN32
#include <windows.h>

stack_span find_own_stack(void)
{
    ULONG_PTR low, end;

    GetCurrentThreadStackLimits(&low, &end);
    return (stack_span){low, end};
}

/* The size is fixed when the program is linked. */
size_t set_default_stack(size_t size, bool may_shrink)
{
    (void)size, (void)may_shrink;
    return 0;
}
#endif
