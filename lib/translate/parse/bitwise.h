/* What JavaScript's binary bitwise operators give, for a kernel's constants and on a pipeline's host. */
#ifndef GPUCL_TRANSLATE_PARSE_BITWISE_H
#define GPUCL_TRANSLATE_PARSE_BITWISE_H

#include "translate/ir/evaluate.h"
#include "translate/parse/token.h"

static inline double evaluate_bitwise(operator_kind op, double left, double right)
{
    int32_t a = wrap_to_int32(left), b = wrap_to_int32(right);

    switch (op) {
    case OP_BIT_AND: return a & b;
    case OP_BIT_OR: return a | b;
    case OP_BIT_XOR: return a ^ b;
    case OP_SHIFT_LEFT: return (int32_t)((uint32_t)a << (b & 31));
    case OP_SHIFT_RIGHT: return a >> (b & 31);
    default: return (uint32_t)a >> (b & 31);
    }
}

#endif
