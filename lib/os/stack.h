/* Stacks large enough for a compiler, whatever the host's thread or `ulimit -s` gives. */
#ifndef GPUCL_OS_STACK_H
#define GPUCL_OS_STACK_H

#include <gpucl/gpucl.h>

/* Calls `body` with several MiB of stack: on this thread if it has that much left, else on a new one. Either
 * way this blocks, and a failure's message is this thread's. Returns GPUCL_ERROR_MEMORY, without calling
 * `body`, if it needs a thread and gets none. */
gpucl_status call_with_large_stack(gpucl_status (*body)(void *), void *argument);

/* Between these two, threads that other libraries start get at least THREAD_STACK_BYTES by default. The
 * setting is the whole process's, so keep the span short. Pairs may overlap, on any threads. */
void default_stack_raise(void);
void default_stack_restore(void);

#endif
