/* What a program sees of runs that are held back. tests/fusion compares their answers at large. */
#include "api/harness.h"

enum { WIDTH = 1000 };

/* As TestEach, but the context has the flag. */
#define TestFusing(name)                                                                                     \
    static void name(gpucl_context *gpu);                                                                    \
    TestEach(fusion, name)                                                                                   \
    {                                                                                                        \
        gpucl_context *fusing = reopen(gpu, GPUCL_FUSE);                                                     \
        name(fusing);                                                                                        \
        cr_assert_eq(gpucl_context_statistic(fusing, GPUCL_BUILD_FAILURES), 0);                              \
        gpucl_context_destroy(fusing);                                                                       \
    }                                                                                                        \
    static void name(gpucl_context *gpu)

static gpucl_context *reopen(gpucl_context *like, int flags)
{
    const device_figures *device = testing_device_figures(like);

    return open_target(device->kind == DEVICE_GPU   ? ON_POCL_AS_GPU
                       : device->kind == DEVICE_CPU ? ON_POCL
                                                    : ON_C_LOOP,
                       flags);
}

static gpucl_kernel *adder(gpucl_context *gpu, int64_t width)
{
    return line_kernel(gpu, width, GPUCL_JS(function(u, n) { return u[this.thread.x] + n; }));
}

static gpucl_array *zeros(gpucl_context *gpu, int64_t width)
{
    gpucl_array *array;

    OK(gpucl_array_create(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(width), &array));
    return array;
}

static void add(gpucl_kernel *kernel, gpucl_array *from, double number, gpucl_array *to)
{
    OK(gpucl_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_ARRAY(from), gpucl_number(number)), GPUCL_INTO(to)));
}

/* Gives the launches that a loop of 40 steps takes. */
static double launches_of_loop(gpucl_context *gpu)
{
    gpucl_kernel *kernel = adder(gpu, WIDTH);
    gpucl_array *u[] = {zeros(gpu, WIDTH), zeros(gpu, WIDTH)};
    float end[WIDTH];

    for (int i = 0; i < 40; i++)
        add(kernel, u[i % 2], 0.5, u[1 - i % 2]);
    OK(gpucl_array_read(u[0], end, sizeof end));
    cr_assert(end[0] == 20 && end[WIDTH - 1] == 20);
    OK(gpucl_array_read(u[1], end, sizeof end));
    cr_assert_eq(end[1], 19.5);
    cr_assert_eq(count_of(kernel, GPUCL_RUNS), 40);

    double launches = gpucl_context_statistic(gpu, GPUCL_LAUNCHES);
    gpucl_context_destroy(gpu);
    return launches;
}

TestEach(fusion, the_flag_or_the_environment_turns_it_on)
{
    unsetenv("GPUCL_FUSE");
    cr_assert_eq(launches_of_loop(reopen(gpu, 0)), 40);
    cr_assert_lt(launches_of_loop(reopen(gpu, GPUCL_FUSE)), 8);
    setenv("GPUCL_FUSE", "1", true);
    cr_assert_lt(launches_of_loop(reopen(gpu, 0)), 8);
    setenv("GPUCL_FUSE", "0", true);
    cr_assert_eq(launches_of_loop(reopen(gpu, GPUCL_FUSE)), 40);
}

TestFusing(a_run_takes_its_arrays_and_settings_as_they_were)
{
    gpucl_kernel *kernel =
        line_kernel(gpu, 2, GPUCL_JS(function(u) { return u[this.thread.x] * this.constants.k; }));
    gpucl_array *a = FLOATS(gpu, 1, 2), *b = zeros(gpu, 2), *c = zeros(gpu, 2);
    float *mapped;

    OK(gpucl_kernel_set_constant(kernel, "k", gpucl_number(2)));
    OK(gpucl_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_ARRAY(a)), GPUCL_INTO(b)));
    OK(gpucl_array_write(a, (float[]){5, 6}, 2 * sizeof(float)));
    OK(gpucl_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_ARRAY(b)), GPUCL_INTO(c)));
    OK(gpucl_kernel_set_constant(kernel, "k", gpucl_number(10)));
    OK(gpucl_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_ARRAY(a)), GPUCL_INTO(b)));
    gpucl_array_release(a);
    gpucl_kernel_release(kernel);
    OK(gpucl_array_map(c, (void **)&mapped));
    cr_assert(mapped[0] == 4 && mapped[1] == 8);
    OK(gpucl_array_unmap(c));
    HOLDS(b, 50, 60);
}

TestFusing(a_poll_starts_what_is_held)
{
    gpucl_kernel *kernel = adder(gpu, 2);
    gpucl_array *result;
    gpucl_future *future;

    OK(gpucl_kernel_run_async(kernel, GPUCL_ARGS(GPUCL_ARRAY(FLOATS(gpu, 1, 2)), gpucl_number(1)),
                              GPUCL_OUTS(&result), &future));
    while (!gpucl_future_poll(future))
        continue;
    HOLDS(result, 2, 3);
}

TestFusing(a_try_takes_a_run_only_if_it_launches_nothing)
{
    gpucl_kernel *kernel = adder(gpu, 2);
    gpucl_array *u = FLOATS(gpu, 0, 1), *next;
    const float host[] = {0, 1};
    float taken = 0;

    cr_assert(!gpucl_kernel_try_run(kernel, GPUCL_ARGS(GPUCL_HOST(GPUCL_FLOAT32, host, 2), gpucl_number(1)),
                                    GPUCL_OUTS(&next)));
    cr_assert(!gpucl_kernel_try_run(kernel, GPUCL_ARGS(GPUCL_ARRAY(u)), GPUCL_OUTS(&next)));
    cr_assert(!gpucl_kernel_try_run(NULL, GPUCL_ARGS(GPUCL_ARRAY(u)), GPUCL_OUTS(&next)));
    while (taken < 10000 &&
           gpucl_kernel_try_run(kernel, GPUCL_ARGS(GPUCL_ARRAY(u), gpucl_number(1)), GPUCL_OUTS(&next))) {
        gpucl_array_release(u);
        u = next;
        taken++;
    }
    cr_assert(taken > 100 && taken < 10000 && !next);
    HOLDS(u, taken, taken + 1);
    cr_assert_eq(count_of(kernel, GPUCL_RUNS), (int64_t)taken);
}

TestEach(fusion, a_try_takes_no_run_without_the_flag)
{
    unsetenv("GPUCL_FUSE");
    gpucl_context *plain = reopen(gpu, 0);
    gpucl_array *result;

    cr_assert(!gpucl_kernel_try_run(
        adder(plain, 2), GPUCL_ARGS(GPUCL_ARRAY(zeros(plain, 2)), gpucl_number(1)), GPUCL_OUTS(&result)));
    gpucl_context_destroy(plain);
}

TestFusing(a_discarded_array_is_not_stored_and_can_be_written_again)
{
    gpucl_kernel *kernel = adder(gpu, WIDTH),
                 *square =
                     line_kernel(gpu, WIDTH, GPUCL_JS(function(u) { return Math.pow(u[this.thread.x], 2); }));
    gpucl_array *a = zeros(gpu, WIDTH), *temporary = zeros(gpu, WIDTH), *b = zeros(gpu, WIDTH);
    float end[WIDTH];

    add(kernel, a, 3, temporary);
    OK(gpucl_kernel_enqueue(square, GPUCL_ARGS(GPUCL_ARRAY(temporary)), GPUCL_INTO(b)));
    OK(gpucl_array_discard(temporary));
    cr_assert_eq(gpucl_context_statistic(gpu, GPUCL_BYTES_WRITTEN), sizeof end);
    add(kernel, b, 1, temporary);
    OK(gpucl_array_read(temporary, end, sizeof end));
    cr_assert(end[0] == 10 && end[WIDTH - 1] == 10);
    FAILS(gpucl_array_discard(NULL), GPUCL_ERROR_ARGUMENT, "");
}

TestFusing(a_failure_names_its_run_though_nothing_reads_it)
{
    gpucl_kernel *kernel = adder(gpu, 2),
                 *look =
                     line_kernel(gpu, 2, GPUCL_JS(function(at) { return [ 7, 8, 9 ][at[this.thread.x]]; }));
    gpucl_array *at = FLOATS(gpu, -1, 0), *found = zeros(gpu, 2);

    for (int i = 0; i < 3; i++) {
        add(kernel, at, 1, at);
        OK(gpucl_kernel_enqueue(look, GPUCL_ARGS(GPUCL_ARRAY(at)), GPUCL_INTO(found)));
    }
    gpucl_array_release(found);
    FAILS(gpucl_context_wait(gpu), GPUCL_ERROR_RUN, "x=1");
    HOLDS(at, 2, 3);
}

TestFusing(a_long_loop_builds_few_programs)
{
    gpucl_kernel *kernel = adder(gpu, WIDTH);
    gpucl_array *u = zeros(gpu, WIDTH);
    float end[WIDTH];

    for (int i = 0; i < 4000; i++)
        add(kernel, u, i, u);
    OK(gpucl_array_read(u, end, sizeof end));
    cr_assert_eq(end[5], 7998000);
    cr_assert_leq(gpucl_context_statistic(gpu, GPUCL_TRANSLATIONS), 16);
    cr_assert_lt(gpucl_context_statistic(gpu, GPUCL_LAUNCHES), 2000);
}

/* Three fields of 64 MiB take turns to be updated in place, so tiles have no room for copies of them. */
Test(fusion, memory_stays_within_128_mebibytes_of_unfused)
{
    enum { SIDE = 4096, MEBIBYTE = 1 << 20 };
    static float end[SIDE][SIDE];
    gpucl_context *gpu = open_target(ON_POCL, GPUCL_FUSE);
    gpucl_kernel *step;
    gpucl_array *u[3];

    OK(gpucl_kernel_create(gpu, GPUCL_JS(function(own, other) { const {x, y} = this.thread; return own[y][x] + other[y - 1][x + 1] + 1; }), &step));
    OK(gpucl_kernel_set_output(step, GPUCL_EXTENT(SIDE, SIDE)));
    OK(gpucl_kernel_set_bounds(step, GPUCL_BOUNDS_WRAP));
    for (int i = 0; i < 3; i++)
        OK(gpucl_array_create(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(SIDE, SIDE), &u[i]));
    for (int i = 0; i < 12; i++)
        OK(gpucl_kernel_enqueue(step, GPUCL_ARGS(GPUCL_ARRAY(u[i % 3]), GPUCL_ARRAY(u[(i + 2) % 3])),
                                GPUCL_INTO(u[i % 3])));
    OK(gpucl_array_read(u[2], end, sizeof end));
    cr_assert(end[0][0] == 128 && end[SIDE / 2][SIDE - 1] == 128, "%g", end[0][0]);
    cr_assert_lt(gpucl_context_statistic(gpu, GPUCL_LAUNCHES), 12);
    cr_assert_leq(gpucl_context_statistic(gpu, GPUCL_PEAK_MEMORY_BYTES), (3.0 * 64 + 128) * MEBIBYTE);
    gpucl_context_destroy(gpu);
}

TestEach(fusion, a_profile_needs_its_flag_and_lists_the_groups)
{
    gpucl_context *profiling = reopen(gpu, GPUCL_FUSE | GPUCL_PROFILE);
    gpucl_kernel *kernel = adder(profiling, WIDTH);
    gpucl_array *u = zeros(profiling, WIDTH);
    const char *table;

    for (int i = 0; i < 20; i++)
        add(kernel, u, 1, u);
    OK(gpucl_context_profile(profiling, &table));
    cr_assert(strstr(table, "fusion.c:") && strstr(table, "20 times over"), "%s", table);
    FAILS(gpucl_context_profile(gpu, &table), GPUCL_ERROR_ARGUMENT, "GPUCL_PROFILE");
    gpucl_context_destroy(profiling);
}

/* Fused, the exponent would be a constant, and the power a product. */
TestFusing(strict_math_keeps_a_power_as_it_is_alone)
{
    gpucl_kernel *two = line_kernel(gpu, WIDTH, GPUCL_JS(function() { return 2; }));
    gpucl_kernel *power = line_kernel(
        gpu, WIDTH, GPUCL_JS(function(a) { return Math.pow(this.thread.x / 7, a[this.thread.x]); }));
    gpucl_array *exponents = zeros(gpu, WIDTH), *powers = zeros(gpu, WIDTH);
    float alone[WIDTH];

    OK(gpucl_kernel_set_math(two, GPUCL_MATH_STRICT));
    OK(gpucl_kernel_set_math(power, GPUCL_MATH_STRICT));
    for (int is_held = 0; is_held < 2; is_held++) {
        OK(gpucl_kernel_enqueue(two, NULL, 0, GPUCL_INTO(exponents)));
        OK(is_held ? GPUCL_OK : gpucl_context_wait(gpu));
        OK(gpucl_kernel_enqueue(power, GPUCL_ARGS(GPUCL_ARRAY(exponents)), GPUCL_INTO(powers)));
        OK(gpucl_array_discard(exponents));
        OK(is_held ? GPUCL_OK : gpucl_array_read(powers, alone, sizeof alone));
    }
    check_floats(powers, alone, WIDTH, __FILE__, __LINE__);
}

static gpucl_kernel *plane_kernel(gpucl_context *gpu, int64_t width, int64_t height, const char *text,
                                  const char *name, int line)
{
    gpucl_kernel *kernel;

    OK(gpucl_kernel_create(gpu, text, name, line, &kernel));
    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(width, height)));
    OK(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_WRAP));
    return kernel;
}

static gpucl_array *plane(gpucl_context *gpu, int64_t width, int64_t height)
{
    gpucl_array *array;

    OK(gpucl_array_create(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(height, width), &array));
    return array;
}

static void note_tiles(const char *description, const char *source, void *has_tiles)
{
    (void)source;
    *(bool *)has_tiles |= strstr(description, "which overlap") != NULL;
}

Test(fusion, a_run_that_is_left_out_does_not_shape_the_tiles_as_gpu)
{
    gpucl_context *gpu = open_target(ON_POCL_AS_GPU, GPUCL_FUSE);
    bool has_tiles = false;

    testing_force_fusion(gpu, (forced_fusion){FUSION_REGISTERS, false});
    OK(gpucl_context_explain_fusion(gpu, note_tiles, &has_tiles));
    gpucl_kernel *copy = plane_kernel(
                     gpu, 40, 30, GPUCL_JS(function(a) { return a[this.thread.y][this.thread.x]; })),
                     *sum = line_kernel(
                         gpu, WIDTH,
                         GPUCL_JS(function(u) { return u[this.thread.x - 1] + u[this.thread.x + 1]; }));
    gpucl_array *ones = zeros(gpu, WIDTH), *unread = plane(gpu, 40, 30), *total;

    OK(gpucl_array_create(gpu, GPUCL_FLOAT32, NULL, 0, &total));
    OK(gpucl_kernel_set_bounds(sum, GPUCL_BOUNDS_CLAMP));
    OK(gpucl_kernel_set_reduction(sum, NULL, GPUCL_REDUCE_SUM));
    add(adder(gpu, WIDTH), zeros(gpu, WIDTH), 1, ones);
    OK(gpucl_kernel_enqueue(copy, GPUCL_ARGS(GPUCL_ARRAY(plane(gpu, 40, 30))), GPUCL_INTO(unread)));
    OK(gpucl_kernel_enqueue(sum, GPUCL_ARGS(GPUCL_ARRAY(ones)), GPUCL_INTO(total)));
    gpucl_array_release(unread);
    gpucl_array_release(ones);
    HOLDS(total, 2 * WIDTH);
    cr_assert(has_tiles);
    gpucl_context_destroy(gpu);
}

Test(fusion, an_array_with_ghosts_does_not_bar_tiles_that_wrap)
{
    enum { COLUMNS = 64, ROWS = 40 };
    gpucl_context *gpu = open_target(ON_POCL, GPUCL_FUSE);
    bool has_tiles = false;
    float end[ROWS][COLUMNS];

    testing_force_fusion(gpu, (forced_fusion){FUSION_RINGS, false});
    OK(gpucl_context_explain_fusion(gpu, note_tiles, &has_tiles));
    gpucl_kernel *step = plane_kernel(
        gpu, COLUMNS, ROWS,
        GPUCL_JS(function(u, k) { const {x, y} = this.thread; return u[y + 1][x - 1] + k[y + 1][x + 1] + 1; }));
    gpucl_array *u[] = {plane(gpu, COLUMNS, ROWS), plane(gpu, COLUMNS, ROWS)},
                *k = plane(gpu, COLUMNS + 2, ROWS + 2);

    for (int i = 0; i < 4; i++)
        OK(gpucl_kernel_enqueue(step, GPUCL_ARGS(GPUCL_ARRAY(u[i % 2]), GPUCL_ARRAY(k)),
                                GPUCL_INTO(u[1 - i % 2])));
    gpucl_array_release(u[1]);
    OK(gpucl_array_read(u[0], end, sizeof end));
    cr_assert(end[0][0] == 4 && end[ROWS - 1][COLUMNS - 1] == 4);
    cr_assert(has_tiles);
    gpucl_context_destroy(gpu);
}

/* No two stretches of it are alike, so no group could be used twice. */
TestFusing(an_irregular_program_translates_and_builds_little)
{
    gpucl_kernel *kernels[] = {line_kernel(
        gpu, WIDTH, GPUCL_JS(function(u, v) { return (u[this.thread.x] + v[this.thread.x]) / 2; })),
        line_kernel(gpu, WIDTH,
                    GPUCL_JS(function(u, v) { return Math.min(u[this.thread.x], v[this.thread.x] + 1); }))};
    gpucl_array *u[] = {zeros(gpu, WIDTH), zeros(gpu, WIDTH), zeros(gpu, WIDTH)};

    for (int i = 0, dice = 1; i < 20000; i++) {
        dice = (dice * 1103 + 12345) % 65521;
        OK(gpucl_kernel_enqueue(kernels[dice / 16 % 2],
                                GPUCL_ARGS(GPUCL_ARRAY(u[dice / 64 % 3]), GPUCL_ARRAY(u[dice / 512 % 3])),
                                GPUCL_INTO(u[dice % 3])));
    }
    cr_assert_lt(gpucl_context_statistic(gpu, GPUCL_TRANSLATIONS), 100);
}
