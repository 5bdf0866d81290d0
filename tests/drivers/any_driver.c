/* What has gone wrong on some real driver. These run on whichever drives the CPU. */
#include "api/harness.h"
#include "cl/queue.h"
#include "runtime/context.h"

static float first_cell(gpucl_context *gpu, const char *source, int64_t width, int candidate)
{
    gpucl_kernel *kernel = line_kernel(gpu, width, source, "last.js", 1);
    gpucl_array *result;
    float cells[3];

    testing_force_candidate(kernel, candidate);
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(gpucl_number(100)), GPUCL_OUTS(&result)));
    OK(gpucl_array_read(result, cells, (size_t)width * sizeof *cells));
    return cells[0];
}

/* Left to vectorise these, Intel's compiler for CPUs crashes, or never ends. */
Test(any_driver, loops_that_drop_earlier_values)
{
    const char *sources[] = {
        "function (n) { return Math.random(); }",
        "function (n) { let v = 0; for (let i = 0; i < n; i++) v = Math.random(); return v; }",
        "function (n) { let a = 1, b = 1; for (let i = 0; i < 2 * this.thread.x + 2; i++) [a, b] = [b, a + "
        "b];"
        "return a; }"};
    gpucl_context *gpu = open_target(ON_POCL, 0), *loop = open_target(ON_C_LOOP, 0);

    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        for (int64_t width = 1; width <= 3; width += 2)
            for (int candidate = 0; candidate < 3; candidate++)
                cr_assert_eq(first_cell(gpu, sources[i], width, candidate),
                             first_cell(loop, sources[i], width, -1));
    gpucl_context_destroy(loop);
    gpucl_context_destroy(gpu);
}

Test(any_driver, magnitude_of_a_widened_integer)
{
    gpucl_context *gpu = open_target(ON_POCL, 0);
    const int32_t numbers[] = {-1, 5, INT32_MIN};
    int64_t cells[3];
    gpucl_array *result;

    gpucl_kernel *kernel =
        line_kernel(gpu, 3, "function (a) { return Math.abs(a[this.thread.x]) - 6; }", "abs.js", 1);
    OK(gpucl_kernel_set_type(kernel, NULL, GPUCL_INT64));
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_I32(numbers, 3)), GPUCL_OUTS(&result)));
    OK(gpucl_array_read(result, cells, sizeof cells));
    cr_assert(cells[0] == -5 && cells[1] == -1 && cells[2] == 2147483642);
    gpucl_context_destroy(gpu);
}

Test(any_driver, runs_under_a_core_limit)
{
    gpucl_context *gpu;
    gpucl_array *result;

    OK(gpucl_context_create_with(GPUCL_MODE_CPU, GPUCL_ANY_DEVICE, 1, GPUCL_REQUIRE_OPENCL, &gpu));
    cr_assert_eq(gpucl_device_compute_units(gpucl_context_device(gpu)), 1);
    OK(gpucl_kernel_run(line_kernel(gpu, 3, GPUCL_JS(function() { return 2 * this.thread.x; })),
                                    GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    HOLDS(result, 0, 2, 4);
    gpucl_context_destroy(gpu);
}

/* The array is large enough that a card would get it, and give it back, through pinned memory. */
Test(any_driver, an_integrated_gpu_gets_no_copies)
{
    enum { COUNT = 3 << 20 };
    gpucl_context *gpu = open_target(ON_POCL_AS_GPU, 0);
    float *numbers = ramp(COUNT + 1);
    gpucl_array *result;

    testing_device_figures(gpu)->shares_host_memory = true;
    gpucl_kernel *kernel = line_kernel(gpu, COUNT, GPUCL_JS(function(a) { return -a[this.thread.x]; }));
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(numbers + 1, COUNT)), GPUCL_OUTS(&result)));
    cr_assert_eq(count_of(kernel, GPUCL_BYTES_UPLOADED), 0);
    OK(gpucl_array_read(result, numbers, COUNT * sizeof *numbers));
    for (int i = 0; i < COUNT; i++)
        if (numbers[i] != (float)(-1 - i))
            cr_assert_fail("cell %d is %g", i, numbers[i]);
    cr_assert_null(((opencl_queue *)gpu->backend)->copy_slots.data);
    free(numbers);
    gpucl_context_destroy(gpu);
}
