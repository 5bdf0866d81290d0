#include "translate/analysis/ranges/growth.h"

#include "translate/analysis/ranges/facts.h"

enum { MAX_DEPTH = 400, MAX_VISITS = 2000 };

/* How far a value is from the carried value in question, and how far any value on the way there was. */
typedef struct distance {
    ir_range range;
    double widest;
    unsigned search; /* that found it */
    bool is_known;
} distance;

struct growth_finder {
    const ir_function *function;
    distance *distances; /* by id */
    int loop_depth;      /* of the carried value being followed */
    unsigned search;
    int visits;
};

growth_finder *growth_finder_create(const ir_function *function)
{
    growth_finder *finder = ARENA_NEW(function->arena, growth_finder);

    finder->function = function;
    return finder;
}

static const distance unknown = {0};

static distance moved(distance from, ir_range by)
{
    from.range = range_add(from.range, by);
    from.widest = fmax(from.widest, range_magnitude(from.range));
    from.is_known &= !from.range.may_be_nan;
    return from;
}

static distance either(distance a, distance b)
{
    return (distance){range_join(a.range, b.range), fmax(a.widest, b.widest), 0, a.is_known && b.is_known};
}

static distance distance_of(growth_finder *finder, const ir_op *value, int depth);

/* One iteration of an inner loop is measured from that loop's own carried value. */
static distance through_loop(growth_finder *finder, const ir_op *loop, size_t slot, int depth)
{
    const ir_block *body = loop->bodies[0];
    distance first = distance_of(finder, loop->args[slot], depth);

    if (!first.is_known)
        return unknown;
    finder->distances[body->carried[slot]->id] = (distance){.search = finder->search, .is_known = true};
    finder->loop_depth++;
    distance iteration = distance_of(finder, body->yields[slot], depth);
    for (size_t i = 0; i < body->ops.count; i++)
        if (body->ops.items[i]->code == IR_BREAK)
            iteration = either(iteration, distance_of(finder, body->ops.items[i]->args[slot], depth));
    finder->loop_depth--;
    if (!iteration.is_known)
        return unknown;
    first = moved(first, range_multiply(iteration.range, range_of_wholes(0, body->counter->range.high + 1)));
    first.widest += iteration.widest;
    return first;
}

static distance of_result(growth_finder *finder, const ir_op *result, int depth)
{
    const ir_op *construct = result->owner;
    size_t slot = (size_t)result->integer;

    if (construct->code != IR_IF)
        return through_loop(finder, construct, slot, depth);
    return either(distance_of(finder, construct->bodies[0]->yields[slot], depth),
                  distance_of(finder, construct->bodies[1]->yields[slot], depth));
}

static distance measure(growth_finder *finder, const ir_op *value, int depth)
{
    distance left;

    switch (value->code) {
    case IR_ADD:
        left = distance_of(finder, value->args[0], depth);
        if (left.is_known)
            return moved(left, value->args[1]->range);
        return moved(distance_of(finder, value->args[1], depth), value->args[0]->range);
    case IR_SUB:
        return moved(distance_of(finder, value->args[0], depth), range_negate(value->args[1]->range));
    case IR_SELECT:
        return either(distance_of(finder, value->args[1], depth), distance_of(finder, value->args[2], depth));
    case IR_RESULT: return of_result(finder, value, depth);
    default: return unknown;
    }
}

static distance distance_of(growth_finder *finder, const ir_op *value, int depth)
{
    distance *found = &finder->distances[value->id];

    if (value->block->loop_depth != finder->loop_depth)
        return unknown;
    if (found->search != finder->search) {
        *found =
            depth < MAX_DEPTH && ++finder->visits < MAX_VISITS ? measure(finder, value, depth + 1) : unknown;
        found->search = finder->search;
    }
    return *found;
}

bool find_step(growth_finder *finder, const ir_op *carried, ir_range *step)
{
    if (!is_whole_type(carried->type))
        return false;
    if (!finder->distances)
        finder->distances = ARENA_ARRAY(finder->function->arena, distance, finder->function->op_count);
    finder->search++;
    finder->visits = 0;
    finder->loop_depth = carried->block->loop_depth;
    finder->distances[carried->id] = (distance){.search = finder->search, .is_known = true};

    distance iteration = distance_of(finder, carried->block->yields[carried->integer], 0);
    *step = iteration.range;
    return iteration.is_known && iteration.widest <= EXACT_F64 / 2;
}

bool sum_range(ir_range first, ir_range step, double iterations, ir_type type, ir_range *sum)
{
    *sum = range_add(first, range_multiply(step, range_of_wholes(0, iterations)));
    return range_is_whole_below(*sum, EXACT_F64 / 2) && range_contains(range_of_type(type), *sum);
}
