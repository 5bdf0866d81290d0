/* On a CPU each group is one work-item, which sweeps vectors over a block of cells. */
#include <math.h>

#include "translate/schedule/build.h"
#include "translate/schedule/choose/choose.h"
#include "translate/schedule/choose/traits.h"
#include "translate/schedule/strategies.h"

enum {
    BLOCKS_PER_UNIT = 8,     /* so that no core waits long for the last */
    PANEL_BYTES = 256 << 10, /* half of a second-level cache */
    ANY_RUNS_SCRATCH_BYTES = 16 << 20,
    MAX_TRANSPOSED_LANES = 8,
    TRANSPOSED_BLOCK_CELLS = 512, /* a side; both arrays' lines and pages then stay at hand */
    LIGHT_COST = 40,              /* operations a cell, below which memory sets the pace */
    HEAVY_COST = 100,             /* and above which arithmetic does */
    PAGE_BYTES = 4096,
    SMALL_BODY = 60, /* operations, few enough to be worth repeating */
    FEW_ACCESSES = 4,
    PANEL_UNROLL = 4,
    LONG_ROW_BYTES = 8 << 10,
    STREAM_LINES = 132, /* no power of two, so that streams fall in different sets of the cache */
    LEAST_STREAM_TILES = 32
};

/* Operations. Waking another core takes about as long as these do in vectors. */
static const double least_block_cost = 4e5;

static int64_t real_size(const summary *summary)
{
    return (int64_t)element_size(ir_storage_type(summary->translation->real));
}

static int lanes_for(const summary *summary, int64_t extent)
{
    bool is_short = summary->short_loads > summary->float_size;
    int64_t bytes = is_short ? (int64_t)sizeof(int16_t) : real_size(summary);
    return power_of_two_within(least(least(summary->device->vector_bytes / bytes, MAX_LANES), extent));
}

static tiling vectors(int copies, int lanes)
{
    return (tiling){.items = 1, .copies = copies, .run = copies, .lanes = lanes};
}

static int64_t tiles_along(const summary *summary, const schedule *schedule, int axis)
{
    return divide_up(summary->extent[axis], tile_length(schedule->axes[axis]));
}

/* The length of `tiles` cut into equal blocks of at most `most`. */
static int64_t even_block(int64_t tiles, int64_t most)
{
    return divide_up(tiles, divide_up(tiles, greatest(most, 1)));
}

/* Whole rows where there are enough of them, since memory is fastest in long runs. */
static void share_out_rows(const summary *summary, schedule *schedule)
{
    double tile_cost = summary->cost, tiles = 1;
    const int order[] = {schedule->first, schedule->second, third_axis(schedule)};

    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        tile_cost *= tile_length(schedule->axes[axis]);
        tiles *= (double)tiles_along(summary, schedule, axis);
    }
    int blocks_per_unit = summary->branches_along ? 8 * BLOCKS_PER_UNIT : BLOCKS_PER_UNIT;
    double wanted =
        fmax(tiles / (blocks_per_unit * summary->device->compute_units), least_block_cost / tile_cost);
    for (size_t i = 0; i < AXIS_COUNT; i++) {
        /* One to spare, for a row whose tiles start early to align their stores. */
        int64_t along = tiles_along(summary, schedule, order[i]) + (i == 0);
        schedule->block[order[i]] = even_block(along, (int64_t)fmin(ceil(wanted), 0x1p62));
        wanted /= (double)along;
    }
}

static bool outgrows_cache(const summary *summary)
{
    return summary->bytes_touched > target_cache_bytes(summary->device);
}

/* The bytes from one row of the output to the next, or 0 if there is none. */
static int64_t output_pitch(const schedule *schedule, int64_t *cell_bytes)
{
    const summary *summary = schedule->summary;

    for (size_t i = 0; i < summary->accesses.count; i++) {
        const memory_access *access = &summary->accesses.items[i];
        int64_t size = (int64_t)element_size(access->op->buffer->element);
        if (access->op->code == IR_STORE) {
            *cell_bytes = access->stride[schedule->first] * size;
            return access->stride[schedule->second] * size;
        }
    }
    return 0;
}

/* Such a kernel took four times as long with non-temporal stores, on an AMD EPYC. */
static bool writes_many_from_stencil(const schedule *schedule)
{
    const translation *translation = schedule->summary->translation;
    int stored = 0;

    for (size_t i = 0; i < translation->request->output_count; i++)
        stored += translation->outputs[i].reduce == REDUCE_NONE;
    return stored > 1 && shares_along(schedule->summary, schedule->second);
}

/* What a fused group writes, the next one soon reads. */
static bool is_read_back_from_cache(const summary *summary, int64_t cell_bytes)
{
    return summary->translation->is_fused &&
           summary->cells * (double)cell_bytes <= (double)target_cache_bytes(summary->device);
}

/* Non-temporal stores are slow on a cache line that they only partly fill, so rows must be long, or end where
 * a line does. */
static bool may_bypass_cache(const schedule *schedule)
{
    const summary *summary = schedule->summary;
    int64_t cell_bytes = 0, pitch = output_pitch(schedule, &cell_bytes),
            row_bytes = summary->extent[schedule->first] * cell_bytes;
    bool is_whole_lines = row_bytes == pitch && row_bytes % CACHE_LINE_BYTES == 0;
    bool is_long = row_bytes >= LONG_ROW_BYTES &&
                   schedule->axes[schedule->second].copies < schedule->axes[schedule->first].lanes;

    return !writes_many_from_stencil(schedule) && !is_read_back_from_cache(summary, cell_bytes) &&
           outgrows_cache(summary) && !summary->has_aliases && !summary->main &&
           schedule->axes[schedule->first].lanes > 1 && summary->cost <= HEAVY_COST && cell_bytes > 0 &&
           (is_whole_lines || is_long);
}

static void offer_with_rows(schedule_list *list, schedule candidate)
{
    share_out_rows(candidate.summary, &candidate);
    schedule_offer(list, candidate);
    candidate.bypasses_cache = may_bypass_cache(&candidate);
    if (candidate.bypasses_cache)
        schedule_offer(list, candidate);
}

/* One core draws more from memory through several streams at once than through one. */
static void offer_streams(schedule_list *list, const summary *summary, int streams)
{
    schedule tiles = schedule_start(summary);
    int lanes = lanes_for(summary, MAX_LANES),
        run = (int)greatest(CACHE_LINE_BYTES / real_size(summary) / lanes, 1);

    tiles.axes[tiles.first] =
        (tiling){.items = STREAM_LINES, .copies = streams * run, .run = run, .lanes = lanes};
    tiles.has_serial_items = true;
    if (summary->extent[tiles.first] >= (int64_t)LEAST_STREAM_TILES * tile_length(tiles.axes[tiles.first]))
        offer_with_rows(list, tiles);
}

/* A tile of `copies` vectors by `rows`. A short axis before the first is covered whole. */
static schedule register_tile(const summary *summary, int copies, int rows, int most_lanes)
{
    schedule tiles = schedule_start(summary);
    int lanes = lanes_for(summary, least(summary->extent[tiles.first], most_lanes));

    /* `copies` counts registers, of which a vector of small integers takes several once it is widened. */
    copies /= (int)divide_up(lanes * real_size(summary),
                             greatest(summary->device->vector_bytes, real_size(summary)));
    tiles.axes[tiles.first] =
        vectors((int)greatest(least(copies, summary->extent[tiles.first] / lanes), 1), lanes);
    tiles.axes[tiles.second] = vectors((int)least(rows, summary->extent[tiles.second]), 1);
    if (tiles.first != AXIS_X && summary->extent[AXIS_X] <= LONGEST_COVERED_AXIS)
        tiles.axes[AXIS_X] = vectors((int)summary->extent[AXIS_X], 1);
    /* A stencil, a search or a histogram reads one stream, with too much between loads for the processor to
     * overlap. */
    tiles.prefetches =
        outgrows_cache(summary) && (shares_along(summary, tiles.second) || summary->main ||
                                    summary->has_searches || request_has_bins(summary->translation->request));
    return tiles;
}

/* A tile stores one cache line of each row. */
static void offer_transposed_tiles(schedule_list *list, const summary *summary, int squares)
{
    schedule tiles = schedule_start(summary);
    int lanes = lanes_for(summary, MAX_TRANSPOSED_LANES), line = CACHE_LINE_BYTES / (int)real_size(summary);

    tiles.axes[tiles.first] = vectors(line / lanes, lanes);
    tiles.axes[tiles.second] = vectors(squares * lanes, 1);
    tiles.bypasses_cache = may_bypass_cache(&tiles);
    tiles.block[tiles.first] = TRANSPOSED_BLOCK_CELLS / line;
    tiles.block[tiles.second] = TRANSPOSED_BLOCK_CELLS / tile_length(tiles.axes[tiles.second]);
    schedule_offer(list, tiles);
}

/* Bins are filled a cell at a time, so lanes help only if finding the bin takes some work. */
static void offer_scalar_cells(schedule_list *list, const summary *summary, int copies)
{
    schedule scalar = schedule_start(summary);

    scalar.axes[scalar.first] = vectors(copies, 1);
    scalar.prefetches = copies > 1 && outgrows_cache(summary);
    offer_with_rows(list, scalar);
}

void offer_cpu_tiles(schedule_list *list, const summary *summary)
{
    static const struct {
        int copies, rows;
    } shapes[] = {{2, 1}, {4, 1}, {1, 1}, {3, 1}, {8, 1}, {2, 2}, {4, 2}, {1, 2}, {2, 4}, {1, 4}, {1, 8}};
    schedule start = schedule_start(summary);
    bool wants_rows = start.second != AXIS_X && shares_along(summary, start.second);
    bool is_light = summary->cost <= LIGHT_COST && !summary->has_searches;

    if (is_light && !summary->main && outgrows_cache(summary) && summary->accesses.count <= FEW_ACCESSES &&
        !summary->has_checks) {
        offer_streams(list, summary, 2);
        offer_streams(list, summary, 4);
    }
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        bool suits = shapes[i].copies == 8 ? summary->main || (is_light && summary->has_reductions)
                                           : shapes[i].copies != 3 || summary->main;
        if (!suits || (shapes[i].rows > 1 && !wants_rows))
            continue;
        offer_with_rows(list, register_tile(summary, shapes[i].copies, shapes[i].rows, MAX_LANES));
        /* Interleaved bytes are picked out fastest for half as many lanes. */
        if (summary->short_loads && shapes[i].rows <= 2)
            offer_with_rows(list, register_tile(summary, shapes[i].copies, shapes[i].rows, MAX_LANES / 2));
    }
    if (has_transposed_loads(summary, start.first, start.second)) {
        offer_transposed_tiles(list, summary, 1);
        offer_transposed_tiles(list, summary, 2);
    }
    offer_scalar_cells(list, summary, 1);
    if (summary->has_reductions && !summary->has_checks && request_has_bins(summary->translation->request))
        offer_scalar_cells(list, summary, MAX_LANES);
}

/* Every block packs its own panels, so rows are split only when columns alone cannot fill the cores. */
static void offer_panels(schedule_list *list, schedule panels)
{
    const summary *summary = panels.summary;
    int first = panels.first, second = panels.second;

    place_in_panels(&panels);
    int64_t columns = tiles_along(summary, &panels, first),
            planes = (int64_t)summary->cells / summary->extent[first] / summary->extent[second];
    int64_t wanted = divide_up((int64_t)BLOCKS_PER_UNIT * summary->device->compute_units, planes);
    panels.block[first] = even_block(
        columns, least(PANEL_BYTES / greatest(panel_bytes(&panels), 1), greatest(columns / wanted, 2)));
    int64_t row_blocks = divide_up(wanted, 2 * divide_up(columns, panels.block[first]));
    panels.block[second] = divide_up(tiles_along(summary, &panels, second), row_blocks);
    if (schedule_places(&panels, LOAD_PANEL) &&
        panel_scratch_bytes(&panels) <= greatest(summary->bytes_touched, ANY_RUNS_SCRATCH_BYTES))
        schedule_offer(list, panels);
}

/* The same register tile, with its loads in panels and without. */
static void offer_product(schedule_list *list, const summary *summary, int copies, int rows)
{
    for (int has_panels = 1; has_panels >= 0 && rows > 0; has_panels--) {
        schedule product = register_tile(summary, copies, rows, MAX_LANES);

        if (!unroll_subjects(&product, summary->size <= SMALL_BODY       ? PANEL_UNROLL
                                       : summary->size / 4 <= SMALL_BODY ? 2
                                                                         : 1))
            return;
        if (!has_panels)
            offer_with_rows(list, product);
        else if (shares_loads(summary, product.first, product.second))
            offer_panels(list, product);
    }
}

/* Each lane has a row of its own, and a square of rows and iterations is transposed in registers. */
static void offer_transposed_loop(schedule_list *list, const summary *summary, int copies)
{
    schedule squares = register_tile(summary, copies, 1, MAX_TRANSPOSED_LANES);
    int lanes = squares.axes[squares.first].lanes;

    if (lanes > 1 && unroll_subjects(&squares, lanes))
        offer_with_rows(list, squares);
}

static void offer_split_loop(schedule_list *list, const summary *summary, int copies, int rows, int columns)
{
    schedule split = schedule_start(summary);
    int64_t trips = (int64_t)fmin(summary->main->trips, INT32_MAX);
    int lanes = lanes_for(summary, trips);

    split.axes[split.first] = vectors((int)least(rows, summary->extent[split.first]), 1);
    split.axes[split.second] = vectors((int)least(columns, summary->extent[split.second]), 1);
    if (lanes > 1 &&
        split_subjects(&split, vectors(power_of_two_within(least(copies, trips / lanes / 2)), lanes)))
        offer_with_rows(list, split);
}

void offer_cpu_loops(schedule_list *list, const summary *summary)
{
    schedule start = schedule_start(summary);
    int registers = target_register_count(summary->device), lanes = lanes_for(summary, MAX_LANES);

    if (!summary->main)
        return;
    if (start.second != AXIS_X && shares_along(summary, start.second)) {
        int accumulators = (int)greatest((registers - 4) / carried_count(summary), 2);
        offer_product(list, summary, 2, accumulators / 2);
        offer_product(list, summary, 3, accumulators / 3);
        offer_product(list, summary, 2, accumulators / 2 - 1);
        offer_product(list, summary, 1, (int)least(accumulators, 8));
    } else if (!summary->main->is_fixed || summary->main->guard) {
        offer_product(list, summary, 4, 1);
        offer_product(list, summary, 2, 1);
    }
    if (reads_along_loop(summary, start.first)) {
        offer_transposed_loop(list, summary, 1);
        offer_transposed_loop(list, summary, 2);
    }
    if (summary->main->combiner &&
        (reads_along_loop(summary, start.first) || summary->extent[start.first] / 2 < lanes)) {
        offer_split_loop(list, summary, 2, 4, 1);
        offer_split_loop(list, summary, 4, 1, 1);
        offer_split_loop(list, summary, 2, 2, 1);
        offer_split_loop(list, summary, 1, 1, 1);
        if (shares_along(summary, start.second))
            offer_split_loop(list, summary, 1, 4, 3);
    }
}
