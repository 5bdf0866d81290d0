/* Rounding is monotonic, so a range's ends are computed as its values are. Ends of real results are then
 * moved outwards, to cover a product that is fused and a function that is inaccurate. */
#include "translate/analysis/ranges/interval.h"

#include <float.h>

static const ir_range any_number = {-INFINITY, INFINITY, true, true};

ir_range range_of_type(ir_type type)
{
    switch (type) {
    case IR_BOOL: return range_of_wholes(0, 1);
    case IR_I32: return range_of_wholes(INT32_MIN, INT32_MAX);
    case IR_I64: return range_of_wholes(-0x1p63, 0x1p63);
    case IR_WHOLE: return (ir_range){-INFINITY, INFINITY, true, false};
    default: return any_number;
    }
}

ir_range range_of_element(element_type element)
{
    switch (element) {
    case ELEMENT_I8: return range_of_wholes(INT8_MIN, INT8_MAX);
    case ELEMENT_U8: return range_of_wholes(0, UINT8_MAX);
    case ELEMENT_I16: return range_of_wholes(INT16_MIN, INT16_MAX);
    case ELEMENT_U16: return range_of_wholes(0, UINT16_MAX);
    case ELEMENT_U32: return range_of_wholes(0, UINT32_MAX);
    default: return range_of_type(ir_register_type(element));
    }
}

ir_range range_of_number(double number)
{
    if (isnan(number))
        return (ir_range){0, 0, true, false};
    return (ir_range){number, number, false, number != trunc(number)};
}

ir_range range_join(ir_range a, ir_range b)
{
    return (ir_range){fmin(a.low, b.low), fmax(a.high, b.high), a.may_be_nan || b.may_be_nan,
                      a.may_be_fractional || b.may_be_fractional};
}

ir_range range_meet(ir_range a, ir_range b)
{
    ir_range both = {fmax(a.low, b.low), fmin(a.high, b.high), a.may_be_nan && b.may_be_nan,
                     a.may_be_fractional && b.may_be_fractional};

    if (!both.may_be_fractional) {
        both.low = ceil(both.low);
        both.high = floor(both.high);
    }
    if (both.low > both.high)
        return (ir_range){a.low, a.high, both.may_be_nan, a.may_be_fractional};
    return both;
}

bool range_contains(ir_range outer, ir_range inner)
{
    return outer.low <= inner.low && inner.high <= outer.high && outer.may_be_nan >= inner.may_be_nan &&
           outer.may_be_fractional >= inner.may_be_fractional;
}

static bool may_be_infinite(ir_range a)
{
    return isinf(a.low) || isinf(a.high);
}

static ir_range with_flags_of(double low, double high, ir_range a, ir_range b)
{
    return (ir_range){isnan(low) ? -INFINITY : low, isnan(high) ? INFINITY : high,
                      a.may_be_nan || b.may_be_nan, a.may_be_fractional || b.may_be_fractional};
}

ir_range range_add(ir_range a, ir_range b)
{
    ir_range sum = with_flags_of(a.low + b.low, a.high + b.high, a, b);

    sum.may_be_nan |= isnan(a.low + b.high) || isnan(a.high + b.low);
    return sum;
}

ir_range range_negate(ir_range a)
{
    return with_flags_of(-a.high, -a.low, a, a);
}

static ir_range span_of_corners(const double corners[4], ir_range a, ir_range b)
{
    return with_flags_of(fmin(fmin(corners[0], corners[1]), fmin(corners[2], corners[3])),
                         fmax(fmax(corners[0], corners[1]), fmax(corners[2], corners[3])), a, b);
}

static double times(double a, double b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

ir_range range_multiply(ir_range a, ir_range b)
{
    double corners[] = {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low),
                        times(a.high, b.high)};
    ir_range product = span_of_corners(corners, a, b);

    product.may_be_nan |=
        (range_may_be(a, 0) && may_be_infinite(b)) || (range_may_be(b, 0) && may_be_infinite(a));
    return product;
}

static ir_range absolute(ir_range a)
{
    return with_flags_of(a.low > 0 ? a.low : a.high < 0 ? -a.high : 0, range_magnitude(a), a, a);
}

static ir_range divide(ir_range a, ir_range b)
{
    if (range_may_be(b, 0) || (may_be_infinite(a) && may_be_infinite(b)))
        return any_number;
    ir_range quotient =
        span_of_corners((double[]){a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high}, a, b);

    quotient.may_be_fractional = true;
    return quotient;
}

static ir_range remainder_of(ir_range a, ir_range b)
{
    double most = range_magnitude(b);

    if (!a.may_be_fractional && !b.may_be_fractional && most >= 1)
        most -= 1;
    ir_range rest = with_flags_of(fmax(fmin(a.low, 0), -most), fmin(fmax(a.high, 0), most), a, b);
    rest.may_be_nan |= range_may_be(b, 0) || may_be_infinite(a);
    return rest;
}

static ir_range rounded(ir_range a, double (*down)(double), double (*up)(double))
{
    return (ir_range){down(a.low), up(a.high), a.may_be_nan, false};
}

static ir_range comparison(ir_code code, ir_range a, ir_range b)
{
    bool always = code == IR_LT ? a.high < b.low : a.high <= b.low && (code == IR_LE || b.high <= a.low);
    bool never = code == IR_LT ? a.low >= b.high : a.low > b.high || (code == IR_EQ && b.low > a.high);

    return range_of_wholes(always && !a.may_be_nan && !b.may_be_nan, !never);
}

/* The least 2^n - 1 that is no less than `number`. */
static double all_ones_from(double number)
{
    int exponent;

    frexp(number, &exponent);
    return ldexp(1, exponent) - 1;
}

static ir_range bitwise(const ir_op *op, ir_range a, ir_range b)
{
    if (op->type == IR_BOOL && op->code != IR_XOR)
        return op->code == IR_AND ? range_of_wholes(a.low * b.low, a.high * b.high)
                                  : range_of_wholes(fmax(a.low, b.low), fmax(a.high, b.high));
    if (op->code == IR_AND && (a.low >= 0 || b.low >= 0))
        return range_of_wholes(0, fmin(a.low >= 0 ? a.high : INFINITY, b.low >= 0 ? b.high : INFINITY));

    double ones = all_ones_from(fmax(fmax(a.high, b.high), fmax(-1 - a.low, -1 - b.low)));
    return range_of_wholes(a.low >= 0 && b.low >= 0 ? 0 : -1 - ones, ones);
}

static ir_range shift(const ir_op *op, ir_range a, ir_range count)
{
    double width = op->type == IR_I32 ? 32 : 64;

    if (!range_is_within(count, 0, width - 1))
        count = range_of_wholes(0, width - 1);
    ir_range scale = range_of_wholes(ldexp(1, (int)count.low), ldexp(1, (int)count.high));
    if (op->code == IR_SHL)
        return range_multiply(a, scale);
    if (op->code == IR_SHR_UNSIGNED && a.low < 0)
        a = range_of_wholes(0, ldexp(1, (int)width) - 1);
    return rounded(divide(a, scale), floor, floor);
}

static ir_range conversion(const ir_op *op, ir_range a)
{
    if (op->type == IR_BOOL)
        return range_of_wholes(!range_may_be(a, 0) && !a.may_be_nan, a.low != 0 || a.high != 0);
    if (ir_is_float(op->type))
        return a;
    a = rounded(a, trunc, trunc);
    if (op->code == IR_TO_INT && a.may_be_nan)
        return range_of_wholes(fmin(a.low, 0), fmax(a.high, 0));
    return a;
}

/* Covers the 16 ulp that OpenCL allows. */
static ir_range loosened(ir_range a)
{
    return (ir_range){a.low * (1 - copysign(0x1p-19, a.low)), a.high * (1 + copysign(0x1p-19, a.high)),
                      a.may_be_nan, true};
}

static ir_range real_function(ir_code code, ir_range a)
{
    switch (code) {
    case IR_SIN:
    case IR_COS: return loosened((ir_range){-1, 1, a.may_be_nan || may_be_infinite(a), true});
    case IR_TANH: return loosened((ir_range){-1, 1, a.may_be_nan, true});
    case IR_EXP: return (ir_range){0, a.high <= 0 ? 2 : INFINITY, a.may_be_nan, true};
    default: return any_number;
    }
}

static ir_range square_root(ir_range a)
{
    return (ir_range){sqrt(fmax(a.low, 0)), sqrt(fmax(a.high, 0)), a.may_be_nan || a.low < 0, true};
}

static ir_range product(const ir_op *op, ir_range a, ir_range b)
{
    return op->args[0] == op->args[1] ? range_multiply(absolute(a), absolute(a)) : range_multiply(a, b);
}

static ir_range calculate(const ir_op *op, const ir_range *operands, const interval_rules *rules)
{
    ir_range a = operands[0], b = operands[op->arg_count > 1];

    switch (op->code) {
    case IR_ADD:
    case IR_WRAPPING_ADD: return range_add(a, b);
    case IR_SUB:
    case IR_WRAPPING_SUB: return range_add(a, range_negate(b));
    case IR_MUL:
    case IR_WRAPPING_MUL: return product(op, a, b);
    case IR_FMA: return range_add(loosened(product(op, a, b)), operands[2]);
    case IR_NEG: return range_negate(a);
    case IR_ABS: return absolute(a);
    case IR_MIN: return with_flags_of(fmin(a.low, b.low), fmin(a.high, b.high), a, b);
    case IR_MAX: return with_flags_of(fmax(a.low, b.low), fmax(a.high, b.high), a, b);
    case IR_DIV:
        return rules->divides_roughly || op->args[1]->code == IR_SQRT ? loosened(divide(a, b)) : divide(a, b);
    case IR_SQRT: return rules->divides_roughly ? loosened(square_root(a)) : square_root(a);
    case IR_FLOOR: return rounded(a, floor, floor);
    case IR_CEIL: return rounded(a, ceil, ceil);
    case IR_TRUNC: return rounded(a, trunc, trunc);
    case IR_ROUND: return rounded(a, floor, a.high < 0 ? ceil : round);
    case IR_SIGN: return (ir_range){a.low < 0 ? -1 : 0, a.high > 0, a.may_be_nan, false};
    case IR_REM:
    case IR_INT_REM: return remainder_of(a, b);
    case IR_FLOOR_DIV: return rounded(divide(a, b), floor, floor);
    case IR_TRUNC_DIV:
    case IR_INT_DIV: return rounded(divide(a, b), trunc, trunc);
    case IR_WRAP: return range_of_wholes(0, fmax(b.high - 1, 0));
    case IR_AND:
    case IR_OR:
    case IR_XOR: return bitwise(op, a, b);
    case IR_SHL:
    case IR_SHR:
    case IR_SHR_UNSIGNED: return shift(op, a, b);
    case IR_CLZ: return range_of_wholes(0, 32);
    case IR_LT:
    case IR_LE:
    case IR_EQ: return comparison(op->code, a, b);
    case IR_NOT: return range_of_wholes(1 - a.high, 1 - a.low);
    case IR_SELECT: return a.low == 1 ? b : a.high == 0 ? operands[2] : range_join(b, operands[2]);
    case IR_CONVERT:
    case IR_TO_INT: return conversion(op, a);
    case IR_UNSIGNED: return a.low >= 0 ? a : range_of_wholes(0, UINT32_MAX);
    case IR_RANDOM: return (ir_range){0, 1 - (op->type == IR_F32 ? 0x1p-24 : 0x1p-53), false, true};
    default: return rules->has_native_functions ? any_number : real_function(op->code, a);
    }
}

/* The next float at or above `end`, or zero if a device may flush that to zero. */
static double float_above(double end)
{
    float above = (float)end;

    if (above < end)
        above = nextafterf(above, INFINITY);
    return above < 0 && above > -FLT_MIN ? 0 : above;
}

static bool is_power_of_two(ir_range range)
{
    int exponent;
    return range_is_point(range) && fabs(frexp(range.low, &exponent)) == 0.5;
}

static ir_range as_real(const ir_op *op, ir_range range, const ir_range *operands)
{
    bool is_exact = (!range.may_be_fractional && range_magnitude(range) < EXACT_F64) ||
                    is_power_of_two(operands[op->arg_count - 1]);

    if (op->code == IR_MUL && op->type == IR_F64 && !is_exact) {
        range.low = range.low == 0 ? 0 : nextafter(range.low, -INFINITY);
        range.high = range.high == 0 ? 0 : nextafter(range.high, INFINITY);
    }
    if (op->type == IR_F32) {
        range.low = -float_above(-range.low);
        range.high = float_above(range.high);
    }
    if (range.low == range.high)
        range.may_be_fractional = range.low != trunc(range.low);
    return range;
}

static ir_range as_integer(const ir_op *op, ir_range range, const interval_rules *rules)
{
    ir_range all = range_of_type(op->type);
    bool never_overflows = op->code == IR_ADD || op->code == IR_SUB || op->code == IR_MUL ||
                           op->code == IR_NEG || op->code == IR_ABS;
    bool keeps_operand =
        op->code == IR_MIN || op->code == IR_MAX || op->code == IR_SELECT || op->code == IR_INT_REM;

    if (op->code == IR_INT_REM && rules->overflow_is_unused)
        range.may_be_nan = false;
    if (range_contains(all, range) && (keeps_operand || range_magnitude(range) <= EXACT_F64))
        return range;
    if (op->type == IR_I32 && never_overflows && rules->overflow_is_unused)
        return range_meet(all, range);
    return all;
}

ir_range range_of_calculation(const ir_op *op, const ir_range *operands, const interval_rules *rules)
{
    ir_range range = calculate(op, operands, rules);

    if (ir_is_float(op->type))
        return as_real(op, range, operands);
    return op->type == IR_WHOLE ? range : as_integer(op, range, rules);
}
