#include "cluster/runs.h"

#include <stdlib.h>
#include <string.h>

#include "cluster/combine/totals.h"
#include "runtime/fusion/graph.h"
#include "runtime/fusion/groups.h"
#include "runtime/run/bind.h"
#include "translate/fusion/grid.h"

/* Every rank makes so few cells for itself. */
enum { MOST_UNSPLIT_CELLS = 8 };

array_layout shape_of_cells(const translate_request *request)
{
    array_layout cells = {.rank = request->axis_count};

    for (int i = 0; i < cells.rank; i++)
        cells.shape[i] = request->extent[cells.rank - 1 - i];
    return cells;
}

bool is_stored_by(const call *call, size_t output)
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

static gpucl_status promise_outputs(collective *self, call *call)
{
    cluster *cluster = (struct cluster *)self;
    array_layout cells = shape_of_cells(&call->request);
    array_split split = choose_for_cells(cluster, call);
    gpucl_status status = GPUCL_OK;

    call->request.split = split_on_grid(&split, cells.shape, cells.rank);
    for (size_t i = 0; i < call->request.output_count && status == GPUCL_OK; i++) {
        const array_layout *layout = &call->variant->plan->outputs[i].layout;
        array_split own = is_stored_by(call, i) || !is_split(&split)
                              ? split
                              : split_for_totals(&cluster->splitter, layout->shape, layout_user_rank(layout));

        status = distribution_promise(cluster, layout, &own, &call->output_arrays[i]);
    }
    return status;
}

task_outcome run_call(cluster *cluster, const submission *submission, const array_split *split)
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

        if (memcmp(&request->split, &split, sizeof split) != 0)
            continue;
        for (int axis = 0; axis < grid.rank && axis < WINDOW_AXES; axis++)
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
    for (size_t i = 0; i < (size_t)task->group->output_count; i++) {
        int overwritten = overwritten_input(task, i);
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
    const gpucl_array *inputs[MOST_GROUP_INPUTS] = {0}, *outputs[MOST_GROUP_OUTPUTS] = {0};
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
