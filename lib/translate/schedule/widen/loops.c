/* The pieces from which schedules rebuild a counted loop. */
#include "translate/schedule/widen/widen.h"

wide_loop begin_wide_loop(const widener *widener, ir_op *trips, double likely, const wide *initial,
                          size_t count, int unroll)
{
    op_list flat = flatten_values(widener, initial, count);
    ir_op *built = ir_begin_for(widener->builder, trips, flat.items, flat.count);

    built->integer = unroll;
    built->number = likely;
    return (wide_loop){built->bodies[0]->counter,
                       gather_values(widener, initial, count, built->bodies[0]->carried), count};
}

wide *end_wide_loop(const widener *widener, wide_loop loop, const wide *next)
{
    ir_end_loop(widener->builder, loop.counter->owner, flatten_values(widener, next, loop.count).items);
    return gather_values(widener, loop.carried, loop.count, loop.counter->owner->results);
}

wide *loop_initial_values(const widener *widener, const ir_op *loop)
{
    const lattice *lattice = &widener->lattice;
    wide *initial = ARENA_ARRAY(widener->builder->arena, wide, loop->result_count);

    for (size_t i = 0; i < loop->result_count; i++)
        initial[i] = wide_broadcast(lattice, widened(widener, loop->args[i]),
                                    lattice_along(lattice, loop->bodies[0]->carried[i]->varies));
    return initial;
}

wide *widen_iteration(widener *widener, const ir_op *loop, const wide *carried)
{
    lattice *lattice = &widener->lattice;
    const ir_block *body = loop->bodies[0];
    wide *next = ARENA_ARRAY(widener->builder->arena, wide, loop->result_count);

    lattice->loop = loop;
    widener->values[body->counter->id] = lattice_coordinates(lattice, DIMENSION_LOOP, body->counter->type);
    for (size_t i = 0; i < loop->result_count; i++)
        widener->values[body->carried[i]->id] = carried[i];
    widen_block(widener, body);
    for (size_t i = 0; i < loop->result_count; i++)
        next[i] = wide_broadcast(lattice, widened(widener, body->yields[i]), carried[i].along);
    lattice->loop = NULL;
    return next;
}

void set_loop_results(widener *widener, const ir_op *loop, const wide *results)
{
    for (size_t i = 0; i < loop->result_count; i++)
        widener->values[loop->results[i]->id] = results[i];
}
