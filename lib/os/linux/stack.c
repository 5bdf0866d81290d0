#include "os/system_stack.h"

#ifdef __linux__
#include <pthread.h>

/* They came with glibc 2.18, and a program built on an older one may run on a newer. */
/* NOLINTBEGIN(readability-redundant-declaration, readability-inconsistent-declaration-parameter-name) */
int pthread_getattr_default_np(pthread_attr_t *attributes) __attribute__((weak));
int pthread_setattr_default_np(const pthread_attr_t *attributes) __attribute__((weak));
/* NOLINTEND(readability-redundant-declaration, readability-inconsistent-declaration-parameter-name) */

stack_span find_own_stack(void)
{
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;

    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    return (stack_span){(uintptr_t)low, (uintptr_t)low + size};
}

size_t set_default_stack(size_t size, bool may_shrink)
{
    pthread_attr_t attributes;
    size_t before = 0;

    if (!pthread_getattr_default_np || pthread_getattr_default_np(&attributes) != 0)
        return 0;
    pthread_attr_getstacksize(&attributes, &before);
    bool has_changed = (may_shrink || before < size) && pthread_attr_setstacksize(&attributes, size) == 0 &&
                       pthread_setattr_default_np(&attributes) == 0;
    pthread_attr_destroy(&attributes);
    return has_changed ? before : 0;
}
#endif
