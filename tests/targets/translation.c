#include <criterion/criterion.h>
#include <string.h>

#include "runtime/testing.h"

static void expect_ok(gpucl_status status)
{
    cr_assert_eq(status, GPUCL_OK, "%s", gpucl_last_error());
}

static const char product[] =
    "function (a, b) { let sum = 0;"
    "  for (let k = 0; k < b.length; k++) sum += a[this.thread.y][k] * b[k][this.thread.x];"
    "  return Math.min(sum, 9); }";

static gpucl_kernel *square_kernel(gpucl_context *context, const char *source, int64_t side)
{
    gpucl_kernel *kernel;

    expect_ok(gpucl_kernel_create(context, source, "k.js", 1, &kernel));
    expect_ok(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(side, side)));
    return kernel;
}

Test(translation, each_target_keeps_within_its_groups_and_only_nvidia_gets_ptx)
{
    for (int family = 0; family < FAMILY_COUNT; family++) {
        const gpu_target *target = target_of_family((gpu_family)family);
        gpucl_context *context;
        gpucl_plan *plan;

        expect_ok(gpucl_context_create_for_target(target->name, &context));
        expect_ok(gpucl_kernel_plan(square_kernel(context, product, 4096), NULL,
                                    GPUCL_ARGS(GPUCL_F32(NULL, 4096, 4096), GPUCL_F32(NULL, 4096, 4096)),
                                    &plan));
        cr_expect(strstr(gpucl_plan_schedule(plan), "copies"), "%s", gpucl_plan_schedule(plan));
        cr_expect_leq(plan_behind(plan)->launches->group_size, target->figures.max_group_size);
        cr_expect_eq(strstr(gpucl_plan_source(plan), "asm") != NULL, family == FAMILY_NVIDIA, "%s",
                     target->name);
        gpucl_context_destroy(context);
    }
}

Test(translation, the_c_loop_does_a_targets_runs)
{
    const float a[] = {1, 2, 3, 4}, expected[] = {7, 9, 9, 9};
    gpucl_context *context;
    gpucl_array *result;
    float found[4];

    expect_ok(gpucl_context_create_for_target("amd-cdna", &context));
    gpucl_kernel *kernel = square_kernel(context, product, 2);
    for (int run = 0; run < 2; run++) {
        expect_ok(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(a, 2, 2), GPUCL_F32(a, 2, 2)),
                                   GPUCL_OUTS(&result)));
        expect_ok(gpucl_array_read(result, found, sizeof found));
        for (int i = 0; i < 4; i++)
            cr_assert(found[i] == expected[i]);
    }
    gpucl_context_destroy(context);
}

Test(translation, a_double_power_is_exact_where_only_doubles_have_fma)
{
    gpucl_context *context;
    gpucl_array *result;
    gpucl_plan *plan;
    double found;

    expect_ok(gpucl_context_create_with(GPUCL_MODE_CPU, GPUCL_ANY_DEVICE, 0, GPUCL_REQUIRE_OPENCL, &context));
    testing_device_figures(context)->fp32.has_fma = false;
    gpucl_kernel *kernel = square_kernel(context, "function (a) { return a[0] ** a[1]; }", 1);
    gpucl_value argument = GPUCL_F64(((double[]){391, 1}), 2);
    expect_ok(gpucl_kernel_plan(kernel, NULL, &argument, 1, &plan));
    cr_assert(strstr(gpucl_plan_source(plan), "fma("));
    expect_ok(gpucl_kernel_run(kernel, &argument, 1, GPUCL_OUTS(&result)));
    expect_ok(gpucl_array_read(result, &found, sizeof found));
    cr_assert(found == 391);
    gpucl_context_destroy(context);
}
