/* On a GPU the hardware masks and hides latency, so a schedule's work is to move fewer, wider bytes. */
#include <math.h>

#include "translate/schedule/build.h"
#include "translate/schedule/choose/traits.h"
#include "translate/schedule/reduce/accumulators.h"
#include "translate/schedule/strategies.h"

enum {
    GROUP_SIZE = 256,
    ITEMS_PER_UNIT = 512,     /* fewer leave a compute unit waiting */
    HEAVY_STENCIL_COST = 100, /* operations a cell, above which memory no longer sets the pace */
    SMALL_BODY = 100,         /* operations, few enough to be worth repeating */
    LOOP_UNROLL = 8,
    LEAST_CHUNK = 8,
    LONG_LOOP = 512, /* iterations, enough to repay a tile that fills the registers */
    MOST_SLOTS = 4,
    ACCUMULATOR_REGISTERS = 128
};

/* A group's tile as work-items and copies along the first and second axes, and the iterations copied at once.
 */
typedef struct tile_shape {
    int items, copies, rows, row_copies, chunk;
} tile_shape;

/* Fastest first, as measured on an H100. */
static const tile_shape local_tile_shapes[] = {
    {16, 8, 8, 8, 16}, {16, 8, 16, 8, 16}, {16, 4, 16, 4, 16}, {8, 4, 8, 4, 16}, {8, 2, 8, 2, 8}};
static const tile_shape tf32_shapes[] = {{8, 16, 16, 8, 16}, {4, 16, 16, 8, 16}, {8, 8, 16, 4, 16}};
static const tile_shape fp64_shapes[] = {
    {8, 16, 32, 4, 8}, {16, 8, 16, 8, 8}, {8, 8, 16, 8, 8}, {8, 8, 16, 4, 8}, {8, 4, 16, 2, 8}};

static int run_for(const summary *summary)
{
    return gpu_vector_lanes(ir_storage_type(summary->translation->real));
}

/* Whether every row of every array that runs along `axis` starts on a whole vector. */
static bool rows_are_aligned(const summary *summary, int axis, int run)
{
    for (size_t i = 0; i < summary->accesses.count; i++) {
        const memory_access *access = &summary->accesses.items[i];
        const ir_buffer *buffer = access->op->buffer;

        if (!(access->varies >> axis & 1) || (access->sized >> axis & 1))
            continue;
        if (buffer->alignment / (int)element_size(buffer->element) < gpu_vector_lanes(buffer->element))
            return false;
        for (size_t j = 0; j < access->offset.count; j++) {
            const affine_term *term = &access->offset.terms[j];
            if (term->atom && term->sizes[0] && affine_coefficient(term) % run)
                return false;
        }
    }
    return true;
}

static bool has_channels(const summary *summary, int axis)
{
    for (size_t i = 0; i < summary->accesses.count; i++) {
        const memory_access *access = &summary->accesses.items[i];
        if (!(access->sized >> axis & 1) && access->stride[axis] > 1 &&
            access->stride[axis] * (int64_t)element_size(access->op->buffer->element) >
                (int64_t)sizeof(float))
            return true;
    }
    return false;
}

static double groups_of(const summary *summary, const schedule *schedule)
{
    double groups = 1;

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        groups *= (double)divide_up(summary->extent[axis], tile_length(schedule->axes[axis]));
    return groups;
}

/* A schedule that leaves compute units idle goes to `sparse`, to be offered after the others. */
typedef struct chooser {
    const summary *summary;
    schedule_list *list;
    schedule_list sparse;
} chooser;

static void offer(chooser *chooser, schedule candidate, double groups_per_unit)
{
    const summary *summary = chooser->summary;
    bool fills = groups_of(summary, &candidate) >= groups_per_unit * summary->device->compute_units;

    schedule_offer(fills ? chooser->list : &chooser->sparse, summary, candidate);
}

/* What the schedule may take, since a reduction's totals live there too. */
static int64_t local_room(const summary *summary)
{
    return summary->has_reductions ? summary->device->local_bytes / 2 : summary->device->local_bytes;
}

static void offer_local_tiles(chooser *chooser, schedule_kind kind, tile_shape shape)
{
    const summary *summary = chooser->summary;
    bool is_matrix = kind == SCHEDULE_MATRIX;
    schedule tiles = schedule_start(
        kind, summary,
        is_matrix
            ? "the main loop sums products of a value that ignores one axis and one that ignores the other"
            : "the main loop's loads each ignore an axis, so a group of cells shares them");
    int run = run_for(summary), least_chunk = is_matrix ? matrix_depth(summary) : LEAST_CHUNK;
    int64_t trips = fixed_trips(summary->main_loop);

    if (shape.copies * shape.row_copies * carried_count(summary) * gpu_vector_lanes(ELEMENT_F32) / run >
        ACCUMULATOR_REGISTERS)
        return;
    tiles.axes[tiles.first] = (tiling){shape.items, shape.copies, (int)least(run, shape.copies), 1};
    tiles.axes[tiles.second] = (tiling){shape.rows, shape.row_copies, (int)least(run, shape.row_copies), 1};
    if (is_matrix)
        set_matrix_runs(summary, &tiles);
    tiles.chunk = shape.chunk;
    tiles.slots = 2;
    while (tiles.chunk >= least_chunk &&
           (local_tile_bytes(summary, &tiles) > local_room(summary) || tiles.chunk > trips))
        tiles.chunk /= 2;
    if (tiles.chunk < least_chunk)
        return;
    if (is_matrix)
        tiles.slots = (int)least(local_room(summary) / (local_tile_bytes(summary, &tiles) / 2), MOST_SLOTS);

    offer(chooser, tiles, 0.9);
}

static void offer_products(chooser *chooser, int first, int second)
{
    const summary *summary = chooser->summary;
    const ir_op *loop = summary->main_loop;

    if (summary->device->matrix_units != MATRIX_UNITS_NONE && is_matrix_product(summary, first, second)) {
        if (loop->results[0]->type == IR_F64)
            for (size_t i = 0; i < sizeof fp64_shapes / sizeof *fp64_shapes; i++)
                offer_local_tiles(chooser, SCHEDULE_MATRIX, fp64_shapes[i]);
        else if (summary->translation->request->math == MATH_FAST)
            for (size_t i = 0; i < sizeof tf32_shapes / sizeof *tf32_shapes; i++)
                offer_local_tiles(chooser, SCHEDULE_MATRIX, tf32_shapes[i]);
    }
    if (fixed_trips(loop) >= LONG_LOOP && summary->extent[first] % run_for(summary) == 0 &&
        run_for(summary) == 4)
        offer_local_tiles(chooser, SCHEDULE_LOCAL_TILES, (tile_shape){16, 8, 8, 16, 8});
    for (size_t i = 0; i < sizeof local_tile_shapes / sizeof *local_tile_shapes; i++)
        offer_local_tiles(chooser, SCHEDULE_LOCAL_TILES, local_tile_shapes[i]);
}

static void offer_split_loop(chooser *chooser, int items, int rounds, int rows)
{
    const summary *summary = chooser->summary;
    schedule split = schedule_start(
        SCHEDULE_SPLIT_LOOP, summary,
        "the main loop reduces, and its iterations suit neighbouring work-items better than the cells do");
    int64_t trips = (int64_t)fmin(ir_control(summary->main_loop)->range.high, INT32_MAX);
    int run = rows_are_aligned(summary, DIMENSION_LOOP, run_for(summary)) ? run_for(summary) : 1;
    int copies = power_of_two_within(least((int64_t)rounds * run_for(summary), trips / WARP_SIZE));

    split.iterations = (tiling){power_of_two_within(least(items, greatest(trips / copies / 2, 4))), copies,
                                (int)least(run, copies), 1};
    split.axes[split.first].items =
        power_of_two_within(least(items / split.iterations.items, summary->extent[split.first]));
    if (!summary->main_loop->varies)
        split.axes[split.first].copies = split.axes[split.first].run = rows;
    offer(chooser, split, rows > 1 ? 8 : 0);
}

static void offer_transposed(chooser *chooser, int side)
{
    const summary *summary = chooser->summary;
    schedule transposed =
        schedule_start(SCHEDULE_TRANSPOSED, summary, "a load runs along another axis than the stores");
    int run = rows_are_aligned(summary, transposed.first, run_for(summary)) ? run_for(summary) : 1;
    int items = (int)least(side / run, WARP_SIZE), rows = (int)least(GROUP_SIZE / items, side);

    transposed.axes[transposed.first] = (tiling){items, side / items, run, 1};
    transposed.axes[transposed.second] = (tiling){rows, side / rows, 1, 1};
    transposed.aligns = run > 1;
    transposed.slots = 1;
    if (local_tile_bytes(summary, &transposed) <= local_room(summary))
        offer(chooser, transposed, 2);
}

/* Copies along the first axis are neighbours if whole vectors can move them, and else a group's width apart.
 */
static void offer_tiles(chooser *chooser, tile_shape shape, const char *reason)
{
    const summary *summary = chooser->summary;
    schedule tiles = schedule_start(SCHEDULE_TILES, summary, reason);
    int64_t width = summary->extent[tiles.first], height = summary->extent[tiles.second];
    int group =
        power_of_two_within(least((int64_t)shape.items * shape.rows, summary->device->max_group_size));
    int run = (int)least(shape.copies, run_for(summary));

    tiles.aligns = run > 1 && !summary->main_loop && !has_channels(summary, tiles.first) &&
                   rows_are_aligned(summary, tiles.first, run);
    int items =
        height > 1
            ? power_of_two_within(least(least(shape.items, group), 2 * divide_up(width, shape.copies) - 1))
            : group;
    tiles.axes[tiles.first] = (tiling){items, shape.copies, tiles.aligns ? run : 1, 1};
    tiles.axes[tiles.second] = (tiling){group / items, shape.row_copies, shape.row_copies, 1};
    if (height > 1 && height < tile_length(tiles.axes[tiles.second])) {
        tiles.axes[tiles.second].items = power_of_two_within(height / shape.row_copies);
        tiles.axes[tiles.first].items = group / tiles.axes[tiles.second].items;
    }
    if (summary->main_loop && summary->size <= SMALL_BODY && !summary->loops_along)
        tiles.unroll = LOOP_UNROLL;
    offer(chooser, tiles, shape.copies * shape.row_copies > 1 ? (double)ITEMS_PER_UNIT / group : 0);
}

static void offer_dense_tiles(chooser *chooser, int second)
{
    const summary *summary = chooser->summary;
    int run = run_for(summary);
    double overlap = overlap_along(summary, second);

    if (overlap > MUCH_OVERLAP && summary->cost > HEAVY_STENCIL_COST) {
        offer_tiles(chooser, (tile_shape){32, run, 4, 8, 0}, "neighbouring rows read the same elements");
        offer_tiles(chooser, (tile_shape){32, run, 4, 4, 0}, "neighbouring rows read the same elements");
    }
    if (overlap > SOME_OVERLAP) {
        offer_tiles(chooser, (tile_shape){64, run, 4, 2, 0}, "neighbouring rows read the same elements");
        offer_tiles(chooser, (tile_shape){32, run, 4, 4, 0}, "neighbouring rows read the same elements");
    }
    offer_tiles(chooser, (tile_shape){32, run, 4, 1, 0}, "each work-item moves several cells at once");
    offer_tiles(chooser, (tile_shape){64, run, 4, 1, 0}, "each work-item moves several cells at once");
    offer_tiles(chooser, (tile_shape){64, 2 * run, 4, 1, 0}, "each work-item moves several cells at once");
    offer_tiles(chooser, (tile_shape){64, 2, 4, 1, 0}, "each work-item moves several cells at once");
}

static void offer_loop_schedules(chooser *chooser, int first, int second)
{
    const summary *summary = chooser->summary;
    const ir_op *loop = summary->main_loop;
    bool is_long = loop->code == IR_FOR && ir_control(loop)->range.high >= WARP_SIZE;
    bool has_few_cells = summary->cells < (double)WARP_SIZE * summary->device->compute_units;

    if (shares_loads(summary, first, second) && shares_loads(summary, second, first))
        offer_products(chooser, first, second);
    if (is_long && find_accumulators(summary, loop) && (reads_along_loop(summary, first) || has_few_cells)) {
        offer_split_loop(chooser, GROUP_SIZE, 2, 1);
        offer_split_loop(chooser, GROUP_SIZE, 2, 2);
        offer_split_loop(chooser, GROUP_SIZE / 2, 4, 1);
    }
}

void choose_for_gpu(schedule_list *list, const summary *summary)
{
    chooser chooser = {summary, list, {0}};
    schedule start = schedule_start(SCHEDULE_TILES, summary, NULL);
    bool is_irregular = summary->loops_along || summary->has_checks || summary->private_bytes ||
                        gathers_along(summary, start.first);

    if (summary->main_loop)
        offer_loop_schedules(&chooser, start.first, start.second);
    if (has_transposed_loads(summary, start.first, start.second)) {
        offer_transposed(&chooser, 64);
        offer_transposed(&chooser, 32);
    }
    /* The smallest tile that shares loads still beats any that does not. */
    for (size_t i = chooser.sparse.count; i-- > 0;)
        schedule_offer(list, summary, chooser.sparse.items[i]);

    if (!is_irregular)
        offer_dense_tiles(&chooser, start.second);
    if (summary->loops_along)
        offer_tiles(&chooser, (tile_shape){8, 1, 16, 1, 0},
                    "control varies from cell to cell, and cells in a square patch vary least");
    offer_tiles(&chooser, (tile_shape){64, 1, 4, 1, 0},
                "cells are few or irregular, so each gets a work-item");
    offer_tiles(&chooser, (tile_shape){32, 1, 2, 1, 0},
                "cells are few or irregular, so each gets a work-item");
    for (size_t i = 0; i < chooser.sparse.count; i++)
        schedule_offer(list, summary, chooser.sparse.items[i]);
}
