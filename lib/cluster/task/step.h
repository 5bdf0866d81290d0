/* A step is what the ranks have agreed about a task on arrays of given shapes and splits. It is kept, so that
 * a time loop sends its halos and nothing else. Every rank must find or miss the same ones, so nothing that
 * can differ between ranks is compared. */
#ifndef GPUCL_CLUSTER_TASK_STEP_H
#define GPUCL_CLUSTER_TASK_STEP_H

#include "cluster/exchange/fetch.h"
#include "cluster/task/task.h"

/* An interior, and an edge on either side of it along each axis. */
enum { MOST_PARTS = 1 + 2 * WINDOW_AXES };

/* Besides the number that it was made for. It has no other unless low < high. */
typedef struct number_interval {
    double low, high;
} number_interval;

/* What a rank tells the others of each input. One more of these says whether it has failed. */
typedef struct claim {
    region need;
    number_interval interval;
    int axes_off, has_failed;
} claim;

typedef struct step_input {
    kernel_input described;
    array_split split;
    size_t first_use; /* the first input with the same split array, which has the fetch for all */
    number_interval interval;
    fetch *fetch;
    region first_reads; /* of the first box */
} step_input;

typedef struct step {
    chain link;
    uint64_t identity;
    int axis_count;
    region cells;
    array_split split;

    /* This rank's cells. If there are several boxes, the first reads only the rank's own blocks, and so runs
     * while the halos travel. */
    region boxes[MOST_PARTS];
    int box_count;
    chain variants;

    size_t input_count;
    step_input inputs[];
} step;

/* NULL if there is none for the task. */
step *step_find(const task *task);

/* It has the task's key, and no box or fetch. NULL if there is no memory. */
step *step_create(const task *task);
void step_destroy(cluster *cluster, step *step);

/* Keeps it, and drops the one least lately used if there are too many. */
void step_keep(cluster *cluster, step *latest);
void steps_forget(cluster *cluster);

/* Collective: fills in a new step. `*status` gets this rank's own failure, and `*any_failed` whether any had
 * one. */
gpucl_status step_agree(const task *task, step *step, gpucl_status *status, bool *any_failed);

#endif
