/* What the parts of narrowing share. An old IR_WHOLE value's copy has whichever type it was computed in, and
 * each use converts that to the type that it needs. Two liberties are taken: a float may hold -0, and an i64
 * may hold an element of an int64 array that has not been rounded to binary64 yet. */
#ifndef GPUCL_TRANSLATE_OPTIMISE_NARROW_NARROWING_H
#define GPUCL_TRANSLATE_OPTIMISE_NARROW_NARROWING_H

#include "translate/optimise/rewrite.h"

/* An f32 that equals a whole value of smaller magnitude than `limit`, and otherwise is at least that far out
 * on the same side. It is enough for Math.floor(u) + 1 to be checked or clamped without fp64. */
typedef struct estimate {
    ir_op *value;
    double limit;
    int depth;
} estimate;

typedef struct narrowing {
    rewriter rewriter;
    const translation *translation;
    bool has_fp64;
    estimate *estimates; /* by old id; a value that has one may have no copy */
    ir_buffer **buffers; /* for each local one */
} narrowing;

static inline ir_range range_at_use(narrowing *narrowing, ir_op *value)
{
    return facts_range(narrowing->rewriter.facts, value);
}

static inline bool range_is_finite(ir_range range)
{
    return range_magnitude(range) < INFINITY && !range.may_be_nan;
}

static inline ir_type type_of_index(ir_range range)
{
    return range.low >= INT32_MIN && range.high <= INT32_MAX ? IR_I32 : IR_I64;
}

bool is_single_number(double number);
bool holds_range(ir_type type, ir_range range);
bool holds_value(narrowing *narrowing, ir_type type, ir_op *value, bool only_compares);
/* The narrowest type for all of `range`; IR_F64 even if the device lacks it. */
ir_type type_for_range(const narrowing *narrowing, ir_range range);
ir_type type_on_device(const narrowing *narrowing, ir_range range);
/* Of all that passes through the slot of a construct's `result`. */
ir_range range_of_slot(const ir_op *result);
ir_type type_of_slot(const narrowing *narrowing, const ir_op *result);
/* The cheapest type for the operands of `op` from `first` on, and for `result`. `only_compares` if no more is
 * asked of them than their order. */
ir_type type_for_operands(narrowing *narrowing, const ir_op *op, size_t first, ir_range result,
                          bool only_compares);

/* A whole value as `type`, which holds every value that it has here. `range` covers those. */
ir_op *whole_within(narrowing *narrowing, ir_op *value, ir_type type, ir_range range);
ir_op *whole_as(narrowing *narrowing, ir_op *value, ir_type type);

/* An operation that stands for IR_WHOLE's, in the operands' type. */
ir_op *exact_binary(narrowing *narrowing, ir_code code, ir_op *a, ir_op *b);

ir_op *narrow_arithmetic(narrowing *narrowing, ir_op *op);
bool estimate_instead(narrowing *narrowing, ir_op *op);
ir_op *narrow_comparison(narrowing *narrowing, ir_op *op);
/* An IR_CONVERT or IR_TO_INT of a whole value. */
ir_op *convert_whole(narrowing *narrowing, ir_op *op);
ir_op *whole_low_bits(narrowing *narrowing, ir_op *value, int depth);

/* Divisions, remainders and wraps (divide.c). */
ir_op *narrow_division(narrowing *narrowing, ir_op *op);

/* For a device without fp64 (long_whole.c). A `range` is that of the whole value that `copy` stands for. */
bool may_be_special(const narrowing *narrowing, const ir_op *copy, ir_range range);
/* These three take any copy, on any device. */
ir_op *long_is_nan(narrowing *narrowing, ir_op *copy, ir_range range);
ir_op *long_is_finite(narrowing *narrowing, ir_op *copy, ir_range range);
ir_op *convert_copy(narrowing *narrowing, ir_type type, ir_op *copy, ir_range range);
/* The long for `real` if that f32 is infinite or NaN, and else `finite`. */
ir_op *long_or_special(narrowing *narrowing, ir_op *real, ir_op *finite);
void narrow_long_table(narrowing *narrowing, ir_buffer *table);
/* These add SITE_WHOLE checks. */
ir_op *long_from_float(narrowing *narrowing, ir_op *value, ir_range range);
ir_op *long_from_element(narrowing *narrowing, ir_op *element);
ir_op *long_arithmetic(narrowing *narrowing, ir_op *op);

#endif
