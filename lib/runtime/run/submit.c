#include "runtime/run/submit.h"

#include "runtime/run/bind.h"
#include "runtime/run/tune.h"

static gpucl_status bind_outputs(call *call)
{
    for (size_t i = 0; i < call->request.output_count; i++) {
        const gpucl_array *array = call->output_arrays[i];
        gpucl_status status = array_prepare(array, true);

        if (status != GPUCL_OK)
            return status;
        call->output_bindings[i] = (binding){array->storage->block.memory, array->offset};
    }
    return GPUCL_OK;
}

gpucl_status watch_submission(const submission *submission, variant *variant, int *record)
{
    watched_run watched = {.variant = variant,
                           .is_enqueued = submission->is_enqueued,
                           .origin = submission->origin,
                           .turn = submission->turn,
                           .number = submission->number};

    return failures_watch(&submission->call->kernel->context->failures, watched, record);
}

static gpucl_status launch_variant(const submission *submission)
{
    call *call = submission->call;
    gpucl_kernel *kernel = call->kernel;
    gpucl_context *context = kernel->context;
    run_arguments arguments = {.inputs = call->input_bindings,
                               .numbers = call->numbers,
                               .outputs = call->output_bindings,
                               .record = -1,
                               .seed = submission->seed,
                               .run = submission->run,
                               .progress = submission->was_held ? NULL : kernel->progress,
                               .progress_data = kernel->progress_data,
                               .log = kernel->log,
                               .statistics = kernel->statistics};

    if (call->variant->plan->can_fail) {
        gpucl_status status = watch_submission(submission, call->variant, &arguments.record);

        if (status != GPUCL_OK)
            return status;
        failures_attach(&context->failures, submission->history);
    }
    return variant_run(&context->pool, call->variant, &arguments);
}

bool is_in_place(const call *call)
{
    for (size_t i = 0; i < call->request.input_count; i++)
        if (call->request.inputs[i].is_overwritten)
            return true;
    return false;
}

/* A schedule may be refused, or get no memory, as late as its launch. The run then starts again with another,
 * unless it may have overwritten its own input. */
static gpucl_status launch_some_variant(const submission *submission)
{
    call *call = submission->call;
    const double *statistics = call->kernel->statistics, launches = statistics[GPUCL_LAUNCHES];

    for (;;) {
        gpucl_status status = load_or_give_way(call);
        if (status != GPUCL_OK)
            return status;

        status = launch_variant(submission);
        if (status == GPUCL_OK || (statistics[GPUCL_LAUNCHES] > launches && is_in_place(call)))
            return status;
        status = give_way(call, status);
        if (status != GPUCL_OK)
            return status;
    }
}

void spread_history(const submission *submission, bool is_complete)
{
    call *call = submission->call;
    gpucl_kernel *kernel = call->kernel;

    for (size_t i = 0; i < call->request.output_count; i++) {
        const gpucl_array *array = call->output_arrays[i];

        if (is_complete)
            array_replaced(array);
        history_merge(&kernel->context->failures, &array->storage->history, submission->history);
    }
}

static gpucl_status launch_and_account(const submission *submission)
{
    call *call = submission->call;
    gpucl_kernel *kernel = call->kernel;
    backend *backend = kernel->context->backend;
    double *statistics = kernel->statistics, launches = statistics[GPUCL_LAUNCHES];
    gpucl_status status = tune_variant(call, TUNE_MEASURE);

    if (status == GPUCL_OK)
        status = launch_some_variant(submission);
    if (status == GPUCL_OK) {
        statistics[GPUCL_RUNS]++;
        statistics[GPUCL_BYTES_READ] += call->variant->bytes_read;
        statistics[GPUCL_BYTES_WRITTEN] += call->variant->bytes_written;
        spread_history(submission, true);
    } else if (statistics[GPUCL_LAUNCHES] > launches) {
        /* The outputs are half written. Wait too, since after a failure the caller may free its host arrays.
         */
        history_spoil(&kernel->context->failures, submission->history, status);
        spread_history(submission, false);
        if (backend->ops->finish(backend) != GPUCL_OK)
            status = GPUCL_ERROR_LOST;
    }
    return status;
}

/* The C loop cannot run a GPU's plan, so it gets one of its own. */
static gpucl_status launch_as_stand_in(const submission *submission)
{
    call *call = submission->call;
    const gpucl_context *context = call->kernel->context;

    call->request.device = context->backend->device.figures;
    gpucl_status status = find_variant(call);
    if (status == GPUCL_OK)
        status = launch_and_account(submission);
    call->request.device = *context->target;
    return status;
}

gpucl_status submit(const submission *submission)
{
    call *call = submission->call;
    failures *failures = &call->kernel->context->failures;
    gpucl_status status = call_bind_inputs(call, submission->history);

    if (status == GPUCL_OK)
        status = bind_outputs(call);
    if (status == GPUCL_OK && history_is_known_spoilt(failures, submission->history)) {
        spread_history(submission, false);
        status = submission->was_held ? GPUCL_OK : history_report(failures, submission->history);
    } else if (status == GPUCL_OK) {
        status =
            (context_stands_in(call->kernel->context) ? launch_as_stand_in : launch_and_account)(submission);
    }
    call_unbind_inputs(call);
    return status;
}
