/* A context: one back end, and the one lock that guards it and everything that the context has made.
 * This is the bottom of the runtime. It knows of kernels, arrays, plans and futures only as lists. */
#ifndef GPUCL_RUNTIME_CONTEXT_H
#define GPUCL_RUNTIME_CONTEXT_H

#include "base/error.h"
#include "os/thread.h"
#include "os/thread_pool.h"
#include "runtime/array/pool.h"
#include "runtime/collective.h"
#include "runtime/kernel/library.h"
#include "runtime/outcome/failures.h"

enum {
    TUNING_MEMORY = 64,
    FUSION_SPARE_BYTES = 96 << 20 /* the pool may keep 32 MiB more, which makes 128 in all */
};

/* The thread that calls futures' callbacks, started for the first of them. */
typedef struct notifier {
    os_thread thread;
    os_condition wake;
    bool is_running, must_stop;
} notifier;

/* Something above the runtime that belongs to a context, and is destroyed before all else. */
typedef struct dependent {
    chain link;
    void (*destroy)(struct dependent *self); /* also removes the link */
} dependent;

/* Where the groups of a scan on a GPU leave their totals for each other. */
typedef struct scan_board {
    device_memory *memory;
    size_t size;
    uint32_t stamp; /* of the last launch */
} scan_board;

typedef enum fusing { FUSING_NOTHING, FUSING_PIPELINES, FUSING_ALL } fusing;

struct gpucl_context {
    os_mutex lock;
    backend *backend;
    /* What plans are made for: the back end's device, or else a GPU that the C loop stands in for. */
    const device_figures *target;
    unsigned fork_count; /* of this process when it made the context */
    char fallback_reason[1024];
    bool is_lost;
    char lost_reason[512];

    chain kernels, arrays, plans, futures, dependents;
    library library;
    memory_pool pool;
    failures failures;
    notifier notifier;
    void *call_lists; /* memory that each call uses in turn, so that it allocates nothing */
    size_t call_lists_size;
    uint64_t last_revision;
    int forced_candidate;               /* GPUCL_SCHEDULE, or -1 */
    double statistics[STATISTIC_COUNT]; /* of what has no kernel or account to count it */
    chain accounts; /* when profiling: of groups, and of kernels that have been released */
    char *profile;  /* the last table */
    bool prints_profile;

    thread_pool *host_threads; /* made for the first array operation that the host shares out */
    scan_board scan_board;

    fusing fusing;
    struct backlog *backlog;               /* made for the first run that is held back */
    void (*flush)(gpucl_context *context); /* set while runs are held back */
    /* Of the arrays that have handles: what the program would hold if nothing were fused. */
    size_t array_bytes, most_array_bytes;

    collective *collective; /* if it is one rank's of a cluster */
    bool is_collective;     /* while all ranks run a pipeline together */

    struct tuning_result {
        uint64_t key;
        size_t candidate;
    } tuned[TUNING_MEMORY];
    size_t tuned_count; /* it wraps round */
};

/* A thread that holds the lock has the default floating-point environment, and gets its own back when it
 * unlocks. Whatever calculates or calls the driver without the lock must switch for itself. */
void context_lock(gpucl_context *context);
void context_unlock(gpucl_context *context);

/* Locks a context that can still do work, or fails with it unlocked. */
gpucl_status context_enter(gpucl_context *context);

/* Notes `status`, unlocks the context, and returns `status`. */
gpucl_status context_leave(gpucl_context *context, gpucl_status status);

/* Remembers if `status` says that the device is lost. */
void context_note(gpucl_context *context, gpucl_status status);

/* Queues the runs that are held back. What goes wrong spoils their outputs. */
void context_flush(gpucl_context *context);
/* The same, for a caller that does not hold the lock. */
void context_lock_and_flush(gpucl_context *context);

/* The memory that arrays and scratch may take while runs are fused. */
size_t context_fusion_budget(const gpucl_context *context);

/* Waits for the queue, with the lock let go, and finds out whether the runs in `history` failed. NULL means
 * all runs. The failures are recorded, not returned. Runs that are held back stay so. */
gpucl_status context_await(gpucl_context *context, const history *history);

static inline bool context_stands_in(const gpucl_context *context)
{
    return context->target != &context->backend->device.figures;
}

/* Whether fork() has left it without its threads. */
bool context_is_orphan(const gpucl_context *context);

#endif
