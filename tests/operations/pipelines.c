/* The operations as members of `gpu`. */
#include "api/harness.h"

enum { LOG_BYTES = 512 };

static gpucl_status keep_line(const char *line, void *log)
{
    (void)snprintf(log, LOG_BYTES, "%s", line);
    return GPUCL_OK;
}

/* The program logs `expressions`, in which `m` is a 2 by 3 array. */
static gpucl_status evaluate(gpucl_context *gpu, const char *expressions, char log[LOG_BYTES])
{
    gpucl_pipeline *pipeline;
    char text[1024];

    (void)snprintf(text, sizeof text, "function (m) { console.log(%s); }", expressions);
    OK(gpucl_pipeline_create(gpu, text, "p.js", 1, &pipeline));
    OK(gpucl_pipeline_set_log(pipeline, keep_line, log));
    return gpucl_pipeline_run(pipeline, GPUCL_ARGS(GPUCL_I32(((int32_t[]){3, 1, 2, 0, 5, 4}), 2, 3)));
}

Test(pipelines, members_take_their_defaults)
{
    static const char *const cases[][2] = {
        {"gpu.cumsum(m), gpu.cumsum(m, 0)", "[[3, 4, 6], [0, 5, 9]] [[3, 1, 2], [3, 6, 6]]"},
        {"gpu.cummin(m[0]), gpu.cummax([1, 0.5, 2])", "[3, 1, 1] [1, 1, 2]"},
        {"gpu.sort(m), gpu.argsort(m, -2)", "[[1, 2, 3], [0, 4, 5]] [[1, 0, 0], [0, 1, 1]]"},
        {"gpu.compress([false, true], m), gpu.compress([0, 0], m).length", "[[0, 5, 4]] 0"},
        {"gpu.reshape(gpu.transpose(m), -1), gpu.reshape([7], []) + 1", "[3, 0, 1, 5, 2, 4] 8"},
        {"m[0][1], gpu.transpose(m)[0][1], gpu.slice(m[0], 0, 0, 3, 2)[1]", "1 0 2"},
        {"gpu.slice(m[0], 0, 1), gpu.slice(m[0], 0, undefined, undefined, -1)", "[1, 2] [2, 1, 3]"},
        {"gpu.slice(m[0], 0, -Infinity, Infinity, 2)", "[3, 2]"},
        {"gpu.full([2], 0.5), gpu.full([1, 2], 257, 'uint8'), gpu.full([], 3)", "[0.5, 0.5] [[1, 1]] 3"}};
    gpucl_context *gpu = open_target(ON_C_LOOP, 0);
    char log[LOG_BYTES];

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        OK(evaluate(gpu, cases[i][0], log));
        cr_assert_str_eq(log, cases[i][1]);
    }
    gpucl_context_destroy(gpu);
}

Test(pipelines, mistakes_are_named_with_their_place)
{
    static const char *const cases[][2] = {
        {"gpu.sort('a')", "argument 1 of gpu.sort() must be an array"},
        {"gpu.cumsum(m, 0.5)", "an axis must be a whole number"},
        {"gpu.cumsum(4)", "the array has 0 axes"},
        {"gpu.compress([1, 0])", "argument 2 of gpu.compress()"},
        {"gpu.reshape(m)", "a length of the shape"},
        {"gpu.slice(m, 0, 0.5)", "a slice's start"},
        {"gpu.full([2])", "needs a number"},
        {"gpu.full([2], { re: 1, im: 2 })", "for a complex type"},
        {"gpu.full([2], 1, 'float')", "unknown type 'float'"},
        {"gpu.compress([1, 1], gpu.createKernel(() => m[2][0], { output: [2] })()).length", "out of range"}};
    gpucl_context *gpu = open_target(ON_C_LOOP, 0);
    char log[LOG_BYTES];

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_assert_neq(evaluate(gpu, cases[i][0], log), GPUCL_OK);
        cr_assert(strstr(gpucl_last_error(), "p.js:1:") && strstr(gpucl_last_error(), cases[i][1]), "%s",
                  gpucl_last_error());
    }
    gpucl_context_destroy(gpu);
}

TestEach(pipelines, a_view_is_handed_out_row_major_and_apart_from_the_argument)
{
    static const char text[] = "function (a) {"
                               "  const turned = gpu.transpose(gpu.reshape(gpu.cumsum(a), [2, 2]));"
                               "  const number = gpu.reshape(gpu.slice(a, 0, 3), []);"
                               "  return [turned, turned[1], gpu.slice(a, 0, 2), gpu.reshape(number, [1])];"
                               "}";
    gpucl_array *given = FLOATS(gpu, 1, 2, 3, 4), *turned, *row, *part, *single;
    gpucl_pipeline *pipeline;

    OK(gpucl_pipeline_create(gpu, text, "p.js", 1, &pipeline));
    OK(gpucl_pipeline_run(pipeline, GPUCL_ARGS(GPUCL_ARRAY(given))));
    cr_assert_eq(gpucl_context_statistic(gpu, GPUCL_BYTES_DOWNLOADED), 0);
    OK(gpucl_pipeline_output(pipeline, "0", &turned));
    OK(gpucl_pipeline_output(pipeline, "1", &row));
    OK(gpucl_pipeline_output(pipeline, "2", &part));
    OK(gpucl_pipeline_output(pipeline, "3", &single));
    OK(gpucl_array_write(given, (float[4]){0}, sizeof(float[4])));
    HOLDS(turned, 1, 6, 3, 10);
    cr_assert_eq(gpucl_array_strides(turned)[1], 1);
    HOLDS(row, 3, 10);
    cr_assert_eq(gpucl_array_strides(row)[0], 1);
    HOLDS(part, 3, 4);
    HOLDS(single, 4);
}
