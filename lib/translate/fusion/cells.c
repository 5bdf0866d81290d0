#include "translate/fusion/cells.h"

#include <string.h>

#include "translate/fusion/compose.h"
#include "translate/fusion/part.h"
#include "translate/fusion/split.h"

enum {
    LARGEST_TEXT = 5000, /* operations */
    MOST_PRIVATE_BYTES = 16 << 10,
    SCHEDULED_COPIES = 3 /* of a function in its program: a border and a tile */
};

static const double chained_slowdown = 1.7;

/* How often each member is computed for one cell of the group. */
typedef struct demand {
    bool is_at_cell[MOST_MEMBERS];
    double elsewhere[MOST_MEMBERS], written_elsewhere[MOST_MEMBERS];
} demand;

static bool is_root(const group *group, int member)
{
    bool is_stored = member == group->fallible;

    for (int i = 0; i < group->output_count; i++)
        is_stored |= group->outputs[i].member == member;
    return is_stored || (group->repeats > 1 && group->members[member].is_needed);
}

const grid *grid_of_cells_form(const group *group)
{
    int member = group->length - 1;

    while (member > 0 && !is_root(group, member))
        member--;
    return &member_digest(group, member)->grid;
}

static demand find_demand(const group *group)
{
    demand found;

    memset(&found, 0, sizeof found);
    for (int member = group->length - 1; member >= 0; member--) {
        const digest *digest = member_digest(group, member);
        bool is_at_cell = found.is_at_cell[member] |= is_root(group, member);

        for (size_t i = 0; i < digest->input_count; i++) {
            const group_link *link = link_of(group, member, i);
            const digest_input *input = &digest->inputs[i];
            bool is_in_place = input->is_read_in_place;

            if (link->kind != LINK_MEMBER || link->age)
                continue;
            found.is_at_cell[link->member] |= is_at_cell && is_in_place;
            found.elsewhere[link->member] += is_in_place
                                                 ? found.elsewhere[member]
                                                 : (is_at_cell + found.elsewhere[member]) * input->places;
            found.written_elsewhere[link->member] +=
                is_in_place ? found.written_elsewhere[member]
                            : (is_at_cell + found.written_elsewhere[member]) * input->written_places;
        }
    }
    return found;
}

/* Numbers that change from repeat to repeat are separate arguments, so the loop is then written out. */
static int written_repeats(const group *group)
{
    return group_has_link(group, LINK_NUMBERS) ? group->repeats : 1;
}

static const char *judge_member(const group *group, const demand *demand, int member, bool *may_overwrite)
{
    const digest *digest = member_digest(group, member);
    bool is_inlined = demand->elsewhere[member] > 0;

    if (is_root(group, member) &&
        (digest->grid.rank == 0 || !grids_equal(&digest->grid, grid_of_cells_form(group))))
        return "outputs that must be stored have different extents";
    if (is_inlined && digest->can_fail)
        return "a kernel that can fail is read at other cells than its reader's own";
    if (digest->reduces && group->repeats > 1)
        return "the loop has a reduction";
    for (size_t i = 0; i < digest->input_count && group->members[member].is_needed; i++) {
        const group_link *link = link_of(group, member, i);

        if (link->kind == LINK_MEMBER && group->repeats > 1 && !digest->inputs[i].is_read_in_place)
            return "cells of the loop read one another";
        if (link->kind == LINK_ARRAY && (is_inlined || !digest->inputs[i].is_read_in_place))
            may_overwrite[link->slot] = false;
    }
    return NULL;
}

static const char *judge_reductions(const group *group)
{
    for (int i = 0; i < group->output_count; i++)
        for (int j = 0; j < group->output_count; j++)
            if (stored_output(group, i)->reduce != REDUCE_NONE &&
                stored_output(group, j)->reduce != REDUCE_NONE &&
                group->outputs[i].member != group->outputs[j].member &&
                member_digest(group, group->outputs[i].member)->has_bins)
                return "a kernel with bins must be the only one that reduces";
    return NULL;
}

static const char *judge_cells(const group *group, const device_figures *device, bool *may_overwrite)
{
    demand demand = find_demand(group);
    const char *obstacle = judge_reductions(group);
    double size = 0, private_bytes = 0;

    (void)device;
    for (int i = 0; i < group->array_count; i++)
        may_overwrite[i] = true;
    for (int member = 0; member < group->length && !obstacle; member++) {
        double copies =
            (demand.is_at_cell[member] + demand.written_elsewhere[member]) * written_repeats(group);

        obstacle = judge_member(group, &demand, member, may_overwrite);
        size += copies * member_digest(group, member)->size;
        private_bytes += copies * (double)member_digest(group, member)->private_bytes;
    }
    bool is_too_large = size > LARGEST_TEXT || private_bytes > MOST_PRIVATE_BYTES;
    return obstacle ? obstacle : is_too_large ? "inlining would make the code too long" : NULL;
}

static double text_of(const digest *digest)
{
    return digest->size + SCHEDULED_COPIES * digest->text_operations;
}

double digest_build_seconds(const digest *digest, const device_figures *device)
{
    return program_build_seconds(device, text_of(digest));
}

static const char *estimate_cells(const group *group, const device_figures *device, group_estimate *estimate)
{
    demand demand = find_demand(group);
    cell_box block = group_block(group, grid_of_cells_form(group));
    double cells = box_cell_count(&block), share = cells / grid_cells(grid_of_cells_form(group));
    double operations = 0, size = 0, edge_share = 0, edge_size = 0;

    for (int member = 0; member < group->length; member++) {
        const digest *digest = member_digest(group, member);

        operations += (demand.is_at_cell[member] + demand.elsewhere[member]) * digest->operations;
        size += (demand.is_at_cell[member] + demand.written_elsewhere[member]) * text_of(digest);
        edge_share += group->members[member].is_needed * digest->edge_share;
        edge_size += (demand.is_at_cell[member] + demand.elsewhere[member]) * digest->size;
    }
    /* A core looks too few instructions ahead to overlap the next cells' loops with this one. */
    operations *= device->kind == DEVICE_CPU && group->repeats > 1 ? chained_slowdown : 1;
    operations *= group->repeats * cells;
    *estimate = (group_estimate){
        overlapped_seconds(operation_seconds(device, operations), memory_seconds(group, device, share)) +
            edge_seconds(device, fmin(edge_share, 1) * edge_size * group->repeats * cells) +
            launch_seconds(group, device),
        program_build_seconds(device, size * written_repeats(group)), 0};
    return NULL;
}

const form_ops cells_form = {judge_cells, estimate_cells};

/* A member's components at one cell. They stay in scope while the block is open. */
typedef struct computed {
    int member;
    ir_op *cell[AXIS_COUNT];
    const ir_block *block;
    ir_op **components;
} computed;

typedef struct cell_composer {
    composer composer;
    ir_op *cell[AXIS_COUNT];
    LIST(computed) computed;
    ir_op **state;                      /* the components of each initial array, as they now stand */
    int first_state[MOST_GROUP_ARRAYS]; /* by array */
    size_t state_count;
} cell_composer;

static ir_op **components_at(cell_composer *cells, int member, ir_op *const *cell, bool is_own_cell)
{
    computed found = {.member = member, .block = cells->composer.builder->block};

    for (int axis = 0; axis < member_digest(cells->composer.group, member)->grid.rank; axis++)
        found.cell[axis] = cell[axis];
    for (size_t i = 0; i < cells->computed.count; i++) {
        const computed *known = &cells->computed.items[i];

        if (known->member == member && known->block->is_open &&
            memcmp(known->cell, found.cell, sizeof found.cell) == 0)
            return known->components;
    }
    found.components = compose_member(&cells->composer, member, cell, is_own_cell);
    LIST_PUSH(cells->composer.translation->arena, cells->computed, found);
    return found.components;
}

static ir_op **output_at(cell_composer *cells, int member, int output, ir_op *const *cell)
{
    return components_at(cells, member, cell, false) +
           member_digest(cells->composer.group, member)->outputs[output].first_component;
}

static ir_op **state_of(const cell_composer *cells, int member, int output, int age)
{
    return cells->state + cells->first_state[initial_array(cells->composer.group, member, output, age)];
}

static ir_op *read_member(composer *composer, const member_read *read)
{
    cell_composer *cells = (cell_composer *)composer;
    const group_link *link = read->link;

    if (link->kind != LINK_MEMBER)
        return NULL;
    if (link->age)
        return state_of(cells, link->member, link->output, link->age)[read->component];
    return output_at(cells, link->member, link->output,
                     read->input->is_read_in_place ? read->reader : read->cell)[read->component];
}

static void compose_repeat(cell_composer *cells)
{
    const group *group = cells->composer.group;
    demand demand = find_demand(group);

    cells->computed.count = 0;
    for (int member = 0; member < group->length; member++)
        if (demand.is_at_cell[member])
            components_at(cells, member, cells->cell, true);
}

static int state_components(const group *group, int array)
{
    group_array held = group->arrays[array];

    return held.age && group->members[held.member].is_needed
               ? member_digest(group, held.member)->outputs[held.index].components
               : 0;
}

static void read_state(cell_composer *cells)
{
    const group *group = cells->composer.group;

    cells->state = ARENA_ARRAY(cells->composer.translation->arena, ir_op *,
                               (size_t)group->array_count * MOST_COMPONENTS);
    for (int array = 0; array < group->array_count; array++) {
        cells->first_state[array] = (int)cells->state_count;
        for (int i = 0; i < state_components(group, array); i++)
            cells->state[cells->state_count++] = compose_array_read(&cells->composer, array, cells->cell, i);
    }
}

static void advance_state(cell_composer *cells)
{
    const group *group = cells->composer.group;
    ir_op **next = ARENA_ARRAY(cells->composer.translation->arena, ir_op *, cells->state_count);

    compose_repeat(cells);
    for (int array = 0; array < group->array_count; array++) {
        group_array held = group->arrays[array];

        for (int i = 0; i < state_components(group, array); i++)
            next[cells->first_state[array] + i] =
                held.age > 1 ? state_of(cells, held.member, held.index, held.age - 1)[i]
                             : output_at(cells, held.member, held.index, cells->cell)[i];
    }
    cells->state = next;
}

static bool stores_only_state(const group *group)
{
    for (int i = 0; i < group->output_count; i++)
        if (initial_array(group, group->outputs[i].member, group->outputs[i].output, 1) < 0)
            return false;
    return true;
}

static void repeat_in_loop(cell_composer *cells, int repeats)
{
    ir_builder *builder = cells->composer.builder;
    ir_op *loop =
        ir_begin_for(builder, ir_size(builder, IR_WHOLE, "steps", repeats), cells->state, cells->state_count);

    cells->state = loop->bodies[0]->carried;
    advance_state(cells);
    ir_end_loop(builder, loop, cells->state);
    cells->state = loop->results;
}

/* Leaves the last repeat out, unless all the outputs are in the state after it. Gives how many it left out.
 */
static int compose_loop(cell_composer *cells)
{
    const group *group = cells->composer.group;
    int left = !stores_only_state(group);

    read_state(cells);
    if (written_repeats(group) == 1)
        repeat_in_loop(cells, group->repeats - left);
    for (; written_repeats(group) > 1 && cells->composer.repeat < group->repeats - left;
         cells->composer.repeat++)
        advance_state(cells);
    return left;
}

static void find_cells_footprints(translation *translation, const group *group)
{
    part_reads *reads = ARENA_NEW(translation->arena, part_reads);
    demand demand = find_demand(group);

    *reads = (part_reads){.translation = translation, .group = group, .inlines = true};
    for (int member = 0; member < group->length; member++)
        if (demand.is_at_cell[member])
            note_computed(reads, member, &translation->request->box);
    for (int array = 0; array < group->array_count; array++)
        if (state_components(group, array) || is_overwritten(group, array))
            note_loaded(reads, array, &translation->request->box);
    set_part_footprints(reads);
}

/* The writes come last, so that an output can overwrite an input. */
ir_function *compose_cells(translation *translation, const group *group)
{
    ir_builder *builder = ir_builder_create(translation->arena);
    cell_composer cells = {
        .composer = {.read = read_member, .translation = translation, .group = group, .builder = builder}};

    if (translation->is_part)
        find_cells_footprints(translation, group);
    for (int axis = 0; axis < grid_of_cells_form(group)->rank; axis++)
        cells.cell[axis] = ir_leaf(builder, IR_THREAD, IR_WHOLE, axis);
    int left = group->repeats > 1 ? compose_loop(&cells) : 1;
    if (left)
        compose_repeat(&cells);
    for (int i = 0; i < group->output_count; i++) {
        group_output output = group->outputs[i];
        int age = output.age + 1 - left;
        ir_op **components = age ? state_of(&cells, output.member, output.output, age)
                                 : output_at(&cells, output.member, output.output, cells.cell);

        for (int component = 0; component < stored_output(group, i)->components; component++)
            compose_write(&cells.composer, i, component, components[component]);
    }
    ir_remove_dead(builder->function);
    return builder->function;
}
