/* Every wait here also watches for an alarm, which a rank sends when it has stopped and others have not. */
#include "transport.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "failure.h"

enum { PARCEL_TAG, ALARM_TAG };

/* Anything larger goes in several collectives. */
enum { SCRATCH_SIZE = 16 << 20 };
_Static_assert((size_t)PARCEL_PIECE_SIZE <= SCRATCH_SIZE,
               "clearing up receives pieces in the scratch memory");

/* Ranks mostly find a mistake together. Waiting so long for the others spares an alarm from each to each. */
static const double alarm_delay_seconds = 0.2;

/* A message that is already on its way comes sooner than this. */
static const double spin_seconds = 1e-4;

static const char interruption[] = "another rank has failed";

static bool works(mpi_transport *self, int code)
{
    if (self->code == MPI_SUCCESS)
        self->code = code;
    return self->code == MPI_SUCCESS;
}

/* MPI's own waits would spin on a core that a CPU device's workers need. */
static void yield_if_late(double start)
{
    if (MPI_Wtime() - start > spin_seconds)
        sched_yield();
}

/* ---- Alarms ---- */

static void listen_for_alarm(mpi_transport *self)
{
    works(self,
          MPI_Irecv(&self->alarm_text, 1, MPI_INT64_T, MPI_ANY_SOURCE, ALARM_TAG, self->work, &self->alarm));
}

static bool is_alarmed(const mpi_transport *self)
{
    return self->alarmed_call <= self->call;
}

static void take_alarm(mpi_transport *self)
{
    self->received++;
    self->alarmed_call = MIN(self->alarmed_call, self->alarm_text);
    listen_for_alarm(self);
}

/* Clearing up sees that they all arrive, before `call` changes. */
static void raise_alarm(mpi_transport *self)
{
    for (int peer = 0; peer < self->base.rank_count; peer++) {
        MPI_Request request;

        if (peer == self->base.rank ||
            !works(self, MPI_Isend(&self->call, 1, MPI_INT64_T, peer, ALARM_TAG, self->work, &request)))
            continue;
        self->sent[peer]++;
        MPI_Request_free(&request);
    }
}

static gpucl_status check_can_go_on(const mpi_transport *self)
{
    if (self->code != MPI_SUCCESS)
        return status_of_mpi(self->code);
    return is_alarmed(self) ? refuse(GPUCL_ERROR_RUN, "%s", interruption) : GPUCL_OK;
}

bool may_call_mpi(void)
{
    int level, is_main;

    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main);
    return is_main || level >= MPI_THREAD_SERIALIZED;
}

static gpucl_status check_can_start(const mpi_transport *self)
{
    if (may_call_mpi())
        return check_can_go_on(self);
    return refuse(
        GPUCL_ERROR_UNSUPPORTED,
        "MPI may not be called from this thread, which is not the one that started it. A pipeline gets "
        "a thread of its own if its caller has less than 6 MiB of stack: raise `ulimit -s`, or ask "
        "MPI_Init_thread() for MPI_THREAD_SERIALIZED");
}

static gpucl_status wait_for(mpi_transport *self, MPI_Request *request)
{
    double start = MPI_Wtime();

    while (*request != MPI_REQUEST_NULL) {
        MPI_Request both[] = {*request, self->alarm};
        int index = 0, has_ended = false;

        gpucl_status status = check_can_go_on(self);
        if (status != GPUCL_OK)
            return status;
        works(self, MPI_Testany(2, both, &index, &has_ended, MPI_STATUS_IGNORE));
        *request = both[0];
        self->alarm = both[1];
        if (!has_ended)
            yield_if_late(start);
        else if (index == 1)
            take_alarm(self);
    }
    return status_of_mpi(self->code);
}

/* ---- Parcels ---- */

/* None is pending. One more is for the alarm. */
static gpucl_status reserve_requests(mpi_transport *self, size_t count)
{
    if (count < self->request_capacity)
        return GPUCL_OK;
    parcel *pieces = calloc(++count, sizeof(parcel) + sizeof(MPI_Request) + sizeof(int));
    if (!pieces)
        return out_of_memory();
    free(self->pieces);
    self->pieces = pieces;
    self->requests = (MPI_Request *)(pieces + count);
    self->finished = (int *)(self->requests + count);
    self->request_capacity = count;
    return GPUCL_OK;
}

static void post_next_piece(mpi_transport *self, bool is_send)
{
    const parcel *piece = &self->pieces[self->request_count];
    MPI_Request *request = &self->requests[self->request_count];
    int size = (int)piece->size, peer = piece->peer;

    if (!works(self, is_send ? MPI_Isend(piece->data, size, MPI_BYTE, peer, PARCEL_TAG, self->work, request)
                             : MPI_Irecv(piece->data, size, MPI_BYTE, peer, PARCEL_TAG, self->work, request)))
        return;
    self->request_count++;
    self->receive_count += !is_send;
    ++*(is_send ? &self->sent[peer] : &self->received);
}

/* Gives how many pieces have gone or come since the last call. */
static size_t collect_pieces(mpi_transport *self, double start, parcel_hooks *hooks)
{
    int alarm = (int)self->request_count, count = 0;
    size_t pieces = 0;

    self->requests[alarm] = self->alarm;
    works(self, MPI_Testsome(alarm + 1, self->requests, &count, self->finished, MPI_STATUSES_IGNORE));
    self->alarm = self->requests[alarm];
    if (count == 0)
        yield_if_late(start);
    for (int i = 0; i < count && self->code == MPI_SUCCESS; i++) {
        int index = self->finished[i];

        pieces += index != alarm;
        if (index == alarm)
            take_alarm(self);
        else if (hooks && (size_t)index < self->receive_count)
            hooks->has_come(hooks, &self->pieces[index]);
    }
    return pieces;
}

static gpucl_status exchange(transport *base, const parcel *sends, size_t send_count, const parcel *receives,
                             size_t receive_count, parcel_hooks *hooks)
{
    mpi_transport *self = (mpi_transport *)base;
    size_t incoming = parcel_piece_count(receives, receive_count);
    size_t all = incoming + parcel_piece_count(sends, send_count);
    gpucl_status status = check_can_start(self);

    if (status == GPUCL_OK)
        status = reserve_requests(self, all);
    if (status != GPUCL_OK)
        return status;

    parcel *listed = self->pieces;
    for (size_t i = 0; i < receive_count; i++)
        listed = parcel_list_pieces(&receives[i], listed);
    for (size_t i = 0; i < send_count; i++)
        listed = parcel_list_pieces(&sends[i], listed);
    double start = MPI_Wtime();
    for (size_t finished = 0; finished < all;) {
        size_t next = self->request_count;

        if ((status = check_can_go_on(self)) != GPUCL_OK)
            return status;
        if (next < incoming || (next < all && (!hooks || hooks->is_filled(hooks, &self->pieces[next]))))
            post_next_piece(self, next >= incoming);
        else
            finished += collect_pieces(self, start, hooks);
    }
    self->request_count = self->receive_count = 0;
    return GPUCL_OK;
}

/* ---- Collectives, which work in the scratch memory ---- */

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is MPI's. */
static void add_totals(void *terms, void *sums, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        total_add((total *)sums + i, (const total *)terms + i);
}

/* `form` is as `last_collective`. */
static void start_collective(mpi_transport *self, int64_t form)
{
    self->collective_count++;
    self->last_collective = form;
    works(self, form > 0 ? MPI_Iallreduce(MPI_IN_PLACE, self->scratch, (int)form, self->total_type,
                                          self->total_op, self->work, &self->collective)
                         : MPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, self->scratch, (int)-form, MPI_BYTE,
                                          self->work, &self->collective));
}

static gpucl_status combine(transport *base, total *totals, size_t count)
{
    mpi_transport *self = (mpi_transport *)base;
    size_t most = SCRATCH_SIZE / sizeof *totals;
    gpucl_status status = check_can_start(self);

    for (size_t at = 0; at < count && status == GPUCL_OK; at += most) {
        size_t piece = MIN(most, count - at);

        memcpy(self->scratch, totals + at, piece * sizeof *totals);
        start_collective(self, (int64_t)piece);
        status = wait_for(self, &self->collective);
        if (status == GPUCL_OK)
            memcpy(totals + at, self->scratch, piece * sizeof *totals);
    }
    return status;
}

static gpucl_status share(transport *base, void *all, size_t size)
{
    mpi_transport *self = (mpi_transport *)base;
    size_t own = (size_t)base->rank, rank_count = (size_t)base->rank_count, most = SCRATCH_SIZE / rank_count;
    gpucl_status status = check_can_start(self);

    for (size_t at = 0; at < size && status == GPUCL_OK; at += most) {
        size_t piece = MIN(most, size - at);

        memcpy(self->scratch + own * piece, (char *)all + own * size + at, piece);
        start_collective(self, -(int64_t)piece);
        status = wait_for(self, &self->collective);
        for (size_t rank = 0; rank < rank_count && status == GPUCL_OK; rank++)
            memcpy((char *)all + rank * size + at, self->scratch + rank * piece, piece);
    }
    return status;
}

/* ---- Settling ---- */

static int64_t over_ranks(mpi_transport *self, MPI_Op op, int64_t value)
{
    works(self, MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, op, self->court));
    return value;
}

/* A collective cannot be cancelled. No rank can finish one until all have started it, so the ranks that are
 * behind lack only the last. */
static void finish_collective(mpi_transport *self)
{
    bool is_behind = self->collective_count < over_ranks(self, MPI_MAX, self->collective_count);
    int64_t form = over_ranks(self, MPI_MAX, is_behind ? INT64_MIN : self->last_collective);

    if (is_behind) {
        memset(self->scratch, 0,
               (size_t)(form > 0 ? form * (int64_t)sizeof(total) : -form * self->base.rank_count));
        start_collective(self, form);
    }
    works(self, MPI_Wait(&self->collective, MPI_STATUS_IGNORE));
}

/* Returns whether that came before any message. */
static bool cancel(mpi_transport *self, MPI_Request *receive)
{
    MPI_Status status;
    int is_cancelled = false;

    if (*receive != MPI_REQUEST_NULL && works(self, MPI_Cancel(receive)) &&
        works(self, MPI_Wait(receive, &status)))
        MPI_Test_cancelled(&status, &is_cancelled);
    return is_cancelled;
}

/* A send cannot be cancelled either, so each rank receives all that it has been sent. */
static void drain_messages(mpi_transport *self)
{
    int64_t expected = 0;

    self->received += !cancel(self, &self->alarm);
    for (size_t i = 0; i < self->receive_count; i++)
        self->received -= cancel(self, &self->requests[i]);
    works(self, MPI_Reduce_scatter_block(self->sent, &expected, 1, MPI_INT64_T, MPI_SUM, self->court));
    for (; self->received < expected && self->code == MPI_SUCCESS; self->received++)
        works(self, MPI_Recv(self->scratch, SCRATCH_SIZE, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, self->work,
                             MPI_STATUS_IGNORE));
    for (size_t i = self->receive_count; i < self->request_count; i++)
        works(self, MPI_Wait(&self->requests[i], MPI_STATUS_IGNORE));
}

static void clear_up(mpi_transport *self)
{
    finish_collective(self);
    drain_messages(self);
    self->request_count = self->receive_count = 0;
    self->received = 0;
    memset(self->sent, 0, (size_t)self->base.rank_count * sizeof *self->sent);
    self->alarmed_call = INT64_MAX;
    /* No rank may send again while another is still draining. */
    works(self, MPI_Barrier(self->court));
    listen_for_alarm(self);
}

static void alarm_unless_all_come(mpi_transport *self, MPI_Request *meeting)
{
    double deadline = MPI_Wtime() + alarm_delay_seconds;
    int has_met = false, has_heard = false;

    while (!is_alarmed(self) && works(self, MPI_Test(meeting, &has_met, MPI_STATUS_IGNORE)) && !has_met) {
        if (works(self, MPI_Test(&self->alarm, &has_heard, MPI_STATUS_IGNORE)) && has_heard) {
            take_alarm(self);
        } else if (MPI_Wtime() > deadline) {
            raise_alarm(self);
            return;
        }
    }
}

/* A failure that another caused comes after all others, but still counts. The core cannot tell one that has
 * reached it through a callback. */
static int64_t turn_of(const mpi_transport *self, const verdict *verdict)
{
    if (verdict->status == GPUCL_OK)
        return INT64_MAX;
    return is_alarmed(self) && strstr(verdict->message, interruption) ? INT64_MAX - 1
                                                                      : MIN(verdict->turn, INT64_MAX - 1);
}

static void settle(transport *base, bool has_stopped, verdict *verdict)
{
    mpi_transport *self = (mpi_transport *)base;
    int64_t own_turn = turn_of(self, verdict);
    struct {
        int64_t turn, is_clear, call, minus_call;
    } least = {own_turn, !has_stopped && !is_alarmed(self), self->call, -self->call};
    MPI_Request meeting = MPI_REQUEST_NULL;

    works(self, MPI_Iallreduce(MPI_IN_PLACE, &least, 4, MPI_INT64_T, MPI_MIN, self->court, &meeting));
    if (has_stopped)
        alarm_unless_all_come(self, &meeting);
    works(self, MPI_Wait(&meeting, MPI_STATUS_IGNORE));

    self->failed_turn = least.turn;
    self->earliest_call = least.call;
    self->latest_call = -least.minus_call;
    if (!least.is_clear && self->code == MPI_SUCCESS)
        clear_up(self);
    verdict->rank = base->rank;
    if (least.turn < INT64_MAX && self->code == MPI_SUCCESS) {
        int first = (int)over_ranks(self, MPI_MIN, own_turn == least.turn ? base->rank : base->rank_count);
        works(self, MPI_Bcast(verdict, sizeof *verdict, MPI_BYTE, first, self->court));
    }
    if (self->code != MPI_SUCCESS) {
        verdict->status = status_of_mpi(self->code);
        snprintf(verdict->message, sizeof verdict->message, "%s", gpucl_last_error());
    }
}

/* ---- Opening and closing ---- */

static void find_dimensions(mpi_transport *self)
{
    int topology = MPI_UNDEFINED, count = 0, periods[3], place[3];

    MPI_Topo_test(self->work, &topology);
    if (topology == MPI_CART)
        MPI_Cartdim_get(self->work, &count);
    if (count > 0 && count <= 3 &&
        works(self, MPI_Cart_get(self->work, count, self->base.dimensions, periods, place)))
        self->base.dimension_count = count;
}

gpucl_status transport_open(mpi_transport *self, MPI_Comm communicator)
{
    *self = (mpi_transport){
        .base = {.exchange = exchange, .combine = combine, .share = share, .settle = settle},
        .work = MPI_COMM_NULL,
        .court = MPI_COMM_NULL,
        .total_type = MPI_DATATYPE_NULL,
        .total_op = MPI_OP_NULL,
        .code = MPI_SUCCESS,
        .alarmed_call = INT64_MAX,
        .alarm = MPI_REQUEST_NULL,
        .collective = MPI_REQUEST_NULL,
    };
    /* MPI keeps the order of an operation that is said not to commute, so every rank gets the same bits. */
    if (!works(self, MPI_Comm_dup(communicator, &self->work)) ||
        !works(self, MPI_Comm_dup(communicator, &self->court)) ||
        !works(self, MPI_Type_contiguous(sizeof(total), MPI_BYTE, &self->total_type)) ||
        !works(self, MPI_Type_commit(&self->total_type)) ||
        !works(self, MPI_Op_create(add_totals, false, &self->total_op)))
        return status_of_mpi(self->code);

    MPI_Comm_rank(self->work, &self->base.rank);
    MPI_Comm_size(self->work, &self->base.rank_count);
    find_dimensions(self);
    self->sent = calloc((size_t)self->base.rank_count, sizeof *self->sent);
    self->scratch = malloc(SCRATCH_SIZE);
    listen_for_alarm(self);
    return self->sent && self->scratch ? status_of_mpi(self->code) : out_of_memory();
}

void transport_close(mpi_transport *self)
{
    cancel(self, &self->alarm);
    if (self->total_op != MPI_OP_NULL)
        MPI_Op_free(&self->total_op);
    if (self->total_type != MPI_DATATYPE_NULL)
        MPI_Type_free(&self->total_type);
    if (self->court != MPI_COMM_NULL)
        MPI_Comm_free(&self->court);
    if (self->work != MPI_COMM_NULL)
        MPI_Comm_free(&self->work);
    free(self->pieces);
    free(self->sent);
    free(self->scratch);
}
