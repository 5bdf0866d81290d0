#ifndef GPUCL_TRANSLATE_PROGRAM_HOIST_H
#define GPUCL_TRANSLATE_PROGRAM_HOIST_H

#include "translate/analysis/sweep.h"

/* Moves loops that ignore an axis into sweeps of their own, which it gives in the order they must run. */
sweep_list hoist_loops(sweep *sweep);

#endif
