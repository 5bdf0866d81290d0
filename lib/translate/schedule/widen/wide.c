#include "translate/schedule/widen/wide.h"

#include "translate/analysis/axes.h"
#include "translate/schedule/build.h"

dimension single_dimension(ir_op *origin)
{
    return (dimension){.origin = origin, .alignment = 1, .copies = 1, .run = 1, .lanes = 1};
}

int dimension_offset(const dimension *dimension, int copy)
{
    return dimension->shift + copy / dimension->run * dimension->step +
           copy % dimension->run * dimension->lanes;
}

unsigned lattice_along(const lattice *lattice, uint64_t varies)
{
    unsigned along = 0;

    for (int d = 0; d < DIMENSION_COUNT; d++) {
        uint64_t bit = d < AXIS_COUNT  ? UINT64_C(1) << d
                       : lattice->loop ? varies_with_loop(lattice->loop)
                                       : 0;
        if ((varies & bit) && lattice->dimensions[d].copies * lattice->dimensions[d].lanes > 1)
            along |= 1u << d;
    }
    return along;
}

int lattice_lane_dimension(const lattice *lattice)
{
    for (int d = 0; d < DIMENSION_COUNT; d++)
        if (lattice->dimensions[d].lanes > 1)
            return d;
    return -1;
}

int lattice_lanes(const lattice *lattice, unsigned along)
{
    int d = lattice_lane_dimension(lattice);
    return d >= 0 && (along >> d & 1) ? lattice->dimensions[d].lanes : 1;
}

static size_t copies_along(const lattice *lattice, unsigned along, int d)
{
    return along >> d & 1 ? (size_t)lattice->dimensions[d].copies : 1;
}

size_t lattice_count(const lattice *lattice, unsigned along)
{
    size_t count = 1;

    for (int d = 0; d < DIMENSION_COUNT; d++)
        count *= copies_along(lattice, along, d);
    return count;
}

position lattice_position(const lattice *lattice, unsigned along, size_t index)
{
    position at;

    for (int d = 0; d < DIMENSION_COUNT; d++) {
        at.copy[d] = (int)(index % copies_along(lattice, along, d));
        index /= copies_along(lattice, along, d);
    }
    return at;
}

size_t lattice_index(const lattice *lattice, unsigned along, position at)
{
    size_t index = 0;

    for (int d = DIMENSION_COUNT - 1; d >= 0; d--)
        if (along >> d & 1)
            index = index * copies_along(lattice, along, d) + (size_t)at.copy[d];
    return index;
}

wide lattice_coordinates(const lattice *lattice, int dimension, ir_type type)
{
    ir_builder *builder = lattice->builder;
    const struct dimension *cut = &lattice->dimensions[dimension];
    wide result = wide_create(lattice, (unsigned)(cut->copies * cut->lanes > 1) << dimension);
    ir_op *origin = build_splat(builder, ir_convert(builder, type, cut->origin), cut->lanes);

    for (int c = 0; c < cut->copies; c++) {
        ir_op *offsets[MAX_LANES];
        for (int lane = 0; lane < cut->lanes; lane++)
            offsets[lane] = ir_int(builder, type, dimension_offset(cut, c) + lane);
        result.copies[c] = build_add(builder, origin, build_pack(builder, offsets, cut->lanes));
    }
    return result;
}

wide wide_create(const lattice *lattice, unsigned along)
{
    size_t count = lattice_count(lattice, along);
    return (wide){along, ARENA_ARRAY(lattice->builder->arena, ir_op *, count), count};
}

wide wide_uniform(const lattice *lattice, ir_op *value)
{
    return (wide){0, ARENA_COPY(lattice->builder->arena, ir_op *, &value, 1), 1};
}

ir_op *wide_at(const lattice *lattice, wide value, position at)
{
    return value.copies[lattice_index(lattice, value.along, at)];
}

wide wide_broadcast(const lattice *lattice, wide value, unsigned along)
{
    along |= value.along;
    if (along == value.along)
        return value;
    wide result = wide_create(lattice, along);

    for (size_t i = 0; i < lattice_count(lattice, along); i++)
        result.copies[i] =
            build_splat(lattice->builder, wide_at(lattice, value, lattice_position(lattice, along, i)),
                        lattice_lanes(lattice, along));
    return result;
}

wide wide_apply(const lattice *lattice, const ir_op *model, const wide *operands, size_t count)
{
    ir_builder *builder = lattice->builder;
    unsigned along = 0;

    for (size_t j = 0; j < count; j++)
        along |= operands[j].along;
    wide result = wide_create(lattice, along);
    ir_op copy = *model;
    copy.lanes = lattice_lanes(lattice, along);
    copy.arg_count = count;
    copy.args = ARENA_ARRAY(builder->arena, ir_op *, count);

    for (size_t i = 0; i < lattice_count(lattice, along); i++) {
        position at = lattice_position(lattice, along, i);
        for (size_t j = 0; j < count; j++) {
            ir_op *operand = wide_at(lattice, operands[j], at);
            copy.args[j] =
                copy.code == IR_SELECT && j == 0 ? operand : build_splat(builder, operand, copy.lanes);
        }
        result.copies[i] = ir_add(builder, &copy);
    }
    return result;
}

wide wide_binary(const lattice *lattice, ir_code code, wide a, wide b)
{
    ir_type type = code == IR_LT || code == IR_LE || code == IR_EQ ? IR_BOOL : a.copies[0]->type;
    return wide_apply(lattice, &(ir_op){.code = code, .type = type}, (wide[]){a, b}, 2);
}

wide wide_not(const lattice *lattice, wide a)
{
    return wide_apply(lattice, &(ir_op){.code = IR_NOT, .type = IR_BOOL}, &a, 1);
}

wide wide_select(const lattice *lattice, wide condition, wide if_true, wide if_false)
{
    return wide_apply(lattice, &(ir_op){.code = IR_SELECT, .type = if_true.copies[0]->type},
                      (wide[]){condition, if_true, if_false}, 3);
}

wide wide_fold(const lattice *lattice, wide value, ir_code code, unsigned kept)
{
    unsigned folded = value.along & ~kept;
    if (!folded)
        return value;
    wide result = wide_create(lattice, value.along & kept);
    size_t count = lattice_count(lattice, folded);
    ir_op **parts = ARENA_ARRAY(lattice->builder->arena, ir_op *, count);

    for (size_t i = 0; i < result.count; i++) {
        position outer = lattice_position(lattice, result.along, i);
        for (size_t j = 0; j < count; j++) {
            position at = lattice_position(lattice, folded, j);
            for (int d = 0; d < DIMENSION_COUNT; d++)
                at.copy[d] += outer.copy[d];
            parts[j] = wide_at(lattice, value, at);
        }
        ir_op *total = build_fold(lattice->builder, code, parts, count);
        result.copies[i] =
            lattice_lanes(lattice, folded) > 1 ? build_fold_lanes(lattice->builder, code, total) : total;
    }
    return result;
}

wide mask_and(const lattice *lattice, wide a, wide b)
{
    if (!a.copies || !b.copies)
        return a.copies ? a : b;
    return wide_binary(lattice, IR_AND, a, b);
}

ir_op *mask_any(const lattice *lattice, wide mask)
{
    return wide_fold(lattice, mask, IR_OR, 0).copies[0];
}
