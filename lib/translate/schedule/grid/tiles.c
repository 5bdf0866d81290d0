/* Walks a group over its tiles. A tile that would overhang the tiled box is moved back inside, so that every
 * size keeps the one fast body; the cells that it then shares with its neighbour are computed twice, and
 * `keep` says whose they are. */
#include "translate/schedule/build.h"
#include "translate/schedule/grid/launch.h"
#include "translate/schedule/strategies.h"
#include "translate/schedule/subjects.h"

enum { CPU_GROUPS_PER_UNIT = 64 };

typedef struct walk {
    const launch_layout *layout;
    ir_builder *builder;
    widener *widener;
    ir_op *within_tile[AXIS_COUNT];
    ir_op *first_tile[AXIS_COUNT]; /* of the block */
    ir_op *own_from[AXIS_COUNT];   /* where the tile started before it was moved back */
    ir_op *peel;                   /* how far before the box the first axis's tiles start */
} walk;

static bool is_in_use(const launch_layout *layout, int axis)
{
    return layout->interior->extent[axis] > 1;
}

/* The store whose alignment the tiles of a row follow, if it is non-temporal. */
static const memory_access *aligning_store(const launch_layout *layout)
{
    const summary *summary = layout->interior;

    for (size_t i = 0; i < summary->accesses.count && layout->schedule->bypasses_cache; i++) {
        const memory_access *access = &summary->accesses.items[i];
        if (access->op->code == IR_STORE && access->is_simple && !access->loop &&
            access_is_contiguous(access, layout->schedule->first))
            return access;
    }
    return NULL;
}

static int peel_unit(const launch_layout *layout, const memory_access *store)
{
    return common_alignment(CACHE_LINE_BYTES / (int)element_size(store->op->buffer->element),
                            tile_length(layout->schedule->axes[layout->schedule->first]));
}

/* On a GPU, a warp's cells should start where a line of memory does, even if its first work-items idle. */
static int64_t largest_peel(const launch_layout *layout)
{
    const schedule *schedule = layout->schedule;
    const memory_access *store = aligning_store(layout);

    if (store)
        return peel_unit(layout, store) - 1;
    if (!schedule->aligns || schedule_shifts_groups(schedule, schedule->first))
        return 0;
    return layout->tiled.first[schedule->first] % target_warp_size(layout->interior->device);
}

void lay_out_tiles(launch_layout *layout, int64_t group_limit)
{
    const schedule *schedule = layout->schedule;
    const device_figures *device = layout->interior->device;

    layout->block_count = 1;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        int64_t extent = layout->tiled.end[axis] - layout->tiled.first[axis];
        layout->tiles[axis] = divide_up(extent + (axis == schedule->first ? largest_peel(layout) : 0),
                                        tile_length(schedule->axes[axis]));
        layout->blocks[axis] = divide_up(layout->tiles[axis], greatest(schedule->block[axis], 1));
        layout->block_count *= layout->blocks[axis];
    }
    layout->has_block_loop = layout->reducer || device->kind != DEVICE_GPU;
    if (schedule_places(schedule, LOAD_PANEL) && panels_are_in_scratch(schedule))
        group_limit = least(group_limit, (int64_t)SCRATCH_GROUPS_PER_UNIT * target_unit_count(device));
    else if (device->kind != DEVICE_GPU)
        group_limit = least(group_limit, (int64_t)CPU_GROUPS_PER_UNIT * target_unit_count(device));
    layout->blocks_per_group =
        layout->block_count > group_limit ? divide_up(layout->block_count, group_limit) : 1;
    layout->tile_groups = divide_up(layout->block_count, layout->blocks_per_group);
}

int64_t typical_group(const launch_layout *layout, int side)
{
    int64_t block = 0;

    for (int axis = AXIS_COUNT - 1; axis >= 0; axis--) {
        int sixths = 3 + (axis == layout->schedule->first ? side : -side);
        block = block * layout->blocks[axis] + (layout->blocks[axis] - 1) * sixths / 6;
    }
    return block / layout->blocks_per_group;
}

static void deal_items(walk *walk)
{
    ir_builder *builder = walk->builder;
    const schedule *schedule = walk->layout->schedule;
    ir_op *item = ir_leaf(builder, IR_LOCAL_ID, IR_I32, 0);

    walk->widener->loop_item =
        build_digit(builder, &item, ir_int(builder, IR_I32, schedule->iterations.items));
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        tiling cut = schedule->axes[axis];
        if (schedule->has_serial_items)
            cut.items = 1;
        walk->within_tile[axis] =
            build_with(builder, IR_MUL, build_digit(builder, &item, ir_int(builder, IR_I32, cut.items)),
                       (int64_t)cut.run * cut.lanes);
    }
    if (schedule_treats(schedule, LOOP_MATRIX))
        place_on_matrix_units(walk->widener, &walk->within_tile[schedule->first],
                              &walk->within_tile[schedule->second]);
}

/* What divides the start of every run of `span` cells, moved back or not. Only a GPU has a use for it. */
static int alignment_of(const launch_layout *layout, int axis, int span)
{
    if (layout->interior->device->kind != DEVICE_GPU)
        return 1;
    int alignment = common_alignment(gpu_vector_lanes(ELEMENT_F32), span);
    return common_alignment(common_alignment(alignment, layout->tiled.first[axis]), layout->tiled.end[axis]);
}

static void restrict_keep(const walk *walk, int axis, ir_op *from, int span, bool has_peel)
{
    ir_builder *builder = walk->builder;
    widener *widener = walk->widener;
    lattice relative = widener->lattice;

    if (!widener->reducer && !widener->summary->has_aliases)
        return;
    relative.dimensions[axis].origin = ir_binary(builder, IR_SUB, relative.dimensions[axis].origin, from);
    wide places = lattice_coordinates(&relative, axis, IR_I32);
    wide is_own = wide_binary(&relative, IR_LE, wide_uniform(&relative, ir_int(builder, IR_I32, 0)), places);

    if (has_peel)
        is_own = mask_and(
            &relative, is_own,
            wide_binary(&relative, IR_LT, places, wide_uniform(&relative, ir_int(builder, IR_I32, span))));
    ir_op *is_moved = ir_not(builder, ir_binary(builder, IR_EQ, widener->tile[axis].origin, from));
    widener->is_moved =
        widener->keep.copies ? ir_binary(builder, IR_OR, widener->is_moved, is_moved) : is_moved;
    widener->keep = mask_and(&relative, widener->keep, is_own);
}

/* Puts the lattice on one tile of `axis`. Gives whether the work-item has cells there, or NULL if it must. */
static ir_op *place_on_tile(walk *walk, int axis, ir_op *tile)
{
    ir_builder *builder = walk->builder;
    const launch_layout *layout = walk->layout;
    const schedule *schedule = layout->schedule;
    tiling cut = schedule->axes[axis];
    bool shifts_group = schedule_shifts_groups(schedule, axis),
         has_peel = axis == schedule->first && walk->peel;
    int span = shifts_group ? tile_length(cut) : cut.copies * cut.lanes;
    ir_op *first = axis_size(builder, layout->index, "tiled_first", axis, layout->tiled.first[axis]);
    ir_op *end = axis_size(builder, layout->index, "tiled_end", axis, layout->tiled.end[axis]);
    ir_op *within = ir_convert(builder, layout->index, walk->within_tile[axis]), *has_cells = NULL;

    ir_op *from = build_scaled(builder, tile, tile_length(cut),
                               has_peel ? ir_binary(builder, IR_SUB, first, walk->peel) : first);
    if (schedule_covers(schedule, axis))
        from = only_place(layout, layout->interior, builder, axis);
    if (!shifts_group)
        from = build_add(builder, from, within);
    if (shifts_group ? has_peel : cut.items > 1 || has_peel)
        has_cells = ir_binary(builder, IR_LT, from, end);
    if (has_cells && has_peel)
        has_cells = ir_binary(builder, IR_AND, has_cells,
                              ir_binary(builder, IR_LT, first, build_with(builder, IR_ADD, from, span)));

    bool is_aligned = !shifts_group && schedule->aligns && axis == schedule->first;
    bool may_overhang =
        span > 1 && !is_aligned && !schedule_covers(schedule, axis) && schedule_overlaps(schedule);
    ir_op *start =
        may_overhang ? ir_binary(builder, IR_MIN, from, build_with(builder, IR_SUB, end, span)) : from;
    if (may_overhang && has_peel)
        start = ir_binary(builder, IR_MAX, start, first);

    walk->own_from[axis] = from;
    dimension *tile_start = &walk->widener->tile[axis];
    *tile_start = single_dimension(start);
    tile_start->alignment = alignment_of(layout, axis, span);
    walk->widener->lattice.dimensions[axis] =
        (dimension){.origin = shifts_group ? build_add(builder, start, within) : start,
                    .within_tile = walk->within_tile[axis],
                    .alignment = common_alignment(tile_start->alignment, cut.run),
                    .copies = cut.copies,
                    .run = cut.run,
                    .step = schedule_treats(schedule, LOOP_MATRIX) ? matrix_step_length(schedule, axis)
                                                                   : cut.items * cut.run * cut.lanes,
                    .lanes = cut.lanes};
    if (may_overhang)
        restrict_keep(walk, axis, from, span, has_peel);
    return has_cells;
}

/* A non-temporal store must be aligned, so each row's tiles start as far before the box as that takes. */
static ir_op *find_peel(const walk *walk)
{
    ir_builder *builder = walk->builder;
    const launch_layout *layout = walk->layout;
    const memory_access *store = aligning_store(layout);
    int axis = layout->schedule->first;

    if (!store)
        return largest_peel(layout) ? ir_size(builder, layout->index, "peel", largest_peel(layout)) : NULL;
    walk->widener->lattice.dimensions[axis] =
        single_dimension(axis_size(builder, layout->index, "tiled_first", axis, layout->tiled.first[axis]));
    ir_op *offset = address_offset(walk->widener, address_at(walk->widener, store, (position){{0}}), 0);
    return ir_convert(builder, layout->index,
                      build_with(builder, IR_AND, offset, peel_unit(layout, store) - 1));
}

static ir_op *tiles_in_block(const walk *walk, int axis)
{
    ir_builder *builder = walk->builder;
    const launch_layout *layout = walk->layout;
    ir_op *left =
        ir_binary(builder, IR_SUB, axis_size(builder, layout->index, "tiles", axis, layout->tiles[axis]),
                  walk->first_tile[axis]);

    return ir_binary(builder, IR_MIN, left,
                     axis_size(builder, layout->index, "block", axis, layout->schedule->block[axis]));
}

static void place_for_packing(void *context, ir_op *tile)
{
    walk *packing = context;
    int axis = packing->layout->schedule->first;
    wide keep = packing->widener->keep;
    ir_op *is_moved = packing->widener->is_moved;

    place_on_tile(packing, axis, build_add(packing->builder, packing->first_tile[axis], tile));
    packing->widener->keep = keep;
    packing->widener->is_moved = is_moved;
}

static ir_op *begin_serial_items(walk *walk, int axis)
{
    tiling cut = walk->layout->schedule->axes[axis];
    ir_op *step = build_repeat(walk->builder, "step", ir_int(walk->builder, walk->layout->index, cut.items));

    walk->within_tile[axis] = build_with(walk->builder, IR_MUL, step, (int64_t)cut.run * cut.lanes);
    return step;
}

/* Of the blocks along a row, the first takes both ends. */
static void finish_rows(const walk *walk)
{
    ir_builder *builder = walk->builder;
    const dimension *cuts = walk->widener->lattice.dimensions;
    int second = walk->layout->schedule->second;
    ir_op *place[] = {NULL, cuts[AXIS_Y].origin, cuts[AXIS_Z].origin};
    ir_op *when = ir_begin_if(builder, build_with(builder, IR_EQ, walk->first_tile[AXIS_X], 0));
    ir_op *end = build_with(builder, IR_ADD, cuts[second].origin, cuts[second].copies);
    ir_op *row = build_repeat(builder, "row", ir_binary(builder, IR_SUB, end, walk->own_from[second]));

    place[second] = build_add(builder, walk->own_from[second], row);
    build_row_ends(walk->layout, builder, place);
    build_end_repeat(builder, row);
    build_end_when(builder, when);
}

static void build_cells(widener *widener)
{
    if (widener->local_tiles)
        copy_transposed_loads(widener);
    if (schedule_places(widener->schedule, LOAD_HALO_TILE))
        copy_halo_tiles(widener);
    widen_function(widener);
}

static void slide_along(walk *walk, int axis)
{
    place_on_tile(walk, axis, walk->first_tile[axis]);
    wide_loop loop = begin_window_loop(walk->widener, tiles_in_block(walk, axis));

    place_on_tile(walk, axis, build_add(walk->builder, walk->first_tile[axis], loop.counter));
    build_cells(walk->widener);
    end_window_loop(walk->widener, loop);
}

/* Nests the axes with the first innermost, and the second next. A window's axis goes inside them all. */
static void walk_axes(walk *walk, int level)
{
    ir_builder *builder = walk->builder;
    const schedule *schedule = walk->layout->schedule;
    int order[AXIS_COUNT] = {third_axis(schedule), schedule->second, schedule->first};
    bool has_panels = walk->widener->panels != NULL;

    if (level == AXIS_COUNT) {
        if (schedule->window_axis == NO_WINDOW)
            build_cells(walk->widener);
        else
            slide_along(walk, schedule->window_axis);
        return;
    }
    int axis = order[level];
    if (!walk->first_tile[axis] || axis == schedule->window_axis) {
        walk_axes(walk, level + 1);
        return;
    }
    if (has_panels && axis == schedule->second)
        panels_pack(walk->widener, schedule->first, tiles_in_block(walk, schedule->first), place_for_packing,
                    walk);
    else if (has_panels && axis == schedule->first)
        panels_pack(walk->widener, schedule->second, NULL, NULL, NULL);
    if (axis == schedule->first)
        walk->peel = find_peel(walk);

    ir_op *counter = schedule->block[axis] ? build_repeat(builder, "tile", tiles_in_block(walk, axis)) : NULL;
    ir_op *step =
        schedule->has_serial_items && axis == schedule->first ? begin_serial_items(walk, axis) : NULL;
    ir_op *has_cells = place_on_tile(
        walk, axis, counter ? build_add(builder, walk->first_tile[axis], counter) : walk->first_tile[axis]);
    ir_op *when = has_cells ? ir_begin_if(builder, has_cells) : NULL;

    if (has_panels && axis == schedule->first)
        panels_select(walk->widener, counter);
    walk_axes(walk, level + 1);
    if (when)
        build_end_when(builder, when);
    if (step)
        build_end_repeat(builder, step);
    if (counter)
        build_end_repeat(builder, counter);
    if (axis == schedule->first && walk->layout->rows_take_ends)
        finish_rows(walk);
}

/* The costliest blocks should start first, so that none is left running alone at the end. */
static bool grows_along(const summary *summary, int axis)
{
    const subject *main = summary->main;

    if (!main || main->loop->code != IR_FOR)
        return false;
    affine end =
        affine_of(main->guard && !guard_is_lower(main) ? main->guard->args[1] : ir_control(main->loop));
    for (size_t i = 0; i < end.count; i++)
        if (end.terms[i].atom && end.terms[i].atom->code == IR_THREAD && end.terms[i].atom->integer == axis)
            return affine_coefficient(&end.terms[i]) > 0;
    return false;
}

static void find_block(walk *walk, ir_op *block)
{
    ir_builder *builder = walk->builder;
    const launch_layout *layout = walk->layout;
    const schedule *schedule = layout->schedule;
    int last = schedule->first;

    block = ir_convert(builder, layout->block_count <= INT32_MAX ? IR_I32 : IR_I64, block);
    for (int axis = last; axis < AXIS_COUNT; axis++)
        last = is_in_use(layout, axis) ? axis : last;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        if (!is_in_use(layout, axis) && axis != schedule->first) {
            walk->widener->tile[axis] = walk->widener->lattice.dimensions[axis] =
                single_dimension(only_place(layout, layout->interior, builder, axis));
            continue;
        }
        ir_op *index =
            axis == last ? block
                         : build_digit(builder, &block,
                                       axis_size(builder, block->type, "blocks", axis, layout->blocks[axis]));
        index = ir_convert(builder, layout->index, index);
        if (grows_along(layout->interior, axis))
            index = ir_binary(builder, IR_SUB,
                              axis_size(builder, layout->index, "last_block", axis, layout->blocks[axis] - 1),
                              index);
        if (schedule->block[axis])
            index = ir_binary(builder, IR_MUL, index,
                              axis_size(builder, layout->index, "block", axis, schedule->block[axis]));
        walk->first_tile[axis] = index;
    }
}

static widener *create_widener(const launch_layout *layout, ir_builder *builder)
{
    const schedule *schedule = layout->schedule;
    widener *result = widener_create(builder, schedule, layout->reducer);

    if (schedule_places(schedule, LOAD_PANEL))
        panels_prepare(result, layout->border_groups + layout->tile_groups);
    if (schedule_places(schedule, LOAD_LOCAL_TILE))
        local_tiles_prepare(result);
    return result;
}

void build_tiles(const launch_layout *layout, ir_builder *builder, ir_op *group)
{
    walk tiles = {.layout = layout, .builder = builder, .widener = create_widener(layout, builder)};
    ir_op *block = group, *counter = NULL;

    deal_items(&tiles);

    if (layout->has_block_loop) {
        ir_op *share = ir_size(builder, IR_I64, "blocks_per_group", layout->blocks_per_group);
        ir_op *first = ir_binary(builder, IR_MUL, group, share);
        ir_op *left =
            ir_binary(builder, IR_SUB, ir_size(builder, IR_I64, "block_count", layout->block_count), first);

        counter = build_repeat(builder, "block", ir_binary(builder, IR_MIN, share, left));
        block = build_add(builder, first, counter);
    }
    quit_if_failed(layout->interior, builder);
    find_block(&tiles, block);
    walk_axes(&tiles, 0);
    if (counter)
        build_end_repeat(builder, counter);
}
