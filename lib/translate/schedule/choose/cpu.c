/* On a CPU each group is one work-item, which sweeps vectors over a block of cells. */
#include <math.h>

#include "translate/schedule/build.h"
#include "translate/schedule/choose/traits.h"
#include "translate/schedule/reduce/accumulators.h"
#include "translate/schedule/strategies.h"

enum {
    BLOCKS_PER_UNIT = 8,     /* so that no core waits long for the last */
    PANEL_BYTES = 256 << 10, /* half of a second-level cache */
    MAX_TURNED_LANES = 8,
    TURNED_BLOCK_CELLS = 512, /* a side; both arrays' lines and pages then stay at hand */
    LIGHT_COST = 40,          /* operations a cell, below which memory sets the pace */
    HEAVY_COST = 100,         /* and above which arithmetic does */
    PAGE_BYTES = 4096,
    SMALL_BODY = 60, /* operations, few enough to be worth repeating */
    BARE_BIN_COST = 12,
    FEW_STREAMS = 4,
    PANEL_UNROLL = 4,
    LONG_ROW_BYTES = 8 << 10,
    STRAND_LINES = 132, /* no power of two, so that strands fall in different sets of the cache */
    LEAST_STRAND_TILES = 32,
    MOST_CACHE_PER_UNIT = 16 << 20
};

static const double least_block_cost = 2e4;

static int64_t real_size(const survey *survey)
{
    return (int64_t)element_size(ir_storage_type(survey->translation->real));
}

static int lanes_for(const survey *survey, int64_t extent)
{
    /* Bins are filled a cell at a time, and a bin that takes no arithmetic or test is not worth a lane. */
    if (survey->translation->request->bins_function && survey->has_reductions &&
        survey->cost <= BARE_BIN_COST && !survey->branches_along)
        return 1;
    bool is_short = survey->short_loads > survey->float_size;
    int64_t bytes = is_short ? (int64_t)sizeof(int16_t) : real_size(survey);
    return power_of_two_within(least(least(survey->device->vector_bytes / bytes, MAX_LANES), extent));
}

/* Machines with the widest vectors also have twice the registers. */
static int register_count(const survey *survey)
{
    return survey->device->vector_bytes >= 64 ? 32 : 16;
}

static tiling vectors(int copies, int lanes)
{
    return (tiling){.items = 1, .copies = copies, .run = copies, .lanes = lanes};
}

static int64_t tiles_along(const survey *survey, const schedule *schedule, int axis)
{
    return divide_up(survey->extent[axis], tile_length(schedule->axes[axis]));
}

/* The length of `tiles` cut into equal blocks of at most `most`. */
static int64_t even_block(int64_t tiles, int64_t most)
{
    return divide_up(tiles, divide_up(tiles, greatest(most, 1)));
}

/* Whole rows where there are enough of them, since memory is fastest in long runs. */
static void share_out_rows(const survey *survey, schedule *schedule)
{
    double tile_cost = survey->cost, tiles = 1;
    int third = AXIS_X + AXIS_Y + AXIS_Z - schedule->first - schedule->second;
    const int order[] = {schedule->first, schedule->second, third};

    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        tile_cost *= tile_length(schedule->axes[axis]);
        tiles *= (double)tiles_along(survey, schedule, axis);
    }
    int blocks_per_unit = survey->branches_along ? 8 * BLOCKS_PER_UNIT : BLOCKS_PER_UNIT;
    double wanted =
        fmax(tiles / (blocks_per_unit * survey->device->compute_units), least_block_cost / tile_cost);
    for (size_t i = 0; i < AXIS_COUNT; i++) {
        /* One to spare, for a row whose tiles start early to align their stores. */
        int64_t along = tiles_along(survey, schedule, order[i]) + (i == 0);
        schedule->block[order[i]] = even_block(along, (int64_t)fmin(ceil(wanted), 0x1p62));
        wanted /= (double)along;
    }
}

static bool outgrows_cache(const survey *survey)
{
    /* A virtual machine reports the whole socket's cache, of which its cores get a part. */
    int64_t cache =
        least(survey->device->cache_bytes, (int64_t)MOST_CACHE_PER_UNIT * survey->device->compute_units);
    return survey->bytes_touched > cache;
}

/* A line that is partly streamed is slower than one that is not, so rows must be long or end on lines. */
static bool should_stream(const survey *survey, const schedule *schedule)
{
    const translate_request *request = survey->translation->request;
    int64_t row_bytes = survey->extent[schedule->first] * real_size(survey);
    bool is_whole_lines = survey->extent[schedule->first] == request->extent[schedule->first] &&
                          row_bytes % CACHE_LINE_BYTES == 0;
    bool is_long = row_bytes >= LONG_ROW_BYTES &&
                   schedule->axes[schedule->second].copies < schedule->axes[schedule->first].lanes;

    return outgrows_cache(survey) && !survey->has_aliases && !survey->main_loop &&
           survey->cost <= HEAVY_COST && (is_whole_lines || is_long);
}

/* One core draws more from memory through several streams at once than through one. */
static void offer_strands(schedule_list *list, const survey *survey, int strands)
{
    schedule tiles = schedule_start(SCHEDULE_TILES, survey,
                                    "memory sets the pace, so several stretches of a row are read at once");
    int lanes = lanes_for(survey, MAX_LANES),
        run = (int)greatest(CACHE_LINE_BYTES / real_size(survey) / lanes, 1);

    tiles.axes[tiles.first] =
        (tiling){.items = STRAND_LINES, .copies = strands * run, .run = run, .lanes = lanes};
    tiles.takes_turns = true;
    tiles.streams = should_stream(survey, &tiles);
    share_out_rows(survey, &tiles);
    if (survey->extent[tiles.first] >= (int64_t)LEAST_STRAND_TILES * tile_length(tiles.axes[tiles.first]))
        schedule_offer(list, survey, tiles);
}

static void offer_tiles(schedule_list *list, const survey *survey, int copies, int rows, const char *reason)
{
    schedule tiles = schedule_start(SCHEDULE_TILES, survey, reason);
    int lanes = lanes_for(survey, survey->extent[tiles.first]);

    /* `copies` counts registers, of which a vector of small integers takes several once it is widened. */
    copies /=
        (int)divide_up(lanes * real_size(survey), greatest(survey->device->vector_bytes, real_size(survey)));
    tiles.axes[tiles.first] =
        vectors(power_of_two_within(least(copies, survey->extent[tiles.first] / lanes)), lanes);
    tiles.axes[tiles.second] = vectors((int)least(rows, survey->extent[tiles.second]), 1);
    /* A stencil or a histogram reads one stream, with too much between loads for the processor to overlap. */
    tiles.prefetches =
        outgrows_cache(survey) && rows == 1 &&
        (overlap_along(survey, tiles.second) > SOME_OVERLAP || survey->translation->request->bins_function);
    tiles.streams = should_stream(survey, &tiles);
    share_out_rows(survey, &tiles);
    schedule_offer(list, survey, tiles);
}

/* A tile stores one cache line of each row. */
static void offer_turned_tiles(schedule_list *list, const survey *survey, int squares)
{
    schedule tiles = schedule_start(
        SCHEDULE_TILES, survey,
        "a load runs along another axis than the stores, so squares are transposed in registers");
    int lanes = lanes_for(survey, MAX_TURNED_LANES), line = CACHE_LINE_BYTES / (int)real_size(survey);

    tiles.axes[tiles.first] = vectors(line / lanes, lanes);
    tiles.axes[tiles.second] = vectors(squares * lanes, 1);
    tiles.streams = should_stream(survey, &tiles);
    tiles.block[tiles.first] = TURNED_BLOCK_CELLS / line;
    tiles.block[tiles.second] = TURNED_BLOCK_CELLS / tile_length(tiles.axes[tiles.second]);
    schedule_offer(list, survey, tiles);
}

/* Every block packs its own panels, so rows are split only when columns alone cannot fill the cores. */
static void offer_panels(schedule_list *list, const survey *survey, int copies, int rows)
{
    schedule panels = schedule_start(
        SCHEDULE_PANELS, survey, "the main loop's loads each ignore an axis, so a tile of cells shares them");
    int first = panels.first, second = panels.second;

    panels.axes[first] = vectors(copies, lanes_for(survey, survey->extent[first]));
    panels.axes[second] = vectors(rows, 1);
    panels.unroll = survey->size <= SMALL_BODY ? PANEL_UNROLL : 2;

    int64_t columns = tiles_along(survey, &panels, first),
            planes = (int64_t)survey->cells / survey->extent[first] / survey->extent[second];
    int64_t wanted = divide_up((int64_t)BLOCKS_PER_UNIT * survey->device->compute_units, planes);
    panels.block[first] =
        even_block(columns, least(PANEL_BYTES / panel_bytes(survey, &panels), greatest(columns / wanted, 2)));
    int64_t row_blocks = divide_up(wanted, 2 * divide_up(columns, panels.block[first]));
    panels.block[second] = divide_up(tiles_along(survey, &panels, second), row_blocks);
    schedule_offer(list, survey, panels);
}

/* A step that is one multiply-add needs no register beyond its operands. */
static void offer_products(schedule_list *list, const survey *survey)
{
    const ir_op *loop = survey->main_loop;
    const ir_op *step = loop->result_count ? loop->bodies[0]->yields[0] : loop;
    bool is_bare = step->code == IR_FMA && step->args[0]->code == IR_LOAD && step->args[1]->code == IR_LOAD;
    int accumulators = (int)greatest((register_count(survey) - (is_bare ? 4 : 6)) / carried_count(survey), 2);

    offer_panels(list, survey, 2, accumulators / 2);
    if (accumulators >= 6) {
        offer_panels(list, survey, 3, accumulators / 3);
        offer_panels(list, survey, 2, accumulators / 2 - 1);
    }
    offer_panels(list, survey, 1, (int)least(accumulators, 4));
}

static void offer_spread(schedule_list *list, const survey *survey, int copies, int rows)
{
    schedule spread = schedule_start(
        SCHEDULE_SPREAD, survey, "the main loop reduces, and its passes suit lanes better than the cells do");
    double trips = fmin(ir_control(survey->main_loop)->range.high, INT32_MAX);
    int lanes = lanes_for(survey, (int64_t)trips);

    spread.passes = vectors(power_of_two_within(least(copies, (int64_t)trips / lanes / 4)), lanes);
    spread.axes[spread.first] =
        vectors(survey->main_loop->varies ? 1 : (int)least(rows, survey->extent[spread.first]), 1);
    share_out_rows(survey, &spread);
    schedule_offer(list, survey, spread);
}

static void offer_loop_schedules(schedule_list *list, const survey *survey, int first, int second)
{
    int lanes = lanes_for(survey, MAX_LANES);
    bool is_long =
        survey->main_loop->code == IR_FOR && ir_control(survey->main_loop)->range.high >= 2 * lanes;

    if (shares_loads(survey, first, second) && survey->extent[first] >= lanes)
        offer_products(list, survey);
    if (is_long && find_accumulators(survey, survey->main_loop) &&
        (reads_along_passes(survey, first) || survey->extent[first] < lanes)) {
        int rows = (int)greatest(4 / carried_count(survey), 1);
        offer_spread(list, survey, survey->extent[first] >= rows ? 2 : 4, rows);
        offer_spread(list, survey, 4, 1);
    }
}

/* Several vectors at once hide the latency of a chain of steps; too many spill. */
static void offer_vector_tiles(schedule_list *list, const survey *survey, int first, int second)
{
    double overlap = overlap_along(survey, second);
    bool is_heavy = survey->cost > HEAVY_COST;
    /* Rows read in step confuse the prefetcher if they share a page, and the cache if they share a set. */
    int64_t pitch = survey->translation->request->extent[first] * real_size(survey);
    bool rows_keep_apart = !outgrows_cache(survey) || (pitch > PAGE_BYTES && pitch % (PAGE_BYTES / 2) != 0);

    if (survey->has_checks || survey->private_bytes || gathers_along(survey, first)) {
        offer_tiles(list, survey, 1, 1,
                    "checks, gathers or local arrays leave nothing for more than one vector to gain");
    } else if (survey->main_loop ? survey->loops_along : survey->branches_along) {
        offer_tiles(list, survey, 4, 1, "control varies from cell to cell, so lanes run under masks");
    } else if (overlap > SOME_OVERLAP && (is_heavy || rows_keep_apart)) {
        offer_tiles(list, survey, is_heavy ? 4 : 2, is_heavy ? 2 : 4,
                    "neighbouring rows read the same elements");
        offer_tiles(list, survey, 4, 2, "neighbouring rows read the same elements");
        offer_tiles(list, survey, 2, 4, "neighbouring rows read the same elements");
    } else if (overlap > SOME_OVERLAP) {
        offer_tiles(list, survey, 4, 1, "neighbouring cells read the same elements");
    } else if (survey->main_loop) {
        offer_tiles(list, survey, (int)greatest(8 / carried_count(survey), 1), 1,
                    "cells share the main loop's passes");
    } else if (survey->has_reductions && survey->translation->request->bins_function) {
        offer_tiles(list, survey,
                    lanes_for(survey, MAX_LANES) == 1 ? MAX_LANES
                    : survey->cost <= LIGHT_COST      ? 8
                                                      : 2,
                    1, "bins are found for many cells at once, then filled in turn");
    } else if (survey->cost <= LIGHT_COST) {
        if (outgrows_cache(survey) && survey->accesses.count <= FEW_STREAMS) {
            offer_strands(list, survey, survey->has_reductions ? 4 : 2);
            offer_strands(list, survey, survey->has_reductions ? 2 : 4);
        }
        if (survey->has_reductions)
            offer_tiles(list, survey, 8, 1,
                        "cells are cheap, so many are summed before each careful addition");
    }
    offer_tiles(list, survey, 2, 1, "neighbouring cells run in vector lanes");
    offer_tiles(list, survey, 4, 1, "neighbouring cells run in vector lanes");
    offer_tiles(list, survey, 1, 1, "neighbouring cells run in vector lanes");
    offer_tiles(list, survey, 2, 2, "neighbouring cells run in vector lanes");
}

void choose_for_cpu(schedule_list *list, const survey *survey)
{
    schedule scalar = schedule_start(SCHEDULE_TILES, survey,
                                     "native functions or large local arrays rule out vector lanes");

    if (survey->main_loop)
        offer_loop_schedules(list, survey, scalar.first, scalar.second);
    if (has_turned_loads(survey, scalar.first, scalar.second)) {
        offer_turned_tiles(list, survey, 1);
        offer_turned_tiles(list, survey, 2);
    }
    offer_vector_tiles(list, survey, scalar.first, scalar.second);
    share_out_rows(survey, &scalar);
    if (!list->count)
        schedule_offer(list, survey, scalar);
}
