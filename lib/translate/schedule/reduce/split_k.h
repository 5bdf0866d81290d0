/* A long reducing loop over few cells is cut into slices, which an earlier stage makes as cells of their own.
 */
#ifndef GPUCL_TRANSLATE_SCHEDULE_REDUCE_SPLIT_K_H
#define GPUCL_TRANSLATE_SCHEDULE_REDUCE_SPLIT_K_H

#include "translate/schedule/accesses.h"

enum { MOST_SLICINGS = 3 };

/* Lists the numbers of slices that are worth an estimate, and returns how many there are. */
size_t list_slicings(translation *translation, const stage *whole, int64_t slices[MOST_SLICINGS]);

/* Stages that do the work of `whole`, with each of its long loops in about so many slices. */
stage_list slice_loops(translation *translation, const stage *whole, int64_t slices);

#endif
