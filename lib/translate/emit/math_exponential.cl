/* Exponentials, logarithms and powers for CPUs, whose built-ins are slow. These are templates: see templates.h.
 *
 * Every polynomial is a minimax fit, weighted for the relative error of the final result. Adding
 * 1.5 * 2^23 (2^52 in double) rounds a number to a whole one, and leaves that in the sum's low bits. */

//: exp_series f32
/* (e^r - 1 - r) / r^2 for |r| <= ln(2) / 2. */
INLINE REAL gpucl_exp_series(REAL r)
{
    REAL sum = fma(r, 0.0013823534f, 0.008368818f);
    sum = fma(r, sum, 0.041668236f);
    sum = fma(r, sum, 0.1666652f);
    return fma(r, sum, 0.49999994f);
}

//: exp_series
/* (e^r - 1 - r) / r^2 for |r| <= ln(2) / 2. */
INLINE REAL gpucl_exp_series(REAL r)
{
    REAL square = r * r;
    REAL sum = fma(r, 2.5006737168600425e-08, 2.7630508170117616e-07);
    sum = fma(square, sum, fma(r, 2.7557565405182527e-06, 2.4801492331376858e-05));
    sum = fma(square, sum, fma(r, 0.00019841269530021576, 0.0013888888944427159));
    sum = fma(square, sum, fma(r, 0.008333333333483576, 0.04166666666652678));
    return fma(square, sum, fma(r, 0.1666666666666643, 0.5000000000000011));
}

//: exp_clamp
/* Past these limits e^x is 0 or infinite. NaN stays. */
INLINE REAL gpucl_exp_clamp(REAL x)
{
    const REAL low = PICK(-105.0f, -747.0), high = PICK(90.0f, 711.0);
    x = low > x ? low : x;
    return high < x ? high : x;
}

//: exp_reduce
/* Gives x - n ln(2) for the nearest n. The low bits of `power` are n plus twice the exponent's bias. */
INLINE REAL gpucl_exp_reduce(REAL x, REAL *power)
{
    const REAL shift = PICK(0x1.8p23f + 254, 0x1.8p52 + 2046);
    *power = fma(x, PICK(1.442695f, 1.4426950408889634), shift);
    REAL n = *power - shift;
    REAL r = fma(n, PICK(-0.6931472f, -0.6931471805599453), x);
    return fma(n, PICK(1.9046542e-09f, -2.3190468138462996e-17), r);
}

//: exp_scale
/* x * 2^n, in two factors so that it overflows and underflows as it should. */
INLINE REAL gpucl_exp_scale(REAL x, REAL power)
{
    UINT first = as_UINT(power) >> 1, second = as_UINT(power) - first;
    return x * as_REAL(first << PICK(23, 52)) * as_REAL(second << PICK(23, 52));
}

//: exp cpu fma
INLINE REAL gpucl_exp(REAL x)
{
    REAL power, r = gpucl_exp_reduce(gpucl_exp_clamp(x), &power);
    return gpucl_exp_scale(fma(r, fma(r, gpucl_exp_series(r), (REAL)1), (REAL)1), power);
}

//: exp gpu f32 fast
INLINE REAL gpucl_exp(REAL x)
{
    return native_exp(x);
}

//: is_huge_power
/* Whether e^x is near to overflow. */
INLINE INT gpucl_is_huge_power(REAL x)
{
    return x > PICK(88, 709);
}

//: growth
/* e^x - 1 for an x that is not huge. */
INLINE REAL gpucl_growth(REAL x)
{
    REAL power, r = gpucl_exp_reduce(x, &power), scale = gpucl_exp_scale((REAL)1, power);
    return fma(scale, fma(r * r, gpucl_exp_series(r), r), scale - 1);
}

//: expm1 cpu fma
INLINE REAL gpucl_expm1(REAL x)
{
    REAL result = copysign(gpucl_growth(-50 > x ? (REAL)(-50) : x), x);
    if (gpucl_rarely(gpucl_is_huge_power(x)))
        result = gpucl_is_huge_power(x) ? gpucl_slow_unary<expm1>(x) : result;
    return result;
}

//: sinh cpu fma
INLINE REAL gpucl_sinh(REAL x)
{
    REAL growth = gpucl_growth(fabs(x)), result = copysign(0.5f * (growth + growth / (growth + 1)), x);
    if (gpucl_rarely(gpucl_is_huge_power(fabs(x))))
        result = gpucl_is_huge_power(fabs(x)) ? gpucl_slow_unary<sinh>(x) : result;
    return result;
}

//: cosh cpu fma
INLINE REAL gpucl_cosh(REAL x)
{
    REAL power = gpucl_exp(fabs(x)), result = 0.5f * (power + 1 / power);
    if (gpucl_rarely(gpucl_is_huge_power(fabs(x))))
        result = gpucl_is_huge_power(fabs(x)) ? gpucl_slow_unary<cosh>(x) : result;
    return result;
}

//: tanh cpu fma
INLINE REAL gpucl_tanh(REAL x)
{
    REAL size = fabs(x), growth = gpucl_growth(2 * (20 < size ? (REAL)20 : size));
    return copysign(growth / (growth + 2), x);
}

//: log_reduce
/* Gives f such that x = 2^n (1 + f), with 1 + f from sqrt(1/2) to sqrt(2), for a positive normal x. */
INLINE REAL gpucl_log_reduce(REAL x, REAL *n)
{
    const UINT root_half = PICK(0x3f3504f3u, 0x3fe6a09e667f3bcdul), one = as_UINT((REAL)1);
    const REAL shift = PICK(0x1p23f, 0x1p52);
    UINT bits = as_UINT(x) + (one - root_half);
    *n = as_REAL(bits >> PICK(23, 52) | as_UINT(shift)) - (shift + PICK(127, 1023));
    return as_REAL((bits & PICK(0x7fffffu, 0xffffffffffffful)) + root_half) - 1;
}

//: log_reduce_any
/* The same for a subnormal x too. */
INLINE REAL gpucl_log_reduce_any(REAL x, REAL *n)
{
    INT is_subnormal = x < PICK(FLT_MIN, DBL_MIN);
    REAL f = gpucl_log_reduce(is_subnormal ? x * 0x1p52f : x, n);
    *n -= is_subnormal ? (REAL)52 : (REAL)0;
    return f;
}

//: log_special
/* `logarithm` if x is positive and finite. */
INLINE REAL gpucl_log_special(REAL x, REAL logarithm)
{
    REAL special = x == 0 ? (REAL)(-INFINITY) : (REAL)NAN;
    return x > 0 ? (x < INFINITY ? logarithm : x) : special;
}

//: log_series f32
/* ln(1 + f) for a reduced f. */
INLINE REAL gpucl_log_series(REAL f)
{
    REAL square = f * f;
    REAL sum = fma(f, 0.0873963f, -0.14311415f);
    sum = fma(square, sum, fma(f, 0.14917783f, -0.16569883f));
    sum = fma(square, sum, fma(f, 0.19962046f, -0.25001788f));
    sum = fma(square, sum, fma(f, 0.3333395f, -0.4999999f));
    return fma(square, sum, f);
}

//: log_series
/* ln(1 + f) for a reduced f, as 2 atanh(s), where 2 s = f - s f. */
INLINE REAL gpucl_log_series(REAL f)
{
    REAL s = f / (2 + f), z = s * s, square = z * z;
    REAL sum = fma(square, 0.14796990241861888, fma(z, 0.15313945607771515, 0.1818356849939453));
    sum = fma(square, sum, fma(z, 0.2222219849048111, 0.285714287432338));
    sum = fma(square, sum, fma(z, 0.3999999999941055, 0.6666666666666735));
    return fma(s, fma(z, sum, -f), f);
}

//: log cpu fma
INLINE REAL gpucl_log(REAL x)
{
    const REAL ln2 = PICK(0.6931472f, 0.6931471805599453);
    REAL n, f = gpucl_log_reduce(x, &n);
    if (gpucl_rarely(!((x >= PICK(FLT_MIN, DBL_MIN)) & (x < INFINITY)))) {
        f = gpucl_log_reduce_any(x, &n);
        n = gpucl_log_special(x, n);
    }
    return fma(n, ln2, gpucl_log_series(f));
}

//: log2 cpu fma
INLINE REAL gpucl_log2(REAL x)
{
    REAL n, f = gpucl_log_reduce_any(x, &n);
    return gpucl_log_special(x, fma(gpucl_log_series(f), PICK(1.442695f, 1.4426950408889634), n));
}

//: log gpu f32 fast
INLINE REAL gpucl_log(REAL x)
{
    return native_log(x);
}

//: atanh_series f32
/* (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5, where z = s^2. */
INLINE REAL gpucl_atanh_series(REAL z)
{
    return fma(z, fma(z, 0.23419513f, 0.28547093f), 0.40000153f);
}

//: atanh_series
/* (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5, where z = s^2. */
INLINE REAL gpucl_atanh_series(REAL z)
{
    REAL square = z * z;
    REAL sum = fma(square, 0.13196764387213827, fma(z, 0.13256771479014476, 0.15386759290198176));
    sum = fma(square, sum, fma(z, 0.18181784325160755, 0.2222222252039693));
    return fma(square, sum, fma(z, 0.2857142857009694, 0.4000000000000226));
}

//: add_exactly
/* Gives large + small, and adds what rounding lost to `low`. */
INLINE REAL gpucl_add_exactly(REAL large, REAL small, REAL *low)
{
    REAL sum = large + small;
    *low += (large - sum) + small;
    return sum;
}

//: log_extended
/* ln(x) as the result plus `low`, to some ten bits more than the type holds. */
INLINE REAL gpucl_log_extended(REAL x, REAL *low)
{
    const REAL ln2 = PICK(0.6931472f, 0.6931471805599453), two_thirds = PICK(0.6666667f, 0.6666666666666666);
    REAL n, f = gpucl_log_reduce_any(x, &n);
    REAL inverse = 1 / (2 + f), s = f * inverse, s_low = fma(-s, f, f - 2 * s) * inverse;
    REAL z = s * s, cube = z * s, cube_low = fma(z, s, -cube) + fma(s, s, -z) * s;
    REAL term = cube * two_thirds, whole = n * ln2;
    REAL factor_low = fma(z, gpucl_atanh_series(z), PICK(-1.9868216e-08f, 3.700743415417188e-17));
    REAL rest = fma(n, PICK(-1.9046542e-09f, 2.3190468138462996e-17), fma(n, ln2, -whole));
    rest += fma(cube_low, two_thirds, fma(cube, two_thirds, -term));
    rest = fma(cube, factor_low, fma(2 * s_low, 1 + z, rest));
    REAL sum = gpucl_add_exactly(whole, gpucl_add_exactly(2 * s, term, &rest), &rest);
    *low = 0;
    return gpucl_add_exactly(sum, rest, low);
}

//: pow fma
/* Only the last addition rounds by much, so 10 ** 2 is exactly 100, which no built-in promises. */
INLINE REAL gpucl_pow(REAL x, REAL y)
{
    REAL size = fabs(x), low, logarithm = gpucl_log_special(size, gpucl_log_extended(size, &low));
    REAL product = y * logarithm, clamped = gpucl_exp_clamp(product);
    REAL power, r = gpucl_exp_reduce(clamped, &power);
    REAL r_low = clamped == product ? fma(y, low, fma(y, logarithm, -product)) : (REAL)0;
    REAL tail = r * r * gpucl_exp_series(r), rest = fma(r_low, 1 + r + tail, tail);
    REAL head = gpucl_add_exactly((REAL)1, r, &rest);
    REAL result = gpucl_exp_scale(head + rest, power);

    INT is_whole = y == gpucl_trunc(y), is_odd = is_whole & (y * 0.5f != gpucl_trunc(y * 0.5f));
    result = is_odd ? copysign(result, x) : result;
    result = (x < 0) & (size < INFINITY) & !is_whole ? (REAL)NAN : result;
    return y == 0 ? (REAL)1 : result;
}

//: pow strict vector
INLINE REAL gpucl_pow(REAL x, REAL y)
{
    return EACH(gpucl_pow(x.LANE, y.LANE));
}

//: pow
INLINE REAL gpucl_pow(REAL x, REAL y)
{
    return (fabs(x) == 1) & !(fabs(y) < INFINITY) ? (REAL)NAN : pow(x, y);
}
