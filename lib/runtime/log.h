/* Passes a kernel's logged lines and warnings to the caller. These functions need the context's lock. */
#ifndef GPUCL_RUNTIME_LOG_H
#define GPUCL_RUNTIME_LOG_H

#include "runtime/kernel/library.h"
#include "runtime/variant.h"

/* Before and after a run is queued, while the variant holds its scratch memory. The second waits for it. */
gpucl_status log_begin(backend *backend, const variant *variant);
gpucl_status log_lines(backend *backend, const variant *variant, log_sink sink);

/* Gives those of the plan's warnings that `given` has not kept yet. */
gpucl_status log_warnings(library *given, const plan *plan, log_sink sink);

#endif
