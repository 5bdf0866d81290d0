#include "translate/fusion/fuse.h"

#include <string.h>

#include "translate/fusion/cells.h"
#include "translate/fusion/stream/registers.h"
#include "translate/fusion/stream/rings.h"
#include "translate/partial.h"
#include "translate/schedule/build.h"

static const char *kept(const translation *translation, const char *text)
{
    return text ? arena_format(translation->arena, "%s", text) : NULL;
}

static const grid *grid_of_group(const group *group)
{
    const grid *largest = grid_of_cells_form(group);

    for (int i = 0; i < group->length && group->form != FUSION_CELLS; i++)
        if (group->members[i].is_needed && member_digest(group, i)->grid.rank > largest->rank)
            largest = &member_digest(group, i)->grid;
    return largest;
}

static cell_box box_of_part(const group *group, const group_part *part, const grid *cells)
{
    grid stored = grid_of_outputs(group, cells->rank);
    cell_box box = grid_box(cells);

    for (int axis = 0; axis < cells->rank; axis++) {
        int place = cells->rank - 1 - axis;

        if (stored.extent[axis] == 0)
            continue;
        box.first[axis] = least(part->first[place], stored.extent[axis]);
        box.end[axis] = greatest(least(part->end[place], stored.extent[axis]), box.first[axis]);
    }
    return box;
}

static void make_dense(array_layout *layout, const int64_t *shape)
{
    int64_t stride = 1;

    for (int i = layout->rank - 1; i >= 0; stride *= shape[i--])
        layout->strides[i] = stride;
    layout->alignment = FULL_ALIGNMENT;
}

static void take_memory(array_layout *layout, const array_layout *given)
{
    memcpy(layout->strides, given->strides, (size_t)layout->rank * sizeof *layout->strides);
    layout->alignment = given->alignment;
}

static void place_array(kernel_input *array, const kernel_input *given)
{
    if (!given) {
        make_dense(&array->layout, array->layout.shape);
        return;
    }
    take_memory(&array->layout, &given->layout);
    array->is_window = given->is_window;
    for (int axis = 0; given->is_window && axis < window_rank(&array->layout); axis++)
        array->window[axis] = given->window[axis];
}

/* Gives `output` the part's memory, and `planned` the shape that the part stores as well. */
static void place_output(const translate_request *request, kernel_output *output, array_layout *planned,
                         const array_layout *given)
{
    gridding axes = grid_of_layout(&output->layout);
    bool is_reduced = output->reduce != REDUCE_NONE;
    int64_t shape[MAX_RANK] = {0};

    for (int i = 0; i < output->layout.rank; i++) {
        int axis = axes.axis[i] + request->axis_count - axes.grid.rank;

        shape[i] = output->layout.shape[i];
        if (!is_reduced && axes.axis[i] != NOT_IN_GRID)
            shape[i] = greatest(least(request->box.end[axis], shape[i]) - request->box.first[axis], 0);
    }
    output->has_layout = true;
    if (given)
        take_memory(&output->layout, given);
    else
        make_dense(&output->layout, shape);
    *planned = is_reduced ? output->layout : layout_on_grid(&output->layout, request->axis_count);
    for (int i = 0, place = 0; !is_reduced && i < output->layout.rank; i++)
        if (axes.axis[i] != NOT_IN_GRID)
            planned->shape[place++] = shape[i];
}

static void describe_input(translation *translation, const group *group, int member, size_t input,
                           kernel_input *inputs)
{
    const group_link *link = link_of(group, member, input);
    const digest_input *described = &member_digest(group, member)->inputs[input];

    if (link->kind == LINK_ARRAY)
        translation->input_names[link->slot] = kept(translation, described->name);
    for (int age = 1; link->kind == LINK_MEMBER && age <= link->age; age++)
        translation->input_names[initial_array(group, link->member, link->output, age)] =
            kept(translation, described->name);
    for (int i = 0; i < (link->kind == LINK_NUMBERS ? group->repeats : link->kind == LINK_NUMBER); i++) {
        int index = group->array_count + link->slot + i;

        inputs[index] = described->described;
        translation->inputs[index] = group->members[member].digest->inputs[input];
        translation->input_names[index] = kept(translation, described->name);
    }
}

static void describe_inputs(translation *translation, translate_request *request, const group *group,
                            const group_part *part)
{
    request->input_count = (size_t)group->array_count + (size_t)group->number_count +
                           (group->form == FUSION_RINGS ? GIVEN_COUNT : 0);
    kernel_input *inputs = ARENA_ARRAY(translation->arena, kernel_input, request->input_count);

    request->inputs = inputs;
    translation->inputs = ARENA_ARRAY(translation->arena, plan_input, request->input_count);
    translation->input_names = ARENA_ARRAY(translation->arena, const char *, request->input_count);
    for (int i = 0; i < group->array_count; i++) {
        inputs[i] = (kernel_input){.kind = INPUT_ARRAY, .layout = *array_layout_in(group, i)};
        translation->inputs[i] = (plan_input){.takes_any_value = true};
        if (part)
            place_array(&inputs[i], part->arrays ? &part->arrays[i] : NULL);
        for (int axis = 0; !part && axis < window_rank(&inputs[i].layout); axis++)
            translation->inputs[i].read[axis].count = inputs[i].layout.shape[axis];
    }
    for (int member = 0; member < group->length; member++)
        for (size_t i = 0; i < member_digest(group, member)->input_count; i++)
            describe_input(translation, group, member, i, inputs);
    for (int i = 0; i < group->output_count; i++) {
        if (group->outputs[i].overwrites >= 0) {
            inputs[group->outputs[i].overwrites].is_overwritten = true;
            inputs[group->outputs[i].overwrites].overwritten_by = (size_t)i;
        }
    }
}

static void describe_outputs(translation *translation, translate_request *request, const group *group,
                             const group_part *part)
{
    kernel_output *outputs = ARENA_ARRAY(translation->arena, kernel_output, (size_t)group->output_count);

    request->outputs = outputs;
    request->output_count = (size_t)group->output_count;
    translation->outputs = ARENA_ARRAY(translation->arena, plan_output, request->output_count);
    for (int i = 0; i < group->output_count; i++) {
        const digest_output *stored = stored_output(group, i);
        bool is_reduced = stored->reduce != REDUCE_NONE;

        outputs[i] = (kernel_output){
            .key = kept(translation, stored->key), .reduce = stored->reduce, .layout = stored->layout};
        translation->outputs[i] = *stored->planned;
        if (part)
            place_output(request, &outputs[i], &translation->outputs[i].layout,
                         part->outputs ? &part->outputs[i] : NULL);
        else if (!is_reduced)
            translation->outputs[i].layout = layout_on_grid(&stored->layout, request->axis_count);
        if (part)
            translation->outputs[i] = partial_of(&translation->outputs[i]);
        if (is_reduced && !stored->planned->is_scatter &&
            member_digest(group, group->outputs[i].member)->has_bins)
            request->bins_function = "bins";
    }
}

static message kept_message(const translation *translation, message original)
{
    message_piece *pieces = ARENA_ARRAY(translation->arena, message_piece, original.piece_count);

    for (size_t i = 0; i < original.piece_count; i++) {
        pieces[i] = original.pieces[i];
        pieces[i].text = kept(translation, pieces[i].text);
    }
    return (message){pieces, original.piece_count};
}

static void copy_sites(translation *translation, const digest *digest)
{
    for (size_t i = 0; i < digest->site_count; i++) {
        failure_site site = digest->sites[i];

        site.place = kept(translation, site.place);
        site.excerpt = kept(translation, site.excerpt);
        site.array_name = kept(translation, site.array_name);
        site.message = kept_message(translation, site.message);
        LIST_PUSH(translation->arena, translation->sites, site);
    }
}

void begin_group(translation *translation, arena *arena, const group *group, const group_part *part,
                 const device_figures *device)
{
    static const source_text no_source = {.name = "", .text = ""};
    translate_request *request = ARENA_NEW(arena, translate_request);
    const grid *grid = grid_of_group(group);

    *request =
        (translate_request){.sources = &no_source,
                            .source_count = 1,
                            .axis_count = grid->rank,
                            .extent = {grid->extent[AXIS_X], grid->extent[AXIS_Y], grid->extent[AXIS_Z]},
                            .box = part ? box_of_part(group, part, grid) : grid_box(grid),
                            .math = member_digest(group, 0)->math,
                            .has_max_iterations = group->fallible >= 0 &&
                                                  member_digest(group, group->fallible)->has_max_iterations,
                            .device = *device};
    *translation = (struct translation){.arena = arena,
                                        .request = request,
                                        .is_generic = group->form == FUSION_CELLS && group->repeats == 1 &&
                                                      !group->has_small_tiles,
                                        .is_fused = true,
                                        .is_part = part != NULL,
                                        .real = IR_F32,
                                        .cells.factor = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                        .ir_text = {.arena = arena}};
    for (int i = 0; i < group->length; i++) {
        const digest *digest = member_digest(group, i);

        translation->real = digest->real == IR_F64 ? IR_F64 : translation->real;
        translation->is_generic &= digest->is_generic;
        request->verify_ir |= digest->verifies_ir;
    }
    describe_inputs(translation, request, group, part);
    describe_outputs(translation, request, group, part);
    if (group->fallible >= 0)
        copy_sites(translation, member_digest(group, group->fallible));
}

scheduled_program schedule_stream(translation *translation, const group *group)
{
    const device_figures *device = &translation->request->device;
    ring_layout *rings = group->form == FUSION_RINGS ? ARENA_NEW(translation->arena, ring_layout) : NULL;
    register_layout *registers = rings ? NULL : ARENA_NEW(translation->arena, register_layout);
    const cell_box *part = translation->is_part ? &translation->request->box : NULL;
    const char *obstacle =
        rings ? lay_out_rings(group, part, device, rings) : lay_out_registers(group, part, device, registers);

    if (obstacle)
        arena_fail(translation->arena, ARENA_UNSUPPORTED, "%s", obstacle);
    if (part)
        find_stream_footprints(translation, rings ? &rings->stream : &registers->stream);
    return rings ? schedule_rings(translation, rings) : schedule_registers(translation, registers);
}

static bool assumes_more(const plan_input *own, const plan_input *members)
{
    return own->takes_any_value != members->takes_any_value || own->low > members->low ||
           own->high < members->high;
}

void check_group_plan(const translation *translation, const group *group, const plan *plan)
{
    bool differs = (plan->can_fail && group->fallible < 0) ||
                   translation->sites.count >
                       (group->fallible >= 0 ? member_digest(group, group->fallible)->site_count : 0);

    for (int member = 0; member < group->length; member++) {
        for (size_t i = 0; i < member_digest(group, member)->input_count; i++) {
            const group_link *link = link_of(group, member, i);

            for (int j = 0; j < (link->kind == LINK_NUMBERS ? group->repeats : link->kind == LINK_NUMBER);
                 j++)
                differs |= assumes_more(&plan->inputs[group->array_count + link->slot + j],
                                        &group->members[member].digest->inputs[i]);
        }
    }
    if (differs)
        arena_fail(translation->arena, ARENA_UNSUPPORTED, "the group would assume more than its kernels do");
}
