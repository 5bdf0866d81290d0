/* Builds a work-item's part in a reduction: clearing its totals, adding cells, and leaving a row. */
#include "translate/schedule/reduce/reduce.h"

#include <math.h>

#include "translate/schedule/build.h"

enum { CACHE_LINE_ELEMENTS = 16, RUN_SLOTS = 4 };

/* Kahan's sum, which drops the correction once the total is no longer finite. */
void accumulate(ir_builder *builder, ir_code combine, bool is_paired, ir_buffer *running, ir_op *offset,
                ir_op *value)
{
    int lanes = value->lanes;
    ir_op *old = build_load(builder, running, offset, lanes, IR_ACCESS_ALIGNED);

    if (!is_paired) {
        build_store(builder, running, offset, ir_binary(builder, combine, old, value), IR_ACCESS_ALIGNED);
        return;
    }
    ir_op *beside = build_with(builder, IR_ADD, offset, lanes);
    ir_op *term =
        ir_binary(builder, IR_SUB, value, build_load(builder, running, beside, lanes, IR_ACCESS_ALIGNED));
    ir_op *sum = build_add(builder, old, term);
    ir_op *excess = ir_binary(builder, IR_SUB, ir_binary(builder, IR_SUB, sum, old), term);
    ir_op *infinity = build_splat(builder, ir_const(builder, sum->type, INFINITY), lanes);
    ir_op *is_finite = ir_binary(builder, IR_LT, ir_unary(builder, IR_ABS, sum->type, sum), infinity);

    build_store(builder, running, offset, sum, IR_ACCESS_ALIGNED);
    build_store(
        builder, running, beside,
        ir_select(builder, is_finite, excess, build_splat(builder, ir_const(builder, sum->type, 0), lanes)),
        IR_ACCESS_ALIGNED);
}

ir_op *read_total(ir_builder *builder, bool is_paired, ir_buffer *running, ir_op *offset, int lanes)
{
    ir_op *sum = build_load(builder, running, offset, lanes, IR_ACCESS_ALIGNED);

    if (!is_paired)
        return sum;
    return ir_binary(
        builder, IR_SUB, sum,
        build_load(builder, running, build_with(builder, IR_ADD, offset, lanes), lanes, IR_ACCESS_ALIGNED));
}

void clear_total(ir_builder *builder, ir_code combine, bool is_paired, ir_buffer *running, ir_op *offset,
                 int lanes)
{
    ir_op *empty = combine == IR_ADD ? ir_int(builder, running->type, 0)
                                     : build_identity(builder, combine, running->type);

    for (int half = 0; half <= is_paired; half++)
        build_store(builder, running, build_with(builder, IR_ADD, offset, (int64_t)half * lanes),
                    build_splat(builder, empty, lanes), IR_ACCESS_ALIGNED);
}

/* Counts up to `count` with the whole group. */
static ir_op *begin_shared_count(const reducer *reducer, ir_builder *builder, int64_t count, ir_op **counter)
{
    ir_op *item = ir_leaf(builder, IR_LOCAL_ID, IR_I32, 0);

    *counter =
        build_repeat(builder, "slot",
                     build_step_count(builder, item, ir_int(builder, IR_I32, count), reducer->group_size));
    return build_scaled(builder, *counter, reducer->group_size, item);
}

static void begin_in_registers(const reducer *reducer, ir_builder *builder, total *total)
{
    int64_t length = total->slots * width_of(total);

    total->running = build_array(builder, IR_SPACE_PRIVATE, "total", total->type, length);
    total->running_lanes =
        build_array(builder, IR_SPACE_PRIVATE, "totals", total->type, length * reducer->lanes);
    for (int64_t at = 0; at < length; at += width_of(total)) {
        clear_total(builder, total->combine, total->is_paired, total->running, ir_int(builder, IR_I32, at),
                    1);
        clear_total(builder, total->combine, total->is_paired, total->running_lanes,
                    ir_int(builder, IR_I32, at * reducer->lanes), reducer->lanes);
    }
}

static void begin_in_own_row(const reducer *reducer, ir_builder *builder, total *total)
{
    ir_op *item = build_scaled(builder, ir_leaf(builder, IR_GROUP_ID, IR_I64, 0), reducer->group_size,
                               ir_leaf(builder, IR_LOCAL_ID, IR_I64, 0));

    total->row_start =
        ir_binary(builder, IR_MUL, item, ir_size(builder, IR_I64, "row_length", total->row_length));
    ir_op *slot = build_repeat(builder, "slot",
                               ir_size(builder, IR_I64, "slots_and_spare", total->slots + SPARE_SLOTS));
    clear_total(builder, total->combine, total->is_paired, total->running,
                build_scaled(builder, slot, width_of(total), total->row_start), 1);
    build_end_repeat(builder, slot);
}

static void begin_in_group(const reducer *reducer, ir_builder *builder, total *total)
{
    int64_t count = total->slots * total->replicas;
    ir_op *counter;

    total->running = build_array(builder, IR_SPACE_SHARED, "total", total->type, count * width_of(total));
    ir_op *index = begin_shared_count(reducer, builder, count, &counter);
    clear_total(builder, total->combine, total->is_paired, total->running,
                build_with(builder, IR_MUL, index, width_of(total)), 1);
    build_end_repeat(builder, counter);
    build_effect(builder, IR_BARRIER);
}

static void create_rows(const reducer *reducer, total *total, int64_t group_count)
{
    total->row_count = group_count;
    total->row_length = total->slots;
    if (total->placement == TOTAL_IN_OWN_ROW) {
        total->row_count *= reducer->group_size;
        total->row_length = divide_up((total->slots + SPARE_SLOTS) * width_of(total), CACHE_LINE_ELEMENTS) *
                            CACHE_LINE_ELEMENTS;
    } else if (total->placement == TOTAL_IN_ONE_ROW) {
        total->row_count = 1;
        total->row_length *= width_of(total);
    }
    total->running = total->rows = translation_add_scratch(
        reducer->translation, "rows",
        total->type == IR_I32 && total->placement == TOTAL_IN_GROUP ? IR_I64 : total->type,
        total->row_count * total->row_length);
    total->rows->is_aliased = true;
}

static void begin_total(const reducer *reducer, ir_builder *builder, total *total)
{
    updates_begin(builder, total);
    if (total->placement == TOTAL_IN_OUTPUT) {
        total->running = describe_total_output(reducer->translation, total);
        return;
    }
    create_rows(reducer, total, reducer->group_count);
    if (total->placement == TOTAL_IN_REGISTERS)
        begin_in_registers(reducer, builder, total);
    else if (total->placement == TOTAL_IN_OWN_ROW)
        begin_in_own_row(reducer, builder, total);
    else if (total->placement == TOTAL_IN_GROUP)
        begin_in_group(reducer, builder, total);
    if (total->order)
        begin_total(reducer, builder, total->order);
}

void reducer_begin(reducer *reducer, ir_builder *builder, int64_t group_count)
{
    reducer->group_count = group_count;
    reducer->finishes_itself &= group_count > 0;
    for (size_t i = 0; i < reducer->totals.count; i++)
        begin_total(reducer, builder, &reducer->totals.items[i]);
}

/* A small integer arrives with stray high bits, which would spoil a minimum. A uint64 is ordered as an
 * int64 is once its top bit is flipped. */
static ir_op *as_term(const reducer *reducer, ir_builder *builder, const total *total, ir_op *value)
{
    element_type element = reducer->translation->outputs[total->output].layout.element;
    int spare_bits = 32 - 8 * (int)element_size(element);

    if (element == ELEMENT_U64 && (total->combine == IR_MIN || total->combine == IR_MAX))
        return build_with(builder, IR_XOR, value, INT64_MIN);
    if (value->type == IR_I32 && spare_bits > 0)
        value =
            build_with(builder, element == ELEMENT_I8 || element == ELEMENT_I16 ? IR_SHR : IR_SHR_UNSIGNED,
                       build_with(builder, IR_SHL, value, spare_bits), spare_bits);
    return ir_convert(builder, total->type, value);
}

/* Only the few tiles that were moved back need `keep`. */
wide fill_in(const widener *widener, wide values, wide spare)
{
    ir_builder *builder = widener->builder;
    const lattice *lattice = &widener->lattice;
    struct widener unmoved = *widener;

    unmoved.keep = (wide){0};
    wide mask = own_cells(&unmoved);
    if (mask.copies)
        values = wide_select(lattice, mask, values, spare);
    if (!widener->keep.copies)
        return values;

    values = wide_broadcast(lattice, values, widener->keep.along | spare.along);
    ir_op *construct = ir_begin_if(builder, widener->is_moved);
    ir_begin_else(builder, construct, wide_select(lattice, widener->keep, values, spare).copies,
                  values.count);
    ir_end_if(builder, construct, values.copies);
    values.copies = construct->results;
    return values;
}

static void add_to_registers(const widener *widener, const total *total, int64_t slot, wide terms)
{
    ir_builder *builder = widener->builder;

    terms = fill_in(widener, terms,
                    wide_uniform(&widener->lattice, build_identity(builder, total->combine, total->type)));
    ir_op *term = build_fold(builder, total->combine, flatten_values(widener, &terms, 1).items, terms.count);
    accumulate(builder, total->combine, total->is_paired,
               term->lanes > 1 ? total->running_lanes : total->running,
               ir_int(builder, IR_I32, slot * width_of(total) * term->lanes), term);
}

wide spare_slots(const widener *widener, const total *total, ir_type type, int run)
{
    ir_builder *builder = widener->builder;
    lattice from_zero = widener->lattice;
    int axis = widener->schedule->first;

    from_zero.dimensions[axis].origin = ir_int(builder, type, 0);
    wide spare = wide_binary(&from_zero, IR_AND, lattice_coordinates(&from_zero, axis, type),
                             wide_uniform(&from_zero, ir_int(builder, type, SPARE_SLOTS - run)));
    return wide_binary(&from_zero, IR_ADD, spare,
                       wide_uniform(&from_zero, ir_size(builder, type, "first_spare_slot", total->slots)));
}

static void add_to_slots(const widener *widener, const total *total, wide slots, wide terms)
{
    ir_builder *builder = widener->builder;
    const lattice *lattice = &widener->lattice;
    wide mask = own_cells(widener);

    if (total->placement == TOTAL_IN_OWN_ROW) {
        slots = fill_in(widener, slots, spare_slots(widener, total, slots.copies[0]->type, 1));
        mask = (wide){0};
    }
    for (size_t i = 0; i < terms.count; i++) {
        position at = lattice_position(lattice, terms.along, i);

        for (int lane = 0; lane < terms.copies[i]->lanes; lane++)
            update_slot(widener->reducer, builder, total,
                        build_lane(builder, wide_at(lattice, slots, at), lane),
                        build_lane(builder, terms.copies[i], lane),
                        mask.copies ? build_lane(builder, wide_at(lattice, mask, at), lane) : NULL);
    }
}

/* Whether `b` adds to the slot after `a`'s. */
static bool adds_to_next_slot(const ir_op *a, const ir_op *b)
{
    if (a->integer != b->integer || !ir_is_float(a->args[1]->type))
        return false;
    affine gap = affine_of(b->args[0]), before = affine_of(a->args[0]);
    bool is_exact = affine_add_term(&gap, (affine_term){.factor = 1}, -1);

    for (size_t i = 0; i < before.count; i++)
        is_exact &= affine_add_term(&gap, before.terms[i], -1);
    for (size_t i = 0; i < gap.count; i++)
        is_exact &= gap.terms[i].factor == 0;
    return is_exact;
}

/* Finds the run of RUN_SLOTS additions to neighbouring slots that `reduce` is in, as a row's are. Nothing
 * between them may end a cell. */
static bool find_run(const ir_op *reduce, const ir_op **run)
{
    const ir_block *block = reduce->block;
    bool is_member = false;
    int count = 0;

    for (size_t i = 0; i < block->ops.count && count < RUN_SLOTS; i++) {
        const ir_op *op = block->ops.items[i];

        if (op->code != IR_REDUCE && op->code != IR_CHECK && !op->bodies[0])
            continue;
        if (op->code != IR_REDUCE || (count && !adds_to_next_slot(run[count - 1], op))) {
            if (is_member)
                return false;
            count = 0;
        }
        if (op->code == IR_REDUCE)
            run[count++] = op;
        is_member |= op == reduce;
        count = count == RUN_SLOTS && !is_member ? 0 : count;
    }
    return count == RUN_SLOTS;
}

/* Each cell adds one vector. */
static void add_run_to_slots(const widener *widener, const total *total, const ir_op *const *run)
{
    ir_builder *builder = widener->builder;
    const lattice *lattice = &widener->lattice;
    wide slots = widened(widener, run[0]->args[0]);
    unsigned every_axis = (1u << AXIS_COUNT) - 1;

    slots = fill_in(widener, slots, spare_slots(widener, total, slots.copies[0]->type, RUN_SLOTS));
    for (size_t i = 0; i < lattice_count(lattice, every_axis); i++) {
        position at = lattice_position(lattice, every_axis, i);
        ir_op *terms[RUN_SLOTS];
        ir_op *offset =
            build_add(builder, total->row_start, ir_convert(builder, IR_I64, wide_at(lattice, slots, at)));

        for (int j = 0; j < RUN_SLOTS; j++)
            terms[j] = wide_at(lattice, widened(widener, run[j]->args[1]), at);
        ir_op *sum = ir_binary(builder, total->combine,
                               build_load(builder, total->running, offset, RUN_SLOTS, IR_ACCESS_PLAIN),
                               ir_convert(builder, total->type, build_pack(builder, terms, RUN_SLOTS)));
        build_store(builder, total->running, offset, sum, IR_ACCESS_PLAIN);
    }
}

static const total *total_of(const reducer *reducer, size_t output)
{
    const total *found = reducer->totals.items;

    while (found->output != output)
        found++;
    return found;
}

void reducer_add_masked(const reducer *reducer, ir_builder *builder, size_t output, int64_t slot,
                        ir_op *const *values, ir_op *const *masks, int count)
{
    const total *total = total_of(reducer, output);
    ir_op **terms = ARENA_ARRAY(builder->arena, ir_op *, (size_t)count);

    for (int i = 0; i < count; i++)
        terms[i] = ir_select(builder, masks[i], as_term(reducer, builder, total, values[i]),
                             build_identity(builder, total->combine, total->type));
    accumulate(builder, total->combine, total->is_paired, total->running,
               ir_int(builder, IR_I32, slot * width_of(total)),
               build_fold(builder, total->combine, terms, (size_t)count));
}

void reducer_add(widener *widener, const ir_op *reduce)
{
    const lattice *lattice = &widener->lattice;
    const total *target = total_of(widener->reducer, (size_t)reduce->integer);
    wide value = widened(widener, reduce->args[1]);
    wide terms = wide_create(lattice, (1u << AXIS_COUNT) - 1);

    if (target->order) {
        search_add(widener, target, reduce);
        return;
    }
    const ir_op *run[RUN_SLOTS];
    if (target->placement == TOTAL_IN_OWN_ROW && !target->is_paired && !target->is_delayed &&
        ir_is_float(target->type) && widener->reducer->lanes == 1 &&
        widener->summary->device->kind == DEVICE_CPU && find_run(reduce, run)) {
        if (reduce == run[RUN_SLOTS - 1])
            add_run_to_slots(widener, target, run);
        return;
    }
    for (size_t i = 0; i < terms.count; i++) {
        ir_op *term = as_term(widener->reducer, widener->builder, target,
                              wide_at(lattice, value, lattice_position(lattice, terms.along, i)));
        terms.copies[i] = build_splat(widener->builder, term, lattice_lanes(lattice, terms.along));
    }
    if (target->placement == TOTAL_IN_REGISTERS)
        add_to_registers(widener, target, reduce->args[0]->integer, terms);
    else
        add_to_slots(widener, target, widened(widener, reduce->args[0]), terms);
}

static void store_in_row(ir_builder *builder, const total *total, ir_op *slot, ir_op *value)
{
    ir_op *offset = build_scaled(builder, ir_leaf(builder, IR_GROUP_ID, IR_I64, 0), total->row_length,
                                 ir_convert(builder, IR_I64, slot));
    ir_store(builder, total->rows, offset, value);
}

static ir_op *total_of_group(const reducer *reducer, ir_builder *builder, const total *total, int64_t slot)
{
    int64_t at = slot * width_of(total);
    ir_op *value = read_total(builder, total->is_paired, total->running, ir_int(builder, IR_I32, at), 1);

    if (reducer->lanes > 1) {
        ir_op *vector = read_total(builder, total->is_paired, total->running_lanes,
                                   ir_int(builder, IR_I32, at * reducer->lanes), reducer->lanes);
        value = ir_binary(builder, total->combine, value, build_fold_lanes(builder, total->combine, vector));
    }
    return build_group_fold(
        builder, value, total->combine,
        (fold_group){&reducer->translation->request->device, reducer->group_size, reducer->group_size});
}

static void end_in_registers(const reducer *reducer, ir_builder *builder, const total *total)
{
    for (int64_t slot = 0; slot < total->slots; slot++) {
        ir_op *values[2];

        if (total->order)
            search_end(reducer, builder, total, slot, values);
        else
            values[0] = total_of_group(reducer, builder, total, slot);
        ir_op *when =
            ir_begin_if(builder, build_with(builder, IR_EQ, ir_leaf(builder, IR_LOCAL_ID, IR_I32, 0), 0));
        store_in_row(builder, total, ir_int(builder, IR_I64, slot), values[0]);
        if (total->order)
            store_in_row(builder, total->order, ir_int(builder, IR_I64, slot), values[1]);
        build_end_when(builder, when);
    }
}

static void end_in_group(const reducer *reducer, ir_builder *builder, const total *total)
{
    ir_op *counter, **parts = ARENA_ARRAY(builder->arena, ir_op *, (size_t)total->replicas);

    build_effect(builder, IR_BARRIER);
    ir_op *slot = begin_shared_count(reducer, builder, total->slots, &counter);
    for (int64_t i = 0; i < total->replicas; i++) {
        ir_op *offset = build_scaled(builder, slot, (int64_t)total->replicas * width_of(total),
                                     ir_int(builder, IR_I32, i * width_of(total)));
        parts[i] = ir_convert(builder, total->rows->type,
                              read_total(builder, total->is_paired, total->running, offset, 1));
    }
    store_in_row(builder, total, slot, build_fold(builder, total->combine, parts, (size_t)total->replicas));
    build_end_repeat(builder, counter);
}

void reducer_end(reducer *reducer, ir_builder *builder)
{
    for (size_t i = 0; i < reducer->totals.count; i++) {
        const total *next = &reducer->totals.items[i];

        updates_end(reducer, builder, next);
        if (next->placement == TOTAL_IN_REGISTERS)
            end_in_registers(reducer, builder, next);
        else if (next->placement == TOTAL_IN_GROUP)
            end_in_group(reducer, builder, next);
    }
    if (reducer->finishes_itself)
        finish_in_last_group(reducer, builder);
}
