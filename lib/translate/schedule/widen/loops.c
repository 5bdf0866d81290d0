/* The pieces from which schedules rebuild a counted loop, and the simplest use of them: unrolling. */
#include "translate/schedule/build.h"
#include "translate/schedule/widen/widen.h"

wide_loop begin_wide_loop(const widener *widener, ir_op *trips, const wide *initial, size_t count, int unroll)
{
    op_list flat = flatten_values(widener, initial, count);
    ir_op *built = ir_begin_for(widener->builder, trips, flat.items, flat.count);

    built->integer = unroll;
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

wide *widen_remaining_iterations(widener *widener, const ir_op *loop, const wide *carried, ir_op *first,
                                 int step)
{
    ir_builder *builder = widener->builder;
    ir_op *trips = build_step_count(builder, first, widened(widener, ir_control(loop)).copies[0], step);
    wide_loop rest = begin_wide_loop(widener, trips, carried, loop->result_count, 1);

    widener->lattice.dimensions[DIMENSION_LOOP] =
        single_dimension(build_scaled(builder, rest.counter, step, first));
    return end_wide_loop(widener, rest, widen_iteration(widener, loop, rest.carried));
}

void set_loop_results(widener *widener, const ir_op *loop, const wide *results)
{
    for (size_t i = 0; i < loop->result_count; i++)
        widener->values[loop->results[i]->id] = results[i];
}

/* Unrolling here, and not in the driver, lets the loads of neighbouring iterations merge into vectors. */
bool take_unrolled_loop(widener *widener, ir_op *loop)
{
    ir_builder *builder = widener->builder;
    int unroll = widener->schedule->unroll;

    if (loop != widener->summary->main_loop || unroll < 2 || fixed_trips(loop) < 0)
        return false;
    ir_op *count = build_with(builder, IR_INT_DIV, widened(widener, ir_control(loop)).copies[0], unroll);
    wide_loop rounds =
        begin_wide_loop(widener, count, loop_initial_values(widener, loop), loop->result_count, 1);
    const wide *carried = rounds.carried;
    dimension iterations = single_dimension(build_with(builder, IR_MUL, rounds.counter, unroll));

    iterations.alignment = common_alignment(MAX_LANES, unroll);
    for (; iterations.shift < unroll; iterations.shift++) {
        widener->lattice.dimensions[DIMENSION_LOOP] = iterations;
        carried = widen_iteration(widener, loop, carried);
    }
    carried = end_wide_loop(widener, rounds, carried);
    set_loop_results(
        widener, loop,
        widen_remaining_iterations(widener, loop, carried, build_with(builder, IR_MUL, count, unroll), 1));
    return true;
}
