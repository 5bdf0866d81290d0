/* Questions about a summary that the choosers for both kinds of device ask. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_CHOOSE_TRAITS_H
#define GPUCL_TRANSLATE_SCHEDULE_CHOOSE_TRAITS_H

#include "translate/schedule/accesses.h"

/* Whether the main loop makes the same iterations for all cells, and has a load that follows `axis` and is
 * shared along `across`. */
bool shares_loads(const summary *summary, int axis, int across);
bool has_transposed_loads(const summary *summary, int first, int second);
/* Whether most of what the main loop loads is contiguous over its iterations rather than along `axis`. */
bool reads_along_loop(const summary *summary, int axis);
bool gathers_along(const summary *summary, int axis);
/* The share of a cell's loads that its neighbour along `axis` makes too. */
double overlap_along(const summary *summary, int axis);
#define SOME_OVERLAP 0.2
#define MUCH_OVERLAP 0.5
/* How many values the main loop carries; at least 1. */
int carried_count(const summary *summary);

#endif
