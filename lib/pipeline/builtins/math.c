/* Math, in double precision. */
#include <math.h>

#include "pipeline/host.h"
#include "translate/ir/evaluate.h"

static double number_at(host *host, host_call call, size_t index)
{
    return host_to_number(host, host_argument(host, call, index));
}

static host_value calculate(host *host, host_call call)
{
    ir_code code = (ir_code)call.builtin->code;
    double first = number_at(host, call, 0);

    return host_number(
        ir_evaluate_real(code, first, ir_codes[code].operand_count > 1 ? number_at(host, call, 1) : 0));
}

static host_value fold(host *host, host_call call)
{
    ir_code code = (ir_code)call.builtin->code;
    double result = code == IR_MIN ? INFINITY : code == IR_MAX ? -INFINITY : 0;

    for (size_t i = 0; i < call.count; i++)
        result = ir_evaluate_real(code, result, number_at(host, call, i));
    return host_number(result);
}

static host_value count_zeros(host *host, host_call call)
{
    uint32_t bits = (uint32_t)wrap_to_int32(number_at(host, call, 0));
    return host_number(bits ? __builtin_clz(bits) : 32);
}

static host_value round_to_single(host *host, host_call call)
{
    return host_number((float)number_at(host, call, 0));
}

static host_value multiply_wrapping(host *host, host_call call)
{
    uint32_t first = (uint32_t)wrap_to_int32(number_at(host, call, 0));
    return host_number((int32_t)(first * (uint32_t)wrap_to_int32(number_at(host, call, 1))));
}

static host_value refuse_random(host *host, host_call call)
{
    (void)call;
    host_fail(host, "Math.random() belongs in a kernel, where each cell has a stream of its own");
}

/* A name is looked up from the top, so hypot overrides its row in IR_MATH_FUNCTIONS. */
/* clang-format off */
const host_builtin math_members[] = {
    {.name = "abs", calculate, IR_ABS},
    {.name = "ceil", calculate, IR_CEIL},
    {.name = "clz32", count_zeros},
    {.name = "floor", calculate, IR_FLOOR},
    {.name = "fround", round_to_single},
    {.name = "hypot", fold, IR_HYPOT},
    {.name = "imul", multiply_wrapping},
    {.name = "max", fold, IR_MAX},
    {.name = "min", fold, IR_MIN},
    {.name = "random", refuse_random},
    {.name = "round", calculate, IR_ROUND},
    {.name = "sign", calculate, IR_SIGN},
    {.name = "sqrt", calculate, IR_SQRT},
    {.name = "trunc", calculate, IR_TRUNC},
#define X(code, function, ...) {.name = #function, calculate, code},
    IR_MATH_FUNCTIONS(X)
#undef X
#define X(constant, value) {.name = #constant, .number = (value)},
    MATH_CONSTANTS(X)
#undef X
    {0},
};
/* clang-format on */
