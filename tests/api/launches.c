/* How a run reaches the device: the choice of schedule, tuning, pieces and profiles. */
#include "api/harness.h"
#include "api/shims.h"
#include "cl/launch/pace.h"
#include "runtime/context.h"

enum { SIDE = 67 };

typedef struct product {
    gpucl_kernel *kernel;
    gpucl_value arguments[2];
    float expected[SIDE * SIDE];
} product;

static product *make_product(gpucl_context *gpu)
{
    static product made;
    float matrix[SIDE][SIDE];
    gpucl_array *array;

    for (int i = 0; i < SIDE * SIDE; i++)
        matrix[i / SIDE][i % SIDE] = (float)(i % 11);
    made = (product){.kernel = line_kernel(gpu, 1, GPUCL_JS(function(a, b) {
        let sum = 0;
        for (let i = 0; i < b.length; i++) sum += a[this.thread.y][i] * b[i][this.thread.x];
        return sum;
    }))};
    for (int i = 0; i < SIDE * SIDE; i++)
        for (int k = 0; k < SIDE; k++)
            made.expected[i] += matrix[i / SIDE][k] * matrix[k][i % SIDE];
    OK(gpucl_kernel_set_output(made.kernel, GPUCL_EXTENT(SIDE, SIDE)));
    OK(gpucl_array_upload(gpu, GPUCL_F32(matrix, SIDE, SIDE), &array));
    made.arguments[0] = made.arguments[1] = GPUCL_ARRAY(array);
    return &made;
}

static void check_product(const product *product)
{
    gpucl_array *result;

    OK(gpucl_kernel_run(product->kernel, product->arguments, 2, GPUCL_OUTS(&result)));
    check_floats(result, product->expected, (size_t)SIDE * SIDE, __FILE__, __LINE__);
}

/* It lives as long as the context. */
static const plan *current_plan(const product *product)
{
    gpucl_plan *plan;

    OK(gpucl_kernel_plan(product->kernel, NULL, product->arguments, 2, &plan));
    return plan_behind(plan);
}

Test(launches, a_refused_schedule_gives_way_to_the_next)
{
    shim_opencl();
    gpucl_context *gpu = open_target(ON_POCL_AS_GPU, 0);
    product *product = make_product(gpu);
    const plan *first = current_plan(product);

    cr_assert_gt(first->candidate_count, 1);
    launches_to_refuse = 1;
    check_product(product);
    cr_assert_str_neq(current_plan(product)->source, first->source);

    testing_force_candidate(product->kernel, 0);
    launches_to_refuse = 1;
    FAILS(gpucl_kernel_run(product->kernel, product->arguments, 2, GPUCL_OUTS(NULL)), GPUCL_ERROR_INTERNAL,
          "refuses");
    check_product(product);
    gpucl_context_destroy(gpu);
}

Test(launches, a_program_that_does_not_build_is_counted)
{
    shim_opencl();
    gpucl_context *gpu = open_target(ON_POCL, 0);
    product *product = make_product(gpu);

    OK(gpucl_context_set_cache(gpu, NULL));
    builds_to_refuse = 1;
    check_product(product);
    cr_assert_eq(count_of(product->kernel, GPUCL_BUILD_FAILURES), 1);
    cr_assert_eq(gpucl_context_statistic(gpu, GPUCL_BUILD_FAILURES), 1);
    gpucl_context_destroy(gpu);
}

Test(launches, a_schedule_that_gets_no_scratch_gives_way)
{
    enum { COUNT = 1 << 24 };
    gpucl_context *gpu = open_target(ON_POCL, 0);
    gpucl_kernel *kernel = line_kernel(gpu, 1, GPUCL_JS(function(n) {
        let sum = 0;
        for (let i = 0; i < n; i++) sum += i & 1;
        return sum;
    }));
    gpucl_array *total = FLOATS(gpu, 0);
    gpucl_plan *plan;

    OK(gpucl_kernel_plan(kernel, NULL, GPUCL_ARGS(gpucl_whole(COUNT)), &plan));
    cr_assert_gt(plan_behind(plan)->scratch_count, 0);
    gpu->backend->device.memory_bytes = (int64_t)gpucl_context_statistic(gpu, GPUCL_MEMORY_BYTES);
    OK(gpucl_kernel_enqueue(kernel, GPUCL_ARGS(gpucl_whole(COUNT)), GPUCL_INTO(total)));
    HOLDS(total, COUNT >> 1);
    gpucl_context_destroy(gpu);
}

static uint64_t tuning_hash(gpucl_context *gpu, int64_t width, const char *text)
{
    gpucl_plan *plan;

    OK(gpucl_kernel_plan(line_kernel(gpu, width, text, "hashed.js", 1), NULL,
                         GPUCL_ARGS(GPUCL_F32(NULL, width), GPUCL_F32(NULL, width)), &plan));
    return plan_behind(plan)->ir_hash;
}

Test(launches, tuning_tells_kernels_apart_but_not_sizes)
{
    static const char *const texts[] = {
        "function (a, b) { const x = this.thread.x, p = a[x], q = b[x]; return (p - q) * 0.5; }",
        "function (a, b) { const x = this.thread.x, p = a[x], q = b[x]; return (p - q) * 0.25; }",
        "function (a, b) { const x = this.thread.x, p = a[x], q = b[x]; return (q - p) * 0.5; }"};
    gpucl_context *gpu = open_target(ON_C_LOOP, 0);
    uint64_t first = tuning_hash(gpu, 1000, texts[0]);

    cr_assert_eq(tuning_hash(gpu, 1100, texts[0]), first);
    cr_assert_neq(tuning_hash(gpu, 1000, texts[1]), first);
    cr_assert_neq(tuning_hash(gpu, 1000, texts[2]), first);
    gpucl_context_destroy(gpu);
}

#ifdef HAS_OCLGRIND
Test(launches, a_schedule_past_the_devices_limits_is_not_launched)
{
    gpucl_context *gpu;

    use_vendors("both");
    setenv("OCLGRIND_MAX_WGSIZE", "64", 1);
    /* Overlapping tiles store equal values, which a thread sanitizer would take for a race. */
    setenv("OCLGRIND_NUM_THREADS", "1", 1);
    OK(gpucl_context_create(GPUCL_MODE_GPU, &gpu));
    imitate_gpu(gpu);
    product *product = make_product(gpu);
    const plan *first = current_plan(product);
    check_product(product);
    cr_assert_str_neq(current_plan(product)->source, first->source);
    gpucl_context_destroy(gpu);
}
#endif

Test(launches, the_environment_can_force_the_last_schedule)
{
    setenv("GPUCL_SCHEDULE", "1000", 1);
    gpucl_context *gpu = open_target(ON_POCL, 0);
    product *product = make_product(gpu);
    const plan *forced = current_plan(product);

    check_product(product);
    testing_force_candidate(product->kernel, (int)forced->candidate_count - 1);
    cr_assert_str_eq(current_plan(product)->source, forced->source);
    testing_force_candidate(product->kernel, -1);
    cr_assert_str_neq(current_plan(product)->source, forced->source);
    gpucl_context_destroy(gpu);
}

Test(launches, tuning_is_remembered_by_a_later_context)
{
    setenv("GPUCL_CACHE_DIR", scratch_folder(), 1);
    gpucl_context *first = open_target(ON_POCL, 0), *second = open_target(ON_POCL, 0);
    product *product = make_product(first);

    OK(gpucl_kernel_set_tuning(product->kernel, true));
    check_product(product);
    const plan *winner = current_plan(product);
    cr_assert_gt(count_of(product->kernel, GPUCL_TRANSLATIONS), 2);
    cr_assert_eq(count_of(product->kernel, GPUCL_RUNS), 1);

    product = make_product(second);
    OK(gpucl_kernel_set_tuning(product->kernel, true));
    check_product(product);
    cr_assert_leq(count_of(product->kernel, GPUCL_TRANSLATIONS), 2);
    cr_assert_str_eq(current_plan(product)->source, winner->source);
    gpucl_context_destroy(first);
    gpucl_context_destroy(second);
}

TestEach(launches, tuning_leaves_an_array_updated_in_place_once)
{
    enum { COUNT = 1001 };
    float *data = ramp(COUNT + 1);
    gpucl_kernel *kernel = line_kernel(gpu, COUNT, GPUCL_JS(function(a) { return a[this.thread.x] + 1; }));
    gpucl_array *array = float_array(gpu, data, COUNT);

    OK(gpucl_context_set_cache(gpu, NULL));
    OK(gpucl_kernel_set_tuning(kernel, true));
    OK(gpucl_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_ARRAY(array)), GPUCL_INTO(array)));
    check_floats(array, data + 1, COUNT, __FILE__, __LINE__);
    free(data);
}

typedef struct progress_log {
    int calls;
    double last;
} progress_log;

static void log_progress(double done, void *user_data)
{
    progress_log *log = user_data;

    cr_assert(done > log->last && done <= 1);
    log->calls++;
    log->last = done;
}

Test(launches, a_long_run_is_made_in_pieces)
{
    enum { COUNT = 100003 };
    gpucl_context *gpu = open_target(ON_POCL_AS_GPU, 0);
    gpucl_kernel *kernel = line_kernel(gpu, COUNT, GPUCL_JS(function() { return this.thread.x; }));
    float *expected = ramp(COUNT);
    progress_log log = {0};

    testing_set_longest_launch(gpu, 1e-9);
    for (int run = 0; run < 3; run++) {
        int64_t launches = count_of(kernel, GPUCL_LAUNCHES);
        gpucl_array *result;

        OK(gpucl_kernel_set_progress(kernel, run == 2 ? log_progress : NULL, &log));
        OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
        check_floats(result, expected, COUNT, __FILE__, __LINE__);
        cr_assert_gt(count_of(kernel, GPUCL_LAUNCHES), launches + 4);
    }
    cr_assert(log.calls > 4 && log.last == 1);
    gpucl_context_destroy(gpu);
    free(expected);
}

/* Every other large run goes backwards. In place, a cell that is done twice or never would show. */
Test(launches, large_runs_do_each_cell_once_in_either_direction)
{
    enum { COUNT = 1100003, RUNS = 4 };
    unsetenv("GPUCL_FUSE");
    gpucl_context *gpu = open_target(ON_POCL_AS_GPU, 0);
    gpucl_kernel *kernel = line_kernel(gpu, COUNT, GPUCL_JS(function(u) { return u[this.thread.x] + 1; }));
    float *expected = ramp(COUNT);
    gpucl_array *u = float_array(gpu, expected, COUNT);

    for (int run = 0; run < RUNS; run++) {
        testing_set_longest_launch(gpu, run < 2 ? 1e-9 : 100);
        OK(gpucl_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_ARRAY(u)), GPUCL_INTO(u)));
    }
    for (int i = 0; i < COUNT; i++)
        expected[i] += RUNS;
    check_floats(u, expected, COUNT, __FILE__, __LINE__);
    cr_assert_gt(count_of(kernel, GPUCL_LAUNCHES), INT64_C(2) * RUNS);
    gpucl_context_destroy(gpu);
    free(expected);
}

static backend h100_backend(void)
{
    return (backend){.device.figures = target_of_family(FAMILY_NVIDIA)->figures, .longest_launch = 0.5};
}

Test(launches, a_large_product_is_one_launch_on_a_fast_card)
{
    gpucl_context *gpu = open_target(ON_POCL, 0);
    product *product = make_product(gpu);
    const backend h100 = h100_backend();

    *testing_device_figures(gpu) = h100.device.figures;
    product->arguments[0] = product->arguments[1] = GPUCL_F32(NULL, 4096, 4096);
    OK(gpucl_kernel_set_output(product->kernel, GPUCL_EXTENT(4096, 4096)));
    const plan *plan = current_plan(product);
    launch_pace pace = pace_estimate(&h100.device, plan, plan->launches);
    cr_assert_eq(pace_next_piece(&pace, &h100, plan->launches, 0, 0), plan->launches->group_count);
    gpucl_context_destroy(gpu);
}

Test(launches, no_piece_nears_a_watchdog_on_a_card_far_slower_than_estimated)
{
    const plan_launch launch = {.group_count = 1000000, .group_size = 256, .group_cost = 1e7};
    const backend h100 = h100_backend();
    launch_pace pace = pace_estimate(&h100.device, &(plan){0}, &launch);
    const double group_seconds = 30 * pace.group_seconds;
    int64_t groups = 0, pieces = 0;

    for (int64_t done = 0; done < launch.group_count; done += groups, pieces++) {
        groups = pace_next_piece(&pace, &h100, &launch, groups, done);
        cr_assert(groups > 0 && (double)groups * group_seconds < 1);
        pace_observe(&pace, &launch, groups, (double)groups * group_seconds);
    }
    cr_assert_lt((double)pieces, 4 * (double)launch.group_count * group_seconds);
}

Test(launches, a_profile_tells_kernels_apart)
{
    /* Fusion would leave out the runs that nothing reads. */
    setenv("GPUCL_FUSE", "0", true);
    for (target target = ON_POCL; target <= ON_C_LOOP; target++) {
        gpucl_context *gpu = open_target(target, GPUCL_PROFILE);
        gpucl_kernel *idle = line_kernel(gpu, 1, GPUCL_JS(function() { return 1; }));
        product *product = make_product(gpu);
        const int64_t runs = 600, bytes = sizeof product->expected;
        gpucl_array *result;

        OK(gpucl_array_create(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(SIDE, SIDE), &result));
        for (int i = 0; i < runs; i++)
            OK(gpucl_kernel_enqueue(product->kernel, product->arguments, 2, GPUCL_INTO(result)));
        double seconds = gpucl_kernel_statistic(product->kernel, GPUCL_DEVICE_SECONDS);
        cr_assert(seconds > 0 && gpucl_kernel_statistic(idle, GPUCL_DEVICE_SECONDS) == 0);
        cr_assert_eq(count_of(product->kernel, GPUCL_BYTES_READ), 2 * runs * bytes);
        cr_assert_eq(count_of(product->kernel, GPUCL_BYTES_WRITTEN), runs * bytes);
        gpucl_kernel_release(product->kernel);
        cr_assert_eq(gpucl_context_statistic(gpu, GPUCL_DEVICE_SECONDS), seconds);
        gpucl_context_destroy(gpu);
    }
}
