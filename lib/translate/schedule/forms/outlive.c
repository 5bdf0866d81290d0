/* A cell that quit at a failed check would miss its group's barriers. In this form it records the failure and
 * goes on. What it computes then is never used, since the run has failed, but it must stay inside its arrays,
 * not trap, and end. A cell's first failure is the one on record, because a record is claimed once. */
#include "translate/schedule/forms/forms.h"

typedef struct outliving {
    rewriter rewriter;
    const summary *summary;
    bool may_have_failed;
} outliving;

static ir_op *at_most(ir_builder *builder, ir_op *value, int64_t most)
{
    return value->type == IR_I32 && most >= INT32_MAX
               ? value
               : ir_binary(builder, IR_MIN, value, ir_size(builder, value->type, "most", most));
}

static ir_op *clamped(ir_builder *builder, ir_op *offset, int64_t first, int64_t length)
{
    ir_op *least = first ? ir_size(builder, offset->type, "least", first) : ir_int(builder, offset->type, 0);
    return ir_binary(builder, IR_MAX, at_most(builder, offset, first + length - 1), least);
}

static int64_t slot_count(const summary *summary, const ir_op *reduce)
{
    const array_layout *layout = &summary->translation->outputs[reduce->integer].layout;
    int64_t slots = 1;

    for (int axis = 0; axis < layout->rank; axis++)
        slots *= layout->shape[axis];
    return slots;
}

static ir_op *copy_with_operand(rewriter *rewriter, const ir_op *op, size_t index, ir_op *operand)
{
    ir_op *operands[2] = {copy_of(rewriter, op->args[0]), copy_of(rewriter, op->args[op->arg_count - 1])};

    operands[index] = operand;
    return rewrite_as(rewriter, op, op->type, operands);
}

/* A count that a check has bounded may be anything now, and so may the tests that end a loop. */
static void outlive_in_loop(outliving *outliving, const ir_op *loop)
{
    rewriter *rewriter = &outliving->rewriter;
    ir_builder *builder = rewriter->builder;
    const ir_block *body = loop->bodies[0];
    ir_op **initial = rewrite_slots(rewriter, loop, loop->args), *copy;

    if (loop->code == IR_FOR) {
        ir_op *trips = copy_of(rewriter, ir_control(loop));
        double most = fmin(ir_control(loop)->range.high, 0x1p53);
        rewrite_counted_loop(rewriter, loop, at_most(builder, trips, (int64_t)most));
        return;
    }
    copy = ir_begin_loop(builder, body->counter->type, initial, loop->result_count);
    set_copies(rewriter, &body->counter, &copy->bodies[0]->counter, 1);
    set_copies(rewriter, body->carried, copy->bodies[0]->carried, loop->result_count);
    ir_break(builder, ir_leaf(builder, IR_HAS_FAILED, IR_BOOL, 0), copy->bodies[0]->carried);
    ir_end_loop(builder, copy, rewrite_body(rewriter, body));
    set_copies(rewriter, loop->results, copy->results, loop->result_count);
}

static ir_op *outlive_op(rewriter *rewriter, ir_op *op)
{
    outliving *outliving = (struct outliving *)rewriter;
    ir_builder *builder = rewriter->builder;
    const memory_access *access = outliving->summary->access_of[op->id];

    outliving->may_have_failed |=
        op->code == IR_CHECK || (ir_is_loop(op) && ir_contains(op->bodies[0], IR_CHECK));
    if (!outliving->may_have_failed)
        return rewrite_copy(rewriter, op);
    switch (op->code) {
    case IR_CHECK: rewrite_copy(rewriter, op)->safe = true; return NULL;
    case IR_FOR:
    case IR_LOOP:
        if (fixed_trips(op) >= 0 && ir_control(op)->arg_count == 0)
            break;
        outlive_in_loop(outliving, op);
        return NULL;
    case IR_LOAD:
    case IR_STORE:
        if (access && access_is_in_range(access))
            break;
        return copy_with_operand(
            rewriter, op, 0,
            clamped(builder, copy_of(rewriter, op->args[0]), op->buffer->first, op->buffer->length));
    case IR_REDUCE:
        if (op->args[0]->code == IR_CONST)
            break;
        return copy_with_operand(
            rewriter, op, 0,
            clamped(builder, copy_of(rewriter, op->args[0]), 0, slot_count(outliving->summary, op)));
    default: break;
    }
    return rewrite_copy(rewriter, op);
}

static void note_obstacle(ir_op *op, void *is_possible)
{
    bool may_trap = (op->code == IR_INT_DIV || op->code == IR_INT_REM) && !op->safe;

    if (may_trap || op->code == IR_NATIVE || (op->buffer && op->buffer->length == 0))
        *(bool *)is_possible = false;
}

ir_function *outlive_failures(const summary *summary)
{
    outliving outliving = {.rewriter = {.replace = outlive_op}, .summary = summary};
    bool is_possible = summary->may_quit;

    ir_walk(summary->function->body, note_obstacle, &is_possible);
    return is_possible ? rewrite_form(&outliving.rewriter, summary, "outliving failures") : NULL;
}
