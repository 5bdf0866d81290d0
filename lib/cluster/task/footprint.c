#include "cluster/task/footprint.h"

#include <math.h>
#include <string.h>

#include "cluster/task/parts.h"
#include "translate/fusion/corners.h"

/* A complex number's parts travel together. */
region reads_of(const plan_input *input, const distribution *array)
{
    region reads = array->whole;

    for (int axis = 0; axis < WINDOW_AXES && axis < layout_user_rank(&array->layout); axis++)
        if (input->read[axis].count < reads.axes[axis].count)
            reads.axes[axis] = input->read[axis];
    return region_cells(&reads) > 0 ? reads : (region){0};
}

static number_interval interval_of(const plan_input *input)
{
    return input->takes_any_value     ? (number_interval){-INFINITY, INFINITY}
           : input->low < input->high ? (number_interval){input->low, input->high}
                                      : (number_interval){0, 0};
}

gpucl_status find_footprint(const task *task, const region *box, bool is_loose, footprint *out)
{
    part part;
    plan *plan;
    gpucl_status status = part_describe(task, box, &part);

    for (size_t i = 0; i < task->request->input_count && status == GPUCL_OK && !task->group; i++) {
        part.inputs[i].is_overwritten = false;
        part.inputs[i].overwritten_by = 0;
        if (!is_loose && part.inputs[i].use == SCALAR_LOOSE)
            part.inputs[i].use = SCALAR_EXACT;
    }
    if (status == GPUCL_OK) {
        part.request.candidate = 0;
        status = part_translate(task, &part, false, &plan);
    }
    part_end(task, &part);
    if (status != GPUCL_OK)
        return status;
    for (size_t i = 0; i < task->request->input_count; i++) {
        const plan_input *input = &plan->inputs[i];

        out->reads[i] = split_input(task, i) ? reads_of(input, split_input(task, i)) : (region){0};
        out->numbers[i] = interval_of(input);
    }
    out->seconds = plan->estimated_seconds > 0 ? plan->estimated_seconds
                                               : task->expected_seconds * (double)region_cells(box) /
                                                     (double)region_cells(&task->cells);
    plan_destroy(plan);
    return GPUCL_OK;
}

/* NULL if it has no digest. */
static plan *digest_lone_run(const task *task)
{
    plan *digested = NULL;
    part part;

    if (part_describe(task, &task->cells, &part) == GPUCL_OK) {
        for (size_t i = 0; i < part.request.input_count; i++) {
            part.inputs[i].is_overwritten = false;
            part.inputs[i].overwritten_by = 0;
        }
        for (size_t i = 0; i < part.request.output_count; i++)
            part.outputs[i].is_partial = false;
        part.request.wants_digest = true;
        if (part_translate(task, &part, false, &digested) != GPUCL_OK)
            digested = NULL;
    }
    part_end(task, &part);
    return digested;
}

static grid_split split_of_cells(const task *task)
{
    const int64_t shape[] = {task->cells.axes[0].count, task->cells.axes[1].count, task->cells.axes[2].count};

    return task->group ? group_split(task->group)
                       : split_on_grid(&task->split, shape, task->request->axis_count);
}

void find_corners(const task *task, int *axes_off, number_interval *numbers)
{
    const grid_split split = split_of_cells(task);
    int cut_count = split_cut_count(&task->split);
    plan *digested = cut_count > 1 && !task->group ? digest_lone_run(task) : NULL;

    for (size_t i = 0; i < task->request->input_count; i++) {
        const distribution *array = split_input(task, i);

        axes_off[i] = WINDOW_AXES;
        numbers[i] = digested ? interval_of(&digested->inputs[i]) : (number_interval){-INFINITY, INFINITY};
        if (!array || cut_count < 2 || split_cut_count(&array->split) != cut_count)
            continue;
        grid_split own = split_on_grid(&array->split, array->layout.shape, array->layout.rank);
        int grid_cuts = (split.length[0] > 0) + (split.length[1] > 0) + (split.length[2] > 0);
        if (grid_cuts == cut_count && memcmp(&own, &split, sizeof split) == 0 && (task->group || digested))
            axes_off[i] = task->group ? group_axes_off(task->group, (int)i)
                                      : digest_axes_off(digested->digest, i, &split);
    }
    if (digested)
        plan_destroy(digested);
}
