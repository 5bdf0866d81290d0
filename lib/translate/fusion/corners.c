#include "translate/fusion/corners.h"

#include "translate/fusion/group.h"

static bool stays_on_axis(const digest *digest, const digest_input *input, const reach *reach, int place)
{
    const grid *array = &input->axes.grid, *cells = &digest->grid;

    if (place >= array->rank || place >= cells->rank)
        return false;
    offsets range = reach->axes[array->rank - 1 - place];
    return range.is_near && range.low == 0 && range.high == 0 &&
           array->extent[array->rank - 1 - place] == cells->extent[cells->rank - 1 - place];
}

int digest_axes_off(const digest *digest, size_t input, const grid_split *split)
{
    int most = 0;

    if (digest->obstacle || !digest->inputs[input].axes.is_valid)
        return AXIS_COUNT;
    for (size_t i = 0; i < digest->inputs[input].reaches.count; i++) {
        int count = 0;

        for (int place = 0; place < AXIS_COUNT; place++)
            count += split->length[place] && !stays_on_axis(digest, &digest->inputs[input],
                                                            &digest->inputs[input].reaches.items[i], place);
        most = count > most ? count : most;
    }
    return most;
}

/* A tile computes its corners whether they are needed or not, and a loop on garbage might never end. */
static bool may_run_on_garbage(const group *group)
{
    for (int member = 0; member < group->length; member++)
        if (group->form != FUSION_CELLS && member_digest(group, member)->has_long_loops)
            return false;
    return true;
}

int group_axes_off(const group *group, int array)
{
    const grid_split split = group_split(group);
    int by_member[MOST_MEMBERS] = {0}, most = 0;

    if (group->repeats > 1 || !may_run_on_garbage(group))
        return AXIS_COUNT;
    for (int member = group->length - 1; member >= 0; member--) {
        const digest *digest = member_digest(group, member);

        for (size_t i = 0; i < digest->input_count; i++) {
            const group_link *link = link_of(group, member, i);

            if (link->kind == LINK_MEMBER && link->age > 0)
                return AXIS_COUNT;
            if (link->kind != LINK_MEMBER && (link->kind != LINK_ARRAY || link->slot != array))
                continue;
            int count = by_member[member] + digest_axes_off(digest, i, &split);
            int *reached = link->kind == LINK_MEMBER ? &by_member[link->member] : &most;

            *reached = count > *reached ? count : *reached;
        }
    }
    return most < AXIS_COUNT ? most : AXIS_COUNT;
}
