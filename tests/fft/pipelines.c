/* gpu.fft() and gpu.ifft(). */
#include "api/harness.h"

static gpucl_status run(gpucl_context *gpu, const char *expression, gpucl_pipeline **pipeline)
{
    char text[256];

    snprintf(text, sizeof text, "function () { return %s; }", expression);
    OK(gpucl_pipeline_create(gpu, text, "test.js", 1, pipeline));
    return gpucl_pipeline_run(*pipeline, GPUCL_NO_ARGS);
}

Test(fft_in_pipelines, takes_lists_of_axes)
{
    static const struct {
        const char *expression;
        double wanted[8];
    } cases[] = {{"gpu.fft([[1, 2], [3, 5]])", {3, 0, -1, 0, 8, 0, -2, 0}},
                 {"gpu.fft([[1, 2], [3, 5]], [0])", {4, 0, 7, 0, -2, 0, -3, 0}},
                 {"gpu.ifft([[1, 2], [3, 6]], [0, -1])", {3, 0, -1, 0, -1.5, 0, 0.5, 0}},
                 {"gpu.fft([1, 2, 3, 4], [0, 0])", {4, 0, 16, 0, 12, 0, 8, 0}},
                 {"gpu.ifft([1, 2, 3, 4], [])", {1, 0, 2, 0, 3, 0, 4, 0}}};
    gpucl_context *gpu = open_target(ON_C_LOOP, 0);

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gpucl_pipeline *pipeline;
        gpucl_array *result;
        double got[8];

        OK(run(gpu, cases[i].expression, &pipeline));
        OK(gpucl_pipeline_output(pipeline, "result", &result));
        OK(gpucl_array_read(result, got, sizeof got));
        for (int part = 0; part < 8; part++)
            cr_assert_eq(got[part], cases[i].wanted[part], "%s, at %d", cases[i].expression, part);
    }
    gpucl_context_destroy(gpu);
}

Test(fft_in_pipelines, names_what_is_wrong)
{
    static const char *const cases[][2] = {
        {"gpu.fft([1, 2], 0)", "must be a list, such as [0, 1], not a number"},
        {"gpu.fft([1, 2], [0.5])", "an axis"},
        {"gpu.ifft([1, 2], [1])", "ifft was given axis 1"},
        {"gpu.fft(3)", "the array has 0 axes"},
        {"gpu.fft('text')", "argument 1 of gpu.fft()"}};
    gpucl_context *gpu = open_target(ON_C_LOOP, 0);

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gpucl_pipeline *pipeline;

        cr_assert_neq(run(gpu, cases[i][0], &pipeline), GPUCL_OK, "%s", cases[i][0]);
        cr_assert_not_null(strstr(gpucl_last_error(), cases[i][1]), "%s", gpucl_last_error());
    }
    gpucl_context_destroy(gpu);
}
