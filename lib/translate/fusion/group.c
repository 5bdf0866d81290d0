/* From a span of runs to a group: who reads whom, what comes in, and what must be stored. */
#include "translate/fusion/group.h"

#include <string.h>

static const char too_many[] = "the group would have too many kernels, arrays or numbers";
static const char not_a_period[] = "the steps of the loop differ";

typedef struct linker {
    const run_graph *graph;
    run_span span;
    group *group;
    group_binding *binding;
} linker;

const array_layout *array_layout_in(const group *group, int array)
{
    group_array held = group->arrays[array];
    const digest *digest = member_digest(group, held.member);

    return held.age ? &digest->outputs[held.index].layout : &digest->inputs[held.index].described.layout;
}

int initial_array(const group *group, int member, int output, int age)
{
    for (int i = 0; i < group->array_count; i++)
        if (group->arrays[i].member == member && group->arrays[i].index == output &&
            group->arrays[i].age == age)
            return i;
    return -1;
}

bool group_has_link(const group *group, link_kind kind)
{
    for (int i = 0; i < group->link_count; i++)
        if (group->links[i].kind == kind)
            return true;
    return false;
}

bool is_overwritten(const group *group, int array)
{
    for (int i = 0; i < group->output_count; i++)
        if (group->outputs[i].overwrites == array)
            return true;
    return false;
}

static bool gives_results(const group *group, int member)
{
    for (int i = 0; i < group->output_count; i++)
        if (group->outputs[i].member == member)
            return true;
    return member == group->fallible;
}

grid grid_of_outputs(const group *group, int rank)
{
    grid hull = {.rank = rank};

    for (int member = 0; member < group->length; member++) {
        const grid *own = &member_digest(group, member)->grid;

        for (int axis = 0; axis < rank && gives_results(group, member); axis++) {
            int place = axis + own->rank - rank;
            int64_t extent = place < 0 ? 0 : own->extent[place];

            hull.extent[axis] = extent > hull.extent[axis] ? extent : hull.extent[axis];
        }
    }
    return hull;
}

grid_split group_split(const group *group)
{
    for (int member = 0; member < group->length; member++)
        if (gives_results(group, member))
            return member_digest(group, member)->split;
    return (grid_split){{0}, {0}};
}

bool groups_equal(const group *a, const group *b)
{
    return memcmp(a, b, offsetof(group, members)) == 0 &&
           memcmp(a->members, b->members, (size_t)a->length * sizeof *a->members) == 0 &&
           memcmp(a->links, b->links, (size_t)a->link_count * sizeof *a->links) == 0 &&
           memcmp(a->arrays, b->arrays, (size_t)a->array_count * sizeof *a->arrays) == 0 &&
           memcmp(a->outputs, b->outputs, (size_t)a->output_count * sizeof *a->outputs) == 0;
}

static const graph_run *run_at(const linker *linker, int repeat, int member)
{
    return &linker->graph->runs[linker->span.first + repeat * linker->span.length + member];
}

static const char *add_member(linker *linker, int member)
{
    group *group = linker->group;
    const graph_run *run = run_at(linker, 0, member);
    const digest *digest = run->digest ? run->digest->digest : NULL;

    if (!digest || digest->obstacle)
        return digest ? digest->obstacle : "a kernel can fail on a device without double precision";
    for (int repeat = 0; repeat < group->repeats; repeat++) {
        if (run_at(linker, repeat, member)->identity != run->identity)
            return not_a_period;
        if (run_at(linker, repeat, member)->after >= linker->span.first)
            return "a kernel reads another view of what the group writes";
    }
    group->members[member] = (member_kernel){run->digest, run->identity, group->link_count, false};
    group->link_count += (int)digest->input_count;
    if (digest->math != member_digest(group, 0)->math)
        return "the kernels' math settings differ";
    if (digest->can_fail && (group->fallible >= 0 || group->repeats > 1))
        return "two of the runs can fail, and the first failure must be the one reported";
    if (digest->draws && (group->drawing >= 0 || group->repeats > 1))
        return "two of the runs draw random numbers";
    group->fallible = digest->can_fail ? member : group->fallible;
    group->drawing = digest->draws ? member : group->drawing;
    return group->link_count > MOST_LINKS ? too_many : NULL;
}

static const char *link_number(linker *linker, int member, size_t input, group_link *link)
{
    group *group = linker->group;
    double first = run_at(linker, 0, member)->numbers[input];
    int count = 1;

    for (int repeat = 1; repeat < group->repeats; repeat++)
        if (!is_same_number(first, run_at(linker, repeat, member)->numbers[input]))
            count = group->repeats;
    if (group->number_count + count > MOST_GROUP_NUMBERS)
        return too_many;
    *link = (group_link){.kind = count > 1 ? LINK_NUMBERS : LINK_NUMBER, .slot = group->number_count};
    for (int repeat = 0; repeat < count; repeat++)
        linker->binding->numbers[group->number_count++] = run_at(linker, repeat, member)->numbers[input];
    return NULL;
}

/* Gives -1 if there is no room. */
static int add_array(linker *linker, group_array array, int value)
{
    group *group = linker->group;

    if (group->array_count == MOST_GROUP_ARRAYS)
        return -1;
    group->arrays[group->array_count] = array;
    linker->binding->arrays[group->array_count] = value;
    return group->array_count++;
}

static const char *link_outsider(linker *linker, int member, size_t input, group_link *link)
{
    group *group = linker->group;
    int value = run_at(linker, 0, member)->inputs[input], slot = 0;

    for (int repeat = 1; repeat < group->repeats; repeat++)
        if (run_at(linker, repeat, member)->inputs[input] != value)
            return not_a_period;
    while (slot < group->array_count && (group->arrays[slot].age || linker->binding->arrays[slot] != value))
        slot++;
    if (slot == group->array_count)
        slot = add_array(linker, (group_array){member, (int)input, 0}, value);
    *link = (group_link){.kind = LINK_ARRAY, .slot = slot};
    return slot < 0 ? too_many : NULL;
}

/* The first repeats read from outside what the later ones read from a member. */
static const char *check_repeat(linker *linker, const group_link *link, int repeat, int value)
{
    if (repeat >= link->age)
        return value == run_at(linker, repeat - link->age, link->member)->first_output + link->output
                   ? NULL
                   : not_a_period;
    if (linker->graph->values[value].writer >= linker->span.first)
        return not_a_period;
    int slot = initial_array(linker->group, link->member, link->output, link->age - repeat);
    if (slot < 0)
        slot = add_array(linker, (group_array){link->member, link->output, link->age - repeat}, value);
    return slot < 0 ? too_many : linker->binding->arrays[slot] == value ? NULL : not_a_period;
}

static const char *link_array(linker *linker, int member, size_t input, group_link *link)
{
    const group *group = linker->group;
    const graph_value *last =
        &linker->graph->values[run_at(linker, group->repeats - 1, member)->inputs[input]];
    int place = last->writer - linker->span.first;
    const char *obstacle = NULL;

    if (place < 0)
        return link_outsider(linker, member, input, link);
    *link = (group_link){LINK_MEMBER, 0, place % group->length, last->output,
                         group->repeats - 1 - place / group->length};
    if (member_digest(group, link->member)->outputs[link->output].reduce != REDUCE_NONE)
        return "a kernel needs a total over all the cells of another";
    if (member_digest(group, member)->inputs[input].is_read_flat)
        return "a kernel reads another's output as flat data";
    for (int repeat = 0; repeat < group->repeats && !obstacle; repeat++)
        obstacle = link->age > MOST_AGE
                       ? not_a_period
                       : check_repeat(linker, link, repeat, run_at(linker, repeat, member)->inputs[input]);
    return obstacle;
}

static const char *link_inputs(linker *linker, int member)
{
    group *group = linker->group;
    const digest *digest = member_digest(group, member);
    const char *obstacle = NULL;

    for (size_t i = 0; i < digest->input_count && !obstacle; i++) {
        group_link *link = &group->links[(size_t)group->members[member].first_link + i];

        *link = (group_link){.kind = LINK_UNUSED};
        if (digest->inputs[i].is_used)
            obstacle = (digest->inputs[i].described.kind == INPUT_ARRAY ? link_array : link_number)(
                linker, member, i, link);
    }
    return obstacle;
}

static const char *add_outputs(linker *linker, int member, int output)
{
    group *group = linker->group;

    for (int age = 0; age < group->repeats; age++) {
        int value = run_at(linker, group->repeats - 1 - age, member)->first_output + output;
        const graph_value *held = &linker->graph->values[value];
        bool is_state = initial_array(group, member, output, age + 1) >= 0;

        if (!held->is_kept && held->last_reader < span_end(linker->span) &&
            !(is_state && linker->span.keeps_state))
            continue;
        if (age > 0 && !is_state)
            return "the program needs an array from the middle of the loop";
        if (group->output_count == MOST_GROUP_OUTPUTS)
            return too_many;
        group->members[member].is_needed = true;
        linker->binding->outputs[group->output_count] = value;
        group->outputs[group->output_count++] = (group_output){member, output, age, -1};
    }
    return NULL;
}

static void mark_producers(group *group)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int member = group->length - 1; member >= 0; member--) {
            for (size_t i = 0; i < member_digest(group, member)->input_count; i++) {
                const group_link *link = link_of(group, member, i);

                if (link->kind != LINK_MEMBER || !group->members[member].is_needed)
                    continue;
                has_changed |= !group->members[link->member].is_needed;
                group->members[link->member].is_needed = true;
            }
        }
    }
}

/* A failed cell stores nothing, so a failure must spoil all of the group's outputs anyway. */
static const char *check_failures(const group *group)
{
    bool is_spoilt[MOST_MEMBERS] = {0};

    for (int member = group->fallible; member < group->length; member++) {
        is_spoilt[member] = member == group->fallible;
        for (size_t i = 0; i < member_digest(group, member)->input_count; i++)
            is_spoilt[member] |= link_of(group, member, i)->kind == LINK_MEMBER &&
                                 is_spoilt[link_of(group, member, i)->member];
    }
    for (int i = 0; i < group->output_count; i++)
        if (!is_spoilt[group->outputs[i].member])
            return "a kernel can fail, and that must not spoil the others' outputs";
    return NULL;
}

const char *link_group(const run_graph *graph, run_span span, group *group, group_binding *binding)
{
    linker linker = {graph, span, group, binding};
    const char *obstacle = span.length > MOST_MEMBERS ? too_many : NULL;

    memset(group, 0, offsetof(struct group, members));
    group->form = span.form;
    group->length = span.length;
    group->repeats = span.repeats;
    group->fallible = group->drawing = -1;
    for (int member = 0; member < span.length && !obstacle; member++)
        obstacle = add_member(&linker, member);
    for (int member = 0; member < span.length && !obstacle; member++)
        obstacle = link_inputs(&linker, member);
    for (int member = 0; member < span.length && !obstacle; member++)
        for (size_t i = 0; i < member_digest(group, member)->output_count && !obstacle; i++)
            obstacle = add_outputs(&linker, member, (int)i);
    if (obstacle)
        return obstacle;
    if (group->fallible >= 0)
        group->members[group->fallible].is_needed = true;
    mark_producers(group);
    return group->fallible >= 0 ? check_failures(group) : NULL;
}
