/* Boxes over all of an array's axes, and ways to deal an array out in them. Every rank works out the same. */
#ifndef GPUCL_CLUSTER_OPERATIONS_BOX_H
#define GPUCL_CLUSTER_OPERATIONS_BOX_H

#include "cluster/array/split.h"

/* Unlike a region it never wraps. Only the axes that its array's layout has mean anything. */
typedef struct box {
    axis_range axes[MAX_RANK];
} box;

box box_of(const array_layout *layout);
box box_of_block(const array_layout *layout, const array_split *split, int rank);
box box_overlap(const box *a, const box *b, int rank);
int64_t box_elements(const box *box, int rank);
/* Of its first element, by the strides in `layout`. */
int64_t box_offset(const box *box, const array_layout *layout);

/* Share `index` of `count`. It cuts only the axes listed, each no sooner than it must, so a share is one run
 * of their indices in row-major order. None is over four times the mean, if there are enough indices. */
box box_share(const array_layout *layout, const int *axes, int axis_count, int index, int count);

#endif
