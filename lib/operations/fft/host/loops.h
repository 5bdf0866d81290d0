/* The code of a tile, which is compiled once for each precision and set of instructions.
 *
 * Define TILE_LOOPS as the name of the result, IS_DOUBLE, VECTOR_BYTES, and perhaps INSTRUCTIONS. */
#include <string.h>

#include "operations/fft/host/tile.h"

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef __clang__
#define USE_INSTRUCTIONS(names)                                                                              \
    PRAGMA(clang attribute push(__attribute__((target(names))), apply_to = function))
#else
#define USE_INSTRUCTIONS(names) PRAGMA(GCC target(names))
#endif

#ifdef INSTRUCTIONS
USE_INSTRUCTIONS(INSTRUCTIONS)
#endif

#include "operations/fft/host/cells.h"

#include "operations/fft/host/butterflies.h"
#include "operations/fft/host/transfers.h"

/* The lines of one strip. */
typedef struct lanes {
    int first, count;
    int64_t column, column_step;
} lanes;

INLINE const real *table_at(const host_tile *tile, int64_t index)
{
    return (const real *)tile->tables + 2 * index;
}

/* `slots` is NULL for a strip that is in order. */
static void apply_twiddles(const host_tile *tile, lanes lanes, cell *strip, const int *slots)
{
    const host_pass *pass = tile->pass;
    int64_t length = pass->pass.line.count;
    const real *coarse = table_at(tile, pass->tables.coarse + lanes.column / FFT_FINE_COLUMNS * length);
    const real *fine = table_at(tile, pass->tables.fine + lanes.column % FFT_FINE_COLUMNS);

    for (int64_t j = 1; j < length; j++) {
        cell root = broadcast_cell(coarse + 2 * j), *value = &strip[slots ? slots[j] : j];
        cell rest = read_lanes(fine + 2 * j * FFT_FINE_COLUMNS, lanes.column_step, LANES);

        *value = times(*value, plus(root, times(root, rest)));
    }
}

static void apply_chirp(const host_tile *tile, lanes lanes, cell *strip, const int *slots)
{
    const fft_pass *pass = &tile->pass->pass;
    const real *chirp = table_at(tile, tile->pass->tables.chirp + lanes.column);

    for (int64_t j = 0; j < pass->line.count; j++) {
        int count = lanes_from(lanes.first, lines_within_axis(tile, j));

        if (count <= 0)
            break;
        cell factor = read_lanes(chirp + 2 * j * pass->columns, lanes.column_step, count);
        if (slots)
            strip[slots[j]] = times(strip[slots[j]], factor);
        else
            strip[j] = times(conjugate(strip[j]), factor);
    }
}

/* The spectrum must go to its slots for the second transform, which cannot be done in place. */
static void apply_filter(const host_tile *tile, lanes lanes, cell *strip)
{
    const host_pass *pass = tile->pass;
    int64_t length = pass->pass.line.count;
    const real *filter = table_at(tile, pass->tables.filter + lanes.column * length);
    cell *spectrum = strip_of(tile, pass->tile_lines);

    memcpy(spectrum, strip, (size_t)length * sizeof *strip);
    for (int64_t k = 0; k < length; k++)
        strip[pass->slots[k]] = conjugate(
            times(spectrum[k], read_lanes(filter + 2 * k, lanes.column_step * length, lanes.count)));
}

static void transform_strip(const host_tile *tile, int first_line)
{
    const fft_pass *pass = &tile->pass->pass;
    int64_t step = pass->column_axis == 0;
    lanes lanes = {first_line, lanes_from(first_line, tile->lines), tile->column + step * first_line, step};
    cell *strip = strip_of(tile, first_line);

    if (pass->chirps_in)
        apply_chirp(tile, lanes, strip, tile->pass->slots);
    if (pass->twiddles_in)
        apply_twiddles(tile, lanes, strip, tile->pass->slots);
    run_stages(tile, tile->pass->stage_count, strip, pass->line.count);
    if (pass->convolves) {
        apply_filter(tile, lanes, strip);
        run_stages(tile, tile->pass->stage_count, strip, pass->line.count);
    }
    if (pass->twiddles_out)
        apply_twiddles(tile, lanes, strip, NULL);
    if (pass->chirps_out)
        apply_chirp(tile, lanes, strip, NULL);
}

static void transform_tile(const host_tile *tile)
{
    load_tile(tile);
    for (int line = 0; line < tile->lines; line += LANES)
        transform_strip(tile, line);
    store_tile(tile);
}

#if defined(INSTRUCTIONS) && defined(__clang__)
#pragma clang attribute pop
#endif

const tile_loops TILE_LOOPS = {VECTOR_BYTES, LANES, transform_tile};
