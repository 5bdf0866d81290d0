/* The optimiser's sequences of passes, in the order that they are used. */
#ifndef GPUCL_TRANSLATE_OPTIMISE_OPTIMISE_H
#define GPUCL_TRANSLATE_OPTIMISE_OPTIMISE_H

#include "translate/optimise/passes.h"

/* Simplifies a lowered function for all the cells of its box. */
void optimise_sweep(sweep *sweep);
/* Goes on to unroll as much as an interior would. */
void unroll_short_loops(sweep *sweep);
/* Shrinks the box to where edge tests fold away, and optimises harder for those cells. */
void specialise_interior(sweep *sweep);
/* Gives values their machine types and arrays their addresses, and sets `safe`, `range` and `varies`. */
void finish_sweep(sweep *sweep, kernel_buffers buffers);

#endif
