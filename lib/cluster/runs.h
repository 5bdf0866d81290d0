/* Turns the runtime's runs and groups into tasks. */
#ifndef GPUCL_CLUSTER_RUNS_H
#define GPUCL_CLUSTER_RUNS_H

#include "cluster/task/task.h"

/* Fills in the runtime's table. */
void runs_connect(cluster *cluster);

/* Outermost first. */
array_layout shape_of_cells(const translate_request *request);
bool is_stored_by(const call *call, size_t output);

/* Collective: runs it as a task, with its cells so split. */
task_outcome run_call(cluster *cluster, const submission *submission, const array_split *split);

#endif
