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
    LONG_LOOP = 512, /* passes, enough to repay a tile that fills the registers */
    MOST_SLOTS = 4,
    ACCUMULATOR_REGISTERS = 128
};

/* A group's tile as work-items and copies along the first and second axes, and the passes staged at once. */
typedef struct tile_shape {
    int items, copies, rows, row_copies, chunk;
} tile_shape;

/* Fastest first, as measured on an H100. */
static const tile_shape staged_shapes[] = {
    {16, 8, 8, 8, 16}, {16, 8, 16, 8, 16}, {16, 4, 16, 4, 16}, {8, 4, 8, 4, 16}, {8, 2, 8, 2, 8}};
static const tile_shape tf32_shapes[] = {{8, 16, 16, 8, 16}, {4, 16, 16, 8, 16}, {8, 8, 16, 4, 16}};
static const tile_shape fp64_shapes[] = {
    {8, 16, 32, 4, 8}, {16, 8, 16, 8, 8}, {8, 8, 16, 8, 8}, {8, 8, 16, 4, 8}, {8, 4, 16, 2, 8}};

static int run_for(const survey *survey)
{
    return gpu_vector_lanes(ir_storage_type(survey->translation->real));
}

/* Whether every row of every array that runs along `axis` starts on a whole vector. */
static bool rows_are_aligned(const survey *survey, int axis, int run)
{
    for (size_t i = 0; i < survey->accesses.count; i++) {
        const memory_access *access = &survey->accesses.items[i];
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

static bool has_channels(const survey *survey, int axis)
{
    for (size_t i = 0; i < survey->accesses.count; i++) {
        const memory_access *access = &survey->accesses.items[i];
        if (!(access->sized >> axis & 1) && access->stride[axis] > 1 &&
            access->stride[axis] * (int64_t)element_size(access->op->buffer->element) >
                (int64_t)sizeof(float))
            return true;
    }
    return false;
}

static double groups_of(const survey *survey, const schedule *schedule)
{
    double groups = 1;

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        groups *= (double)divide_up(survey->extent[axis], tile_length(schedule->axes[axis]));
    return groups;
}

/* A schedule that leaves compute units idle goes to `sparse`, to be offered after the others. */
typedef struct chooser {
    const survey *survey;
    schedule_list *list;
    schedule_list sparse;
} chooser;

static void offer(chooser *chooser, schedule candidate, double groups_per_unit)
{
    const survey *survey = chooser->survey;
    bool fills = groups_of(survey, &candidate) >= groups_per_unit * survey->device->compute_units;

    schedule_offer(fills ? chooser->list : &chooser->sparse, survey, candidate);
}

/* What the schedule may take, since a reduction's totals live there too. */
static int64_t local_room(const survey *survey)
{
    return survey->has_reductions ? survey->device->local_bytes / 2 : survey->device->local_bytes;
}

static void offer_staged(chooser *chooser, schedule_kind kind, tile_shape shape)
{
    const survey *survey = chooser->survey;
    bool is_matrix = kind == SCHEDULE_MATRIX;
    schedule staged = schedule_start(
        kind, survey,
        is_matrix
            ? "the main loop sums products of a value that ignores one axis and one that ignores the other"
            : "the main loop's loads each ignore an axis, so a group of cells shares them");
    int run = run_for(survey), least_chunk = is_matrix ? matrix_depth(survey) : LEAST_CHUNK;
    int64_t trips = fixed_trips(survey->main_loop);

    if (shape.copies * shape.row_copies * carried_count(survey) * gpu_vector_lanes(ELEMENT_F32) / run >
        ACCUMULATOR_REGISTERS)
        return;
    staged.axes[staged.first] = (tiling){shape.items, shape.copies, (int)least(run, shape.copies), 1};
    staged.axes[staged.second] = (tiling){shape.rows, shape.row_copies, (int)least(run, shape.row_copies), 1};
    if (is_matrix)
        set_matrix_runs(survey, &staged);
    staged.chunk = shape.chunk;
    staged.slots = 2;
    while (staged.chunk >= least_chunk &&
           (staged_bytes(survey, &staged) > local_room(survey) || staged.chunk > trips))
        staged.chunk /= 2;
    if (staged.chunk < least_chunk)
        return;
    if (is_matrix)
        staged.slots = (int)least(local_room(survey) / (staged_bytes(survey, &staged) / 2), MOST_SLOTS);

    offer(chooser, staged, 0.9);
}

static void offer_products(chooser *chooser, int first, int second)
{
    const survey *survey = chooser->survey;
    const ir_op *loop = survey->main_loop;

    if (survey->device->matrix_units != MATRIX_UNITS_NONE && is_matrix_product(survey, first, second)) {
        if (loop->results[0]->type == IR_F64)
            for (size_t i = 0; i < sizeof fp64_shapes / sizeof *fp64_shapes; i++)
                offer_staged(chooser, SCHEDULE_MATRIX, fp64_shapes[i]);
        else if (survey->translation->request->math == MATH_FAST)
            for (size_t i = 0; i < sizeof tf32_shapes / sizeof *tf32_shapes; i++)
                offer_staged(chooser, SCHEDULE_MATRIX, tf32_shapes[i]);
    }
    if (fixed_trips(loop) >= LONG_LOOP && survey->extent[first] % run_for(survey) == 0 &&
        run_for(survey) == 4)
        offer_staged(chooser, SCHEDULE_STAGED, (tile_shape){16, 8, 8, 16, 8});
    for (size_t i = 0; i < sizeof staged_shapes / sizeof *staged_shapes; i++)
        offer_staged(chooser, SCHEDULE_STAGED, staged_shapes[i]);
}

static void offer_spread(chooser *chooser, int items, int rounds, int rows)
{
    const survey *survey = chooser->survey;
    schedule spread = schedule_start(
        SCHEDULE_SPREAD, survey,
        "the main loop reduces, and its passes suit neighbouring work-items better than the cells do");
    int64_t trips = (int64_t)fmin(ir_control(survey->main_loop)->range.high, INT32_MAX);
    int run = rows_are_aligned(survey, DIMENSION_LOOP, run_for(survey)) ? run_for(survey) : 1;
    int copies = power_of_two_within(least((int64_t)rounds * run_for(survey), trips / WARP_SIZE));

    spread.passes = (tiling){power_of_two_within(least(items, greatest(trips / copies / 2, 4))), copies,
                             (int)least(run, copies), 1};
    spread.axes[spread.first].items =
        power_of_two_within(least(items / spread.passes.items, survey->extent[spread.first]));
    if (!survey->main_loop->varies)
        spread.axes[spread.first].copies = spread.axes[spread.first].run = rows;
    offer(chooser, spread, rows > 1 ? 8 : 0);
}

static void offer_transposed(chooser *chooser, int side)
{
    const survey *survey = chooser->survey;
    schedule turned =
        schedule_start(SCHEDULE_TRANSPOSED, survey, "a load runs along another axis than the stores");
    int run = rows_are_aligned(survey, turned.first, run_for(survey)) ? run_for(survey) : 1;
    int items = (int)least(side / run, WARP_SIZE), rows = (int)least(GROUP_SIZE / items, side);

    turned.axes[turned.first] = (tiling){items, side / items, run, 1};
    turned.axes[turned.second] = (tiling){rows, side / rows, 1, 1};
    turned.aligns = run > 1;
    turned.slots = 1;
    if (staged_bytes(survey, &turned) <= local_room(survey))
        offer(chooser, turned, 2);
}

/* Copies along the first axis are neighbours if whole vectors can move them, and else a group's width apart.
 */
static void offer_tiles(chooser *chooser, tile_shape shape, const char *reason)
{
    const survey *survey = chooser->survey;
    schedule tiles = schedule_start(SCHEDULE_TILES, survey, reason);
    int64_t width = survey->extent[tiles.first], height = survey->extent[tiles.second];
    int group = power_of_two_within(least((int64_t)shape.items * shape.rows, survey->device->max_group_size));
    int run = (int)least(shape.copies, run_for(survey));

    tiles.aligns = run > 1 && !survey->main_loop && !has_channels(survey, tiles.first) &&
                   rows_are_aligned(survey, tiles.first, run);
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
    if (survey->main_loop && survey->size <= SMALL_BODY && !survey->loops_along)
        tiles.unroll = LOOP_UNROLL;
    offer(chooser, tiles, shape.copies * shape.row_copies > 1 ? (double)ITEMS_PER_UNIT / group : 0);
}

static void offer_dense_tiles(chooser *chooser, int second)
{
    const survey *survey = chooser->survey;
    int run = run_for(survey);
    double overlap = overlap_along(survey, second);

    if (overlap > MUCH_OVERLAP && survey->cost > HEAVY_STENCIL_COST) {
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
    const survey *survey = chooser->survey;
    const ir_op *loop = survey->main_loop;
    bool is_long = loop->code == IR_FOR && ir_control(loop)->range.high >= WARP_SIZE;
    bool has_few_cells = survey->cells < (double)WARP_SIZE * survey->device->compute_units;

    if (shares_loads(survey, first, second) && shares_loads(survey, second, first))
        offer_products(chooser, first, second);
    if (is_long && find_accumulators(survey, loop) && (reads_along_passes(survey, first) || has_few_cells)) {
        offer_spread(chooser, GROUP_SIZE, 2, 1);
        offer_spread(chooser, GROUP_SIZE, 2, 2);
        offer_spread(chooser, GROUP_SIZE / 2, 4, 1);
    }
}

void choose_for_gpu(schedule_list *list, const survey *survey)
{
    chooser chooser = {survey, list, {0}};
    schedule start = schedule_start(SCHEDULE_TILES, survey, NULL);
    bool is_irregular = survey->loops_along || survey->has_checks || survey->private_bytes ||
                        gathers_along(survey, start.first);

    if (survey->main_loop)
        offer_loop_schedules(&chooser, start.first, start.second);
    if (has_turned_loads(survey, start.first, start.second)) {
        offer_transposed(&chooser, 64);
        offer_transposed(&chooser, 32);
    }
    /* The smallest tile that shares loads still beats any that does not. */
    for (size_t i = chooser.sparse.count; i-- > 0;)
        schedule_offer(list, survey, chooser.sparse.items[i]);

    if (!is_irregular)
        offer_dense_tiles(&chooser, start.second);
    if (survey->loops_along)
        offer_tiles(&chooser, (tile_shape){8, 1, 16, 1, 0},
                    "control varies from cell to cell, and cells in a square patch vary least");
    offer_tiles(&chooser, (tile_shape){64, 1, 4, 1, 0},
                "cells are few or irregular, so each gets a work-item");
    offer_tiles(&chooser, (tile_shape){32, 1, 2, 1, 0},
                "cells are few or irregular, so each gets a work-item");
    for (size_t i = 0; i < chooser.sparse.count; i++)
        schedule_offer(list, survey, chooser.sparse.items[i]);
}
