/* How to cut a long launch into pieces that no watchdog will end. This only decides; it calls nothing. */
#ifndef GPUCL_CL_LAUNCH_PACE_H
#define GPUCL_CL_LAUNCH_PACE_H

#include "backend.h"

/* What is known of one launch's speed. */
typedef struct launch_pace {
    double group_seconds; /* on the high side */
    bool is_measured;
} launch_pace;

launch_pace pace_estimate(const gpucl_device *device, const plan *plan, const plan_launch *launch);

/* How many groups the next piece has, given the last piece's number (0 at the start) and those done. */
int64_t pace_next_piece(const launch_pace *pace, const backend *backend, const plan_launch *launch,
                        int64_t previous, int64_t done);

/* Takes in the time of one piece. */
void pace_observe(launch_pace *pace, const plan_launch *launch, int64_t groups, double seconds);

#endif
