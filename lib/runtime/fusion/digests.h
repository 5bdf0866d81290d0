/* Which digest serves each run that is held back. */
#ifndef GPUCL_RUNTIME_FUSION_DIGESTS_H
#define GPUCL_RUNTIME_FUSION_DIGESTS_H

#include "runtime/fusion/backlog.h"

/* A run that gets none is launched alone. */
void find_digests(backlog *backlog);

#endif
