#include "cluster/array/distribution.h"

#include <stdlib.h>

#include "cluster/exchange/fetch.h"
#include "cluster/state.h"
#include "translate/fusion/grid.h"

bool is_split_view(const gpucl_array *array)
{
    const distribution *split = distribution_of(array);

    return split && (array->offset != 0 || !layouts_equal(&array->layout, &split->layout));
}

gpucl_status distribution_promise(cluster *cluster, const array_layout *layout, const array_split *split,
                                  gpucl_array **out)
{
    if (!is_split(split))
        return array_promise(cluster->context, layout, out);

    distribution *made = calloc(1, sizeof *made);
    gpucl_status status = made ? array_promise_split(cluster->context, layout, made, out) : FAIL_NO_MEMORY();
    if (status != GPUCL_OK) {
        free(made);
        return status;
    }
    made->cluster = cluster;
    made->layout = (*out)->layout;
    made->whole = region_of(&made->layout);
    made->block = split_block(split, &made->whole, cluster->transport->rank);
    made->split = *split;
    chain_append(&cluster->distributions, &made->link);
    return GPUCL_OK;
}

gpucl_status holding_create(gpucl_context *context, const array_layout *whole, const region *window,
                            holding *out)
{
    array_layout layout = *whole;
    gpucl_array *array = NULL;

    for (int axis = 0; axis < window_rank(whole); axis++)
        if (axis < layout_user_rank(whole))
            layout.shape[axis] = window->axes[axis].count;
    gpucl_status status = array_promise(context, &layout, &array);
    if (status == GPUCL_OK)
        status = array_prepare(array, true);
    if (status != GPUCL_OK) {
        array_destroy(array);
        return status;
    }
    *out = (holding){array, *window};
    return GPUCL_OK;
}

void holding_destroy(holding *holding)
{
    array_destroy(holding->array);
    holding->array = NULL;
}

gpucl_array holding_view(const holding *holding, const region *box, const region *whole)
{
    gpucl_array view = *holding->array;

    for (int axis = 0; axis < window_rank(&view.layout); axis++) {
        view.layout.shape[axis] = box->axes[axis].count;
        if (region_cells(box) > 0)
            view.offset +=
                view.layout.strides[axis] * range_distance(holding->window.axes[axis].first,
                                                           box->axes[axis].first, whole->axes[axis].count);
    }
    view.layout.alignment = alignment_of_bytes((uintptr_t)view.offset * element_size(view.layout.element) |
                                               (uintptr_t)view.storage->alignment);
    view.fills_storage = false;
    return view;
}

static region *find_hint(const distribution *array)
{
    cluster *cluster = array->cluster;

    for (size_t i = 0; i < cluster->hint_count && i < MOST_WINDOW_HINTS; i++)
        if (regions_equal(&cluster->hints[i].whole, &array->whole) &&
            splits_equal(&cluster->hints[i].split, &array->split))
            return &cluster->hints[i].window;

    struct window_hint *made = &cluster->hints[cluster->hint_count++ % MOST_WINDOW_HINTS];
    *made = (struct window_hint){array->whole, array->block, array->split};
    return &made->window;
}

gpucl_status distribution_prepare(distribution *array)
{
    return array->own.array
               ? GPUCL_OK
               : holding_create(array->cluster->context, &array->layout, find_hint(array), &array->own);
}

static gpucl_status copy_window(const holding *to, const holding *from, const region *whole)
{
    region pieces[MOST_UNWRAPPED];
    gpucl_status status = GPUCL_OK;

    for (int i = region_unwrap(&from->window, whole, pieces); i-- > 0 && status == GPUCL_OK;) {
        gpucl_array target = holding_view(to, &pieces[i], whole),
                    source = holding_view(from, &pieces[i], whole);

        status = copy_elements(&target, &source);
    }
    return status;
}

static void round_out_rows(const distribution *array, region *window)
{
    gridding axes = grid_of_layout(&array->layout);

    for (int i = 0; i < WINDOW_AXES && i < array->layout.rank && region_cells(window) > 0; i++)
        if (axes.axis[i] == AXIS_X)
            window->axes[i] = range_round_out(window->axes[i], array->whole.axes[i].count);
}

gpucl_status distribution_widen(distribution *array, const region *halo)
{
    holding wider;

    if (array->own.array && region_contains(&array->own.window, halo, &array->whole))
        return GPUCL_OK;
    region *hint = find_hint(array);
    *hint = region_cover(hint, halo, &array->whole);
    round_out_rows(array, hint);
    if (!array->own.array)
        return distribution_prepare(array);

    *hint = region_cover(hint, &array->own.window, &array->whole);
    gpucl_status status = holding_create(array->cluster->context, &array->layout, hint, &wider);
    if (status != GPUCL_OK)
        return status;
    status = copy_window(&wider, &array->own, &array->whole);
    holding_destroy(status == GPUCL_OK ? &array->own : &wider);
    if (status == GPUCL_OK)
        array->own = wider;
    return status;
}

void distribution_forget_copies(distribution *array)
{
    for (int i = 0; i < MOST_RECEIVED; i++) {
        fetch_release(array->received[i]);
        array->received[i] = NULL;
    }
    fetch_release(array->far_fetch);
    array->far_fetch = NULL;
    holding_destroy(&array->far);
}

void distribution_vacate(distribution *array)
{
    distribution_forget_copies(array);
    holding_destroy(&array->own);
}

void distribution_destroy(distribution *array)
{
    distribution_vacate(array);
    chain_remove(&array->link);
    free(array);
}
