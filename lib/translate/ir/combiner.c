#include "translate/ir/combiner.h"

ir_code reduction_code(reduction kind)
{
    return kind == REDUCE_SUM ? IR_ADD : kind == REDUCE_MAX ? IR_MAX : kind == REDUCE_ANY ? IR_STORE : IR_MIN;
}

const combiner *combiner_of(arena *arena, ir_code code, ir_type type)
{
    combiner_part part = {type, code, NULL};
    combiner made = {1, ARENA_COPY(arena, combiner_part, &part, 1)};

    return ARENA_COPY(arena, combiner, &made, 1);
}

static ir_op *identity_of(ir_builder *builder, ir_code code, ir_type type)
{
    bool is_float = ir_is_float(type);
    int64_t largest = type == IR_I32 ? INT32_MAX : INT64_MAX;

    switch (code) {
    case IR_MIN: return is_float ? ir_const(builder, type, INFINITY) : ir_int(builder, type, largest);
    case IR_MAX: return is_float ? ir_const(builder, type, -INFINITY) : ir_int(builder, type, -largest - 1);
    case IR_MUL: return ir_int(builder, type, 1);
    case IR_AND: return ir_int(builder, type, type == IR_BOOL ? 1 : -1);
    default: return ir_const(builder, type, -0.0);
    }
}

ir_op *combiner_identity(ir_builder *builder, const combiner *combiner, size_t part)
{
    const combiner_part *it = &combiner->parts[part];

    if (!it->search)
        return identity_of(builder, it->code, it->type);
    if (part == it->search->key)
        return identity_of(builder, it->search->takes_greater ? IR_MAX : IR_MIN, it->type);
    return ir_int(builder, it->type, part == it->search->order ? -1 : 0);
}

ir_op *search_prefers(ir_builder *builder, const search *search, ir_op *a, ir_op *b, bool takes_ties)
{
    return ir_binary(builder, takes_ties ? IR_LE : IR_LT, search->takes_greater ? b : a,
                     search->takes_greater ? a : b);
}

/* A loop keeps the first of equal keys, or with `takes_ties` the last. */
static ir_op *other_wins(ir_builder *builder, const search *search, ir_op *const *into, ir_op *const *other)
{
    ir_op *mine = into[search->order], *theirs = other[search->order];
    ir_op *wins_tie =
        ir_binary(builder, IR_LT, search->takes_ties ? mine : theirs, search->takes_ties ? theirs : mine);
    ir_op *is_tie = ir_binary(builder, IR_EQ, into[search->key], other[search->key]);

    wins_tie = ir_binary(builder, IR_AND, is_tie, wins_tie);
    return ir_binary(builder, IR_OR,
                     search_prefers(builder, search, other[search->key], into[search->key], false), wins_tie);
}

void combiner_merge(ir_builder *builder, const combiner *combiner, ir_op **into, ir_op *const *other)
{
    ir_op **before = ARENA_COPY(builder->arena, ir_op *, into, combiner->count);

    for (size_t i = 0; i < combiner->count; i++) {
        const combiner_part *part = &combiner->parts[i];
        into[i] = part->search ? ir_select(builder, other_wins(builder, part->search, before, other),
                                           other[i], before[i])
                               : ir_binary(builder, part->code, before[i], other[i]);
    }
}
