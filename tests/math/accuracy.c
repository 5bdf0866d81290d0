#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "runtime/testing.h"
#include "sweep.h"

static sweep values;

static gpucl_context *open_context(gpucl_mode mode)
{
    gpucl_context *context;

    cr_assert_eq(gpucl_context_create_with(mode, GPUCL_ANY_DEVICE, 0, GPUCL_REQUIRE_OPENCL, &context),
                 GPUCL_OK, "%s", gpucl_last_error());
    return context;
}

static void run(gpucl_context *context, const char *formula, gpucl_math math, int64_t first)
{
    cr_assert_eq(sweep_run(&values, context, formula, math, first), GPUCL_OK, "%s", gpucl_last_error());
}

static void expect_accurate(gpucl_context *context, const math_function *function)
{
    size_t i;

    run(context, function->formula, GPUCL_MATH_STANDARD, 0);
    double error = sweep_worst_error(&values, function, &i);
    cr_expect_leq(error, function->allowed_ulp, "%s of %.17g and %.17g is %.17g, which is %g ulp out",
                  function->formula, values.a[i], values.b[i], values.results[i], error);
}

/* `names` lists the starts of the formulas to try, or is NULL for all. */
static void sweep_functions(gpucl_context *context, bool is_double, const char *const *names)
{
    sweep_choose_arguments(&values, is_double);
    for (size_t i = 0; i < math_function_count; i++) {
        bool is_wanted = names == NULL;

        for (const char *const *name = names; name && *name; name++)
            is_wanted |= strncmp(math_functions[i].formula, *name, strlen(*name)) == 0;
        if (is_wanted)
            expect_accurate(context, &math_functions[i]);
    }
    gpucl_context_destroy(context);
}

Test(accuracy, c_loop_single)
{
    sweep_functions(open_context(GPUCL_MODE_FALLBACK), false, NULL);
}

Test(accuracy, c_loop_double)
{
    sweep_functions(open_context(GPUCL_MODE_FALLBACK), true, NULL);
}

Test(accuracy, opencl_single)
{
    sweep_functions(open_context(GPUCL_MODE_CPU), false, NULL);
}

Test(accuracy, opencl_double)
{
    sweep_functions(open_context(GPUCL_MODE_CPU), true, NULL);
}

static const char *const device_dependent[] = {"Math.sin(", "Math.pow(", "Math.round(", "a % b", "1 /", NULL};

Test(accuracy, cpu_without_fma)
{
    gpucl_context *context = open_context(GPUCL_MODE_CPU);

    testing_device_figures(context)->fp32.has_fma = false;
    sweep_functions(context, false, device_dependent);
}

Test(accuracy, cpu_with_sixteen_lanes)
{
    gpucl_context *context = open_context(GPUCL_MODE_CPU);

    testing_device_figures(context)->vector_bytes = 64;
    sweep_functions(context, false, device_dependent);
}

Test(accuracy, as_a_gpu)
{
    gpucl_context *context = open_context(GPUCL_MODE_CPU);

    testing_device_figures(context)->kind = DEVICE_GPU;
    sweep_functions(context, false, device_dependent);
}

/* Dropping cells from the front gives the rest other lanes and neighbours, until too few are left for a
 * vector. */
Test(strict, a_value_does_not_depend_on_its_lane)
{
    static double whole_run[SWEEP_COUNT];
    const char *const formulas[] = {"Math.sin(a)", "Math.log(a)", "Math.asin(a)", "Math.pow(a, b)"};
    const int64_t firsts[] = {5, SWEEP_COUNT - 3};
    gpucl_context *context = open_context(GPUCL_MODE_CPU);

    sweep_choose_arguments(&values, false);
    for (size_t f = 0; f < sizeof formulas / sizeof *formulas; f++) {
        run(context, formulas[f], GPUCL_MATH_STRICT, 0);
        memcpy(whole_run, values.results, sizeof whole_run);
        for (size_t i = 0; i < sizeof firsts / sizeof *firsts; i++)
            run(context, formulas[f], GPUCL_MATH_STRICT, firsts[i]);
        for (size_t i = 0; i < SWEEP_COUNT; i++)
            if (values.results[i] != whole_run[i] && !(isnan(values.results[i]) && isnan(whole_run[i])))
                cr_assert_fail("%s of %.9g is both %.9g and %.9g", formulas[f], values.a[i],
                               values.results[i], whole_run[i]);
    }
    gpucl_context_destroy(context);
}

Test(pow, is_exact_where_the_type_holds_the_power)
{
    gpucl_context *context = open_context(GPUCL_MODE_CPU);

    for (int is_double = 0; is_double < 2; is_double++) {
        values.is_double = is_double;
        for (int i = 0; i < SWEEP_COUNT; i++) {
            values.a[i] = i % 1001 - 500;
            values.b[i] = floor(i / 1001.0);
        }
        run(context, "Math.pow(a, b)", GPUCL_MATH_STANDARD, 0);
        for (size_t i = 0; i < SWEEP_COUNT; i++) {
            double exact = pow(values.a[i], values.b[i]);

            if (fabs(exact) <= (is_double ? 0x1p52 : 0x1p24) && values.results[i] != exact)
                cr_assert_fail("%g ** %g is %.17g", values.a[i], values.b[i], values.results[i]);
        }
    }
    gpucl_context_destroy(context);
}
