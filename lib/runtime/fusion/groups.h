/* The groups that a context has translated, and what it may spend on building more. */
#ifndef GPUCL_RUNTIME_FUSION_GROUPS_H
#define GPUCL_RUNTIME_FUSION_GROUPS_H

#include "runtime/fusion/backlog.h"

typedef struct fused_group {
    chain link;
    uint64_t identity;
    group group;
    variant *variant; /* NULL if the group is refused */
    double *statistics;
} fused_group;

/* Adds what the run would take alone, to build and to run, to the allowance. */
void credit_run(backlog *backlog, const held_run *run);
void credit_saving(backlog *backlog, double seconds);

/* NULL if it has not been translated. */
fused_group *find_group(backlog *backlog, const group *group);

/* Translates the group of these runs. Gives NULL if there is no memory or time. */
fused_group *add_group(backlog *backlog, const group *group, held_run *const *runs);

/* Builds it, unless the allowance is less than it needs. Gives 0 if it is ready, and else that need, which
 * may be infinite. */
double build_group(backlog *backlog, fused_group *fused, double build_seconds);

void refuse_group(backlog *backlog, fused_group *fused, const char *reason);

/* Keeps only so many of the latest. */
void forget_groups(backlog *backlog, size_t kept);

/* The kernels' names, and how often they repeat. */
void name_runs(held_run *const *runs, int length, int repeats, char *name, size_t size);

#endif
