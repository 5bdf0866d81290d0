/* console.log() in a kernel whose cells are split. The context's lock is held. */
#ifndef GPUCL_CLUSTER_COMBINE_LINES_H
#define GPUCL_CLUSTER_COMBINE_LINES_H

#include "cluster/state.h"
#include "runtime/outcome/log.h"

/* Collective: gives the sink all ranks' lines, as one process would have them. `own` has this rank's. */
gpucl_status lines_share(cluster *cluster, const log_book *own, log_sink sink);

#endif
