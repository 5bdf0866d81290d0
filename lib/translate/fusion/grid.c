#include "translate/fusion/grid.h"

#include <string.h>

/* An axis is short if it is at most so long, and another is so many times longer. */
enum { LONGEST_SHORT_AXIS = 20, LEAST_LENGTH_RATIO = 4 };

static int64_t longest_short_axis(const int64_t *shape, int rank)
{
    int64_t longest = 0, components = 1;

    for (int i = 0; i < rank; i++)
        longest = shape[i] > longest ? shape[i] : longest;
    int64_t limit = longest / LEAST_LENGTH_RATIO;
    limit = limit > LONGEST_SHORT_AXIS ? LONGEST_SHORT_AXIS : limit;
    for (int i = 0; i < rank; i++)
        components *= shape[i] <= limit ? shape[i] : 1;
    return limit < 1 || components > MOST_COMPONENTS ? 1 : limit;
}

gridding grid_of_shape(const int64_t *shape, int rank)
{
    gridding found = {.is_valid = true, .grid.extent = {1, 1, 1}, .components = 1};
    int64_t limit = longest_short_axis(shape, rank);

    for (int i = rank - 1; i >= 0; i--) {
        found.axis[i] = NOT_IN_GRID;
        if (shape[i] == 0 || (shape[i] > limit && found.grid.rank == AXIS_COUNT)) {
            found.is_valid = false;
        } else if (shape[i] > limit) {
            found.axis[i] = found.grid.rank;
            found.grid.extent[found.grid.rank++] = shape[i];
        } else {
            found.weight[i] = found.components;
            found.components *= (int)shape[i];
        }
    }
    return found;
}

bool grids_equal(const grid *a, const grid *b)
{
    return memcmp(a->extent, b->extent, sizeof a->extent) == 0;
}

bool extents_are_alike(int64_t a, int64_t b)
{
    return a - b <= MOST_STAGGER && b - a <= MOST_STAGGER;
}

bool grids_are_alike(const grid *a, const grid *b)
{
    bool are_alike = a->rank == b->rank;

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        are_alike &= extents_are_alike(a->extent[axis], b->extent[axis]);
    return are_alike;
}

bool grid_is_rows_of(const grid *rows, const grid *cells)
{
    return rows->rank > 0 && rows->rank + 1 == cells->rank && rows->extent[AXIS_X] == cells->extent[AXIS_Y] &&
           rows->extent[AXIS_Y] == cells->extent[AXIS_Z];
}

double grid_cells(const grid *grid)
{
    return (double)grid->extent[AXIS_X] * (double)grid->extent[AXIS_Y] * (double)grid->extent[AXIS_Z];
}

cell_box grid_box(const grid *grid)
{
    return (cell_box){{0}, {grid->extent[AXIS_X], grid->extent[AXIS_Y], grid->extent[AXIS_Z]}};
}

static void append_axis(array_layout *layout, int64_t extent, int64_t stride)
{
    layout->shape[layout->rank] = extent;
    layout->strides[layout->rank++] = stride;
}

array_layout layout_on_grid(const array_layout *layout, int rank)
{
    gridding axes = grid_of_layout(layout);
    array_layout ordered = {.element = layout->element, .alignment = layout->alignment};

    for (int i = 0; i < layout->rank; i++)
        if (axes.axis[i] != NOT_IN_GRID)
            append_axis(&ordered, layout->shape[i], layout->strides[i]);
    if (ordered.rank < rank)
        append_axis(&ordered, 1, 0);
    for (int i = 0; i < layout->rank; i++)
        if (axes.axis[i] == NOT_IN_GRID && layout->shape[i] > 1)
            append_axis(&ordered, layout->shape[i], layout->strides[i]);
    return ordered;
}

int64_t grid_stride(const array_layout *layout, int axis)
{
    gridding axes = grid_of_layout(layout);

    for (int i = 0; i < layout->rank; i++)
        if (axes.axis[i] == axis)
            return layout->strides[i];
    return 0;
}
