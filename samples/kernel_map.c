/* Keeps a kernel's intermediate values as outputs of their own, and feeds them to a second kernel. */
#include "sample.h"

enum { COUNT = 4 };

int main(void)
{
    const float a[COUNT] = {2, 1, 5, -3}, b[COUNT] = {2, 5, 4, 1}, c[COUNT] = {0.5F, 2, 4, 8};
    gpucl_context *gpu = open_device();
    gpucl_kernel *mapped, *undo;
    gpucl_array *sums, *quotients, *residues;

    check(gpucl_kernel_create(
        gpu,
        GPUCL_JS(
        function add(left, right) { return left + right; }
        function divide(left, right) { return left / right; }
        function (a, b, c) { return divide(adder(a[this.thread.x], b[this.thread.x]), c[this.thread.x]); }
    ),
                &mapped));
    check(gpucl_kernel_add_alias(mapped, "adder", "add"));
    check(gpucl_kernel_add_map(mapped, "addResult", "add"));
    check(gpucl_kernel_add_map(mapped, "divideResult", "divide"));
    check(gpucl_kernel_set_output(mapped, GPUCL_EXTENT(COUNT)));
    /* The result comes first. It equals divideResult, so it is dropped. */
    check(gpucl_kernel_run(mapped, GPUCL_ARGS(GPUCL_F32(a, COUNT), GPUCL_F32(b, COUNT), GPUCL_F32(c, COUNT)),
                           GPUCL_OUTS(NULL, &sums, &quotients)));

    check(gpucl_kernel_create(
        gpu,
        GPUCL_JS(function (sums, quotients, c) { return quotients[this.thread.x] * c[this.thread.x] - sums[this.thread.x];
    }),
                           &undo));
    check(gpucl_kernel_set_output(undo, GPUCL_EXTENT(COUNT)));
    check(gpucl_kernel_run(undo, GPUCL_ARGS(GPUCL_ARRAY(sums), GPUCL_ARRAY(quotients), GPUCL_F32(c, COUNT)),
                           GPUCL_OUTS(&residues)));

    float sum[COUNT], quotient[COUNT], residue[COUNT];
    check(gpucl_array_read(sums, sum, sizeof sum));
    check(gpucl_array_read(quotients, quotient, sizeof quotient));
    check(gpucl_array_read(residues, residue, sizeof residue));
    gpucl_context_destroy(gpu);

    double error = 0;
    for (int i = 0; i < COUNT; i++) {
        printf("addResult %g, divideResult %g\n", sum[i], quotient[i]);
        error = worst(error, sum[i], a[i] + b[i]);
        error = worst(error, quotient[i], (a[i] + b[i]) / c[i]);
        error = worst(error, residue[i], 0);
    }
    return verdict("largest error", error, 0);
}
