/* Turns the runtime's runs and groups into tasks. */
#ifndef GPUCL_CLUSTER_RUNS_H
#define GPUCL_CLUSTER_RUNS_H

#include "cluster/state.h"

/* Fills in the runtime's table. */
void runs_connect(cluster *cluster);

/* Between these, the context's runs are a pipeline's, and are held and planned alike on all ranks. The first
 * is collective. The second queues what is held. They need the context's lock. */
gpucl_status runs_begin_pipeline(cluster *cluster);
void runs_end_pipeline(cluster *cluster);

#endif
