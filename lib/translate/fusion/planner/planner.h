/* What the parts of the planner share. */
#ifndef GPUCL_TRANSLATE_FUSION_PLANNER_PLANNER_H
#define GPUCL_TRANSLATE_FUSION_PLANNER_PLANNER_H

#include "base/hash_set.h"
#include "translate/fusion/group.h"

enum { REMEMBERED_VERDICTS = 1 << 16, REMEMBERED_BARS = 256, REMEMBERED_DIVISIONS = 32 };

typedef struct verdict {
    uint64_t signature, program;
    double seconds, build_seconds;
    double exchange_seconds; /* on a cluster; fusing does not make it more doubtful */
    double barred_below;     /* an allowance */
    int64_t new_bytes;
    const char *obstacle;
    bool could_overwrite;
    bool is_linked; /* whether the runs can be a group of any form */
} verdict;

/* A loop brings the same graph again and again. */
typedef struct past_division {
    uint64_t signature;
    double next_bar;        /* the least allowance that might change it */
    double uses, next_uses; /* a graph that comes often is worth more building */
    division_step *steps;
    size_t count;
} past_division;

/* Spans with this signature are left out while the allowance is less. */
typedef struct bar {
    uint64_t signature;
    double allowance;
} bar;

struct planner {
    device_figures device;
    network_figures network;
    forced_fusion forced;
    double effort;  /* seconds that may still go on planning, by estimate */
    hash_set built; /* of program keys */
    past_division divisions[REMEMBERED_DIVISIONS];
    size_t division_count;
    bar bars[REMEMBERED_BARS];
    size_t bar_count;
    verdict verdicts[REMEMBERED_VERDICTS];
};

/* A graph with a signature for each run. That has what decides a span's verdict, counted from the run itself,
 * so that every step of a loop has the same. */
typedef struct signed_graph {
    planner *planner;
    const run_graph *graph;
    uint64_t *signatures;
    uint64_t *prefixes, *powers; /* of a polynomial in the signatures, which gives any span's at once */
} signed_graph;

/* verdicts.c. The arena unwinds if there is no memory. */
signed_graph sign_graph(planner *planner, const run_graph *graph, arena *arena);
uint64_t sign_runs(const signed_graph *graph, int first, int end);
verdict judge_span(const planner *planner, const run_graph *graph, run_span span);
verdict recall_verdict(const signed_graph *graph, run_span span);

typedef struct division_terms {
    double allowance;
    double build_price;     /* seconds of this graph's time that a second of building is worth */
    double group_markup;    /* on that price, since only groups draw on the allowance */
    const hash_set *chosen; /* the keys of programs that cost nothing more */
    double next_bar;        /* lowered to the least allowance that would let in a span that is barred */
    const int *likes;       /* by run: how many have its signature */
} division_terms;

/* search.c: fills in steps, and gives their number. */
size_t search_division(const signed_graph *graph, division_terms *terms, arena *arena, division_step *steps);

#endif
