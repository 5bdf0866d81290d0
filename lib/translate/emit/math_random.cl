/* Math.random. These are templates: see templates.h.
 *
 * Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011) with the seed as its key, and the cell, half the draw
 * and the run as its counter. An even draw takes the first two words, and an odd one the last two. */

//: philox cpu
/* Each word is the low half of a 64-bit lane, which a CPU multiplies into both halves at once. */
INLINE ulong_N gpucl_philox(long_N cell, int_N draw, long seed, int run)
{
    const ulong low = 0xffffffff;
    ulong_N draws = convert_ulong_N(as_uint_N(draw));
    ulong_N w0 = as_ulong_N(cell), w1 = w0 >> 32, w2 = draws >> 1, w3 = (ulong)run;
    ulong key0 = seed, key1 = key0 >> 32;
#pragma unroll
    for (int i = 0; i < 10; i++, key0 += 0x9e3779b9, key1 += 0xbb67ae85) {
        ulong_N first = (w0 & low) * 0xd2511f53ul, second = (w2 & low) * 0xcd9e8d57ul;
        w0 = (second >> 32) ^ (w1 ^ key0);
        w2 = (first >> 32) ^ (w3 ^ key1);
        w1 = second;
        w3 = first;
    }
    return (draws & 1) == 0 ? w0 << 32 | (w1 & low) : w2 << 32 | (w3 & low);
}

//: philox
INLINE ulong_N gpucl_philox(long_N cell, int_N draw, long seed, int run)
{
    const ulong factor0 = 0xd2511f53, factor1 = 0xcd9e8d57;
    uint_N w0 = convert_uint_N(cell), w1 = convert_uint_N(cell >> 32);
    uint_N w2 = as_uint_N(draw) >> 1, w3 = (uint)run;
    uint key0 = (uint)seed, key1 = (uint)(seed >> 32);
#pragma unroll
    for (int i = 0; i < 10; i++, key0 += 0x9e3779b9, key1 += 0xbb67ae85) {
        ulong_N first = convert_ulong_N(w0) * factor0, second = convert_ulong_N(w2) * factor1;
        w0 = convert_uint_N(second >> 32) ^ w1 ^ key0;
        w2 = convert_uint_N(first >> 32) ^ w3 ^ key1;
        w1 = convert_uint_N(second);
        w3 = convert_uint_N(first);
    }
    return upsample((draw & 1) == 0 ? w0 : w2, (draw & 1) == 0 ? w1 : w3);
}

//: random f32
INLINE REAL gpucl_random(long_N cell, int_N draw, long seed, int run)
{
    return convert_REAL(convert_int_N(gpucl_philox(cell, draw, seed, run) >> 40)) * 0x1p-24f;
}

//: random cpu
/* Few CPUs convert 64-bit lanes, so 52 bits become a fraction as they stand, and the last is added. */
INLINE REAL gpucl_random(long_N cell, int_N draw, long seed, int run)
{
    UINT bits = gpucl_philox(cell, draw, seed, run);
    REAL last = (bits & 0x800) == 0 ? (REAL)0 : (REAL)0x1p-53;
    return (as_REAL(bits >> 12 | 0x3ff0000000000000ul) - 1) + last;
}

//: random
INLINE REAL gpucl_random(long_N cell, int_N draw, long seed, int run)
{
    return convert_REAL(gpucl_philox(cell, draw, seed, run) >> 11) * 0x1p-53;
}
