/* Runs that have been asked for and are held back, so that they can be fused. The context's lock is held
 * throughout. */
#ifndef GPUCL_RUNTIME_FUSION_BACKLOG_H
#define GPUCL_RUNTIME_FUSION_BACKLOG_H

#include "base/hash_set.h"
#include "runtime/outcome/future.h"
#include "runtime/run/submit.h"
#include "translate/fusion.h"

enum { MOST_HELD = 512 };

/* It has a reference to each of its variants, and its own copies of the call's lists and arrays. */
typedef struct held_run {
    call call;
    submission submission;
    history *waiter;      /* or NULL */
    gpucl_future *future; /* or NULL */
    variant *alone;
    variant *digest; /* or NULL */
    size_t size;     /* of its allocation */
} held_run;

typedef struct backlog {
    gpucl_context *context;
    held_run *runs[MOST_HELD];
    int count;
    /* Retired ones, since allocating so much takes as long as the rest of holding a run. */
    held_run *spares[MOST_HELD];
    int spare_count;

    planner *planner;
    forced_fusion forced;
    uint64_t last_identity;
    chain groups; /* of fused_groups, the latest used first */

    /* Seconds that may still go on building groups, and the programs that have been counted. All is by
     * estimate, so that the same runs are always fused alike. */
    double allowance, seconds_run;
    hash_set programs;
    int credited; /* of the runs */

    gpucl_fusion_callback *explain;
    void *explain_data;
    hash_set explained;
} backlog;

/* One process does without what it has no memory for. A rank that did would part ways with the others. */
static inline void note_setback(const backlog *backlog, gpucl_status status)
{
    const gpucl_context *context = backlog->context;

    if (context->is_collective && status == GPUCL_ERROR_MEMORY)
        context->collective->fail(context->collective, FAIL_NO_MEMORY());
}

#endif
