/* Follows each carried value through the body. A value on its way to the next iteration is in that slot's
 * chain.
 */
#include "translate/schedule/reduce/accumulators.h"

typedef struct tracker {
    bool is_strict;
    size_t *chain;    /* by id: the slot plus 1, or 0 */
    ir_code *combine; /* by slot; IR_CONST until known */
} tracker;

static size_t chain_of(const tracker *tracker, const ir_op *op)
{
    return tracker->chain[op->id];
}

static bool extend(tracker *tracker, const ir_op *op, size_t chain, ir_code code)
{
    ir_code *combine = &tracker->combine[chain - 1];
    bool rounds = ir_is_float(op->type) && op->code != IR_MIN && op->code != IR_MAX;

    if ((*combine != IR_CONST && *combine != code) || (rounds && (op->exact || tracker->is_strict)) ||
        (code == IR_MUL && !ir_is_float(op->type)))
        return false;
    *combine = code;
    tracker->chain[op->id] = chain;
    return true;
}

static bool is_comparison(const ir_op *op)
{
    return op->code == IR_LT || op->code == IR_LE;
}

/* Either a choice between two links of one chain, or `v > best ? v : best`, which skips NaN. */
static bool track_select(tracker *tracker, const ir_op *op)
{
    const ir_op *test = op->args[0], *taken = op->args[1], *kept = op->args[2];
    size_t chain = chain_of(tracker, kept);

    if (!chain_of(tracker, test)) {
        tracker->chain[op->id] = chain;
        return chain == chain_of(tracker, taken) && !is_comparison(taken) && !is_comparison(kept);
    }
    if (!chain || !is_comparison(test) || chain_of(tracker, taken))
        return false;
    if (test->args[0] == kept && test->args[1] == taken)
        return extend(tracker, op, chain, IR_MAX);
    return test->args[0] == taken && test->args[1] == kept && extend(tracker, op, chain, IR_MIN);
}

static bool track_value(tracker *tracker, const ir_op *op)
{
    size_t linked = 0, count = 0;

    for (size_t i = 0; i < op->arg_count; i++) {
        if (chain_of(tracker, op->args[i])) {
            linked = i;
            count++;
        }
    }
    if (count == 0)
        return op->code == IR_CHECK || !(ir_codes[op->code].flags & IR_EFFECT);
    if (op->code == IR_SELECT)
        return track_select(tracker, op);
    if (count > 1 || is_comparison(op->args[linked]))
        return false;

    size_t chain = chain_of(tracker, op->args[linked]);
    switch (op->code) {
    case IR_LT:
    case IR_LE: tracker->chain[op->id] = chain; return true;
    case IR_FMA: return linked == 2 && extend(tracker, op, chain, IR_ADD);
    case IR_SUB: return linked == 0 && extend(tracker, op, chain, IR_ADD);
    case IR_ADD:
    case IR_MUL:
    case IR_MIN:
    case IR_MAX:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_WRAPPING_ADD: return extend(tracker, op, chain, op->code);
    default: return false;
    }
}

static bool match_chains(const tracker *tracker, ir_op *const *values, ir_op *const *ports, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (chain_of(tracker, values[i]) != chain_of(tracker, ports[i]) ||
            (chain_of(tracker, values[i]) && is_comparison(values[i])))
            return false;
    return true;
}

static void copy_chains(tracker *tracker, ir_op *const *ports, ir_op *const *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        tracker->chain[ports[i]->id] = chain_of(tracker, values[i]);
}

static bool track_block(tracker *tracker, const ir_block *block);

static bool track_construct(tracker *tracker, const ir_op *op)
{
    size_t count = op->result_count;

    if (op->code != IR_LOOP && chain_of(tracker, ir_control(op)))
        return false;
    if (ir_is_loop(op)) {
        copy_chains(tracker, op->bodies[0]->carried, op->args, count);
        copy_chains(tracker, op->results, op->args, count);
        return match_chains(tracker, op->args, op->results, count) && track_block(tracker, op->bodies[0]) &&
               match_chains(tracker, op->bodies[0]->yields, op->results, count);
    }
    if (!track_block(tracker, op->bodies[0]) || !track_block(tracker, op->bodies[1]))
        return false;
    copy_chains(tracker, op->results, op->bodies[0]->yields, count);
    return match_chains(tracker, op->bodies[0]->yields, op->results, count) &&
           match_chains(tracker, op->bodies[1]->yields, op->results, count);
}

static bool track_block(tracker *tracker, const ir_block *block)
{
    for (size_t i = 0; i < block->ops.count; i++) {
        const ir_op *op = block->ops.items[i];
        bool is_fine;

        if (op->code == IR_BREAK)
            is_fine = block->loop_depth > 1 && !chain_of(tracker, ir_control(op)) &&
                      match_chains(tracker, op->args, block->carried, op->arg_count - 1);
        else
            is_fine = op->bodies[0] ? track_construct(tracker, op) : track_value(tracker, op);
        if (!is_fine)
            return false;
    }
    return true;
}

const ir_code *find_accumulators(const summary *summary, const ir_op *loop)
{
    if (!loop || loop->code != IR_FOR || summary->private_bytes || summary->has_natives)
        return NULL;
    arena *arena = summary->translation->arena;
    const ir_block *body = loop->bodies[0];
    tracker tracker = {.is_strict = summary->translation->request->math == MATH_STRICT,
                       .chain = ARENA_ARRAY(arena, size_t, summary->function->op_count),
                       .combine = ARENA_ARRAY(arena, ir_code, loop->result_count)};

    for (size_t i = 0; i < loop->result_count; i++)
        tracker.chain[body->carried[i]->id] = i + 1;
    if (!track_block(&tracker, body) ||
        !match_chains(&tracker, body->yields, body->carried, loop->result_count))
        return NULL;
    for (size_t i = 0; i < loop->result_count; i++)
        if (tracker.combine[i] == IR_CONST)
            return NULL;
    return loop->result_count ? tracker.combine : NULL;
}
