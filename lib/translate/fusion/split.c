/* How a group's cells are split among the ranks of a cluster. */
#include "translate/fusion/group.h"
#include "translate/schedule/build.h"

cell_box block_of(const grid_split *split, const grid *cells)
{
    cell_box block = grid_box(cells);

    for (int axis = 0; axis < cells->rank; axis++) {
        int64_t parts = split->parts[cells->rank - 1 - axis], length = split->length[cells->rank - 1 - axis];
        int64_t extent = cells->extent[axis],
                size = least(greatest(length, extent - (parts - 1) * length), extent);

        if (length == 0)
            continue;
        block.first[axis] = (extent - size) / 2 / length * length;
        block.end[axis] = block.first[axis] + size;
    }
    return block;
}
