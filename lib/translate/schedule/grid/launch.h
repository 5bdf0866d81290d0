/* One launch does a whole stage. Its first groups do the border, the cells that no tile covers, one at a
 * time with the general function. The others do blocks of tiles with the interior function. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_GRID_LAUNCH_H
#define GPUCL_TRANSLATE_SCHEDULE_GRID_LAUNCH_H

#include "translate/schedule/widen/widen.h"

enum { BORDER_CELL_COST = 10 }; /* operations to find a cell's place */

typedef struct launch_layout {
    const schedule *schedule;
    const summary *whole, *interior;
    reducer *reducer;
    ir_type index; /* holds any cell's place on an axis, with room to spare */
    cell_box tiled;
    size_t fallible_launches; /* those up to the last earlier one that has a check */

    bool rows_take_ends; /* the border's cells at the ends of a tiled row are done with that row */
    int64_t border_run, border_runs, border_rounds, border_groups;

    int64_t tiles[AXIS_COUNT], blocks[AXIS_COUNT];
    int64_t block_count, blocks_per_group, tile_groups;
    bool has_block_loop;
} launch_layout;

/* `reducer` may be NULL. */
launch_layout lay_out_launch(const summary *whole, const schedule *schedule, reducer *reducer);
ir_function *build_launch(arena *arena, const launch_layout *layout, plan_launch *launch);

/* These set their part of the layout, within `group_limit` groups, and then build it. */
void lay_out_border(launch_layout *layout, int64_t group_limit);
void build_border(const launch_layout *layout, ir_builder *builder, ir_op *group);
/* The border's cells on the row that `place` gives along y and z. */
void build_row_ends(const launch_layout *layout, ir_builder *builder, ir_op *const *place);
void lay_out_tiles(launch_layout *layout, int64_t group_limit);
/* Of those that do tiles: one with a full block if any has. It is in the middle of each axis, or with a
 * `side` of -1 or 1, well off the diagonal. */
int64_t typical_group(const launch_layout *layout, int side);
void build_tiles(const launch_layout *layout, ir_builder *builder, ir_op *group);

/* An IR_SIZE named `name` and the axis's letter. */
ir_op *axis_size(ir_builder *builder, ir_type type, const char *name, int axis, int64_t value);
/* The place of all cells on an axis that has only one. */
ir_op *only_place(const launch_layout *layout, const summary *summary, ir_builder *builder, int axis);
/* Stops a work-item once another has failed, if it might otherwise loop for long. */
void quit_if_failed(const summary *summary, ir_builder *builder);

#endif
