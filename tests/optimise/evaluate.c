/* The corners where JavaScript's answer is not C's. */
#include <criterion/criterion.h>
#include <math.h>

#include "translate/ir/evaluate.h"

Test(evaluate, follows_javascript)
{
    static const struct {
        ir_code code;
        ir_type from, to;
        double a, b, result;
    } cases[] = {
        {IR_ROUND, IR_F64, IR_F64, -2.5, 0, -2},
        {IR_ROUND, IR_F64, IR_F64, -0.2, 0, -0.0},
        {IR_ROUND, IR_F64, IR_F64, 0.49999999999999994, 0, 0},
        {IR_MIN, IR_F64, IR_F64, 0.0, -0.0, -0.0},
        {IR_MAX, IR_F64, IR_F64, -0.0, 0.0, 0.0},
        {IR_MAX, IR_F64, IR_F64, 1, NAN, NAN},
        {IR_POW, IR_F64, IR_F64, 1, INFINITY, NAN},
        {IR_ADD, IR_F32, IR_F32, 0x1p24, 1, 0x1p24},
        {IR_REM, IR_F64, IR_F64, -4, 2, -0.0},
        {IR_REM, IR_WHOLE, IR_WHOLE, -4, 2, 0.0},
        {IR_REM, IR_WHOLE, IR_WHOLE, 4, 0, NAN},
        {IR_FLOOR_DIV, IR_WHOLE, IR_WHOLE, -7, 2, -4},
        {IR_WRAP, IR_WHOLE, IR_WHOLE, -7, 5, 3},
        {IR_TO_INT, IR_F64, IR_I32, -4294967297.5, 0, -1},
        {IR_TO_INT, IR_F64, IR_I32, 3e9, 0, -1294967296},
        {IR_TO_INT, IR_F64, IR_I32, INFINITY, 0, 0},
        {IR_SHL, IR_I32, IR_I32, 1, 63, -2147483648.0},
        {IR_SHR_UNSIGNED, IR_I32, IR_I32, -1, 28, 15},
        {IR_CLZ, IR_I32, IR_I32, 0, 0, 32},
        {IR_CONVERT, IR_F64, IR_BOOL, NAN, 0, 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ir_op operand = {.type = cases[i].from};
        ir_op op = {.code = cases[i].code,
                    .type = cases[i].to,
                    .arg_count = (size_t)ir_codes[cases[i].code].operand_count,
                    .args = (ir_op *[]){&operand, &operand}};
        ir_value operands[] = {{cases[i].a, 0}, {cases[i].b, 0}}, got;
        double want = cases[i].result;

        for (size_t j = 0; j < 2 && cases[i].from == IR_I32; j++)
            operands[j].integer = (int64_t)operands[j].number;
        cr_assert(ir_evaluate(&op, operands, &got));
        cr_expect(isnan(want) ? isnan(got.number)
                              : got.number == want && !signbit(got.number) == !signbit(want),
                  "case %zu gives %g", i, got.number);
    }
}
