/* A wide value stands for one value of a cell's function in all the cells that a work-item holds: a copy
 * for each position along the dimensions it varies with, and no more. That alone gives register tiles. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_WIDEN_WIDE_H
#define GPUCL_TRANSLATE_SCHEDULE_WIDEN_WIDE_H

#include "translate/ir/builder.h"
#include "translate/schedule/accesses.h"

/* Copy c is at origin + shift + c / run * step + c % run * lanes. */
typedef struct dimension {
    ir_op *origin;
    ir_op *within_tile; /* the origin less that of the group's tile, where a schedule has local tiles */
    int alignment;      /* divides the origin */
    int unrolled;       /* the shifts from 0 up to this follow one another in one block */
    int copies, run, step, lanes, shift;
} dimension;

typedef struct position {
    int copy[DIMENSION_COUNT];
} position;

typedef struct wide {
    unsigned along; /* a bit for each dimension; the copies have lanes if that of the lanes is set */
    ir_op **copies; /* NULL in a mask that leaves all in */
    size_t count;
} wide;

/* The cells, and the iterations of at most one loop, that a work-item holds at once. */
typedef struct lattice {
    ir_builder *builder;
    dimension dimensions[DIMENSION_COUNT];
    const ir_op *loop; /* of DIMENSION_LOOP, while its body is being built; else NULL */
} lattice;

dimension single_dimension(ir_op *origin);
int dimension_offset(const dimension *dimension, int copy);

/* The dimensions, of those with more than one cell, that `varies` names. */
unsigned lattice_along(const lattice *lattice, uint64_t varies);
int lattice_lanes(const lattice *lattice, unsigned along);
/* The dimension with lanes, or -1. */
int lattice_lane_dimension(const lattice *lattice);
size_t lattice_count(const lattice *lattice, unsigned along);
position lattice_position(const lattice *lattice, unsigned along, size_t index);
size_t lattice_index(const lattice *lattice, unsigned along, position at);
/* Each cell's place along one dimension. */
wide lattice_coordinates(const lattice *lattice, int dimension, ir_type type);

wide wide_create(const lattice *lattice, unsigned along);
wide wide_uniform(const lattice *lattice, ir_op *value);
ir_op *wide_at(const lattice *lattice, wide value, position at);
/* `value` repeated along more dimensions. */
wide wide_broadcast(const lattice *lattice, wide value, unsigned along);
/* Applies `model`, whose own operands are ignored, to `operands` at each position. */
wide wide_apply(const lattice *lattice, const ir_op *model, const wide *operands, size_t count);
wide wide_binary(const lattice *lattice, ir_code code, wide a, wide b);
wide wide_not(const lattice *lattice, wide a);
wide wide_select(const lattice *lattice, wide condition, wide if_true, wide if_false);
/* Combines copies and lanes pairwise with `code`, leaving only the dimensions in `kept`. */
wide wide_fold(const lattice *lattice, wide value, ir_code code, unsigned kept);

wide mask_and(const lattice *lattice, wide a, wide b);
ir_op *mask_any(const lattice *lattice, wide mask);

#endif
