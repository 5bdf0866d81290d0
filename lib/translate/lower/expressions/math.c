/* The members of Math. */
#include <math.h>
#include <string.h>

#include "translate/ir/evaluate.h"
#include "translate/lower/lowering.h"
#include "translate/parse/diagnostic.h"

enum { LARGEST_REAL_PRODUCT = 8, LARGEST_WHOLE_PRODUCT = 64 }; /* exponents that are multiplied out */

typedef struct math_function {
    const char *name;
    size_t least; /* arguments; missing ones are NaN */
    const value *(*apply)(lowering *lowering, const struct math_function *function, value_list numbers);
    ir_code code;
} math_function;

/* What JavaScript gives for the known values of `a` and `b`. A function of one operand ignores `b`. */
static double known_result(ir_code code, const value *a, const value *b)
{
    return ir_evaluate_real(code, a->known, b->known);
}

static value *real_function(lowering *lowering, ir_code code, const value *a, const value *b)
{
    ir_op *left = real_op(lowering, a);
    ir_op *op = ir_binary(lowering->builder, code, left, real_op(lowering, b));

    return derive(lowering, op, known_result(code, a, b), a, b);
}

static const value *apply_real(lowering *lowering, const math_function *function, value_list numbers)
{
    const value *x = numbers.items[0];

    if (ir_codes[function->code].operand_count == 2)
        return real_function(lowering, function->code, x, numbers.items[1]);
    ir_op *op = ir_unary(lowering->builder, function->code, lowering->real, real_op(lowering, x));
    return derive(lowering, op, known_result(function->code, x, x), x, x);
}

static const value *apply_rounding(lowering *lowering, const math_function *function, value_list numbers)
{
    return rounded(lowering, function->code, numbers.items[0]);
}

static const value *absolute(lowering *lowering, const value *x)
{
    value *result =
        derive(lowering, ir_unary(lowering->builder, IR_ABS, x->op->type, x->op), fabs(x->known), x, x);

    result->was_real |= x->was_real;
    return result;
}

static const value *apply_abs(lowering *lowering, const math_function *function, value_list numbers)
{
    (void)function;
    return absolute(lowering, numbers.items[0]);
}

const value *extreme(lowering *lowering, ir_code code, const value *a, const value *b)
{
    if (!is_whole(a) || !is_whole(b))
        return real_function(lowering, code, a, b);
    value *result =
        derive(lowering, ir_binary(lowering->builder, code, a->op, b->op), known_result(code, a, b), a, b);
    result->was_real = a->was_real || b->was_real;
    return result;
}

static const value *apply_extreme(lowering *lowering, const math_function *function, value_list numbers)
{
    if (!numbers.count)
        return value_constant(lowering, function->code == IR_MIN ? INFINITY : -INFINITY);
    const value *result = numbers.items[0];
    for (size_t i = 1; i < numbers.count; i++)
        result = extreme(lowering, function->code, result, numbers.items[i]);
    return result;
}

static const value *apply_sign(lowering *lowering, const math_function *function, value_list numbers)
{
    if (!is_whole(numbers.items[0]))
        return apply_real(lowering, function, numbers);
    const value *at_most_one = extreme(lowering, IR_MIN, numbers.items[0], value_constant(lowering, 1));
    return extreme(lowering, IR_MAX, at_most_one, value_constant(lowering, -1));
}

static const value *apply_hypot(lowering *lowering, const math_function *function, value_list numbers)
{
    if (numbers.count < 2)
        return numbers.count ? absolute(lowering, numbers.items[0]) : value_constant(lowering, 0);
    const value *result = numbers.items[0];
    for (size_t i = 1; i < numbers.count; i++)
        result = real_function(lowering, function->code, result, numbers.items[i]);
    return result;
}

static const value *multiply_out(lowering *lowering, const value *base, int exponent)
{
    if (exponent < 2)
        return exponent ? base : value_constant(lowering, 1);
    const value *root = multiply_out(lowering, base, exponent / 2);
    const value *square = apply_arithmetic(lowering, OP_MULTIPLY, root, root);
    return exponent % 2 ? apply_arithmetic(lowering, OP_MULTIPLY, square, base) : square;
}

const value *raise_to_power(lowering *lowering, const value *base, const value *exponent)
{
    ir_builder *builder = lowering->builder;
    double n = exponent->known;

    if (base->certainty != CERTAINTY_CONSTANT && exponent->certainty == CERTAINTY_CONSTANT &&
        is_whole(exponent)) {
        if (n >= 0 && n <= (is_whole(base) ? LARGEST_WHOLE_PRODUCT : LARGEST_REAL_PRODUCT))
            return multiply_out(lowering, base, (int)n);
        if (n == -1)
            return apply_arithmetic(lowering, OP_DIVIDE, value_constant(lowering, 1), base);
    }
    const value *power = real_function(lowering, IR_POW, base, exponent);
    if (!is_whole(base) || !is_whole(exponent) || power->certainty == CERTAINTY_CONSTANT)
        return power;

    /* 10 ** k has no fraction, whatever the device's pow makes of it. */
    ir_op *is_fraction = ir_binary(builder, IR_LT, exponent->op, whole_op(lowering, 0));
    ir_op *nearest = ir_unary(builder, IR_ROUND, lowering->real, power->op);
    return derive(lowering, select_op(lowering, is_fraction, power->op, nearest),
                  known_result(IR_POW, base, exponent), base, exponent);
}

static const value *apply_pow(lowering *lowering, const math_function *function, value_list numbers)
{
    (void)function;
    return raise_to_power(lowering, numbers.items[0], numbers.items[1]);
}

static const value *apply_clz32(lowering *lowering, const math_function *function, value_list numbers)
{
    const value *x = numbers.items[0];
    uint32_t bits = (uint32_t)wrap_to_int32(x->known);
    ir_op *count = ir_unary(lowering->builder, function->code, IR_I32, wrapped_op(lowering, IR_I32, x));

    return derive(lowering, ir_convert(lowering->builder, IR_WHOLE, count), bits ? __builtin_clz(bits) : 32,
                  x, x);
}

static const value *apply_imul(lowering *lowering, const math_function *function, value_list numbers)
{
    const value *a = numbers.items[0], *b = numbers.items[1];
    ir_op *left = wrapped_op(lowering, IR_I32, a), *right = wrapped_op(lowering, IR_I32, b);
    ir_op *product = ir_binary(lowering->builder, function->code, left, right);
    int32_t known = (int32_t)((uint32_t)wrap_to_int32(a->known) * (uint32_t)wrap_to_int32(b->known));

    return derive(lowering, ir_convert(lowering->builder, IR_WHOLE, product), known, a, b);
}

static const value *apply_fround(lowering *lowering, const math_function *function, value_list numbers)
{
    (void)function;
    return rounded_to_single(lowering, numbers.items[0]);
}

static const value *apply_random(lowering *lowering, const math_function *function, value_list numbers)
{
    const value *draws = lowering->draws.value;

    (void)numbers;
    if (!lowering->is_in_kernel)
        REFUSE(lowering, lowering->node,
               "Math.random() belongs to a cell, so it cannot be used outside the kernel");
    const value *cell = cell_number(lowering);
    slot_write(lowering, &lowering->draws,
               apply_arithmetic(lowering, OP_ADD, draws, value_constant(lowering, 1)));
    return value_of_op(lowering,
                       ir_add(lowering->builder, &(ir_op){.code = function->code,
                                                          .type = lowering->real,
                                                          .arg_count = 2,
                                                          .args = (ir_op *[]){cell->op, draws->op}}));
}

/* A name is looked up from the top, so hypot and pow override their rows in IR_MATH_FUNCTIONS. */
/* clang-format off */
static const math_function functions[] = {
    {"abs", 1, apply_abs, IR_ABS},
    {"ceil", 1, apply_rounding, IR_CEIL},
    {"clz32", 1, apply_clz32, IR_CLZ},
    {"floor", 1, apply_rounding, IR_FLOOR},
    {"fround", 1, apply_fround, IR_CONVERT},
    {"hypot", 0, apply_hypot, IR_HYPOT},
    {"imul", 2, apply_imul, IR_WRAPPING_MUL},
    {"max", 0, apply_extreme, IR_MAX},
    {"min", 0, apply_extreme, IR_MIN},
    {"pow", 2, apply_pow, IR_POW},
    {"random", 0, apply_random, IR_RANDOM},
    {"round", 1, apply_rounding, IR_ROUND},
    {"sign", 1, apply_sign, IR_SIGN},
    {"sqrt", 1, apply_real, IR_SQRT},
    {"trunc", 1, apply_rounding, IR_TRUNC},
#define X(code, name, operand_count, ...) {#name, operand_count, apply_real, code},
    IR_MATH_FUNCTIONS(X)
#undef X
};
/* clang-format on */

static const struct {
    const char *name;
    double number;
} constants[] = {
#define X(name, number) {#name, number},
    MATH_CONSTANTS(X)
#undef X
};

const char *math_member_name(size_t index)
{
    size_t function_count = sizeof functions / sizeof *functions;

    if (index < function_count)
        return functions[index].name;
    index -= function_count;
    return index < sizeof constants / sizeof *constants ? constants[index].name : NULL;
}

const value *math_member(lowering *lowering, const syntax_node *member)
{
    size_t function_count = sizeof functions / sizeof *functions;
    suggestion suggestion = {.wanted = member->name};

    for (size_t i = 0; math_member_name(i); i++)
        if (strcmp(math_member_name(i), member->name) == 0)
            return i < function_count ? value_new(lowering, FORM_MATH, i)
                                      : value_constant(lowering, constants[i - function_count].number);
    for (size_t i = 0; math_member_name(i); i++)
        suggestion_consider(&suggestion, math_member_name(i));
    REFUSE(lowering, member, "Math has no member '%s'%s", member->name,
           suggestion_text(lowering->arena, &suggestion));
}

const value *call_math(lowering *lowering, size_t index, const syntax_node *call, value_list arguments)
{
    const math_function *function = &functions[index];

    while (arguments.count < function->least)
        LIST_PUSH(lowering->arena, arguments, lowering->undefined);
    /* As in a.map(Math.abs), surplus arguments need not be numbers. */
    if (function->least && is_in_library(call->token))
        arguments.count = function->least;
    for (size_t i = 0; i < arguments.count; i++)
        arguments.items[i] = to_number(lowering, arguments.items[i], argument_node(call, i));
    return function->apply(lowering, function, arguments);
}

const value *to_channel(lowering *lowering, const value *number)
{
    const value *clamped = extreme(lowering, IR_MAX, number, value_constant(lowering, 0));

    clamped = extreme(lowering, IR_MIN, clamped, value_constant(lowering, 1));
    return rounded(lowering, IR_ROUND,
                   apply_arithmetic(lowering, OP_MULTIPLY, clamped, value_constant(lowering, 255)));
}
