/* Chooses the way to scan or sort a split array. */
#include "cluster/operations/scan.h"
#include "cluster/operations/sort.h"
#include "cluster/operations/views.h"
#include "operations/operation.h"

static gpucl_status run_along(spread *lines, axis_operation kind, int axis, bool *has_gathered)
{
    bool is_sort = kind == OPERATION_SORT || kind == OPERATION_ARGSORT;

    if (!lines_are_cut(lines, axis))
        return along_own_lines(lines, kind, axis);
    /* One process adds float16 in float32, so a carry would lose digits. */
    if (!is_sort && (kind != OPERATION_CUMSUM || lines->layout.element != ELEMENT_F16))
        return scan_with_carries(lines, kind, axis);

    bool are_few = lines_are_few(lines, lines->layout.shape[axis]);
    if (is_sort && are_few)
        return sample_sort(lines, kind == OPERATION_ARGSORT, axis);
    *has_gathered = are_few;
    gpucl_status status = deal_lines(lines, axis);
    return status == GPUCL_OK ? along_own_lines(lines, kind, axis) : status;
}

gpucl_status gpucl_cluster_along_axis(cluster *cluster, axis_operation kind, const gpucl_array *array,
                                      int axis, gpucl_array **out, bool *has_gathered)
{
    const operation named = {.name = axis_operation_name(kind)};
    spread lines = {0};
    gpucl_status status = operation_axis(&named, &array->layout, axis, &axis);

    *has_gathered = false;
    if (status == GPUCL_OK && kind != OPERATION_CUMSUM)
        status = operation_require_order(&named, array);
    if (status == GPUCL_OK)
        status = spread_open(cluster, array, &lines);
    if (status == GPUCL_OK)
        status = run_along(&lines, kind, axis, has_gathered);
    return spread_end(&lines, status, out);
}
