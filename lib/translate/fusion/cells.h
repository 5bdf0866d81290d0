/* A group as one function of a cell. The members that are stored run side by side, and the others are
 * computed where they are read. Repeats are a loop in the cell, so no cell may read another's. */
#ifndef GPUCL_TRANSLATE_FUSION_CELLS_H
#define GPUCL_TRANSLATE_FUSION_CELLS_H

#include "translate/fusion/group.h"

const grid *grid_of_cells_form(const group *group);
/* As a group of one. */
double digest_build_seconds(const digest *digest, const device_figures *device);
ir_function *compose_cells(translation *translation, const group *group);

#endif
