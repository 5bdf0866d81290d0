#include "translate/ir/evaluate.h"

#include <math.h>

bool ir_is_slow(ir_code code)
{
    return code == IR_DIV || code == IR_SQRT || ir_is_approximate(code);
}

bool ir_is_approximate(ir_code code)
{
    return ir_codes[code].math_cost > 0 || code == IR_RSQRT;
}

bool ir_is_costly(ir_code code)
{
    return ir_codes[code].math_cost > 0 || code == IR_REM || code == IR_RANDOM || code == IR_NATIVE;
}

int32_t wrap_to_int32(double number)
{
    return isfinite(number) ? (int32_t)(uint32_t)(int64_t)fmod(number, 0x1p32) : 0;
}

static bool give_integer(ir_type type, uint64_t bits, ir_value *result)
{
    int64_t integer = type == IR_I32 ? (int32_t)(uint32_t)bits : (int64_t)bits;

    *result = (ir_value){(double)integer, integer};
    return true;
}

static bool give_number(ir_type type, double number, ir_value *result)
{
    *result = (ir_value){type == IR_F32 ? (float)number : type == IR_WHOLE ? number + 0.0 : number, 0};
    return true;
}

static double minimum(double a, double b)
{
    if (isnan(a) || isnan(b))
        return NAN;
    return a < b || (a == b && signbit(a)) ? a : b;
}

/* Halves go up, and the sign of a zero is the operand's. */
static double round_half_up(double a)
{
    double below = floor(a);
    return copysign(a - below >= 0.5 ? below + 1 : below, a);
}

static double javascript_pow(double a, double b)
{
    return isnan(b) || (fabs(a) == 1 && isinf(b)) ? NAN : pow(a, b);
}

/* libm's narrower ones miss exact cubes. */
static double round_to_half(double a)
{
    return half_to_float(half_from_double(a));
}

/* musl's gives a number for some negative arguments. */
static double checked_acosh(double a)
{
    return a < 1 ? NAN : acosh(a);
}

static double cube_root(double a)
{
    return (double)cbrtl(a);
}

static double wrap(double a, double b)
{
    double rest = fmod(a, b);
    return rest < 0 ? rest + b : rest;
}

/* The arguments of a reference function in IR_MATH_FUNCTIONS, by its operand count. */
#define OPERANDS_1 a
#define OPERANDS_2 a, b

static bool evaluate_number(const ir_op *op, const ir_value *operands, ir_value *result)
{
    double a = operands[0].number, b = op->arg_count > 1 ? operands[1].number : 0, number;

    switch (op->code) {
    case IR_ADD: number = a + b; break;
    case IR_SUB: number = a - b; break;
    case IR_MUL: number = a * b; break;
    case IR_DIV: number = a / b; break;
    case IR_NEG: number = -a; break;
    case IR_MIN: number = minimum(a, b); break;
    case IR_MAX: number = -minimum(-a, -b); break;
    case IR_FMA:
        number = op->type == IR_F32 ? fmaf((float)a, (float)b, (float)operands[2].number)
                                    : fma(a, b, operands[2].number);
        break;
    case IR_RSQRT: number = 1 / sqrt(a); break;
    case IR_SIGN: number = a > 0 ? 1 : a < 0 ? -1 : a; break;
    case IR_ABS: number = fabs(a); break;
    case IR_SQRT: number = sqrt(a); break;
    case IR_FLOOR: number = floor(a); break;
    case IR_CEIL: number = ceil(a); break;
    case IR_TRUNC: number = trunc(a); break;
    case IR_ROUND: number = round_half_up(a); break;
    case IR_REM: number = fmod(a, b); break;
    case IR_FLOOR_DIV: number = floor(a / b); break;
    case IR_TRUNC_DIV: number = trunc(a / b); break;
    case IR_WRAP: number = wrap(a, b); break;
    case IR_UNSIGNED: number = (uint32_t)operands[0].integer; break;
#define X(code, name, operand_count, cost, reference, loop)                                                  \
    case code: number = reference(OPERANDS_##operand_count); break;
        IR_MATH_FUNCTIONS(X)
#undef X
    default: return false;
    }
    return give_number(op->type, number, result);
}

static bool evaluate_integer(const ir_op *op, const ir_value *operands, ir_value *result)
{
    int64_t left = operands[0].integer, right = op->arg_count > 1 ? operands[1].integer : 0;
    uint64_t a = (uint64_t)left, b = (uint64_t)right, bits;
    unsigned shift = (unsigned)(b & (op->type == IR_I32 ? 31 : 63));

    switch (op->code) {
    case IR_ADD:
    case IR_WRAPPING_ADD: bits = a + b; break;
    case IR_SUB:
    case IR_WRAPPING_SUB: bits = a - b; break;
    case IR_MUL:
    case IR_WRAPPING_MUL: bits = a * b; break;
    case IR_NEG: bits = -a; break;
    case IR_ABS: bits = left < 0 ? -a : a; break;
    case IR_MIN: bits = left < right ? a : b; break;
    case IR_MAX: bits = left < right ? b : a; break;
    case IR_INT_DIV:
    case IR_INT_REM:
        if (right == 0 || (right == -1 && left == (op->type == IR_I32 ? INT32_MIN : INT64_MIN)))
            return false;
        bits = (uint64_t)(op->code == IR_INT_DIV ? left / right : left % right);
        break;
    case IR_AND: bits = a & b; break;
    case IR_OR: bits = a | b; break;
    case IR_XOR: bits = a ^ b; break;
    case IR_NOT: bits = !a; break;
    case IR_SHL: bits = a << shift; break;
    case IR_SHR: bits = left < 0 ? ~(~a >> shift) : a >> shift; break;
    case IR_SHR_UNSIGNED: bits = (op->type == IR_I32 ? (uint32_t)a : a) >> shift; break;
    case IR_CLZ: bits = (uint32_t)a ? (uint64_t)__builtin_clz((uint32_t)a) : 32; break;
    case IR_UNSIGNED: bits = (uint32_t)a; break;
    default: return false;
    }
    return give_integer(op->type, bits, result);
}

static bool compare(const ir_op *op, ir_value a, ir_value b)
{
    bool is_integer = ir_is_integer(op->args[0]->type);
    bool is_less = is_integer ? a.integer < b.integer : a.number < b.number;
    bool is_equal = is_integer ? a.integer == b.integer : a.number == b.number;

    return (op->code != IR_EQ && is_less) || (op->code != IR_LT && is_equal);
}

static uint64_t low_bits(double number)
{
    if (!isfinite(number))
        return 0;
    uint64_t magnitude = (uint64_t)fmod(fabs(number), 0x1p64);
    return number < 0 ? -magnitude : magnitude;
}

static bool convert(ir_type to, ir_type from, ir_value a, ir_value *result)
{
    if (to == IR_BOOL)
        return give_integer(to, a.number < 0 || a.number > 0, result);
    if (ir_is_integer(to))
        return give_integer(to, ir_is_integer(from) ? (uint64_t)a.integer : low_bits(a.number), result);
    return give_number(to, to == IR_F32 && from == IR_I64 ? (float)a.integer : a.number, result);
}

bool ir_evaluate(const ir_op *op, const ir_value *operands, ir_value *result)
{
    if (op->arg_count == 0)
        return false;
    switch (op->code) {
    case IR_LT:
    case IR_LE:
    case IR_EQ: return give_integer(IR_BOOL, compare(op, operands[0], operands[1]), result);
    case IR_SELECT: *result = operands[operands[0].integer ? 1 : 2]; return true;
    case IR_CONVERT:
    case IR_TO_INT: return convert(op->type, op->args[0]->type, operands[0], result);
    default:
        return op->type == IR_BOOL || ir_is_integer(op->type) ? evaluate_integer(op, operands, result)
                                                              : evaluate_number(op, operands, result);
    }
}

double ir_evaluate_real(ir_code code, double a, double b)
{
    const ir_op op = {.code = code, .type = IR_F64, .arg_count = (size_t)ir_codes[code].operand_count};
    const ir_value operands[] = {{a, 0}, {b, 0}, {0, 0}};
    ir_value result;

    return evaluate_number(&op, operands, &result) ? result.number : NAN;
}
