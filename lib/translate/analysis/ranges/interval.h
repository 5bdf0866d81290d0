/* Arithmetic on ranges: what an operation can give, knowing only what its operands can be. */
#ifndef GPUCL_TRANSLATE_ANALYSIS_RANGES_INTERVAL_H
#define GPUCL_TRANSLATE_ANALYSIS_RANGES_INTERVAL_H

#include <math.h>

#include "translate/ir/ir.h"

/* Up to here, whole numbers are exact in binary64 and in binary32. */
#define EXACT_F64 0x1p53
#define EXACT_F32 0x1p24

/* What the device may do to a real result, and what may be assumed of an integer one. */
typedef struct interval_rules {
    bool divides_roughly, has_native_functions;
    bool overflow_is_unused; /* false if values in code that is not meant to run must be covered too */
} interval_rules;

static inline ir_range range_of_wholes(double low, double high)
{
    return (ir_range){low, high, false, false};
}

static inline double range_magnitude(ir_range range)
{
    return -range.low > range.high ? -range.low : range.high;
}

static inline bool range_is_point(ir_range range)
{
    return range.low == range.high && !range.may_be_nan;
}

static inline bool range_is_within(ir_range range, double low, double high)
{
    return range.low >= low && range.high <= high && !range.may_be_nan;
}

static inline bool range_may_be(ir_range range, double number)
{
    return range.low <= number && number <= range.high;
}

/* Whether every value is a whole number of smaller magnitude than `limit`. */
static inline bool range_is_whole_below(ir_range range, double limit)
{
    return range_magnitude(range) < limit && !range.may_be_nan && !range.may_be_fractional;
}

ir_range range_of_type(ir_type type);
ir_range range_of_element(element_type element);
ir_range range_of_number(double number);

ir_range range_join(ir_range a, ir_range b);
/* No range is empty: if the two share no number, the result keeps the numbers of `a`. */
ir_range range_meet(ir_range a, ir_range b);
bool range_contains(ir_range outer, ir_range inner);

/* In binary64, rounded to nearest. */
ir_range range_add(ir_range a, ir_range b);
ir_range range_negate(ir_range a);
ir_range range_multiply(ir_range a, ir_range b);

/* The range of a calculation, given one for each operand. */
ir_range range_of_calculation(const ir_op *op, const ir_range *operands, const interval_rules *rules);

#endif
