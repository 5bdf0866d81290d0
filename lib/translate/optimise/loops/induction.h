/* Values that move by the same whole step in each iteration of a loop. For a rewriter with facts that is
 * about to copy the loop: starts and steps are built there, and die if nothing takes them up. */
#ifndef GPUCL_TRANSLATE_OPTIMISE_LOOPS_INDUCTION_H
#define GPUCL_TRANSLATE_OPTIMISE_LOOPS_INDUCTION_H

#include "translate/optimise/rewrite.h"

/* A new IR_WHOLE value and its range. */
typedef struct quantity {
    ir_op *value;
    ir_range range;
} quantity;

quantity quantity_of_number(ir_builder *builder, double number);
/* IR_ADD, IR_SUB, IR_MUL, IR_MIN, IR_MAX or IR_FLOOR_DIV. */
quantity quantity_binary(ir_builder *builder, ir_code code, quantity a, quantity b);

/* start + step * counter, as long as no step of the calculation rounds. The strains are the greatest share of
 * its type's exact numbers that any step uses at first, and adds in an iteration. */
typedef struct line {
    quantity start, step;
    double first_strain, strain_per_iteration;
} line;

bool find_line(rewriter *rewriter, const ir_op *loop, ir_op *value, line *found);

static inline bool line_is_exact(const line *line, double iterations)
{
    return line->first_strain + line->strain_per_iteration * iterations < 1;
}

/* What the loop's carried value `slot` is after `iterations`, which is a new IR_WHOLE value. */
ir_op *line_value(rewriter *rewriter, const ir_op *loop, size_t slot, const line *line, ir_op *iterations);

#endif
