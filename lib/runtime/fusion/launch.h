/* Queues runs that were held back, and gives their outputs their histories. What goes wrong spoils those
 * outputs. */
#ifndef GPUCL_RUNTIME_FUSION_LAUNCH_H
#define GPUCL_RUNTIME_FUSION_LAUNCH_H

#include "runtime/fusion/graph.h"
#include "runtime/fusion/groups.h"

void launch_alone(held_run *run);

/* For a run that cannot fail, and whose outputs nothing needs. */
void skip_run(held_run *run);

/* Returns false, with no array changed, if the runs must be launched alone after all. */
bool launch_group(backlog *backlog, const backlog_graph *graph, int first, fused_group *fused,
                  const group_binding *operands);

#endif
