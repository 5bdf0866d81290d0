/* What keeps a first run short: few programs, small ones, and long ones in pieces. */
#include "api/harness.h"

Test(builds, a_changing_count_over_a_local_array_stays_out_of_the_program)
{
    enum { CELLS = 50000 };
    gpucl_context *gpu = open_target(ON_POCL, 0);
    gpucl_kernel *kernel = line_kernel(gpu, CELLS, GPUCL_JS(function(n) {
        const r = Array(64).fill(0);
        for (let i = 0; i < n; i++)
            r[(this.thread.x + i) & 63] += i;
        return r[this.thread.x & 7];
    }));

    for (int n = 40; n < 48; n++)
        OK(gpucl_kernel_build(kernel, GPUCL_ARGS(gpucl_whole(n))));
    cr_assert_eq(count_of(kernel, GPUCL_PROGRAMS_BUILT) + count_of(kernel, GPUCL_PROGRAMS_LOADED), 1);
    gpucl_context_destroy(gpu);
}

Test(builds, small_sizes_share_a_program)
{
    gpucl_context *gpu = open_target(ON_POCL, 0);
    gpucl_kernel *kernel = line_kernel(gpu, 1, GPUCL_JS(function(u) {
        const h = 1 / (u.length + 1);
        return (u[this.thread.y][this.output.x - 1 - this.thread.x] + u.length) * h;
    }));
    float *cells = ramp(961), expected[961];
    gpucl_array *result;

    for (int n = 31; n > 1; n /= 2) {
        for (int i = 0; i < n * n; i++)
            expected[i] = (cells[i - i % n + n - 1 - i % n] + (float)n) / (float)(n + 1);
        OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(n, n)));
        OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(cells, n, n)), GPUCL_OUTS(&result)));
        check_floats(result, expected, (size_t)n * (size_t)n, __FILE__, __LINE__);
    }
    /* A length above 16 is not folded with the numbers around it, so 31 has a program of its own. */
    cr_assert_leq(count_of(kernel, GPUCL_PROGRAMS_BUILT) + count_of(kernel, GPUCL_PROGRAMS_LOADED), 2);
    free(cells);
    gpucl_context_destroy(gpu);
}

Test(builds, loads_that_go_lane_by_lane_do_not_swell_a_short_kernel)
{
    gpucl_context *gpu = open_target(ON_POCL, 0);
    gpucl_kernel *kernel = line_kernel(gpu, 1, GPUCL_JS(function(a) {
        let sum = 0;
        for (let j = 0; j < 16; j++)
            for (let i = 0; i < 16; i++) sum += a[this.thread.y * 16 + j][this.thread.x * 16 + i];
        return sum;
    }));
    gpucl_plan *plan;

    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(100, 100)));
    OK(gpucl_kernel_plan(kernel, NULL, GPUCL_ARGS(GPUCL_U8(NULL, 1600, 1600)), &plan));
    int scalar_loads = 0;
    for (const char *at = gpucl_plan_source(plan); (at = strstr(at, "a_0[")); at++)
        scalar_loads++;
    cr_assert_not_null(strstr(gpucl_plan_source(plan), "a_0"));
    cr_assert_leq(scalar_loads, 2 * 16 * 16);
    gpucl_context_destroy(gpu);
}

enum { LINES = 300, WIDTH = 203 };

static gpucl_status run_long_kernel(target target, double shift, float *total)
{
    static char text[LINES * 120];
    int length =
        sprintf(text, "function (a, shift) { const x = this.thread.x, t = Array(4).fill(1); let s = 0;");
    gpucl_context *gpu = open_target(target, 0);
    float *cells = ramp(WIDTH);
    gpucl_array *result;

    for (int i = 0; i < LINES; i++)
        length += sprintf(text + length,
                          "for (let j = 0; j < a[x] %% 3; j++) t[(x + j) & 3] += %d; s += t[%d] %% 7;", i % 5,
                          i % 4);
    sprintf(text + length, "return s + a[a[x] + shift]; }");
    gpucl_kernel *kernel = line_kernel(gpu, WIDTH, text, "long.js", 1);
    gpucl_value arguments[] = {GPUCL_F32(cells, WIDTH), gpucl_number(shift)};
    gpucl_plan *plan;

    OK(gpucl_kernel_set_reduction(kernel, NULL, GPUCL_REDUCE_SUM));
    OK(gpucl_kernel_plan(kernel, NULL, arguments, 2, &plan));
    cr_assert(target == ON_C_LOOP || strstr(gpucl_plan_source(plan), "gpucl_piece3"));
    gpucl_status status = gpucl_kernel_run(kernel, arguments, 2, GPUCL_OUTS(&result));
    if (status == GPUCL_OK)
        OK(gpucl_array_read(result, total, sizeof *total));
    free(cells);
    gpucl_context_destroy(gpu);
    return status;
}

Test(builds, a_long_kernel_in_pieces_agrees_with_the_c_loop)
{
    float expected, found;

    OK(run_long_kernel(ON_C_LOOP, 0.25, &expected));
    OK(run_long_kernel(ON_POCL, 0.25, &found));
    cr_assert_eq(found, expected);
    FAILS(run_long_kernel(ON_POCL, 1.25, &found), GPUCL_ERROR_RUN, "subscript 203");
}

Test(builds, a_tall_product_takes_little_scratch)
{
    gpucl_context *gpu = open_target(ON_POCL, 0);
    gpucl_kernel *kernel = line_kernel(gpu, 1, GPUCL_JS(function(a) {
        let sum = 0;
        for (let k = 0; k < a.length; k++) sum += a[k][this.thread.y] * a[k][this.thread.x];
        return sum;
    }));
    gpucl_plan *handle;

    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(16, 16)));
    for (int candidate = 0, count = 1; candidate < count; candidate++) {
        int64_t bytes = 0;

        testing_force_candidate(kernel, candidate);
        OK(gpucl_kernel_plan(kernel, NULL, GPUCL_ARGS(GPUCL_U8(NULL, 4000000, 16)), &handle));
        count = (int)plan_behind(handle)->candidate_count;
        for (size_t i = 0; i < plan_behind(handle)->scratch_count; i++)
            bytes += plan_behind(handle)->scratch_bytes[i];
        cr_assert_leq(bytes, 64 << 20, "candidate %d", candidate);
    }
    gpucl_context_destroy(gpu);
}
