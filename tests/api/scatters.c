/* Scatters of each size that has a way of its own, against a plain loop. */
#include <math.h>

#include "api/harness.h"
#include "base/element.h"

enum { CELLS = 200003, STEP = 7919, MEBIBYTE = 1 << 20 };

static const char *const sources[] = {
    [GPUCL_REDUCE_SUM] =
        "function (n) { const {x} = this.thread; if (x % 5) this.scatter.g[x * 7919 % n] += x % 3; }",
    [GPUCL_REDUCE_MAX] = "function (n) { const {x} = this.thread, {g} = this.scatter, i = x * 7919 % n;"
                         "if (x % 5) g[i] = Math.max(g[i], x % 3); }"};

static double element_at(const void *elements, gpucl_type type, int64_t i)
{
    switch (type) {
    case GPUCL_FLOAT16: return half_to_float(((const uint16_t *)elements)[i]);
    case GPUCL_FLOAT32: return ((const float *)elements)[i];
    case GPUCL_INT16: return ((const int16_t *)elements)[i];
    default: return (double)((const uint64_t *)elements)[i];
    }
}

static gpucl_kernel *scatter_kernel(gpucl_context *gpu, gpucl_reduction kind, gpucl_type type, int64_t size)
{
    gpucl_kernel *kernel = line_kernel(gpu, CELLS, sources[kind], "scatter.js", 1);

    OK(gpucl_kernel_add_scatter(kernel, "g", &size, 1));
    OK(gpucl_kernel_set_type(kernel, "g", type));
    return kernel;
}

static void check_scatter(gpucl_context *gpu, gpucl_reduction kind, gpucl_type type, int64_t size)
{
    double least = type == GPUCL_UINT64 ? 0 : type == GPUCL_INT16 ? INT16_MIN : -HUGE_VAL;
    double *expected = malloc((size_t)size * sizeof *expected);
    gpucl_array *grid;
    void *elements;
    int64_t wrong = 0;

    cr_assert(expected);
    for (int64_t i = 0; i < size; i++)
        expected[i] = kind == GPUCL_REDUCE_SUM ? 0 : least;
    for (int64_t x = 0; x < CELLS; x++) {
        double *element = &expected[x * STEP % size], term = (double)(x % 3);

        if (x % 5)
            *element = kind == GPUCL_REDUCE_SUM ? *element + term : fmax(*element, term);
    }
    OK(gpucl_kernel_run(scatter_kernel(gpu, kind, type, size), GPUCL_ARGS(gpucl_whole(size)),
                        GPUCL_OUTS(&grid)));
    OK(gpucl_array_map(grid, &elements));
    for (int64_t i = 0; i < size; i++)
        wrong += element_at(elements, type, i) != expected[i];
    cr_expect_eq(wrong, 0, "%d elements of %d are wrong, in %s", (int)wrong, (int)size,
                 gpucl_type_name(type));
    gpucl_array_release(grid);
    free(expected);
}

TestEach(scatters, of_every_size)
{
    static const int64_t sizes[] = {101, 70001, 1100009, 9000011};

    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        check_scatter(gpu, GPUCL_REDUCE_SUM, GPUCL_FLOAT32, sizes[i]);
        check_scatter(gpu, GPUCL_REDUCE_SUM, GPUCL_FLOAT16, sizes[i]);
        check_scatter(gpu, GPUCL_REDUCE_MAX, GPUCL_INT16, sizes[i]);
        check_scatter(gpu, GPUCL_REDUCE_MAX, GPUCL_UINT64, sizes[i]);
    }
}

static int64_t planned_scratch(gpucl_kernel *kernel, int64_t size)
{
    gpucl_plan *made;
    int64_t bytes = 0;

    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(INT64_C(1) << 33)));
    OK(gpucl_kernel_plan(kernel, NULL, GPUCL_ARGS(gpucl_whole(size)), &made));
    for (size_t i = 0; i < plan_behind(made)->scratch_count; i++)
        bytes += plan_behind(made)->scratch_bytes[i];
    return bytes;
}

static int64_t scratch_bytes(int cores, bool is_gpu, int64_t size)
{
    gpucl_context *gpu = open_target(ON_POCL, 0);

    testing_device_figures(gpu)->compute_units = cores;
    testing_device_figures(gpu)->kind = is_gpu ? DEVICE_GPU : DEVICE_CPU;
    int64_t bytes = planned_scratch(scatter_kernel(gpu, GPUCL_REDUCE_SUM, GPUCL_FLOAT32, size), size);
    gpucl_context_destroy(gpu);
    return bytes;
}

Test(scatters, take_bounded_memory_on_any_number_of_cores)
{
    for (int cores = 1; cores <= 512; cores *= 8)
        for (int64_t size = 1009; size < INT32_MAX; size *= 7)
            for (int is_gpu = 0; is_gpu < 2; is_gpu++)
                cr_expect_leq(scratch_bytes(cores, is_gpu, size),
                              size * (int64_t)sizeof(float) + INT64_C(128) * MEBIBYTE,
                              "%d cores, %d elements", cores, (int)size);
}

Test(scatters, need_no_64_bit_atomics)
{
    const int64_t size = 9000011;
    gpucl_context *gpu = open_target(ON_POCL_AS_GPU, 0);
    gpucl_array *grid;
    void *elements;

    testing_device_figures(gpu)->has_int64_atomics = false;
    cr_expect_leq(planned_scratch(scatter_kernel(gpu, GPUCL_REDUCE_MAX, GPUCL_INT64, size), size),
                  size * (int64_t)sizeof(int64_t) + INT64_C(128) * MEBIBYTE);
    check_scatter(gpu, GPUCL_REDUCE_MAX, GPUCL_UINT64, size);
    check_scatter(gpu, GPUCL_REDUCE_SUM, GPUCL_UINT64, size);

    /* Terms of both signs, which carry out of the low half. */
    gpucl_kernel *sums = line_kernel(
        gpu, 30000,
        "function (n) { const {x} = this.thread; this.scatter.g[x % 3] += (x % 3 - 1) * 3000000000 + 1; }",
        "sums.js", 1);
    OK(gpucl_kernel_add_scatter(sums, "g", &size, 1));
    OK(gpucl_kernel_set_type(sums, "g", GPUCL_INT64));
    OK(gpucl_kernel_run(sums, GPUCL_ARGS(gpucl_whole(size)), GPUCL_OUTS(&grid)));
    OK(gpucl_array_map(grid, &elements));
    for (int64_t i = 0; i < 3; i++)
        cr_expect_eq(((int64_t *)elements)[i], 10000 * ((i - 1) * 3000000000 + 1));
    cr_expect_eq(planned_scratch(sums, size), 0);
    gpucl_context_destroy(gpu);
}

TestEach(scatters, into_a_view_and_never_over_an_argument)
{
    gpucl_array *whole = FLOATS(gpu, 9, 9, 9, 9, 9), *odd;
    gpucl_kernel *kernel =
        line_kernel(gpu, 2, "function (a) { this.scatter.g[this.thread.x] += a[0]; }", "view.js", 1);

    OK(gpucl_kernel_add_scatter(kernel, "g", GPUCL_EXTENT(2)));
    OK(gpucl_array_view(whole, 3, GPUCL_SHAPE(2), (int64_t[]){-2}, &odd));
    OK(gpucl_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_ARRAY(FLOATS(gpu, 4))), GPUCL_INTO(odd)));
    HOLDS(whole, 9, 4, 9, 4, 9);
    cr_expect(gpucl_kernel_output_count(kernel) == 1 && gpucl_kernel_output_is_scatter(kernel, 0));
    FAILS(gpucl_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_ARRAY(odd)), GPUCL_INTO(odd)), GPUCL_ERROR_ARGUMENT,
          "overlaps argument 1");
}
