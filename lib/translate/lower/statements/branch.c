/* Two-way branches, and the merging of what their sides leave behind. */
#include "translate/lower/lowering.h"

/* A slot that a side changed, or with no slot the branch's result. */
typedef struct merge {
    slot *slot;
    const value *sides[2], *pattern;
} merge;

typedef LIST(merge) merge_list;

bool branch_begin(lowering *lowering, branch *branch, ir_op *condition)
{
    *branch = (struct branch){.condition = condition, .trail_start = lowering->trail.count};
    if (condition->code != IR_CONST)
        branch->op = ir_begin_if(lowering->builder, condition);
    return !ir_is_const(condition, 0);
}

/* Takes back what one side did, and gives the values that it left. */
static slot_value_list end_side(lowering *lowering, const branch *branch)
{
    slot_value_list changes = trail_changes(lowering, branch->trail_start);

    for (size_t i = 0; i < changes.count; i++)
        changes.items[i].value = changes.items[i].slot->value;
    trail_undo(lowering, branch->trail_start);
    return changes;
}

bool branch_else(lowering *lowering, branch *branch, const value *first_result)
{
    branch->first_result = first_result;
    if (branch->op) {
        branch->first_jumps = has_surely_jumped(lowering);
        branch->first_values = end_side(lowering, branch);
        ir_begin_else(lowering->builder, branch->op, NULL, 0);
    }
    return !ir_is_const(branch->condition, 1);
}

static void add_merges(lowering *lowering, merge_list *merges, slot_value_list values, int side)
{
    for (size_t i = 0; i < values.count; i++) {
        slot *slot = values.items[i].slot;

        if (slot->stamp != lowering->stamp) {
            slot->stamp = lowering->stamp;
            slot->position = merges->count;
            LIST_PUSH(lowering->arena, *merges, (merge){slot, {slot->value, slot->value}, NULL});
        }
        merges->items[slot->position].sides[side] = values.items[i].value;
    }
}

/* The types that a side must yield are known only once both are done, so its body is opened again. */
static part_list take_side_apart(lowering *lowering, const branch *branch, merge_list merges, int side)
{
    ir_block *body = branch->op->bodies[side];
    part_list parts = {0};

    lowering->builder->block = body;
    body->is_open = true;
    for (size_t i = 0; i < merges.count; i++)
        value_take_apart(lowering, merges.items[i].pattern, merges.items[i].sides[side], &parts);
    body->is_open = false;
    return parts;
}

static bool is_made_inside(part part)
{
    return part.op && !part.op->block->is_open;
}

/* Ends the IR_IF, and gives an IR value for each part. Those made before it need only a select. */
static ir_op **merge_parts(lowering *lowering, const branch *branch, part_list first, part_list second)
{
    ir_op *construct = branch->op, **merged = ARENA_ARRAY(lowering->arena, ir_op *, first.count);
    ir_op **yields[2] = {ARENA_ARRAY(lowering->arena, ir_op *, first.count),
                         ARENA_ARRAY(lowering->arena, ir_op *, first.count)};
    size_t count = 0;

    if (first.count != second.count)
        arena_fail(lowering->arena, ARENA_INTERNAL, "the sides of a branch have different parts");
    lowering->builder->block = construct->block;
    for (size_t i = 0; i < first.count; i++) {
        part a = first.items[i], b = second.items[i];

        if (is_made_inside(a) || is_made_inside(b)) {
            yields[0][count] = part_op(lowering, a);
            yields[1][count++] = part_op(lowering, b);
        } else {
            merged[i] = a.op && b.op ? select_op(lowering, branch->condition, a.op, b.op)
                                     : part_op(lowering, a.op ? a : b);
        }
    }
    if (!construct->bodies[0]->ops.count && !construct->bodies[1]->ops.count)
        return merged;

    construct->result_count = count;
    construct->bodies[0]->yields = yields[0];
    lowering->builder->block = construct->bodies[1];
    ir_end_if(lowering->builder, construct, yields[1]);
    for (size_t i = 0, taken = 0; i < first.count; i++)
        if (!merged[i])
            merged[i] = construct->results[taken++];
    return merged;
}

static const value *assemble_merge(lowering *lowering, const merge *merge, ir_op *const **ops)
{
    if (!merge->pattern)
        return merge->sides[0];
    value *merged = value_assemble(lowering, merge->pattern, ops);
    merged->is_stale =
        (merge->sides[0] && merge->sides[0]->is_stale) || (merge->sides[1] && merge->sides[1]->is_stale);
    if (merged->op && !merged->op->name && merged->op->code == IR_RESULT && merge->slot)
        merged->op->name = merge->slot->name;
    return merged;
}

const value *branch_end(lowering *lowering, branch *branch, const value *second_result)
{
    if (!branch->op)
        return branch->condition->integer ? branch->first_result : second_result;

    bool second_jumps = has_surely_jumped(lowering);
    slot_value_list second_values = end_side(lowering, branch), survivors = {0};
    merge_list merges = {0};
    lowering->stamp++;
    LIST_PUSH(lowering->arena, merges, (merge){NULL, {branch->first_result, second_result}, NULL});
    add_merges(lowering, &merges, branch->first_values, 0);
    add_merges(lowering, &merges, second_values, 1);
    for (merge *each = merges.items; each < merges.items + merges.count; each++)
        if (each->sides[0] != each->sides[1])
            each->pattern = value_join(lowering, each->sides[0], each->sides[1]);

    part_list second = take_side_apart(lowering, branch, merges, 1);
    part_list first = take_side_apart(lowering, branch, merges, 0);
    ir_op *const *ops = merge_parts(lowering, branch, first, second);
    const value *result = assemble_merge(lowering, &merges.items[0], &ops);
    for (const merge *each = merges.items + 1; each < merges.items + merges.count; each++) {
        if (branch->first_jumps != second_jumps && each->sides[branch->first_jumps] == each->slot->value)
            LIST_PUSH(lowering->arena, survivors, (slot_value){each->slot, each->slot->value});
        slot_write(lowering, each->slot, assemble_merge(lowering, each, &ops));
    }
    lowering->survivors = survivors;
    return result;
}

const value *for_each_case(lowering *lowering, const value *subject, case_handler *handle,
                           const void *context)
{
    if (!subject->next)
        return handle(lowering, value_alone(lowering, subject), context);

    const syntax_node *outer = descend(lowering, lowering->node);
    const value *first = NULL, *rest = NULL;
    branch branch;
    if (branch_begin(lowering, &branch, subject->when))
        first = handle(lowering, value_alone(lowering, subject), context);
    if (branch_else(lowering, &branch, first))
        rest = for_each_case(lowering, subject->next, handle, context);
    ascend(lowering, outer);
    return branch_end(lowering, &branch, rest);
}
