/* What is known at one place in a function: each value's range, refined by the conditions that lead there.
 * The builder shares and hoists values, so more is often known where a value is used than where it stands.
 *
 * A walk keeps the facts in step: facts_enter on going into a block, facts_pass after each operation, and
 * facts_restore on coming out. */
#ifndef GPUCL_TRANSLATE_ANALYSIS_RANGES_FACTS_H
#define GPUCL_TRANSLATE_ANALYSIS_RANGES_FACTS_H

#include "translate/analysis/ranges/interval.h"
#include "translate/analysis/ranges/linear.h"
#include "translate/translate.h"

typedef struct facts facts;

/* Unless `rules.overflow_is_unused`, ifs, breaks, checks and trip counts teach it nothing. Nor does
 * the limit of a loop whose counter is still IR_WHOLE, if given the `sites` to tell it by. */
facts *facts_create(const ir_function *function, interval_rules rules, const failure_site *sites);

/* Sets op->range: as given, or from the operands of a calculation. */
void facts_define(facts *facts, ir_op *op, ir_range range);
void facts_calculate(facts *facts, ir_op *op);

size_t facts_mark(const facts *facts);
void facts_restore(facts *facts, size_t mark);
/* Returns the mark to restore. */
size_t facts_enter(facts *facts, const ir_block *block);
void facts_pass(facts *facts, ir_op *op);
void facts_assume(facts *facts, ir_op *condition, bool value);

ir_range facts_range(facts *facts, ir_op *value);
/* Whether `condition` is certain to have `value`. */
bool facts_prove(facts *facts, ir_op *condition, bool value);

/* For a value of type i32, i64 or IR_WHOLE. */
linear facts_form(const facts *facts, ir_op *value);
ir_range facts_bound(facts *facts, const linear *form);
/* The range of a - b in exact arithmetic, or any number if either is real or may be NaN. */
ir_range facts_difference(facts *facts, ir_op *a, ir_op *b);

static inline bool is_whole_type(ir_type type)
{
    return type == IR_WHOLE || ir_is_integer(type);
}

#endif
