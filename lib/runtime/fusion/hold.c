#include "runtime/fusion/hold.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/fusion/flush.h"
#include "runtime/fusion/groups.h"
#include "runtime/run/select.h"

backlog *require_backlog(gpucl_context *context)
{
    if (!context->backlog && (context->backlog = calloc(1, sizeof *context->backlog))) {
        context->backlog->context = context;
        chain_init(&context->backlog->groups);
    }
    return context->backlog;
}

void backlog_destroy(backlog *backlog)
{
    if (!backlog)
        return;
    forget_groups(backlog, 0);
    while (backlog->spare_count)
        free(backlog->spares[--backlog->spare_count]);
    planner_destroy(backlog->planner);
    free(backlog);
}

gpucl_status gpucl_context_explain_fusion(gpucl_context *context, gpucl_fusion_callback *callback,
                                          void *user_data)
{
    gpucl_status status = context_enter(context);

    if (status != GPUCL_OK)
        return status;
    if (!require_backlog(context))
        return context_leave(context, FAIL_NO_MEMORY());
    context_flush(context);
    context->backlog->explain = callback;
    context->backlog->explain_data = user_data;
    context->backlog->explained.count = 0;
    return context_leave(context, GPUCL_OK);
}

static bool can_hold_array(const gpucl_array *array, bool is_written)
{
    const storage *storage = array->storage;

    if (storage->owner != STORAGE_POOLED || storage->mapped_by || storage->distribution)
        return false;
    return (is_written && array->fills_storage) ||
           (!storage->is_discarded && !history_is_known_spoilt(&array->context->failures, &storage->history));
}

bool can_hold(const call *call)
{
    const gpucl_kernel *kernel = call->kernel;
    bool can = !call->has_host_arrays && !kernel->progress && !kernel->is_tuning &&
               kernel->forced_candidate <= 0 && !call->variant->plan->log.messages;

    /* All ranks must hold the same runs, whatever one of them knows of its arrays. */
    if (call->is_collective || kernel->context->is_collective)
        return can && call->is_collective;
    for (size_t i = 0; i < call->request.input_count && can; i++)
        can = !call->sources[i].array ||
              (!call->inputs[i].is_window && can_hold_array(call->sources[i].array, false));
    for (size_t i = 0; i < call->request.output_count && can; i++)
        can = !call->output_arrays[i] || can_hold_array(call->output_arrays[i], true);
    return can;
}

static held_run *allocate_run(backlog *backlog, size_t size)
{
    held_run *run = backlog->spare_count ? backlog->spares[--backlog->spare_count] : NULL;

    if (run && run->size >= size)
        return run;
    free(run);
    run = malloc(size);
    if (run)
        run->size = size;
    return run;
}

static held_run *copy_run(backlog *backlog, const submission *submission)
{
    const call *original = submission->call;
    size_t inputs = original->request.input_count, outputs = original->request.output_count;
    held_run *run = allocate_run(backlog, sizeof *run + (inputs + outputs) * sizeof(gpucl_array) +
                                              call_lists_size(&original->request));

    if (!run)
        return NULL;
    gpucl_array *arrays = (gpucl_array *)(run + 1);
    call *call = &run->call;

    call_copy(original, arrays + inputs + outputs, call);
    for (size_t i = 0; i < inputs; i++) {
        if (call->sources[i].array) {
            array_hold(call->sources[i].array, false, &arrays[i]);
            call->sources[i].array = &arrays[i];
        }
    }
    for (size_t i = 0; i < outputs; i++) {
        array_hold(call->output_arrays[i], true, &arrays[inputs + i]);
        call->output_arrays[i] = &arrays[inputs + i];
    }
    run->submission = *submission;
    run->submission.call = call;
    run->submission.was_held = true;
    run->waiter = submission->history;
    run->alone = call->variant;
    run->alone->references++;
    run->digest = NULL;
    call->kernel->held_runs++;
    return run;
}

static void flush_all(gpucl_context *context)
{
    flush_backlog(context->backlog, false);
}

gpucl_status hold_run(const submission *submission, gpucl_future *future)
{
    call *call = submission->call;
    gpucl_context *context = call->kernel->context;
    backlog *backlog = require_backlog(context);
    /* A mistake in a native function is the caller's, so it is reported at once. */
    gpucl_status status = !backlog                                             ? FAIL_NO_MEMORY()
                          : call->request.native_count && !call->is_collective ? load_or_give_way(call)
                                                                               : GPUCL_OK;

    if (status != GPUCL_OK)
        return status;
    held_run *run = copy_run(backlog, submission);
    if (!run)
        return FAIL_NO_MEMORY();
    run->future = future;
    if (future)
        future_hold(future);
    backlog->runs[backlog->count++] = run;
    context->flush = flush_all;
    if (backlog->count == MOST_HELD)
        flush_backlog(backlog, true);
    return GPUCL_OK;
}
