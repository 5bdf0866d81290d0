/* Which boxes go from which rank to which. */
#include <stdlib.h>
#include <string.h>

#include "cluster/exchange/exchange.h"

/* Gives how many boxes of `want` lie in `have`, and lists them if there is a list. */
static size_t add_transfers(transfer between, const region *have, const region *want, const region *whole,
                            transfer *list)
{
    region pieces[MOST_UNWRAPPED];
    size_t count = 0;

    for (int i = 0, piece_count = region_unwrap(want, whole, pieces); i < piece_count; i++) {
        region box = region_overlap(&pieces[i], have);

        if (region_cells(&box) > 0 && list)
            list[count] = (transfer){between.peer, box, between.axes_apart};
        count += region_cells(&box) > 0;
    }
    return count;
}

static void list_transfers(const transport *transport, const region *have, const region *want, routes *routes)
{
    const int own = transport->rank;

    routes->send_count = routes->receive_count = 0;
    for (int peer = 0; peer < transport->rank_count; peer++) {
        transfer between = {.peer = peer};

        for (int axis = 0; axis < WINDOW_AXES; axis++)
            between.axes_apart +=
                memcmp(&have[peer].axes[axis], &have[own].axes[axis], sizeof(axis_range)) != 0;
        if (between.axes_apart > routes->axes_off)
            continue;
        routes->receive_count +=
            add_transfers(between, &have[peer], &want[own], &routes->whole,
                          routes->receives ? routes->receives + routes->receive_count : NULL);
        if (peer != own)
            routes->send_count += add_transfers(between, &have[own], &want[peer], &routes->whole,
                                                routes->sends ? routes->sends + routes->send_count : NULL);
    }
}

gpucl_status routes_create(const transport *transport, const region *whole, const region *have,
                           const region *want, int axes_off, routes *out)
{
    *out = (routes){.whole = *whole, .axes_off = axes_off};
    list_transfers(transport, have, want, out);
    out->sends = calloc(out->send_count + out->receive_count + 1, sizeof *out->sends);
    if (!out->sends)
        return FAIL_NO_MEMORY();
    out->receives = out->sends + out->send_count;
    list_transfers(transport, have, want, out);
    return GPUCL_OK;
}

void routes_destroy(routes *routes)
{
    free(routes->sends);
}
