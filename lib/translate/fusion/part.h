/* What a part of a group reads. Each member's reads are found from its own digest, for the cells that the
 * group computes of it. */
#ifndef GPUCL_TRANSLATE_FUSION_PART_H
#define GPUCL_TRANSLATE_FUSION_PART_H

#include "translate/analysis/footprint.h"
#include "translate/fusion/group.h"

typedef struct part_reads {
    translation *translation;
    const group *group;
    range_list cells[MOST_MEMBERS][AXIS_COUNT]; /* that are computed */
    array_reads arrays[MOST_GROUP_ARRAYS];
    bool inlines;          /* a member is computed wherever another reads it */
    const bool *is_loaded; /* by array: members read a copy of it; or NULL */
} part_reads;

/* A box is on the axes of the member's or the array's grid, and counts modulo their extents. */
void note_computed(part_reads *reads, int member, const cell_box *box);
void note_loaded(part_reads *reads, int array, const cell_box *box);
/* Adds the members' reads, fills in the arrays' footprints, and refuses a window that does not hold one. */
void set_part_footprints(part_reads *reads);

#endif
