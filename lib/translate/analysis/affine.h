/* A whole value as a sum of terms, each factor * sizes * atom. */
#ifndef GPUCL_TRANSLATE_ANALYSIS_AFFINE_H
#define GPUCL_TRANSLATE_ANALYSIS_AFFINE_H

#include "translate/ir/ir.h"

enum { AFFINE_MAX_TERMS = 12, AFFINE_MAX_SIZES = 2 };

/* Sizes are IR_SIZE operations, in order of id, or NULL. An atom is a thread id, a counter, or any value
 * that cannot be taken apart; NULL stands for 1. */
typedef struct affine_term {
    int64_t factor;
    ir_op *sizes[AFFINE_MAX_SIZES];
    ir_op *atom;
} affine_term;

typedef struct affine {
    size_t count;
    affine_term terms[AFFINE_MAX_TERMS];
} affine;

/* The form of an i32, i64 or IR_WHOLE value; at worst, the value is its own atom. The form is in exact
 * arithmetic, so for IR_WHOLE it holds only where no step passes 2^53: check that with the ranges. */
affine affine_of(ir_op *value);

/* Adds factor * term to `sum`, or returns false if the result would be too long or too large. */
bool affine_add_term(affine *sum, affine_term term, int64_t factor);

/* The factor times the sizes. */
int64_t affine_coefficient(const affine_term *term);

#endif
