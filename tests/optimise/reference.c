#include "reference.h"

#include <math.h>
#include <stdlib.h>

typedef enum outcome { GOES_ON, BREAKS, STOPS } outcome;

enum { MOST_SLOTS = 256 };

static ir_value value_of_number(double number)
{
    return (ir_value){number, fabs(number) < 0x1p63 ? (int64_t)number : 0};
}

static outcome blame(reference *run, const ir_op *op)
{
    if (!run->faulty)
        run->faulty = op;
    return STOPS;
}

static outcome define(reference *run, const ir_op *op, ir_value value)
{
    double number = value.number;
    bool is_in_range = isnan(number) ? op->range.may_be_nan
                                     : number >= op->range.low && number <= op->range.high &&
                                           (op->range.may_be_fractional || number == trunc(number));

    run->values[op->id] = value;
    return is_in_range ? GOES_ON : blame(run, op);
}

static outcome iteration_slots(reference *run, ir_op *const *to, ir_op *const *from, size_t count)
{
    ir_value values[MOST_SLOTS];

    for (size_t i = 0; i < count; i++)
        values[i] = run->values[from[i]->id];
    for (size_t i = 0; i < count; i++)
        if (define(run, to[i], values[i]) == STOPS)
            return STOPS;
    return GOES_ON;
}

static double operand(const reference *run, const ir_op *op, size_t position)
{
    return run->values[op->args[position]->id].number;
}

static outcome run_read(reference *run, const ir_op *op)
{
    const array_layout *layout = &run->translation->request->inputs[op->integer].layout;
    int64_t offset = 0;

    for (size_t i = 0; i < op->arg_count; i++) {
        if (!(operand(run, op, i) >= 0 && operand(run, op, i) < (double)layout->shape[i]))
            return blame(run, op);
        offset += (int64_t)operand(run, op, i) * layout->strides[i];
    }
    return define(run, op, run->inputs[op->integer][offset]);
}

static outcome run_write(reference *run, const ir_op *op)
{
    const array_layout *layout = &run->translation->outputs[op->integer].layout;
    int64_t offset = run->cell[AXIS_Y] * layout->strides[0] + run->cell[AXIS_X] * layout->strides[1];

    run->outputs[op->integer][offset + (int64_t)operand(run, op, 0)] = run->values[op->args[1]->id];
    return GOES_ON;
}

static outcome run_access(reference *run, const ir_op *op)
{
    const ir_buffer *buffer = op->buffer;
    ir_value **spaces[] = {[IR_SPACE_INPUT] = run->inputs,
                           [IR_SPACE_OUTPUT] = run->outputs,
                           [IR_SPACE_SCRATCH] = run->scratch,
                           [IR_SPACE_PRIVATE] = run->locals};

    if (!(operand(run, op, 0) >= 0 && operand(run, op, 0) < (double)buffer->length))
        return blame(run, op);
    size_t offset = (size_t)operand(run, op, 0);
    if (buffer->space == IR_SPACE_TABLE)
        return define(run, op, value_of_number(buffer->values[offset]));
    ir_value *element = &spaces[buffer->space][buffer->index][offset];
    if (op->code == IR_LOAD)
        return define(run, op, *element);
    *element = run->values[op->args[1]->id];
    return GOES_ON;
}

static outcome run_block(reference *run, const ir_block *block);

static outcome run_loop(reference *run, const ir_op *loop)
{
    const ir_block *body = loop->bodies[0];
    double trips = loop->code == IR_FOR ? operand(run, loop, loop->arg_count - 1) : INFINITY;
    ir_op *const *values = loop->args;

    for (int64_t iteration = 0; (double)iteration < trips; iteration++) {
        if (iteration_slots(run, body->carried, values, loop->result_count) == STOPS ||
            define(run, body->counter, value_of_number((double)iteration)) == STOPS)
            return STOPS;
        outcome outcome = run_block(run, body);
        if (outcome != GOES_ON)
            return outcome == BREAKS ? GOES_ON : STOPS;
        values = body->yields;
    }
    return iteration_slots(run, loop->results, values, loop->result_count);
}

/* An integer that overflows is one that nothing goes on to use, so it may be anything in its range. */
static outcome run_calculation(reference *run, const ir_op *op)
{
    ir_value operands[3], result;

    for (size_t i = 0; i < op->arg_count; i++)
        operands[i] = run->values[op->args[i]->id];
    if (!ir_evaluate(op, operands, &result))
        return blame(run, op);

    ir_op unbounded = *op;
    ir_value exact;
    unbounded.type = IR_WHOLE;
    if (op->type == IR_I32 && op->code >= IR_ADD && op->code <= IR_ABS &&
        ir_evaluate(&unbounded, operands, &exact) && exact.number != result.number)
        result = value_of_number(exact.number < 0 ? op->range.low : op->range.high);
    return define(run, op, result);
}

static outcome run_op(reference *run, const ir_op *op)
{
    const ir_block *taken;

    switch (op->code) {
    case IR_CONST: return define(run, op, (ir_value){op->number, op->integer});
    case IR_SIZE: return define(run, op, value_of_number(op->number));
    case IR_SCALAR:
        return define(run, op, value_of_number(run->translation->request->inputs[op->integer].number));
    case IR_THREAD: return define(run, op, value_of_number((double)run->cell[op->integer]));
    case IR_READ: return run_read(run, op);
    case IR_WRITE: return run_write(run, op);
    case IR_LOAD:
    case IR_STORE: return run_access(run, op);
    case IR_CHECK:
        run->failed_site = operand(run, op, 0) != 0 ? -1 : op->integer;
        run->reported = operand(run, op, op->arg_count - 1);
        return run->failed_site < 0 ? GOES_ON : STOPS;
    case IR_IF:
        taken = op->bodies[operand(run, op, 0) == 0];
        return run_block(run, taken) == STOPS
                   ? STOPS
                   : iteration_slots(run, op->results, taken->yields, op->result_count);
    case IR_LOOP:
    case IR_FOR: return run_loop(run, op);
    case IR_BREAK:
        if (operand(run, op, op->arg_count - 1) == 0)
            return GOES_ON;
        return iteration_slots(run, op->block->owner->results, op->args, op->arg_count - 1) == STOPS ? STOPS
                                                                                                     : BREAKS;
    default: return run_calculation(run, op);
    }
}

static outcome run_block(reference *run, const ir_block *block)
{
    for (size_t i = 0; i < block->ops.count; i++) {
        outcome outcome = run_op(run, block->ops.items[i]);
        if (outcome != GOES_ON)
            return outcome;
    }
    return GOES_ON;
}

bool reference_run(reference *run, const ir_function *function)
{
    run->values = calloc(function->op_count, sizeof *run->values);
    run->failed_site = -1;
    outcome outcome = run_block(run, function->body);
    free(run->values);
    return outcome == GOES_ON;
}
