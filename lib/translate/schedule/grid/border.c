/* The cells outside the tiled box, in runs along x that are numbered from 0. They fall into a slab for each
 * axis: the cells that are outside on that axis and inside on the higher ones. With nothing tiled, this is
 * the plain schedule. */
#include <math.h>

#include "translate/schedule/build.h"
#include "translate/schedule/grid/launch.h"

enum { CPU_GROUPS_PER_UNIT = 4, LONGEST_RUN = 256 };

static const double cpu_group_cost = 4e6;

static int64_t tiled_extent(const launch_layout *layout, int axis)
{
    return layout->tiled.end[axis] - layout->tiled.first[axis];
}

/* The extent on `axis` of the slab of `slab_axis`. */
static int64_t slab_extent(const launch_layout *layout, int slab_axis, int axis)
{
    int64_t whole = layout->whole->extent[axis];

    if (layout->schedule->is_plain || axis < slab_axis)
        return whole;
    return axis == slab_axis ? whole - tiled_extent(layout, axis) : tiled_extent(layout, axis);
}

static int64_t runs_along(const launch_layout *layout, int slab_axis, int axis)
{
    return divide_up(slab_extent(layout, slab_axis, axis), axis == AXIS_X ? layout->border_run : 1);
}

static int64_t slab_runs(const launch_layout *layout, int slab_axis)
{
    int64_t runs = slab_axis == AXIS_X ? !layout->rows_take_ends : !layout->schedule->is_plain;

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        runs *= runs_along(layout, slab_axis, axis);
    return runs;
}

static int64_t count_runs(launch_layout *layout, int64_t length)
{
    layout->border_run = length;
    return slab_runs(layout, AXIS_X) + slab_runs(layout, AXIS_Y) + slab_runs(layout, AXIS_Z);
}

/* A GPU's runs are single cells. A CPU's are as long as still leaves some for each core. */
void lay_out_border(launch_layout *layout, int64_t group_limit)
{
    const summary *whole = layout->whole;
    int64_t cells = count_runs(layout, 1),
            share = cells /
                    ((int64_t)CPU_GROUPS_PER_UNIT * CPU_GROUPS_PER_UNIT * target_unit_count(whole->device));

    layout->border_runs = whole->device->kind == DEVICE_GPU
                              ? cells
                              : count_runs(layout, greatest(least(share, LONGEST_RUN), 1));
    int64_t rounds = divide_up(layout->border_runs, schedule_group_size(layout->schedule));
    int64_t groups = least(rounds, group_limit);

    if (whole->device->kind != DEVICE_GPU) {
        double by_cost = (double)cells * whole->cost / cpu_group_cost;
        groups =
            least(groups, (int64_t)fmin(fmax(by_cost, CPU_GROUPS_PER_UNIT * target_unit_count(whole->device)),
                                        0x1p62));
    }
    layout->border_rounds = groups ? divide_up(rounds, groups) : 1;
    layout->border_groups = divide_up(rounds, layout->border_rounds);
}

static bool is_in_use(const launch_layout *layout, int axis)
{
    const translation *translation = layout->whole->translation;
    return layout->whole->extent[axis] > 1 ||
           (translation->is_generic && axis < translation->request->axis_count);
}

/* Finds the slab of `*number`, and leaves its number within that slab. `extents` count runs, and `width`
 * cells. */
static ir_op *find_slab(const launch_layout *layout, ir_builder *builder, ir_op **number, ir_op **extents,
                        ir_op **width)
{
    ir_op *slab = NULL, *within = *number, *rest = *number;
    int previous = -1;

    for (int slab_axis = 0; slab_axis < AXIS_COUNT; slab_axis++) {
        if (!is_in_use(layout, slab_axis) || (slab_axis == AXIS_X && layout->rows_take_ends) ||
            (slab && layout->schedule->is_plain))
            continue;
        if (slab)
            rest =
                ir_binary(builder, IR_SUB, rest,
                          axis_size(builder, rest->type, "slab_runs", previous, slab_runs(layout, previous)));
        ir_op *is_reached =
            slab ? ir_not(builder, build_with(builder, IR_LT, rest, 0)) : ir_bool(builder, true);
        const char *name = arena_format(builder->arena, "slab_%c_extent", "xyz"[slab_axis]);

        for (int axis = 0; axis < AXIS_COUNT; axis++) {
            ir_op *extent = axis_size(builder, rest->type, name, axis, runs_along(layout, slab_axis, axis));
            extents[axis] = slab ? ir_select(builder, is_reached, extent, extents[axis]) : extent;
        }
        ir_op *own_width = axis_size(builder, layout->index, "slab_width", slab_axis,
                                     slab_extent(layout, slab_axis, AXIS_X));
        *width = slab ? ir_select(builder, is_reached, own_width, *width) : own_width;
        within = ir_select(builder, is_reached, rest, within);
        slab = slab ? ir_select(builder, is_reached, ir_int(builder, IR_I32, slab_axis), slab)
                    : ir_int(builder, IR_I32, slab_axis);
        previous = slab_axis;
    }
    *number = within;
    return slab;
}

static ir_op *place_in_slab(const launch_layout *layout, ir_builder *builder, ir_op *slab, int axis,
                            ir_op *index)
{
    int64_t first = layout->whole->box.first[axis];
    ir_op *place = build_add(builder, index, axis_size(builder, index->type, "box_first", axis, first));

    if (layout->schedule->is_plain)
        return place;
    ir_op *inner = axis_size(builder, index->type, "tiled_first", axis, layout->tiled.first[axis]);
    ir_op *beyond = build_add(
        builder, place, axis_size(builder, index->type, "tiled_extent", axis, tiled_extent(layout, axis)));
    ir_op *outside = ir_select(builder, ir_binary(builder, IR_LT, place, inner), place, beyond);

    place = ir_select(builder, build_with(builder, IR_EQ, slab, axis), outside, place);
    return ir_select(builder, build_with(builder, IR_LT, slab, axis), build_add(builder, inner, index),
                     place);
}

static void build_cell(const launch_layout *layout, ir_builder *builder, ir_op *const *place)
{
    schedule plain = schedule_start(layout->whole);
    widener *cell = widener_create(builder, &plain, layout->reducer);

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        cell->lattice.dimensions[axis] = single_dimension(place[axis]);
    widen_function(cell);
}

void build_row_ends(const launch_layout *layout, ir_builder *builder, ir_op *const *place)
{
    ir_op *end = build_repeat(
        builder, "end", ir_size(builder, layout->index, "row_ends", slab_extent(layout, AXIS_X, AXIS_X)));
    ir_op *x = place_in_slab(layout, builder, ir_int(builder, IR_I32, AXIS_X), AXIS_X, end);

    build_cell(layout, builder, (ir_op *[]){x, place[AXIS_Y], place[AXIS_Z]});
    build_end_repeat(builder, end);
}

static void build_run(const launch_layout *layout, ir_builder *builder, ir_op *number)
{
    ir_op *place[AXIS_COUNT], *extents[AXIS_COUNT] = {0}, *width = NULL, *counter = NULL;
    ir_op *slab = find_slab(layout, builder, &number, extents, &width), *index[AXIS_COUNT] = {0};
    int last = AXIS_Z;

    while (last > AXIS_X && !is_in_use(layout, last))
        last--;
    for (int axis = 0; axis <= last; axis++)
        if (is_in_use(layout, axis))
            index[axis] = ir_convert(builder, layout->index,
                                     axis == last ? number : build_digit(builder, &number, extents[axis]));
    if (index[AXIS_X] && layout->whole->device->kind != DEVICE_GPU) {
        ir_op *length = ir_size(builder, layout->index, "border_run", layout->border_run);
        ir_op *first = ir_binary(builder, IR_MUL, index[AXIS_X], length);

        counter = build_repeat(builder, "cell",
                               ir_binary(builder, IR_MIN, length, ir_binary(builder, IR_SUB, width, first)));
        counter->owner->integer = 1;
        index[AXIS_X] = build_add(builder, first, counter);
    }
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        place[axis] = index[axis] ? place_in_slab(layout, builder, slab, axis, index[axis])
                                  : only_place(layout, layout->whole, builder, axis);
    build_cell(layout, builder, place);
    if (counter)
        build_end_repeat(builder, counter);
}

void build_border(const launch_layout *layout, ir_builder *builder, ir_op *group)
{
    int group_size = schedule_group_size(layout->schedule);
    bool has_rounds = layout->reducer || layout->whole->device->kind != DEVICE_GPU;
    ir_op *round = group, *counter = NULL;

    if (has_rounds) {
        ir_op *rounds = ir_size(builder, IR_I64, "border_rounds", layout->border_rounds);
        counter = build_repeat(builder, "round", rounds);
        round = build_add(builder, ir_binary(builder, IR_MUL, group, rounds), counter);
    }
    ir_op *number = build_scaled(builder, round, group_size, ir_leaf(builder, IR_LOCAL_ID, IR_I64, 0));
    ir_op *when =
        ir_begin_if(builder, ir_binary(builder, IR_LT, number,
                                       ir_size(builder, IR_I64, "border_runs", layout->border_runs)));

    quit_if_failed(layout->whole, builder);
    build_run(layout, builder,
              ir_convert(builder, layout->border_runs <= INT32_MAX ? IR_I32 : IR_I64, number));
    build_end_when(builder, when);
    if (counter)
        build_end_repeat(builder, counter);
}
