/* One rank's rows of an array. Nothing here is collective. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cluster.h"

static void shape_of_rows(const gpucl_mpi_array *array, int64_t row_count, int64_t shape[GPUCL_MAX_RANK])
{
    memcpy(shape, array->shape, sizeof array->shape);
    shape[0] = row_count;
}

gpucl_status array_allocate(gpucl_mpi_array *array)
{
    int64_t shape[GPUCL_MAX_RANK];

    shape_of_rows(array, array->window.count, shape);
    return gpucl_array_create(array->cluster->local, array->type, shape, array->rank, &array->storage);
}

gpucl_status array_view(const gpucl_mpi_array *array, row_range rows, gpucl_array **view)
{
    int64_t shape[GPUCL_MAX_RANK], row_length = (int64_t)(array->row_size / gpucl_type_size(array->type));
    int64_t skipped = rows.count ? rows_distance(array->window.first, rows.first, array->length) : 0;

    shape_of_rows(array, rows.count, shape);
    return gpucl_array_view(array->storage, skipped * row_length, shape, array->rank, NULL, view);
}

gpucl_status array_read_rows(const gpucl_mpi_array *array, row_range rows, void *out)
{
    gpucl_array *view = NULL;
    size_t size = (size_t)rows.count * array->row_size;
    gpucl_status status = size ? array_view(array, rows, &view) : GPUCL_OK;

    if (view)
        status = gpucl_array_read(view, out, size);
    gpucl_array_release(view);
    return status;
}

gpucl_status array_write_rows(const gpucl_mpi_array *array, row_range rows, const void *data)
{
    gpucl_array *view = NULL;
    size_t size = (size_t)rows.count * array->row_size;
    gpucl_status status = size ? array_view(array, rows, &view) : GPUCL_OK;

    if (view)
        status = gpucl_array_write(view, data, size);
    gpucl_array_release(view);
    return status;
}

gpucl_status array_fill(const gpucl_mpi_array *array, const void *whole)
{
    row_spans rows = rows_unwrapped(array->window, array->length);
    gpucl_status status = GPUCL_OK;

    for (int i = 0; i < rows.count && status == GPUCL_OK && array->row_size; i++)
        status = array_write_rows(array, rows.spans[i],
                                  (const char *)whole + (size_t)rows.spans[i].first * array->row_size);
    return status;
}

static gpucl_status copy_window(const gpucl_mpi_array *from, const gpucl_mpi_array *to)
{
    row_spans rows = rows_unwrapped(from->window, from->length);
    void *elements;

    if (rows.count == 0 || from->row_size == 0)
        return GPUCL_OK;
    gpucl_status status = gpucl_array_map(from->storage, &elements);
    if (status != GPUCL_OK)
        return status;
    const char *next = elements;
    for (int i = 0; i < rows.count && status == GPUCL_OK; i++) {
        status = array_write_rows(to, rows.spans[i], next);
        next += (size_t)rows.spans[i].count * from->row_size;
    }
    gpucl_status unmapped = gpucl_array_unmap(from->storage);
    return status != GPUCL_OK ? status : unmapped;
}

static gpucl_status move_to_window(gpucl_mpi_array *array, row_range window)
{
    gpucl_mpi_array wider = *array;

    wider.window = window;
    wider.host_copy = NULL;
    gpucl_status status = array_allocate(&wider);
    if (status == GPUCL_OK)
        status = copy_window(array, &wider);
    /* Steps that were agreed on earlier count on the host copy, so it is replaced only if the rest has
     * worked.
     */
    if (status == GPUCL_OK && !(wider.host_copy = malloc((size_t)window.count * array->row_size + 1)))
        status = out_of_memory();

    gpucl_mpi_array *loser = status == GPUCL_OK ? array : &wider;
    gpucl_array_release(loser->storage);
    free(loser->host_copy);
    if (status == GPUCL_OK)
        *array = wider;
    return status;
}

gpucl_status array_widen(gpucl_mpi_array *array, row_range rows)
{
    if (!rows_contain(array->window, rows, array->length))
        return move_to_window(array, rows_cover(array->window, rows, array->length));
    if (!array->host_copy)
        array->host_copy = malloc((size_t)array->window.count * array->row_size + 1);
    return array->host_copy ? GPUCL_OK : out_of_memory();
}

void array_forget_copies(gpucl_mpi_array *array)
{
    memset(array->held, 0, (size_t)array->cluster->rank_count * sizeof *array->held);
}

/* The core would hold the storage spoilt until its halo was overwritten too, so that is given up. */
void array_spoil(gpucl_mpi_array *array, gpucl_status status)
{
    array->spoilt.status = status;
    snprintf(array->spoilt.message, sizeof array->spoilt.message, "%s", gpucl_last_error());
    gpucl_array_release(array->storage);
    array->storage = NULL;
}

gpucl_status array_check_unspoilt(const gpucl_mpi_array *array)
{
    const failure *spoilt = &array->spoilt;
    return spoilt->status == GPUCL_OK ? GPUCL_OK : gpucl_set_last_error(spoilt->status, spoilt->message);
}

gpucl_status array_check_can_send(const gpucl_mpi_array *array, int64_t row_count)
{
    if (array->row_size <= INT_MAX && row_count <= INT_MAX)
        return GPUCL_OK;
    return refuse(GPUCL_ERROR_UNSUPPORTED,
                  "cannot send %" PRId64 " rows of %zu bytes at once: MPI takes at most %d of either",
                  row_count, array->row_size, INT_MAX);
}

MPI_Datatype array_row_type(const gpucl_mpi_array *array)
{
    MPI_Datatype type;

    MPI_Type_contiguous((int)array->row_size, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    return type;
}
