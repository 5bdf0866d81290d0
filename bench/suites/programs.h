/* For the peers.c of each suite of programs: OpenMP loops, fused by hand within a step, and in place where
 * that is natural. Each takes the program's arrays and real numbers, then its output, then the sizes in
 * programs.json's order. */
#ifndef GPUCL_BENCH_SUITES_PROGRAMS_H
#define GPUCL_BENCH_SUITES_PROGRAMS_H

#include "peers.h"

#include <stdbool.h>

/* From omp.h, which clang-tidy may not have. */
int omp_get_thread_num(void);
int omp_get_num_threads(void);

#define INLINE static inline __attribute__((always_inline))

INLINE int wrap(int i, int n)
{
    return i < 0 ? i + n : i >= n ? i - n : i;
}

/* Runs a statement for each x below w. Its ends are peeled, so the macros below cost nothing in between. */
#define ALONG(margin, ...)                                                                                   \
    do {                                                                                                     \
        for (int x = 0; x < min(margin, w); x++) {                                                           \
            enum { edge = 1 };                                                                               \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
        _Pragma("omp simd") for (int x = margin; x < w - margin; x++)                                        \
        {                                                                                                    \
            enum { edge = 0 };                                                                               \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
        for (int x = w - margin < margin ? margin : w - margin; x < w; x++) {                                \
            enum { edge = 1 };                                                                               \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
    } while (0)
#define CLAMP(i) (edge ? clamp(i, w) : (i))
#define WRAP(i) (edge ? wrap(i, w) : (i))
#define OR_ZERO(row, i) (edge && ((i) < 0 || (i) >= w) ? 0 : (row)[i])

/* This thread's share of h rows starts at band(0, h), and ends before band(1, h). */
static inline int band(int end, int h)
{
    return h * (omp_get_thread_num() + end) / omp_get_num_threads();
}

/* Working memory, which the warm-up allocates and later runs reuse. */
static inline void *buffer(int slot, size_t bytes)
{
    static struct {
        void *data;
        size_t bytes;
    } slots[64];
    if (slots[slot].bytes < bytes) {
        free(slots[slot].data);
        slots[slot].data = aligned_alloc(64, (bytes + 63) / 64 * 64);
        slots[slot].bytes = bytes;
    }
    return slots[slot].data;
}

/* The row beyond an edge, for grids up to this wide. */
static const float ZEROS[16384];
static const double ZEROS_64[16384];

#endif
