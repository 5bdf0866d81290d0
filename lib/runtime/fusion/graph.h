/* The backlog as the planner takes it: which run writes each array's contents, and which read them. */
#ifndef GPUCL_RUNTIME_FUSION_GRAPH_H
#define GPUCL_RUNTIME_FUSION_GRAPH_H

#include "runtime/fusion/backlog.h"

typedef struct backlog_graph {
    run_graph graph;
    const gpucl_array **arrays; /* by value */
    bool *owns_memory;          /* by value: it is all of its storage, and no other view is used */
    bool *is_overwritten_first; /* by value: it is the first of a storage whose contents nothing needs */
} backlog_graph;

/* It lives in the arena, which unwinds if there is no memory. */
backlog_graph link_backlog(const backlog *backlog, bool is_open_ended, arena *arena);

/* Whether anything needs the value after the runs before `end`. */
static inline bool is_needed_after(const graph_value *value, int end)
{
    return value->is_kept || value->last_reader >= end;
}

#endif
