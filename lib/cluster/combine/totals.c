#include "cluster/combine/totals.h"

#include <stdlib.h>

#include "cluster/combine/scatter.h"

enum {
    MOST_COMBINED = 1 << 16,    /* totals in one call */
    MOST_SHARED_SLOTS = 1 << 12 /* of a split output; more are sent only to their owners */
};

/* A place in the queue, which follows the steps up to `turn` and the reading of `fetched` failure records. */
typedef struct checkpoint {
    bool has_fence;
    fence fence;
    int64_t turn, fetched;
} checkpoint;

/* One output, in a list with the earliest first. */
typedef struct due_totals {
    struct due_totals *next;
    gpucl_array output;
    slot_form form;
    checkpoint checkpoint;
    size_t partial_count;
    /* The slots of each partial, and then room for the output's elements. */
    _Alignas(int64_t) char slots[];
} due_totals;

static size_t partial_size(const slot_form *form)
{
    return (size_t)form->slot_count * form->size;
}

static checkpoint place_checkpoint(cluster *cluster)
{
    gpucl_context *context = cluster->context;
    checkpoint made = {.turn = cluster->turn};

    cluster_note(cluster, failures_fetch(&context->failures));
    made.fetched = context->failures.fetched;

    gpucl_status status = context->backend->ops->place_fence(context->backend, &made.fence);
    cluster_note(cluster, status);
    made.has_fence = status == GPUCL_OK;
    return made;
}

static void pass_checkpoint(cluster *cluster, const checkpoint *checkpoint)
{
    backend *backend = cluster->context->backend;

    if (!checkpoint->has_fence)
        return;
    gpucl_status status = backend->ops->wait_fence(backend, checkpoint->fence);
    cluster_note(cluster, status);
    if (status == GPUCL_OK)
        failures_settle(&cluster->context->failures, checkpoint->fetched);
}

static void release_checkpoint(cluster *cluster, const checkpoint *checkpoint)
{
    backend *backend = cluster->context->backend;

    if (checkpoint->has_fence)
        backend->ops->release_fence(backend, checkpoint->fence);
}

gpucl_status totals_add(cluster *cluster, const gpucl_array *output, const plan_output *whole,
                        gpucl_array *const *partials, size_t count)
{
    backend *backend = cluster->context->backend;
    slot_form form = slot_form_of(whole);
    size_t size = partial_size(&form);

    if (size == 0)
        return GPUCL_OK;
    if (distribution_of(output) && (whole->is_scatter || form.slot_count > MOST_SHARED_SLOTS)) {
        /* An earlier total must not be written over this one. */
        gpucl_status status = totals_are_due(cluster, output) ? totals_combine(cluster, false) : GPUCL_OK;

        return status == GPUCL_OK ? scatter_to_owners(cluster, output, &form, partials, count) : status;
    }

    due_totals *due = calloc(1, sizeof *due + (count + 1) * size), **end = &cluster->due;
    if (!due)
        return FAIL_NO_MEMORY();
    due->output = *output;
    due->form = form;
    due->partial_count = count;
    for (size_t i = 0; i < count; i++)
        cluster_note(cluster, backend->ops->read_later(backend, partials[i]->storage->block.memory, 0,
                                                       due->slots + i * size, size));
    due->checkpoint = place_checkpoint(cluster);
    while (*end)
        end = &(*end)->next;
    *end = due;
    return GPUCL_OK;
}

bool totals_are_due(const cluster *cluster, const gpucl_array *array)
{
    const due_totals *due = cluster->due;

    while (due && due->output.storage != array->storage)
        due = due->next;
    return due != NULL;
}

static char *elements_of(due_totals *due)
{
    return due->slots + due->partial_count * partial_size(&due->form);
}

/* One slot among those of all the outputs that are due. `due` is NULL past the last. */
typedef struct place {
    due_totals *due;
    size_t slot;
} place;

static place next_place(place at)
{
    return (int64_t)at.slot + 1 < at.due->form.slot_count ? (place){at.due, at.slot + 1}
                                                          : (place){at.due->next, 0};
}

static total own_total(place at)
{
    const slot_form *form = &at.due->form;
    total sum = {0};

    for (size_t i = 0; i < at.due->partial_count; i++) {
        total term = slot_total(form, at.due->slots + i * partial_size(form) + at.slot * form->size);

        total_add(&sum, &term);
    }
    return sum;
}

/* Takes the next slots, as many as there is room for. The first total counts the ranks that have failed. */
static gpucl_status combine_some(cluster *cluster, place *next, total *totals, size_t room)
{
    bool has_failed = cluster->history.fault || cluster->noted.status != GPUCL_OK;
    size_t count = 0;

    totals[count++] = whole_total(REDUCE_SUM, has_failed);
    for (place at = *next; at.due && count < room; at = next_place(at))
        totals[count++] = has_failed ? (total){0} : own_total(at);

    gpucl_status status = cluster_combine(cluster, totals, count);
    if (status != GPUCL_OK)
        return status;
    if (totals[0].whole > 0)
        return cluster_interrupt(cluster);
    for (size_t i = 1; i < count && next->due; i++, *next = next_place(*next)) {
        const slot_form *form = &next->due->form;

        total_to_element(form, totals[i], elements_of(next->due) + next->slot * element_size(form->output));
    }
    return GPUCL_OK;
}

static gpucl_status combine_all(cluster *cluster)
{
    size_t room = 1;

    for (const due_totals *due = cluster->due; due; due = due->next)
        room += (size_t)due->form.slot_count;
    room = room < MOST_COMBINED ? room : MOST_COMBINED;

    total *totals = malloc(room * sizeof *totals);
    place next = {cluster->due, 0};
    gpucl_status status;
    if (!totals)
        return FAIL_NO_MEMORY();
    do
        status = combine_some(cluster, &next, totals, room);
    while (status == GPUCL_OK && next.due);
    free(totals);
    return status;
}

static gpucl_status write_output(due_totals *due)
{
    const distribution *distribution = distribution_of(&due->output);

    if (!distribution || region_cells(&distribution->block) == 0)
        return write_block(&due->output, elements_of(due));

    array_layout block = distribution->layout;
    int64_t first = 0;
    for (int axis = 0; axis < block.rank && axis < WINDOW_AXES; axis++) {
        first += distribution->block.axes[axis].first * block.strides[axis];
        block.shape[axis] = distribution->block.axes[axis].count;
    }

    void *packed = malloc(layout_bytes(&block));
    if (!packed)
        return FAIL_NO_MEMORY();
    layout_gather(&block, elements_of(due) + (size_t)first * element_size(block.element), packed);
    gpucl_status status = write_block(&due->output, packed);
    free(packed);
    return status;
}

/* Gives the turn up to which this rank now knows of any failure. */
static int64_t await_device(cluster *cluster, bool checks_all)
{
    const due_totals *last = cluster->due;

    while (last && last->next)
        last = last->next;
    if (last)
        pass_checkpoint(cluster, &last->checkpoint);
    if (last && !checks_all)
        return last->checkpoint.turn;
    if (history_is_unsettled(&cluster->context->failures, &cluster->history)) {
        checkpoint now = place_checkpoint(cluster);

        pass_checkpoint(cluster, &now);
        release_checkpoint(cluster, &now);
    }
    return cluster->turn;
}

gpucl_status totals_combine(cluster *cluster, bool checks_all)
{
    if (!cluster->due && !checks_all)
        return GPUCL_OK;

    int64_t turn = await_device(cluster, checks_all);
    gpucl_status status = combine_all(cluster);
    if (status != GPUCL_OK)
        return status;
    if (cluster->checked_turn < turn)
        cluster->checked_turn = turn;
    for (due_totals *due = cluster->due; due; due = due->next)
        cluster_note(cluster, write_output(due));
    totals_discard(cluster);
    return GPUCL_OK;
}

void totals_discard(cluster *cluster)
{
    while (cluster->due) {
        due_totals *due = cluster->due;

        cluster->due = due->next;
        release_checkpoint(cluster, &due->checkpoint);
        free(due);
    }
}
