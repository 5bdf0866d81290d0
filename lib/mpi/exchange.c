/* Sends each rank the rows that it needs and lacks. Both ends work that out from the same facts, so the only
 * messages are the rows themselves. */
#include "step.h"

static char *host_copy(const gpucl_mpi_array *array, row_range rows)
{
    return array->host_copy +
           (size_t)rows_distance(array->window.first, rows.first, array->length) * array->row_size;
}

static row_spans lacking(const step *step, size_t argument, int rank)
{
    const gpucl_mpi_array *array = split_argument(step, argument);
    row_spans rows = rows_unwrapped(*step_need(step, rank, argument), array->length);

    rows = rows_without(rows, rows_share(array->length, rank, step->cluster->rank_count), array->length);
    return rows_without(rows, array->held[rank], array->length);
}

static row_spans passing(const step *step, size_t argument, int from, int to)
{
    row_range owned = rows_share(split_argument(step, argument)->length, from, step->cluster->rank_count);
    return rows_within(lacking(step, argument, to), owned);
}

/* All are read before any is sent, as MPI may use a buffer until the send ends. */
static void pack_outgoing(const step *step, size_t argument)
{
    gpucl_mpi_context *cluster = step->cluster;
    const gpucl_mpi_array *array = split_argument(step, argument);
    row_range latest = {0, 0};

    for (int rank = 0; rank < cluster->rank_count; rank++) {
        row_spans rows = passing(step, argument, cluster->rank, rank);

        for (int i = 0; i < rows.count; i++) {
            if (rows_contain(latest, rows.spans[i], array->length))
                continue;
            latest = rows.spans[i];
            cluster_note(cluster, array_read_rows(array, latest, host_copy(array, latest)));
        }
    }
}

/* Messages between two ranks keep their order, so they need no tags. */
static void post(step *step, const gpucl_mpi_array *array, row_spans rows, int peer, bool sends)
{
    gpucl_mpi_context *cluster = step->cluster;

    for (int i = 0; i < rows.count; i++) {
        MPI_Datatype row = array_row_type(array);
        MPI_Request *request = &step->requests[step->request_count++];
        char *data = host_copy(array, rows.spans[i]);
        int count = (int)rows.spans[i].count;
        int code = sends ? MPI_Isend(data, count, row, peer, 0, cluster->communicator, request)
                         : MPI_Irecv(data, count, row, peer, 0, cluster->communicator, request);

        cluster_note(cluster, status_of_mpi(code));
        step->request_count -= code != MPI_SUCCESS;
        cluster->bytes_sent += sends ? count * (int64_t)array->row_size : 0;
        MPI_Type_free(&row);
    }
}

void exchange_start(step *step)
{
    int here = step->cluster->rank;

    step->request_count = 0;
    for (size_t i = 0; i < step->argument_count; i++) {
        const gpucl_mpi_array *array = split_argument(step, i);
        if (!array)
            continue;

        pack_outgoing(step, i);
        for (int rank = 0; rank < step->cluster->rank_count; rank++) {
            post(step, array, passing(step, i, rank, here), rank, false);
            post(step, array, passing(step, i, here, rank), rank, true);
        }
    }
}

/* One range must stand for all that a rank holds, so old rows are remembered only if they join the new. */
static void remember(gpucl_mpi_array *array, int rank, row_range need)
{
    row_range held = array->held[rank], both = rows_cover(held, need, array->length);
    row_spans gaps = rows_without(rows_unwrapped(both, array->length), held, array->length);

    array->held[rank] = rows_without(gaps, need, array->length).count == 0 ? both : need;
}

void exchange_finish(step *step)
{
    gpucl_mpi_context *cluster = step->cluster;

    cluster_note(cluster,
                 status_of_mpi(MPI_Waitall(step->request_count, step->requests, MPI_STATUSES_IGNORE)));
    for (size_t i = 0; i < step->argument_count; i++) {
        gpucl_mpi_array *array = split_argument(step, i);
        if (!array)
            continue;

        row_spans rows = lacking(step, i, cluster->rank);
        for (int j = 0; j < rows.count; j++)
            cluster_note(cluster, array_write_rows(array, rows.spans[j], host_copy(array, rows.spans[j])));
        for (int rank = 0; rank < cluster->rank_count; rank++)
            remember(array, rank, *step_need(step, rank, i));
    }
}
