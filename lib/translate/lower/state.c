/* Frames and slots. Every write is logged on the trail, so that a branch or a loop can tell what it changed
 * and take it back, at a cost that does not depend on how many slots there are. */
#include "translate/lower/lowering.h"

frame *frame_create(lowering *lowering, const syntax_function *function, frame *closure)
{
    frame *made = ARENA_NEW(lowering->arena, frame);

    made->function = function;
    made->closure = closure;
    made->is_in_kernel = lowering->is_in_kernel;
    made->variables = ARENA_ARRAY(lowering->arena, slot, function->declaration_count);
    made->facts = ARENA_ARRAY(lowering->arena, node_facts *, function->node_count + 1);
    made->result.is_result = true;
    return made;
}

/* The root has the place after the frame's own nodes. */
node_facts *facts_of(lowering *lowering, const syntax_node *node)
{
    frame *frame = lowering->frame;
    node_facts **facts = &frame->facts[node == &lowering->root ? frame->function->node_count : node->index];

    if (!*facts)
        *facts = ARENA_NEW(lowering->arena, node_facts);
    return *facts;
}

slot *slot_of(lowering *lowering, const syntax_declaration *declaration)
{
    const syntax_function *owner = declaration->scope->function;
    frame *frame = declaration->item ? lowering->top_frames[owner->token->source - lowering->request->sources]
                                     : lowering->frame;

    while (frame->function != owner)
        frame = frame->closure;
    slot *variable = &frame->variables[declaration->index];
    variable->name = declaration->name;
    variable->is_shared = !frame->is_in_kernel;
    return variable;
}

void slot_write(lowering *lowering, slot *slot, const value *value)
{
    if (slot->value == value)
        return;
    LIST_PUSH(lowering->arena, lowering->trail, (slot_value){slot, slot->value});
    slot->value = value;
    lowering->survivors.count = 0;
}

void trail_undo(lowering *lowering, size_t start)
{
    while (lowering->trail.count > start) {
        slot_value write = lowering->trail.items[--lowering->trail.count];
        write.slot->value = write.value;
    }
    lowering->survivors.count = 0;
}

slot_value_list trail_changes(lowering *lowering, size_t start)
{
    slot_value_list changes = {0};
    uint64_t stamp = ++lowering->stamp;

    charge(lowering, (lowering->trail.count - start) / 32);
    for (size_t i = start; i < lowering->trail.count; i++) {
        slot_value write = lowering->trail.items[i];

        if (write.slot->stamp != stamp && !values_are_same(write.value, write.slot->value))
            LIST_PUSH(lowering->arena, changes, write);
        write.slot->stamp = stamp;
    }
    charge(lowering, changes.count / 4);
    return changes;
}

void scope_enter(lowering *lowering, const syntax_scope *scope)
{
    charge(lowering, scope->declarations.count / 4);
    for (size_t i = 0; i < scope->declarations.count; i++) {
        const syntax_declaration *declaration = scope->declarations.items[i];

        if (declaration->function) {
            value *function = value_new(lowering, FORM_FUNCTION, 0);

            function->function = declaration->function;
            function->closure =
                declaration->kind == DECLARED_SELF ? lowering->frame->closure : lowering->frame;
            slot_write(lowering, slot_of(lowering, declaration), function);
        } else if (declaration->kind == DECLARED_VAR) {
            slot_write(lowering, slot_of(lowering, declaration), lowering->undefined);
        }
    }
}

/* A captured variable stays, for the sake of a closure that outlives its scope. */
void scope_leave(lowering *lowering, const syntax_scope *scope)
{
    for (size_t i = 0; i < scope->declarations.count; i++)
        if (!scope->declarations.items[i]->is_captured)
            slot_write(lowering, slot_of(lowering, scope->declarations.items[i]), NULL);
}
