/* Split arrays as lib/mpi makes them, and reaches this rank's block. */
#include "cluster/state.h"

static gpucl_status create_array(cluster *cluster, const array_layout *layout, array_split split,
                                 gpucl_array **out)
{
    gpucl_status status = distribution_promise(cluster, layout, &split, out);

    if (status != GPUCL_OK)
        return status;
    distribution *array = distribution_of(*out);
    status = array ? distribution_prepare(array) : array_prepare(*out, true);
    if (status == GPUCL_OK) {
        const gpucl_array *memory = array ? array->own.array : *out;

        memory->storage->needs_zero = memory->storage->size > 0;
        status = array_prepare(memory, false);
    }
    if (status == GPUCL_OK)
        array_publish(*out);
    else
        array_destroy(*out);
    return status;
}

gpucl_status gpucl_cluster_create_array(cluster *cluster, gpucl_type type, const int64_t *shape, size_t rank,
                                        const int64_t parts[3], gpucl_array **out)
{
    array_layout layout;
    gpucl_status status = context_enter(cluster->context);

    if (status != GPUCL_OK)
        return status;
    status = layout_from_caller(type, shape, rank, NULL, &layout);
    if (status == GPUCL_OK)
        status = create_array(cluster, &layout,
                              parts ? split_evenly(shape, (int)rank, parts)
                                    : split_choose(&cluster->splitter, layout.shape, (int)rank),
                              out);
    if (status != GPUCL_OK)
        *out = NULL;
    return context_leave(cluster->context, status);
}

gpucl_status gpucl_cluster_create_output(cluster *cluster, gpucl_type type, const int64_t *shape, size_t rank,
                                         size_t cell_rank, gpucl_array **out)
{
    array_layout layout;
    gpucl_status status = context_enter(cluster->context);

    if (status != GPUCL_OK)
        return status;
    status = layout_from_caller(type, shape, rank, NULL, &layout);
    if (status == GPUCL_OK)
        status = create_array(cluster, &layout,
                              cell_rank ? split_choose(&cluster->splitter, shape, (int)cell_rank)
                                        : split_for_totals(&cluster->splitter, shape, (int)rank),
                              out);
    if (status != GPUCL_OK)
        *out = NULL;
    return context_leave(cluster->context, status);
}

void gpucl_cluster_block(const gpucl_array *array, int64_t first[GPUCL_MAX_RANK],
                         int64_t count[GPUCL_MAX_RANK])
{
    const distribution *split = distribution_of(array);

    for (int axis = 0; axis < layout_user_rank(&array->layout); axis++) {
        bool is_cut = split && axis < WINDOW_AXES;

        first[axis] = is_cut ? split->block.axes[axis].first : 0;
        count[axis] = is_cut ? split->block.axes[axis].count : array->layout.shape[axis];
    }
}

static gpucl_status view_block(gpucl_array *array, bool is_written, gpucl_array **view)
{
    distribution *split = distribution_of(array);

    if (!split)
        return array_share(array, 0, &array->layout, view);
    if (is_written)
        distribution_forget_copies(split);
    gpucl_status status = distribution_prepare(split);
    if (status != GPUCL_OK)
        return status;
    gpucl_array block = holding_view(&split->own, &split->block, &split->whole);
    return array_share(split->own.array, block.offset, &block.layout, view);
}

gpucl_status gpucl_cluster_view_block(gpucl_array *array, bool is_written, gpucl_array **view)
{
    gpucl_status status = context_enter(array->context);

    *view = NULL;
    if (status != GPUCL_OK)
        return status;
    status = view_block(array, is_written, view);
    if (status == GPUCL_OK)
        array_publish(*view);
    return context_leave(array->context, status);
}
