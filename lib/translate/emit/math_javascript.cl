/* JavaScript's edge cases, where OpenCL's built-ins have others. These are templates: see templates.h. */

//: rarely vector
/* Whether the condition holds in some lane. POCL's any() takes the lanes out one by one. */
INLINE bool gpucl_rarely(INT condition)
{
#if !defined(__SPIR__) && __has_builtin(__builtin_reduce_or)
    return __builtin_expect(__builtin_reduce_or(condition) < 0, 0);
#else
    return any(condition);
#endif
}

//: rarely
INLINE bool gpucl_rarely(INT condition)
{
    return __builtin_expect(condition != 0, 0);
}

//: floor cpu fma
/* Any CPU with a fused multiply-add rounds in one instruction, where POCL's built-ins take a dozen. */
INLINE REAL gpucl_floor(REAL x)
{
#if !defined(__SPIR__) && __has_builtin(__builtin_elementwise_floor)
    return __builtin_elementwise_floor(x);
#else
    return floor(x);
#endif
}

//: ceil cpu fma
INLINE REAL gpucl_ceil(REAL x)
{
#if !defined(__SPIR__) && __has_builtin(__builtin_elementwise_ceil)
    return __builtin_elementwise_ceil(x);
#else
    return ceil(x);
#endif
}

//: trunc cpu fma
INLINE REAL gpucl_trunc(REAL x)
{
#if !defined(__SPIR__) && __has_builtin(__builtin_elementwise_trunc)
    return __builtin_elementwise_trunc(x);
#else
    return trunc(x);
#endif
}

//: rint cpu fma
INLINE REAL gpucl_rint(REAL x)
{
#if !defined(__SPIR__) && __has_builtin(__builtin_elementwise_roundeven)
    return __builtin_elementwise_roundeven(x);
#else
    return rint(x);
#endif
}

//: round
INLINE REAL gpucl_round(REAL x)
{
    REAL below = gpucl_floor(x);
    return copysign(x - below >= 0.5f ? below + 1 : below, x);
}

//: sign
INLINE REAL gpucl_sign(REAL x)
{
    return fabs(x) > 0 ? copysign((REAL)1, x) : x;
}

//: min ptx f32 vector
INLINE REAL gpucl_min(REAL a, REAL b)
{
    return EACH(gpucl_min(a.LANE, b.LANE));
}

//: min ptx f32
INLINE float gpucl_min(float a, float b)
{
    float least;
    asm("min.NaN.f32 %0, %1, %2;" : "=f"(least) : "f"(a), "f"(b));
    return least;
}

//: min gpu fast
INLINE REAL gpucl_min(REAL a, REAL b)
{
    return fmin(a, b);
}

//: min fast
INLINE REAL gpucl_min(REAL a, REAL b)
{
    return a < b ? a : b;
}

//: min
/* The two choices differ only for NaN and for zeros, where a union of bits gives NaN and -0. */
INLINE REAL gpucl_min(REAL a, REAL b)
{
    return as_REAL(as_INT(a < b ? a : b) | as_INT(b < a ? b : a));
}

//: max ptx f32 vector
INLINE REAL gpucl_max(REAL a, REAL b)
{
    return EACH(gpucl_max(a.LANE, b.LANE));
}

//: max ptx f32
INLINE float gpucl_max(float a, float b)
{
    float greatest;
    asm("max.NaN.f32 %0, %1, %2;" : "=f"(greatest) : "f"(a), "f"(b));
    return greatest;
}

//: max gpu fast
INLINE REAL gpucl_max(REAL a, REAL b)
{
    return fmax(a, b);
}

//: max fast
INLINE REAL gpucl_max(REAL a, REAL b)
{
    return a > b ? a : b;
}

//: max
/* The two choices differ only for NaN and for zeros. A union of bits gives NaN; the sign needs both. */
INLINE REAL gpucl_max(REAL a, REAL b)
{
    UINT one = as_UINT(a > b ? a : b), other = as_UINT(b > a ? b : a);
    return as_REAL((one | other) ^ ((one ^ other) & PICK(1u << 31, 1ul << 63)));
}

//: min_constant ptx f32
INLINE REAL gpucl_min_constant(REAL x, REAL limit)
{
    return gpucl_min(x, limit);
}

//: min_constant
INLINE REAL gpucl_min_constant(REAL x, REAL limit)
{
    return limit < x ? limit : x;
}

//: max_constant ptx f32
INLINE REAL gpucl_max_constant(REAL x, REAL limit)
{
    return gpucl_max(x, limit);
}

//: max_constant
INLINE REAL gpucl_max_constant(REAL x, REAL limit)
{
    return x <= limit ? limit : x;
}

//: fmod cpu fma
/* The quotient is right or one too large, and either way the fused remainder is exact. */
INLINE REAL gpucl_fmod(REAL a, REAL b)
{
    REAL dividend = fabs(a), divisor = fabs(b), quotient = gpucl_trunc(dividend / divisor);
    REAL rest = fma(-quotient, divisor, dividend);
    if (gpucl_rarely((quotient >= PICK(0x1p23f, 0x1p52)) | (divisor == INFINITY)))
        return gpucl_slow_binary<fmod>(a, b);
    return copysign(rest < 0 ? rest + divisor : rest, a);
}

//: to_int32
INLINE int_N gpucl_to_int32(REAL x)
{
    REAL whole = gpucl_trunc(x), rest = whole - gpucl_rint(whole * 0x1p-32f) * 0x1p32f;
    return convert_int_N(rest < 0x1p31f ? rest : rest == rest ? -rest : (REAL)0);
}

//: to_int64
INLINE long_N gpucl_to_int64(REAL x)
{
    REAL rest = x - gpucl_rint(x * 0x1p-64f) * 0x1p64f;
    return convert_long_N(rest < 0x1p63f ? rest : rest == rest ? -rest : (REAL)0);
}

//: rsqrt_normal ptx f32 vector
INLINE REAL gpucl_rsqrt_normal(REAL x)
{
    return EACH(gpucl_rsqrt_normal(x.LANE));
}

//: rsqrt_normal ptx f32
/* The bare instruction, which takes a subnormal number for 0. */
INLINE float gpucl_rsqrt_normal(float x)
{
    float root;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
    return root;
}

//: rsqrt_normal
INLINE REAL gpucl_rsqrt_normal(REAL x)
{
    return gpucl_rsqrt(x);
}

//: rsqrt ptx f32 fast
INLINE REAL gpucl_rsqrt(REAL x)
{
    return gpucl_rsqrt_normal(x);
}

//: rsqrt cpu
INLINE REAL gpucl_rsqrt(REAL x)
{
    return 1 / sqrt(x);
}

//: f16round
INLINE REAL gpucl_f16round(REAL x)
{
    const ushort_N bits = gpucl_to_half(x);
    return convert_REAL(vload_half_N(0, (const half *)&bits));
}
