/* One element of a reduced output, in a form that ranks can combine without knowing which. */
#ifndef GPUCL_BASE_TOTAL_H
#define GPUCL_BASE_TOTAL_H

#include "base/reduction.h"

typedef struct total {
    union {
        double real;
        int64_t whole;
    };
    int32_t reduction; /* REDUCE_NONE until it has a value */
    int32_t is_real;
} total;

static inline total whole_total(reduction kind, int64_t value)
{
    return (total){.whole = value, .reduction = (int32_t)kind};
}

static inline total real_total(reduction kind, double value)
{
    return (total){.real = value, .reduction = (int32_t)kind, .is_real = true};
}

static inline void total_add(total *sum, const total *term)
{
    if (term->reduction == REDUCE_NONE)
        return;
    if (sum->reduction == REDUCE_NONE)
        *sum = *term;
    else if (sum->is_real)
        sum->real = combine_reals((reduction)sum->reduction, sum->real, term->real);
    else
        sum->whole = combine_wholes((reduction)sum->reduction, sum->whole, term->whole);
}

#endif
