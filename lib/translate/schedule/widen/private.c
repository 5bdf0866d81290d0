/* Widens local arrays. Each element becomes a row with a place for every cell of the lattice, so a
 * subscript that the cells share is one vector access. */
#include "translate/schedule/build.h"
#include "translate/schedule/widen/widen.h"

static ir_buffer *widened_array(widener *widener, const ir_buffer *original, int64_t row_length)
{
    for (size_t i = widener->privates.count; i-- > 0;)
        if (widener->privates.items[i].original == original)
            return widener->privates.items[i].widened;

    ir_buffer *array = build_array(widener->builder, IR_SPACE_PRIVATE, original->name, original->type,
                                   original->length * row_length);
    array->element = original->element;
    LIST_PUSH(widener->builder->arena, widener->privates, (private_copy){original, array});
    return array;
}

static ir_op *access_row(ir_builder *builder, ir_buffer *array, ir_op *offset, int lanes, ir_op *stored,
                         ir_op *mask)
{
    if (stored && !mask) {
        ir_store(builder, array, offset, stored);
        return NULL;
    }
    ir_op *old = build_load(builder, array, offset, lanes, IR_ACCESS_PLAIN);
    if (stored)
        ir_store(builder, array, offset, ir_select(builder, mask, stored, old));
    return old;
}

static ir_op *access_lanes(ir_builder *builder, ir_buffer *array, ir_op *offsets, ir_op *stored, ir_op *mask)
{
    offsets = build_add(builder, offsets, build_lane_numbers(builder, offsets->type, offsets->lanes));
    if (stored) {
        store_scattered(builder, array, offsets, stored, mask);
        return NULL;
    }
    return ir_add(
        builder,
        &(ir_op){.code = IR_GATHER, .type = array->type, .buffer = array, .arg_count = 1, .args = &offsets});
}

void widen_private_access(widener *widener, const ir_op *op)
{
    ir_builder *builder = widener->builder;
    const lattice *lattice = &widener->lattice;
    wide result = wide_create(lattice, lattice_along(lattice, op->varies));
    wide index = widened(widener, op->args[0]), stored = {0};
    int lanes = lattice_lanes(lattice, result.along);
    int64_t copies = (int64_t)result.count;
    ir_buffer *array = widened_array(widener, op->buffer, copies * lanes);

    if (widener->live.along & index.along)
        index = wide_select(lattice, wide_fold(lattice, widener->live, IR_OR, index.along), index,
                            wide_uniform(lattice, ir_int(builder, op->args[0]->type, 0)));
    if (op->code == IR_STORE)
        stored = wide_broadcast(lattice, widened(widener, op->args[1]), result.along);

    for (int64_t i = 0; i < copies; i++) {
        position at = lattice_position(lattice, result.along, (size_t)i);
        ir_op *row = build_with(builder, IR_MUL, wide_at(lattice, index, at), copies * lanes);
        ir_op *offset = build_with(builder, IR_ADD, row, i * lanes),
              *value = stored.copies ? stored.copies[i] : NULL;
        ir_op *mask = widener->live.copies ? wide_at(lattice, widener->live, at) : NULL;

        result.copies[i] = offset->lanes > 1 ? access_lanes(builder, array, offset, value, mask)
                                             : access_row(builder, array, offset, lanes, value, mask);
    }
    widener->values[op->id] = result;
}
