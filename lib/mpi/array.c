/* The public face of split arrays. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "block.h"
#include "cluster.h"

enum { EVERY_RANK = -1 };

gpucl_status array_adopt(gpucl_mpi_context *cluster, gpucl_array *whole, gpucl_mpi_array **out)
{
    gpucl_mpi_array *array = *out = calloc(1, sizeof *array);
    if (!array) {
        gpucl_array_release(whole);
        return out_of_memory();
    }
    array->cluster = cluster;
    array->whole = whole;
    array->next = cluster->arrays;
    cluster->arrays = array;
    return GPUCL_OK;
}

gpucl_status array_keep_if(gpucl_status status, gpucl_mpi_array **array)
{
    if (status != GPUCL_OK) {
        gpucl_mpi_array_release(*array);
        *array = NULL;
    }
    return status;
}

gpucl_status array_check(const gpucl_mpi_context *cluster, const gpucl_mpi_array *array)
{
    if (!array)
        return refuse(GPUCL_ERROR_ARGUMENT, "an array is NULL");
    if (array->cluster != cluster)
        return refuse(GPUCL_ERROR_ARGUMENT, "the arrays belong to different MPI contexts");
    return GPUCL_OK;
}

gpucl_status array_check_readable(const gpucl_mpi_context *cluster, const gpucl_mpi_array *array)
{
    gpucl_status status = array_check(cluster, array);

    return status == GPUCL_OK ? failure_repeat(&array->spoilt) : status;
}

void array_mark_written(gpucl_mpi_array *array)
{
    array->is_unsettled = true;
    array->spoilt.status = GPUCL_OK;
}

gpucl_value gpucl_mpi_array_value(gpucl_mpi_array *array)
{
    return (gpucl_value){.kind = VALUE_MPI_ARRAY, .data = array};
}

gpucl_status value_for_core(const gpucl_mpi_context *cluster, gpucl_value value, gpucl_value *out)
{
    const gpucl_mpi_array *array = value.data;

    *out = value;
    if (value.kind != VALUE_MPI_ARRAY)
        return GPUCL_OK;
    gpucl_status status = array_check_readable(cluster, array);
    if (status == GPUCL_OK) {
        *out = gpucl_device_array(array->whole);
        out->flags = value.flags;
    }
    return status;
}

/* ---- Making and describing ---- */

static gpucl_status check_parts(const int64_t *parts, size_t rank, int rank_count)
{
    int64_t product = 1;

    for (size_t axis = 0; axis < 3; axis++) {
        if (rank > 0 && axis >= rank && parts[axis] != 1)
            return refuse(GPUCL_ERROR_ARGUMENT, "an array of rank %zu has no axis %zu to cut into parts",
                          rank, axis);
        product =
            parts[axis] < 1 || parts[axis] > rank_count || product > rank_count ? 0 : product * parts[axis];
    }
    if (product == rank_count)
        return GPUCL_OK;
    return refuse(GPUCL_ERROR_ARGUMENT,
                  "%" PRId64 " x %" PRId64 " x %" PRId64 " parts do not give a block to each of %d ranks",
                  parts[0], parts[1], parts[2], rank_count);
}

gpucl_status array_create(gpucl_mpi_context *cluster, gpucl_type type, const int64_t *shape, size_t rank,
                          const int64_t *parts, gpucl_mpi_array **out)
{
    gpucl_array *whole = NULL;
    gpucl_status status = parts ? check_parts(parts, rank, cluster->transport.base.rank_count) : GPUCL_OK;

    if (status == GPUCL_OK)
        status = gpucl_cluster_create_array(cluster->core, type, shape, rank, parts, &whole);
    return status == GPUCL_OK ? array_adopt(cluster, whole, out) : status;
}

gpucl_status gpucl_mpi_array_create_blocks(gpucl_mpi_context *cluster, gpucl_type type, const int64_t *shape,
                                           size_t rank, const int64_t *parts, gpucl_mpi_array **array)
{
    if (array)
        *array = NULL;
    if (!cluster || !array)
        return refuse(GPUCL_ERROR_ARGUMENT, "the MPI context, or the place for the array, is NULL");
    gpucl_status status = call_begin(cluster, CALL_CHANGES);
    if (status != GPUCL_OK)
        return status;
    return array_keep_if(call_agree(cluster, array_create(cluster, type, shape, rank, parts, array)), array);
}

gpucl_status gpucl_mpi_array_create(gpucl_mpi_context *cluster, gpucl_type type, const int64_t *shape,
                                    size_t rank, gpucl_mpi_array **array)
{
    int64_t slabs[] = {cluster ? cluster->transport.base.rank_count : 1, 1, 1};

    return gpucl_mpi_array_create_blocks(cluster, type, shape, rank, slabs, array);
}

void gpucl_mpi_array_release(gpucl_mpi_array *array)
{
    if (!array)
        return;
    gpucl_mpi_array **link = &array->cluster->arrays;
    while (*link && *link != array)
        link = &(*link)->next;
    if (!*link)
        return; /* it is lent to a save callback */
    *link = array->next;
    gpucl_array_release(array->whole);
    free(array);
}

gpucl_type gpucl_mpi_array_type(const gpucl_mpi_array *array)
{
    return gpucl_array_type(array ? array->whole : NULL);
}

size_t gpucl_mpi_array_rank(const gpucl_mpi_array *array)
{
    return gpucl_array_rank(array ? array->whole : NULL);
}

const int64_t *gpucl_mpi_array_shape(const gpucl_mpi_array *array)
{
    return gpucl_array_shape(array ? array->whole : NULL);
}

size_t gpucl_mpi_array_block(const gpucl_mpi_array *array, int64_t *first, int64_t *count)
{
    int64_t firsts[GPUCL_MAX_RANK], counts[GPUCL_MAX_RANK];

    if (!array)
        return 0;
    gpucl_cluster_block(array->whole, firsts, counts);
    size_t size = gpucl_type_size(gpucl_array_type(array->whole));
    for (size_t axis = 0; axis < gpucl_array_rank(array->whole); axis++) {
        size *= (size_t)counts[axis];
        if (first)
            first[axis] = firsts[axis];
        if (count)
            count[axis] = counts[axis];
    }
    return size;
}

size_t gpucl_mpi_array_slab(const gpucl_mpi_array *array, int64_t *first_row, int64_t *row_count)
{
    int64_t first[GPUCL_MAX_RANK] = {0}, count[GPUCL_MAX_RANK] = {array != NULL};
    size_t size = gpucl_mpi_array_block(array, first, count);

    if (first_row)
        *first_row = first[0];
    if (row_count)
        *row_count = count[0];
    return size;
}

/* ---- Reading and writing ---- */

/* What a rank's buffer holds. */
typedef enum portion { PORTION_WHOLE, PORTION_SLAB, PORTION_BLOCK } portion;

static gpucl_status check_size(const gpucl_mpi_array *array, portion portion, const void *data, size_t size)
{
    static const char *const nouns[] = {"array", "slab", "block"};
    size_t wanted =
        portion == PORTION_WHOLE ? gpucl_array_size(array->whole) : gpucl_mpi_array_block(array, NULL, NULL);

    if (size == wanted && (data || size == 0))
        return GPUCL_OK;
    return refuse(GPUCL_ERROR_ARGUMENT, "the %s has %zu bytes, but rank %d gave %s of %zu", nouns[portion],
                  wanted, array->cluster->transport.base.rank, data ? "a buffer" : "NULL, and a size", size);
}

static gpucl_status copy_from_whole(void *whole, int64_t offset, void *elements, size_t size)
{
    memcpy(elements, (const char *)whole + offset, size);
    return GPUCL_OK;
}

static gpucl_status write_block(const gpucl_mpi_array *array, const void *data, size_t size)
{
    gpucl_array *view = NULL;
    gpucl_status status = gpucl_cluster_view_block(array->whole, true, &view);

    if (status == GPUCL_OK && size > 0)
        status = gpucl_array_write(view, data, size);
    gpucl_array_release(view);
    return status;
}

static gpucl_status write_array(gpucl_mpi_array *array, portion portion, const void *data, size_t size)
{
    if (!array)
        return refuse(GPUCL_ERROR_ARGUMENT, "the array is NULL");
    gpucl_status status = call_begin_settled(array->cluster, CALL_CHANGES);
    if (status == GPUCL_OK)
        status = call_agree(array->cluster, check_size(array, portion, data, size));
    if (status != GPUCL_OK)
        return status;

    array_mark_written(array);
    status = portion == PORTION_WHOLE
                 ? block_fill(array->whole, &(element_store){copy_from_whole, (void *)data, false})
                 : write_block(array, data, size);
    return call_end(array->cluster, status);
}

gpucl_status gpucl_mpi_array_write(gpucl_mpi_array *array, const void *data, size_t size)
{
    return write_array(array, PORTION_WHOLE, data, size);
}

gpucl_status gpucl_mpi_array_write_slab(gpucl_mpi_array *array, const void *data, size_t size)
{
    return write_array(array, PORTION_SLAB, data, size);
}

gpucl_status gpucl_mpi_array_write_block(gpucl_mpi_array *array, const void *data, size_t size)
{
    return write_array(array, PORTION_BLOCK, data, size);
}

static gpucl_status read_block(const gpucl_mpi_array *array, void *out, size_t size)
{
    gpucl_array *view = NULL;
    gpucl_status status = gpucl_cluster_view_block(array->whole, false, &view);

    if (status == GPUCL_OK && size > 0)
        status = gpucl_array_read(view, out, size);
    gpucl_array_release(view);
    return status;
}

static gpucl_status read_array(gpucl_mpi_array *array, portion portion, int root, void *out, size_t size)
{
    if (!array)
        return refuse(GPUCL_ERROR_ARGUMENT, "the array is NULL");
    gpucl_mpi_context *cluster = array->cluster;
    bool receives = root == EVERY_RANK || root == cluster->transport.base.rank;
    gpucl_status status = call_begin_settled(cluster, CALL_READS);
    if (status == GPUCL_OK)
        status = failure_repeat(&array->spoilt);
    if (status == GPUCL_OK)
        status = call_agree(cluster, receives ? check_size(array, portion, out, size) : GPUCL_OK);
    if (status != GPUCL_OK)
        return status;

    return call_end(cluster, portion == PORTION_WHOLE
                                 ? gpucl_cluster_read(cluster->core, array->whole, root, out)
                                 : read_block(array, out, size));
}

gpucl_status gpucl_mpi_array_read(gpucl_mpi_array *array, void *out, size_t size)
{
    return read_array(array, PORTION_WHOLE, EVERY_RANK, out, size);
}

gpucl_status gpucl_mpi_array_read_slab(gpucl_mpi_array *array, void *out, size_t size)
{
    return read_array(array, PORTION_SLAB, EVERY_RANK, out, size);
}

gpucl_status gpucl_mpi_array_read_block(gpucl_mpi_array *array, void *out, size_t size)
{
    return read_array(array, PORTION_BLOCK, EVERY_RANK, out, size);
}

gpucl_status gpucl_mpi_array_gather(gpucl_mpi_array *array, int root, void *out, size_t size)
{
    if (array && (root < 0 || root >= array->cluster->transport.base.rank_count))
        return refuse(GPUCL_ERROR_ARGUMENT, "there is no rank %d", root);
    return read_array(array, PORTION_WHOLE, root, out, size);
}
