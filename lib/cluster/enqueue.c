/* One kernel, outside a pipeline, into outputs that the caller has split. */
#include "cluster/combine/totals.h"
#include "cluster/runs.h"
#include "cluster/survey.h"
#include "runtime/run/select.h"

/* The cells are split as their stored outputs are, or else as an input of their shape is, or else in slabs.
 */
static gpucl_status follow_outputs(const cluster *cluster, const call *call, array_split *split)
{
    array_layout cells = shape_of_cells(&call->request);
    bool is_settled = false;

    *split = split_evenly(cells.shape, cells.rank, (int64_t[]){cluster->transport->rank_count, 1, 1});
    for (size_t i = call->request.input_count; i-- > 0;) {
        const distribution *array = call->sources[i].array ? distribution_of(call->sources[i].array) : NULL;
        region whole = region_of(&cells);

        if (array && array->layout.rank == cells.rank && regions_equal(&array->whole, &whole))
            *split = array->split;
    }
    for (size_t i = 0; i < call->request.output_count; i++) {
        const distribution *array = distribution_of(call->output_arrays[i]);
        array_split own = array ? array->split : unsplit;

        if (!is_stored_by(call, i))
            continue;
        for (int axis = cells.rank; axis < WINDOW_AXES; axis++)
            if (own.parts[axis] > 1)
                return FAIL(GPUCL_ERROR_ARGUMENT,
                            "the output '%s' is split along axis %d, which lies within a cell",
                            call->outputs[i].key, axis);
        if (is_settled && !splits_equal(split, &own))
            return FAIL(GPUCL_ERROR_ARGUMENT, "the output '%s' is not split as the one before it is",
                        call->outputs[i].key);
        *split = own;
        is_settled = true;
    }
    return GPUCL_OK;
}

static bool has_reduced_output(const call *call)
{
    for (size_t i = 0; i < call->request.output_count; i++)
        if (call->outputs[i].reduce != REDUCE_NONE)
            return true;
    return false;
}

static task_outcome enqueue(cluster *cluster, gpucl_kernel *kernel, const call_request *request,
                            size_t output_count)
{
    call call;
    array_split split;

    context_flush(cluster->context);
    gpucl_status status = cluster_survey(cluster);
    if (status == GPUCL_OK)
        status = select_variant(kernel, request, output_count, &call);
    if (status == GPUCL_OK)
        status = follow_outputs(cluster, &call, &split);
    if (status != GPUCL_OK)
        return (task_outcome){.status = status};

    call.is_collective = true;
    submission submission = {.call = &call,
                             .seed = kernel->seed,
                             .run = kernel->next_run,
                             .number = kernel->runs_before_seed + kernel->next_run,
                             .is_enqueued = true};
    task_outcome outcome = run_call(cluster, &submission, &split);
    if (outcome.status == GPUCL_OK)
        outcome.status = totals_combine(cluster, has_reduced_output(&call));
    kernel->next_run++;
    return outcome;
}

/* A rank whose device is lost still sends, so it does not enter the context in the usual way. */
gpucl_status gpucl_cluster_enqueue(cluster *cluster, gpucl_kernel *kernel, const gpucl_value *arguments,
                                   size_t argument_count, gpucl_array *const *outputs, size_t output_count,
                                   enqueue_outcome *out)
{
    call_request request = {NULL, arguments, argument_count, true, outputs, NULL};

    context_lock(cluster->context);
    out->turn = cluster->turn + 1;
    task_outcome outcome = enqueue(cluster, kernel, &request, output_count);
    out->has_written = outcome.has_written;
    out->is_checked = cluster->checked_turn == cluster->turn;
    return context_leave(cluster->context, outcome.status);
}
