/* On a GPU, a group's loads go through tiles in local memory. What a loop reads is copied a chunk of
 * iterations at a time into a ring of slots, so that later chunks are on their way while one is used. The
 * last iterations, which fill no chunk, read global memory, since no padding is neutral to every loop. */
#include "translate/schedule/build.h"
#include "translate/schedule/reuse/local_tile.h"
#include "translate/schedule/strategies.h"

typedef struct local_tiles {
    LIST(local_tile) tiles;
    bool has_direct_copies;
    ir_op *slot; /* the one being read, or NULL while loads go to global memory */
} local_tiles;

int64_t local_tile_bytes(const summary *summary, const schedule *schedule)
{
    int64_t bytes = 0;
    local_tile laid;

    for (size_t i = 0; i < summary->accesses.count; i++)
        if (local_tile_lay_out(&laid, summary, schedule, &summary->accesses.items[i]))
            bytes += schedule->slots * local_tile_length(&laid) *
                     (int64_t)element_size(ir_storage_type(laid.access->op->type));
    return bytes;
}

static bool take_local_load(widener *widener, const memory_access *access, wide *out)
{
    const local_tiles *set = widener->reuse;

    for (size_t i = 0; i < set->tiles.count && set->slot; i++) {
        if (set->tiles.items[i].access == access) {
            *out = local_tile_get(&set->tiles.items[i], &widener->lattice, set->slot);
            return true;
        }
    }
    return false;
}

static void fetch_all(const widener *widener, ir_op *first_iteration, ir_op *slot)
{
    const local_tiles *set = widener->reuse;

    for (size_t i = 0; i < set->tiles.count; i++)
        local_tile_fetch(&set->tiles.items[i], widener, first_iteration, slot);
    if (set->has_direct_copies)
        build_effect(widener->builder, IR_END_COPIES);
}

static void put_all(const widener *widener, ir_op *slot)
{
    const local_tiles *set = widener->reuse;

    for (size_t i = 0; i < set->tiles.count; i++)
        local_tile_put(&set->tiles.items[i], slot);
}

static void await_all_but(const widener *widener, int latest)
{
    if (((const local_tiles *)widener->reuse)->has_direct_copies)
        ir_leaf(widener->builder, IR_AWAIT_COPIES, IR_VOID, latest);
    build_effect(widener->builder, IR_BARRIER);
}

static ir_op *slot_of(const widener *widener, ir_op *chunk)
{
    ir_builder *builder = widener->builder;
    return ir_convert(builder, IR_I32,
                      build_digit(builder, &chunk, ir_int(builder, chunk->type, widener->schedule->slots)));
}

/* Past the last chunk, that one is taken again: it costs less than a branch. */
static ir_op *first_iteration_of(const widener *widener, ir_op *chunk, ir_op *count)
{
    ir_builder *builder = widener->builder;
    return build_with(builder, IR_MUL,
                      ir_binary(builder, IR_MIN, chunk, build_with(builder, IR_SUB, count, 1)),
                      widener->schedule->chunk);
}

/* Gives the slot. */
static ir_op *fetch_chunk(const widener *widener, ir_op *chunk, ir_op *count)
{
    ir_op *slot = slot_of(widener, chunk);

    fetch_all(widener, first_iteration_of(widener, chunk, count), slot);
    return slot;
}

static void fetch_first_chunks(const widener *widener, int wanted, ir_op *count)
{
    for (int chunk = 0; chunk < wanted; chunk++)
        put_all(widener, fetch_chunk(widener, ir_int(widener->builder, count->type, chunk), count));
}

static void read_from(widener *widener, ir_op *chunk, ir_op *first_iteration, ir_op *within)
{
    ir_builder *builder = widener->builder;
    dimension *iterations = &widener->lattice.dimensions[DIMENSION_LOOP];

    *iterations = single_dimension(
        build_add(builder, first_iteration, ir_convert(builder, first_iteration->type, within)));
    iterations->within_tile = within;
    ((local_tiles *)widener->reuse)->slot = slot_of(widener, chunk);
}

static wide *use_chunk(widener *widener, const ir_op *loop, wide *carried, ir_op *chunk)
{
    ir_builder *builder = widener->builder;
    int length = widener->schedule->chunk;
    ir_op *first_iteration = build_with(builder, IR_MUL, chunk, length);

    if (widener->schedule->kind == SCHEDULE_MATRIX) {
        wide factors[MATRIX_FACTORS];
        read_from(widener, chunk, first_iteration, ir_int(builder, IR_I32, 0));
        read_matrix_factors(widener, factors);
        *carried = multiply_on_matrix_units(widener, *carried, factors);
        return carried;
    }
    wide_loop iterations =
        begin_wide_loop(widener, ir_int(builder, IR_I32, length), carried, loop->result_count, length);
    read_from(widener, chunk, first_iteration, iterations.counter);
    return end_wide_loop(widener, iterations, widen_iteration(widener, loop, iterations.carried));
}

static wide *run_chunks(widener *widener, const ir_op *loop, ir_op *count)
{
    ir_builder *builder = widener->builder;
    int ahead = widener->schedule->slots - 1;

    fetch_first_chunks(widener, ahead, count);
    wide_loop chunks =
        begin_wide_loop(widener, count, loop_initial_values(widener, loop), loop->result_count, 1);
    await_all_but(widener, ahead - 1);
    ir_op *filling = fetch_chunk(widener, build_with(builder, IR_ADD, chunks.counter, ahead), count);

    const wide *next = use_chunk(widener, loop, chunks.carried, chunks.counter);
    put_all(widener, filling);
    return end_wide_loop(widener, chunks, next);
}

static void read_factors(widener *widener, ir_op *chunk, ir_op *count, wide *factors)
{
    read_from(widener, chunk, first_iteration_of(widener, chunk, count), ir_int(widener->builder, IR_I32, 0));
    read_matrix_factors(widener, factors);
}

/* A tile of doubles leaves room for one group on a compute unit, which would idle while a chunk's factors
 * came from local memory. So those too are read a chunk ahead, which frees their slot a chunk early. */
static wide *run_chunks_ahead(widener *widener, const ir_op *loop, ir_op *count)
{
    ir_builder *builder = widener->builder;
    int slots = widener->schedule->slots;
    wide initial[1 + MATRIX_FACTORS] = {*loop_initial_values(widener, loop)}, next[1 + MATRIX_FACTORS];

    fetch_first_chunks(widener, slots, count);
    await_all_but(widener, slots - 1);
    read_factors(widener, ir_int(builder, count->type, 0), count, initial + 1);

    wide_loop chunks = begin_wide_loop(widener, count, initial, 1 + MATRIX_FACTORS, slots);
    await_all_but(widener, slots - 2);
    ir_op *filling = fetch_chunk(widener, build_with(builder, IR_ADD, chunks.counter, slots), count);
    next[0] = multiply_on_matrix_units(widener, chunks.carried[0], chunks.carried + 1);
    read_factors(widener, build_with(builder, IR_ADD, chunks.counter, 1), count, next + 1);
    put_all(widener, filling);
    return end_wide_loop(widener, chunks, next);
}

static bool take_chunked_loop(widener *widener, ir_op *loop)
{
    if (loop != widener->summary->main_loop)
        return false;
    ir_builder *builder = widener->builder;
    const schedule *schedule = widener->schedule;
    ir_op *count =
        build_with(builder, IR_INT_DIV, widened(widener, ir_control(loop)).copies[0], schedule->chunk);
    bool reads_ahead = schedule->kind == SCHEDULE_MATRIX && loop->results[0]->type == IR_F64;
    const wide *carried = (reads_ahead ? run_chunks_ahead : run_chunks)(widener, loop, count);

    await_all_but(widener, 0);
    ((local_tiles *)widener->reuse)->slot = NULL;
    set_loop_results(widener, loop,
                     widen_remaining_iterations(widener, loop, carried,
                                                build_with(builder, IR_MUL, count, schedule->chunk), 1));
    return true;
}

void copy_transposed_loads(widener *widener)
{
    local_tiles *set = widener->reuse;

    set->slot = ir_int(widener->builder, IR_I32, 0);
    fetch_all(widener, NULL, set->slot);
    if (widener->builder->block->loop_depth > 0)
        build_effect(widener->builder, IR_BARRIER);
    put_all(widener, set->slot);
    build_effect(widener->builder, IR_BARRIER);
}

void local_tiles_prepare(widener *widener)
{
    const summary *summary = widener->summary;
    local_tiles *set = ARENA_NEW(widener->builder->arena, local_tiles);
    local_tile laid;

    for (size_t i = 0; i < summary->accesses.count; i++) {
        if (!local_tile_lay_out(&laid, summary, widener->schedule, &summary->accesses.items[i]))
            continue;
        const ir_buffer *source = laid.access->op->buffer;
        laid.buffer = build_array(widener->builder, IR_SPACE_SHARED, source->name, source->type,
                                  widener->schedule->slots * local_tile_length(&laid));
        set->has_direct_copies |= laid.is_direct;
        LIST_PUSH(widener->builder->arena, set->tiles, laid);
    }
    widener->reuse = set;
    widener->take_load = take_local_load;
    widener->take_loop = widener->schedule->kind == SCHEDULE_TRANSPOSED ? NULL : take_chunked_loop;
}
