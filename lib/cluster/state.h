/* A cluster's own state, and how its ranks come to know of a failure. The context's lock is held throughout.
 *
 * What the ranks send must follow from what all of them know. So nothing that decides a message, or when held
 * runs are queued, may depend on one rank's memory, clock or failures. */
#ifndef GPUCL_CLUSTER_STATE_H
#define GPUCL_CLUSTER_STATE_H

#include "cluster/array/distribution.h"
#include "runtime/collective.h"

enum { MOST_WINDOW_HINTS = 64, MOST_PINNED_BYTES = 512 << 20 };

/* Gathering fewer elements than this is not worth a warning. */
enum { LEAST_WARNED_GATHER = 4096 };

struct cluster {
    collective collective; /* first, so that the runtime's pointer to it is one to the cluster */
    gpucl_context *context;
    transport *transport;
    splitter splitter;
    bool is_surveyed, can_fuse; /* ranks fuse only if their devices would plan alike */
    int forced_overlap;         /* GPUCL_OVERLAP, or -1 */

    int64_t turn, checked_turn; /* count the steps that have been run, and those known not to have failed */
    history history;            /* of all that can fail */
    verdict noted;              /* this rank's first failure outside a cell */
    bool is_interrupted;        /* it knows that some rank has failed */
    bool is_halted;             /* it has left out a step, and so runs no more until the ranks settle */

    chain steps, fetches, distributions;
    struct due_totals *due;
    struct window_hint {
        region whole, window;
        array_split split;
    } hints[MOST_WINDOW_HINTS];
    size_t hint_count; /* it wraps round */

    pinned_memory wire; /* all that the transport is given lies here */
    size_t wire_size;
    struct exchange *exchange;
    int64_t bytes_sent;

    /* The context's own, while a pipeline has the cluster's in their place. */
    struct backlog *other_backlog;
    fusing other_fusing;
    size_t bytes_kept_by_others; /* of split arrays, which count as this rank's too while a pipeline runs */
};

/* Keeps this rank's first failure for the next agreement, and goes on. Returns whether all is well so far. */
bool cluster_note(cluster *cluster, gpucl_status status);

/* The same, but after a failure it runs no more steps. A pipeline ends at its first, so need not go on
 * sending.
 */
void cluster_halt(cluster *cluster, gpucl_status status);

/* At least so many bytes for the transport, which hold anything. They last until the next such call. */
gpucl_status cluster_wire(cluster *cluster, size_t size, void **out);
void cluster_free_wire(cluster *cluster);

/* The transport's calls. These two take any memory. */
gpucl_status cluster_combine(cluster *cluster, total *totals, size_t count);
gpucl_status cluster_share(cluster *cluster, const void *own, size_t size, void *all);
gpucl_status cluster_exchange(cluster *cluster, const parcel *sends, size_t send_count,
                              const parcel *receives, size_t receive_count, parcel_hooks *hooks);

/* For a rank that learns of a failure on some rank, whose message gpucl_cluster_settle() will give. */
gpucl_status cluster_interrupt(cluster *cluster);

/* Collective: queues the held runs, and fails on all ranks if any has failed, in a cell or otherwise. Call it
 * before the host acts on elements. It sends nothing if there has been no step or exchange since the last. */
gpucl_status cluster_check(cluster *cluster);

#endif
