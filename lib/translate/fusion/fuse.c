#include "translate/fusion/fuse.h"

#include "translate/fusion/cells.h"
#include "translate/fusion/stream/registers.h"
#include "translate/fusion/stream/rings.h"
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

static void describe_inputs(translation *translation, translate_request *request, const group *group)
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
        for (int axis = 0; axis < window_rank(&inputs[i].layout); axis++)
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

static void describe_outputs(translation *translation, translate_request *request, const group *group)
{
    kernel_output *outputs = ARENA_ARRAY(translation->arena, kernel_output, (size_t)group->output_count);

    request->outputs = outputs;
    request->output_count = (size_t)group->output_count;
    translation->outputs = ARENA_ARRAY(translation->arena, plan_output, request->output_count);
    for (int i = 0; i < group->output_count; i++) {
        const digest_output *stored = stored_output(group, i);
        bool is_reduced = stored->reduce != REDUCE_NONE;

        outputs[i] = (kernel_output){.key = kept(translation, stored->key), .reduce = stored->reduce};
        translation->outputs[i] = *stored->planned;
        if (!is_reduced)
            translation->outputs[i].layout = layout_on_grid(&stored->layout, request->axis_count);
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

void begin_group(translation *translation, arena *arena, const group *group, const device_figures *device)
{
    static const source_text no_source = {.name = "", .text = ""};
    translate_request *request = ARENA_NEW(arena, translate_request);
    const grid *grid = grid_of_group(group);

    *request =
        (translate_request){.sources = &no_source,
                            .source_count = 1,
                            .axis_count = grid->rank,
                            .extent = {grid->extent[AXIS_X], grid->extent[AXIS_Y], grid->extent[AXIS_Z]},
                            .box = grid_box(grid),
                            .math = member_digest(group, 0)->math,
                            .has_max_iterations = group->fallible >= 0 &&
                                                  member_digest(group, group->fallible)->has_max_iterations,
                            .device = *device};
    *translation = (struct translation){.arena = arena,
                                        .request = request,
                                        .is_generic = group->form == FUSION_CELLS && group->repeats == 1 &&
                                                      !group->has_small_tiles,
                                        .is_fused = true,
                                        .real = IR_F32,
                                        .cells.factor = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                        .ir_text = {.arena = arena}};
    for (int i = 0; i < group->length; i++) {
        const digest *digest = member_digest(group, i);

        translation->real = digest->real == IR_F64 ? IR_F64 : translation->real;
        translation->is_generic &= digest->is_generic;
        request->verify_ir |= digest->verifies_ir;
    }
    describe_inputs(translation, request, group);
    describe_outputs(translation, request, group);
    if (group->fallible >= 0)
        copy_sites(translation, member_digest(group, group->fallible));
}

scheduled_program schedule_stream(translation *translation, const group *group)
{
    const device_figures *device = &translation->request->device;
    ring_layout *rings = group->form == FUSION_RINGS ? ARENA_NEW(translation->arena, ring_layout) : NULL;
    register_layout *registers = rings ? NULL : ARENA_NEW(translation->arena, register_layout);
    const char *obstacle =
        rings ? lay_out_rings(group, device, rings) : lay_out_registers(group, device, registers);

    if (obstacle)
        arena_fail(translation->arena, ARENA_UNSUPPORTED, "%s", obstacle);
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
