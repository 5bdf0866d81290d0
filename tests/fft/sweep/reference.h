/* The plain DFT, in long double. */
#ifndef GPUCL_TESTS_FFT_SWEEP_REFERENCE_H
#define GPUCL_TESTS_FFT_SWEEP_REFERENCE_H

#include <complex.h>

#include "base/arena.h"
#include "translate/request.h"

/* Row-major values, at some of the places along each axis of an array. */
typedef struct reference {
    int rank;
    int64_t lengths[MAX_RANK], counts[MAX_RANK];
    const int64_t *places[MAX_RANK]; /* NULL for all */
    long double complex *values;
} reference;

/* Along a long axis it keeps only some frequencies, so such an axis can be transformed only once. */
reference reference_transform(arena *arena, const reference *input, int axis);

/* The L2 norm of the error over that of the reference. `got` is the whole array, row-major and complex. */
double reference_error(const reference *wanted, const void *got, bool is_double);

#endif
