/* Multiplies two matrices with gpucl and with a plain C loop. Usage: matmul [SIZE] */
#include <inttypes.h>
#include <time.h>

#include "sample.h"

enum { TIMED_RUNS = 3 };

static double milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

/* On one core, with the loops in the order that suits the cache and lets the compiler vectorise. */
static void multiply_in_c(const float *a, const float *b, float *c, int64_t n)
{
    for (int64_t y = 0; y < n; y++) {
        for (int64_t x = 0; x < n; x++)
            c[y * n + x] = 0;
        for (int64_t i = 0; i < n; i++)
            for (int64_t x = 0; x < n; x++)
                c[y * n + x] += a[y * n + i] * b[i * n + x];
    }
}

/* From host memory to host memory. */
static void multiply_in_gpucl(gpucl_kernel *matmul, const float *a, const float *b, float *c, int64_t n)
{
    gpucl_array *product;

    check(gpucl_kernel_run(matmul, GPUCL_ARGS(GPUCL_F32(a, n, n), GPUCL_F32(b, n, n)), GPUCL_OUTS(&product)));
    check(gpucl_array_read(product, c, gpucl_array_size(product)));
    gpucl_array_release(product);
}

int main(int argc, char **argv)
{
    int64_t n = count_argument(argc, argv, 1024);
    size_t count = (size_t)n * (size_t)n;
    float *a = allocate(count, 4 * sizeof *a), *b = a + count, *got = b + count, *want = got + count;
    uint64_t state = 1;
    for (size_t i = 0; i < count; i++) {
        a[i] = (float)next_uniform(&state);
        b[i] = (float)next_uniform(&state);
    }

    gpucl_context *gpu = open_device();
    gpucl_kernel *matmul;
    check(gpucl_kernel_create(gpu, GPUCL_JS(function (a, b) {
        let sum = 0;
        for (let i = 0; i < b.length; i++) sum += a[this.thread.y][i] * b[i][this.thread.x];
        return sum;
    }), &matmul));
    check(gpucl_kernel_set_output(matmul, GPUCL_EXTENT(n, n)));

    double start = milliseconds();
    multiply_in_gpucl(matmul, a, b, got, n);
    double first_time = milliseconds() - start, gpucl_time = INFINITY, c_time = INFINITY;
    for (int run = 0; run < TIMED_RUNS; run++) {
        start = milliseconds();
        multiply_in_gpucl(matmul, a, b, got, n);
        double middle = milliseconds();
        multiply_in_c(a, b, want, n);
        gpucl_time = fmin(gpucl_time, middle - start);
        c_time = fmin(c_time, milliseconds() - middle);
    }

    printf("result: %" PRId64 " x %" PRId64 " product, c[0][0] = %.4f\n", n, n, got[0]);
    printf("gpucl:  %.2f ms, transfers included (%.0f ms the first time, with the build)\n", gpucl_time,
           first_time);
    printf("C loop: %.2f ms on one core\n", c_time);
    printf("speed-up: %.1f times, best of %d runs each\n", c_time / gpucl_time, TIMED_RUNS);

    double error = 0;
    for (size_t i = 0; i < count; i++)
        error = worst(error, got[i] / want[i], 1);
    gpucl_context_destroy(gpu);
    free(a);
    return verdict("largest relative difference", error, 1e-4);
}
