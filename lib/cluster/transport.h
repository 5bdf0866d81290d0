/* How ranks reach each other. lib/mpi fills this in, so that the core needs no MPI.
 *
 * A rank that fails stops where it is and calls settle(). The others may be waiting for it in any of the
 * first three calls. Those then fail, as does every later one until they too have settled, and the memory
 * that they were given must be left alone till then. So no failure can leave a rank hanging. */
#ifndef GPUCL_CLUSTER_TRANSPORT_H
#define GPUCL_CLUSTER_TRANSPORT_H

#include "base/error.h"
#include "base/total.h"

/* All that goes to a rank, or comes from one, of any size above 0. */
typedef struct parcel {
    int peer;
    void *data;
    size_t size;
} parcel;

/* A parcel travels in pieces of this size. */
enum { PARCEL_PIECE_SIZE = 2 << 20 };

static inline size_t parcel_piece_count(const parcel *parcels, size_t count)
{
    size_t pieces = 0;

    for (size_t i = 0; i < count; i++)
        pieces += (parcels[i].size + PARCEL_PIECE_SIZE - 1) / PARCEL_PIECE_SIZE;
    return pieces;
}

/* Gives the end of the list. */
static inline parcel *parcel_list_pieces(const parcel *whole, parcel *pieces)
{
    for (size_t at = 0; at < whole->size; at += PARCEL_PIECE_SIZE) {
        size_t left = whole->size - at;

        *pieces++ = (parcel){whole->peer, (char *)whole->data + at,
                             left < PARCEL_PIECE_SIZE ? left : PARCEL_PIECE_SIZE};
    }
    return pieces;
}

/* Lets the first pieces travel while later ones are being filled, and be emptied while others are on their
 * way. Neither call waits for another rank. */
typedef struct parcel_hooks {
    bool (*is_filled)(struct parcel_hooks *self, const parcel *piece);
    void (*has_come)(struct parcel_hooks *self, const parcel *piece);
} parcel_hooks;

/* How a rank's work has gone since the ranks last settled. */
typedef struct verdict {
    gpucl_status status;
    int64_t turn; /* of the failure, among the ranks' runs; INT64_MAX for none, or one that another caused */
    int rank;
    char message[MESSAGE_SIZE];
} verdict;

typedef struct transport transport;

struct transport {
    int rank, rank_count;
    int dimension_count, dimensions[3]; /* of a Cartesian topology, outermost first; or 0 of them */

    /* Blocks until all have gone and come. Only the ranks named take part, and each is named at most once in
     * each list. The hooks may be NULL. */
    gpucl_status (*exchange)(transport *self, const parcel *sends, size_t send_count, const parcel *receives,
                             size_t receive_count, parcel_hooks *hooks);
    /* Gives every rank the total_add() of all ranks' totals, with the same bits on each. */
    gpucl_status (*combine)(transport *self, total *totals, size_t count);
    /* `all` has `size` bytes for each rank, with this one's filled in. It gets the others'. */
    gpucl_status (*share)(transport *self, void *all, size_t size);

    /* Replaces the verdict with the failure of the earliest turn, and of the lowest rank among those.
     * `has_stopped` says that this rank has left out calls which the others may be waiting in. */
    void (*settle)(transport *self, bool has_stopped, verdict *verdict);
};

#endif
