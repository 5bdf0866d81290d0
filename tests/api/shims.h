/* Stand-ins for the allocator and for OpenCL, which count what is live and can fail one call. */
#ifndef GPUCL_TESTS_API_SHIMS_H
#define GPUCL_TESTS_API_SHIMS_H

#include <stdatomic.h>
#include <stdbool.h>

typedef struct tripwire {
    atomic_long calls, failing_call; /* counted from 1; 0 fails none */
    atomic_long live;
} tripwire;

/* The linker sends this program's allocations and new threads through `host_calls`. */
extern tripwire host_calls, opencl_calls;
extern bool hide_opencl_library;

/* This many launches will be refused for want of resources. */
extern int launches_to_refuse;

/* This many programs will fail to build. */
extern int builds_to_refuse;

void shim_opencl(void);

void tripwire_set(tripwire *wire, long failing_call);
bool tripwire_has_tripped(const tripwire *wire);

#endif
