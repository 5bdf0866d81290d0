/* Folds what the facts decide: conditions, clamps, wraps, checks and constructs. It asks at each use as
 * well as where a value stands. Sizes stay symbolic, so that the text does not depend on them. */
#include "translate/ir/evaluate.h"
#include "translate/optimise/arithmetic.h"

enum { LOGIC_DEPTH = 3, MOST_CHOICES = 8, MOST_PERIODS = 2 };

static bool is_invariant(const ir_op *carried)
{
    const ir_op *next = carried->block->yields[carried->integer];
    return next == carried || next == carried->owner->args[carried->integer];
}

static ir_op *lesser_or_greater(facts *facts, const ir_op *op)
{
    ir_op *a = op->args[0], *b = op->args[1];
    bool a_is_less, b_is_less;

    if (ir_is_float(op->type)) {
        ir_range left = facts_range(facts, a), right = facts_range(facts, b);
        if (left.may_be_nan || right.may_be_nan)
            return NULL;
        a_is_less = left.high < right.low;
        b_is_less = right.high < left.low;
    } else {
        ir_range difference = facts_difference(facts, a, b);
        a_is_less = difference.high <= 0;
        b_is_less = difference.low >= 0;
    }
    return a_is_less || b_is_less ? op->args[a_is_less == (op->code == IR_MAX)] : NULL;
}

/* An operand that `op` is certain to equal here, or NULL. */
static ir_op *chosen_operand(facts *facts, ir_op *op)
{
    ir_range range;

    switch (op->code) {
    case IR_CARRIED: return is_invariant(op) ? op->owner->args[op->integer] : NULL;
    case IR_SELECT:
        range = facts_range(facts, op->args[0]);
        return range_is_point(range) ? op->args[range.low == 1 ? 1 : 2] : NULL;
    case IR_MIN:
    case IR_MAX: return lesser_or_greater(facts, op);
    case IR_ABS:
        range = facts_range(facts, op->args[0]);
        return range.low > 0 || (range.low == 0 && !ir_is_float(op->type)) ? op->args[0] : NULL;
    case IR_REM:
    case IR_WRAP:
        return op->args[0]->type == IR_WHOLE && facts_range(facts, op->args[0]).low >= 0 &&
                       facts_difference(facts, op->args[0], op->args[1]).high < 0
                   ? op->args[0]
                   : NULL;
    case IR_FLOOR:
    case IR_CEIL:
    case IR_TRUNC:
    case IR_ROUND: return facts_range(facts, op->args[0]).may_be_fractional ? NULL : op->args[0];
    default: return NULL;
    }
}

static ir_op *condition_here(rewriter *rewriter, ir_op *op, int depth)
{
    ir_builder *builder = rewriter->builder;
    ir_range range = facts_range(rewriter->facts, op);

    if (range_is_point(range))
        return ir_bool(builder, range.low == 1);
    if (depth > 0 && op->code == IR_NOT)
        return ir_not(builder, condition_here(rewriter, op->args[0], depth));
    if (depth > 0 && (op->code == IR_AND || op->code == IR_OR)) {
        ir_op *left = condition_here(rewriter, op->args[0], depth - 1);
        return ir_binary(builder, op->code, left, condition_here(rewriter, op->args[1], depth - 1));
    }
    return copy_of(rewriter, op);
}

static ir_op *value_here(rewriter *rewriter, ir_op *value, const ir_op *slot)
{
    (void)slot;
    for (int i = 0; i < MOST_CHOICES; i++) {
        ir_op *chosen = chosen_operand(rewriter->facts, value);
        if (!chosen)
            break;
        value = chosen;
    }
    if (value->type != IR_BOOL)
        return copy_of(rewriter, value);
    return condition_here(rewriter, value, LOGIC_DEPTH);
}

/* A remainder whose dividend stays within one period is a subtraction. */
static ir_op *within_period(rewriter *rewriter, const ir_op *op)
{
    ir_builder *builder = rewriter->builder;
    ir_range a = facts_range(rewriter->facts, op->args[0]), b = facts_range(rewriter->facts, op->args[1]);

    if (op->type != IR_WHOLE || !range_is_point(b) || b.low < 1 || b.low > 0x1p50)
        return NULL;
    double periods = periods_below(a, b.low);
    if (!(fabs(periods) <= MOST_PERIODS) || (periods < 0 && op->code == IR_REM) ||
        !range_is_within(a, periods * b.low, (periods + 1) * b.low - 1))
        return NULL;
    ir_op *passed = ir_binary(builder, IR_MUL, copy_of(rewriter, op->args[1]),
                              ir_const(builder, IR_WHOLE, fabs(periods)));
    return ir_binary(builder, periods < 0 ? IR_ADD : IR_SUB, copy_of(rewriter, op->args[0]), passed);
}

static ir_op *simplify_conversion(rewriter *rewriter, const ir_op *op)
{
    ir_builder *builder = rewriter->builder;
    ir_op *a = op->args[0];

    if (op->type == IR_BOOL && is_whole_type(a->type) && !facts_range(rewriter->facts, a).may_be_nan)
        return ir_not(builder, ir_binary(builder, IR_EQ, copy_of(rewriter, a), ir_int(builder, a->type, 0)));
    if (a->type == IR_WHOLE || !is_exactly_whole(rewriter->facts, a))
        return NULL;
    if (op->code == IR_UNSIGNED && facts_range(rewriter->facts, a).low < 0)
        return NULL;
    if (op->type == IR_WHOLE)
        return whole_twin(rewriter, a);
    return op->code == IR_TO_INT && ir_is_float(a->type)
               ? ir_unary(builder, IR_TO_INT, op->type, whole_twin(rewriter, a))
               : NULL;
}

static ir_op *compare_as_wholes(rewriter *rewriter, const ir_op *op)
{
    ir_op *a = op->args[0], *b = op->args[1];

    if ((!ir_is_float(a->type) && !ir_is_float(b->type)) ||
        (ir_is_float(a->type) && !is_exactly_whole(rewriter->facts, a)) ||
        (ir_is_float(b->type) && !is_exactly_whole(rewriter->facts, b)))
        return NULL;
    ir_op *left = whole_twin(rewriter, a);
    return ir_binary(rewriter->builder, op->code, left, whole_twin(rewriter, b));
}

static ir_op *simplify_calculation(rewriter *rewriter, ir_op *op)
{
    ir_op *chosen = chosen_operand(rewriter->facts, op);

    if (chosen)
        return value_here(rewriter, chosen, NULL);
    if (op->type == IR_BOOL && range_is_point(op->range))
        return ir_bool(rewriter->builder, op->range.low == 1);
    switch (op->code) {
    case IR_SCALAR:
        if (op->type != IR_WHOLE || !range_is_point(op->range) || fabs(op->range.low) > EXACT_F64)
            return NULL;
        return ir_size(rewriter->builder, IR_WHOLE, rewriter->sweep->translation->input_names[op->integer],
                       (int64_t)op->range.low);
    case IR_ADD:
    case IR_SUB: return op->type == IR_WHOLE ? collect_terms(rewriter, op) : NULL;
    case IR_MUL:
        return op->type == IR_WHOLE && !op->range.may_be_nan &&
                       (ir_is_const(op->args[0], 0) || ir_is_const(op->args[1], 0))
                   ? ir_int(rewriter->builder, IR_WHOLE, 0)
                   : NULL;
    case IR_REM:
    case IR_WRAP: return within_period(rewriter, op);
    case IR_CONVERT:
    case IR_TO_INT:
    case IR_UNSIGNED: return simplify_conversion(rewriter, op);
    case IR_LT:
    case IR_LE:
    case IR_EQ: return compare_as_wholes(rewriter, op);
    default: return NULL;
    }
}

static void simplify_if(rewriter *rewriter, ir_op *op)
{
    ir_op *condition = value_here(rewriter, ir_control(op), NULL);

    if (condition->code == IR_CONST) {
        set_copies(rewriter, op->results, rewrite_body(rewriter, op->bodies[!condition->integer]),
                   op->result_count);
        return;
    }
    rewrite_copy(rewriter, op);
    for (size_t i = 0; i < op->result_count; i++) {
        const ir_op *copy = copy_of(rewriter, op->results[i])->owner;
        if (copy->bodies[0]->yields[i] == copy->bodies[1]->yields[i])
            set_copies(rewriter, &op->results[i], &copy->bodies[0]->yields[i], 1);
    }
}

static size_t first_break(const ir_block *body)
{
    size_t i = 0;
    while (i < body->ops.count && body->ops.items[i]->code != IR_BREAK)
        i++;
    return i;
}

static void inline_first_iteration(rewriter *rewriter, const ir_op *loop, size_t end)
{
    const ir_block *body = loop->bodies[0];
    size_t mark = facts_enter(rewriter->facts, body);

    rewriter->copies[body->counter->id] = ir_int(rewriter->builder, body->counter->type, 0);
    set_copies(rewriter, body->carried, rewrite_slots(rewriter, loop, loop->args), loop->result_count);
    for (size_t i = 0; i < end; i++)
        rewrite_op(rewriter, body->ops.items[i]);
    set_copies(rewriter, loop->results, rewrite_slots(rewriter, loop, body->ops.items[end]->args),
               loop->result_count);
    facts_restore(rewriter->facts, mark);
}

/* A check or read that is the same in every iteration, and that the first is sure to reach, can move before
 * the loop. */
static void lift_invariant_checks(rewriter *rewriter, const ir_block *body, size_t end)
{
    bool follows_check = false;

    for (size_t i = 0; i < end; i++) {
        ir_op *op = body->ops.items[i];
        bool lifts = op->code == IR_CHECK || (op->code == IR_READ && !follows_check);

        for (size_t j = 0; j < op->arg_count; j++)
            lifts &= op->args[j]->block != body;
        if (lifts)
            rewrite_op(rewriter, op);
        else
            follows_check |= op->code == IR_CHECK;
    }
}

static void forward_invariant_results(rewriter *rewriter, const ir_op *loop)
{
    const ir_block *body = loop->bodies[0];
    bool *is_changed = ARENA_ARRAY(rewriter->arena, bool, loop->result_count);

    for (size_t j = 0; j < body->ops.count; j++) {
        const ir_op *op = body->ops.items[j];
        for (size_t i = 0; op->code == IR_BREAK && i < loop->result_count; i++)
            is_changed[i] |= op->args[i] != body->carried[i] && op->args[i] != loop->args[i];
    }
    for (size_t i = 0; i < loop->result_count; i++)
        if (!is_changed[i] && is_invariant(body->carried[i]))
            rewriter->copies[loop->results[i]->id] = copy_of(rewriter, loop->args[i]);
}

static void simplify_loop(rewriter *rewriter, ir_op *loop)
{
    const ir_block *body = loop->bodies[0];
    ir_range trips =
        loop->code == IR_FOR ? facts_range(rewriter->facts, ir_control(loop)) : range_of_wholes(1, INFINITY);
    size_t end = first_break(body);

    if (trips.high < 1) {
        set_copies(rewriter, loop->results, rewrite_slots(rewriter, loop, loop->args), loop->result_count);
    } else if (trips.low >= 1 && end < body->ops.count && ir_control(body->ops.items[end])->range.low == 1) {
        inline_first_iteration(rewriter, loop, end);
    } else {
        if (trips.low >= 1)
            lift_invariant_checks(rewriter, body, end);
        rewrite_copy(rewriter, loop);
        forward_invariant_results(rewriter, loop);
    }
}

static ir_op *simplify_op(rewriter *rewriter, ir_op *op)
{
    switch (op->code) {
    case IR_IF: simplify_if(rewriter, op); return NULL;
    case IR_LOOP:
    case IR_FOR: simplify_loop(rewriter, op); return NULL;
    case IR_CHECK:
        return ir_is_const(value_here(rewriter, op->args[0], NULL), 1) ? NULL : rewrite_copy(rewriter, op);
    case IR_BREAK:
        return ir_is_const(value_here(rewriter, ir_control(op), NULL), 0) ? NULL : rewrite_copy(rewriter, op);
    default: break;
    }
    ir_op *simpler = simplify_calculation(rewriter, op);
    if (simpler)
        return simpler;

    /* Under strict math, fold no approximate function here: an unrolled copy would then differ from a rolled
     * one. */
    ir_op *copy = rewrite_copy(rewriter, op);
    if (ir_is_approximate(copy->code) && rewriter->sweep->translation->request->math != MATH_STRICT)
        simpler = ir_fold_constants(rewriter->builder, copy);
    return simpler ? simpler : copy;
}

void simplify(sweep *sweep)
{
    rewriter rewriter = {.replace = simplify_op, .use = value_here, .facts = find_ranges(sweep)};
    rewrite_sweep(&rewriter, sweep, "simplifying");
}
