/* Lays the rings out, and chooses the tiles by an estimate of their time. */
#include "translate/fusion/stream/rings.h"

#include "translate/fusion/split.h"
#include "translate/schedule/build.h"
#include "translate/target/costs.h"
enum {
    LINE_ELEMENTS = 16,
    ALIASING_ELEMENTS = 256, /* rows so far apart would fall in the same sets of a cache */
    GROUPS_PER_CORE = 2,
    MOST_RING_BYTES = 4 << 20,
    SHORTEST_ROW = 64,
    MOST_ROWS_REREAD = 5,
    GPU_GROUPS_PER_UNIT = 64,
    CELLS_PER_ITEM = 16,
    LARGEST_GROUP = 512,
    SMALL_TILE = 5,
    TURNS = 3,
    EDGE_VECTOR_GAIN = 5,
    /* Operations in the text, for the loops round each function and for its copies. */
    STEP_TEXT = 350,
    FUNCTION_COPIES = 3
};

static int64_t whole_lines(int64_t elements)
{
    return divide_up(elements, LINE_ELEMENTS) * LINE_ELEMENTS;
}

int64_t ring_margin(const ring_layout *layout)
{
    return whole_lines(layout->tiles.before[AXIS_X]);
}

int64_t ring_pitch(const ring_layout *layout, int buffer)
{
    int64_t pitch =
        ring_margin(layout) + whole_lines(layout->tiles.own[AXIS_X] + layout->tiles.after[AXIS_X]);

    return buffer % 2 ? 1 : pitch % ALIASING_ELEMENTS ? pitch : pitch + LINE_ELEMENTS;
}

int64_t ring_plane(const ring_layout *layout, int buffer)
{
    return ring_pitch(layout, buffer) *
           (layout->stream.along == AXIS_Z ? padded_extent(&layout->tiles, AXIS_Y) : 1);
}

int64_t ring_length(const ring_layout *layout, int buffer)
{
    int64_t planes = layout->shared_planes[buffer] +
                     layout->repeat_planes[buffer] * (layout->most_age + layout->stream.group->repeats);

    return planes ? whole_lines(planes * ring_plane(layout, buffer)) : 0;
}

static double ring_bytes(const ring_layout *layout)
{
    double bytes = 0;

    for (int i = 0; i < RING_BUFFER_COUNT; i++)
        if (layout->shared_planes[i] || layout->repeat_planes[i])
            bytes += (double)ring_length(layout, i) * (double)element_size(ir_storage_type(ring_type(i)));
    return bytes;
}

static bool is_tapped(const stream *stream, int member, int output)
{
    for (int i = 0; i < stream->tap_count; i++)
        if (stream->fields[stream->taps[i].field].member == member &&
            stream->fields[stream->taps[i].field].index == output)
            return true;
    return false;
}

/* A stage that does only the tile's own cells, and only once, can store them itself. */
static int direct_output(const stream *stream, const field *field)
{
    const group *group = stream->group;

    if (group->repeats > 1 || field->member == NO_MEMBER || field->is_row ||
        member_digest(group, field->member)->outputs[field->index].reduce != REDUCE_NONE ||
        is_tapped(stream, field->member, field->index))
        return -1;
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (stream->before[axis].base[field->stage] || stream->after[axis].base[field->stage])
            return -1;
    int output = 0;
    while (!is_stored_field(stream, output, field))
        output++;
    return output;
}

/* A field that is used up in the row where it is made needs no copy for each repeat. */
static void place_rings(ring_layout *layout)
{
    const stream *stream = &layout->stream;

    layout->most_age = 0;
    for (int i = 0; i < RING_BUFFER_COUNT; i++)
        layout->shared_planes[i] = layout->repeat_planes[i] = 0;
    for (int i = 0; i < stream->field_count; i++) {
        const field *field = &stream->fields[i];
        ring *ring = &layout->rings[i];

        ring->buffer = 2 * (int)ir_register_type(field->element) + field->is_row;
        ring->output = direct_output(stream, field);
        ring->depth = ring->output < 0 ? field_history(stream, i) + 1 : 0;
        ring->copies = field->member == NO_MEMBER || ring->depth == 1 ? field->most_age + 1 : 0;
        int64_t *planes = ring->copies ? layout->shared_planes : layout->repeat_planes;
        ring->first = planes[ring->buffer];
        planes[ring->buffer] += ring->depth * greatest(ring->copies, 1);
        layout->most_age = (int)greatest(layout->most_age, field->most_age);
    }
}

/* Cells that the average repeat computes on an axis, for each of the grid's. */
static double redundancy(const ring_layout *layout, int axis)
{
    const stream_tiles *tiles = &layout->tiles;
    double seams =
        (double)tiles->count[axis] - !(layout->stream.is_periodic[axis] || is_cut(&layout->stream, axis));

    return 1 +
           seams * (double)(tiles->before[axis] + tiles->after[axis]) / 2 / (double)layout->stream.size[axis];
}

static int count_steps(const stream *stream)
{
    int steps = stream->group->output_count;

    for (int i = 0; i < stream->group->array_count; i++)
        steps += stream->is_loaded[i];
    return steps;
}

/* What all the repeats do for one cell. */
typedef struct cell_work {
    double operations, bytes;
    double rows;      /* that are begun */
    double edge_size; /* of the general functions */
    double edge_operations;
    double serial; /* operations of the stages that have a cell for each row */
} cell_work;

static cell_work find_cell_work(const ring_layout *layout)
{
    const stream *stream = &layout->stream;
    double repeats = stream->group->repeats;
    cell_work work = {.rows = count_steps(stream) + repeats * stream->stage_count};

    for (int i = 0; i < stream->stage_count; i++) {
        const stream_stage *stage = &stream->stages[i];

        work.operations += repeats * stage->operations / (stage->is_row ? (double)stream->size[AXIS_X] : 1);
        work.edge_operations +=
            repeats * stage->size * stage->edge_share /
            (stream->grid.rank == AXIS_COUNT && stage->edge_share > FEW_EDGE_CELLS ? EDGE_VECTOR_GAIN : 1);
        work.serial += repeats * stage->is_row;
        work.edge_size += repeats * (stage->size - stage->text_operations);
    }
    for (int i = 0; i < stream->field_count; i++)
        if (!stream->fields[i].is_row)
            work.bytes += repeats *
                          (double)element_size(ir_storage_type(ring_type(layout->rings[i].buffer))) *
                          (double)(1 + least(layout->rings[i].depth, MOST_ROWS_REREAD));
    return work;
}

static double seconds_on_cpu(const ring_layout *layout, const device_figures *device, cell_work work,
                             double memory)
{
    const target_costs *costs = target_costs_of(device);
    const stream_tiles *tiles = &layout->tiles;
    double bytes = ring_bytes(layout), cells = stream_cells(&layout->stream),
           units = target_unit_count(device);
    double held = fmin(costs->second_cache_bytes * costs->ring_share / bytes, 1);
    double moving = work.bytes * (held / costs->ring_rate + (1 - held) / costs->third_cache_rate);
    double rows = (double)tiles->count[AXIS_X] / (double)layout->stream.size[AXIS_X];
    double cycles =
        (work.rows + work.serial) * rows * costs->row_cycles + work.edge_operations * costs->border_cycles;

    /* A periodic row is begun for each turn, and its short runs past the edges go a cell at a time. */
    if (layout->stream.is_periodic[AXIS_X])
        cycles =
            TURNS * cycles + work.edge_size * costs->border_cycles *
                                 (double)least(tiles->before[AXIS_X] + tiles->after[AXIS_X], LINE_ELEMENTS) /
                                 (double)layout->stream.size[AXIS_X];
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        cells *= redundancy(layout, axis);
        memory *= redundancy(layout, axis);
    }
    double busy = overlapped_seconds(operation_seconds(device, cells * work.operations),
                                     cells * moving / units / costs->hertz);
    double rounds = (double)tile_count(tiles) / units;
    /* The steps of a row take turns, so memory is idle while the stages compute. */
    return (busy + memory + cells * cycles / units / costs->hertz) * ceil(rounds) / rounds;
}

/* Every step ends at a barrier, and few groups fit a unit. */
static double seconds_on_gpu(const ring_layout *layout, const device_figures *device, cell_work work,
                             double memory)
{
    const target_costs *costs = target_costs_of(device);
    const stream *stream = &layout->stream;
    double cells = stream_cells(stream), units = target_unit_count(device);
    const gpu_unit *unit = target_unit(device);
    double held = fmin(floor(unit->local_bytes / ring_bytes(layout)),
                       (double)unit->most_warps * unit->warp_size / layout->group_size);

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        cells *= redundancy(layout, axis);
    double rows = cells / (double)stream->size[AXIS_X];
    double waiting = rows * ((work.rows + 2 * work.serial) * costs->row_cycles + costs->far_latency) /
                     fmin(held * units, (double)tile_count(&layout->tiles));
    double busy = operation_seconds(device, cells * (2 * work.operations + work.edge_size / 2)) +
                  cells * work.bytes / costs->ring_rate / units / costs->hertz;
    return overlapped_seconds(overlapped_seconds(busy, memory), waiting / costs->hertz);
}

typedef struct tile_chooser {
    ring_layout *layout;
    const device_figures *device;
    cell_work work;
    double memory_seconds, most_bytes;
    stream_tiles best;
} tile_chooser;

static void try_tiles(tile_chooser *chooser)
{
    ring_layout *layout = chooser->layout;
    double seconds = (chooser->device->kind == DEVICE_GPU ? seconds_on_gpu : seconds_on_cpu)(
        layout, chooser->device, chooser->work, chooser->memory_seconds);

    if (seconds < layout->seconds) {
        layout->seconds = seconds;
        chooser->best = layout->tiles;
    }
}

/* Cuts the axis that tiles walk, so that every unit has the same number. */
static void try_cross_section(tile_chooser *chooser)
{
    stream_tiles *tiles = &chooser->layout->tiles;
    const stream *stream = &chooser->layout->stream;
    int64_t extent = stream->size[stream->along], units = target_unit_count(chooser->device);

    cut_axis(tiles, stream, stream->along, extent);
    if (ring_bytes(chooser->layout) > chooser->most_bytes)
        return;
    int64_t across = tile_count(tiles);
    for (int64_t each = chooser->device->kind == DEVICE_GPU ? GPU_GROUPS_PER_UNIT : GROUPS_PER_CORE; each > 0;
         each /= 2) {
        cut_axis(tiles, stream, stream->along, divide_up(extent, divide_up(each * units, across)));
        try_tiles(chooser);
    }
}

static int64_t more_parts(int64_t parts)
{
    return parts + greatest(parts / 2, 1);
}

static void choose_tiles(tile_chooser *chooser, bool keeps_rows)
{
    stream_tiles *tiles = &chooser->layout->tiles;
    const stream *stream = &chooser->layout->stream;
    int64_t width = stream->size[AXIS_X], height = stream->along == AXIS_Z ? stream->size[AXIS_Y] : 1;

    for (int64_t columns = 1; columns == 1 || (!keeps_rows && width / columns >= SHORTEST_ROW);
         columns = more_parts(columns)) {
        cut_axis(tiles, stream, AXIS_X, whole_lines(divide_up(width, columns)));
        for (int64_t rows = 1; rows <= height; rows = more_parts(rows)) {
            if (stream->along == AXIS_Z)
                cut_axis(tiles, stream, AXIS_Y, divide_up(height, rows));
            try_cross_section(chooser);
        }
    }
}

static void choose_small_tiles(tile_chooser *chooser)
{
    const stream *stream = &chooser->layout->stream;

    for (int axis = stream->needs_whole_rows; axis < stream->grid.rank; axis++)
        cut_axis(&chooser->layout->tiles, stream, axis, axis == AXIS_X ? 3 * LINE_ELEMENTS : SMALL_TILE);
    if (ring_bytes(chooser->layout) <= chooser->most_bytes)
        try_tiles(chooser);
}

static int choose_group_size(const stream *stream, const device_figures *device)
{
    int64_t wanted = greatest(stream->size[AXIS_X] * 3 / 2 / CELLS_PER_ITEM, target_warp_size(device));

    return device->kind == DEVICE_GPU
               ? power_of_two_within(least(least(wanted, LARGEST_GROUP), device->max_group_size))
               : 1;
}

/* A CPU's groups take tiles in turn, and a driver deals groups to cores in runs, so all should have as many.
 */
static int64_t count_groups(int64_t tiles, const device_figures *device)
{
    int64_t most = (int64_t)GROUPS_PER_CORE * target_unit_count(device);

    return device->kind == DEVICE_GPU || tiles <= most ? tiles
           : tiles % most                              ? target_unit_count(device)
                                                       : most;
}

const char *lay_out_rings(const group *group, const cell_box *part, const device_figures *device,
                          ring_layout *layout)
{
    const char *obstacle =
        find_stream(group, part, (stream_rules){.interleaves = device->kind == DEVICE_CPU}, &layout->stream);
    bool is_gpu = device->kind == DEVICE_GPU;

    if (obstacle)
        return obstacle;
    place_rings(layout);
    layout->tiles = whole_tile(&layout->stream);
    layout->seconds = INFINITY;
    layout->group_size = choose_group_size(&layout->stream, device);
    /* Folding a row's total across a group takes local memory too. */
    tile_chooser chooser = {layout,
                            device,
                            find_cell_work(layout),
                            memory_seconds(group, device, stream_share(&layout->stream)),
                            is_gpu ? (double)device->local_bytes - find_cell_work(layout).serial /
                                                                       group->repeats * layout->group_size *
                                                                       sizeof(double)
                                   : MOST_RING_BYTES,
                            layout->tiles};
    if (group->has_small_tiles)
        choose_small_tiles(&chooser);
    else
        choose_tiles(&chooser, layout->stream.needs_whole_rows || is_gpu);
    layout->tiles = chooser.best;
    bool has_plain_rows = layout->tiles.count[AXIS_X] == 1 && !is_cut(&layout->stream, AXIS_X) &&
                          padded_extent(&layout->tiles, AXIS_X) == layout->tiles.own[AXIS_X];
    layout->run = is_gpu && has_plain_rows
                      ? common_alignment(gpu_vector_lanes(ELEMENT_F32), layout->stream.common_width)
                      : 1;
    layout->group_count = count_groups(tile_count(&layout->tiles), device);
    return isinf(layout->seconds) ? "the rows that the stages pass on would not fit on the chip" : NULL;
}

static const char *judge_rings(const group *group, const device_figures *device, bool *may_overwrite)
{
    stream stream;
    const char *obstacle =
        device->kind == DEVICE_C_LOOP
            ? "the C loop has no tiles"
            : find_stream(group, NULL,
                          (stream_rules){.loads_all = true, .interleaves = device->kind == DEVICE_CPU},
                          &stream);

    for (int i = 0; i < group->array_count && !obstacle; i++)
        may_overwrite[i] =
            stream.is_loaded[i] && grid_of_layout(array_layout_in(group, i)).grid.rank == stream.grid.rank;
    return obstacle;
}

static const char *estimate_rings(const group *group, const device_figures *device, group_estimate *estimate)
{
    ring_layout layout;
    cell_box block = tiled_block(group);
    const char *obstacle = lay_out_rings(group, &block, device, &layout);

    if (obstacle)
        return obstacle;
    const stream *stream = &layout.stream;
    double text = STEP_TEXT * (count_steps(stream) + stream->stage_count);
    int64_t saved = saved_halo_bytes(stream, &layout.tiles);

    for (int i = 0; i < stream->stage_count; i++)
        text += stream->stages[i].size + FUNCTION_COPIES * stream->stages[i].text_operations;
    *estimate = (group_estimate){
        layout.seconds + launch_seconds(group, device) + copying_seconds(device, saved),
        program_build_seconds(device, text),
        saved + (device->kind == DEVICE_GPU ? 0 : layout.group_count * (int64_t)ring_bytes(&layout))};
    return NULL;
}

const form_ops rings_form = {judge_rings, estimate_rings};
