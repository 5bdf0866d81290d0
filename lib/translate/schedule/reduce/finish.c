/* The small launches on either side of a reduction. */
#include "base/strides.h"
#include "translate/analysis/ranges/interval.h"
#include "translate/partial.h"
#include "translate/schedule/build.h"
#include "translate/schedule/reduce/reduce.h"

enum {
    GROUP_SIZE = 128,
    LARGE_GROUP = 512,
    MANY_ROWS = 2048,
    COST_PER_ROW = 8,
    GPU_BUSY_ITEMS = 1 << 16,
    CLEARED_BY_ITEM = 16,
    CLEARED_BY_CORE = 1 << 16,
    MERGED_BY_CORE = 1 << 14
};

static int full_group(const translation *translation, const total *total)
{
    const device_figures *device = &translation->request->device;
    int size = device->kind == DEVICE_GPU && total->row_count > MANY_ROWS ? LARGE_GROUP : GROUP_SIZE;

    return device->kind == DEVICE_GPU || total->slots > GROUP_SIZE
               ? power_of_two_within(least(size, device->max_group_size))
               : 1;
}

/* Those that share the rows of one slot. */
static int items_for_slot(const translation *translation, const total *total)
{
    if (translation->request->device.kind != DEVICE_GPU || total->placement == TOTAL_IN_ONE_ROW)
        return 1;
    return power_of_two_within(
        least(full_group(translation, total), greatest(GPU_BUSY_ITEMS / greatest(total->slots, 1), 1)));
}

/* Deals the slots to runs of `items` work-items. Those past the last slot take that one again, so that all
 * reach the barriers; `*is_extra` tells them. */
static ir_op *deal_slots(ir_builder *builder, const total *total, int items, plan_launch *launch,
                         ir_op **is_extra)
{
    int slots_per_group = launch->group_size / items;
    ir_op *run = ir_leaf(builder, IR_LOCAL_ID, IR_I64, 0);
    ir_op *last = ir_size(builder, IR_I64, "last_slot", total->slots - 1);

    build_digit(builder, &run, ir_int(builder, IR_I64, items));
    ir_op *slot = build_scaled(builder, ir_leaf(builder, IR_GROUP_ID, IR_I64, 0), slots_per_group, run);
    launch->group_count = divide_up(total->slots, slots_per_group);
    launch->group_cost = (double)COST_PER_ROW * (double)total->row_count * slots_per_group;
    *is_extra = ir_binary(builder, IR_LT, last, slot);
    return ir_binary(builder, IR_MIN, slot, last);
}

ir_buffer *describe_total_output(const translation *translation, const total *total)
{
    element_type element = stored_layout(&translation->outputs[total->output]).element;
    ir_buffer output = {.space = IR_SPACE_OUTPUT,
                        .index = total->output,
                        .name = "reduced",
                        .type = ir_register_type(element),
                        .element = element,
                        .is_aliased = total->placement == TOTAL_IN_OUTPUT};

    return ARENA_COPY(translation->arena, ir_buffer, &output, 1);
}

ir_op *offset_in_output(const translation *translation, ir_builder *builder, const total *total, ir_op *slot)
{
    const array_layout *layout = &translation->outputs[total->output].layout;
    ir_op *offset = ir_int(builder, IR_I64, 0);

    if (is_row_major(layout->rank, layout->shape, layout->strides))
        return slot;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        ir_op *length =
            ir_size(builder, IR_I64, arena_format(builder->arena, "length%d", axis), layout->shape[axis]);
        ir_op *stride =
            ir_size(builder, IR_I64, arena_format(builder->arena, "stride%d", axis), layout->strides[axis]);
        offset =
            build_add(builder, offset,
                      ir_binary(builder, IR_MUL, axis ? build_digit(builder, &slot, length) : slot, stride));
    }
    return offset;
}

/* What a scatter's element holds if no cell updates it. */
static ir_op *scatter_start(ir_builder *builder, const total *total, element_type element)
{
    ir_type type = ir_register_type(element);
    ir_range range = range_of_element(element);

    if (total->combine != IR_MIN && total->combine != IR_MAX)
        return ir_int(builder, type, 0);
    return element_is_float(element) || element_size(element) == sizeof(int64_t)
               ? build_identity(builder, total->combine, type)
               : ir_int(builder, type, (int64_t)(total->combine == IR_MIN ? range.high : range.low));
}

/* A CPU's group is one work-item, which takes a run of slots. */
ir_function *build_clearing(translation *translation, const total *total, plan_launch *launch)
{
    if (total->placement != TOTAL_IN_ONE_ROW && total->placement != TOTAL_IN_OUTPUT)
        return NULL;
    ir_builder *builder = ir_builder_create(translation->arena);
    bool is_gpu = translation->request->device.kind == DEVICE_GPU;
    int items = is_gpu ? full_group(translation, total) : 1,
        run = is_gpu ? items * CLEARED_BY_ITEM : CLEARED_BY_CORE;
    ir_op *first = build_scaled(builder, ir_leaf(builder, IR_GROUP_ID, IR_I64, 0), run,
                                ir_leaf(builder, IR_LOCAL_ID, IR_I64, 0));
    ir_op *end = ir_binary(builder, IR_MIN, build_with(builder, IR_ADD, first, run),
                           ir_size(builder, IR_I64, "slots", total->slots));
    ir_op *counter = build_repeat(builder, "slot", build_step_count(builder, first, end, items));
    ir_op *slot = build_scaled(builder, counter, items, first);

    if (total->placement == TOTAL_IN_OUTPUT)
        ir_store(builder, total->running, offset_in_output(translation, builder, total, slot),
                 scatter_start(builder, total, total->running->element));
    else
        clear_total(builder, total->combine, total->is_paired, total->rows,
                    build_with(builder, IR_MUL, slot, 1 + total->is_paired), 1);
    build_end_repeat(builder, counter);
    *launch =
        (plan_launch){.group_count = divide_up(total->slots, run), .group_size = items, .group_cost = run};
    return builder->function;
}

static ir_op *combine_rows(ir_builder *builder, const total *total, ir_op *slot, ir_op *item, int items)
{
    bool rows_are_paired =
        total->is_paired && (total->placement == TOTAL_IN_OWN_ROW || total->placement == TOTAL_IN_ONE_ROW);
    bool is_paired = total->combine == IR_ADD && ir_is_float(total->rows->type);
    ir_buffer *running = build_array(builder, IR_SPACE_PRIVATE, "total", total->rows->type, 2);
    ir_op *zero = ir_int(builder, IR_I32, 0), *rows = ir_size(builder, IR_I64, "row_count", total->row_count);

    clear_total(builder, total->combine, is_paired, running, zero, 1);
    ir_op *counter = build_repeat(builder, "row", build_step_count(builder, item, rows, items));
    ir_op *start = ir_binary(builder, IR_MUL, build_scaled(builder, counter, items, item),
                             ir_size(builder, IR_I64, "row_length", total->row_length));
    accumulate(builder, total->combine, is_paired, running, zero,
               read_total(builder, rows_are_paired, total->rows,
                          build_scaled(builder, slot, 1 + rows_are_paired, start), 1));
    build_end_repeat(builder, counter);
    return read_total(builder, is_paired, running, zero, 1);
}

/* An empty minimum or maximum is infinite, which is 0 as an integer and true as a bool. */
static ir_op *as_element(ir_builder *builder, const total *total, const plan_output *output, ir_op *value)
{
    element_type element = output->layout.element;
    ir_type type = ir_register_type(element);

    if (!ir_is_integer(type) || total->order)
        return ir_convert(builder, type, value);
    if (total->combine != IR_ADD && element == ELEMENT_U64)
        return build_with(builder, IR_XOR, value, INT64_MIN);
    if (total->combine != IR_ADD)
        value = ir_select(
            builder, ir_binary(builder, IR_EQ, value, build_identity(builder, total->combine, value->type)),
            output->is_scatter ? ir_convert(builder, value->type, scatter_start(builder, total, element))
                               : ir_int(builder, value->type, 0),
            value);
    return type == value->type ? value : ir_unary(builder, IR_TO_INT, type, value);
}

static void store_marked(ir_builder *builder, ir_buffer *output, ir_op *slot, ir_op *value, ir_op *order)
{
    ir_op *none = build_identity(builder, IR_MIN, order->type);
    ir_op *mark = ir_select(
        builder, ir_binary(builder, IR_EQ, order, none), ir_int(builder, IR_I64, 0),
        ir_binary(builder, IR_WRAPPING_ADD, ir_convert(builder, IR_I64, order), ir_int(builder, IR_I64, 1)));
    ir_op *first = build_with(builder, IR_MUL, slot, MARKED_WIDTH);

    ir_store(builder, output, first, ir_convert(builder, output->type, value));
    for (int i = 1; i <= MARK_DIGITS; i++, mark = build_with(builder, IR_SHR, mark, MARK_DIGIT_BITS))
        ir_store(builder, output, build_with(builder, IR_ADD, first, i),
                 ir_convert(builder, output->type, build_with(builder, IR_AND, mark, MARK_DIGIT_MASK)));
}

/* Of the cell that gave a minimum or maximum. Only whether there was one matters. */
static ir_op *order_of_extreme(ir_builder *builder, const total *total, ir_op *value)
{
    return ir_select(builder,
                     ir_binary(builder, IR_EQ, value, build_identity(builder, total->combine, value->type)),
                     build_identity(builder, IR_MIN, IR_I32), ir_int(builder, IR_I32, 0));
}

/* The whole group must come here. The first of each run of work-items stores, if `is_wanted`. */
static void finish_slot(const translation *translation, ir_builder *builder, const total *total, ir_op *slot,
                        fold_group group, ir_op *is_wanted)
{
    const plan_output *output = &translation->outputs[total->output];
    ir_op *item = ir_leaf(builder, IR_LOCAL_ID, IR_I64, 0), *value, *order = NULL;

    item = group.items == group.group_size ? item : build_with(builder, IR_AND, item, group.items - 1);
    if (total->order)
        value = search_rows(builder, total, slot, item, group, &order);
    else
        value = build_group_fold(builder, combine_rows(builder, total, slot, item, group.items),
                                 total->combine, group);
    if (order && !output->is_marked)
        value = cell_of_order(builder, output, order);

    ir_op *when =
        ir_begin_if(builder, ir_binary(builder, IR_AND, is_wanted, build_with(builder, IR_EQ, item, 0)));
    if (output->is_marked)
        store_marked(builder, describe_total_output(translation, total), slot, value,
                     order ? order : order_of_extreme(builder, total, value));
    else
        ir_store(builder, describe_total_output(translation, total),
                 offset_in_output(translation, builder, total, slot),
                 as_element(builder, total, output, value));
    build_end_when(builder, when);
}

/* A CPU combines a run of a large scatter's slots into the first row, a vector at a time. */
static ir_function *build_merging(translation *translation, const total *total, plan_launch *launch)
{
    ir_builder *builder = ir_builder_create(translation->arena);
    ir_op *first = build_with(builder, IR_MUL, ir_leaf(builder, IR_GROUP_ID, IR_I64, 0), MERGED_BY_CORE);
    ir_op *end = ir_binary(builder, IR_MIN, build_with(builder, IR_ADD, first, MERGED_BY_CORE),
                           ir_size(builder, IR_I64, "slots", total->slots));
    ir_op *length = ir_size(builder, IR_I64, "row_length", total->row_length);
    ir_op *row = build_repeat(builder, "row", ir_size(builder, IR_I64, "later_rows", total->row_count - 1));
    ir_op *start = build_add(builder, ir_binary(builder, IR_MUL, row, length), length);
    ir_op *vector = build_repeat(builder, "vector", build_step_count(builder, first, end, MAX_LANES));
    ir_op *slot = build_scaled(builder, vector, MAX_LANES, first);

    accumulate(
        builder, total->combine, false, total->rows, slot,
        build_load(builder, total->rows, build_add(builder, start, slot), MAX_LANES, IR_ACCESS_ALIGNED));
    build_end_repeat(builder, vector);
    build_end_repeat(builder, row);

    ir_op *counter = build_repeat(builder, "slot", ir_binary(builder, IR_SUB, end, first));
    slot = build_add(builder, first, counter);
    ir_store(builder, describe_total_output(translation, total),
             offset_in_output(translation, builder, total, slot),
             as_element(builder, total, &translation->outputs[total->output],
                        ir_load(builder, total->rows, slot)));
    build_end_repeat(builder, counter);
    *launch = (plan_launch){.group_count = divide_up(total->slots, MERGED_BY_CORE),
                            .group_size = 1,
                            .group_cost = (double)total->row_count * MERGED_BY_CORE};
    return builder->function;
}

static ir_function *build_finishing(translation *translation, const total *total, plan_launch *launch)
{
    if (translation->request->device.kind == DEVICE_CPU && total->most_rows &&
        total->placement == TOTAL_IN_OWN_ROW)
        return build_merging(translation, total, launch);
    ir_builder *builder = ir_builder_create(translation->arena);
    ir_op *is_extra;

    launch->group_size = full_group(translation, total);
    int items = items_for_slot(translation, total);
    ir_op *slot = deal_slots(builder, total, items, launch, &is_extra);

    finish_slot(translation, builder, total, slot,
                (fold_group){&translation->request->device, items, launch->group_size},
                ir_not(builder, is_extra));
    return builder->function;
}

void add_finishing_launches(const reducer *reducer, scheduled_program *program)
{
    for (size_t i = 0; reducer && !reducer->finishes_itself && i < reducer->totals.count; i++) {
        plan_launch launch = {0};

        if (reducer->totals.items[i].placement == TOTAL_IN_OUTPUT)
            continue;
        ir_function *finishing = build_finishing(reducer->translation, &reducer->totals.items[i], &launch);
        add_scheduled_kernel(reducer->translation, program, "finish", finishing, launch);
    }
}

/* A group's first work-item has stored its row. */
void finish_in_last_group(const reducer *reducer, ir_builder *builder)
{
    const device_figures *device = &reducer->translation->request->device;
    ir_buffer *is_last = build_array(builder, IR_SPACE_SHARED, "is_last", IR_I32, 1);
    ir_op *item = ir_leaf(builder, IR_LOCAL_ID, IR_I64, 0), *zero = ir_int(builder, IR_I32, 0);
    ir_op *is_first = build_with(builder, IR_EQ, item, 0), *when = ir_begin_if(builder, is_first);

    ir_store(builder, is_last, zero,
             ir_select(builder,
                       ir_unary(builder, IR_ARRIVE, IR_BOOL,
                                ir_size(builder, IR_I32, "groups", reducer->group_count)),
                       ir_int(builder, IR_I32, 1), zero));
    build_end_when(builder, when);
    build_effect(builder, IR_BARRIER);

    ir_op *last = ir_begin_if(builder, build_with(builder, IR_EQ, ir_load(builder, is_last, zero), 1));
    for (size_t i = 0; i < reducer->totals.count; i++) {
        const total *total = &reducer->totals.items[i];

        for (int64_t slot = 0; slot < total->slots; slot++)
            finish_slot(reducer->translation, builder, total, ir_int(builder, IR_I64, slot),
                        (fold_group){device, reducer->group_size, reducer->group_size},
                        ir_bool(builder, true));
    }
    build_end_when(builder, last);
}
