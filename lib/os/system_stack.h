/* What stack.c needs from each system. */
#ifndef GPUCL_OS_SYSTEM_STACK_H
#define GPUCL_OS_SYSTEM_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct stack_span {
    uintptr_t low, end;
} stack_span;

/* An empty span if the system does not say. */
stack_span find_own_stack(void);

/* Sets the size for threads that ask for none. Returns the size that it replaces, or 0 if it changes nothing.
 */
size_t set_default_stack(size_t size, bool may_shrink);

#endif
