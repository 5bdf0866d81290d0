#include "cluster/operations/scan.h"

#include <gpucl/operations.h>

/* A scan along an axis of length 1 gives a copy in the result's type. */
static gpucl_status convert_locally(spread *scanned, axis_operation kind)
{
    array_layout layout = spread_local_layout(scanned);
    const int rank = layout_user_rank(&layout);
    gpucl_array *row = NULL, *converted = NULL, *made;
    gpucl_status status =
        gpucl_array_reshape(scanned->local, (int64_t[]){1, box_elements(own_box(scanned), rank)}, 2, &row);

    if (status == GPUCL_OK)
        status = along_axis(kind, row, 0, &converted);
    if (status == GPUCL_OK)
        status = gpucl_array_reshape(converted, layout.shape, (size_t)rank, &made);
    if (status == GPUCL_OK)
        spread_replace(scanned, made);
    gpucl_array_release(row);
    gpucl_array_release(converted);
    return status;
}

static gpucl_status total_own_piece(const spread *scanned, axis_operation kind, int axis, spread *totals)
{
    const int64_t length = own_box(scanned)->axes[axis].count;
    gpucl_array *running = NULL;
    gpucl_status status = spread_allocate(totals);

    if (status == GPUCL_OK && length > 0)
        status = along_axis(kind, scanned->local, axis, &running);
    if (status == GPUCL_OK && length > 0) {
        gpucl_array last = view_along(running, axis, (axis_range){length - 1, 1});

        status = gpucl_array_copy(totals->local, &last);
    }
    gpucl_array_release(running);
    return status;
}

/* Gives each rank the total of the pieces before its own. The first has an empty box. */
static gpucl_status find_carries(const spread *scanned, axis_operation kind, int axis, spread *totals)
{
    spread before = {0};
    gpucl_status status = begin_pieces(scanned, axis, totals);

    if (status == GPUCL_OK)
        status = total_own_piece(scanned, kind, axis, totals);
    if (status == GPUCL_OK)
        status = deal_lines(totals, axis);
    if (status == GPUCL_OK)
        status = along_own_lines(totals, kind, axis);
    if (status == GPUCL_OK)
        status = begin_pieces(scanned, axis, &before);
    if (status != GPUCL_OK)
        return status;
    for (int rank = 0; rank < rank_count_of(scanned->cluster); rank++) {
        axis_range *piece = &before.boxes[rank].axes[axis];

        *piece = piece->first > 0 ? (axis_range){piece->first - 1, 1} : (axis_range){0, 0};
    }
    return spread_move(totals, &before);
}

/* Combines the carries with the first element of each line, by a scan of the two. */
static gpucl_status carry_in(const gpucl_array *lines, const gpucl_array *carries, axis_operation kind,
                             int axis)
{
    const axis_range first = {0, 1}, second = {1, 1};
    array_layout layout = lines->layout;
    gpucl_array *pairs, *combined = NULL;

    layout.shape[axis] = 2;
    gpucl_status status = gpucl_array_create(lines->context, layout_type(&layout), layout.shape,
                                             gpucl_array_rank(lines), &pairs);
    if (status != GPUCL_OK)
        return status;

    gpucl_array heads = view_along(lines, axis, first);
    gpucl_array left = view_along(pairs, axis, first), right = view_along(pairs, axis, second);
    status = gpucl_array_copy(&left, carries);
    if (status == GPUCL_OK)
        status = gpucl_array_copy(&right, &heads);
    if (status == GPUCL_OK)
        status = along_axis(kind, pairs, axis, &combined);
    if (status == GPUCL_OK) {
        right = view_along(combined, axis, second);
        status = gpucl_array_copy(&heads, &right);
    }
    gpucl_array_release(pairs);
    gpucl_array_release(combined);
    return status;
}

gpucl_status scan_with_carries(spread *scanned, axis_operation kind, int axis)
{
    spread carries = {0};
    gpucl_status status = convert_locally(scanned, kind);

    if (status == GPUCL_OK)
        status = find_carries(scanned, kind, axis, &carries);
    if (status == GPUCL_OK && own_box(&carries)->axes[axis].count > 0)
        status = carry_in(scanned->local, carries.local, kind, axis);
    spread_destroy(&carries);
    return status == GPUCL_OK ? along_own_lines(scanned, kind, axis) : status;
}
