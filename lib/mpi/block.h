/* Moves a rank's block to and from anything that holds the whole array's elements, a piece at a time. */
#ifndef GPUCL_MPI_BLOCK_H
#define GPUCL_MPI_BLOCK_H

#include <gpucl/gpucl.h>

typedef struct element_store {
    /* Moves `size` bytes between `elements` and the store, `offset` bytes after its first element. */
    gpucl_status (*move)(void *state, int64_t offset, void *elements, size_t size);
    void *state;
    bool is_fortran_order; /* the first axis varies fastest */
} element_store;

/* Both are collective, as gpucl_cluster_view_block() is. */
gpucl_status block_fill(gpucl_array *array, const element_store *from);
gpucl_status block_store(gpucl_array *array, const element_store *to);

#endif
