/* The treatments of loops and the placements of loads: what each adds to plain widening, and when it may. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_STRATEGIES_H
#define GPUCL_TRANSLATE_SCHEDULE_STRATEGIES_H

#include "translate/schedule/widen/widen.h"

/* Whether `access` is a load of a tileable loop that follows `axis` and is shared along `across`. */
bool is_shared_load(const summary *summary, const memory_access *access, int axis, int across);
/* Whether `access` is a load, outside any loop, that is contiguous along `second` instead of `first`. */
bool is_transposed_load(const memory_access *access, int first, int second);

/* reduce/split_loop.c */
void widen_split_loop(widener *widener, const subject *subject);

/* reuse/panels.c: packing, for a block of `tile_count` tiles, what loops read along `axis`. `place_tile` puts
 * the lattice on one of them. */
enum { SCRATCH_GROUPS_PER_UNIT = 4 };
typedef void tile_placer(void *context, ir_op *tile);
/* Gives a panel to each load that can have one. */
void place_in_panels(schedule *schedule);
void panels_prepare(widener *widener, int64_t group_count);
bool panels_are_in_scratch(const schedule *schedule);
void panels_pack(widener *widener, int axis, ir_op *tile_count, tile_placer *place_tile, void *context);
void panels_select(widener *widener, ir_op *tile);
wide load_from_panel(widener *widener, const memory_access *access);
/* At most how much scratch memory all the groups' panels take. */
int64_t panel_scratch_bytes(const schedule *schedule);
/* The bytes of one tile's panels along the first axis. */
int64_t panel_bytes(const schedule *schedule);

/* reuse/local_loads.c */
int64_t local_tile_bytes(const schedule *schedule);
void local_tiles_prepare(widener *widener);
void copy_transposed_loads(widener *widener);
void widen_chunked_loop(widener *widener, const subject *subject);
wide load_from_local_tile(widener *widener, const memory_access *access);

/* reuse/halo.c. The first gives halo tiles to the stencils that can have one, and returns their bytes. */
int64_t place_in_halo_tiles(schedule *schedule);
void copy_halo_tiles(widener *widener);
wide load_from_halo_tile(widener *widener, const memory_access *access);

/* reuse/window.c. The first gives the operations that a window along `axis` would save each cell. The others
 * stand round the function, as the loop along that axis. The lattice is at the first cell for the beginning.
 */
double window_saving(const summary *summary, int axis);
wide_loop begin_window_loop(widener *widener, ir_op *trips);
void end_window_loop(widener *widener, wide_loop loop);

/* reuse/matrix.c */
bool is_matrix_product(const summary *summary, int first, int second);
void set_matrix_runs(schedule *schedule);
/* From one of a work-item's runs of cells to its next. */
int matrix_step_length(const schedule *schedule, int axis);
void place_on_matrix_units(const widener *widener, ir_op **within_first, ir_op **within_second);
/* These make `matrix_depth` iterations of the main loop, from the lattice's DIMENSION_LOOP on. */
enum { MOST_MATRIX_FACTORS = 6 };
int matrix_depth(const summary *summary);
size_t read_matrix_factors(const widener *widener, wide *factors); /* gives their number */
wide multiply_on_matrix_units(const widener *widener, wide sums, const wide *factors, size_t count);

#endif
