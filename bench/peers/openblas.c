#include <cblas.h>

#include "cpu.h"

void axpy_openblas(float a, input x, input y, output result, int n)
{
    cblas_scopy(n, y, 1, result, 1);
    cblas_saxpy(n, a, x, 1, result, 1);
}

void matmul_openblas(input a, input b, output result, int n)
{
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, result, n);
}

void matmul_f64_openblas(const double *a, const double *b, double *result, int n)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, result, n);
}

void matvec_openblas(input a, input v, output result, int h, int w)
{
    cblas_sgemv(CblasRowMajor, CblasNoTrans, h, w, 1, a, w, v, 1, 0, result, 1);
}

/* OpenBLAS transposes on one thread, so OpenMP deals out bands of the result. */
void transpose_openblas(input a, output result, int h, int w)
{
    const int band = 256;

#pragma omp parallel for
    for (long y = 0; y < h; y += band) {
        int rows = h - y < band ? (int)(h - y) : band;
        cblas_somatcopy(CblasRowMajor, CblasTrans, w, rows, 1, &a[y], h, &result[y * w], w);
    }
}

void dot_openblas(input a, input b, output result, int n)
{
    *result = cblas_sdot(n, a, 1, b, 1);
}

void dot_f64_openblas(const double *a, const double *b, double *result, int n)
{
    *result = cblas_ddot(n, a, 1, b, 1);
}
