/* What the parts of narrowing share. An old IR_WHOLE value's copy has whichever type it was computed in, and
 * each use converts that to the type that it needs. Two liberties are taken: a float may hold -0, and an i64
 * may hold an element of an int64 array that has not been rounded to binary64 yet. */
#ifndef GPUCL_NARROWING_H
#define GPUCL_NARROWING_H

#include "translate/passes/rewrite.h"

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

/* The narrowest type for all of `range`; IR_F64 even if the device lacks it. */
ir_type type_for_range(const narrowing *narrowing, ir_range range);
/* The cheapest type for the operands of `op` from `first` on, and for `result`. `only_compares` if no more is
 * asked of them than their order. */
ir_type type_for_operands(narrowing *narrowing, const ir_op *op, size_t first, ir_range result,
                          bool only_compares);

/* A whole value as `type`, which holds every value that it has here. `range` covers those. */
ir_op *whole_within(narrowing *narrowing, ir_op *value, ir_type type, ir_range range);
ir_op *whole_as(narrowing *narrowing, ir_op *value, ir_type type);

/* An operation that stands for IR_WHOLE's, in the operands' type. */
ir_op *exact_binary(narrowing *narrowing, ir_code code, ir_op *a, ir_op *b);

/* Divisions, remainders and wraps (divide.c). */
ir_op *narrow_division(narrowing *narrowing, ir_op *op);

/* For a device without fp64 (long_whole.c). These add SITE_WHOLE checks. */
void require_long(narrowing *narrowing, ir_op *fits, ir_op *value);
ir_op *long_from_float(narrowing *narrowing, ir_op *value);
ir_op *long_arithmetic(narrowing *narrowing, ir_code code, ir_op *a, ir_op *b);
ir_op *long_from_element(narrowing *narrowing, ir_op *element);

#endif
