/* A lone run or a fused group, as all ranks see it. The context's lock is held throughout. */
#ifndef GPUCL_CLUSTER_TASK_TASK_H
#define GPUCL_CLUSTER_TASK_TASK_H

#include "cluster/state.h"
#include "runtime/run/submit.h"

typedef struct task {
    cluster *cluster;
    uint64_t identity;  /* of the kernel with its settings, or of the group */
    const group *group; /* or NULL */
    const translate_request *request;
    const plan *whole; /* as one process would run it */

    /* Its cells, outermost axis first. A group's are those of its grid. */
    region cells;
    array_split split;

    const gpucl_array *const *inputs; /* NULL for a number or a host array */
    const gpucl_array *const *outputs;
    const binding *bindings; /* of the inputs that are not split */
    const double *numbers;

    const submission *drawing, *fallible; /* the runs that give it their seed, and their name if it fails */
    double *statistics;
    double expected_seconds; /* on one device, by estimate */
} task;

static inline distribution *split_input(const task *task, size_t index)
{
    return task->inputs[index] ? distribution_of(task->inputs[index]) : NULL;
}

static inline bool is_stored(const task *task, size_t output)
{
    return task->request->outputs[output].reduce == REDUCE_NONE && !task->whole->outputs[output].is_scatter;
}

/* Whether the ranks' launches give only their shares of it. */
static inline bool is_partial(const task *task, size_t output)
{
    return !is_stored(task, output) && (is_split(&task->split) || distribution_of(task->outputs[output]));
}

/* The input whose memory a group's output takes, or -1. */
static inline int overwritten_input(const task *task, size_t output)
{
    return task->group ? task->group->outputs[output].overwrites : -1;
}

typedef struct task_outcome {
    gpucl_status status;
    bool is_refused; /* a group's runs must go alone, and no array has changed */
    bool has_written;
} task_outcome;

/* Collective. It fails only if the ranks cannot go on together. Other failures are noted. */
task_outcome task_run(const task *task);

#endif
