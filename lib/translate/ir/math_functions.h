/* The functions of `Math` that a device only approximates. A row gives a function its IR operation, its
 * member of `Math`, its constant folding and its loops in the fallback. The columns are:
 *
 * code       Its ir_code.
 * name       Its name in `Math`. OpenCL C calls the template of that name in emit/math_*.cl, or else the
 *            built-in function of that name.
 * operands   1 or 2.
 * cost       Roughly how many simple operations, such as additions, one call is worth.
 * reference  A C function of doubles that has JavaScript's meaning, from libm or from evaluate.c.
 * loop       LIBM if the fallback calls libm's `name`, or OWN if fallback/loops/table.h defines its loops.
 *
 * The result's range is taken to be any number, unless analysis/ranges/interval.c knows a narrower one. */
#ifndef GPUCL_TRANSLATE_IR_MATH_FUNCTIONS_H
#define GPUCL_TRANSLATE_IR_MATH_FUNCTIONS_H

/* clang-format off */
#define IR_MATH_FUNCTIONS(X)                                                                                 \
    X(IR_ACOS,  acos,  1, 30, acos,           LIBM)                                                          \
    X(IR_ACOSH, acosh, 1, 50, checked_acosh,  OWN)                                                           \
    X(IR_ASIN,  asin,  1, 30, asin,           LIBM)                                                          \
    X(IR_ASINH, asinh, 1, 50, asinh,          LIBM)                                                          \
    X(IR_ATAN,  atan,  1, 25, atan,           LIBM)                                                          \
    X(IR_ATAN2, atan2, 2, 35, atan2,          LIBM)                                                          \
    X(IR_ATANH, atanh, 1, 40, atanh,          LIBM)                                                          \
    X(IR_CBRT,  cbrt,  1, 30, cube_root,      OWN)                                                           \
    X(IR_COS,   cos,   1, 20, cos,            OWN)                                                           \
    X(IR_COSH,  cosh,  1, 25, cosh,           LIBM)                                                          \
    X(IR_ERF,   erf,   1, 30, erf,            LIBM)                                                          \
    X(IR_ERFC,  erfc,  1, 40, erfc,           LIBM)                                                          \
    X(IR_EXP,   exp,   1, 15, exp,            OWN)                                                           \
    X(IR_EXPM1, expm1, 1, 20, expm1,          LIBM)                                                          \
    X(IR_HALF,  f16round, 1, 2, round_to_half, OWN)                                                          \
    X(IR_GAMMA, gamma, 1, 120, tgamma,         OWN)                                                          \
    X(IR_LGAMMA, lgamma, 1, 80, log_gamma,    OWN)                                                           \
    X(IR_HYPOT, hypot, 2, 15, hypot,          LIBM)                                                          \
    X(IR_LOG,   log,   1, 20, log,            OWN)                                                           \
    X(IR_LOG10, log10, 1, 25, log10,          LIBM)                                                          \
    X(IR_LOG1P, log1p, 1, 25, log1p,          LIBM)                                                          \
    X(IR_LOG2,  log2,  1, 20, log2,           LIBM)                                                          \
    X(IR_POW,   pow,   2, 60, javascript_pow, OWN)                                                           \
    X(IR_SIN,   sin,   1, 20, sin,            OWN)                                                           \
    X(IR_SINH,  sinh,  1, 30, sinh,           LIBM)                                                          \
    X(IR_TAN,   tan,   1, 35, tan,            LIBM)                                                          \
    X(IR_TANH,  tanh,  1, 25, tanh,           LIBM)

#define MATH_CONSTANTS(X)                                                                                    \
    X(E, M_E) X(LN10, M_LN10) X(LN2, M_LN2) X(LOG10E, M_LOG10E) X(LOG2E, M_LOG2E) X(PI, M_PI)                \
    X(SQRT1_2, M_SQRT1_2) X(SQRT2, M_SQRT2)
/* clang-format on */

#endif
