/* Finds the reads and divisions that cannot go wrong, and then does work before it is known to be needed:
 * a cheap `if` becomes selects, and the builder lifts safe reads out of loops. */
#include "translate/ir/evaluate.h"
#include "translate/optimise/rewrite.h"

enum { MOST_COST = 20, MOST_LIKELY_COST = 120, SLOW_COST = 8, TOO_COSTLY = MOST_LIKELY_COST + 1 };

static bool is_safe(const translation *translation, const ir_op *op)
{
    const ir_buffer *buffer = op->buffer;

    switch (op->code) {
    case IR_READ: return holds_read(&translation->request->inputs[op->integer], op);
    case IR_LOAD:
        if (buffer->is_padded)
            return true;
        return buffer->space != IR_SPACE_PRIVATE &&
               range_is_within(op->args[0]->range, (double)buffer->first,
                               (double)(buffer->first + buffer->length - 1));
    case IR_INT_DIV:
    case IR_INT_REM: return op->args[1]->range.low > 0 || op->args[1]->range.high < -1;
    default: return false;
    }
}

typedef struct marking {
    const translation *translation;
    bool can_lift;
} marking;

static void mark_op(ir_op *op, void *context)
{
    marking *marking = context;

    op->safe = is_safe(marking->translation, op);
    bool can_lift = op->safe && op->block->counter;
    for (size_t i = 0; i < op->arg_count; i++)
        can_lift &= op->args[i]->block != op->block;
    marking->can_lift |= can_lift;
}

bool mark_safe(const sweep *sweep)
{
    marking marking = {sweep->translation, false};

    find_unconditional_ranges(sweep);
    ir_walk(sweep->function->body, mark_op, &marking);
    return marking.can_lift;
}

static int cost_of_if(const translation *translation, const ir_op *op, int allowance);

static int cost_of(const translation *translation, const ir_op *op, int allowance)
{
    unsigned flags = ir_codes[op->code].flags;

    if (op->code == IR_IF)
        return cost_of_if(translation, op, allowance);
    if ((!op->safe && !(flags & IR_PURE)) || (op->code == IR_READ && translation->keeps_reads_guarded))
        return TOO_COSTLY;
    /* Without fp64 such a value would be checked, and could fail where it was not needed. */
    if (op->type == IR_WHOLE && !translation->request->device.has_fp64 &&
        !range_is_whole_below(op->range, EXACT_F64))
        return TOO_COSTLY;
    switch (op->code) {
    case IR_FLOOR:
    case IR_CEIL:
    case IR_TRUNC: return 1;
    case IR_RANDOM: return TOO_COSTLY;
    case IR_DIV:
    case IR_REM:
    case IR_FLOOR_DIV:
    case IR_TRUNC_DIV:
    case IR_SQRT: return SLOW_COST;
    default: return flags & IR_MATH ? 2 * SLOW_COST : 1;
    }
}

static int cost_of_if(const translation *translation, const ir_op *op, int allowance)
{
    int cost = 1;

    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < op->bodies[side]->ops.count && cost <= allowance; i++)
            cost += cost_of(translation, op->bodies[side]->ops.items[i], allowance - cost);
    return cost;
}

/* As after `if (j === i) continue`: the work is skipped in at most one iteration. */
static bool skips_one_iteration(const ir_op *op)
{
    const ir_op *condition = ir_control(op),
                *test = condition->code == IR_NOT ? condition->args[0] : condition;

    if (test->code != IR_EQ || op->bodies[test != condition]->ops.count > 0)
        return false;
    for (size_t i = 0; i < 2; i++)
        if (test->args[i] == op->block->counter && test->args[1 - i]->block != op->block)
            return true;
    return false;
}

static bool has_slow_step(const ir_block *block)
{
    for (size_t i = 0; i < block->ops.count; i++)
        if (ir_is_slow(block->ops.items[i]->code))
            return true;
    return false;
}

static bool is_cheap_if(const translation *translation, const ir_op *op)
{
    if (op->code != IR_IF)
        return false;
    int allowance = skips_one_iteration(op) ? MOST_LIKELY_COST : MOST_COST;
    /* A GPU's branch costs little, and a warp may well skip it. */
    if (allowance == MOST_COST && translation->request->device.kind == DEVICE_GPU &&
        (has_slow_step(op->bodies[0]) || has_slow_step(op->bodies[1])))
        return false;
    return cost_of_if(translation, op, allowance) <= allowance;
}

static ir_op *select_if_cheap(rewriter *rewriter, ir_op *op)
{
    if (!is_cheap_if(rewriter->sweep->translation, op))
        return rewrite_copy(rewriter, op);

    ir_op **chosen = rewrite_body(rewriter, op->bodies[0]), **others = rewrite_body(rewriter, op->bodies[1]);
    for (size_t i = 0; i < op->result_count; i++)
        chosen[i] = ir_select(rewriter->builder, copy_of(rewriter, ir_control(op)), chosen[i], others[i]);
    set_copies(rewriter, op->results, chosen, op->result_count);
    return NULL;
}

typedef struct search {
    const translation *translation;
    bool has_cheap_if;
} search;

static void look_for_cheap_if(ir_op *op, void *context)
{
    search *search = context;
    search->has_cheap_if |= is_cheap_if(search->translation, op);
}

bool speculate(sweep *sweep)
{
    search search = {sweep->translation, false};
    bool can_lift = mark_safe(sweep);

    ir_walk(sweep->function->body, look_for_cheap_if, &search);
    if (!can_lift && !search.has_cheap_if)
        return false;
    rewrite_sweep(&(rewriter){.replace = select_if_cheap}, sweep, "speculating");
    return true;
}
