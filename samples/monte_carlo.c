/* Estimates pi by throwing darts. The hits are summed as they are made, so memory does not grow with their
 * number. Usage: monte_carlo [SAMPLES], as in `monte_carlo 1e10` */
#include <inttypes.h>

#include "sample.h"

int main(int argc, char **argv)
{
    int64_t samples = count_argument(argc, argv, 20000000), hits;
    gpucl_context *gpu = open_device();
    gpucl_kernel *dart;
    gpucl_array *total;

    check(gpucl_kernel_create(gpu, GPUCL_JS(function () {
        const x = Math.random(), y = Math.random();
        return x * x + y * y < 1 ? 1 : 0;
    }), &dart));
    check(gpucl_kernel_set_output(dart, GPUCL_EXTENT(samples)));
    check(gpucl_kernel_set_seed(dart, 1));
    check(gpucl_kernel_set_type(dart, "result", GPUCL_INT64));
    check(gpucl_kernel_set_reduction(dart, "result", GPUCL_REDUCE_SUM));
    check(gpucl_kernel_run(dart, GPUCL_NO_ARGS, GPUCL_OUTS(&total)));
    check(gpucl_array_read(total, &hits, sizeof hits));

    double estimate = 4 * (double)hits / (double)samples;
    printf("pi is about %.7f, from %" PRId64 " samples\n", estimate, samples);
    printf("peak device memory: %.0f bytes\n", gpucl_context_statistic(gpu, GPUCL_PEAK_MEMORY_BYTES));
    gpucl_context_destroy(gpu);

    double standard_error = sqrt(M_PI * (4 - M_PI) / (double)samples);
    return verdict("distance from pi, in standard errors", fabs(estimate - M_PI) / standard_error, 5);
}
