/* One kernel object through errors and through changes of everything. */
#include <math.h>

#include "api/harness.h"

TestEach(kernels, the_first_program)
{
    const float a[2][3] = {{1, 2, 3}, {4, 5, 6}}, b[3][2] = {{1, 0}, {0, 1}, {2, 2}};
    gpucl_kernel *matmul;
    gpucl_array *c;

    OK(gpucl_kernel_create(gpu, GPUCL_JS(function (a, b) {
        let sum = 0;
        for (let i = 0; i < b.length; i++) sum += a[this.thread.y][i] * b[i][this.thread.x];
        return sum;
    }), &matmul));
    OK(gpucl_kernel_set_output(matmul, GPUCL_EXTENT(2, 2)));
    OK(gpucl_kernel_run(matmul, GPUCL_ARGS(GPUCL_F32(a, 2, 3), GPUCL_F32(b, 3, 2)), GPUCL_OUTS(&c)));
    HOLDS(c, 7, 8, 16, 17);
}

TestEach(kernels, errors_name_place_and_cause_and_leave_the_context_usable)
{
    const float a[] = {1, 2, 3};
    gpucl_kernel *kernel;
    gpucl_array *result;

    FAILS(gpucl_kernel_create(gpu, "function (a) {\n  return a[0] +;\n}", "mine.js", 10, &kernel),
          GPUCL_ERROR_KERNEL, "mine.js:11:16: error: ");
    FAILS(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(1)), GPUCL_ERROR_ARGUMENT, "mine.js:11:16");
    cr_assert_eq(gpucl_context_kernel_count(gpu), 0);

    kernel = line_kernel(gpu, 3, "function (a) { return speed; }", "mine.js", 1);
    FAILS(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(a, 3)), GPUCL_OUTS(&result)), GPUCL_ERROR_KERNEL,
          "mine.js:1:23: error: ");
    cr_assert(strstr(gpucl_last_error(), "speed"));

    kernel = line_kernel(gpu, 3, "function (a) { return a[this.thread.x]; }", "mine.js", 1);
    FAILS(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)), GPUCL_ERROR_ARGUMENT, "mine.js:1:");
    FAILS(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(a, 3), gpucl_number(1)), GPUCL_OUTS(&result)),
          GPUCL_ERROR_ARGUMENT, "argument");
    FAILS(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(a, 2)), GPUCL_OUTS(&result)), GPUCL_ERROR_RUN,
          "subscript 2 of 'a'");
    cr_assert_null(result);
    OK(gpucl_context_wait(gpu));
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(a, 3)), GPUCL_OUTS(&result)));
    HOLDS(result, 1, 2, 3);
}

TestEach(kernels, bad_calls_are_refused)
{
    const float a[2] = {0};
    gpucl_kernel *kernel;
    gpucl_array *result;

    OK(gpucl_kernel_create(gpu, GPUCL_JS(function(a) { return 1; }), &kernel));
    FAILS(gpucl_kernel_build(kernel, GPUCL_ARGS(gpucl_number(1))), GPUCL_ERROR_ARGUMENT, "set_output");
    FAILS(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(1, -2)), GPUCL_ERROR_ARGUMENT, "along y is -2");
    FAILS(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(1, 1, 1, 1)), GPUCL_ERROR_ARGUMENT, "1 to 3");
    FAILS(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(1 << 30, 1 << 30)), GPUCL_ERROR_ARGUMENT, "2^53");
    FAILS(gpucl_kernel_set_math(kernel, (gpucl_math)3), GPUCL_ERROR_ARGUMENT, "math");
    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(1 << 20, 1 << 20, 16)));
    FAILS(gpucl_kernel_run(kernel, GPUCL_ARGS(gpucl_number(1)), GPUCL_OUTS(&result)), GPUCL_ERROR_MEMORY,
          "too large for the memory");
    FAILS(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(NULL, 2)), GPUCL_OUTS(&result)), GPUCL_ERROR_ARGUMENT,
          "argument 1: the host array's data is NULL");
    FAILS(gpucl_kernel_build(kernel, GPUCL_ARGS(GPUCL_F32((const char *)a + 1, 1))), GPUCL_ERROR_ARGUMENT,
          "aligned");
    FAILS(gpucl_kernel_build(kernel, GPUCL_ARGS(GPUCL_F32(a, 1, 1, 1, 1, 1, 1, 1, 1, 1))),
          GPUCL_ERROR_ARGUMENT, "at most 8");
    FAILS(gpucl_kernel_build(kernel, GPUCL_ARGS(gpucl_image(GPUCL_F32(a, 2)))), GPUCL_ERROR_ARGUMENT,
          "image");
}

TestEach(kernels, are_listed_in_order_of_creation)
{
    gpucl_kernel *kernels[3];

    for (int i = 0; i < 3; i++)
        kernels[i] = line_kernel(gpu, 1, "function () { return 1; }", "list.js", i + 1);
    gpucl_kernel_release(kernels[1]);
    cr_assert_eq(gpucl_context_kernel_count(gpu), 2);
    cr_assert_eq(gpucl_context_kernel_at(gpu, 0), kernels[0]);
    cr_assert_str_eq(gpucl_kernel_name(gpucl_context_kernel_at(gpu, 1)), "list.js:3");
    cr_assert_null(gpucl_context_kernel_at(gpu, 2));
}

TestEach(kernels, follow_changes_of_type_constant_and_output)
{
    const uint8_t bytes[] = {200, 100, 50};
    const double doubles[] = {0.1, 0.2};
    gpucl_kernel *kernel =
        line_kernel(gpu, 3, GPUCL_JS(function(a) { return a[this.thread.x] * this.constants.gain; }));
    gpucl_array *result;
    double exact[2];

    for (int gain = 1; gain <= 5; gain++) {
        float factor = (float)gain;

        OK(gpucl_kernel_set_constant(kernel, "gain", gpucl_whole(gain)));
        OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_U8(bytes, 3)), GPUCL_OUTS(&result)));
        HOLDS(result, 200 * factor, 100 * factor, 50 * factor);
    }
    OK(gpucl_kernel_set_constant(kernel, "gain", gpucl_number(0.5)));
    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(2, 2)));
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_U8(bytes, 3)), GPUCL_OUTS(&result)));
    HOLDS(result, 100, 50, 100, 50);

    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(2)));
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F64(doubles, 2)), GPUCL_OUTS(&result)));
    OK(gpucl_array_read(result, exact, sizeof exact));
    cr_assert(exact[0] == 0.05 && exact[1] == 0.1);

    OK(gpucl_kernel_set_type(kernel, NULL, GPUCL_FLOAT32));
    OK(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_WRAP));
    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(4)));
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_U8(bytes, 3)), GPUCL_OUTS(&result)));
    HOLDS(result, 100, 50, 25, 100);
}

TestEach(kernels, tell_zero_from_its_negative_in_a_constant)
{
    gpucl_kernel *kernel = line_kernel(gpu, 1, GPUCL_JS(function() { return 1 / this.constants.zero; }));
    gpucl_array *result;

    OK(gpucl_kernel_set_constant(kernel, "zero", gpucl_number(0.0)));
    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    HOLDS(result, INFINITY);
    OK(gpucl_kernel_set_constant(kernel, "zero", gpucl_number(-0.0)));
    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    HOLDS(result, -INFINITY);
}

static int64_t programs_made(gpucl_kernel *kernel)
{
    return count_of(kernel, GPUCL_PROGRAMS_BUILT) + count_of(kernel, GPUCL_PROGRAMS_LOADED);
}

TestEach(kernels, a_new_shape_seldom_builds_a_program)
{
    enum { FIRST = 5001, SHAPES = 200 };
    float *data = ramp(FIRST + 2 * SHAPES);
    gpucl_kernel *kernel = line_kernel(gpu, 1, GPUCL_JS(function(a) { return a[this.thread.x + 1] - 1; }));

    for (int64_t n = FIRST; n < FIRST + 2 * SHAPES; n += 2) {
        gpucl_array *result;

        OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(n)));
        OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(data, n + 1)), GPUCL_OUTS(&result)));
        check_floats(result, data, (size_t)n, __FILE__, __LINE__);
        gpucl_array_release(result);
    }
    cr_assert_leq(programs_made(kernel), 3);
    free(data);
}

TestEach(kernels, a_number_that_keeps_changing_is_not_translated_each_time)
{
    float *data = ramp(500);
    gpucl_kernel *kernel =
        line_kernel(gpu, 2, GPUCL_JS(function(a, i, t) { return a[i + this.thread.x] + t; }));
    gpucl_array *table = float_array(gpu, data, 500), *result;

    for (int i = 0; i < 499; i++) {
        OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_ARRAY(table), gpucl_whole(i), gpucl_number(i * 0.5)),
                            GPUCL_OUTS(&result)));
        HOLDS(result, (float)i * 1.5F, (float)i * 1.5F + 1);
        gpucl_array_release(result);
    }
    cr_assert_leq(count_of(kernel, GPUCL_TRANSLATIONS), 8);
    FAILS(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_ARRAY(table), gpucl_whole(499), gpucl_number(0)),
                           GPUCL_OUTS(&result)),
          GPUCL_ERROR_RUN, "subscript 500");
    free(data);
}

TestEach(kernels, build_ahead_leaves_nothing_for_the_run)
{
    gpucl_kernel *kernel = line_kernel(gpu, 2, GPUCL_JS(function(a) { return -a[this.thread.x]; }));
    gpucl_array *input = FLOATS(gpu, 1, 2), *result;

    OK(gpucl_kernel_build(kernel, GPUCL_ARGS(GPUCL_F32(NULL, 2))));
    int64_t programs = programs_made(kernel);
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_ARRAY(input)), GPUCL_OUTS(&result)));
    HOLDS(result, -1, -2);
    cr_assert_eq(count_of(kernel, GPUCL_TRANSLATIONS), 1);
    cr_assert_eq(programs_made(kernel), programs);
}

TestEach(kernels, array_constants_are_copied_from_the_host_and_shared_on_the_device)
{
    float weights[] = {1, 2};
    gpucl_kernel *kernel =
        line_kernel(gpu, 2, GPUCL_JS(function() { return this.constants.w[this.thread.x]; }));
    gpucl_array *shared = FLOATS(gpu, 3, 4), *result;

    OK(gpucl_kernel_set_constant(kernel, "w", GPUCL_F32(weights, 2)));
    weights[0] = 9;
    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    HOLDS(result, 1, 2);
    OK(gpucl_kernel_set_constant(kernel, "w", GPUCL_ARRAY(shared)));
    OK(gpucl_array_write(shared, weights, sizeof weights));
    gpucl_array_release(shared);
    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    HOLDS(result, 9, 2);
}

TestEach(kernels, the_nearest_and_latest_helper_wins)
{
    gpucl_kernel *kernel = line_kernel(gpu, 1, GPUCL_JS(function() { return answer(); }));
    gpucl_array *result;
    uint64_t revision = gpucl_kernel_revision(kernel);

    OK(gpucl_context_add_helpers(gpu, GPUCL_JS(function answer() { return 1; })));
    cr_assert_neq(gpucl_kernel_revision(kernel), revision);
    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    HOLDS(result, 1);
    OK(gpucl_context_add_helpers(gpu, GPUCL_JS(function answer() { return 2; })));
    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    HOLDS(result, 2);
    OK(gpucl_kernel_add_helpers(kernel, GPUCL_JS(function answer() { return 3; })));
    OK(gpucl_context_add_helpers(gpu, GPUCL_JS(function answer() { return 4; })));
    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    HOLDS(result, 3);
}

TestEach(kernels, native_functions)
{
    gpucl_kernel *kernel = line_kernel(gpu, 4, GPUCL_JS(function() { return bits(this.thread.x); }));
    gpucl_array *result;

    OK(gpucl_context_add_native(gpu, "bits", "int bits(int n) { return popcount(n); }", GPUCL_INT32,
                                GPUCL_LIST(gpucl_type, GPUCL_INT32)));
    if (gpucl_device_get_kind(gpucl_context_device(gpu)) == GPUCL_DEVICE_C_LOOP) {
        FAILS(gpucl_kernel_build(kernel, GPUCL_NO_ARGS), GPUCL_ERROR_UNSUPPORTED, "bits");
        return;
    }
    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    HOLDS(result, 0, 1, 1, 2);

    gpucl_kernel *chained = line_kernel(gpu, 4, GPUCL_JS(function() { return thrice(this.thread.x); }));
    OK(gpucl_kernel_add_native(chained, "twice", "int twice(int n) { return 2 * bits(n); }", GPUCL_INT32,
                               GPUCL_LIST(gpucl_type, GPUCL_INT32)));
    OK(gpucl_kernel_add_native(chained, "thrice", "int thrice(int n) { return twice(n) + bits(n); }",
                               GPUCL_INT32, GPUCL_LIST(gpucl_type, GPUCL_INT32)));
    OK(gpucl_kernel_run(chained, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    HOLDS(result, 0, 3, 3, 6);

    OK(gpucl_kernel_add_native(kernel, "bits", "int bits(int n) { return m; }", GPUCL_INT32,
                               GPUCL_LIST(gpucl_type, GPUCL_INT32)));
    FAILS(gpucl_kernel_build(kernel, GPUCL_NO_ARGS), GPUCL_ERROR_KERNEL, "native function 'bits'");
}

TestEach(kernels, random_numbers_follow_the_seed_and_the_run)
{
    gpucl_kernel *kernel = line_kernel(gpu, 2, GPUCL_JS(function() { return Math.random(); }));
    gpucl_array *result;
    float first[2], second[2];

    OK(gpucl_kernel_set_seed(kernel, 7));
    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    OK(gpucl_array_read(result, first, sizeof first));
    OK(gpucl_kernel_enqueue(kernel, GPUCL_NO_ARGS, GPUCL_INTO(result)));
    OK(gpucl_array_read(result, second, sizeof second));
    cr_assert(first[0] != second[0] && first[0] != first[1]);
    OK(gpucl_kernel_set_seed(kernel, 7));
    OK(gpucl_kernel_enqueue(kernel, GPUCL_NO_ARGS, GPUCL_INTO(result)));
    HOLDS(result, first[0], first[1]);
}

TestEach(kernels, no_cells_and_no_elements)
{
    gpucl_kernel *kernel = line_kernel(gpu, 0, GPUCL_JS(function(a) { return a.length; }));
    gpucl_array *result;

    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(NULL, 0)), GPUCL_OUTS(&result)));
    OK(gpucl_array_read(result, NULL, 0));
    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(1)));
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_ARRAY(result)), GPUCL_OUTS(&result)));
    HOLDS(result, 0);
}
