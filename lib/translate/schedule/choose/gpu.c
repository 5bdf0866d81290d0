/* On a GPU the hardware masks and hides latency, so a schedule's work is to move fewer, wider bytes. */
#include <math.h>

#include "translate/schedule/build.h"
#include "translate/schedule/choose/choose.h"
#include "translate/schedule/choose/traits.h"
#include "translate/schedule/strategies.h"

enum {
    GROUP_SIZE = 256,
    SMALL_BODY = 100, /* operations, few enough to be worth repeating */
    LEAST_CHUNK = 8,
    MOST_SLOTS = 4,
    LONGEST_FITTED_AXIS = 96
};

/* A group's tile as work-items and copies along the first and second axes, and the iterations copied at once.
 */
typedef struct tile_shape {
    int items, copies, rows, row_copies, chunk;
} tile_shape;

static const tile_shape local_tile_shapes[] = {{16, 8, 8, 16, 8}, {16, 8, 8, 8, 16},  {16, 8, 16, 8, 16},
                                               {16, 8, 16, 8, 8}, {16, 4, 16, 4, 16}, {8, 4, 8, 4, 16},
                                               {8, 2, 8, 2, 8}};
static const tile_shape tf32_shapes[] = {{8, 16, 16, 8, 16}, {4, 16, 16, 8, 16}, {8, 8, 16, 4, 16}};
static const tile_shape fp64_shapes[] = {
    {8, 16, 32, 4, 8}, {16, 8, 16, 8, 8}, {8, 8, 16, 8, 8}, {8, 8, 16, 4, 8}, {8, 4, 16, 2, 8}};

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static int run_for(const summary *summary)
{
    return gpu_vector_lanes(ir_storage_type(summary->translation->real));
}

/* Half of the usual group, in rows of one warp. */
static tile_shape warp_rows(const summary *summary, int copies, int row_copies)
{
    int warp = target_warp_size(summary->device);

    return (tile_shape){warp, copies, GROUP_SIZE / 2 / warp, row_copies, 0};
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

/* What the schedule may take, since a reduction's totals live there too. */
static int64_t local_room(const summary *summary)
{
    return summary->has_reductions ? summary->device->local_bytes / 2 : summary->device->local_bytes;
}

/* What a loop carries may take half of a work-item's registers. */
static bool fits_registers(const summary *summary, int copies)
{
    return copies * carried_count(summary) * gpu_vector_lanes(ELEMENT_F32) / run_for(summary) <=
           divide_up(target_unit(summary->device)->item_registers, 2);
}

/* Work-items along an axis for `copies` each: all that a short axis needs, else `most` or a power of two
 * below. */
static int items_for(const summary *summary, int axis, int copies, int most)
{
    int64_t needed = divide_up(summary->extent[axis], copies);

    if (needed <= most && summary->extent[axis] <= LONGEST_FITTED_AXIS && !summary->has_reductions)
        return (int)needed;
    return power_of_two_within(least(most, 2 * needed - 1));
}

/* Copies along the first axis are neighbours if whole vectors can move them, and else a group's width apart.
 * The work-items that the first two axes have no use for go along the third. */
static schedule tiles_of(schedule tiles, tile_shape shape, int third_copies)
{
    const summary *summary = tiles.summary;
    int first = tiles.first, second = tiles.second, third = third_axis(&tiles);
    int group =
        (int)least((int64_t)shape.items * shape.rows, power_of_two_within(summary->device->max_group_size));
    int run = common_alignment(run_for(summary), shape.copies);
    bool is_aligned = run > 1 && rows_are_aligned(summary, first, run);
    int rows = items_for(summary, second, shape.row_copies, (int)least(shape.rows, group));
    int items = items_for(summary, first, shape.copies, group / rows);

    rows = items_for(summary, second, shape.row_copies, group / items);
    tiles.aligns = is_aligned && (!summary->main || summary->extent[second] == 1);
    bool has_neighbours =
        is_aligned || summary->main || summary->extent[first] < (int64_t)items * shape.copies;
    tiles.axes[first] = (tiling){items, shape.copies,
                                 is_aligned && shape.copies > run && !slides_along(summary, first) &&
                                         summary->extent[first] >= (int64_t)items * shape.copies
                                     ? run
                                 : has_neighbours ? shape.copies
                                                  : 1,
                                 1};
    tiles.axes[second] = (tiling){rows, shape.row_copies, shape.row_copies, 1};
    tiles.axes[third] = (tiling){items_for(summary, third, third_copies, group / (items * rows)),
                                 third_copies, third_copies, 1};
    return tiles;
}

static void offer_shape(schedule_list *list, const summary *summary, tile_shape shape, int third_copies)
{
    schedule_offer(list, tiles_of(schedule_start(summary), shape, third_copies));
}

/* Each work-item has the whole of a short first axis, for a few cells of the next. */
static void offer_covered_rows(schedule_list *list, const summary *summary, int copies)
{
    schedule tiles = schedule_start(summary);

    schedule_set_first(&tiles, AXIS_Y);
    tiles.second = AXIS_X;
    schedule_offer(
        list, tiles_of(tiles, (tile_shape){GROUP_SIZE / 2, copies, 1, (int)summary->extent[AXIS_X], 0}, 1));
}

static void offer_transposed(schedule_list *list, const summary *summary, int side)
{
    schedule transposed = schedule_start(summary);
    int run = rows_are_aligned(summary, transposed.first, run_for(summary)) ? run_for(summary) : 1;
    int items = (int)least(side / run, target_warp_size(summary->device)),
        rows = (int)least(GROUP_SIZE / items, side);

    transposed.axes[transposed.first] = (tiling){items, side / items, run, 1};
    transposed.axes[transposed.second] = (tiling){rows, side / rows, 1, 1};
    transposed.aligns = run > 1;
    for (size_t i = 0; i < summary->accesses.count; i++)
        if (is_transposed_load(&summary->accesses.items[i], transposed.first, transposed.second))
            transposed.loads[i] = LOAD_LOCAL_TILE;
    if (local_tile_bytes(&transposed) <= local_room(summary))
        schedule_offer(list, transposed);
}

static void offer_halo_tiles(schedule_list *list, const summary *summary, tile_shape shape)
{
    schedule tiles = schedule_start(summary);

    tiles.axes[tiles.first] = (tiling){shape.items, shape.copies, shape.copies, 1};
    tiles.axes[tiles.second] = (tiling){shape.rows, shape.row_copies, shape.row_copies, 1};
    tiles.aligns = shape.copies > 1 && rows_are_aligned(summary, tiles.first, shape.copies);
    int64_t bytes = place_in_halo_tiles(&tiles);
    if (bytes > 0 && bytes <= local_room(summary))
        schedule_offer(list, tiles);
}

static void offer_window(schedule_list *list, const summary *summary, int axis, int copies, int cells)
{
    schedule tiles = schedule_start(summary);
    bool is_third = axis == third_axis(&tiles);

    tiles = tiles_of(
        tiles, is_third ? warp_rows(summary, copies, 1) : (tile_shape){GROUP_SIZE / 2, copies, 1, 1, 0}, 1);
    tiles.axes[axis].items = 1;
    tiles.window_axis = axis;
    tiles.block[axis] = divide_up(summary->extent[axis], divide_up(summary->extent[axis], cells));
    /* A walk waits for memory at each step, so there must be enough of them to fill the device. */
    double walks = summary->cells / ((double)tiles.block[axis] * copies * GROUP_SIZE);
    if (summary->extent[axis] >= cells / 2 && walks >= target_unit_count(summary->device))
        schedule_offer(list, tiles);
}

static void offer_stencil_tiles(schedule_list *list, const summary *summary, int second, int third)
{
    int run = run_for(summary);

    if (shares_along(summary, second)) {
        for (int rows = 2; rows <= 8; rows *= 2)
            offer_shape(list, summary, warp_rows(summary, run, rows), 1);
        offer_shape(list, summary, (tile_shape){64, 1, 4, 4, 0}, 1);
        offer_halo_tiles(list, summary, (tile_shape){32, run, 8, 2, 0});
        offer_halo_tiles(list, summary, (tile_shape){16, run, 8, 4, 0});
    }
    if (shares_along(summary, third)) {
        offer_shape(list, summary, warp_rows(summary, run, 1), 4);
        for (int rows = 2; rows <= (summary->main ? 8 : 2); rows *= 2)
            offer_shape(list, summary, warp_rows(summary, run, rows), 2);
    }
    int axis = summary->extent[third] > 1 && window_saving(summary, third) > 0 ? third : second;
    for (int cells = 8; cells <= 32 && summary->extent[axis] > 1 && window_saving(summary, axis) > 0;
         cells *= 4) {
        offer_window(list, summary, axis, run, cells);
        offer_window(list, summary, axis, 1, cells);
    }
}

enum { LONG_REDUCING_BODY = 300 }; /* operations */

void offer_gpu_tiles(schedule_list *list, const summary *summary)
{
    schedule start = schedule_start(summary);
    int run = run_for(summary);

    offer_shape(list, summary, warp_rows(summary, run, 1), 1);
    offer_shape(list, summary, (tile_shape){64, run, 4, 1, 0}, 1);
    /* The estimate misses what the driver hoists out of a reduction's loop over blocks, and then spills. */
    if (!summary->has_reductions || summary->size <= LONG_REDUCING_BODY)
        offer_shape(list, summary, (tile_shape){64, 2 * run, 4, 1, 0}, 1);
    offer_shape(list, summary, (tile_shape){64, 2, 4, 1, 0}, 1);
    offer_shape(list, summary, (tile_shape){64, 1, 4, 1, 0}, 1);
    offer_shape(list, summary, (tile_shape){target_warp_size(summary->device), 1, 2, 1, 0}, 1);
    /* Cells in a square patch differ least in their loops and in what they look up. */
    if (summary->loops_along || summary->has_checks || summary->branches_along) {
        offer_shape(list, summary, (tile_shape){8, 1, 16, 1, 0}, 1);
        offer_shape(list, summary, (tile_shape){16, 2, 8, 2, 0}, 1);
        offer_shape(list, summary, (tile_shape){8, 2, 32, 2, 0}, 1);
        offer_shape(list, summary, (tile_shape){8, run, 16, 2, 0}, 1);
    }
    for (int copies = 1; copies <= run && start.first == AXIS_X &&
                         summary->extent[AXIS_X] <= LONGEST_COVERED_AXIS && summary->extent[AXIS_Y] > 1;
         copies *= 2)
        offer_covered_rows(list, summary, copies);
    if (has_transposed_loads(summary, start.first, start.second)) {
        offer_transposed(list, summary, 64);
        offer_transposed(list, summary, 32);
    }
    offer_stencil_tiles(list, summary, start.second, third_axis(&start));
}

/* Every loop that shares loads both ways is chunked. The matrix units take the main loop or none. */
static bool chunk_subjects(schedule *tiles, loop_treatment treatment)
{
    const summary *summary = tiles->summary;

    for (size_t i = 0; i < summary->accesses.count; i++) {
        const memory_access *access = &summary->accesses.items[i];
        const subject *subject = subject_of(summary, access->loop);

        if (!subject || subject->most_trips < tiles->chunk ||
            (treatment == LOOP_MATRIX && subject != summary->main))
            continue;
        if (is_shared_load(summary, access, tiles->first, tiles->second) ||
            is_shared_load(summary, access, tiles->second, tiles->first)) {
            tiles->loads[i] = LOAD_LOCAL_TILE;
            tiles->loops[subject->index] = treatment;
        }
    }
    return tiles->loops[summary->main->index] == treatment;
}

static void offer_local_tiles(schedule_list *list, const summary *summary, loop_treatment treatment,
                              tile_shape shape)
{
    int run = run_for(summary), least_chunk = treatment == LOOP_MATRIX ? matrix_depth(summary) : LEAST_CHUNK;

    for (int chunk = shape.chunk;
         chunk >= least_chunk && fits_registers(summary, shape.copies * shape.row_copies); chunk /= 2) {
        schedule tiles = schedule_start(summary);

        tiles.axes[tiles.first] = (tiling){shape.items, shape.copies, (int)least(run, shape.copies), 1};
        tiles.axes[tiles.second] =
            (tiling){shape.rows, shape.row_copies, (int)least(run, shape.row_copies), 1};
        if (treatment == LOOP_MATRIX)
            set_matrix_runs(&tiles);
        tiles.chunk = chunk;
        tiles.slots = 2;
        if (!chunk_subjects(&tiles, treatment) || local_tile_bytes(&tiles) > local_room(summary))
            continue;
        if (treatment == LOOP_MATRIX)
            tiles.slots = (int)least(local_room(summary) / (local_tile_bytes(&tiles) / 2), MOST_SLOTS);
        schedule_offer(list, tiles);
        return;
    }
}

static void offer_products(schedule_list *list, const summary *summary, int first, int second)
{
    if (summary->device->matrix_units != MATRIX_UNITS_NONE && is_matrix_product(summary, first, second)) {
        bool is_double = summary->main->loop->results[0]->type == IR_F64;
        size_t count = is_double                                          ? COUNT_OF(fp64_shapes)
                       : summary->translation->request->math == MATH_FAST ? COUNT_OF(tf32_shapes)
                                                                          : 0;

        for (size_t i = 0; i < count; i++)
            offer_local_tiles(list, summary, LOOP_MATRIX, (is_double ? fp64_shapes : tf32_shapes)[i]);
    }
    for (size_t i = 0; i < COUNT_OF(local_tile_shapes); i++)
        offer_local_tiles(list, summary, LOOP_CHUNKED, local_tile_shapes[i]);
}

/* Cells that share a loop's loads in registers, straight from global memory. */
static void offer_unrolled(schedule_list *list, const summary *summary, tile_shape shape, int third_copies)
{
    int copies = shape.copies * shape.row_copies * third_copies;
    schedule tiles = tiles_of(schedule_start(summary), shape, third_copies);
    int unroll = summary->size > SMALL_BODY ? 1 : copies > 8 ? run_for(summary) : 8;

    if (fits_registers(summary, copies) && unroll_subjects(&tiles, unroll))
        schedule_offer(list, tiles);
}

/* Copies near `wanted` that waste least of a short axis. */
static int fitted_copies(const summary *summary, int axis, int wanted)
{
    int64_t extent = summary->extent[axis];
    int best = (int)least(wanted, extent);

    for (int copies = wanted + 1; copies <= wanted + 2 && extent <= LONGEST_FITTED_AXIS; copies++)
        if (modulo(-extent, copies) < modulo(-extent, best))
            best = copies;
    return best;
}

static void offer_register_tiles(schedule_list *list, const summary *summary, const schedule *start)
{
    int run = run_for(summary), third = third_axis(start), copies = fitted_copies(summary, start->first, run);

    offer_unrolled(list, summary, (tile_shape){64, 1, 4, 1, 0}, 1);
    offer_unrolled(list, summary, (tile_shape){64, 2, 2, 1, 0}, 1);
    offer_unrolled(list, summary, warp_rows(summary, run, 1), 1);
    if (slides_along(summary, start->first)) {
        offer_unrolled(list, summary, warp_rows(summary, 2 * run, 1), 1);
        offer_unrolled(list, summary, warp_rows(summary, 4 * run, 1), 1);
    }
    if (!shares_along(summary, start->second))
        return;
    for (int rows = 4; rows <= 16; rows *= 2)
        offer_unrolled(list, summary,
                       (tile_shape){16, copies, 8, fitted_copies(summary, start->second, rows), 0}, 1);
    offer_unrolled(list, summary, (tile_shape){16, 2 * run, 8, 8, 0}, 1);
    if (shares_along(summary, third)) {
        offer_unrolled(list, summary, warp_rows(summary, run, 8), 2);
        offer_unrolled(list, summary, warp_rows(summary, 2, 8), 4);
        offer_unrolled(list, summary, warp_rows(summary, 1, 8), 8);
    }
}

static void offer_split_loop(schedule_list *list, const summary *summary, int items, int rounds, int rows,
                             int least_group)
{
    schedule split = schedule_start(summary);
    int64_t trips = (int64_t)fmin(summary->main->trips, INT32_MAX);
    int run = summary->main->is_fixed && rows_are_aligned(summary, DIMENSION_LOOP, run_for(summary))
                  ? run_for(summary)
                  : 1;
    int copies = power_of_two_within(least((int64_t)rounds * run_for(summary), trips / items / 2));
    int group = power_of_two_within(least(greatest(items, least_group), summary->device->max_group_size));

    if (items > group || (items > 2 * trips && items > 4))
        return;
    split.axes[split.first].items =
        power_of_two_within(least(group / items, summary->extent[split.first] / rows));
    split.axes[split.first].copies = split.axes[split.first].run = rows;
    if (split_subjects(&split, (tiling){items, copies, (int)least(run, copies), 1}))
        schedule_offer(list, split);
}

void offer_gpu_loops(schedule_list *list, const summary *summary)
{
    schedule start = schedule_start(summary);
    const subject *main = summary->main;
    bool has_few_cells = summary->cells < (double)GROUP_SIZE * target_unit_count(summary->device);

    if (!main)
        return;
    if (shares_loads(summary, start.first, start.second) && shares_loads(summary, start.second, start.first))
        offer_products(list, summary, start.first, start.second);
    offer_register_tiles(list, summary, &start);
    if (!main->combiner || !(reads_along_loop(summary, start.first) || has_few_cells))
        return;
    /* Neighbouring cells tend to look up the same places, which a larger group finds in its cache. */
    int least_group = has_gathers(summary) ? 2 * GROUP_SIZE : GROUP_SIZE / 2;
    for (int items = main->trips > 4 * GROUP_SIZE ? target_warp_size(summary->device) : 2;
         items <= (main->trips > 16 * GROUP_SIZE ? 4 : 1) * GROUP_SIZE; items *= 2) {
        offer_split_loop(list, summary, items, 2, 1, least_group);
        if (!main->is_fixed)
            offer_split_loop(list, summary, items, 0, 1, least_group);
    }
    offer_split_loop(list, summary, GROUP_SIZE, 2, 2, least_group);
    offer_split_loop(list, summary, GROUP_SIZE / 2, 4, 1, least_group);
}
