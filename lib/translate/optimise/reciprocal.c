/* Divides a small integer by a constant, as a pixel is by 255, with two multiplications: by a short
 * reciprocal, and by the rest of it. Every value of the integer is tried, so the quotient is the correctly
 * rounded one. */
#include "translate/optimise/rewrite.h"

enum { MOST_VALUES = 4096, FLOAT_BITS = 24 };

typedef struct reciprocal {
    float head, tail;
} reciprocal;

static bool is_candidate(const ir_op *op)
{
    return op->code == IR_DIV && op->type == IR_F32 && op->args[1]->code == IR_CONST &&
           op->args[0]->code == IR_CONVERT && op->args[0]->args[0]->type == IR_I32;
}

/* The head is short enough for its products to be exact, so it does not matter whether the sum is fused. */
static bool find_reciprocal(ir_range dividend, float divisor, reciprocal *found)
{
    int dividend_bits, exponent;

    if (!(range_magnitude(dividend) < MOST_VALUES && fabsf(divisor) > 0x1p-20F && fabsf(divisor) < 0x1p20F))
        return false;
    frexp(range_magnitude(dividend), &dividend_bits);
    double fraction = frexp(1.0 / divisor, &exponent);
    int head_bits = FLOAT_BITS - dividend_bits;
    found->head = (float)ldexp(trunc(ldexp(fraction, head_bits)), exponent - head_bits);
    found->tail = (float)(1.0 / divisor - found->head);

    for (int integer = (int)dividend.low; integer <= (int)dividend.high; integer++) {
        float a = (float)integer, rest = a * found->tail, quotient = a * found->head + rest;
        if (quotient != a / divisor || !signbit(quotient) != !signbit(a / divisor))
            return false;
    }
    return true;
}

static ir_op *replace_division(rewriter *rewriter, ir_op *op)
{
    ir_builder *builder = rewriter->builder;
    reciprocal reciprocal;

    if (!is_candidate(op) || !find_reciprocal(op->args[0]->range, (float)op->args[1]->number, &reciprocal))
        return rewrite_copy(rewriter, op);
    ir_op *a = copy_of(rewriter, op->args[0]);
    ir_op *rest = ir_binary(builder, IR_MUL, a, ir_const(builder, IR_F32, reciprocal.tail));
    ir_op *operands[] = {a, ir_const(builder, IR_F32, reciprocal.head), rest};
    return ir_add(builder, &(ir_op){.code = IR_FMA, .type = IR_F32, .arg_count = 3, .args = operands});
}

static void look_for_candidate(ir_op *op, void *has_candidate)
{
    *(bool *)has_candidate |= is_candidate(op);
}

void multiply_by_reciprocals(sweep *sweep)
{
    bool has_candidate = false;

    ir_walk(sweep->function->body, look_for_candidate, &has_candidate);
    if (!has_candidate)
        return;
    find_ranges(sweep);
    rewrite_sweep(&(rewriter){.replace = replace_division}, sweep, "multiplying by reciprocals");
}
