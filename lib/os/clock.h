#ifndef GPUCL_OS_CLOCK_H
#define GPUCL_OS_CLOCK_H

/* Seconds since some fixed moment. They never go backwards. */
double monotonic_seconds(void);

#endif
