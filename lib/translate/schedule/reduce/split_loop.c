/* Deals a reducing loop's iterations to lanes, copies and neighbouring work-items. Each starts from the
 * identity, and their totals are merged with the loop's first values at the end. */
#include <math.h>

#include "translate/schedule/build.h"
#include "translate/schedule/strategies.h"

/* All the parts vary alike, so that a tuple is whole at each place. */
static wide *identities(const widener *widener, const subject *subject)
{
    const lattice *lattice = &widener->lattice;
    wide *tuple = ARENA_ARRAY(widener->builder->arena, wide, subject->combiner->count);
    unsigned along = 0;

    for (size_t i = 0; i < subject->loop->result_count; i++)
        along |= lattice_along(lattice, subject->loop->bodies[0]->carried[i]->varies);
    for (size_t i = 0; i < subject->combiner->count; i++)
        tuple[i] = wide_broadcast(
            lattice, wide_uniform(lattice, combiner_identity(widener->builder, subject->combiner, i)), along);
    return tuple;
}

/* One iteration for each place of the lattice. A search notes the iterations that win. */
static wide *next_tuple(widener *widener, const subject *subject, const wide *tuple)
{
    const ir_op *loop = subject->loop;
    wide *next = ARENA_COPY(widener->builder->arena, wide, tuple, subject->combiner->count);
    const wide *carried = widen_iteration(widener, loop, tuple);

    for (size_t i = 0; i < subject->combiner->count; i++) {
        const search *search = subject->combiner->parts[i].search;
        next[i] = i < loop->result_count ? carried[i]
                                         : wide_select(&widener->lattice, widened(widener, search->test),
                                                       widened(widener, loop->bodies[0]->counter), tuple[i]);
    }
    return next;
}

/* For each cell, merges the copies and lanes along the loop, and then those of `items` work-items. */
static wide *fold_parts(const widener *widener, const combiner *combiner, const wide *tuple, int items)
{
    ir_builder *builder = widener->builder;
    const lattice *lattice = &widener->lattice;
    unsigned cells = tuple[0].along & ~(1u << DIMENSION_LOOP);
    size_t copies = tuple[0].count / lattice_count(lattice, cells);
    wide *folded = ARENA_ARRAY(builder->arena, wide, combiner->count);
    ir_op **values = ARENA_ARRAY(builder->arena, ir_op *, copies * combiner->count);

    for (size_t i = 0; i < combiner->count; i++)
        folded[i] = wide_create(lattice, cells);
    for (size_t cell = 0; cell < folded[0].count; cell++) {
        position at = lattice_position(lattice, cells, cell);

        for (size_t i = 0; i < copies * combiner->count; i++) {
            at.copy[DIMENSION_LOOP] = (int)(i / combiner->count);
            values[i] = wide_at(lattice, tuple[i % combiner->count], at);
        }
        fold_tuples(builder, combiner, values, copies);
        fold_tuple_lanes(builder, combiner, values);
        fold_tuple_items(
            builder, combiner, values,
            (fold_group){widener->summary->device, items, schedule_group_size(widener->schedule)});
        for (size_t i = 0; i < combiner->count; i++)
            folded[i].copies[cell] = values[i];
    }
    return folded;
}

static wide *run_whole_rounds(widener *widener, const subject *subject, ir_op *rounds, ir_op *item)
{
    ir_builder *builder = widener->builder;
    lattice *lattice = &widener->lattice;
    tiling iterations = widener->schedule->iterations;
    dimension *cut = &lattice->dimensions[DIMENSION_LOOP];

    *cut = (dimension){.alignment = iterations.run,
                       .copies = iterations.copies,
                       .run = iterations.run,
                       .step = iterations.items * iterations.run * iterations.lanes,
                       .lanes = iterations.lanes};
    lattice->loop = subject->loop;
    double likely = fmax(likely_trips(widener->summary, subject->loop) / tile_length(iterations) - 0.5, 0);
    wide_loop whole =
        begin_wide_loop(widener, rounds, likely, identities(widener, subject), subject->combiner->count, 0);

    cut->origin = build_scaled(builder, whole.counter, tile_length(iterations),
                               build_with(builder, IR_MUL, item, (int64_t)iterations.run * iterations.lanes));
    return fold_parts(widener, subject->combiner,
                      end_wide_loop(widener, whole, next_tuple(widener, subject, whole.carried)), 1);
}

/* Each work-item takes every `items`th of the iterations from `first` on. They all follow those it has made.
 */
static wide *run_rest(widener *widener, const subject *subject, ir_op *first, ir_op *trips, const wide *tuple)
{
    ir_builder *builder = widener->builder;
    tiling iterations = widener->schedule->iterations;
    double likely = fmin(iterations.copies * iterations.lanes / 2.0, subject->trips / iterations.items) + 0.5;
    wide_loop rest = begin_wide_loop(widener, build_step_count(builder, first, trips, iterations.items),
                                     likely, tuple, subject->combiner->count, 1);

    widener->lattice.dimensions[DIMENSION_LOOP] =
        single_dimension(build_scaled(builder, rest.counter, iterations.items, first));
    return end_wide_loop(widener, rest, next_tuple(widener, subject, rest.carried));
}

/* The loop's first values come before any iteration, as the identity's order does. */
static wide *merge_with_initial(const widener *widener, const subject *subject, const wide *totals)
{
    ir_builder *builder = widener->builder;
    const lattice *lattice = &widener->lattice;
    const combiner *combiner = subject->combiner;
    size_t slots = subject->loop->result_count;
    wide *results = ARENA_ARRAY(builder->arena, wide, slots);
    ir_op **merged = ARENA_ARRAY(builder->arena, ir_op *, 2 * combiner->count),
          **total = merged + combiner->count;

    for (size_t i = 0; i < slots; i++)
        results[i] = wide_create(lattice, lattice_along(lattice, subject->loop->results[i]->varies));
    for (size_t cell = 0; cell < totals[0].count; cell++) {
        position at = lattice_position(lattice, totals[0].along, cell);

        for (size_t i = 0; i < combiner->count; i++) {
            merged[i] = i < slots ? wide_at(lattice, widened(widener, subject->loop->args[i]), at)
                                  : combiner_identity(builder, combiner, i);
            total[i] = totals[i].copies[cell];
        }
        combiner_merge(builder, combiner, merged, total);
        for (size_t i = 0; i < slots; i++)
            results[i].copies[lattice_index(lattice, results[i].along, at)] = merged[i];
    }
    return results;
}

void widen_split_loop(widener *widener, const subject *subject)
{
    ir_builder *builder = widener->builder;
    tiling iterations = widener->schedule->iterations;
    ir_op *trips = build_with(builder, IR_MAX, widened(widener, ir_control(subject->loop)).copies[0], 0);
    ir_op *item = ir_convert(builder, trips->type, widener->loop_item);
    ir_op *rounds = build_with(builder, IR_INT_DIV, trips, tile_length(iterations));
    bool has_rounds = iterations.copies * iterations.lanes > 1;
    wide *totals =
        has_rounds ? run_whole_rounds(widener, subject, rounds, item) : identities(widener, subject);

    totals = run_rest(widener, subject,
                      has_rounds ? build_scaled(builder, rounds, tile_length(iterations), item) : item, trips,
                      totals);
    set_loop_results(widener, subject->loop,
                     merge_with_initial(widener, subject,
                                        fold_parts(widener, subject->combiner, totals, iterations.items)));
}
