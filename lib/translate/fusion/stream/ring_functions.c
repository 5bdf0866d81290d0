#include "translate/fusion/stream/ring_functions.h"

#include "translate/schedule/build.h"

typedef struct ring_composer {
    stage_composer stages;
    const ring_layout *layout;
    int first_given;
    /* A read at computed offsets goes through a twin that is not padded, so that no pass takes it out of its
     * condition. */
    ir_buffer *buffers[RING_BUFFER_COUNT], *twins[RING_BUFFER_COUNT];
} ring_composer;

static void create_buffers(ring_composer *rings)
{
    translation *translation = rings->stages.composer.translation;
    const ring_layout *layout = rings->layout;

    for (int i = 0; i < RING_BUFFER_COUNT; i++) {
        int64_t length = ring_length(layout, i);

        if (length == 0)
            continue;
        if (translation->request->device.kind == DEVICE_GPU) {
            rings->buffers[i] = build_array(ir_builder_create(translation->arena), IR_SPACE_SHARED, "ring",
                                            ring_type(i), length);
        } else {
            rings->buffers[i] =
                translation_add_scratch(translation, "ring", ring_type(i), length * layout->group_count);
            rings->buffers[i]->is_aliased = true;
        }
        /* No function reads what it writes itself. */
        rings->buffers[i]->is_filled = true;
        rings->twins[i] = ARENA_COPY(translation->arena, ir_buffer, rings->buffers[i], 1);
        rings->buffers[i]->is_padded = true;
    }
}

static void describe_givens(const ring_composer *rings)
{
    static const char *const names[GIVEN_COUNT] = {"group", "step", "row", "shift_x", "shift_y", "saved"};
    translation *translation = rings->stages.composer.translation;
    const ring_layout *layout = rings->layout;
    const stream_tiles *tiles = &layout->tiles;
    double width =
        (double)(layout->stream.grid.extent[AXIS_X] + padded_extent(tiles, AXIS_X) + ring_margin(layout));
    double height = (double)(layout->stream.grid.extent[AXIS_Y] + padded_extent(tiles, AXIS_Y));
    const double ranges[GIVEN_COUNT][2] = {
        [GIVEN_GROUP] = {0, (double)layout->group_count},
        [GIVEN_REPEAT] = {0, layout->stream.group->repeats},
        [GIVEN_ROW] = {ROW_BIAS, ROW_BIAS + (double)padded_extent(tiles, layout->stream.along)},
        [GIVEN_SHIFT_X] = {-2 * width, 2 * width},
        [GIVEN_SHIFT_Y] = {-2 * height, 2 * height},
        [GIVEN_SAVED] = {-width, (double)saved_halo_bytes(&layout->stream, tiles) + 1}};

    for (int i = 0; i < GIVEN_COUNT; i++) {
        translation->inputs[rings->first_given + i] = (plan_input){.low = ranges[i][0], .high = ranges[i][1]};
        translation->input_names[rings->first_given + i] = names[i];
    }
}

static ir_op *given(const ring_composer *rings, ring_given which)
{
    return ir_leaf(rings->stages.composer.builder, IR_SCALAR, IR_WHOLE, rings->first_given + (int)which);
}

static ir_op *times_size(ir_builder *builder, ir_op *value, const char *name, int64_t size)
{
    return size == 1 ? value : ir_binary(builder, IR_MUL, value, ir_size(builder, IR_WHOLE, name, size));
}

static ir_op *remainder_by(ir_builder *builder, ir_op *value, int64_t divisor)
{
    return divisor == 1 ? ir_int(builder, IR_WHOLE, 0) : build_with(builder, IR_WRAP, value, divisor);
}

static ir_op *plane_of(const ring_composer *rings, const field_place *place)
{
    ir_builder *builder = rings->stages.composer.builder;
    const ring_layout *layout = rings->layout;
    const ring *ring = &layout->rings[place->field];
    ir_op *repeat = build_with(builder, IR_ADD, given(rings, GIVEN_REPEAT), layout->most_age - place->age);
    ir_op *row = build_add(builder, given(rings, GIVEN_ROW), place->offset[layout->stream.along]);
    ir_op *plane = build_with(builder, IR_ADD, remainder_by(builder, row, ring->depth), ring->first);

    if (ring->copies)
        return build_scaled(builder, remainder_by(builder, repeat, ring->copies), ring->depth, plane);
    return build_scaled(builder, repeat, layout->repeat_planes[ring->buffer],
                        build_with(builder, IR_ADD, plane, layout->shared_planes[ring->buffer]));
}

/* What all the cells of a row share comes first. */
static ir_op *offset_of(const ring_composer *rings, const field_place *place)
{
    ir_builder *builder = rings->stages.composer.builder;
    const ring_layout *layout = rings->layout;
    ir_op *const *cell = rings->stages.cell;
    int buffer = layout->rings[place->field].buffer;
    ir_op *offset = times_size(builder, plane_of(rings, place), "plane", ring_plane(layout, buffer));

    if (rings->buffers[buffer]->space == IR_SPACE_SCRATCH)
        offset =
            build_add(builder, offset,
                      times_size(builder, given(rings, GIVEN_GROUP), "rings", ring_length(layout, buffer)));
    if (layout->stream.along == AXIS_Z) {
        ir_op *row = build_add(builder, build_add(builder, cell[AXIS_Y], given(rings, GIVEN_SHIFT_Y)),
                               place->offset[AXIS_Y]);
        offset = build_add(builder, offset, times_size(builder, row, "pitch", ring_pitch(layout, buffer)));
    }
    if (layout->stream.fields[place->field].is_row)
        return offset;
    ir_op *shift = place->x || layout->run > 1 ? ir_size(builder, IR_WHOLE, "margin", ring_margin(layout))
                                               : given(rings, GIVEN_SHIFT_X);
    return build_add(builder, build_add(builder, offset, shift),
                     place->x ? place->x : build_add(builder, cell[AXIS_X], place->offset[AXIS_X]));
}

static ir_op *get_from_ring(stage_composer *composer, const field_place *place)
{
    const ring_composer *rings = (ring_composer *)composer;
    int buffer = rings->layout->rings[place->field].buffer;

    return ir_load(composer->composer.builder, (place->is_computed ? rings->twins : rings->buffers)[buffer],
                   offset_of(rings, place));
}

static void put_in_ring(stage_composer *composer, const field_place *place, ir_op *value)
{
    const ring_composer *rings = (ring_composer *)composer;
    const ring *ring = &rings->layout->rings[place->field];

    if (ring->output >= 0)
        compose_write(&composer->composer, ring->output, composer->stream->fields[place->field].component,
                      value);
    else
        ir_store(composer->composer.builder, rings->buffers[ring->buffer], offset_of(rings, place), value);
}

/* From the array itself, or from `halo` if there is one. */
static stage_code compose_load(ring_composer *rings, int array, ir_buffer *halo)
{
    stage_composer *stages = &rings->stages;
    const stream *stream = stages->stream;
    gridding axes = grid_of_layout(array_layout_in(stream->group, array));
    bool is_row = axes.grid.rank < stream->grid.rank, fills_any = false;
    cell_box box = box_in_stream(stream, &axes.grid);

    begin_stage_function(stages);
    ir_builder *builder = stages->composer.builder;
    for (int i = 0; i < stream->field_count; i++) {
        field_place place = own_place(stages, i, stream->group->arrays[array].age);
        int component = stream->fields[i].component;

        if (!array_fills_field(stream, array, &stream->fields[i]) || stream->fields[i].most_age < place.age)
            continue;
        fills_any = true;
        if (halo) {
            ir_op *start = times_size(builder, ir_int(builder, IR_WHOLE, component), "halos",
                                      halo->length / axes.components);
            start = build_add(builder, start, given(rings, GIVEN_SAVED));
            put_in_ring(stages, &place,
                        ir_load(builder, halo, build_add(builder, start, stages->cell[AXIS_X])));
        } else {
            put_in_ring(stages, &place,
                        compose_array_read(&stages->composer, array, stages->cell + is_row, component));
        }
    }
    if (halo)
        box.end[AXIS_X] = padded_extent(&rings->layout->tiles, AXIS_X);
    if (!fills_any)
        return (stage_code){0};
    cell_box places = array_places(stream, array);
    return end_stage_function(stages, box, halo ? NULL : &places);
}

static void compose_term(composer *composer, int output, int term, ir_op *value)
{
    const digest *digest = member_digest(composer->group, composer->group->outputs[output].member);
    ir_op *args[] = {ir_int(composer->builder, IR_WHOLE, digest->terms.items[term].slot), value};

    ir_add(composer->builder, &(ir_op){.code = IR_REDUCE, .integer = output, .arg_count = 2, .args = args});
}

static stage_code compose_store(ring_composer *rings, int output)
{
    stage_composer *stages = &rings->stages;
    const stream *stream = stages->stream;
    const group *group = stream->group;

    begin_stage_function(stages);
    for (int i = 0; i < stream->field_count; i++) {
        field_place place = own_place(stages, i, group->outputs[output].age);

        if (!is_stored_field(stream, output, &stream->fields[i]))
            continue;
        if (rings->layout->rings[i].output >= 0)
            return (stage_code){0};
        (stored_output(group, output)->reduce == REDUCE_NONE ? compose_write : compose_term)(
            &stages->composer, output, stream->fields[i].component, get_from_ring(stages, &place));
    }
    cell_box places = output_places(stream, output);
    return end_stage_function(stages, box_in_stream(stream, grid_of_output(group, output)), &places);
}

static void leave_twin(ir_op *op, void *context)
{
    const ring_composer *rings = context;

    for (int i = 0; i < RING_BUFFER_COUNT; i++)
        if (op->buffer && op->buffer == rings->twins[i])
            op->buffer = rings->buffers[i];
}

ring_functions compose_ring_functions(translation *translation, const ring_layout *layout,
                                      kernel_buffers buffers, ir_buffer *const *halos)
{
    const stream *stream = &layout->stream;
    const group *group = stream->group;
    ring_composer rings = {.stages = {.composer = {.translation = translation, .group = group},
                                      .get = get_from_ring,
                                      .put = put_in_ring,
                                      .stream = stream,
                                      .buffers = buffers},
                           .layout = layout,
                           .first_given = group->array_count + group->number_count};
    ring_functions made = {.first_given = rings.first_given};

    create_buffers(&rings);
    describe_givens(&rings);
    for (int i = 0; i < stream->stage_count; i++) {
        made.stages[i] = compose_stage(&rings.stages, i);
        ir_walk(made.stages[i].general->function->body, leave_twin, &rings);
        ir_walk(made.stages[i].interior->function->body, leave_twin, &rings);
    }
    for (int i = 0; i < group->array_count; i++) {
        made.loads[i] = compose_load(&rings, i, NULL);
        made.halo_loads[i] = halos[i] ? compose_load(&rings, i, halos[i]) : (stage_code){0};
    }
    for (int i = 0; i < group->output_count; i++)
        made.stores[i] = compose_store(&rings, i);
    for (int i = 0; i < RING_BUFFER_COUNT; i++)
        if (rings.buffers[i])
            rings.buffers[i]->is_filled = false;
    return made;
}
