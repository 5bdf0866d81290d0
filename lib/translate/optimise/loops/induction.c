#include "translate/optimise/loops/induction.h"

#include "translate/optimise/arithmetic.h"

enum { MAX_DEPTH = 6, MOST_INCREMENTS = 16 };

quantity quantity_of_number(ir_builder *builder, double number)
{
    return (quantity){ir_const(builder, IR_WHOLE, number), range_of_number(number)};
}

quantity quantity_binary(ir_builder *builder, ir_code code, quantity a, quantity b)
{
    ir_op model = {.code = code, .type = IR_WHOLE, .arg_count = 2, .args = (ir_op *[]){a.value, b.value}};
    ir_range range = range_of_calculation(&model, (ir_range[]){a.range, b.range}, &(interval_rules){0});

    if (code == IR_MUL && range_is_point(range) && (ir_is_const(a.value, 0) || ir_is_const(b.value, 0)))
        return quantity_of_number(builder, 0);
    return (quantity){ir_add(builder, &model), range};
}

/* A value that may be fractional gets an infinite strain, so its line is never taken to be exact. */
static quantity quantity_of(rewriter *rewriter, ir_op *value)
{
    bool is_whole = value->type == IR_WHOLE || is_exactly_whole(rewriter->facts, value);
    ir_op *whole = is_whole ? whole_twin(rewriter, value)
                            : ir_convert(rewriter->builder, IR_WHOLE, copy_of(rewriter, value));

    return (quantity){whole, facts_range(rewriter->facts, value)};
}

static double strain_of(ir_range range, ir_type type)
{
    if (range.may_be_nan || range.may_be_fractional)
        return INFINITY;
    return range_magnitude(range) / (type == IR_F32 ? EXACT_F32 : EXACT_F64);
}

static bool is_outside(const ir_op *loop, const ir_op *value)
{
    return value->block != loop->bodies[0];
}

/* Follows the yield back to the carried value, through additions of what the loop does not change. */
static bool find_carried_line(rewriter *rewriter, const ir_op *loop, const ir_op *carried, line *found)
{
    const ir_op *value = loop->bodies[0]->yields[carried->integer];

    found->start = quantity_of(rewriter, loop->args[carried->integer]);
    found->step = quantity_of_number(rewriter->builder, 0);
    found->first_strain = strain_of(found->start.range, carried->type);
    for (int i = 0; value != carried; i++) {
        if (i == MOST_INCREMENTS || (value->code != IR_ADD && value->code != IR_SUB))
            return false;
        size_t fixed = value->code == IR_SUB || is_outside(loop, value->args[1]);
        if (!is_outside(loop, value->args[fixed]))
            return false;
        quantity added = quantity_of(rewriter, value->args[fixed]);
        found->step = quantity_binary(rewriter->builder, value->code, found->step, added);
        found->first_strain += strain_of(added.range, carried->type);
        value = value->args[1 - fixed];
    }
    found->strain_per_iteration = strain_of(found->step.range, carried->type);
    return !ir_is_const(found->step.value, 0);
}

static bool line_of(rewriter *rewriter, const ir_op *loop, ir_op *value, int depth, line *found);

static bool combine_lines(rewriter *rewriter, const ir_op *loop, const ir_op *op, int depth, line *found)
{
    ir_builder *builder = rewriter->builder;
    bool swaps = op->code == IR_MUL && is_outside(loop, op->args[0]);
    line other;

    if ((op->code == IR_MUL && !is_outside(loop, op->args[!swaps])) ||
        !line_of(rewriter, loop, op->args[swaps], depth, found) ||
        !line_of(rewriter, loop, op->args[!swaps], depth, &other))
        return false;
    found->start = quantity_binary(builder, op->code, found->start, other.start);
    found->step =
        quantity_binary(builder, op->code, found->step, op->code == IR_MUL ? other.start : other.step);
    found->first_strain = fmax(found->first_strain, other.first_strain);
    found->strain_per_iteration = fmax(found->strain_per_iteration, other.strain_per_iteration);
    return true;
}

static bool line_of(rewriter *rewriter, const ir_op *loop, ir_op *value, int depth, line *found)
{
    ir_builder *builder = rewriter->builder;
    bool is_line;

    if (depth == MAX_DEPTH || (value->type != IR_WHOLE && !ir_is_float(value->type)))
        return false;
    if (is_outside(loop, value) || value->code == IR_COUNTER) {
        bool counts = !is_outside(loop, value);
        *found = (line){.start = counts ? quantity_of_number(builder, 0) : quantity_of(rewriter, value),
                        .step = quantity_of_number(builder, counts)};
        is_line = true;
    } else if (value->code == IR_CARRIED) {
        is_line = find_carried_line(rewriter, loop, value, found);
    } else if (value->code == IR_CONVERT) {
        is_line = line_of(rewriter, loop, value->args[0], depth + 1, found);
    } else {
        is_line = (value->code == IR_ADD || value->code == IR_SUB || value->code == IR_MUL) &&
                  combine_lines(rewriter, loop, value, depth + 1, found);
    }
    if (is_line) {
        found->first_strain = fmax(found->first_strain, strain_of(found->start.range, value->type));
        found->strain_per_iteration =
            fmax(found->strain_per_iteration, strain_of(found->step.range, value->type));
    }
    return is_line;
}

bool find_line(rewriter *rewriter, const ir_op *loop, ir_op *value, line *found)
{
    return line_of(rewriter, loop, value, 0, found);
}

ir_op *line_value(rewriter *rewriter, const ir_op *loop, size_t slot, const line *line, ir_op *iterations)
{
    ir_builder *builder = rewriter->builder;
    ir_op *first = copy_of(rewriter, loop->args[slot]), *step = line->step.value;

    if (first->type == IR_WHOLE && line->step.range.high >= 0)
        return ir_binary(builder, IR_ADD, first, ir_binary(builder, IR_MUL, iterations, step));
    /* Subtracting keeps a first value of -0. */
    ir_op *back = ir_binary(builder, IR_MUL, iterations, ir_unary(builder, IR_NEG, IR_WHOLE, step));
    return ir_binary(builder, IR_SUB, first, ir_convert(builder, first->type, back));
}
