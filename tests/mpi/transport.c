/* The transport by itself: any rank may stop at any call, and all then settle and start again. */
#include "mpi/transport.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The large sizes go in several pieces. */
enum {
    SMALL = 24,
    MEDIUM = 300000,
    LARGE = 17 << 20,
    MANY_TOTALS = (1 << 20) + 3,
    CALL_COUNT = 6,
    MOST_RANKS = 8
};

static mpi_transport whole;
static transport *const link = &whole.base;
static unsigned char *out, *in;
static total *totals;
static double clock_rate = 1000;
static int alarm_count;

#define EXPECT(condition) ((condition) ? (void)0 : give_up(#condition, __LINE__))

static _Noreturn void give_up(const char *what, int line)
{
    fprintf(stderr, "%s:%d: rank %d: %s\n", __FILE__, line, link->rank, what);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

double MPI_Wtime(void)
{
    return PMPI_Wtime() * clock_rate;
}

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm group,
              MPI_Request *request)
{
    alarm_count += type != MPI_BYTE;
    return PMPI_Isend(data, count, type, to, tag, group, request);
}

static gpucl_status pass_round(size_t size, int mark)
{
    int next = (link->rank + 1) % link->rank_count,
        last = (link->rank + link->rank_count - 1) % link->rank_count;

    memset(out, mark + link->rank, size);
    gpucl_status status =
        link->exchange(link, &(parcel){next, out, size}, 1, &(parcel){last, in, size}, 1, NULL);
    EXPECT(status != GPUCL_OK || (in[0] == (unsigned char)(mark + last) && in[size - 1] == in[0]));
    return status;
}

static gpucl_status add_up(size_t count, int mark)
{
    int64_t ranks = link->rank_count;

    for (size_t i = 0; i < count; i++)
        totals[i] = whole_total(REDUCE_SUM, (int64_t)i + mark + link->rank);
    gpucl_status status = link->combine(link, totals, count);
    for (size_t i = 0; i < count && status == GPUCL_OK; i++)
        EXPECT(totals[i].whole == ranks * ((int64_t)i + mark) + ranks * (ranks - 1) / 2);
    return status;
}

static gpucl_status tell_all(size_t size, int mark)
{
    memset(in + (size_t)link->rank * size, mark + link->rank, size);
    gpucl_status status = link->share(link, in, size);
    for (size_t i = 0; i < (size_t)link->rank_count * size && status == GPUCL_OK; i++)
        EXPECT(in[i] == (unsigned char)((size_t)mark + i / size));
    return status;
}

/* Once a call has failed, the memory that it was given must be left alone. */
static gpucl_status make_calls(int count, int mark)
{
    gpucl_status status = GPUCL_OK;

    for (int call = 0; call < count && status == GPUCL_OK; call++) {
        size_t size = call < 3 ? SMALL : MEDIUM;

        status = call % 3 == 0   ? pass_round(size, mark)
                 : call % 3 == 1 ? add_up(size / 8, mark)
                                 : tell_all(size, mark);
    }
    return status;
}

static verdict settle(bool has_stopped, gpucl_status status, int64_t turn)
{
    verdict verdict = {.status = status, .turn = turn};

    snprintf(verdict.message, sizeof verdict.message, "from %d", link->rank);
    link->settle(link, has_stopped, &verdict);
    return verdict;
}

/* The set bits of `stoppers` are ranks, and each stops one call before the last did. */
static void test_stopping(unsigned stoppers, int stop_at, int mark)
{
    bool stops = stoppers >> link->rank & 1;
    int own_stop = -1, first_rank = -1, first_stop = CALL_COUNT + 1;

    for (int rank = 0; rank < link->rank_count; rank++) {
        if (!(stoppers >> rank & 1))
            continue;
        own_stop = rank == link->rank ? stop_at : own_stop;
        first_rank = stop_at < first_stop ? rank : first_rank;
        first_stop = stop_at;
        stop_at -= stop_at > 0;
    }
    whole.call++;
    gpucl_status status = make_calls(stops ? own_stop : CALL_COUNT, mark);
    EXPECT(status == GPUCL_OK || link->combine(link, totals, 1) != GPUCL_OK);
    verdict got =
        stops ? settle(true, GPUCL_ERROR_MEMORY, own_stop) : settle(status != GPUCL_OK, status, INT64_MAX);
    EXPECT(got.status == GPUCL_ERROR_MEMORY && got.rank == first_rank && got.message[5] == '0' + first_rank);
}

/* With the clock stopped, they wait for each other however busy the machine is. */
static void test_no_alarm_if_all_stop(void)
{
    clock_rate = alarm_count = 0;
    EXPECT(settle(true, GPUCL_ERROR_KERNEL, 1).rank == 0 && alarm_count == 0);
    clock_rate = 1000;
}

/* Rank 1 has heard rank 0's alarm for the next call before rank 2 sends to it in this one. */
static void test_alarm_waits_for_its_call(void)
{
    whole.call++;
    if (link->rank == 1) {
        int has_come = false;

        while (!has_come)
            MPI_Request_get_status(whole.alarm, &has_come, MPI_STATUS_IGNORE);
        EXPECT(link->exchange(link, &(parcel){2, out, SMALL}, 1, NULL, 0, NULL) == GPUCL_OK);
        EXPECT(link->exchange(link, NULL, 0, &(parcel){2, in, SMALL}, 1, NULL) == GPUCL_OK);
    } else if (link->rank == 2) {
        EXPECT(link->exchange(link, NULL, 0, &(parcel){1, in, SMALL}, 1, NULL) == GPUCL_OK);
        EXPECT(link->exchange(link, &(parcel){1, out, SMALL}, 1, NULL, 0, NULL) == GPUCL_OK);
    }
    whole.call++;
    EXPECT(link->rank == 0 || add_up(1, 0) != GPUCL_OK);
    EXPECT(settle(true, link->rank ? GPUCL_OK : GPUCL_ERROR_RUN, 0).status == GPUCL_ERROR_RUN);
}

static void test_large_calls(void)
{
    EXPECT(pass_round(LARGE, 1) == GPUCL_OK && add_up(MANY_TOTALS, 2) == GPUCL_OK);
    EXPECT(tell_all(LARGE / (size_t)link->rank_count, 3) == GPUCL_OK);
    if (link->rank > 0)
        pass_round(LARGE, 4);
    EXPECT(settle(true, link->rank ? GPUCL_OK : GPUCL_ERROR_RUN, 0).status == GPUCL_ERROR_RUN);
}

/* It fills a piece only when it has been asked for it a second time. */
typedef struct slow_filler {
    parcel_hooks hooks;
    const void *asked;
    size_t right_bytes;
} slow_filler;

static bool fill_piece(parcel_hooks *hooks, const parcel *piece)
{
    slow_filler *filler = (slow_filler *)hooks;
    bool is_second = filler->asked == piece->data;

    if (is_second)
        memset(piece->data, 1 + (int)(((unsigned char *)piece->data - out) / PARCEL_PIECE_SIZE), piece->size);
    filler->asked = piece->data;
    return is_second;
}

static void check_piece(parcel_hooks *hooks, const parcel *piece)
{
    const unsigned char *bytes = piece->data;

    for (size_t i = 0; i < piece->size; i++)
        ((slow_filler *)hooks)->right_bytes += bytes[i] == 1 + (bytes - in) / PARCEL_PIECE_SIZE;
}

static void test_pieces_go_when_filled(void)
{
    int next = (link->rank + 1) % link->rank_count,
        last = (link->rank + link->rank_count - 1) % link->rank_count;
    slow_filler filler = {.hooks = {fill_piece, check_piece}};

    memset(out, 0, LARGE);
    memset(in, 0, LARGE);
    EXPECT(link->exchange(link, &(parcel){next, out, LARGE}, 1, &(parcel){last, in, LARGE}, 1,
                          &filler.hooks) == GPUCL_OK);
    EXPECT(filler.right_bytes == LARGE);
}

int main(int argc, char **argv)
{
    int count, dimensions[2] = {0}, periods[2] = {0};
    MPI_Comm grid;

    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    MPI_Dims_create(count, 2, dimensions);
    MPI_Cart_create(MPI_COMM_WORLD, 2, dimensions, periods, false, &grid);
    out = calloc(LARGE, 1), in = malloc(LARGE), totals = malloc(MANY_TOTALS * sizeof *totals);
    EXPECT(count >= 3 && count <= MOST_RANKS && out && in && totals &&
           transport_open(&whole, grid) == GPUCL_OK);
    EXPECT(link->dimension_count == 2 && link->dimensions[0] == dimensions[0] &&
           link->dimensions[1] == dimensions[1]);

    test_no_alarm_if_all_stop();
    test_alarm_waits_for_its_call();
    test_pieces_go_when_filled();
    test_large_calls();
    for (unsigned stoppers = 1, mark = 0; stoppers < 1U << count; stoppers++)
        for (int stop_at = 0; stop_at <= CALL_COUNT; stop_at++)
            test_stopping(stoppers, stop_at, (int)(mark++ % 200));
    EXPECT(make_calls(CALL_COUNT, 0) == GPUCL_OK && settle(false, GPUCL_OK, INT64_MAX).status == GPUCL_OK);

    transport_close(&whole);
    free(out), free(in), free(totals);
    MPI_Comm_free(&grid);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
