#include "cluster/operations/axes.h"

#include <gpucl/operations.h>
#include <stdlib.h>

static const struct {
    const char *name;
    gpucl_status (*run)(const gpucl_array *array, int axis, gpucl_array **result);
} operations[] = {[OPERATION_CUMSUM] = {"cumsum", gpucl_array_cumsum},
                  [OPERATION_CUMMIN] = {"cummin", gpucl_array_cummin},
                  [OPERATION_CUMMAX] = {"cummax", gpucl_array_cummax},
                  [OPERATION_SORT] = {"sort", gpucl_array_sort},
                  [OPERATION_ARGSORT] = {"argsort", gpucl_array_argsort}};

gpucl_status along_axis(axis_operation kind, const gpucl_array *array, int axis, gpucl_array **out)
{
    return operations[kind].run(array, axis, out);
}

const char *axis_operation_name(axis_operation kind)
{
    return operations[kind].name;
}

gpucl_status along_own_lines(spread *spread, axis_operation kind, int axis)
{
    gpucl_array *made;
    gpucl_status status = along_axis(kind, spread->local, axis, &made);

    if (status == GPUCL_OK)
        spread_replace(spread, made);
    return status;
}

bool lines_are_cut(const spread *spread, int axis)
{
    for (int rank = 0; rank < rank_count_of(spread->cluster); rank++)
        if (box_elements(&spread->boxes[rank], spread->layout.rank) > 0 &&
            spread->boxes[rank].axes[axis].count < spread->layout.shape[axis])
            return true;
    return false;
}

bool lines_are_few(const spread *spread, int64_t length)
{
    box whole = box_of(&spread->layout);
    int64_t elements = box_elements(&whole, layout_user_rank(&spread->layout));

    return elements >= LEAST_WARNED_GATHER && 2 * (elements / length) <= rank_count_of(spread->cluster);
}

gpucl_status deal_lines(spread *moved, int axis)
{
    int others[MAX_RANK], count = 0;

    for (int i = 0; i < layout_user_rank(&moved->layout); i++)
        if (i != axis)
            others[count++] = i;
    return lines_are_cut(moved, axis) ? spread_deal(moved, others, count) : GPUCL_OK;
}

static int compare_wholes(const void *left, const void *right)
{
    const int64_t *a = left, *b = right;

    return (*a > *b) - (*a < *b);
}

gpucl_status begin_pieces(const spread *cut, int axis, spread *out)
{
    const int rank_count = rank_count_of(cut->cluster);
    int64_t *starts = calloc((size_t)rank_count, sizeof *starts);
    array_layout layout = cut->layout;
    size_t listed = 0, count = 0;

    if (!starts)
        return FAIL_NO_MEMORY();
    for (int rank = 0; rank < rank_count; rank++)
        if (cut->boxes[rank].axes[axis].count > 0)
            starts[listed++] = cut->boxes[rank].axes[axis].first;
    qsort(starts, listed, sizeof *starts, compare_wholes);
    for (size_t i = 0; i < listed; i++)
        if (count == 0 || starts[i] != starts[count - 1])
            starts[count++] = starts[i];

    layout.shape[axis] = (int64_t)count;
    gpucl_status status = spread_begin(cut->cluster, &layout, out);
    for (int rank = 0; rank < rank_count && status == GPUCL_OK; rank++) {
        axis_range range = cut->boxes[rank].axes[axis];
        const int64_t *start =
            range.count ? bsearch(&range.first, starts, count, sizeof *starts, compare_wholes) : NULL;

        out->boxes[rank] = cut->boxes[rank];
        out->boxes[rank].axes[axis] = start ? (axis_range){start - starts, 1} : (axis_range){0, 0};
    }
    free(starts);
    return status;
}
