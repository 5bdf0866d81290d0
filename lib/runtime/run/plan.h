/* Translating and building ahead of a run, and what a caller may learn from that. */
#ifndef GPUCL_RUNTIME_RUN_PLAN_H
#define GPUCL_RUNTIME_RUN_PLAN_H

#include "runtime/context.h"

struct gpucl_plan {
    chain link;
    gpucl_context *context;
    variant *variant;
    size_t argument_count;
};

void plans_destroy(gpucl_context *context);

#endif
