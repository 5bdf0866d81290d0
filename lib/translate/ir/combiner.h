/* A combiner merges two partial results of a reduction into one, whatever the order. A result is a tuple.
 * Each part either accumulates by itself, or belongs to a search: a key, the values that go with the best
 * key, and the iteration that gave it, which settles ties. */
#ifndef GPUCL_TRANSLATE_IR_COMBINER_H
#define GPUCL_TRANSLATE_IR_COMBINER_H

#include "translate/ir/builder.h"

typedef struct search {
    size_t key, order; /* parts */
    bool takes_greater, takes_ties;
    const ir_op *test; /* in the loop that it was found in: whether this iteration wins */
} search;

typedef struct combiner_part {
    ir_type type;
    ir_code code;         /* what accumulates into it, unless it has a search */
    const search *search; /* or NULL */
} combiner_part;

typedef struct combiner {
    size_t count;
    const combiner_part *parts;
} combiner;

ir_code reduction_code(reduction kind);
/* Of one part. */
const combiner *combiner_of(arena *arena, ir_code code, ir_type type);

/* What leaves any result as it is. */
ir_op *combiner_identity(ir_builder *builder, const combiner *combiner, size_t part);
/* Merges `other` into `into`. Of two equal results, it keeps `into`. All have the same lanes. */
void combiner_merge(ir_builder *builder, const combiner *combiner, ir_op **into, ir_op *const *other);
/* Whether `a` beats `b`, by the key alone. */
ir_op *search_prefers(ir_builder *builder, const search *search, ir_op *a, ir_op *b, bool takes_ties);

#endif
