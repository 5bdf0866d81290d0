/* Times two simulations as C enqueues with GPUCL_FUSE, beside the same as pipelines.
 * Usage: enqueues [WIDTH HEIGHT STEPS] */
#include <err.h>
#include <gpucl/gpucl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FIELDS = 3, ROUNDS = 9 };

#define CELL "const { x, y } = this.thread; "
#define SWEEP                                                                                                \
    "function (u, q) { " CELL                                                                                \
    "return (u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x] + q[y][x]) / 4; }"
#define CURL_X "function (e, h) { " CELL "return e[y][x] - 0.5 * (h[y][x] - h[y][x - 1]); }"
#define CURL_Y "function (e, h) { " CELL "return e[y][x] - 0.5 * (h[y][x] - h[y - 1][x]); }"
#define CURL_Z                                                                                               \
    "function (h, a, b) { " CELL "return h[y][x] - 0.5 * (a[y][x + 1] - a[y][x] + b[y + 1][x] - b[y][x]); }"
#define PIPELINE(body)                                                                                       \
    "function (a, b, c, steps) { const s = { output: [a[0].length, a.length], bounds: 'clamp' }; " body " }"

typedef struct simulation {
    gpucl_context *gpu;
    int64_t extent[2], steps;
    gpucl_array *fields[FIELDS];
    gpucl_kernel *kernels[FIELDS];
} simulation;

static void check(gpucl_status status)
{
    if (status != GPUCL_OK)
        errx(1, "%s", gpucl_last_error());
}

static double now_ms(void)
{
    struct timespec time;

    (void)timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec * 1e-6;
}

static void enqueue(const simulation *run, int kernel, const int *inputs, size_t count, int output)
{
    gpucl_value arguments[FIELDS];

    for (size_t i = 0; i < count; i++)
        arguments[i] = gpucl_device_array(run->fields[inputs[i]]);
    check(gpucl_kernel_enqueue(run->kernels[kernel], arguments, count, &run->fields[output], 1));
}

/* Two fields take turns, and the result is in the first. */
static void relax(const simulation *run)
{
    for (int step = 0; step < run->steps; step++)
        enqueue(run, 0, (int[]){2 * (step % 2), 1}, 2, 2 - 2 * (step % 2));
    check(gpucl_array_discard(run->fields[2]));
}

/* Each field is updated in place. */
static void propagate(const simulation *run)
{
    for (int step = 0; step < run->steps; step++) {
        enqueue(run, 0, (int[]){1, 0}, 2, 1);
        enqueue(run, 1, (int[]){2, 0}, 2, 2);
        enqueue(run, 2, (int[]){0, 1, 2}, 3, 0);
    }
    check(gpucl_array_discard(run->fields[1]));
    check(gpucl_array_discard(run->fields[2]));
}

static const struct program {
    const char *name, *kernels[FIELDS], *pipeline;
    void (*enqueue)(const simulation *run);
} programs[] = {{"relaxation",
                 {SWEEP},
                 PIPELINE("const k = gpu.createKernel(" SWEEP ", s); while (steps--) a = k(a, b); return a;"),
                 relax},
                {"propagation",
                 {CURL_X, CURL_Y, CURL_Z},
                 PIPELINE("const kx = gpu.createKernel(" CURL_X ", s), ky = gpu.createKernel(" CURL_Y
                          ", s), kz = gpu.createKernel(" CURL_Z ", s);"
                          "while (steps--) { b = kx(b, a); c = ky(c, a); a = kz(a, b, c); } return a;"),
                 propagate}};

static void compare(const struct program *program, simulation run, const float *start, float *ends[2])
{
    size_t count = (size_t)(run.extent[0] * run.extent[1]), size = count * sizeof *start;
    double best[] = {INFINITY, INFINITY}, gap = 0;
    gpucl_pipeline *pipeline;
    gpucl_array *result;

    check(gpucl_context_create_with(GPUCL_MODE_AUTO, GPUCL_ANY_DEVICE, 0, GPUCL_FUSE, &run.gpu));
    check(gpucl_pipeline_create(run.gpu, program->pipeline, program->name, 1, &pipeline));
    for (int i = 0; i < FIELDS; i++)
        check(gpucl_array_create(run.gpu, GPUCL_FLOAT32, GPUCL_SHAPE(run.extent[1], run.extent[0]),
                                 &run.fields[i]));
    for (int i = 0; i < FIELDS && program->kernels[i]; i++) {
        check(gpucl_kernel_create(run.gpu, program->kernels[i], program->name, i + 1, &run.kernels[i]));
        check(gpucl_kernel_set_output(run.kernels[i], run.extent, 2));
        check(gpucl_kernel_set_bounds(run.kernels[i], GPUCL_BOUNDS_CLAMP));
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < FIELDS; i++)
            check(gpucl_array_write(run.fields[i], start + i, size));
        double began = now_ms();
        check(gpucl_pipeline_run(pipeline, GPUCL_ARGS(GPUCL_ARRAY(run.fields[0]), GPUCL_ARRAY(run.fields[1]),
                                                      GPUCL_ARRAY(run.fields[2]), gpucl_whole(run.steps))));
        check(gpucl_context_wait(run.gpu));
        double between = now_ms();
        program->enqueue(&run);
        check(gpucl_context_wait(run.gpu));
        best[0] = fmin(best[0], now_ms() - between);
        best[1] = fmin(best[1], between - began);
    }
    check(gpucl_pipeline_output(pipeline, NULL, &result));
    check(gpucl_array_read(run.fields[0], ends[0], size));
    check(gpucl_array_read(result, ends[1], size));
    for (size_t i = 0; i < count; i++)
        gap = fabsf(ends[0][i] - ends[1][i]) <= gap ? gap : fabsf(ends[0][i] - ends[1][i]);
    if (!(gap < 1e-3))
        errx(1, "%s: the results differ by %g", program->name, gap);
    printf("%-12s enqueues %8.3f ms, pipeline %8.3f ms, ratio %.2f on %s\n", program->name, best[0], best[1],
           best[0] / best[1], gpucl_device_name(gpucl_context_device(run.gpu)));
    gpucl_context_destroy(run.gpu);
}

int main(int argc, char **argv)
{
    simulation run = {.extent = {2600, 2400}, .steps = 20};

    if (argc == 4)
        run = (simulation){.extent = {strtoll(argv[1], NULL, 10), strtoll(argv[2], NULL, 10)},
                           .steps = strtoll(argv[3], NULL, 10)};
    if ((argc != 1 && argc != 4) || run.extent[0] < 1 || run.extent[1] < 1 || run.steps < 2 || run.steps % 2)
        errx(2, "usage: enqueues [WIDTH HEIGHT STEPS], with an even number of steps");
    size_t count = (size_t)(run.extent[0] * run.extent[1]) + FIELDS;
    float *start = calloc(3 * count, sizeof *start);

    if (!start)
        err(1, "calloc");
    for (size_t i = 0; i < count; i++)
        start[i] = (float)(i * 2654435761u % 1009) / 1009;
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++)
        compare(&programs[i], run, start, (float *[]){start + count, start + 2 * count});
    free(start);
    return 0;
}
