#ifndef GPUCL_TRANSLATE_SCHEDULE_REDUCE_SPLIT_K_H
#define GPUCL_TRANSLATE_SCHEDULE_REDUCE_SPLIT_K_H

#include "translate/translation.h"

/* Split-K. Where a stage has too few cells to fill the device, but a long reducing loop, replaces it with
 * two: one that does the loop in slices along a spare axis, and one that combines the slices and goes on. */
stage_list split_long_loops(translation *translation, stage_list stages);

#endif
