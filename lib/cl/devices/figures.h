/* Turns a driver's answers into the figures that the translator is given. */
#ifndef GPUCL_CL_DEVICES_FIGURES_H
#define GPUCL_CL_DEVICES_FIGURES_H

#include "backend.h"
#include "cl/devices/inquiry.h"

/* `device` must have its kind, name and platform. */
device_figures find_figures(inquiry *inquiry, const gpucl_device *device);

#endif
