#include "translate/analysis/uses.h"

static void count_operands(ir_op *op, void *context)
{
    unsigned *uses = context;

    for (size_t i = 0; i < op->arg_count; i++)
        uses[op->args[i]->id]++;
    for (size_t j = 0; j < 2 && op->bodies[j]; j++)
        for (size_t i = 0; i < op->result_count; i++)
            uses[op->bodies[j]->yields[i]->id]++;
}

unsigned *count_uses(const ir_function *function)
{
    unsigned *uses = ARENA_ARRAY(function->arena, unsigned, function->op_count);

    ir_walk(function->body, count_operands, uses);
    return uses;
}

typedef struct numbering {
    arena *arena;
    buffer_list buffers;
} numbering;

static void number_buffer(ir_op *op, void *context)
{
    numbering *numbering = context;
    ir_buffer *buffer = op->buffer;

    if (!is_local_buffer(buffer) ||
        (buffer->index < numbering->buffers.count && numbering->buffers.items[buffer->index] == buffer))
        return;
    buffer->index = numbering->buffers.count;
    LIST_PUSH(numbering->arena, numbering->buffers, buffer);
}

buffer_list number_local_buffers(const ir_function *function)
{
    numbering numbering = {.arena = function->arena};

    ir_walk(function->body, number_buffer, &numbering);
    return numbering.buffers;
}

bool has_effect(const ir_op *op)
{
    for (size_t j = 0; j < 2 && op->bodies[j]; j++)
        for (size_t i = 0; i < op->bodies[j]->ops.count; i++)
            if (has_effect(op->bodies[j]->ops.items[i]))
                return true;
    return ir_codes[op->code].flags & IR_EFFECT;
}
