/* Keeping the host's signal handlers when other libraries install their own. */
#ifndef GPUCL_OS_SIGNALS_H
#define GPUCL_OS_SIGNALS_H

#include <signal.h>

typedef struct signal_handlers {
#ifdef _WIN32
    char unused;
#else
    stack_t stack; /* the calling thread's own, which LLVM replaces if it is small */
#endif
} signal_handlers;

/* Every handler that is installed between these two calls is put back, unless another of the host's threads
 * seems to have installed it: it lies in the program itself, or in a library that had a handler already.
 * Pairs may nest, and overlap in several threads. */
void save_signal_handlers(signal_handlers *saved);
void restore_signal_handlers(const signal_handlers *saved);

#endif
