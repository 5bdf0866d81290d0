/* The making and ending of a context, which owns all the other objects. */
#ifndef GPUCL_RUNTIME_LIFETIME_H
#define GPUCL_RUNTIME_LIFETIME_H

#include "runtime/context.h"

/* Takes over `backend`, even on failure. */
gpucl_status context_adopt(backend *backend, int flags, gpucl_context **out);

#endif
