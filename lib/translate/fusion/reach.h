/* How far a read lies from its cell. */
#ifndef GPUCL_TRANSLATE_FUSION_REACH_H
#define GPUCL_TRANSLATE_FUSION_REACH_H

#include "translate/analysis/ranges/facts.h"
#include "translate/fusion/grid.h"

enum { ANY_COMPONENT = -1 };

/* The subscript is the cell's position plus an offset from `low` to `high`; modulo the extent, if it wraps.
 */
typedef struct offsets {
    int low, high;
    bool is_near, wraps;
} offsets;

/* By the axes of the array's grid. Those are matched with the cell's from the outermost inwards. */
typedef struct reach {
    offsets axes[AXIS_COUNT];
    int component;
} reach;

/* `threads` has the function's IR_THREAD for each axis of `cells`, or NULL. The facts are those at the read.
 */
reach find_reach(facts *facts, const ir_op *read, const array_layout *layout, const grid *cells,
                 ir_op *const *threads);

bool reaches_equal(const reach *a, const reach *b);
bool reach_is_near(const reach *reach, int rank);
bool reach_is_zero(const reach *reach, int rank);

#endif
