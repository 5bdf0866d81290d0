/* Deals a reducing loop's iterations to lanes, copies and neighbouring work-items. Each starts from the
 * identity, and their totals are combined with the loop's first values at the end. */
#include "translate/schedule/build.h"
#include "translate/schedule/reduce/accumulators.h"
#include "translate/schedule/strategies.h"

static wide *run_whole_rounds(widener *widener, const ir_op *loop, const ir_code *combine, ir_op *rounds,
                              ir_op *item)
{
    ir_builder *builder = widener->builder;
    lattice *lattice = &widener->lattice;
    tiling iterations = widener->schedule->iterations;
    dimension *cut = &lattice->dimensions[DIMENSION_LOOP];
    size_t count = loop->result_count;
    wide *partial = ARENA_ARRAY(builder->arena, wide, count);

    *cut = (dimension){.alignment = iterations.run,
                       .copies = iterations.copies,
                       .run = iterations.run,
                       .step = iterations.items * iterations.run * iterations.lanes,
                       .lanes = iterations.lanes};
    lattice->loop = loop;
    for (size_t i = 0; i < count; i++) {
        const ir_op *carried = loop->bodies[0]->carried[i];
        partial[i] =
            wide_broadcast(lattice, wide_uniform(lattice, build_identity(builder, combine[i], carried->type)),
                           lattice_along(lattice, carried->varies));
    }
    wide_loop whole = begin_wide_loop(widener, rounds, partial, count, 0);

    cut->origin = build_scaled(builder, whole.counter, tile_length(iterations),
                               build_with(builder, IR_MUL, item, (int64_t)iterations.run * iterations.lanes));
    partial = end_wide_loop(widener, whole, widen_iteration(widener, loop, whole.carried));
    for (size_t i = 0; i < count; i++)
        partial[i] = wide_fold(lattice, partial[i], combine[i], ~(1u << DIMENSION_LOOP));
    return partial;
}

bool take_split_loop(widener *widener, ir_op *loop)
{
    ir_builder *builder = widener->builder;
    const lattice *lattice = &widener->lattice;
    const ir_code *combine = find_accumulators(widener->summary, loop);
    tiling iterations = widener->schedule->iterations;

    if (!combine || lattice_along(lattice, loop->varies))
        return false;
    ir_op *trips = build_with(builder, IR_MAX, widened(widener, ir_control(loop)).copies[0], 0);
    ir_op *item = ir_convert(builder, trips->type, widener->loop_item);
    ir_op *rounds = build_with(builder, IR_INT_DIV, trips, tile_length(iterations));
    const wide *initial = loop_initial_values(widener, loop);

    wide *totals = run_whole_rounds(widener, loop, combine, rounds, item);
    totals = widen_remaining_iterations(widener, loop, totals,
                                        build_scaled(builder, rounds, tile_length(iterations), item),
                                        iterations.items);
    for (size_t i = 0; i < loop->result_count; i++) {
        wide total = wide_create(lattice, totals[i].along);
        for (size_t j = 0; j < total.count; j++)
            total.copies[j] = build_group_fold(builder, totals[i].copies[j], combine[i], iterations.items,
                                               schedule_group_size(widener->schedule));
        totals[i] = wide_binary(lattice, combine[i], initial[i], total);
    }
    set_loop_results(widener, loop, totals);
    return true;
}
