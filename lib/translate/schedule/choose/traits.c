#include "translate/schedule/choose/traits.h"

#include <stdlib.h>

#include "translate/analysis/axes.h"
#include "translate/schedule/build.h"
#include "translate/schedule/strategies.h"

enum { MAX_COMPARED_ACCESSES = 512, SHORT_STEP = 4 };

static const double some_overlap = 0.15;

bool shares_loads(const summary *summary, int axis, int across)
{
    if (summary->extent[axis] == 1 || summary->extent[across] == 1)
        return false;
    for (size_t i = 0; i < summary->accesses.count; i++)
        if (is_shared_load(summary, &summary->accesses.items[i], axis, across))
            return true;
    return false;
}

bool has_transposed_loads(const summary *summary, int first, int second)
{
    for (size_t i = 0; i < summary->accesses.count; i++)
        if (is_transposed_load(&summary->accesses.items[i], first, second))
            return true;
    return false;
}

bool reads_along_loop(const summary *summary, int axis)
{
    for (size_t i = 0; i < summary->accesses.count; i++) {
        const memory_access *access = &summary->accesses.items[i];
        bool is_short_step = access->stride[DIMENSION_LOOP] != 0 &&
                             llabs(access->stride[DIMENSION_LOOP]) <= SHORT_STEP &&
                             !(access->gathered >> DIMENSION_LOOP & 1);

        if (subject_of(summary, access->loop) && (access->varies >> axis & 1) && is_short_step &&
            !access_is_contiguous(access, axis))
            return true;
    }
    return false;
}

bool slides_along(const summary *summary, int axis)
{
    for (size_t i = 0; i < summary->accesses.count; i++) {
        const memory_access *access = &summary->accesses.items[i];
        if (subject_of(summary, access->loop) && access_is_contiguous(access, axis) &&
            llabs(access->stride[DIMENSION_LOOP]) == 1)
            return true;
    }
    return false;
}

bool has_gathers(const summary *summary)
{
    for (size_t i = 0; i < summary->accesses.count; i++)
        if (summary->accesses.items[i].gathered >> DIMENSION_LOOP & 1)
            return true;
    return false;
}

static bool is_shared_with_neighbour(const summary *summary, const memory_access *access, int axis)
{
    if (!(access->varies >> axis & 1))
        return true;
    for (size_t i = 0; i < summary->accesses.count && i < MAX_COMPARED_ACCESSES && access->is_bounded; i++) {
        const memory_access *other = &summary->accesses.items[i];
        if (other->op->buffer == access->op->buffer && other->op->block == access->op->block &&
            other->is_bounded && other->low == access->low + (double)access->stride[axis] &&
            other->stride[axis] == access->stride[axis])
            return true;
    }
    return false;
}

/* The share of a cell's loads that its neighbour along `axis` makes too. */
static double overlap_along(const summary *summary, int axis)
{
    double shared = 0, all = 0;

    for (size_t i = 0; i < summary->accesses.count && i < MAX_COMPARED_ACCESSES; i++) {
        const memory_access *access = &summary->accesses.items[i];
        if (access->op->code != IR_LOAD || !access->varies)
            continue;
        all += access->weight;
        shared += is_shared_with_neighbour(summary, access, axis) ? access->weight : 0;
    }
    return summary->extent[axis] > 1 && all > 0 ? shared / all : 0;
}

typedef struct sharing {
    int axis;
    double shared, all;
} sharing;

static void note_sharing(ir_op *op, void *context)
{
    sharing *sharing = context;

    sharing->all += (op->varies & VARIES_CELL) != 0;
    sharing->shared += (op->varies & VARIES_CELL) && !(op->varies >> sharing->axis & 1) && op->type != IR_I64;
}

bool shares_along(const summary *summary, int axis)
{
    sharing sharing = {axis, 0, 0};

    ir_walk(summary->function->body, note_sharing, &sharing);
    return summary->extent[axis] > 1 &&
           (overlap_along(summary, axis) > some_overlap || sharing.shared > some_overlap * sharing.all);
}

int carried_count(const summary *summary)
{
    return summary->main ? (int)greatest((int64_t)summary->main->loop->result_count, 1) : 1;
}

bool unroll_subjects(schedule *schedule, int unroll)
{
    const summary *summary = schedule->summary;

    schedule->unroll = unroll;
    for (size_t i = 0; i < summary->subjects.count; i++) {
        const subject *subject = &summary->subjects.items[i];
        /* A subject under a mask has cells that must not make its iterations. */
        if (subject->is_tileable && subject->is_reached_by_all && subject->most_trips >= unroll)
            schedule->loops[i] = LOOP_UNROLLED;
    }
    return summary->main && schedule->loops[summary->main->index] == LOOP_UNROLLED;
}

/* The parts of a tuple are merged place by place, so each must have the same places. */
static bool totals_vary_alike(const ir_op *loop, uint64_t axes)
{
    ir_op *const *carried = loop->bodies[0]->carried;
    uint64_t mask = axes | varies_with_loop(loop);

    for (size_t i = 1; i < loop->result_count; i++)
        if ((carried[i]->varies ^ carried[0]->varies) & mask)
            return false;
    return true;
}

bool split_subjects(schedule *schedule, tiling iterations)
{
    const summary *summary = schedule->summary;
    uint64_t copied = 0;

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        copied |= (uint64_t)(schedule->axes[axis].copies > 1) << axis;
    schedule->iterations = iterations;
    for (size_t i = 0; i < summary->subjects.count; i++) {
        const subject *subject = &summary->subjects.items[i];
        if (subject->combiner && !(subject->loop->varies & copied) &&
            totals_vary_alike(subject->loop, copied) &&
            (subject->is_reached_by_all || (iterations.items == 1 && !copied)))
            schedule->loops[i] = LOOP_SPLIT;
    }
    return summary->main && schedule->loops[summary->main->index] == LOOP_SPLIT;
}
