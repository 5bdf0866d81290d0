/* The public face of distributed arrays. */
#include <stdlib.h>

#include "cluster.h"

enum { EVERY_RANK = -1 };

static gpucl_status describe(gpucl_mpi_array *array, gpucl_type type, const int64_t *shape, size_t rank)
{
    int64_t size = (int64_t)gpucl_type_size(type);

    if (size == 0)
        return refuse(GPUCL_ERROR_ARGUMENT, "%d is not an element type", (int)type);
    if (rank > GPUCL_MAX_RANK || (rank > 0 && !shape))
        return refuse(GPUCL_ERROR_ARGUMENT, "an array needs a shape of at most %d axes", GPUCL_MAX_RANK);
    array->type = type;
    array->rank = rank;
    array->row_size = (size_t)size;
    for (size_t axis = rank; axis-- > 0;) {
        array->row_size = (size_t)size;
        array->shape[axis] = shape[axis];
        if (shape[axis] < 0)
            return refuse(GPUCL_ERROR_ARGUMENT, "axis %zu of the shape is negative", axis);
        if (__builtin_mul_overflow(size, shape[axis], &size))
            return refuse(GPUCL_ERROR_MEMORY, "the array would have more than 2^63 bytes");
    }
    array->length = rank ? shape[0] : 1;
    array->slab =
        rank ? rows_share(shape[0], array->cluster->rank, array->cluster->rank_count) : (row_range){0, 1};
    array->window = array->slab;
    return GPUCL_OK;
}

static gpucl_status create_here(gpucl_mpi_context *cluster, gpucl_type type, const int64_t *shape,
                                size_t rank, gpucl_mpi_array **out)
{
    gpucl_mpi_array *array = *out = calloc(1, sizeof *array);
    if (!array)
        return out_of_memory();

    array->cluster = cluster;
    array->next = cluster->arrays;
    cluster->arrays = array;
    array->held = calloc((size_t)cluster->rank_count, sizeof *array->held);
    gpucl_status status = array->held ? describe(array, type, shape, rank) : out_of_memory();
    return status == GPUCL_OK ? array_allocate(array) : status;
}

gpucl_status gpucl_mpi_array_create(gpucl_mpi_context *cluster, gpucl_type type, const int64_t *shape,
                                    size_t rank, gpucl_mpi_array **array)
{
    if (array)
        *array = NULL;
    if (!cluster || !array)
        return refuse(GPUCL_ERROR_ARGUMENT, "the MPI context, or the place for the array, is NULL");

    gpucl_status status = gpucl_mpi_context_agree(cluster, create_here(cluster, type, shape, rank, array));
    if (status != GPUCL_OK) {
        gpucl_mpi_array_release(*array);
        *array = NULL;
    }
    return status;
}

void gpucl_mpi_array_release(gpucl_mpi_array *array)
{
    if (!array)
        return;
    gpucl_mpi_array **link = &array->cluster->arrays;
    while (*link != array)
        link = &(*link)->next;
    *link = array->next;

    steps_forget(array->cluster, array);
    gpucl_array_release(array->storage);
    free(array->host_copy);
    free(array->held);
    free(array);
}

size_t gpucl_mpi_array_slab(const gpucl_mpi_array *array, int64_t *first_row, int64_t *row_count)
{
    row_range slab = array ? array->slab : (row_range){0, 0};

    if (first_row)
        *first_row = slab.first;
    if (row_count)
        *row_count = slab.count;
    return array ? (size_t)slab.count * array->row_size : 0;
}

gpucl_value gpucl_mpi_array_value(gpucl_mpi_array *array)
{
    return (gpucl_value){.kind = VALUE_MPI_ARRAY, .data = array};
}

static gpucl_status check_size(const gpucl_mpi_array *array, bool is_whole, const void *data, size_t size)
{
    size_t wanted = (size_t)(is_whole ? array->length : array->slab.count) * array->row_size;

    if (size == wanted && (data || size == 0))
        return GPUCL_OK;
    return refuse(GPUCL_ERROR_ARGUMENT, "the %s has %zu bytes, but rank %d gave %s of %zu",
                  is_whole ? "array" : "slab", wanted, array->cluster->rank,
                  data ? "a buffer" : "NULL, and a size", size);
}

static gpucl_status write_array(gpucl_mpi_array *array, bool is_whole, const void *data, size_t size)
{
    if (!array)
        return refuse(GPUCL_ERROR_ARGUMENT, "the array is NULL");
    gpucl_mpi_context *cluster = array->cluster;
    gpucl_status status = cluster_settle(cluster);
    if (status == GPUCL_OK)
        status = gpucl_mpi_context_agree(cluster, check_size(array, is_whole, data, size));
    if (status != GPUCL_OK)
        return status;

    status = array->storage ? GPUCL_OK : array_allocate(array);
    if (status == GPUCL_OK)
        status = is_whole ? array_fill(array, data) : array_write_rows(array, array->slab, data);
    if (!is_whole)
        array_forget_copies(array);
    array->spoilt.status = GPUCL_OK;
    array->is_unsettled = true;
    cluster_note(cluster, status);
    return cluster_settle(cluster);
}

gpucl_status gpucl_mpi_array_write_slab(gpucl_mpi_array *array, const void *data, size_t size)
{
    return write_array(array, false, data, size);
}

gpucl_status gpucl_mpi_array_write(gpucl_mpi_array *array, const void *data, size_t size)
{
    return write_array(array, true, data, size);
}

static gpucl_status wait_to_read(gpucl_mpi_array *array)
{
    gpucl_status status = cluster_settle(array->cluster);
    return status == GPUCL_OK ? array_check_unspoilt(array) : status;
}

gpucl_status gpucl_mpi_array_read_slab(gpucl_mpi_array *array, void *out, size_t size)
{
    if (!array)
        return refuse(GPUCL_ERROR_ARGUMENT, "the array is NULL");
    gpucl_status status = wait_to_read(array);
    if (status != GPUCL_OK)
        return status;

    status = check_size(array, false, out, size);
    if (status == GPUCL_OK)
        status = array_read_rows(array, array->slab, out);
    return gpucl_mpi_context_agree(array->cluster, status);
}

/* A rank that receives has its own slab in `out` already; any other has it in `slab`. */
static gpucl_status gather_slabs(const gpucl_mpi_array *array, int root, const void *slab, void *out)
{
    gpucl_mpi_context *cluster = array->cluster;
    MPI_Datatype row = array_row_type(array);

    for (int rank = 0; rank < cluster->rank_count; rank++) {
        row_range share = rows_share(array->length, rank, cluster->rank_count);
        cluster->starts[rank] = (int)share.first;
        cluster->counts[rank] = (int)share.count;
    }
    int code = root == EVERY_RANK
                   ? MPI_Allgatherv(MPI_IN_PLACE, 0, row, out, cluster->counts, cluster->starts, row,
                                    cluster->communicator)
                   : MPI_Gatherv(root == cluster->rank ? MPI_IN_PLACE : slab, (int)array->slab.count, row,
                                 out, cluster->counts, cluster->starts, row, root, cluster->communicator);
    MPI_Type_free(&row);
    return status_of_mpi(code);
}

static gpucl_status read_whole(gpucl_mpi_array *array, int root, void *out, size_t size)
{
    if (!array)
        return refuse(GPUCL_ERROR_ARGUMENT, "the array is NULL");
    gpucl_status status = wait_to_read(array);
    if (status != GPUCL_OK)
        return status;

    bool receives = root == EVERY_RANK || root == array->cluster->rank;
    char *spare = receives ? NULL : malloc(gpucl_mpi_array_slab(array, NULL, NULL) + 1);
    status = array_check_can_send(array, array->length);
    if (status == GPUCL_OK)
        status = receives ? check_size(array, true, out, size) : spare ? GPUCL_OK : out_of_memory();
    if (status == GPUCL_OK && array->slab.count > 0 && array->row_size > 0)
        status = array_read_rows(
            array, array->slab, receives ? (char *)out + (size_t)array->slab.first * array->row_size : spare);

    status = gpucl_mpi_context_agree(array->cluster, status);
    if (status == GPUCL_OK && array->rank > 0 && array->length > 0 && array->row_size > 0)
        status = gather_slabs(array, root, spare, out);
    free(spare);
    return status;
}

gpucl_status gpucl_mpi_array_read(gpucl_mpi_array *array, void *out, size_t size)
{
    return read_whole(array, EVERY_RANK, out, size);
}

gpucl_status gpucl_mpi_array_gather(gpucl_mpi_array *array, int root, void *out, size_t size)
{
    if (array && (root < 0 || root >= array->cluster->rank_count))
        return refuse(GPUCL_ERROR_ARGUMENT, "there is no rank %d", root);
    return read_whole(array, root, out, size);
}
