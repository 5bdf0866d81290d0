/* Bounds on recurrences that only choose among earlier values and add bounded terms to them, as counting into
 * a local array and dynamic programming do. No value can gain more than all those terms together. */
#ifndef GPUCL_TRANSLATE_ANALYSIS_RANGES_CEILING_H
#define GPUCL_TRANSLATE_ANALYSIS_RANGES_CEILING_H

#include "translate/ir/ir.h"

/* Whether the analysis follows what is stored in a buffer, which may be NULL. */
static inline bool is_tracked(const ir_buffer *buffer)
{
    return buffer && buffer->space == IR_SPACE_PRIVATE && buffer->type == IR_WHOLE;
}

/* From the ranges that the function has, with that of what was stored on each store to a local array. Gives,
 * by id, a magnitude that a value which had no bound cannot pass, or else 0. NULL if it bounds none. */
const double *find_ceilings(const ir_function *function);

#endif
