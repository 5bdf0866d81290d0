/* Every .js file here, on every back end. cases.h says how a case is written. */
#include <criterion/criterion.h>
#include <glob.h>

#include "cases.h"
#include "runtime/testing.h"

static void run_files(gpucl_mode mode, int stride)
{
    gpucl_context *context;
    gpucl_status status =
        gpucl_context_create_with(mode, GPUCL_ANY_DEVICE, 0, GPUCL_REQUIRE_OPENCL, &context);
    glob_t files;

    if (mode == GPUCL_MODE_GPU && status == GPUCL_ERROR_NO_DEVICE)
        cr_skip_test("there is no GPU");
    cr_assert_eq(status, GPUCL_OK, "%s", gpucl_last_error());
    cr_assert_eq(glob(GPUCL_SOURCE_DIR "/tests/dialect/*.js", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        cr_expect(run_cases(context, files.gl_pathv[i], stride), "%s fails", files.gl_pathv[i]);
    globfree(&files);
    gpucl_context_destroy(context);
}

Test(dialect, in_the_c_loop)
{
    run_files(GPUCL_MODE_FALLBACK, 1);
}

/* Each case is a program for the driver to compile, so the short run takes only some. */
Test(dialect, some_on_an_opencl_cpu)
{
    run_files(GPUCL_MODE_CPU, 5);
}

Test(dialect, on_an_opencl_cpu)
{
    run_files(GPUCL_MODE_CPU, 1);
}

Test(dialect, on_a_gpu)
{
    run_files(GPUCL_MODE_GPU, 1);
}

static void run_without_fp64(gpucl_mode mode)
{
    gpucl_context *context;

    cr_assert_eq(gpucl_context_create_with(mode, GPUCL_ANY_DEVICE, 0, GPUCL_REQUIRE_OPENCL, &context),
                 GPUCL_OK);
    testing_device_figures(context)->has_fp64 = false;
    cr_expect_gt(run_cases(context, GPUCL_SOURCE_DIR "/tests/dialect/not-finite.js", 1), 0);
    gpucl_context_destroy(context);
}

Test(dialect, whole_numbers_that_are_not_finite_need_no_fp64)
{
    run_without_fp64(GPUCL_MODE_FALLBACK);
    run_without_fp64(GPUCL_MODE_CPU);
}
