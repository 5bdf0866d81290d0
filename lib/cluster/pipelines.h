/* Lends the context to a pipeline that all ranks run. */
#ifndef GPUCL_CLUSTER_PIPELINES_H
#define GPUCL_CLUSTER_PIPELINES_H

#include "cluster/state.h"

/* Between these, the context's runs are a pipeline's, and are held and planned alike on all ranks. The first
 * is collective, takes the epoch of the pipeline's kernels, and may begin a new one. The second queues what
 * is held. They need the context's lock. */
gpucl_status cluster_begin_pipeline(cluster *cluster, uint64_t pipeline_epoch);
void cluster_end_pipeline(cluster *cluster);

#endif
