#include "operations/fft/roots.h"

#include <math.h>

/* The point that is `steps` / `order` of the way through the first octant. */
static unit_root in_first_octant(int64_t steps, int64_t order)
{
    long double angle = 0.785398163397448309615660845819875721L * (long double)steps / (long double)order;

    return (unit_root){cosl(angle), sinl(angle)};
}

unit_roots unit_roots_create(arena *arena, int64_t order)
{
    unit_roots roots = {.order = order};

    while (order >> 2 * roots.fine_bits > 0)
        roots.fine_bits++;
    int64_t fine_count = (int64_t)1 << roots.fine_bits, coarse_count = order / fine_count + 1;
    roots.fine = ARENA_ARRAY(arena, unit_root, (size_t)fine_count);
    roots.coarse = ARENA_ARRAY(arena, unit_root, (size_t)coarse_count);
    for (int64_t i = 0; i < fine_count; i++)
        roots.fine[i] = in_first_octant(i, order);
    for (int64_t i = 0; i < coarse_count; i++)
        roots.coarse[i] = in_first_octant(i * fine_count, order);
    return roots;
}

unit_root unit_root_at(const unit_roots *roots, int64_t power)
{
    int64_t octant = 8 * power / roots->order, steps = 8 * power % roots->order;

    if (octant % 2)
        steps = roots->order - steps;
    unit_root a = roots->coarse[steps >> roots->fine_bits];
    unit_root b = roots->fine[steps & (((int64_t)1 << roots->fine_bits) - 1)];
    long double cosine = a.re * b.re - a.im * b.im, sine = a.re * b.im + a.im * b.re;

    switch (octant) {
    case 0: return (unit_root){cosine, -sine};
    case 1: return (unit_root){sine, -cosine};
    case 2: return (unit_root){-sine, -cosine};
    case 3: return (unit_root){-cosine, -sine};
    case 4: return (unit_root){-cosine, sine};
    case 5: return (unit_root){-sine, cosine};
    case 6: return (unit_root){sine, cosine};
    default: return (unit_root){cosine, sine};
    }
}
