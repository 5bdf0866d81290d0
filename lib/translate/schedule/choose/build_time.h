#ifndef GPUCL_TRANSLATE_SCHEDULE_CHOOSE_BUILD_TIME_H
#define GPUCL_TRANSLATE_SCHEDULE_CHOOSE_BUILD_TIME_H

#include "translate/translation.h"

/* Roughly how long a driver takes to compile a scheduled function, beyond what any program takes. */
double build_seconds(const ir_function *function, const device_figures *device);

#endif
