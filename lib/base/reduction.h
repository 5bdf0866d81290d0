/* How two totals of a reduced output combine on the host. Generated code follows ir/combiner.h to the same
 * ends. */
#ifndef GPUCL_BASE_REDUCTION_H
#define GPUCL_BASE_REDUCTION_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* In the order of gpucl_reduction. The last is a scatter's plain store, in which any one value wins. */
typedef enum reduction {
    REDUCE_NONE,
    REDUCE_SUM,
    REDUCE_MIN,
    REDUCE_MAX,
    REDUCE_ARGMIN,
    REDUCE_ARGMAX,
    REDUCE_ANY
} reduction;

static inline bool is_search(reduction kind)
{
    return kind == REDUCE_ARGMIN || kind == REDUCE_ARGMAX;
}

/* The total of no cells. */
static inline double reduction_identity(reduction kind)
{
    return kind == REDUCE_MIN ? HUGE_VAL : kind == REDUCE_MAX ? -HUGE_VAL : 0;
}

/* As in JavaScript, NaN wins, and -0 is less than 0. */
static inline double combine_reals(reduction kind, double a, double b)
{
    if (kind == REDUCE_SUM || isnan(a) || isnan(b))
        return a + b;
    bool a_is_less = a < b || (a == b && signbit(a));
    return a_is_less == (kind == REDUCE_MIN) ? a : b;
}

/* A sum wraps. */
static inline int64_t combine_wholes(reduction kind, int64_t a, int64_t b)
{
    if (kind == REDUCE_SUM)
        return (int64_t)((uint64_t)a + (uint64_t)b);
    return (a < b) == (kind == REDUCE_MIN) ? a : b;
}

#endif
