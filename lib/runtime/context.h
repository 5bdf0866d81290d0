/* A context: one back end, and the one lock that guards it and everything that the context has made. */
#ifndef GPUCL_RUNTIME_CONTEXT_H
#define GPUCL_RUNTIME_CONTEXT_H

#include "base/error.h"
#include "os/thread.h"
#include "runtime/failures.h"
#include "runtime/kernel/library.h"
#include "runtime/pool.h"

enum { TUNING_MEMORY = 64 };

/* The thread that calls futures' callbacks, started for the first of them. */
typedef struct notifier {
    os_thread thread;
    os_condition wake;
    bool is_running, must_stop;
} notifier;

struct gpucl_context {
    os_mutex lock;
    backend *backend;
    unsigned fork_count; /* of this process when it made the context */
    char fallback_reason[1024];
    bool is_lost;
    char lost_reason[512];

    chain kernels, arrays, plans, futures;
    library library;
    memory_pool pool;
    ledger ledger;
    notifier notifier;
    uint64_t last_revision;
    int forced_candidate;               /* GPUCL_SCHEDULE, or -1 */
    double statistics[STATISTIC_COUNT]; /* what no living kernel accounts for */

    struct tuning_result {
        uint64_t key;
        size_t candidate;
    } tuned[TUNING_MEMORY];
    size_t tuned_count; /* it wraps round */
};

/* Takes over `backend`, even on failure. */
gpucl_status context_adopt(backend *backend, gpucl_context **out);

void context_lock(gpucl_context *context);
void context_unlock(gpucl_context *context);

/* Locks a context that can still do work, or fails with it unlocked. */
gpucl_status context_enter(gpucl_context *context);

/* Unlocks it, remembers if `status` says that the device is lost, and returns `status`. */
gpucl_status context_leave(gpucl_context *context, gpucl_status status);

/* Whether fork() has left it without its threads. */
bool context_is_orphan(const gpucl_context *context);

#endif
