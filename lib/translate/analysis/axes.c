/* Variance only grows, so the whole function is swept until nothing changes. */
#include "translate/analysis/axes.h"

enum { LAST_BIT = 63 };

static uint64_t bit_of_depth(int loop_depth)
{
    int bit = AXIS_COUNT + loop_depth - 1;
    return UINT64_C(1) << (bit < LAST_BIT ? bit : LAST_BIT);
}

uint64_t varies_with_loop(const ir_op *loop)
{
    return bit_of_depth(loop->bodies[0]->loop_depth);
}

/* All that a value defined in `block` can vary with. The deepest loops share the last bit. */
static uint64_t everything_in(const ir_block *block)
{
    return block->loop_depth ? bit_of_depth(block->loop_depth) * 2 - 1 : VARIES_CELL;
}

static void widen_variance(ir_op *op, uint64_t varies, bool *changed)
{
    varies &= everything_in(op->block);
    *changed |= (varies & ~op->varies) != 0;
    op->varies |= varies;
}

static void sweep(const ir_block *block, bool *changed);

static void sweep_loop(ir_op *loop, bool *changed)
{
    const ir_block *body = loop->bodies[0];

    body->counter->varies = varies_with_loop(loop);
    for (size_t i = 0; i < loop->result_count; i++)
        widen_variance(body->carried[i],
                       body->counter->varies | loop->args[i]->varies | body->yields[i]->varies, changed);
    sweep(body, changed);

    if (loop->code == IR_FOR)
        widen_variance(loop, ir_control(loop)->varies, changed);
    for (size_t j = 0; j < body->ops.count; j++) {
        const ir_op *op = body->ops.items[j];
        if (op->code != IR_BREAK)
            continue;
        widen_variance(loop, ir_control(op)->varies, changed);
        for (size_t i = 0; i < loop->result_count; i++)
            widen_variance(loop->results[i], op->args[i]->varies, changed);
    }
    for (size_t i = 0; i < loop->result_count; i++)
        widen_variance(loop->results[i], loop->varies | body->carried[i]->varies, changed);
}

static void sweep_if(ir_op *op, bool *changed)
{
    widen_variance(op, ir_control(op)->varies, changed);
    for (size_t j = 0; j < 2; j++) {
        sweep(op->bodies[j], changed);
        for (size_t i = 0; i < op->result_count; i++)
            widen_variance(op->results[i], op->varies | op->bodies[j]->yields[i]->varies, changed);
    }
}

static void sweep(const ir_block *block, bool *changed)
{
    for (size_t i = 0; i < block->ops.count; i++) {
        ir_op *op = block->ops.items[i];

        if (ir_is_loop(op)) {
            sweep_loop(op, changed);
        } else if (op->code == IR_IF) {
            sweep_if(op, changed);
        } else {
            uint64_t varies = op->code == IR_THREAD ? UINT64_C(1) << op->integer : 0;
            if (op->code == IR_TAKE_TURN || (op->buffer && op->buffer->space == IR_SPACE_PRIVATE))
                varies = UINT64_MAX;
            for (size_t j = 0; j < op->arg_count; j++)
                varies |= op->args[j]->varies;
            widen_variance(op, varies, changed);
        }
    }
}

static void reset(ir_op *op, void *context)
{
    (void)context;
    op->varies = 0;
    for (size_t i = 0; i < op->result_count; i++) {
        op->results[i]->varies = 0;
        if (ir_is_loop(op))
            op->bodies[0]->carried[i]->varies = 0;
    }
}

void find_variance(ir_function *function)
{
    ir_walk(function->body, reset, NULL);
    for (bool changed = true; changed;) {
        changed = false;
        sweep(function->body, &changed);
    }
}
