/* Kernels past a device's limits on arguments, constant memory and private memory. POCL is given small ones.
 */
#include "harness.h"

#define TestOnOpenCL(name)                                                                                   \
    static void device_limits_##name(gpucl_context *gpu);                                                    \
    TEST_ON(device_limits, name, _on_pocl, ON_POCL)                                                          \
    TEST_ON(device_limits, name, _on_pocl_as_gpu, ON_POCL_AS_GPU)                                            \
    static void device_limits_##name(gpucl_context *gpu)

enum { WIDTH = 70001, MANY = 12 };

static const char *source_of(gpucl_kernel *kernel, const gpucl_value *arguments, size_t count)
{
    gpucl_plan *plan;

    OK(gpucl_kernel_plan(kernel, NULL, arguments, count, &plan));
    return gpucl_plan_source(plan);
}

static size_t occurrences(const char *text, const char *word)
{
    size_t count = 0;

    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

static const float *elements_of(gpucl_array *array)
{
    void *elements;

    OK(gpucl_array_map(array, &elements));
    return elements;
}

TestOnOpenCL(numbers_go_to_memory)
{
    gpucl_kernel *kernel = line_kernel(gpu, WIDTH,
                                       "function (v, a, b, c, d, e, f, g, n) {"
                                       "return v[0] + a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g"
                                       " + (n + this.thread.x) % 8; }",
                                       "k.js", 1);
    gpucl_value arguments[9] = {GPUCL_ARRAY(FLOATS(gpu, 1000))};
    gpucl_array *results[MANY];

    testing_device_figures(gpu)->parameter_bytes = 40;
    testing_set_longest_launch(gpu, 1e-6);
    for (int precision = GPUCL_PRECISION_SINGLE; precision <= GPUCL_PRECISION_DOUBLE; precision++) {
        OK(gpucl_kernel_set_precision(kernel, (gpucl_precision)precision));
        OK(gpucl_kernel_set_type(kernel, NULL, GPUCL_FLOAT32));
        /* Each run is queued before the last has ended, and must keep its own numbers. */
        for (int run = 0; run < MANY; run++) {
            for (size_t i = 1; i < 8; i++)
                arguments[i] = gpucl_number(-0.25 - run);
            arguments[8] = gpucl_whole(run);
            OK(gpucl_kernel_run_async(kernel, arguments, 9, GPUCL_OUTS(&results[run]), NULL));
        }
        cr_assert(strstr(source_of(kernel, arguments, 9), "integers->at"));
        for (int run = 0; run < MANY; run++) {
            const float *cells = elements_of(results[run]);
            for (int x = 0; x < WIDTH; x += 1001)
                cr_assert_eq(cells[x], (float)(1000 - 7 - 28 * run + (run + x) % 8));
        }
    }
}

TestOnOpenCL(arrays_are_refused_only_when_their_pointers_do_not_fit)
{
    const char *source = "function (a, b, c, d, e, f) { return a[0] + b[0] + c[0] + d[0] + e[0] + f[0]; }";
    gpucl_value arguments[6];
    gpucl_array *result;

    for (size_t i = 0; i < 6; i++)
        arguments[i] = GPUCL_ARRAY(FLOATS(gpu, (float)(1 << i)));
    testing_device_figures(gpu)->quirks &= ~(unsigned)QUIRK_TAKES_MORE_ARGUMENTS;
    testing_device_figures(gpu)->parameter_bytes = 64;
    OK(gpucl_kernel_run(line_kernel(gpu, 2, source, "k.js", 1), arguments, 6, GPUCL_OUTS(&result)));
    HOLDS(result, 63, 63);
    testing_device_figures(gpu)->parameter_bytes = 63;
    FAILS(gpucl_kernel_run(line_kernel(gpu, 2, source, "k.js", 1), arguments, 6, GPUCL_OUTS(&result)),
          GPUCL_ERROR_UNSUPPORTED, "needs 8 buffers");
}

/* POCL reports room for 128 pointers. */
TestOnOpenCL(a_limit_that_the_driver_does_not_keep_refuses_nothing)
{
    enum { ARRAYS = 150, TEXT_SIZE = 2048 };
    char names[TEXT_SIZE] = "", terms[TEXT_SIZE] = "", source[3 * TEXT_SIZE];
    gpucl_value arguments[ARRAYS];
    gpucl_array *result;

    for (int i = 0; i < ARRAYS; i++) {
        arguments[i] = GPUCL_ARRAY(FLOATS(gpu, (float)i));
        snprintf(names + strlen(names), TEXT_SIZE - strlen(names), "%sa%d", i ? ", " : "", i);
        snprintf(terms + strlen(terms), TEXT_SIZE - strlen(terms), " + a%d[0]", i);
    }
    snprintf(source, sizeof source, "function (%s) { return this.thread.x%s; }", names, terms);
    OK(gpucl_kernel_run(line_kernel(gpu, 2, source, "k.js", 1), arguments, ARRAYS, GPUCL_OUTS(&result)));
    HOLDS(result, 11175, 11176);
}

static void expect_tables(gpucl_context *gpu, size_t constant_count)
{
    gpucl_kernel *kernel =
        line_kernel(gpu, WIDTH,
                    "const reals = [0.5, 1.5, 2.5, 3.5, 4.5, -Infinity], small = [10, 20, 30, 40, 50],"
                    "      large = [2 ** 40, 2 ** 40 + 100, 2 ** 40 + 200, 2 ** 40 + 300, 2 ** 40 + 400, 2 "
                    "** 40 + 500, 2 ** 40 + 600];"
                    "function () { const x = this.thread.x; return reals[x % 5] + small[x % 5] + (large[x % "
                    "7] - 2 ** 40); }",
                    "k.js", 1);
    gpucl_array *result;

    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    cr_assert_eq(occurrences(source_of(kernel, GPUCL_NO_ARGS), "\n__constant "), constant_count);
    const float *cells = elements_of(result);
    for (int x = 0; x < WIDTH; x++)
        cr_assert_eq(cells[x], 10.5F + (float)(11 * (x % 5) + 100 * (x % 7)));
}

TestOnOpenCL(tables_go_to_global_memory)
{
    testing_device_figures(gpu)->constant_count = 2;
    expect_tables(gpu, 2);
    testing_device_figures(gpu)->constant_bytes = 24;
    expect_tables(gpu, 1);
    testing_device_figures(gpu)->constant_bytes = 16;
    expect_tables(gpu, 0);
}

#define COUNTING_KERNEL                                                                                      \
    "function (a) { const n = new Float32Array(1000), x = this.thread.x;"                                    \
    "for (let i = 0; i < 100; i++) n[(i * a[x]) % 1000] += 0.5; return 2 * n[a[x] % 1000]; }"

static gpucl_array *ones(gpucl_context *gpu)
{
    gpucl_array *array;

    OK(gpucl_array_full(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(WIDTH), gpucl_whole(1), &array));
    return array;
}

TestOnOpenCL(local_arrays_get_a_schedule_that_fits_or_are_refused)
{
    gpucl_value argument = GPUCL_ARRAY(ones(gpu));
    gpucl_array *result;

    testing_device_figures(gpu)->private_bytes = 4800;
    gpucl_kernel *kernel = line_kernel(gpu, WIDTH, COUNTING_KERNEL, "k.js", 1);
    OK(gpucl_kernel_run(kernel, &argument, 1, GPUCL_OUTS(&result)));
    cr_assert_eq(elements_of(result)[WIDTH - 1], 1);
    cr_assert_eq(occurrences(source_of(kernel, &argument, 1), "[1000] __attribute__"), 1);

    testing_device_figures(gpu)->private_bytes = 4000;
    FAILS(gpucl_kernel_build(line_kernel(gpu, WIDTH, COUNTING_KERNEL, "k.js", 1), &argument, 1),
          GPUCL_ERROR_UNSUPPORTED,
          "local arrays take 4000 bytes for each cell, and this device has room for 3750");
}

/* Gives the launches that three runs took. Each adds an array and a number to the last one's result. */
static double run_chain(int64_t parameter_bytes)
{
    gpucl_context *gpu = open_target(ON_POCL, GPUCL_FUSE);
    gpucl_array *addends[] = {ones(gpu), ones(gpu), ones(gpu)}, *sum = ones(gpu);
    gpucl_kernel *add = line_kernel(
        gpu, WIDTH, "function (a, b, c) { return a[this.thread.x] + b[this.thread.x] * c; }", "k.js", 1);

    OK(gpucl_context_wait(gpu));
    double before = gpucl_context_statistic(gpu, GPUCL_LAUNCHES);
    testing_device_figures(gpu)->parameter_bytes = parameter_bytes;
    testing_force_fusion(gpu, (forced_fusion){FUSION_CELLS, false});
    for (int i = 0; i < 3; i++) {
        gpucl_array *last = sum;

        OK(gpucl_kernel_run_async(
            add, GPUCL_ARGS(GPUCL_ARRAY(last), GPUCL_ARRAY(addends[i]), gpucl_number(i + 0.5)),
            GPUCL_OUTS(&sum), NULL));
        gpucl_array_release(last);
    }
    cr_assert_eq(elements_of(sum)[WIDTH - 1], 5.5F);
    double launches = gpucl_context_statistic(gpu, GPUCL_LAUNCHES) - before;
    gpucl_context_destroy(gpu);
    return launches;
}

Test(device_limits, a_fused_group_packs_its_numbers_or_is_left_as_runs)
{
    cr_assert_eq(run_chain(48), 1);
    cr_assert_gt(run_chain(32), 1);
}
