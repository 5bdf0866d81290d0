/* The identities that the builder applies to each new value. */
#include "translate/ir/builder.h"

static ir_op *fold_integers(ir_builder *builder, const ir_op *op)
{
    ir_op *a = op->args[0], *b = op->args[1];
    bool is_sum = op->code == IR_ADD || op->code == IR_SUB;
    int64_t result;

    if (a->code == IR_CONST && b->code == IR_CONST) {
        if (op->code == IR_MUL   ? __builtin_mul_overflow(a->integer, b->integer, &result)
            : op->code == IR_ADD ? __builtin_add_overflow(a->integer, b->integer, &result)
                                 : __builtin_sub_overflow(a->integer, b->integer, &result))
            return NULL;
        return ir_int(builder, op->type, op->type == IR_I32 ? (int32_t)result : result);
    }
    if (ir_is_const(b, is_sum ? 0 : 1))
        return a;
    if (op->code != IR_SUB && ir_is_const(a, is_sum ? 0 : 1))
        return b;
    if (!is_sum && (ir_is_const(a, 0) || ir_is_const(b, 0)))
        return ir_int(builder, op->type, 0);
    return NULL;
}

static ir_op *fold_logic(const ir_op *op)
{
    ir_op *a = op->args[0], *b = op->args[1];
    bool neutral = op->code == IR_AND;

    if (a->code == IR_CONST)
        return a->integer == neutral ? b : a;
    if (b->code == IR_CONST)
        return b->integer == neutral ? a : b;
    return a == b ? a : NULL;
}

/* Schedules rely on these, which hold for any number of lanes. */
static ir_op *fold_lanes(const ir_op *op)
{
    ir_op *a = op->args[0];

    switch (op->code) {
    case IR_LANE:
        if (a->code == IR_PACK)
            return a->args[a->arg_count == 1 ? 0 : op->integer];
        return a->lanes == 1 ? a : NULL;
    case IR_PACK: return op->lanes == 1 ? a : NULL;
    case IR_ANY: return a->lanes == 1 ? a : a->code == IR_PACK && a->arg_count == 1 ? a->args[0] : NULL;
    case IR_NOT: return a->code == IR_NOT ? a->args[0] : NULL;
    case IR_SELECT:
        if (a->code == IR_CONST)
            return op->args[a->integer ? 1 : 2];
        return op->args[1] == op->args[2] ? op->args[1] : NULL;
    default: return NULL;
    }
}

ir_op *ir_fold(ir_builder *builder, const ir_op *proposal)
{
    if (proposal->arg_count == 0)
        return NULL;
    ir_op *a = proposal->args[0], *simpler = fold_lanes(proposal);
    if (simpler || proposal->lanes > 1)
        return simpler;

    switch (proposal->code) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL: return ir_is_integer(proposal->type) ? fold_integers(builder, proposal) : NULL;
    case IR_AND:
    case IR_OR: return proposal->type == IR_BOOL ? fold_logic(proposal) : NULL;
    case IR_NOT: return a->code == IR_CONST ? ir_bool(builder, !a->integer) : NULL;
    case IR_CONVERT: return a->code == IR_CONST ? ir_const(builder, proposal->type, a->number) : NULL;
    default: return NULL;
    }
}
