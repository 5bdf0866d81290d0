/* On a GPU, a group's loads go through rectangles in local memory. A loop is staged a chunk of passes at a
 * time into a ring of slots, so that later chunks are on their way while one is used. Passes that fill no
 * chunk run unstaged, since no padding is neutral to every loop. */
#include "translate/schedule/build.h"
#include "translate/schedule/rectangle.h"
#include "translate/schedule/strategies.h"

typedef struct staging {
    LIST(rectangle) rectangles;
    bool has_direct_copies;
    ir_op *slot; /* the one being read, or NULL while loads are not staged */
} staging;

int64_t staged_bytes(const survey *survey, const schedule *schedule)
{
    int64_t bytes = 0;
    rectangle laid;

    for (size_t i = 0; i < survey->accesses.count; i++)
        if (rectangle_lay_out(&laid, survey, schedule, &survey->accesses.items[i]))
            bytes += schedule->slots * rectangle_length(&laid) *
                     (int64_t)element_size(ir_storage_type(laid.access->op->type));
    return bytes;
}

static bool take_staged_load(widener *widener, const memory_access *access, wide *out)
{
    const staging *staged = widener->staging;

    for (size_t i = 0; i < staged->rectangles.count && staged->slot; i++) {
        if (staged->rectangles.items[i].access == access) {
            *out = rectangle_get(&staged->rectangles.items[i], &widener->lattice, staged->slot);
            return true;
        }
    }
    return false;
}

static void fetch_all(const widener *widener, ir_op *first_pass, ir_op *slot)
{
    const staging *staged = widener->staging;

    for (size_t i = 0; i < staged->rectangles.count; i++)
        rectangle_fetch(&staged->rectangles.items[i], widener, first_pass, slot);
    if (staged->has_direct_copies)
        build_effect(widener->builder, IR_END_COPIES);
}

static void put_all(const widener *widener, ir_op *slot)
{
    const staging *staged = widener->staging;

    for (size_t i = 0; i < staged->rectangles.count; i++)
        rectangle_put(&staged->rectangles.items[i], slot);
}

static void await_all_but(const widener *widener, int latest)
{
    if (((const staging *)widener->staging)->has_direct_copies)
        ir_leaf(widener->builder, IR_AWAIT_COPIES, IR_VOID, latest);
    build_effect(widener->builder, IR_BARRIER);
}

/* Past the last chunk, that one is fetched again: it costs less than a branch. Gives the slot. */
static ir_op *fetch_chunk(const widener *widener, ir_op *chunk, ir_op *chunk_count)
{
    ir_builder *builder = widener->builder;
    ir_op *fetched = ir_binary(builder, IR_MIN, chunk, build_with(builder, IR_SUB, chunk_count, 1));
    ir_op *slot =
        ir_convert(builder, IR_I32,
                   build_digit(builder, &chunk, ir_int(builder, chunk->type, widener->schedule->slots)));

    fetch_all(widener, build_with(builder, IR_MUL, fetched, widener->schedule->chunk), slot);
    return slot;
}

static wide *use_chunk(widener *widener, const ir_op *loop, const wide *carried, ir_op *chunk)
{
    ir_builder *builder = widener->builder;
    const schedule *schedule = widener->schedule;
    staging *staged = widener->staging;
    int depth = schedule->kind == SCHEDULE_MATRIX ? matrix_depth(widener->survey) : 1;
    ir_op *first_pass = build_with(builder, IR_MUL, chunk, schedule->chunk);

    staged->slot = ir_convert(builder, IR_I32,
                              build_digit(builder, &chunk, ir_int(builder, chunk->type, schedule->slots)));
    wide_loop steps = begin_wide_loop(widener, ir_int(builder, IR_I32, schedule->chunk / depth), carried,
                                      loop->result_count, schedule->chunk / depth);
    ir_op *within = build_with(builder, IR_MUL, steps.counter, depth);
    dimension *passes = &widener->lattice.dimensions[DIMENSION_LOOP];

    *passes = single_dimension(build_add(builder, first_pass, ir_convert(builder, first_pass->type, within)));
    passes->within_tile = within;
    wide *next = schedule->kind == SCHEDULE_MATRIX ? multiply_on_matrix_units(widener, steps.carried)
                                                   : widen_pass(widener, loop, steps.carried);
    staged->slot = NULL;
    return end_wide_loop(widener, steps, next);
}

static bool take_staged_loop(widener *widener, ir_op *loop)
{
    if (loop != widener->survey->main_loop)
        return false;
    ir_builder *builder = widener->builder;
    int ahead = widener->schedule->slots - 1;
    ir_op *count = build_with(builder, IR_INT_DIV, widened(widener, ir_control(loop)).copies[0],
                              widener->schedule->chunk);

    for (int chunk = 0; chunk < ahead; chunk++)
        put_all(widener, fetch_chunk(widener, ir_int(builder, count->type, chunk), count));

    wide_loop chunks =
        begin_wide_loop(widener, count, loop_initial_values(widener, loop), loop->result_count, 1);
    chunks.counter->name = "chunk";
    await_all_but(widener, ahead - 1);
    ir_op *filling = fetch_chunk(widener, build_with(builder, IR_ADD, chunks.counter, ahead), count);
    const wide *next = use_chunk(widener, loop, chunks.carried, chunks.counter);
    put_all(widener, filling);
    next = end_wide_loop(widener, chunks, next);
    await_all_but(widener, 0);

    set_loop_results(widener, loop,
                     widen_remaining_passes(widener, loop, next,
                                            build_with(builder, IR_MUL, count, widener->schedule->chunk), 1));
    return true;
}

void stage_turned_loads(widener *widener)
{
    staging *staged = widener->staging;

    staged->slot = ir_int(widener->builder, IR_I32, 0);
    fetch_all(widener, NULL, staged->slot);
    if (widener->builder->block->loop_depth > 0)
        build_effect(widener->builder, IR_BARRIER);
    put_all(widener, staged->slot);
    build_effect(widener->builder, IR_BARRIER);
}

void staging_prepare(widener *widener)
{
    const survey *survey = widener->survey;
    staging *staged = ARENA_NEW(widener->builder->arena, staging);
    rectangle laid;

    for (size_t i = 0; i < survey->accesses.count; i++) {
        if (!rectangle_lay_out(&laid, survey, widener->schedule, &survey->accesses.items[i]))
            continue;
        const ir_buffer *source = laid.access->op->buffer;
        laid.buffer = build_array(widener->builder, IR_SPACE_SHARED, source->name, source->type,
                                  widener->schedule->slots * rectangle_length(&laid));
        staged->has_direct_copies |= laid.is_direct;
        LIST_PUSH(widener->builder->arena, staged->rectangles, laid);
    }
    widener->staging = staged;
    widener->take_load = take_staged_load;
    widener->take_loop = widener->schedule->kind == SCHEDULE_TRANSPOSED ? NULL : take_staged_loop;
}
