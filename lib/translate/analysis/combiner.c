/* Follows each carried value through the body. A value on its way to the next iteration is in that slot's
 * chain. */
#include "translate/analysis/combiner.h"

#include "translate/analysis/uses.h"

enum { MOST_CONDITIONS = 3 };

typedef struct tracker {
    bool is_strict, would_round;
    const ir_block *body;
    size_t *chain;    /* by id: the slot plus 1, or 0 */
    bool *is_search;  /* by id: it is one of a search's own operations */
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

    tracker->would_round |= rounds && tracker->is_strict;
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
    if (tracker->is_search[op->id])
        return true;
    if (count == 0)
        return op->code == IR_CHECK || (!(ir_codes[op->code].flags & IR_EFFECT) && op->code != IR_NATIVE);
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
            is_fine = block != tracker->body && !chain_of(tracker, ir_control(op)) &&
                      match_chains(tracker, op->args, block->carried, op->arg_count - 1);
        else
            is_fine = op->bodies[0] ? track_construct(tracker, op) : track_value(tracker, op);
        if (!is_fine)
            return false;
    }
    return true;
}

/* The comparison with `carried` that `test` requires, and the other conditions that it requires too. */
static const ir_op *find_comparison(tracker *tracker, const ir_op *test, const ir_op *carried,
                                    const ir_op *taken, const unsigned *uses, int depth)
{
    const ir_op *found = NULL;

    if (test->block != tracker->body || (depth > 0 && uses[test->id] != 1))
        return NULL;
    if (is_comparison(test) && test->args[test->args[0] != carried] == carried &&
        test->args[test->args[0] == carried] == taken)
        found = test;
    for (size_t i = 0; i < 2 && !found && test->code == IR_AND && depth < MOST_CONDITIONS; i++)
        if (!chain_of(tracker, test->args[1 - i]))
            found = find_comparison(tracker, test->args[i], carried, taken, uses, depth + 1);
    tracker->is_search[test->id] |= found != NULL;
    return found;
}

/* The condition under which a slot takes a new value, if its yield is `condition ? new : carried`. */
static const ir_op *replacing_test(const tracker *tracker, size_t slot, const unsigned *uses)
{
    const ir_op *next = tracker->body->yields[slot];

    return next->code == IR_SELECT && next->args[2] == tracker->body->carried[slot] && uses[next->id] == 1 &&
                   !chain_of(tracker, next->args[1])
               ? next->args[0]
               : NULL;
}

/* `if (v < best) { best = v; where = i; }`, with `key` as best. Its operations are then left out of the
 * chains, so any other use of its carried values, or any use of another's, spoils the loop. */
static bool find_search(tracker *tracker, size_t key, const unsigned *uses, search *out)
{
    const ir_block *body = tracker->body;
    const ir_op *test = replacing_test(tracker, key, uses);
    size_t members = 0;

    for (size_t i = 0; test && i < body->owner->result_count; i++)
        members += replacing_test(tracker, i, uses) == test && uses[body->carried[i]->id] == 1 + (i == key);
    /* With nothing beside the key, a plain comparison is a minimum or a maximum, which the chains find. */
    if (members == 0 || (members == 1 && is_comparison(test)) || uses[test->id] != members ||
        uses[body->carried[key]->id] != 2)
        return false;
    const ir_op *comparison =
        find_comparison(tracker, test, body->carried[key], body->yields[key]->args[1], uses, 0);
    if (comparison)
        *out = (search){key, 0, comparison->args[0] == body->carried[key], comparison->code == IR_LE, test};
    return comparison;
}

static size_t add_searches(tracker *tracker, arena *arena, const unsigned *uses, combiner_part *parts)
{
    const ir_block *body = tracker->body;
    size_t slots = body->owner->result_count, count = slots;
    search found;

    for (size_t key = 0; key < slots; key++) {
        if (parts[key].search || !find_search(tracker, key, uses, &found))
            continue;
        found.order = count;
        const search *kept = ARENA_COPY(arena, search, &found, 1);
        parts[count++] = (combiner_part){body->counter->type, IR_SELECT, kept};
        for (size_t i = 0; i < slots; i++) {
            if (replacing_test(tracker, i, uses) == found.test) {
                parts[i].search = kept;
                tracker->combine[i] = IR_SELECT;
                tracker->is_search[body->yields[i]->id] = true;
            }
        }
    }
    return count;
}

/* A search's operations were skipped, so what they take from outside it is checked here. */
static bool close_searches(tracker *tracker, const combiner_part *parts)
{
    const ir_block *body = tracker->body;

    for (size_t i = 0; i < body->ops.count; i++) {
        const ir_op *op = body->ops.items[i];
        for (size_t j = 0; tracker->is_search[op->id] && j < op->arg_count; j++) {
            size_t chain = chain_of(tracker, op->args[j]);
            if (chain && !parts[chain - 1].search)
                return false;
        }
    }
    for (size_t i = 0; i < body->owner->result_count; i++)
        if (parts[i].search)
            tracker->chain[body->yields[i]->id] = i + 1;
    return true;
}

const combiner *find_combiner(arena *arena, const ir_function *function, const ir_op *loop, bool is_strict,
                              const char **why_not)
{
    const ir_block *body = loop->bodies[0];
    size_t slots = loop->result_count;

    *why_not = "it may end early";
    if (loop->code != IR_FOR)
        return NULL;
    for (size_t i = 0; i < body->ops.count; i++)
        if (body->ops.items[i]->code == IR_BREAK)
            return NULL;
    *why_not = "it writes to an array or calls a native function";
    if (!slots || ir_contains(body, IR_STORE) || ir_contains(body, IR_REDUCE) || ir_contains(body, IR_NATIVE))
        return NULL;

    struct arena *work = arena_create_part(arena);
    combiner_part *parts = ARENA_ARRAY(arena, combiner_part, 2 * slots);
    tracker tracker = {.is_strict = is_strict,
                       .body = body,
                       .chain = ARENA_ARRAY(work, size_t, function->op_count),
                       .is_search = ARENA_ARRAY(work, bool, function->op_count),
                       .combine = ARENA_ARRAY(work, ir_code, slots)};

    for (size_t i = 0; i < slots; i++)
        tracker.chain[body->carried[i]->id] = i + 1;
    ir_block alone = {.ops = {(ir_op **)&loop, 1, 1}};
    const unsigned *uses = count_uses(&(ir_function){work, &alone, function->op_count});
    combiner found = {add_searches(&tracker, arena, uses, parts), parts};
    bool is_found = track_block(&tracker, body) && close_searches(&tracker, parts) &&
                    match_chains(&tracker, body->yields, body->carried, slots);
    for (size_t i = 0; i < slots; i++) {
        parts[i].type = body->carried[i]->type;
        parts[i].code = tracker.combine[i];
        is_found &= parts[i].code != IR_CONST;
    }
    arena_release(work);
    *why_not = tracker.would_round ? "the math setting is strict, and another order would round differently"
                                   : "an iteration depends on the ones before it";
    return is_found ? ARENA_COPY(arena, combiner, &found, 1) : NULL;
}
