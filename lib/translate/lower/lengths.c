/* The length of a local array, worked out from the IR that computes it. That may go through branches and
 * loops, but not through anything that differs between cells. The plan then holds only for the present
 * values of the numbers that it went through. */
#include <math.h>

#include "translate/ir/evaluate.h"
#include "translate/lower/lowering.h"

enum { MAX_EVALUATION_DEPTH = 64, MAX_EVALUATION_STEPS = 20000, MAX_OPERANDS = 3, MOST_TERMS = 16 };

typedef struct outcome {
    bool is_known;
    ir_value value;
} outcome;

typedef struct loop_iteration {
    const struct loop_iteration *outer;
    const ir_op *loop;
    int64_t counter;
    outcome *carried;
} loop_iteration;

typedef struct evaluator {
    lowering *lowering;
    const loop_iteration *iteration;
    int depth, steps;
} evaluator;

static const outcome unknown = {0};

static outcome evaluate(evaluator *evaluator, const ir_op *op);

static outcome known_number(double number)
{
    return (outcome){true, {number, fabs(number) < 0x1p63 ? (int64_t)number : 0}};
}

static outcome *evaluate_all(evaluator *evaluator, ir_op *const *ops, size_t count)
{
    outcome *outcomes = ARENA_ARRAY(evaluator->lowering->arena, outcome, count);

    for (size_t i = 0; i < count; i++)
        outcomes[i] = evaluate(evaluator, ops[i]);
    return outcomes;
}

/* Returns whether the loop ends in this iteration, or cannot be followed further. */
static bool ends_in_iteration(evaluator *evaluator, const ir_op *wanted, outcome *result)
{
    const ir_block *body = wanted->owner->bodies[0];

    for (size_t i = 0; i < body->ops.count; i++) {
        const ir_op *op = body->ops.items[i];
        outcome leaves = op->code == IR_BREAK ? evaluate(evaluator, ir_control(op)) : known_number(0);

        if (!leaves.is_known || leaves.value.integer) {
            *result = leaves.is_known ? evaluate(evaluator, op->args[wanted->integer]) : unknown;
            return true;
        }
    }
    evaluator->steps += 1 + (int)(body->ops.count / 16);
    return evaluator->steps > MAX_EVALUATION_STEPS;
}

static outcome evaluate_loop(evaluator *evaluator, const ir_op *wanted)
{
    const ir_op *loop = wanted->owner;
    outcome trips = loop->code == IR_FOR ? evaluate(evaluator, ir_control(loop)) : known_number(INFINITY);
    loop_iteration iteration = {evaluator->iteration, loop, 0,
                                evaluate_all(evaluator, loop->args, loop->result_count)};
    outcome result = unknown;

    evaluator->iteration = &iteration;
    for (; trips.is_known; iteration.counter++) {
        if (!((double)iteration.counter < trips.value.number)) {
            result = iteration.carried[wanted->integer];
            break;
        }
        if (ends_in_iteration(evaluator, wanted, &result))
            break;
        iteration.carried = evaluate_all(evaluator, loop->bodies[0]->yields, loop->result_count);
    }
    evaluator->iteration = iteration.outer;
    return result;
}

/* Any cell may take either side if they agree, as the lengths of a view and of its copy do. */
static outcome evaluate_choice(evaluator *evaluator, const ir_op *test, const ir_op *yes, const ir_op *no)
{
    outcome condition = evaluate(evaluator, test);

    if (condition.is_known)
        return evaluate(evaluator, condition.value.integer ? yes : no);
    outcome first = evaluate(evaluator, yes), second = first.is_known ? evaluate(evaluator, no) : unknown;
    return second.is_known && yes->type == IR_WHOLE && first.value.number == second.value.number ? first
                                                                                                 : unknown;
}

static outcome evaluate_result(evaluator *evaluator, const ir_op *op)
{
    if (ir_is_loop(op->owner))
        return evaluate_loop(evaluator, op);
    return evaluate_choice(evaluator, ir_control(op->owner), op->owner->bodies[0]->yields[op->integer],
                           op->owner->bodies[1]->yields[op->integer]);
}

static outcome evaluate_port(const evaluator *evaluator, const ir_op *op)
{
    for (const loop_iteration *iteration = evaluator->iteration; iteration; iteration = iteration->outer)
        if (iteration->loop == op->owner)
            return op->code == IR_COUNTER ? known_number((double)iteration->counter)
                                          : iteration->carried[op->integer];
    return unknown;
}

static outcome evaluate_scalar(const evaluator *evaluator, const ir_op *op)
{
    double number = evaluator->lowering->request->inputs[op->integer].number;

    evaluator->lowering->translation->inputs[op->integer] = (plan_input){.low = number, .high = number};
    return known_number(op->type == IR_F32 ? (float)number : number);
}

static outcome evaluate_calculation(evaluator *evaluator, const ir_op *op)
{
    ir_value operands[MAX_OPERANDS] = {{0}};
    outcome result = unknown;

    if (op->arg_count == 0 || op->arg_count > MAX_OPERANDS)
        return unknown;
    for (size_t i = 0; i < op->arg_count; i++) {
        outcome operand = evaluate(evaluator, op->args[i]);

        if (!operand.is_known)
            return unknown;
        operands[i] = operand.value;
    }
    result.is_known = ir_evaluate(op, operands, &result.value);
    return result;
}

static outcome evaluate_any(evaluator *evaluator, const ir_op *op)
{
    switch (op->code) {
    case IR_CONST:
    case IR_SIZE: return known_number(op->number);
    case IR_SCALAR: return evaluate_scalar(evaluator, op);
    case IR_RESULT: return evaluate_result(evaluator, op);
    case IR_SELECT: return evaluate_choice(evaluator, op->args[0], op->args[1], op->args[2]);
    case IR_COUNTER:
    case IR_CARRIED: return evaluate_port(evaluator, op);
    default: return evaluate_calculation(evaluator, op);
    }
}

static outcome evaluate(evaluator *evaluator, const ir_op *op)
{
    if (++evaluator->steps > MAX_EVALUATION_STEPS || evaluator->depth == MAX_EVALUATION_DEPTH)
        return unknown;
    evaluator->depth++;
    outcome result = evaluate_any(evaluator, op);
    evaluator->depth--;
    return result;
}

/* A sum of terms that differ between cells, and of a part that does not. */
typedef struct linear_sum {
    const ir_op *terms[MOST_TERMS];
    double factors[MOST_TERMS], fixed;
    size_t count;
} linear_sum;

static bool add_linear(evaluator *evaluator, linear_sum *sum, const ir_op *op, double factor, int depth)
{
    outcome whole = evaluate(evaluator, op);
    size_t place = 0;

    if (whole.is_known) {
        sum->fixed += factor * whole.value.number;
        return true;
    }
    if (depth++ == MOST_TERMS)
        return false;
    if (op->code == IR_ADD || op->code == IR_SUB)
        return add_linear(evaluator, sum, op->args[0], factor, depth) &&
               add_linear(evaluator, sum, op->args[1], op->code == IR_ADD ? factor : -factor, depth);
    if (op->code == IR_NEG || (op->code == IR_CONVERT && op->args[0]->type == IR_WHOLE))
        return add_linear(evaluator, sum, op->args[0], op->code == IR_NEG ? -factor : factor, depth);
    for (int i = 0; i < 2 && op->code == IR_MUL; i++) {
        outcome scale = evaluate(evaluator, op->args[i]);

        if (scale.is_known)
            return add_linear(evaluator, sum, op->args[1 - i], factor * scale.value.number, depth);
    }
    while (place < sum->count && sum->terms[place] != op)
        place++;
    if (place == MOST_TERMS)
        return false;
    sum->count += place == sum->count;
    sum->terms[place] = op;
    sum->factors[place] += factor;
    return true;
}

int64_t slice_length(lowering *lowering, const value *length, const value *start, const value *end)
{
    const syntax_node *at = lowering->node;
    evaluator evaluator = {.lowering = lowering};
    linear_sum sum = {.count = 0};

    if (length->certainty || evaluate(&evaluator, length->op).is_known)
        return static_length(lowering, length, at);
    bool is_fixed = add_linear(&evaluator, &sum, to_number(lowering, end, at)->op, 1, 0) &&
                    add_linear(&evaluator, &sum, to_number(lowering, start, at)->op, -1, 0);
    for (size_t i = 0; i < sum.count; i++)
        is_fixed &= sum.factors[i] == 0;
    charge(lowering, (size_t)evaluator.steps / 4);
    if (!is_fixed)
        REFUSE(lowering, at, "the length of a slice must be the same for every cell, as in slice(i, i + 3)");
    return static_length(lowering, value_constant(lowering, fmax(round(sum.fixed), 0)), at);
}

int64_t static_length(lowering *lowering, const value *length, const syntax_node *at)
{
    const value *number = to_number(lowering, length, at);
    evaluator evaluator = {.lowering = lowering};
    outcome found = number->certainty ? known_number(number->known) : evaluate(&evaluator, number->op);

    charge(lowering, (size_t)evaluator.steps / 4);
    if (!found.is_known)
        REFUSE(lowering, at,
               "the length of a local array must be the same for every cell: work it out from constants, "
               "number arguments, lengths and extents");
    if (!(found.value.number >= 0) || found.value.number != trunc(found.value.number))
        REFUSE(lowering, at, "the length of an array must be a whole number, 0 or more");
    if (found.value.number > MAX_LOCAL_ELEMENTS)
        REFUSE(lowering, at, "this local array is too large: the limit is %d elements a cell",
               MAX_LOCAL_ELEMENTS);
    return (int64_t)found.value.number;
}
