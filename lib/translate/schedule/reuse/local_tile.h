/* The part of an array that one load touches for a group's tile and one chunk of passes, and its copy in
 * local memory. The group copies it together, reading along the array's own rows. */
#ifndef GPUCL_RECTANGLE_H
#define GPUCL_RECTANGLE_H

#include "translate/schedule/widen/widen.h"

typedef struct rectangle {
    const memory_access *access;
    int row, column; /* dimensions, in local memory */
    int rows, columns;
    int padding, padded_rows; /* so many elements follow so many rows, to keep a warp off one bank */
    bool is_direct;           /* the device copies it without passing through registers */
    ir_buffer *buffer;        /* several such copies, each in a slot */

    lattice fetching; /* the elements that this work-item copies */
    wide fetched;
} rectangle;

/* Returns false if the schedule does not stage this access. */
bool rectangle_lay_out(rectangle *out, const survey *survey, const schedule *schedule,
                       const memory_access *access);
int64_t rectangle_length(const rectangle *rectangle);

/* A copy into `slot` is started by the first of these and ended by the second. */
void rectangle_fetch(rectangle *rectangle, const widener *widener, ir_op *first_pass, ir_op *slot);
void rectangle_put(const rectangle *rectangle, ir_op *slot);
/* The load's values for the cells of `lattice`. */
wide rectangle_get(const rectangle *rectangle, const lattice *lattice, ir_op *slot);

#endif
