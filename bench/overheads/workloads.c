/* The time to translate each of the benchmark's kernels, and the memory that running one takes. */
#include <math.h>

#include "overheads.h"

enum { MAX_ARGUMENTS = 5, TRANSLATIONS = 5 };

/* Each letter of `arguments` is one: see make_argument(). */
typedef struct workload {
    const char *name, *arguments;
    int64_t cpu_side, gpu_side;
    size_t axis_count;
    gpucl_bounds bounds;
    bool is_weighed; /* for peak memory */
} workload;

static const workload workloads[] = {
    {"axpy", "svv", 16000000, 160000000, 1, GPUCL_BOUNDS_ERROR, true},
    {"map", "vvv", 8000000, 80000000, 1, GPUCL_BOUNDS_ERROR, false},
    {"black-scholes", "vvvss", 4000000, 80000000, 1, GPUCL_BOUNDS_ERROR, false},
    {"matmul", "mm", 1024, 4096, 2, GPUCL_BOUNDS_ERROR, true},
    {"matvec", "mv", 7000, 22000, 1, GPUCL_BOUNDS_ERROR, false},
    {"transpose", "m", 4000, 15000, 2, GPUCL_BOUNDS_ERROR, false},
    {"heat", "ms", 4400, 15000, 2, GPUCL_BOUNDS_CLAMP, false},
    {"blur", "mw", 2880, 11520, 2, GPUCL_BOUNDS_CLAMP, true},
    {"life", "b", 5400, 18000, 2, GPUCL_BOUNDS_WRAP, false},
    {"nbody", "pvs", 8192, 65536, 1, GPUCL_BOUNDS_ERROR, false},
    {"mandelbrot", "sss", 640, 8000, 2, GPUCL_BOUNDS_ERROR, false},
    {"distance", "rr", 1600, 4000, 2, GPUCL_BOUNDS_ERROR, false},
};

enum { WORKLOAD_COUNT = sizeof workloads / sizeof *workloads };

/* An array is only a shape. */
static gpucl_value make_argument(char letter, int64_t side)
{
    switch (letter) {
    case 'v': return GPUCL_F32(NULL, side);
    case 'm': return GPUCL_F32(NULL, side, side);
    case 'b': return GPUCL_U8(NULL, side, side);
    case 'p': return GPUCL_F32(NULL, side, 3);
    case 'r': return GPUCL_F32(NULL, side, 128);
    case 'w': return GPUCL_F32(NULL, 7, 7);
    default: return gpucl_number(0.25);
    }
}

/* With `scale` times the bytes. */
static gpucl_kernel *make_kernel(gpucl_context *context, const workload *workload, double scale,
                                 gpucl_value arguments[MAX_ARGUMENTS])
{
    bool is_gpu = gpucl_device_get_kind(gpucl_context_device(context)) == GPUCL_DEVICE_GPU;
    double base = (double)(is_gpu ? workload->gpu_side : workload->cpu_side);
    int64_t side = llround(base * pow(scale, 1 / (double)workload->axis_count));
    gpucl_kernel *kernel;
    char path[256];
    size_t size;

    snprintf(path, sizeof path, "bench/kernels/%s.js", workload->name);
    char *source = read_file(path, &size);
    check(gpucl_kernel_create(context, source, path, 1, &kernel));
    free(source);
    check(gpucl_kernel_set_entry(kernel, "plain"));
    check(gpucl_kernel_set_bounds(kernel, workload->bounds));
    check(gpucl_kernel_set_constant(kernel, "limit", gpucl_whole(256)));
    check(gpucl_kernel_set_output(kernel, (int64_t[]){side, side}, workload->axis_count));
    for (size_t i = 0; workload->arguments[i]; i++)
        arguments[i] = make_argument(workload->arguments[i], side);
    return kernel;
}

void measure_translation(const char *device)
{
    gpucl_context *context = open_gpucl();

    (void)device;
    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        double times[TRANSLATIONS];

        for (int round = 0; round < TRANSLATIONS; round++) {
            gpucl_value arguments[MAX_ARGUMENTS];
            gpucl_plan *plan;
            double start = now();
            gpucl_kernel *kernel = make_kernel(context, &workloads[i], 1, arguments);

            check(gpucl_kernel_plan(kernel, NULL, arguments, strlen(workloads[i].arguments), &plan));
            times[round] = (now() - start) * 1e3;
            gpucl_plan_release(plan);
            gpucl_kernel_release(kernel);
        }
        printf("translation of %s: %.2f ms\n", workloads[i].name, median(times, TRANSLATIONS));
    }
    gpucl_context_destroy(context);
}

/* Says the arrays' size. */
static void weigh(const workload *workload, double scale)
{
    gpucl_context *context = open_gpucl();
    gpucl_value arguments[MAX_ARGUMENTS] = {0};
    gpucl_kernel *kernel = make_kernel(context, workload, scale, arguments);
    size_t count = strlen(workload->arguments), bytes = 0;
    gpucl_array *array = NULL;

    for (size_t i = 0; i < count; i++) {
        gpucl_value *value = &arguments[i];

        if (value->kind != GPUCL_VALUE_HOST_ARRAY)
            continue;
        check(
            gpucl_array_create(context, (gpucl_type)value->type, value->shape, (size_t)value->rank, &array));
        bytes += gpucl_array_size(array);
        *value = GPUCL_ARRAY(array);
    }
    for (int run = 0; run < 2; run++) {
        check(gpucl_kernel_run(kernel, arguments, count, GPUCL_OUTS(&array)));
        bytes += run == 0 ? gpucl_array_size(array) : 0;
        gpucl_array_release(array);
    }
    bool is_gpu = gpucl_device_get_kind(gpucl_context_device(context)) == GPUCL_DEVICE_GPU;
    say_result((double)bytes, is_gpu ? gpucl_context_statistic(context, GPUCL_PEAK_MEMORY_BYTES) : 0);
    gpucl_context_destroy(context);
}

void workload_child(const char *name, double scale)
{
    for (size_t i = 0; i < WORKLOAD_COUNT; i++)
        if (strcmp(name, workloads[i].name) == 0)
            weigh(&workloads[i], scale);
}

/* Like the baseline, the child that counts loads a saved program. */
void measure_memory(const char *device)
{
    const char *scales[] = {"1", "10"};
    double bare = run_child("bare", device, bare_saved_binary(device)).peak_bytes;

    for (size_t i = 0; i < WORKLOAD_COUNT; i++) {
        for (size_t j = 0; workloads[i].is_weighed && j < sizeof scales / sizeof *scales; j++) {
            run_child("workload", workloads[i].name, scales[j]);
            child_cost cost = run_child("workload", workloads[i].name, scales[j]);

            printf("memory of %s x%s: %.0f MiB above bare, for %.0f MiB of arrays\n", workloads[i].name,
                   scales[j], (cost.peak_bytes - bare) / MEBIBYTE, cost.said / MEBIBYTE);
        }
    }
}
