/* Simpler spellings of whole-number arithmetic, which ranges show to be exact. For a rewriter with facts. */
#ifndef GPUCL_TRANSLATE_OPTIMISE_ARITHMETIC_H
#define GPUCL_TRANSLATE_OPTIMISE_ARITHMETIC_H

#include "translate/optimise/rewrite.h"

/* A sum with its like terms collected, or NULL if it has none. */
ir_op *collect_terms(rewriter *rewriter, ir_op *sum);

/* Whether a real or an integer is always a whole number that its type holds exactly. */
bool is_exactly_whole(facts *facts, ir_op *value);
/* Such a value as IR_WHOLE, computed with IR_WHOLE operations as far as it can be. */
ir_op *whole_twin(rewriter *rewriter, ir_op *value);

/* How many whole periods lie below the middle of `range`. */
double periods_below(ir_range range, double period);

/* Whether `op` is an IR_AND that keeps the low bits of `*value`, up to `*period`. */
bool is_low_mask(const ir_op *op, ir_op **value, double *period);

#endif
