/* Builds the launch of a stream in rings. A step is one function on one row of a tile: a load, a stage or a
 * store. */
#include "translate/fusion/split.h"
#include "translate/fusion/stream/ring_functions.h"
#include "translate/schedule/build.h"
#include "translate/schedule/choose/traits.h"
#include "translate/schedule/reduce/reduce.h"

/* Operations: smaller functions do more vectors at once. */
enum {
    TINY_FUNCTION = 16,
    SMALL_FUNCTION = 60,
    LONGEST_CHAIN = 150,
    CHAIN_ACCESSES = 8,
    WIDE_VECTOR_BYTES = 64,
    SPLIT_COPIES = 4,
    GPU_UNROLL = 4
};

typedef struct ring_walk {
    translation *translation;
    const ring_layout *layout;
    const stream *stream;
    ring_functions functions;
    ir_builder *builder;
    reducer *reducer;
    placed_tile tile;
    ir_op *row;  /* that a step with no lag is at */
    ir_op *item; /* or NULL on a CPU */
    ir_op *givens[GIVEN_COUNT];
    ir_op *place[AXIS_COUNT], *cell[AXIS_COUNT]; /* of the row being built */
} ring_walk;

typedef struct step {
    stage_code code, from_halo;
    grid grid;
    bool is_row, bypasses_cache;
    ir_op *lag, *before[AXIS_COUNT], *after[AXIS_COUNT];
} step;

static ir_op *number(const ring_walk *walk, int64_t value)
{
    return ir_int(walk->builder, walk->tile.number->type, value);
}

static ir_op *minus(const ring_walk *walk, ir_op *a, ir_op *b)
{
    return ir_binary(walk->builder, IR_SUB, a, b);
}

static ir_op *within(const ring_walk *walk, ir_op *value, ir_op *low, ir_op *high)
{
    return ir_binary(walk->builder, IR_MIN, ir_binary(walk->builder, IR_MAX, value, low), high);
}

static ir_op *is_between(const ring_walk *walk, ir_op *value, ir_op *first, ir_op *end)
{
    ir_builder *builder = walk->builder;

    return ir_binary(builder, IR_AND, ir_binary(builder, IR_LE, first, value),
                     ir_binary(builder, IR_LT, value, end));
}

/* A vector that was moved from `unmoved` shares cells with its neighbour, and they must be reduced only once.
 */
static void keep_own_cells(widener *cells, ir_op *unmoved)
{
    ir_builder *builder = cells->builder;
    lattice relative = cells->lattice;
    dimension *along = &relative.dimensions[AXIS_X];

    cells->is_moved = ir_not(builder, ir_binary(builder, IR_EQ, along->origin, unmoved));
    along->origin = ir_binary(builder, IR_SUB, along->origin, unmoved);
    wide places = lattice_coordinates(&relative, AXIS_X, IR_I32);
    cells->keep = mask_and(
        &relative, wide_binary(&relative, IR_LE, wide_uniform(&relative, ir_int(builder, IR_I32, 0)), places),
        wide_binary(&relative, IR_LT, places, wide_uniform(&relative, ir_int(builder, IR_I32, along->step))));
}

static void widen_cells(const ring_walk *walk, const schedule *schedule, ir_op *x, ir_op *unmoved)
{
    widener *cells = widener_create(walk->builder, schedule, walk->reducer);
    const ir_block *body = schedule->summary->function->body;
    tiling cut = schedule->axes[AXIS_X];

    cells->lattice.dimensions[AXIS_X] = (dimension){.origin = x,
                                                    .alignment = walk->item ? cut.copies : 1,
                                                    .copies = cut.copies,
                                                    .run = cut.copies,
                                                    .step = tile_length(cut),
                                                    .lanes = cut.lanes};
    cells->lattice.dimensions[AXIS_Y] = single_dimension(walk->cell[AXIS_Y]);
    cells->lattice.dimensions[AXIS_Z] = single_dimension(walk->cell[AXIS_Z]);
    cells->loop_item = walk->item ? walk->item : number(walk, 0);
    for (size_t i = 0; i < body->ops.count; i++)
        if (body->ops.items[i]->code == IR_SCALAR &&
            body->ops.items[i]->integer >= walk->functions.first_given)
            give_value(cells, body->ops.items[i],
                       walk->givens[body->ops.items[i]->integer - walk->functions.first_given]);
    if (unmoved && schedule->summary->has_reductions)
        keep_own_cells(cells, unmoved);
    give_numbers(cells, walk->stream->group, walk->givens[GIVEN_REPEAT]);
    widen_function(cells);
}

static schedule one_cell(const summary *summary)
{
    schedule single = schedule_start(summary);

    schedule_set_first(&single, AXIS_X);
    return single;
}

static int lanes_of(const ring_walk *walk)
{
    int64_t size = (int64_t)element_size(ir_storage_type(walk->translation->real));

    return walk->item ? 1
                      : power_of_two_within(
                            least(walk->translation->request->device.vector_bytes / size, MAX_LANES));
}

/* The row's one cell, with its loops dealt to the lanes or the work-items. */
static void build_row_total(const ring_walk *walk, const summary *summary)
{
    schedule split = one_cell(summary);
    int copies = walk->item ? walk->layout->run : SPLIT_COPIES;

    if (!split_subjects(&split, (tiling){walk->layout->group_size, copies, copies, lanes_of(walk)}) &&
        summary->main && !walk->stream->group->has_small_tiles)
        arena_fail(walk->translation->arena, ARENA_UNSUPPORTED, "a loop along the rows must run in order");
    widen_cells(walk, &split, number(walk, 0), NULL);
}

static void build_cells_by_item(const ring_walk *walk, const summary *summary, ir_op *first, ir_op *end)
{
    ir_builder *builder = walk->builder;
    schedule cells = one_cell(summary);
    int run = walk->layout->run, stride = run * walk->layout->group_size;
    ir_op *own = build_scaled(builder, walk->item, run, first);
    ir_op *round = build_repeat(builder, "round", build_step_count(builder, own, end, stride));

    round->owner->integer = summary->size <= SMALL_FUNCTION ? GPU_UNROLL / run : 1;
    cells.axes[AXIS_X] = (tiling){1, run, run, 1};
    widen_cells(walk, &cells, build_scaled(builder, round, stride, own), NULL);
    build_end_repeat(builder, round);
}

static bool has_border(stage_code code, int axis)
{
    return box_extent(&code.inner, axis) < box_extent(&code.box, axis);
}

static ir_op *is_interior_row(const ring_walk *walk, stage_code code)
{
    ir_op *is_inside = ir_bool(walk->builder, true);

    for (int axis = AXIS_Y; axis < AXIS_COUNT; axis++)
        if (has_border(code, axis))
            is_inside =
                ir_binary(walk->builder, IR_AND, is_inside,
                          is_between(walk, walk->cell[axis],
                                     tile_size(&walk->tile, "inner_first", axis, code.inner.first[axis]),
                                     tile_size(&walk->tile, "inner_end", axis, code.inner.end[axis])));
    return is_inside;
}

static schedule vector_schedule(const ring_walk *walk, const summary *summary, bool bypasses_cache)
{
    schedule vectors = one_cell(summary);
    /* Much work on few values is a chain of dependent steps. Wide vectors have the registers for two. */
    bool is_chain = summary->cost <= LONGEST_CHAIN && summary->accesses.count <= CHAIN_ACCESSES &&
                    summary->device->vector_bytes >= WIDE_VECTOR_BYTES;
    int copies = summary->cost <= TINY_FUNCTION ? 4 : summary->cost <= SMALL_FUNCTION || is_chain ? 2 : 1;

    copies = walk->stream->group->has_small_tiles ? (copies + 1) / 2 : copies;
    if (bypasses_cache)
        copies = (int)greatest(copies, divide_up(CACHE_LINE_BYTES, summary->device->vector_bytes));
    vectors.axes[AXIS_X] = (tiling){1, copies, copies, lanes_of(walk)};
    vectors.bypasses_cache = bypasses_cache;
    return vectors;
}

/* Part of a row, and the part of that which is in the interior. */
typedef struct row_part {
    ir_op *first, *inner_first, *inner_end, *end;
} row_part;

/* Vectors start at whole lanes, but for the first and last, which are moved back inside. Gives the part with
 * an empty interior at its end, if no vector fits. */
static row_part build_inner_vectors(const ring_walk *walk, stage_code code, bool bypasses_cache,
                                    row_part part)
{
    ir_builder *builder = walk->builder;
    schedule vectors = vector_schedule(walk, code.interior, bypasses_cache);
    int length = tile_length(vectors.axes[AXIS_X]);
    ir_op *last = build_with(builder, IR_SUB, part.inner_end, length);
    ir_op *has_vectors = ir_binary(builder, IR_AND, is_interior_row(walk, code),
                                   ir_binary(builder, IR_LE, part.inner_first, last));
    ir_op *start = is_cut(walk->stream, AXIS_X) ? walk->tile.first[AXIS_X] : number(walk, 0);
    ir_op *aligned = build_add(builder,
                               build_with(builder, IR_AND, minus(walk, part.inner_first, start),
                                          -(bypasses_cache ? length : lanes_of(walk))),
                               start);
    ir_op *tile =
        build_repeat(builder, "tile",
                     ir_select(builder, has_vectors,
                               build_step_count(builder, aligned, part.inner_end, length), number(walk, 0)));

    tile->owner->integer = 1;
    ir_op *unmoved = build_scaled(builder, tile, length, aligned);
    widen_cells(walk, &vectors, within(walk, unmoved, part.inner_first, last), unmoved);
    build_end_repeat(builder, tile);
    part.inner_first = ir_select(builder, has_vectors, part.inner_first, part.end);
    part.inner_end = ir_select(builder, has_vectors, part.inner_end, part.end);
    return part;
}

/* The cells outside the interior, if `condition` holds. A vector may overlap cells that are done. */
static void build_edges(const ring_walk *walk, const summary *general, int lanes, row_part part,
                        ir_op *condition)
{
    ir_builder *builder = walk->builder;
    schedule edges = one_cell(general);
    ir_op *before = build_step_count(builder, part.first, part.inner_first, lanes);
    ir_op *count = build_add(builder, before, build_step_count(builder, part.inner_end, part.end, lanes));
    ir_op *edge = build_repeat(builder, "edge", ir_select(builder, condition, count, number(walk, 0)));
    ir_op *x = ir_select(builder, ir_binary(builder, IR_LT, edge, before),
                         build_scaled(builder, edge, lanes, part.first),
                         build_scaled(builder, minus(walk, edge, before), lanes, part.inner_end));

    edge->owner->integer = 1;
    edges.axes[AXIS_X] = (tiling){1, 1, 1, lanes};
    widen_cells(walk, &edges,
                lanes > 1 ? ir_binary(builder, IR_MIN, x, build_with(builder, IR_SUB, part.end, lanes)) : x,
                NULL);
    build_end_repeat(builder, edge);
}

/* Edges are done a cell at a time, unless there are enough of them to be worth more text. A part may have
 * far more than its share. */
static void build_cells_by_vector(const ring_walk *walk, stage_code code, bool bypasses_cache, ir_op *first,
                                  ir_op *end)
{
    ir_builder *builder = walk->builder;
    row_part part = {first, first, end, end};
    ir_op *is_short = ir_bool(builder, true);

    if (has_border(code, AXIS_X)) {
        part.inner_first = within(
            walk, place_size(&walk->tile, "inner_first", AXIS_X, code.inner.first[AXIS_X]), first, end);
        part.inner_end = within(walk, place_size(&walk->tile, "inner_end", AXIS_X, code.inner.end[AXIS_X]),
                                part.inner_first, end);
    }
    part = build_inner_vectors(walk, code, bypasses_cache, part);
    if (walk->stream->grid.rank == AXIS_COUNT &&
        box_cell_count(&code.inner) <
            (walk->stream->is_part ? 1 : 1 - FEW_EDGE_CELLS) * box_cell_count(&code.box)) {
        is_short = build_with(builder, IR_LT, minus(walk, end, first), lanes_of(walk));
        build_edges(walk, code.general, lanes_of(walk), part, ir_not(builder, is_short));
    }
    build_edges(walk, code.general, 1, part, is_short);
}

/* The cells from `first` up to `end`, of which cell 0 would be at the place `origin`. */
static void build_cells(ring_walk *walk, stage_code code, bool bypasses_cache, ir_op *origin, ir_op *first,
                        ir_op *end)
{
    ir_op *margin = tile_size(&walk->tile, "margin", AXIS_X, ring_margin(walk->layout));

    walk->givens[GIVEN_SHIFT_X] =
        build_add(walk->builder, minus(walk, origin, walk->tile.first[AXIS_X]), margin);
    if (walk->item)
        build_cells_by_item(walk, code.general, first, end);
    else
        build_cells_by_vector(walk, code, bypasses_cache, first, end);
}

/* Places past a periodic edge are a run of cells for each turn round the axis. */
static void build_places(ring_walk *walk, const step *step, ir_op *first, ir_op *end)
{
    ir_builder *builder = walk->builder;
    const stream_tiles *tiles = &walk->layout->tiles;
    int64_t width = walk->stream->grid.extent[AXIS_X], turns_before = divide_up(tiles->before[AXIS_X], width);
    ir_op *zero = number(walk, 0), *extent = walk->tile.extent[AXIS_X];

    if (!walk->stream->is_periodic[AXIS_X]) {
        build_cells(walk, step->code, step->bypasses_cache, zero, first, end);
        return;
    }
    ir_op *turn = build_repeat(
        builder, "turn",
        tile_size(&walk->tile, "turns", AXIS_X, turns_before + 1 + divide_up(tiles->after[AXIS_X], width)));
    ir_op *origin = ir_binary(builder, IR_MUL, build_with(builder, IR_SUB, turn, turns_before), extent);

    build_cells(walk, step->code, step->bypasses_cache, origin,
                within(walk, minus(walk, first, origin), zero, extent),
                within(walk, minus(walk, end, origin), zero, extent));
    build_end_repeat(builder, turn);
}

/* A row has three parts: the halo before the tile, its own cells, and the halo after it. */
static void build_places_and_halo(ring_walk *walk, const step *step, ir_op *first, ir_op *end)
{
    ir_builder *builder = walk->builder;
    const placed_tile *tile = &walk->tile;
    ir_op *part = build_repeat(builder, "part", tile_size(tile, "parts", AXIS_X, 3));
    ir_op *is_first = build_with(builder, IR_EQ, part, 0), *is_middle = build_with(builder, IR_EQ, part, 1);
    ir_op *from = ir_select(builder, is_first, first,
                            ir_select(builder, is_middle, tile->first[AXIS_X], tile->end[AXIS_X]));
    ir_op *to = ir_binary(builder, IR_MIN, end,
                          ir_select(builder, is_first, tile->first[AXIS_X],
                                    ir_select(builder, is_middle, tile->end[AXIS_X], end)));
    ir_op *is_own = is_middle;

    for (int axis = AXIS_Y; axis < AXIS_COUNT; axis++)
        is_own = ir_binary(builder, IR_AND, is_own, is_own_place(tile, axis, walk->place[axis]));
    ir_op *choice = ir_begin_if(builder, is_own);
    build_cells(walk, step->code, false, number(walk, 0), from, to);
    ir_begin_else(builder, choice, NULL, 0);
    ir_op *origin =
        minus(walk, tile->first[AXIS_X], tile_size(tile, "before", AXIS_X, tile->tiles->before[AXIS_X]));
    walk->place[AXIS_X] = from;
    walk->givens[GIVEN_SAVED] =
        minus(walk, saved_halo_offset(tile, walk->place, 0), minus(walk, from, origin));
    build_cells(walk, step->from_halo, false, origin, minus(walk, from, origin), minus(walk, to, origin));
    ir_end_if(builder, choice, NULL);
    build_end_repeat(builder, part);
}

/* No kernel reads past an edge that is not periodic. */
static void find_places(const ring_walk *walk, const step *step, int axis, ir_op **first, ir_op **end)
{
    const placed_tile *tile = &walk->tile;

    *first = minus(walk, tile->first[axis], step->before[axis]);
    *end = build_add(walk->builder, tile->end[axis], step->after[axis]);
    if (!walk->stream->is_periodic[axis]) {
        *first = build_with(walk->builder, IR_MAX, *first, 0);
        *end = ir_binary(walk->builder, IR_MIN, *end, tile_on_grid(tile, &step->grid).extent[axis]);
    }
}

/* Gives the place counted from the start of the tile's halo. */
static ir_op *go_to_place(ring_walk *walk, int axis, ir_op *place)
{
    const placed_tile *tile = &walk->tile;

    walk->place[axis] = place;
    walk->cell[axis] = walk->stream->is_periodic[axis] ? cell_at_place(tile, axis, place, 1) : place;
    return build_add(walk->builder, minus(walk, place, tile->first[axis]),
                     tile_size(tile, "before", axis, tile->tiles->before[axis]));
}

static void build_row(ring_walk *walk, const step *step)
{
    ir_op *first, *end;

    find_places(walk, step, AXIS_X, &first, &end);
    if (step->is_row)
        build_row_total(walk, step->code.general);
    else if (step->from_halo.general)
        build_places_and_halo(walk, step, first, end);
    else
        build_places(walk, step, first, end);
}

static void build_step(ring_walk *walk, const step *step)
{
    ir_builder *builder = walk->builder;
    ir_op *first, *end, *place = minus(walk, walk->row, step->lag);

    find_places(walk, step, walk->stream->along, &first, &end);
    ir_op *when = ir_begin_if(builder, is_between(walk, place, first, end));
    walk->givens[GIVEN_ROW] =
        build_with(builder, IR_ADD, go_to_place(walk, walk->stream->along, place), ROW_BIAS);
    if (walk->stream->along == AXIS_Z) {
        find_places(walk, step, AXIS_Y, &first, &end);
        ir_op *row = build_repeat(builder, "y", minus(walk, end, first));
        ir_op *in_plane = go_to_place(walk, AXIS_Y, build_add(builder, first, row));

        walk->givens[GIVEN_SHIFT_Y] = minus(walk, in_plane, walk->cell[AXIS_Y]);
        build_row(walk, step);
        build_end_repeat(builder, row);
    } else {
        walk->place[AXIS_Z] = walk->cell[AXIS_Z] = number(walk, 0);
        build_row(walk, step);
    }
    build_end_when(builder, when);
    if (walk->item)
        build_effect(builder, IR_BARRIER);
}

static bool is_row_code(stage_code code)
{
    return box_extent(&code.box, AXIS_X) == 1;
}

static void build_loads(ring_walk *walk)
{
    const stream *stream = walk->stream;

    walk->givens[GIVEN_REPEAT] = number(walk, 0);
    for (int i = 0; i < stream->group->array_count; i++) {
        step load = {.code = walk->functions.loads[i],
                     .from_halo = walk->functions.halo_loads[i],
                     .grid = grid_of_layout(array_layout_in(stream->group, i)).grid};

        if (!load.code.general)
            continue;
        load.is_row = is_row_code(load.code);
        load.lag = number(walk, load_lag(stream, i));
        int64_t before[AXIS_COUNT], after[AXIS_COUNT];
        find_array_halo(stream, i, before, after);
        for (int axis = 0; axis < AXIS_COUNT; axis++) {
            bool is_own = is_cut(stream, axis);

            load.before[axis] =
                tile_size(&walk->tile, "before", axis, (is_own ? before : stream->halo_before)[axis]);
            load.after[axis] =
                tile_size(&walk->tile, "after", axis, (is_own ? after : stream->halo_after)[axis]);
        }
        build_step(walk, &load);
    }
}

static ir_op *skewed(const ring_walk *walk, const skew *skew, int stage, ir_op *repeats)
{
    return build_scaled(walk->builder, repeats, skew->step, number(walk, skew->base[stage]));
}

/* Non-temporal stores need rows that start where cache lines do. */
static bool should_bypass_cache(const ring_walk *walk)
{
    const group *group = walk->stream->group;
    cell_box block = walk->stream->is_part ? group_block(group, &walk->stream->grid) : walk->stream->part;
    double bytes = 0;
    bool are_aligned = !walk->item;

    for (int i = 0; i < group->output_count; i++) {
        const digest_output *stored = stored_output(group, i);
        int64_t size = (int64_t)element_size(stored->layout.element);

        bytes += box_cell_count(&block) * stored->components * (double)size;
        are_aligned &= grid_stride(&walk->translation->request->outputs[i].layout, AXIS_Y) * size %
                           walk->translation->request->device.vector_bytes ==
                       0;
    }
    return are_aligned && 2 * bytes > (double)target_cache_bytes(&walk->translation->request->device);
}

static bool stores_directly(const ring_walk *walk, int stage)
{
    for (int i = 0; i < walk->stream->field_count; i++)
        if (walk->stream->fields[i].stage == stage && walk->layout->rings[i].output >= 0)
            return true;
    return false;
}

static void build_repeats(ring_walk *walk, ir_op *count)
{
    const stream *stream = walk->stream;
    ir_op *repeat = walk->givens[GIVEN_REPEAT] = build_repeat(walk->builder, "step", count);
    ir_op *left = build_with(walk->builder, IR_SUB, minus(walk, count, repeat), 1);

    for (int i = 0; i < stream->stage_count; i++) {
        step stage = {.code = walk->functions.stages[i],
                      .grid = stream->stages[i].grid,
                      .is_row = stream->stages[i].is_row,
                      .bypasses_cache = stores_directly(walk, i) && should_bypass_cache(walk),
                      .lag = skewed(walk, &stream->lag, i, repeat)};

        for (int axis = 0; axis < AXIS_COUNT; axis++) {
            stage.before[axis] = skewed(walk, &stream->before[axis], i, left);
            stage.after[axis] = skewed(walk, &stream->after[axis], i, left);
        }
        build_step(walk, &stage);
    }
    build_end_repeat(walk->builder, repeat);
}

static void build_stores(ring_walk *walk, ir_op *count)
{
    const stream *stream = walk->stream;
    ir_op *zero = number(walk, 0), *last = build_with(walk->builder, IR_SUB, count, 1);

    walk->givens[GIVEN_REPEAT] = last;
    for (int i = 0; i < stream->group->output_count; i++) {
        group_output output = stream->group->outputs[i];
        stage_code code = walk->functions.stores[i];

        if (!code.general)
            continue;
        step store = {.code = code,
                      .grid = *grid_of_output(stream->group, i),
                      .is_row = is_row_code(code),
                      .bypasses_cache = should_bypass_cache(walk),
                      .lag = skewed(walk, &stream->lag, stream->stage_of[output.member],
                                    build_with(walk->builder, IR_SUB, last, output.age)),
                      .before = {zero, zero, zero},
                      .after = {zero, zero, zero}};

        build_step(walk, &store);
    }
}

static void build_tile(ring_walk *walk)
{
    ir_builder *builder = walk->builder;
    const stream *stream = walk->stream;
    const placed_tile *tile = &walk->tile;
    int along = stream->along;
    int64_t least_lag = 0, most_lag = 0;

    for (int i = 0; i < stream->group->array_count; i++)
        least_lag = least(least_lag, load_lag(stream, i));
    for (int i = 0; i < stream->group->output_count; i++)
        most_lag = greatest(most_lag, store_lag(stream, i));
    ir_op *count = stream->group->repeats > 1
                       ? ir_size(builder, tile->number->type, "steps", stream->group->repeats)
                       : number(walk, 1);
    ir_op *first = minus(walk, tile->first[along],
                         tile_size(tile, "rows_before", along, stream->halo_before[along] - least_lag));
    ir_op *end = build_add(builder, tile->end[along], tile_size(tile, "rows_after", along, most_lag));
    ir_op *row = build_repeat(builder, "row", minus(walk, end, first));

    walk->row = build_add(builder, first, row);
    build_loads(walk);
    build_repeats(walk, count);
    build_stores(walk, count);
    build_end_repeat(builder, row);
}

static double cost_of_cell(const ring_walk *walk)
{
    double cost = 0;

    for (int i = 0; i < walk->stream->stage_count; i++)
        cost += walk->functions.stages[i].interior->cost * walk->functions.stages[i].general->cells;
    return cost * walk->stream->group->repeats;
}

scheduled_program schedule_rings(translation *translation, const ring_layout *layout)
{
    ir_builder *builder = ir_builder_create(translation->arena);
    bool is_gpu = translation->request->device.kind == DEVICE_GPU;
    ir_type type = is_gpu ? IR_I32 : IR_I64;
    kernel_buffers buffers = describe_buffers(translation);
    ir_buffer *halos[MOST_GROUP_ARRAYS] = {0};
    scheduled_program program = {.estimated_seconds = layout->seconds, .candidate_count = 1};
    text description = {.arena = translation->arena};

    save_halos(translation, &layout->stream, &layout->tiles, buffers, halos, &program);
    ring_walk walk = {.translation = translation,
                      .layout = layout,
                      .stream = &layout->stream,
                      .functions = compose_ring_functions(translation, layout, buffers, halos),
                      .builder = builder,
                      .item = is_gpu ? ir_leaf(builder, IR_LOCAL_ID, type, 0) : NULL};
    plan_launch launch = {.group_count = layout->group_count,
                          .group_size = layout->group_size,
                          .group_cost = cost_of_cell(&walk) / (double)layout->group_count};

    walk.reducer = reducer_in_registers(translation, launch, lanes_of(&walk));
    if (walk.reducer)
        reducer_begin(walk.reducer, builder, launch.group_count);
    ir_op *group = walk.givens[GIVEN_GROUP] = ir_leaf(builder, IR_GROUP_ID, type, 0);
    ir_op *groups = ir_size(builder, type, "groups", layout->group_count);
    ir_op *left = ir_binary(builder, IR_SUB,
                            ir_size(builder, type, "last_tile", tile_count(&layout->tiles) - 1), group);
    ir_op *round =
        is_gpu ? NULL
               : build_repeat(builder, "round",
                              build_with(builder, IR_ADD, ir_binary(builder, IR_INT_DIV, left, groups), 1));

    walk.tile =
        place_tile(builder, walk.stream, &layout->tiles,
                   round ? build_add(builder, ir_binary(builder, IR_MUL, round, groups), group) : group);
    build_tile(&walk);
    if (round)
        build_end_repeat(builder, round);
    if (walk.reducer)
        reducer_end(walk.reducer, builder);
    add_scheduled_kernel(translation, &program, "tiles", builder->function, launch);
    add_finishing_launches(walk.reducer, &program);
    text_add(&description, "rows pass through rings in %s\n", is_gpu ? "local memory" : "a core's cache");
    describe_tiles(&description, walk.stream, &layout->tiles);
    program.description = text_string(&description);
    return program;
}
