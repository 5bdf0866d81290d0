/* Whether a rank needs the corners of its halo. A cell that reads a cross needs none.
 *
 * These give along how many split axes at once an element that is read may lie off its reader's block, if the
 * array is split as the cells are. */
#ifndef GPUCL_TRANSLATE_FUSION_CORNERS_H
#define GPUCL_TRANSLATE_FUSION_CORNERS_H

#include "translate/fusion.h"

int digest_axes_off(const digest *digest, size_t input, const grid_split *split);
int group_axes_off(const group *group, int array);

#endif
