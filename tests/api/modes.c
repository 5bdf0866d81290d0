/* Which device each mode opens. */
#include "api/harness.h"
#include "api/shims.h"
#include "os/thread.h"

static void check_runs(gpucl_context *context)
{
    gpucl_kernel *kernel = line_kernel(context, 3, GPUCL_JS(function() { return this.thread.x * 2; }));
    gpucl_array *result;

    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    HOLDS(result, 0, 2, 4);
}

/* `reason` is NULL if the mode must not have fallen back. */
static void check_mode(gpucl_mode mode, gpucl_device_kind kind, const char *reason)
{
    gpucl_context *context;

    OK(gpucl_context_create(mode, &context));
    const char *given = gpucl_context_fallback_reason(context);
    cr_assert_eq(gpucl_device_get_kind(gpucl_context_device(context)), kind);
    cr_assert(reason ? given && strstr(given, reason) : !given, "%s", given ? given : "no reason");
    check_runs(context);
    gpucl_context_destroy(context);
}

static void check_without_opencl(const char *reason)
{
    gpucl_context *context;

    unsetenv("GPUCL_REQUIRE_OPENCL");
    cr_assert_eq(gpucl_device_count(), 0);
    check_mode(GPUCL_MODE_AUTO, GPUCL_DEVICE_C_LOOP, reason);
    check_mode(GPUCL_MODE_CPU, GPUCL_DEVICE_C_LOOP, reason);
    FAILS(gpucl_context_create(GPUCL_MODE_GPU, &context), GPUCL_ERROR_NO_DEVICE, "no GPU");
    FAILS(gpucl_context_create_with(GPUCL_MODE_AUTO, GPUCL_ANY_DEVICE, 0, GPUCL_REQUIRE_OPENCL, &context),
          GPUCL_ERROR_NO_DEVICE, reason);
    setenv("GPUCL_REQUIRE_OPENCL", "1", 1);
    FAILS(gpucl_context_create(GPUCL_MODE_CPU, &context), GPUCL_ERROR_NO_DEVICE, "GPUCL_REQUIRE_OPENCL");
    cr_assert_null(context);
    check_mode(GPUCL_MODE_FALLBACK, GPUCL_DEVICE_C_LOOP, NULL);
}

Test(modes, with_no_opencl_library)
{
    hide_opencl_library = true;
    check_without_opencl("libOpenCL.so.1");
}

Test(modes, with_no_driver)
{
    use_vendors("none");
    check_without_opencl("no OpenCL driver");
}

Test(modes, with_a_pocl_that_cannot_make_its_cache)
{
    use_vendors("pocl");
    setenv("POCL_CACHE_DIR", VENDORS "/pocl/pocl.icd/cache", 1);
    check_without_opencl("pocl.icd/cache");
}

Test(modes, with_pocl_alone)
{
    gpucl_context *context;

    use_vendors("pocl");
    check_mode(GPUCL_MODE_AUTO, GPUCL_DEVICE_CPU, NULL);
    check_mode(GPUCL_MODE_CPU, GPUCL_DEVICE_CPU, NULL);
    check_mode(GPUCL_MODE_FALLBACK, GPUCL_DEVICE_C_LOOP, NULL);
    FAILS(gpucl_context_create(GPUCL_MODE_GPU, &context), GPUCL_ERROR_NO_DEVICE, "no GPU");
    FAILS(gpucl_context_create_with(GPUCL_MODE_GPU, 0, 0, 0, &context), GPUCL_ERROR_NO_DEVICE, "is no GPU");
    FAILS(gpucl_context_create_with(GPUCL_MODE_AUTO, 1, 0, 0, &context), GPUCL_ERROR_NO_DEVICE,
          "no device 1");
}

Test(modes, a_driver_installed_twice_is_listed_once)
{
    use_vendors("twice");
    cr_assert_eq(gpucl_device_count(), 1);
    cr_assert_str_eq(gpucl_device_platform(gpucl_device_at(0)), "Portable Computing Language");
    cr_assert_null(gpucl_device_at(1));
}

#ifdef HAS_OCLGRIND
Test(modes, with_a_gpu_beside_pocl)
{
    use_vendors("both");
    cr_assert_eq(gpucl_device_count(), 2);
    check_mode(GPUCL_MODE_AUTO, GPUCL_DEVICE_GPU, NULL);
    check_mode(GPUCL_MODE_GPU, GPUCL_DEVICE_GPU, NULL);
    check_mode(GPUCL_MODE_CPU, GPUCL_DEVICE_CPU, NULL);
    setenv("GPUCL_MODE", "cpu", 1);
    check_mode(GPUCL_MODE_AUTO, GPUCL_DEVICE_CPU, NULL);
    check_mode(GPUCL_MODE_GPU, GPUCL_DEVICE_GPU, NULL);
    unsetenv("GPUCL_MODE");
    for (int i = 0; i < 2; i++) {
        setenv("GPUCL_DEVICE", i ? "1" : "0", 1);
        check_mode(GPUCL_MODE_AUTO, gpucl_device_get_kind(gpucl_device_at(i)), NULL);
    }
}

Test(modes, auto_skips_a_device_that_fails_to_open)
{
    use_vendors("both");
    shim_opencl();
    tripwire_set(&opencl_calls, 1);
    check_mode(GPUCL_MODE_AUTO, GPUCL_DEVICE_CPU, NULL);
}
#endif

Test(modes, bad_choices_are_refused)
{
    gpucl_context *context;
    gpucl_mode mode;

    OK(gpucl_mode_from_name("webgl2", &mode));
    cr_assert_eq(mode, GPUCL_MODE_GPU);
    FAILS(gpucl_mode_from_name("quantum", &mode), GPUCL_ERROR_ARGUMENT, "quantum");
    FAILS(gpucl_context_create((gpucl_mode)7, &context), GPUCL_ERROR_ARGUMENT, "not a mode");
    setenv("GPUCL_DEVICE", "first", 1);
    FAILS(gpucl_context_create(GPUCL_MODE_AUTO, &context), GPUCL_ERROR_ARGUMENT, "GPUCL_DEVICE");
    setenv("GPUCL_MODE", "fast", 1);
    FAILS(gpucl_context_create(GPUCL_MODE_AUTO, &context), GPUCL_ERROR_ARGUMENT, "GPUCL_MODE");
    setenv("GPUCL_SCHEDULE", "plain", 1);
    FAILS(gpucl_context_create(GPUCL_MODE_FALLBACK, &context), GPUCL_ERROR_ARGUMENT, "GPUCL_SCHEDULE");
}

static void *run_in_turn(void *context)
{
    check_runs(context);
    return NULL;
}

Test(modes, contexts_share_out_two_devices_and_run_at_once)
{
    enum { COUNT = 3 };
    gpucl_context *contexts[COUNT];
    os_thread threads[COUNT];
    gpucl_array *result;

    use_vendors("pocl");
    setenv("POCL_DEVICES", "pthread pthread", 1);
    for (int i = 0; i < COUNT; i++) {
        OK(gpucl_context_create_with(GPUCL_MODE_CPU, i, 0, GPUCL_DEVICE_IN_TURN | GPUCL_REQUIRE_OPENCL,
                                     &contexts[i]));
        cr_assert_eq(gpucl_device_index(gpucl_context_device(contexts[i])), i % 2);
        cr_assert(thread_start(&threads[i], run_in_turn, contexts[i]));
    }
    for (int i = 0; i < COUNT; i++)
        thread_join(&threads[i]);

    gpucl_kernel *copy = line_kernel(contexts[0], 1, GPUCL_JS(function(a) { return a[0]; }));
    FAILS(gpucl_kernel_run(copy, GPUCL_ARGS(GPUCL_ARRAY(FLOATS(contexts[1], 1))), GPUCL_OUTS(&result)),
          GPUCL_ERROR_ARGUMENT, "another context");
    for (int i = 0; i < COUNT; i++)
        gpucl_context_destroy(contexts[i]);
}

Test(modes, a_cpu_can_be_limited_to_some_cores)
{
    setenv("POCL_MAX_PTHREAD_COUNT", "2", 1);
    for (int i = 0; i < 4; i++) {
        gpucl_context *context;

        OK(gpucl_context_create_with(i % 2 ? GPUCL_MODE_FALLBACK : GPUCL_MODE_CPU, GPUCL_ANY_DEVICE, 1,
                                     GPUCL_REQUIRE_OPENCL, &context));
        cr_assert_eq(gpucl_device_compute_units(gpucl_context_device(context)), 1);
        check_runs(context);
        gpucl_context_destroy(context);
    }
}

static void *use_limited_contexts(void *unused)
{
    for (int i = 0; i < 200; i++) {
        gpucl_context *context;
        float numbers[2] = {1, 2};

        OK(gpucl_context_create_with(GPUCL_MODE_CPU, GPUCL_ANY_DEVICE, 1, GPUCL_REQUIRE_OPENCL, &context));
        gpucl_array *array = FLOATS(context, 0, 0);
        OK(gpucl_array_write(array, numbers, sizeof numbers));
        OK(gpucl_array_read(array, numbers, sizeof numbers));
        gpucl_context_destroy(context);
        cr_assert_eq(numbers[1], 2);
    }
    return unused;
}

/* On a busy machine, POCL's workers may still be tidying up after a context has gone. */
Test(modes, limited_contexts_come_and_go)
{
    enum { COUNT = 4 };
    os_thread threads[COUNT];

    setenv("POCL_MAX_PTHREAD_COUNT", "2", 1);
    for (int i = 0; i < COUNT; i++)
        cr_assert(thread_start(&threads[i], use_limited_contexts, NULL));
    for (int i = 0; i < COUNT; i++)
        thread_join(&threads[i]);
}
