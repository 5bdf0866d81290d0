#include "stand_in.h"

#include <math.h>
#include <string.h>

#include "cluster/task/step.h"
#include "os/clock.h"

enum { MOST_PIECES = 1024 };

static void echo(const parcel *sent, const parcel *received)
{
    if (sent->size == received->size)
        memcpy(received->data, sent->data, sent->size);
    else
        memset(received->data, 0, received->size);
}

/* All of a rank's messages share one link, which sends and receives at once. A piece comes when this rank's
 * own arrives on the opposite side. In a middle rank the two have the same place in their lists. */
static gpucl_status exchange(transport *self, const parcel *sends, size_t send_count, const parcel *receives,
                             size_t receive_count, parcel_hooks *hooks)
{
    static parcel out[MOST_PIECES], in[MOST_PIECES];
    static double arrivals[MOST_PIECES];
    stand_in *others = (stand_in *)self;
    size_t count = parcel_piece_count(sends, send_count);
    parcel *out_end = out, *in_end = in;
    double link_is_free = 0;

    if (count > MOST_PIECES || count != parcel_piece_count(receives, receive_count))
        return FAIL(GPUCL_ERROR_ARGUMENT, "the program is no stencil");
    for (size_t i = 0; i < send_count; i++)
        out_end = parcel_list_pieces(&sends[i], out_end);
    for (size_t i = 0; i < receive_count; i++)
        in_end = parcel_list_pieces(&receives[i], in_end);
    for (size_t sent = 0, come = 0; come < count;) {
        if (sent < count && (!hooks || hooks->is_filled(hooks, &out[sent]))) {
            double seconds = (double)out[sent].size / others->bytes_per_second;

            link_is_free = fmax(link_is_free, monotonic_seconds()) + seconds;
            arrivals[sent++] = link_is_free + others->latency;
            others->network_seconds += seconds;
        } else if (come < sent && (others->is_instant || monotonic_seconds() >= arrivals[come])) {
            if (others->echoes)
                echo(&out[come], &in[come]);
            if (hooks)
                hooks->has_come(hooks, &in[come]);
            come++;
        }
    }
    others->exchanges++;
    others->network_seconds += others->latency;
    return GPUCL_OK;
}

/* Every rank has this one's totals. */
static gpucl_status combine(transport *self, total *totals, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const total own = totals[i];

        for (int rank = 1; rank < self->rank_count; rank++)
            total_add(&totals[i], &own);
    }
    return GPUCL_OK;
}

/* Every rank needs what this one does, moved to its own block. */
static gpucl_status share(transport *self, void *all, size_t size)
{
    const stand_in *others = (stand_in *)self;
    const size_t count = size / sizeof(claim);
    const claim *own = (claim *)all + (size_t)self->rank * count;
    const region own_block = split_block(&others->split, &others->whole, self->rank);

    if (size % sizeof(claim))
        return FAIL(GPUCL_ERROR_ARGUMENT, "the program is no stencil");
    for (int rank = 0; rank < self->rank_count; rank++) {
        region block = split_block(&others->split, &others->whole, rank);

        for (size_t i = 0; i < count; i++) {
            claim moved = own[i];

            for (int axis = 0; axis < WINDOW_AXES && region_cells(&moved.need) > 0; axis++) {
                int64_t length = others->whole.axes[axis].count, *first = &moved.need.axes[axis].first;

                *first =
                    (block.axes[axis].first + range_distance(own_block.axes[axis].first, *first, length)) %
                    length;
            }
            ((claim *)all)[(size_t)rank * count + i] = moved;
        }
    }
    return GPUCL_OK;
}

static void settle(transport *self, bool has_stopped, verdict *verdict)
{
    (void)self, (void)has_stopped, (void)verdict;
}

stand_in stand_in_create(splitter splitter, int edge_count, const int64_t *shape, int axis_count,
                         double latency, double bytes_per_second)
{
    stand_in made = {.transport = {.rank_count = splitter.rank_count,
                                   .exchange = exchange,
                                   .combine = combine,
                                   .share = share,
                                   .settle = settle},
                     .latency = latency,
                     .bytes_per_second = bytes_per_second,
                     .split = split_choose(&splitter, shape, axis_count)};

    for (int axis = 0; axis < WINDOW_AXES; axis++) {
        int parts = (int)made.split.parts[axis];

        made.whole.axes[axis] = (axis_range){0, axis < axis_count ? shape[axis] : 1};
        made.transport.rank = made.transport.rank * parts + (axis < axis_count - edge_count ? parts / 2 : 0);
    }
    return made;
}
