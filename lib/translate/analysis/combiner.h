/* Finds the loops whose iterations may be made in any order and combined afterwards. */
#ifndef GPUCL_TRANSLATE_ANALYSIS_COMBINER_H
#define GPUCL_TRANSLATE_ANALYSIS_COMBINER_H

#include "translate/ir/combiner.h"

/* Its first parts are the loop's carried values, and each search adds one for its order. NULL if there is
 * none, and then `*why_not` ends the sentence "it cannot be split because". Needs a narrowed function. */
const combiner *find_combiner(arena *arena, const ir_function *function, const ir_op *loop, bool is_strict,
                              const char **why_not);

#endif
