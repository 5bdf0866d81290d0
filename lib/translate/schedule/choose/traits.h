/* Questions about a survey that the choosers for both kinds of device ask. */
#ifndef GPUCL_TRAITS_H
#define GPUCL_TRAITS_H

#include "translate/schedule/accesses.h"

/* Whether the main loop makes the same passes for all cells, and has a load that follows `axis` and is
 * shared along `across`. */
bool shares_loads(const survey *survey, int axis, int across);
bool has_turned_loads(const survey *survey, int first, int second);
/* Whether most of what the main loop loads is contiguous over its passes rather than along `axis`. */
bool reads_along_passes(const survey *survey, int axis);
bool gathers_along(const survey *survey, int axis);
/* The share of a cell's loads that its neighbour along `axis` makes too. */
double overlap_along(const survey *survey, int axis);
#define SOME_OVERLAP 0.2
#define MUCH_OVERLAP 0.5
/* How many values the main loop carries; at least 1. */
int carried_count(const survey *survey);

#endif
