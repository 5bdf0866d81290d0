#include "cluster/exchange/fetch.h"

#include <stdlib.h>
#include <string.h>

#include "cluster/state.h"

/* A halo may add so many cells to an axis, or as many as the block has. */
enum { LEAST_HALO_LIMIT = 4 };

static bool is_halo(const region *need, const region *block, const region *whole)
{
    region both = region_cover(block, need, whole);

    for (int axis = 0; axis < WINDOW_AXES && region_cells(block) > 0; axis++) {
        int64_t own = block->axes[axis].count, added = both.axes[axis].count - own;

        if (added >= own && added > LEAST_HALO_LIMIT)
            return false;
    }
    return true;
}

/* Returns whether any element travels. */
static bool classify(fetch *fetch, const region *blocks, const region *whole, int rank_count)
{
    bool travels = false;

    fetch->is_gather = true;
    for (int rank = 0; rank < rank_count; rank++) {
        const region *need = &fetch->needs[rank];

        travels |= !region_contains(&blocks[rank], need, whole);
        fetch->is_far |= !is_halo(need, &blocks[rank], whole);
        fetch->is_gather &= region_cells(need) == 0 || regions_equal(need, whole);
    }
    return travels;
}

static gpucl_status create(const distribution *array, const region *needs, int axes_off, fetch **out)
{
    const transport *transport = array->cluster->transport;
    size_t size = (size_t)transport->rank_count * sizeof *needs;
    fetch *made = calloc(1, sizeof *made + size);
    region *blocks = malloc(size);
    gpucl_status status = made && blocks ? GPUCL_OK : FAIL_NO_MEMORY();

    for (int rank = 0; rank < transport->rank_count && status == GPUCL_OK; rank++) {
        blocks[rank] = split_block(&array->split, &array->whole, rank);
        made->needs[rank] = needs[rank];
    }
    if (status == GPUCL_OK && classify(made, blocks, &array->whole, transport->rank_count)) {
        status = routes_create(transport, &array->whole, blocks, needs, axes_off, &made->routes);
        if (status == GPUCL_OK) {
            made->references = 1;
            made->split = array->split;
            chain_prepend(&array->cluster->fetches, &made->link);
            *out = made;
            made = NULL;
        }
    }
    free(blocks);
    free(made);
    return status;
}

gpucl_status fetch_find(const distribution *array, const region *needs, int axes_off, fetch **out)
{
    size_t size = (size_t)array->cluster->transport->rank_count * sizeof *needs;

    *out = NULL;
    CHAIN_EACH (node, &array->cluster->fetches) {
        fetch *each = CHAIN_ITEM(node, fetch);

        if (regions_equal(&each->routes.whole, &array->whole) && splits_equal(&each->split, &array->split) &&
            each->routes.axes_off == axes_off && memcmp(each->needs, needs, size) == 0) {
            each->references++;
            *out = each;
            return GPUCL_OK;
        }
    }
    return create(array, needs, axes_off, out);
}

void fetch_release(fetch *fetch)
{
    if (!fetch || --fetch->references)
        return;
    chain_remove(&fetch->link);
    routes_destroy(&fetch->routes);
    free(fetch);
}

static bool has_far_copy(const fetch *fetch, const distribution *array)
{
    const struct fetch *held = array->far_fetch;

    for (int rank = 0; held && held != fetch && rank < array->cluster->transport->rank_count; rank++)
        if (!region_contains(&held->needs[rank], &fetch->needs[rank], &array->whole))
            return false;
    return held && held->routes.axes_off >= fetch->routes.axes_off;
}

gpucl_status fetch_prepare(fetch *fetch, distribution *array)
{
    if (!fetch)
        return distribution_prepare(array);

    const region *need = &fetch->needs[array->cluster->transport->rank];
    if (!fetch->is_far)
        return distribution_widen(array, need);
    if (has_far_copy(fetch, array))
        return array->far.array ? GPUCL_OK
                                : FAIL(GPUCL_ERROR_MEMORY, "there was no memory to gather an array");
    fetch_release(array->far_fetch);
    array->far_fetch = NULL;
    holding_destroy(&array->far);
    return holding_create(array->cluster->context, &array->layout, need, &array->far);
}

holding *fetch_destination(const fetch *fetch, distribution *array)
{
    return fetch && fetch->is_far ? &array->far : &array->own;
}

bool fetch_ship(const fetch *fetch, const distribution *array, shipment *out)
{
    if (!fetch || (fetch->is_far ? array->far_fetch != NULL : array->received[0] == fetch))
        return false;
    *out = (shipment){&fetch->routes, &array->layout, array->own, fetch->is_far ? array->far : array->own,
                      fetch->is_far ? NULL : array->received};
    return true;
}

void fetch_arrived(fetch *fetch, distribution *array)
{
    int place = 0;

    fetch->references++;
    if (fetch->is_far) {
        array->far_fetch = fetch;
        return;
    }
    while (place < MOST_RECEIVED - 1 && array->received[place] != fetch)
        place++;
    fetch_release(array->received[place]);
    for (; place > 0; place--)
        array->received[place] = array->received[place - 1];
    array->received[0] = fetch;
}
