/* Fusion sees an array as a grid of cells, each with a few components. Which axes are which follows from the
 * shape alone, so that the kernel that writes an array and those that read it agree. */
#ifndef GPUCL_TRANSLATE_FUSION_GRID_H
#define GPUCL_TRANSLATE_FUSION_GRID_H

#include "translate/request.h"

enum { MOST_COMPONENTS = 32, MOST_STAGGER = 8, NOT_IN_GRID = -1 };

typedef struct grid {
    int rank;
    int64_t extent[AXIS_COUNT]; /* 1 past the rank */
} grid;

typedef struct gridding {
    bool is_valid; /* not if the array is empty, or has too many long axes */
    grid grid;
    int components;
    int axis[MAX_RANK];   /* of the grid, for each of the array's */
    int weight[MAX_RANK]; /* of a short axis in the number of a component, which is row-major */
} gridding;

gridding grid_of_shape(const int64_t *shape, int rank);

static inline gridding grid_of_layout(const array_layout *layout)
{
    return grid_of_shape(layout->shape, layout->rank);
}

bool grids_equal(const grid *a, const grid *b);
/* Whether they differ by only a few cells, as a grid does from its faces, its interior or itself with ghosts.
 */
bool extents_are_alike(int64_t a, int64_t b);
bool grids_are_alike(const grid *a, const grid *b);
/* Whether `rows` has one cell for each row of `cells`. */
bool grid_is_rows_of(const grid *rows, const grid *cells);
double grid_cells(const grid *grid);
cell_box grid_box(const grid *grid);

/* The same elements, as a kernel on a grid of `rank` axes writes them: the grid's axes, then the short ones.
 * An array with a cell for each row gets an x axis of one element. */
array_layout layout_on_grid(const array_layout *layout, int rank);
int64_t grid_stride(const array_layout *layout, int axis);

#endif
