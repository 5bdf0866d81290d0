/* What one rank holds of a split array. The context's lock is held throughout, and nothing is collective. */
#ifndef GPUCL_CLUSTER_ARRAY_DISTRIBUTION_H
#define GPUCL_CLUSTER_ARRAY_DISTRIBUTION_H

#include "cluster/array/split.h"
#include "cluster/cluster.h"
#include "runtime/array/array.h"

/* An ordinary row-major array with a window of a larger one's elements. */
typedef struct holding {
    gpucl_array *array; /* NULL while there is none */
    region window;
} holding;

enum { MOST_RECEIVED = 4 };

typedef struct fetch fetch;

/* It belongs to the storage of a split array, which has the whole's size and no memory. */
typedef struct distribution {
    chain link;
    cluster *cluster;
    array_layout layout; /* of the whole, in row-major order */
    region whole, block;
    array_split split;

    holding own;                    /* the block, and room for its halo */
    fetch *received[MOST_RECEIVED]; /* the halos that are up to date there, the latest first */
    holding far;                    /* a copy of elements that lie too far off for that */
    fetch *far_fetch;
} distribution;

static inline distribution *distribution_of(const gpucl_array *array)
{
    return array->storage->distribution;
}

/* Whether it is a split array, and not the whole of its storage in row-major order. */
bool is_split_view(const gpucl_array *array);

/* As array_promise(). If the split has one part, the array is an ordinary one. */
gpucl_status distribution_promise(cluster *cluster, const array_layout *layout, const array_split *split,
                                  gpucl_array **out);

/* Gives `own` memory, if it has none. */
gpucl_status distribution_prepare(distribution *array);
/* Makes room in `own` for a halo. Later arrays of this shape and split start with as much. */
gpucl_status distribution_widen(distribution *array, const region *halo);
/* After a write, the copies of other ranks' elements are out of date. */
void distribution_forget_copies(distribution *array);
void distribution_vacate(distribution *array);
void distribution_destroy(distribution *array);

/* Memory for a window of an array of this type and shape, which holds anything. */
gpucl_status holding_create(gpucl_context *context, const array_layout *whole, const region *window,
                            holding *out);
void holding_destroy(holding *holding);

/* A view of a box that is in one piece there. It holds no reference, and is not to be destroyed. */
gpucl_array holding_view(const holding *holding, const region *box, const region *whole);

#endif
