/* Which part of each input a sweep reads. */
#ifndef GPUCL_TRANSLATE_ANALYSIS_FOOTPRINT_H
#define GPUCL_TRANSLATE_ANALYSIS_FOOTPRINT_H

#include "translate/analysis/sweep.h"

/* Places on one axis. They may lie past either end, and then count modulo its length. */
typedef LIST(axis_range) range_list;

/* What is read of each of an array's axes. */
typedef struct array_reads {
    range_list axes[MAX_RANK];
} array_reads;

/* Fills in each input's footprint, and refuses a window or an overwritten input that the reads do not suit.
 */
void find_footprints(const sweep *sweep);
/* Adds to `reads`, which is by input. */
void add_reads(const sweep *sweep, array_reads *reads);
/* Fills in one input's footprint, and refuses a window that does not hold it. */
void set_footprint(translation *translation, size_t index, const array_reads *reads);

/* The same places, as ranges in order that neither touch nor wrap. */
range_list united_ranges(arena *arena, range_list ranges, int64_t length);
/* The least range that holds them all. It wraps only if that makes it shorter. */
axis_range least_cover(arena *arena, range_list ranges, int64_t length);
/* Whether the read is within the array and its memory, by its subscripts' ranges alone. */
bool holds_read(const kernel_input *input, const ir_op *read);
/* How many elements a read's first subscript counts for each row. */
int64_t elements_per_row(const array_layout *layout, size_t subscript_count);

#endif
