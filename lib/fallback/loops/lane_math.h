/* exp, log, sin and cos without a branch or a table, so that they vectorise. Each reduces its argument to a
 * short interval and sums a Taylor series there. They are within OpenCL's bounds: 3 ulp, 3, 4 and 4. */
#ifndef GPUCL_FALLBACK_LOOPS_LANE_MATH_H
#define GPUCL_FALLBACK_LOOPS_LANE_MATH_H

#include "fallback/loops/lane.h"

/* Adding one of these rounds a small number to a whole one, and leaves that in the sum's low bits. */
#define ROUNDER_F32 0x1.8p23F
#define ROUNDER_F64 0x1.8p52

/* Constants in parts whose products with a small whole number are exact, but for the last. */
#define LN2_F32_HIGH 0x1.62e4p-1F
#define LN2_F32_LOW 0x1.7f7d1cp-20F
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW 0x1.a39ef35793c76p-33
#define HALF_PI_1 0x1.921fb544p+0
#define HALF_PI_2 0x1.0b4611a6p-34
#define HALF_PI_3 0x1.3198a2ep-69
#define HALF_PI_4 0x1.b839a252049c1p-104

/* Beyond this those products are not exact, and libm must take over. */
#define MAX_SHORT_ANGLE 1000000

/* clang-format off */
static const f64 exp_series[] = {1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320,
                                 1. / 362880, 1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800};
/* In x * x: (2 atanh(x) - 2 x) / x^3, (sin(x) - x) / x^3, and cos(x). */
static const f64 atanh_series[] = {2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19,
                                   2. / 21};
static const f64 sin_series[] = {-1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800, 1. / 6227020800,
                                 -1. / 1307674368000, 1. / 355687428096000};
static const f64 cos_series[] = {1, -1. / 2, 1. / 24, -1. / 720, 1. / 40320, -1. / 3628800, 1. / 479001600,
                                 -1. / 87178291200, 1. / 20922789888000};
/* clang-format on */

LANE_FUNCTION f32 series_f32(const f64 *terms, int count, f32 x)
{
    f32 sum = (f32)terms[count - 1];
#pragma GCC unroll 16
    for (int i = count - 2; i >= 0; i--)
        sum = mad_f32(sum, x, (f32)terms[i]);
    return sum;
}

LANE_FUNCTION f64 series_f64(const f64 *terms, int count, f64 x)
{
    f64 sum = terms[count - 1];
#pragma GCC unroll 16
    for (int i = count - 2; i >= 0; i--)
        sum = mad_f64(sum, x, terms[i]);
    return sum;
}

/* The power of two is applied in halves, so that overflow and subnormal results come out by themselves. */
LANE_FUNCTION f32 lane_exp_f32(f32 x)
{
    x = x < -104 ? -104 : x;
    x = x > 89 ? 89 : x;
    f32 rounded = mad_f32(x, (f32)M_LOG2E, ROUNDER_F32), k = rounded - ROUNDER_F32;
    f32 rest = mad_f32(k, -LN2_F32_LOW, mad_f32(k, -LN2_F32_HIGH, x));
    u32 biased = bits_of_f32(rounded) + 2 * 127, half = biased >> 1;

    return series_f32(exp_series, 8, rest) * f32_of_bits(half << 23) * f32_of_bits((biased - half) << 23);
}

LANE_FUNCTION f64 lane_exp_f64(f64 x)
{
    x = x < -746 ? -746 : x;
    x = x > 710 ? 710 : x;
    f64 rounded = mad_f64(x, M_LOG2E, ROUNDER_F64), k = rounded - ROUNDER_F64;
    f64 rest = mad_f64(k, -LN2_LOW, mad_f64(k, -LN2_HIGH, x));
    u64 biased = bits_of_f64(rounded) + 2 * UINT64_C(1023), half = biased >> 1;

    return series_f64(exp_series, 14, rest) * f64_of_bits(half << 52) * f64_of_bits((biased - half) << 52);
}

/* x = 2^k (1 + f) with 1 + f within a factor sqrt(2) of 1, and log(1 + f) = 2 atanh(s) for s = f / (2 + f).
 * As 2 s = f - s f, the leading term is exact. */
LANE_FUNCTION f32 lane_log_f32(f32 x)
{
    u32 root_half = bits_of_f32((f32)M_SQRT1_2);
    u32 bits = bits_of_f32(x < 0x1p-126F ? x * 0x1p23F : x) + (bits_of_f32(1) - root_half);
    f32 k = (f32)(i32)(bits >> 23) - (x < 0x1p-126F ? 127.F + 23 : 127.F);
    f32 f = f32_of_bits((bits & 0x7FFFFF) + root_half) - 1, s = f / (2 + f);
    f32 near_one = mad_f32(s, mad_f32(s * s, series_f32(atanh_series, 4, s * s), -f), f);
    f32 result = mad_f32(k, LN2_F32_HIGH, mad_f32(k, LN2_F32_LOW, near_one));

    result = x < INFINITY ? result : x;
    result = x < 0 ? NAN : result;
    return x == 0 ? -INFINITY : result;
}

LANE_FUNCTION f64 lane_log_f64(f64 x)
{
    u64 root_half = bits_of_f64(M_SQRT1_2);
    u64 bits = bits_of_f64(x < 0x1p-1022 ? x * 0x1p52 : x) + (bits_of_f64(1) - root_half);
    f64 exponent = f64_of_bits(bits >> 52 | bits_of_f64(ROUNDER_F64)) - ROUNDER_F64;
    f64 k = exponent - (x < 0x1p-1022 ? 1023. + 52 : 1023.);
    f64 f = f64_of_bits((bits & 0xFFFFFFFFFFFFF) + root_half) - 1, s = f / (2 + f);
    f64 near_one = mad_f64(s, mad_f64(s * s, series_f64(atanh_series, 10, s * s), -f), f);
    f64 result = mad_f64(k, LN2_HIGH, mad_f64(k, LN2_LOW, near_one));

    result = x < (f64)INFINITY ? result : x;
    result = x < 0 ? (f64)NAN : result;
    return x == 0 ? -(f64)INFINITY : result;
}

/* sin(x + quarters * pi / 2), for x up to MAX_SHORT_ANGLE. */
LANE_FUNCTION f32 lane_sine_f32(f32 x, u32 quarters)
{
    f32 rounded = mad_f32(x, (f32)M_2_PI, ROUNDER_F32);
    f64 k = (f64)(rounded - ROUNDER_F32);
    f32 rest = (f32)mad_f64(k, -(HALF_PI_2 + HALF_PI_3), mad_f64(k, -HALF_PI_1, (f64)x));
    f32 square = rest * rest, cosine = series_f32(cos_series, 6, square);
    f32 sine = copysignf(mad_f32(rest * square, series_f32(sin_series, 4, square), rest), rest);
    u32 quadrant = bits_of_f32(rounded) + quarters;

    return f32_of_bits(bits_of_f32(quadrant & 1 ? cosine : sine) ^ (quadrant & 2) << 30);
}

LANE_FUNCTION f64 lane_sine_f64(f64 x, u64 quarters)
{
    f64 rounded = mad_f64(x, M_2_PI, ROUNDER_F64), k = rounded - ROUNDER_F64;
    f64 rest = mad_f64(k, -HALF_PI_2, mad_f64(k, -HALF_PI_1, x));
    rest = mad_f64(k, -HALF_PI_4, mad_f64(k, -HALF_PI_3, rest));
    f64 square = rest * rest, cosine = series_f64(cos_series, 9, square);
    f64 sine = copysign(mad_f64(rest * square, series_f64(sin_series, 8, square), rest), rest);
    u64 quadrant = bits_of_f64(rounded) + quarters;

    return f64_of_bits(bits_of_f64(quadrant & 1 ? cosine : sine) ^ (quadrant & 2) << 62);
}

#endif
