/* `(i * K + j * L) | 0` wants only the low 32 bits, which integer arithmetic gives if no step rounds. When i
 * and j come from data, that cannot be proved, but it nearly always holds. So test it, and keep binary64 for
 * the cells where the test fails. */
#include "translate/optimise/rewrite.h"

enum { MOST_DEPTH = 5, LEAST_BOUND_LOG2 = 12, MOST_BOUND_LOG2 = 30 };

static bool is_step(const ir_op *op, int depth)
{
    return depth < MOST_DEPTH && (op->code == IR_ADD || op->code == IR_SUB || op->code == IR_MUL);
}

/* A hash's own state takes any value, so it would fail the test. */
static bool is_tested(const ir_op *leaf, double bound)
{
    bool is_data = leaf->code == IR_READ || leaf->code == IR_SCALAR ||
                   (leaf->code == IR_CONVERT && ir_is_float(leaf->args[0]->type));
    return is_data && !range_is_whole_below(leaf->range, bound);
}

/* The greatest magnitude of any step, if the tested leaves are within `bound`. */
static double largest_step(const ir_op *op, double bound, int depth)
{
    if (!is_step(op, depth))
        return is_tested(op, bound)                         ? bound
               : range_is_whole_below(op->range, EXACT_F64) ? fmax(range_magnitude(op->range), 1)
                                                            : INFINITY;
    double a = largest_step(op->args[0], bound, depth + 1), b = largest_step(op->args[1], bound, depth + 1);
    return op->code == IR_MUL ? a * b : a + b;
}

/* The widest bound that keeps `op` exact, or 0 if it needs no test or no useful one will do. */
static double find_bound(const ir_op *op)
{
    if (op->code != IR_TO_INT || op->type != IR_I32 || op->args[0]->type != IR_WHOLE ||
        !is_step(op->args[0], 0) || range_is_whole_below(op->args[0]->range, EXACT_F64))
        return 0;
    for (int log2 = MOST_BOUND_LOG2; log2 >= LEAST_BOUND_LOG2; log2--)
        if (largest_step(op->args[0], ldexp(1, log2), 0) < EXACT_F64)
            return ldexp(1, log2);
    return 0;
}

static ir_op *wrapped_value(rewriter *rewriter, ir_op *op, double bound, int depth, ir_op **is_exact)
{
    ir_builder *builder = rewriter->builder;
    ir_op *copy = copy_of(rewriter, op);

    if (is_step(op, depth)) {
        ir_op *a = wrapped_value(rewriter, op->args[0], bound, depth + 1, is_exact);
        ir_code code = op->code == IR_ADD   ? IR_WRAPPING_ADD
                       : op->code == IR_SUB ? IR_WRAPPING_SUB
                                            : IR_WRAPPING_MUL;
        return ir_binary(builder, code, a, wrapped_value(rewriter, op->args[1], bound, depth + 1, is_exact));
    }
    if (!is_tested(op, bound))
        return ir_unary(builder, IR_TO_INT, IR_I32, copy);

    ir_op *source = op->code == IR_CONVERT ? copy_of(rewriter, op->args[0]) : copy;
    ir_op *magnitude = ir_unary(builder, IR_ABS, source->type, source);
    *is_exact = ir_binary(builder, IR_AND, *is_exact,
                          ir_binary(builder, IR_LE, magnitude, ir_const(builder, source->type, bound)));
    return ir_convert(builder, IR_I32, source);
}

/* `exact` sets these steps apart from the equal ones before the branch, which can then be dropped. */
static ir_op *rounded_value(rewriter *rewriter, ir_op *op, int depth)
{
    if (!is_step(op, depth))
        return copy_of(rewriter, op);
    ir_op *operands[2] = {rounded_value(rewriter, op->args[0], depth + 1)};
    operands[1] = rounded_value(rewriter, op->args[1], depth + 1);
    return ir_add(
        rewriter->builder,
        &(ir_op){.code = op->code, .type = IR_WHOLE, .exact = true, .arg_count = 2, .args = operands});
}

static ir_op *guard_op(rewriter *rewriter, ir_op *op)
{
    ir_builder *builder = rewriter->builder;
    double bound = find_bound(op);

    if (bound == 0)
        return rewrite_copy(rewriter, op);
    ir_op *is_exact = ir_bool(builder, true),
          *usual = wrapped_value(rewriter, op->args[0], bound, 0, &is_exact);
    ir_op *choice = ir_begin_if(builder, ir_not(builder, is_exact));
    ir_op *seldom = ir_unary(builder, IR_TO_INT, IR_I32, rounded_value(rewriter, op->args[0], 0));

    choice->integer = IR_SELDOM;
    ir_begin_else(builder, choice, &seldom, 1);
    ir_end_if(builder, choice, &usual);
    return choice->results[0];
}

static void look_for_guard(ir_op *op, void *has_work)
{
    *(bool *)has_work |= find_bound(op) > 0;
}

void guard_low_bits(sweep *sweep)
{
    bool has_work = false;

    if (!ir_contains(sweep->function->body, IR_TO_INT))
        return;
    find_ranges(sweep);
    ir_walk(sweep->function->body, look_for_guard, &has_work);
    if (!has_work)
        return;
    rewrite_sweep(&(rewriter){.replace = guard_op}, sweep, "guarding integer arithmetic");
    translation_note_rewrite(sweep->translation, "low bits computed in integers");
}
