/* Each allocation and each OpenCL call of a whole program fails in turn. The call that meets the failure
 * must say so; then either it works when tried again, with the right answer, or the context is lost. */
#include <setjmp.h>

#include "api/harness.h"
#include "api/shims.h"

static tripwire *wire;
static gpucl_context *gpu;
static jmp_buf when_lost;

static bool must_retry(gpucl_status status, int line)
{
    if (status == GPUCL_OK)
        return false;
    if (!tripwire_has_tripped(wire) || !*gpucl_last_error())
        cr_assert_fail("line %d, call %ld: status %d: %s", line, (long)wire->failing_call, status,
                       gpucl_last_error());
    if (status == GPUCL_ERROR_LOST) {
        FAILS(gpucl_context_wait(gpu), GPUCL_ERROR_LOST, "lost");
        longjmp(when_lost, 1);
    }
    return true;
}

#define STEP(call) (gpucl_set_last_error(GPUCL_OK, ""), must_retry(call, __LINE__) ? OK(call) : (void)0)

static void expect_pair(const gpucl_array *array, float first, float second)
{
    float out[2];

    STEP(gpucl_array_read(array, out, sizeof out));
    if (out[0] != first || out[1] != second)
        cr_assert_fail("call %ld: %g and %g", (long)wire->failing_call, out[0], out[1]);
}

static gpucl_kernel *make_kernel(void)
{
    static const float table[] = {10, 20};
    gpucl_kernel *kernel;

    STEP(gpucl_kernel_create(gpu, GPUCL_JS(function(at) { return look(at[this.thread.x]); }), &kernel));
    STEP(gpucl_context_add_helpers(gpu, GPUCL_JS(function find(i) { return this.constants.table[i]; })));
    STEP(gpucl_kernel_add_alias(kernel, "look", "find"));
    STEP(gpucl_kernel_set_constant(kernel, "table", GPUCL_F32(table, 2)));
    STEP(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(2)));
    return kernel;
}

static void one_run(void)
{
    _Alignas(64) static const float at[] = {1, 0};
    gpucl_kernel *kernel = make_kernel();
    gpucl_array *result;

    STEP(gpucl_context_set_cache(gpu, NULL));
    STEP(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(at, 2)), GPUCL_OUTS(&result)));
    expect_pair(result, 20, 10);
}

static void ignore_result(gpucl_future *future, gpucl_status status, void *user_data)
{
    (void)future, (void)status, (void)user_data;
}

static void many_features(void)
{
    _Alignas(64) static const float good[] = {1, 0}, bad[] = {0, 2};
    static float backwards[2];
    gpucl_kernel *kernel = make_kernel();
    gpucl_array *at, *result, *total, *view;
    gpucl_future *future;
    gpucl_plan *plan;

    STEP(gpucl_kernel_add_map(kernel, "total", "find"));
    STEP(gpucl_kernel_set_reduction(kernel, "total", GPUCL_REDUCE_SUM));
    STEP(gpucl_array_create(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(2), &at));
    STEP(gpucl_kernel_plan(kernel, NULL, GPUCL_ARGS(GPUCL_ARRAY(at)), &plan));
    STEP(gpucl_kernel_run_async(kernel, GPUCL_ARGS(GPUCL_ARRAY(at)), GPUCL_OUTS(&result, &total), &future));
    STEP(gpucl_future_wait(future));
    expect_pair(result, 10, 10);
    cr_assert_neq(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(bad, 2)), GPUCL_OUTS(NULL, NULL)), GPUCL_OK);

    STEP(gpucl_array_write(at, good, sizeof good));
    STEP(gpucl_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_ARRAY(at)), GPUCL_INTO(result, total)));
    STEP(gpucl_array_view(result, 1, GPUCL_SHAPE(2), (int64_t[]){-1}, &view));
    expect_pair(view, 10, 20);
    STEP(gpucl_array_read_async(view, backwards, sizeof backwards, &future));
    STEP(gpucl_future_wait(future));
    STEP(gpucl_context_wait(gpu));
    STEP(gpucl_future_then(future, ignore_result, NULL));
}

static void fused_steps(void)
{
    static const float start[] = {1, 2, 3, 4, 5, 6, 7, 8};
    gpucl_kernel *kernel;
    gpucl_array *u[2];
    float end[8];

    STEP(gpucl_kernel_create(gpu, GPUCL_JS(function(u) { return 2 * u[this.thread.x]; }), &kernel));
    STEP(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(8)));
    for (int i = 0; i < 2; i++)
        STEP(gpucl_array_upload(gpu, GPUCL_F32(start, 8), &u[i]));
    for (int i = 0; i < 4; i++)
        STEP(gpucl_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_ARRAY(u[i % 2])), GPUCL_INTO(u[1 - i % 2])));
    STEP(gpucl_array_discard(u[1]));
    STEP(gpucl_array_read(u[0], end, sizeof end));
    cr_assert(end[0] == 16 && end[7] == 128, "call %ld", (long)wire->failing_call);
}

static void large_copies(void)
{
    enum { COUNT = 2200000 };
    static float data[COUNT];
    gpucl_array *array;

    data[COUNT - 1] = 7;
    STEP(gpucl_array_upload(gpu, GPUCL_F32(data, COUNT), &array));
    data[COUNT - 1] = 0;
    STEP(gpucl_array_read(array, data, sizeof data));
    cr_assert_eq(data[COUNT - 1], 7);
}

static void run_program(target target, void (*program)(void))
{
    gpucl_mode mode = target == ON_C_LOOP ? GPUCL_MODE_FALLBACK : GPUCL_MODE_CPU;

    if (setjmp(when_lost) == 0) {
        STEP(gpucl_context_create_with(mode, GPUCL_ANY_DEVICE, 0, GPUCL_REQUIRE_OPENCL, &gpu));
        if (target == ON_POCL_AS_GPU)
            imitate_gpu(gpu);
        program();
    }
    gpucl_context_destroy(gpu);
}

static void fail_each_call(tripwire *chosen, target target, void (*program)(void))
{
    long failing = 0;

    wire = chosen;
    shim_opencl();
    /* POCL sets its compiler up again whenever the last context has gone. */
    gpucl_context *keeper = open_target(target, 0);
    do {
        long blocks = host_calls.live, objects = opencl_calls.live;

        tripwire_set(wire, failing);
        run_program(target, program);
        if (host_calls.live != blocks || opencl_calls.live != objects)
            cr_assert_fail("call %ld leaks %ld blocks and %ld OpenCL objects", failing,
                           host_calls.live - blocks, opencl_calls.live - objects);
    } while (failing++ == 0 || tripwire_has_tripped(wire));
    tripwire_set(wire, 0);
    cr_assert_gt(failing, 10);
    gpucl_context_destroy(keeper);
}

Test(faults, allocations_on_c_loop)
{
    fail_each_call(&host_calls, ON_C_LOOP, many_features);
}

Test(faults, allocations_on_pocl)
{
    fail_each_call(&host_calls, ON_POCL, many_features);
}

Test(faults, opencl_calls)
{
    fail_each_call(&opencl_calls, ON_POCL, many_features);
}

Test(faults, opencl_calls_for_a_gpu_with_no_cache)
{
    fail_each_call(&opencl_calls, ON_POCL_AS_GPU, one_run);
}

Test(faults, opencl_calls_in_pinned_copies)
{
    fail_each_call(&opencl_calls, ON_POCL_AS_GPU, large_copies);
}

Test(faults, allocations_in_fused_runs)
{
    setenv("GPUCL_FUSE", "1", true);
    fail_each_call(&host_calls, ON_C_LOOP, fused_steps);
}

Test(faults, opencl_calls_in_fused_runs)
{
    setenv("GPUCL_FUSE", "1", true);
    fail_each_call(&opencl_calls, ON_POCL, fused_steps);
}
