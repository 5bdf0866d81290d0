/* One element of a reduced output, in a form that ranks can combine without knowing which. */
#ifndef GPUCL_BASE_TOTAL_H
#define GPUCL_BASE_TOTAL_H

#include "base/reduction.h"

typedef struct total {
    union {
        double real;
        int64_t whole;
    };
    int64_t order;     /* of a search, in which the least value wins, and of equal ones the least order */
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

static inline bool total_precedes(const total *a, const total *b)
{
    if (a->is_real ? a->real == b->real : a->whole == b->whole)
        return a->order < b->order;
    return a->is_real ? a->real < b->real : a->whole < b->whole;
}

static inline void total_add(total *sum, const total *term)
{
    if (term->reduction == REDUCE_NONE)
        return;
    if (sum->reduction == REDUCE_NONE)
        *sum = *term;
    else if (is_search((reduction)sum->reduction))
        *sum = total_precedes(term, sum) ? *term : *sum;
    else if (sum->is_real)
        sum->real = combine_reals((reduction)sum->reduction, sum->real, term->real);
    else
        sum->whole = combine_wholes((reduction)sum->reduction, sum->whole, term->whole);
}

#endif
