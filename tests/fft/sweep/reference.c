#include "fft/sweep/reference.h"

#include <math.h>

enum { LONGEST_IN_FULL = 150, SAMPLE_COUNT = 24 };

static int64_t product(const int64_t *counts, int first, int end)
{
    int64_t total = 1;

    for (int i = first; i < end; i++)
        total *= counts[i];
    return total;
}

/* Both ends, and others at a step that no factor of the length shares. */
static const int64_t *sample_frequencies(arena *arena, int64_t length)
{
    int64_t *places = ARENA_ARRAY(arena, int64_t, SAMPLE_COUNT);

    for (int64_t i = 0; i < SAMPLE_COUNT; i++)
        places[i] = (i * i * 1000003 + length - 1) % length;
    places[1] = 0;
    return places;
}

reference reference_transform(arena *arena, const reference *input, int axis)
{
    reference out = *input;
    int64_t length = input->lengths[axis];
    int64_t outer = product(out.counts, 0, axis), inner = product(out.counts, axis + 1, out.rank);
    long double complex *roots = ARENA_ARRAY(arena, long double complex, (size_t)length);

    if (length > LONGEST_IN_FULL) {
        out.counts[axis] = SAMPLE_COUNT;
        out.places[axis] = sample_frequencies(arena, length);
    }
    for (int64_t j = 0; j < length; j++) {
        long double angle = 2 * acosl(-1) * (long double)j / (long double)length;

        roots[j] = cosl(angle) - I * sinl(angle);
    }
    int64_t count = out.counts[axis], total = outer * count * inner;
    out.values = ARENA_ARRAY(arena, long double complex, (size_t)total);
    for (int64_t index = 0; index < total; index++) {
        int64_t sample = index / inner % count, k = out.places[axis] ? out.places[axis][sample] : sample;
        const long double complex *line =
            input->values + index / inner / count * length * inner + index % inner;

        for (int64_t j = 0; j < length; j++)
            out.values[index] += line[j * inner] * roots[j * k % length];
    }
    return out;
}

double reference_error(const reference *wanted, const void *got, bool is_double)
{
    long double error = 0, norm = 0;

    for (int64_t index = 0; index < product(wanted->counts, 0, wanted->rank); index++) {
        int64_t place = 0, rest = index, stride = 1;

        for (int axis = wanted->rank - 1; axis >= 0; axis--) {
            int64_t digit = rest % wanted->counts[axis];

            place += stride * (wanted->places[axis] ? wanted->places[axis][digit] : digit);
            rest /= wanted->counts[axis];
            stride *= wanted->lengths[axis];
        }
        long double complex value = wanted->values[index];
        long double complex difference =
            value - (is_double ? ((const double complex *)got)[place] : ((const float complex *)got)[place]);
        error += creall(difference * conjl(difference));
        norm += creall(value * conjl(value));
    }
    return error == 0 ? 0 : (double)sqrtl(error / norm);
}
