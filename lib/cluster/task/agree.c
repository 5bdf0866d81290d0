/* Works out a step: each rank asks the translator what its cells read, and tells the others. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cluster/task/footprint.h"
#include "translate/target/costs.h"

/* An interior is sought with up to this many cells for each element of halo, as when a kernel enlarges. */
enum { MOST_CELLS_PER_ELEMENT = 4 };
enum { LARGEST_REPEATED_PARTIAL = 1 << 16 }; /* bytes */

/* An edge is a launch of its own, and so thin that each of its cells costs this many of the interior's. */
static const double edge_launch_cost = 3, edge_cell_cost = 2;

typedef struct agreement {
    const task *task;
    step *step;
    footprint own, trial;
    claim *claims, *all;
    region *needs;
    int *axes_off;
} agreement;

static bool has_changing_number(const task *task)
{
    for (size_t i = 0; i < task->request->input_count && !task->group; i++)
        if (task->request->inputs[i].kind != INPUT_ARRAY && task->request->inputs[i].use == SCALAR_LOOSE)
            return true;
    return false;
}

/* A wide interval saves an agreement at every step, but is no use if more must be sent for it. */
static gpucl_status find_own_footprint(agreement *work, const region *box)
{
    size_t count = work->step->input_count;
    gpucl_status status = find_footprint(work->task, box, false, &work->own);

    if (status == GPUCL_OK && has_changing_number(work->task) &&
        find_footprint(work->task, box, true, &work->trial) == GPUCL_OK &&
        memcmp(work->trial.reads, work->own.reads, count * sizeof(region)) == 0)
        memcpy(work->own.numbers, work->trial.numbers, count * sizeof(number_interval));
    return status;
}

static void narrow(number_interval *interval, number_interval other)
{
    *interval = (number_interval){fmax(interval->low, other.low), fmin(interval->high, other.high)};
}

/* Adds how far the need reaches past the block, before it and after it. An array's cut axes are matched with
 * the cells' in order. */
static void add_halo(const task *task, const distribution *array, const region *need,
                     int64_t widths[WINDOW_AXES][2])
{
    region both = region_cover(&array->block, need, &array->whole);

    for (int axis = 0, cut = 0; axis < WINDOW_AXES; axis++) {
        if (array->split.parts[axis] == 1)
            continue;
        while (cut < WINDOW_AXES - 1 && task->split.parts[cut] == 1)
            cut++;
        axis_range block = array->block.axes[axis];
        int64_t before = range_distance(both.axes[axis].first, block.first, array->whole.axes[axis].count);
        int64_t after = both.axes[axis].count - block.count - before;

        widths[cut][0] = before > widths[cut][0] ? before : widths[cut][0];
        widths[cut][1] = after > widths[cut][1] ? after : widths[cut][1];
        cut += cut < WINDOW_AXES - 1;
    }
}

/* Widens the edges at a row's ends until the interior has whole vectors, if that leaves it any. */
static void align_interior(axis_range row, int64_t *before, int64_t *after)
{
    if (row.count < *before + *after + 2 * (int64_t)ROW_GRAIN)
        return;
    if (*before > 0)
        *before += (ROW_GRAIN - (row.first + *before) % ROW_GRAIN) % ROW_GRAIN;
    if (*after > 0)
        *after += (range_end(row) - *after) % ROW_GRAIN;
}

/* The interior comes first. Gives how many boxes there are, or 0 if no interior is left. */
static int cut_edges(region box, int64_t widths[WINDOW_AXES][2], int scale, region boxes[MOST_PARTS])
{
    int count = 1, along_rows = WINDOW_AXES - 1;

    while (along_rows > 0 && box.axes[along_rows].count == 1)
        along_rows--;
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        int64_t before = scale * widths[axis][0], after = scale * widths[axis][1];
        axis_range all = box.axes[axis];

        if (axis == along_rows)
            align_interior(all, &before, &after);
        const axis_range edges[] = {{all.first, before}, {range_end(all) - after, after}};

        if (before + after >= all.count)
            return 0;
        for (int side = 0; side < 2; side++) {
            box.axes[axis] = edges[side];
            if (edges[side].count > 0)
                boxes[count++] = box;
        }
        box.axes[axis] = (axis_range){all.first + before, all.count - before - after};
    }
    boxes[0] = box;
    return count;
}

static bool reads_own_blocks(const task *task, const footprint *footprint)
{
    for (size_t i = 0; i < task->request->input_count; i++) {
        const distribution *array = split_input(task, i);

        if (array && !region_contains(&array->block, &footprint->reads[i], &array->whole))
            return false;
    }
    return true;
}

static bool is_worth_overlapping(const agreement *work, double halo_bytes, const region *boxes, int count)
{
    const cluster *cluster = work->task->cluster;
    const network_figures *network = &cluster->collective.network;
    double inside = (double)region_cells(&boxes[0]) / (double)region_cells(&work->step->boxes[0]);
    double hidden =
        fmin(network->latency + halo_bytes / network->bytes_per_second, inside * work->own.seconds);
    double added = (count - 1) * edge_launch_cost *
                       target_costs_of(&cluster->context->backend->device.figures)->launch_seconds +
                   (1 - inside) * edge_cell_cost * work->own.seconds;

    return cluster->forced_overlap >= 0 ? cluster->forced_overlap : hidden > added;
}

/* A group that overwrites its input must be one launch. Each launch would need a whole partial of its own. */
static bool can_overlap(const task *task)
{
    for (size_t i = 0; i < task->request->output_count; i++)
        if (overwritten_input(task, i) >= 0 ||
            (is_partial(task, i) && layout_bytes(&task->outputs[i]->layout) > LARGEST_REPEATED_PARTIAL))
            return false;
    return !task->fallible->call->kernel->progress;
}

static void find_interior(agreement *work)
{
    const task *task = work->task;
    step *step = work->step;
    int64_t widths[WINDOW_AXES][2] = {0};
    double halo_bytes = 0;
    region boxes[MOST_PARTS];

    for (size_t i = 0; i < step->input_count; i++) {
        const distribution *array = split_input(task, i);
        const region *need = &work->claims[i].need;

        if (!array || region_contains(&array->block, need, &array->whole))
            continue;
        region both = region_cover(&array->block, need, &array->whole);
        add_halo(task, array, need, widths);
        halo_bytes += (double)layout_bytes(&array->layout) / (double)region_cells(&array->whole) *
                      (double)(region_cells(&both) - region_cells(&array->block));
    }
    for (int scale = 1; scale <= MOST_CELLS_PER_ELEMENT; scale *= 2) {
        int count = cut_edges(step->boxes[0], widths, scale, boxes);

        if (count < 2 || !is_worth_overlapping(work, halo_bytes, boxes, count) ||
            find_footprint(task, &boxes[0], true, &work->trial) != GPUCL_OK)
            return;
        if (reads_own_blocks(task, &work->trial)) {
            memcpy(step->boxes, boxes, sizeof boxes);
            step->box_count = count;
            for (size_t i = 0; i < step->input_count; i++) {
                step->inputs[i].first_reads = work->trial.reads[i];
                narrow(&work->claims[i].interval, work->trial.numbers[i]);
            }
            return;
        }
    }
}

static void claim_corners(agreement *work)
{
    const step *step = work->step;

    find_corners(work->task, work->axes_off, work->trial.numbers);
    for (size_t i = 0; i < step->input_count; i++) {
        int *claimed = &work->claims[step->inputs[i].first_use].axes_off;

        *claimed = work->axes_off[i] > *claimed ? work->axes_off[i] : *claimed;
        narrow(&work->claims[i].interval, work->trial.numbers[i]);
    }
}

static gpucl_status make_claims(agreement *work)
{
    const task *task = work->task;
    step *step = work->step;

    step->boxes[0] = split_block(&task->split, &task->cells, task->cluster->transport->rank);
    step->box_count = region_cells(&step->boxes[0]) > 0 || !is_split(&task->split);
    for (size_t i = 0; i < step->input_count; i++)
        work->claims[i].interval = (number_interval){-INFINITY, INFINITY};
    if (step->box_count == 0)
        return GPUCL_OK;

    gpucl_status status = find_own_footprint(work, &step->boxes[0]);
    for (size_t i = 0; i < step->input_count && status == GPUCL_OK; i++) {
        const distribution *array = split_input(task, i);
        region *need = &work->claims[step->inputs[i].first_use].need;

        work->claims[i].interval = work->own.numbers[i];
        step->inputs[i].first_reads = work->own.reads[i];
        if (array)
            *need = region_cover(need, &work->own.reads[i], &array->whole);
        if (array && task->request->inputs[i].is_overwritten)
            *need = region_cover(need, &array->block, &array->whole);
    }
    claim_corners(work);
    if (status == GPUCL_OK && is_split(&task->split) && can_overlap(task))
        find_interior(work);
    return status;
}

static gpucl_status adopt_claims(agreement *work)
{
    const size_t count = work->step->input_count,
                 rank_count = (size_t)work->task->cluster->transport->rank_count;
    gpucl_status status = GPUCL_OK;

    for (size_t i = 0; i < count && status == GPUCL_OK; i++) {
        step_input *input = &work->step->inputs[i];
        int axes_off = 0;

        input->interval = work->claims[i].interval;
        for (size_t rank = 0; rank < rank_count; rank++) {
            const claim *claim = &work->all[rank * (count + 1) + i];

            work->needs[rank] = claim->need;
            narrow(&input->interval, claim->interval);
            axes_off = claim->axes_off > axes_off ? claim->axes_off : axes_off;
        }
        if (split_input(work->task, i) && input->first_use == i)
            status = fetch_find(split_input(work->task, i), work->needs, axes_off, &input->fetch);
    }
    return status;
}

static gpucl_status agree(agreement *work, gpucl_status *own_status, bool *any_failed)
{
    const size_t count = work->step->input_count;
    cluster *cluster = work->task->cluster;

    *own_status = make_claims(work);
    work->claims[count].has_failed = *own_status != GPUCL_OK;
    gpucl_status status = cluster_share(cluster, work->claims, (count + 1) * sizeof(claim), work->all);
    for (size_t rank = 0; rank < (size_t)cluster->transport->rank_count && status == GPUCL_OK; rank++)
        *any_failed |= work->all[rank * (count + 1) + count].has_failed != 0;
    return status == GPUCL_OK && !*any_failed ? adopt_claims(work) : status;
}

gpucl_status step_agree(const task *task, step *step, gpucl_status *own_status, bool *any_failed)
{
    const size_t count = step->input_count + 1, rank_count = (size_t)task->cluster->transport->rank_count;
    region *regions = calloc(2 * count + rank_count, sizeof *regions);
    number_interval *numbers = calloc(2 * count, sizeof *numbers);
    claim *claims = calloc((rank_count + 1) * count, sizeof *claims);
    int *axes_off = calloc(count, sizeof *axes_off);
    gpucl_status status = regions && numbers && claims && axes_off ? GPUCL_OK : FAIL_NO_MEMORY();

    *own_status = GPUCL_OK;
    *any_failed = false;
    if (status == GPUCL_OK)
        status = agree(&(agreement){task,
                                    step,
                                    {regions, numbers, 0},
                                    {regions + count, numbers + count, 0},
                                    claims,
                                    claims + count,
                                    regions + 2 * count,
                                    axes_off},
                       own_status, any_failed);
    free(axes_off);
    free(claims);
    free(numbers);
    free(regions);
    return status;
}
