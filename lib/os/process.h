/* The process's environment variables and forks. */
#ifndef GPUCL_OS_PROCESS_H
#define GPUCL_OS_PROCESS_H

#include <stdbool.h>

/* NULL if the variable is unset or empty. */
const char *environment_text(const char *name);

/* Whether the variable is set to anything but 0, or `otherwise` if it is unset or empty. */
bool environment_switch(const char *name, bool otherwise);

/* -1 if the variable is unset or empty, and -2 if it is not a whole number of 0 or more. */
int environment_index(const char *name);

/* A number that differs, in a forked child, from any that its parent was given before the fork. */
unsigned fork_count(void);

#endif
