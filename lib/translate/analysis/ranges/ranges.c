/* Range analysis. Each outermost loop is swept, with all the loops inside it, until what its carried values
 * are assumed to be covers what they become. Two more sweeps then tighten them. Sweeping a nest as a whole
 * keeps the cost linear in its depth. Local arrays of whole numbers are settled likewise, around all that. */
#include "translate/analysis/ranges/ranges.h"
#include "translate/analysis/ranges/ceiling.h"
#include "translate/analysis/ranges/growth.h"
#include "translate/analysis/uses.h"

enum { GENTLE_SWEEPS = 2, SUM_SWEEPS = 8, MOST_SWEEPS = 24, TIGHTENING_SWEEPS = 2 };

typedef struct array_range {
    ir_range assumed, stored;
} array_range;

typedef struct analysis {
    const sweep *sweep;
    arena *arena;
    facts *facts;
    growth_finder *growth;
    buffer_list buffers;
    array_range *arrays;    /* one for each of those */
    const double *ceilings; /* by id, in the last round */
    int sweep_number;
    bool is_tightening, has_grown;
} analysis;

/* Moves the ends that `needed` passes to the next limit of a type, so that they settle in a few steps. */
static ir_range widened(ir_range assumed, ir_range needed)
{
    static const double limits[] = {0, 1, INT32_MAX, UINT32_MAX, EXACT_F64, 0x1p63, INFINITY};
    ir_range range = range_join(assumed, needed);
    size_t above = 0, below = 0;

    while (limits[above] < range.high)
        above++;
    while (-limits[below] - (limits[below] == INT32_MAX) > range.low)
        below++;
    if (range.high > assumed.high)
        range.high = limits[above];
    if (range.low < assumed.low)
        range.low = -limits[below] - (limits[below] == INT32_MAX);
    return range;
}

static ir_range range_of_table(const ir_buffer *table)
{
    ir_range range = range_of_number(table->values[0]);

    for (int64_t i = 1; i < table->length; i++)
        range = range_join(range, range_of_number(table->values[i]));
    return range;
}

static ir_range range_of_load(analysis *analysis, const ir_buffer *buffer)
{
    if (buffer->space == IR_SPACE_TABLE || is_tracked(buffer))
        return analysis->arrays[buffer->index].assumed;
    return buffer->space == IR_SPACE_INPUT ? range_of_element(buffer->element) : range_of_type(buffer->type);
}

static ir_range range_of_scalar(const translation *translation, const ir_op *op)
{
    const plan_input *input = &translation->inputs[op->integer];
    double low = input->low, high = input->high;

    if (input->takes_any_value)
        return range_of_type(op->type);
    if (op->type == IR_F32) {
        low = (float)low;
        high = (float)high;
    }
    return low == high ? range_of_number(low) : (ir_range){low, high, false, ir_is_float(op->type)};
}

/* False if `op` has no ceiling. */
static bool find_ceiling(const analysis *analysis, const ir_op *op, ir_range *range)
{
    if (!analysis->ceilings || analysis->ceilings[op->id] == 0)
        return false;
    *range = range_of_wholes(-analysis->ceilings[op->id], analysis->ceilings[op->id]);
    return true;
}

static ir_range range_of_source(analysis *analysis, const ir_op *op)
{
    const sweep *sweep = analysis->sweep;

    switch (op->code) {
    case IR_CONST:
    case IR_SIZE: return range_of_number(op->number);
    case IR_SCALAR: return range_of_scalar(sweep->translation, op);
    case IR_THREAD: {
        double first = (double)sweep->box.first[op->integer];
        return range_of_wholes(first, fmax(first, (double)sweep->box.end[op->integer] - 1));
    }
    case IR_READ: return range_of_element(sweep->translation->request->inputs[op->integer].layout.element);
    case IR_LOAD: {
        ir_range held = range_of_load(analysis, op->buffer), ceiling;
        return find_ceiling(analysis, op, &ceiling) ? range_meet(ceiling, held) : held;
    }
    default: return range_of_type(op->type);
    }
}

/* The ranges that have reached a construct's results so far. */
typedef struct arrivals {
    ir_op *construct;
    bool has_any;
} arrivals;

static void arrive_with(arrivals *arrivals, size_t slot, ir_range range)
{
    ir_op *result = arrivals->construct->results[slot];
    result->range = arrivals->has_any ? range_join(result->range, range) : range;
}

static void arrive(analysis *analysis, arrivals *arrivals, ir_op *const *values)
{
    for (size_t i = 0; i < arrivals->construct->result_count; i++)
        arrive_with(arrivals, i, facts_range(analysis->facts, values[i]));
    arrivals->has_any = true;
}

static void define_results(analysis *analysis, const arrivals *arrivals)
{
    for (size_t i = 0; i < arrivals->construct->result_count; i++) {
        ir_op *result = arrivals->construct->results[i];
        facts_define(analysis->facts, result, arrivals->has_any ? result->range : range_of_wholes(0, 0));
    }
}

static void analyse_op(analysis *analysis, ir_op *op);

static void analyse_if(analysis *analysis, ir_op *op)
{
    arrivals arrivals = {op, false};
    ir_range condition = facts_range(analysis->facts, ir_control(op));

    for (size_t side = 0; side < 2; side++) {
        const ir_block *body = op->bodies[side];
        size_t mark = facts_enter(analysis->facts, body);

        for (size_t i = 0; i < body->ops.count; i++)
            analyse_op(analysis, body->ops.items[i]);
        if (range_may_be(condition, side == 0))
            arrive(analysis, &arrivals, body->yields);
        facts_restore(analysis->facts, mark);
    }
    define_results(analysis, &arrivals);
}

static void start_loop(analysis *analysis, const ir_op *loop)
{
    const ir_block *body = loop->bodies[0];
    ir_range counter = range_meet(range_of_type(body->counter->type), range_of_wholes(0, EXACT_F64 - 1));

    if (loop->code == IR_FOR)
        counter.high = fmin(counter.high, fmax(facts_range(analysis->facts, ir_control(loop)).high - 1, 0));
    else if (analysis->is_tightening)
        counter = body->counter->range;
    facts_define(analysis->facts, body->counter, counter);

    for (size_t i = 0; i < loop->result_count; i++) {
        ir_op *carried = body->carried[i];
        ir_range range = carried->range;

        if (ir_is_float(carried->type) || analysis->sweep_number == MOST_SWEEPS)
            range = range_of_type(carried->type);
        else if (analysis->sweep_number == 0)
            range = facts_range(analysis->facts, loop->args[i]);
        else if (!analysis->is_tightening)
            range = range_join(range, facts_range(analysis->facts, loop->args[i]));
        facts_define(analysis->facts, carried, range);
    }
}

static void analyse_break(analysis *analysis, arrivals *arrivals, ir_op *op)
{
    size_t mark = facts_mark(analysis->facts);

    if (!facts_prove(analysis->facts, ir_control(op), false)) {
        facts_assume(analysis->facts, ir_control(op), true);
        arrive(analysis, arrivals, op->args);
        facts_restore(analysis->facts, mark);
    }
    facts_pass(analysis->facts, op);
}

/* Brings a carried value's range up to date for the next sweep. `bound` may be NULL. */
static void revise_carried(analysis *analysis, ir_op *carried, ir_range needed, const ir_range *bound)
{
    if (bound)
        needed = range_meet(needed, *bound);
    if (analysis->is_tightening) {
        carried->range = range_meet(carried->range, needed);
    } else if (!range_contains(carried->range, needed)) {
        analysis->has_grown = true;
        if (bound && analysis->sweep_number < SUM_SWEEPS)
            carried->range = range_join(carried->range, *bound);
        else if (analysis->sweep_number < GENTLE_SWEEPS)
            carried->range = range_join(carried->range, needed);
        else
            carried->range = range_meet(widened(carried->range, needed), range_of_type(carried->type));
    }
}

/* `next` is the range of the slot's yield, and `iterations` the most times that the body runs to its end. */
static void finish_slot(analysis *analysis, arrivals *arrivals, size_t slot, ir_range next, double iterations)
{
    const ir_op *loop = arrivals->construct;
    ir_op *carried = loop->bodies[0]->carried[slot];
    ir_range first = facts_range(analysis->facts, loop->args[slot]), step, sum;
    bool is_sum = find_step(analysis->growth, carried, &step) &&
                  sum_range(first, step, iterations, carried->type, &sum);

    if (loop->code == IR_FOR) {
        ir_range last = is_sum ? range_meet(next, sum) : next;
        bool may_skip = facts_range(analysis->facts, ir_control(loop)).low < 1;
        arrive_with(arrivals, slot, may_skip ? range_join(first, last) : last);
    }
    is_sum = is_sum && sum_range(first, step, loop->bodies[0]->counter->range.high, carried->type, &sum);
    bool is_bounded = is_sum || find_ceiling(analysis, carried, &sum);
    if (!ir_is_float(carried->type))
        revise_carried(analysis, carried, range_join(first, next), is_bounded ? &sum : NULL);
}

static void analyse_loop(analysis *analysis, ir_op *loop)
{
    const ir_block *body = loop->bodies[0];
    arrivals arrivals = {loop, false};
    ir_range *next = ARENA_ARRAY(analysis->arena, ir_range, loop->result_count);

    start_loop(analysis, loop);
    size_t mark = facts_enter(analysis->facts, body);
    for (size_t i = 0; i < body->ops.count; i++) {
        if (body->ops.items[i]->code == IR_BREAK)
            analyse_break(analysis, &arrivals, body->ops.items[i]);
        else
            analyse_op(analysis, body->ops.items[i]);
    }
    for (size_t i = 0; i < loop->result_count; i++)
        next[i] = facts_range(analysis->facts, body->yields[i]);
    double iterations = facts_range(analysis->facts, body->counter).high + 1;
    facts_restore(analysis->facts, mark);

    body->counter->range.high = fmin(body->counter->range.high, iterations);
    for (size_t i = 0; i < loop->result_count; i++)
        finish_slot(analysis, &arrivals, i, next[i], iterations);
    arrivals.has_any |= loop->code == IR_FOR;
    define_results(analysis, &arrivals);
}

static void analyse_nest(analysis *analysis, ir_op *loop)
{
    analysis->sweep_number = 0;
    analysis->is_tightening = false;
    do {
        analysis->has_grown = false;
        analyse_loop(analysis, loop);
    } while (analysis->has_grown && analysis->sweep_number++ < MOST_SWEEPS);

    analysis->sweep_number = 1;
    analysis->is_tightening = true;
    for (int i = 0; i < TIGHTENING_SWEEPS; i++)
        analyse_loop(analysis, loop);
}

static bool is_calculation(const ir_op *op)
{
    return op->arg_count > 0 &&
           ((ir_codes[op->code].flags & IR_PURE) || op->code == IR_INT_DIV || op->code == IR_INT_REM);
}

static void analyse_op(analysis *analysis, ir_op *op)
{
    if (op->code == IR_IF)
        analyse_if(analysis, op);
    else if (ir_is_loop(op))
        (op->block->loop_depth ? analyse_loop : analyse_nest)(analysis, op);
    else if (op->code == IR_STORE && is_tracked(op->buffer))
        op->range = facts_range(analysis->facts, op->args[1]);
    else if (is_calculation(op))
        facts_calculate(analysis->facts, op);
    else if (op->type != IR_VOID)
        facts_define(analysis->facts, op, range_of_source(analysis, op));
    facts_pass(analysis->facts, op);
}

/* The analysis leaves the range of what was stored on the store. */
static void note_store(ir_op *op, void *context)
{
    analysis *analysis = context;

    if (op->code != IR_STORE || !is_tracked(op->buffer))
        return;
    array_range *array = &analysis->arrays[op->buffer->index];

    array->stored = range_join(array->stored, op->range);
}

/* Returns whether the array was given more than it was assumed to hold. */
static bool revise_array(array_range *array, int round)
{
    bool is_short = !range_contains(array->assumed, array->stored);

    *array = (array_range){.assumed = (round == 0 ? range_join : widened)(array->assumed, array->stored)};
    return is_short;
}

static bool revise_arrays(analysis *analysis, int round)
{
    bool has_grown = false;

    if (analysis->buffers.count > 0)
        ir_walk(analysis->sweep->function->body, note_store, analysis);
    for (size_t i = 0; i < analysis->buffers.count; i++)
        if (is_tracked(analysis->buffers.items[i]))
            has_grown |= revise_array(&analysis->arrays[i], round);
    /* Give up on all at once, or a long chain of arrays would take a round for each. */
    for (size_t i = 0; i < analysis->buffers.count && has_grown && round > SUM_SWEEPS; i++)
        if (is_tracked(analysis->buffers.items[i]))
            analysis->arrays[i].assumed = range_of_type(IR_WHOLE);
    return has_grown;
}

static void analyse_body(analysis *analysis)
{
    const ir_block *body = analysis->sweep->function->body;

    for (size_t i = 0; i < body->ops.count; i++)
        analyse_op(analysis, body->ops.items[i]);
    facts_restore(analysis->facts, 0);
}

static facts *analyse(const sweep *sweep, bool trusts_conditions, bool trusts_limits)
{
    const translate_request *request = sweep->translation->request;
    interval_rules rules = {
        .divides_roughly = request->math == MATH_FAST ||
                           (request->device.kind != DEVICE_C_LOOP && !request->device.rounds_divide_sqrt),
        .has_native_functions = request->math == MATH_FAST,
        .overflow_is_unused = trusts_conditions};
    analysis analysis = {
        .sweep = sweep,
        .arena = sweep->function->arena,
        .facts = facts_create(sweep->function, rules, trusts_limits ? NULL : sweep->translation->sites.items),
        .growth = growth_finder_create(sweep->function),
        .buffers = number_local_buffers(sweep->function)};
    int round = 0;

    analysis.arrays = ARENA_ARRAY(analysis.arena, array_range, analysis.buffers.count);
    for (size_t i = 0; i < analysis.buffers.count; i++)
        if (analysis.buffers.items[i]->space == IR_SPACE_TABLE)
            analysis.arrays[i].assumed = range_of_table(analysis.buffers.items[i]);
    do
        analyse_body(&analysis);
    while (revise_arrays(&analysis, round++));
    analysis.ceilings = find_ceilings(sweep->function);
    if (analysis.ceilings)
        analyse_body(&analysis);
    return analysis.facts;
}

facts *find_ranges(const sweep *sweep)
{
    return analyse(sweep, true, sweep->translation->request->has_max_iterations);
}

facts *find_ranges_within_limits(const sweep *sweep)
{
    return analyse(sweep, true, true);
}

void find_unconditional_ranges(const sweep *sweep)
{
    analyse(sweep, false, false);
}
