/* Carries slots round a loop and out of it.
 *
 * A loop begins with the variables that earlier rounds saw it change. One whose type at the exits is not
 * its type at the head, such as a flag or a function's result, leaves through positions of its own. */
#include "translate/lower/lowering.h"

typedef struct loop_ports {
    slot *slot;
    const value *before;      /* the loop */
    const value *head, *exit; /* the patterns that it was begun with */
    const value *carried;     /* its value where an iteration begins */
    size_t first_head, first_exit;
} loop_ports;

typedef LIST(ir_op *) op_list;

static bool tests_first(const syntax_node *node)
{
    return node->kind == NODE_FOR_OF || (node->kind == NODE_FOR && node->test);
}

static bool shares_positions(const loop_ports *ports)
{
    return ports->head == ports->exit;
}

static void add_ops(lowering *lowering, const value *pattern, const value *source, op_list *ops)
{
    part_list parts = {0};

    value_take_apart(lowering, pattern, source, &parts);
    charge(lowering, parts.count / 4);
    for (size_t i = 0; i < parts.count; i++)
        LIST_PUSH(lowering->arena, *ops, part_op(lowering, parts.items[i]));
}

static void name_ports(ir_op *const *ops, size_t first, size_t end, const slot *slot)
{
    for (size_t i = first; i < end; i++)
        if (!ops[i]->name && (ops[i]->code == IR_CARRIED || ops[i]->code == IR_RESULT))
            ops[i]->name = slot->name;
}

static const value *assemble_ports(lowering *lowering, const slot *slot, const value *pattern,
                                   ir_op *const *ops, size_t first)
{
    ir_op *const *cursor = ops + first;
    value *made = value_assemble(lowering, pattern, &cursor);

    name_ports(ops, first, (size_t)(cursor - ops), slot);
    made->is_stale = value_holds_memory(pattern);
    return made;
}

static void plan_ports(lowering *lowering, const syntax_node *node, loop_variable *variable,
                       loop_ports *ports)
{
    if (variable->head) {
        variable->head = value_join(lowering, variable->head, variable->slot->value);
        if (tests_first(node))
            variable->exit = value_join(lowering, variable->head, variable->exit);
    }
    *ports = (loop_ports){.slot = variable->slot,
                          .before = variable->slot->value,
                          .head = variable->head,
                          .exit = variable->exit};
    if (node->kind == NODE_FOR_OF)
        ports->exit = variable->exit = value_join(lowering, variable->exit, ports->before);
}

open_loop *loop_begin(lowering *lowering, const syntax_node *node, ir_op *trips)
{
    open_loop *loop = ARENA_NEW(lowering->arena, open_loop);
    node_facts *facts = facts_of(lowering, node);
    op_list initial = {0};

    if (facts->epoch != lowering->epoch)
        facts->variables.count = 0;
    facts->epoch = lowering->epoch;
    *loop = (open_loop){.outer = lowering->loop,
                        .facts = facts,
                        .frame = lowering->frame,
                        .trail_start = lowering->trail.count,
                        .variable_count = facts->variables.count,
                        .ports = ARENA_ARRAY(lowering->arena, loop_ports, facts->variables.count)};
    for (size_t i = 0; i < loop->variable_count; i++) {
        loop_ports *ports = &loop->ports[i];

        plan_ports(lowering, node, &facts->variables.items[i], ports);
        ports->first_head = initial.count;
        add_ops(lowering, ports->head, ports->before, &initial);
        ports->first_exit = shares_positions(ports) ? ports->first_head : initial.count;
        if (!shares_positions(ports))
            add_ops(lowering, ports->exit, trips ? ports->before : NULL, &initial);
    }

    loop->op = trips ? ir_begin_for(lowering->builder, trips, initial.items, initial.count)
                     : ir_begin_loop(lowering->builder, IR_WHOLE, initial.items, initial.count);
    loop->same_at_every_exit = ARENA_COPY(lowering->arena, ir_op *, initial.items, initial.count);
    loop->exit_count = trips != NULL;
    for (loop_ports *ports = loop->ports; ports < loop->ports + loop->variable_count; ports++) {
        if (!ports->head)
            continue;
        ports->carried = assemble_ports(lowering, ports->slot, ports->head, loop->op->bodies[0]->carried,
                                        ports->first_head);
        slot_write(lowering, ports->slot, ports->carried);
    }
    memory_note_held(lowering, loop);
    jump_open(lowering, node, NODE_BREAK, &facts->broken);
    loop->jump_count = lowering->jumps.count;
    return lowering->loop = loop;
}

static void widen(lowering *lowering, const value **pattern, const value *seen)
{
    const value *joined = value_join(lowering, *pattern, seen);

    if (joined != *pattern)
        lowering->has_learnt = lowering->loop->is_outgrown = true;
    *pattern = joined;
}

/* Widens the patterns to take the slots' present values, at an exit or at the end of an iteration. */
static void observe(lowering *lowering, bool is_exit)
{
    node_facts *facts = lowering->loop->facts;
    slot_value_list changes = trail_changes(lowering, lowering->loop->trail_start);
    uint64_t stamp = ++lowering->stamp;

    for (size_t i = 0; i < facts->variables.count; i++) {
        loop_variable *variable = &facts->variables.items[i];
        const value **pattern = is_exit ? &variable->exit : &variable->head;

        variable->slot->stamp = stamp;
        variable->slot->position = i;
        if (*pattern)
            widen(lowering, pattern, variable->slot->value);
    }
    for (size_t i = 0; i < changes.count; i++) {
        slot *slot = changes.items[i].slot;

        if (!changes.items[i].value && !(slot->is_result && is_exit))
            continue;
        if (slot->stamp != stamp) {
            slot->position = facts->variables.count;
            LIST_PUSH(lowering->arena, facts->variables, (loop_variable){.slot = slot});
        }
        loop_variable *variable = &facts->variables.items[slot->position];
        if (!is_exit)
            widen(lowering, &variable->head, changes.items[i].value);
        widen(lowering, is_exit ? &variable->exit : &variable->head, slot->value);
    }
}

/* A value for each position. Those that are of no use here get any. */
static ir_op **present_ops(lowering *lowering, bool for_head, bool for_exit)
{
    const open_loop *loop = lowering->loop;
    op_list ops = {0};

    if (loop->is_outgrown)
        return loop->op->bodies[0]->carried;
    for (const loop_ports *ports = loop->ports; ports < loop->ports + loop->variable_count; ports++) {
        const value *now = ports->slot->value;

        add_ops(lowering, ports->head, for_head || shares_positions(ports) ? now : ports->carried, &ops);
        if (!shares_positions(ports))
            add_ops(lowering, ports->exit, for_exit ? now : NULL, &ops);
    }
    return ops.items;
}

static void compare_exit(open_loop *loop, ir_op *const *ops)
{
    for (size_t i = 0; i < loop->op->result_count; i++)
        loop->same_at_every_exit[i] =
            !loop->exit_count || loop->same_at_every_exit[i] == ops[i] ? ops[i] : NULL;
    loop->exit_count++;
}

void loop_exit_if(lowering *lowering, ir_op *condition)
{
    observe(lowering, true);
    ir_op **results = present_ops(lowering, false, true);
    compare_exit(lowering->loop, results);
    ir_break(lowering->builder, condition, results);
}

void loop_exit_if_jumped(lowering *lowering)
{
    open_loop *loop = lowering->loop;

    if (!loop || loop->is_left || loop->frame != lowering->frame ||
        lowering->builder->block != loop->op->bodies[0])
        return;
    ir_op *leaves = jumps_pending(lowering, loop->jump_count);
    if (ir_is_const(leaves, 0))
        return;

    slot_value_list survivors = lowering->survivors;
    assume_jumped(lowering, loop->jump_count);
    loop_exit_if(lowering, leaves);
    loop->is_left = ir_is_const(leaves, 1);
    lowering->survivors = survivors;
    if (!loop->is_left)
        assume_not_jumped(lowering, loop->jump_count);
}

/* Lets a round that will not be kept go on with the right types. */
static void leave_placeholders(lowering *lowering, const open_loop *loop)
{
    for (size_t i = 0; i < loop->facts->variables.count; i++) {
        const loop_variable *variable = &loop->facts->variables.items[i];
        const value *pattern = value_join(lowering, variable->exit, variable->head);
        part_list parts = {0};

        if (!pattern)
            continue;
        value_take_apart(lowering, pattern, NULL, &parts);
        ir_op **ops = ARENA_ARRAY(lowering->arena, ir_op *, parts.count);
        for (size_t j = 0; j < parts.count; j++)
            ops[j] = ir_leaf(lowering->builder, IR_NATIVE, parts.items[j].type, 0);
        slot_write(lowering, variable->slot, assemble_ports(lowering, variable->slot, pattern, ops, 0));
    }
}

static void leave_results(lowering *lowering, const open_loop *loop)
{
    ir_op **results = loop->same_at_every_exit;

    for (size_t i = 0; i < loop->op->result_count; i++)
        if (!results[i] || !results[i]->block->is_open)
            results[i] = loop->op->results[i];
    for (const loop_ports *ports = loop->ports; ports < loop->ports + loop->variable_count; ports++)
        if (ports->exit)
            slot_write(lowering, ports->slot,
                       assemble_ports(lowering, ports->slot, ports->exit, results, ports->first_exit));
}

void loop_end(lowering *lowering)
{
    open_loop *loop = lowering->loop;
    bool is_counted = loop->op->code == IR_FOR;
    ir_op **next = loop->op->bodies[0]->carried;

    if (!loop->is_left) {
        observe(lowering, false);
        if (is_counted)
            observe(lowering, true);
        next = present_ops(lowering, true, is_counted);
        if (is_counted)
            compare_exit(loop, next);
    }
    jump_close(lowering);
    ir_end_loop(lowering->builder, loop->op, next);
    trail_undo(lowering, loop->trail_start);
    lowering->loop = loop->outer;
    if (loop->is_outgrown)
        leave_placeholders(lowering, loop);
    else
        leave_results(lowering, loop);
}

const value *loop_carried_value(const open_loop *loop, size_t position)
{
    const loop_ports *ports = &loop->ports[position];
    return ports->slot->is_read_stale ? ports->carried : NULL;
}
