/* The reduced outputs of steps. Those that are due together are combined in one collective call, and the
 * device goes on meanwhile with whatever is queued behind them. The context's lock is held throughout. */
#ifndef GPUCL_CLUSTER_COMBINE_TOTALS_H
#define GPUCL_CLUSTER_COMBINE_TOTALS_H

#include "cluster/state.h"

/* Collective. Each of this rank's launches, of which there may be none, has left a partial in the form of
 * translate/partial.h. `whole` describes the output as one process would make it. A split output that is
 * large, or a scatter, is filled in now. Any other falls due, and its storage must last until
 * totals_combine(). */
gpucl_status totals_add(cluster *cluster, const gpucl_array *output, const plan_output *whole,
                        gpucl_array *const *partials, size_t count);

bool totals_are_due(const cluster *cluster, const gpucl_array *array);

/* Collective: fills in the outputs that are due. It fails on all ranks if any has had a failure by the last
 * of them, or with `checks_all` by now. Without that it does nothing if none is due. */
gpucl_status totals_combine(cluster *cluster, bool checks_all);

/* Forgets those that are due, once the device has finished. */
void totals_discard(cluster *cluster);

#endif
