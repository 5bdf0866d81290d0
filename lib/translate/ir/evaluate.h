/* What each operation gives for constant operands: the meaning that folding uses and back ends must match. */
#ifndef GPUCL_TRANSLATE_IR_EVALUATE_H
#define GPUCL_TRANSLATE_IR_EVALUATE_H

#include "translate/ir/ir.h"

/* As in an IR_CONST: `number` always, and for bool, i32 and i64 also `integer`, which is exact. */
typedef struct ir_value {
    double number;
    int64_t integer;
} ir_value;

/* Evaluates one lane of `op`, given a value for each operand. Returns false if the operands do not decide
 * it: it reads memory, draws a random number, would trap, or is no calculation at all. */
bool ir_evaluate(const ir_op *op, const ir_value *operands, ir_value *result);

/* A calculation on doubles. One of a single operand ignores `b`. */
double ir_evaluate_real(ir_code code, double a, double b);

/* As `number | 0` in JavaScript. */
int32_t wrap_to_int32(double number);

/* Whether a device may compute it less accurately than ir_evaluate does. */
bool ir_is_approximate(ir_code code);
/* Whether an operation on reals takes many instructions, which on a GPU include a branch. */
bool ir_is_slow(ir_code code);

/* Whether it is a call of a long function, rather than an instruction or a few. */
bool ir_is_costly(ir_code code);

#endif
