#include "translate/schedule/fold.h"

#include "translate/schedule/build.h"

enum { ROUND_WIDTH = 8 }; /* values merged between two barriers, which cost more than loads */

void fold_tuples(ir_builder *builder, const combiner *combiner, ir_op **tuples, size_t count)
{
    for (; count > 1; count = (count + 1) / 2)
        for (size_t i = 0; i < count / 2; i++)
            combiner_merge(builder, combiner, &tuples[i * combiner->count],
                           &tuples[(i + (count + 1) / 2) * combiner->count]);
}

void fold_tuple_lanes(ir_builder *builder, const combiner *combiner, ir_op **tuple)
{
    ir_op **other = ARENA_ARRAY(builder->arena, ir_op *, combiner->count);
    int lanes = tuple[0]->lanes, picks[MAX_LANES];

    for (int half = lanes / 2; half > 0; half /= 2) {
        for (int lane = 0; lane < lanes; lane++)
            picks[lane] = lane ^ half;
        for (size_t i = 0; i < combiner->count; i++)
            other[i] = build_permutation(builder, &tuple[i], 1, picks);
        combiner_merge(builder, combiner, tuple, other);
    }
    for (size_t i = 0; i < combiner->count; i++)
        tuple[i] = build_lane(builder, tuple[i], 0);
}

static void fold_in_warp(ir_builder *builder, const combiner *combiner, ir_op **tuple, int items)
{
    ir_op **other = ARENA_ARRAY(builder->arena, ir_op *, combiner->count);

    for (int half = items / 2; half > 0; half /= 2) {
        for (size_t i = 0; i < combiner->count; i++)
            other[i] = ir_add(builder, &(ir_op){.code = IR_EXCHANGE,
                                                .type = tuple[i]->type,
                                                .integer = half,
                                                .arg_count = 1,
                                                .args = &tuple[i]});
        combiner_merge(builder, combiner, tuple, other);
    }
}

/* Merges `count` tuples that lie `step` apart in local memory from `first` on. */
static void fold_stored(ir_builder *builder, const combiner *combiner, ir_buffer **trees, ir_op *first,
                        int count, int step, ir_op **out)
{
    ir_op **tuples = ARENA_ARRAY(builder->arena, ir_op *, (size_t)count * combiner->count);

    for (size_t i = 0; i < (size_t)count * combiner->count; i++)
        tuples[i] = ir_load(builder, trees[i % combiner->count],
                            build_with(builder, IR_ADD, first, (int64_t)(i / combiner->count) * step));
    fold_tuples(builder, combiner, tuples, (size_t)count);
    for (size_t i = 0; i < combiner->count; i++)
        out[i] = tuples[i];
}

static void store_tuple(ir_builder *builder, const combiner *combiner, ir_buffer **trees, ir_op *place,
                        ir_op *const *tuple)
{
    for (size_t i = 0; i < combiner->count; i++)
        ir_store(builder, trees[i], place, tuple[i]);
}

void fold_tuple_items(ir_builder *builder, const combiner *combiner, ir_op **tuple, fold_group group)
{
    int warp = target_warp_size(group.device);
    int settled = target_has_warp_exchange(group.device) && group.group_size % warp == 0
                      ? (int)least(group.items, warp)
                      : 1;

    fold_in_warp(builder, combiner, tuple, settled);
    if (settled == group.items)
        return;
    ir_buffer **trees = ARENA_ARRAY(builder->arena, ir_buffer *, combiner->count);
    ir_op *item = ir_leaf(builder, IR_LOCAL_ID, IR_I32, 0),
          *within = build_with(builder, IR_AND, item, group.items - 1);
    int left = group.items;

    for (size_t i = 0; i < combiner->count; i++)
        trees[i] = build_array(builder, IR_SPACE_SHARED, "tree", tuple[i]->type, group.group_size);
    store_tuple(builder, combiner, trees, item, tuple);
    build_effect(builder, IR_BARRIER);
    while (settled == 1 && left > ROUND_WIDTH) {
        left /= ROUND_WIDTH;
        ir_op *when = ir_begin_if(builder, build_with(builder, IR_LT, within, left));
        fold_stored(builder, combiner, trees, item, ROUND_WIDTH, left, tuple);
        store_tuple(builder, combiner, trees, item, tuple);
        build_end_when(builder, when);
        build_effect(builder, IR_BARRIER);
    }
    fold_stored(builder, combiner, trees, ir_binary(builder, IR_SUB, item, within), left / settled, settled,
                tuple);
    if (builder->block->loop_depth > 0)
        build_effect(builder, IR_BARRIER);
}

ir_op *build_fold(ir_builder *builder, ir_code code, ir_op **values, size_t count)
{
    fold_tuples(builder, combiner_of(builder->arena, code, values[0]->type), values, count);
    return values[0];
}

ir_op *build_fold_lanes(ir_builder *builder, ir_code code, ir_op *vector)
{
    if (vector->type == IR_BOOL && code == IR_OR)
        return ir_add(builder,
                      &(ir_op){.code = IR_ANY, .type = IR_BOOL, .lanes = 1, .arg_count = 1, .args = &vector});
    fold_tuple_lanes(builder, combiner_of(builder->arena, code, vector->type), &vector);
    return vector;
}

ir_op *build_group_fold(ir_builder *builder, ir_op *value, ir_code code, fold_group group)
{
    fold_tuple_items(builder, combiner_of(builder->arena, code, value->type), &value, group);
    return value;
}

ir_op *build_identity(ir_builder *builder, ir_code code, ir_type type)
{
    return combiner_identity(builder, combiner_of(builder->arena, code, type), 0);
}
