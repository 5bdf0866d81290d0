#include <math.h>
#include <string.h>

#include "cpu.h"

static long least(long a, long b)
{
    return a < b ? a : b;
}

static long clamped(long i, long length)
{
    return i < 0 ? 0 : least(i, length - 1);
}

void axpy(float a, input x, input y, output result, int n)
{
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        result[i] = a * x[i] + y[i];
}

void map(input a, input b, input c, output result, output added, output divided, int n)
{
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) {
        float total = a[i] + b[i];
        result[i] = divided[i] = total / c[i];
        added[i] = total;
    }
}

static inline float cdf(float d)
{
    float t = 1 / (1 + 0.2316419f * fabsf(d));
    float inner = 1.781477937f + t * (-1.821255978f + t * 1.330274429f);
    float beyond = 0.39894228f * expf(-0.5f * d * d) * t * (0.31938153f + t * (-0.356563782f + t * inner));
    return d > 0 ? 1 - beyond : beyond;
}

void black_scholes(input spot, input strike, input years, float rate, float sigma, output call, output put,
                   int n)
{
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) {
        float width = sigma * sqrtf(years[i]), present = strike[i] * expf(-rate * years[i]);
        float d = (logf(spot[i] / strike[i]) + (rate + 0.5f * sigma * sigma) * years[i]) / width;
        float price = spot[i] * cdf(d) - present * cdf(d - width);
        put[i] = price - spot[i] + present;
        call[i] = price;
    }
}

void matmul(input a, input b, output result, int n)
{
#pragma omp parallel for
    for (long y = 0; y < n; y++) {
        memset(&result[y * n], 0, (size_t)n * sizeof *result);
        for (long k = 0; k < n; k++)
#pragma omp simd
            for (long x = 0; x < n; x++)
                result[y * n + x] += a[y * n + k] * b[k * n + x];
    }
}

void matmul_f64(const double *a, const double *b, double *restrict result, int n)
{
#pragma omp parallel for
    for (long y = 0; y < n; y++) {
        memset(&result[y * n], 0, (size_t)n * sizeof *result);
        for (long k = 0; k < n; k++)
#pragma omp simd
            for (long x = 0; x < n; x++)
                result[y * n + x] += a[y * n + k] * b[k * n + x];
    }
}

void matvec(input a, input v, output result, int h, int w)
{
#pragma omp parallel for
    for (long row = 0; row < h; row++) {
        float sum = 0;
        for (long k = 0; k < w; k++)
            sum += a[row * w + k] * v[k];
        result[row] = sum;
    }
}

void transpose(input a, output result, int h, int w)
{
    const long block = 64;

#pragma omp parallel for
    for (long y0 = 0; y0 < h; y0 += block)
        for (long x0 = 0; x0 < w; x0 += block)
            for (long y = y0; y < least(y0 + block, h); y++)
                for (long x = x0; x < least(x0 + block, w); x++)
                    result[y * w + x] = a[x * h + y];
}

void heat(input u, float rate, output result, int h, int w)
{
#pragma omp parallel for
    for (long y = 0; y < h; y++) {
        const float *below = &u[clamped(y - 1, h) * w], *row = &u[y * w], *above = &u[clamped(y + 1, h) * w];
#pragma omp simd
        for (long x = 1; x < w - 1; x++)
            result[y * w + x] = row[x] + rate * (below[x] + above[x] + row[x - 1] + row[x + 1] - 4 * row[x]);
        for (long x = 0; x < w; x += w - 1)
            result[y * w + x] = row[x] + rate * (below[x] + above[x] + row[x ? x - 1 : 1] - 3 * row[x]);
    }
}

enum { RADIUS = 3, TAPS = 2 * RADIUS + 1 };

static void add_filtered_row(input row, input taps, output sums, long w)
{
    for (long x = RADIUS; x < w - RADIUS; x++) {
        float sum = sums[x];
        for (long i = 0; i < TAPS; i++)
            sum += taps[i] * row[x + i - RADIUS];
        sums[x] = sum;
    }
    for (long x = 0; x < RADIUS; x++) {
        for (long i = 0; i < TAPS; i++) {
            sums[x] += taps[i] * row[clamped(x + i - RADIUS, w)];
            sums[w - 1 - x] += taps[i] * row[clamped(w - 1 - x + i - RADIUS, w)];
        }
    }
}

void blur(input picture, input weights, output result, int h, int w)
{
#pragma omp parallel for
    for (long y = 0; y < h; y++) {
        memset(&result[y * w], 0, (size_t)w * sizeof *result);
        for (long j = 0; j < TAPS; j++)
            add_filtered_row(&picture[clamped(y + j - RADIUS, h) * w], &weights[j * TAPS], &result[y * w], w);
    }
}

/* Each row takes three passes, in bytes for as long as it can, which is what lets them vectorise. */
void life(const uint8_t *grid, output result, int h, int w)
{
#pragma omp parallel for
    for (long y = 0; y < h; y++) {
        const uint8_t *below = &grid[(y + h - 1) % h * w], *row = &grid[y * w],
                      *above = &grid[(y + 1) % h * w];
        uint8_t columns[w + 2], lives[w];

        for (long x = 0; x < w; x++)
            columns[x + 1] = (uint8_t)(below[x] + row[x] + above[x]);
        columns[0] = (uint8_t)(below[w - 1] + row[w - 1] + above[w - 1]);
        columns[w + 1] = (uint8_t)(below[0] + row[0] + above[0]);
        for (long x = 0; x < w; x++)
            lives[x] = (uint8_t)((columns[x] + columns[x + 1] + columns[x + 2] - row[x]) | row[x]) == 3;
        for (long x = 0; x < w; x++)
            result[y * w + x] = lives[x];
    }
}

void nbody(input p, input mass, float softening, output result, int n)
{
    float along[3][n]; /* unit strides, for the inner loop */

    for (long k = 0; k < n; k++)
        for (long axis = 0; axis < 3; axis++)
            along[axis][k] = p[3 * k + axis];
#pragma omp parallel for
    for (long me = 0; me < n; me++) {
        float ax = 0, ay = 0, az = 0;
        for (long k = 0; k < n; k++) {
            float dx = along[0][k] - p[3 * me], dy = along[1][k] - p[3 * me + 1],
                  dz = along[2][k] - p[3 * me + 2];
            float near = 1 / sqrtf(dx * dx + dy * dy + dz * dz + softening);
            float weight = mass[k] * near * near * near;
            ax += weight * dx;
            ay += weight * dy;
            az += weight * dz;
        }
        result[3 * me] = ax;
        result[3 * me + 1] = ay;
        result[3 * me + 2] = az;
    }
}

static int escape_count(float a, float b, int limit)
{
    float re = 0, im = 0;
    int count = 0;

    while (count < limit && re * re + im * im <= 4) {
        float squared = re * re - im * im;
        im = 2 * re * im + b;
        re = squared + a;
        count++;
    }
    return count;
}

void mandelbrot(float x0, float y0, float side, output result, int n, int limit)
{
#pragma omp parallel for schedule(dynamic)
    for (long y = 0; y < n; y++)
        for (long x = 0; x < n; x++)
            result[y * n + x] =
                (float)escape_count(x0 + side * (float)x / (float)n, y0 + side * (float)y / (float)n, limit);
}

void distance(input a, input b, output result, int n, int d)
{
#pragma omp parallel for
    for (long y = 0; y < n; y++) {
        for (long x = 0; x < n; x++) {
            float sum = 0;
            for (long k = 0; k < d; k++)
                sum += fabsf(a[y * d + k] - b[x * d + k]);
            result[y * n + x] = sum;
        }
    }
}
