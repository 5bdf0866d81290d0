/* Plain loops, which Python calls. Each takes its arguments, its output, then the sizes. */
#ifndef BENCH_PEERS_OPERATIONS_LOOPS_H
#define BENCH_PEERS_OPERATIONS_LOOPS_H

#include <stdint.h>

void cumsum(const float *values, float *restrict totals, int n);
/* Gives the count. `kept` has room for all. */
int compress(const uint8_t *mask, const float *values, float *restrict kept, int n);
int argmin(const float *values, int n);

/* With OpenMP: by atomic updates, and with a copy of the grid for each thread. */
void scatter_atomic(const int32_t *cells, const float *charges, float *rho, int n, int size);
void scatter_copies(const int32_t *cells, const float *charges, float *rho, int n, int size);

#endif
