/* Which failures spoil which results, without a wait or an allocation for each run.
 *
 * A run that can fail is given one of a few failure records. Each array's memory, and each future, has a
 * history: for every record not yet read, the latest run on it that went into the contents. When a record
 * turns out to hold a failure, every history that has that run, or a later one on the record, is spoilt. */
#ifndef GPUCL_RUNTIME_FAILURES_H
#define GPUCL_RUNTIME_FAILURES_H

#include "backend.h"
#include "base/chain.h"

struct variant;

/* A failure, shared by all that it has spoilt. */
typedef struct fault {
    int references;
    gpucl_status status;
    int64_t tag;
    const char *message;
} fault;

typedef struct history {
    chain link;
    fault *fault;
    uint64_t records;             /* a bit for each valid entry of `latest` */
    int64_t latest[RECORD_COUNT]; /* tags */
} history;

typedef struct record_use {
    struct variant *variant;
    bool is_enqueued;               /* shared by the variant's enqueued runs, and owned by no future */
    const failure_record *contents; /* set once it is fetched */
    int64_t fetched_at;             /* a tag */
} record_use;

typedef struct ledger {
    int64_t last_tag;
    chain histories;
    uint64_t used, fetched; /* a bit for each record */
    record_use records[RECORD_COUNT];
    fault *unreported[RECORD_COUNT]; /* of enqueued runs */
    size_t unreported_count;
} ledger;

void ledger_init(ledger *ledger);
void ledger_destroy(gpucl_context *context);

void history_begin(gpucl_context *context, history *history);
void history_end(history *history);
void history_clear(history *history);
void history_add_run(history *history, int record, int64_t tag);
void history_merge(const gpucl_context *context, history *into, const history *from);

/* Spoils it with the failure that this thread has just had. */
void history_spoil(gpucl_context *context, history *history, gpucl_status status);

/* Gives the failure that has spoilt it, if one is known. */
gpucl_status history_report(gpucl_context *context, const history *history);
gpucl_status ledger_report_enqueued(ledger *ledger);

/* Blocks only if every record is in use. */
gpucl_status ledger_take_record(gpucl_context *context, struct variant *variant, bool is_enqueued, int *out);

/* Queues the reading of these records. Later runs will use others. */
gpucl_status ledger_fetch(gpucl_context *context, uint64_t records);

/* To be called when the queue has passed the point at which `last_tag` had this value. */
void ledger_settle(gpucl_context *context, int64_t tag);

/* Fetches, waits for the queue and settles. The context's lock is let go during the wait. */
gpucl_status ledger_wait(gpucl_context *context, uint64_t records);

#endif
