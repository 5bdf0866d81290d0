/* Turns the runtime's runs and groups into tasks. */
#ifndef GPUCL_CLUSTER_RUNS_H
#define GPUCL_CLUSTER_RUNS_H

#include "cluster/state.h"

/* Fills in the runtime's table. */
void runs_connect(cluster *cluster);

/* Between these, the context's runs are a pipeline's, and are held and planned alike on all ranks. The first
 * is collective, takes the epoch of the pipeline's kernels, and may begin a new one. The second queues what
 * is held. They need the context's lock. */
gpucl_status runs_begin_pipeline(cluster *cluster, uint64_t pipeline_epoch);
void runs_end_pipeline(cluster *cluster);

/* How a reduced or scatter output is split. */
array_split choose_for_totals(cluster *cluster, const array_layout *layout);

#endif
