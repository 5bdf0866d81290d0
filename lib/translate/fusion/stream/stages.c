#include "translate/fusion/stream/stages.h"

#include <string.h>

#include "translate/optimise/optimise.h"
#include "translate/program/stages.h"
#include "translate/schedule/build.h"

void begin_stage_function(stage_composer *composer)
{
    ir_builder *builder = composer->composer.builder =
        ir_builder_create(composer->composer.translation->arena);

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        composer->cell[axis] = ir_leaf(builder, IR_THREAD, IR_WHOLE, axis);
}

/* The least box that holds the cells of `box` that are at `places`, if there are any. */
static cell_box visited_box(const stream *stream, cell_box box, const cell_box *places)
{
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        int64_t first = greatest(box.first[axis], places->first[axis]),
                end = least(box.end[axis], places->end[axis]);

        if (first < end && places->first[axis] >= 0 && places->end[axis] <= stream->grid.extent[axis]) {
            box.first[axis] = first;
            box.end[axis] = end;
        }
    }
    return box;
}

/* It is optimised for the whole grid, so that all parts have one text, and then addressed for the cells that
 * this one visits. A window may wrap in mid-row, so vectors keep to the cells on this side of that edge. */
static stage_code finish_for_part(const stage_composer *composer, sweep general, const cell_box *places)
{
    const stream *stream = composer->stream;
    sweep interior = interior_of(&general);
    stage_code code = {.box = general.box, .inner = interior.box};

    if (stream->is_periodic[AXIS_X] && is_cut(stream, AXIS_X)) {
        code.inner.first[AXIS_X] = greatest(code.inner.first[AXIS_X], places->first[AXIS_X]);
        code.inner.end[AXIS_X] = least(code.inner.end[AXIS_X], places->end[AXIS_X]);
    }
    general.box = visited_box(stream, general.box, places);
    interior.box = visited_box(stream, box_cell_count(&code.inner) > 0 ? code.inner : interior.box, places);
    code.interior = summarise_cells(general.translation, finished_function(interior, composer->buffers),
                                    interior.box, SUBJECTS_OUTERMOST);
    code.general = memcmp(&code.inner, &code.box, sizeof code.box) == 0
                       ? code.interior
                       : summarise_cells(general.translation, finished_function(general, composer->buffers),
                                         general.box, SUBJECTS_OUTERMOST);
    return code;
}

stage_code end_stage_function(stage_composer *composer, cell_box box, const cell_box *places)
{
    translation *translation = composer->composer.translation;
    sweep sweep = {translation, box, composer->composer.builder->function};

    ir_remove_dead(sweep.function);
    translation_trace(translation, "composing a stage", sweep.function);
    optimise_sweep(&sweep);
    if (composer->stream->is_part && places)
        return finish_for_part(composer, sweep, places);
    stage made = make_stage(sweep, composer->buffers);
    const summary *general = summarise_cells(translation, made.general, made.box, SUBJECTS_OUTERMOST);
    return (stage_code){general,
                        made.interior == made.general
                            ? general
                            : summarise_cells(translation, made.interior, made.inner, SUBJECTS_OUTERMOST),
                        made.box, made.inner};
}

field_place own_place(const stage_composer *composer, int field, int age)
{
    ir_op *zero = ir_int(composer->composer.builder, IR_WHOLE, 0);

    return (field_place){.field = field, .age = age, .offset = {zero, zero, zero}};
}

static ir_op *offset_of_subscript(const stage_composer *composer, int axis, offsets range, ir_op *subscript)
{
    ir_builder *builder = composer->composer.builder;
    ir_op *low = ir_int(builder, IR_WHOLE, range.low);

    if (range.low == range.high)
        return low;
    ir_op *gap = ir_binary(builder, IR_SUB, subscript, composer->cell[axis]);
    if (!range.wraps)
        return gap;
    ir_op *extent = ir_size(builder, IR_WHOLE, "period", composer->stream->grid.extent[axis]);
    return build_add(builder, ir_binary(builder, IR_WRAP, ir_binary(builder, IR_SUB, gap, low), extent), low);
}

/* Reads at every offset that the axes from `axis` on may have, and selects. */
static ir_op *select_tap(stage_composer *composer, field_place place, const offsets *ranges, int axis)
{
    ir_builder *builder = composer->composer.builder;

    if (axis == AXIS_COUNT)
        return composer->get(composer, &place);
    ir_op *wanted = place.offset[axis], *value = NULL;
    for (int offset = ranges[axis].low; offset <= ranges[axis].high; offset++) {
        place.offset[axis] = ir_int(builder, IR_WHOLE, offset);
        ir_op *next = select_tap(composer, place, ranges, axis + 1);
        value = value ? ir_select(builder, ir_binary(builder, IR_EQ, wanted, place.offset[axis]), next, value)
                      : next;
    }
    return value;
}

static ir_op *read_field(stage_composer *composer, const member_read *read, int field)
{
    const stream *stream = composer->stream;
    field_place place = own_place(composer, field, read->link->age);
    offsets ranges[AXIS_COUNT] = {{0}};
    int shift = stream->fields[field].is_row;

    for (int axis = shift; axis < stream->grid.rank; axis++) {
        ranges[axis] = read->reach->axes[axis - shift];
        if (ranges[axis].is_near)
            place.offset[axis] = offset_of_subscript(composer, axis, ranges[axis], read->cell[axis - shift]);
        else
            place.x = read->cell[AXIS_X];
    }
    place.is_computed = !is_selected_tap(read->reach, stream->grid.rank - shift, read->is_in_loop);
    return place.is_computed ? composer->get(composer, &place) : select_tap(composer, place, ranges, AXIS_X);
}

static ir_op *component_of(const stage_composer *composer, int member, int output, int component)
{
    return composer
        ->components[member][member_digest(composer->stream->group, member)->outputs[output].first_component +
                             component];
}

static ir_op *read_in_stage(composer *base, const member_read *read)
{
    stage_composer *composer = (stage_composer *)base;
    const stream *stream = composer->stream;
    const group_link *link = read->link;

    if (link->kind == LINK_ARRAY)
        return stream->is_loaded[link->slot]
                   ? read_field(composer, read, find_field(stream, NO_MEMBER, link->slot, read->component))
                   : NULL;
    if (link->age == 0 && stream->stage_of[link->member] == composer->stage)
        return component_of(composer, link->member, link->output, read->component);
    return read_field(composer, read, find_field(stream, link->member, link->output, read->component));
}

stage_code compose_stage(stage_composer *composer, int stage)
{
    const stream *stream = composer->stream;
    const group *group = stream->group;
    bool is_row = stream->stages[stage].is_row;

    composer->composer.read = read_in_stage;
    composer->stage = stage;
    begin_stage_function(composer);
    for (int member = 0; member < group->length; member++)
        if (group->members[member].is_needed && stream->stage_of[member] == stage)
            composer->components[member] =
                compose_member(&composer->composer, member, composer->cell + is_row, false);
    for (int i = 0; i < stream->field_count; i++) {
        const field *field = &stream->fields[i];
        field_place place = own_place(composer, i, 0);

        if (field->stage == stage)
            composer->put(composer, &place,
                          component_of(composer, field->member, field->index, field->component));
    }
    cell_box places = stage_places(stream, stage);
    return end_stage_function(composer, box_in_stream(stream, &stream->stages[stage].grid), &places);
}

void give_value(widener *widener, const ir_op *op, ir_op *value)
{
    if (!widener->is_given)
        widener->is_given = ARENA_ARRAY(widener->builder->arena, bool, widener->summary->function->op_count);
    widener->is_given[op->id] = true;
    if (value)
        widener->values[op->id] =
            wide_uniform(&widener->lattice, ir_convert(widener->builder, op->type, value));
}

static bool changes_by_repeat(const group *group, int64_t input)
{
    for (int i = 0; i < group->link_count; i++)
        if (group->links[i].kind == LINK_NUMBERS && group->array_count + group->links[i].slot == input)
            return true;
    return false;
}

void give_numbers(widener *widener, const group *group, ir_op *repeat)
{
    ir_builder *builder = widener->builder;
    const ir_block *body = widener->summary->function->body;

    for (size_t i = 0; i < body->ops.count; i++) {
        const ir_op *op = body->ops.items[i];

        if (op->code != IR_SCALAR || !changes_by_repeat(group, op->integer))
            continue;
        ir_op *value = ir_add(builder, op), later = *op;
        for (int each = 1; each < group->repeats; each++) {
            later.integer++;
            value =
                ir_select(builder, build_with(builder, IR_EQ, repeat, each), ir_add(builder, &later), value);
        }
        give_value(widener, op, value);
    }
}
