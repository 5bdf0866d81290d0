/* For each suite's peers.c. There NAME is the loop a competent C programmer would write, NAME_blas the
 * OpenBLAS routine. Each takes the kernel's arguments, then its outputs, then the sizes in workloads.json's
 * order. */
#ifndef GPUCL_BENCH_SUITES_PEERS_H
#define GPUCL_BENCH_SUITES_PEERS_H

#include <cblas.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef const float *restrict In;
typedef float *restrict Out;
typedef const double *restrict In64;
typedef double *restrict Out64;
typedef const int *restrict Indices;
typedef const uint8_t *restrict Bytes;

static inline int min(int a, int b)
{
    return a < b ? a : b;
}

static inline int clamp(int i, int n)
{
    return i < 0 ? 0 : min(i, n - 1);
}

static inline float least(float a, float b)
{
    return a < b ? a : b;
}

static inline float most(float a, float b)
{
    return a > b ? a : b;
}

#endif
