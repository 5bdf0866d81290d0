#include "cl/launch/pace.h"

#include <math.h>

/* Scalar operations a second that one compute unit is sure to reach. A card's units are many times larger
 * than an integrated GPU's, and most cards do few of their operations in double precision. */
static const double card_unit_rate = 3e10, small_unit_rate = 3e9, double_slowdown = 8;
/* How much dearer a loop that depends on data may be than the translator's guess, and than it was last time.
 */
static const double guess_margin = 64, data_margin = 4;

enum { GROWTH = 4, GROUPS_PER_UNIT = 8, MIN_UNEVEN_PIECES = 16 };

launch_pace pace_estimate(const gpucl_device *device, const plan *plan, const plan_launch *launch)
{
    const device_figures *figures = &device->figures;
    double rate = figures->shares_host_memory ? small_unit_rate * figures->compute_units
                                              : card_unit_rate * target_unit_count(figures);

    if (plan->is_double && figures->matrix_units != MATRIX_UNITS_SM90)
        rate /= double_slowdown;
    if (launch->cost_is_guess)
        rate /= guess_margin;
    return (launch_pace){launch->group_cost / rate, false};
}

int64_t pace_next_piece(const launch_pace *pace, const backend *backend, const plan_launch *launch,
                        int64_t previous, int64_t done)
{
    double groups = backend->longest_launch / pace->group_seconds, all = (double)launch->group_count;

    if (done == 0 && groups >= all)
        return launch->group_count;
    /* An estimate that called for pieces is not trusted until a small piece has been timed. */
    if (!pace->is_measured)
        groups /= GROWTH * GROWTH;
    if (previous)
        groups = fmin(groups, (double)previous * GROWTH);
    /* Cheap groups say little of those that follow. */
    if (launch->cost_is_guess)
        groups = fmin(groups, all / MIN_UNEVEN_PIECES);

    /* A piece that leaves compute units idle takes no less time. */
    double least = backend->device.figures.compute_units;
    if (groups * GROWTH > least * GROUPS_PER_UNIT)
        least *= GROUPS_PER_UNIT;
    return (int64_t)fmin(fmax(groups, least), all - (double)done);
}

void pace_observe(launch_pace *pace, const plan_launch *launch, int64_t groups, double seconds)
{
    pace->group_seconds = seconds / (double)groups * (launch->cost_is_guess ? data_margin : 1);
    pace->is_measured = true;
}
