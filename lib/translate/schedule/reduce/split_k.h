#ifndef GPUCL_PARTS_H
#define GPUCL_PARTS_H

#include "translate/translation.h"

/* Where a stage has too few cells to fill the device, but a long reducing loop, replaces it with two: one
 * that does the loop in parts along a spare axis, and one that combines the parts and goes on. */
stage_list split_long_loops(translation *translation, stage_list stages);

#endif
