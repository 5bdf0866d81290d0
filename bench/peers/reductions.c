#include <string.h>

#include "cpu.h"

enum { BINS = 256 };

void histogram(const int32_t *values, int32_t *counts, int n)
{
    memset(counts, 0, BINS * sizeof *counts);
#pragma omp parallel for reduction(+ : counts[:BINS])
    for (int i = 0; i < n; i++)
        counts[values[i]]++;
}

void histogram_u8(const uint8_t *values, int32_t *counts, int n)
{
    memset(counts, 0, BINS * sizeof *counts);
#pragma omp parallel for reduction(+ : counts[:BINS])
    for (int i = 0; i < n; i++)
        counts[values[i]]++;
}

/* The solver makes the same three passes as gpucl's. Its grids have a border of zeros, in place of tests. */

static double apply(const double *p, double *restrict ap, long n)
{
    double pap = 0;

#pragma omp parallel for reduction(+ : pap)
    for (long y = 1; y <= n; y++) {
#pragma omp simd reduction(+ : pap)
        for (long i = y * (n + 2) + 1; i <= y * (n + 2) + n; i++) {
            ap[i] = 4 * p[i] - p[i - n - 2] - p[i + n + 2] - p[i - 1] - p[i + 1];
            pap += p[i] * ap[i];
        }
    }
    return pap;
}

static double descend(double *restrict r, const double *ap, double alpha, long count)
{
    double rr = 0;

#pragma omp parallel for simd reduction(+ : rr)
    for (long i = 0; i < count; i++) {
        r[i] -= alpha * ap[i];
        rr += r[i] * r[i];
    }
    return rr;
}

static void turn(double *restrict p, double *restrict u, const double *r, double alpha, double beta, long n)
{
#pragma omp parallel for
    for (long y = 0; y < n; y++) {
#pragma omp simd
        for (long x = 0; x < n; x++) {
            long i = (y + 1) * (n + 2) + x + 1;
            u[y * n + x] += alpha * p[i];
            p[i] = r[i] + beta * p[i];
        }
    }
}

void cg(const double *b, double *restrict u, double *work, int n, int steps)
{
    long count = (n + 2L) * (n + 2);
    double *p = work, *r = p + count, *ap = r + count, rr = 0;

#pragma omp parallel for reduction(+ : rr)
    for (long y = 0; y < n; y++) {
        for (long x = 0; x < n; x++) {
            long i = (y + 1) * (n + 2) + x + 1;
            p[i] = r[i] = b[y * n + x];
            u[y * n + x] = 0;
            rr += r[i] * r[i];
        }
    }
    for (int step = 0; step < steps; step++) {
        double alpha = rr / apply(p, ap, n), next_rr = descend(r, ap, alpha, count);
        turn(p, u, r, alpha, next_rr / rr, n);
        rr = next_rr;
    }
}
