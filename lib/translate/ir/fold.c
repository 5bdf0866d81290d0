/* The identities that the builder applies to each new value. Each is exact, for NaN and zeros too. */
#include <math.h>

#include "translate/ir/builder.h"
#include "translate/ir/evaluate.h"

enum { MOST_OPERANDS = 3 };

ir_op *ir_fold_constants(ir_builder *builder, const ir_op *proposal)
{
    ir_value operands[MOST_OPERANDS] = {{0}}, result;

    if (proposal->arg_count > MOST_OPERANDS)
        return NULL;
    for (size_t i = 0; i < proposal->arg_count; i++) {
        if (proposal->args[i]->code != IR_CONST)
            return NULL;
        operands[i] = (ir_value){proposal->args[i]->number, proposal->args[i]->integer};
    }
    if (!ir_evaluate(proposal, operands, &result))
        return NULL;
    return ir_is_integer(proposal->type) ? ir_int(builder, proposal->type, result.integer)
                                         : ir_const(builder, proposal->type, result.number);
}

/* Like all that follow, this takes any constant operand of a commuting operation as `b`. */
static ir_op *fold_whole(ir_builder *builder, ir_code code, ir_op *a, ir_op *b)
{
    switch (code) {
    case IR_SUB:
        if (a == b && ir_is_integer(a->type))
            return ir_int(builder, a->type, 0);
        return ir_is_const(b, 0) ? a : NULL;
    case IR_ADD:
    case IR_WRAPPING_ADD:
    case IR_WRAPPING_SUB:
    case IR_XOR:
    case IR_SHL:
    case IR_SHR:
    case IR_SHR_UNSIGNED: return ir_is_const(b, 0) ? a : NULL;
    case IR_OR: return a == b || ir_is_const(b, 0) ? a : NULL;
    case IR_AND: return a == b || ir_is_const(b, -1) ? a : ir_is_const(b, 0) ? b : NULL;
    case IR_MUL:
    case IR_WRAPPING_MUL:
        if (ir_is_const(b, 0) && ir_is_integer(a->type))
            return b;
        return ir_is_const(b, 1) ? a : NULL;
    case IR_FLOOR_DIV:
    case IR_TRUNC_DIV:
    case IR_INT_DIV: return ir_is_const(b, 1) ? a : NULL;
    case IR_MIN:
    case IR_MAX: return a == b ? a : NULL;
    default: return NULL;
    }
}

/* Whether it is a power of two whose reciprocal is a normal float. */
static bool has_exact_reciprocal(const ir_op *op)
{
    int exponent;
    return op->code == IR_CONST && fabs(frexp(op->number, &exponent)) == 0.5 && exponent > -120 &&
           exponent < 120;
}

static ir_op *fold_real(ir_builder *builder, ir_code code, ir_op *a, ir_op *b)
{
    switch (code) {
    case IR_SUB: return ir_is_const(b, 0) && !signbit(b->number) ? a : NULL;
    case IR_MUL: return ir_is_const(b, 1) ? a : NULL;
    case IR_DIV:
        if (!has_exact_reciprocal(b))
            return NULL;
        return ir_binary(builder, IR_MUL, a, ir_const(builder, a->type, 1 / b->number));
    case IR_POW: return ir_is_const(b, 2) ? ir_binary(builder, IR_MUL, a, a) : ir_is_const(b, 1) ? a : NULL;
    case IR_MIN:
    case IR_MAX: return a == b ? a : NULL;
    default: return NULL;
    }
}

static bool are_opposite(const ir_op *a, const ir_op *b)
{
    return (a->code == IR_NOT && a->args[0] == b) || (b->code == IR_NOT && b->args[0] == a);
}

/* `a` and, or or, `b`, where `b` is itself one of the two and may mention `a`. */
static ir_op *absorb(ir_builder *builder, ir_code code, ir_op *a, ir_op *b)
{
    if (b->code != IR_AND && b->code != IR_OR)
        return NULL;
    for (size_t i = 0; i < 2; i++) {
        if (b->args[i] == a)
            return b->code == code ? b : a;
        if (are_opposite(a, b->args[i]) && b->code == code)
            return ir_bool(builder, code == IR_OR);
        if (are_opposite(a, b->args[i]) && b->args[1 - i]->code != b->code)
            return ir_binary(builder, code, a, b->args[1 - i]);
    }
    return NULL;
}

static ir_op *fold_logic(ir_builder *builder, ir_code code, ir_op *a, ir_op *b)
{
    if (code == IR_XOR)
        return b->code != IR_CONST ? NULL : b->integer ? ir_not(builder, a) : a;
    if (code != IR_AND && code != IR_OR)
        return NULL;
    if (b->code == IR_CONST)
        return b->integer == (code == IR_AND) ? a : b;
    if (a == b)
        return a;
    if (are_opposite(a, b))
        return ir_bool(builder, code == IR_OR);
    ir_op *simpler = absorb(builder, code, a, b);
    return simpler ? simpler : absorb(builder, code, b, a);
}

static ir_op *fold_select(ir_builder *builder, ir_op *condition, ir_op *a, ir_op *b)
{
    if (condition->code == IR_NOT)
        return ir_select(builder, condition->args[0], b, a);
    if (a->code == IR_SELECT && a->args[0] == condition)
        return ir_select(builder, condition, a->args[1], b);
    if (b->code == IR_SELECT && b->args[0] == condition)
        return ir_select(builder, condition, a, b->args[2]);
    if (a->code == IR_SELECT && a->args[2] == b && a->type != IR_BOOL)
        return ir_select(builder, ir_binary(builder, IR_AND, condition, a->args[0]), a->args[1], b);
    /* With p && !q as the condition and q as b's, testing q first saves the `and`. */
    for (size_t i = 0; i < 2 && condition->code == IR_AND && b->code == IR_SELECT; i++)
        if (are_opposite(condition->args[i], b->args[0]))
            return ir_select(builder, b->args[0], b->args[1],
                             ir_select(builder, condition->args[1 - i], a, b->args[2]));
    if (a->type != IR_BOOL)
        return NULL;
    if (a == condition || ir_is_const(a, 1))
        return ir_binary(builder, IR_OR, condition, b);
    if (b == condition || ir_is_const(b, 0))
        return ir_binary(builder, IR_AND, condition, a);
    if (ir_is_const(a, 0) || are_opposite(a, condition))
        return ir_binary(builder, IR_AND, ir_not(builder, condition), b);
    if (ir_is_const(b, 1) || are_opposite(b, condition))
        return ir_binary(builder, IR_OR, ir_not(builder, condition), a);
    return NULL;
}

/* Whether converting any value of `from` to `to` keeps it. */
static bool is_widening(ir_type from, ir_type to)
{
    return from == IR_BOOL || (from == IR_I32 && to != IR_BOOL && to != IR_F32) ||
           (from == IR_F32 && to == IR_F64);
}

static bool is_choice_of_constants(const ir_op *op)
{
    return op->code == IR_SELECT && op->args[1]->code == IR_CONST && op->args[2]->code == IR_CONST;
}

static ir_op *fold_conversion(ir_builder *builder, ir_code code, ir_type type, ir_op *a)
{
    if (a->type == type)
        return a;
    if (a->code == IR_CONVERT && is_widening(a->args[0]->type, a->type))
        return ir_unary(builder, a->args[0]->type == IR_BOOL ? IR_CONVERT : code, type, a->args[0]);
    if (a->code == IR_UNSIGNED && code == IR_TO_INT && type == IR_I32)
        return a->args[0];
    if (is_choice_of_constants(a))
        return ir_select(builder, a->args[0], ir_unary(builder, code, type, a->args[1]),
                         ir_unary(builder, code, type, a->args[2]));
    return NULL;
}

static ir_op *fold_binary(ir_builder *builder, const ir_op *op)
{
    bool swaps = (ir_codes[op->code].flags & IR_COMMUTES) && op->args[0]->code == IR_CONST;
    ir_op *a = op->args[swaps], *b = op->args[!swaps];

    if (a->type == IR_BOOL)
        return fold_logic(builder, op->code, a, b);
    if (op->type == IR_BOOL && is_choice_of_constants(a) && b->code == IR_CONST)
        return ir_select(builder, a->args[0], ir_binary(builder, op->code, a->args[1], b),
                         ir_binary(builder, op->code, a->args[2], b));
    return ir_is_float(a->type) ? fold_real(builder, op->code, a, b) : fold_whole(builder, op->code, a, b);
}

static ir_op *fold_load(ir_builder *builder, const ir_buffer *buffer, const ir_op *offset)
{
    if (buffer->space != IR_SPACE_TABLE || offset->code != IR_CONST || !(offset->number >= 0) ||
        offset->number >= (double)buffer->length)
        return NULL;
    return ir_const(builder, buffer->type, buffer->values[(size_t)offset->number]);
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
    default: return NULL;
    }
}

ir_op *ir_fold(ir_builder *builder, const ir_op *proposal)
{
    if (proposal->arg_count == 0)
        return NULL;
    ir_op *a = proposal->args[0];
    if (proposal->code == IR_SELECT && a->code == IR_CONST)
        return proposal->args[a->integer ? 1 : 2];
    if (proposal->code == IR_SELECT && proposal->args[1] == proposal->args[2])
        return proposal->args[1];

    bool is_wide = proposal->lanes > 1 || a->lanes > 1;
    ir_op *simpler = fold_lanes(proposal);
    if (!simpler && proposal->lanes == 1 && !ir_is_approximate(proposal->code))
        simpler = ir_fold_constants(builder, proposal);
    if (simpler || is_wide)
        return simpler;

    switch (proposal->code) {
    case IR_LOAD: return fold_load(builder, proposal->buffer, a);
    case IR_SELECT: return fold_select(builder, a, proposal->args[1], proposal->args[2]);
    case IR_CONVERT:
    case IR_TO_INT: return fold_conversion(builder, proposal->code, proposal->type, a);
    case IR_NEG: return a->code == IR_NEG ? a->args[0] : NULL;
    case IR_ABS: return a->code == IR_ABS ? a : NULL;
    default: return proposal->arg_count == 2 ? fold_binary(builder, proposal) : NULL;
    }
}
