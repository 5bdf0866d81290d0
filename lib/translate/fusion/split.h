/* A group whose cells are split among the ranks of a cluster: a rank's block, and what it must be sent. */
#ifndef GPUCL_TRANSLATE_FUSION_SPLIT_H
#define GPUCL_TRANSLATE_FUSION_SPLIT_H

#include "translate/analysis/sweep.h"
#include "translate/fusion/group.h"

/* The largest of the ranks' blocks of a grid, moved to the middle of it. */
cell_box group_block(const group *group, const grid *cells);
/* The same for the grid that the group's tiles cover. */
cell_box tiled_block(const group *group);

/* Sets each input's `block_read`, from the digest's function. */
void survey_block_reads(digest *digest, sweep sweep);

/* Returns NULL, or why the group is not to be run by a cluster. */
const char *judge_split(const group *group, network_figures network, double *exchange_seconds);

#endif
