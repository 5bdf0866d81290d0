/* The running totals of reduced outputs. A set of them is an array of bytecode.total_count, zeroed at first.
 */
#ifndef GPUCL_FALLBACK_TOTALS_H
#define GPUCL_FALLBACK_TOTALS_H

#include "fallback/bytecode.h"

/* Floats are summed as doubles, and doubles with their rounding error kept beside them. */
typedef struct total {
    union {
        double real;
        int64_t whole;
    };
    union {
        double error;
        bool has_value; /* of a minimum or maximum */
        int64_t order;  /* of a search: one more than the best, or 0 */
    };
} total;

typedef struct strided {
    const char *data;
    ptrdiff_t step; /* in bytes */
} strided;

/* Values are of the output's `term`, and orders i64. With no `live` data, all count. */
typedef struct terms {
    strided slots, values, live, orders;
    bool has_wide_slots;
    ptrdiff_t count;
} terms;

void totals_add_terms(total *set, const bytecode_output *output, const terms *terms);

/* scatter.c: for an output that is direct. The first gives the memory to update, or NULL if there is none. */
void *scatter_begin(const bytecode_output *output, void *array);
void scatter_end(const bytecode_output *output, void *updated, void *array);
void scatter_directly(const bytecode_output *output, const terms *terms, void *array);
/* What an integer scatter's element holds if no cell updates it. */
int64_t scatter_start(const bytecode_output *output);

static inline const void *strided_item(strided row, ptrdiff_t i)
{
    return row.data + i * row.step;
}

static inline int64_t slot_of_term(const terms *terms, ptrdiff_t i)
{
    const void *slot = strided_item(terms->slots, i);

    return terms->has_wide_slots ? *(const int64_t *)slot : *(const int32_t *)slot;
}

static inline bool is_live_term(const terms *terms, ptrdiff_t i)
{
    return !terms->live.data || *(const int32_t *)strided_item(terms->live, i);
}

static inline char *slot_address(const array_layout *layout, void *array, int64_t slot)
{
    int64_t offset = 0;

    for (int axis = layout->rank; axis-- > 1; slot /= layout->shape[axis])
        offset += slot % layout->shape[axis] * layout->strides[axis];
    offset += layout->rank ? slot * layout->strides[0] : 0;
    return (char *)array + offset * (int64_t)element_size(layout->element);
}

/* Merges `set_count` sets, `pitch` totals apart, in order into the first, and writes the output's array. */
void totals_store(total *sets, size_t set_count, size_t pitch, const bytecode_output *output, void *array);

#endif
