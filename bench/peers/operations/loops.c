#include "loops.h"

#include <stdlib.h>
#include <string.h>

void cumsum(const float *values, float *restrict totals, int n)
{
    float total = 0;

    for (int i = 0; i < n; i++)
        totals[i] = total += values[i];
}

int compress(const uint8_t *mask, const float *values, float *restrict kept, int n)
{
    int count = 0;

    for (int i = 0; i < n; i++) {
        kept[count] = values[i];
        count += mask[i] != 0;
    }
    return count;
}

int argmin(const float *values, int n)
{
    int best = 0;

    for (int i = 1; i < n; i++)
        if (values[i] < values[best])
            best = i;
    return best;
}

void scatter_atomic(const int32_t *cells, const float *charges, float *rho, int n, int size)
{
    memset(rho, 0, (size_t)size * sizeof *rho);
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
#pragma omp atomic
        rho[cells[i]] += charges[i];
    }
}

/* OpenMP's own reduction would put each copy on a stack, where a large one does not fit. */
void scatter_copies(const int32_t *cells, const float *charges, float *rho, int n, int size)
{
    memset(rho, 0, (size_t)size * sizeof *rho);
#pragma omp parallel
    {
        float *own = calloc((size_t)size, sizeof *own);

        if (!own)
            abort();
#pragma omp for nowait
        for (int i = 0; i < n; i++)
            own[cells[i]] += charges[i];
#pragma omp critical
        for (int i = 0; i < size; i++)
            rho[i] += own[i];
        free(own);
    }
}
