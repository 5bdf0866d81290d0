#include "runtime/failures.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/context.h"
#include "runtime/kernel/variant.h"

#define EACH_RECORD(record, mask)                                                                            \
    for (uint64_t left = (mask), record; left && ((record) = (uint64_t)__builtin_ctzll(left), true);         \
         left &= left - 1)

static uint64_t bit(uint64_t record)
{
    return (uint64_t)1 << record;
}

/* Stands in for a fault that there was no memory for. Its references are not counted. */
static fault wordless = {0, GPUCL_ERROR_MEMORY, 0, "a run failed, and there was no host memory to say why"};

static fault *fault_create(gpucl_status status, int64_t tag, const char *message)
{
    size_t size = message ? strlen(message) + 1 : 0;
    fault *made = message ? malloc(sizeof *made + size) : NULL;

    if (!made)
        return &wordless;
    *made = (fault){1, status, tag, memcpy(made + 1, message, size)};
    return made;
}

static void fault_release(fault *fault)
{
    if (fault && fault != &wordless && --fault->references == 0)
        free(fault);
}

/* The earliest failure is the cause of those that follow from it. */
static void keep_earliest(history *history, fault *found)
{
    if (!found || (history->fault && history->fault->tag <= found->tag))
        return;
    if (found != &wordless)
        found->references++;
    fault_release(history->fault);
    history->fault = found;
}

void ledger_init(ledger *ledger)
{
    chain_init(&ledger->histories);
}

static void drop_unreported(ledger *ledger)
{
    while (ledger->unreported_count)
        fault_release(ledger->unreported[--ledger->unreported_count]);
}

void ledger_destroy(gpucl_context *context)
{
    drop_unreported(&context->ledger);
    EACH_RECORD (record, context->ledger.used)
        variant_release(context, context->ledger.records[record].variant);
}

void history_begin(gpucl_context *context, history *history)
{
    history->fault = NULL;
    history->records = 0;
    chain_append(&context->ledger.histories, &history->link);
}

void history_clear(history *history)
{
    fault_release(history->fault);
    history->fault = NULL;
    history->records = 0;
}

void history_end(history *history)
{
    history_clear(history);
    chain_remove(&history->link);
}

void history_add_run(history *history, int record, int64_t tag)
{
    if (!(history->records & bit((uint64_t)record)) || history->latest[record] < tag)
        history->latest[record] = tag;
    history->records |= bit((uint64_t)record);
}

/* An entry left from an earlier use of a record does no harm: its tag is below all of the present use's. */
void history_merge(const gpucl_context *context, history *into, const history *from)
{
    EACH_RECORD (record, from->records & context->ledger.used)
        history_add_run(into, (int)record, from->latest[record]);
    keep_earliest(into, from->fault);
}

void history_spoil(gpucl_context *context, history *history, gpucl_status status)
{
    fault *made = fault_create(status, context->ledger.last_tag, gpucl_last_error());

    keep_earliest(history, made);
    fault_release(made);
}

gpucl_status history_report(gpucl_context *context, const history *history)
{
    ledger *ledger = &context->ledger;
    fault *found = history->fault;

    if (!found)
        return GPUCL_OK;

    gpucl_status status = FAIL(found->status, "%s", found->message);
    for (size_t i = 0; i < ledger->unreported_count; i++) {
        if (ledger->unreported[i] == found) {
            ledger->unreported[i] = ledger->unreported[--ledger->unreported_count];
            fault_release(found);
            break;
        }
    }
    return status;
}

gpucl_status ledger_report_enqueued(ledger *ledger)
{
    const fault *first = NULL;

    for (size_t i = 0; i < ledger->unreported_count; i++)
        if (!first || ledger->unreported[i]->tag < first->tag)
            first = ledger->unreported[i];
    gpucl_status status = first ? FAIL(first->status, "%s", first->message) : GPUCL_OK;
    drop_unreported(ledger);
    return status;
}

static void spread_failure(gpucl_context *context, uint64_t record)
{
    ledger *ledger = &context->ledger;
    const record_use *use = &ledger->records[record];
    int64_t tag = use->contents->tag;
    char *message = variant_describe_failure(use->variant, use->contents, use->is_enqueued);
    fault *found = fault_create(GPUCL_ERROR_RUN, tag, message);

    free(message);
    CHAIN_EACH (node, &ledger->histories) {
        history *each = CHAIN_ITEM(node, history);

        if ((each->records & bit(record)) && each->latest[record] >= tag)
            keep_earliest(each, found);
    }
    if (use->is_enqueued && ledger->unreported_count < RECORD_COUNT)
        ledger->unreported[ledger->unreported_count++] = found;
    else
        fault_release(found);
    context->backend->ops->clear_record(context->backend, (int)record);
}

void ledger_settle(gpucl_context *context, int64_t tag)
{
    ledger *ledger = &context->ledger;

    EACH_RECORD (record, ledger->fetched) {
        const record_use *use = &ledger->records[record];

        if (use->fetched_at > tag)
            continue;
        if (use->contents->claimed)
            spread_failure(context, record);
        variant_release(context, use->variant);
        ledger->used &= ~bit(record);
        ledger->fetched &= ~bit(record);
    }
    context->backend->ops->runs_done(context->backend, tag);
}

gpucl_status ledger_fetch(gpucl_context *context, uint64_t records)
{
    ledger *ledger = &context->ledger;

    EACH_RECORD (record, records & ledger->used & ~ledger->fetched) {
        record_use *use = &ledger->records[record];
        gpucl_status status =
            context->backend->ops->fetch_record(context->backend, (int)record, &use->contents);

        if (status != GPUCL_OK)
            return status;
        if (use->is_enqueued)
            use->variant->enqueue_record = -1;
        use->fetched_at = ++ledger->last_tag;
        ledger->fetched |= bit(record);
    }
    return GPUCL_OK;
}

/* It waits even if the fetch fails, because callers may go on to free what the queue is using. */
static gpucl_status wait_and_settle(gpucl_context *context, uint64_t records, bool let_go)
{
    gpucl_status fetched = ledger_fetch(context, records);
    int64_t tag = context->ledger.last_tag;

    if (let_go)
        context_unlock(context);
    gpucl_status finished = context->backend->ops->finish(context->backend);
    if (let_go)
        context_lock(context);
    if (finished != GPUCL_OK)
        return finished;
    ledger_settle(context, tag);
    return fetched;
}

gpucl_status ledger_wait(gpucl_context *context, uint64_t records)
{
    return wait_and_settle(context, records, true);
}

gpucl_status ledger_take_record(gpucl_context *context, variant *variant, bool is_enqueued, int *out)
{
    ledger *ledger = &context->ledger;

    if (is_enqueued && variant->enqueue_record >= 0) {
        *out = variant->enqueue_record;
        return GPUCL_OK;
    }
    if (ledger->used == UINT64_MAX) {
        gpucl_status status = wait_and_settle(context, UINT64_MAX, false);
        if (status != GPUCL_OK)
            return status;
    }
    *out = __builtin_ctzll(~ledger->used);
    ledger->used |= bit((uint64_t)*out);
    ledger->records[*out] = (record_use){.variant = variant, .is_enqueued = is_enqueued};
    variant->references++;
    if (is_enqueued)
        variant->enqueue_record = *out;
    return GPUCL_OK;
}
