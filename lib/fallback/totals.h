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
    };
} total;

typedef struct strided {
    const char *data;
    ptrdiff_t step; /* in bytes */
} strided;

/* Values are f32, f64, or i64 for any other output. With no `live` data, all count. */
typedef struct terms {
    strided slots, values, live;
    bool has_wide_slots;
    ptrdiff_t count;
} terms;

void totals_add(total *set, const bytecode_output *output, const terms *terms);

/* Merges `set_count` sets, `pitch` totals apart, in order into the first, and writes the output's array. */
void totals_store(total *sets, size_t set_count, size_t pitch, const bytecode_output *output, void *array);

#endif
