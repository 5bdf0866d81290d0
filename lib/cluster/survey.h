/* What the ranks learn of each other's devices, and of the network, before their first step. */
#ifndef GPUCL_CLUSTER_SURVEY_H
#define GPUCL_CLUSTER_SURVEY_H

#include "cluster/state.h"

/* Collective, and does nothing once it has succeeded. It needs the context's lock. */
gpucl_status cluster_survey(cluster *cluster);

#endif
