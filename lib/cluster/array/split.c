#include "cluster/array/split.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "translate/fusion/grid.h"

const array_split unsplit = {{1, 1, 1}, {0, 0, 0}};

enum { MOST_UNSPLIT_TOTALS = 4096, LEAST_ROUNDED_SHARE = 128 };

/* Costs, in cells. A halo's cell is packed, sent and unpacked, and a tile computes it again. A cut through
 * the rows makes its halo strided, and all the rows shorter and less aligned. But a GPU packs a solid's
 * strided faces in far less time than they take to send. */
static const double halo_cell_cost = 8, neighbour_cost = 4096, strided_penalty = 2, cut_row_share = 0.02;

typedef struct long_axes {
    int count, axis[WINDOW_AXES];
    int64_t extent[WINDOW_AXES];
} long_axes;

static long_axes find_long_axes(const int64_t *shape, int rank)
{
    gridding axes = grid_of_shape(shape, rank);
    long_axes found = {0};

    for (int i = 0; i < rank; i++)
        if (shape[i] == 0)
            return found;
    for (int i = 0; i < rank && i < WINDOW_AXES; i++) {
        if (axes.is_valid ? axes.axis[i] != NOT_IN_GRID : shape[i] > 1) {
            found.axis[found.count] = i;
            found.extent[found.count++] = shape[i];
        }
    }
    return found;
}

/* Of the largest block. Any split over the number of axes that is asked for beats any other. */
static double cost_of(const splitter *splitter, const long_axes *grid, const int64_t *parts)
{
    double cells = 1, extra_share = 0, neighbours = 1;
    int cuts = 0;

    for (int i = 0; i < grid->count && i < WINDOW_AXES; i++) {
        double thickness = ceil((double)grid->extent[i] / (double)parts[i]);
        double sides = fmin((double)parts[i] - 1, 2);
        double halo_share = halo_cell_cost * sides / thickness;
        bool cuts_rows = i > 0 && i == grid->count - 1 && parts[i] > 1;
        double penalty = splitter->has_gpus && grid->count == WINDOW_AXES ? 1 : strided_penalty;

        cells *= thickness;
        extra_share += cuts_rows ? penalty * halo_share + cut_row_share : halo_share;
        neighbours *= 1 + sides;
        cuts += parts[i] > 1;
    }
    double cost = cells * (1 + extra_share) + neighbour_cost * (neighbours - 1);
    return splitter->axis_count ? ldexp(cost, 64 * abs(cuts - splitter->axis_count)) : cost;
}

static void find_cheapest(const splitter *splitter, const long_axes *grid, int64_t *best)
{
    const int64_t ranks = splitter->rank_count;
    double least = INFINITY;

    for (int64_t outer = ranks; outer >= 1; outer--) {
        const int64_t rest = ranks % outer ? 0 : ranks / outer;

        for (int64_t middle = rest; middle > 0; middle--) {
            int64_t parts[WINDOW_AXES] = {outer, middle, rest / middle}, product = 1;

            for (int i = 0; i < grid->count && i < WINDOW_AXES; i++)
                product *= parts[i];
            double cost = product == ranks ? cost_of(splitter, grid, parts) : INFINITY;
            if (cost < least) {
                least = cost;
                memcpy(best, parts, sizeof parts);
            }
        }
    }
}

static bool is_alike(const struct remembered_split *earlier, const long_axes *grid)
{
    bool is_alike = earlier->rank == grid->count;

    /* On a small grid a few cells are most of a block. */
    for (int i = 0; i < grid->count && is_alike; i++)
        is_alike = extents_are_alike(earlier->extent[i], grid->extent[i]) &&
                   4 * llabs(earlier->extent[i] - grid->extent[i]) <= grid->extent[i];
    return is_alike;
}

/* Long rows are cut between vectors, as if they were a little longer. The last block is short by as much. */
static int64_t length_of_cut(const long_axes *grid, int index, int64_t parts)
{
    int64_t extent = grid->extent[index];

    if (parts <= 1)
        return 0;
    if (index == 0 || index < grid->count - 1 || extent / parts < LEAST_ROUNDED_SHARE)
        return extent;
    int64_t step = ROW_GRAIN * parts;
    return extent / parts < 2 * step ? extent : (extent + step - 1) / step * step;
}

static grid_split split_grid(splitter *splitter, const long_axes *grid)
{
    struct remembered_split made = {.rank = grid->count, .split.parts = {1, 1, 1}};

    for (int i = 0; i < splitter->remembered_count; i++)
        if (is_alike(&splitter->remembered[i], grid))
            return splitter->remembered[i].split;

    if (splitter->dimension_count != grid->count)
        find_cheapest(splitter, grid, made.split.parts);
    for (int i = 0; i < grid->count; i++) {
        if (splitter->dimension_count == grid->count)
            made.split.parts[i] = splitter->dimensions[i];
        made.extent[i] = grid->extent[i];
        made.split.length[i] = length_of_cut(grid, i, made.split.parts[i]);
    }
    /* None is ever forgotten, so a grid's split never changes. */
    if (splitter->remembered_count < MOST_REMEMBERED_SPLITS)
        splitter->remembered[splitter->remembered_count++] = made;
    return made.split;
}

array_split split_choose(splitter *splitter, const int64_t *shape, int rank)
{
    long_axes grid = find_long_axes(shape, rank);
    array_split split = unsplit;

    if (grid.count == 0)
        return split;
    grid_split chosen = split_grid(splitter, &grid);
    for (int i = 0; i < grid.count; i++) {
        split.parts[grid.axis[i]] = chosen.parts[i];
        split.length[grid.axis[i]] = chosen.length[i];
    }
    return split;
}

array_split split_for_totals(splitter *splitter, const int64_t *shape, int rank)
{
    int64_t elements = 1;

    for (int axis = 0; axis < rank; axis++)
        elements *= shape[axis];
    return elements > MOST_UNSPLIT_TOTALS || splitter->axis_count ? split_choose(splitter, shape, rank)
                                                                  : unsplit;
}

array_split split_evenly(const int64_t *shape, int rank, const int64_t parts[WINDOW_AXES])
{
    array_split split = unsplit;

    for (int axis = 0; axis < rank && axis < WINDOW_AXES; axis++) {
        split.parts[axis] = parts[axis];
        split.length[axis] = parts[axis] > 1 ? shape[axis] : 0;
    }
    /* So that an array with the parts that split_choose() gives has the same cuts. */
    long_axes grid = find_long_axes(shape, rank);
    for (int i = 0; i < grid.count && i < WINDOW_AXES; i++)
        split.length[grid.axis[i]] = length_of_cut(&grid, i, parts[grid.axis[i]]);
    return split;
}

grid_split split_on_grid(const array_split *split, const int64_t *shape, int rank)
{
    long_axes grid = find_long_axes(shape, rank);
    grid_split seen = {0};

    for (int i = 0; i < grid.count; i++) {
        if (split->parts[grid.axis[i]] > 1) {
            seen.parts[i] = split->parts[grid.axis[i]];
            seen.length[i] = split->length[grid.axis[i]];
        }
    }
    return seen;
}

int split_cut_count(const array_split *split)
{
    return (split->parts[0] > 1) + (split->parts[1] > 1) + (split->parts[2] > 1);
}

bool is_split(const array_split *split)
{
    return split_cut_count(split) > 0;
}

bool splits_equal(const array_split *a, const array_split *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

region split_block(const array_split *split, const region *whole, int rank)
{
    int64_t rest = rank;
    region block;

    for (int axis = WINDOW_AXES - 1; axis >= 0; axis--) {
        int64_t parts = split->parts[axis], index = rest % parts, extent = whole->axes[axis].count;
        axis_range share = range_share(split->length[axis], index, parts);
        int64_t first = share.first < extent ? share.first : extent;
        int64_t end = index < parts - 1 && range_end(share) < extent ? range_end(share) : extent;

        block.axes[axis] = (axis_range){first, end - first};
        rest /= parts;
    }
    return block;
}
