/* The floating-point environment: traps, rounding, the flushing of denormals, and the sticky flags.
 *
 * The host may have any. gpucl and its drivers need the default one: no traps, rounding to nearest, and
 * denormals kept. Except on Windows, a new thread inherits its creator's. */
#ifndef GPUCL_OS_FLOAT_ENVIRONMENT_H
#define GPUCL_OS_FLOAT_ENVIRONMENT_H

/* Between these two, this thread has the default environment. Afterwards it has the one that it had before,
 * with the same flags. Pairs may nest.
 *
 * A compiler may move arithmetic on local variables across either call, so keep such arithmetic in a function
 * that is called between them. */
void float_environment_enter(void);
void float_environment_leave(void);

/* Sets the default environment again, after a callback that may have changed it. */
void float_environment_reset(void);

#endif
