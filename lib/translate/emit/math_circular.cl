/* Sines, cosines, tangents and angles for CPUs. These are templates: see templates.h.
 *
 * POCL's are slow, and its vector ones go wrong in small lanes beside a huge one. Each polynomial is a
 * minimax fit in z = r^2 over the reduced range. */

//: sin_series f32
INLINE REAL gpucl_sin_series(REAL r)
{
    REAL z = r * r;
    return fma(r * z, fma(z, fma(z, -0.00019506022f, 0.008332098f), -0.16666654f), r);
}

//: sin_series
INLINE REAL gpucl_sin_series(REAL r)
{
    REAL z = r * r, square = z * z;
    REAL sum = fma(z, 1.5896754387072552e-10, -2.5050757883871925e-08);
    sum = fma(square, sum, fma(z, 2.755731369432979e-06, -0.00019841269829829812));
    sum = fma(square, sum, fma(z, 0.008333333333322469, -0.16666666666666632));
    return fma(r * z, sum, r);
}

//: cos_series f32
INLINE REAL gpucl_cos_series(REAL r)
{
    REAL z = r * r, sum = fma(z, fma(z, 2.4428839e-05f, -0.0013887292f), 0.041666646f);
    return fma(z, fma(z, sum, -0.5f), 1.0f);
}

//: cos_series
INLINE REAL gpucl_cos_series(REAL r)
{
    REAL z = r * r, square = z * z;
    REAL sum = fma(z, -1.135987417342139e-11, 2.087572834142258e-09);
    sum = fma(square, sum, fma(z, -2.755731439584299e-07, 2.4801587289659844e-05));
    sum = fma(square, sum, fma(z, -0.0013888888888874465, 0.0416666666666666));
    return fma(z, fma(z, sum, -0.5), 1.0);
}

//: circle_reduce
/* Gives |x| - n pi / 2 for the nearest n, whose low bits are those of `quarters`. */
INLINE REAL gpucl_circle_reduce(REAL x, UINT *quarters)
{
    const REAL shift = PICK(0x1.8p23f, 0x1.8p52);
    REAL shifted = fma(fabs(x), PICK(0.63661975f, 0.6366197723675814), shift), n = shifted - shift;
    REAL r = fma(n, PICK(-1.5707964f, -1.5707963267948966), fabs(x));
    *quarters = as_UINT(shifted);
    r = fma(n, PICK(4.371139e-08f, -6.123233995736766e-17), r);
    return fma(n, PICK(1.7151245e-15f, 1.4973849048591698e-33), r);
}

//: is_huge_angle
/* Whether three words of pi are too few to reduce x. */
INLINE INT gpucl_is_huge_angle(REAL x)
{
    return fabs(x) > PICK(0x1p18f, 0x1p40);
}

//: flip_sign
/* Negates x where the top bit of `flip` is set. */
INLINE REAL gpucl_flip_sign(REAL x, UINT flip)
{
    return as_REAL(as_UINT(x) ^ (flip & PICK(1u << 31, 1ul << 63)));
}

//: sin cpu fma
INLINE REAL gpucl_sin(REAL x)
{
    UINT quarters;
    REAL r = gpucl_circle_reduce(x, &quarters), sine = gpucl_sin_series(r), cosine = gpucl_cos_series(r);
    UINT flip = (quarters << PICK(30, 62)) ^ as_UINT(x);
    REAL result = gpucl_flip_sign((quarters & 1) == 0 ? sine : cosine, flip);
    if (gpucl_rarely(gpucl_is_huge_angle(x)))
        result = gpucl_is_huge_angle(x) ? gpucl_slow_unary<sin>(x) : result;
    return result;
}

//: sin gpu f32 fast
INLINE REAL gpucl_sin(REAL x)
{
    return native_sin(x);
}

//: cos cpu fma
INLINE REAL gpucl_cos(REAL x)
{
    UINT quarters;
    REAL r = gpucl_circle_reduce(x, &quarters), sine = gpucl_sin_series(r), cosine = gpucl_cos_series(r);
    REAL result = gpucl_flip_sign((quarters & 1) == 0 ? cosine : sine, (quarters + 1) << PICK(30, 62));
    if (gpucl_rarely(gpucl_is_huge_angle(x)))
        result = gpucl_is_huge_angle(x) ? gpucl_slow_unary<cos>(x) : result;
    return result;
}

//: cos gpu f32 fast
INLINE REAL gpucl_cos(REAL x)
{
    return native_cos(x);
}

//: tan cpu fma
INLINE REAL gpucl_tan(REAL x)
{
    UINT quarters;
    REAL r = gpucl_circle_reduce(x, &quarters), sine = gpucl_sin_series(r), cosine = gpucl_cos_series(r);
    INT is_even = (quarters & 1) == 0;
    REAL result = gpucl_flip_sign((is_even ? sine : cosine) / (is_even ? cosine : -sine), as_UINT(x));
    if (gpucl_rarely(gpucl_is_huge_angle(x)))
        result = gpucl_is_huge_angle(x) ? gpucl_slow_unary<tan>(x) : result;
    return result;
}

//: atan_series f32
INLINE REAL gpucl_atan_series(REAL r)
{
    REAL z = r * r, sum = fma(z, fma(z, 0.08057797f, -0.13879038f), 0.19977845f);
    return fma(r * z, fma(z, sum, -0.33332953f), r);
}

//: atan_series
INLINE REAL gpucl_atan_series(REAL r)
{
    REAL z = r * r, square = z * z;
    REAL sum = fma(square, -0.017915002706668216, fma(z, 0.038071757841404645, -0.05039590488363346));
    sum = fma(square, sum, fma(z, 0.05847953067452692, -0.06663112813366051));
    sum = fma(square, sum, fma(z, 0.07692060980415284, -0.0909089780004623));
    sum = fma(square, sum, fma(z, 0.11111110784888704, -0.14285714280223802));
    sum = fma(square, sum, fma(z, 0.19999999999953838, -0.333333333333332));
    return fma(r * z, sum, r);
}

//: atan2 cpu fma
/* The nearest eighth of a turn, and the angle from there. */
INLINE REAL gpucl_atan2(REAL y, REAL x)
{
    INT is_steep = fabs(y) > fabs(x), is_behind = as_INT(x) < 0;
    REAL near = is_steep ? fabs(x) : fabs(y), far = is_steep ? fabs(y) : fabs(x);
    INT is_diagonal = near > far * 0.41421357f;
    REAL rest = gpucl_atan_series((is_diagonal ? near - far : near) / (is_diagonal ? near + far : far));
    REAL eighths = is_diagonal ? (REAL)1 : is_steep ? (REAL)2 : (REAL)0;
    eighths = is_behind ? 4 - eighths : eighths;
    rest = fma(eighths, PICK(-2.1855694e-08f, 3.061616997868383e-17), is_steep != is_behind ? -rest : rest);
    REAL result = fma(eighths, PICK(0.7853982f, 0.7853981633974483), rest);
    INT is_extreme = near + far > PICK(FLT_MAX, DBL_MAX);
    result = copysign(near + far == 0 ? eighths * PICK(0.7853982f, 0.7853981633974483) : result, y);
    if (gpucl_rarely(is_extreme))
        result = is_extreme ? gpucl_slow_binary<atan2>(y, x) : result;
    return result;
}

//: atan cpu fma
INLINE REAL gpucl_atan(REAL x)
{
    return gpucl_atan2(x, (REAL)1);
}

//: hypot cpu fma
INLINE REAL gpucl_hypot(REAL a, REAL b)
{
    REAL sum = fma(a, a, b * b), result = sqrt(sum);
    INT is_extreme = !(sum < INFINITY) | ((sum < PICK(0x1p-100f, 0x1p-960)) & (fabs(a) + fabs(b) > 0));
    if (gpucl_rarely(is_extreme))
        result = is_extreme ? gpucl_slow_binary<hypot>(a, b) : result;
    return result;
}
