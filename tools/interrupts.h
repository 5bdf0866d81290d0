/* Cleaning up before a signal, such as SIGINT or SIGTERM, ends the process. */
#ifndef GPUCL_TOOLS_INTERRUPTS_H
#define GPUCL_TOOLS_INTERRUPTS_H

/* From now on such a signal abandons any save, and then ends the process as it would have. A signal that is
 * ignored stays ignored. Call this before opening a device: a driver may add handlers of its own, and they
 * hide which signals were ignored. `abandon_saves` is the runner's, or NULL. */
void interrupts_catch(void (*abandon_saves)(void (*end)(void)));

#endif
