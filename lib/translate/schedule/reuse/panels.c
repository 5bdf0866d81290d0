/* On a CPU, copies what loops read for a tile into a panel laid out in reading order, so that the
 * many tiles that share it find it dense and in the cache. A panel holds every iteration, so the loop keeps
 * its order and may carry anything. */
#include "translate/schedule/build.h"
#include "translate/schedule/strategies.h"

enum { LOCAL_PANEL_BYTES = 256 << 10, LOCAL_STRIP_BYTES = 128 << 10 };

typedef struct panel {
    const memory_access *access;
    int axis;
    ir_buffer *buffer;
    ir_op *group_start; /* of this group's part of the buffer */
} panel;

typedef struct panel_set {
    LIST(panel) panels;
    ir_op *selected; /* the tile, along the first axis, being computed */
} panel_set;

/* Along the second axis, values are broadcast, so one that is contiguous over the iterations is read in
 * place. A panel has room for one copy along the third. */
void place_in_panels(schedule *schedule)
{
    const summary *summary = schedule->summary;

    for (size_t i = 0; i < summary->accesses.count; i++) {
        const memory_access *access = &summary->accesses.items[i];
        int third = third_axis(schedule);

        if (schedule_treatment(schedule, access->loop) != LOOP_UNROLLED ||
            (schedule->axes[third].copies > 1 && (access->varies >> third & 1)))
            continue;
        if (is_shared_load(summary, access, schedule->first, schedule->second) ||
            (is_shared_load(summary, access, schedule->second, schedule->first) &&
             !access_is_contiguous(access, DIMENSION_LOOP)))
            schedule->loads[i] = LOAD_PANEL;
    }
}

static int axis_of(const schedule *schedule, const memory_access *access)
{
    return access->varies >> schedule->first & 1 ? schedule->first : schedule->second;
}

static int64_t iterations_of(const schedule *schedule, const memory_access *access)
{
    return subject_of(schedule->summary, access->loop)->most_trips;
}

static int64_t packed_size(const memory_access *access)
{
    return (int64_t)element_size(ir_storage_type(access->op->type));
}

/* Each panel of an axis has room for as many elements as the longest. */
static int64_t bytes_per_element(const schedule *schedule, int axis, int64_t *longest)
{
    int64_t bytes = 0;

    *longest = 0;
    for (size_t i = 0; i < schedule->summary->accesses.count; i++) {
        const memory_access *access = &schedule->summary->accesses.items[i];
        if (schedule->loads[i] == LOAD_PANEL && axis_of(schedule, access) == axis) {
            bytes += packed_size(access);
            *longest = greatest(*longest, iterations_of(schedule, access));
        }
    }
    return bytes;
}

static int64_t bytes_per_tile(const schedule *schedule, int axis)
{
    int64_t longest, bytes = bytes_per_element(schedule, axis, &longest);
    return bytes * tile_length(schedule->axes[axis]) * longest;
}

int64_t panel_bytes(const schedule *schedule)
{
    return bytes_per_tile(schedule, schedule->first);
}

int64_t panel_scratch_bytes(const schedule *schedule)
{
    return (panel_bytes(schedule) * schedule->block[schedule->first] +
            bytes_per_tile(schedule, schedule->second)) *
           SCRATCH_GROUPS_PER_UNIT * schedule->summary->device->compute_units;
}

bool panels_are_in_scratch(const schedule *schedule)
{
    return schedule->summary->device->local_bytes < LOCAL_PANEL_BYTES + LOCAL_STRIP_BYTES ||
           panel_bytes(schedule) * schedule->block[schedule->first] > LOCAL_PANEL_BYTES ||
           bytes_per_tile(schedule, schedule->second) > LOCAL_STRIP_BYTES;
}

static ir_op *panel_offset(const widener *widener, const panel *panel, ir_op *tile)
{
    ir_builder *builder = widener->builder;
    const dimension *iterations = &widener->lattice.dimensions[DIMENSION_LOOP];
    int width = tile_length(widener->schedule->axes[panel->axis]);
    ir_op *start = panel->group_start;

    if (panel->axis == widener->schedule->first) {
        ir_op *length =
            ir_size(builder, IR_I64, "panel_length", iterations_of(widener->schedule, panel->access) * width);
        start =
            build_add(builder, start, ir_binary(builder, IR_MUL, ir_convert(builder, IR_I64, tile), length));
    }
    return build_scaled(builder, ir_convert(builder, IR_I64, iterations->origin), width, start);
}

static int64_t place_in_panel(const widener *widener, const panel *panel, position at)
{
    const dimension *cuts = widener->lattice.dimensions;
    int64_t width = tile_length(widener->schedule->axes[panel->axis]);

    return dimension_offset(&cuts[DIMENSION_LOOP], at.copy[DIMENSION_LOOP]) * width +
           dimension_offset(&cuts[panel->axis], at.copy[panel->axis]);
}

wide load_from_panel(widener *widener, const memory_access *access)
{
    const lattice *lattice = &widener->lattice;
    const panel *found = widener->panels->panels.items;

    while (found->access != access)
        found++;
    ir_op *offset = panel_offset(widener, found, widener->panels->selected);
    wide values = wide_create(lattice, lattice_along(lattice, access->op->varies));
    for (size_t i = 0; i < values.count; i++) {
        int64_t place = place_in_panel(widener, found, lattice_position(lattice, values.along, i));
        values.copies[i] =
            build_load(widener->builder, found->buffer, build_with(widener->builder, IR_ADD, offset, place),
                       lattice_lanes(lattice, values.along), IR_ACCESS_ALIGNED);
    }
    return values;
}

static panel create_panel(const widener *widener, const memory_access *access, int64_t group_count)
{
    ir_builder *builder = widener->builder;
    const schedule *schedule = widener->schedule;
    int axis = axis_of(schedule, access);
    bool is_first = axis == schedule->first;
    panel made = {access, axis, NULL, ir_int(builder, IR_I64, 0)};

    if (!panels_are_in_scratch(schedule)) {
        int64_t longest, bytes = greatest(bytes_per_element(schedule, axis, &longest), 1);
        int64_t length = (is_first ? LOCAL_PANEL_BYTES : LOCAL_STRIP_BYTES) / bytes;
        made.buffer = build_array(builder, IR_SPACE_SHARED, "panel", access->op->type, length);
        return made;
    }
    int64_t length = iterations_of(schedule, access) * tile_length(schedule->axes[axis]) *
                     (is_first ? schedule->block[axis] : 1);
    made.buffer = translation_add_scratch(widener->summary->translation, "panel", access->op->type,
                                          length * group_count);
    made.buffer->is_aliased = true;
    made.group_start = ir_binary(builder, IR_MUL, ir_leaf(builder, IR_GROUP_ID, IR_I64, 0),
                                 ir_size(builder, IR_I64, is_first ? "group_panels" : "group_strip", length));
    return made;
}

void panels_prepare(widener *widener, int64_t group_count)
{
    const summary *summary = widener->summary;
    panel_set *set = widener->panels = ARENA_NEW(widener->builder->arena, panel_set);

    for (size_t i = 0; i < summary->accesses.count; i++)
        if (widener->schedule->loads[i] == LOAD_PANEL)
            LIST_PUSH(widener->builder->arena, set->panels,
                      create_panel(widener, &summary->accesses.items[i], group_count));
}

void panels_select(widener *widener, ir_op *tile)
{
    widener->panels->selected = tile;
}

/* A source that runs along the iterations is packed a square at a time, the last square moved back to fit. */
static void pack_panel(widener *widener, const panel *panel, ir_op *tile_count, tile_placer *place_tile,
                       void *context)
{
    ir_builder *builder = widener->builder;
    lattice *lattice = &widener->lattice;
    const ir_op *loop = panel->access->loop;
    int64_t length = iterations_of(widener->schedule, panel->access);
    int lanes = widener->schedule->axes[panel->axis].lanes;
    int depth = access_is_contiguous(panel->access, DIMENSION_LOOP) && length >= lanes ? lanes : 1;
    ir_op *trips = ir_size(builder, IR_I64, "packed_iterations", length);

    ir_op *round =
        build_repeat(builder, "packed", build_step_count(builder, ir_int(builder, IR_I64, 0), trips, depth));
    dimension iterations = single_dimension(build_with(builder, IR_MUL, round, depth));
    if (depth > 1)
        iterations.origin =
            ir_binary(builder, IR_MIN, iterations.origin, build_with(builder, IR_SUB, trips, depth));
    iterations.copies = iterations.run = depth;
    lattice->dimensions[DIMENSION_LOOP] = iterations;
    lattice->loop = loop;

    ir_op *tile = tile_count ? build_repeat(builder, "panel", tile_count) : NULL;
    if (tile)
        place_tile(context, tile);
    wide values = widen_load(widener, panel->access);
    ir_op *offset = panel_offset(widener, panel, tile);
    for (size_t i = 0; i < values.count; i++) {
        int64_t place = place_in_panel(widener, panel, lattice_position(lattice, values.along, i));
        build_store(builder, panel->buffer, build_with(builder, IR_ADD, offset, place), values.copies[i],
                    IR_ACCESS_ALIGNED);
    }
    if (tile)
        build_end_repeat(builder, tile);
    build_end_repeat(builder, round);
    lattice->dimensions[DIMENSION_LOOP] = single_dimension(NULL);
    lattice->loop = NULL;
}

void panels_pack(widener *widener, int axis, ir_op *tile_count, tile_placer *place_tile, void *context)
{
    const panel_set *set = widener->panels;

    for (size_t i = 0; i < set->panels.count; i++)
        if (set->panels.items[i].axis == axis)
            pack_panel(widener, &set->panels.items[i], tile_count, place_tile, context);
}
