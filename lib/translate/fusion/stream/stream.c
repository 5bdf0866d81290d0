/* Sorts a group's members into stages, and lists the fields that pass between them. */
#include "translate/fusion/stream/stream.h"

#include <string.h>

#include "translate/schedule/build.h"
#include "translate/schedule/reduce/reduce.h"

enum { MOST_SELECTED_OFFSETS = 27, FARTHEST_LOADED = 8 };

static const char too_large[] = "the stages would keep too many fields";

int find_field(const stream *stream, int member, int index, int component)
{
    for (int i = 0; i < stream->field_count; i++)
        if (stream->fields[i].member == member && stream->fields[i].index == index &&
            stream->fields[i].component == component)
            return i;
    return -1;
}

bool array_fills_field(const stream *stream, int array, const field *field)
{
    group_array held = stream->group->arrays[array];

    return held.age ? field->member == held.member && field->index == held.index
                    : field->member == NO_MEMBER && field->index == array;
}

bool is_stored_field(const stream *stream, int output, const field *field)
{
    group_output stored = stream->group->outputs[output];

    return field->member == stored.member && field->index == stored.output;
}

bool is_selected_tap(const reach *reach, int rank, bool is_in_loop)
{
    double count = 1;

    for (int axis = 0; axis < rank; axis++)
        count *= reach->axes[axis].high - reach->axes[axis].low + 1;
    return reach_is_near(reach, rank) && count <= (is_in_loop ? 1 : MOST_SELECTED_OFFSETS);
}

static bool is_row_member(const stream *stream, int member)
{
    return member_digest(stream->group, member)->grid.rank < stream->grid.rank;
}

static const char *find_grid(stream *stream)
{
    const group *group = stream->group;

    for (int member = 0; member < group->length; member++)
        if (group->members[member].is_needed && member_digest(group, member)->grid.rank > stream->grid.rank)
            stream->grid = member_digest(group, member)->grid;
    stream->along = stream->grid.rank == AXIS_COUNT ? AXIS_Z : AXIS_Y;
    for (int member = 0; member < group->length; member++) {
        const digest *digest = member_digest(group, member);

        if (!group->members[member].is_needed)
            continue;
        if (!grids_are_alike(&digest->grid, &stream->grid) && !grid_is_rows_of(&digest->grid, &stream->grid))
            return "the kernels' extents differ by more than a few cells";
        if (digest->can_fail)
            return "tiles compute cells twice, and a kernel can fail";
        stream->needs_whole_rows |= is_row_member(stream, member);
        stream->has_long_loops |= digest->has_long_loops;
    }
    return stream->grid.rank ? NULL : "the outputs have too few cells";
}

static void cover_grid(stream *stream, const grid *covered)
{
    if (covered->rank < stream->grid.rank)
        return;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        stream->grid.extent[axis] = greatest(stream->grid.extent[axis], covered->extent[axis]);
        stream->least_grid.extent[axis] = least(stream->least_grid.extent[axis], covered->extent[axis]);
    }
    stream->common_width = common_alignment((int)stream->common_width, covered->extent[AXIS_X]);
}

static const char *cover_grids(stream *stream)
{
    stream->least_grid = stream->grid;
    stream->common_width = MAX_LANES;
    for (int i = 0; i < stream->stage_count; i++)
        cover_grid(stream, &stream->stages[i].grid);
    /* An array that only unneeded members read has no field, and may have any shape. */
    for (const field *each = stream->fields; each < stream->fields + stream->field_count; each++)
        if (each->member == NO_MEMBER)
            cover_grid(stream, (grid[]){grid_of_layout(array_layout_in(stream->group, each->index)).grid});
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (stream->least_grid.extent[axis] < stream->grid.extent[axis] &&
            (stream->is_periodic[axis] || stream->needs_whole_rows))
            return "the kernels' extents differ on an axis that wraps, or round whole rows";
    return NULL;
}

/* Each member goes in the first stage that it can. */
static void place_in_stage(stream *stream, int member)
{
    const digest *digest = member_digest(stream->group, member);
    int stage = 0;

    for (size_t i = 0; i < digest->input_count; i++) {
        const group_link *link = link_of(stream->group, member, i);

        if (link->kind == LINK_MEMBER && link->age == 0) {
            int first = stream->stage_of[link->member] + !digest->inputs[i].is_read_in_place;
            stage = first > stage ? first : stage;
        }
    }
    while (stage < stream->stage_count && !grids_equal(&stream->stages[stage].grid, &digest->grid))
        stage++;
    if (stage == stream->stage_count)
        stream->stages[stream->stage_count++] =
            (stream_stage){.grid = digest->grid, .is_row = is_row_member(stream, member)};
    stream->stage_of[member] = stage;
    stream->stages[stage].operations += digest->operations;
    stream->stages[stage].edge_share = fmax(stream->stages[stage].edge_share, digest->edge_share);
    stream->stages[stage].size += digest->size;
    stream->stages[stage].text_operations += digest->text_operations;
}

static bool any_read_wraps(const group *group, int axis)
{
    for (int member = 0; member < group->length; member++) {
        const digest *digest = member_digest(group, member);

        for (size_t i = 0; i < digest->input_count && group->members[member].is_needed; i++)
            for (size_t j = 0; j < digest->inputs[i].reaches.count; j++)
                if (digest->inputs[i].reaches.items[j].axes[axis].wraps)
                    return true;
    }
    return false;
}

static bool can_load_for(const stream *stream, int member, const digest_input *input)
{
    bool can_load = !is_row_member(stream, member) && input->axes.is_valid &&
                    grids_are_alike(&input->axes.grid, &stream->grid);

    /* Loading it would bar the tiles, which can instead read it where it is. */
    for (int axis = 0; axis < AXIS_COUNT && can_load; axis++)
        can_load = input->axes.grid.extent[axis] == stream->grid.extent[axis] ||
                   !(stream->needs_whole_rows || any_read_wraps(stream->group, axis));
    for (size_t i = 0; i < input->reaches.count; i++) {
        const reach *reach = &input->reaches.items[i];

        can_load &= reach->component != ANY_COMPONENT &&
                    is_selected_tap(reach, stream->grid.rank, input->is_read_in_a_loop);
        for (int axis = 0; axis < AXIS_COUNT; axis++)
            can_load &=
                reach->axes[axis].low >= -FARTHEST_LOADED && reach->axes[axis].high <= FARTHEST_LOADED;
    }
    return can_load;
}

static void choose_loaded(stream *stream, stream_rules rules)
{
    const group *group = stream->group;

    for (int i = 0; i < group->array_count; i++)
        stream->is_loaded[i] = group->arrays[i].age || rules.loads_all || is_overwritten(group, i);
    for (int member = 0; member < group->length; member++) {
        const digest *digest = member_digest(group, member);

        for (size_t i = 0; i < digest->input_count && group->members[member].is_needed; i++)
            if (link_of(group, member, i)->kind == LINK_ARRAY)
                stream->is_loaded[link_of(group, member, i)->slot] &=
                    can_load_for(stream, member, &digest->inputs[i]);
    }
}

/* Gives -1 if there is no room. */
static int require_field(stream *stream, int member, int index, int component, int age)
{
    int found = find_field(stream, member, index, component);

    if (found < 0 && stream->field_count < MOST_FIELDS) {
        bool is_array = member == NO_MEMBER;
        const array_layout *layout = is_array ? array_layout_in(stream->group, index)
                                              : &member_digest(stream->group, member)->outputs[index].layout;

        found = stream->field_count++;
        stream->fields[found] = (field){member,
                                        index,
                                        component,
                                        is_array ? NO_STAGE : stream->stage_of[member],
                                        layout->element,
                                        !is_array && is_row_member(stream, member),
                                        0};
    }
    if (found >= 0 && stream->fields[found].most_age < age)
        stream->fields[found].most_age = age;
    return found;
}

static const char *add_tap(stream *stream, int member, const group_link *link, const reach *reach,
                           int component)
{
    bool is_array = link->kind == LINK_ARRAY;
    int field = require_field(stream, is_array ? NO_MEMBER : link->member,
                              is_array ? link->slot : link->output, component, link->age);

    if (field < 0 || stream->tap_count == MOST_TAPS)
        return too_large;
    tap *added = &stream->taps[stream->tap_count++];
    int shift = stream->fields[field].is_row;

    *added = (tap){.stage = stream->stage_of[member], .field = field, .age = link->age};
    for (int axis = shift; axis < stream->grid.rank; axis++) {
        added->axes[axis] = reach->axes[axis - shift];
        stream->is_periodic[axis] |= added->axes[axis].wraps;
        if (!added->axes[axis].is_near && (axis != AXIS_X || stream->grid.rank == 1))
            return "a kernel reads another's output far from its own cell";
        stream->needs_whole_rows |= !added->axes[axis].is_near;
    }
    return NULL;
}

static const char *add_taps(stream *stream, int member, size_t index)
{
    const digest_input *input = &member_digest(stream->group, member)->inputs[index];
    const group_link *link = link_of(stream->group, member, index);
    bool is_passed = link->kind == LINK_MEMBER &&
                     (link->age || stream->stage_of[link->member] != stream->stage_of[member]);
    const char *obstacle = NULL;

    if (!is_passed && !(link->kind == LINK_ARRAY && stream->is_loaded[link->slot]))
        return NULL;
    for (size_t i = 0; i < input->reaches.count && !obstacle; i++) {
        const reach *reach = &input->reaches.items[i];

        stream->has_computed_taps |= !is_selected_tap(reach, input->axes.grid.rank, input->is_read_in_a_loop);
        for (int component = 0; component < input->axes.components && !obstacle; component++)
            if (reach->component == component || reach->component == ANY_COMPONENT)
                obstacle = add_tap(stream, member, link, reach, component);
    }
    return obstacle;
}

static const char *add_terms(stream *stream, group_output output)
{
    const digest *digest = member_digest(stream->group, output.member);

    if (digest->outputs[output.output].has_uneven_terms || is_row_member(stream, output.member) ||
        !has_few_slots(&digest->outputs[output.output].layout))
        return "tiles keep only a few totals, to which every cell adds";
    for (size_t i = 0; i < digest->terms.count; i++)
        if (digest->terms.items[i].output == output.output &&
            require_field(stream, output.member, output.output, (int)i, 0) < 0)
            return too_large;
    return NULL;
}

static const char *add_stored_fields(stream *stream)
{
    const group *group = stream->group;
    const char *obstacle = NULL;

    for (int i = 0; i < group->output_count && !obstacle; i++) {
        group_output output = group->outputs[i];

        for (int component = 0; component < stored_output(group, i)->components; component++)
            if (require_field(stream, output.member, output.output, component, output.age) < 0)
                return too_large;
        if (stored_output(group, i)->reduce != REDUCE_NONE)
            obstacle = add_terms(stream, output);
    }
    return obstacle;
}

static bool passes_between_cells(const group *group)
{
    for (int member = 0; member < group->length; member++)
        for (size_t i = 0; i < member_digest(group, member)->input_count; i++)
            if (link_of(group, member, i)->kind == LINK_MEMBER &&
                !member_digest(group, member)->inputs[i].is_read_in_place)
                return true;
    return false;
}

const char *check_overwriting(const stream *stream)
{
    const group *group = stream->group;

    for (int i = 0; i < group->output_count; i++)
        if (group->outputs[i].overwrites >= 0 &&
            store_lag(stream, i) < load_lag(stream, group->outputs[i].overwrites))
            return "an output would overwrite rows that are still to be read";
    return NULL;
}

const char *find_stream(const group *group, const cell_box *part, stream_rules rules, stream *stream)
{
    memset(stream, 0, offsetof(struct stream, stages));
    stream->group = group;
    const char *obstacle = find_grid(stream);

    if (obstacle)
        return obstacle;
    for (int member = 0; member < group->length; member++)
        if (group->members[member].is_needed)
            place_in_stage(stream, member);
    choose_loaded(stream, rules);
    for (int member = 0; member < group->length; member++)
        for (size_t i = 0; i < member_digest(group, member)->input_count && !obstacle; i++)
            obstacle = group->members[member].is_needed ? add_taps(stream, member, i) : NULL;
    obstacle = obstacle ? obstacle : add_stored_fields(stream);
    obstacle = obstacle ? obstacle : cover_grids(stream);
    if (!obstacle && !passes_between_cells(group) && !(rules.interleaves && group->repeats > 1))
        return "no cell reads what another computes, so tiles would gain nothing";
    if (obstacle)
        return obstacle;
    place_stream(stream, part);
    if (stream->needs_whole_rows && is_cut(stream, AXIS_X))
        return "a kernel needs whole rows of another, and the rows are split among ranks";
    find_skews(stream, rules);
    return check_overwriting(stream);
}
