/* Unary and binary operators. Constants are folded here, in binary64, before they meet the precision. */
#include <math.h>

#include "translate/ir/evaluate.h"
#include "translate/lower/lowering.h"
#include "translate/parse/bitwise.h"

static ir_op *is_number(lowering *lowering, ir_op *op)
{
    return op->type == IR_BOOL ? lowering->booleans[true]->op : ir_binary(lowering->builder, IR_EQ, op, op);
}

static void trap_nan(lowering *lowering, ir_op *result, const value *a, const value *b)
{
    ir_builder *builder = lowering->builder;
    ir_op *had_nan =
        ir_not(builder, ir_binary(builder, IR_AND, is_number(lowering, a->op), is_number(lowering, b->op)));

    emit_failure(lowering, ir_binary(builder, IR_OR, is_number(lowering, result), had_nan),
                 "this makes a NaN out of other numbers");
}

value *derive(lowering *lowering, ir_op *op, double known, const value *a, const value *b)
{
    certainty certainty = a->certainty < b->certainty ? a->certainty : b->certainty;

    if (lowering->request->traps_nan && op->type != IR_BOOL &&
        (certainty != CERTAINTY_CONSTANT || isnan(known)))
        trap_nan(lowering, op, a, b);
    if (certainty == CERTAINTY_CONSTANT && op->type == IR_BOOL)
        return value_of_op(lowering, lowering->booleans[known != 0]->op);
    if (certainty == CERTAINTY_CONSTANT) {
        bool is_real = op->type != IR_WHOLE;
        value *constant = value_constant(lowering, is_real ? known : known + 0.0);

        constant->was_real = is_real;
        return a->is_size || b->is_size ? hide_constant(lowering, constant, NULL) : constant;
    }
    value *result = value_of_op(lowering, op);
    if (certainty <= result->certainty)
        return result;
    /* A real is rounded to the precision, which `known` is not. */
    result->certainty = ir_is_float(op->type) ? CERTAINTY_NONE : certainty;
    result->known = known;

    return result;
}

static const value *apply_bitwise(lowering *lowering, operator_kind op, const value *a, const value *b)
{
    static const ir_code codes[] = {
        [OP_BIT_AND] = IR_AND,    [OP_BIT_OR] = IR_OR,       [OP_BIT_XOR] = IR_XOR,
        [OP_SHIFT_LEFT] = IR_SHL, [OP_SHIFT_RIGHT] = IR_SHR, [OP_SHIFT_UNSIGNED] = IR_SHR_UNSIGNED};
    ir_op *left = wrapped_op(lowering, IR_I32, a), *right = wrapped_op(lowering, IR_I32, b);
    ir_op *bits = ir_binary(lowering->builder, codes[op], left, right);
    ir_op *whole =
        ir_unary(lowering->builder, op == OP_SHIFT_UNSIGNED ? IR_UNSIGNED : IR_CONVERT, IR_WHOLE, bits);

    return derive(lowering, whole, evaluate_bitwise(op, a->known, b->known), a, b);
}

static const value *divide(lowering *lowering, const value *a, const value *b)
{
    ir_builder *builder = lowering->builder;
    double known = a->known / b->known;
    ir_op *dividend = real_op(lowering, a), *op = ir_binary(builder, IR_DIV, dividend, real_op(lowering, b));
    value *result = derive(lowering, op, known, a, b);

    if (!is_whole(a) || !is_whole(b) || is_whole(result))
        return result;
    bool is_planned = a->certainty >= CERTAINTY_PLANNED && b->certainty >= CERTAINTY_PLANNED;
    if (is_planned && known != 0 && isfinite(known) && fmod(a->known, b->known) == 0) {
        result = derive(lowering, ir_binary(builder, IR_FLOOR_DIV, a->op, b->op), known, a, b);
        result->was_real = true;
        return result;
    }
    result->dividend = a->op;
    result->divisor = b->op;
    if (is_planned && result->certainty == CERTAINTY_NONE)
        result->certainty = CERTAINTY_PLANNED;
    return result;
}

const value *apply_arithmetic(lowering *lowering, operator_kind op, const value *a, const value *b)
{
    ir_builder *builder = lowering->builder;
    ir_code code = op == OP_ADD ? IR_ADD : op == OP_SUBTRACT ? IR_SUB : op == OP_MULTIPLY ? IR_MUL : IR_REM;

    if (op == OP_DIVIDE)
        return divide(lowering, a, b);
    if (op == OP_POWER)
        return raise_to_power(lowering, a, b);
    double known = op == OP_ADD        ? a->known + b->known
                   : op == OP_SUBTRACT ? a->known - b->known
                   : op == OP_MULTIPLY ? a->known * b->known
                                       : fmod(a->known, b->known);
    if (!is_whole(a) || !is_whole(b)) {
        ir_op *left = real_op(lowering, a);
        return derive(lowering, ir_binary(builder, code, left, real_op(lowering, b)), known, a, b);
    }

    value *result = derive(lowering, ir_binary(builder, code, a->op, b->op), known + 0.0, a, b);
    result->was_real = a->was_real || b->was_real;
    if (result->was_real && code == IR_MUL && result->certainty < CERTAINTY_PLANNED) {
        ir_op *left = real_op(lowering, a);
        result->as_real = ir_binary(builder, code, left, real_op(lowering, b));
    }
    return result;
}

static bool is_data(const ir_op *op)
{
    return op->code == IR_READ || op->code == IR_SCALAR;
}

/* A whole number and a real compare exactly. A constant is first rounded to the precision, so that `best =
 * 1e30` followed by `best === 1e30` is true. */
static ir_op *comparand(lowering *lowering, const value *number, const value *other)
{
    bool is_rounded = number->as_real || (number->certainty == CERTAINTY_CONSTANT && !is_data(other->op));
    return is_rounded && !is_whole(other) ? real_op(lowering, number) : number->op;
}

static const value *compare(lowering *lowering, ir_code code, const value *a, const value *b)
{
    bool known = code == IR_LT   ? a->known < b->known
                 : code == IR_LE ? a->known <= b->known
                                 : a->known == b->known;
    ir_op *left = comparand(lowering, a, b), *right = comparand(lowering, b, a);
    value *result = derive(lowering, ir_binary(lowering->builder, code, left, right), known, a, b);

    if (result->certainty == CERTAINTY_PLANNED && (!is_whole(a) || !is_whole(b)))
        result->certainty = CERTAINTY_NONE;
    return result;
}

static const value *negate_boolean(lowering *lowering, const value *boolean)
{
    return derive(lowering, ir_not(lowering->builder, boolean->op), boolean->known == 0, boolean, boolean);
}

typedef struct comparison {
    const value *other;
    const syntax_node *at;
} comparison;

static const value *as_scalar(lowering *lowering, const value *alternative, const syntax_node *at)
{
    if (is_flat_view(lowering, alternative))
        alternative = read_view(lowering, alternative);
    /* Whoever compares complex numbers means their values, which JavaScript would not compare. */
    bool is_reference = is_record_form(alternative->form) && !is_complex_record(alternative);
    return alternative->form == FORM_BOOLEAN || is_reference ? alternative
                                                             : to_number(lowering, alternative, at);
}

static const value *compare_alternatives(lowering *lowering, const value *alternative, const void *context)
{
    const comparison *with = context;
    const value *a = with->other, *b = as_scalar(lowering, alternative, with->at);

    if (is_record_form(a->form))
        return are_same_record(lowering, a, b);
    if (a->form != b->form)
        return lowering->booleans[false];
    if (a->form == FORM_NUMBER)
        return compare(lowering, IR_EQ, a, b);
    ir_op *differs = ir_binary(lowering->builder, IR_XOR, a->op, b->op);
    return negate_boolean(lowering, derive(lowering, differs, a->known != b->known, a, b));
}

static const value *compare_with_each(lowering *lowering, const value *alternative, const void *context)
{
    const comparison *with = context;
    comparison inner = {as_scalar(lowering, alternative, with->at), with->at};

    return for_each_case(lowering, with->other, compare_alternatives, &inner);
}

const value *are_identical(lowering *lowering, const value *a, const value *b, const syntax_node *at)
{
    return for_each_case(lowering, a, compare_with_each, &(comparison){b, at});
}

static bool spells_undefined(const syntax_node *node, const value *result)
{
    return is_only(result, FORM_UNDEFINED) &&
           (node->kind == NODE_UNARY || (node->kind == NODE_NAME && !node->declaration));
}

const value *apply_binary(lowering *lowering, const syntax_node *node, const value *left, const value *right)
{
    if (node->op >= OP_LESS && (spells_undefined(node->left, left) || spells_undefined(node->right, right)))
        REFUSE(lowering, node,
               "a comparison with undefined is not supported, as undefined is NaN here: "
               "use a default parameter, or test the subscript against the length");
    if (node->op == OP_IDENTICAL)
        return are_identical(lowering, left, right, node);
    if (node->op == OP_DISTINCT)
        return negate_boolean(lowering, are_identical(lowering, left, right, node));

    const value *a = to_number(lowering, left, node->left), *b = to_number(lowering, right, node->right);
    switch (node->op) {
    case OP_LESS: return compare(lowering, IR_LT, a, b);
    case OP_LESS_EQUAL: return compare(lowering, IR_LE, a, b);
    case OP_GREATER: return compare(lowering, IR_LT, b, a);
    case OP_GREATER_EQUAL: return compare(lowering, IR_LE, b, a);
    case OP_EQUAL: return compare(lowering, IR_EQ, a, b);
    case OP_UNEQUAL: return negate_boolean(lowering, compare(lowering, IR_EQ, a, b));
    default: return (node->op >= OP_BIT_AND ? apply_bitwise : apply_arithmetic)(lowering, node->op, a, b);
    }
}

static const value *negate(lowering *lowering, const value *number)
{
    ir_builder *builder = lowering->builder;
    value *result = derive(lowering, ir_unary(builder, IR_NEG, number->op->type, number->op), -number->known,
                           number, number);

    result->was_real |= number->was_real;
    if (number->dividend && !is_whole(result)) {
        result->dividend = ir_unary(builder, IR_NEG, IR_WHOLE, number->dividend);
        result->divisor = number->divisor;
    }
    if (is_whole(result))
        result->known += 0.0;
    if (is_whole(number) && number->was_real && result->certainty < CERTAINTY_PLANNED)
        result->as_real = ir_unary(builder, IR_NEG, lowering->real, real_op(lowering, number));
    return result;
}

const value *apply_unary(lowering *lowering, const syntax_node *node, const value *operand)
{
    if (node->op == OP_VOID)
        return lowering->undefined;
    if (node->op == OP_NOT)
        return negate_boolean(lowering, operand);

    const value *number = to_number(lowering, operand, node->left);
    if (node->op == OP_BIT_NOT)
        return apply_bitwise(lowering, OP_BIT_XOR, number, value_constant(lowering, -1));
    if (node->op == OP_ADD)
        return number;
    /* The literal -0 is a real, where the negation of a whole 0 would be 0. */
    return node->left->kind == NODE_NUMBER ? value_constant(lowering, -number->known)
                                           : negate(lowering, number);
}
