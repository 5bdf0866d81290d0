/* Which machine types hold a whole value exactly. */
#include "translate/optimise/narrow/narrowing.h"

enum { SINGLE_DEPTH = 4 };

ir_type type_for_range(const narrowing *narrowing, ir_range range)
{
    if (range_is_within(range, INT32_MIN, INT32_MAX))
        return IR_I32;
    if (range_is_within(range, -0x1p63, 0x1p63))
        return IR_I64;
    return range_magnitude(range) <= EXACT_F32 ? narrowing->translation->real : IR_F64;
}

ir_type type_on_device(const narrowing *narrowing, ir_range range)
{
    ir_type type = type_for_range(narrowing, range);
    return type == IR_F64 && !narrowing->has_fp64 ? IR_I64 : type;
}

bool holds_range(ir_type type, ir_range range)
{
    if (ir_is_float(type))
        return type == IR_F64 || range_magnitude(range) <= EXACT_F32;
    return type == IR_I32 ? range_is_within(range, INT32_MIN, INT32_MAX)
                          : range_is_within(range, -EXACT_F64, EXACT_F64);
}

bool is_single_number(double number)
{
    return (float)number == number || isnan(number);
}

bool holds_value(narrowing *narrowing, ir_type type, ir_op *value, bool only_compares)
{
    const ir_op *copy = copy_of(&narrowing->rewriter, value);

    if (value->code == IR_CONST && type == IR_F32)
        return is_single_number(value->number);
    if (copy && copy->type == type && (type != IR_I64 || only_compares))
        return true;
    return holds_range(type, range_at_use(narrowing, value));
}

ir_type type_for_operands(narrowing *narrowing, const ir_op *op, size_t first, ir_range result,
                          bool only_compares)
{
    ir_type real = narrowing->translation->real;
    bool prefers_real = false;

    for (size_t i = first; i < op->arg_count; i++) {
        const ir_op *copy = copy_of(&narrowing->rewriter, op->args[i]);
        prefers_real |= !copy || (copy->type == real && copy->code != IR_CONST);
    }
    ir_type candidates[] = {IR_I32, prefers_real ? real : IR_I64, prefers_real ? IR_I64 : real};
    for (size_t j = 0; j < 3; j++) {
        bool holds = holds_range(candidates[j], result);
        for (size_t i = first; i < op->arg_count && holds; i++)
            holds = holds_value(narrowing, candidates[j], op->args[i], only_compares);
        if (holds)
            return candidates[j];
    }
    return IR_F64;
}

ir_range range_of_slot(const ir_op *result)
{
    const ir_op *construct = result->owner;
    return ir_is_loop(construct)
               ? range_join(result->range, construct->bodies[0]->carried[result->integer]->range)
               : result->range;
}

/* A range cannot show this of a maximum that starts at -Infinity, or of the floor of a float. */
static bool is_single(const ir_op *value, const ir_op *slot, int depth)
{
    if (value->code == IR_CONST)
        return is_single_number(value->number);
    if (range_magnitude(value->range) <= EXACT_F32 ||
        (value->code == IR_CONVERT && value->args[0]->type == IR_F32))
        return true;
    if (value->code == IR_CARRIED)
        return slot && value->owner == slot->owner && value->integer == slot->integer;
    if (depth == SINGLE_DEPTH || (value->code != IR_MIN && value->code != IR_MAX && value->code != IR_SELECT))
        return false;
    return is_single(value->args[value->arg_count - 2], slot, depth + 1) &&
           is_single(value->args[value->arg_count - 1], slot, depth + 1);
}

/* Whether all that flows into a construct's slot is exact in f32, supposing that its carried value is. */
static bool is_single_slot(const ir_op *result)
{
    const ir_op *construct = result->owner;
    bool holds = construct->code == IR_IF || is_single(construct->args[result->integer], NULL, 0);

    for (size_t side = 0; side < 2 && construct->bodies[side]; side++) {
        const ir_block *body = construct->bodies[side];
        holds = holds && is_single(body->yields[result->integer], result, 0);
        for (size_t i = 0; i < body->ops.count && holds; i++)
            holds = body->ops.items[i]->code != IR_BREAK ||
                    is_single(body->ops.items[i]->args[result->integer], result, 0);
    }
    return holds;
}

ir_type type_of_slot(const narrowing *narrowing, const ir_op *result)
{
    ir_range range = range_of_slot(result);

    if (type_for_range(narrowing, range) == IR_F64 && narrowing->translation->real == IR_F32 &&
        is_single_slot(result))
        return IR_F32;
    return type_on_device(narrowing, range);
}
