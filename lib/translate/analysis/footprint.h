/* Which rows of each input a sweep reads. */
#ifndef GPUCL_TRANSLATE_ANALYSIS_FOOTPRINT_H
#define GPUCL_TRANSLATE_ANALYSIS_FOOTPRINT_H

#include "translate/analysis/sweep.h"

/* Fills in each input's rows, and refuses a window or an overwritten input that the reads do not suit. */
void find_footprints(const sweep *sweep);
/* Whether the rows in `rows` are all in the input's memory. */
bool holds_rows(const kernel_input *input, ir_range rows);
/* How many elements a read's first subscript counts for each row. */
int64_t elements_per_row(const array_layout *layout, size_t subscript_count);

#endif
