/* Each rank sorts its piece of a line, and evenly spaced samples of the pieces give the splitters. A rank is
 * sent what lies between two of them, which is at most about twice its share, and sorts that. Equal keys are
 * ordered by their place, so the sort is stable, and a line of few values is shared out as well as any. */
#include "cluster/operations/sort.h"

#include <gpucl/operations.h>
#include <stdlib.h>

#include "operations/keys.h"

typedef struct sample {
    uint64_t key;
    int64_t rank, index; /* in that rank's sorted piece */
} sample;

typedef struct line_sort {
    const spread *lines;
    int axis, rank_count, own;
    bool gives_positions;
    key_rule rule;
    sample *samples; /* as many from each rank as there are ranks */
    int64_t *ends;   /* for each sender and receiver, where in the sorted piece that parcel ends */
    gpucl_array *views;
} line_sort;

static int compare_samples(const void *left, const void *right)
{
    const sample *a = left, *b = right;

    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static sample sample_at(const line_sort *job, const char *piece, int64_t index)
{
    sample made = {0, job->own, index};

    keys_load(&job->rule, piece + (size_t)index * job->rule.size, 1, &made.key);
    return made;
}

static int64_t count_before(const line_sort *job, const char *piece, int64_t length, const sample *splitter)
{
    int64_t low = 0, high = length;

    while (low < high) {
        sample middle = sample_at(job, piece, low + (high - low) / 2);

        if (compare_samples(&middle, splitter) < 0)
            low = middle.index + 1;
        else
            high = middle.index;
    }
    return low;
}

static gpucl_status agree_on_parcels(const line_sort *job, const char *piece, int64_t length)
{
    cluster *cluster = job->lines->cluster;
    const size_t count = (size_t)job->rank_count;
    sample *samples = job->samples + (size_t)job->own * count;
    int64_t *ends = job->ends + (size_t)job->own * count;

    for (int i = 0; i < job->rank_count; i++)
        samples[i] = length ? sample_at(job, piece, length * i / job->rank_count)
                            : (sample){UINT64_MAX, job->rank_count, 0};
    gpucl_status status = share_among_ranks(cluster, samples, count * sizeof *samples, job->samples);
    if (status != GPUCL_OK)
        return status;
    qsort(job->samples, count * count, sizeof *samples, compare_samples);
    for (size_t i = 1; i < count; i++)
        ends[i - 1] = count_before(job, piece, length, &job->samples[i * count + count / 2]);
    ends[count - 1] = length;
    return share_among_ranks(cluster, ends, count * sizeof *ends, job->ends);
}

static gpucl_status cut_piece(const line_sort *job, gpucl_array *piece)
{
    void *elements;
    gpucl_status status = gpucl_array_map(piece, &elements);

    if (status == GPUCL_OK)
        status = agree_on_parcels(job, elements, piece->layout.shape[0]);
    return status == GPUCL_OK ? gpucl_array_unmap(piece) : status;
}

static axis_range parcel_between(const line_sort *job, int sender, int receiver)
{
    const int64_t *end = &job->ends[(size_t)sender * (size_t)job->rank_count + (size_t)receiver];
    int64_t first = receiver > 0 ? end[-1] : 0;

    return (axis_range){first, *end - first};
}

/* `out` gets this rank's parcels, in the order of their senders. */
static gpucl_status deliver(const line_sort *job, const gpucl_array *piece, spread *out)
{
    array_layout layout = piece->layout;
    int64_t done = 0;

    layout.shape[0] = job->lines->layout.shape[job->axis];
    gpucl_status status = spread_begin(job->lines->cluster, &layout, out);
    if (status != GPUCL_OK)
        return status;
    for (int receiver = 0; receiver < job->rank_count; receiver++) {
        int64_t first = done;

        for (int sender = 0; sender < job->rank_count; sender++)
            done += parcel_between(job, sender, receiver).count;
        out->boxes[receiver].axes[0] = (axis_range){first, done - first};
    }
    status = spread_allocate(out);
    if (status != GPUCL_OK)
        return status;

    gpucl_array *sends = job->views, *receives = job->views + job->rank_count;
    axis_range place = {0, 0};
    for (int peer = 0; peer < job->rank_count; peer++) {
        place = (axis_range){range_end(place), parcel_between(job, peer, job->own).count};
        sends[peer] = view_along(piece, 0, parcel_between(job, job->own, peer));
        receives[peer] = view_along(out->local, 0, place);
    }
    return swap_views(out->cluster, sends, receives);
}

/* `order` counts among the parcels, and `places` within their senders' pieces. */
static gpucl_status look_up_positions(const line_sort *job, gpucl_array *order, gpucl_array *places)
{
    int64_t *indices, *positions, done = 0;
    gpucl_status status = gpucl_array_map(order, (void **)&indices);

    if (status == GPUCL_OK)
        status = gpucl_array_map(places, (void **)&positions);
    if (status != GPUCL_OK)
        return status;
    for (int sender = 0; sender < job->rank_count; sender++)
        for (int64_t left = parcel_between(job, sender, job->own).count; left > 0; left--)
            positions[done++] += job->lines->boxes[sender].axes[job->axis].first;
    for (int64_t i = 0; i < done; i++)
        indices[i] = positions[indices[i]];
    return gpucl_array_unmap(order);
}

static gpucl_status find_positions(const line_sort *job, const gpucl_array *line, gpucl_array *order)
{
    gpucl_array *own_order;
    spread places = {0};
    gpucl_status status = gpucl_array_argsort(line, 0, &own_order);

    if (status == GPUCL_OK)
        status = deliver(job, own_order, &places);
    gpucl_array_release(own_order);
    if (status == GPUCL_OK)
        status = look_up_positions(job, order, places.local);
    spread_destroy(&places);
    return status;
}

/* `out` gets the answer in uneven pieces. */
static gpucl_status sort_line(const line_sort *job, const gpucl_array *line, spread *out)
{
    gpucl_array *piece, *merged;
    gpucl_status status = gpucl_array_sort(line, 0, &piece);

    if (status == GPUCL_OK)
        status = cut_piece(job, piece);
    if (status == GPUCL_OK)
        status = deliver(job, piece, out);
    gpucl_array_release(piece);
    if (status == GPUCL_OK)
        status = (job->gives_positions ? gpucl_array_argsort : gpucl_array_sort)(out->local, 0, &merged);
    if (status != GPUCL_OK)
        return status;
    spread_replace(out, merged);
    return job->gives_positions ? find_positions(job, line, merged) : GPUCL_OK;
}

/* A view that holds no reference. */
static gpucl_array line_of(const gpucl_array *array, int axis, int64_t index)
{
    gpucl_array line = *array;

    for (int other = 0; other < array->layout.rank; other++) {
        if (other != axis) {
            line = view_along(&line, other, (axis_range){index % array->layout.shape[other], 1});
            index /= array->layout.shape[other];
        }
    }
    line.layout.rank = 1;
    line.layout.shape[0] = array->layout.shape[axis];
    line.layout.strides[0] = array->layout.strides[axis];
    line.fills_storage = false;
    return line;
}

static gpucl_status sort_into(const line_sort *job, int64_t index, const spread *result)
{
    gpucl_array from = line_of(job->lines->local, job->axis, index),
                to = line_of(result->local, job->axis, index);
    spread uneven = {0}, even = {0};
    gpucl_status status = sort_line(job, &from, &uneven);

    if (status == GPUCL_OK)
        status = spread_begin(result->cluster, &uneven.layout, &even);
    if (status == GPUCL_OK) {
        spread_cut(&even, (int[]){0}, 1);
        status = spread_copy(&uneven, &(spread){even.cluster, even.layout, even.boxes, &to});
    }
    spread_destroy(&uneven);
    spread_destroy(&even);
    return status;
}

static gpucl_status sort_lines(const line_sort *job, spread *result)
{
    array_layout layout = job->lines->layout;
    box whole = box_of(&layout);
    int64_t count = box_elements(&whole, layout.rank) / layout.shape[job->axis];

    layout.element = job->gives_positions ? ELEMENT_I64 : layout.element;
    gpucl_status status = spread_begin(job->lines->cluster, &layout, result);
    if (status == GPUCL_OK) {
        spread_cut(result, &job->axis, 1);
        status = spread_allocate(result);
    }
    for (int64_t i = 0; i < count && status == GPUCL_OK; i++)
        status = sort_into(job, i, result);
    return status;
}

gpucl_status sample_sort(spread *sorted, bool gives_positions, int axis)
{
    const size_t count = (size_t)rank_count_of(sorted->cluster);
    line_sort job = {.lines = sorted,
                     .axis = axis,
                     .rank_count = (int)count,
                     .own = own_rank_of(sorted->cluster),
                     .gives_positions = gives_positions,
                     .rule = key_rule_for(sorted->layout.element, ORDER_SORT),
                     .samples = calloc(count * count, sizeof(sample)),
                     .ends = calloc(count * count, sizeof(int64_t)),
                     .views = calloc(2 * count, sizeof(gpucl_array))};
    spread result = {0};
    gpucl_status status =
        job.samples && job.ends && job.views ? spread_deal(sorted, &axis, 1) : FAIL_NO_MEMORY();

    if (status == GPUCL_OK)
        status = sort_lines(&job, &result);
    free(job.samples);
    free(job.ends);
    free(job.views);
    spread_destroy(sorted);
    *sorted = result;
    return status;
}
