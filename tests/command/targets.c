#include <stdlib.h>

#include "command/harness.h"

TestSuite(targets, .init = enter_folder, .fini = leave_folder);

Test(targets, a_kernel_is_translated_without_any_device)
{
    setenv("OCL_ICD_VENDORS", "no-such-folder", 1);
    write_text("k.js", "function () { return this.thread.x; }");
    const outcome *done = gpucl("translate k.js --output 10000000 --target amd-cdna");

    cr_assert_eq(done->status, 0, "%s", done->err);
    cr_assert(starts_with(done->out, "// Device: AMD Instinct MI250X (target amd-cdna)\n") &&
                  strstr(done->out, "work-items") && strstr(done->out, "__kernel"),
              "%s", done->out);
    cr_assert_str_empty(done->err);
}

/* It reaches its last kernel only if the fused steps and the sort before it gave the right numbers. */
Test(targets, a_pipeline_follows_its_data_without_any_device)
{
    setenv("OCL_ICD_VENDORS", "no-such-folder", 1);
    write_text("p.js", "function (a) {\n"
                       "  const twice = gpu.createKernel(a => 2 * a[this.thread.x], { output: [4] });\n"
                       "  const less = gpu.createKernel(a => a[this.thread.x] - 1, { output: [4] });\n"
                       "  const root = gpu.createKernel(a => Math.cbrt(a[this.thread.x]), { output: [4] });\n"
                       "  const sorted = gpu.sort(less(twice(a)));\n"
                       "  return sorted[3] === 17 ? root(a) : a;\n"
                       "}");
    const outcome *done = gpucl("translate p.js [1,9,3,4] --target intel-pvc");

    cr_assert_eq(done->status, 0, "%s", done->err);
    cr_assert(strstr(done->out, "// Fused: p.js:2 + 3\n") && strstr(done->out, "// Alone: p.js:4") &&
                  !strstr(done->out, "// Alone: p.js:2") && strstr(done->out, "cbrt("),
              "%s", done->out);
}

Test(targets, refusals_name_the_cause)
{
    write_text("k.js", "function () { return 0.1; }");
    expect_refusal(
        "translate k.js --output 1 --target h100", 1,
        "unknown target 'h100': the targets are unknown-gpu, nvidia, amd-cdna, amd-rdna, intel-pvc, "
        "intel-arc, apple");
    expect_refusal("translate k.js --output 1 --target apple --precision double", 1, "no double precision");
    expect_refusal("run k.js --output 1 --target apple", 2, "--target goes with translate, not run");
    expect_refusal("translate k.js --output 1 --target apple --device 0", 2, "neither --mode nor --device");
}
