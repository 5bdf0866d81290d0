/* A work-item that walks along an axis meets values again: what one cell reads or computes at y + 1, the next
 * wants at y. Such values are carried from cell to cell, and only the leading ones are made afresh. */
#include "translate/schedule/strategies.h"

enum { MOST_COMPARED = 2000 };

typedef struct window {
    LIST(ir_op *) trailing;
    ir_op **leader; /* by id: the value that this one is, a cell further on; or NULL */
} window;

/* Whether b's offset is a's with the cell one further along `axis`. */
static bool is_next_along(const memory_access *a, const memory_access *b, int axis)
{
    affine difference = a->offset;

    for (size_t i = 0; i < a->offset.count; i++) {
        affine_term step = a->offset.terms[i];
        if (step.atom && step.atom->code == IR_THREAD && step.atom->integer == axis) {
            step.atom = NULL;
            if (!affine_add_term(&difference, step, 1))
                return false;
        }
    }
    for (size_t i = 0; i < b->offset.count; i++)
        if (!affine_add_term(&difference, b->offset.terms[i], -1))
            return false;
    for (size_t i = 0; i < difference.count; i++)
        if (difference.terms[i].factor)
            return false;
    return true;
}

static bool leads(const summary *summary, const window *window, const ir_op *op, const ir_op *other, int axis)
{
    if (other->code != op->code || other->type != op->type || other->buffer != op->buffer ||
        other->integer != op->integer || other->exact != op->exact)
        return false;
    if (op->code == IR_LOAD)
        return access_is_copyable(summary->access_of[other->id]) &&
               is_next_along(summary->access_of[op->id], summary->access_of[other->id], axis);
    for (size_t i = 0; i < op->arg_count; i++)
        if (other->args[i] != window->leader[op->args[i]->id])
            return false;
    return true;
}

/* Only what the top level can compute for any cell, with no effect, takes part. */
static window find_window(arena *arena, const summary *summary, int axis)
{
    const ir_block *body = summary->function->body;
    window found = {.leader = ARENA_ARRAY(arena, ir_op *, summary->function->op_count)};

    for (size_t i = 0; i < body->ops.count && body->ops.count <= MOST_COMPARED; i++) {
        ir_op *op = body->ops.items[i];
        const memory_access *access = summary->access_of[op->id];
        bool can_lead = access ? access_is_copyable(access) : ir_codes[op->code].flags & IR_PURE;

        for (size_t j = 0; !access && j < op->arg_count; j++)
            can_lead &= found.leader[op->args[j]->id] != NULL;
        if (can_lead && !(op->varies >> axis & 1))
            found.leader[op->id] = op;
        else if (can_lead && op->code != IR_THREAD)
            for (size_t j = 0; j < body->ops.count && !found.leader[op->id]; j++)
                if (leads(summary, &found, op, body->ops.items[j], axis))
                    found.leader[op->id] = body->ops.items[j];
        if (found.leader[op->id] && found.leader[op->id] != op)
            LIST_PUSH(arena, found.trailing, op);
    }
    return found;
}

double window_saving(const summary *summary, int axis)
{
    arena *arena = arena_create_part(summary->translation->arena);
    size_t count = find_window(arena, summary, axis).trailing.count;

    arena_release(arena);
    return (double)count;
}

/* Values that only other trailing values use are carried for nothing, and are dropped as dead. */
wide_loop begin_window_loop(widener *widener, ir_op *trips)
{
    arena *arena = widener->builder->arena;
    const ir_block *body = widener->summary->function->body;
    window found = find_window(arena, widener->summary, widener->schedule->window_axis);
    size_t count = found.trailing.count;
    wide *initial = ARENA_ARRAY(arena, wide, count);

    widener->window = ARENA_COPY(arena, window, &found, 1);
    for (size_t i = 0; i < body->ops.count; i++)
        if (found.leader[body->ops.items[i]->id])
            widen_op(widener, body->ops.items[i]);
    for (size_t i = 0; i < count; i++)
        initial[i] = widened(widener, found.trailing.items[i]);

    wide_loop loop = begin_wide_loop(widener, trips, 0, initial, count, 0);
    widener->is_given = ARENA_ARRAY(arena, bool, widener->summary->function->op_count);
    for (size_t i = 0; i < count; i++) {
        widener->is_given[found.trailing.items[i]->id] = true;
        widener->values[found.trailing.items[i]->id] = loop.carried[i];
    }
    return loop;
}

void end_window_loop(widener *widener, wide_loop loop)
{
    const window *window = widener->window;
    wide *next = ARENA_ARRAY(widener->builder->arena, wide, loop.count);

    for (size_t i = 0; i < loop.count; i++)
        next[i] = widened(widener, window->leader[window->trailing.items[i]->id]);
    end_wide_loop(widener, loop, next);
    widener->is_given = NULL;
}
