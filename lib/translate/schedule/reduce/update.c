/* Updates one slot of a total that is in memory. */
#include "translate/schedule/build.h"
#include "translate/schedule/reduce/reduce.h"

enum { QUEUE_LENGTH = 128 };

static ir_op *offset_of(const reducer *reducer, ir_builder *builder, const total *total, ir_op *slot)
{
    if (total->placement == TOTAL_IN_GROUP)
        slot = build_scaled(
            builder, ir_convert(builder, IR_I32, slot), total->replicas,
            build_with(builder, IR_AND, ir_leaf(builder, IR_LOCAL_ID, IR_I32, 0), total->replicas - 1));
    else
        slot = ir_convert(builder, IR_I64, slot);
    if (total->placement == TOTAL_IN_OUTPUT)
        return offset_in_output(reducer->translation, builder, total, slot);
    slot = build_with(builder, IR_MUL, slot, width_of(total));
    return total->placement == TOTAL_IN_OWN_ROW ? build_add(builder, slot, total->row_start) : slot;
}

static void update_now(const reducer *reducer, ir_builder *builder, const total *total, ir_op *slot,
                       ir_op *term, ir_op *mask)
{
    ir_accumulation kind = total->combine == IR_MIN   ? IR_ACCUMULATE_MIN
                           : total->combine == IR_MAX ? IR_ACCUMULATE_MAX
                           : total->is_paired         ? IR_ACCUMULATE_ADD_PAIR
                                                      : IR_ACCUMULATE_ADD;
    ir_op *when = mask ? ir_begin_if(builder, mask) : NULL;
    ir_op *offset = offset_of(reducer, builder, total, slot);

    if (total->placement == TOTAL_IN_OWN_ROW)
        accumulate(builder, total->combine, total->is_paired, total->running, offset, term);
    else if (total->combine == IR_STORE)
        ir_store(builder, total->running, offset, term);
    else
        ir_add(builder, &(ir_op){.code = IR_ACCUMULATE,
                                 .integer = kind,
                                 .buffer = total->running,
                                 .arg_count = 2,
                                 .args = (ir_op *[]){offset, term}});
    if (when)
        build_end_when(builder, when);
}

/* It marks an empty place in the queue. In an own row it is a spare slot, which needs no test. */
static ir_op *no_slot(ir_builder *builder, const total *total)
{
    return ir_size(builder, IR_I64, "slots", total->slots);
}

static void update_from_queue(const reducer *reducer, ir_builder *builder, const total *total, ir_op *place)
{
    ir_op *slot = ir_load(builder, total->queued_slots, place);

    update_now(reducer, builder, total, slot, ir_load(builder, total->queued_terms, place),
               total->placement == TOTAL_IN_OWN_ROW
                   ? NULL
                   : ir_binary(builder, IR_LT, slot, no_slot(builder, total)));
}

void updates_begin(ir_builder *builder, total *total)
{
    if (!total->is_delayed)
        return;
    total->queued_slots = build_array(builder, IR_SPACE_PRIVATE, "queued_slots", IR_I64, QUEUE_LENGTH);
    total->queued_terms = build_array(builder, IR_SPACE_PRIVATE, "queued_terms", total->type, QUEUE_LENGTH);
    total->queue_head = build_array(builder, IR_SPACE_PRIVATE, "queue_head", IR_I64, 1);
    ir_store(builder, total->queue_head, ir_int(builder, IR_I32, 0), ir_int(builder, IR_I64, 0));

    ir_op *place = build_repeat(builder, "place", ir_int(builder, IR_I32, QUEUE_LENGTH));
    ir_store(builder, total->queued_slots, place, no_slot(builder, total));
    ir_store(builder, total->queued_terms, place, ir_int(builder, total->type, 0));
    build_end_repeat(builder, place);
}

void update_slot(const reducer *reducer, ir_builder *builder, const total *total, ir_op *slot, ir_op *term,
                 ir_op *mask)
{
    if (!total->is_delayed) {
        update_now(reducer, builder, total, slot, term, mask);
        return;
    }
    ir_op *zero = ir_int(builder, IR_I32, 0), *head = ir_load(builder, total->queue_head, zero);

    slot = ir_convert(builder, IR_I64, slot);
    slot = mask ? ir_select(builder, mask, slot, no_slot(builder, total)) : slot;
    ir_op *offset = offset_of(reducer, builder, total, slot);
    ir_add(builder, &(ir_op){.code = IR_PREFETCH, .buffer = total->running, .arg_count = 1, .args = &offset});
    update_from_queue(reducer, builder, total, head);
    ir_store(builder, total->queued_slots, head, slot);
    ir_store(builder, total->queued_terms, head, term);
    ir_store(builder, total->queue_head, zero,
             build_with(builder, IR_AND, build_with(builder, IR_ADD, head, 1), QUEUE_LENGTH - 1));
}

void updates_end(const reducer *reducer, ir_builder *builder, const total *total)
{
    if (!total->is_delayed)
        return;
    ir_op *place = build_repeat(builder, "place", ir_int(builder, IR_I32, QUEUE_LENGTH));

    update_from_queue(reducer, builder, total, place);
    build_end_repeat(builder, place);
}
