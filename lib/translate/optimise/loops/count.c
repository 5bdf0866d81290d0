/* Turns each IR_LOOP whose iterations can be counted into an IR_FOR, and writes the induction variables of
 * every IR_FOR in terms of its counter.
 *
 * The iteration in which the test ends the loop runs only up to the break. If nothing happens before the
 * break, that iteration is left out; if nothing happens after it, it is run whole; otherwise the break stays.
 */
#include "translate/analysis/uses.h"
#include "translate/optimise/loops/trips.h"

typedef struct counting {
    rewriter rewriter;
    const unsigned *uses;
    ir_op **
        settled; /* by old id: a test's value in every iteration, or any value for a check or break to drop */
    bool has_changed;
} counting;

/* The loop's check on its own counter, or NULL. */
static ir_op *find_limit_check(const translation *translation, const ir_block *body)
{
    for (size_t i = 0; i < body->ops.count; i++) {
        ir_op *op = body->ops.items[i];
        if (op->code == IR_CHECK && translation->sites.items[op->integer].kind == SITE_LOOP &&
            op->args[0]->code == IR_LT && op->args[0]->args[0] == body->counter)
            return op;
    }
    return NULL;
}

/* Whether `op` does nothing in the iteration that `exit` ends. */
static bool is_idle(const counting *counting, const ir_op *op, const loop_exit *exit)
{
    if (op->code == IR_IF && ir_control(op) == exit->test)
        return op->bodies[!exit->value]->ops.count == 0;
    return counting->settled[op->id] || (op->code != IR_BREAK && !has_effect(op));
}

static bool are_idle(const counting *counting, const ir_block *body, size_t first, size_t end,
                     const loop_exit *exit)
{
    for (size_t i = first; i < end; i++)
        if (!is_idle(counting, body->ops.items[i], exit))
            return false;
    return true;
}

static size_t count_breaks(const counting *counting, const ir_block *body)
{
    size_t count = 0;

    for (size_t i = 0; i < body->ops.count; i++)
        count += body->ops.items[i]->code == IR_BREAK && !counting->settled[body->ops.items[i]->id];
    return count;
}

/* Whether the slot serves only to take a value out of the loop. */
static bool is_exit_only(const counting *counting, const ir_block *body, size_t slot)
{
    return body->yields[slot] == body->carried[slot] && counting->uses[body->carried[slot]->id] == 1;
}

/* First values with which the carried values, at the last test, are what the break gives. NULL if none are.
 */
static ir_op **merge_initial(const counting *counting, const ir_op *loop, const ir_op *exit_break)
{
    const ir_block *body = loop->bodies[0];
    ir_op **initial = ARENA_COPY(counting->rewriter.arena, ir_op *, loop->args, loop->result_count);

    for (size_t i = 0; i < loop->result_count; i++) {
        if (is_exit_only(counting, body, i) && exit_break->args[i]->block != body)
            initial[i] = exit_break->args[i];
        else if (exit_break->args[i] != body->carried[i])
            return NULL;
    }
    return initial;
}

/* Whether what comes before the break can simply be calculated again after the loop. */
static bool can_redo_test(const counting *counting, const ir_block *body, const loop_exit *exit)
{
    for (size_t i = 0; i < exit->position; i++)
        if (!(ir_codes[body->ops.items[i]->code].flags & IR_PURE) &&
            !counting->settled[body->ops.items[i]->id])
            return false;
    return exit->is_only_test && count_breaks(counting, body) == 1;
}

/* Yields that serve both the next iteration and, in place of the break's, the results. NULL if there are
 * none. */
static ir_op **merge_yields(const counting *counting, const ir_op *loop, const ir_op *exit_break)
{
    const ir_block *body = loop->bodies[0];
    ir_op **yields = ARENA_COPY(counting->rewriter.arena, ir_op *, body->yields, loop->result_count);

    for (size_t i = 0; i < loop->result_count; i++) {
        if (is_exit_only(counting, body, i))
            yields[i] = exit_break->args[i];
        else if (yields[i] != exit_break->args[i] && counting->uses[loop->results[i]->id] > 0)
            return NULL;
    }
    return yields;
}

static ir_op *at_least_zero(ir_builder *builder, ir_op *value)
{
    return ir_binary(builder, IR_MAX, value, ir_int(builder, IR_WHOLE, 0));
}

static void build_for(counting *counting, const ir_op *loop, quantity trips, ir_op *const *initial,
                      ir_op *const *yields)
{
    rewriter *rewriter = &counting->rewriter;
    ir_builder *builder = rewriter->builder;
    const ir_block *body = loop->bodies[0];
    size_t count = loop->result_count;
    line *lines = ARENA_ARRAY(rewriter->arena, line, count);
    bool *is_line = ARENA_ARRAY(rewriter->arena, bool, count);

    for (size_t i = 0; i < count; i++) {
        is_line[i] = find_line(rewriter, loop, body->carried[i], &lines[i]) &&
                     line_is_exact(&lines[i], fmax(trips.range.high, 0)) &&
                     (body->carried[i]->type == IR_WHOLE || !range_may_be(lines[i].step.range, 0));
        counting->has_changed |= is_line[i];
    }
    ir_op *copy = ir_begin_for(builder, trips.value, rewrite_slots(rewriter, loop, initial), count);
    ir_op *counter = copy->bodies[0]->counter;
    set_copies(rewriter, &body->counter, &counter, 1);
    for (size_t i = 0; i < count; i++) {
        ir_op *value =
            is_line[i] ? line_value(rewriter, loop, i, &lines[i], counter) : copy->bodies[0]->carried[i];
        set_copies(rewriter, &body->carried[i], &value, 1);
    }
    rewrite_body(rewriter, body);
    ir_end_loop(builder, copy, rewrite_slots(rewriter, loop, yields));

    set_copies(rewriter, loop->results, copy->results, count);
    bool runs_to_end = count_breaks(counting, body) == 0;
    for (size_t i = 0; i < count && runs_to_end; i++)
        if (is_line[i])
            rewriter->copies[loop->results[i]->id] =
                line_value(rewriter, loop, i, &lines[i], at_least_zero(builder, trips.value));
}

static void redo_test(counting *counting, const ir_op *loop, const loop_exit *exit)
{
    rewriter *rewriter = &counting->rewriter;
    const ir_block *body = loop->bodies[0];

    counting->settled[exit->test->id] = ir_bool(rewriter->builder, exit->value);
    rewriter->copies[body->counter->id] = at_least_zero(rewriter->builder, exit->iterations.value);
    set_copies(rewriter, body->carried, rewrite_slots(rewriter, loop, loop->results), loop->result_count);
    for (size_t i = 0; i < exit->position; i++)
        rewriter->copies[body->ops.items[i]->id] = rewriter->replace(rewriter, body->ops.items[i]);
    set_copies(rewriter, loop->results, rewrite_slots(rewriter, loop, body->ops.items[exit->position]->args),
               loop->result_count);
}

static void build_counted(counting *counting, const ir_op *loop, const loop_exit *exit)
{
    ir_builder *builder = counting->rewriter.builder;
    const ir_block *body = loop->bodies[0];
    const ir_op *exit_break = body->ops.items[exit->position];
    ir_op *outcome = ir_bool(builder, !exit->value), **yields = NULL;
    ir_op **initial = merge_initial(counting, loop, exit_break);

    if (are_idle(counting, body, 0, exit->position, exit) &&
        (initial || can_redo_test(counting, body, exit))) {
        counting->settled[exit->test->id] = outcome;
        counting->settled[exit_break->id] = exit->is_only_test ? outcome : NULL;
        build_for(counting, loop, exit->iterations, initial ? initial : loop->args, body->yields);
        if (!initial)
            redo_test(counting, loop, exit);
        return;
    }
    if (exit->is_only_test && are_idle(counting, body, exit->position + 1, body->ops.count, exit))
        yields = merge_yields(counting, loop, exit_break);
    counting->settled[exit_break->id] = yields ? outcome : NULL;
    quantity trips = quantity_binary(builder, IR_MAX, exit->iterations, quantity_of_number(builder, 0));
    build_for(counting, loop, quantity_binary(builder, IR_ADD, trips, quantity_of_number(builder, 1)),
              loop->args, yields ? yields : body->yields);
}

static void count_loop(counting *counting, ir_op *loop)
{
    rewriter *rewriter = &counting->rewriter;
    const translation *translation = rewriter->sweep->translation;
    ir_op *check = find_limit_check(translation, loop->bodies[0]);
    double limit = check ? (double)translation->sites.items[check->integer].limit : INFINITY;
    loop_exit exit;
    exit_search search = find_exit(rewriter, loop, limit, &exit);

    counting->has_changed |= search != EXIT_NOT_FOUND;
    if (search != EXIT_FOUND) {
        rewrite_copy(rewriter, loop);
        return;
    }
    if (check && !exit.is_capped &&
        (!translation->request->has_max_iterations || exit.iterations.range.high < limit))
        counting->settled[check->id] = check;
    build_counted(counting, loop, &exit);
}

static ir_op *count_op(rewriter *rewriter, ir_op *op)
{
    counting *counting = (struct counting *)rewriter;

    if (counting->settled[op->id])
        return op->type == IR_BOOL ? counting->settled[op->id] : NULL;
    if (op->code == IR_LOOP)
        count_loop(counting, op);
    else if (op->code == IR_FOR)
        build_for(counting, op,
                  (quantity){copy_of(rewriter, ir_control(op)), facts_range(rewriter->facts, ir_control(op))},
                  op->args, op->bodies[0]->yields);
    else
        return rewrite_copy(rewriter, op);
    return NULL;
}

static void look_for_work(ir_op *op, void *context)
{
    bool *has_work = context;

    *has_work |= op->code == IR_LOOP;
    for (size_t i = 0; op->code == IR_FOR && i < op->result_count; i++) {
        const ir_op *next = op->bodies[0]->yields[i];
        if (next->code == IR_ADD || next->code == IR_SUB)
            *has_work |= next->args[0]->block != op->bodies[0] || next->args[1]->block != op->bodies[0];
    }
}

bool count_loops(sweep *sweep)
{
    ir_function *function = sweep->function;
    bool has_work = false;

    ir_walk(function->body, look_for_work, &has_work);
    if (!has_work)
        return false;
    counting counting = {.rewriter = {.replace = count_op, .facts = find_ranges(sweep)},
                         .uses = count_uses(function),
                         .settled = ARENA_ARRAY(function->arena, ir_op *, function->op_count)};
    rewrite_sweep(&counting.rewriter, sweep, "counting loops");
    return counting.has_changed;
}
