#include "cluster/array/region.h"

#include <string.h>

#include "operations/operation.h"

region region_of(const array_layout *layout)
{
    region whole;

    for (int axis = 0; axis < WINDOW_AXES; axis++)
        whole.axes[axis] = (axis_range){0, axis < layout->rank ? layout->shape[axis] : 1};
    return whole;
}

int64_t region_cells(const region *box)
{
    return box->axes[0].count * box->axes[1].count * box->axes[2].count;
}

bool regions_equal(const region *a, const region *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

bool region_contains(const region *outer, const region *inner, const region *whole)
{
    for (int axis = 0; axis < WINDOW_AXES && region_cells(inner) > 0; axis++) {
        axis_range out = outer->axes[axis], in = inner->axes[axis];
        int64_t length = whole->axes[axis].count;

        if (out.count < length && range_distance(out.first, in.first, length) + in.count > out.count)
            return false;
    }
    return true;
}

bool regions_meet(const region *a, const region *b, const region *whole)
{
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        axis_range one = a->axes[axis], other = b->axes[axis];
        int64_t length = whole->axes[axis].count;

        if (range_distance(one.first, other.first, length) >= one.count &&
            range_distance(other.first, one.first, length) >= other.count)
            return false;
    }
    return region_cells(a) > 0 && region_cells(b) > 0;
}

static axis_range range_cover(axis_range a, axis_range b, int64_t length)
{
    axis_range from_a = {a.first, larger(a.count, range_distance(a.first, b.first, length) + b.count)};
    axis_range from_b = {b.first, larger(b.count, range_distance(b.first, a.first, length) + a.count)};
    axis_range shorter = from_a.count <= from_b.count ? from_a : from_b;

    return shorter.count < length ? shorter : (axis_range){0, length};
}

region region_cover(const region *a, const region *b, const region *whole)
{
    region both;

    if (region_cells(a) == 0 || region_cells(b) == 0)
        return region_cells(b) == 0 ? *a : *b;
    for (int axis = 0; axis < WINDOW_AXES; axis++)
        both.axes[axis] = range_cover(a->axes[axis], b->axes[axis], whole->axes[axis].count);
    return both;
}

axis_range range_overlap(axis_range a, axis_range b)
{
    int64_t first = larger(a.first, b.first);

    return (axis_range){first, larger(smaller(range_end(a), range_end(b)) - first, 0)};
}

region region_overlap(const region *a, const region *b)
{
    region shared;

    for (int axis = 0; axis < WINDOW_AXES; axis++)
        shared.axes[axis] = range_overlap(a->axes[axis], b->axes[axis]);
    return shared;
}

int region_unwrap(const region *box, const region *whole, region pieces[MOST_UNWRAPPED])
{
    int count = region_cells(box) > 0;

    pieces[0] = *box;
    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        int64_t beyond = range_end(box->axes[axis]) - whole->axes[axis].count;

        for (int i = 0, before = count; i < before && beyond > 0; i++, count++) {
            pieces[count] = pieces[i];
            pieces[count].axes[axis] = (axis_range){0, beyond};
            pieces[i].axes[axis].count -= beyond;
        }
    }
    return count;
}

axis_range range_round_out(axis_range range, int64_t length)
{
    int64_t first = range.first - range.first % ROW_GRAIN, wrapped = range_end(range) > length ? length : 0;
    int64_t end = wrapped + smaller(divide_up(range_end(range) - wrapped, ROW_GRAIN) * ROW_GRAIN, length);

    return end - first < length ? (axis_range){first, end - first} : (axis_range){0, length};
}

axis_range range_share(int64_t length, int64_t index, int64_t parts)
{
    int64_t each = length / parts, spare = length % parts;

    return (axis_range){index * each + smaller(index, spare), each + (index < spare)};
}
