/* `break`, `continue` and `return`. The IR has no jump, so each target has a flag that guards the
 * statements on the way to it. At most one flag is true at a time. */
#include "translate/lower/lowering.h"

void jump_open(lowering *lowering, const syntax_node *statement, node_kind kind, slot *flag)
{
    LIST_PUSH(lowering->arena, lowering->jumps, (jump){statement, kind, flag});
    slot_write(lowering, flag, lowering->booleans[false]);
}

void jump_close(lowering *lowering)
{
    slot_write(lowering, lowering->jumps.items[--lowering->jumps.count].flag, NULL);
}

void jump_take(lowering *lowering, const syntax_node *statement, node_kind kind)
{
    const jump *target = &lowering->jumps.items[lowering->jumps.count - 1];

    while (target->kind != kind || target->statement != statement)
        target--;
    slot_write(lowering, target->flag, lowering->booleans[true]);
}

static ir_op *flag_at(const lowering *lowering, size_t position)
{
    return lowering->jumps.items[position].flag->value->op;
}

ir_op *jumps_pending(lowering *lowering, size_t end)
{
    ir_op *pending = lowering->booleans[false]->op;

    for (size_t i = lowering->frame->first_jump; i < end; i++)
        if (!ir_is_const(flag_at(lowering, i), 0))
            pending = select_op(lowering, flag_at(lowering, i), lowering->booleans[true]->op, pending);
    return pending;
}

bool has_surely_jumped(const lowering *lowering)
{
    for (size_t i = lowering->frame->first_jump; i < lowering->jumps.count; i++)
        if (ir_is_const(flag_at(lowering, i), 1))
            return true;
    return false;
}

void assume_jumped(lowering *lowering, size_t end)
{
    slot *only = NULL;

    for (size_t i = lowering->frame->first_jump; i < end; i++) {
        if (ir_is_const(flag_at(lowering, i), 0))
            continue;
        if (only)
            return;
        only = lowering->jumps.items[i].flag;
    }
    if (only)
        slot_write(lowering, only, lowering->booleans[true]);
}

void assume_not_jumped(lowering *lowering, size_t end)
{
    slot_value_list survivors = lowering->survivors;

    lowering->survivors = (slot_value_list){0};
    for (size_t i = lowering->frame->first_jump; i < end; i++)
        slot_write(lowering, lowering->jumps.items[i].flag, lowering->booleans[false]);
    slot_write(lowering, &lowering->frame->result, NULL);
    if (ir_is_const(jumps_pending(lowering, lowering->jumps.count), 0))
        for (size_t i = 0; i < survivors.count; i++)
            slot_write(lowering, survivors.items[i].slot, survivors.items[i].value);
}
