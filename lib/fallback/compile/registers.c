/* Gives registers their storage, reusing that of dead ones, and makes the tile as large as stays in cache. */
#include "fallback/compile/compiler.h"

enum {
    CACHE_BYTES = 32 * 1024,
    MAX_CELLS = 2048,
    MIN_CELLS = 128,
    DIVERGENT_CELLS = 256, /* a tile's cells all wait for its slowest */
    SHARING_ROWS = 16,
    DIVERGENT_ROWS = 4,
    SPLIT_ROWS = 4,
    SPLIT_TERMS = 512,
    LANE_MULTIPLE = 16,
    MAX_PRIVATE_BYTES = 1 << 20
};

typedef struct lifetime {
    size_t first, last; /* positions, from 1 */
    size_t slot;        /* among those of its shape and size */
    bool has_slot;
} lifetime;

typedef struct span {
    size_t first, last;
} span;

/* The storage for registers of one shape and size. */
typedef struct slot_pool {
    size_t count, offset;
    LIST(size_t) free;
} slot_pool;

typedef struct allocator {
    compiler *compiler;
    lifetime *lifetimes;
    size_t position;
    LIST(span) open_loops;
    slot_pool pools[SHAPE_COUNT][2];
} allocator;

/* Removes the labels, and makes each target the index of an instruction. */
static void resolve_labels(compiler *c)
{
    size_t *places = ARENA_ARRAY(c->arena, size_t, c->label_count), kept = 0;
    instruction *code = c->routine->code.items;

    for (size_t i = 0; i < c->routine->code.count; i++) {
        if (code[i].opcode != OP_LABEL)
            code[kept++] = code[i];
        else if (code[i].target != SIZE_MAX)
            places[code[i].target] = kept;
    }
    c->routine->code.count = kept;
    for (size_t i = 0; i < kept; i++)
        if (code[i].opcode >= OP_JUMP && code[i].opcode <= OP_REPEAT)
            code[i].target = places[code[i].target];
}

/* What a loop uses from before it must last to the loop's end. */
static void extend_lifetime(uint32_t *reg, void *context)
{
    const allocator *a = context;
    lifetime *life = &a->lifetimes[*reg];
    size_t last = a->position;

    life->first = life->first ? life->first : a->position;
    for (size_t i = a->open_loops.count; i-- > 0 && a->open_loops.items[i].first > life->first;)
        last = a->open_loops.items[i].last;
    life->last = last > life->last ? last : life->last;
}

static void find_lifetimes(allocator *a)
{
    const routine *routine = a->compiler->routine;
    size_t *loop_ends = ARENA_ARRAY(a->compiler->arena, size_t, routine->code.count);

    for (size_t i = 0; i < routine->code.count; i++)
        if (routine->code.items[i].opcode == OP_REPEAT)
            loop_ends[routine->code.items[i].target] = i + 1;
    for (a->position = 1; a->position <= routine->code.count; a->position++) {
        instruction *now = &routine->code.items[a->position - 1];

        if (loop_ends[a->position - 1])
            LIST_PUSH(a->compiler->arena, a->open_loops, (span){a->position, loop_ends[a->position - 1]});
        visit_reads(now, extend_lifetime, a);
        extend_lifetime(&now->operands.result, a);
        a->open_loops.count -= now->opcode == OP_REPEAT;
    }
}

static slot_pool *pool_of(allocator *a, uint32_t reg)
{
    const register_info *info = info_of(a->compiler, reg);
    return &a->pools[info->shape][register_size(info->type) == 8];
}

static void take_slot(uint32_t *reg, void *context)
{
    allocator *a = context;
    lifetime *life = &a->lifetimes[*reg];
    slot_pool *pool = pool_of(a, *reg);

    if (!life->has_slot)
        life->slot = pool->free.count ? pool->free.items[--pool->free.count] : pool->count++;
    life->has_slot = true;
}

/* Uniform registers are too small to be worth sharing, and constants must not be. */
static void assign_slots(allocator *a)
{
    const routine *routine = a->compiler->routine;
    uint32_t *first_to_die = ARENA_ARRAY(a->compiler->arena, uint32_t, routine->code.count + 1);
    uint32_t *next_to_die = ARENA_ARRAY(a->compiler->arena, uint32_t, routine->registers.count);

    for (uint32_t reg = 0; reg < routine->registers.count; reg++) {
        if (routine->registers.items[reg].shape == SHAPE_UNIFORM) {
            take_slot(&reg, a);
        } else {
            next_to_die[reg] = first_to_die[a->lifetimes[reg].last];
            first_to_die[a->lifetimes[reg].last] = reg;
        }
    }
    for (size_t i = 0; i < routine->code.count; i++) {
        instruction *now = &routine->code.items[i];
        uint32_t result = now->operands.result;

        visit_reads(now, take_slot, a);
        /* Only a loop over lanes may write over its own operand. */
        if (now->opcode != OP_LANES || a->lifetimes[result].last == i + 1)
            take_slot(&result, a);
        for (uint32_t reg = first_to_die[i + 1]; reg; reg = next_to_die[reg])
            LIST_PUSH(a->compiler->arena, pool_of(a, reg)->free, a->lifetimes[reg].slot);
        take_slot(&result, a);
    }
}

static bool is_private(const address *address)
{
    return address->buffer->space == IR_SPACE_PRIVATE;
}

/* Places the private arrays one after another, in bytes for each cell, and gives their total. */
static size_t place_private_arrays(compiler *c)
{
    LIST(const address *) firsts = {0};
    size_t total = 0;

    for (size_t i = 0; i < c->addresses.count; i++) {
        address *address = c->addresses.items[i];
        if (!is_private(address))
            continue;
        size_t known = 0;
        while (known < firsts.count && firsts.items[known]->buffer != address->buffer)
            known++;
        address->private_offset = known < firsts.count ? firsts.items[known]->private_offset : total;
        if (known == firsts.count) {
            LIST_PUSH(c->arena, firsts, address);
            total += (address->length * element_size(address->element) + 7) / 8 * 8;
        }
    }
    return total;
}

static void interleave_cells(address *address, const tiling *tiling, size_t start)
{
    uint64_t cells = (uint64_t)(tiling->lanes * tiling->rows);

    address->private_offset = start + address->private_offset * cells;
    address->length *= cells;
    address->constant *= cells;
    address->index_scale *= cells;
    address->lane_step = address->lane_step * cells + 1;
    address->row_step = address->row_step * cells + (uint64_t)tiling->lanes;
    for (size_t i = 0; i < address->terms.count; i++)
        address->terms.items[i].factor *= cells;
}

static ptrdiff_t at_most_width(const routine *routine, int axis, ptrdiff_t count)
{
    int64_t width = axis == NO_AXIS ? 1 : routine->box.end[axis] - routine->box.first[axis];
    return width < count ? (ptrdiff_t)width : count;
}

static void size_tile(const allocator *a, size_t private_bytes)
{
    const compiler *c = a->compiler;
    tiling *tiling = &c->routine->tiling;
    const slot_pool *widest = a->pools[tiling->down == NO_AXIS ? SHAPE_ACROSS : SHAPE_FULL];
    size_t cell_bytes = 4 * widest[0].count + 8 * widest[1].count;
    size_t cells = c->traits.has_divergent_loop ? DIVERGENT_CELLS : MAX_CELLS;

    while ((cells > MIN_CELLS && (cells * cell_bytes > CACHE_BYTES || (double)cells > c->fair_cells)) ||
           (cells > LANE_MULTIPLE && cells * private_bytes > MAX_PRIVATE_BYTES))
        cells /= 2;

    if (tiling->across == NO_AXIS) {
        tiling->rows = at_most_width(c->routine, tiling->down, SPLIT_ROWS);
        tiling->lanes = SPLIT_TERMS / tiling->rows / LANE_MULTIPLE * LANE_MULTIPLE;
        return;
    }
    ptrdiff_t rows = c->traits.wants_rows ? SHARING_ROWS : c->traits.has_divergent_loop ? DIVERGENT_ROWS : 1;
    ptrdiff_t lanes = (ptrdiff_t)cells / at_most_width(c->routine, tiling->down, rows);
    lanes = lanes < LANE_MULTIPLE ? LANE_MULTIPLE : lanes / LANE_MULTIPLE * LANE_MULTIPLE;
    tiling->lanes = at_most_width(c->routine, tiling->across, lanes);
    tiling->rows = at_most_width(c->routine, tiling->down, (ptrdiff_t)cells / tiling->lanes);
}

static size_t whole_lines(size_t bytes)
{
    return (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static size_t pitch_of(const tiling *tiling, shape shape, size_t size)
{
    if (shape == SHAPE_FULL)
        return whole_lines((size_t)tiling->lanes * size);
    return shape == SHAPE_DOWN ? size : 0;
}

static size_t bytes_of(const tiling *tiling, shape shape, size_t size)
{
    if (shape == SHAPE_UNIFORM)
        return sizeof(scalar);
    if (shape == SHAPE_ACROSS)
        return whole_lines((size_t)tiling->lanes * size);
    return whole_lines(pitch_of(tiling, shape, size) * (size_t)tiling->rows);
}

/* Gives the bytes that the registers take. */
static size_t lay_out(allocator *a)
{
    routine *routine = a->compiler->routine;
    size_t total = 0;

    for (shape shape = 0; shape < SHAPE_COUNT; shape++) {
        for (size_t is_wide = 0; is_wide < 2; is_wide++) {
            slot_pool *pool = &a->pools[shape][is_wide];
            pool->offset = total;
            total += whole_lines(pool->count * bytes_of(&routine->tiling, shape, is_wide ? 8 : 4));
        }
    }
    for (uint32_t reg = 0; reg < routine->registers.count; reg++) {
        register_info *info = &routine->registers.items[reg];
        size_t size = (size_t)register_size(info->type);

        info->offset =
            pool_of(a, reg)->offset + a->lifetimes[reg].slot * bytes_of(&routine->tiling, info->shape, size);
        info->pitch = (ptrdiff_t)pitch_of(&routine->tiling, info->shape, size);
    }
    return total;
}

void place_registers(compiler *c)
{
    routine *routine = c->routine;
    tiling *tiling = &routine->tiling;
    allocator a = {c, .lifetimes = ARENA_ARRAY(c->arena, lifetime, routine->registers.count)};
    size_t private_bytes = place_private_arrays(c);

    resolve_labels(c);
    find_lifetimes(&a);
    assign_slots(&a);
    tiling->lanes = tiling->rows = 1;
    if (!c->options.is_plain)
        size_tile(&a, private_bytes);

    size_t register_bytes = lay_out(&a);
    for (size_t i = 0; i < c->addresses.count; i++)
        if (is_private(c->addresses.items[i]))
            interleave_cells(c->addresses.items[i], tiling, register_bytes);
    routine->memory_size =
        whole_lines(register_bytes + private_bytes * (size_t)(tiling->lanes * tiling->rows));
}
