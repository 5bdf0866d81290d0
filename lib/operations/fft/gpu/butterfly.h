/* Writes the OpenCL C of a butterfly, with no loops and its roots as constants. */
#ifndef GPUCL_OPERATIONS_FFT_GPU_BUTTERFLY_H
#define GPUCL_OPERATIONS_FFT_GPU_BUTTERFLY_H

#include "base/text.h"

enum { FFT_LARGEST_RADIX = 32 };

/* Adds `void butterfly_RADIX(pair *v)`, which transforms `radix` values in place. */
void fft_write_butterfly(text *out, int radix, bool is_double);

/* An OpenCL C literal of that precision, in the text's arena. */
const char *fft_literal(arena *arena, long double number, bool is_double);

#endif
