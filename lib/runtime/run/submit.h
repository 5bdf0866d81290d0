/* Queues one kernel's run by itself. The context's lock is held. */
#ifndef GPUCL_RUNTIME_RUN_SUBMIT_H
#define GPUCL_RUNTIME_RUN_SUBMIT_H

#include "runtime/run/call.h"

typedef struct submission {
    call *call;
    uint64_t seed;
    uint32_t run;
    uint64_t number; /* among all the kernel's runs */
    bool is_enqueued;
    bool was_held; /* so the call that asked for it has returned */
    call_origin origin;
    int64_t turn;     /* among a cluster's steps */
    history *history; /* gets all that the outputs depend on */
} submission;

/* Queues the call's variant, into its `output_arrays`. */
gpucl_status submit(const submission *submission);

/* Gives the run a failure record, for a launch of `variant`. */
gpucl_status watch_submission(const submission *submission, variant *variant, int *record);

/* Passes the run's history on to its outputs. Those of a complete run forget their past. */
void spread_history(const submission *submission, bool is_complete);

/* Whether an output overwrites an input. */
bool is_in_place(const call *call);

#endif
