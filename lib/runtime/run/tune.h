/* Choosing a schedule by timing the candidates, for kernels that ask for it. */
#ifndef GPUCL_RUNTIME_RUN_TUNE_H
#define GPUCL_RUNTIME_RUN_TUNE_H

#include "runtime/kernel/variant.h"

/* Replaces `*chosen` with the fastest candidate, if that is known or `may_measure`. To measure, the call's
 * inputs must be bound; its outputs are not touched. */
gpucl_status tune_variant(gpucl_kernel *kernel, variant **chosen, bool may_measure);

#endif
