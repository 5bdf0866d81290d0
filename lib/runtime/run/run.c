/* The ways to run a kernel. They differ in who makes the outputs, and who waits. */
#include "runtime/run/run.h"

#include "runtime/fusion/hold.h"
#include "runtime/run/select.h"

/* Checks the call, and finds the variant that serves it. */
static gpucl_status prepare(gpucl_kernel *kernel, const call_request *request, const void *outputs,
                            size_t output_count, call *call)
{
    if (output_count == ANY_OUTPUT_COUNT)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the number of outputs is %zu", output_count);
    if (output_count && !outputs)
        return FAIL_NULL("the list of outputs");
    return select_variant(kernel, request, output_count, call);
}

static submission begin_submission(const gpucl_kernel *kernel, uint32_t run, history *history)
{
    return (submission){
        .seed = kernel->seed, .run = run, .number = kernel->runs_before_seed + run, .history = history};
}

static gpucl_status submit_after_backlog(const submission *submission)
{
    call *call = submission->call;
    gpucl_context *context = call->kernel->context;

    if (!context->flush)
        return submit(submission);
    context_flush(context);
    /* That may have replaced the kernel's variants. */
    gpucl_status status = find_variant(call);
    return status == GPUCL_OK ? submit(submission) : status;
}

static gpucl_status enqueue(gpucl_kernel *kernel, const call_request *request, size_t output_count,
                            uint32_t run)
{
    history history;
    call call;
    submission submission = begin_submission(kernel, run, NULL);
    gpucl_status status = prepare(kernel, request, request->into, output_count, &call);

    if (status != GPUCL_OK)
        return status;
    submission.call = &call;
    submission.is_enqueued = true;
    if (kernel->context->fusing == FUSING_ALL && !request->box && can_hold(&call))
        return hold_run(&submission, NULL);
    submission.history = &history;
    history_begin(&kernel->context->failures, &history);
    status = submit_after_backlog(&submission);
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

/* Who a run is for, other than the outputs that it makes. */
typedef struct waiter {
    history *history; /* gains all that the outputs depend on, perhaps only when the run is queued */
    gpucl_future *future;
    call_origin origin;
    bool allows_holding;
    bool is_enqueued; /* so it has no history, and gpucl_context_wait() reports a failure */
    bool needs_holding;
    bool is_collective;
} waiter;

static gpucl_status submit_for(submission submission, const waiter *waiter)
{
    failures *failures = &submission.call->kernel->context->failures;
    history own;

    history_begin(failures, &own);
    submission.history = &own;
    gpucl_status status = submit_after_backlog(&submission);
    if (status == GPUCL_OK && !waiter->is_enqueued)
        history_merge(failures, waiter->history, &own);
    history_end(&own);
    return status;
}

/* The pipeline learns of a failure from the cluster. */
static gpucl_status submit_together(const submission *submission)
{
    call *call = submission->call;
    gpucl_context *context = call->kernel->context;
    variant *variant = call->variant;

    variant->references++;
    context_flush(context);
    context->collective->run_alone(context->collective, submission);
    context->collective->end_flush(context->collective);
    variant_release(context->backend, variant);
    return GPUCL_OK;
}

static gpucl_status promise_outputs(call *call)
{
    gpucl_context *context = call->kernel->context;
    gpucl_status status = GPUCL_OK;

    if (call->is_collective)
        return context->collective->promise_outputs(context->collective, call);
    for (size_t i = 0; i < call->request.output_count && status == GPUCL_OK; i++)
        status = array_promise(context, &call->variant->plan->outputs[i].layout, &call->output_arrays[i]);
    return status;
}

/* Makes the outputs, queues the run or holds it back, and puts the outputs in their places. */
static gpucl_status start_run(gpucl_kernel *kernel, const call_request *request, gpucl_array **const *places,
                              size_t count, waiter waiter)
{
    call call;
    submission submission = begin_submission(kernel, kernel->next_run, waiter.history);
    gpucl_status status = prepare(kernel, request, places, count, &call);

    if (status != GPUCL_OK)
        return status;
    submission.call = &call;
    submission.origin = waiter.origin;
    submission.is_enqueued = waiter.is_enqueued;
    call.is_collective = waiter.is_collective;

    gpucl_array **arrays = call.output_arrays;
    bool is_held = waiter.allows_holding && can_hold(&call);
    if (waiter.needs_holding && !is_held)
        return GPUCL_ERROR_UNSUPPORTED;
    status = promise_outputs(&call);
    if (status == GPUCL_OK)
        status = is_held              ? hold_run(&submission, waiter.future)
                 : call.is_collective ? submit_together(&submission)
                                      : submit_for(submission, &waiter);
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
    status = start_run(kernel, &request, outputs, output_count,
                       (waiter){.history = &history, .allows_holding = context->flush != NULL});
    if (status == GPUCL_OK) {
        context_flush(context);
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
    if (future)
        *future = NULL;
    gpucl_status status = kernel_enter(kernel);
    if (status != GPUCL_OK)
        return status;
    if (!future) {
        waiter nobody = {.allows_holding = kernel->context->fusing == FUSING_ALL, .is_enqueued = true};

        return kernel_leave(kernel, start_run(kernel, &request, outputs, output_count, nobody));
    }

    status = future_create(kernel->context, &made);
    if (status != GPUCL_OK)
        return kernel_leave(kernel, status);
    gpucl_status started = start_run(kernel, &request, outputs, output_count,
                                     (waiter){.history = &made->history,
                                              .future = made,
                                              .allows_holding = kernel->context->fusing == FUSING_ALL});
    status = future_start(made, started, future);
    if (status != GPUCL_OK && started == GPUCL_OK)
        take_outputs_back(outputs, output_count);
    return kernel_leave(kernel, status);
}

bool gpucl_kernel_try_run(gpucl_kernel *kernel, const gpucl_value *arguments, size_t argument_count,
                          gpucl_array **const *outputs, size_t output_count)
{
    call_request request = {NULL, arguments, argument_count, true, NULL, NULL};
    waiter nobody = {.allows_holding = true, .is_enqueued = true, .needs_holding = true};
    gpucl_status status = GPUCL_ERROR_UNSUPPORTED;

    clear_places(outputs, output_count);
    if (kernel_enter(kernel) != GPUCL_OK)
        return false;
    if (kernel->context->fusing == FUSING_ALL && has_room_to_hold(kernel->context))
        status = start_run(kernel, &request, outputs, output_count, nobody);
    return kernel_leave(kernel, status) == GPUCL_OK;
}

gpucl_status kernel_run_step(gpucl_kernel *kernel, const call_request *request, const pipeline_step *step,
                             gpucl_array **const *places)
{
    gpucl_status status = kernel_enter(kernel);

    if (status != GPUCL_OK)
        return status;
    waiter waiter = {.history = step->history,
                     .origin = step->origin,
                     .is_collective = step->is_collective,
                     .allows_holding = kernel->context->fusing != FUSING_NOTHING};
    kernel->seed = step->seed;
    kernel->next_run = step->run;
    return kernel_leave(kernel, start_run(kernel, request, places, kernel->output_count, waiter));
}

gpucl_status kernel_find_outputs(gpucl_kernel *kernel, const call_request *request)
{
    call call;
    gpucl_status status = kernel_enter(kernel);

    return status == GPUCL_OK ? kernel_leave(kernel, select_variant(kernel, request, ANY_OUTPUT_COUNT, &call))
                              : status;
}

gpucl_status gpucl_kernel_find_outputs(gpucl_kernel *kernel, const gpucl_value *arguments,
                                       size_t argument_count)
{
    return kernel_find_outputs(kernel,
                               &(call_request){.arguments = arguments, .argument_count = argument_count});
}
