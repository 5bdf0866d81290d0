/* Transforms a strip in place, by decimation in time. Part of loops.h. */

enum { NEAR_CACHE_BYTES = 32 << 10 };

typedef struct odd_roots {
    real cosines[FFT_LARGEST_PRIME], sines[FFT_LARGEST_PRIME];
} odd_roots;

INLINE void butterfly_2(cell *a, cell *b)
{
    cell sum = plus(*a, *b);

    *b = minus(*a, *b);
    *a = sum;
}

INLINE void butterfly_4(cell x[4])
{
    butterfly_2(&x[0], &x[2]);
    butterfly_2(&x[1], &x[3]);

    cell odd_sum = x[1], even_difference = x[2], turned = times_minus_i(x[3]);
    x[1] = plus(even_difference, turned);
    x[3] = minus(even_difference, turned);
    x[2] = minus(x[0], odd_sum);
    x[0] = plus(x[0], odd_sum);
}

INLINE void butterfly_8(cell x[8])
{
    const real root_half = (real)0.70710678118654752440;
    cell even[4] = {x[0], x[2], x[4], x[6]}, odd[4] = {x[1], x[3], x[5], x[7]};

    butterfly_4(even);
    butterfly_4(odd);
    odd[1] = scaled(plus(times_minus_i(odd[1]), odd[1]), root_half);
    odd[2] = times_minus_i(odd[2]);
    odd[3] = scaled(minus(times_minus_i(odd[3]), odd[3]), root_half);
    for (int i = 0; i < 4; i++) {
        x[i] = plus(even[i], odd[i]);
        x[i + 4] = minus(even[i], odd[i]);
    }
}

/* Elements j and radix - j meet conjugate roots, so their sum takes the cosine and their difference the sine.
 */
INLINE void odd_butterfly(cell *x, int radix, const odd_roots *roots)
{
    cell sums[FFT_LARGEST_PRIME / 2 + 1], differences[FFT_LARGEST_PRIME / 2 + 1], first = x[0];

    for (int j = 1; j <= radix / 2; j++) {
        sums[j] = plus(x[j], x[radix - j]);
        differences[j] = minus(x[j], x[radix - j]);
        x[0] = plus(x[0], sums[j]);
    }
    for (int k = 1; k <= radix / 2; k++) {
        cell even = plus(first, scaled(sums[1], roots->cosines[k]));
        cell odd = scaled(differences[1], roots->sines[k]);

        for (int j = 2, power = k; j <= radix / 2; j++) {
            power += power + k < radix ? k : k - radix;
            even = plus(even, scaled(sums[j], roots->cosines[power]));
            odd = plus(odd, scaled(differences[j], roots->sines[power]));
        }
        x[k] = plus(even, times_minus_i(odd));
        x[radix - k] = minus(even, times_minus_i(odd));
    }
}

INLINE void butterfly_at(cell *first, int64_t span, int radix, const real *twiddles, const odd_roots *roots)
{
    cell x[FFT_LARGEST_PRIME];

    x[0] = first[0];
    for (int i = 1; i < radix; i++)
        x[i] = twiddles ? times(first[i * span], broadcast_cell(twiddles + 2 * span * (i - 1)))
                        : first[i * span];
    if (radix == 2)
        butterfly_2(&x[0], &x[1]);
    else if (radix == 4)
        butterfly_4(x);
    else if (radix == 8)
        butterfly_8(x);
    else
        odd_butterfly(x, radix, roots);
    for (int i = 0; i < radix; i++)
        first[i * span] = x[i];
}

/* Where `radix` is a constant, the butterfly's loops unroll and its values stay in registers. */
INLINE void stage_of_radix(const host_tile *tile, int stage, cell *cells, int64_t count, int radix)
{
    int64_t span = tile->pass->stages[stage].span;
    const real *twiddles = (const real *)tile->tables + 2 * tile->pass->stages[stage].roots;
    odd_roots roots;

    for (int i = 0; radix % 2 && i < radix; i++) {
        roots.cosines[i] = (real)tile->pass->butterflies[stage].cosines[i];
        roots.sines[i] = (real)tile->pass->butterflies[stage].sines[i];
    }
    for (cell *block = cells; block < cells + count; block += span * radix) {
        butterfly_at(block, span, radix, NULL, &roots);
        for (int64_t k = 1; k < span; k++)
            butterfly_at(block + k, span, radix, twiddles + 2 * k, &roots);
    }
}

static void run_stage(const host_tile *tile, int stage, cell *cells, int64_t count)
{
    switch (tile->pass->stages[stage].radix) {
    case 2: stage_of_radix(tile, stage, cells, count, 2); break;
    case 3: stage_of_radix(tile, stage, cells, count, 3); break;
    case 4: stage_of_radix(tile, stage, cells, count, 4); break;
    case 5: stage_of_radix(tile, stage, cells, count, 5); break;
    case 7: stage_of_radix(tile, stage, cells, count, 7); break;
    case 8: stage_of_radix(tile, stage, cells, count, 8); break;
    case 11: stage_of_radix(tile, stage, cells, count, 11); break;
    case 13: stage_of_radix(tile, stage, cells, count, 13); break;
    default: stage_of_radix(tile, stage, cells, count, tile->pass->stages[stage].radix | 1);
    }
}

/* Runs the first `stage_count` stages on `count` cells. Going depth first keeps most in the nearest cache. */
static void run_stages(const host_tile *tile, int stage_count, cell *cells, int64_t count)
{
    if (stage_count < 2 || count * (int64_t)sizeof(cell) <= NEAR_CACHE_BYTES) {
        for (int stage = 0; stage < stage_count; stage++)
            run_stage(tile, stage, cells, count);
        return;
    }
    int64_t span = tile->pass->stages[stage_count - 1].span;
    for (int64_t first = 0; first < count; first += span)
        run_stages(tile, stage_count - 1, cells + first, span);
    run_stage(tile, stage_count - 1, cells, count);
}
