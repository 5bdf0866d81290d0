/* What follows from a schedule's figures, and which schedules are legal on any device. */
#include "translate/schedule/schedule.h"

#include <string.h>

#include "translate/schedule/build.h"
#include "translate/schedule/reduce/reduce.h"
#include "translate/schedule/strategies.h"

enum {
    MAX_GROUP_PRIVATE_BYTES = 512 << 10, /* POCL keeps a whole group's arrays on one thread's stack */
    MAX_WIDENED_SIZE = 12000             /* operations; build time grows faster than this */
};

bool is_shared_load(const summary *summary, const memory_access *access, int axis, int across)
{
    unsigned wanted = 1u << axis | 1u << DIMENSION_LOOP;
    const subject *subject = subject_of(summary, access->loop);

    return subject && subject->is_tileable && !access->loop->block->owner && access_is_copyable(access) &&
           (access->varies & (wanted | 1u << across)) == wanted;
}

bool is_transposed_load(const memory_access *access, int first, int second)
{
    return !access->loop && access_is_copyable(access) && access_is_contiguous(access, second) &&
           (access->sized >> first & 1);
}

/* How often a cell loads something that follows `axis` but not `across`, or the other way round. */
static double sharing_between(const summary *summary, int axis, int across)
{
    double shared = 0;

    for (size_t i = 0; i < summary->accesses.count; i++) {
        const memory_access *access = &summary->accesses.items[i];
        if (is_shared_load(summary, access, axis, across) || is_shared_load(summary, access, across, axis) ||
            is_transposed_load(access, axis, across))
            shared += access->weight;
    }
    return shared;
}

static int choose_second(const summary *summary, int first)
{
    int lower = first == AXIS_X ? AXIS_Y : AXIS_X, upper = first == AXIS_Z ? AXIS_Y : AXIS_Z;

    if (summary->extent[lower] <= 1 || summary->extent[upper] <= 1)
        return summary->extent[upper] > 1 ? upper : lower;
    return sharing_between(summary, first, upper) > sharing_between(summary, first, lower) ? upper : lower;
}

/* A CPU's lanes need a long axis. A GPU's groups fold round a short one, and keep their accesses dense. */
static int choose_first(const summary *summary)
{
    int64_t wanted = summary->device->kind == DEVICE_GPU ? 2 : summary->device->vector_bytes / 4;

    for (; wanted > 1; wanted /= 2)
        for (int axis = 0; axis < AXIS_COUNT; axis++)
            if (summary->extent[axis] >= wanted)
                return axis;
    return AXIS_X;
}

void schedule_set_first(schedule *schedule, int first)
{
    schedule->first = first;
    schedule->second = choose_second(schedule->summary, first);
}

schedule schedule_start(const summary *summary)
{
    arena *arena = summary->translation->arena;
    const tiling single = {1, 1, 1, 1};
    schedule result = {.summary = summary,
                       .axes = {single, single, single},
                       .window_axis = NO_WINDOW,
                       .loops = ARENA_ARRAY(arena, loop_treatment, summary->subjects.count),
                       .iterations = single,
                       .loads = ARENA_ARRAY(arena, placement, summary->accesses.count)};

    schedule_set_first(&result, choose_first(summary));
    return result;
}

loop_treatment schedule_treatment(const schedule *schedule, const ir_op *loop)
{
    const subject *subject = subject_of(schedule->summary, loop);
    return subject ? schedule->loops[subject->index] : LOOP_SERIAL;
}

bool schedule_treats(const schedule *schedule, loop_treatment treatment)
{
    for (size_t i = 0; i < schedule->summary->subjects.count; i++)
        if (schedule->loops[i] == treatment)
            return true;
    return false;
}

bool schedule_places(const schedule *schedule, placement placement)
{
    for (size_t i = 0; i < schedule->summary->accesses.count; i++)
        if (schedule->loads[i] == placement)
            return true;
    return false;
}

int schedule_group_size(const schedule *schedule)
{
    if (schedule->has_serial_items)
        return 1;
    return schedule->iterations.items * schedule->axes[AXIS_X].items * schedule->axes[AXIS_Y].items *
           schedule->axes[AXIS_Z].items;
}

bool schedule_has_barriers(const schedule *schedule)
{
    return schedule->iterations.items > 1 || schedule_places(schedule, LOAD_LOCAL_TILE) ||
           schedule_places(schedule, LOAD_HALO_TILE);
}

bool schedule_covers(const schedule *schedule, int axis)
{
    tiling cut = schedule->axes[axis];
    return axis != schedule->first && cut.items == 1 && cut.copies > 1 &&
           cut.copies == schedule->summary->extent[axis];
}

bool schedule_shifts_groups(const schedule *schedule, int axis)
{
    tiling cut = schedule->axes[axis];
    return schedule_has_barriers(schedule) || cut.run != cut.copies;
}

static int span_of(const schedule *schedule, int axis)
{
    tiling cut = schedule->axes[axis];
    return schedule_shifts_groups(schedule, axis) ? tile_length(cut) : cut.copies * cut.lanes;
}

/* When a kernel overwrites its input, an overlapping tile must not read the cells that it shares with its
 * neighbour, so it computes them from zeros and drops the results. That is safe only if nothing can fail on
 * those zeros, and pays only for schedules whose border would be slow. */
bool schedule_overlaps(const schedule *schedule)
{
    const summary *summary = schedule->summary;

    if (!summary->has_aliases)
        return true;
    for (size_t i = 0; i < summary->accesses.count; i++)
        if (summary->accesses.items[i].op->buffer->is_aliased &&
            !access_is_in_range(&summary->accesses.items[i]))
            return false;
    bool is_costly = schedule_places(schedule, LOAD_PANEL) || schedule_treats(schedule, LOOP_CHUNKED) ||
                     schedule_treats(schedule, LOOP_MATRIX) || schedule_treats(schedule, LOOP_SPLIT);
    return is_costly && !summary->has_checks && !summary->has_open_loops && !summary->has_natives;
}

cell_box schedule_tiled_box(const schedule *schedule)
{
    cell_box box = schedule->summary->box;

    if (schedule->aligns) {
        int run = schedule->axes[schedule->first].run;
        box.first[schedule->first] += modulo(-box.first[schedule->first], run);
        box.end[schedule->first] -= modulo(box.end[schedule->first], run);
    }
    for (int axis = 0; axis < AXIS_COUNT && !schedule_overlaps(schedule); axis++)
        box.end[axis] -= modulo(box.end[axis] - box.first[axis], span_of(schedule, axis));
    return box;
}

static bool is_legal(const schedule *candidate)
{
    const summary *summary = candidate->summary;
    cell_box tiled = schedule_tiled_box(candidate);
    int64_t copies = candidate->iterations.copies, lanes = 1;

    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        if (tiled.end[axis] - tiled.first[axis] < span_of(candidate, axis) ||
            (summary->extent[axis] == 1 && tile_length(candidate->axes[axis]) > 1))
            return false;
        copies *= candidate->axes[axis].copies;
        lanes *= candidate->axes[axis].lanes;
    }
    int group_size = schedule_group_size(candidate);
    /* A work-item that quit would miss a barrier; a native function cannot be masked. */
    if ((summary->may_quit && schedule_has_barriers(candidate)) ||
        (summary->has_natives && copies * lanes > 1))
        return false;
    if (summary->has_reductions && group_size != power_of_two_within(group_size))
        return false;
    /* The border has arrays of its own. */
    if (summary->private_bytes * (copies * lanes + 1) > target_private_room(summary->device))
        return false;
    return group_size <= largest_group_for_totals(summary) &&
           summary->private_bytes * group_size * copies * lanes <= MAX_GROUP_PRIVATE_BYTES &&
           (copies == 1 ||
            copies * greatest(candidate->unroll, 1) * (int64_t)summary->size <= MAX_WIDENED_SIZE);
}

static bool are_alike(const schedule *a, const schedule *b)
{
    return a->summary == b->summary && a->first == b->first &&
           memcmp(a->axes, b->axes, sizeof a->axes) == 0 &&
           memcmp(a->block, b->block, sizeof a->block) == 0 && a->window_axis == b->window_axis &&
           memcmp(&a->iterations, &b->iterations, sizeof a->iterations) == 0 && a->chunk == b->chunk &&
           a->slots == b->slots && a->unroll == b->unroll && a->aligns == b->aligns &&
           a->bypasses_cache == b->bypasses_cache &&
           memcmp(a->loops, b->loops, a->summary->subjects.count * sizeof *a->loops) == 0 &&
           memcmp(a->loads, b->loads, a->summary->accesses.count * sizeof *a->loads) == 0;
}

void schedule_offer(schedule_list *list, schedule candidate)
{
    if (!is_legal(&candidate))
        return;
    for (size_t i = 0; i < list->count; i++)
        if (are_alike(&list->items[i], &candidate))
            return;
    LIST_PUSH(candidate.summary->translation->arena, *list, candidate);
}
