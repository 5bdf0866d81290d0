/* Arithmetic on boxes of an array's elements. An axis's last index is followed by its first. */
#ifndef GPUCL_CLUSTER_ARRAY_REGION_H
#define GPUCL_CLUSTER_ARRAY_REGION_H

#include "translate/request.h"

/* A range along each of the first three axes, and all of the others. */
typedef struct region {
    axis_range axes[WINDOW_AXES];
} region;

enum { MOST_UNWRAPPED = 1 << WINDOW_AXES };

/* All of an array. The other functions take this as `whole`. An axis that the array lacks has one index. */
region region_of(const array_layout *layout);

int64_t region_cells(const region *box);
bool regions_equal(const region *a, const region *b);
bool region_contains(const region *outer, const region *inner, const region *whole);
bool regions_meet(const region *a, const region *b, const region *whole);

/* The least that contains both. */
region region_cover(const region *a, const region *b, const region *whole);

/* Neither may wrap. */
region region_overlap(const region *a, const region *b);
axis_range range_overlap(axis_range a, axis_range b);

/* Cuts it into boxes that do not wrap, and gives how many. */
int region_unwrap(const region *box, const region *whole, region pieces[MOST_UNWRAPPED]);

/* A GPU moves whole vectors only if a row's ends are multiples of so many cells. */
enum { ROW_GRAIN = 4 };

/* Widens a range that is not empty to such multiples, or to its axis's end. */
axis_range range_round_out(axis_range range, int64_t length);

/* Part `index` of `parts` even ones. */
axis_range range_share(int64_t length, int64_t index, int64_t parts);

/* How many indices on from `from` it is to `index`. */
static inline int64_t range_distance(int64_t from, int64_t index, int64_t length)
{
    return index >= from ? index - from : index - from + length;
}

static inline int64_t range_end(axis_range range)
{
    return range.first + range.count;
}

#endif
