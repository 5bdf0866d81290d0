/* The complex constants that passes multiply by. One block holds all of a transform's, each table once.
 * Offsets count complex numbers from the block's start. */
#ifndef GPUCL_OPERATIONS_FFT_TABLES_H
#define GPUCL_OPERATIONS_FFT_TABLES_H

#include "operations/fft/passes.h"

/* A twiddle for every element would double what a pass reads. So with w as the longer line's first root, and
 * c = FFT_FINE_COLUMNS * high + low, the twiddle w^(j c) is coarse + coarse * fine. Leaving the 1 out of
 * `fine` keeps its rounding error small. */
enum { FFT_FINE_COLUMNS = 16 };

typedef enum fft_table_kind {
    FFT_TABLE_STAGE,  /* [j - 1][c] = w^(j c) */
    FFT_TABLE_COARSE, /* [high][j] = w^(j FFT_FINE_COLUMNS high) */
    FFT_TABLE_FINE,   /* [j][low] = w^(j low) - 1 */
    FFT_TABLE_CHIRP,  /* [j] = exp(-pi i j^2 / length) */
    FFT_TABLE_FILTER  /* the spectrum of the chirp's conjugate, over its length, as the passes order it */
} fft_table_kind;

typedef struct fft_table {
    fft_table_kind kind;
    int64_t length, columns;
    fft_factors factors; /* of a filter */
    int64_t offset;
} fft_table;

typedef struct fft_tables {
    arena *arena;
    bool is_double;
    LIST(fft_table) list;
    int64_t length;
} fft_tables;

/* One round of butterflies, which joins `radix` transforms of length `span`. */
typedef struct fft_stage {
    int radix, span;
    int64_t roots; /* its FFT_TABLE_STAGE */
} fft_stage;

typedef struct fft_pass_tables {
    int64_t coarse, fine, chirp, filter;
} fft_pass_tables;

/* These two reserve what is not there yet. The first fills in a stage for each radix. */
void fft_reserve_stages(fft_tables *tables, const fft_factors *radices, fft_stage *stages);
fft_pass_tables fft_reserve_for_pass(fft_tables *tables, const fft_pass *pass);

static inline size_t fft_complex_size(bool is_double)
{
    return is_double ? 2 * sizeof(double) : 2 * sizeof(float);
}

/* Fills in every table of the block but the filters, which take a transform: see filter.h. */
void fft_fill_tables(const fft_tables *tables, void *block);

void fft_fill_chirp(arena *arena, int64_t length, bool is_double, void *out);

#endif
