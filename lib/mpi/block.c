#include "block.h"

#include <stdlib.h>
#include <sys/param.h>

#include "cluster/cluster.h"
#include "failure.h"

enum { PIECE_SIZE = 8 << 20 };

/* A block, with its axes in the store's order. Positions count its elements in that order. */
typedef struct block {
    const element_store *store;
    gpucl_array *view;
    size_t rank, element_size;
    int64_t whole[GPUCL_MAX_RANK], first[GPUCL_MAX_RANK], count[GPUCL_MAX_RANK], strides[GPUCL_MAX_RANK];
    int64_t length;
    int64_t run_length; /* so many lie side by side in the store */
} block;

static block describe(const gpucl_array *array, gpucl_array *view, const element_store *store)
{
    size_t rank = gpucl_array_rank(array);
    block block = {store,          view,         MAX(rank, 1),   gpucl_type_size(gpucl_array_type(array)),
                   .whole = {1},   .count = {1}, .strides = {1}, .length = 1,
                   .run_length = 1};
    int64_t first[GPUCL_MAX_RANK], count[GPUCL_MAX_RANK];
    bool has_gaps = false;

    gpucl_cluster_block(array, first, count);
    for (size_t axis = rank; axis-- > 0;) {
        size_t own = store->is_fortran_order ? rank - 1 - axis : axis;

        block.whole[axis] = gpucl_array_shape(array)[own];
        block.first[axis] = first[own];
        block.count[axis] = count[own];
        block.strides[axis] = gpucl_array_strides(view)[own];
        block.length *= count[own];
        block.run_length = has_gaps ? block.run_length : block.length;
        has_gaps |= count[own] < block.whole[axis];
    }
    return block;
}

static int64_t offset_in_store(const block *block, int64_t position)
{
    int64_t offset = 0, stride = (int64_t)block->element_size;

    for (size_t axis = block->rank; axis-- > 0; stride *= block->whole[axis]) {
        offset += (block->first[axis] + position % block->count[axis]) * stride;
        position /= block->count[axis];
    }
    return offset;
}

/* The largest box that starts at `position`, is consecutive from there, and fits in a piece. */
static gpucl_status view_piece(const block *block, int64_t position, gpucl_array **piece)
{
    int64_t room = PIECE_SIZE / (int64_t)block->element_size, shape[GPUCL_MAX_RANK], offset = 0;

    for (size_t axis = block->rank; axis-- > 0;) {
        int64_t count = block->count[axis], index = position % count;

        shape[axis] = MIN(room, count - index);
        room = shape[axis] == count ? room / count : 1;
        offset += index * block->strides[axis];
        position /= count;
    }
    return gpucl_array_view(block->view, offset, shape, block->rank, block->strides, piece);
}

static gpucl_status move_runs(const block *block, int64_t position, int64_t end, char *elements)
{
    gpucl_status status = GPUCL_OK;

    while (position < end && status == GPUCL_OK) {
        int64_t length = MIN(end - position, block->run_length - position % block->run_length);
        size_t size = (size_t)length * block->element_size;

        status = block->store->move(block->store->state, offset_in_store(block, position), elements, size);
        elements += size;
        position += length;
    }
    return status;
}

static gpucl_status move_pieces(const block *block, bool fills)
{
    char *buffer = malloc(MIN(PIECE_SIZE, gpucl_array_size(block->view)));
    gpucl_status status = buffer ? GPUCL_OK : out_of_memory();

    for (int64_t position = 0, end; position < block->length && status == GPUCL_OK; position = end) {
        gpucl_array *piece;

        status = view_piece(block, position, &piece);
        size_t size = gpucl_array_size(piece);
        end = position + (int64_t)(size / block->element_size);
        if (status == GPUCL_OK && !fills)
            status = gpucl_array_read(piece, buffer, size);
        if (status == GPUCL_OK)
            status = move_runs(block, position, end, buffer);
        if (status == GPUCL_OK && fills)
            status = gpucl_array_write(piece, buffer, size);
        gpucl_array_release(piece);
    }
    free(buffer);
    return status;
}

static gpucl_status move_block(gpucl_array *array, const element_store *store, bool fills)
{
    gpucl_array *view = NULL;
    gpucl_status status = gpucl_cluster_view_block(array, fills, &view);

    if (status == GPUCL_OK && gpucl_array_size(view) > 0) {
        block block = describe(array, view, store);
        status = move_pieces(&block, fills);
    }
    gpucl_array_release(view);
    return status;
}

gpucl_status block_fill(gpucl_array *array, const element_store *from)
{
    return move_block(array, from, true);
}

gpucl_status block_store(gpucl_array *array, const element_store *to)
{
    return move_block(array, to, false);
}
