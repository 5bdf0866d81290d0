#include "operations/fft/gpu/schedule.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "operations/fft/gpu/butterfly.h"
#include "operations/fft/tables.h"
#include "operations/operation.h"

enum {
    /* A group takes neighbouring columns together, so that it moves runs of adjacent elements. */
    SECTOR_BYTES = 32,    /* the shortest run that wastes none of the memory's traffic */
    GOOD_RUN_BYTES = 64,  /* worth the largest tile */
    BEST_RUN_BYTES = 256, /* worth a tile of BEST_TILE_BYTES */
    BEST_TILE_BYTES = 65536,
    LARGEST_TILE = 16384, /* elements */

    SMALLEST_GROUP = 128,
    LARGE_GROUP = 512, /* a larger one has a compute unit to itself, which idles at each barrier */
    BEST_HELD = 16,    /* values in an item's registers */
    MOST_HELD = 16,    /* on average, in the largest group */

    SPARE_REGISTERS = 32,
    SPARE_LOCAL_BYTES = 256, /* drivers take a little for themselves */
    STAGE_STEPS = 12,        /* instructions for each element's twiddle and exchange */
    HALVING_STEPS = 3        /* and for each factor of two in a butterfly */
};

static int local_words(const device_figures *device, bool is_double)
{
    return (int)smaller((device->local_bytes - SPARE_LOCAL_BYTES) / (is_double ? 8 : 4),
                        2 * (int64_t)LARGEST_TILE);
}

/* The most values that an item can hold without spilling. A butterfly takes half as much room again. */
static int values_in_registers(const device_figures *device, bool is_double)
{
    const gpu_unit *unit = target_unit(device);

    return (int)((unit->item_registers / unit->register_scale - SPARE_REGISTERS) / (is_double ? 6 : 3));
}

/* The most elements that a group can take. */
static int tile_capacity(const device_figures *device, bool is_double)
{
    return (int)smaller(smaller(local_words(device, is_double), LARGEST_TILE),
                        (int64_t)device->max_group_size *
                            smaller(MOST_HELD, values_in_registers(device, is_double)));
}

fft_limits fft_gpu_limits(const device_figures *device, bool is_double)
{
    int row = tile_capacity(device, is_double);
    int column = row * (int)fft_complex_size(is_double) / SECTOR_BYTES;

    return (fft_limits){row > FFT_LARGEST_RADIX ? row : FFT_LARGEST_RADIX,
                        column > FFT_LARGEST_RADIX ? column : FFT_LARGEST_RADIX, 1};
}

typedef struct search {
    group_schedule trial, best;
    double best_cost;
    int most_items, most_held, element_bytes;
} search;

/* Roughly the instructions for each element, with penalties for what starves the memory. */
static double estimate(const search *search, group_schedule *trial)
{
    double steps = 0;

    trial->held = 1;
    for (int i = 0; i < trial->radices.count; i++) {
        int radix = trial->radices.values[i];
        int held = radix * butterflies_per_item(trial->length, radix, trial->items);

        steps += (STAGE_STEPS + HALVING_STEPS * log2(radix)) * held * trial->items / trial->length;
        if (held > trial->held)
            trial->held = held;
    }
    /* Many values leave room for few groups, and few leave few loads in flight. */
    steps *=
        trial->held > BEST_HELD ? 0.5 + 0.5 * trial->held / BEST_HELD : 1.02 - 0.02 * trial->held / BEST_HELD;
    if (trial->held > search->most_held)
        steps *= 4.0 * trial->held / search->most_held;
    if (trial->lines * trial->items > LARGE_GROUP)
        steps *= 1.25;
    if (trial->reads_rows || trial->writes_rows)
        steps *= 1 + pow((double)SECTOR_BYTES / (trial->items * search->element_bytes), 2) / 2;
    return steps;
}

static void try_item_counts(search *search)
{
    group_schedule *trial = &search->trial;

    for (int i = 0; i < trial->radices.count; i++) {
        for (int each = 1; each <= MOST_HELD; each++) {
            trial->items =
                (int)smaller(divide_up(trial->length / trial->radices.values[i], each), search->most_items);

            double cost = estimate(search, trial);
            if (cost < search->best_cost) {
                search->best = *trial;
                search->best_cost = cost;
            }
        }
    }
}

/* Tries each way to make `rest` from radices that never grow. */
static void try_radices(search *search, int rest, int largest)
{
    fft_factors *radices = &search->trial.radices;

    if (rest == 1)
        try_item_counts(search);
    for (int radix = largest; radix > 1; radix--) {
        if (rest % radix == 0) {
            radices->values[radices->count++] = radix;
            try_radices(search, rest / radix, radix);
            radices->count--;
        }
    }
}

/* Lines side by side make a run of memory. A longer run is faster, until it makes the group too large. */
static int lines_for_columns(int length, int element_bytes, int capacity)
{
    int lines = 1;

    while (2 * lines * length <= capacity && lines * element_bytes < BEST_RUN_BYTES &&
           (lines * element_bytes < GOOD_RUN_BYTES || 2 * lines * length * element_bytes <= BEST_TILE_BYTES))
        lines *= 2;
    return lines;
}

group_schedule fft_schedule_group(const fft_pass *pass, const device_figures *device, bool is_double)
{
    int length = (int)pass->line.count, capacity = tile_capacity(device, is_double);
    bool is_alone = fft_line_count(pass) == 1;
    search search = {.best_cost = INFINITY,
                     .most_held = values_in_registers(device, is_double),
                     .element_bytes = (int)fft_complex_size(is_double)};
    group_schedule *trial = &search.trial;

    *trial = (group_schedule){.length = length,
                              .lines = 1,
                              .items = 1,
                              .held = 1,
                              .reads_rows =
                                  is_alone || llabs(pass->line.in_stride) <= llabs(pass->batch[0].in_stride),
                              .writes_rows = is_alone || pass->line.out_stride <= pass->batch[0].out_stride,
                              .attribute = target_kernel_attribute(device),
                              .local_words = local_words(device, is_double),
                              .banks = 2 * target_unit(device)->banks * BANK_BYTES / search.element_bytes};
    if (!trial->reads_rows || !trial->writes_rows)
        trial->lines =
            (int)smaller(lines_for_columns(length, search.element_bytes, capacity), device->max_group_size);
    search.most_items = device->max_group_size / trial->lines;
    search.best = *trial;
    try_radices(&search, length, FFT_LARGEST_RADIX);

    group_schedule best = search.best;
    while (best.lines * best.items < SMALLEST_GROUP &&
           2 * best.lines * best.items <= device->max_group_size && 2 * best.lines * length <= capacity)
        best.lines *= 2;
    if (length == 1)
        best.radices = (fft_factors){1, {1}};
    /* Values change hands only in an exchange. */
    if (best.radices.count == 1)
        best.writes_rows = best.reads_rows;
    return best;
}

/* The rounds that local memory needs to give each of the group's first items its first value. */
static int count_rounds(const group_schedule *schedule, exchange_layout layout, int block, stage_access stage,
                        bool writes)
{
    int size = (int)smaller(schedule->lines * (int64_t)schedule->items, SMALLEST_GROUP), total = 0;

    for (int first = 0; first < size; first += schedule->banks) {
        int users[MOST_BANKS] = {0}, rounds = 0;

        for (int id = first; id < first + schedule->banks && id < size; id++) {
            int b = stage.takes_rows ? id % schedule->items : id / schedule->lines;
            int line = stage.takes_rows ? id / schedule->items : id % schedule->lines;
            int j = writes ? b / stage.span * block + b % stage.span : b;
            int word = line * layout.line_stride + (j + j / block * layout.padding) * layout.element_stride;

            if (b < schedule->length / stage.radix && ++users[word % schedule->banks] > rounds)
                rounds++;
        }
        total += rounds;
    }
    return total;
}

exchange_layout fft_lay_out_exchange(const group_schedule *schedule, stage_access writer, stage_access reader)
{
    int block = writer.radix * writer.span, lines = schedule->lines, fewest_rounds = INT_MAX;
    exchange_layout best = {0};

    for (int padding = 0; padding < schedule->banks; padding++) {
        int padded = schedule->length / block * (block + padding);

        for (int gap = 0; gap < schedule->banks; gap++) {
            exchange_layout layouts[] = {{padded + gap, 1, padding, lines * (padded + gap)},
                                         {1, lines + gap, padding, padded * (lines + gap)}};

            for (const exchange_layout *each = layouts; each < layouts + 2; each++) {
                /* Local memory also limits how many groups run at once. */
                if (each->words > schedule->local_words || 4 * each->words > 5 * lines * schedule->length)
                    continue;
                int rounds = count_rounds(schedule, *each, block, writer, true) +
                             count_rounds(schedule, *each, block, reader, false);
                if (rounds < fewest_rounds || (rounds == fewest_rounds && each->words < best.words)) {
                    fewest_rounds = rounds;
                    best = *each;
                }
            }
        }
    }
    return best;
}
