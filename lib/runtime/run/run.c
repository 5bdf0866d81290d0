/* The ways to run a kernel. They differ in who makes the outputs, and who waits. */
#include "runtime/run/run.h"

#include "runtime/future.h"
#include "runtime/run/bind.h"
#include "runtime/run/tune.h"

typedef struct submission {
    call *call;
    uint32_t run;
    bool is_enqueued;
    call_origin origin;
    history *history; /* gets all that the outputs depend on */
} submission;

static gpucl_status check_outputs(const gpucl_kernel *kernel, const void *outputs, size_t count)
{
    if (count != kernel_output_count(kernel))
        return FAIL(GPUCL_ERROR_ARGUMENT, "the kernel has %zu output%s, but %zu %s given",
                    kernel_output_count(kernel), kernel_output_count(kernel) == 1 ? "" : "s", count,
                    count == 1 ? "was" : "were");
    return outputs ? GPUCL_OK : FAIL_NULL("the list of outputs");
}

/* Checks the call, and finds the variant that serves it. */
static gpucl_status prepare(gpucl_kernel *kernel, const call_request *request, const void *outputs,
                            size_t output_count, call *call)
{
    gpucl_status status = check_outputs(kernel, outputs, output_count);

    return status == GPUCL_OK ? select_variant(kernel, request, call) : status;
}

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

static gpucl_status launch_variant(submission *submission)
{
    call *call = submission->call;
    gpucl_kernel *kernel = call->kernel;
    gpucl_context *context = kernel->context;
    run_arguments arguments = {.inputs = call->input_bindings,
                               .numbers = call->numbers,
                               .outputs = call->output_bindings,
                               .record = -1,
                               .seed = kernel->seed,
                               .run = submission->run,
                               .progress = kernel->progress,
                               .progress_data = kernel->progress_data,
                               .statistics = kernel->statistics};

    if (call->variant->plan->can_fail) {
        watched_run watched = {.variant = call->variant,
                               .is_enqueued = submission->is_enqueued,
                               .origin = submission->origin,
                               .number = kernel->runs_before_seed + submission->run};
        gpucl_status status =
            failures_watch(&context->failures, watched, submission->history, &arguments.record);

        if (status != GPUCL_OK)
            return status;
    }
    return variant_run(&context->pool, call->variant, &arguments);
}

static bool is_in_place(const call *call)
{
    for (size_t i = 0; i < call->request.input_count; i++)
        if (call->request.inputs[i].is_overwritten)
            return true;
    return false;
}

/* A schedule may be refused, or get no memory, as late as its launch. The run then starts again with another,
 * unless it may have overwritten its own input. */
static gpucl_status launch_some_variant(submission *submission)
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

static void spread_history(const submission *submission, bool is_complete)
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

static gpucl_status launch_and_account(submission *submission)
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

/* Queues the run that prepare() has described, into the call's `output_arrays`. */
static gpucl_status submit(submission *submission)
{
    call *call = submission->call;
    gpucl_kernel *kernel = call->kernel;
    gpucl_status status = call_bind_inputs(call, submission->history);

    if (status == GPUCL_OK)
        status = bind_outputs(call);
    if (status == GPUCL_OK && history_is_known_spoilt(&kernel->context->failures, submission->history)) {
        spread_history(submission, false);
        status = history_report(&kernel->context->failures, submission->history);
    }
    if (status == GPUCL_OK)
        status = launch_and_account(submission);
    call_unbind_inputs(call);
    return status;
}

static gpucl_status enqueue(gpucl_kernel *kernel, const call_request *request, size_t output_count,
                            uint32_t run)
{
    history history;
    call call;
    submission submission = {.call = &call, .run = run, .is_enqueued = true, .history = &history};
    gpucl_status status = prepare(kernel, request, request->into, output_count, &call);

    if (status != GPUCL_OK)
        return status;
    history_begin(&kernel->context->failures, &history);
    status = submit(&submission);
    history_end(&history);
    return status;
}

gpucl_status gpucl_kernel_enqueue(gpucl_kernel *kernel, const gpucl_value *arguments, size_t argument_count,
                                  gpucl_array *const *outputs, size_t output_count)
{
    call_request request = {NULL, arguments, argument_count, true, outputs, NULL};
    gpucl_status status = kernel_enter(kernel);

    if (status != GPUCL_OK)
        return status;
    status = enqueue(kernel, &request, output_count, kernel->next_run);
    kernel->next_run += status == GPUCL_OK;
    return kernel_leave(kernel, status);
}

gpucl_status gpucl_kernel_enqueue_box(gpucl_kernel *kernel, const gpucl_box *box, uint32_t run,
                                      const gpucl_value *arguments, size_t argument_count,
                                      gpucl_array *const *outputs, size_t output_count)
{
    call_request request = {box, arguments, argument_count, true, outputs, NULL};
    gpucl_status status = kernel_enter(kernel);

    return status == GPUCL_OK ? kernel_leave(kernel, enqueue(kernel, &request, output_count, run)) : status;
}

uint32_t gpucl_kernel_next_run(gpucl_kernel *kernel)
{
    if (!kernel)
        return 0;
    context_lock(kernel->context);
    uint32_t run = kernel->next_run++;
    context_unlock(kernel->context);
    return run;
}

static void clear_places(gpucl_array **const *places, size_t count)
{
    for (size_t i = 0; places && i < count; i++)
        if (places[i])
            *places[i] = NULL;
}

static void take_outputs_back(gpucl_array **const *places, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (places[i]) {
            array_destroy(*places[i]);
            *places[i] = NULL;
        }
    }
}

/* Makes the outputs, queues the run, and puts the outputs in their places. */
static gpucl_status start_run(gpucl_kernel *kernel, const call_request *request, gpucl_array **const *places,
                              size_t count, history *history, call_origin origin)
{
    call call;
    submission submission = {.call = &call, .run = kernel->next_run, .origin = origin, .history = history};
    gpucl_status status = prepare(kernel, request, places, count, &call);

    if (status != GPUCL_OK)
        return status;

    gpucl_array **arrays = call.output_arrays;
    for (size_t i = 0; i < count && status == GPUCL_OK; i++)
        status = array_allocate(kernel->context, &call.variant->plan->outputs[i].layout, &arrays[i]);
    if (status == GPUCL_OK)
        status = submit(&submission);
    kernel->next_run += status == GPUCL_OK;
    for (size_t i = 0; i < count; i++) {
        if (status == GPUCL_OK && places[i]) {
            array_publish(arrays[i]);
            *places[i] = arrays[i];
        } else {
            array_destroy(arrays[i]);
        }
    }
    return status;
}

gpucl_status gpucl_kernel_run(gpucl_kernel *kernel, const gpucl_value *arguments, size_t argument_count,
                              gpucl_array **const *outputs, size_t output_count)
{
    call_request request = {NULL, arguments, argument_count, true, NULL, NULL};
    history history;

    clear_places(outputs, output_count);
    gpucl_status status = kernel_enter(kernel);
    if (status != GPUCL_OK)
        return status;

    gpucl_context *context = kernel->context;
    history_begin(&context->failures, &history);
    status = start_run(kernel, &request, outputs, output_count, &history, (call_origin){0});
    if (status == GPUCL_OK) {
        status = context_await(context, &history);
        if (status == GPUCL_OK)
            status = history_report(&context->failures, &history);
        if (status != GPUCL_OK)
            take_outputs_back(outputs, output_count);
    }
    history_end(&history);
    return context_leave(context, status);
}

gpucl_status gpucl_kernel_run_async(gpucl_kernel *kernel, const gpucl_value *arguments, size_t argument_count,
                                    gpucl_array **const *outputs, size_t output_count, gpucl_future **future)
{
    call_request request = {NULL, arguments, argument_count, true, NULL, NULL};
    gpucl_future *made;

    clear_places(outputs, output_count);
    if (!future)
        return FAIL_NULL("the place for the future");
    *future = NULL;
    gpucl_status status = kernel_enter(kernel);
    if (status != GPUCL_OK)
        return status;

    status = future_create(kernel->context, &made);
    if (status != GPUCL_OK)
        return kernel_leave(kernel, status);
    gpucl_status started =
        start_run(kernel, &request, outputs, output_count, &made->history, (call_origin){0});
    status = future_start(made, started, future);
    if (status != GPUCL_OK && started == GPUCL_OK)
        take_outputs_back(outputs, output_count);
    return kernel_leave(kernel, status);
}

gpucl_status kernel_run_step(gpucl_kernel *kernel, const call_request *request, const pipeline_step *step,
                             gpucl_array **const *places)
{
    gpucl_status status = kernel_enter(kernel);
    history own;

    if (status != GPUCL_OK)
        return status;
    failures *failures = &kernel->context->failures;
    kernel->seed = step->seed;
    kernel->next_run = step->run;
    history_begin(failures, &own);
    status = start_run(kernel, request, places, kernel_output_count(kernel), &own, step->origin);
    if (status == GPUCL_OK)
        history_merge(failures, step->history, &own);
    history_end(&own);
    return kernel_leave(kernel, status);
}
