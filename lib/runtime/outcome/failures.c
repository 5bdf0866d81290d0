#include "runtime/outcome/failures.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static void tickets_add_block(ticket_set *set, struct ticket_block block)
{
    struct ticket_block *kept = &set->blocks[block.number % OPEN_BLOCKS];

    if (kept->number == block.number)
        kept->members |= block.members;
    else if (kept->number < block.number)
        *kept = block;
}

static struct ticket_block block_of(int64_t ticket)
{
    return (struct ticket_block){ticket / TICKETS_IN_BLOCK, (uint64_t)1 << ticket % TICKETS_IN_BLOCK};
}

static bool tickets_include(const ticket_set *set, int64_t ticket)
{
    struct ticket_block sought = block_of(ticket), kept = set->blocks[sought.number % OPEN_BLOCKS];

    return kept.number == sought.number && (kept.members & sought.members);
}

/* Stands in for a fault that there was no memory for. Its references are not counted. */
static fault undescribed = {0, GPUCL_ERROR_MEMORY, 0, "a run failed, and there was no host memory to say why",
                            0};

static fault *fault_create(gpucl_status status, int64_t ticket, const char *message, const char *note)
{
    size_t size = message ? strlen(message) + strlen(note) + 1 : 0;
    fault *made = message ? malloc(sizeof *made + size) : NULL;

    if (!made)
        return &undescribed;
    snprintf((char *)(made + 1), size, "%s%s", message, note);
    *made = (fault){1, status, ticket, (char *)(made + 1), 0};
    return made;
}

static void fault_release(fault *fault)
{
    if (fault && fault != &undescribed && --fault->references == 0)
        free(fault);
}

/* The earliest failure is the cause of those that follow from it. */
static void keep_earliest(history *history, fault *found)
{
    if (!found || (history->fault && history->fault->ticket <= found->ticket))
        return;
    if (found != &undescribed)
        found->references++;
    fault_release(history->fault);
    history->fault = found;
}

void failures_init(failures *failures, backend *backend)
{
    failures->backend = backend;
    chain_init(&failures->histories);
}

static void drop_unreported(failures *failures)
{
    while (failures->unreported_count)
        fault_release(failures->unreported[--failures->unreported_count]);
}

static void drop_checkpoint(failures *failures)
{
    if (failures->has_checkpoint)
        failures->backend->ops->release_fence(failures->backend, failures->checkpoint);
    failures->has_checkpoint = false;
}

void failures_destroy(failures *failures)
{
    drop_unreported(failures);
    drop_checkpoint(failures);
    for (int64_t ticket = failures->settled; ticket < failures->issued; ticket++)
        variant_release(failures->backend, failures->runs[ticket % RECORD_COUNT].variant);
}

void history_begin(failures *failures, history *history)
{
    *history = (struct history){0};
    chain_append(&failures->histories, &history->link);
}

void history_clear(history *history)
{
    fault_release(history->fault);
    history->fault = NULL;
    if (history->runs.end)
        history->runs = (ticket_set){0};
}

void history_end(history *history)
{
    history_clear(history);
    chain_remove(&history->link);
}

bool history_is_unsettled(const failures *failures, const history *history)
{
    return history->runs.end > failures->settled;
}

void history_merge(const failures *failures, history *into, const history *from)
{
    keep_earliest(into, from->fault);
    if (!history_is_unsettled(failures, from))
        return;
    for (size_t i = 0; i < OPEN_BLOCKS; i++)
        tickets_add_block(&into->runs, from->runs.blocks[i]);
    if (into->runs.end < from->runs.end)
        into->runs.end = from->runs.end;
}

void history_spoil(const failures *failures, history *history, gpucl_status status)
{
    fault *made = fault_create(status, failures->issued, gpucl_last_error(), "");

    keep_earliest(history, made);
    fault_release(made);
}

bool history_is_known_spoilt(const failures *failures, const history *history)
{
    const fault *found = history->fault;

    return found && (found->status != GPUCL_ERROR_RUN || found->ticket < failures->awaited);
}

gpucl_status history_report(failures *failures, const history *history)
{
    fault *found = history->fault;

    if (!found)
        return GPUCL_OK;
    failures->awaited = failures->settled;

    gpucl_status status = FAIL(found->status, "%s", found->message);
    for (size_t i = 0; i < failures->unreported_count; i++) {
        if (failures->unreported[i] == found) {
            memmove(&failures->unreported[i], &failures->unreported[i + 1],
                    (--failures->unreported_count - i) * sizeof found);
            fault_release(found);
            break;
        }
    }
    return status;
}

void failures_keep_for_wait(failures *failures, const history *history)
{
    fault *found = history->fault;

    if (failures->unreported_count == MAX_UNREPORTED)
        return;
    if (found != &undescribed)
        found->references++;
    failures->unreported[failures->unreported_count++] = found;
}

gpucl_status failures_report_enqueued(failures *failures)
{
    const fault *first = failures->unreported_count ? failures->unreported[0] : NULL;
    gpucl_status status = first ? FAIL(first->status, "%s", first->message) : GPUCL_OK;

    drop_unreported(failures);
    return status;
}

static fault *describe_failure(const watched_run *run, int64_t ticket, const failure_record *record)
{
    char *message = plan_describe_failure(run->variant->plan, record), note[1024] = "";

    if (run->is_enqueued)
        snprintf(note, sizeof note,
                 "\nin an enqueued run of the kernel at %s: its run %" PRIu64 ", counting from 0",
                 run->variant->kernel_name, run->number);
    if (run->origin.place)
        snprintf(note, sizeof note, "\n%s: note: in step %" PRIu64 " of this call, counting from 0\n%.*s",
                 run->origin.place, run->origin.step, (int)strlen(run->origin.excerpt) - 1,
                 run->origin.excerpt);

    fault *made = fault_create(GPUCL_ERROR_RUN, ticket, message, note);
    if (made != &undescribed)
        made->turn = run->turn;
    free(message);
    return made;
}

static void spoil_dependents(failures *failures, int64_t ticket)
{
    const watched_run *run = &failures->runs[ticket % RECORD_COUNT];
    fault *found = describe_failure(run, ticket, &failures->records[ticket % RECORD_COUNT]);

    CHAIN_EACH (node, &failures->histories)
        if (tickets_include(&CHAIN_ITEM(node, history)->runs, ticket))
            keep_earliest(CHAIN_ITEM(node, history), found);
    for (int64_t later = ticket + 1; later < failures->issued; later++) {
        watched_run *each = &failures->runs[later % RECORD_COUNT];

        each->has_spoilt_input |= tickets_include(&each->causes, ticket);
    }
    if (run->is_enqueued && failures->unreported_count < MAX_UNREPORTED)
        failures->unreported[failures->unreported_count++] = found;
    else
        fault_release(found);
}

/* A run that fails on a spoilt input is not reported: all that it spoils is spoilt by the cause already. */
static void settle(failures *failures, int64_t count)
{
    for (; failures->settled < count; failures->settled++) {
        int record = (int)(failures->settled % RECORD_COUNT);

        if (failures->records[record].claimed) {
            if (!failures->runs[record].has_spoilt_input)
                spoil_dependents(failures, failures->settled);
            failures->backend->ops->clear_record(failures->backend, record);
        }
        variant_release(failures->backend, failures->runs[record].variant);
    }
}

void failures_settle(failures *failures, int64_t count)
{
    settle(failures, count);
    failures->awaited = failures->settled;
}

void failures_forget_origins(failures *failures, const history *history)
{
    for (int64_t ticket = failures->settled; ticket < failures->issued; ticket++)
        if (tickets_include(&history->runs, ticket))
            failures->runs[ticket % RECORD_COUNT].origin = (call_origin){0};
}

gpucl_status failures_fetch(failures *failures)
{
    backend *backend = failures->backend;

    while (failures->fetched < failures->issued) {
        int first = (int)(failures->fetched % RECORD_COUNT),
            count = (int)(failures->issued - failures->fetched);

        if (count > RECORD_COUNT - first)
            count = RECORD_COUNT - first;
        gpucl_status status = backend->ops->fetch_records(backend, first, count, &failures->records);
        if (status != GPUCL_OK)
            return status;
        failures->fetched += count;
    }
    return GPUCL_OK;
}

/* Frees half of the ring at a time. The other half's runs are still queued, so the device is never idle. */
static gpucl_status make_room(failures *failures)
{
    backend *backend = failures->backend;
    bool is_ahead = failures->checkpoint_count > failures->settled;

    if (failures->issued - (is_ahead ? failures->checkpoint_count : failures->settled) < RECORD_COUNT / 2)
        return GPUCL_OK;

    gpucl_status status = is_ahead ? backend->ops->wait_fence(backend, failures->checkpoint) : GPUCL_OK;
    if (status != GPUCL_OK)
        return status;
    settle(failures, failures->checkpoint_count);
    drop_checkpoint(failures);

    status = failures_fetch(failures);
    if (status == GPUCL_OK)
        status = backend->ops->place_fence(backend, &failures->checkpoint);
    if (status == GPUCL_OK) {
        failures->has_checkpoint = true;
        failures->checkpoint_count = failures->fetched;
    }
    return status;
}

gpucl_status failures_watch(failures *failures, watched_run run, int *record)
{
    gpucl_status status = make_room(failures);

    if (status != GPUCL_OK)
        return status;

    int64_t ticket = failures->issued++;
    run.variant->references++;
    *record = (int)(ticket % RECORD_COUNT);
    failures->runs[*record] = run;
    return GPUCL_OK;
}

void failures_attach(failures *failures, history *history)
{
    int64_t ticket = failures->issued - 1;
    watched_run *run = &failures->runs[ticket % RECORD_COUNT];

    run->causes = history->runs;
    run->has_spoilt_input = history->fault != NULL;
    tickets_add_block(&history->runs, block_of(ticket));
    history->runs.end = ticket + 1;
}
