#include "sweep.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#ifdef __MINGW32__
/* MinGW's own are too far out to judge by. */
#include <quadmath.h>

#define FROM_QUAD(name)                                                                                      \
    static long double name##_from_quad(long double x)                                                       \
    {                                                                                                        \
        return (long double)name##q(x);                                                                      \
    }
FROM_QUAD(sin)
FROM_QUAD(cos)
FROM_QUAD(tan)
FROM_QUAD(acosh)
#define sinl sin_from_quad
#define cosl cos_from_quad
#define tanl tan_from_quad
#define acoshl acosh_from_quad
#define powl(x, y) ((long double)powq(x, y))
#endif

static long double js_round(long double x)
{
    return copysignl(x - floorl(x) >= 0.5L ? floorl(x) + 1 : floorl(x), x);
}

static long double js_sign(long double x)
{
    return x > 0 ? 1 : x < 0 ? -1 : x;
}

static long double js_fround(long double x)
{
    return (float)x;
}

static long double js_pow(long double x, long double y)
{
    /* musl's loses the sign of a negative number's odd power, if that underflows. */
    if (x < 0 && isfinite(y) && fabsl(fmodl(y, 2)) == 1)
        return -powl(-x, y);
    return fabsl(x) == 1 && !isfinite(y) ? NAN : powl(x, y);
}

/* musl's gives a number for a large negative argument. */
static long double checked_acosh(long double x)
{
    return x < 1 ? NAN : acoshl(x);
}

static long double js_min(long double a, long double b)
{
    if (isnan(a) || isnan(b))
        return NAN;
    return a < b || (a == b && signbit(a)) ? a : b;
}

static long double js_max(long double a, long double b)
{
    return -js_min(-a, -b);
}

static long double at_most_zero(long double x)
{
    return js_min(x, 0);
}

static long double at_least_zero(long double x)
{
    return js_max(x, 0);
}

static long double js_int32(long double x)
{
    return isfinite(x) ? (int32_t)(uint32_t)(int64_t)fmodl(x, 0x1p32L) : 0;
}

static long double inverse_root(long double x)
{
    return 1 / sqrtl(x);
}

const math_function math_functions[] = {
    {"Math.abs(a)", 0, fabsl, NULL},
    {"Math.acos(a)", 4, acosl, NULL},
    {"Math.acosh(a)", 4, checked_acosh, NULL},
    {"Math.asin(a)", 4, asinl, NULL},
    {"Math.asinh(a)", 4, asinhl, NULL},
    {"Math.atan(a)", 5, atanl, NULL},
    {"Math.atan2(a, b)", 6, NULL, atan2l},
    {"Math.atanh(a)", 5, atanhl, NULL},
    {"Math.cbrt(a)", 2, cbrtl, NULL},
    {"Math.ceil(a)", 0, ceill, NULL},
    {"Math.cos(a)", 4, cosl, NULL},
    {"Math.cosh(a)", 4, coshl, NULL},
    {"Math.exp(a)", 3, expl, NULL},
    {"Math.expm1(a)", 3, expm1l, NULL},
    {"Math.floor(a)", 0, floorl, NULL},
    {"Math.fround(a)", 0, js_fround, NULL},
    {"Math.hypot(a, b)", 4, NULL, hypotl},
    {"Math.log(a)", 3, logl, NULL},
    {"Math.log10(a)", 3, log10l, NULL},
    {"Math.log1p(a)", 2, log1pl, NULL},
    {"Math.log2(a)", 3, log2l, NULL},
    {"Math.max(a, b)", 0, NULL, js_max},
    {"Math.max(a, 0)", 0, at_least_zero, NULL},
    {"Math.min(a, b)", 0, NULL, js_min},
    {"Math.min(a, 0)", 0, at_most_zero, NULL},
    {"Math.pow(a, b)", 16, NULL, js_pow},
    {"Math.round(a)", 0, js_round, NULL},
    {"Math.sign(a)", 0, js_sign, NULL},
    {"Math.sin(a)", 4, sinl, NULL},
    {"Math.sinh(a)", 4, sinhl, NULL},
    {"Math.sqrt(a)", 0.5, sqrtl, NULL},
    {"Math.tan(a)", 5, tanl, NULL},
    {"Math.tanh(a)", 5, tanhl, NULL},
    {"Math.trunc(a)", 0, truncl, NULL},
    {"1 / Math.sqrt(a)", 2, inverse_root, NULL},
    {"a % b", 0, NULL, fmodl},
    {"a | 0", 0, js_int32, NULL},
};
const size_t math_function_count = sizeof math_functions / sizeof *math_functions;

static uint64_t next_bits(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state ^ (*state >> 29);
}

static double uniform(uint64_t *state, double low, double high)
{
    return low + (high - low) * (double)(next_bits(state) >> 11) * 0x1p-53;
}

/* Neighbours are of different kinds, so that huge and tiny values share a vector. */
static void choose_pair(uint64_t *state, size_t kind, bool is_double, double *a, double *b)
{
    double log_max = log(is_double ? DBL_MAX : FLT_MAX) * 1.2;

    *b = uniform(state, -4, 4);
    switch (kind % 7) {
    case 0: *a = uniform(state, -1, 1); break;
    case 1: *a = uniform(state, -20, 20); break;
    case 2: *a = uniform(state, -log_max, log_max); break;
    case 3: *a = floor(uniform(state, 1, 200000)) * acos(0); break;
    case 4:
        *a = floor(uniform(state, -40, 40)) / 2;
        *b = floor(uniform(state, -12, 12));
        break;
    case 5: /* powers that come near to overflow and underflow */
        *a = exp(uniform(state, -1, 1));
        *b = uniform(state, -log_max, log_max) / log(*a);
        break;
    default:
        *a = copysign(exp(uniform(state, -log_max, log_max)), *b);
        *b = exp(uniform(state, -log_max, log_max));
    }
}

static double rounded(const sweep *values, double x)
{
    return values->is_double ? x : (float)x;
}

void sweep_choose_arguments(sweep *values, bool is_double)
{
    const double epsilon = is_double ? DBL_EPSILON : FLT_EPSILON, least = is_double ? DBL_MIN : FLT_MIN;
    const double special[] = {0,        least * epsilon,
                              least,    0.5 - epsilon / 4,
                              0.5,      1 - epsilon / 2,
                              1,        1 + epsilon,
                              1.5,      2,
                              2.5,      3,
                              1000,     1 / epsilon + 1,
                              0x1p31,   0x1p32,
                              0x1p62,   is_double ? DBL_MAX : FLT_MAX,
                              INFINITY, NAN};
    const size_t count = 2 * sizeof special / sizeof *special;
    uint64_t state = 1;

    values->is_double = is_double;
    for (size_t i = 0; i < SWEEP_COUNT; i++) {
        size_t row = i / count, column = i % count;
        double a, b;

        if (row < count) {
            a = copysign(special[column / 2], column % 2 ? -1 : 1);
            b = copysign(special[row / 2], row % 2 ? -1 : 1);
        } else {
            /* Past the middle whole vectors are of one kind, and so take the fast paths. */
            choose_pair(&state, i < SWEEP_COUNT / 2 ? i : i / 64, is_double, &a, &b);
        }
        values->a[i] = rounded(values, a);
        values->b[i] = rounded(values, b);
    }
}

static gpucl_status run_kernel(sweep *values, gpucl_kernel *kernel, int64_t first)
{
    int64_t count = SWEEP_COUNT - first;
    gpucl_array *results = NULL;
    gpucl_status status = gpucl_kernel_set_output(kernel, &count, 1);

    if (status == GPUCL_OK)
        status = gpucl_kernel_run(
            kernel, GPUCL_ARGS(GPUCL_F64(values->a + first, count), GPUCL_F64(values->b + first, count)),
            GPUCL_OUTS(&results));
    if (status == GPUCL_OK)
        status = gpucl_array_read(results, values->results + first, (size_t)count * sizeof(double));
    gpucl_array_release(results);
    return status;
}

gpucl_status sweep_run(sweep *values, gpucl_context *context, const char *formula, gpucl_math math,
                       int64_t first)
{
    char text[200];
    gpucl_kernel *kernel;

    snprintf(text, sizeof text,
             "function (as, bs) { const a = as[this.thread.x], b = bs[this.thread.x]; return %s; }", formula);
    gpucl_status status = gpucl_kernel_create(context, text, "sweep", 1, &kernel);
    if (status != GPUCL_OK)
        return status;
    gpucl_kernel_set_precision(kernel, values->is_double ? GPUCL_PRECISION_DOUBLE : GPUCL_PRECISION_SINGLE);
    gpucl_kernel_set_math(kernel, math);
    gpucl_kernel_set_type(kernel, NULL, GPUCL_FLOAT64);
    status = run_kernel(values, kernel, first);
    gpucl_kernel_release(kernel);
    return status;
}

static double error_in_ulp(const sweep *values, double got, long double exact, bool is_whole)
{
    int digits = values->is_double ? DBL_MANT_DIG : FLT_MANT_DIG;
    int least = values->is_double ? DBL_MIN_EXP : FLT_MIN_EXP, exponent;
    double nearest = values->is_double ? (double)exact : (float)exact;

    if (isnan(nearest))
        return isnan(got) ? 0 : INFINITY;
    if (isinf(nearest) || exact == 0)
        return got == nearest && (is_whole || !signbit(got) == !signbit(nearest)) ? 0 : INFINITY;
    if (isnan(got))
        return INFINITY;
    frexpl(exact, &exponent);
    return (double)ldexpl(fabsl(got - exact), digits - (exponent > least ? exponent : least));
}

double sweep_worst_error(const sweep *values, const math_function *function, size_t *place)
{
    /* A whole number has no negative zero, so either sign will do. */
    bool is_whole = function->unary == floorl || function->unary == ceill || function->unary == truncl ||
                    function->unary == js_round;
    double worst = 0;

    *place = 0;
    for (size_t i = 0; i < SWEEP_COUNT; i++) {
        long double exact =
            function->unary ? function->unary(values->a[i]) : function->binary(values->a[i], values->b[i]);
        double error = error_in_ulp(values, values->results[i], exact, is_whole);

        if (error > worst) {
            worst = error;
            *place = i;
        }
    }
    return worst;
}
