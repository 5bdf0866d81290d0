/* Choosing a schedule by timing the candidates, for kernels that ask for it. */
#ifndef GPUCL_RUNTIME_RUN_TUNE_H
#define GPUCL_RUNTIME_RUN_TUNE_H

#include "runtime/run/select.h"

/* What to do when the fastest schedule is not known yet. */
typedef enum tuning_effort {
    TUNE_NOTHING,
    TUNE_BUILD,  /* build the candidates, so that a later measurement compiles nothing */
    TUNE_MEASURE /* the call's inputs must be bound; its outputs are not touched */
} tuning_effort;

/* Replaces the call's variant with the fastest candidate, if that is known or gets measured. */
gpucl_status tune_variant(call *call, tuning_effort effort);

#endif
