/* The CPU peers, which Python calls. A workload's takes the kernel's arguments, its outputs, then the sizes.
 * NAME is an OpenMP loop, written to vectorise, and NAME_openblas the library's routine. */
#ifndef BENCH_PEERS_CPU_H
#define BENCH_PEERS_CPU_H

#include <stdint.h>

typedef const float *restrict input;
typedef float *restrict output;

void axpy(float a, input x, input y, output result, int n);
void axpy_openblas(float a, input x, input y, output result, int n);
void map(input a, input b, input c, output result, output added, output divided, int n);
void black_scholes(input spot, input strike, input years, float rate, float sigma, output call, output put,
                   int n);
void matmul(input a, input b, output result, int n);
void matmul_openblas(input a, input b, output result, int n);
void matmul_f64(const double *a, const double *b, double *restrict result, int n);
void matmul_f64_openblas(const double *a, const double *b, double *result, int n);
void matvec(input a, input v, output result, int h, int w);
void matvec_openblas(input a, input v, output result, int h, int w);
void transpose(input a, output result, int h, int w);
void transpose_openblas(input a, output result, int h, int w);
void heat(input u, float rate, output result, int h, int w);
void blur(input picture, input weights, output result, int h, int w);
void life(const uint8_t *grid, output result, int h, int w);
void nbody(input p, input mass, float softening, output result, int n);
void mandelbrot(float x0, float y0, float side, output result, int n, int limit);
void distance(input a, input b, output result, int n, int d);

void dot_openblas(input a, input b, output result, int n);
void dot_f64_openblas(const double *a, const double *b, double *result, int n);
void histogram(const int32_t *values, int32_t *counts, int n);
void histogram_u8(const uint8_t *values, int32_t *counts, int n);

/* Takes `steps` steps towards A u = b. `work` has room for three grids of (n + 2) x (n + 2), all zeros. */
void cg(const double *b, double *restrict u, double *work, int n, int steps);

#endif
