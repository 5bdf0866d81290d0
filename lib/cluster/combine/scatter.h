/* Combines a split output's partials on the ranks that own its elements. The context's lock is held. */
#ifndef GPUCL_CLUSTER_COMBINE_SCATTER_H
#define GPUCL_CLUSTER_COMBINE_SCATTER_H

#include "cluster/combine/partials.h"
#include "cluster/state.h"

/* Collective. It waits for the partials, and writes this rank's block. */
gpucl_status scatter_to_owners(cluster *cluster, const gpucl_array *output, const slot_form *form,
                               gpucl_array *const *partials, size_t count);

#endif
