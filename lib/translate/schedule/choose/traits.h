/* Questions about a summary, and steps in making a schedule, that the choosers for both kinds of device
 * share. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_CHOOSE_TRAITS_H
#define GPUCL_TRANSLATE_SCHEDULE_CHOOSE_TRAITS_H

#include "translate/schedule/schedule.h"

enum { LONGEST_COVERED_AXIS = 8 };

/* Whether a tileable loop has a load that follows `axis` and is shared along `across`. */
bool shares_loads(const summary *summary, int axis, int across);
bool has_transposed_loads(const summary *summary, int first, int second);
/* Whether some load of a subject is contiguous over its iterations, and not along `axis`. */
bool reads_along_loop(const summary *summary, int axis);
/* Whether some load of a subject gives a cell what its neighbour along `axis` gets an iteration later. */
bool slides_along(const summary *summary, int axis);
bool has_gathers(const summary *summary);
/* Whether neighbours along `axis` share enough loads or arithmetic to be worth holding together. */
bool shares_along(const summary *summary, int axis);
/* How many values the main loop carries; at least 1. */
int carried_count(const summary *summary);

/* Each gives its treatment to every subject that can take it, and says whether the main loop is among them.
 */
bool unroll_subjects(schedule *schedule, int unroll);
bool split_subjects(schedule *schedule, tiling iterations);

#endif
