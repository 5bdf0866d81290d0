#include "translate/fusion/stream/tiles.h"

#include <inttypes.h>

#include "translate/fusion/stream/border.h"
#include "translate/schedule/build.h"
#include "translate/schedule/grid/launch.h"

enum { SAVING_GROUPS_PER_TILE = 16, SAVING_COST = 8 };

stream_tiles whole_tile(const stream *stream)
{
    stream_tiles tiles = {0};

    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        tiles.before[axis] = stream->halo_before[axis];
        tiles.after[axis] = stream->halo_after[axis];
        cut_axis(&tiles, stream, axis, stream->size[axis]);
    }
    return tiles;
}

void cut_axis(stream_tiles *tiles, const stream *stream, int axis, int64_t own)
{
    tiles->own[axis] = own;
    tiles->count[axis] = divide_up(stream->size[axis], own);
}

/* A halo is saved as a slab for each axis: the places that are outside on that axis and inside on the higher
 * ones. */
static int64_t slab_extent(const stream_tiles *tiles, int slab, int axis)
{
    return axis < slab    ? padded_extent(tiles, axis)
           : axis == slab ? tiles->before[axis] + tiles->after[axis]
                          : tiles->own[axis];
}

static int64_t slab_start(const stream_tiles *tiles, int slab)
{
    int64_t start = 0;

    for (int i = 0; i < slab; i++)
        start +=
            slab_extent(tiles, i, AXIS_X) * slab_extent(tiles, i, AXIS_Y) * slab_extent(tiles, i, AXIS_Z);
    return start;
}

static int64_t saved_length(const stream *stream, const stream_tiles *tiles, int array)
{
    return is_overwritten(stream->group, array)
               ? slab_start(tiles, AXIS_COUNT) * tile_count(tiles) *
                     grid_of_layout(array_layout_in(stream->group, array)).components
               : 0;
}

static ir_type saved_type(const stream *stream, int array)
{
    return ir_register_type(array_layout_in(stream->group, array)->element);
}

int64_t saved_halo_bytes(const stream *stream, const stream_tiles *tiles)
{
    int64_t bytes = 0;

    for (int i = 0; i < stream->group->array_count; i++)
        bytes +=
            saved_length(stream, tiles, i) * (int64_t)element_size(ir_storage_type(saved_type(stream, i)));
    return bytes;
}

void describe_tiles(text *out, const stream *stream, const stream_tiles *tiles)
{
    text_add(out, "  %d stage%s in %" PRId64 " tile%s of ", stream->stage_count,
             stream->stage_count > 1 ? "s" : "", tile_count(tiles), tile_count(tiles) > 1 ? "s" : "");
    for (int axis = 0; axis < stream->grid.rank; axis++)
        text_add(out, "%s%" PRId64, axis ? " x " : "", tiles->own[axis]);
    text_add(out, " cells, which overlap by ");
    for (int axis = 0; axis < stream->grid.rank; axis++)
        text_add(out, "%s%" PRId64, axis ? " x " : "", tiles->before[axis] + tiles->after[axis]);
    text_add(out, "\n%s", grids_equal(&stream->grid, &stream->least_grid) ? "" : "  on staggered grids\n");
    for (int i = 0; i < stream->group->output_count; i++)
        if (stored_output(stream->group, i)->reduce != REDUCE_NONE)
            text_add(out, "  each tile adds its own cells to a total\n");
    text_add(out, "%s", saved_halo_bytes(stream, tiles) ? "  in place, with the overlaps saved first\n" : "");
}

ir_op *tile_size(const placed_tile *tile, const char *name, int axis, int64_t value)
{
    return value ? axis_size(tile->builder, tile->number->type, name, axis, value)
                 : ir_int(tile->builder, tile->number->type, 0);
}

ir_op *place_size(const placed_tile *tile, const char *name, int axis, int64_t value)
{
    return tile->stream->is_part ? axis_size(tile->builder, tile->number->type, name, axis, value)
                                 : tile_size(tile, name, axis, value);
}

static void keep_share_of_rows(placed_tile *tile, ir_op *share, ir_op *share_count)
{
    ir_builder *builder = tile->builder;
    ir_op *first = tile->first[AXIS_Y], *rows = ir_binary(builder, IR_SUB, tile->end[AXIS_Y], first);
    ir_op *before = ir_binary(builder, IR_MUL, rows, share);

    tile->first[AXIS_Y] = build_add(builder, first, ir_binary(builder, IR_INT_DIV, before, share_count));
    tile->end[AXIS_Y] = build_add(
        builder, first, ir_binary(builder, IR_INT_DIV, build_add(builder, before, rows), share_count));
}

placed_tile place_tile(ir_builder *builder, const stream *stream, const stream_tiles *tiles, ir_op *number)
{
    placed_tile tile = {.builder = builder, .stream = stream, .tiles = tiles, .number = number};
    ir_op *indices[AXIS_COUNT], *share_count, *share = find_tile(&tile, indices, &share_count);

    for (int axis = 0; axis < stream->grid.rank; axis++) {
        ir_op *own = tile_size(&tile, "tile", axis, tiles->own[axis]);

        tile.extent[axis] = tile_size(&tile, "extent", axis, stream->grid.extent[axis]);
        tile.first[axis] = ir_binary(builder, IR_MUL, indices[axis], own);
        ir_op *end = tile.extent[axis];
        if (is_cut(stream, axis)) {
            tile.first[axis] = build_add(builder, tile.first[axis],
                                         place_size(&tile, "part_first", axis, stream->part.first[axis]));
            end = place_size(&tile, "part_end", axis, stream->part.end[axis]);
        }
        tile.end[axis] = ir_binary(builder, IR_MIN, build_add(builder, tile.first[axis], own), end);
    }
    if (share)
        keep_share_of_rows(&tile, share, share_count);
    for (int axis = stream->grid.rank; axis < AXIS_COUNT; axis++) {
        tile.first[axis] = ir_int(builder, number->type, 0);
        tile.end[axis] = tile.extent[axis] = ir_int(builder, number->type, 1);
    }
    return tile;
}

placed_tile tile_on_grid(const placed_tile *tile, const grid *grid)
{
    placed_tile cut = *tile;

    for (int axis = 0; axis < grid->rank && grid->rank == tile->stream->grid.rank; axis++) {
        if (grid->extent[axis] < tile->stream->grid.extent[axis]) {
            cut.extent[axis] = tile_size(tile, "extent", axis, grid->extent[axis]);
            cut.end[axis] = ir_binary(tile->builder, IR_MIN, tile->end[axis], cut.extent[axis]);
        }
    }
    return cut;
}

ir_op *is_own_place(const placed_tile *tile, int axis, ir_op *place)
{
    ir_builder *builder = tile->builder;

    return ir_binary(builder, IR_AND, ir_binary(builder, IR_LE, tile->first[axis], place),
                     ir_binary(builder, IR_LT, place, tile->end[axis]));
}

/* Only places within the halo matter, so the others may be clamped. */
ir_op *cell_at_place(const placed_tile *tile, int axis, ir_op *place, int run)
{
    ir_builder *builder = tile->builder;
    ir_op *extent = tile->extent[axis];

    if (tile->stream->is_periodic[axis]) {
        if (greatest(tile->tiles->before[axis], tile->tiles->after[axis]) > tile->stream->grid.extent[axis])
            place = ir_binary(builder, IR_INT_REM, place, extent);
        place = ir_select(builder, build_with(builder, IR_LT, place, 0), build_add(builder, place, extent),
                          ir_select(builder, ir_binary(builder, IR_LT, place, extent), place,
                                    ir_binary(builder, IR_SUB, place, extent)));
    }
    /* Selects, since NVIDIA's assembler may misfuse a minimum and a maximum. */
    ir_op *is_inside = ir_binary(builder, IR_AND, ir_not(builder, build_with(builder, IR_LT, place, 0)),
                                 ir_binary(builder, IR_LT, place, extent));
    return ir_select(builder, is_inside, place,
                     ir_select(builder, build_with(builder, IR_LT, place, 0), ir_int(builder, place->type, 0),
                               build_with(builder, IR_SUB, extent, run)));
}

ir_op *cell_within(const placed_tile *tile, const cell_box *places, const char *owner, int axis, ir_op *place,
                   int run)
{
    ir_builder *builder = tile->builder;

    if (!is_cut(tile->stream, axis))
        return cell_at_place(tile, axis, place, run);
    int64_t low = places->first[axis], high = places->end[axis] - 1;
    ir_op *first =
        place_size(tile, arena_format(builder->arena, "%s_first", owner), axis, low - modulo(low, run));
    ir_op *last =
        place_size(tile, arena_format(builder->arena, "%s_last", owner), axis, high - modulo(high, run));

    place = ir_select(builder, ir_binary(builder, IR_LT, place, first), first,
                      ir_select(builder, ir_binary(builder, IR_LT, last, place), last, place));
    return tile->stream->is_periodic[axis] ? cell_at_place(tile, axis, place, run) : place;
}

/* A cell's position on the array's axis `i`, counted from its window's first. */
static ir_op *cell_in_window(const placed_tile *tile, const kernel_input *array, int i, int axis, ir_op *cell)
{
    ir_builder *builder = tile->builder;
    axis_range held = held_range(array, i);
    int64_t length = array->layout.shape[i], first = modulo(held.first, length);

    if (first == 0 && held.count >= length)
        return cell;
    cell = ir_binary(builder, IR_SUB, cell, place_size(tile, "window", axis, first));
    return first + held.count <= length
               ? cell
               : ir_select(builder, build_with(builder, IR_LT, cell, 0),
                           build_add(builder, cell, tile_size(tile, "extent", axis, length)), cell);
}

/* Equal strides have one name, so that arrays of one shape share their offsets. */
ir_op *element_offset(const placed_tile *tile, const ir_buffer *buffer, const kernel_input *array,
                      ir_op *const *cell, int component)
{
    ir_builder *builder = tile->builder;
    const array_layout *layout = &array->layout;
    gridding axes = grid_of_layout(layout);
    ir_type type = buffer->length <= INT32_MAX ? tile->number->type : IR_I64;
    ir_op *offset = ir_int(builder, type, 0);
    int64_t of_component = 0;

    for (int i = layout->rank - 1; i >= 0; i--) {
        int64_t stride = layout->strides[i];
        int axis = axes.axis[i];

        if (axis == NOT_IN_GRID) {
            of_component +=
                modulo(component / axes.weight[i] - held_range(array, i).first, layout->shape[i]) * stride;
            continue;
        }
        ir_op *factor =
            stride == 1 ? ir_int(builder, type, 1) : axis_size(builder, type, "stride", axis, stride);
        ir_op *place = ir_convert(builder, type, cell_in_window(tile, array, i, axis, cell[axis]));

        offset = build_add(builder, offset, ir_binary(builder, IR_MUL, place, factor));
    }
    return component || of_component
               ? build_add(builder, offset, ir_size(builder, type, "component", of_component))
               : offset;
}

static ir_op *saved_tile_start(const placed_tile *tile, int component)
{
    ir_builder *builder = tile->builder;
    ir_op *tiles = ir_size(builder, tile->number->type, "tile_count", tile_count(tile->tiles));

    return ir_binary(builder, IR_MUL, build_scaled(builder, tiles, component, tile->number),
                     ir_size(builder, tile->number->type, "halo_cells", slab_start(tile->tiles, AXIS_COUNT)));
}

static ir_op *slab_size(const placed_tile *tile, int slab, int axis)
{
    return tile_size(tile,
                     axis < slab    ? "padded"
                     : axis == slab ? "halo"
                                    : "tile",
                     axis, slab_extent(tile->tiles, slab, axis));
}

static ir_op *index_in_slab(const placed_tile *tile, int slab, int axis, ir_op *place)
{
    ir_builder *builder = tile->builder;
    ir_op *before = tile_size(tile, "before", axis, tile->tiles->before[axis]);
    ir_op *index = ir_binary(builder, IR_SUB, place, tile->first[axis]);

    if (axis == slab)
        index = ir_select(builder, build_with(builder, IR_LT, index, 0), index,
                          ir_binary(builder, IR_SUB, place, tile->end[axis]));
    index = axis <= slab ? build_add(builder, index, before) : index;
    ir_op *is_inside = ir_binary(builder, IR_AND, ir_not(builder, build_with(builder, IR_LT, index, 0)),
                                 ir_binary(builder, IR_LT, index, slab_size(tile, slab, axis)));
    return ir_select(builder, is_inside, index, ir_int(builder, index->type, 0));
}

ir_op *saved_halo_offset(const placed_tile *tile, ir_op *const *place, int component)
{
    ir_builder *builder = tile->builder;
    ir_op *found = ir_int(builder, tile->number->type, 0);

    for (int slab = 0; slab < tile->stream->grid.rank; slab++) {
        ir_op *offset = ir_int(builder, tile->number->type, 0);

        if (slab_extent(tile->tiles, slab, slab) == 0)
            continue;
        for (int axis = tile->stream->grid.rank - 1; axis >= 0; axis--)
            offset = build_add(builder, ir_binary(builder, IR_MUL, offset, slab_size(tile, slab, axis)),
                               index_in_slab(tile, slab, axis, place[axis]));
        offset = build_add(builder, offset, tile_size(tile, "slab", slab, slab_start(tile->tiles, slab)));
        found = ir_select(builder, is_own_place(tile, slab, place[slab]), found, offset);
    }
    return build_add(builder, saved_tile_start(tile, component), found);
}

static ir_op *place_in_slab(const placed_tile *tile, int slab, int axis, ir_op *index)
{
    ir_builder *builder = tile->builder;

    if (axis <= slab)
        index = ir_binary(builder, IR_SUB, index, tile_size(tile, "before", axis, tile->tiles->before[axis]));
    return build_add(builder, index,
                     axis == slab ? ir_select(builder, build_with(builder, IR_LT, index, 0),
                                              tile->first[axis], tile->end[axis])
                                  : tile->first[axis]);
}

typedef struct halo_saver {
    placed_tile tile;
    const kernel_input *arrays;
    kernel_buffers buffers;
    ir_buffer *const *halos;
    ir_op *part, *item;
    int parts, items;
} halo_saver;

static void save_cell(const halo_saver *saver, int array, ir_op *const *place, ir_op *offset)
{
    gridding axes = grid_of_layout(&saver->arrays[array].layout);
    cell_box places = array_places(saver->tile.stream, array);
    placed_tile tile = tile_on_grid(&saver->tile, &axes.grid);
    ir_buffer *input = &saver->buffers.inputs[array];
    const char *owner = arena_format(tile.builder->arena, "array%d", array);
    ir_op *cell[AXIS_COUNT];

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        cell[axis] = cell_within(&tile, &places, owner, axis, place[axis], 1);
    for (int i = 0; i < axes.components; i++)
        ir_store(tile.builder, saver->halos[array],
                 build_add(tile.builder, saved_tile_start(&tile, i), offset),
                 ir_load(tile.builder, input, element_offset(&tile, input, &saver->arrays[array], cell, i)));
}

/* Its rows are dealt to the tile's groups, and their cells to the work-items. */
static void save_slab(const halo_saver *saver, int slab)
{
    const placed_tile *tile = &saver->tile;
    ir_builder *builder = tile->builder;
    ir_op *width = slab_size(tile, slab, AXIS_X), *place[AXIS_COUNT];
    ir_op *rows = ir_binary(builder, IR_MUL, slab_size(tile, slab, AXIS_Y), slab_size(tile, slab, AXIS_Z));
    ir_op *round = build_repeat(builder, "row", build_step_count(builder, saver->part, rows, saver->parts));
    ir_op *row = build_scaled(builder, round, saver->parts, saver->part), *z = row;
    ir_op *y = build_digit(builder, &z, slab_size(tile, slab, AXIS_Y));

    place[AXIS_Y] = place_in_slab(tile, slab, AXIS_Y, y);
    place[AXIS_Z] = place_in_slab(tile, slab, AXIS_Z, z);
    ir_op *start = build_add(builder, tile_size(tile, "slab", slab, slab_start(tile->tiles, slab)),
                             ir_binary(builder, IR_MUL, row, width));
    ir_op *step = build_repeat(builder, "step", build_step_count(builder, saver->item, width, saver->items));
    ir_op *x = build_scaled(builder, step, saver->items, saver->item);

    place[AXIS_X] = place_in_slab(tile, slab, AXIS_X, x);
    for (int array = 0; array < tile->stream->group->array_count; array++)
        if (saver->halos[array])
            save_cell(saver, array, place, build_add(builder, start, x));
    build_end_repeat(builder, step);
    build_end_repeat(builder, round);
}

void save_halos(translation *translation, const stream *stream, const stream_tiles *tiles,
                kernel_buffers buffers, ir_buffer **halos, scheduled_program *program)
{
    if (saved_halo_bytes(stream, tiles) == 0)
        return;
    ir_builder *builder = ir_builder_create(translation->arena);
    bool is_gpu = translation->request->device.kind == DEVICE_GPU;
    halo_saver saver = {.arrays = translation->request->inputs,
                        .buffers = buffers,
                        .halos = halos,
                        .item = ir_leaf(builder, IR_LOCAL_ID, IR_I32, 0),
                        .parts = is_gpu ? SAVING_GROUPS_PER_TILE : 1,
                        .items = is_gpu ? target_warp_size(&translation->request->device) : 1};
    ir_op *number = ir_leaf(builder, IR_GROUP_ID, IR_I32, 0);

    for (int i = 0; i < stream->group->array_count; i++)
        if (saved_length(stream, tiles, i))
            halos[i] = translation_add_scratch(translation, "halo", saved_type(stream, i),
                                               saved_length(stream, tiles, i));
    saver.part = build_digit(builder, &number, ir_int(builder, IR_I32, saver.parts));
    saver.tile = place_tile(builder, stream, tiles, number);
    for (int slab = 0; slab < stream->grid.rank; slab++)
        if (slab_extent(tiles, slab, slab))
            save_slab(&saver, slab);
    add_scheduled_kernel(
        translation, program, "halos", builder->function,
        (plan_launch){.group_count = tile_count(tiles) * saver.parts,
                      .group_size = saver.items,
                      .group_cost = (double)slab_start(tiles, AXIS_COUNT) * SAVING_COST / saver.parts});
}
