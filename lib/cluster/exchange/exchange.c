#include "cluster/exchange/exchange.h"

#include <stdlib.h>

#include "cluster/exchange/fetch.h"
#include "cluster/exchange/staging.h"
#include "cluster/state.h"
#include "operations/copy.h"

/* A CPU device copies so many contiguous pieces sooner than it maps and unmaps their memory. */
enum { MOST_DIRECT_PIECES = 4 };

/* One box of one shipment, and its place on the wire. */
typedef struct piece {
    const shipment *shipment;
    const transfer *transfer;
    int order; /* of its parcel */
    size_t offset, size;
    bool is_repeat; /* it has the place of an earlier one with the same elements */
} piece;

/* All that goes out, or all that comes in. */
typedef struct traffic {
    piece *pieces;
    parcel *parcels;
    size_t piece_count, parcel_count, capacity;
    char *bytes;
    size_t size;
} traffic;

struct exchange {
    traffic out, in;
    const shipment *shipments;
    size_t shipment_count;
    staging staging;
    size_t landed_pieces;
    landing_hook *hook;
};

void exchange_destroy(struct exchange *exchange)
{
    if (!exchange)
        return;
    free(exchange->out.pieces);
    free(exchange->in.pieces);
    free(exchange);
}

gpucl_status copy_elements(const gpucl_array *to, const gpucl_array *from)
{
    operation op;

    operation_open(&op, "exchange", to->context);
    return operation_close(&op, operation_copy(&op, to, from));
}

static bool has_been_received(const shipment *shipment, const transfer *transfer, int receiver)
{
    for (int i = 0; shipment->received && i < MOST_RECEIVED && shipment->received[i]; i++)
        if (transfer->axes_apart <= shipment->received[i]->routes.axes_off &&
            region_contains(&shipment->received[i]->needs[receiver], &transfer->box,
                            &shipment->routes->whole))
            return true;
    return false;
}

static size_t bytes_of_box(const array_layout *layout, const region *box)
{
    size_t size = element_size(layout->element) * (size_t)region_cells(box);

    for (int axis = WINDOW_AXES; axis < layout->rank; axis++)
        size *= (size_t)layout->shape[axis];
    return size;
}

/* The nearest ranks come first, which are the neighbours along the innermost axis. Both ends give a parcel
 * the same number, so parcels tend to come in the order in which they are listed. */
static int parcel_order(int sender, int receiver)
{
    return 2 * abs(sender - receiver) - (sender > receiver);
}

static int compare_pieces(const void *left, const void *right)
{
    const piece *a = left, *b = right;

    if (a->order != b->order)
        return a->order - b->order;
    if (a->shipment != b->shipment)
        return a->shipment < b->shipment ? -1 : 1;
    return (a->transfer > b->transfer) - (a->transfer < b->transfer);
}

static gpucl_status list_pieces(const shipment *shipments, size_t count, int own, bool sends,
                                traffic *traffic)
{
    size_t most = 0;

    for (size_t i = 0; i < count; i++)
        most += sends ? shipments[i].routes->send_count : shipments[i].routes->receive_count;
    if (most >= traffic->capacity) {
        free(traffic->pieces);
        traffic->pieces = calloc(most + 1, sizeof(piece) + sizeof(parcel));
        traffic->capacity = traffic->pieces ? most + 1 : 0;
        if (!traffic->pieces)
            return FAIL_NO_MEMORY();
        traffic->parcels = (parcel *)(traffic->pieces + traffic->capacity);
    }
    traffic->piece_count = 0;
    for (const shipment *each = shipments; each < shipments + count; each++) {
        const routes *routes = each->routes;

        for (size_t i = 0; i < (sends ? routes->send_count : routes->receive_count); i++) {
            const transfer *transfer = sends ? &routes->sends[i] : &routes->receives[i];
            size_t size = bytes_of_box(each->layout, &transfer->box);
            int sender = sends ? own : transfer->peer, receiver = sends ? transfer->peer : own;

            if (size && sender != receiver && !has_been_received(each, transfer, receiver))
                traffic->pieces[traffic->piece_count++] =
                    (piece){each, transfer, parcel_order(sender, receiver), 0, size, false};
        }
    }
    qsort(traffic->pieces, traffic->piece_count, sizeof(piece), compare_pieces);
    return GPUCL_OK;
}

static bool are_same_boxes(const piece *a, const piece *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i].shipment != b[i].shipment || !regions_equal(&a[i].transfer->box, &b[i].transfer->box))
            return false;
    return true;
}

/* In a gather every rank is sent the same, which is then packed once. Each piece starts where its elements,
 * and the widest unit of a copy, are aligned. */
static void place_pieces(traffic *traffic)
{
    const piece *previous = NULL, *end = traffic->pieces + traffic->piece_count;

    traffic->size = traffic->parcel_count = 0;
    for (piece *first = traffic->pieces, *next; first < end; previous = first, first = next) {
        for (next = first; next < end && next->transfer->peer == first->transfer->peer;)
            next++;
        bool is_repeat = previous && first - previous == next - first &&
                         are_same_boxes(previous, first, (size_t)(next - first));

        for (piece *each = first; each < next; each++) {
            each->is_repeat = is_repeat;
            each->offset = is_repeat ? previous[each - first].offset : traffic->size;
            traffic->size += is_repeat ? 0 : each->size + -each->size % LARGEST_ELEMENT;
        }
        traffic->parcels[traffic->parcel_count++] =
            (parcel){first->transfer->peer, NULL, next[-1].offset + next[-1].size - first->offset};
    }
}

static void place_parcels(traffic *traffic, char *bytes)
{
    parcel *parcel = traffic->parcels;

    traffic->bytes = bytes;
    for (size_t i = 0; i < traffic->piece_count; i++)
        if (i == 0 || traffic->pieces[i].transfer->peer != traffic->pieces[i - 1].transfer->peer)
            parcel++->data = bytes + traffic->pieces[i].offset;
}

static gpucl_array view_of(const piece *piece, bool sends)
{
    const shipment *shipment = piece->shipment;

    return holding_view(sends ? &shipment->from : &shipment->to, &piece->transfer->box,
                        &shipment->routes->whole);
}

/* It is all or none, since memory may not be read or written while it is mapped. */
static bool can_go_directly(const traffic *traffic, bool sends)
{
    size_t count = 0;

    for (size_t i = 0; i < traffic->piece_count; i++) {
        gpucl_array view = view_of(&traffic->pieces[i], sends);

        count += !traffic->pieces[i].is_repeat;
        if (count > MOST_DIRECT_PIECES || !layout_is_row_major(&view.layout))
            return false;
    }
    return true;
}

static gpucl_status copy_one_by_one(operation *op, const traffic *traffic, bool sends)
{
    const bool is_direct = can_go_directly(traffic, sends);
    gpucl_status status = GPUCL_OK;

    for (size_t i = 0; i < traffic->piece_count && status == GPUCL_OK; i++) {
        const piece *piece = &traffic->pieces[i];
        gpucl_array view = view_of(piece, sends);
        char *bytes = traffic->bytes + piece->offset;

        if (piece->is_repeat)
            continue;
        if (is_direct)
            status = sends ? array_read_elements(&view, bytes) : array_write_elements(&view, bytes);
        else
            status = operation_copy_host(op, &view, bytes, !sends);
    }
    return status;
}

static gpucl_status copy_staged(operation *op, const traffic *traffic, const shipment *shipment, batch *batch,
                                bool sends)
{
    const size_t start = (size_t)(batch->bytes - traffic->bytes);
    const piece *next = traffic->pieces, *end = next + traffic->piece_count;
    gpucl_array views[MOST_BOXES], packed[MOST_BOXES];
    gpucl_status status = GPUCL_OK;

    while (next < end && status == GPUCL_OK) {
        size_t count = 0;

        for (; next < end && count < MOST_BOXES; next++) {
            if (next->shipment != shipment || next->is_repeat)
                continue;
            packed[count] = views[count] = view_of(next, sends);
            packed[count].storage = &batch->storage;
            packed[count].offset =
                (int64_t)((next->offset - start) / element_size(shipment->layout->element));
            layout_make_row_major(&packed[count++].layout);
        }
        if (count)
            status = operation_copy_boxes(op, sends ? packed : views, sends ? views : packed, count);
    }
    return status;
}

/* Packs or unpacks the pieces that make up a batch. */
static gpucl_status copy_pieces(cluster *cluster, const traffic *traffic, batch *batch)
{
    const struct exchange *exchange = cluster->exchange;
    const bool sends = batch == &exchange->staging.out;
    gpucl_status status = GPUCL_OK;
    operation op;

    cluster->context->statistics[sends ? GPUCL_BYTES_DOWNLOADED : GPUCL_BYTES_UPLOADED] +=
        (double)batch->storage.size;
    operation_open(&op, "exchange", cluster->context);
    if (!exchange->staging.is_used)
        return operation_close(&op, copy_one_by_one(&op, traffic, sends));
    for (size_t i = 0; i < exchange->shipment_count && status == GPUCL_OK; i++)
        status = copy_staged(&op, traffic, &exchange->shipments[i], batch, sends);
    return operation_close(&op, status);
}

static void unpack(cluster *cluster, batch *batch)
{
    struct exchange *exchange = cluster->exchange;
    const traffic *in = &exchange->in;
    size_t first = exchange->landed_pieces, end = first;

    while (end < in->piece_count && in->bytes + in->pieces[end].offset < batch_end(batch))
        end++;
    const traffic landed = {.pieces = in->pieces + first, .piece_count = end - first, .bytes = in->bytes};

    exchange->landed_pieces = end;
    if (cluster_note(cluster, GPUCL_OK))
        cluster_note(cluster, copy_pieces(cluster, &landed, batch));
    if (exchange->hook)
        exchange->hook->has_landed(exchange->hook);
}

bool exchange_awaits(const cluster *cluster, const array_layout *layout, const region *box)
{
    const struct exchange *exchange = cluster->exchange;

    for (size_t i = exchange->landed_pieces; i < exchange->in.piece_count; i++) {
        const piece *piece = &exchange->in.pieces[i];

        if (piece->shipment->layout == layout &&
            regions_meet(&piece->transfer->box, box, &piece->shipment->routes->whole))
            return true;
    }
    return false;
}

static gpucl_status copy_own_boxes(const shipment *shipment, int own)
{
    const routes *routes = shipment->routes;
    gpucl_status status = GPUCL_OK;

    for (size_t i = 0; i < routes->receive_count && status == GPUCL_OK; i++) {
        piece piece = {.shipment = shipment, .transfer = &routes->receives[i]};

        if (piece.transfer->peer == own && shipment->from.array != shipment->to.array) {
            gpucl_array from = view_of(&piece, true), to = view_of(&piece, false);

            status = copy_elements(&to, &from);
        }
    }
    return status;
}

static gpucl_status check_memory(const shipment *shipments, size_t count, int own)
{
    for (const shipment *each = shipments; each < shipments + count; each++) {
        bool gives = each->routes->send_count > 0;

        for (size_t i = 0; i < each->routes->receive_count; i++)
            gives |= each->routes->receives[i].peer == own;
        if ((gives && !each->from.array) || (each->routes->receive_count && !each->to.array))
            return FAIL(GPUCL_ERROR_MEMORY, "there is no memory for the elements that ranks exchange");
    }
    return GPUCL_OK;
}

static gpucl_status lay_out(cluster *cluster, const shipment *shipments, size_t count)
{
    struct exchange *exchange = cluster->exchange;
    int own = cluster->transport->rank;
    gpucl_status status = list_pieces(shipments, count, own, true, &exchange->out);
    void *wire;

    if (status == GPUCL_OK)
        status = list_pieces(shipments, count, own, false, &exchange->in);
    if (status != GPUCL_OK)
        return status;
    place_pieces(&exchange->out);
    place_pieces(&exchange->in);
    status = cluster_wire(cluster, exchange->out.size + exchange->in.size, &wire);
    if (status == GPUCL_OK) {
        place_parcels(&exchange->out, wire);
        place_parcels(&exchange->in, (char *)wire + exchange->out.size);
    }
    return status;
}

gpucl_status exchange_start(cluster *cluster, const shipment *shipments, size_t count)
{
    int own = cluster->transport->rank;

    if (!cluster->exchange && !(cluster->exchange = calloc(1, sizeof *cluster->exchange)))
        return FAIL_NO_MEMORY();
    struct exchange *exchange = cluster->exchange;
    gpucl_status status = lay_out(cluster, shipments, count);
    if (status != GPUCL_OK)
        return status;

    exchange->shipments = shipments;
    exchange->shipment_count = count;
    exchange->landed_pieces = 0;
    cluster_note(cluster, check_memory(shipments, count, own));
    staging_open(&exchange->staging, cluster, exchange->out.bytes, exchange->out.size, exchange->in.parcels,
                 exchange->in.parcel_count);
    if (cluster_note(cluster, GPUCL_OK) && exchange->out.size)
        cluster_note(cluster, copy_pieces(cluster, &exchange->out, &exchange->staging.out));
    staging_mark_packed(&exchange->staging);
    for (size_t i = 0; i < count && cluster_note(cluster, GPUCL_OK); i++)
        cluster_note(cluster, copy_own_boxes(&shipments[i], own));
    return GPUCL_OK;
}

gpucl_status exchange_finish(cluster *cluster, landing_hook *hook, int64_t *bytes_sent)
{
    struct exchange *exchange = cluster->exchange;
    const traffic *out = &exchange->out;

    exchange->hook = hook;
    gpucl_status status = staging_exchange(&exchange->staging, out->parcels, out->parcel_count, unpack);
    for (size_t i = 0; i < out->parcel_count && bytes_sent; i++)
        *bytes_sent += (int64_t)out->parcels[i].size;
    staging_close(&exchange->staging);
    return status;
}

gpucl_status exchange_shipment(cluster *cluster, const shipment *shipment)
{
    cluster->turn++;
    gpucl_status status = exchange_start(cluster, shipment, 1);

    return status == GPUCL_OK ? exchange_finish(cluster, NULL, NULL) : status;
}
