/* How arrays and cells are cut into a block for each rank. Every rank works out the same. */
#ifndef GPUCL_CLUSTER_ARRAY_SPLIT_H
#define GPUCL_CLUSTER_ARRAY_SPLIT_H

#include "cluster/array/region.h"

/* An axis with several parts is cut into even shares of `length`, and the last runs on to the array's end. So
 * a grid, its faces and its interior can have the same cuts. Any other axis has 1 part, and a length of 0.
 * With one part in all, every rank has the whole. */
typedef struct array_split {
    int64_t parts[WINDOW_AXES], length[WINDOW_AXES];
} array_split;

extern const array_split unsplit;

/* The cuts that have been made, for later grids of about the same size to share. */
enum { MOST_REMEMBERED_SPLITS = 64 };

typedef struct splitter {
    int rank_count;
    bool has_gpus;                                /* on all ranks */
    int axis_count;                               /* to cut wherever there are so many, or 0 to choose */
    int dimension_count, dimensions[WINDOW_AXES]; /* the parts of a grid with so many axes, if any */
    struct remembered_split {
        int rank;
        int64_t extent[WINDOW_AXES];
        grid_split split;
    } remembered[MOST_REMEMBERED_SPLITS];
    int remembered_count;
} splitter;

/* Cuts only long axes, so as to leave a cell's components together. An array with none is not split. */
array_split split_choose(splitter *splitter, const int64_t *shape, int rank);
/* The same for a reduced or scatter output. Every rank keeps all of a small one. */
array_split split_for_totals(splitter *splitter, const int64_t *shape, int rank);
array_split split_evenly(const int64_t *shape, int rank, const int64_t parts[WINDOW_AXES]);

/* A split that split_choose() gave, as fusion sees it. */
grid_split split_on_grid(const array_split *split, const int64_t *shape, int rank);

/* Along how many axes it has several parts. */
int split_cut_count(const array_split *split);
bool is_split(const array_split *split);
bool splits_equal(const array_split *a, const array_split *b);

/* Ranks take the blocks in row-major order. A block may be empty. */
region split_block(const array_split *split, const region *whole, int rank);

#endif
