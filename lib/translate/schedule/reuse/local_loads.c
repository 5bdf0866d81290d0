/* On a GPU, a group's loads go through tiles in local memory. What a loop reads is copied a chunk of
 * iterations at a time into a ring of slots, so that later chunks are on their way while one is used. The
 * last iterations, which fill no chunk, read global memory, since no padding is neutral to every loop. */
#include "translate/schedule/build.h"
#include "translate/schedule/reuse/local_tile.h"
#include "translate/schedule/strategies.h"

typedef struct local_tiles {
    LIST(local_tile) tiles;
    const ir_op *loop; /* whose tiles are being copied or read; NULL for those outside any loop */
    ir_op *slot;       /* the one being read, or NULL while loads go to global memory */
} local_tiles;

int64_t local_tile_bytes(const schedule *schedule)
{
    int64_t bytes = 0;
    local_tile laid;

    for (size_t i = 0; i < schedule->summary->accesses.count; i++) {
        if (schedule->loads[i] != LOAD_LOCAL_TILE)
            continue;
        local_tile_lay_out(&laid, schedule, &schedule->summary->accesses.items[i]);
        bytes += laid.slots * local_tile_length(&laid) *
                 (int64_t)element_size(ir_storage_type(laid.access->op->type));
    }
    return bytes;
}

wide load_from_local_tile(widener *widener, const memory_access *access)
{
    const local_tiles *set = widener->local_tiles;
    const local_tile *found = set->tiles.items;

    if (access->loop && !set->slot)
        return widen_load(widener, access);
    while (found->access != access)
        found++;
    return local_tile_get(found, &widener->lattice,
                          access->loop ? set->slot : ir_int(widener->builder, IR_I32, 0));
}

static bool has_direct_copies(const local_tiles *set)
{
    for (size_t i = 0; i < set->tiles.count; i++)
        if (set->tiles.items[i].access->loop == set->loop && set->tiles.items[i].is_direct)
            return true;
    return false;
}

static void fetch_all(const widener *widener, ir_op *first_iteration, ir_op *slot)
{
    const local_tiles *set = widener->local_tiles;

    for (size_t i = 0; i < set->tiles.count; i++)
        if (set->tiles.items[i].access->loop == set->loop)
            local_tile_fetch(&set->tiles.items[i], widener, first_iteration, slot);
    if (has_direct_copies(set))
        build_effect(widener->builder, IR_END_COPIES);
}

static void put_all(const widener *widener, ir_op *slot)
{
    const local_tiles *set = widener->local_tiles;

    for (size_t i = 0; i < set->tiles.count; i++)
        if (set->tiles.items[i].access->loop == set->loop)
            local_tile_put(&set->tiles.items[i], slot);
}

static void await_all_but(const widener *widener, int latest)
{
    if (has_direct_copies(widener->local_tiles))
        ir_leaf(widener->builder, IR_AWAIT_COPIES, IR_VOID, latest);
    build_effect(widener->builder, IR_BARRIER);
}

static ir_op *slot_of(const widener *widener, ir_op *chunk)
{
    ir_builder *builder = widener->builder;
    return ir_convert(builder, IR_I32,
                      build_digit(builder, &chunk, ir_int(builder, chunk->type, widener->schedule->slots)));
}

/* Past the last chunk that the arrays hold, that one is taken again: it costs less than a branch. */
static ir_op *first_iteration_of(const widener *widener, const loop_steps *steps, ir_op *chunk)
{
    ir_builder *builder = widener->builder;
    ir_op *last = ir_size(builder, chunk->type, "last_chunk", steps->subject->most_trips / steps->length - 1);

    return build_with(builder, IR_MUL,
                      ir_binary(builder, IR_MIN, build_add(builder, chunk, steps->first), last),
                      steps->length);
}

/* Gives the slot. */
static ir_op *fetch_chunk(const widener *widener, const loop_steps *steps, ir_op *chunk)
{
    ir_op *slot = slot_of(widener, chunk);

    fetch_all(widener, first_iteration_of(widener, steps, chunk), slot);
    return slot;
}

static void fetch_first_chunks(const widener *widener, const loop_steps *steps, int wanted)
{
    for (int chunk = 0; chunk < wanted; chunk++)
        put_all(widener, fetch_chunk(widener, steps, ir_int(widener->builder, steps->count->type, chunk)));
}

static void read_from(widener *widener, ir_op *chunk, ir_op *first_iteration, ir_op *within)
{
    ir_builder *builder = widener->builder;
    dimension *iterations = &widener->lattice.dimensions[DIMENSION_LOOP];

    *iterations = single_dimension(
        build_add(builder, first_iteration, ir_convert(builder, first_iteration->type, within)));
    iterations->within_tile = within;
    widener->local_tiles->slot = slot_of(widener, chunk);
}

static wide *use_chunk(widener *widener, const loop_steps *steps, wide *carried, ir_op *chunk)
{
    ir_builder *builder = widener->builder;
    const ir_op *loop = steps->subject->loop;
    ir_op *first_iteration =
        build_with(builder, IR_MUL, build_add(builder, chunk, steps->first), steps->length);

    if (schedule_treatment(widener->schedule, loop) == LOOP_MATRIX) {
        wide factors[MOST_MATRIX_FACTORS];
        read_from(widener, chunk, first_iteration, ir_int(builder, IR_I32, 0));
        size_t count = read_matrix_factors(widener, factors);
        *carried = multiply_on_matrix_units(widener, *carried, factors, count);
        return carried;
    }
    wide_loop iterations = begin_wide_loop(widener, ir_int(builder, IR_I32, steps->length), steps->length,
                                           carried, loop->result_count, steps->length);
    read_from(widener, chunk, first_iteration, iterations.counter);
    return end_wide_loop(widener, iterations, widen_iteration(widener, loop, iterations.carried));
}

static wide *end_chunks(widener *widener, wide_loop chunks, const wide *next)
{
    wide *carried = end_wide_loop(widener, chunks, next);

    await_all_but(widener, 0);
    widener->local_tiles->slot = NULL;
    return carried;
}

static wide *run_chunks(widener *widener, const loop_steps *steps, wide *initial)
{
    ir_builder *builder = widener->builder;
    int ahead = widener->schedule->slots - 1;

    fetch_first_chunks(widener, steps, ahead);
    wide_loop chunks = begin_wide_loop(widener, steps->count, steps->subject->trips / steps->length, initial,
                                       steps->subject->loop->result_count, 1);
    await_all_but(widener, ahead - 1);
    ir_op *filling = fetch_chunk(widener, steps, build_with(builder, IR_ADD, chunks.counter, ahead));

    const wide *next = use_chunk(widener, steps, chunks.carried, chunks.counter);
    put_all(widener, filling);
    return end_chunks(widener, chunks, next);
}

static size_t read_factors(widener *widener, const loop_steps *steps, ir_op *chunk, wide *factors)
{
    read_from(widener, chunk, first_iteration_of(widener, steps, chunk), ir_int(widener->builder, IR_I32, 0));
    return read_matrix_factors(widener, factors);
}

/* A tile of doubles leaves room for one group on a compute unit, which would idle while a chunk's factors
 * came from local memory. So those too are read a chunk ahead, which frees their slot a chunk early. */
static wide *run_chunks_ahead(widener *widener, const loop_steps *steps, wide *sums)
{
    ir_builder *builder = widener->builder;
    int slots = widener->schedule->slots;
    wide initial[1 + MOST_MATRIX_FACTORS] = {*sums}, next[1 + MOST_MATRIX_FACTORS];

    fetch_first_chunks(widener, steps, slots);
    await_all_but(widener, slots - 1);
    size_t count = read_factors(widener, steps, ir_int(builder, steps->count->type, 0), initial + 1);

    wide_loop chunks = begin_wide_loop(widener, steps->count, steps->subject->trips / steps->length, initial,
                                       1 + count, slots);
    await_all_but(widener, slots - 2);
    ir_op *filling = fetch_chunk(widener, steps, build_with(builder, IR_ADD, chunks.counter, slots));
    next[0] = multiply_on_matrix_units(widener, chunks.carried[0], chunks.carried + 1, count);
    read_factors(widener, steps, build_with(builder, IR_ADD, chunks.counter, 1), next + 1);
    put_all(widener, filling);
    return end_chunks(widener, chunks, next);
}

void widen_chunked_loop(widener *widener, const subject *subject)
{
    const ir_op *loop = subject->loop;
    bool reads_ahead =
        schedule_treatment(widener->schedule, loop) == LOOP_MATRIX && loop->results[0]->type == IR_F64;

    widener->local_tiles->loop = loop;
    widen_in_steps(widener, (loop_steps){.subject = subject,
                                         .length = widener->schedule->chunk,
                                         .is_group_wide = true,
                                         .run = reads_ahead ? run_chunks_ahead : run_chunks});
}

void copy_transposed_loads(widener *widener)
{
    local_tiles *set = widener->local_tiles;
    ir_op *slot = ir_int(widener->builder, IR_I32, 0);
    bool has_any = false;

    for (size_t i = 0; i < set->tiles.count; i++)
        has_any |= !set->tiles.items[i].access->loop;
    if (!has_any)
        return;
    set->loop = NULL;
    fetch_all(widener, NULL, slot);
    if (widener->builder->block->loop_depth > 0)
        build_effect(widener->builder, IR_BARRIER);
    put_all(widener, slot);
    build_effect(widener->builder, IR_BARRIER);
}

void local_tiles_prepare(widener *widener)
{
    const summary *summary = widener->summary;
    local_tiles *set = widener->local_tiles = ARENA_NEW(widener->builder->arena, local_tiles);
    local_tile laid;

    for (size_t i = 0; i < summary->accesses.count; i++) {
        if (widener->schedule->loads[i] != LOAD_LOCAL_TILE)
            continue;
        local_tile_lay_out(&laid, widener->schedule, &summary->accesses.items[i]);
        const ir_buffer *source = laid.access->op->buffer;
        laid.buffer = build_array(widener->builder, IR_SPACE_SHARED, source->name, source->type,
                                  laid.slots * local_tile_length(&laid));
        LIST_PUSH(widener->builder->arena, set->tiles, laid);
    }
}
