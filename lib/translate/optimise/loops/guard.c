/* Puts a loop whose bounds come from data, as a sparse matrix's do, under tests made once before it. They
 * change nothing themselves: the facts that they give let other passes count the loop and drop its checks. */
#include "translate/optimise/loops/induction.h"

enum { LARGEST_COPIED_BODY = 100, MOST_COMPARISONS = 2 };

typedef struct guarding {
    rewriter rewriter;
    bool has_changed;
} guarding;

static bool is_innermost(const ir_op *loop)
{
    return ir_is_loop(loop) && !ir_contains(loop->bodies[0], IR_LOOP) &&
           !ir_contains(loop->bodies[0], IR_FOR);
}

static ir_op **copied_results(rewriter *rewriter, ir_op *loop)
{
    rewrite_copy(rewriter, loop);
    return rewrite_slots(rewriter, loop, loop->results);
}

static ir_op *fits_32_bits(ir_builder *builder, ir_op *value)
{
    ir_op *is_above = ir_binary(builder, IR_LE, ir_int(builder, IR_WHOLE, INT32_MIN), value);
    return ir_binary(builder, IR_AND, is_above,
                     ir_binary(builder, IR_LE, value, ir_int(builder, IR_WHOLE, INT32_MAX)));
}

/* The test of a loop that starts from an element of an int64 array, where adding 1 may round; or NULL. */
static const ir_op *find_wide_test(const ir_op *loop)
{
    const ir_block *body = loop->bodies[0];

    for (size_t i = 0; i < body->ops.count; i++) {
        if (body->ops.items[i]->code != IR_BREAK)
            continue;
        const ir_op *test = ir_control(body->ops.items[i]);
        test = test->code == IR_NOT ? test->args[0] : test;
        for (size_t side = 0; side < 2 && (test->code == IR_LT || test->code == IR_LE); side++) {
            const ir_op *moving = test->args[side], *bound = test->args[1 - side];
            if (moving->code == IR_CARRIED && moving->block == body && moving->type == IR_WHOLE &&
                bound->type == IR_WHOLE && bound->block != body &&
                range_magnitude(loop->args[moving->integer]->range) >= EXACT_F64)
                return test;
        }
    }
    return NULL;
}

static ir_op *copy_if_wide(rewriter *rewriter, ir_op *op)
{
    ir_builder *builder = rewriter->builder;
    bool is_small =
        op->code == IR_LOOP && is_innermost(op) && op->bodies[0]->ops.count <= LARGEST_COPIED_BODY;
    const ir_op *test = is_small ? find_wide_test(op) : NULL;

    if (!test)
        return rewrite_copy(rewriter, op);
    ir_op *fits = ir_bool(builder, true);
    for (size_t side = 0; side < 2; side++) {
        const ir_op *end =
            test->args[side]->block == op->bodies[0] ? op->args[test->args[side]->integer] : test->args[side];
        fits = ir_binary(builder, IR_AND, fits, fits_32_bits(builder, copy_of(rewriter, end)));
    }
    ir_op *choice = ir_begin_if(builder, fits);
    ir_begin_else(builder, choice, copied_results(rewriter, op), op->result_count);
    ir_end_if(builder, choice, copied_results(rewriter, op));
    set_copies(rewriter, op->results, choice->results, op->result_count);
    return NULL;
}

void guard_wide_loops(sweep *sweep)
{
    if (ir_contains(sweep->function->body, IR_LOOP))
        rewrite_sweep(&(rewriter){.replace = copy_if_wide, .facts = find_ranges(sweep)}, sweep,
                      "guarding loops over int64");
}

/* Whether `condition` only bounds `subscript` by fixed values, so that it holds between any two that pass. */
static bool is_interval_test(const ir_op *condition, const ir_op *subscript, int depth)
{
    if (condition->code == IR_AND)
        return depth < MOST_COMPARISONS && is_interval_test(condition->args[0], subscript, depth + 1) &&
               is_interval_test(condition->args[1], subscript, depth + 1);
    return (condition->code == IR_LT || condition->code == IR_LE) &&
           condition->args[condition->args[0] == subscript]->block != subscript->block &&
           condition->args[condition->args[0] != subscript] == subscript;
}

static ir_op *test_of(rewriter *rewriter, const ir_op *condition, const ir_op *subscript, ir_op *value)
{
    ir_op *operands[2];

    for (size_t i = 0; i < 2; i++) {
        const ir_op *operand = condition->args[i];
        operands[i] = condition->code == IR_AND ? test_of(rewriter, operand, subscript, value)
                      : operand == subscript    ? value
                                                : copy_of(rewriter, operand);
    }
    return rewrite_as(rewriter, condition, IR_BOOL, operands);
}

/* Whether `op` checks a subscript that goes up or down by one in each iteration of `loop`. */
static bool is_sliding_check(rewriter *rewriter, const ir_op *loop, const ir_op *op, line *subscript)
{
    return op->code == IR_CHECK &&
           rewriter->sweep->translation->sites.items[op->integer].kind == SITE_SUBSCRIPT &&
           op->args[1]->type == IR_WHOLE && op->args[1]->block == op->block &&
           is_interval_test(op->args[0], op->args[1], 0) &&
           find_line(rewriter, loop, op->args[1], subscript) &&
           line_is_exact(subscript, fmax(ir_control(loop)->range.high, 0)) &&
           range_is_point(subscript->step.range) && fabs(subscript->step.range.low) == 1;
}

/* If only the last subscript is out of range, the one to report is the first past that end of the array. */
static void check_both_ends(rewriter *rewriter, const ir_op *loop, const ir_op *check, const line *subscript)
{
    ir_builder *builder = rewriter->builder;
    bool goes_up = subscript->step.range.low > 0;
    ir_op *steps =
        ir_binary(builder, IR_SUB, copy_of(rewriter, ir_control(loop)), ir_int(builder, IR_WHOLE, 1));
    ir_op *first = subscript->start.value,
          *last = ir_binary(builder, goes_up ? IR_ADD : IR_SUB, first, steps);
    int64_t length = rewriter->sweep->translation->sites.items[check->integer].limit;
    ir_op *past = goes_up
                      ? ir_size(builder, IR_WHOLE,
                                arena_format(builder->arena->whole, "limit%d", (int)check->integer), length)
                      : ir_int(builder, IR_WHOLE, -1);

    rewrite_as(rewriter, check, IR_VOID,
               (ir_op *[]){test_of(rewriter, check->args[0], check->args[1], first), first});
    rewrite_as(rewriter, check, IR_VOID,
               (ir_op *[]){test_of(rewriter, check->args[0], check->args[1], last), past});
}

static ir_op *check_ahead(rewriter *rewriter, ir_op *op)
{
    ir_builder *builder = rewriter->builder;
    ir_op *choice = NULL;

    if (op->code != IR_FOR || !is_innermost(op) || ir_contains(op->bodies[0], IR_BREAK))
        return rewrite_copy(rewriter, op);
    for (size_t i = 0; i < op->bodies[0]->ops.count; i++) {
        line subscript;
        if (!is_sliding_check(rewriter, op, op->bodies[0]->ops.items[i], &subscript))
            continue;
        if (!choice)
            choice = ir_begin_if(builder, ir_binary(builder, IR_LT, ir_int(builder, IR_WHOLE, 0),
                                                    copy_of(rewriter, ir_control(op))));
        check_both_ends(rewriter, op, op->bodies[0]->ops.items[i], &subscript);
    }
    if (!choice)
        return rewrite_copy(rewriter, op);
    ir_begin_else(builder, choice, copied_results(rewriter, op), op->result_count);
    ir_end_if(builder, choice, rewrite_slots(rewriter, op, op->args));
    set_copies(rewriter, op->results, choice->results, op->result_count);
    ((guarding *)rewriter)->has_changed = true;
    return NULL;
}

bool check_before_loops(sweep *sweep)
{
    if (!ir_contains(sweep->function->body, IR_FOR) || !ir_contains(sweep->function->body, IR_CHECK))
        return false;
    guarding guarding = {{.replace = check_ahead, .facts = find_ranges(sweep)}, false};
    rewrite_sweep(&guarding.rewriter, sweep, "checking subscripts before loops");
    return guarding.has_changed;
}
