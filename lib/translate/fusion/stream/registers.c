/* Chooses the shape of a tile in registers, by an estimate of its time. */
#include "translate/fusion/stream/registers.h"

#include "translate/fusion/split.h"
#include "translate/fusion/stream/border.h"
#include "translate/schedule/build.h"
#include "translate/target/costs.h"

enum {
    REGISTER_MARGIN = 15, /* short of the most that a work-item may have, since the count is rough */
    SPARE_REGISTERS = 28,
    ROOMY_REGISTERS = 72,
    LONGEST_TEXT = 24000, /* operations */
    LONGEST_UNROLLED = 2400,
    ACCESS_OPERATIONS = 6, /* for a vector that is loaded or stored */
    MAIL_OPERATIONS = 3,
    RELAY_WORDS = 3, /* for a cell, if outputs are of two types */
    SMALL_TILE = 7
};

/* The work-items of lines and planes are counted in warps. */
static const register_shape line_shapes[] = {
    {{1, 1}, {16, 1}}, {{1, 1}, {8, 1}}, {{1, 1}, {4, 1}}, {{4, 1}, {4, 1}}};
static const register_shape plane_shapes[] = {{{1, 1}, {8, 1}}, {{1, 1}, {4, 1}}, {{1, 1}, {2, 1}},
                                              {{1, 1}, {1, 1}}, {{2, 1}, {4, 1}}, {{4, 1}, {2, 1}},
                                              {{4, 1}, {1, 1}}};
static const register_shape solid_shapes[] = {{{16, 16}, {4, 2}}, {{16, 16}, {4, 1}}, {{16, 8}, {4, 4}},
                                              {{32, 8}, {2, 4}},  {{32, 8}, {2, 2}},  {{32, 16}, {2, 1}},
                                              {{32, 16}, {1, 1}}};
static const register_shape small_shapes[][2] = {{{{8, 1}, {4, 1}}, {{32, 1}, {2, 1}}},
                                                 {{{8, 4}, {2, 2}}, {{8, 16}, {4, 1}}}};

static int words_of(const field *field)
{
    return element_size(ir_storage_type(ir_register_type(field->element))) > 4 ? 2 : 1;
}

static stream_rules rules_for(const device_figures *device, const register_shape *shape)
{
    int warp = target_warp_size(device);
    bool shifts = target_has_warp_exchange(device) && shape->items[AXIS_X] <= warp &&
                  shape->items[AXIS_X] * shape->items[AXIS_Y] % warp == 0;

    return (stream_rules){.loads_all = true, .delays = {!shifts, true}};
}

/* What a work-item does for each row. */
typedef struct row_work {
    double operations, carried, loaded, mailed;
    double edge_text;
} row_work;

/* Values that a tap takes from other work-items, along one axis. */
static double exchanged(const register_layout *layout, const tap *tap, int axis)
{
    offsets range = tap->axes[axis];
    int copies = layout->shape.copies[axis];

    if (axis == layout->stream.along)
        return 0;
    return (double)least(greatest(-range.low, 0) + greatest(range.high, 0), copies) *
           layout->shape.copies[1 - axis];
}

static row_work find_row_work(const register_layout *layout)
{
    const stream *stream = &layout->stream;
    double repeats = stream->group->repeats,
           cells = layout->shape.copies[AXIS_X] * layout->shape.copies[AXIS_Y];
    row_work work = {0};

    for (int i = 0; i < stream->stage_count; i++) {
        work.operations += repeats * cells * stream->stages[i].operations;
        work.edge_text += repeats * cells * (stream->stages[i].size + stream->stages[i].text_operations) / 2;
    }
    for (int i = 0; i < stream->tap_count; i++) {
        const tap *tap = &stream->taps[i];
        double words = words_of(&stream->fields[tap->field]), along_x = exchanged(layout, tap, AXIS_X);
        double mailed = exchanged(layout, tap, AXIS_Y) + (layout->shifts_in_warp ? 0 : along_x);

        work.operations += repeats * words * (along_x + MAIL_OPERATIONS * mailed - cells);
        work.mailed += repeats * words * mailed;
    }
    for (int i = 0; i < stream->field_count; i++) {
        const field *field = &stream->fields[i];
        bool is_array = field->member == NO_MEMBER;

        work.carried += (is_array ? 1 : repeats) * (double)field_history(stream, i) * cells * words_of(field);
        work.loaded += (is_array ? 1 : field->most_age) * cells * words_of(field);
    }
    work.operations = fmax(work.operations, cells * repeats);
    return work;
}

static bool cut_cross_section(register_layout *layout)
{
    const stream *stream = &layout->stream;
    stream_tiles *tiles = &layout->tiles;
    int run = (int)least(layout->shape.copies[AXIS_X], gpu_vector_lanes(ELEMENT_F32));

    *tiles = whole_tile(stream);
    tiles->before[AXIS_X] = divide_up(tiles->before[AXIS_X], run) * run;
    tiles->after[AXIS_X] = divide_up(tiles->after[AXIS_X], run) * run;
    for (int axis = 0; axis < stream->along; axis++) {
        int64_t own = (int64_t)layout->shape.items[axis] * layout->shape.copies[axis] - tiles->before[axis] -
                      tiles->after[axis];

        if (own <= 0)
            return false;
        cut_axis(tiles, stream, axis, own);
    }
    return true;
}

/* Short tiles waste their first rows, and long ones leave units idle at the end. Gives the rows that a place
 * for a group does in all. */
static double cut_rows(register_layout *layout, double places)
{
    const stream *stream = &layout->stream;
    stream_tiles *tiles = &layout->tiles;
    double extent = (double)stream->size[stream->along], across = (double)tile_count(tiles);
    double wasted = (double)(tiles->before[stream->along] + tiles->after[stream->along] + layout->prefetch);
    double rows = fmax(sqrt(2 * extent * across * (wasted + 2) / places), 1);
    int64_t count = stream->group->has_small_tiles ? divide_up((int64_t)extent, SMALL_TILE)
                                                   : (int64_t)ceil(extent / rows);

    cut_axis(tiles, stream, stream->along, divide_up((int64_t)extent, count));
    double waves = (double)tile_count(tiles) / places;
    return ((double)tiles->own[stream->along] + wasted) * fmax(waves + 0.5, 1);
}

/* Columns that are no one vector each need their own addresses and edge tests, which take more registers and
 * more of the cache's time. Fitted to 51 shapes of seven programs on an H200. */
static double ragged_slowdown(const register_layout *layout, double registers)
{
    double accesses = (double)layout->shape.copies[AXIS_X] / (double)layout->stream.common_width;

    return layout->stream.common_width >= gpu_vector_lanes(ELEMENT_F32) || layout->stream.grid.rank == 1
               ? 1
               : pow(fmax(registers / ROOMY_REGISTERS, 1), 0.45) * pow(fmax(accesses, 1), 0.25);
}

static double estimate_shape(register_layout *layout, const device_figures *device, double memory)
{
    const target_costs *costs = target_costs_of(device);
    const stream *stream = &layout->stream;
    const register_shape *shape = &layout->shape;
    double items = shape->items[AXIS_X] * shape->items[AXIS_Y],
           cells = shape->copies[AXIS_X] * shape->copies[AXIS_Y];
    row_work work = find_row_work(layout);
    double registers = target_unit(device)->tile_register_scale *
                       (work.carried + (1 + layout->prefetch) * work.loaded + 2 * cells + SPARE_REGISTERS);
    double local_bytes =
        (work.mailed + (stream->grid.rank == 1 ? RELAY_WORDS * cells : 0)) * items * sizeof(float);

    layout->unroll = stream->grid.rank == 1 ? 1 : (int)fmax(fmin(LONGEST_UNROLLED / work.operations, 4), 1);
    layout->text_operations = work.edge_text + layout->unroll * work.operations;
    if (registers > target_unit(device)->item_registers - REGISTER_MARGIN ||
        registers > target_registers_allowed(device, items) || items > device->max_group_size ||
        local_bytes > (double)device->local_bytes || layout->text_operations > LONGEST_TEXT ||
        !cut_cross_section(layout))
        return INFINITY;
    double held = floor(target_groups_held(device, items, registers, local_bytes));
    double places = held * target_unit_count(device), rows = cut_rows(layout, places);
    double operations = work.operations + work.carried / layout->unroll / 2 +
                        ACCESS_OPERATIONS * 2 * work.loaded / fmin(shape->copies[AXIS_X], 4);
    double busy = operation_seconds(device, operations * items * places);
    double waiting =
        (costs->far_latency / (1 + layout->prefetch) + operations * costs->lone_warp_cycles) / costs->hertz;

    for (int axis = 0; axis < stream->grid.rank; axis++)
        memory *= sqrt(sqrt((double)padded_extent(&layout->tiles, axis) / (double)layout->tiles.own[axis]));
    return overlapped_seconds(rows * overlapped_seconds(busy, waiting) * ragged_slowdown(layout, registers),
                              memory * (shape->copies[AXIS_X] > 1 ? 1 : 1.1));
}

static const register_shape *list_shapes(const group *group, int rank, size_t *count)
{
#define SHAPES(list) (*count = sizeof(list) / sizeof *(list), (list))
    if (group->has_small_tiles)
        return SHAPES(small_shapes[rank == AXIS_COUNT]);
    return rank == 1 ? SHAPES(line_shapes) : rank == 2 ? SHAPES(plane_shapes) : SHAPES(solid_shapes);
#undef SHAPES
}

static const char *find_register_stream(const group *group, const device_figures *device, stream_rules rules,
                                        stream *stream)
{
    const char *obstacle =
        device->kind == DEVICE_GPU ? find_stream(group, NULL, rules, stream) : "the device is no GPU";

    if (obstacle)
        return obstacle;
    if (stream->needs_whole_rows || stream->has_computed_taps)
        return "a kernel reads another's output at too many places for registers";
    return stream->has_long_loops ? "a loop's length may depend on the data" : NULL;
}

const char *lay_out_registers(const group *group, const cell_box *part, const device_figures *device,
                              register_layout *layout)
{
    register_layout trial;
    const char *obstacle =
        find_register_stream(group, device, (stream_rules){.loads_all = true}, &trial.stream);

    if (obstacle)
        return obstacle;
    size_t count;
    const register_shape *shapes = list_shapes(group, trial.stream.grid.rank, &count);
    cell_box block = tiled_block(group);

    /* The shape suits a rank's whole block, so that the parts of that have one text. */
    place_stream(&trial.stream, part ? &block : NULL);
    double memory = memory_seconds(group, device, stream_share(&trial.stream));
    bool has_found = false;

    for (size_t i = 0; i < count && !(has_found && group->has_small_tiles); i++) {
        trial.shape = shapes[i];
        if (shapes == line_shapes || shapes == plane_shapes)
            trial.shape.items[AXIS_X] *= target_warp_size(device);
        stream_rules rules = rules_for(device, &trial.shape);

        find_skews(&trial.stream, rules);
        trial.shifts_in_warp = !rules.delays[AXIS_X];
        trial.prefetch = trial.stream.grid.rank > 1;
        trial.seconds = estimate_shape(&trial, device, memory);
        if (trial.seconds < (has_found ? layout->seconds : INFINITY) && !check_overwriting(&trial.stream)) {
            *layout = trial;
            has_found = true;
        }
    }
    if (has_found && part) {
        place_stream(&layout->stream, part);
        layout->seconds =
            estimate_shape(layout, device, memory_seconds(group, device, stream_share(&layout->stream)));
    }
    if (has_found && layout->stream.grid.rank == PLANE_AXES)
        put_border_first(&layout->tiles, &layout->stream);
    return has_found ? NULL : "the rows that the stages pass on would not fit in registers";
}

static const char *judge_registers(const group *group, const device_figures *device, bool *may_overwrite)
{
    stream stream;
    const char *obstacle = find_register_stream(group, device, (stream_rules){.loads_all = true}, &stream);

    for (int i = 0; i < group->array_count && !obstacle; i++)
        may_overwrite[i] = stream.is_loaded[i];
    return obstacle;
}

static const char *estimate_registers(const group *group, const device_figures *device,
                                      group_estimate *estimate)
{
    register_layout layout;
    cell_box block = tiled_block(group);
    const char *obstacle = lay_out_registers(group, &block, device, &layout);

    if (obstacle)
        return obstacle;
    int64_t saved = saved_halo_bytes(&layout.stream, &layout.tiles);
    *estimate =
        (group_estimate){layout.seconds + launch_seconds(group, device) + copying_seconds(device, saved),
                         program_build_seconds(device, layout.text_operations), saved};
    return NULL;
}

const form_ops registers_form = {judge_registers, estimate_registers};
