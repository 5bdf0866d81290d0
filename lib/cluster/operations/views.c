#include "cluster/operations/views.h"

#include <stdlib.h>

#include "cluster/operations/operations.h"
#include "cluster/operations/shapes.h"
#include "operations/checks.h"

/* A view each of whose axes steps along a different one of its base's. A block then holds a box of it. */
typedef struct stepping {
    int64_t start[MAX_RANK], step[MAX_RANK]; /* by the base's axis */
    int axis[MAX_RANK];                      /* the view's that steps along it, if the step is not 0 */
} stepping;

static bool find_stepping(const gpucl_array *view, const array_layout *base, stepping *out)
{
    *out = (stepping){0};
    for (int along = 0; along < base->rank; along++)
        out->start[along] = view->offset / base->strides[along] % base->shape[along];
    for (int axis = 0; axis < view->layout.rank; axis++) {
        int64_t stride = view->layout.strides[axis], last = view->layout.shape[axis] - 1;
        int along = 0;

        if (last == 0)
            continue;
        while (along < base->rank && (base->shape[along] == 1 || stride % base->strides[along]))
            along++;
        if (along == base->rank || stride == 0 || out->step[along])
            return false;
        out->axis[along] = axis;
        out->step[along] = stride / base->strides[along];

        int64_t end = out->start[along] + last * out->step[along];
        if (end < 0 || end >= base->shape[along])
            return false;
    }
    return true;
}

/* Which of `count` positions from `start` lie in the range. */
static axis_range steps_within(int64_t start, int64_t step, int64_t count, axis_range range)
{
    int64_t near = step > 0 ? range.first - start : start - (range_end(range) - 1);
    int64_t first = smaller(count, divide_up(larger(near, 0), llabs(step)));
    int64_t end = smaller(count, divide_up(larger(near + range.count, 0), llabs(step)));

    return (axis_range){first, end - first};
}

static box box_in_block(const stepping *steps, const array_layout *view, const box *block, int base_rank)
{
    box part = box_of(view);
    bool is_elsewhere = false;

    for (int along = 0; along < base_rank; along++) {
        axis_range *range = &part.axes[steps->axis[along]];

        if (steps->step[along])
            *range = steps_within(steps->start[along], steps->step[along], range->count, block->axes[along]);
        else
            is_elsewhere |= steps_within(steps->start[along], 1, 1, block->axes[along]).count == 0;
    }
    part.axes[0].count *= !is_elsewhere;
    return part;
}

/* `layout` has the strides, and gets the shape of this rank's box. */
static gpucl_status share_local(const gpucl_array *memory, int64_t offset, array_layout layout, spread *out)
{
    for (int axis = 0; axis < layout.rank; axis++)
        layout.shape[axis] = own_box(out)->axes[axis].count;
    context_lock(memory->context);
    return context_leave(memory->context, array_share(memory, offset, &layout, &out->local));
}

static gpucl_status pick_from_blocks(const spread *base, const stepping *steps, spread *out)
{
    array_layout layout = out->layout;
    int64_t offset = 0;

    for (int rank = 0; rank < rank_count_of(base->cluster); rank++)
        out->boxes[rank] = box_in_block(steps, &layout, &base->boxes[rank], base->layout.rank);
    for (int along = 0; along < base->layout.rank; along++) {
        int64_t stride = base->local->layout.strides[along], step = steps->step[along];

        offset += stride * (steps->start[along] + step * own_box(out)->axes[steps->axis[along]].first -
                            own_box(base)->axes[along].first);
        if (step)
            layout.strides[steps->axis[along]] = stride * step;
    }
    return share_local(base->local, offset, layout, out);
}

/* The base's elements, in row-major order, that a box of the view spans. */
static axis_range span_of(const gpucl_array *view, const box *part, int parts)
{
    array_layout layout = view->layout;

    for (int axis = 0; axis < layout.rank; axis++)
        layout.shape[axis] = part->axes[axis].count;
    element_range range = layout_range(&layout);
    int64_t origin = view->offset + box_offset(part, &layout), first = (origin + range.low) / parts;

    return range.low == range.end ? (axis_range){0, 0}
                                  : (axis_range){first, divide_up(origin + range.end, parts) - first};
}

/* For any strides. Cutting the longest ones first keeps each rank's span short. */
static gpucl_status pick_from_spans(spread *base, const gpucl_array *view, spread *out)
{
    const int rank = layout_user_rank(&view->layout), count = rank_count_of(base->cluster);
    const int parts = type_parts(layout_type(&base->layout));
    int axes[MAX_RANK];
    spread spans;

    for (int axis = 0; axis < rank; axis++) {
        int at = axis;

        for (; at > 0 && llabs(view->layout.strides[axes[at - 1]]) < llabs(view->layout.strides[axis]); at--)
            axes[at] = axes[at - 1];
        axes[at] = axis;
    }
    gpucl_status status = spread_flatten(base);
    if (status == GPUCL_OK)
        status = spread_begin(base->cluster, &base->layout, &spans);
    if (status != GPUCL_OK)
        return status;
    spread_cut(out, axes, rank);
    for (int i = 0; i < count; i++)
        spans.boxes[i].axes[0] = span_of(view, &out->boxes[i], parts);
    status = spread_move(base, &spans);
    if (status != GPUCL_OK)
        return status;

    /* If nothing had to move, the run may lie in memory with gaps. */
    array_layout layout = view->layout;
    int64_t gap = base->local->layout.strides[0] / parts;
    int64_t first = view->offset + box_offset(own_box(out), &layout) - own_box(base)->axes[0].first * parts;
    for (int axis = 0; axis < rank; axis++)
        layout.strides[axis] *= gap;
    return share_local(base->local, first / parts * parts * gap + first % parts, layout, out);
}

static gpucl_status open_ordinary(const gpucl_array *array, spread *out)
{
    operation op;
    gpucl_array *made = NULL;
    gpucl_status status = operation_begin(&op, "exchange", array, &out->local);

    if (status != GPUCL_OK)
        return status;
    status = operation_read(&op, array);
    if (status == GPUCL_OK)
        status = operation_view(&op, array, 0, &array->layout, &made);
    return operation_end(&op, status, made);
}

/* The blocks of all that an array is a view of, if it is split. */
static gpucl_status open_blocks(cluster *cluster, const gpucl_array *array, bool is_written, spread *out)
{
    const distribution *split = distribution_of(array);
    gpucl_status status = spread_begin(cluster, split ? &split->layout : &array->layout, out);

    if (status != GPUCL_OK)
        return status;
    for (int rank = 0; rank < rank_count_of(cluster) && split; rank++)
        out->boxes[rank] = box_of_block(&split->layout, &split->split, rank);
    return split ? gpucl_cluster_view_block((gpucl_array *)array, is_written, &out->local)
                 : open_ordinary(array, out);
}

/* The view has an axis and an element. */
static gpucl_status open_split(const gpucl_array *view, spread *out)
{
    stepping steps;
    spread base;
    gpucl_status status = open_blocks(out->cluster, view, false, &base);

    if (status == GPUCL_OK)
        status = find_stepping(view, &base.layout, &steps) ? pick_from_blocks(&base, &steps, out)
                                                           : pick_from_spans(&base, view, out);
    spread_destroy(&base);
    return status;
}

/* With no axis there is no empty box, so every rank gets the element. */
static gpucl_status open_element(const gpucl_array *view, spread *out)
{
    gpucl_array line = *view;
    spread found = {0};
    gpucl_status status =
        layout_from_caller(layout_type(&view->layout), &(int64_t){1}, 1, NULL, &line.layout);

    if (status == GPUCL_OK)
        status = spread_begin(out->cluster, &line.layout, &found);
    if (status == GPUCL_OK)
        status = open_split(&line, &found);
    if (status == GPUCL_OK)
        status = spread_gather(&found, -1);
    if (status == GPUCL_OK)
        status = share_local(found.local, 0, out->layout, out);
    spread_destroy(&found);
    return status;
}

gpucl_status spread_open(cluster *cluster, const gpucl_array *array, spread *out)
{
    gpucl_status status = check_ranks(cluster);

    if (status == GPUCL_OK)
        status = spread_begin(cluster, &array->layout, out);
    if (status != GPUCL_OK)
        return status;
    if (!distribution_of(array))
        return open_ordinary(array, out);
    if (layout_bytes(&array->layout) == 0)
        return spread_allocate(out);
    return layout_user_rank(&array->layout) ? open_split(array, out) : open_element(array, out);
}

gpucl_status gpucl_cluster_copy(cluster *cluster, const gpucl_array *array, gpucl_array **out)
{
    spread copy = {0};

    return spread_end(&copy, spread_open(cluster, array, &copy), out);
}

gpucl_status gpucl_cluster_copy_into(cluster *cluster, gpucl_array *to, const gpucl_array *from)
{
    spread source = {0}, target = {0};
    gpucl_status status = check_copy(to, from);

    if (status == GPUCL_OK)
        status = spread_open(cluster, from, &source);
    if (status == GPUCL_OK)
        status = open_blocks(cluster, to, true, &target);
    if (status == GPUCL_OK && to->storage != from->storage)
        status = spread_copy(&source, &target);
    spread_destroy(&source);
    spread_destroy(&target);
    return status;
}

gpucl_status gpucl_cluster_read(cluster *cluster, const gpucl_array *array, int root, void *out)
{
    spread all = {0};
    gpucl_status status = GPUCL_OK;

    if (distribution_of(array)) {
        status = spread_open(cluster, array, &all);
        if (status == GPUCL_OK && layout_user_rank(&array->layout))
            status = spread_gather(&all, root);
        array = all.local;
    }
    if (status == GPUCL_OK)
        status = check_ranks(cluster);
    if (status == GPUCL_OK && (root < 0 || root == own_rank_of(cluster)))
        status = gpucl_array_read(array, out, gpucl_array_size(array));
    spread_destroy(&all);
    return status;
}

gpucl_status gpucl_cluster_reshape(cluster *cluster, const gpucl_array *array, const int64_t *shape,
                                   size_t rank, gpucl_array **out)
{
    array_layout layout;
    spread moved = {0};
    gpucl_status status = resolve_shape(&array->layout, shape, rank, &layout);

    if (status == GPUCL_OK)
        status = spread_open(cluster, array, &moved);
    if (status == GPUCL_OK)
        status = spread_reshape(&moved, layout.shape, layout_user_rank(&layout));
    return spread_end(&moved, status, out);
}
