#include "translate/optimise/loops/trips.h"

enum { LOGIC_DEPTH = 6, PIN_DEPTH = 10 };

/* Stands in for a bound that may be larger, infinite or NaN. */
static const double far_away = 0x1p50;

typedef struct exit_finder {
    rewriter *rewriter;
    const ir_op *loop;
    double limit;
    loop_exit *exit;
    bool has_pinned;
} exit_finder;

/* Schedules depend on trip counts, so the plan is pinned to the present values of the arguments in one. */
static void pin_scalars(exit_finder *finder, const ir_op *value, int depth)
{
    translation *translation = finder->rewriter->sweep->translation;

    if (value->code == IR_SCALAR) {
        plan_input *input = &translation->inputs[value->integer];
        double number = translation->request->inputs[value->integer].number;
        if (fabs(number) <= EXACT_F64 && (input->takes_any_value || input->low != input->high)) {
            input->takes_any_value = false;
            input->low = input->high = number;
            finder->has_pinned = true;
        }
    } else if (depth < PIN_DEPTH && (ir_codes[value->code].flags & IR_PURE)) {
        for (size_t i = 0; i < value->arg_count; i++)
            pin_scalars(finder, value->args[i], depth + 1);
    }
}

/* Replaces a fixed side that is fractional or unbounded by a whole number that decides the test alike. */
static void tame_bound(exit_finder *finder, ir_op *bound, bool rounds_up, double if_nan, line *tamed)
{
    ir_builder *builder = finder->rewriter->builder;
    ir_op *value = copy_of(finder->rewriter, bound);
    ir_range range = facts_range(finder->rewriter->facts, bound);

    if (ir_is_float(value->type))
        value = ir_unary(builder, rounds_up ? IR_CEIL : IR_FLOOR, value->type, value);
    double (*round_end)(double) = rounds_up ? ceil : floor;
    quantity whole = {ir_convert(builder, IR_WHOLE, value),
                      range_of_wholes(round_end(range.low), round_end(range.high))};

    if (range.may_be_nan || range_magnitude(range) > far_away) {
        whole = quantity_binary(builder, IR_MAX, whole, quantity_of_number(builder, -far_away));
        whole = quantity_binary(builder, IR_MIN, whole, quantity_of_number(builder, far_away));
        whole.value = ir_select(builder, ir_binary(builder, IR_EQ, value, value), whole.value,
                                ir_const(builder, IR_WHOLE, if_nan));
        whole.range = range_of_wholes(-far_away, far_away);
        finder->exit->is_capped = true;
    }
    *tamed = (line){.start = whole, .step = tamed->step};
}

/* The loop goes on while lower < upper, or <= if not `is_strict`. */
static bool count_iterations(exit_finder *finder, const line *lower, const line *upper, bool is_strict)
{
    ir_builder *builder = finder->rewriter->builder;
    loop_exit *exit = finder->exit;
    quantity gap = quantity_binary(builder, IR_SUB, upper->start, lower->start);
    quantity speed = quantity_binary(builder, IR_SUB, lower->step, upper->step);

    if (speed.range.low < 1 || !line_is_exact(lower, 1) || !line_is_exact(upper, 1))
        return false;
    quantity spare = quantity_binary(builder, IR_SUB, speed, quantity_of_number(builder, is_strict));
    quantity span = quantity_binary(builder, IR_ADD, gap, spare);
    exit->iterations = quantity_binary(builder, IR_FLOOR_DIV, span, speed);
    if (exit->is_capped) {
        double most = finder->limit + 2;
        double nearest = fmin(range_magnitude(lower->start.range), range_magnitude(upper->start.range));
        if (nearest + speed.range.high * (most + 1) >= far_away)
            return false;
        exit->iterations =
            quantity_binary(builder, IR_MIN, exit->iterations, quantity_of_number(builder, most));
        exit->iterations = quantity_binary(builder, IR_MAX, exit->iterations, quantity_of_number(builder, 0));
    }
    double iterations = fmax(exit->iterations.range.high, 0) + 1;
    return range_is_whole_below(gap.range, EXACT_F64) && range_is_whole_below(span.range, EXACT_F64) &&
           line_is_exact(lower, iterations) && line_is_exact(upper, iterations);
}

/* Inequality counts only if the two are sure to meet: they start in order, and close in by one an iteration.
 */
static bool count_until_equal(exit_finder *finder, const line sides[2])
{
    ir_builder *builder = finder->rewriter->builder;

    for (size_t i = 0; i < 2; i++) {
        const line *lower = &sides[i], *upper = &sides[1 - i];
        if (lower->start.range.high <= upper->start.range.low &&
            range_is_within(quantity_binary(builder, IR_SUB, lower->step, upper->step).range, 1, 1))
            return count_iterations(finder, lower, upper, true);
    }
    return false;
}

static bool try_comparison(exit_finder *finder, ir_op *test, bool value)
{
    const ir_block *body = finder->loop->bodies[0];
    line sides[2];

    if (test->block != body || (test->code == IR_EQ && !value))
        return false;
    for (size_t i = 0; i < 2; i++)
        if (!find_line(finder->rewriter, finder->loop, test->args[i], &sides[i]) ||
            (test->args[i]->block == body && ir_is_float(test->args[i]->type) &&
             !line_is_exact(&sides[i], 1) && sides[i].step.range.may_be_fractional))
            return false;
    for (size_t i = 0; i < 2; i++) {
        pin_scalars(finder, sides[i].start.value, 0);
        pin_scalars(finder, sides[i].step.value, 0);
    }
    finder->exit->test = test;
    finder->exit->value = value;
    finder->exit->is_capped = false;
    if (test->code == IR_EQ)
        return count_until_equal(finder, sides);

    size_t upper = !value;
    bool is_strict = (test->code == IR_LT) != value;
    for (size_t i = 0; i < 2; i++)
        if (test->args[i]->block != body && !range_is_whole_below(sides[i].start.range, far_away))
            tame_bound(finder, test->args[i], (i == upper) == is_strict,
                       (i == upper) == value ? far_away : -far_away, &sides[i]);
    return count_iterations(finder, &sides[1 - upper], &sides[upper], is_strict);
}

/* Looks for a test that is enough to give `condition` this value. */
static bool try_condition(exit_finder *finder, ir_op *condition, bool value, int depth)
{
    const ir_op *choice = condition->owner;

    finder->exit->is_only_test = depth == 0;
    if (depth == LOGIC_DEPTH)
        return false;
    switch (condition->code) {
    case IR_LT:
    case IR_LE:
    case IR_EQ: return try_comparison(finder, condition, value);
    case IR_NOT: return try_condition(finder, condition->args[0], !value, depth);
    case IR_AND:
    case IR_OR:
        return value == (condition->code == IR_OR) &&
               (try_condition(finder, condition->args[0], value, depth + 1) ||
                try_condition(finder, condition->args[1], value, depth + 1));
    case IR_RESULT:
        for (size_t side = 0; side < 2 && choice->code == IR_IF; side++)
            if (ir_is_const(choice->bodies[side]->yields[condition->integer], value))
                return try_condition(finder, ir_control(choice), side == 0, depth + 1);
        return false;
    default: return false;
    }
}

exit_search find_exit(rewriter *rewriter, const ir_op *loop, double limit, loop_exit *exit)
{
    exit_finder finder = {rewriter, loop, limit, exit, false};
    const ir_block *body = loop->bodies[0];

    for (exit->position = 0; exit->position < body->ops.count; exit->position++) {
        const ir_op *op = body->ops.items[exit->position];
        bool is_found = op->code == IR_BREAK && try_condition(&finder, ir_control(op), true, 0);

        if (finder.has_pinned)
            return EXIT_NEEDS_RANGES;
        if (is_found)
            return EXIT_FOUND;
    }
    return EXIT_NOT_FOUND;
}
