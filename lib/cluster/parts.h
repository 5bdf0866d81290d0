/* A task on one box of its cells: what that reads, and its translation and launch. Nothing is collective. */
#ifndef GPUCL_CLUSTER_PARTS_H
#define GPUCL_CLUSTER_PARTS_H

#include "cluster/step.h"
#include "cluster/totals.h"

typedef struct footprint {
    region *reads;            /* by input; empty for any but a split array */
    number_interval *numbers; /* by input: the values that this holds for */
    double seconds;           /* that the box takes, by estimate */
} footprint;

/* With `is_loose`, it serves a wide interval of each number that keeps changing. */
gpucl_status part_find_footprint(const task *task, const region *box, bool is_loose, footprint *out);

/* For each input: along how many axes at once an element that a rank reads may lie off its block, or the
 * values of a number for which that holds. */
void part_find_corners(const task *task, int *axes_off, number_interval *numbers);

/* One launch. */
typedef struct part {
    translate_request request;
    kernel_input *inputs;
    kernel_output *outputs;
    binding *input_bindings, *output_bindings;
    variant *variant;
} part;

/* Finds or builds what runs the step's box `index`, on the memory that the arrays have now. The part must be
 * ended in any case. */
gpucl_status part_begin(const task *task, step *step, int index, part *part);
void part_end(const task *task, part *part);

/* `partials` gets one for each output that is such, at intervals of MOST_PARTS. */
gpucl_status part_launch(const task *task, part *part, log_sink log, gpucl_array **partials);

/* The input whose memory a group's output takes, or -1. */
int overwritten_input(const task *task, size_t output);

#endif
