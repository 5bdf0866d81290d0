/* On a CPU each group is one work-item, which sweeps vectors over a block of cells. */
#include <math.h>

#include "translate/schedule/build.h"
#include "translate/schedule/choose/traits.h"
#include "translate/schedule/reduce/accumulators.h"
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
    BARE_BIN_COST = 12,
    FEW_ACCESSES = 4,
    PANEL_UNROLL = 4,
    LONG_ROW_BYTES = 8 << 10,
    STREAM_LINES = 132, /* no power of two, so that streams fall in different sets of the cache */
    LEAST_STREAM_TILES = 32
};

static const double least_block_cost = 2e4;

static int64_t real_size(const summary *summary)
{
    return (int64_t)element_size(ir_storage_type(summary->translation->real));
}

static int lanes_for(const summary *summary, int64_t extent)
{
    /* Bins are filled a cell at a time, so lanes help only if finding the bin takes some work. */
    if (summary->translation->request->bins_function && summary->has_reductions &&
        summary->cost <= BARE_BIN_COST && !summary->branches_along)
        return 1;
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
    int third = AXIS_X + AXIS_Y + AXIS_Z - schedule->first - schedule->second;
    const int order[] = {schedule->first, schedule->second, third};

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

/* Non-temporal stores are slow on a cache line that they only partly fill, so rows must be long, or end where
 * a line does. */
static bool should_bypass_cache(const summary *summary, const schedule *schedule)
{
    const translate_request *request = summary->translation->request;
    int64_t row_bytes = summary->extent[schedule->first] * real_size(summary);
    bool is_whole_lines = summary->extent[schedule->first] == request->extent[schedule->first] &&
                          row_bytes % CACHE_LINE_BYTES == 0;
    bool is_long = row_bytes >= LONG_ROW_BYTES &&
                   schedule->axes[schedule->second].copies < schedule->axes[schedule->first].lanes;

    return outgrows_cache(summary) && !summary->has_aliases && !summary->main_loop &&
           summary->cost <= HEAVY_COST && (is_whole_lines || is_long);
}

/* One core draws more from memory through several streams at once than through one. */
static void offer_streams(schedule_list *list, const summary *summary, int streams)
{
    schedule tiles = schedule_start(SCHEDULE_TILES, summary,
                                    "memory sets the pace, so several stretches of a row are read at once");
    int lanes = lanes_for(summary, MAX_LANES),
        run = (int)greatest(CACHE_LINE_BYTES / real_size(summary) / lanes, 1);

    tiles.axes[tiles.first] =
        (tiling){.items = STREAM_LINES, .copies = streams * run, .run = run, .lanes = lanes};
    tiles.has_serial_items = true;
    tiles.bypasses_cache = should_bypass_cache(summary, &tiles);
    share_out_rows(summary, &tiles);
    if (summary->extent[tiles.first] >= (int64_t)LEAST_STREAM_TILES * tile_length(tiles.axes[tiles.first]))
        schedule_offer(list, summary, tiles);
}

static void offer_tiles(schedule_list *list, const summary *summary, int copies, int rows, const char *reason)
{
    schedule tiles = schedule_start(SCHEDULE_TILES, summary, reason);
    int lanes = lanes_for(summary, summary->extent[tiles.first]);

    /* `copies` counts registers, of which a vector of small integers takes several once it is widened. */
    copies /= (int)divide_up(lanes * real_size(summary),
                             greatest(summary->device->vector_bytes, real_size(summary)));
    tiles.axes[tiles.first] =
        vectors(power_of_two_within(least(copies, summary->extent[tiles.first] / lanes)), lanes);
    tiles.axes[tiles.second] = vectors((int)least(rows, summary->extent[tiles.second]), 1);
    /* A stencil or a histogram reads one stream, with too much between loads for the processor to overlap. */
    tiles.prefetches =
        outgrows_cache(summary) && rows == 1 &&
        (overlap_along(summary, tiles.second) > SOME_OVERLAP || summary->translation->request->bins_function);
    tiles.bypasses_cache = should_bypass_cache(summary, &tiles);
    share_out_rows(summary, &tiles);
    schedule_offer(list, summary, tiles);
}

/* A tile stores one cache line of each row. */
static void offer_transposed_tiles(schedule_list *list, const summary *summary, int squares)
{
    schedule tiles = schedule_start(
        SCHEDULE_TILES, summary,
        "a load runs along another axis than the stores, so squares are transposed in registers");
    int lanes = lanes_for(summary, MAX_TRANSPOSED_LANES), line = CACHE_LINE_BYTES / (int)real_size(summary);

    tiles.axes[tiles.first] = vectors(line / lanes, lanes);
    tiles.axes[tiles.second] = vectors(squares * lanes, 1);
    tiles.bypasses_cache = should_bypass_cache(summary, &tiles);
    tiles.block[tiles.first] = TRANSPOSED_BLOCK_CELLS / line;
    tiles.block[tiles.second] = TRANSPOSED_BLOCK_CELLS / tile_length(tiles.axes[tiles.second]);
    schedule_offer(list, summary, tiles);
}

/* Every block packs its own panels, so rows are split only when columns alone cannot fill the cores. */
static void offer_panels(schedule_list *list, const summary *summary, int copies, int rows)
{
    schedule panels =
        schedule_start(SCHEDULE_PANELS, summary,
                       "the main loop's loads each ignore an axis, so a tile of cells shares them");
    int first = panels.first, second = panels.second;

    panels.axes[first] = vectors(copies, lanes_for(summary, summary->extent[first]));
    panels.axes[second] = vectors(rows, 1);
    panels.unroll = summary->size <= SMALL_BODY ? PANEL_UNROLL : 2;

    int64_t columns = tiles_along(summary, &panels, first),
            planes = (int64_t)summary->cells / summary->extent[first] / summary->extent[second];
    int64_t wanted = divide_up((int64_t)BLOCKS_PER_UNIT * summary->device->compute_units, planes);
    panels.block[first] = even_block(
        columns, least(PANEL_BYTES / panel_bytes(summary, &panels), greatest(columns / wanted, 2)));
    int64_t row_blocks = divide_up(wanted, 2 * divide_up(columns, panels.block[first]));
    panels.block[second] = divide_up(tiles_along(summary, &panels, second), row_blocks);
    if (panel_scratch_bytes(summary, &panels) <= greatest(summary->bytes_touched, ANY_RUNS_SCRATCH_BYTES))
        schedule_offer(list, summary, panels);
}

/* A step that is one multiply-add needs no register beyond its operands. */
static void offer_products(schedule_list *list, const summary *summary)
{
    const ir_op *loop = summary->main_loop;
    const ir_op *step = loop->result_count ? loop->bodies[0]->yields[0] : loop;
    bool is_bare = step->code == IR_FMA && step->args[0]->code == IR_LOAD && step->args[1]->code == IR_LOAD;
    int accumulators = (int)greatest(
        (target_register_count(summary->device) - (is_bare ? 4 : 6)) / carried_count(summary), 2);

    offer_panels(list, summary, 2, accumulators / 2);
    if (accumulators >= 6) {
        offer_panels(list, summary, 3, accumulators / 3);
        offer_panels(list, summary, 2, accumulators / 2 - 1);
    }
    offer_panels(list, summary, 1, (int)least(accumulators, 4));
}

static void offer_split_loop(schedule_list *list, const summary *summary, int copies, int rows)
{
    schedule split =
        schedule_start(SCHEDULE_SPLIT_LOOP, summary,
                       "the main loop reduces, and its iterations suit lanes better than the cells do");
    double trips = fmin(ir_control(summary->main_loop)->range.high, INT32_MAX);
    int lanes = lanes_for(summary, (int64_t)trips);

    split.iterations = vectors(power_of_two_within(least(copies, (int64_t)trips / lanes / 4)), lanes);
    split.axes[split.first] =
        vectors(summary->main_loop->varies ? 1 : (int)least(rows, summary->extent[split.first]), 1);
    share_out_rows(summary, &split);
    schedule_offer(list, summary, split);
}

static void offer_loop_schedules(schedule_list *list, const summary *summary, int first, int second)
{
    int lanes = lanes_for(summary, MAX_LANES);
    bool is_long =
        summary->main_loop->code == IR_FOR && ir_control(summary->main_loop)->range.high >= 2 * lanes;

    if (shares_loads(summary, first, second) && summary->extent[first] >= lanes)
        offer_products(list, summary);
    if (is_long && find_accumulators(summary, summary->main_loop) &&
        (reads_along_loop(summary, first) || summary->extent[first] < lanes)) {
        int rows = (int)greatest(4 / carried_count(summary), 1);
        offer_split_loop(list, summary, summary->extent[first] >= rows ? 2 : 4, rows);
        offer_split_loop(list, summary, 4, 1);
    }
}

/* Several vectors at once hide the latency of a chain of steps; too many spill. */
static void offer_vector_tiles(schedule_list *list, const summary *summary, int first, int second)
{
    double overlap = overlap_along(summary, second);
    bool is_heavy = summary->cost > HEAVY_COST;
    /* Rows read in step confuse the prefetcher if they share a page, and the cache if they share a set. */
    int64_t pitch = summary->translation->request->extent[first] * real_size(summary);
    bool rows_keep_apart = !outgrows_cache(summary) || (pitch > PAGE_BYTES && pitch % (PAGE_BYTES / 2) != 0);

    if (summary->has_checks || summary->private_bytes || gathers_along(summary, first)) {
        offer_tiles(list, summary, 1, 1,
                    "checks, gathers or local arrays leave nothing for more than one vector to gain");
    } else if (summary->main_loop ? summary->loops_along : summary->branches_along) {
        offer_tiles(list, summary, 4, 1, "control varies from cell to cell, so lanes run under masks");
    } else if (overlap > SOME_OVERLAP && (is_heavy || rows_keep_apart)) {
        offer_tiles(list, summary, is_heavy ? 4 : 2, is_heavy ? 2 : 4,
                    "neighbouring rows read the same elements");
        offer_tiles(list, summary, 4, 2, "neighbouring rows read the same elements");
        offer_tiles(list, summary, 2, 4, "neighbouring rows read the same elements");
    } else if (overlap > SOME_OVERLAP) {
        offer_tiles(list, summary, 4, 1, "neighbouring cells read the same elements");
    } else if (summary->main_loop) {
        offer_tiles(list, summary, (int)greatest(8 / carried_count(summary), 1), 1,
                    "cells share the main loop's iterations");
    } else if (summary->has_reductions && summary->translation->request->bins_function) {
        offer_tiles(list, summary,
                    lanes_for(summary, MAX_LANES) == 1 ? MAX_LANES
                    : summary->cost <= LIGHT_COST      ? 8
                                                       : 2,
                    1, "bins are found for many cells at once, then filled in turn");
    } else if (summary->cost <= LIGHT_COST) {
        if (outgrows_cache(summary) && summary->accesses.count <= FEW_ACCESSES) {
            offer_streams(list, summary, summary->has_reductions ? 4 : 2);
            offer_streams(list, summary, summary->has_reductions ? 2 : 4);
        }
        if (summary->has_reductions)
            offer_tiles(list, summary, 8, 1,
                        "cells are cheap, so many are summed before each careful addition");
    }
    offer_tiles(list, summary, 2, 1, "neighbouring cells run in vector lanes");
    offer_tiles(list, summary, 4, 1, "neighbouring cells run in vector lanes");
    offer_tiles(list, summary, 1, 1, "neighbouring cells run in vector lanes");
    offer_tiles(list, summary, 2, 2, "neighbouring cells run in vector lanes");
}

void choose_for_cpu(schedule_list *list, const summary *summary)
{
    schedule scalar = schedule_start(
        SCHEDULE_TILES, summary,
        "vector lanes are ruled out by native functions, large local arrays or the time to build them");

    if (summary->main_loop)
        offer_loop_schedules(list, summary, scalar.first, scalar.second);
    if (has_transposed_loads(summary, scalar.first, scalar.second)) {
        offer_transposed_tiles(list, summary, 1);
        offer_transposed_tiles(list, summary, 2);
    }
    offer_vector_tiles(list, summary, scalar.first, scalar.second);
    share_out_rows(summary, &scalar);
    schedule_offer(list, summary, scalar);
}
