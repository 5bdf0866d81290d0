/* The pieces from which schedules rebuild a counted loop, and the simplest use of them: unrolling. */
#include "translate/schedule/build.h"
#include "translate/schedule/widen.h"

wide *loop_initial_values(const widener *widener, const ir_op *loop)
{
    const lattice *lattice = &widener->lattice;
    wide *initial = ARENA_ARRAY(widener->builder->arena, wide, loop->result_count);

    for (size_t i = 0; i < loop->result_count; i++)
        initial[i] = wide_spread(lattice, widened(widener, loop->args[i]),
                                 lattice_along(lattice, loop->bodies[0]->carried[i]->varies));
    return initial;
}

wide *widen_pass(widener *widener, const ir_op *loop, const wide *carried)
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
        next[i] = wide_spread(lattice, widened(widener, body->yields[i]), carried[i].along);
    lattice->loop = NULL;
    return next;
}

wide *widen_remaining_passes(widener *widener, const ir_op *loop, const wide *carried, ir_op *first, int step)
{
    ir_builder *builder = widener->builder;
    size_t count = loop->result_count;
    op_list flat = flatten_values(widener, carried, count);
    ir_op *trips = build_step_count(builder, first, widened(widener, ir_control(loop)).copies[0], step);
    ir_op *built = ir_begin_for(builder, trips, flat.items, flat.count);

    built->integer = 1;
    widener->lattice.dimensions[DIMENSION_LOOP] =
        single_dimension(build_scaled(builder, built->bodies[0]->counter, step, first));
    wide *next = widen_pass(widener, loop, gather_values(widener, carried, count, built->bodies[0]->carried));
    ir_end_loop(builder, built, flatten_values(widener, next, count).items);
    return gather_values(widener, carried, count, built->results);
}

void set_loop_results(widener *widener, const ir_op *loop, const wide *results)
{
    for (size_t i = 0; i < loop->result_count; i++)
        widener->values[loop->results[i]->id] = results[i];
}

/* Written out here, and not by the driver, the passes' neighbouring loads can be merged. */
bool take_unrolled_loop(widener *widener, ir_op *loop)
{
    ir_builder *builder = widener->builder;
    int unroll = widener->schedule->unroll;
    size_t count = loop->result_count;

    if (loop != widener->survey->main_loop || unroll < 2 || fixed_trips(loop) < 0)
        return false;
    const wide *initial = loop_initial_values(widener, loop);
    op_list flat = flatten_values(widener, initial, count);
    ir_op *rounds = build_with(builder, IR_INT_DIV, widened(widener, ir_control(loop)).copies[0], unroll);
    ir_op *built = ir_begin_for(builder, rounds, flat.items, flat.count);
    const wide *carried = gather_values(widener, initial, count, built->bodies[0]->carried);

    dimension passes = single_dimension(build_with(builder, IR_MUL, built->bodies[0]->counter, unroll));
    passes.alignment = common_alignment(MAX_LANES, unroll);
    for (; passes.shift < unroll; passes.shift++) {
        widener->lattice.dimensions[DIMENSION_LOOP] = passes;
        carried = widen_pass(widener, loop, carried);
    }
    built->integer = 1;
    ir_end_loop(builder, built, flatten_values(widener, carried, count).items);

    carried = gather_values(widener, initial, count, built->results);
    set_loop_results(
        widener, loop,
        widen_remaining_passes(widener, loop, carried, build_with(builder, IR_MUL, rounds, unroll), 1));
    return true;
}
