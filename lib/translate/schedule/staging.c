/* On a GPU, the group copies the rectangle that a load touches into local memory, reading along the array's
 * own rows, and each work-item then takes its values from there. A loop is staged a chunk of passes at a
 * time into two buffers in turn, so the next chunk is on its way while this one is used. Passes that fill no
 * chunk run unstaged, since no padding is neutral to every loop. */
#include <stdlib.h>

#include "translate/schedule/build.h"
#include "translate/schedule/strategies.h"

typedef struct rectangle {
    const memory_access *access;
    int row, column; /* dimensions, in local memory */
    int rows, columns, pitch;
    ir_buffer *buffer;

    lattice fetching; /* the elements that this work-item copies */
    wide fetched;
} rectangle;

typedef struct staging {
    LIST(rectangle) rectangles;
    ir_op *half; /* which of the two buffers is being read, or NULL while loads are direct */
} staging;

/* Of two dimensions, the one along which the access moves least. */
static int nearer(const memory_access *access, int a, int b)
{
    return llabs(access->stride[a]) <= llabs(access->stride[b]) ? a : b;
}

static int length_of(const schedule *schedule, int dimension)
{
    return dimension == DIMENSION_LOOP ? schedule->chunk : tile_length(schedule->axes[dimension]);
}

/* The padding keeps the work-items of a warp on different banks. */
static bool lay_out(const survey *survey, const schedule *schedule, const memory_access *access,
                    rectangle *out)
{
    int first = schedule->first, second = schedule->second,
        axis = access->varies >> first & 1 ? first : second;
    int padding = gpu_vector_lanes(ir_storage_type(access->op->buffer->type));

    *out = (rectangle){.access = access, .row = DIMENSION_LOOP, .column = axis};
    if (schedule->kind == SCHEDULE_TRANSPOSED) {
        if (!is_turned_load(access, first, second))
            return false;
        *out = (rectangle){.access = access, .row = first, .column = second};
        padding = 1;
    } else if (!is_shared_load(survey, access, axis, first + second - axis)) {
        return false;
    } else if (schedule->kind == SCHEDULE_MATRIX) {
        out->column = nearer(access, axis, DIMENSION_LOOP);
        out->row = axis + DIMENSION_LOOP - out->column;
        padding = out->column == DIMENSION_LOOP ? 4 : 2 * padding;
    }
    out->rows = length_of(schedule, out->row);
    out->columns = length_of(schedule, out->column);
    out->pitch = out->columns + padding;
    return true;
}

static int64_t half_length(const rectangle *rectangle)
{
    return (int64_t)rectangle->rows * rectangle->pitch;
}

static int halves_of(const schedule *schedule)
{
    return schedule->kind == SCHEDULE_TRANSPOSED ? 1 : 2;
}

int64_t staged_bytes(const survey *survey, const schedule *schedule)
{
    int64_t bytes = 0;
    rectangle laid;

    for (size_t i = 0; i < survey->accesses.count; i++)
        if (lay_out(survey, schedule, &survey->accesses.items[i], &laid))
            bytes += halves_of(schedule) * half_length(&laid) *
                     (int64_t)element_size(ir_storage_type(laid.access->op->type));
    return bytes;
}

/* Starts `fetcher` at the tile and the chunk, and gives how many neighbours along `near` one load brings. */
static int start_fetcher(widener *fetcher, const memory_access *access, int near, ir_op *first_pass)
{
    lattice *lattice = &fetcher->lattice;

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        lattice->dimensions[axis] = fetcher->tile[axis];
    lattice->dimensions[DIMENSION_LOOP] = single_dimension(first_pass);
    lattice->dimensions[DIMENSION_LOOP].alignment = fetcher->schedule->chunk ? fetcher->schedule->chunk : 1;
    lattice->loop = access->loop;

    address place = address_at(fetcher, access, (position){{0}});
    int widest =
        (int)least(gpu_vector_lanes(access->op->buffer->element), lattice->dimensions[near].alignment);
    return access_is_contiguous(access, near)
               ? common_alignment((int)least(widest, place.alignment), place.literal)
               : 1;
}

/* If the rectangle is too small to go round, several work-items copy the same elements. */
static void fetch(const widener *widener, rectangle *rectangle, ir_op *first_pass)
{
    ir_builder *builder = widener->builder;
    struct widener fetcher = *widener;
    int near = nearer(rectangle->access, rectangle->row, rectangle->column),
        far = rectangle->row + rectangle->column - near;
    int run = start_fetcher(&fetcher, rectangle->access, near, first_pass),
        group = schedule_group_size(widener->schedule);
    ir_op *item = ir_leaf(builder, IR_LOCAL_ID, IR_I32, 0);

    for (int d = near, done = 0; done < 2; d = far, run = 1, done++) {
        dimension *cut = &fetcher.lattice.dimensions[d];
        int length = length_of(widener->schedule, d), items = (int)least(group, length / run);

        cut->within_tile =
            build_with(builder, IR_MUL, build_digit(builder, &item, ir_int(builder, IR_I32, items)), run);
        cut->origin =
            build_add(builder, cut->origin, ir_convert(builder, cut->origin->type, cut->within_tile));
        cut->alignment = cut->run = run;
        cut->step = items * run;
        cut->copies = length / items;
        group /= items;
    }
    rectangle->fetching = fetcher.lattice;
    rectangle->fetched = widen_load(&fetcher, rectangle->access);
}

static ir_op *local_base(const lattice *lattice, const rectangle *rectangle, ir_op *half)
{
    ir_builder *builder = lattice->builder;
    const dimension *cuts = lattice->dimensions;
    ir_op *within = build_scaled(builder, cuts[rectangle->row].within_tile, rectangle->pitch,
                                 cuts[rectangle->column].within_tile);

    return build_scaled(builder, half, half_length(rectangle), within);
}

static int64_t local_literal(const lattice *lattice, const rectangle *rectangle, position at)
{
    const dimension *cuts = lattice->dimensions;
    return (int64_t)dimension_offset(&cuts[rectangle->row], at.copy[rectangle->row]) * rectangle->pitch +
           dimension_offset(&cuts[rectangle->column], at.copy[rectangle->column]);
}

/* How many neighbouring copies one access to local memory moves. */
static int local_lanes(const lattice *lattice, const rectangle *rectangle)
{
    int widest = gpu_vector_lanes(rectangle->buffer->element);
    return common_alignment(common_alignment(widest, lattice->dimensions[rectangle->column].run),
                            rectangle->pitch);
}

static void put(const rectangle *rectangle, ir_op *half)
{
    const lattice *lattice = &rectangle->fetching;
    ir_builder *builder = lattice->builder;
    ir_op *base = local_base(lattice, rectangle, half), *values[MAX_LANES];
    int lanes = local_lanes(lattice, rectangle);

    for (size_t i = 0; i < lattice_count(lattice, rectangle->fetched.along); i++) {
        position at = lattice_position(lattice, rectangle->fetched.along, i);
        if (at.copy[rectangle->column] % lanes)
            continue;
        ir_op *offset = build_with(builder, IR_ADD, base, local_literal(lattice, rectangle, at));
        for (int lane = 0; lane < lanes; lane++, at.copy[rectangle->column]++)
            values[lane] = wide_at(lattice, rectangle->fetched, at);
        build_store(builder, rectangle->buffer, offset, build_pack(builder, values, lanes),
                    IR_ACCESS_ALIGNED);
    }
}

static wide get(const lattice *lattice, const rectangle *rectangle, ir_op *half)
{
    ir_builder *builder = lattice->builder;
    wide result = wide_create(lattice, lattice_along(lattice, rectangle->access->op->varies));
    ir_op *base = local_base(lattice, rectangle, half);
    int lanes = local_lanes(lattice, rectangle);

    for (size_t i = 0; i < lattice_count(lattice, result.along); i++) {
        position at = lattice_position(lattice, result.along, i);
        if (at.copy[rectangle->column] % lanes)
            continue;
        ir_op *offset = build_with(builder, IR_ADD, base, local_literal(lattice, rectangle, at));
        ir_op *vector = build_load(builder, rectangle->buffer, offset, lanes, IR_ACCESS_ALIGNED);
        for (int lane = 0; lane < lanes; lane++, at.copy[rectangle->column]++)
            result.copies[lattice_index(lattice, result.along, at)] = build_lane(builder, vector, lane);
    }
    return result;
}

static bool take_staged_load(widener *widener, const memory_access *access, wide *out)
{
    const staging *staged = widener->staging;

    for (size_t i = 0; i < staged->rectangles.count && staged->half; i++) {
        if (staged->rectangles.items[i].access == access) {
            *out = get(&widener->lattice, &staged->rectangles.items[i], staged->half);
            return true;
        }
    }
    return false;
}

static void fetch_all(const widener *widener, ir_op *first_pass)
{
    const staging *staged = widener->staging;

    for (size_t i = 0; i < staged->rectangles.count; i++)
        fetch(widener, &staged->rectangles.items[i], first_pass);
}

static void put_all(const widener *widener, ir_op *half)
{
    const staging *staged = widener->staging;

    for (size_t i = 0; i < staged->rectangles.count; i++)
        put(&staged->rectangles.items[i], half);
    build_effect(widener->builder, IR_BARRIER);
}

static wide *use_chunk(widener *widener, const ir_op *loop, const wide *carried, ir_op *first_pass)
{
    ir_builder *builder = widener->builder;
    bool is_matrix = widener->schedule->kind == SCHEDULE_MATRIX;
    int depth = is_matrix ? MATRIX_DEPTH : 1, steps = widener->schedule->chunk / depth;
    op_list flat = flatten_values(widener, carried, loop->result_count);
    ir_op *built = ir_begin_for(builder, ir_int(builder, IR_I32, steps), flat.items, flat.count);
    ir_op *within = build_with(builder, IR_MUL, built->bodies[0]->counter, depth);
    dimension *passes = &widener->lattice.dimensions[DIMENSION_LOOP];
    wide *next = gather_values(widener, carried, loop->result_count, built->bodies[0]->carried);

    built->integer = steps;
    *passes = single_dimension(build_add(builder, first_pass, ir_convert(builder, first_pass->type, within)));
    passes->within_tile = within;
    if (is_matrix)
        next[0] = multiply_on_matrix_units(widener, next[0]);
    else
        next = widen_pass(widener, loop, next);
    ir_end_loop(builder, built, flatten_values(widener, next, loop->result_count).items);
    return gather_values(widener, carried, loop->result_count, built->results);
}

static bool take_staged_loop(widener *widener, ir_op *loop)
{
    if (loop != widener->survey->main_loop)
        return false;
    ir_builder *builder = widener->builder;
    staging *staged = widener->staging;
    int chunk = widener->schedule->chunk;
    size_t count = loop->result_count;
    ir_op *chunks = build_with(builder, IR_INT_DIV, widened(widener, ir_control(loop)).copies[0], chunk);
    const wide *carried = loop_initial_values(widener, loop);
    op_list flat = flatten_values(widener, carried, count);

    fetch_all(widener, ir_int(builder, chunks->type, 0));
    put_all(widener, ir_int(builder, IR_I32, 0));
    ir_op *built = ir_begin_for(builder, chunks, flat.items, flat.count),
          *current = built->bodies[0]->counter;
    ir_op *following = ir_binary(builder, IR_MIN, build_with(builder, IR_ADD, current, 1),
                                 build_with(builder, IR_SUB, chunks, 1));

    current->name = "chunk";
    built->integer = 1;
    fetch_all(widener, build_with(builder, IR_MUL, following, chunk));
    staged->half = ir_convert(builder, IR_I32, build_with(builder, IR_AND, current, 1));
    wide *next = use_chunk(widener, loop, gather_values(widener, carried, count, built->bodies[0]->carried),
                           build_with(builder, IR_MUL, current, chunk));
    put_all(widener, build_with(builder, IR_XOR, staged->half, 1));
    ir_end_loop(builder, built, flatten_values(widener, next, count).items);

    staged->half = NULL;
    carried = gather_values(widener, carried, count, built->results);
    set_loop_results(
        widener, loop,
        widen_remaining_passes(widener, loop, carried, build_with(builder, IR_MUL, chunks, chunk), 1));
    return true;
}

void stage_turned_loads(widener *widener)
{
    staging *staged = widener->staging;

    staged->half = ir_int(widener->builder, IR_I32, 0);
    fetch_all(widener, NULL);
    if (widener->builder->block->loop_depth > 0)
        build_effect(widener->builder, IR_BARRIER);
    put_all(widener, staged->half);
}

void staging_prepare(widener *widener)
{
    const survey *survey = widener->survey;
    staging *staged = ARENA_NEW(widener->builder->arena, staging);
    rectangle laid;

    for (size_t i = 0; i < survey->accesses.count; i++) {
        if (!lay_out(survey, widener->schedule, &survey->accesses.items[i], &laid))
            continue;
        const ir_buffer *source = laid.access->op->buffer;
        laid.buffer = build_array(widener->builder, IR_SPACE_SHARED, source->name, source->type,
                                  halves_of(widener->schedule) * half_length(&laid));
        LIST_PUSH(widener->builder->arena, staged->rectangles, laid);
    }
    widener->staging = staged;
    widener->take_load = take_staged_load;
    widener->take_loop = widener->schedule->kind == SCHEDULE_TRANSPOSED ? NULL : take_staged_loop;
}
