/* What a box of a task's cells reads. Nothing is collective. */
#ifndef GPUCL_CLUSTER_TASK_FOOTPRINT_H
#define GPUCL_CLUSTER_TASK_FOOTPRINT_H

#include "cluster/task/step.h"

typedef struct footprint {
    region *reads;            /* by input; empty for any but a split array */
    number_interval *numbers; /* by input: the values that this holds for */
    double seconds;           /* that the box takes, by estimate */
} footprint;

/* What a plan reads of a split array. */
region reads_of(const plan_input *input, const distribution *array);

/* With `is_loose`, it serves a wide interval of each number that keeps changing. */
gpucl_status find_footprint(const task *task, const region *box, bool is_loose, footprint *out);

/* For each input: along how many axes at once an element that a rank reads may lie off its block, or the
 * values of a number for which that holds. */
void find_corners(const task *task, int *axes_off, number_interval *numbers);

#endif
