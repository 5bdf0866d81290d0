/* What the runtime asks of lib/cluster, for runs that all ranks make together. The context's lock is held. */
#ifndef GPUCL_RUNTIME_COLLECTIVE_H
#define GPUCL_RUNTIME_COLLECTIVE_H

#include <gpucl/gpucl.h>

#include "translate/fusion.h"

struct backlog_graph;
struct call;
struct distribution;
struct fused_group;
struct held_run;
struct submission;

typedef struct collective collective;

struct collective {
    /* Splits a call's cells, and promises its outputs. */
    gpucl_status (*promise_outputs)(collective *self, struct call *call);
    /* In place of submit() and launch_group(). A failure halts the cluster. */
    void (*run_alone)(collective *self, const struct submission *submission);
    bool (*run_group)(collective *self, struct held_run *const *runs, const struct backlog_graph *graph,
                      struct fused_group *fused, const group_binding *operands);
    void (*end_flush)(collective *self);
    /* For a rank that cannot queue the runs as the others will. */
    void (*fail)(collective *self, gpucl_status status);

    /* Whether an array's memory could serve a kernel's output of its shape. */
    bool (*is_movable)(struct distribution *distribution);
    void (*vacate)(struct distribution *distribution);
    void (*destroy)(struct distribution *distribution);
    void (*end)(collective *self);

    network_figures network;
    int rank_count;
    size_t device_bytes; /* the least of any rank's */
    /* Kernels that have run in another epoch, or on one rank alone, may not be in the same state on all. */
    uint64_t epoch;
    /* As a context's, but of whole split arrays. */
    size_t array_bytes, most_array_bytes;
};

#endif
