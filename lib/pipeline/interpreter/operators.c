/* JavaScript's operators, on doubles and strings. */
#include <math.h>
#include <string.h>

#include "pipeline/host.h"
#include "translate/ir/evaluate.h"
#include "translate/parse/bitwise.h"

host_value host_unary(host *host, operator_kind op, host_value operand)
{
    switch (op) {
    case OP_VOID: return host_undefined();
    case OP_NOT: return host_boolean(!host_is_true(host, operand));
    case OP_BIT_NOT: return host_number(~wrap_to_int32(host_to_number(host, operand)));
    case OP_SUBTRACT: return host_number(-host_to_number(host, operand));
    default: return host_number(host_to_number(host, operand));
    }
}

bool host_needs_right(host *host, operator_kind op, host_value left)
{
    return op == OP_COALESCE ? left.kind == HOST_UNDEFINED : host_is_true(host, left) == (op == OP_AND);
}

static bool is_numeric(host_value value)
{
    return value.kind == HOST_NUMBER || value.kind == HOST_BOOLEAN;
}

static bool are_equal(host *host, host_value a, host_value b, bool is_strict)
{
    if (is_numeric(a) && is_numeric(b))
        return a.number == b.number && (a.kind == b.kind || !is_strict);
    if (a.kind != b.kind && !is_strict && a.kind != HOST_UNDEFINED && b.kind != HOST_UNDEFINED)
        host_fail(host, "'==' and '!=' would convert %s and %s: use '===' or '!=='", host_kind_name(a),
                  host_kind_name(b));
    if (a.kind != b.kind)
        return false;
    if (a.kind == HOST_STRING)
        return strcmp(host_text(a), host_text(b)) == 0;
    return a.kind == HOST_UNDEFINED || (is_object(a) ? a.object == b.object : a.builtin == b.builtin);
}

static host_value calculate(operator_kind op, double a, double b)
{
    switch (op) {
    case OP_ADD: return host_number(a + b);
    case OP_SUBTRACT: return host_number(a - b);
    case OP_MULTIPLY: return host_number(a * b);
    case OP_DIVIDE: return host_number(a / b);
    case OP_REMAINDER: return host_number(fmod(a, b));
    case OP_POWER: return host_number(ir_evaluate_real(IR_POW, a, b));
    case OP_LESS: return host_boolean(a < b);
    case OP_LESS_EQUAL: return host_boolean(a <= b);
    case OP_GREATER: return host_boolean(a > b);
    case OP_GREATER_EQUAL: return host_boolean(a >= b);
    default: return host_number(evaluate_bitwise(op, a, b));
    }
}

host_value host_binary(host *host, operator_kind op, host_value left, host_value right)
{
    left = host_resolve(host, left);
    right = host_resolve(host, right);
    if (op >= OP_EQUAL && op <= OP_DISTINCT)
        return host_boolean(are_equal(host, left, right, op >= OP_IDENTICAL) ==
                            (op == OP_EQUAL || op == OP_IDENTICAL));
    if (op == OP_ADD && (left.kind == HOST_STRING || right.kind == HOST_STRING)) {
        text out = host_begin_text(host);

        host_add_text(host, &out, left, false);
        host_add_text(host, &out, right, false);
        return host_end_text(host, &out);
    }
    if (op >= OP_LESS && op <= OP_GREATER_EQUAL && left.kind == HOST_STRING && right.kind == HOST_STRING)
        return calculate(op, (double)strcmp(host_text(left), host_text(right)), 0);
    double a = host_to_number(host, left);
    return calculate(op, a, host_to_number(host, right));
}
