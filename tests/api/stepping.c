/* Enqueued runs: in place, with failures on the way, in boxes, and by the million. */
#include <math.h>

#include "api/harness.h"
#include "api/shims.h"

static gpucl_kernel *gather_kernel(gpucl_context *gpu)
{
    return line_kernel(gpu, 2, "function (a, at) { return a[at[this.thread.x]]; }", "gather.js", 1);
}

static gpucl_kernel *increment_kernel(gpucl_context *gpu, int64_t width)
{
    return line_kernel(gpu, width, GPUCL_JS(function(a) { return a[this.thread.x] + 1; }));
}

TestEach(stepping, in_place_only_where_that_is_safe)
{
    gpucl_kernel *increment = increment_kernel(gpu, 3);
    gpucl_kernel *reverse = line_kernel(gpu, 3, GPUCL_JS(function(a) { return a[2 - this.thread.x]; }));
    gpucl_array *array = FLOATS(gpu, 1, 2, 3, 4), *head, *tail, *repeated;

    OK(gpucl_array_view(array, 0, GPUCL_SHAPE(3), NULL, &head));
    OK(gpucl_array_view(array, 1, GPUCL_SHAPE(3), NULL, &tail));
    OK(gpucl_array_view(array, 3, GPUCL_SHAPE(3), (int64_t[]){0}, &repeated));
    for (int i = 0; i < 10; i++)
        OK(gpucl_kernel_enqueue(increment, GPUCL_ARGS(GPUCL_ARRAY(head)), GPUCL_INTO(head)));
    FAILS(gpucl_kernel_enqueue(reverse, GPUCL_ARGS(GPUCL_ARRAY(head)), GPUCL_INTO(head)),
          GPUCL_ERROR_ARGUMENT, "cell");
    FAILS(gpucl_kernel_enqueue(increment, GPUCL_ARGS(GPUCL_ARRAY(head)), GPUCL_INTO(tail)),
          GPUCL_ERROR_ARGUMENT, "overlaps argument 1");
    FAILS(gpucl_kernel_enqueue(increment, GPUCL_ARGS(GPUCL_ARRAY(head)), GPUCL_INTO(repeated)),
          GPUCL_ERROR_ARGUMENT, "share an element");
    FAILS(gpucl_kernel_enqueue(increment, GPUCL_ARGS(GPUCL_ARRAY(head)), GPUCL_INTO(FLOATS(gpu, 1, 2))),
          GPUCL_ERROR_ARGUMENT, "shape");
    OK(gpucl_kernel_set_type(increment, NULL, GPUCL_INT32));
    FAILS(gpucl_kernel_enqueue(increment, GPUCL_ARGS(GPUCL_ARRAY(head)), GPUCL_INTO(head)),
          GPUCL_ERROR_ARGUMENT, "int32");
    OK(gpucl_context_wait(gpu));
    HOLDS(array, 11, 12, 13, 4);
}

TestEach(stepping, outputs_may_not_overlap)
{
    gpucl_kernel *kernel =
        line_kernel(gpu, 1, GPUCL_JS(function one() { return 1; } function() { return one(); }));
    gpucl_array *array = FLOATS(gpu, 0);

    OK(gpucl_kernel_add_map(kernel, "one", "one"));
    FAILS(gpucl_kernel_enqueue(kernel, GPUCL_NO_ARGS, GPUCL_INTO(array, array)), GPUCL_ERROR_ARGUMENT,
          "overlaps output 'result'");
}

TestEach(stepping, a_failure_spoils_what_depends_on_it_and_nothing_else)
{
    gpucl_kernel *gather = gather_kernel(gpu), *increment = increment_kernel(gpu, 2);
    gpucl_value table = GPUCL_ARRAY(FLOATS(gpu, 10, 20));
    gpucl_array *before = FLOATS(gpu, 0, 0), *failed = FLOATS(gpu, 0, 0), *derived = FLOATS(gpu, 0, 0);
    gpucl_array *good = FLOATS(gpu, 1, 0), *bad = FLOATS(gpu, 0, 7);
    float out[2] = {-1, -1};

    OK(gpucl_kernel_enqueue(gather, GPUCL_ARGS(table, GPUCL_ARRAY(good)), GPUCL_INTO(before)));
    OK(gpucl_kernel_enqueue(gather, GPUCL_ARGS(table, GPUCL_ARRAY(bad)), GPUCL_INTO(failed)));
    OK(gpucl_kernel_enqueue(increment, GPUCL_ARGS(GPUCL_ARRAY(failed)), GPUCL_INTO(derived)));
    OK(gpucl_kernel_enqueue(increment, GPUCL_ARGS(GPUCL_ARRAY(before)), GPUCL_INTO(before)));
    FAILS(gpucl_context_wait(gpu), GPUCL_ERROR_RUN, "enqueued run of the kernel at gather.js:1");
    OK(gpucl_context_wait(gpu));
    HOLDS(before, 21, 11);
    FAILS(gpucl_array_read(derived, out, sizeof out), GPUCL_ERROR_RUN, "subscript 7 of 'a'");
    cr_assert(out[0] == -1 && out[1] == -1);
    FAILS(gpucl_kernel_enqueue(increment, GPUCL_ARGS(GPUCL_ARRAY(failed)), GPUCL_INTO(before)),
          GPUCL_ERROR_RUN, "subscript 7");
    FAILS(gpucl_array_read(before, out, sizeof out), GPUCL_ERROR_RUN, "subscript 7");

    OK(gpucl_array_write(derived, out, sizeof out));
    HOLDS(derived, -1, -1);
    OK(gpucl_kernel_enqueue(gather, GPUCL_ARGS(table, GPUCL_ARRAY(good)), GPUCL_INTO(failed)));
    HOLDS(failed, 20, 10);
}

TestEach(stepping, a_failure_names_its_run_and_spares_later_runs_of_the_kernel)
{
    enum { RUNS = 1500, FAILING = 700 };
    gpucl_kernel *gather = gather_kernel(gpu);
    gpucl_value table = GPUCL_ARRAY(FLOATS(gpu, 10, 20));
    gpucl_array *good = FLOATS(gpu, 1, 0), *bad = FLOATS(gpu, 0, 7), *results[RUNS];
    float out[2];

    for (int i = 0; i < RUNS; i++)
        results[i] = FLOATS(gpu, 0, 0);
    for (int i = 0; i < RUNS; i++)
        OK(gpucl_kernel_enqueue(gather, GPUCL_ARGS(table, GPUCL_ARRAY(i == FAILING ? bad : good)),
                                GPUCL_INTO(results[i])));
    FAILS(gpucl_context_wait(gpu), GPUCL_ERROR_RUN, "its run 700,");
    FAILS(gpucl_array_read(results[FAILING], out, sizeof out), GPUCL_ERROR_RUN, "subscript 7");
    for (int i = 0; i < RUNS; i++)
        if (i != FAILING)
            HOLDS(results[i], 20, 10);
}

TestEach(stepping, each_of_many_failing_kernels_is_found_even_after_its_release)
{
    enum { COUNT = 100 };
    gpucl_array *results[COUNT], *table = FLOATS(gpu, 10, 20);
    char words[32];
    float out[2];

    for (int i = 0; i < COUNT; i++) {
        gpucl_kernel *gather = gather_kernel(gpu);

        results[i] = FLOATS(gpu, 0, 0);
        OK(gpucl_kernel_enqueue(
            gather, GPUCL_ARGS(GPUCL_ARRAY(table), GPUCL_ARRAY(FLOATS(gpu, 1, i % 3 ? (float)i + 1 : 0))),
            GPUCL_INTO(results[i])));
        gpucl_kernel_release(gather);
    }
    for (int i = 0; i < COUNT; i++) {
        snprintf(words, sizeof words, "subscript %d ", i + 1);
        if (i % 3)
            FAILS(gpucl_array_read(results[i], out, sizeof out), GPUCL_ERROR_RUN, words);
        else
            HOLDS(results[i], 20, 10);
    }
    OK(gpucl_context_wait(gpu));
}

TestEach(stepping, a_reduced_value_feeds_the_next_kernel)
{
    gpucl_kernel *total = increment_kernel(gpu, 3);
    gpucl_kernel *scale = line_kernel(gpu, 3, GPUCL_JS(function(a, by) { return a[this.thread.x] * by; }));
    gpucl_array *array = FLOATS(gpu, 1, 2, 3), *sum;

    OK(gpucl_array_create(gpu, GPUCL_FLOAT32, GPUCL_SCALAR, &sum));
    OK(gpucl_kernel_set_reduction(total, NULL, GPUCL_REDUCE_SUM));
    for (int i = 0; i < 2; i++) {
        OK(gpucl_kernel_enqueue(total, GPUCL_ARGS(GPUCL_ARRAY(array)), GPUCL_INTO(sum)));
        OK(gpucl_kernel_enqueue(scale, GPUCL_ARGS(GPUCL_ARRAY(array), GPUCL_ARRAY(sum)), GPUCL_INTO(array)));
    }
    HOLDS(array, 513, 1026, 1539);
}

TestEach(stepping, boxes_on_windows_give_the_whole_runs_answer)
{
    enum { ROWS = 7 };
    gpucl_kernel *kernel = line_kernel(gpu, ROWS, GPUCL_JS(function(a) {
        return a[this.thread.x - 1] * 100 + a[this.thread.x + 1] + a.length + Math.floor(Math.random() * 9999);
    }));
    float *data = ramp(ROWS), expected[ROWS], rows[ROWS];
    gpucl_array *whole, *part;

    OK(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_WRAP));
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_F32(data, ROWS)), GPUCL_OUTS(&whole)));
    OK(gpucl_array_read(whole, expected, sizeof expected));
    OK(gpucl_kernel_set_seed(kernel, 0));
    uint32_t run = gpucl_kernel_next_run(kernel);
    for (int64_t first = 0; first < ROWS; first += 3) {
        gpucl_box box = {{first, 0, 0}, {first + 3 < ROWS ? first + 3 : ROWS, 1, 1}};
        int64_t first_row, row_count, shape[GPUCL_MAX_RANK];
        size_t rank;
        gpucl_type type;
        gpucl_plan *plan;

        OK(gpucl_kernel_plan(kernel, &box, GPUCL_ARGS(GPUCL_F32(NULL, ROWS)), &plan));
        OK(gpucl_plan_rows(plan, 0, &first_row, &row_count));
        OK(gpucl_plan_output(plan, 0, &type, shape, &rank));
        gpucl_plan_release(plan);
        cr_assert_eq(row_count, shape[0] + 2);
        for (int64_t i = 0; i < row_count; i++)
            rows[i] = data[(first_row + i + ROWS) % ROWS];
        OK(gpucl_array_create(gpu, type, shape, rank, &part));
        FAILS(gpucl_kernel_enqueue_box(
                  kernel, &box, run,
                  GPUCL_ARGS(gpucl_window(GPUCL_F32(rows, row_count - 1), first_row, ROWS)),
                  GPUCL_INTO(part)),
              GPUCL_ERROR_ARGUMENT, "row");
        OK(gpucl_kernel_enqueue_box(kernel, &box, run,
                                    GPUCL_ARGS(gpucl_window(GPUCL_F32(rows, row_count), first_row, ROWS)),
                                    GPUCL_INTO(part)));
        check_floats(part, expected + first, (size_t)shape[0], __FILE__, __LINE__);
    }
    free(data);
}

TestEach(stepping, a_box_runs_in_place_in_a_window)
{
    gpucl_kernel *increment = increment_kernel(gpu, 100);
    gpucl_array *window = FLOATS(gpu, 1, 2, 3, 4), *middle;
    gpucl_value argument = gpucl_window(GPUCL_ARRAY(window), 49, 100);

    OK(gpucl_array_view(window, 1, GPUCL_SHAPE(2), NULL, &middle));
    OK(gpucl_kernel_enqueue_box(increment, &(gpucl_box){{50, 0, 0}, {52, 1, 1}}, 0, &argument, 1, &middle,
                                1));
    FAILS(gpucl_kernel_enqueue_box(increment, &(gpucl_box){{49, 0, 0}, {51, 1, 1}}, 0, &argument, 1, &middle,
                                   1),
          GPUCL_ERROR_ARGUMENT, "overlaps");
    FAILS(gpucl_kernel_enqueue_box(increment, &(gpucl_box){{99, 0, 0}, {101, 1, 1}}, 0, &argument, 1, &middle,
                                   1),
          GPUCL_ERROR_ARGUMENT, "extent is 100");

    gpucl_kernel *shift = line_kernel(gpu, 4, GPUCL_JS(function(a) { return a[this.thread.x - 1]; }));
    FAILS(gpucl_kernel_enqueue_box(shift, &(gpucl_box){{1, 0, 0}, {3, 1, 1}}, 0,
                                   GPUCL_ARGS(GPUCL_ARRAY(window)), &middle, 1),
          GPUCL_ERROR_ARGUMENT, "rows 0 to 1 of argument 'a'");
    HOLDS(window, 1, 3, 4, 4);
}

TestEach(stepping, a_box_runs_in_place_in_mid_row_even_with_flat_reads)
{
    gpucl_kernel *kernel = line_kernel(
        gpu, 1, GPUCL_JS(function(a) { return -a[6 * this.thread.z + 3 * this.thread.y + this.thread.x]; }));
    gpucl_array *line = FLOATS(gpu, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12), *whole, *corner;
    const int64_t strides[] = {6, 3, 1};

    OK(gpucl_kernel_set_output(kernel, GPUCL_SHAPE(3, 2, 2)));
    OK(gpucl_array_view(line, 0, GPUCL_SHAPE(2, 2, 3), strides, &whole));
    OK(gpucl_array_view(line, 4, GPUCL_SHAPE(2, 1, 2), strides, &corner));
    OK(gpucl_kernel_enqueue_box(kernel, &(gpucl_box){{1, 1, 0}, {3, 2, 2}}, 0, GPUCL_ARGS(GPUCL_ARRAY(whole)),
                                &corner, 1));
    HOLDS(line, 1, 2, 3, 4, -5, -6, 7, 8, 9, 10, -11, -12);
}

TestEach(stepping, an_empty_boxs_whole_minimum_is_infinite)
{
    gpucl_kernel *kernel = line_kernel(gpu, 4, GPUCL_JS(function() { return this.thread.x + 0.5; }));
    gpucl_array *least;
    double value;

    OK(gpucl_kernel_set_type(kernel, NULL, GPUCL_INT32));
    OK(gpucl_kernel_set_reduction(kernel, NULL, GPUCL_REDUCE_MIN));
    OK(gpucl_array_create(gpu, GPUCL_FLOAT64, GPUCL_SCALAR, &least));
    for (int64_t end = 2; end <= 3; end++) {
        OK(gpucl_kernel_enqueue_box(kernel, &(gpucl_box){{2, 0, 0}, {end, 1, 1}}, 0, GPUCL_NO_ARGS, &least,
                                    1));
        OK(gpucl_array_read(least, &value, sizeof value));
        cr_assert_eq(value, end == 2 ? INFINITY : 2, "%g", value);
    }
    OK(gpucl_kernel_set_type(kernel, NULL, GPUCL_UINT64));
    FAILS(gpucl_kernel_enqueue_box(kernel, &(gpucl_box){{2, 0, 0}, {3, 1, 1}}, 0, GPUCL_NO_ARGS, &least, 1),
          GPUCL_ERROR_ARGUMENT, "its type is set to uint64");
}

TestEach(stepping, cells_past_two_to_the_32)
{
    const int64_t far = (int64_t)3 << 32;
    gpucl_kernel *kernel = line_kernel(gpu, far + 5, GPUCL_JS(function() { return this.thread.x; }));
    gpucl_array *part;
    int64_t cells[3];

    OK(gpucl_array_create(gpu, GPUCL_INT64, GPUCL_SHAPE(3), &part));
    OK(gpucl_kernel_enqueue_box(kernel, &(gpucl_box){{far - 1, 0, 0}, {far + 2, 1, 1}}, 0, GPUCL_NO_ARGS,
                                &part, 1));
    OK(gpucl_array_read(part, cells, sizeof cells));
    cr_assert(cells[0] == far - 1 && cells[1] == far && cells[2] == far + 1);
}

Test(stepping, a_sum_over_more_than_two_to_the_32_cells)
{
    gpucl_context *gpu = open_target(ON_POCL, 0);
    gpucl_kernel *kernel = line_kernel(gpu, 1, GPUCL_JS(function() { return this.thread.y & 1; }));
    gpucl_array *result;
    int64_t sum;

    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(65537, 65539)));
    OK(gpucl_kernel_set_type(kernel, NULL, GPUCL_INT64));
    OK(gpucl_kernel_set_reduction(kernel, NULL, GPUCL_REDUCE_SUM));
    OK(gpucl_kernel_run(kernel, GPUCL_NO_ARGS, GPUCL_OUTS(&result)));
    OK(gpucl_array_read(result, &sum, sizeof sum));
    cr_assert_eq(sum, (int64_t)65537 * 32769);
    cr_assert_lt(gpucl_context_statistic(gpu, GPUCL_PEAK_MEMORY_BYTES), 100e6);
    gpucl_context_destroy(gpu);
}

static long resident_pages(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    char line[256];

    cr_assert(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtol(strchr(line, ' '), NULL, 10);
}

static void check_steady(target target)
{
    enum {
        WARM_UP = 10000,
        STEPS = 1000000,
        MOST_NEW_PAGES = 1024,
        BLOCKS_OF_A_RUN = 3,
        BLOCKS_OF_FUSION = 600
    };
    gpucl_context *gpu = open_target(target, 0);
    gpucl_kernel *step =
        line_kernel(gpu, 2, GPUCL_JS(function(u, at, t) { return u[at[this.thread.x]] + (t >= 0); }));
    gpucl_array *states[] = {FLOATS(gpu, 0, 0), FLOATS(gpu, 0, 0)}, *swap = FLOATS(gpu, 1, 0);
    long pages = 0, blocks = 0, objects = 0, remembered = getenv("GPUCL_FUSE") ? BLOCKS_OF_FUSION : 0;

    for (int i = 0; i < STEPS; i++) {
        if (i == WARM_UP) {
            if (target == ON_C_LOOP) /* its thread holds a few blocks while it runs a step */
                OK(gpucl_context_wait(gpu));
            pages = resident_pages();
            blocks = host_calls.live;
            objects = opencl_calls.live;
        }
        OK(gpucl_kernel_enqueue(step,
                                GPUCL_ARGS(GPUCL_ARRAY(states[i % 2]), GPUCL_ARRAY(swap), gpucl_number(i)),
                                GPUCL_INTO(states[1 - i % 2])));
    }
    if (target == ON_C_LOOP) {
        cr_assert_leq(host_calls.live, blocks + BLOCKS_OF_A_RUN + remembered);
        OK(gpucl_context_wait(gpu));
    }
    /* Fusion holds some runs back, and remembers how it divided the last ones. */
    cr_assert_leq(labs(host_calls.live - blocks), remembered);
    cr_assert_leq(labs(opencl_calls.live - objects), remembered);
    cr_assert_gt(pages, 0);
#ifndef GPUCL_SANITIZED /* a sanitizer keeps freed memory, and POCL frees some for each launch */
    cr_assert_lt(resident_pages() - pages, MOST_NEW_PAGES);
#endif
    HOLDS(states[0], STEPS, STEPS);
    gpucl_context_destroy(gpu);
}

Test(stepping, a_million_steps_leave_memory_flat_on_pocl)
{
    shim_opencl();
    check_steady(ON_POCL);
}

Test(stepping, a_million_steps_leave_memory_flat_on_c_loop)
{
    check_steady(ON_C_LOOP);
}
