#include "cluster/operations/box.h"

box box_of(const array_layout *layout)
{
    box whole = {0};

    for (int axis = 0; axis < layout->rank; axis++)
        whole.axes[axis].count = layout->shape[axis];
    return whole;
}

box box_of_block(const array_layout *layout, const array_split *split, int rank)
{
    region whole = region_of(layout), block = split_block(split, &whole, rank);
    box made = box_of(layout);

    for (int axis = 0; axis < layout->rank && axis < WINDOW_AXES; axis++)
        made.axes[axis] = block.axes[axis];
    return made;
}

box box_overlap(const box *a, const box *b, int rank)
{
    box shared = {0};

    for (int axis = 0; axis < rank; axis++)
        shared.axes[axis] = range_overlap(a->axes[axis], b->axes[axis]);
    return shared;
}

int64_t box_elements(const box *box, int rank)
{
    int64_t count = 1;

    for (int axis = 0; axis < rank; axis++)
        count *= box->axes[axis].count;
    return count;
}

int64_t box_offset(const box *box, const array_layout *layout)
{
    int64_t offset = 0;

    for (int axis = 0; axis < layout->rank; axis++)
        offset += box->axes[axis].first * layout->strides[axis];
    return offset;
}

box box_share(const array_layout *layout, const int *axes, int axis_count, int index, int count)
{
    box share = box_of(layout);
    int64_t place = index, sharers = count;

    for (int i = 0; i < axis_count; i++) {
        int64_t length = layout->shape[axes[i]];

        if (length >= sharers || length == 0 || i == axis_count - 1) {
            share.axes[axes[i]] = range_share(length, place, sharers);
            break;
        }
        sharers /= length;
        share.axes[axes[i]] =
            place / sharers < length ? (axis_range){place / sharers, 1} : (axis_range){0, 0};
        place %= sharers;
    }
    return share;
}
