#include "translate/analysis/ranges/ceiling.h"

#include "translate/analysis/ranges/interval.h"

enum { VISITS_PER_OP = 16 };

typedef LIST(const ir_op *) op_set;

/* Goes back from one value to all the unbounded ones that it may come from. */
typedef struct search {
    arena *arena;
    op_set roots, stores, reached;
    const ir_op **reached_from; /* by id */
    const ir_op *root;
    double start, gain; /* the largest bounded value that was met, and all that may be added to it */
    int64_t visits_left;
} search;

static bool is_bounded(const ir_op *op)
{
    return range_is_whole_below(op->range, EXACT_F64);
}

static void note_op(ir_op *op, void *context)
{
    search *search = context;

    if (is_tracked(op->buffer) && op->code == IR_STORE)
        LIST_PUSH(search->arena, search->stores, op);
    else if (is_tracked(op->buffer) && !is_bounded(op))
        LIST_PUSH(search->arena, search->roots, op);
    for (size_t i = 0; ir_is_loop(op) && i < op->result_count; i++)
        if (op->results[i]->type == IR_WHOLE && !is_bounded(op->bodies[0]->carried[i]))
            LIST_PUSH(search->arena, search->roots, op->bodies[0]->carried[i]);
}

static void reach(search *search, const ir_op *op)
{
    search->visits_left--;
    if (is_bounded(op)) {
        search->start = fmax(search->start, range_magnitude(op->range));
    } else if (search->reached_from[op->id] != search->root) {
        search->reached_from[op->id] = search->root;
        LIST_PUSH(search->arena, search->reached, op);
    }
}

static double most_runs(const ir_block *block)
{
    double runs = 1;

    for (; block; block = block->parent)
        runs *= block->counter ? block->counter->range.high + 1 : 1;
    return runs;
}

static bool reach_through_sum(search *search, const ir_op *sum)
{
    size_t term = is_bounded(sum->args[1]);

    reach(search, sum->args[1 - term]);
    search->gain += most_runs(sum->block) * range_magnitude(sum->args[term]->range);
    return is_bounded(sum->args[term]);
}

static void reach_through_slot(search *search, const ir_op *construct, size_t slot)
{
    if (ir_is_loop(construct))
        reach(search, construct->args[slot]);
    for (size_t side = 0; side < 2 && construct->bodies[side]; side++) {
        const ir_block *body = construct->bodies[side];

        reach(search, body->yields[slot]);
        search->visits_left -= (int64_t)body->ops.count / VISITS_PER_OP;
        for (size_t i = 0; i < body->ops.count; i++)
            if (body->ops.items[i]->code == IR_BREAK)
                reach(search, body->ops.items[i]->args[slot]);
    }
}

static bool reach_sources(search *search, const ir_op *op)
{
    if (op->type != IR_WHOLE && op->code != IR_STORE)
        return false;
    switch (op->code) {
    case IR_ADD:
    case IR_SUB: return reach_through_sum(search, op);
    case IR_CARRIED:
    case IR_RESULT: reach_through_slot(search, op->owner, (size_t)op->integer); return true;
    case IR_STORE: reach(search, op->args[1]); return true;
    case IR_LOAD:
        for (size_t i = 0; i < search->stores.count; i++)
            if (search->stores.items[i]->buffer == op->buffer)
                reach(search, search->stores.items[i]);
        return is_tracked(op->buffer);
    case IR_MIN:
    case IR_MAX:
    case IR_SELECT:
        reach(search, op->args[op->arg_count - 2]);
        reach(search, op->args[op->arg_count - 1]);
        return true;
    default: return false;
    }
}

/* Infinite if there is none. It holds for all that was reached, too. */
static double ceiling_of(search *search, const ir_op *root)
{
    search->root = root;
    search->reached.count = 0;
    search->start = search->gain = 0;
    reach(search, root);
    for (size_t i = 0; i < search->reached.count; i++)
        if (search->visits_left < 0 || !reach_sources(search, search->reached.items[i]))
            return INFINITY;
    return search->start + search->gain + 1;
}

const double *find_ceilings(const ir_function *function)
{
    search search = {.arena = function->arena, .visits_left = (int64_t)VISITS_PER_OP * function->op_count};
    double *ceilings = NULL;

    ir_walk(function->body, note_op, &search);
    if (search.roots.count)
        search.reached_from = ARENA_ARRAY(search.arena, const ir_op *, function->op_count);
    for (size_t i = 0; i < search.roots.count; i++) {
        const ir_op *root = search.roots.items[i];
        double ceiling = ceilings && ceilings[root->id] > 0 ? INFINITY : ceiling_of(&search, root);

        if (!(ceiling < EXACT_F64 / 2))
            continue;
        ceilings = ceilings ? ceilings : ARENA_ARRAY(search.arena, double, function->op_count);
        for (size_t j = 0; j < search.reached.count; j++)
            ceilings[search.reached.items[j]->id] = ceiling;
    }
    return ceilings;
}
