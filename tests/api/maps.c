/* Kernel maps and aliases, in every mode. */
#include "api/harness.h"

static gpucl_kernel *add_then_divide(gpucl_context *gpu)
{
    gpucl_kernel *kernel = line_kernel(
        gpu, 2,
        GPUCL_JS(function(a, b, c) { return divide(adder(a[this.thread.x], b[this.thread.x]), c[this.thread.x]);
    }));

    OK(gpucl_kernel_add_helpers(kernel, GPUCL_JS(function add(p, q) { return p + q; })));
    OK(gpucl_kernel_add_helpers(kernel, GPUCL_JS(function divide(p, q) { return p / q; })));
    OK(gpucl_kernel_add_alias(kernel, "adder", "add"));
    return kernel;
}

static void check_map(gpucl_context *gpu, const char *sum_key, const char *quotient_key)
{
    const float a[] = {2, 3}, b[] = {2, 9}, c[] = {0.5F, 4};
    gpucl_kernel *kernel = add_then_divide(gpu);
    gpucl_array *result, *sum, *quotient, *product;

    OK(gpucl_kernel_add_map(kernel, sum_key, "add"));
    OK(gpucl_kernel_add_map(kernel, quotient_key, "divide"));
    cr_assert_eq(gpucl_kernel_output_count(kernel), 3);
    cr_assert_str_eq(gpucl_kernel_output_key(kernel, 0), "result");
    cr_assert_str_eq(gpucl_kernel_output_key(kernel, 2), quotient_key ? quotient_key : "1");
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(a, 2), GPUCL_F32(b, 2), GPUCL_F32(c, 2)),
                        GPUCL_OUTS(&result, &sum, &quotient)));

    double downloaded = gpucl_context_statistic(gpu, GPUCL_BYTES_DOWNLOADED);
    gpucl_kernel *second =
        line_kernel(gpu, 2, GPUCL_JS(function(p, q) { return p[this.thread.x] * q[this.thread.x]; }));
    OK(gpucl_kernel_run(second, GPUCL_ARGS(GPUCL_ARRAY(sum), GPUCL_ARRAY(quotient)), GPUCL_OUTS(&product)));
    cr_assert_eq(gpucl_context_statistic(gpu, GPUCL_BYTES_DOWNLOADED), downloaded);
    HOLDS(result, 8, 3);
    HOLDS(sum, 4, 12);
    HOLDS(quotient, 8, 3);
    HOLDS(product, 32, 36);
}

static void check_last_call_wins(gpucl_context *gpu)
{
    gpucl_kernel *kernel = line_kernel(gpu, 4, GPUCL_JS(
        function pick(n) {
            if (n == 2) return -1;
            return n * 10;
        }
        function() {
            for (let i = 1; i <= this.thread.x; i++) pick(i);
            return 1;
        }));
    gpucl_array *picked;

    OK(gpucl_kernel_add_map(kernel, "picked", "pick"));
    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(NULL, &picked)));
    HOLDS(picked, 0, 10, -1, 30);
}

static void check_maps(gpucl_context *gpu)
{
    check_map(gpu, "addResult", "divideResult");
    check_map(gpu, NULL, NULL);
    check_last_call_wins(gpu);
}

TestEach(maps, by_name_and_position)
{
    check_maps(gpu);
}

#ifdef HAS_OCLGRIND
Test(maps, in_the_modes_gpu_and_auto)
{
    use_vendors("both");
    for (int i = 0; i < 2; i++) {
        gpucl_context *gpu;

        OK(gpucl_context_create(i ? GPUCL_MODE_AUTO : GPUCL_MODE_GPU, &gpu));
        check_maps(gpu);
        gpucl_context_destroy(gpu);
    }
}
#endif

TestEach(maps, bad_keys_are_refused)
{
    const float a[] = {1, 2};
    gpucl_kernel *kernel = add_then_divide(gpu);
    gpucl_array *result;

    FAILS(gpucl_kernel_add_map(kernel, "result", "add"), GPUCL_ERROR_ARGUMENT, "reserved");
    OK(gpucl_kernel_add_map(kernel, "sum", "add"));
    FAILS(gpucl_kernel_add_map(kernel, "sum", "divide"), GPUCL_ERROR_ARGUMENT, "in use");
    FAILS(gpucl_kernel_add_alias(kernel, "adder", "divide"), GPUCL_ERROR_ARGUMENT, "already");
    FAILS(gpucl_kernel_set_type(kernel, "total", GPUCL_INT8), GPUCL_ERROR_ARGUMENT, "'result', 'sum'");
    FAILS(gpucl_kernel_set_bins(kernel, "result", 4), GPUCL_ERROR_ARGUMENT, "sub-kernel");
    FAILS(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(a, 2), GPUCL_F32(a, 2), GPUCL_F32(a, 2)),
                           GPUCL_OUTS(&result)),
          GPUCL_ERROR_ARGUMENT, "2 outputs");
}

TestEach(maps, bins_are_not_an_output)
{
    gpucl_kernel *kernel = line_kernel(gpu, 10, GPUCL_JS(
        function bin(x) { return x % 3; }
        function twice(x) { return 2 * x; }
        function() { bin(this.thread.x); twice(this.thread.x); return 1; }));
    gpucl_array *counts, *largest;

    OK(gpucl_kernel_add_map(kernel, "bin", "bin"));
    OK(gpucl_kernel_add_map(kernel, "largest", "twice"));
    OK(gpucl_kernel_set_bins(kernel, "bin", 3));
    OK(gpucl_kernel_set_reduction(kernel, NULL, GPUCL_REDUCE_SUM));
    OK(gpucl_kernel_set_reduction(kernel, "largest", GPUCL_REDUCE_MAX));
    cr_assert_str_eq(gpucl_kernel_output_key(kernel, 1), "largest");
    cr_assert_eq(gpucl_kernel_output_reduction(kernel, 1), GPUCL_REDUCE_MAX);
    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&counts, &largest)));
    HOLDS(counts, 4, 3, 3);
    HOLDS(largest, 18, 14, 16);
}

TestEach(maps, a_records_keys_keep_their_places_whichever_return_is_taken)
{
    static const char *const sources[] = {
        "function (a) { if (a.length > 1) return {p: 1, q: 2}; return {q: 2, p: 1}; }",
        "function (a) { const one = {p: 1, q: 2}, other = {q: 2, p: 1}; return a.length > 1 ? other : one; "
        "}"};

    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        gpucl_kernel *kernel = line_kernel(gpu, 1, sources[i], "keys.js", 1);
        gpucl_array *arguments[] = {FLOATS(gpu, 0), FLOATS(gpu, 0, 0)}, *p, *q;

        for (size_t j = 0; j < 2; j++) {
            OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_ARRAY(arguments[j])), GPUCL_OUTS(&p, &q)));
            HOLDS(p, 1);
            HOLDS(q, 2);
        }
    }
}

TestEach(maps, a_run_with_no_future_fails_at_the_wait)
{
    gpucl_kernel *kernel = line_kernel(gpu, 2, "function (a) { return a[this.thread.x]; }", "late.js", 1);

    OK(gpucl_kernel_run_async(kernel, GPUCL_ARGS(GPUCL_ARRAY(FLOATS(gpu, 0))), GPUCL_OUTS(NULL), NULL));
    FAILS(gpucl_context_wait(gpu), GPUCL_ERROR_RUN, "subscript 1 of 'a'");
    OK(gpucl_context_wait(gpu));
}
