/* What one lane computes, where C's own operator would differ from the IR's or be undefined. */
#ifndef GPUCL_FALLBACK_LOOPS_LANE_H
#define GPUCL_FALLBACK_LOOPS_LANE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define LANE_FUNCTION static inline __attribute__((always_inline))

#ifndef HAS_FMA
#define HAS_FMA 0
#endif

/* Short names that the loops' macros can paste. */
typedef float f32;
typedef double f64;
typedef int32_t i32;
typedef int64_t i64;
typedef uint32_t u32;
typedef uint64_t u64;

LANE_FUNCTION u32 bits_of_f32(f32 value)
{
    u32 bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

LANE_FUNCTION u64 bits_of_f64(f64 value)
{
    u64 bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

LANE_FUNCTION f32 f32_of_bits(u32 bits)
{
    f32 value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

LANE_FUNCTION f64 f64_of_bits(u64 bits)
{
    f64 value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

LANE_FUNCTION f32 mad_f32(f32 a, f32 b, f32 c)
{
    return HAS_FMA ? fmaf(a, b, c) : a * b + c;
}

LANE_FUNCTION f64 mad_f64(f64 a, f64 b, f64 c)
{
    return HAS_FMA ? fma(a, b, c) : a * b + c;
}

/* The two choices differ only for a NaN or for zeros of both signs, and then their union is the answer. */
LANE_FUNCTION f32 least_f32(f32 a, f32 b)
{
    return f32_of_bits(bits_of_f32(a < b ? a : b) | bits_of_f32(b < a ? b : a));
}

LANE_FUNCTION f64 least_f64(f64 a, f64 b)
{
    return f64_of_bits(bits_of_f64(a < b ? a : b) | bits_of_f64(b < a ? b : a));
}

/* fmod works a bit at a time. A rounded quotient is at most one too high, and a fused rest is exact. */
LANE_FUNCTION f64 remainder_f64(f64 a, f64 b)
{
    if (!HAS_FMA)
        return fmod(a, b);

    f64 quotient = trunc(fabs(a / b));
    if (!(quotient < 0x1p52) || isinf(b))
        return fmod(a, b);

    f64 rest = mad_f64(-quotient, fabs(b), fabs(a));
    return copysign(rest < 0 ? rest + fabs(b) : rest, a);
}

LANE_FUNCTION bool fits_i32(f64 value)
{
    return (value > -0x1p31 - 1) & (value < 0x1p31);
}

LANE_FUNCTION i32 truncate_to_i32(f64 value)
{
    return (i32)(fits_i32(value) ? value : -0x1p31);
}

LANE_FUNCTION i64 wrap_to_i64(f64 value)
{
    if (fabs(value) < 0x1p63)
        return (i64)value;
    u64 size = isfinite(value) ? (u64)fmod(fabs(value), 0x1p64) : 0;
    return (i64)(value < 0 ? -size : size);
}

/* Exact, and unlike an integer division it has a vector instruction. */
LANE_FUNCTION i32 quotient_i32(i32 a, i32 b)
{
    return truncate_to_i32((f64)a / (f64)(b | (b == 0)));
}

LANE_FUNCTION i64 quotient_i64(i64 a, i64 b)
{
    return b == 0 || b == -1 ? (i64)(0 - (u64)a) : a / b;
}

/* Philox4x32-10 (Salmon and others, 2011). Gives the first two words for an even draw and the last two for
 * an odd one, with the earlier word in the high half. */
LANE_FUNCTION u64 philox_pair(u64 seed, u64 cell, u32 block, u32 run, bool is_odd)
{
    u32 key0 = (u32)seed, key1 = (u32)(seed >> 32);
    u32 w0 = (u32)cell, w1 = (u32)(cell >> 32), w2 = block, w3 = run;

#pragma GCC unroll 10
    for (int round = 0; round < 10; round++) {
        u64 first = (u64)w0 * 0xD2511F53U, second = (u64)w2 * 0xCD9E8D57U;

        w0 = (u32)(second >> 32) ^ w1 ^ key0;
        w1 = (u32)second;
        w2 = (u32)(first >> 32) ^ w3 ^ key1;
        w3 = (u32)first;
        key0 += 0x9E3779B9U;
        key1 += 0xBB67AE85U;
    }
    return (u64)(is_odd ? w2 : w0) << 32 | (is_odd ? w3 : w1);
}

LANE_FUNCTION f32 fraction_f32(u64 pair)
{
    return (f32)(i32)(pair >> 40) * 0x1p-24F;
}

/* In two parts, as 64-bit integers have no vector conversion. */
LANE_FUNCTION f64 fraction_f64(u64 pair)
{
    return (f64)(i32)(pair >> 40) * 0x1p-24 + (f64)(i32)(pair >> 11 & 0x1FFFFFFF) * 0x1p-53;
}

#endif
