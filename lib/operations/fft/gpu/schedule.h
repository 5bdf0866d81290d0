/* How a work-group of a GPU does its part of a pass.
 *
 * The group takes a few lines, and holds them in its work-items' registers. In each stage an item does a few
 * butterflies; then all exchange their values through local memory, in Stockham's order, which needs no final
 * permutation. Real and imaginary parts take turns, so that local memory holds lines twice as long. */
#ifndef GPUCL_OPERATIONS_FFT_GPU_SCHEDULE_H
#define GPUCL_OPERATIONS_FFT_GPU_SCHEDULE_H

#include "operations/fft/passes.h"

typedef struct group_schedule {
    int length;
    fft_factors radices;
    int lines, items; /* of a group, and for each line */
    int held;         /* the most values that an item holds */
    /* Whether neighbouring items take neighbouring elements of one line, or else neighbouring lines. */
    bool reads_rows, writes_rows;
    int local_words, banks; /* a word is one part of a complex number */
    const char *attribute;  /* of its kernel */
} group_schedule;

/* A stage as local memory sees it. Butterfly b reads the elements b + i * length / radix. */
typedef struct stage_access {
    int radix, span;
    bool takes_rows;
} stage_access;

/* Element j of a line is at line * line_stride + (j + j / block * padding) * element_stride, where a block is
 * the writer's radix times its span. */
typedef struct exchange_layout {
    int line_stride, element_stride, padding;
    int words;
} exchange_layout;

fft_limits fft_gpu_limits(const device_figures *device, bool is_double);

group_schedule fft_schedule_group(const fft_pass *pass, const device_figures *device, bool is_double);

/* The layout with the fewest bank conflicts. */
exchange_layout fft_lay_out_exchange(const group_schedule *schedule, stage_access writer,
                                     stage_access reader);

/* How many of a stage's butterflies each item does. */
static inline int butterflies_per_item(int length, int radix, int items)
{
    return (length / radix + items - 1) / items;
}

#endif
