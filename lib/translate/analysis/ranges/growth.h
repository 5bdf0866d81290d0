/* Bounds on sums: a carried value that each iteration only adds to grows by at most the iterations times the
 * term. */
#ifndef GPUCL_TRANSLATE_ANALYSIS_RANGES_GROWTH_H
#define GPUCL_TRANSLATE_ANALYSIS_RANGES_GROWTH_H

#include "translate/ir/ir.h"

typedef struct growth_finder growth_finder;

growth_finder *growth_finder_create(const ir_function *function);

/* Finds what one iteration adds to `carried`, from the ranges in its loop's body. False if it does anything
 * else.
 */
bool find_step(growth_finder *finder, const ir_op *carried, ir_range *step);

/* The values that a sum of `type` takes in up to `iterations` steps from `first`. False if they may round. */
bool sum_range(ir_range first, ir_range step, double iterations, ir_type type, ir_range *sum);

#endif
