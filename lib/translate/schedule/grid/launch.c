#include "translate/schedule/grid/launch.h"

#include <math.h>

#include "translate/schedule/build.h"
#include "translate/schedule/reduce/reduce.h"

enum { SMALL_FUNCTION = 200 }; /* operations */

static const int64_t small_extent = INT64_C(1) << 30;

ir_op *axis_size(ir_builder *builder, ir_type type, const char *name, int axis, int64_t value)
{
    return ir_size(builder, type, arena_format(builder->arena, "%s_%c", name, "xyz"[axis]), value);
}

ir_op *only_place(const launch_layout *layout, const summary *summary, ir_builder *builder, int axis)
{
    int64_t place = summary->box.first[axis];
    return place ? axis_size(builder, layout->index, "place", axis, place)
                 : ir_int(builder, layout->index, 0);
}

static void quit_if_failed_in(ir_builder *builder, int64_t launches)
{
    ir_op *when = ir_begin_if(builder, ir_leaf(builder, IR_HAS_FAILED, IR_BOOL, launches));
    when->integer = IR_SELDOM;
    build_effect(builder, IR_QUIT);
    build_end_when(builder, when);
}

void quit_if_failed(const summary *summary, ir_builder *builder)
{
    if (summary->may_quit && summary->has_open_loops)
        quit_if_failed_in(builder, INT32_MAX);
}

/* Border cells at the ends of a row are best done with that row, while it is in the cache. That takes a
 * second copy of the general function, so it is done only for a small one. */
static bool should_rows_take_ends(const launch_layout *layout)
{
    const schedule *schedule = layout->schedule;
    const summary *whole = layout->whole;

    return whole->device->kind != DEVICE_GPU && !schedule_places(schedule, LOAD_PANEL) &&
           schedule->axes[third_axis(schedule)].copies == 1 && schedule->first == AXIS_X &&
           !schedule->has_serial_items && whole->size <= SMALL_FUNCTION && !whole->private_bytes &&
           layout->interior->extent[schedule->second] > 1 &&
           layout->tiled.end[AXIS_X] - layout->tiled.first[AXIS_X] < whole->extent[AXIS_X];
}

launch_layout lay_out_launch(const summary *whole, const schedule *schedule, reducer *reducer)
{
    launch_layout layout = {.schedule = schedule,
                            .whole = whole,
                            .interior = schedule->summary,
                            .reducer = reducer,
                            .index = whole->device->kind == DEVICE_GPU ? IR_I32 : IR_I64,
                            .tiled = {{0}, {0}}};
    int64_t group_limit = reducer ? reducer->group_limit : INT64_MAX;

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (whole->box.end[axis] > small_extent)
            layout.index = IR_I64;
    if (!schedule->is_plain) {
        layout.tiled = schedule_tiled_box(schedule);
        layout.rows_take_ends = should_rows_take_ends(&layout);
        lay_out_tiles(&layout, group_limit);
    }
    lay_out_border(&layout, group_limit);
    return layout;
}

/* Aligned tiles of a 1-D output leave a remainder at some lengths only. Always emit the border for them, so
 * that the program text, which is the cache key, does not depend on the length. */
static bool has_border(const launch_layout *layout)
{
    const schedule *schedule = layout->schedule;
    return layout->border_groups || (schedule->aligns && layout->whole->extent[schedule->second] == 1);
}

static void build_both(const launch_layout *layout, ir_builder *builder, ir_op *group)
{
    ir_op *border_groups = ir_size(builder, IR_I64, "border_groups", layout->border_groups);
    ir_op *construct = ir_begin_if(builder, ir_binary(builder, IR_LT, group, border_groups));

    build_border(layout, builder, group);
    ir_begin_else(builder, construct, NULL, 0);
    build_tiles(layout, builder, ir_binary(builder, IR_SUB, group, border_groups));
    /* After the last barrier in a branch, POCL has every work-item go the way of the first. */
    if (schedule_has_barriers(layout->schedule) && !layout->interior->may_quit)
        build_effect(builder, IR_BARRIER);
    ir_end_if(builder, construct, NULL);
}

ir_function *build_launch(arena *arena, const launch_layout *layout, plan_launch *launch)
{
    ir_builder *builder = ir_builder_create(arena);
    const summary *whole = layout->whole;
    reducer *reducer = layout->reducer;
    ir_op *group = ir_leaf(builder, IR_GROUP_ID, IR_I64, 0);

    launch->group_size = schedule_group_size(layout->schedule);
    launch->group_count = layout->border_groups + layout->tile_groups;
    launch->group_cost = whole->cells * layout->interior->cost / fmax((double)launch->group_count, 1);
    launch->cost_is_guess = whole->cost_is_guess;

    if (reducer)
        reducer_begin(reducer, builder, launch->group_count);
    /* What they left in scratch memory may be wild. All work-items agree, so none misses a barrier. */
    if (layout->fallible_launches)
        quit_if_failed_in(builder, (int64_t)layout->fallible_launches);
    if (layout->schedule->is_plain)
        build_border(layout, builder, group);
    else if (has_border(layout))
        build_both(layout, builder, group);
    else
        build_tiles(layout, builder, group);
    if (reducer && (whole->may_quit || layout->interior->may_quit))
        build_effect(builder, IR_QUIT_TARGET);
    if (reducer)
        reducer_end(reducer, builder);
    ir_remove_dead(builder->function);
    return builder->function;
}
