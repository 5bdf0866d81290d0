#include "runtime/fusion/launch.h"

#include "runtime/run/select.h"

static gpucl_context *context_of(const held_run *run)
{
    return run->call.kernel->context;
}

static void begin_run(held_run *run, history *own)
{
    history_begin(&context_of(run)->failures, own);
    run->submission.history = own;
}

static void end_run(held_run *run, gpucl_status status)
{
    gpucl_context *context = context_of(run);
    history *own = run->submission.history;

    if (status != GPUCL_OK) {
        context_note(context, status);
        history_spoil(&context->failures, own, status);
        spread_history(&run->submission, false);
        if (run->submission.is_enqueued && own->fault->status == status)
            failures_keep_for_wait(&context->failures, own);
    }
    if (run->waiter)
        history_merge(&context->failures, run->waiter, own);
    history_end(own);
    run->submission.history = NULL;
}

/* No caller is left to try again, so a want of memory gets a second try here, unless an input may be lost. */
void launch_alone(held_run *run)
{
    gpucl_context *context = context_of(run);
    const double *statistics = run->call.kernel->statistics, launches = statistics[GPUCL_LAUNCHES];
    history own;

    if (run->call.is_collective) {
        run->call.variant = run->alone;
        context->collective->run_alone(context->collective, &run->submission);
        return;
    }
    for (bool is_first = true;; is_first = false) {
        gpucl_status status =
            context->is_lost ? FAIL(GPUCL_ERROR_LOST, "%s", context->lost_reason) : find_variant(&run->call);

        begin_run(run, &own);
        status = status == GPUCL_OK ? submit(&run->submission) : status;
        if (!is_first || status != GPUCL_ERROR_MEMORY ||
            (statistics[GPUCL_LAUNCHES] > launches && is_in_place(&run->call))) {
            end_run(run, status);
            return;
        }
        history_end(&own);
    }
}

/* Passes histories on as the run would alone. */
static void account_for(held_run *run, bool is_watched, gpucl_status status)
{
    failures *failures = &context_of(run)->failures;
    const call *call = &run->call;
    history own;

    begin_run(run, &own);
    for (size_t i = 0; i < call->request.input_count; i++)
        if (call->sources[i].array)
            history_merge(failures, &own, &call->sources[i].array->storage->history);
    if (is_watched)
        failures_attach(failures, &own);
    if (status == GPUCL_OK) {
        call->kernel->statistics[GPUCL_RUNS]++;
        spread_history(&run->submission, true);
    }
    end_run(run, status);
}

void skip_run(held_run *run)
{
    account_for(run, false, GPUCL_OK);
}

typedef struct group_launch {
    gpucl_context *context;
    const backlog_graph *graph;
    const group *group;
    const group_binding *operands;
    binding inputs[MOST_GROUP_INPUTS], outputs[MOST_GROUP_OUTPUTS];
    double numbers[MOST_GROUP_INPUTS];
    memory_block fresh[MOST_GROUP_OUTPUTS]; /* for those that move to new memory */
} group_launch;

static const gpucl_array *input_array(const group_launch *launch, int index)
{
    return launch->graph->arrays[launch->operands->arrays[index]];
}

static const gpucl_array *output_array(const group_launch *launch, int index)
{
    return launch->graph->arrays[launch->operands->outputs[index]];
}

static bool output_moves(const group_launch *launch, int index)
{
    return launch->graph->graph.values[launch->operands->outputs[index]].is_movable;
}

static gpucl_status bind_output(group_launch *launch, int index)
{
    const gpucl_array *array = output_array(launch, index);
    int overwritten = launch->group->outputs[index].overwrites;
    gpucl_status status = GPUCL_OK;
    const memory_block *block = &launch->fresh[index];

    if (!output_moves(launch, index)) {
        status = array_prepare(array, true);
        block = &array->storage->block;
    } else if (overwritten >= 0) {
        block = &input_array(launch, overwritten)->storage->block;
    } else {
        status = pool_take(&launch->context->pool, array->storage->size, &launch->fresh[index]);
    }
    launch->outputs[index] = (binding){block->memory, array->offset};
    return status;
}

static gpucl_status bind_operands(group_launch *launch)
{
    const group *group = launch->group;
    gpucl_status status = GPUCL_OK;

    for (int i = 0; i < group->array_count && status == GPUCL_OK; i++) {
        const gpucl_array *array = input_array(launch, i);

        status = array_prepare(array, false);
        launch->inputs[i] = (binding){array->storage->block.memory, array->offset};
    }
    for (int i = 0; i < group->number_count; i++)
        launch->numbers[group->array_count + i] = launch->operands->numbers[i];
    for (int i = 0; i < group->output_count && status == GPUCL_OK; i++)
        status = bind_output(launch, i);
    return status;
}

/* Outputs may swap their memory, so all of it is taken before any is given. */
static void move_outputs(group_launch *launch)
{
    const group *group = launch->group;

    for (int i = 0; i < group->output_count; i++) {
        if (output_moves(launch, i) && group->outputs[i].overwrites >= 0) {
            storage *overwritten = input_array(launch, group->outputs[i].overwrites)->storage;

            launch->fresh[i] = overwritten->block;
            overwritten->block = (memory_block){0};
        }
    }
    for (int i = 0; i < group->output_count; i++) {
        if (output_moves(launch, i)) {
            storage_vacate(launch->context, output_array(launch, i)->storage);
            output_array(launch, i)->storage->block = launch->fresh[i];
        }
    }
}

static bool overwrites_any(const group *group)
{
    for (int i = 0; i < group->output_count; i++)
        if (group->outputs[i].overwrites >= 0)
            return true;
    return false;
}

static gpucl_status queue_group(group_launch *launch, held_run *const *runs, fused_group *fused)
{
    const group *group = launch->group;
    const submission *drawing = &runs[group->drawing > 0 ? group->drawing : 0]->submission;
    run_arguments arguments = {.inputs = launch->inputs,
                               .numbers = launch->numbers,
                               .outputs = launch->outputs,
                               .record = -1,
                               .seed = drawing->seed,
                               .run = drawing->run,
                               .statistics = fused->statistics};
    gpucl_status status = bind_operands(launch);

    if (status == GPUCL_OK && fused->variant->plan->can_fail)
        status = watch_submission(&runs[group->fallible]->submission, fused->variant, &arguments.record);
    return status == GPUCL_OK ? variant_run(&launch->context->pool, fused->variant, &arguments) : status;
}

static bool launch_together(backlog *backlog, const backlog_graph *graph, int first, fused_group *fused,
                            const group_binding *operands)
{
    collective *collective = backlog->context->collective;
    bool is_launched = collective->run_group(collective, &backlog->runs[first], graph, fused, operands);

    if (!is_launched)
        refuse_group(backlog, fused, "not every rank can run its part");
    return is_launched;
}

bool launch_group(backlog *backlog, const backlog_graph *graph, int first, fused_group *fused,
                  const group_binding *operands)
{
    const group *group = &fused->group;
    group_launch launch = {.context = backlog->context, .graph = graph, .group = group, .operands = operands};
    double *statistics = fused->statistics, launches = statistics[GPUCL_LAUNCHES];

    if (fused->variant && backlog->context->is_collective)
        return launch_together(backlog, graph, first, fused, operands);
    if (!fused->variant || backlog->context->is_lost)
        return false;
    gpucl_status status = queue_group(&launch, &backlog->runs[first], fused);
    context_note(backlog->context, status);
    if (status != GPUCL_OK && !(statistics[GPUCL_LAUNCHES] > launches && overwrites_any(group))) {
        for (int i = 0; i < group->output_count; i++)
            if (launch.fresh[i].memory)
                pool_put(&backlog->context->pool, launch.fresh[i]);
        if (status == GPUCL_ERROR_INTERNAL)
            refuse_group(backlog, fused, gpucl_last_error());
        return false;
    }
    move_outputs(&launch);
    statistics[GPUCL_BYTES_READ] += fused->variant->bytes_read;
    statistics[GPUCL_BYTES_WRITTEN] += fused->variant->bytes_written;
    for (int i = 0; i < group->length * group->repeats; i++)
        account_for(backlog->runs[first + i], i == group->fallible && fused->variant->plan->can_fail, status);
    return true;
}
