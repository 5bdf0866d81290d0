/* A whole value as a constant plus multiples of other values. Unlike an affine form, it takes sizes as the
 * numbers that they are in this translation, so it serves proofs and never reaches the text. */
#ifndef GPUCL_TRANSLATE_ANALYSIS_RANGES_LINEAR_H
#define GPUCL_TRANSLATE_ANALYSIS_RANGES_LINEAR_H

#include "translate/ir/ir.h"

enum { LINEAR_MAX_TERMS = 6 };

typedef struct linear_term {
    ir_op *atom;
    double factor;
} linear_term;

typedef struct linear {
    double constant;
    size_t count;
    linear_term terms[LINEAR_MAX_TERMS];
} linear;

/* Adds factor * added to `sum`. Returns false, and spoils `sum`, if it is too long or too large to be exact.
 */
bool linear_add(linear *sum, const linear *added, double factor);

/* 0 if `atom` is absent. */
double linear_factor(const linear *form, const ir_op *atom);

/* Takes out the term of the cell's position on `axis`, and returns its factor. */
double linear_remove_thread(linear *form, int axis);

#endif
