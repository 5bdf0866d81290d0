#include "translate/ir/ir.h"

/* clang-format off */
const ir_code_info ir_codes[IR_CODE_COUNT] = {
#define X(code, name, operand_count, flags) [code] = {name, operand_count, flags, 0},
    IR_OPS(X)
#undef X
#define X(code, name, operand_count, cost, ...) [code] = {#name, operand_count, IR_PURE | IR_MATH, cost},
    IR_MATH_FUNCTIONS(X)
#undef X
};
/* clang-format on */

ir_type ir_register_type(element_type element)
{
    switch (element) {
    case ELEMENT_F16:
    case ELEMENT_F32: return IR_F32;
    case ELEMENT_F64: return IR_F64;
    case ELEMENT_BOOL: return IR_BOOL;
    case ELEMENT_U32:
    case ELEMENT_U64:
    case ELEMENT_I64: return IR_I64;
    default: return IR_I32;
    }
}

element_type ir_storage_type(ir_type type)
{
    switch (type) {
    case IR_BOOL: return ELEMENT_BOOL;
    case IR_I32: return ELEMENT_I32;
    case IR_I64: return ELEMENT_I64;
    case IR_F32: return ELEMENT_F32;
    default: return ELEMENT_F64;
    }
}

void ir_walk(const ir_block *block, void (*visit)(ir_op *op, void *context), void *context)
{
    for (size_t i = 0; i < block->ops.count; i++) {
        ir_op *op = block->ops.items[i];

        visit(op, context);
        for (size_t j = 0; j < 2 && op->bodies[j]; j++)
            ir_walk(op->bodies[j], visit, context);
    }
}

bool ir_contains(const ir_block *block, ir_code code)
{
    for (size_t i = 0; i < block->ops.count; i++) {
        const ir_op *op = block->ops.items[i];

        if (op->code == code)
            return true;
        for (size_t j = 0; j < 2 && op->bodies[j]; j++)
            if (ir_contains(op->bodies[j], code))
                return true;
    }
    return false;
}
