/* Narrows quotients, remainders and wraps: to selects and shifts where ranges allow, else to an integer
 * division that cannot trap, else to floats. */
#include "translate/optimise/narrow/narrowing.h"

typedef struct division {
    ir_builder *builder;
    ir_op *a, *b, *zero;
    ir_range dividend, divisor;
} division;

/* -1 unless the divisor is a constant power of two. */
static int shift_of(const division *division)
{
    int exponent;
    return division->b->code == IR_CONST && frexp(division->b->number, &exponent) == 0.5 ? exponent - 1 : -1;
}

static ir_op *raised_if_negative(const division *division, ir_op *value, ir_op *raised)
{
    return ir_select(division->builder, ir_binary(division->builder, IR_LT, value, division->zero), raised,
                     value);
}

static ir_op *integer_wrap(const division *division)
{
    ir_builder *builder = division->builder;
    ir_op *a = division->a, *b = division->b;
    double period = division->divisor.low;

    if (shift_of(division) >= 0)
        return ir_binary(builder, IR_AND, a, ir_int(builder, b->type, b->integer - 1));
    if (range_is_within(division->dividend, -period, 3 * period - 1)) {
        for (int turn = 1; turn <= 2 && division->dividend.high >= turn * period; turn++)
            a = ir_select(builder, ir_binary(builder, IR_LT, a, b), a, ir_binary(builder, IR_SUB, a, b));
    } else {
        a = ir_binary(builder, IR_INT_REM, a, b);
    }
    return division->dividend.low >= 0 ? a
                                       : raised_if_negative(division, a, ir_binary(builder, IR_ADD, a, b));
}

static ir_op *integer_quotient(const division *division, bool floors)
{
    ir_builder *builder = division->builder;
    ir_op *a = division->a, *b = division->b;

    if (shift_of(division) >= 0 && (floors || division->dividend.low >= 0))
        return ir_binary(builder, IR_SHR, a, ir_int(builder, a->type, shift_of(division)));
    ir_op *quotient = ir_binary(builder, IR_INT_DIV, a, b);
    if (!floors || (division->dividend.low >= 0 && division->divisor.low >= 0))
        return quotient;

    ir_op *rest = ir_binary(builder, IR_SUB, a, ir_binary(builder, IR_MUL, quotient, b));
    if (division->divisor.low < 0)
        rest = ir_select(builder, ir_binary(builder, IR_LT, b, division->zero),
                         ir_unary(builder, IR_NEG, a->type, rest), rest);
    return ir_binary(builder, IR_SUB, quotient,
                     ir_convert(builder, a->type, ir_binary(builder, IR_LT, rest, division->zero)));
}

static ir_op *divide_integers(const division *division, ir_code code)
{
    if (code == IR_FLOOR_DIV || code == IR_TRUNC_DIV)
        return integer_quotient(division, code == IR_FLOOR_DIV);
    if (code == IR_WRAP || (division->dividend.low >= 0 && division->divisor.low > 0))
        return integer_wrap(division);
    return ir_binary(division->builder, IR_INT_REM, division->a, division->b);
}

static ir_op *divide_by_zero_too(narrowing *narrowing, const ir_op *op, division division)
{
    ir_builder *builder = division.builder;
    ir_op *is_zero = ir_binary(builder, IR_EQ, division.b, division.zero),
          *one = ir_int(builder, division.b->type, 1);
    ir_type type = type_for_range(narrowing, op->range);

    division.b = division.divisor.low >= 0 ? ir_binary(builder, IR_MAX, division.b, one)
                                           : ir_select(builder, is_zero, one, division.b);
    division.divisor.low += division.divisor.low == 0;
    ir_op *result = divide_integers(&division, op->code);
    if (!ir_is_float(type))
        return result;
    bool is_long = type == IR_F64 && !narrowing->has_fp64;
    type = is_long ? IR_F32 : type;
    ir_op *special = op->code == IR_REM
                         ? ir_const(builder, type, NAN)
                         : exact_binary(narrowing, IR_MUL, ir_convert(builder, type, division.a),
                                        ir_const(builder, type, INFINITY));
    if (is_long)
        special = long_or_special(narrowing, special, ir_int(builder, IR_I64, 0));
    return ir_select(builder, is_zero, special, ir_convert(builder, special->type, result));
}

/* Longs that may be infinite or NaN. If one is, or the divisor is 0, their estimates give the answer. */
static ir_op *divide_special_longs(narrowing *narrowing, ir_code code, division division)
{
    ir_builder *builder = division.builder;
    ir_op *a = division.a, *b = division.b, *one = ir_int(builder, IR_I64, 1);
    ir_op *rough_a = convert_copy(narrowing, IR_F32, a, division.dividend);
    ir_op *rough_b = convert_copy(narrowing, IR_F32, b, division.divisor);
    ir_op *is_zero = ir_binary(builder, IR_EQ, b, division.zero);
    ir_op *is_usual = long_is_finite(narrowing, a, division.dividend), *special;

    is_usual = ir_binary(builder, IR_AND, is_usual, ir_not(builder, is_zero));
    if (code == IR_REM) {
        /* A finite dividend is smaller than LONG_INFINITY, so it is its own remainder. */
        is_usual = ir_binary(builder, IR_AND, is_usual,
                             ir_not(builder, long_is_nan(narrowing, b, division.divisor)));
        special = ir_int(builder, IR_I64, LONG_NAN);
    } else {
        is_usual = ir_binary(builder, IR_AND, is_usual, long_is_finite(narrowing, b, division.divisor));
        /* Some drivers fold a division by a literal 0 to 0. */
        special = exact_binary(narrowing, IR_MUL, rough_a, ir_const(builder, IR_F32, INFINITY));
        special = ir_select(builder, is_zero, special, exact_binary(narrowing, IR_DIV, rough_a, rough_b));
        special = long_or_special(narrowing, special, division.zero);
    }
    division.a = ir_select(builder, is_usual, a, division.zero);
    division.b = ir_select(builder, is_usual, b, one);
    division.dividend = division.divisor = range_of_wholes(-0x1p63, 0x1p63);
    return ir_select(builder, is_usual, divide_integers(&division, code), special);
}

static ir_op *divide_floats(narrowing *narrowing, const division *division, ir_code code)
{
    ir_op *a = division->a, *b = division->b;

    if (code == IR_FLOOR_DIV || code == IR_TRUNC_DIV) {
        if (range_may_be(division->divisor, 0))
            b = exact_binary(narrowing, IR_ADD, b, division->zero);
        return ir_unary(division->builder, code == IR_FLOOR_DIV ? IR_FLOOR : IR_TRUNC, a->type,
                        exact_binary(narrowing, IR_DIV, a, b));
    }
    ir_op *rest = exact_binary(narrowing, IR_REM, a, b);
    return code == IR_REM ? rest
                          : raised_if_negative(division, rest, exact_binary(narrowing, IR_ADD, rest, b));
}

static ir_op *divide_in_general(narrowing *narrowing, ir_op *op)
{
    facts *facts = narrowing->rewriter.facts;
    division division = {.builder = narrowing->rewriter.builder,
                         .dividend = facts_range(facts, op->args[0]),
                         .divisor = facts_range(facts, op->args[1])};
    bool is_quotient = op->code == IR_FLOOR_DIV || op->code == IR_TRUNC_DIV;
    /* The least integer of a type traps when divided by -1. */
    ir_range room = range_may_be(division.divisor, -1) ? range_negate(division.dividend) : division.divisor;
    ir_type type = type_for_operands(narrowing, op, 0, room, false);

    if (type == IR_F32 && is_quotient)
        type = IR_F64;
    if (type == IR_F64 && !narrowing->has_fp64)
        type = IR_I64;
    division.a = whole_as(narrowing, op->args[0], type);
    division.b = whole_as(narrowing, op->args[1], type);
    division.zero = ir_int(division.builder, type, 0);
    if (ir_is_float(type))
        return divide_floats(narrowing, &division, op->code);
    if (op->code != IR_WRAP && (may_be_special(narrowing, division.a, division.dividend) ||
                                may_be_special(narrowing, division.b, division.divisor)))
        return divide_special_longs(narrowing, op->code, division);
    if (range_may_be(division.divisor, 0))
        return divide_by_zero_too(narrowing, op, division);
    return divide_integers(&division, op->code);
}

/* A subscript that comes from a float has no bounds, but is nearly always within a length of its array. */
static ir_op *wrap_if_near(narrowing *narrowing, ir_op *op, ir_op *rough, ir_range length)
{
    ir_builder *builder = narrowing->rewriter.builder;
    ir_range near = range_of_wholes(-length.low, 2 * length.low - 1);
    ir_op *b = whole_as(narrowing, op->args[1], IR_I32), *period = ir_convert(builder, rough->type, b);
    ir_op *is_above = ir_binary(builder, IR_LE, ir_unary(builder, IR_NEG, rough->type, period), rough);
    ir_op *is_below = ir_binary(builder, IR_LT, rough, exact_binary(narrowing, IR_ADD, period, period));
    ir_op *choice = ir_begin_if(builder, ir_binary(builder, IR_AND, is_above, is_below));
    ir_op *wrapped = integer_wrap(&(division){builder, ir_convert(builder, IR_I32, rough), b,
                                              ir_int(builder, IR_I32, 0), near, length});

    ir_begin_else(builder, choice, &wrapped, 1);
    wrapped = ir_convert(builder, IR_I32, divide_in_general(narrowing, op));
    ir_end_if(builder, choice, &wrapped);
    return choice->results[0];
}

ir_op *narrow_division(narrowing *narrowing, ir_op *op)
{
    ir_op *copy = copy_of(&narrowing->rewriter, op->args[0]);
    ir_op *rough = copy ? copy : narrowing->estimates[op->args[0]->id].value;
    ir_range length = op->args[1]->range;

    if (op->code == IR_WRAP && ir_is_float(rough->type) && range_is_point(length) &&
        range_is_within(length, 1, EXACT_F32 / 4) &&
        !range_is_whole_below(facts_range(narrowing->rewriter.facts, op->args[0]), INT32_MAX))
        return wrap_if_near(narrowing, op, rough, length);
    return divide_in_general(narrowing, op);
}
