/* The command on pipelines. */
#include <sys/stat.h>
#include <unistd.h>

#include "command/harness.h"

TestSuite(pipelines, .init = enter_folder, .fini = leave_folder);

Test(pipelines, options_are_defaults_and_json_takes_each_kernels_precision)
{
    write_text("p.js", "\xEF\xBB\xBF"
                       "function (a) {\r\n"
                       "  const next = (a, k) => k * a[this.thread.x + 1] / 3, k = this.constants.k;\r\n"
                       "  return [{}, { precision: 'double' }].map(s => gpu.createKernel(next, { output: "
                       "[2], ...s })(a, k));\r\n"
                       "}");
    expect_output("run p.js [1,0.1] --constant k=1 --bounds wrap --json --mode fallback",
                  "{\"0\": [0.033333335, 0.33333334], \"1\": [0.03333333333333333, 0.3333333333333333]}\n");
}

Test(pipelines, snapshots_and_keys_go_beside_the_result)
{
    write_text("p.js",
               "function () { const k = gpu.createKernel(t => t, { output: [2, 2], type: 'uint8' });"
               "  for (let t = 0; t < 2; t++) { console.log('step', t); gpu.save(`f${t}.png`, k(t)); }"
               "  return { steps: 2, result: k(7) }; }");
    cr_assert_eq(mkdir("out", 0700), 0);
    const outcome *done = gpucl("run p.js -o out/r.npy --mode fallback");
    cr_assert_eq(done->status, 0, "%s", done->err);
    cr_assert_str_eq(done->err, "step 0\nstep 1\n");

    write_text("read.js", "function (r, steps, f) { gpu; return [r[1][1], steps, 255 * f[0][0][0]]; }");
    expect_output("run read.js out/r.npy out/r.steps.npy out/f1.png --json --mode fallback",
                  "{\"result\": [7, 2, 1]}\n");
    cr_assert_eq(access("out/f0.png", F_OK), 0);
}

Test(pipelines, no_name_leaves_the_folder)
{
    write_text("p.js", "function () { gpu.save('../up.npy', [1]); }");
    expect_refusal("run p.js --mode fallback", 1, "p.js:1:19: error: gpu.save() takes the plain name");
    write_text("p.js", "function () { gpu; return { '/../up': 1 }; }");
    expect_refusal("run p.js -o r.npy --mode fallback", 1, "its key is no part of a file's name");
    write_text("p.js", "function () { gpu.save('a.png', [1.5]); }");
    expect_refusal("run p.js --mode fallback", 1, "p.js:1:19: error: ");
    cr_assert_neq(access("a.png", F_OK), 0);
}

Test(pipelines, a_kernel_and_options_for_outputs_still_need_an_output)
{
    write_text("k.js", "// for the gpu\nfunction () { return 1; }");
    expect_refusal("run k.js", 2, "needs --output");
    write_text("p.js", "function () { gpu; }");
    expect_refusal("run p.js --reduce sum", 2, "needs --output");
    expect_output("run p.js --json --mode fallback", "{}\n");
}

static void write_chain(void)
{
    write_text("p.js",
               "function (a) {\n"
               "  const twice = gpu.createKernel(a => 2 * a[this.thread.x], { output: [8] });\n"
               "  const top = gpu.createKernel(a => a[this.thread.x], { output: [8], reduce: 'max' });\n"
               "  const scale = gpu.createKernel((a, by) => a[this.thread.x] / by, { output: [8] });\n"
               "  return scale(a, top(twice(a)));\n"
               "}");
}

Test(pipelines, translate_says_what_was_fused_and_what_barred_the_rest)
{
    write_chain();
    const outcome *done = gpucl("translate p.js [1,2,3,4,5,6,7,8] --mode cpu");

    cr_assert_eq(done->status, 0, "%s", done->err);
    cr_assert(strstr(done->out, "// Fused: p.js:2 + 3\n// Not with the next run: a kernel needs a total") &&
                  strstr(done->out, "// Alone: p.js:4") && strstr(done->out, "__kernel"),
              "%s", done->out);
}

Test(pipelines, a_profile_goes_to_standard_error)
{
    write_chain();
    const outcome *done = gpucl("run p.js [1,2,3,4,5,6,7,8] --mode fallback --profile --json");

    cr_assert(starts_with(done->out, "{\"result\": [0.0625, "), "%s", done->out);
    cr_assert(strstr(done->err, "launches") && strstr(done->err, "p.js:2 + 3\n"), "%s", done->err);
}
