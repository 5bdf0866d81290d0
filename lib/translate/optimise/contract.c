/* The liberties that the math setting allows with reals: fused multiply-add, and a reciprocal square root. */
#include "translate/analysis/uses.h"
#include "translate/optimise/rewrite.h"

typedef struct contraction {
    rewriter rewriter;
    const unsigned *uses;
} contraction;

static bool can_fuse(const contraction *contraction, const ir_op *sum, const ir_op *product)
{
    return product->code == IR_MUL && !product->exact && contraction->uses[product->id] == 1 &&
           product->block->loop_depth == sum->block->loop_depth;
}

/* Tries the second operand first, so that `s += a * b` keeps `s` as the addend. */
static ir_op *fuse(contraction *contraction, const ir_op *sum)
{
    rewriter *rewriter = &contraction->rewriter;
    size_t side = can_fuse(contraction, sum, sum->args[1]);
    const ir_op *product = sum->args[side];

    if (!can_fuse(contraction, sum, product))
        return NULL;
    size_t first = product->args[1]->code == IR_CONST;
    ir_op *operands[] = {copy_of(rewriter, product->args[first]), copy_of(rewriter, product->args[1 - first]),
                         copy_of(rewriter, sum->args[1 - side])};
    if (sum->code == IR_SUB) {
        ir_op **negated = &operands[side ? 0 : 2];
        *negated = ir_unary(rewriter->builder, IR_NEG, sum->type, *negated);
    }
    return ir_add(rewriter->builder,
                  &(ir_op){.code = IR_FMA, .type = sum->type, .arg_count = 3, .args = operands});
}

static ir_op *divide_by_root(rewriter *rewriter, const ir_op *op)
{
    if (op->args[1]->code != IR_SQRT ||
        (!ir_is_const(op->args[0], 1) && rewriter->sweep->translation->request->math != MATH_FAST))
        return NULL;
    ir_op *inverse = ir_unary(rewriter->builder, IR_RSQRT, op->type, copy_of(rewriter, op->args[1]->args[0]));
    return ir_binary(rewriter->builder, IR_MUL, copy_of(rewriter, op->args[0]), inverse);
}

static ir_op *contract_op(rewriter *rewriter, ir_op *op)
{
    bool is_real = ir_is_float(op->type) && !op->exact;
    ir_op *contracted = NULL;

    if (is_real && (op->code == IR_ADD || op->code == IR_SUB))
        contracted = fuse((contraction *)rewriter, op);
    else if (is_real && op->code == IR_DIV)
        contracted = divide_by_root(rewriter, op);
    return contracted ? contracted : rewrite_copy(rewriter, op);
}

void contract_arithmetic(sweep *sweep)
{
    if (sweep->translation->request->math == MATH_STRICT)
        return;
    contraction contraction = {{.replace = contract_op}, count_uses(sweep->function)};
    rewrite_sweep(&contraction.rewriter, sweep, "contracting");
}
