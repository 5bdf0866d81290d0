#include "cluster/operations/shapes.h"

#include <gpucl/operations.h>

static const int in_order[] = {0, 1, 2, 3, 4, 5, 6, 7};
_Static_assert(sizeof in_order / sizeof *in_order == MAX_RANK, "every axis is listed");

static gpucl_status begin_in_shape(const spread *old, const int64_t *shape, int rank, spread *out)
{
    array_layout layout;
    gpucl_status status = layout_from_caller(layout_type(&old->layout), shape, (size_t)rank, NULL, &layout);

    return status == GPUCL_OK ? spread_begin(old->cluster, &layout, out) : status;
}

/* Begins a spread on one axis with the same runs as `shaped`, which has been cut in the order of its axes. */
static gpucl_status begin_flat(const spread *shaped, spread *out)
{
    const int rank = layout_user_rank(&shaped->layout), parts = type_parts(layout_type(&shaped->layout));
    box whole = box_of(&shaped->layout);
    gpucl_status status = begin_in_shape(shaped, &(int64_t){box_elements(&whole, rank)}, 1, out);

    for (int i = 0; i < rank_count_of(shaped->cluster) && status == GPUCL_OK; i++) {
        const box *run = &shaped->boxes[i];

        out->boxes[i].axes[0] =
            (axis_range){box_offset(run, &shaped->layout) / parts, box_elements(run, rank)};
    }
    return status;
}

/* `to` has the same runs. It is left with what `spread` had. */
static gpucl_status take_shape(spread *spread, struct spread *to)
{
    struct spread old = *spread;
    array_layout layout = spread_local_layout(to);

    *spread = *to;
    *to = old;
    return gpucl_array_reshape(old.local, layout.shape, (size_t)layout_user_rank(&layout), &spread->local);
}

gpucl_status spread_flatten(spread *moved)
{
    spread flat = {0};
    gpucl_status status = spread_deal(moved, in_order, layout_user_rank(&moved->layout));

    if (status == GPUCL_OK)
        status = begin_flat(moved, &flat);
    if (status == GPUCL_OK)
        status = take_shape(moved, &flat);
    spread_destroy(&flat);
    return status;
}

gpucl_status spread_reshape(spread *moved, const int64_t *shape, int rank)
{
    spread shaped = {0}, flat = {0};
    gpucl_status status = spread_flatten(moved);

    if (status == GPUCL_OK)
        status = begin_in_shape(moved, shape, rank, &shaped);
    if (status == GPUCL_OK) {
        spread_cut(&shaped, in_order, rank);
        status = begin_flat(&shaped, &flat);
    }
    if (status == GPUCL_OK)
        status = spread_move(moved, &flat);
    if (status == GPUCL_OK)
        status = take_shape(moved, &shaped);
    spread_destroy(&shaped);
    return status;
}

gpucl_status spread_transpose(spread *spread, const int *axes)
{
    const array_layout old = spread->layout;
    const int rank = layout_user_rank(&old);
    gpucl_array *view;
    gpucl_status status = gpucl_array_transpose(spread->local, axes, (size_t)rank, &view);

    if (status != GPUCL_OK)
        return status;
    spread_replace(spread, view);
    for (int axis = 0; axis < rank; axis++)
        spread->layout.shape[axis] = old.shape[axes[axis]];
    layout_make_row_major(&spread->layout);
    for (int i = 0; i < rank_count_of(spread->cluster); i++) {
        const box before = spread->boxes[i];

        for (int axis = 0; axis < rank; axis++)
            spread->boxes[i].axes[axis] = before.axes[axes[axis]];
    }
    return GPUCL_OK;
}
