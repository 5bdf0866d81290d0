/* Marks what the effects depend on, through a work list so that long chains need no stack, then sweeps. */
#include <stdlib.h>

#include "translate/ir/ir.h"

typedef struct marker {
    arena *arena;
    bool *live;
    LIST(ir_op *) pending;
    LIST(ir_op *) private_stores; /* sorted by buffer; live only if that buffer is read */
} marker;

static void mark(marker *marker, ir_op *op)
{
    if (op && !marker->live[op->id]) {
        marker->live[op->id] = true;
        LIST_PUSH(marker->arena, marker->pending, op);
    }
}

static void mark_if_effect(ir_op *op, void *context)
{
    marker *marker = context;

    if (op->code == IR_STORE && op->buffer->space == IR_SPACE_PRIVATE)
        LIST_PUSH(marker->arena, marker->private_stores, op);
    else if (ir_codes[op->code].flags & IR_EFFECT)
        mark(marker, op);
}

static int compare_buffers(const void *a, const void *b)
{
    uintptr_t left = (uintptr_t)(*(ir_op *const *)a)->buffer, right = (uintptr_t)(*(ir_op *const *)b)->buffer;
    return (left > right) - (left < right);
}

static void mark_stores_to(marker *marker, ir_op *reader)
{
    ir_op **stores = marker->private_stores.items;
    size_t count = marker->private_stores.count;
    ir_op **found = count ? bsearch(&reader, stores, count, sizeof(ir_op *), compare_buffers) : NULL;

    if (!found || marker->live[(*found)->id])
        return;
    while (found > stores && found[-1]->buffer == reader->buffer)
        found--;
    for (; found < stores + count && (*found)->buffer == reader->buffer; found++)
        mark(marker, *found);
}

static void mark_result_sources(marker *marker, const ir_op *construct, size_t index)
{
    const ir_block *body = construct->bodies[0];

    if (construct->code == IR_IF) {
        mark(marker, body->yields[index]);
        mark(marker, construct->bodies[1]->yields[index]);
        return;
    }
    mark(marker, construct->code == IR_FOR ? body->carried[index] : construct->args[index]);
    for (size_t i = 0; i < body->ops.count; i++)
        if (body->ops.items[i]->code == IR_BREAK)
            mark(marker, body->ops.items[i]->args[index]);
}

static ir_op *construct_of(const ir_op *op)
{
    return op->owner ? op->owner : op->block->owner;
}

static void mark_sources(marker *marker, ir_op *op)
{
    mark(marker, construct_of(op));
    switch (op->code) {
    case IR_RESULT: mark_result_sources(marker, op->owner, (size_t)op->integer); break;
    case IR_CARRIED:
        mark(marker, op->owner->args[op->integer]);
        mark(marker, op->block->yields[op->integer]);
        break;
    case IR_FOR:
    case IR_LOOP:
        if (op->code == IR_FOR)
            mark(marker, ir_control(op));
        for (size_t i = 0; i < op->bodies[0]->ops.count; i++)
            if (op->bodies[0]->ops.items[i]->code == IR_BREAK)
                mark(marker, op->bodies[0]->ops.items[i]);
        break;
    case IR_BREAK: mark(marker, ir_control(op)); break;
    default:
        if (op->buffer && op->buffer->space == IR_SPACE_PRIVATE && op->code != IR_STORE)
            mark_stores_to(marker, op);
        for (size_t i = 0; i < op->arg_count; i++)
            mark(marker, op->args[i]);
    }
}

/* Keeps the slots of `values` that `kept` names, and whatever follows them. Returns the new count. */
static size_t keep_slots(ir_op **values, size_t count, const bool *kept, size_t slot_count)
{
    size_t kept_count = 0;

    for (size_t i = 0; i < count; i++)
        if (i >= slot_count || kept[i])
            values[kept_count++] = values[i];
    return kept_count;
}

/* A slot whose carried value is dead but whose result is live, or the reverse, is kept whole. */
static void sweep_loop_slots(const marker *marker, ir_op *loop, bool *kept)
{
    ir_block *body = loop->bodies[0];
    size_t count = loop->result_count;

    for (size_t i = 0; i < count; i++) {
        if (marker->live[body->carried[i]->id])
            kept[i] = true;
        else
            body->yields[i] = body->carried[i];
    }
    for (size_t j = 0; j < body->ops.count; j++) {
        ir_op *op = body->ops.items[j];
        if (op->code != IR_BREAK)
            continue;
        for (size_t i = 0; i < count; i++)
            if (!marker->live[loop->results[i]->id])
                op->args[i] = body->carried[i];
        op->arg_count = keep_slots(op->args, op->arg_count, kept, count);
    }
    loop->arg_count = keep_slots(loop->args, loop->arg_count, kept, count);
    count = keep_slots(body->carried, count, kept, count);
    for (size_t i = 0; i < count; i++)
        body->carried[i]->integer = (int64_t)i;
}

static void sweep_slots(const marker *marker, ir_op *construct)
{
    size_t count = construct->result_count;
    bool *kept = ARENA_ARRAY(marker->arena, bool, count);

    for (size_t i = 0; i < count; i++)
        kept[i] = marker->live[construct->results[i]->id];
    if (ir_is_loop(construct))
        sweep_loop_slots(marker, construct, kept);
    for (size_t j = 0; j < 2 && construct->bodies[j]; j++)
        keep_slots(construct->bodies[j]->yields, count, kept, count);
    construct->result_count = keep_slots(construct->results, count, kept, count);
    for (size_t i = 0; i < construct->result_count; i++)
        construct->results[i]->integer = (int64_t)i;
}

static void sweep(const marker *marker, ir_block *block)
{
    size_t kept_count = 0;

    for (size_t i = 0; i < block->ops.count; i++) {
        ir_op *op = block->ops.items[i];
        if (!marker->live[op->id])
            continue;
        block->ops.items[kept_count++] = op;
        if (op->bodies[0])
            sweep_slots(marker, op);
        for (size_t j = 0; j < 2 && op->bodies[j]; j++)
            sweep(marker, op->bodies[j]);
    }
    block->ops.count = kept_count;
}

void ir_remove_dead(ir_function *function)
{
    marker marker = {.arena = function->arena,
                     .live = ARENA_ARRAY(function->arena, bool, function->op_count)};

    ir_walk(function->body, mark_if_effect, &marker);
    if (marker.private_stores.count)
        qsort(marker.private_stores.items, marker.private_stores.count, sizeof(ir_op *), compare_buffers);
    while (marker.pending.count)
        mark_sources(&marker, marker.pending.items[--marker.pending.count]);
    sweep(&marker, function->body);
}
