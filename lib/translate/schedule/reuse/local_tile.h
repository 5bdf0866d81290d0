/* The part of an array that one load touches for a group's tile and one chunk of iterations, and its copy in
 * local memory. The group copies it together, reading along the array's own rows. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_REUSE_LOCAL_TILE_H
#define GPUCL_TRANSLATE_SCHEDULE_REUSE_LOCAL_TILE_H

#include "translate/schedule/widen/widen.h"

typedef struct local_tile {
    const memory_access *access;
    int row, column; /* dimensions, in local memory */
    int rows, columns, slots;
    int padding, padded_rows; /* so many elements follow so many rows, to keep a warp off one bank */
    bool is_direct;           /* the device copies it without passing through registers */
    ir_buffer *buffer;        /* several such copies, each in a slot */

    lattice fetching; /* the elements that this work-item copies */
    wide fetched;
} local_tile;

void local_tile_lay_out(local_tile *out, const schedule *schedule, const memory_access *access);
int64_t local_tile_length(const local_tile *local_tile);

/* A copy into `slot` is started by the first of these and ended by the second. */
void local_tile_fetch(local_tile *local_tile, const widener *widener, ir_op *first_iteration, ir_op *slot);
void local_tile_put(const local_tile *local_tile, ir_op *slot);
/* The load's values for the cells of `lattice`. */
wide local_tile_get(const local_tile *local_tile, const lattice *lattice, ir_op *slot);

#endif
