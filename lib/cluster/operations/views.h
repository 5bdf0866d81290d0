/* Where the elements of a view of a split array lie. */
#ifndef GPUCL_CLUSTER_OPERATIONS_VIEWS_H
#define GPUCL_CLUSTER_OPERATIONS_VIEWS_H

#include "cluster/operations/spread.h"

/* Collective: checks the ranks, and takes any array or view. Slices, rows and transposes stay where they are.
 */
gpucl_status spread_open(cluster *cluster, const gpucl_array *array, spread *out);

#endif
