/* A fetch is what every rank reads of one split array in a step, and how those elements reach it. Equal ones
 * are one object. The context's lock is held throughout, and nothing is collective. */
#ifndef GPUCL_CLUSTER_EXCHANGE_FETCH_H
#define GPUCL_CLUSTER_EXCHANGE_FETCH_H

#include "cluster/exchange/exchange.h"

struct fetch {
    chain link;
    int references;
    array_split split;
    routes routes;
    bool is_far;    /* some rank's need is no halo round its block */
    bool is_gather; /* every rank that needs any needs all */
    region needs[]; /* by rank */
};

/* Gives NULL if every rank needs only its own block. None needs an element that lies off it along more than
 * `axes_off` axes. */
gpucl_status fetch_find(const distribution *array, const region *needs, int axes_off, fetch **out);
void fetch_release(fetch *fetch);

/* Makes room for this rank's need. The fetch may be NULL. */
gpucl_status fetch_prepare(fetch *fetch, distribution *array);

/* Where that need will be. */
holding *fetch_destination(const fetch *fetch, distribution *array);

/* Whether anything may have to travel, and if so how. Call the second once it has. */
bool fetch_ship(const fetch *fetch, const distribution *array, shipment *out);
void fetch_arrived(fetch *fetch, distribution *array);

#endif
