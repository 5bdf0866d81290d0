/* What every kernel of an FFT starts with, after the types `real` and `pair`. */

#define INLINE static inline __attribute__((always_inline))

#define SUM_AND_DIFFERENCE(a, b)                                                                             \
    do {                                                                                                     \
        pair sum = a + b;                                                                                    \
        b = a - b;                                                                                           \
        a = sum;                                                                                             \
    } while (0)

INLINE pair times(pair a, pair b)
{
    return (pair)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INLINE pair times_minus_i(pair a)
{
    return (pair)(a.y, -a.x);
}

INLINE pair conjugate(pair a)
{
    return (pair)(a.x, -a.y);
}

INLINE pair twiddled(pair a, pair coarse, pair fine)
{
    return times(a, coarse + times(coarse, fine));
}
