#include "translate/schedule/choose/traits.h"

#include "translate/schedule/build.h"
#include "translate/schedule/strategies.h"

enum { MAX_COMPARED_ACCESSES = 512 };

bool shares_loads(const survey *survey, int axis, int across)
{
    if (!survey->main_loop || fixed_trips(survey->main_loop) < 1 || survey->extent[axis] == 1 ||
        survey->extent[across] == 1)
        return false;
    for (size_t i = 0; i < survey->accesses.count; i++)
        if (is_shared_load(survey, &survey->accesses.items[i], axis, across))
            return true;
    return false;
}

bool has_turned_loads(const survey *survey, int first, int second)
{
    for (size_t i = 0; i < survey->accesses.count; i++)
        if (is_turned_load(&survey->accesses.items[i], first, second))
            return true;
    return false;
}

bool reads_along_passes(const survey *survey, int axis)
{
    double balance = 0;

    for (size_t i = 0; i < survey->accesses.count; i++) {
        const memory_access *access = &survey->accesses.items[i];
        if (access->loop != survey->main_loop || !(access->varies >> axis & 1))
            continue;
        if (access_is_contiguous(access, axis))
            balance -= access->weight;
        else if (access_is_contiguous(access, DIMENSION_LOOP))
            balance += access->weight;
    }
    return survey->main_loop && balance > 0;
}

bool gathers_along(const survey *survey, int axis)
{
    for (size_t i = 0; i < survey->accesses.count; i++)
        if (survey->accesses.items[i].gathered >> axis & 1)
            return true;
    return false;
}

static bool is_shared_with_neighbour(const survey *survey, const memory_access *access, int axis)
{
    if (!(access->varies >> axis & 1))
        return true;
    for (size_t i = 0; i < survey->accesses.count && i < MAX_COMPARED_ACCESSES && access->is_bounded; i++) {
        const memory_access *other = &survey->accesses.items[i];
        if (other->op->buffer == access->op->buffer && other->op->block == access->op->block &&
            other->is_bounded && other->low == access->low + (double)access->stride[axis] &&
            other->stride[axis] == access->stride[axis])
            return true;
    }
    return false;
}

double overlap_along(const survey *survey, int axis)
{
    double shared = 0, all = 0;

    for (size_t i = 0; i < survey->accesses.count && i < MAX_COMPARED_ACCESSES; i++) {
        const memory_access *access = &survey->accesses.items[i];
        if (access->op->code != IR_LOAD || !access->varies)
            continue;
        all += access->weight;
        shared += is_shared_with_neighbour(survey, access, axis) ? access->weight : 0;
    }
    return survey->extent[axis] > 1 && all > 0 ? shared / all : 0;
}

int carried_count(const survey *survey)
{
    return survey->main_loop ? (int)greatest((int64_t)survey->main_loop->result_count, 1) : 1;
}
