/* Prints the error of each Math function on one device. It needs no Criterion, so it can be taken to any
 * machine:  math_report auto|gpu|cpu|fallback */
#include <stdio.h>

#include "math/sweep.h"

static bool report(gpucl_context *context, const math_function *function, sweep *values)
{
    size_t i;

    if (sweep_run(values, context, function->formula, GPUCL_MATH_STANDARD, 0) != GPUCL_OK) {
        printf("  %s", gpucl_last_error());
        return false;
    }
    double error = sweep_worst_error(values, function, &i);
    printf("%10.2f", error);
    if (error > function->allowed_ulp)
        printf(" (%.17g and %.17g gave %.17g)", values->a[i], values->b[i], values->results[i]);
    return error <= function->allowed_ulp;
}

int main(int argc, char **argv)
{
    static sweep singles, doubles;
    gpucl_mode mode;
    gpucl_context *context;
    bool is_right = true;

    if (gpucl_mode_from_name(argc > 1 ? argv[1] : "auto", &mode) != GPUCL_OK ||
        gpucl_context_create(mode, &context) != GPUCL_OK) {
        fprintf(stderr, "%s\n", gpucl_last_error());
        return 2;
    }
    sweep_choose_arguments(&singles, false);
    sweep_choose_arguments(&doubles, true);
    printf("Largest error in ulp on %s\n", gpucl_device_name(gpucl_context_device(context)));
    printf("%-18s%10s%10s%10s\n", "", "allowed", "single", "double");
    for (size_t i = 0; i < math_function_count; i++) {
        printf("%-18s%10.2f", math_functions[i].formula, math_functions[i].allowed_ulp);
        is_right &= report(context, &math_functions[i], &singles);
        is_right &= report(context, &math_functions[i], &doubles);
        printf("\n");
    }
    gpucl_context_destroy(context);
    return is_right ? 0 : 1;
}
