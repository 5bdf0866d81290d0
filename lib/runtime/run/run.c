/* The three ways to run a kernel. They differ in who makes the outputs, and who waits. */
#include "runtime/future.h"
#include "runtime/run/tune.h"

typedef struct submission {
    gpucl_kernel *kernel;
    variant *variant;
    uint32_t run;
    bool is_enqueued;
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
static gpucl_status prepare(submission *submission, const call_request *request, const void *outputs,
                            size_t output_count)
{
    gpucl_kernel *kernel = submission->kernel;
    gpucl_status status = check_outputs(kernel, outputs, output_count);

    if (status == GPUCL_OK)
        status = call_describe(kernel, request);
    return status == GPUCL_OK ? variant_find(kernel, &submission->variant) : status;
}

static gpucl_status bind_outputs(gpucl_kernel *kernel)
{
    call *call = &kernel->call;

    for (size_t i = 0; i < kernel->request.output_count; i++) {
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
    gpucl_kernel *kernel = submission->kernel;
    gpucl_context *context = kernel->context;
    run_arguments arguments = {.inputs = kernel->call.input_bindings,
                               .numbers = kernel->call.numbers,
                               .outputs = kernel->call.output_bindings,
                               .record = -1,
                               .seed = kernel->seed,
                               .run = submission->run,
                               .progress = kernel->progress,
                               .progress_data = kernel->progress_data,
                               .statistics = kernel->statistics};

    if (submission->variant->plan->can_fail) {
        gpucl_status status =
            ledger_take_record(context, submission->variant, submission->is_enqueued, &arguments.record);
        if (status != GPUCL_OK)
            return status;
    }
    arguments.tag = ++context->ledger.last_tag;
    if (arguments.record >= 0)
        history_add_run(submission->history, arguments.record, arguments.tag);
    return variant_run(context, submission->variant, &arguments);
}

static bool is_in_place(const gpucl_kernel *kernel)
{
    for (size_t i = 0; i < kernel->request.input_count; i++)
        if (kernel->request.inputs[i].is_overwritten)
            return true;
    return false;
}

/* A device may refuse a schedule as late as its first launch. */
static gpucl_status launch_some_variant(submission *submission)
{
    gpucl_kernel *kernel = submission->kernel;
    double launches = kernel->statistics[GPUCL_LAUNCHES];

    for (;;) {
        gpucl_status status = variant_load_or_replace(kernel, &submission->variant);
        if (status != GPUCL_OK)
            return status;

        status = launch_variant(submission);
        if (!variant_can_give_way(kernel, submission->variant, status) ||
            (kernel->statistics[GPUCL_LAUNCHES] > launches && is_in_place(kernel)))
            return status;
        status = variant_replace(kernel, &submission->variant, submission->variant->candidate + 1);
        if (status != GPUCL_OK)
            return status;
    }
}

static void pass_history_on(const submission *submission, bool is_complete)
{
    gpucl_kernel *kernel = submission->kernel;

    for (size_t i = 0; i < kernel->request.output_count; i++) {
        const gpucl_array *array = kernel->call.output_arrays[i];

        if (is_complete)
            array_replaced(array);
        history_merge(kernel->context, &array->storage->history, submission->history);
    }
}

static gpucl_status launch_and_account(submission *submission)
{
    gpucl_kernel *kernel = submission->kernel;
    backend *backend = kernel->context->backend;
    double *statistics = kernel->statistics, launches = statistics[GPUCL_LAUNCHES];
    gpucl_status status = tune_variant(kernel, &submission->variant, true);

    if (status == GPUCL_OK)
        status = launch_some_variant(submission);
    if (status == GPUCL_OK) {
        statistics[GPUCL_RUNS]++;
        statistics[GPUCL_BYTES_READ] += submission->variant->bytes_read;
        statistics[GPUCL_BYTES_WRITTEN] += submission->variant->bytes_written;
        pass_history_on(submission, true);
    } else if (statistics[GPUCL_LAUNCHES] > launches) {
        /* The outputs are half written, and the caller will think its host arrays free. */
        history_spoil(kernel->context, submission->history, status);
        pass_history_on(submission, false);
        if (backend->ops->finish(backend) != GPUCL_OK)
            status = GPUCL_ERROR_LOST;
    }
    return status;
}

/* Queues the run that call_describe() has described, into the call's `output_arrays`. */
static gpucl_status submit(submission *submission)
{
    gpucl_kernel *kernel = submission->kernel;
    gpucl_status status = call_bind_inputs(kernel, submission->history);

    if (status == GPUCL_OK)
        status = bind_outputs(kernel);
    if (status == GPUCL_OK && submission->history->fault) {
        pass_history_on(submission, false);
        status = history_report(kernel->context, submission->history);
    }
    if (status == GPUCL_OK)
        status = launch_and_account(submission);
    call_unbind_inputs(kernel);
    return status;
}

static gpucl_status enqueue(gpucl_kernel *kernel, const call_request *request, size_t output_count,
                            uint32_t run)
{
    history history;
    submission submission = {.kernel = kernel, .run = run, .is_enqueued = true, .history = &history};
    gpucl_status status = prepare(&submission, request, request->into, output_count);

    if (status != GPUCL_OK)
        return status;
    history_begin(kernel->context, &history);
    status = submit(&submission);
    history_end(&history);
    return status;
}

gpucl_status gpucl_kernel_enqueue(gpucl_kernel *kernel, const gpucl_value *arguments, size_t argument_count,
                                  gpucl_array *const *outputs, size_t output_count)
{
    call_request request = {NULL, arguments, argument_count, true, outputs};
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
    call_request request = {box, arguments, argument_count, true, outputs};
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
                              size_t count, history *history)
{
    submission submission = {.kernel = kernel, .run = kernel->next_run, .history = history};
    gpucl_status status = prepare(&submission, request, places, count);

    if (status != GPUCL_OK)
        return status;

    gpucl_array **arrays = kernel->call.output_arrays;
    for (size_t i = 0; i < count && status == GPUCL_OK; i++)
        status = array_allocate(kernel->context, &submission.variant->plan->outputs[i].layout, &arrays[i]);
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
    call_request request = {NULL, arguments, argument_count, true, NULL};
    history history;

    clear_places(outputs, output_count);
    gpucl_status status = kernel_enter(kernel);
    if (status != GPUCL_OK)
        return status;

    gpucl_context *context = kernel->context;
    history_begin(context, &history);
    status = start_run(kernel, &request, outputs, output_count, &history);
    if (status == GPUCL_OK) {
        status = ledger_wait(context, history.records);
        if (status == GPUCL_OK)
            status = history_report(context, &history);
        if (status != GPUCL_OK)
            take_outputs_back(outputs, output_count);
    }
    history_end(&history);
    return context_leave(context, status);
}

gpucl_status gpucl_kernel_run_async(gpucl_kernel *kernel, const gpucl_value *arguments, size_t argument_count,
                                    gpucl_array **const *outputs, size_t output_count, gpucl_future **future)
{
    call_request request = {NULL, arguments, argument_count, true, NULL};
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
    gpucl_status started = start_run(kernel, &request, outputs, output_count, &made->history);
    status = future_start(made, started, future);
    if (status != GPUCL_OK && started == GPUCL_OK)
        take_outputs_back(outputs, output_count);
    return kernel_leave(kernel, status);
}
