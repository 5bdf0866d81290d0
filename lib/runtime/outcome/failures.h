/* Which failures spoil which results, without a wait or an allocation for each run.
 *
 * Each run that can fail gets a ticket, which is the next whole number, and with it a failure record of its
 * own from a ring. Records are read back in batches, and a ticket is settled once its record has been looked
 * at. Each array's memory, and each future, has a history: the unsettled runs that went into its contents.
 * When a record holds a failure, every history that has that run is spoilt.
 *
 * These functions need the context's lock. */
#ifndef GPUCL_RUNTIME_OUTCOME_FAILURES_H
#define GPUCL_RUNTIME_OUTCOME_FAILURES_H

#include "runtime/kernel/variant.h"

enum {
    TICKETS_IN_BLOCK = 64,
    OPEN_BLOCKS = RECORD_COUNT / TICKETS_IN_BLOCK + 1, /* the most that unsettled tickets can span */
    MAX_UNREPORTED = 64
};

/* A set of tickets, which may forget settled ones. Block b is kept at index b modulo OPEN_BLOCKS. */
typedef struct ticket_set {
    int64_t end; /* one past the latest */
    struct ticket_block {
        int64_t number;
        uint64_t members;
    } blocks[OPEN_BLOCKS];
} ticket_set;

/* A failure, shared by all that it has spoilt. */
typedef struct fault {
    int references;
    gpucl_status status;
    int64_t ticket; /* of the run that failed; for another kind of failure, the next to be given out */
    const char *message;
    int64_t turn; /* of that run, among a cluster's steps */
} fault;

typedef struct history {
    chain link;
    fault *fault;
    ticket_set runs;
} history;

/* The call in a pipeline that made a run. Its texts are borrowed, and NULL for any other run. */
typedef struct call_origin {
    const char *place, *excerpt;
    uint64_t step; /* how often that call had been made before */
} call_origin;

/* A run that can fail. */
typedef struct watched_run {
    variant *variant;
    bool is_enqueued; /* so no call or future is waiting to report it */
    uint64_t number;  /* among its kernel's runs */
    call_origin origin;
    int64_t turn;
    ticket_set causes; /* the runs that went into its inputs */
    bool has_spoilt_input;
} watched_run;

typedef struct failures {
    backend *backend;
    chain histories;

    /* Counts of tickets. Each is at most the one before it. */
    int64_t issued, fetched, settled;
    int64_t awaited; /* those that the caller has waited for */

    watched_run runs[RECORD_COUNT];
    const failure_record *records; /* the host's copy of the ring */

    /* Once `checkpoint` has passed, the records of the first `checkpoint_count` tickets have arrived. */
    bool has_checkpoint;
    fence checkpoint;
    int64_t checkpoint_count;

    fault *unreported[MAX_UNREPORTED]; /* of enqueued runs, the earliest first */
    size_t unreported_count;
} failures;

void failures_init(failures *failures, backend *backend);
void failures_destroy(failures *failures);

void history_begin(failures *failures, history *history);
void history_end(history *history);
void history_clear(history *history);
void history_merge(const failures *failures, history *into, const history *from);

/* Spoils it with the failure that this thread has just had. */
void history_spoil(const failures *failures, history *history, gpucl_status status);

/* Whether a run that went into it may yet turn out to have failed. */
bool history_is_unsettled(const failures *failures, const history *history);

/* Whether it is spoilt by a failure that the caller has had the chance to learn of. One that was found while
 * making room for more runs is kept for the next wait or read. */
bool history_is_known_spoilt(const failures *failures, const history *history);

/* Gives the failure that has spoilt it, if one has been found. */
gpucl_status history_report(failures *failures, const history *history);

/* Gives the first failure of an enqueued run that has not been reported, and forgets the others. */
gpucl_status failures_report_enqueued(failures *failures);

/* Has the next wait report what has spoilt `history`, as it would an enqueued run's failure. */
void failures_keep_for_wait(failures *failures, const history *history);

/* Gives a run its record. Of `run`, the caller sets the first five members. Blocks only if hundreds of runs
 * are unfinished. */
gpucl_status failures_watch(failures *failures, watched_run run, int *record);

/* Adds the run that was watched last to `history`, which holds its inputs'. */
void failures_attach(failures *failures, history *history);

/* Forgets the origins of the runs in `history`, whose texts are about to be freed. */
void failures_forget_origins(failures *failures, const history *history);

/* Queues the reading of all the records in use. */
gpucl_status failures_fetch(failures *failures);

/* To be called when a wait has seen the queue pass the point at which `fetched` was `count`. */
void failures_settle(failures *failures, int64_t count);

#endif
