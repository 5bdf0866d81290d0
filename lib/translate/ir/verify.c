#include <inttypes.h>

#include "translate/ir/ir.h"

typedef struct verifier {
    const ir_function *function;
    const char *pass;
    const ir_op **in_scope; /* by id */
} verifier;

static void require(const verifier *verifier, const ir_op *op, bool holds, const char *rule)
{
    if (!holds)
        arena_fail(verifier->function->arena, ARENA_INTERNAL,
                   "internal error: after %s, operation %" PRIu32 " (%s) breaks a rule: %s", verifier->pass,
                   op->id, ir_codes[op->code].name, rule);
}

static void verify_uses(const verifier *verifier, const ir_op *user, ir_op *const *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const ir_op *value = values[i];
        require(verifier, user,
                value && value->id < verifier->function->op_count && verifier->in_scope[value->id] == value &&
                    value->type != IR_VOID,
                "an operand is a value in scope");
    }
}

static void verify_slots(const verifier *verifier, const ir_op *construct, ir_op *const *values)
{
    verify_uses(verifier, construct, values, construct->result_count);
    for (size_t i = 0; i < construct->result_count; i++)
        require(verifier, construct,
                values[i]->type == construct->results[i]->type &&
                    values[i]->lanes == construct->results[i]->lanes,
                "all values of a slot have one type");
}

static bool is_index(const ir_op *op)
{
    return ir_is_integer(op->type) || op->type == IR_WHOLE;
}

static bool operands_match_result(const ir_op *op, size_t first)
{
    for (size_t i = first; i < op->arg_count; i++)
        if (op->args[i]->type != op->type || op->args[i]->lanes != op->lanes)
            return false;
    return true;
}

static bool are_comparable(const ir_op *a, const ir_op *b)
{
    return a->lanes == b->lanes && (a->type == b->type || (a->type == IR_WHOLE && ir_is_float(b->type)) ||
                                    (b->type == IR_WHOLE && ir_is_float(a->type)));
}

static bool is_condition(const ir_op *op)
{
    return op->type == IR_BOOL && op->lanes == 1;
}

static bool is_well_typed(const ir_op *op)
{
    ir_op *const *args = op->args;

    if (ir_codes[op->code].flags & IR_MATH)
        return ir_is_float(op->type) && operands_match_result(op, 0);
    switch (op->code) {
    case IR_DIV:
    case IR_FMA:
    case IR_RSQRT: return ir_is_float(op->type) && operands_match_result(op, 0);
    case IR_REM: return (ir_is_float(op->type) || op->type == IR_WHOLE) && operands_match_result(op, 0);
    case IR_FLOOR_DIV:
    case IR_TRUNC_DIV:
    case IR_WRAP: return op->type == IR_WHOLE && operands_match_result(op, 0);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return (op->type == IR_BOOL || ir_is_integer(op->type)) && operands_match_result(op, 0);
    case IR_NOT: return op->type == IR_BOOL && operands_match_result(op, 0);
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_NEG:
    case IR_ABS:
    case IR_MIN:
    case IR_MAX: return op->type > IR_BOOL && operands_match_result(op, 0);
    case IR_INT_DIV:
    case IR_INT_REM:
    case IR_SHL:
    case IR_SHR:
    case IR_SHR_UNSIGNED:
    case IR_WRAPPING_ADD:
    case IR_WRAPPING_SUB:
    case IR_WRAPPING_MUL:
    case IR_CLZ: return ir_is_integer(op->type) && operands_match_result(op, 0);
    case IR_LT:
    case IR_LE:
    case IR_EQ: return op->type == IR_BOOL && are_comparable(args[0], args[1]);
    case IR_SELECT:
        return args[0]->type == IR_BOOL && (args[0]->lanes == 1 || args[0]->lanes == op->lanes) &&
               operands_match_result(op, 1);
    case IR_TO_INT: return ir_is_integer(op->type);
    case IR_UNSIGNED: return args[0]->type == IR_I32 && (op->type == IR_WHOLE || op->type == IR_I64);
    case IR_LOAD:
    case IR_GATHER: return is_index(args[0]) && op->type == op->buffer->type;
    case IR_STORE:
    case IR_SCATTER: return is_index(args[0]) && args[1]->type == op->buffer->type;
    case IR_WRITE:
    case IR_REDUCE: return is_index(args[0]);
    case IR_CHECK:
    case IR_IF: return is_condition(args[0]);
    case IR_BREAK: return is_condition(ir_control(op));
    case IR_FOR: return is_index(ir_control(op)) && ir_control(op)->lanes == 1;
    default: return true;
    }
}

static void set_scope(const verifier *verifier, ir_op *const *values, size_t count, bool is_in)
{
    for (size_t i = 0; i < count; i++)
        verifier->in_scope[values[i]->id] = is_in ? values[i] : NULL;
}

static void set_loop_scope(const verifier *verifier, const ir_block *block, bool is_in)
{
    if (block->counter) {
        set_scope(verifier, &block->counter, 1, is_in);
        set_scope(verifier, block->carried, block->owner->result_count, is_in);
    }
}

static void verify_block(const verifier *verifier, const ir_block *block);

static void verify_op(const verifier *verifier, const ir_block *block, const ir_op *op)
{
    int operand_count = ir_codes[op->code].operand_count;

    require(verifier, op, op->block == block, "it knows its block");
    require(verifier, op, operand_count == IR_ANY_COUNT || (size_t)operand_count == op->arg_count,
            "it has as many operands as its code takes");
    verify_uses(verifier, op, op->args, op->arg_count);
    require(verifier, op, is_well_typed(op), "its operands' types suit it");
    if (op->code == IR_BREAK) {
        require(verifier, op, block->counter && op->arg_count == block->owner->result_count + 1,
                "a break is directly in a loop, and gives all its results");
        verify_slots(verifier, block->owner, op->args);
    }
    if (ir_is_loop(op))
        verify_slots(verifier, op, op->args);
    for (size_t j = 0; j < 2 && op->bodies[j]; j++)
        verify_block(verifier, op->bodies[j]);
}

static void verify_block(const verifier *verifier, const ir_block *block)
{
    set_loop_scope(verifier, block, true);
    for (size_t i = 0; i < block->ops.count; i++) {
        ir_op *op = block->ops.items[i];

        verify_op(verifier, block, op);
        set_scope(verifier, &op, 1, true);
        set_scope(verifier, op->results, op->result_count, true);
    }
    if (block->owner)
        verify_slots(verifier, block->owner, block->yields);

    set_loop_scope(verifier, block, false);
    set_scope(verifier, block->ops.items, block->ops.count, false);
    for (size_t i = 0; i < block->ops.count; i++)
        set_scope(verifier, block->ops.items[i]->results, block->ops.items[i]->result_count, false);
}

void ir_verify(const ir_function *function, const char *pass)
{
    verifier verifier = {function, pass, ARENA_ARRAY(function->arena, const ir_op *, function->op_count)};
    verify_block(&verifier, function->body);
}
