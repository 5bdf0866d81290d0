/* Finds the loops whose iterations may be made in any order and combined afterwards. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_REDUCE_ACCUMULATORS_H
#define GPUCL_TRANSLATE_SCHEDULE_REDUCE_ACCUMULATORS_H

#include "translate/schedule/accesses.h"

/* For each carried value of `loop`, the operation that accumulates into it. NULL if the loop has a break or
 * other state, if anything but its own accumulation looks at a carried value, or if the math setting forbids
 * the reordering. */
const ir_code *find_accumulators(const summary *summary, const ir_op *loop);

#endif
