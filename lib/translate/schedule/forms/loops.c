/* Forms that make a loop the same for all cells but for its bounds, which a tiled loop can deal with. */
#include "translate/analysis/axes.h"
#include "translate/analysis/uses.h"
#include "translate/schedule/forms/forms.h"

typedef struct loop_form {
    rewriter rewriter;
    const summary *summary;
    const unsigned *uses;
    bool has_changed;
} loop_form;

ir_function *rewrite_form(rewriter *rewriter, const summary *summary, const char *pass)
{
    sweep form = {summary->translation, summary->box, (ir_function *)summary->function};

    rewrite_begin(rewriter, &form);
    rewrite_body(rewriter, summary->function->body);
    form.function = rewrite_end(rewriter, pass);
    find_ranges(&form);
    find_variance(form.function);
    return form.function;
}

static bool has_counted_loop(const ir_block *block)
{
    for (size_t i = 0; i < block->ops.count; i++) {
        const ir_op *op = block->ops.items[i];
        if (op->code == IR_FOR ||
            (op->code == IR_IF && (has_counted_loop(op->bodies[0]) || has_counted_loop(op->bodies[1]))))
            return true;
    }
    return false;
}

static void unnest_op(loop_form *form, ir_op *op, ir_op *is_reached);

/* Both bodies are copied to where the `if` stands, and its results become selects. */
static void unnest_if(loop_form *form, const ir_op *op, ir_op *is_reached)
{
    rewriter *rewriter = &form->rewriter;
    ir_builder *builder = rewriter->builder;
    ir_op *condition = copy_of(rewriter, ir_control(op));

    for (size_t side = 0; side < 2; side++) {
        ir_op *is_taken =
            ir_binary(builder, IR_AND, is_reached, side ? ir_not(builder, condition) : condition);
        for (size_t i = 0; i < op->bodies[side]->ops.count; i++)
            unnest_op(form, op->bodies[side]->ops.items[i], is_taken);
    }
    for (size_t i = 0; i < op->result_count; i++) {
        ir_op *result = ir_select(builder, condition, copy_of(rewriter, op->bodies[0]->yields[i]),
                                  copy_of(rewriter, op->bodies[1]->yields[i]));
        set_copies(rewriter, &op->results[i], &result, 1);
    }
    form->has_changed = true;
}

static void unnest_op(loop_form *form, ir_op *op, ir_op *is_reached)
{
    rewriter *rewriter = &form->rewriter;
    const memory_access *access = form->summary->access_of[op->id];

    if (op->code == IR_IF && has_counted_loop(&(ir_block){.ops = {&op, 1, 1}})) {
        unnest_if(form, op, is_reached);
    } else if (op->code == IR_FOR) {
        const ir_op *control = ir_control(op);
        ir_op *trips = copy_of(rewriter, control);

        rewrite_counted_loop(
            rewriter, op,
            ir_select(rewriter->builder, is_reached, trips, ir_int(rewriter->builder, trips->type, 0)));
    } else if (access && access_is_copyable(access)) {
        rewrite_op(rewriter, op);
    } else {
        rewrite_if_true(rewriter, op, is_reached);
    }
}

static ir_op *unnest_at_top(rewriter *rewriter, ir_op *op)
{
    if (op->code != IR_IF || op->block->owner || !has_counted_loop(&(ir_block){.ops = {&op, 1, 1}}))
        return rewrite_copy(rewriter, op);
    unnest_if((loop_form *)rewriter, op, ir_bool(rewriter->builder, true));
    return NULL;
}

ir_function *unnest_loops(const summary *summary)
{
    loop_form form = {.rewriter = {.replace = unnest_at_top}, .summary = summary};
    ir_function *function =
        summary->has_nested_loops ? rewrite_form(&form.rewriter, summary, "unnesting loops") : NULL;

    return form.has_changed ? function : NULL;
}

/* The sum `counter + start` through which alone a loop uses its counter, if both ends may vary by cell. */
static ir_op *find_shifted_counter(const loop_form *form, const ir_op *loop)
{
    const ir_block *body = loop->bodies[0];

    if (loop->code != IR_FOR || loop->block->owner || !(ir_control(loop)->varies & VARIES_CELL) ||
        form->uses[body->counter->id] != 1 || ir_contains(body, IR_BREAK))
        return NULL;
    for (size_t i = 0; i < body->ops.count; i++) {
        ir_op *op = body->ops.items[i];
        if (op->code != IR_ADD || (op->args[0] != body->counter && op->args[1] != body->counter))
            continue;
        const ir_op *start = op->args[op->args[0] == body->counter];
        return start->block != body && (start->varies & VARIES_CELL) && start->range.low >= 0 &&
                       op->range.high < INT32_MAX / 4 && start->range.high < INT32_MAX / 4 &&
                       range_magnitude(ir_control(loop)->range) < INT32_MAX / 4
                   ? op
                   : NULL;
    }
    return NULL;
}

static ir_op *rebase_op(rewriter *rewriter, ir_op *loop)
{
    loop_form *form = (loop_form *)rewriter;
    ir_builder *builder = rewriter->builder;
    ir_op *shifted = find_shifted_counter(form, loop);

    if (!shifted)
        return rewrite_copy(rewriter, loop);
    const ir_block *body = loop->bodies[0];
    ir_op *start = copy_of(rewriter, shifted->args[shifted->args[0] == body->counter]);
    ir_op *end =
        ir_binary(builder, IR_MIN, ir_binary(builder, IR_ADD, start, copy_of(rewriter, ir_control(loop))),
                  ir_size(builder, start->type, "last_end", (int64_t)shifted->range.high + 1));
    ir_op *copy = ir_begin_for(builder, end, rewrite_slots(rewriter, loop, loop->args), loop->result_count);
    ir_op *choice = ir_begin_if(builder, ir_binary(builder, IR_LE, start, copy->bodies[0]->counter));

    set_copies(rewriter, &shifted, &copy->bodies[0]->counter, 1);
    set_copies(rewriter, body->carried, copy->bodies[0]->carried, loop->result_count);
    for (size_t i = 0; i < body->ops.count; i++)
        if (body->ops.items[i] != shifted)
            rewrite_op(rewriter, body->ops.items[i]);
    ir_begin_else(builder, choice, rewrite_slots(rewriter, loop, body->yields), loop->result_count);
    ir_end_if(builder, choice, copy->bodies[0]->carried);
    ir_end_loop(builder, copy, choice->results);
    set_copies(rewriter, loop->results, copy->results, loop->result_count);
    form->has_changed = true;
    return NULL;
}

ir_function *rebase_loops(const summary *summary)
{
    if (!summary->loops_along)
        return NULL;
    loop_form form = {{.replace = rebase_op}, summary, count_uses(summary->function), false};
    ir_function *function = rewrite_form(&form.rewriter, summary, "rebasing loops");

    return form.has_changed ? function : NULL;
}
