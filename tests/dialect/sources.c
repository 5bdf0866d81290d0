/* What a .js case cannot say: how a file is saved, several sources, native functions, and later runs. */
#include <criterion/criterion.h>
#include <gpucl/gpucl.h>
#include <string.h>

#include "runtime/testing.h"

static gpucl_context *context;
static gpucl_kernel *kernel;

static void open_c_loop(void)
{
    cr_assert_eq(gpucl_context_create(GPUCL_MODE_FALLBACK, &context), GPUCL_OK);
}

static void open_opencl(void)
{
    cr_assert_eq(
        gpucl_context_create_with(GPUCL_MODE_CPU, GPUCL_ANY_DEVICE, 0, GPUCL_REQUIRE_OPENCL, &context),
        GPUCL_OK, "%s", gpucl_last_error());
}

static void close_context(void)
{
    gpucl_context_destroy(context);
}

TestSuite(sources, .init = open_c_loop, .fini = close_context);
TestSuite(sources_on_opencl, .init = open_opencl, .fini = close_context);

static gpucl_status create(const char *source)
{
    gpucl_status status = gpucl_kernel_create(context, source, "k.js", 1, &kernel);
    return status ? status : gpucl_kernel_set_output(kernel, GPUCL_EXTENT(2));
}

/* The value of the cell x = 1. */
static float run(const gpucl_value *arguments, size_t count)
{
    gpucl_array *result;
    float cells[2];

    cr_assert_eq(gpucl_kernel_run(kernel, arguments, count, GPUCL_OUTS(&result)), GPUCL_OK, "%s",
                 gpucl_last_error());
    cr_assert_eq(gpucl_array_read(result, cells, sizeof cells), GPUCL_OK);
    return cells[1];
}

static void expect_failure(gpucl_status status, gpucl_status wanted, const char *text)
{
    cr_assert_eq(status, wanted, "%s", gpucl_last_error());
    cr_assert(strstr(gpucl_last_error(), text), "%s", gpucl_last_error());
}

Test(sources, a_byte_order_mark_and_any_line_ending_change_nothing)
{
    cr_assert_eq(
        create("\xEF\xBB\xBF// caf\xE9, in Latin-1\r\nfunction () {\r  let v = 2\r\n  return v\r\n}\r\n"),
        GPUCL_OK);
    cr_assert_eq(run(GPUCL_NO_ARGS), 2);
    create("\xEF\xBB\xBF"
           "function () { ) }\r\n");
    cr_assert_str_eq(gpucl_last_error(), "k.js:1:15: error: expected an expression, but found ')'\n"
                                         "    function () { ) }\n"
                                         "                  ^");
}

Test(sources, the_caret_follows_tabs_and_wide_names)
{
    create("function () {\r\n\tconst \xCF\x80 = 3 4;\r\n}");
    cr_assert_str_eq(gpucl_last_error(), "k.js:2:14: error: expected ';' or a new line, but found a number\n"
                                         "    \tconst \xCF\x80 = 3 4;\n"
                                         "    \t            ^");
}

Test(sources, other_encodings_are_named)
{
    expect_failure(create("\xFF\xFE"
                          "f"),
                   GPUCL_ERROR_KERNEL, "UTF-16");
    expect_failure(create("function (caf\xE9) {}"), GPUCL_ERROR_KERNEL,
                   "k.js:1:14: error: the source is not valid UTF-8");
}

Test(sources, a_helper_keeps_the_names_of_its_own_source)
{
    cr_assert_eq(gpucl_context_add_helpers(context,
                                           GPUCL_JS(const N = 10; const scale = v => v * N;
                                                             function shift(v) { return v + 1; }
                                                             function unused() { return nowhere; })),
                                           GPUCL_OK);
    cr_assert_eq(create("const N = 3; function () { return shift(scale(N)); }"), GPUCL_OK);
    cr_assert_eq(run(GPUCL_NO_ARGS), 31);
    cr_assert_eq(gpucl_kernel_add_helpers(kernel, GPUCL_JS(function shift(v) { return v + 2; })), GPUCL_OK);
    cr_assert_eq(run(GPUCL_NO_ARGS), 32);
}

Test(sources, a_fault_in_a_helper_names_both_sources)
{
    cr_assert_eq(gpucl_context_add_helpers(context, "function head(v) { return v[0]; }", "lib.js", 20),
                 GPUCL_OK);
    cr_assert_eq(create("function () { return head(1); }"), GPUCL_OK);
    expect_failure(gpucl_kernel_build(kernel, GPUCL_NO_ARGS), GPUCL_ERROR_KERNEL, "lib.js:20:28: error: ");
    cr_assert(strstr(gpucl_last_error(), "k.js:1:22: note: in 'head', called from here"));
}

static void create_with_native(void)
{
    cr_assert_eq(create("function () { return bits(-1 - this.thread.x, 0.5); }"), GPUCL_OK);
    cr_assert_eq(gpucl_kernel_add_native(kernel, "bits",
                                         "float bits(uint v, float k) { return popcount(v) * k; }",
                                         GPUCL_FLOAT32, GPUCL_LIST(gpucl_type, GPUCL_UINT32, GPUCL_FLOAT32)),
                 GPUCL_OK);
}

Test(sources, the_c_loop_needs_a_helper_for_a_native_function)
{
    create_with_native();
    expect_failure(gpucl_kernel_build(kernel, GPUCL_NO_ARGS), GPUCL_ERROR_UNSUPPORTED,
                   "helper of the same name");
    cr_assert_eq(gpucl_kernel_add_helpers(kernel, GPUCL_JS(const bits = () => 7;)), GPUCL_OK);
    cr_assert_eq(run(GPUCL_NO_ARGS), 7);
}

Test(sources_on_opencl, a_native_function_hides_the_helper)
{
    create_with_native();
    cr_assert_eq(gpucl_kernel_add_helpers(kernel, GPUCL_JS(const bits = () => 7;)), GPUCL_OK);
    cr_assert_eq(run(GPUCL_NO_ARGS), 15.5);
}

Test(sources_on_opencl, double_precision_needs_fp64)
{
    testing_device_figures(context)->has_fp64 = false;
    cr_assert_eq(create("function () { return 0.1; }"), GPUCL_OK);
    cr_assert_eq(gpucl_kernel_set_precision(kernel, GPUCL_PRECISION_DOUBLE), GPUCL_OK);
    expect_failure(gpucl_kernel_build(kernel, GPUCL_NO_ARGS), GPUCL_ERROR_UNSUPPORTED, "no double precision");
}

Test(sources, without_fp64_a_whole_number_may_not_outgrow_64_bits)
{
    testing_device_figures(context)->has_fp64 = false;
    cr_assert_eq(create("function (n) { const m = n + this.thread.x; return m * m * m % 7; }"), GPUCL_OK);
    cr_assert_eq(run(GPUCL_ARGS(gpucl_whole(2000))), 6);
    expect_failure(gpucl_kernel_run(kernel, GPUCL_ARGS(gpucl_whole(3000000)), GPUCL_OUTS(NULL)),
                   GPUCL_ERROR_RUN, "has outgrown 64 bits");
    cr_assert_eq(
        create("function (n) { return [1e30, 16777217, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]"
               "[(n + this.thread.x) & 15]; }"),
        GPUCL_OK);
    expect_failure(gpucl_kernel_build(kernel, GPUCL_ARGS(gpucl_whole(1))), GPUCL_ERROR_UNSUPPORTED,
                   "a table has");
}

Test(sources, a_length_follows_an_argument_that_keeps_changing)
{
    cr_assert_eq(create("function (n, k) { return Array(n).length + new Int8Array(Math.ceil(k)).length; }"),
                 GPUCL_OK);
    for (int n = 0; n < 40; n++)
        cr_assert_eq(run(GPUCL_ARGS(gpucl_whole(n), gpucl_number(n + 0.5))), (float)(2 * n + 1));
}

Test(sources, a_quotient_follows_an_argument_that_keeps_changing)
{
    cr_assert_eq(create("function (n, flip) { return flip ? -n / 2 : n / 2; }"), GPUCL_OK);
    for (int n = -40; n < 40; n++)
        cr_assert_eq(run(GPUCL_ARGS(gpucl_whole(n), gpucl_boolean(n % 3))), (float)(n % 3 ? -n : n) / 2);
}

Test(sources, an_array_of_rank_zero_is_a_number)
{
    const float total = 2.5F;

    cr_assert_eq(create("function (total) { return total * 2; }"), GPUCL_OK);
    cr_assert_eq(run(GPUCL_ARGS(gpucl_host_array(GPUCL_FLOAT32, &total, GPUCL_SCALAR, NULL))), 5);
}

Test(sources, an_output_array_must_have_the_trailing_axes)
{
    gpucl_array *flat;

    cr_assert_eq(create("function () { return [1, 2, 3]; }"), GPUCL_OK);
    cr_assert_eq(gpucl_array_create(context, GPUCL_FLOAT32, GPUCL_SHAPE(6), &flat), GPUCL_OK);
    expect_failure(gpucl_kernel_enqueue(kernel, GPUCL_NO_ARGS, GPUCL_INTO(flat)), GPUCL_ERROR_ARGUMENT,
                   "has the shape [2][3], but its array is [6]");
}
