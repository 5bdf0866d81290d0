/* Builds the launch of a stream in registers. Every cell of the tile goes through every stage; those whose
 * inputs lie outside it compute nonsense, which is never stored. A tile near an edge takes the general
 * functions. */
#include <string.h>

#include "translate/fusion/stream/border.h"
#include "translate/fusion/stream/stages.h"
#include "translate/fusion/stream/windows.h"
#include "translate/schedule/build.h"
#include "translate/schedule/reduce/reduce.h"

/* Until it is widened, a stage loads its taps by their numbers, and stores its fields by theirs. */
typedef struct tap_composer {
    stage_composer stages;
    fixed_tap_list taps;
    ir_buffer *buffers[IR_WHOLE]; /* by type */
} tap_composer;

static ir_buffer *buffer_of(tap_composer *composer, int field)
{
    ir_type type = ir_register_type(composer->stages.stream->fields[field].element);
    ir_buffer taps = {.space = IR_SPACE_SCRATCH,
                      .name = "tap",
                      .type = type,
                      .element = ir_storage_type(type),
                      .length = INT32_MAX};

    if (!composer->buffers[type])
        composer->buffers[type] =
            ARENA_COPY(composer->stages.composer.translation->arena, ir_buffer, &taps, 1);
    return composer->buffers[type];
}

static ir_op *get_tap(stage_composer *stages, const field_place *place)
{
    tap_composer *composer = (tap_composer *)stages;
    ir_builder *builder = stages->composer.builder;
    fixed_tap wanted = {stages->stage, place->field, place->age, {0}};
    size_t index = 0;

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        wanted.offset[axis] = (int)place->offset[axis]->number;
    while (index < composer->taps.count && memcmp(&composer->taps.items[index], &wanted, sizeof wanted) != 0)
        index++;
    if (index == composer->taps.count)
        LIST_PUSH(stages->composer.translation->arena, composer->taps, wanted);
    return ir_load(builder, buffer_of(composer, place->field), ir_int(builder, IR_WHOLE, (int64_t)index));
}

static void put_field(stage_composer *stages, const field_place *place, ir_op *value)
{
    ir_builder *builder = stages->composer.builder;

    ir_store(builder, buffer_of((tap_composer *)stages, place->field),
             ir_int(builder, IR_WHOLE, place->field), value);
}

/* An array, a stage or an output. Places outside its own stand for the nearest of those. */
typedef struct visited {
    grid grid;
    cell_box places;
    const char *name;
    int run;
} visited;

typedef struct register_walk {
    const translate_request *request;
    const register_layout *layout;
    const stream *stream;
    tap_composer composer;
    stage_code stages[MOST_MEMBERS];
    int run;
    visited loaded[MOST_GROUP_ARRAYS], computed[MOST_MEMBERS], stored[MOST_GROUP_OUTPUTS];
    ir_buffer *halos[MOST_GROUP_ARRAYS];
    mailbox_list mailboxes;
    ir_builder *builder;
    ir_buffer *relays[IR_WHOLE]; /* by type: local memory that a row passes through on its way out */
    bool has_relays;
    reducer *reducer;
    placed_tile tile;
    ir_op *item[CROSS_AXES],
        *origin[CROSS_AXES]; /* the work-item's place in its group, and its first in the grid */

    bool is_interior; /* of the tile being built */
    row_windows windows;
    ir_op *row; /* that a step with no lag is at */
} register_walk;

typedef struct located {
    placed_tile tile; /* on the grid of what is located */
    ir_op *place[AXIS_COUNT], *cell[AXIS_COUNT];
} located;

/* Runs of so many copies along x lie side by side in the grid and in each window, wherever the tile is. */
static int run_length(const register_walk *walk)
{
    const stream *stream = walk->stream;
    int run = common_alignment((int)least(walk->layout->shape.copies[AXIS_X], gpu_vector_lanes(ELEMENT_F32)),
                               stream->common_width);

    run = common_alignment(common_alignment(run, stream->part.first[AXIS_X]), stream->part.end[AXIS_X]);
    for (int array = 0; array < stream->group->array_count; array++) {
        const kernel_input *input = &walk->request->inputs[array];
        gridding axes = grid_of_layout(&input->layout);

        for (int i = 0; i < input->layout.rank && is_copied_in(stream, array); i++)
            if (axes.axis[i] == AXIS_X)
                run = common_alignment(common_alignment(run, held_range(input, i).first),
                                       held_range(input, i).count);
    }
    return run;
}

static located locate(const register_walk *walk, const visited *what, int64_t lag, int copy)
{
    ir_builder *builder = walk->builder;
    int columns = walk->layout->shape.copies[AXIS_X], run = what->run, column = copy % columns;
    located at = {.tile = tile_on_grid(&walk->tile, &what->grid),
                  .place = {build_with(builder, IR_ADD, walk->origin[AXIS_X], column - column % run),
                            build_with(builder, IR_ADD, walk->origin[AXIS_Y], copy / columns),
                            ir_int(builder, IR_I32, 0)}};

    at.place[walk->stream->along] = build_with(builder, IR_SUB, walk->row, lag);
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        at.cell[axis] = walk->is_interior && !is_cut(walk->stream, axis)
                            ? at.place[axis]
                            : cell_within(&at.tile, &what->places, what->name, axis, at.place[axis],
                                          axis == AXIS_X ? run : 1);
    at.place[AXIS_X] = build_with(builder, IR_ADD, at.place[AXIS_X], column % run);
    at.cell[AXIS_X] = build_with(builder, IR_ADD, at.cell[AXIS_X], column % run);
    return at;
}

static ir_op *is_own_cell(const register_walk *walk, const located *at)
{
    ir_op *is_own = ir_bool(walk->builder, true);

    for (int axis = 0; axis < walk->stream->grid.rank; axis++)
        is_own = ir_binary(walk->builder, IR_AND, is_own, is_own_place(&at->tile, axis, at->place[axis]));
    return is_own;
}

/* Of the vectors that an array's runs can be moved in. */
static int lanes_of(const register_walk *walk, const array_layout *layout)
{
    int lanes = (int)least(least(walk->run, gpu_vector_lanes(layout->element)),
                           greatest(layout->alignment / (int64_t)element_size(layout->element), 1));
    gridding axes = grid_of_layout(layout);

    for (int i = 0; i < layout->rank; i++)
        if (axes.axis[i] != AXIS_X && layout->shape[i] > 1)
            lanes = common_alignment(lanes, layout->strides[i]);
    return grid_stride(layout, AXIS_X) == 1 ? lanes : 1;
}

static ir_op *load_vector(register_walk *walk, int array, const located *at, int component, int lanes)
{
    ir_builder *builder = walk->builder;
    ir_buffer *input = &walk->composer.stages.buffers.inputs[array];
    ir_op *choice = walk->halos[array] ? ir_begin_if(builder, is_own_cell(walk, at)) : NULL;
    ir_op *offset = element_offset(&walk->tile, input, &walk->request->inputs[array], at->cell, component);
    ir_op *vector = build_load(builder, input, offset, lanes, IR_ACCESS_ALIGNED);

    if (!choice)
        return vector;
    ir_begin_else(builder, choice, &vector, 1);
    vector = build_load(builder, walk->halos[array], saved_halo_offset(&walk->tile, at->place, component),
                        lanes, IR_ACCESS_ALIGNED);
    ir_end_if(builder, choice, &vector);
    return choice->results[0];
}

static void build_load_of(register_walk *walk, int array, int field)
{
    row_window *window = window_of(&walk->windows, field, -walk->stream->group->arrays[array].age);
    int lanes = lanes_of(walk, &walk->request->inputs[array].layout);

    for (int copy = 0; window->values && copy < walk->windows.copies; copy += lanes) {
        located at = locate(walk, &walk->loaded[array], window->lag, copy);
        ir_op *vector = load_vector(walk, array, &at, walk->stream->fields[field].component, lanes);

        for (int lane = 0; lane < lanes; lane++)
            window->values[copy + lane] = build_lane(walk->builder, vector, lane);
    }
}

static located locate_output(const register_walk *walk, int output, int copy)
{
    return locate(walk, &walk->stored[output], store_lag(walk->stream, output), copy);
}

static void store_if_own(const register_walk *walk, int output, int component, const located *at,
                         ir_op *value)
{
    ir_buffer *buffer = &walk->composer.stages.buffers.outputs[output];
    kernel_input whole = {.layout = walk->request->outputs[output].layout};
    ir_op *when = ir_begin_if(walk->builder, is_own_cell(walk, at)), *cell[AXIS_COUNT];

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        cell[axis] =
            is_cut(walk->stream, axis)
                ? ir_binary(walk->builder, IR_SUB, at->place[axis],
                            place_size(&walk->tile, "part_first", axis, walk->stream->part.first[axis]))
                : at->place[axis];
    build_store(walk->builder, buffer, element_offset(&walk->tile, buffer, &whole, cell, component), value,
                value->lanes > 1 ? IR_ACCESS_ALIGNED : IR_ACCESS_PLAIN);
    build_end_when(walk->builder, when);
}

/* Memory is slow to take stores that each fill only part of a line. So where a work-item's cells are no one
 * vector, they are dealt out afresh, with neighbouring cells to neighbouring work-items. In a tile of many
 * rows the barriers would cost more than that saves. */
static void store_through_relay(register_walk *walk, int output, int component, ir_op **values)
{
    ir_builder *builder = walk->builder;
    int copies = walk->windows.copies, items = walk->layout->shape.items[AXIS_X];
    int lanes = (int)least(copies, gpu_vector_lanes(ir_storage_type(values[0]->type)));
    ir_buffer **relay = &walk->relays[values[0]->type];
    ir_op *item = walk->item[AXIS_X];

    if (!*relay)
        *relay = build_array(builder, IR_SPACE_SHARED, "relay", values[0]->type, (int64_t)copies * items);
    walk->has_relays = true;
    for (int copy = 0; copy < copies; copy += lanes)
        build_store(builder, *relay, build_scaled(builder, item, copies, ir_int(builder, IR_I32, copy)),
                    build_pack(builder, &values[copy], lanes), IR_ACCESS_ALIGNED);
    /* In place, a work-item overwrites cells that another has loaded. */
    ir_leaf(builder, IR_BARRIER, IR_VOID, walk->stream->group->outputs[output].overwrites >= 0);
    for (int copy = 0; copy < copies; copy++) {
        located at = locate_output(walk, output, 0);

        at.place[AXIS_X] =
            build_with(builder, IR_ADD, build_scaled(builder, item, 1 - copies, at.place[AXIS_X]),
                       (int64_t)copy * items);
        store_if_own(walk, output, component, &at,
                     ir_load(builder, *relay, build_with(builder, IR_ADD, item, (int64_t)copy * items)));
    }
    build_effect(builder, IR_BARRIER);
}

static void add_to_total(const register_walk *walk, int output, int term, ir_op *const *values)
{
    const group *group = walk->stream->group;
    ir_op *masks[MOST_COPIES];

    for (int copy = 0; copy < walk->windows.copies; copy++) {
        located at = locate_output(walk, output, copy);

        masks[copy] = is_own_cell(walk, &at);
    }
    reducer_add_masked(walk->reducer, walk->builder, (size_t)output,
                       member_digest(group, group->outputs[output].member)->terms.items[term].slot, values,
                       masks, walk->windows.copies);
}

static void build_store_of(register_walk *walk, int output, int field)
{
    const group *group = walk->stream->group;
    const kernel_output *stored = &walk->request->outputs[output];
    ir_op **values =
        window_of(&walk->windows, field, group->repeats - 1 - group->outputs[output].age)->values;
    int component = walk->stream->fields[field].component, lanes = lanes_of(walk, &stored->layout);

    if (stored->reduce != REDUCE_NONE) {
        add_to_total(walk, output, component, values);
    } else if (walk->stream->grid.rank == 1 && lanes < walk->windows.copies &&
               grid_stride(&stored->layout, AXIS_X) == 1 && values[0]->type != IR_BOOL) {
        store_through_relay(walk, output, component, values);
    } else {
        for (int copy = 0; copy < walk->windows.copies; copy += lanes) {
            located at = locate_output(walk, output, copy);

            store_if_own(walk, output, component, &at, build_pack(walk->builder, &values[copy], lanes));
        }
    }
}

static bool is_tap_access(const register_walk *walk, const ir_op *op)
{
    return op->buffer && op->buffer == walk->composer.buffers[op->buffer->type];
}

static void build_cell(register_walk *walk, int stage, int repeat, int copy)
{
    const summary *summary = walk->is_interior ? walk->stages[stage].interior : walk->stages[stage].general;
    schedule single = schedule_start(summary);
    widener *cell = widener_create(walk->builder, &single, NULL);
    located at = locate(walk, &walk->computed[stage], stage_lag(walk->stream, stage, repeat), copy);

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        cell->lattice.dimensions[axis] = single_dimension(at.cell[axis]);
    for (size_t i = 0; i < summary->accesses.count; i++) {
        const ir_op *op = summary->accesses.items[i].op;

        if (is_tap_access(walk, op))
            give_value(
                cell, op,
                op->code == IR_LOAD
                    ? read_tap(&walk->windows, &walk->composer.taps.items[op->args[0]->integer], repeat, copy)
                    : NULL);
    }
    give_numbers(cell, walk->stream->group, ir_int(walk->builder, IR_I32, repeat));
    widen_function(cell);
    for (size_t i = 0; i < summary->accesses.count; i++) {
        const ir_op *op = summary->accesses.items[i].op;

        if (is_tap_access(walk, op) && op->code == IR_STORE)
            window_of(&walk->windows, (int)op->args[0]->integer, repeat)->values[copy] =
                widened(cell, op->args[1]).copies[0];
    }
}

static void build_row(register_walk *walk)
{
    const stream *stream = walk->stream;
    const group *group = stream->group;

    for (int array = 0; array < group->array_count; array++)
        for (int i = 0; i < stream->field_count; i++)
            if (array_fills_field(stream, array, &stream->fields[i]))
                build_load_of(walk, array, i);
    for (int repeat = 0; repeat < group->repeats; repeat++)
        for (int stage = 0; stage < stream->stage_count; stage++)
            for (int copy = 0; copy < walk->windows.copies; copy++)
                build_cell(walk, stage, repeat, copy);
    for (int output = 0; output < group->output_count; output++)
        for (int i = 0; i < stream->field_count; i++)
            if (is_stored_field(stream, output, &stream->fields[i]))
                build_store_of(walk, output, i);
    advance_windows(&walk->windows);
}

/* The least and the greatest lag of any load or stage. */
static void find_lags(const register_walk *walk, int64_t *least_lag, int64_t *most_lag)
{
    const stream *stream = walk->stream;

    *least_lag = *most_lag = 0;
    for (int i = 0; i < stream->group->array_count; i++)
        *least_lag = least(*least_lag, load_lag(stream, i));
    *least_lag -= walk->layout->prefetch;
    for (int i = 0; i < stream->stage_count; i++)
        *most_lag = greatest(*most_lag, stage_lag(stream, i, stream->group->repeats - 1));
}

static void build_rows(register_walk *walk, bool is_interior, ir_op *first, ir_op *end)
{
    ir_builder *builder = walk->builder;
    int unroll = is_interior ? walk->layout->unroll : 1;
    ir_op **carried;

    walk->is_interior = is_interior;
    walk->windows = create_windows(builder, walk->layout, walk->composer.taps, &walk->mailboxes);
    size_t count = list_carried(&walk->windows, &carried);
    ir_op *loop = ir_begin_for(builder, build_step_count(builder, first, end, unroll), carried, count);

    loop->integer = 1;
    set_carried(&walk->windows, loop->bodies[0]->carried);
    for (int i = 0; i < unroll; i++) {
        walk->row =
            build_scaled(builder, loop->bodies[0]->counter, unroll, build_with(builder, IR_ADD, first, i));
        build_row(walk);
    }
    list_carried(&walk->windows, &carried);
    ir_end_loop(builder, loop, carried);
}

static void keep_within(const cell_box *box, int axis, int64_t *first, int64_t *end)
{
    *first = greatest(*first, box->first[axis]);
    *end = least(*end, box->end[axis]);
}

/* Whether the places from `first` up to `end` are in every stage's interior, and in memory. Along a cut,
 * locate() keeps them in memory, so that the tiles at a part's edges need not take the general functions. */
static ir_op *lies_in_interior(const register_walk *walk, int axis, ir_op *first, ir_op *end)
{
    ir_builder *builder = walk->builder;
    const stream *stream = walk->stream;
    int64_t inner_first = 0, inner_end = stream->least_grid.extent[axis];

    for (int i = 0; i < stream->stage_count; i++) {
        keep_within(&walk->stages[i].inner, axis, &inner_first, &inner_end);
        if (!is_cut(stream, axis))
            keep_within(&walk->computed[i].places, axis, &inner_first, &inner_end);
    }
    for (int i = 0; i < stream->group->array_count; i++)
        if (is_copied_in(stream, i) && !is_cut(stream, axis))
            keep_within(&walk->loaded[i].places, axis, &inner_first, &inner_end);
    return ir_binary(
        builder, IR_AND,
        ir_binary(builder, IR_LE, place_size(&walk->tile, "inner_first", axis, inner_first), first),
        ir_binary(builder, IR_LE, end, place_size(&walk->tile, "inner_end", axis, inner_end)));
}

static void build_tile(register_walk *walk)
{
    ir_builder *builder = walk->builder;
    const register_layout *layout = walk->layout;
    const placed_tile *tile = &walk->tile;
    int along = walk->stream->along;
    int64_t least_lag, most_lag;

    find_lags(walk, &least_lag, &most_lag);
    ir_op *first = build_with(builder, IR_ADD, tile->first[along], least_lag - layout->tiles.before[along]);
    ir_op *end = build_with(builder, IR_ADD, tile->end[along], most_lag),
          *item = ir_leaf(builder, IR_LOCAL_ID, IR_I32, 0);
    ir_op *is_interior = lies_in_interior(walk, along, build_with(builder, IR_SUB, first, most_lag),
                                          build_with(builder, IR_ADD, end, layout->unroll - 1 - least_lag));

    walk->item[AXIS_Y] = walk->origin[AXIS_Y] = ir_int(builder, IR_I32, 0);
    for (int axis = 0; axis < along; axis++) {
        ir_op *start = build_with(builder, IR_SUB, tile->first[axis], layout->tiles.before[axis]);

        walk->item[axis] = build_digit(builder, &item, ir_int(builder, IR_I32, layout->shape.items[axis]));
        walk->origin[axis] = build_scaled(builder, walk->item[axis], layout->shape.copies[axis], start);
        is_interior = ir_binary(
            builder, IR_AND, is_interior,
            lies_in_interior(walk, axis, start,
                             build_with(builder, IR_ADD, start, padded_extent(&layout->tiles, axis))));
    }
    /* POCL miscompiles the barriers of two branches that have no loops, and a single row has little to gain.
     */
    if (walk->stream->grid.rank == 1 && !layout->shifts_in_warp) {
        build_rows(walk, false, first, end);
        return;
    }
    ir_op *choice = ir_begin_if(builder, is_interior);
    for (int side = 0; side < 2; side++) {
        build_rows(walk, side == 0, first, end);
        /* After the last barrier in a branch, POCL has every work-item go the way of the first. */
        if (walk->mailboxes.count || walk->has_relays)
            build_effect(builder, IR_BARRIER);
        if (side == 0)
            ir_begin_else(builder, choice, NULL, 0);
    }
    ir_end_if(builder, choice, NULL);
}

static const char *describe(const register_walk *walk, arena *arena)
{
    const register_shape *shape = &walk->layout->shape;
    text out = {.arena = arena};

    text_add(&out, "rows pass through registers: %d x %d work-items have %d x %d columns each\n",
             shape->items[AXIS_X], shape->items[AXIS_Y], shape->copies[AXIS_X], shape->copies[AXIS_Y]);
    describe_tiles(&out, walk->stream, &walk->layout->tiles);
    return text_string(&out);
}

/* A stage reads round its cells, so their places cannot be rounded out to runs. */
static void list_visited(register_walk *walk, arena *arena)
{
    const stream *stream = walk->stream;
    const group *group = stream->group;

    walk->run = run_length(walk);
    for (int i = 0; i < group->array_count; i++)
        if (is_copied_in(stream, i))
            walk->loaded[i] =
                (visited){grid_of_layout(array_layout_in(group, i)).grid, array_places(stream, i),
                          arena_format(arena, "array%d", i), walk->run};
    for (int i = 0; i < stream->stage_count; i++)
        walk->computed[i] =
            (visited){stream->stages[i].grid, stage_places(stream, i), arena_format(arena, "stage%d", i),
                      is_cut(stream, AXIS_X) ? 1 : walk->run};
    for (int i = 0; i < group->output_count; i++)
        walk->stored[i] = (visited){*grid_of_output(group, i), output_places(stream, i), "output", walk->run};
}

scheduled_program schedule_registers(translation *translation, const register_layout *layout)
{
    const stream *stream = &layout->stream;
    register_walk walk = {
        .request = translation->request,
        .layout = layout,
        .stream = stream,
        .composer.stages = {.composer = {.translation = translation, .group = stream->group},
                            .get = get_tap,
                            .put = put_field,
                            .stream = stream,
                            .buffers = describe_buffers(translation)},
        .builder = ir_builder_create(translation->arena)};
    scheduled_program program = {.estimated_seconds = layout->seconds, .candidate_count = 1};
    plan_launch launch = {.group_count = tile_group_count(&layout->tiles),
                          .group_size = layout->shape.items[AXIS_X] * layout->shape.items[AXIS_Y]};

    list_visited(&walk, translation->arena);
    save_halos(translation, stream, &layout->tiles, walk.composer.stages.buffers, walk.halos, &program);
    for (int i = 0; i < stream->stage_count; i++) {
        walk.stages[i] = compose_stage(&walk.composer.stages, i);
        launch.group_cost += walk.stages[i].interior->cost * stream_cells(stream) * stream->group->repeats /
                             (double)launch.group_count;
    }
    walk.tile =
        place_tile(walk.builder, stream, &layout->tiles, ir_leaf(walk.builder, IR_GROUP_ID, IR_I32, 0));
    walk.reducer = reducer_in_registers(translation, launch, 1);
    if (walk.reducer)
        reducer_begin(walk.reducer, walk.builder, launch.group_count);
    build_tile(&walk);
    if (walk.reducer)
        reducer_end(walk.reducer, walk.builder);
    add_scheduled_kernel(translation, &program, "tiles", walk.builder->function, launch);
    add_finishing_launches(walk.reducer, &program);
    program.description = describe(&walk, translation->arena);
    return program;
}
