/* Keeping the host's signal handlers when other libraries install their own. */
#ifndef GPUCL_OS_SIGNALS_H
#define GPUCL_OS_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

typedef struct signal_handlers {
    struct sigaction actions[32];
    stack_t stack; /* the calling thread's own, for its handlers */
} signal_handlers;

void save_signal_handlers(signal_handlers *saved);

/* Puts back each handler whose replacement lies in a library that `is_intruder`, which is given the file's
 * name. Other changes stay, because one of the host's threads may have made them meanwhile. The thread also
 * gets back its signal stack, which LLVM replaces if it is small. */
void restore_signal_handlers(const signal_handlers *saved, bool (*is_intruder)(const char *library));

#endif
