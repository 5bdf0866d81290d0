/* What each kind of schedule adds to plain widening, and when it may. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_STRATEGIES_H
#define GPUCL_TRANSLATE_SCHEDULE_STRATEGIES_H

#include "translate/schedule/widen/widen.h"

/* Whether `access` is a load of the main loop that follows `axis` and is shared along `across`. */
bool is_shared_load(const summary *summary, const memory_access *access, int axis, int across);
/* Whether `access` is a load, outside any loop, that is contiguous along `second` instead of `first`. */
bool is_transposed_load(const memory_access *access, int first, int second);

/* reduce/split_loop.c */
bool take_split_loop(widener *widener, ir_op *loop);

/* reuse/panels.c: packing, for a block of `tile_count` tiles, what the main loop reads along `axis`.
 * `place_tile` puts the lattice on one of them. */
enum { SCRATCH_GROUPS_PER_UNIT = 4 };
typedef void tile_placer(void *context, ir_op *tile);
void panels_prepare(widener *widener, int64_t group_count);
bool panels_are_in_scratch(const summary *summary, const schedule *schedule);
void panels_pack(widener *widener, int axis, ir_op *tile_count, tile_placer *place_tile, void *context);
void panels_select(widener *widener, ir_op *tile);
/* At most how much scratch memory all the groups' panels take. */
int64_t panel_scratch_bytes(const summary *summary, const schedule *schedule);
/* The bytes of one tile's panels along the first axis. */
int64_t panel_bytes(const summary *summary, const schedule *schedule);

/* reuse/local_loads.c */
int64_t local_tile_bytes(const summary *summary, const schedule *schedule);
void local_tiles_prepare(widener *widener);
void copy_transposed_loads(widener *widener);

/* reuse/matrix.c */
bool is_matrix_product(const summary *summary, int first, int second);
void set_matrix_runs(const summary *summary, schedule *schedule);
/* From one of a work-item's runs of cells to its next. */
int matrix_step_length(const schedule *schedule, int axis);
void place_on_matrix_units(const widener *widener, ir_op **within_first, ir_op **within_second);
/* These make `matrix_depth` iterations of the main loop, from the lattice's DIMENSION_LOOP on. */
enum { MATRIX_FACTORS = 2 };
int matrix_depth(const summary *summary);
void read_matrix_factors(const widener *widener, wide *factors);
wide multiply_on_matrix_units(const widener *widener, wide sums, const wide *factors);

#endif
