/* A transform as a list of passes over memory, which every back end runs.
 *
 * A pass transforms many lines, each short enough for a cache or for local memory. A longer line is split
 * into factors, with a pass for each (Cooley and Tukey). A length with a large prime factor becomes a
 * convolution with a chirp, at a longer length that has none (Bluestein).
 *
 * Every pass transforms forwards. Swapping real and imaginary parts before and after gives the inverse. */
#ifndef GPUCL_OPERATIONS_FFT_PASSES_H
#define GPUCL_OPERATIONS_FFT_PASSES_H

#include "base/arena.h"
#include "translate/request.h"

enum {
    FFT_LARGEST_PRIME = 31, /* that has a butterfly */
    FFT_MAX_FACTORS = 32,   /* of one length, and stages of one pass */
    FFT_MAX_BATCH_RANK = MAX_RANK + FFT_MAX_FACTORS
};

typedef enum fft_buffer {
    FFT_INPUT,
    FFT_OUTPUT,
    FFT_SPARE,  /* of the output's size, for an axis that cannot be transformed in place */
    FFT_PADDED, /* for long convolutions */
    FFT_BUFFER_COUNT
} fft_buffer;

/* Strides count elements, and a complex number is one element. */
typedef struct fft_axis {
    int64_t count, in_stride, out_stride;
} fft_axis;

typedef struct fft_factors {
    int count;
    int values[FFT_MAX_FACTORS];
} fft_factors;

typedef struct fft_pass {
    fft_buffer from, to;
    element_type element; /* of what is read */
    bool is_complex;
    fft_axis line;
    fft_axis batch[FFT_MAX_BATCH_RANK]; /* there is at least one, and the nearest in memory comes first */
    int batch_rank;

    /* Element j of a line is element j * columns + c of a longer one, where c is the line's place on the
     * batch axis `column_axis`. With one column that axis is -1. */
    int column_axis;
    int64_t columns;

    /* These happen in order, with the transform after `twiddles_in`. */
    bool begins_axis;  /* an inverse swaps the parts */
    bool chirps_in;    /* elements from `axis_length` on are 0; the others are multiplied by the chirp */
    bool twiddles_in;  /* multiplies by root j * c of the longer line */
    bool convolves;    /* multiplies by row c of the filter, conjugates, and transforms again */
    bool twiddles_out; /* as twiddles_in */
    bool chirps_out;   /* conjugates, multiplies by the chirp, and drops elements from `axis_length` on */
    bool ends_axis;    /* an inverse swaps the parts, and divides by `axis_length` */

    int64_t axis_length;
    fft_factors factors; /* of the convolution's length */
} fft_pass;

/* What a back end can do in one pass. Both lengths are at least FFT_LARGEST_PRIME. */
typedef struct fft_limits {
    int longest_row;    /* of lines whose elements are adjacent */
    int longest_column; /* of the others, which must be taken several at a time */
    int fewest_lines;   /* with fewer, a line is split to make more */
} fft_limits;

typedef struct fft_passes {
    LIST(fft_pass) list;
    bool is_double;
    int64_t lengths[FFT_BUFFER_COUNT]; /* in elements, of all but the input; 0 if unused */
} fft_passes;

/* The passes that take `input`, which is not empty, to a row-major output. Axes count from 0. */
fft_passes fft_decompose(arena *arena, const array_layout *input, const int *axes, size_t axis_count,
                         fft_limits limits);

/* The passes that transform one complex128 line in place, into the order of a convolution's filter. */
fft_passes fft_decompose_filter(arena *arena, const fft_factors *factors);

int64_t fft_line_count(const fft_pass *pass);
int64_t fft_product(const fft_factors *factors);

#endif
