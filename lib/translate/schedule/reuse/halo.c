/* A stencil's loads of one array differ only by steps along its rows and columns. The group copies the box
 * that they reach, its tile and a halo round it, to local memory once, and each load then reads that. */
#include "translate/schedule/build.h"
#include "translate/schedule/strategies.h"

enum { FEWEST_READS = 5, WIDEST_HALO = 64 };

typedef struct interval {
    int64_t low, high;
} interval;

/* An offset is plane + (y + row) * pitch + x * spacing + column, with rows and columns from constants and
 * counters. */
typedef struct reach {
    const ir_buffer *buffer;
    affine plane;
    affine_term pitch; /* the term of the second axis */
    int64_t spacing;
    interval rows, columns;
    double reads; /* for one cell */
} reach;

typedef struct halo_tile {
    reach reach;
    int64_t width, height;
    ir_buffer *buffer;
} halo_tile;

typedef struct halo_tiles {
    LIST(halo_tile) tiles;
} halo_tiles;

static bool is_thread(const affine_term *term, int axis)
{
    return term->atom && term->atom->code == IR_THREAD && term->atom->integer == axis;
}

static bool has_sizes_of(const affine_term *term, const affine_term *other)
{
    return term->sizes[0] == other->sizes[0] && term->sizes[1] == other->sizes[1];
}

static void add_steps(interval *steps, const affine_term *term, int64_t factor)
{
    int64_t furthest =
        term->atom ? factor * ((int64_t)ir_control(term->atom->owner)->range.high - 1) : factor;

    steps->low += term->atom ? least(furthest, 0) : furthest;
    steps->high += term->atom ? greatest(furthest, 0) : furthest;
}

static bool is_step(const affine_term *term)
{
    return !term->atom || (term->atom->code == IR_COUNTER && fixed_trips(term->atom->owner) > 0);
}

static bool find_reach(const schedule *schedule, const memory_access *access, reach *out)
{
    const affine *offset = &access->offset;

    *out = (reach){.buffer = access->op->buffer, .reads = access->weight};
    if (access->op->code != IR_LOAD || !access_is_in_range(access) || out->buffer->is_aliased ||
        out->buffer->space == IR_SPACE_TABLE || access->op->type == IR_BOOL)
        return false;
    for (size_t i = 0; i < offset->count; i++)
        if (is_thread(&offset->terms[i], schedule->second) && offset->terms[i].sizes[0] &&
            offset->terms[i].factor > 0)
            out->pitch = offset->terms[i];
    for (size_t i = 0; i < offset->count && out->pitch.atom; i++) {
        const affine_term *term = &offset->terms[i];

        if (is_thread(term, schedule->first) && !term->sizes[0])
            out->spacing = term->factor;
        else if (is_step(term) && !term->sizes[0])
            add_steps(&out->columns, term, term->factor);
        else if (is_step(term) && has_sizes_of(term, &out->pitch) && term->factor % out->pitch.factor == 0)
            add_steps(&out->rows, term, term->factor / out->pitch.factor);
        else if (!term->atom || is_thread(term, third_axis(schedule)))
            out->plane.terms[out->plane.count++] = *term;
        else if (term->atom != out->pitch.atom || !has_sizes_of(term, &out->pitch))
            return false;
    }
    return out->spacing > 0;
}

static bool is_same_term(const affine_term *a, const affine_term *b)
{
    return a->atom == b->atom && a->factor == b->factor && has_sizes_of(a, b);
}

static halo_tile *find_tile(const halo_tiles *set, const reach *reach)
{
    for (size_t i = 0; i < set->tiles.count; i++) {
        const struct reach *other = &set->tiles.items[i].reach;
        bool is_same = other->buffer == reach->buffer && other->spacing == reach->spacing &&
                       is_same_term(&other->pitch, &reach->pitch) && other->plane.count == reach->plane.count;

        for (size_t j = 0; is_same && j < reach->plane.count; j++)
            is_same = is_same_term(&other->plane.terms[j], &reach->plane.terms[j]);
        if (is_same)
            return &set->tiles.items[i];
    }
    return NULL;
}

static interval join(interval a, interval b)
{
    return (interval){least(a.low, b.low), greatest(a.high, b.high)};
}

static halo_tiles lay_out_halo_tiles(arena *arena, const schedule *schedule)
{
    halo_tiles set = {0};
    reach next;

    for (size_t i = 0; i < schedule->summary->accesses.count; i++) {
        if (!find_reach(schedule, &schedule->summary->accesses.items[i], &next))
            continue;
        if (!find_tile(&set, &next)) {
            LIST_PUSH(arena, set.tiles, (halo_tile){.reach = next});
            continue;
        }
        reach *all = &find_tile(&set, &next)->reach;
        all->rows = join(all->rows, next.rows);
        all->columns = join(all->columns, next.columns);
        all->reads += next.reads;
    }
    for (size_t i = 0; i < set.tiles.count; i++) {
        halo_tile *tile = &set.tiles.items[i];
        const reach *all = &tile->reach;

        tile->width = (tile_length(schedule->axes[schedule->first]) - 1) * all->spacing + all->columns.high -
                      all->columns.low + 1;
        tile->width += modulo(-tile->width, gpu_vector_lanes(ELEMENT_F32));
        tile->height = tile_length(schedule->axes[schedule->second]) + all->rows.high - all->rows.low;
    }
    return set;
}

static bool is_worthwhile(const reach *reach)
{
    return reach->reads >= FEWEST_READS && reach->rows.high - reach->rows.low <= WIDEST_HALO &&
           reach->columns.high - reach->columns.low <= WIDEST_HALO * reach->spacing;
}

int64_t place_in_halo_tiles(schedule *schedule)
{
    halo_tiles set = lay_out_halo_tiles(schedule->summary->translation->arena, schedule);
    int64_t bytes = 0;
    reach next;

    for (size_t i = 0; i < schedule->summary->accesses.count; i++)
        if (find_reach(schedule, &schedule->summary->accesses.items[i], &next) &&
            is_worthwhile(&find_tile(&set, &next)->reach))
            schedule->loads[i] = LOAD_HALO_TILE;
    for (size_t i = 0; i < set.tiles.count; i++) {
        const halo_tile *tile = &set.tiles.items[i];
        if (is_worthwhile(&tile->reach))
            bytes +=
                tile->width * tile->height * (int64_t)element_size(ir_storage_type(tile->reach.buffer->type));
    }
    return bytes;
}

/* The box's first element, for the group's tile. */
static ir_op *first_offset(const widener *widener, const reach *reach)
{
    struct widener at_tile = *widener;
    ir_op load = {.buffer = (ir_buffer *)reach->buffer};
    memory_access corner = {.op = &load, .offset = reach->plane};
    ir_op thread = {.code = IR_THREAD, .integer = widener->schedule->first};

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        at_tile.lattice.dimensions[axis] = widener->tile[axis];
    at_tile.lattice.dimensions[widener->schedule->second].shift = (int)reach->rows.low;
    corner.offset.terms[corner.offset.count++] = reach->pitch;
    corner.offset.terms[corner.offset.count++] = (affine_term){.factor = reach->spacing, .atom = &thread};
    return address_offset(&at_tile, address_at(&at_tile, &corner, (position){{0}}), reach->columns.low);
}

/* A box's corners may lie outside the array where no load reads them, so offsets are clamped. */
static void copy_tile(const widener *widener, const halo_tile *tile)
{
    ir_builder *builder = widener->builder;
    ir_buffer *source = (ir_buffer *)tile->reach.buffer;
    int64_t length = tile->width * tile->height, group = schedule_group_size(widener->schedule);
    ir_op *first = first_offset(widener, &tile->reach), *item = ir_leaf(builder, IR_LOCAL_ID, IR_I32, 0);
    ir_op *pitch = ir_size(builder, IR_I64, "halo_pitch", affine_coefficient(&tile->reach.pitch));
    ir_op *round = build_repeat(builder, "round", ir_int(builder, IR_I32, divide_up(length, group)));

    round->owner->integer = least(divide_up(length, group), MAX_LANES);
    ir_op *place = build_scaled(builder, round, group, item), *row = place;
    ir_op *when = ir_begin_if(builder, build_with(builder, IR_LT, place, length));
    ir_op *column =
        ir_convert(builder, IR_I64, build_digit(builder, &row, ir_int(builder, IR_I32, tile->width)));
    ir_op *offset = build_add(builder, ir_binary(builder, IR_MUL, ir_convert(builder, IR_I64, row), pitch),
                              build_add(builder, first, column));

    offset = ir_binary(builder, IR_MAX, offset, ir_size(builder, IR_I64, "halo_first", source->first));
    offset = ir_binary(builder, IR_MIN, offset,
                       ir_size(builder, IR_I64, "halo_last", source->first + source->length - 1));
    ir_store(builder, tile->buffer, place, ir_load(builder, source, offset));
    build_end_when(builder, when);
    build_end_repeat(builder, round);
}

void copy_halo_tiles(widener *widener)
{
    ir_builder *builder = widener->builder;
    halo_tiles set = lay_out_halo_tiles(builder->arena, widener->schedule);

    widener->halo_tiles = ARENA_COPY(builder->arena, halo_tiles, &set, 1);
    if (builder->block->loop_depth > 0)
        build_effect(builder, IR_BARRIER);
    for (size_t i = 0; i < set.tiles.count; i++) {
        halo_tile *tile = &set.tiles.items[i];

        if (!is_worthwhile(&tile->reach))
            continue;
        tile->buffer = build_array(builder, IR_SPACE_SHARED, "halo", tile->reach.buffer->type,
                                   tile->width * tile->height);
        copy_tile(widener, tile);
        tile->buffer->is_filled = true;
    }
    build_effect(builder, IR_BARRIER);
}

/* The same load, of an array that is the halo tile, for cells that are counted from the group's first. */
wide load_from_halo_tile(widener *widener, const memory_access *access)
{
    const schedule *schedule = widener->schedule;
    reach own;

    find_reach(schedule, access, &own);
    const halo_tile *tile = find_tile(widener->halo_tiles, &own);
    ir_op load = *access->op;
    memory_access local = {
        .op = &load,
        .offset = {1, {{.factor = -tile->reach.rows.low * tile->width - tile->reach.columns.low}}}};
    struct widener reader = *widener;

    load.buffer = tile->buffer;
    reader.live = (wide){0}; /* every cell's elements are there */
    for (size_t i = 0; i < access->offset.count; i++) {
        affine_term term = access->offset.terms[i];
        bool is_row =
            own.pitch.factor && has_sizes_of(&term, &own.pitch) && term.factor % own.pitch.factor == 0;

        if (is_thread(&term, third_axis(schedule)) || (term.sizes[0] && !is_row))
            continue;
        affine_add_term(
            &local.offset,
            (affine_term){.factor = is_row ? term.factor / own.pitch.factor * tile->width : term.factor,
                          .atom = term.atom},
            1);
    }
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        dimension *cut = &reader.lattice.dimensions[axis];
        cut->origin = cut->within_tile;
        cut->alignment = common_alignment(gpu_vector_lanes(ELEMENT_F32), cut->run);
    }
    return widen_load(&reader, &local);
}
