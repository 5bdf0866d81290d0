/* What a caller learns from inside cells. */
#include "api/harness.h"

typedef struct heard {
    int count;
    char last[256];
    gpucl_status answer;
} heard;

static gpucl_status hear(const char *line, void *user_data)
{
    heard *lines = user_data;

    lines->count++;
    (void)snprintf(lines->last, sizeof lines->last, "%s", line);
    return lines->answer ? gpucl_set_last_error(lines->answer, "the disk is full") : GPUCL_OK;
}

TestEach(logs, keep_a_thousand_lines_of_each_run)
{
    gpucl_kernel *kernel =
        line_kernel(gpu, 5003, "function () { console.log(this.thread.x); return 0; }", "log.js", 1);
    heard lines = {0};

    OK(gpucl_kernel_set_log(kernel, hear, &lines));
    for (int run = 1; run <= 2; run++) {
        OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(NULL)));
        cr_expect_eq(lines.count, 1001 * run);
        cr_expect_str_eq(lines.last, "... and 4003 more lines");
    }
    lines.answer = GPUCL_ERROR_ARGUMENT;
    FAILS(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(NULL)), GPUCL_ERROR_ARGUMENT,
          "the disk is full");
    OK(gpucl_kernel_set_log(kernel, NULL, NULL));
    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(NULL)));
    cr_expect_eq(lines.count, 2003);
}

TestEach(logs, warn_once_whatever_the_shapes)
{
    const int32_t counts[] = {1, 2, 3};
    gpucl_kernel *kernel = line_kernel(gpu, 2, "function (a) { return a[this.thread.x]; }", "warn.js", 1);
    heard lines = {0};

    OK(gpucl_kernel_set_log(kernel, hear, &lines));
    for (int64_t length = 2; length <= 3; length++)
        OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_I32(counts, length)), GPUCL_OUTS(NULL)));
    cr_expect_eq(lines.count, 1);
    cr_expect(strstr(lines.last, "warn.js:1:") && strstr(lines.last, ": warning: "), "%s", lines.last);
}

static const char *source_of(gpucl_context *gpu, const char *text, gpucl_log_callback *callback)
{
    gpucl_kernel *kernel = line_kernel(gpu, 100003, text, "cost.js", 1);
    gpucl_plan *plan;

    OK(gpucl_kernel_set_log(kernel, callback, NULL));
    OK(gpucl_kernel_plan(kernel, NULL, GPUCL_ARGS(GPUCL_F32((float *)NULL, 100003)), &plan));
    return gpucl_plan_source(plan);
}

Test(logs, cost_nothing_unless_they_are_used)
{
    gpucl_context *gpu = open_target(ON_POCL, 0);
    const char *plain = "function (a) { return Math.sqrt(a[this.thread.x]); }";
    const char *unheard = "function (a) { console.log(1); return Math.sqrt(a[this.thread.x]); }";
    const char *proved =
        "function (a) { console.assert(this.thread.x >= 0); return Math.sqrt(a[this.thread.x]); }";

    cr_expect_str_eq(source_of(gpu, plain, hear), source_of(gpu, plain, NULL));
    cr_expect_str_eq(source_of(gpu, unheard, NULL), source_of(gpu, plain, NULL));
    cr_expect_str_eq(source_of(gpu, proved, NULL), source_of(gpu, plain, NULL));
    gpucl_context_destroy(gpu);
}

Test(logs, a_message_comes_apart)
{
    const char *message =
        "a:b.js:12:7: error: stop, in cell x=1 y=2 z=3 indeed, in cell x=40 y=5 z=6\n    throw";
    char file[4];
    int line, column;
    int64_t cell[3];

    cr_assert(gpucl_error_place(message, file, sizeof file, &line, &column) &&
              gpucl_error_cell(message, cell));
    cr_expect(strcmp(file, "a:b") == 0 && line == 12 && column == 7);
    cr_expect(cell[0] == 40 && cell[1] == 5 && cell[2] == 6);
    cr_expect(!gpucl_error_place("a.js: error: too long", NULL, 0, NULL, NULL) &&
              !gpucl_error_place(NULL, NULL, 0, NULL, NULL));
    cr_expect(!gpucl_error_cell("a.js:1:2: error: no such name", cell) && !gpucl_error_cell(NULL, cell));
}
