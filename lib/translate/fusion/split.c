#include "translate/fusion/split.h"

#include <string.h>

#include "translate/analysis/footprint.h"
#include "translate/schedule/build.h"

/* An array with so many times fewer cells than its reader is taken to be whole on every rank. */
enum { SMALL_ARRAY_RATIO = 64 };

static const char gathers[] = "the group would gather an array that its kernels alone would not";

static bool is_split(const grid_split *split)
{
    return split->length[0] || split->length[1] || split->length[2];
}

/* Of the largest share, or 0 along an axis that is not split. */
static int64_t share_length(const grid_split *split, int place)
{
    return split->length[place] ? (split->length[place] - 1) / split->parts[place] + 1 : 0;
}

static cell_box block_of(const grid_split *split, const grid *cells)
{
    cell_box block = grid_box(cells);

    for (int place = 0; place < cells->rank; place++) {
        int axis = cells->rank - 1 - place;
        int64_t length = share_length(split, place), extent = cells->extent[axis];

        if (length == 0)
            continue;
        int64_t size = least(greatest(length, extent - (split->parts[place] - 1) * length), extent);
        block.first[axis] = (extent - size) / 2 / length * length;
        block.end[axis] = block.first[axis] + size;
    }
    return block;
}

cell_box group_block(const group *group, const grid *cells)
{
    grid_split split = group_split(group);

    return block_of(&split, cells);
}

cell_box tiled_block(const group *group)
{
    int rank = 0;

    for (int i = 0; i < group->length; i++)
        if (group->members[i].is_needed && member_digest(group, i)->grid.rank > rank)
            rank = member_digest(group, i)->grid.rank;
    grid stored = grid_of_outputs(group, rank);
    return group_block(group, &stored);
}

void survey_block_reads(digest *digest, sweep sweep)
{
    arena *arena = sweep.translation->arena;
    array_reads *reads =
        is_split(&digest->split) ? ARENA_ARRAY(arena, array_reads, digest->input_count) : NULL;

    sweep.box = block_of(&digest->split, &digest->grid);
    if (reads)
        add_reads(&sweep, reads);
    for (size_t i = 0; i < digest->input_count; i++) {
        digest_input *input = &digest->inputs[i];
        const array_layout *layout = &input->described.layout;

        input->block_read = input->axes.grid;
        for (int j = 0; reads && input->axes.is_valid && j < layout->rank; j++)
            if (input->axes.axis[j] != NOT_IN_GRID)
                input->block_read.extent[input->axes.axis[j]] =
                    least_cover(arena, reads[i].axes[j], layout->shape[j]).count;
    }
}

static bool splits_equal(const grid_split *a, const grid_split *b)
{
    for (int place = 0; place < AXIS_COUNT; place++)
        if (a->length[place] != b->length[place] || (a->length[place] && a->parts[place] != b->parts[place]))
            return false;
    return true;
}

static bool is_large_array(const digest *reader, const digest_input *input)
{
    return input->is_used && input->described.kind == INPUT_ARRAY &&
           SMALL_ARRAY_RATIO * grid_cells(&input->axes.grid) > grid_cells(&reader->grid);
}

/* Whether a rank would compute all of an axis along which the member is split, from arrays split likewise. */
static bool gathers_inputs_of(const digest *producer, const digest_input *read)
{
    bool is_whole = false, reads_array = false;

    for (int axis = 0; axis < producer->grid.rank; axis++)
        is_whole |= producer->split.length[producer->grid.rank - 1 - axis] &&
                    read->block_read.extent[axis] >= producer->grid.extent[axis];
    for (size_t i = 0; i < producer->input_count && is_whole; i++)
        reads_array |= is_large_array(producer, &producer->inputs[i]);
    return reads_array;
}

static const char *judge_members(const group *group, const grid_split *split)
{
    for (int i = 0; i < group->output_count; i++)
        if (!splits_equal(split, &member_digest(group, group->outputs[i].member)->split))
            return "outputs that must be stored are split differently among the ranks";
    for (int member = 0; member < group->length; member++) {
        const digest *digest = member_digest(group, member);

        for (size_t i = 0; i < digest->input_count && group->members[member].is_needed; i++) {
            const group_link *link = link_of(group, member, i);

            if (link->kind == LINK_MEMBER &&
                gathers_inputs_of(member_digest(group, link->member), &digest->inputs[i]))
                return gathers;
        }
    }
    return NULL;
}

/* How far past a rank's block something is wanted, along each split axis, outermost first. */
typedef struct halo {
    int before[AXIS_COUNT], after[AXIS_COUNT];
    bool wraps[AXIS_COUNT];
    bool is_wanted;
    bool is_far; /* some of it is read at no fixed distance */
} halo;

static void join_halo(halo *into, const halo *added)
{
    for (int place = 0; place < AXIS_COUNT; place++) {
        into->before[place] = (int)greatest(into->before[place], added->before[place]);
        into->after[place] = (int)greatest(into->after[place], added->after[place]);
        into->wraps[place] |= added->wraps[place];
    }
    into->is_wanted = true;
    into->is_far |= added->is_far;
}

static halo halo_of_input(const grid_split *split, const digest_input *input, const halo *reader)
{
    halo found = {.is_far = reader->is_far};

    for (int place = 0; place < input->axes.grid.rank; place++) {
        offsets range = input->all_reaches[input->axes.grid.rank - 1 - place];

        if (split->length[place] == 0)
            continue;
        found.before[place] = range.is_near ? reader->before[place] - range.low : 0;
        found.after[place] = range.is_near ? reader->after[place] + range.high : 0;
        found.wraps[place] = reader->wraps[place] || range.wraps;
        found.is_far |= !range.is_near;
    }
    return found;
}

typedef struct halo_finder {
    const group *group;
    grid_split split;
    halo members[MOST_AGE + 1][MOST_MEMBERS]; /* by repeat, modulo their number */
    halo arrays[MOST_GROUP_ARRAYS];
    halo alone[MOST_GROUP_ARRAYS];       /* that its readers would want, each by itself */
    double far_cells[MOST_GROUP_ARRAYS]; /* the most that one of them reads at no fixed distance */
} halo_finder;

static void follow_reads(halo_finder *finder, int member, int repeat)
{
    const group *group = finder->group;
    const digest *digest = member_digest(group, member);
    const halo *own = &finder->members[repeat % (MOST_AGE + 1)][member];

    for (size_t i = 0; i < digest->input_count && own->is_wanted; i++) {
        const group_link *link = link_of(group, member, i);
        const digest_input *input = &digest->inputs[i];

        if (link->kind != LINK_MEMBER && !(link->kind == LINK_ARRAY && is_large_array(digest, input)))
            continue;
        halo wanted = halo_of_input(&finder->split, input, own);
        if (link->kind == LINK_MEMBER && link->age <= repeat) {
            join_halo(&finder->members[(repeat - link->age) % (MOST_AGE + 1)][link->member], &wanted);
            continue;
        }
        int array = link->kind == LINK_ARRAY
                        ? link->slot
                        : initial_array(group, link->member, link->output, link->age - repeat);
        halo alone = halo_of_input(&finder->split, input, &(halo){.is_wanted = true});
        join_halo(&finder->arrays[array], &wanted);
        join_halo(&finder->alone[array], &alone);
        if (alone.is_far)
            finder->far_cells[array] = fmax(finder->far_cells[array], grid_cells(&input->block_read));
    }
}

static void find_halos(halo_finder *finder)
{
    const group *group = finder->group;

    for (int repeat = group->repeats - 1; repeat >= 0; repeat--) {
        halo *members = finder->members[repeat % (MOST_AGE + 1)];

        for (int i = 0; i < group->output_count; i++)
            members[group->outputs[i].member].is_wanted |=
                group->outputs[i].age == group->repeats - 1 - repeat;
        for (int member = group->length - 1; member >= 0; member--) {
            members[member].is_wanted |= member == group->fallible;
            follow_reads(finder, member, repeat);
        }
        memset(members, 0, (size_t)group->length * sizeof *members);
    }
}

/* Whether some rank's block, with that halo, is the whole of a split axis. */
static bool spans_axis(const grid_split *split, const halo *halo, int place, int64_t extent)
{
    int64_t length = share_length(split, place), last = split->parts[place] - 1;

    if (length == 0)
        return false;
    if (halo->wraps[place])
        return greatest(length, extent - last * length) + halo->before[place] + halo->after[place] >= extent;
    int64_t part = halo->before[place] / length;
    return part >= last || (part + 1) * length + halo->after[place] >= extent;
}

/* That a rank is sent of one array. */
static double halo_cells(const halo_finder *finder, int array, const grid *cells)
{
    const halo *halo = &finder->arrays[array];
    cell_box block = block_of(&finder->split, cells);
    double ranks = grid_split_blocks(&finder->split), padded = 1;

    for (int place = 0; place < cells->rank; place++)
        padded *=
            (double)(box_extent(&block, cells->rank - 1 - place) + halo->before[place] + halo->after[place]);
    return fmax(padded - box_cell_count(&block), finder->far_cells[array] - grid_cells(cells) / ranks);
}

const char *judge_split(const group *group, network_figures network, double *exchange_seconds)
{
    grid_split split = group_split(group);
    const char *obstacle = judge_members(group, &split);

    *exchange_seconds = 0;
    if (obstacle || !is_split(&split))
        return obstacle;
    halo_finder finder = {.group = group, .split = split};
    double bytes = 0;
    bool exchanges = false;

    find_halos(&finder);
    for (int array = 0; array < group->array_count; array++) {
        const array_layout *layout = array_layout_in(group, array);
        gridding axes = grid_of_layout(layout);

        for (int place = 0; place < axes.grid.rank && !finder.arrays[array].is_far; place++) {
            int64_t extent = axes.grid.extent[axes.grid.rank - 1 - place];

            if (spans_axis(&split, &finder.arrays[array], place, extent) &&
                !spans_axis(&split, &finder.alone[array], place, extent))
                return gathers;
        }
        double cells = halo_cells(&finder, array, &axes.grid);
        exchanges |= cells > 0 || finder.arrays[array].is_far;
        bytes += cells * axes.components * (double)element_size(layout->element);
    }
    if (exchanges)
        *exchange_seconds =
            network.latency + (network.bytes_per_second > 0 ? bytes / network.bytes_per_second : 0);
    return NULL;
}
