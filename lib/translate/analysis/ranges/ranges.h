/* Range analysis: the values that each operation of a sweep's function can have. */
#ifndef GPUCL_TRANSLATE_ANALYSIS_RANGES_RANGES_H
#define GPUCL_TRANSLATE_ANALYSIS_RANGES_RANGES_H

#include "translate/analysis/ranges/facts.h"
#include "translate/analysis/sweep.h"

/* Sets every `range`, and gives the facts at the top of the function. */
facts *find_ranges(const sweep *sweep);
/* Also relies on the default limit of loops, so no loop may be counted, and lose that limit, afterwards. */
facts *find_ranges_within_limits(const sweep *sweep);
/* Sets ranges that would hold even if every operation ran, whatever the conditions around it. */
void find_unconditional_ranges(const sweep *sweep);

#endif
