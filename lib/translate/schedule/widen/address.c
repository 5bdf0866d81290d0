/* Builds an access's offset from its affine form, in one canonical order. Two copies that touch the same
 * element then get the same offset, and so one load: that is how a stencil's overlap is shared. */
#include <stdlib.h>

#include "translate/schedule/build.h"
#include "translate/schedule/widen/widen.h"

enum { MAX_SUMMANDS = 2 * AFFINE_MAX_TERMS };

/* An affine term whose atom belongs to the function being built. */
typedef struct summand {
    affine_term term;
    int atom_alignment;
} summand;

typedef struct summands {
    summand items[MAX_SUMMANDS];
    size_t count;
    int64_t literal;
} summands;

static void add_summand(summands *sum, affine_term term, ir_op *atom, int64_t factor, int atom_alignment)
{
    if (atom && atom->code == IR_CONST) {
        factor *= atom->integer;
        atom = NULL;
    }
    term.atom = atom;
    term.factor *= factor;
    if (!atom && !term.sizes[0]) {
        sum->literal += term.factor;
        return;
    }
    for (size_t i = 0; i < sum->count; i++) {
        affine_term *other = &sum->items[i].term;
        if (other->atom == atom && other->sizes[0] == term.sizes[0] && other->sizes[1] == term.sizes[1]) {
            other->factor += term.factor;
            return;
        }
    }
    sum->items[sum->count++] = (summand){term, atom ? atom_alignment : 1};
}

static int dimension_of(const lattice *lattice, const ir_op *atom)
{
    if (atom->code == IR_THREAD)
        return (int)atom->integer;
    return atom->code == IR_COUNTER && atom->owner == lattice->loop ? DIMENSION_LOOP : -1;
}

static void add_term(const widener *widener, summands *sum, affine_term term, position at)
{
    int d = term.atom ? dimension_of(&widener->lattice, term.atom) : -1;

    if (d >= 0) {
        const dimension *cut = &widener->lattice.dimensions[d];
        add_summand(sum, term, cut->origin, 1, cut->alignment);
        add_summand(sum, term, NULL, dimension_offset(cut, at.copy[d]), 1);
    } else {
        add_summand(sum, term, term.atom ? wide_at(&widener->lattice, widened(widener, term.atom), at) : NULL,
                    1, 1);
    }
}

static int64_t rank_of(const ir_op *op)
{
    return op ? ((int64_t)op->block->loop_depth << 32) + op->id : -1;
}

/* What changes least often comes first, so that partial sums can leave loops. */
static int compare_summands(const void *a, const void *b)
{
    const affine_term *left = &((const summand *)a)->term, *right = &((const summand *)b)->term;
    int64_t order = rank_of(left->atom) - rank_of(right->atom);

    for (size_t i = 0; i < AFFINE_MAX_SIZES && !order; i++)
        order = rank_of(left->sizes[i]) - rank_of(right->sizes[i]);
    return (order > 0) - (order < 0);
}

static ir_op *build_term(ir_builder *builder, const affine_term *term)
{
    ir_op *product = ir_int(builder, IR_I64, term->factor);

    for (size_t i = 0; i < AFFINE_MAX_SIZES && term->sizes[i]; i++)
        product =
            ir_binary(builder, IR_MUL, ir_convert(builder, IR_I64, ir_add(builder, term->sizes[i])), product);
    return term->atom ? ir_binary(builder, IR_MUL, ir_convert(builder, IR_I64, term->atom), product)
                      : product;
}

/* The offset of the first lane. No atom of `access` may have lanes. */
address address_at(const widener *widener, const memory_access *access, position at)
{
    ir_builder *builder = widener->builder;
    const ir_buffer *buffer = access->op->buffer;
    summands sum = {.count = 0};

    for (size_t i = 0; i < access->offset.count; i++)
        add_term(widener, &sum, access->offset.terms[i], at);
    qsort(sum.items, sum.count, sizeof *sum.items, compare_summands);

    address place = {ir_int(builder, IR_I64, 0), sum.literal,
                     power_of_two_within(buffer->alignment / (int64_t)element_size(buffer->element))};
    for (size_t i = 0; i < sum.count; i++) {
        const summand *next = &sum.items[i];
        if (!next->term.factor)
            continue;
        place.base = build_add(builder, place.base, build_term(builder, &next->term));
        place.alignment = common_alignment(place.alignment, affine_coefficient(&next->term) %
                                                                place.alignment * next->atom_alignment);
    }
    return place;
}

ir_op *address_offset(const widener *widener, address place, int64_t further)
{
    return build_with(widener->builder, IR_ADD, place.base, place.literal + further);
}
