#include "stand_in.h"

#include <string.h>

#include "cluster/task/step.h"
#include "os/clock.h"

/* Neighbours are listed by rank, so opposite ones are equally far from the lists' ends. */
static void echo(const parcel *sends, size_t send_count, const parcel *receives, size_t receive_count)
{
    for (size_t i = 0; i < receive_count; i++) {
        const parcel *opposite = i < send_count ? &sends[send_count - 1 - i] : NULL;

        if (opposite && opposite->size == receives[i].size)
            memcpy(receives[i].data, opposite->data, opposite->size);
        else
            memset(receives[i].data, 0, receives[i].size);
    }
}

/* All of a rank's messages share one link, which sends and receives at once. */
static gpucl_status exchange(transport *self, const parcel *sends, size_t send_count, const parcel *receives,
                             size_t receive_count)
{
    stand_in *others = (stand_in *)self;
    double start = monotonic_seconds(), seconds = others->latency;

    if (others->echoes)
        echo(sends, send_count, receives, receive_count);
    for (size_t i = 0; i < send_count; i++)
        seconds += (double)sends[i].size / others->bytes_per_second;
    while (monotonic_seconds() < start + seconds)
        continue;
    others->exchanges++;
    others->waited_seconds += monotonic_seconds() - start;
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

stand_in stand_in_create(int rank_count, const int64_t *shape, int axis_count, double latency,
                         double bytes_per_second)
{
    splitter splitter = {.rank_count = rank_count};
    stand_in made = {.transport = {.rank_count = rank_count,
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
        made.transport.rank = made.transport.rank * parts + parts / 2;
    }
    return made;
}
