/* argmin and argmax: the least key, and of equal keys the least order. Pairs are never merged atomically. */
#include "translate/schedule/build.h"
#include "translate/schedule/reduce/reduce.h"

enum { KEY, ORDER, PAIR };

static const combiner *search_combiner(arena *arena, const total *total)
{
    static const search least_first = {.key = KEY, .order = ORDER};
    const combiner_part parts[PAIR] = {{total->type, IR_MIN, &least_first},
                                       {total->order->type, IR_MIN, &least_first}};
    combiner made = {PAIR, ARENA_COPY(arena, combiner_part, parts, PAIR)};

    return ARENA_COPY(arena, combiner, &made, 1);
}

static void load_pair(ir_builder *builder, ir_buffer *const *running, ir_op *offset, int lanes, ir_op **pair)
{
    for (int i = 0; i < PAIR; i++)
        pair[i] = build_load(builder, running[i], offset, lanes, IR_ACCESS_ALIGNED);
}

static void search_accumulate(ir_builder *builder, const total *total, ir_buffer *const *running,
                              ir_op *offset, ir_op *const *pair)
{
    ir_op *best[PAIR];

    load_pair(builder, running, offset, pair[KEY]->lanes, best);
    combiner_merge(builder, search_combiner(builder->arena, total), best, pair);
    for (int i = 0; i < PAIR; i++)
        build_store(builder, running[i], offset, best[i], IR_ACCESS_ALIGNED);
}

static void add_to_registers(const widener *widener, const total *total, int64_t slot, const wide *terms)
{
    ir_builder *builder = widener->builder;
    ir_op **pairs = ARENA_ARRAY(builder->arena, ir_op *, PAIR * terms[KEY].count);

    for (size_t part = 0; part < PAIR; part++) {
        ir_op *none = build_identity(builder, IR_MIN, terms[part].copies[0]->type);
        wide filled = fill_in(widener, terms[part], wide_uniform(&widener->lattice, none));

        for (size_t i = 0; i < filled.count; i++)
            pairs[PAIR * i + part] = filled.copies[i];
    }
    fold_tuples(builder, search_combiner(builder->arena, total), pairs, terms[KEY].count);
    int lanes = pairs[KEY]->lanes;
    search_accumulate(builder, total,
                      (ir_buffer *[]){lanes > 1 ? total->running_lanes : total->running,
                                      lanes > 1 ? total->order->running_lanes : total->order->running},
                      ir_int(builder, IR_I32, slot * lanes), pairs);
}

static void add_to_row(const widener *widener, const total *total, wide slots, const wide *terms)
{
    ir_builder *builder = widener->builder;
    const lattice *lattice = &widener->lattice;

    slots = fill_in(widener, slots, spare_slots(widener, total, slots.copies[0]->type, 1));
    for (size_t i = 0; i < terms[KEY].count; i++) {
        ir_op *slot = wide_at(lattice, slots, lattice_position(lattice, terms[KEY].along, i));

        for (int lane = 0; lane < terms[KEY].copies[i]->lanes; lane++)
            search_accumulate(builder, total, (ir_buffer *[]){total->running, total->order->running},
                              build_add(builder, total->row_start,
                                        ir_convert(builder, IR_I64, build_lane(builder, slot, lane))),
                              (ir_op *[]){build_lane(builder, terms[KEY].copies[i], lane),
                                          build_lane(builder, terms[ORDER].copies[i], lane)});
    }
}

void search_add(widener *widener, const total *total, const ir_op *reduce)
{
    wide terms[PAIR];

    for (int i = 0; i < PAIR; i++)
        terms[i] = wide_broadcast(&widener->lattice, widened(widener, reduce->args[1 + i]),
                                  wide_create(&widener->lattice, (1u << AXIS_COUNT) - 1).along);
    if (total->placement == TOTAL_IN_REGISTERS)
        add_to_registers(widener, total, reduce->args[0]->integer, terms);
    else
        add_to_row(widener, total, widened(widener, reduce->args[0]), terms);
}

void search_end(const reducer *reducer, ir_builder *builder, const total *total, int64_t slot, ir_op **pair)
{
    const combiner *combiner = search_combiner(builder->arena, total);
    ir_op *vectors[PAIR];

    load_pair(builder, (ir_buffer *[]){total->running, total->order->running}, ir_int(builder, IR_I32, slot),
              1, pair);
    if (reducer->lanes > 1) {
        load_pair(builder, (ir_buffer *[]){total->running_lanes, total->order->running_lanes},
                  ir_int(builder, IR_I32, slot * reducer->lanes), reducer->lanes, vectors);
        fold_tuple_lanes(builder, combiner, vectors);
        combiner_merge(builder, combiner, pair, vectors);
    }
    fold_tuple_items(
        builder, combiner, pair,
        (fold_group){&reducer->translation->request->device, reducer->group_size, reducer->group_size});
}

ir_op *search_rows(ir_builder *builder, const total *total, ir_op *slot, ir_op *item, fold_group group,
                   ir_op **order)
{
    ir_buffer *running[] = {build_array(builder, IR_SPACE_PRIVATE, "key", total->type, 1),
                            build_array(builder, IR_SPACE_PRIVATE, "order", total->order->type, 1)};
    ir_op *zero = ir_int(builder, IR_I32, 0), *rows = ir_size(builder, IR_I64, "row_count", total->row_count),
          *pair[PAIR];

    for (int i = 0; i < PAIR; i++)
        clear_total(builder, IR_MIN, false, running[i], zero, 1);
    ir_op *counter = build_repeat(builder, "row", build_step_count(builder, item, rows, group.items));
    ir_op *start = ir_binary(builder, IR_MUL, build_scaled(builder, counter, group.items, item),
                             ir_size(builder, IR_I64, "row_length", total->row_length));
    load_pair(builder, (ir_buffer *[]){total->rows, total->order->rows}, build_add(builder, start, slot), 1,
              pair);
    search_accumulate(builder, total, running, zero, pair);
    build_end_repeat(builder, counter);
    load_pair(builder, running, zero, 1, pair);
    fold_tuple_items(builder, search_combiner(builder->arena, total), pair, group);
    *order = pair[ORDER];
    return pair[KEY];
}

ir_op *cell_of_order(ir_builder *builder, const plan_output *output, ir_op *best)
{
    ir_op *order = ir_convert(builder, IR_I64, best);
    ir_op *cells = ir_size(builder, IR_I64, "cell_count", output->cell_count);
    return ir_select(builder, ir_binary(builder, IR_EQ, best, build_identity(builder, IR_MIN, best->type)),
                     ir_int(builder, IR_I64, -1),
                     ir_select(builder, ir_binary(builder, IR_LT, order, cells), order,
                               ir_binary(builder, IR_SUB, order, cells)));
}
