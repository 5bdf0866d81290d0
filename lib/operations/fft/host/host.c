#include "operations/fft/host/host.h"

#include "operations/fft/roots.h"

enum {
    LONGEST_ROW = 16384,
    LONGEST_COLUMN = 1024,
    TILE_BYTES = 262144, /* it should stay in a core's own cache */
    RUN_BYTES = 1024,
    SMALLEST_TILE = 1024,   /* elements, which repay a tile's set-up */
    TASK_ELEMENTS = 1 << 15 /* fewer do not repay waking a thread */
};

const tile_loops *fft_tile_loops(bool is_double, int most_vector_bytes)
{
#ifdef __x86_64__
    if (most_vector_bytes >= fft_avx512_single.vector_bytes && __builtin_cpu_supports("avx512f"))
        return is_double ? &fft_avx512_double : &fft_avx512_single;
    if (most_vector_bytes >= fft_avx2_single.vector_bytes && __builtin_cpu_supports("avx2") &&
        __builtin_cpu_supports("fma"))
        return is_double ? &fft_avx2_double : &fft_avx2_single;
#endif
    (void)most_vector_bytes;
    return is_double ? &fft_portable_double : &fft_portable_single;
}

fft_limits fft_host_limits(const tile_loops *loops)
{
    return (fft_limits){LONGEST_ROW, LONGEST_COLUMN, loops->lanes};
}

/* Eights, then a four or two fours or a two, then odd primes. */
static fft_factors choose_radices(int64_t length)
{
    fft_factors radices = {0};

    while (length % 2 == 0) {
        int radix = length % 8 == 0 && length % 32 != 16 ? 8 : length % 4 == 0 ? 4 : 2;

        radices.values[radices.count++] = radix;
        length /= radix;
    }
    for (int prime = 3; length > 1; prime += 2)
        for (; length % prime == 0; length /= prime)
            radices.values[radices.count++] = prime;
    return radices;
}

static const butterfly_roots *make_butterflies(arena *arena, const fft_factors *radices)
{
    butterfly_roots *butterflies = ARENA_ARRAY(arena, butterfly_roots, (size_t)radices->count);

    for (int stage = 0; stage < radices->count; stage++) {
        unit_roots roots = unit_roots_create(arena, radices->values[stage]);

        for (int i = 0; i < roots.order; i++) {
            butterflies[stage].cosines[i] = (double)unit_root_at(&roots, i).re;
            butterflies[stage].sines[i] = (double)-unit_root_at(&roots, i).im;
        }
    }
    return butterflies;
}

/* An element's slot is its number with the digits reversed. */
static const int *make_slots(arena *arena, const host_pass *pass)
{
    int *slots = ARENA_ARRAY(arena, int, (size_t)pass->pass.line.count);

    for (int j = 0; j < pass->pass.line.count; j++) {
        for (int stage = pass->stage_count - 1, rest = j; stage >= 0; stage--) {
            slots[j] += rest % pass->stages[stage].radix * pass->stages[stage].span;
            rest /= pass->stages[stage].radix;
        }
    }
    return slots;
}

/* The nearest axis is the best for the lanes, unless it would leave most of them idle. */
static void choose_lane_axis(fft_pass *pass, int lanes)
{
    int chosen = 0;

    for (int i = 1; i < pass->batch_rank && 2 * pass->batch[chosen].count < lanes; i++)
        if (pass->batch[i].count > pass->batch[chosen].count)
            chosen = i;

    fft_axis nearest = pass->batch[0];
    pass->batch[0] = pass->batch[chosen];
    pass->batch[chosen] = nearest;
    if (pass->column_axis == 0 || pass->column_axis == chosen)
        pass->column_axis = chosen - pass->column_axis;
}

/* Columns are taken many at a time, since memory is slow in short runs. */
static int choose_tile_lines(const fft_pass *pass, const tile_loops *loops)
{
    int64_t cell_bytes = 2 * (int64_t)loops->vector_bytes, length = pass->line.count;
    int64_t strips = divide_up(SMALLEST_TILE, length * loops->lanes);

    if (pass->line.in_stride != 1 || pass->line.out_stride != 1)
        while (strips * cell_bytes < RUN_BYTES && 2 * strips * length * cell_bytes <= TILE_BYTES)
            strips *= 2;
    return (int)smaller(strips, divide_up(pass->batch[0].count, loops->lanes)) * loops->lanes;
}

host_passes fft_host_prepare(const fft_passes *passes, const tile_loops *loops, fft_tables *tables)
{
    host_passes prepared = {loops, ARENA_ARRAY(tables->arena, host_pass, passes->list.count),
                            passes->list.count, 0};

    for (size_t i = 0; i < prepared.count; i++) {
        host_pass *each = &prepared.items[i];
        fft_factors radices = choose_radices(passes->list.items[i].line.count);

        each->pass = passes->list.items[i];
        choose_lane_axis(&each->pass, loops->lanes);
        each->tables = fft_reserve_for_pass(tables, &each->pass);
        each->stage_count = radices.count;
        fft_reserve_stages(tables, &radices, each->stages);
        each->butterflies = make_butterflies(tables->arena, &radices);
        each->slots = make_slots(tables->arena, each);
        each->tile_lines = choose_tile_lines(&each->pass, loops);

        int64_t cells = (each->tile_lines / loops->lanes + each->pass.convolves) * strip_cells(&each->pass);
        size_t size = (size_t)divide_up(cells * 2 * loops->vector_bytes, CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
        if (size > prepared.workspace_size)
            prepared.workspace_size = size;
    }
    return prepared;
}

typedef struct pass_job {
    const host_passes *passes;
    const host_pass *pass;
    const host_memory *memory;
    bool is_inverse;
    int64_t tiles_across, tile_count, tiles_per_task;
} pass_job;

static host_tile find_tile(const pass_job *job, int64_t index, int worker)
{
    const fft_pass *pass = &job->pass->pass;
    int64_t first_line = index % job->tiles_across * job->pass->tile_lines, in = 0, out = 0;
    host_tile tile = {.pass = job->pass,
                      .tables = job->memory->tables,
                      .lines = (int)smaller(job->pass->tile_lines, pass->batch[0].count - first_line),
                      .is_inverse = job->is_inverse,
                      .workspace =
                          (char *)job->memory->workspace + (size_t)worker * job->passes->workspace_size};

    for (int axis = 0; axis < pass->batch_rank; axis++) {
        int64_t place = axis == 0 ? first_line : index % pass->batch[axis].count;

        index /= axis == 0 ? job->tiles_across : pass->batch[axis].count;
        in += place * pass->batch[axis].in_stride;
        out += place * pass->batch[axis].out_stride;
        if (axis == pass->column_axis)
            tile.column = place;
    }
    int64_t real_size = job->passes->loops->vector_bytes / job->passes->loops->lanes;
    tile.in = (char *)job->memory->buffers[pass->from] +
              in * (pass->is_complex ? 2 : 1) * (int64_t)element_size(pass->element);
    tile.out = (char *)job->memory->buffers[pass->to] + out * 2 * real_size;
    return tile;
}

static void run_task(void *data, int64_t task, int worker)
{
    const pass_job *job = data;
    int64_t first = task * job->tiles_per_task, end = smaller(first + job->tiles_per_task, job->tile_count);

    for (int64_t index = first; index < end; index++) {
        host_tile tile = find_tile(job, index, worker);

        job->passes->loops->transform(&tile);
    }
}

void fft_host_run(operation *op, const host_passes *passes, const host_memory *memory, bool is_inverse)
{
    for (const host_pass *each = passes->items; each < passes->items + passes->count; each++) {
        int64_t across = each->pass.batch[0].count;
        pass_job job = {passes, each, memory, is_inverse,
                        .tiles_across = divide_up(across, each->tile_lines)};

        job.tile_count = fft_line_count(&each->pass) / across * job.tiles_across;
        job.tiles_per_task =
            op ? divide_up(TASK_ELEMENTS, each->tile_lines * each->pass.line.count) : job.tile_count;
        if (op)
            operation_share(op, divide_up(job.tile_count, job.tiles_per_task), run_task, &job);
        else
            run_task(&job, 0, 0);
    }
}
