#include "translate/fusion/stream/border.h"

#include "translate/schedule/build.h"
#include "translate/schedule/grid/launch.h"

enum { BORDER_SHARES = 4 };

/* A tile that overwrites its input keeps all its rows, since only its own halo is saved. */
void put_border_first(stream_tiles *tiles, const stream *stream)
{
    tiles->border_shares = saved_halo_bytes(stream, tiles) ? 1 : BORDER_SHARES;
    for (int axis = 0; axis < PLANE_AXES; axis++) {
        int64_t reach = tiles->before[axis] + tiles->after[axis], first = stream->part.first[axis];
        int64_t count = tiles->count[axis], own = tiles->own[axis], extent = stream->least_grid.extent[axis];
        int64_t leading = divide_up(greatest(reach - first, 0), own);

        tiles->trailing[axis] = count - least(greatest(extent - reach - first, 0) / own, count);
        tiles->border[axis] = least(leading + tiles->trailing[axis], count);
    }
}

static int64_t tiles_at_sides(const stream_tiles *tiles)
{
    return tiles->border[AXIS_X] * tiles->count[AXIS_Y];
}

static int64_t tiles_at_border(const stream_tiles *tiles)
{
    return tiles_at_sides(tiles) + (tiles->count[AXIS_X] - tiles->border[AXIS_X]) * tiles->border[AXIS_Y];
}

int64_t tile_group_count(const stream_tiles *tiles)
{
    return tile_count(tiles) + (tiles->border_shares - 1) * tiles_at_border(tiles);
}

/* The turns along an axis start with so many of its last tiles. */
static ir_op *index_of_turn(const placed_tile *tile, int axis, ir_op *turn, ir_op *trailing)
{
    ir_builder *builder = tile->builder;
    ir_op *index = ir_binary(builder, IR_SUB, turn, trailing);

    return ir_select(builder, build_with(builder, IR_LT, index, 0),
                     build_add(builder, index, tile_size(tile, "tiles", axis, tile->tiles->count[axis])),
                     index);
}

/* The groups take the columns at the sides, then the rest of the rows at the ends, and then the middle. No
 * size is a constant, so that all parts have one text. */
static ir_op *find_turns(const placed_tile *tile, ir_op **turns, ir_op **share_count)
{
    ir_builder *builder = tile->builder;
    const stream_tiles *tiles = tile->tiles;
    ir_type type = tile->number->type;
    ir_op *zero = ir_int(builder, type, 0), *number = tile->number;
    ir_op *side_groups = ir_size(builder, type, "side_groups", tiles->border_shares * tiles_at_sides(tiles));
    ir_op *border_groups =
        ir_size(builder, type, "border_groups", tiles->border_shares * tiles_at_border(tiles));
    ir_op *is_at_side = ir_binary(builder, IR_LT, number, side_groups);
    ir_op *is_at_border = ir_binary(builder, IR_LT, number, border_groups);
    ir_op *sides = axis_size(builder, type, "border", AXIS_X, tiles->border[AXIS_X]);
    ir_op *ends = axis_size(builder, type, "border", AXIS_Y, tiles->border[AXIS_Y]);
    ir_op *between =
        ir_binary(builder, IR_SUB, tile_size(tile, "tiles", AXIS_X, tiles->count[AXIS_X]), sides);

    number = ir_binary(
        builder, IR_SUB, number,
        ir_select(builder, is_at_side, zero, ir_select(builder, is_at_border, side_groups, border_groups)));
    ir_op *column = build_digit(builder, &number, ir_select(builder, is_at_side, sides, between));
    *share_count = ir_select(builder, is_at_border, ir_int(builder, type, tiles->border_shares),
                             ir_int(builder, type, 1));
    ir_op *share = build_digit(builder, &number, *share_count);

    turns[AXIS_X] = build_add(builder, column, ir_select(builder, is_at_side, zero, sides));
    turns[AXIS_Y] = build_add(builder, number, ir_select(builder, is_at_border, zero, ends));
    return tiles->border_shares > 1 ? share : NULL;
}

ir_op *find_tile(const placed_tile *tile, ir_op **indices, ir_op **share_count)
{
    ir_builder *builder = tile->builder;
    const stream_tiles *tiles = tile->tiles;
    ir_op *number = tile->number, *turns[PLANE_AXES];

    if (!tiles->border_shares) {
        for (int axis = 0; axis < tile->stream->grid.rank; axis++) {
            ir_op *turn = build_digit(builder, &number, tile_size(tile, "tiles", axis, tiles->count[axis]));

            indices[axis] = index_of_turn(tile, axis, turn, ir_int(builder, number->type, 1));
        }
        return NULL;
    }
    ir_op *share = find_turns(tile, turns, share_count);
    for (int axis = 0; axis < PLANE_AXES; axis++)
        indices[axis] =
            index_of_turn(tile, axis, turns[axis],
                          axis_size(builder, number->type, "trailing", axis, tiles->trailing[axis]));
    return share;
}
