#include "translate/optimise/rewrite.h"

enum { USUAL_OPERANDS = MAX_RANK };

void set_copies(rewriter *rewriter, ir_op *const *olds, ir_op *const *copies, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        rewriter->copies[olds[i]->id] = copies[i];
        if (copies[i] && !copies[i]->name && copies[i]->code != IR_CONST && olds[i]->code != IR_SIZE)
            copies[i]->name = olds[i]->name;
    }
}

static ir_op *use(rewriter *rewriter, ir_op *value, const ir_op *slot)
{
    return rewriter->use ? rewriter->use(rewriter, value, slot) : copy_of(rewriter, value);
}

ir_op **rewrite_slots(rewriter *rewriter, const ir_op *construct, ir_op *const *values)
{
    ir_op **copies = ARENA_ARRAY(rewriter->arena, ir_op *, construct->result_count);

    for (size_t i = 0; i < construct->result_count; i++)
        copies[i] = use(rewriter, values[i], construct->results[i]);
    return copies;
}

void rewrite_op(rewriter *rewriter, ir_op *op)
{
    ir_op *copy = rewriter->replace(rewriter, op);

    set_copies(rewriter, &op, &copy, 1);
    if (rewriter->facts)
        facts_pass(rewriter->facts, op);
}

ir_op **rewrite_body(rewriter *rewriter, const ir_block *body)
{
    size_t mark = rewriter->facts ? facts_enter(rewriter->facts, body) : 0;

    for (size_t i = 0; i < body->ops.count; i++)
        rewrite_op(rewriter, body->ops.items[i]);
    ir_op **yields = body->owner ? rewrite_slots(rewriter, body->owner, body->yields) : NULL;
    if (rewriter->facts)
        facts_restore(rewriter->facts, mark);
    return yields;
}

static void rewrite_if(rewriter *rewriter, const ir_op *op)
{
    ir_builder *builder = rewriter->builder;
    ir_op *copy = ir_begin_if(builder, use(rewriter, ir_control(op), NULL));

    copy->integer = op->integer;
    ir_begin_else(builder, copy, rewrite_body(rewriter, op->bodies[0]), op->result_count);
    ir_end_if(builder, copy, rewrite_body(rewriter, op->bodies[1]));
    set_copies(rewriter, op->results, copy->results, op->result_count);
}

static void finish_loop(rewriter *rewriter, const ir_op *loop, ir_op *copy)
{
    const ir_block *body = loop->bodies[0];

    set_copies(rewriter, &body->counter, &copy->bodies[0]->counter, 1);
    set_copies(rewriter, body->carried, copy->bodies[0]->carried, loop->result_count);
    ir_end_loop(rewriter->builder, copy, rewrite_body(rewriter, body));
    set_copies(rewriter, loop->results, copy->results, loop->result_count);
}

void rewrite_counted_loop(rewriter *rewriter, const ir_op *loop, ir_op *trips)
{
    finish_loop(rewriter, loop,
                ir_begin_for(rewriter->builder, trips, rewrite_slots(rewriter, loop, loop->args),
                             loop->result_count));
}

void rewrite_if_true(rewriter *rewriter, ir_op *op, ir_op *condition)
{
    ir_builder *builder = rewriter->builder;

    if (ir_is_const(condition, 1) || (ir_codes[op->code].flags & IR_PURE)) {
        rewrite_op(rewriter, op);
        return;
    }
    size_t count = op->bodies[0] ? op->result_count : op->type != IR_VOID;
    ir_op *const *values = op->bodies[0] ? op->results : &op;
    ir_op **yields = ARENA_ARRAY(rewriter->arena, ir_op *, count), *choice = ir_begin_if(builder, condition);

    rewrite_op(rewriter, op);
    for (size_t i = 0; i < count; i++)
        yields[i] = copy_of(rewriter, values[i]);
    ir_begin_else(builder, choice, yields, count);
    for (size_t i = 0; i < count; i++)
        yields[i] = ir_int(builder, values[i]->type, 0);
    ir_end_if(builder, choice, yields);
    set_copies(rewriter, values, choice->results, count);
}

void rewrite_loop(rewriter *rewriter, const ir_op *loop, ir_type counter_type)
{
    ir_builder *builder = rewriter->builder;
    ir_op **initial = rewrite_slots(rewriter, loop, loop->args), *copy;

    if (loop->code == IR_FOR)
        copy = ir_begin_for(builder, ir_convert(builder, counter_type, use(rewriter, ir_control(loop), NULL)),
                            initial, loop->result_count);
    else
        copy = ir_begin_loop(builder, counter_type, initial, loop->result_count);
    finish_loop(rewriter, loop, copy);
}

ir_op *rewrite_as(rewriter *rewriter, const ir_op *op, ir_type type, ir_op **operands)
{
    ir_op proposal = *op;

    proposal.type = type;
    proposal.args = operands;
    proposal.safe = op->safe && !rewriter->facts;
    return ir_add(rewriter->builder, &proposal);
}

ir_op *rewrite_copy(rewriter *rewriter, ir_op *op)
{
    if (op->code == IR_IF) {
        rewrite_if(rewriter, op);
    } else if (ir_is_loop(op)) {
        rewrite_loop(rewriter, op, op->bodies[0]->counter->type);
    } else if (op->code == IR_BREAK) {
        ir_op *condition = use(rewriter, ir_control(op), NULL);
        ir_break(rewriter->builder, condition, rewrite_slots(rewriter, op->block->owner, op->args));
    } else {
        ir_op *usual[USUAL_OPERANDS];
        ir_op **operands =
            op->arg_count <= USUAL_OPERANDS ? usual : ARENA_ARRAY(rewriter->arena, ir_op *, op->arg_count);

        for (size_t i = 0; i < op->arg_count; i++)
            operands[i] = use(rewriter, op->args[i], NULL);
        return rewrite_as(rewriter, op, op->type, operands);
    }
    return NULL;
}

void rewrite_begin(rewriter *rewriter, sweep *sweep)
{
    rewriter->sweep = sweep;
    rewriter->arena = sweep->function->arena;
    rewriter->builder = ir_builder_create(arena_create_part(rewriter->arena));
    rewriter->copies = ARENA_ARRAY(rewriter->arena, ir_op *, sweep->function->op_count);
}

ir_function *rewrite_end(rewriter *rewriter, const char *pass)
{
    ir_function *function = rewriter->builder->function;

    ir_remove_dead(function);
    translation_trace(rewriter->sweep->translation, pass, function);
    return function;
}

void rewrite_rest(rewriter *rewriter, const char *pass)
{
    sweep *sweep = rewriter->sweep;

    rewrite_body(rewriter, sweep->function->body);
    sweep->function = rewrite_end(rewriter, pass);
    if (rewriter->arena != sweep->translation->arena)
        arena_release(rewriter->arena);
}

void rewrite_sweep(rewriter *rewriter, sweep *sweep, const char *pass)
{
    rewrite_begin(rewriter, sweep);
    rewrite_rest(rewriter, pass);
}
