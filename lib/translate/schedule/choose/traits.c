#include "translate/schedule/choose/traits.h"

#include "translate/schedule/build.h"
#include "translate/schedule/strategies.h"

enum { MAX_COMPARED_ACCESSES = 512 };

bool shares_loads(const summary *summary, int axis, int across)
{
    if (!summary->main_loop || fixed_trips(summary->main_loop) < 1 || summary->extent[axis] == 1 ||
        summary->extent[across] == 1)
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
    double balance = 0;

    for (size_t i = 0; i < summary->accesses.count; i++) {
        const memory_access *access = &summary->accesses.items[i];
        if (access->loop != summary->main_loop || !(access->varies >> axis & 1))
            continue;
        if (access_is_contiguous(access, axis))
            balance -= access->weight;
        else if (access_is_contiguous(access, DIMENSION_LOOP))
            balance += access->weight;
    }
    return summary->main_loop && balance > 0;
}

bool gathers_along(const summary *summary, int axis)
{
    for (size_t i = 0; i < summary->accesses.count; i++)
        if (summary->accesses.items[i].gathered >> axis & 1)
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

double overlap_along(const summary *summary, int axis)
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

int carried_count(const summary *summary)
{
    return summary->main_loop ? (int)greatest((int64_t)summary->main_loop->result_count, 1) : 1;
}
