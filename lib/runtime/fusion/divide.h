/* The planner's division of the backlog, with every group built. */
#ifndef GPUCL_RUNTIME_FUSION_DIVIDE_H
#define GPUCL_RUNTIME_FUSION_DIVIDE_H

#include "runtime/fusion/graph.h"
#include "runtime/fusion/groups.h"

typedef struct ready_step {
    division_step planned;
    bool is_idle;       /* it cannot fail, and nothing needs its outputs */
    fused_group *fused; /* or NULL to launch each of its runs alone */
    group_binding operands;
} ready_step;

typedef struct ready_division {
    backlog_graph graph;
    ready_step *steps; /* those that are to be queued now */
    size_t count;
} ready_division;

/* It lives in the arena, which unwinds if there is no memory. */
ready_division divide_backlog(backlog *backlog, bool is_open_ended, arena *arena);

#endif
