/* How the operations go with kernels' runs: their order, their failures, fusion and the profile. */
#include <gpucl/operations.h>
#include <math.h>

#include "api/harness.h"

static gpucl_kernel *adder(gpucl_context *gpu)
{
    return line_kernel(gpu, 3, GPUCL_JS(function(u, n) { return u[this.thread.x] + n; }));
}

static void add(gpucl_kernel *kernel, gpucl_array *from, double number, gpucl_array *to)
{
    OK(gpucl_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_ARRAY(from), gpucl_number(number)), GPUCL_INTO(to)));
}

static void check_order(gpucl_context *gpu)
{
    gpucl_kernel *kernel = adder(gpu);
    gpucl_array *a = FLOATS(gpu, 3, 1, 2), *b = FLOATS(gpu, 0, 0, 0), *sorted, *totals;

    add(kernel, a, 10, a);
    OK(gpucl_array_sort(a, 0, &sorted));
    add(kernel, a, 10, a);
    add(kernel, a, 100, b);
    OK(gpucl_array_copy(a, sorted));
    add(kernel, a, 1, sorted);
    OK(gpucl_array_fill(a, gpucl_number(7)));
    add(kernel, sorted, 1, sorted);
    OK(gpucl_array_cumsum(sorted, 0, &totals));
    HOLDS(totals, 13, 27, 42);
    HOLDS(a, 7, 7, 7);
    HOLDS(b, 123, 121, 122);
    gpucl_context_destroy(gpu);
}

Test(runs, operations_keep_their_place_among_runs)
{
    check_order(open_target(ON_C_LOOP, 0));
    check_order(open_target(ON_C_LOOP, GPUCL_FUSE));
    check_order(open_target(ON_POCL, GPUCL_FUSE));
}

Test(runs, operations_keep_their_place_as_gpu)
{
    check_order(open_target(ON_POCL_AS_GPU, GPUCL_FUSE));
}

TestEach(runs, a_failure_spoils_what_follows)
{
    gpucl_kernel *gather = line_kernel(gpu, 3, GPUCL_JS(function(u) { return u[u[this.thread.x]]; }));
    gpucl_array *bad = FLOATS(gpu, 0, 0, 0), *copy = FLOATS(gpu, 0, 0, 0), *good = FLOATS(gpu, 0, 9, 1);
    gpucl_array *totals, *kept;
    float found[3];

    OK(gpucl_kernel_enqueue(gather, GPUCL_ARGS(GPUCL_ARRAY(good)), GPUCL_INTO(bad)));
    OK(gpucl_array_cumsum(bad, 0, &totals));
    OK(gpucl_array_copy(copy, totals));
    FAILS(gpucl_array_compress(bad, good, &kept), GPUCL_ERROR_RUN, "9");
    FAILS(gpucl_array_read(totals, found, sizeof found), GPUCL_ERROR_RUN, "9");
    FAILS(gpucl_array_read(copy, found, sizeof found), GPUCL_ERROR_RUN, "9");
    FAILS(gpucl_array_sort(bad, 0, &kept), GPUCL_ERROR_RUN, "9");

    OK(gpucl_array_copy(copy, good));
    HOLDS(copy, 0, 9, 1);
    OK(gpucl_array_fill(bad, gpucl_number(2)));
    HOLDS(bad, 2, 2, 2);
}

Test(runs, views_and_fills_are_fused_with_their_neighbours)
{
    enum { WIDTH = 1 << 20 };
    gpucl_context *gpu = open_target(ON_C_LOOP, GPUCL_FUSE);
    gpucl_kernel *kernel = adder(gpu);
    gpucl_array *twos, *sums, *view, *row;

    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(WIDTH)));
    OK(gpucl_array_create(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(WIDTH), &sums));
    OK(gpucl_array_full(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(WIDTH), gpucl_number(2), &twos));
    add(kernel, twos, 1, sums);
    gpucl_array_release(twos);
    OK(gpucl_array_reshape(sums, GPUCL_SHAPE(-1, 2), &view));
    OK(gpucl_array_slice(view, 0, -1, INT64_MAX, 1, &row));
    add(kernel, sums, 1, sums);
    HOLDS(row, 4, 4);
    cr_assert_eq(gpucl_context_statistic(gpu, GPUCL_LAUNCHES), 1);
    gpucl_context_destroy(gpu);
}

static uint64_t filled_bits(gpucl_context *gpu, gpucl_type type, double number)
{
    gpucl_array *array;
    uint64_t bits = 0;

    OK(gpucl_array_full(gpu, type, GPUCL_SHAPE(1), gpucl_number(number), &array));
    OK(gpucl_array_read(array, &bits, gpucl_type_size(type)));
    return bits;
}

Test(runs, a_fill_converts_alike_whether_it_is_held_or_not)
{
    static const struct {
        gpucl_type type;
        double number;
        uint64_t bits;
    } cases[] = {{GPUCL_UINT8, 300.7, 44},
                 {GPUCL_INT8, -1.9, 0xff},
                 {GPUCL_INT16, NAN, 0},
                 {GPUCL_UINT32, -2, 0xfffffffe},
                 {GPUCL_INT32, 0x1p40 + 16777217, 16777217},
                 {GPUCL_INT64, -0x1p53 + 1, 0xffe0000000000001},
                 {GPUCL_INT64, 0x1p62, 0x4000000000000000},
                 {GPUCL_UINT64, -3, UINT64_MAX - 2},
                 {GPUCL_UINT64, 0x1p63, 0x8000000000000000},
                 {GPUCL_BOOL, 0.25, 1},
                 {GPUCL_BOOL, NAN, 0},
                 {GPUCL_FLOAT16, 0.1, 0x2e66},
                 {GPUCL_FLOAT32, -0.0, 0x80000000},
                 {GPUCL_FLOAT32, 0.1, 0x3dcccccd},
                 {GPUCL_FLOAT64, 0.1, 0x3fb999999999999a},
                 {GPUCL_COMPLEX64, 1, 0x3f800000}};

    for (int flags = 0; flags <= GPUCL_FUSE; flags += GPUCL_FUSE) {
        gpucl_context *gpu = open_target(ON_C_LOOP, flags);

        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
            cr_assert_eq(filled_bits(gpu, cases[i].type, cases[i].number), cases[i].bits,
                         "case %zu, flags %d", i, flags);
        gpucl_context_destroy(gpu);
    }
}

/* A plain running sum of so many is off by about a tenth. */
TestEach(runs, a_long_sum_stays_accurate)
{
    enum { COUNT = 1 << 23 };
    gpucl_array *tenths, *columns, *totals, *last;
    float found[4];

    OK(gpucl_array_full(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(COUNT), gpucl_number(0.1), &tenths));
    for (int64_t width = 1; width <= 4; width *= 4) {
        OK(gpucl_array_reshape(tenths, GPUCL_SHAPE(-1, width), &columns));
        OK(gpucl_array_cumsum(columns, 0, &totals));
        OK(gpucl_array_slice(totals, 0, -1, INT64_MAX, 1, &last));
        OK(gpucl_array_read(last, found, (size_t)width * sizeof *found));
        cr_assert_float_eq(found[0] * (double)width / COUNT, 0.1, 1e-6);
    }
}

TestEach(runs, the_profile_has_a_row_for_each_operation)
{
    const device_figures *device = testing_device_figures(gpu);
    gpucl_context *profiled = open_target(device->kind == DEVICE_C_LOOP ? ON_C_LOOP : ON_POCL, GPUCL_PROFILE);
    gpucl_array *totals, *view;
    const char *table;

    *testing_device_figures(profiled) = *device;
    OK(gpucl_array_cumsum(FLOATS(profiled, 1, 2, 3), 0, &totals));
    OK(gpucl_array_transpose(totals, GPUCL_REVERSED_AXES, &view));
    OK(gpucl_context_profile(profiled, &table));
    cr_assert(strstr(table, "  cumsum\n") && !strstr(table, "transpose"), "%s", table);
    cr_assert_eq(gpucl_context_statistic(profiled, GPUCL_LAUNCHES), 1);
    cr_assert_eq(gpucl_context_statistic(profiled, GPUCL_BYTES_READ), 12);
    cr_assert_eq(gpucl_context_statistic(profiled, GPUCL_BYTES_WRITTEN), 12);
    cr_assert_gt(gpucl_context_statistic(profiled, GPUCL_DEVICE_SECONDS), 0);
    gpucl_context_destroy(profiled);
}

Test(runs, a_gpu_without_fp64_can_order_doubles_but_not_add_them_as_gpu)
{
    gpucl_context *gpu = open_target(ON_POCL_AS_GPU, 0);
    gpucl_array *doubles, *result;
    double found[3];

    testing_device_figures(gpu)->has_fp64 = false;
    OK(gpucl_array_upload(gpu, GPUCL_F64(((double[]){2, -1, 0.5}), 3), &doubles));
    FAILS(gpucl_array_cumsum(doubles, 0, &result), GPUCL_ERROR_UNSUPPORTED, "double precision");
    OK(gpucl_array_cummin(doubles, 0, &result));
    OK(gpucl_array_read(result, found, sizeof found));
    cr_assert(found[0] == 2 && found[1] == -1 && found[2] == -1);
    gpucl_context_destroy(gpu);
}
