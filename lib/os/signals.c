#include "os/signals.h"

#include <string.h>

#include "os/dynamic_library.h"

void save_signal_handlers(signal_handlers *saved)
{
    for (size_t i = 1; i < sizeof saved->actions / sizeof *saved->actions; i++)
        sigaction((int)i, NULL, &saved->actions[i]);
    sigaltstack(NULL, &saved->stack);
}

void restore_signal_handlers(const signal_handlers *saved, bool (*is_intruder)(const char *library))
{
    for (size_t i = 1; i < sizeof saved->actions / sizeof *saved->actions; i++) {
        struct sigaction now;
        void *address;

        if (sigaction((int)i, NULL, &now) != 0 || now.sa_handler == saved->actions[i].sa_handler)
            continue;
        memcpy(&address, &now.sa_handler, sizeof address);
        if (is_intruder(dynamic_library_name_at(address)))
            sigaction((int)i, &saved->actions[i], NULL);
    }
    if (saved->stack.ss_flags == 0)
        sigaltstack(&saved->stack, NULL);
}
