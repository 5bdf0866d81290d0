/* Measures how far a kernel's Math is from libm's long double, on special and random values. */
#ifndef GPUCL_TESTS_MATH_SWEEP_H
#define GPUCL_TESTS_MATH_SWEEP_H

#include <gpucl/gpucl.h>

typedef struct math_function {
    const char *formula; /* of a and b */
    double allowed_ulp;  /* OpenCL's bound; 0.5 is correct rounding */
    long double (*unary)(long double);
    long double (*binary)(long double, long double);
} math_function;

extern const math_function math_functions[];
extern const size_t math_function_count;

enum { SWEEP_COUNT = 40009 }; /* a prime, so that some cells are left over from every vector */

typedef struct sweep {
    bool is_double;
    double a[SWEEP_COUNT], b[SWEEP_COUNT], results[SWEEP_COUNT];
} sweep;

void sweep_choose_arguments(sweep *values, bool is_double);

/* Computes the results from `first` on. */
gpucl_status sweep_run(sweep *values, gpucl_context *context, const char *formula, gpucl_math math,
                       int64_t first);

/* The largest error in ulp, and where. A wrong NaN, infinity or sign of zero counts as infinite. */
double sweep_worst_error(const sweep *values, const math_function *function, size_t *place);

#endif
