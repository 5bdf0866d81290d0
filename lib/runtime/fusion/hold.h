/* Holding runs back. The context's lock is held throughout. */
#ifndef GPUCL_RUNTIME_FUSION_HOLD_H
#define GPUCL_RUNTIME_FUSION_HOLD_H

#include "runtime/fusion/backlog.h"

/* Whether nothing that the caller does before the next wait can tell that the run has not been queued. */
bool can_hold(const call *call);

/* Whether one more run can be held without queueing any, which may wait for the device. */
static inline bool has_room_to_hold(const gpucl_context *context)
{
    return !context->backlog || context->backlog->count + 1 < MOST_HELD;
}

/* In place of submit(). The submission's history may be NULL, and must otherwise last until the next flush.
 * So may `future`. */
gpucl_status hold_run(const submission *submission, gpucl_future *future);

/* NULL if there is no memory. */
backlog *require_backlog(gpucl_context *context);
void backlog_destroy(backlog *backlog);

#endif
