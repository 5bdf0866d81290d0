/* Roots of unity, accurate to well below a double's last bit. */
#ifndef GPUCL_OPERATIONS_FFT_ROOTS_H
#define GPUCL_OPERATIONS_FFT_ROOTS_H

#include <stdint.h>

#include "base/arena.h"

typedef struct unit_root {
    long double re, im;
} unit_root;

/* A sine costs far more than a product, so each root is the product of two from short tables. */
typedef struct unit_roots {
    int64_t order;
    int fine_bits;
    unit_root *coarse, *fine;
} unit_roots;

unit_roots unit_roots_create(arena *arena, int64_t order);

/* exp(-2 pi i power / order), for a power from 0 to order - 1. Quarter turns are exact. */
unit_root unit_root_at(const unit_roots *roots, int64_t power);

#endif
