/* A tile is some neighbouring lines of a pass, which one thread transforms in its cache. Each lane of a
 * vector has a line of its own, so the butterflies need no shuffles. */
#ifndef GPUCL_OPERATIONS_FFT_HOST_TILE_H
#define GPUCL_OPERATIONS_FFT_HOST_TILE_H

#include "operations/fft/tables.h"

/* The roots of an odd butterfly's own order. */
typedef struct butterfly_roots {
    double cosines[FFT_LARGEST_PRIME], sines[FFT_LARGEST_PRIME];
} butterfly_roots;

typedef struct host_pass {
    fft_pass pass; /* the lanes run along its first batch axis */
    fft_pass_tables tables;
    int stage_count;
    fft_stage stages[FFT_MAX_FACTORS];
    const butterfly_roots *butterflies; /* one for each stage */
    const int *slots;                   /* where each element goes, so that the spectrum comes out in order */
    int tile_lines;                     /* a whole number of vectors */
} host_pass;

typedef struct host_tile {
    const host_pass *pass;
    const void *tables;
    const void *in; /* the first element of the first line */
    void *out;
    int lines;
    int64_t column; /* of the first line */
    bool is_inverse;
    void *workspace;
} host_tile;

/* The code for one precision and one set of instructions. */
typedef struct tile_loops {
    int vector_bytes, lanes;
    void (*transform)(const host_tile *tile);
} tile_loops;

extern const tile_loops fft_portable_single, fft_portable_double;
#ifdef __x86_64__
extern const tile_loops fft_avx2_single, fft_avx2_double, fft_avx512_single, fft_avx512_double;
#endif

/* The workspace has a strip of cells for each vector of lines, and a convolution has one more. A cell is a
 * vector of real parts and one of imaginary parts. The odd cell keeps the strips in different cache sets. */
static inline int64_t strip_cells(const fft_pass *pass)
{
    return pass->line.count + 1;
}

#endif
