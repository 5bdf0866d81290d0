/* Translates and launches a task on one box of its cells. Nothing is collective. */
#ifndef GPUCL_CLUSTER_TASK_PARTS_H
#define GPUCL_CLUSTER_TASK_PARTS_H

#include "cluster/task/step.h"

/* One launch. */
typedef struct part {
    translate_request request;
    kernel_input *inputs;
    kernel_output *outputs;
    binding *input_bindings, *output_bindings;
    variant *variant;
} part;

/* Gives it the task's request for a box, with lists of its own. It must be ended in any case. */
gpucl_status part_describe(const task *task, const region *box, part *part);
/* Without memory, it reads whole arrays and not windows of them. */
gpucl_status part_translate(const task *task, const part *part, bool has_memory, plan **out);

/* Finds or builds what runs the step's box `index`, on the memory that the arrays have now. The part must be
 * ended in any case. */
gpucl_status part_begin(const task *task, step *step, int index, part *part);
void part_end(const task *task, part *part);

/* `partials` gets one for each output that is such, at intervals of MOST_PARTS. */
gpucl_status part_launch(const task *task, part *part, log_sink log, gpucl_array **partials);

#endif
