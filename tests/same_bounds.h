#ifndef GPUCL_TESTS_SAME_BOUNDS_H
#define GPUCL_TESTS_SAME_BOUNDS_H

#include "translate/request.h"

static inline axis_bounds same_bounds(bounds_setting mode)
{
    axis_bounds bounds;

    for (int axis = 0; axis < MAX_RANK; axis++)
        bounds.modes[axis] = mode;
    return bounds;
}

#endif
