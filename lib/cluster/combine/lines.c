/* The lowest ranks' lines are kept, up to the limit for one run. Each of those ranks sends its own to all. A
 * line travels as its cell and then its text, with the final 0. */
#include "cluster/combine/lines.h"

#include <stdlib.h>
#include <string.h>

/* What the ranks tell each other, with an entry for each. */
typedef struct census {
    int own, rank_count;
    uint64_t *logged, *sizes;
    parcel *sends, *receives;
} census;

/* A rank that has failed may have kept fewer. */
static size_t lines_to_send(const census *census, const log_book *own)
{
    uint64_t room = MOST_LOG_LINES;

    for (int rank = 0; rank < census->own; rank++)
        room -= census->logged[rank] < room ? census->logged[rank] : room;
    return own->count < room ? own->count : (size_t)room;
}

/* With no `out`, it only gives the size. */
static size_t pack_lines(const log_book *book, size_t count, char *out)
{
    size_t size = 0;

    for (size_t i = 0; i < count; i++) {
        const kept_line *line = &book->lines[i];
        size_t length = strlen(line->text) + 1;

        if (out) {
            memcpy(out + size, &line->cell, sizeof line->cell);
            memcpy(out + size + sizeof line->cell, line->text, length);
        }
        size += sizeof line->cell + length;
    }
    return size;
}

static gpucl_status unpack_lines(const char *packed, size_t size, log_book *book)
{
    gpucl_status status = GPUCL_OK;

    for (const char *at = packed; at < packed + size && status == GPUCL_OK; at += strlen(at) + 1) {
        int64_t cell;

        memcpy(&cell, at, sizeof cell);
        at += sizeof cell;
        status = log_book_keep(book, cell, strdup(at));
    }
    return status;
}

static gpucl_status trade_lines(cluster *cluster, const census *census, const log_book *own, log_book *all)
{
    size_t count = lines_to_send(census, own), size = 0, own_offset = 0, send_count = 0, receive_count = 0;
    uint64_t own_size = pack_lines(own, count, NULL);
    gpucl_status status = cluster_share(cluster, &own_size, sizeof own_size, census->sizes);
    void *wire;

    if (status != GPUCL_OK)
        return status;
    for (int rank = 0; rank < census->rank_count; size += census->sizes[rank++])
        own_offset = rank == census->own ? size : own_offset;
    status = cluster_wire(cluster, size, &wire);
    if (status != GPUCL_OK)
        return status;

    char *packed = wire, *at = packed;
    pack_lines(own, count, packed + own_offset);
    for (int rank = 0; rank < census->rank_count; at += census->sizes[rank++]) {
        if (rank != census->own && own_size)
            census->sends[send_count++] = (parcel){rank, packed + own_offset, own_size};
        if (rank != census->own && census->sizes[rank])
            census->receives[receive_count++] = (parcel){rank, at, census->sizes[rank]};
    }
    status = cluster_exchange(cluster, census->sends, send_count, census->receives, receive_count, NULL);
    return status == GPUCL_OK ? unpack_lines(packed, size, all) : status;
}

static gpucl_status gather_lines(cluster *cluster, const census *census, const log_book *own, log_book *all)
{
    gpucl_status status = cluster_share(cluster, &own->logged, sizeof own->logged, census->logged);

    for (int rank = 0; rank < census->rank_count && status == GPUCL_OK; rank++)
        all->logged += census->logged[rank];
    return all->logged ? trade_lines(cluster, census, own, all) : status;
}

gpucl_status lines_share(cluster *cluster, const log_book *own, log_sink sink)
{
    size_t count = (size_t)cluster->transport->rank_count;
    uint64_t *numbers = calloc(2 * count, sizeof *numbers);
    parcel *parcels = calloc(2 * count, sizeof *parcels);
    log_book all = {0};
    gpucl_status status = numbers && parcels
                              ? gather_lines(cluster,
                                             &(census){cluster->transport->rank, (int)count, numbers,
                                                       numbers + count, parcels, parcels + count},
                                             own, &all)
                              : FAIL_NO_MEMORY();

    if (status == GPUCL_OK && sink.callback)
        status = log_book_say(&all, sink);
    log_book_clear(&all);
    free(parcels);
    free(numbers);
    return status;
}
