/* How a stream's grid is cut into tiles.
 *
 * A stream may overwrite its inputs. A tile reads its own cells before it writes them, but its halo is
 * another tile's to write. So a launch before the stream saves each tile's halo, and the tile reads that
 * copy. */
#ifndef GPUCL_TRANSLATE_FUSION_STREAM_TILES_H
#define GPUCL_TRANSLATE_FUSION_STREAM_TILES_H

#include "translate/fusion/stream/stream.h"
#include "translate/optimise/passes.h"

enum { PLANE_AXES = 2 };

typedef struct stream_tiles {
    int64_t own[AXIS_COUNT], count[AXIS_COUNT]; /* the last tile of an axis may have fewer cells */
    int64_t before[AXIS_COUNT], after[AXIS_COUNT];

    /* See border.h. The groups for each tile at the grid's edge, or 0 if those are not set apart. Then how
     * many lie at an edge along each axis, and how many of those are its last. */
    int border_shares;
    int64_t border[PLANE_AXES], trailing[PLANE_AXES];
} stream_tiles;

/* With the stream's halo, and one tile. */
stream_tiles whole_tile(const stream *stream);
void cut_axis(stream_tiles *tiles, const stream *stream, int axis, int64_t own);

static inline int64_t padded_extent(const stream_tiles *tiles, int axis)
{
    return tiles->before[axis] + tiles->own[axis] + tiles->after[axis];
}

static inline int64_t tile_count(const stream_tiles *tiles)
{
    return tiles->count[AXIS_X] * tiles->count[AXIS_Y] * tiles->count[AXIS_Z];
}

int64_t saved_halo_bytes(const stream *stream, const stream_tiles *tiles);
void describe_tiles(text *out, const stream *stream, const stream_tiles *tiles);

/* One tile, in a function that is being built. Its places are counted as the grid's cells are. */
typedef struct placed_tile {
    ir_builder *builder;
    const stream *stream;
    const stream_tiles *tiles;
    ir_op *number;
    ir_op *first[AXIS_COUNT], *end[AXIS_COUNT], *extent[AXIS_COUNT];
} placed_tile;

/* Places have the type of `number`. */
placed_tile place_tile(ir_builder *builder, const stream *stream, const stream_tiles *tiles, ir_op *number);
/* The same tile, cut off where a staggered grid ends. */
placed_tile tile_on_grid(const placed_tile *tile, const grid *grid);
/* A size of that type, which is a constant if it is 0. */
ir_op *tile_size(const placed_tile *tile, const char *name, int axis, int64_t value);
/* The same, but for a part it is never a constant, so that all parts have one text. */
ir_op *place_size(const placed_tile *tile, const char *name, int axis, int64_t value);
ir_op *is_own_place(const placed_tile *tile, int axis, ir_op *place);
/* The cell across the edge if the axis is periodic, and else the nearest. `run` cells from there are in the
 * grid. */
ir_op *cell_at_place(const placed_tile *tile, int axis, ir_op *place, int run);
/* The same for the nearest of `places`, which are those of `owner`, rounded out to whole runs. */
ir_op *cell_within(const placed_tile *tile, const cell_box *places, const char *owner, int axis, ir_op *place,
                   int run);
ir_op *element_offset(const placed_tile *tile, const ir_buffer *buffer, const kernel_input *array,
                      ir_op *const *cell, int component);

/* Makes a scratch buffer in `halos` for each array that is overwritten, and the launch that fills them. */
void save_halos(translation *translation, const stream *stream, const stream_tiles *tiles,
                kernel_buffers buffers, ir_buffer **halos, scheduled_program *program);
/* Where a place of the halo is in such a buffer. One that is past the halo gives some place within it. */
ir_op *saved_halo_offset(const placed_tile *tile, ir_op *const *place, int component);

#endif
