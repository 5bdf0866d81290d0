/* Gives a kernel's cells more axes than the request has, where that makes its subscripts affine or its work
 * more parallel. Each of these updates the translation's cell_map, and says whether it has done anything. */
#ifndef GPUCL_TRANSLATE_PROGRAM_AXES_H
#define GPUCL_TRANSLATE_PROGRAM_AXES_H

#include "translate/analysis/sweep.h"

/* For a grid that is numbered along one axis, as by `x = i % w, y = Math.floor(i / w)`. */
bool unflatten_cells(sweep *sweep);

/* For a kernel that returns a long row: each element becomes a cell, along a new first axis. */
bool make_cells_of_row(sweep *sweep);

/* For a reduced output whose slots make_cells_of_row has made an axis. Gives the earlier sweeps of a tree of
 * partial totals, and leaves its root in `sweep`. Gives none if the kernel is not of that kind. */
sweep_list reduce_columns(sweep *sweep);

/* Whether the last axis is unused, and positions fit 32 bits however they are combined. */
bool has_spare_axis(const sweep *sweep);
/* Moves the box's and the map's axes up by one from `axis` on, and gives the new one this extent. */
void insert_axis(sweep *sweep, int axis, int64_t extent);

#endif
