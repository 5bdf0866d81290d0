/* The host's floating-point environment and its stack sizes must not matter. */
#include <fenv.h>
#include <glob.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>

#include "api/harness.h"

enum { TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW, WIDTH = 100000 };

/* The translator folds one third, and the device computes the other. */
static void check_under_traps(target target)
{
    static float cells[WIDTH];
    gpucl_array *result;

    fesetround(FE_DOWNWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(TRAPS);
    gpucl_context *gpu = open_target(target, 0);
    gpucl_kernel *kernel = line_kernel(gpu, WIDTH, GPUCL_JS(function() {
        const k = this.thread.x % 4;
        return k === 1 ? 1 / 3 : k === 2 ? 1e38 * k * k : 1 / k;
    }));
    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    OK(gpucl_array_read(result, cells, sizeof cells));
    gpucl_context_destroy(gpu);
    cr_assert(fegetexcept() == TRAPS && fegetround() == FE_DOWNWARD && !fetestexcept(FE_ALL_EXCEPT));
    fesetenv(FE_DFL_ENV);
    for (int i = 0; i < WIDTH; i++)
        cr_assert_eq(cells[i], i % 2 ? 0x1.555556p-2F : INFINITY, "cell %d", i);
}

Test(host_settings, traps_and_rounding_do_not_reach_pocl)
{
    check_under_traps(ON_POCL);
}

Test(host_settings, traps_and_rounding_do_not_reach_the_c_loop)
{
    check_under_traps(ON_C_LOOP);
}

#ifndef GPUCL_SANITIZED /* one needs a larger stack, and the other frees the signal stack that LLVM set */
static void run_long_chain_and_large_array(gpucl_context *gpu)
{
    static char text[16000];
    int length = sprintf(text, "function (a) { const v = a[this.thread.x], t = new Float64Array(32000);"
                               "for (let i = 0; i < t.length; i++) t[i] = i;");
    gpucl_array *result;

    for (int i = 0; i < 200; i++)
        length += sprintf(text + length, "if (v < %d) return %d; else ", i, i);
    sprintf(text + length, "return t[v]; }");
    OK(gpucl_kernel_run(line_kernel(gpu, 2, text, "chain.js", 1),
                        GPUCL_ARGS(GPUCL_ARRAY(FLOATS(gpu, 150, 31999))), GPUCL_OUTS(&result)));
    HOLDS(result, 151, 31999);
}

static void *run_on_both(void *unused)
{
    run_on(ON_C_LOOP, run_long_chain_and_large_array);
    run_on(ON_POCL, run_long_chain_and_large_array);
    return unused;
}

/* `ulimit -s` sets the same default, which a driver's threads would take. */
Test(host_settings, small_stacks_are_enough)
{
    pthread_attr_t small;
    pthread_t thread;
    size_t size;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 << 10);
    cr_assert(pthread_setattr_default_np(&small) == 0 &&
              pthread_create(&thread, NULL, run_on_both, NULL) == 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&small);
    pthread_getattr_default_np(&small);
    pthread_attr_getstacksize(&small, &size);
    pthread_attr_destroy(&small);
    cr_assert_eq(size, 128 << 10);
}
#endif

/* The cores to which some thread of this process is bound. */
static int count_bound_cores(void)
{
    glob_t threads;
    cpu_set_t own, all;

    CPU_ZERO(&all);
    cr_assert_eq(glob("/proc/self/task/*", 0, NULL, &threads), 0);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        pid_t thread = (pid_t)strtol(strrchr(threads.gl_pathv[i], '/') + 1, NULL, 10);
        if (sched_getaffinity(thread, sizeof own, &own) == 0 && CPU_COUNT(&own) == 1)
            CPU_OR(&all, &all, &own);
    }
    globfree(&threads);
    return CPU_COUNT(&all);
}

Test(host_settings, pocls_workers_have_a_core_each_until_a_context_takes_only_some)
{
    cpu_set_t before, after;
    gpucl_context *part;
    char count[16];

    cr_assert_eq(sched_getaffinity(0, sizeof before, &before), 0);
    if (CPU_COUNT(&before) == 1)
        cr_skip_test("there is only one core");
    snprintf(count, sizeof count, "%d", CPU_COUNT(&before));
    setenv("POCL_MAX_PTHREAD_COUNT", count, 1);
    unsetenv("POCL_AFFINITY");
    gpucl_context *gpu = open_target(ON_POCL, 0);
    cr_assert_eq(count_bound_cores(), CPU_COUNT(&before));
    cr_assert(sched_getaffinity(0, sizeof after, &after) == 0 && CPU_EQUAL(&before, &after));
    OK(gpucl_context_create_with(GPUCL_MODE_CPU, GPUCL_ANY_DEVICE, 1, GPUCL_REQUIRE_OPENCL, &part));
    cr_assert_eq(count_bound_cores(), 0);
    gpucl_context_destroy(part);
    gpucl_context_destroy(gpu);
}
