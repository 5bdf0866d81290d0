/* Windows keeps a list of handlers, which a driver adds to and cannot be read. */
#include "os/signals.h"

#ifdef _WIN32
void save_signal_handlers(signal_handlers *saved)
{
    (void)saved;
}

void restore_signal_handlers(const signal_handlers *saved)
{
    (void)saved;
}
#endif
