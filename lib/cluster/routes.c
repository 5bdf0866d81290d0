/* Which boxes go from which rank to which. */
#include <stdlib.h>

#include "cluster/exchange.h"

/* Gives how many boxes of `want` lie in `have`, and lists them if there is a list. */
static size_t add_transfers(int peer, const region *have, const region *want, const region *whole,
                            transfer *list)
{
    region pieces[MOST_UNWRAPPED];
    size_t count = 0;

    for (int i = 0, piece_count = region_unwrap(want, whole, pieces); i < piece_count; i++) {
        region box = region_overlap(&pieces[i], have);

        if (region_cells(&box) > 0 && list)
            list[count] = (transfer){peer, box};
        count += region_cells(&box) > 0;
    }
    return count;
}

static void list_transfers(const transport *transport, const region *have, const region *want, routes *routes)
{
    const int own = transport->rank;

    routes->send_count = routes->receive_count = 0;
    for (int peer = 0; peer < transport->rank_count; peer++) {
        routes->receive_count +=
            add_transfers(peer, &have[peer], &want[own], &routes->whole,
                          routes->receives ? routes->receives + routes->receive_count : NULL);
        if (peer != own)
            routes->send_count += add_transfers(peer, &have[own], &want[peer], &routes->whole,
                                                routes->sends ? routes->sends + routes->send_count : NULL);
    }
}

gpucl_status routes_create(const transport *transport, const region *whole, const region *have,
                           const region *want, routes *out)
{
    *out = (routes){.whole = *whole};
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
