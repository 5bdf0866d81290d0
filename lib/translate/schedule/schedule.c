/* What follows from a schedule's figures, and which schedules are legal on any device. */
#include "translate/schedule/schedule.h"

#include <inttypes.h>
#include <string.h>

#include "translate/schedule/build.h"
#include "translate/schedule/strategies.h"

enum {
    MAX_GROUP_PRIVATE_BYTES = 512 << 10, /* POCL keeps a whole group's arrays on one thread's stack */
    MAX_WIDENED_SIZE = 12000             /* operations; build time grows faster than this */
};

bool is_shared_load(const summary *summary, const memory_access *access, int axis, int across)
{
    unsigned wanted = 1u << axis | 1u << DIMENSION_LOOP;
    return access->loop && access->loop == summary->main_loop && access_is_copyable(access) &&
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

schedule schedule_start(schedule_kind kind, const summary *summary, const char *reason)
{
    const tiling single = {1, 1, 1, 1};
    schedule result = {.kind = kind,
                       .first = choose_first(summary),
                       .axes = {single, single, single},
                       .iterations = single,
                       .reason = reason};

    result.second = choose_second(summary, result.first);
    return result;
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
    return schedule->kind == SCHEDULE_LOCAL_TILES || schedule->kind == SCHEDULE_MATRIX ||
           schedule->kind == SCHEDULE_TRANSPOSED || schedule->iterations.items > 1;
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
bool schedule_overlaps(const schedule *schedule, const summary *summary)
{
    if (!summary->has_aliases)
        return true;
    for (size_t i = 0; i < summary->accesses.count; i++)
        if (summary->accesses.items[i].op->buffer->is_aliased &&
            !access_is_in_range(&summary->accesses.items[i]))
            return false;
    return schedule->kind != SCHEDULE_TILES && schedule->kind != SCHEDULE_TRANSPOSED &&
           !summary->has_checks && !summary->has_open_loops && !summary->has_natives;
}

cell_box schedule_tiled_box(const schedule *schedule, const summary *summary)
{
    cell_box box = summary->box;

    if (schedule->aligns) {
        int run = schedule->axes[schedule->first].run;
        box.first[schedule->first] += modulo(-box.first[schedule->first], run);
        box.end[schedule->first] -= modulo(box.end[schedule->first], run);
    }
    for (int axis = 0; axis < AXIS_COUNT && !schedule_overlaps(schedule, summary); axis++)
        box.end[axis] -= modulo(box.end[axis] - box.first[axis], span_of(schedule, axis));
    return box;
}

static bool is_legal(const summary *summary, const schedule *candidate)
{
    cell_box tiled = schedule_tiled_box(candidate, summary);
    int64_t copies = candidate->iterations.copies, lanes = 1;

    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        if (tiled.end[axis] - tiled.first[axis] < span_of(candidate, axis) ||
            (summary->extent[axis] == 1 && tile_length(candidate->axes[axis]) > 1))
            return false;
        copies *= candidate->axes[axis].copies;
        lanes *= candidate->axes[axis].lanes;
    }
    int group_size = schedule_group_size(candidate);
    /* A failing work-item quits, so it would miss a barrier; a native function cannot be masked. */
    if ((summary->has_checks && schedule_has_barriers(candidate)) ||
        (summary->has_natives && copies * lanes > 1))
        return false;
    return group_size <= summary->device->max_group_size &&
           summary->private_bytes * group_size * copies * lanes <= MAX_GROUP_PRIVATE_BYTES &&
           (copies == 1 ||
            copies * greatest(candidate->unroll, 1) * (int64_t)summary->size <= MAX_WIDENED_SIZE);
}

static bool are_alike(const schedule *a, const schedule *b)
{
    return a->kind == b->kind && memcmp(a->axes, b->axes, sizeof a->axes) == 0 &&
           memcmp(a->block, b->block, sizeof a->block) == 0 &&
           memcmp(&a->iterations, &b->iterations, sizeof a->iterations) == 0 && a->chunk == b->chunk &&
           a->slots == b->slots && a->unroll == b->unroll && a->aligns == b->aligns &&
           a->bypasses_cache == b->bypasses_cache;
}

void schedule_offer(schedule_list *list, const summary *summary, schedule candidate)
{
    if (!is_legal(summary, &candidate))
        return;
    for (size_t i = 0; i < list->count; i++)
        if (are_alike(&list->items[i], &candidate))
            return;
    LIST_PUSH(summary->translation->arena, *list, candidate);
}

static void describe_tiling(text *out, const char *name, tiling cut, const char *item_name)
{
    const char *separator = " ";

    if (tile_length(cut) == 1)
        return;
    text_add(out, "; %s:", name);
    const int counts[] = {cut.items, cut.copies, cut.lanes};
    const char *const units[] = {item_name, "copies", "lanes"};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        if (counts[i] > 1) {
            text_add(out, "%s%d %s", separator, counts[i], units[i]);
            separator = " x ";
        }
    }
}

void schedule_describe(text *out, const schedule *schedule)
{
    static const char *const kinds[] = {
        [SCHEDULE_PLAIN] = "plain",          [SCHEDULE_TILES] = "tiles",
        [SCHEDULE_PANELS] = "packed panels", [SCHEDULE_LOCAL_TILES] = "local tiles",
        [SCHEDULE_MATRIX] = "matrix units",  [SCHEDULE_TRANSPOSED] = "transposed tiles",
        [SCHEDULE_SPLIT_LOOP] = "split loop"};
    static const char *const axis_names[] = {"x", "y", "z"};

    text_add(out, "%s", kinds[schedule->kind]);
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        describe_tiling(out, axis_names[axis], schedule->axes[axis],
                        schedule->has_serial_items ? "steps" : "work-items");
    describe_tiling(out, "loop", schedule->iterations, "work-items");
    if (schedule->chunk)
        text_add(out, "; %d chunks of %d iterations", schedule->slots, schedule->chunk);
    if (schedule->unroll > 1)
        text_add(out, "; unrolled by %d", schedule->unroll);
    text_add(out, "%s%s\n  because %s\n", schedule->aligns ? "; aligned vectors" : "",
             schedule->bypasses_cache ? "; non-temporal stores" : "", schedule->reason);
}
