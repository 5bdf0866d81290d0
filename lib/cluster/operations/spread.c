#include "cluster/operations/spread.h"

#include <stdlib.h>
#include <string.h>

#include "cluster/exchange/exchange.h"

gpucl_status spread_begin(cluster *cluster, const array_layout *layout, spread *out)
{
    *out = (spread){cluster, *layout, calloc((size_t)rank_count_of(cluster), sizeof(box)), NULL};
    if (!out->boxes)
        return FAIL_NO_MEMORY();
    layout_make_row_major(&out->layout);
    for (int rank = 0; rank < rank_count_of(cluster); rank++)
        out->boxes[rank] = box_of(layout);
    return GPUCL_OK;
}

array_layout spread_local_layout(const spread *spread)
{
    array_layout layout = spread->layout;

    for (int axis = 0; axis < layout.rank; axis++)
        layout.shape[axis] = own_box(spread)->axes[axis].count;
    return layout;
}

gpucl_status spread_allocate(spread *spread)
{
    gpucl_context *context = spread->cluster->context;
    array_layout layout = spread_local_layout(spread);
    gpucl_status status = context_enter(context);

    return status == GPUCL_OK ? context_leave(context, array_allocate(context, &layout, &spread->local))
                              : status;
}

void spread_destroy(spread *spread)
{
    gpucl_array_release(spread->local);
    free(spread->boxes);
    *spread = (struct spread){0};
}

void spread_replace(spread *spread, gpucl_array *local)
{
    gpucl_array_release(spread->local);
    spread->local = local;
    spread->layout.element = local->layout.element;
    spread->layout.is_complex = local->layout.is_complex;
    if (local->layout.rank > spread->layout.rank) {
        for (int rank = 0; rank < rank_count_of(spread->cluster); rank++)
            spread->boxes[rank].axes[spread->layout.rank] = (axis_range){0, 2};
        spread->layout.shape[spread->layout.rank++] = 2;
        layout_make_row_major(&spread->layout);
    }
}

gpucl_array view_along(const gpucl_array *array, int axis, axis_range range)
{
    gpucl_array view = *array;

    view.layout.shape[axis] = range.count;
    view.offset += layout_bytes(&view.layout) ? range.first * view.layout.strides[axis] : 0;
    view.layout.alignment = alignment_of_bytes((uintptr_t)view.offset * element_size(view.layout.element) |
                                               (uintptr_t)view.storage->alignment);
    view.fills_storage = false;
    return view;
}

gpucl_array spread_view(const spread *spread, const box *part)
{
    gpucl_array view = *spread->local;

    for (int axis = 0; axis < spread->layout.rank; axis++) {
        axis_range range = part->axes[axis];

        range.first -= own_box(spread)->axes[axis].first;
        view = view_along(&view, axis, range);
    }
    return view;
}

/* What a shipment of one whole view points to. */
typedef struct delivery {
    gpucl_array view;
    transfer transfer;
    routes routes;
} delivery;

static bool has_elements(const gpucl_array *view)
{
    return view->storage && layout_bytes(&view->layout) > 0;
}

static shipment ship_view(const gpucl_array *view, int peer, bool sends, delivery *delivery)
{
    region whole = region_of(&view->layout);
    holding holding = {&delivery->view, whole};

    *delivery =
        (struct delivery){*view,
                          {peer, whole, 0},
                          {whole, WINDOW_AXES, &delivery->transfer, &delivery->transfer, sends, !sends}};
    return (shipment){&delivery->routes, &delivery->view.layout, holding, holding, NULL};
}

gpucl_status swap_views(cluster *cluster, const gpucl_array *sends, const gpucl_array *receives)
{
    const int own = own_rank_of(cluster);
    size_t most = 2 * (size_t)rank_count_of(cluster), count = 0;
    shipment *shipments = calloc(most, sizeof(shipment) + sizeof(delivery));

    if (!shipments)
        return FAIL_NO_MEMORY();
    delivery *deliveries = (delivery *)(shipments + most);
    for (size_t i = 0; i < most; i++) {
        int peer = (int)(i / 2);
        const gpucl_array *view = i % 2 ? &sends[peer] : &receives[peer];

        if (peer != own && has_elements(view))
            shipments[count++] = ship_view(view, peer, i % 2, &deliveries[i]);
    }

    context_lock(cluster->context);
    cluster->turn++;
    gpucl_status status = exchange_start(cluster, shipments, count);
    if (status == GPUCL_OK && has_elements(&receives[own]))
        cluster_note(cluster, copy_elements(&receives[own], &sends[own]));
    if (status == GPUCL_OK)
        status = exchange_finish(cluster, NULL, NULL);
    context_unlock(cluster->context);
    free(shipments);
    return status;
}

static bool are_same_boxes(const box *a, const box *b, int rank)
{
    return memcmp(a->axes, b->axes, (size_t)rank * sizeof *a->axes) == 0;
}

static bool holds_already(const spread *from, const spread *to)
{
    for (int rank = 0; rank < rank_count_of(from->cluster); rank++) {
        box shared = box_overlap(&from->boxes[rank], &to->boxes[rank], from->layout.rank);

        if (box_elements(&shared, from->layout.rank) != box_elements(&to->boxes[rank], from->layout.rank))
            return false;
    }
    return true;
}

gpucl_status spread_copy(const spread *from, const spread *to)
{
    const int count = rank_count_of(from->cluster), own = own_rank_of(from->cluster);
    gpucl_array *views = calloc(2 * (size_t)count, sizeof *views);
    bool is_local = holds_already(from, to);

    if (!views)
        return FAIL_NO_MEMORY();
    for (int peer = 0; peer < count; peer++) {
        box out = box_overlap(own_box(from), &to->boxes[peer], from->layout.rank);
        box in = box_overlap(&from->boxes[peer], own_box(to), from->layout.rank);

        if (peer == own || !is_local) {
            views[peer] = spread_view(from, &out);
            views[count + peer] = spread_view(to, &in);
        }
    }
    gpucl_status status = swap_views(from->cluster, views, views + count);
    free(views);
    return status;
}

static bool lie_alike(const spread *a, const spread *b)
{
    for (int rank = 0; rank < rank_count_of(a->cluster); rank++)
        if (!are_same_boxes(&a->boxes[rank], &b->boxes[rank], a->layout.rank))
            return false;
    return true;
}

gpucl_status spread_move(spread *moved, spread *to)
{
    gpucl_status status = GPUCL_OK;

    if (!lie_alike(moved, to)) {
        spread from = *moved;

        status = spread_allocate(to);
        if (status == GPUCL_OK)
            status = spread_copy(&from, to);
        *moved = *to;
        *to = from;
    }
    spread_destroy(to);
    return status;
}

void spread_cut(spread *spread, const int *axes, int axis_count)
{
    const int count = rank_count_of(spread->cluster);

    for (int rank = 0; rank < count; rank++)
        spread->boxes[rank] = box_share(&spread->layout, axes, axis_count, rank, count);
}

gpucl_status spread_deal(spread *moved, const int *axes, int axis_count)
{
    spread to;
    gpucl_status status = spread_begin(moved->cluster, &moved->layout, &to);

    if (status != GPUCL_OK)
        return status;
    spread_cut(&to, axes, axis_count);
    return spread_move(moved, &to);
}

gpucl_status spread_gather(spread *moved, int root)
{
    spread to;
    gpucl_status status = spread_begin(moved->cluster, &moved->layout, &to);

    if (status != GPUCL_OK)
        return status;
    for (int rank = 0; rank < rank_count_of(moved->cluster) && root >= 0; rank++)
        to.boxes[rank].axes[0].count *= rank == root;
    return spread_move(moved, &to);
}

static bool is_private(const gpucl_array *array)
{
    return array->storage->references == 1 && array->fills_storage && array->storage->size > 0 &&
           layout_is_row_major(&array->layout);
}

/* Gives the promised array its memory, and `to` a view of its block. A split one takes the spread's own, if
 * that will do. */
static gpucl_status prepare_result(gpucl_array *made, spread *from, spread *to)
{
    distribution *split = distribution_of(made);
    gpucl_status status;

    if (!split) {
        status = array_prepare(made, true);
        return status == GPUCL_OK ? array_share(made, 0, &made->layout, &to->local) : status;
    }
    if (lie_alike(from, to) && is_private(from->local)) {
        chain_remove(&from->local->link);
        chain_init(&from->local->link);
        split->own = (holding){from->local, split->block};
        from->local = NULL;
        return array_prepare(split->own.array, true);
    }
    status = distribution_prepare(split);
    if (status != GPUCL_OK)
        return status;
    gpucl_array block = holding_view(&split->own, &split->block, &split->whole);
    return array_share(split->own.array, block.offset, &block.layout, &to->local);
}

static gpucl_status publish(spread *from, gpucl_array **out)
{
    cluster *cluster = from->cluster;
    gpucl_array *made = NULL;
    spread to;
    gpucl_status status = spread_begin(cluster, &from->layout, &to);

    if (status != GPUCL_OK)
        return status;
    context_lock(cluster->context);
    array_split split = split_choose(&cluster->splitter, to.layout.shape, layout_user_rank(&to.layout));
    for (int rank = 0; rank < rank_count_of(cluster); rank++)
        to.boxes[rank] = box_of_block(&to.layout, &split, rank);
    bool is_copied = !is_split(&split) || !lie_alike(from, &to);
    status = distribution_promise(cluster, &to.layout, &split, &made);
    if (status == GPUCL_OK) {
        array_publish(made);
        status = prepare_result(made, from, &to);
    }
    /* Ranks may differ in whether they copy their own block, but must count the same turns. */
    if (status == GPUCL_OK && !is_copied && to.local)
        status = copy_elements(to.local, from->local);
    context_unlock(cluster->context);

    if (status == GPUCL_OK && is_copied)
        status = spread_copy(from, &to);
    spread_destroy(&to);
    if (status == GPUCL_OK)
        *out = made;
    else
        gpucl_array_release(made);
    return status;
}

gpucl_status spread_end(spread *spread, gpucl_status status, gpucl_array **out)
{
    *out = NULL;
    if (status == GPUCL_OK)
        status = publish(spread, out);
    spread_destroy(spread);
    return status;
}

gpucl_status check_ranks(cluster *cluster)
{
    context_lock(cluster->context);
    return context_leave(cluster->context, cluster_check(cluster));
}

gpucl_status share_among_ranks(cluster *cluster, const void *own, size_t size, void *all)
{
    context_lock(cluster->context);
    return context_leave(cluster->context, cluster_share(cluster, own, size, all));
}
