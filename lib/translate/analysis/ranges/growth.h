/* Bounds on sums: a carried value that each pass only adds to grows by at most the passes times the term. */
#ifndef GPUCL_GROWTH_H
#define GPUCL_GROWTH_H

#include "translate/ir/ir.h"

typedef struct growth_finder growth_finder;

growth_finder *growth_finder_create(const ir_function *function);

/* Finds what one pass adds to `carried`, from the ranges in its loop's body. False if it does anything else.
 */
bool find_step(growth_finder *finder, const ir_op *carried, ir_range *step);

/* The values that a sum of `type` takes in up to `passes` steps from `first`. False if they may round. */
bool sum_range(ir_range first, ir_range step, double passes, ir_type type, ir_range *sum);

#endif
