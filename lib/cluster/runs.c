#include "cluster/runs.h"

#include <stdlib.h>
#include <string.h>

#include "cluster/survey.h"
#include "cluster/task.h"
#include "cluster/totals.h"
#include "runtime/fusion/graph.h"
#include "runtime/fusion/groups.h"
#include "runtime/fusion/hold.h"
#include "runtime/run/bind.h"
#include "runtime/run/select.h"
#include "translate/fusion/grid.h"

/* Every rank makes so few cells for itself, and keeps all of a reduced output of so few elements. */
enum { MOST_UNSPLIT_CELLS = 8, MOST_UNSPLIT_TOTALS = 4096 };

/* Outermost first. */
static array_layout shape_of_cells(const translate_request *request)
{
    array_layout cells = {.rank = request->axis_count};

    for (int i = 0; i < cells.rank; i++)
        cells.shape[i] = request->extent[cells.rank - 1 - i];
    return cells;
}

static bool is_stored_by(const call *call, size_t output)
{
    return call->outputs[output].reduce == REDUCE_NONE && !call->outputs[output].scatter_rank;
}

static array_split choose_for_cells(cluster *cluster, const call *call)
{
    array_layout cells = shape_of_cells(&call->request);
    bool is_worth_splitting =
        request_cell_count(&call->request) > MOST_UNSPLIT_CELLS || cluster->splitter.axis_count;

    for (size_t i = 0; i < call->request.input_count; i++)
        is_worth_splitting |= call->sources[i].array && distribution_of(call->sources[i].array);
    return is_worth_splitting ? split_choose(&cluster->splitter, cells.shape, cells.rank) : unsplit;
}

array_split choose_for_totals(cluster *cluster, const array_layout *layout)
{
    size_t elements = layout_bytes(layout) / gpucl_type_size(layout_type(layout));

    return elements > MOST_UNSPLIT_TOTALS || cluster->splitter.axis_count
               ? split_choose(&cluster->splitter, layout->shape, layout_user_rank(layout))
               : unsplit;
}

static gpucl_status promise_outputs(collective *self, call *call)
{
    cluster *cluster = (struct cluster *)self;
    array_layout cells = shape_of_cells(&call->request);
    array_split split = choose_for_cells(cluster, call);
    gpucl_status status = GPUCL_OK;

    call->request.split = split_on_grid(&split, cells.shape, cells.rank);
    for (size_t i = 0; i < call->request.output_count && status == GPUCL_OK; i++) {
        const array_layout *layout = &call->variant->plan->outputs[i].layout;
        array_split own =
            is_stored_by(call, i) || !is_split(&split) ? split : choose_for_totals(cluster, layout);

        status = distribution_promise(cluster, layout, &own, &call->output_arrays[i]);
    }
    return status;
}

static task_outcome run_call(cluster *cluster, const submission *submission, const array_split *split)
{
    call *call = submission->call;
    gpucl_kernel *kernel = call->kernel;
    array_layout cells = shape_of_cells(&call->request);
    const gpucl_array **inputs = calloc(call->request.input_count + 1, sizeof(gpucl_array *));

    if (!inputs)
        return (task_outcome){.status = FAIL_NO_MEMORY()};
    for (size_t i = 0; i < call->request.input_count; i++)
        inputs[i] = call->sources[i].array;

    cluster_note(cluster, call_bind_inputs(call, &cluster->history));
    task_outcome outcome = task_run(&(task){.cluster = cluster,
                                            .identity = kernel->generation,
                                            .request = &call->request,
                                            .whole = call->variant->plan,
                                            .cells = region_of(&cells),
                                            .split = *split,
                                            .inputs = inputs,
                                            .outputs = (const gpucl_array *const *)call->output_arrays,
                                            .bindings = call->input_bindings,
                                            .numbers = call->numbers,
                                            .drawing = submission,
                                            .fallible = submission,
                                            .statistics = kernel->statistics});
    call_unbind_inputs(call);
    kernel->statistics[GPUCL_RUNS] += outcome.status == GPUCL_OK;
    free(inputs);
    return outcome;
}

static void fail(collective *self, gpucl_status status)
{
    cluster_halt((cluster *)self, status);
}

static void run_alone(collective *self, const submission *submission)
{
    cluster *cluster = (struct cluster *)self;
    array_split split = choose_for_cells(cluster, submission->call);

    if (!cluster->is_halted)
        cluster_halt(cluster, run_call(cluster, submission, &split).status);
}

static void end_flush(collective *self)
{
    cluster *cluster = (struct cluster *)self;

    if (!cluster->is_halted)
        cluster_halt(cluster, totals_combine(cluster, false));
}

/* Enough for each member that is split as the group is. */
static region cells_of_group(const group *group, held_run *const *runs)
{
    const grid_split split = group_split(group);
    region cells = {{{0, 1}, {0, 1}, {0, 1}}};

    for (int i = 0; i < group->length; i++) {
        const translate_request *request = &runs[i]->call.request;
        array_layout shape = shape_of_cells(request);
        grid grid = grid_of_layout(&shape).grid;

        for (int axis = 0; axis < grid.rank && memcmp(&request->split, &split, sizeof split) == 0; axis++)
            if (cells.axes[axis].count < grid.extent[grid.rank - 1 - axis])
                cells.axes[axis].count = grid.extent[grid.rank - 1 - axis];
    }
    return cells;
}

static array_split split_of_group(const group *group)
{
    grid_split cuts = group_split(group);
    array_split split = unsplit;

    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        if (cuts.parts[axis] > 1) {
            split.parts[axis] = cuts.parts[axis];
            split.length[axis] = cuts.length[axis];
        }
    }
    return split;
}

/* A group that is not split is launched whole, so it can read no window. */
static bool suits_operands(const task *task)
{
    for (size_t i = 0; i < task->request->input_count; i++)
        if (split_input(task, i) && !is_split(&task->split))
            return false;
    for (size_t i = 0; i < task->request->output_count; i++) {
        int overwritten = task->group->outputs[i].overwrites;
        const distribution *to = distribution_of(task->outputs[i]);
        const distribution *from = overwritten < 0 ? NULL : split_input(task, (size_t)overwritten);

        if (overwritten >= 0 && (!to || !from || !splits_equal(&to->split, &from->split) ||
                                 !layouts_equal(&to->layout, &from->layout) || is_partial(task, i)))
            return false;
    }
    return true;
}

static bool run_group(collective *self, held_run *const *runs, const backlog_graph *graph, fused_group *fused,
                      const group_binding *operands)
{
    const group *group = &fused->group;
    const gpucl_array *inputs[MOST_GROUP_INPUTS] = {0}, *outputs[MOST_GROUP_OUTPUTS];
    binding bindings[MOST_GROUP_INPUTS] = {0};
    double numbers[MOST_GROUP_INPUTS] = {0};
    task task = {.cluster = (cluster *)self,
                 .identity = fused->identity,
                 .group = group,
                 .request = fused->variant->plan->request,
                 .whole = fused->variant->plan,
                 .cells = cells_of_group(group, runs),
                 .split = split_of_group(group),
                 .inputs = inputs,
                 .outputs = outputs,
                 .bindings = bindings,
                 .numbers = numbers,
                 .drawing = &runs[group->drawing > 0 ? group->drawing : 0]->submission,
                 .fallible = &runs[group->fallible > 0 ? group->fallible : 0]->submission,
                 .statistics = fused->statistics};

    if (task.cluster->is_halted)
        return true;
    for (int i = 0; i < group->array_count; i++) {
        inputs[i] = graph->arrays[operands->arrays[i]];
        if (!distribution_of(inputs[i]))
            cluster_note(task.cluster, array_prepare(inputs[i], false));
        bindings[i] = (binding){inputs[i]->storage->block.memory, inputs[i]->offset};
    }
    for (int i = 0; i < group->number_count; i++)
        numbers[group->array_count + i] = operands->numbers[i];
    for (int i = 0; i < group->output_count; i++)
        outputs[i] = graph->arrays[operands->outputs[i]];
    for (int i = 0; i < group->length; i++)
        task.expected_seconds += runs[i]->alone->plan->estimated_seconds * group->repeats;
    if (!suits_operands(&task))
        return false;

    task_outcome outcome = task_run(&task);
    cluster_halt(task.cluster, outcome.status);
    for (int i = 0; i < group->length * group->repeats && !outcome.is_refused; i++)
        runs[i]->call.kernel->statistics[GPUCL_RUNS]++;
    return !outcome.is_refused;
}

static bool is_movable(distribution *array)
{
    array_split usual =
        split_choose(&array->cluster->splitter, array->layout.shape, layout_user_rank(&array->layout));

    return splits_equal(&array->split, &usual);
}

static void end(collective *self)
{
    free(self);
}

void runs_connect(cluster *cluster)
{
    cluster->collective = (collective){.promise_outputs = promise_outputs,
                                       .run_alone = run_alone,
                                       .run_group = run_group,
                                       .end_flush = end_flush,
                                       .fail = fail,
                                       .is_movable = is_movable,
                                       .vacate = distribution_vacate,
                                       .destroy = distribution_destroy,
                                       .end = end,
                                       .rank_count = cluster->transport->rank_count};
}

static void swap_backlogs(cluster *cluster)
{
    gpucl_context *context = cluster->context;
    struct backlog *backlog = context->backlog;

    context->backlog = cluster->other_backlog;
    cluster->other_backlog = backlog;
    context->is_collective = !context->is_collective;
}

/* Between runs, a rank may have used or replaced the pipeline alone, or kept split arrays that others have
 * released. */
static gpucl_status agree_on_start(cluster *cluster, uint64_t pipeline_epoch)
{
    collective *collective = &cluster->collective;
    total found[] = {whole_total(REDUCE_SUM, pipeline_epoch == collective->epoch),
                     whole_total(REDUCE_MAX, (int64_t)collective->array_bytes),
                     whole_total(REDUCE_MAX, (int64_t)collective->most_array_bytes)};
    gpucl_status status = cluster_combine(cluster, found, sizeof found / sizeof *found);

    if (status != GPUCL_OK)
        return status;
    if (found[0].whole > 0 && found[0].whole < collective->rank_count)
        collective->epoch = ++cluster->context->last_revision;
    cluster->bytes_kept_by_others = (size_t)found[1].whole - collective->array_bytes;
    collective->array_bytes = (size_t)found[1].whole;
    collective->most_array_bytes = (size_t)found[2].whole;
    return GPUCL_OK;
}

gpucl_status runs_begin_pipeline(cluster *cluster, uint64_t pipeline_epoch)
{
    gpucl_context *context = cluster->context;

    context_flush(context);
    gpucl_status status = cluster_survey(cluster);
    if (status == GPUCL_OK)
        status = agree_on_start(cluster, pipeline_epoch);
    if (status != GPUCL_OK)
        return status;
    swap_backlogs(cluster);
    cluster->other_fusing = context->fusing;
    context->fusing = cluster->can_fuse ? FUSING_PIPELINES : FUSING_NOTHING;
    if (!require_backlog(context)) {
        runs_end_pipeline(cluster);
        return FAIL_NO_MEMORY();
    }
    if (cluster->other_backlog) {
        context->backlog->forced = cluster->other_backlog->forced;
        context->backlog->explain = cluster->other_backlog->explain;
        context->backlog->explain_data = cluster->other_backlog->explain_data;
    }
    return GPUCL_OK;
}

void runs_end_pipeline(cluster *cluster)
{
    context_flush(cluster->context);
    cluster->context->fusing = cluster->other_fusing;
    cluster->collective.array_bytes -= cluster->bytes_kept_by_others;
    swap_backlogs(cluster);
}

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
