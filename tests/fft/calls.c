/* How a transform fits in with the rest of the library. sweep/ checks its numbers. */
#include <gpucl/fft.h>
#include <gpucl/operations.h>
#include <math.h>

#include "api/harness.h"
#include "cl/loader.h"

static gpucl_array *zeros(gpucl_context *gpu, gpucl_type type, const int64_t *shape, size_t rank)
{
    gpucl_array *array;

    OK(gpucl_array_create(gpu, type, shape, rank, &array));
    return array;
}

static gpucl_array *last_axis_fft(const gpucl_array *array)
{
    gpucl_array *spectrum;

    OK(gpucl_array_fft(array, GPUCL_AXES(-1), &spectrum));
    return spectrum;
}

TestEach(fft, has_numpys_sign_and_scale)
{
    gpucl_array *spectrum = last_axis_fft(FLOATS(gpu, 1, 2, 3, 4)), *back;

    cr_assert_eq(gpucl_array_type(spectrum), GPUCL_COMPLEX64);
    HOLDS(spectrum, 10, 0, -2, 2, -2, 0, -2, -2);
    OK(gpucl_array_ifft(spectrum, GPUCL_AXES(0), &back));
    HOLDS(back, 1, 0, 2, 0, 3, 0, 4, 0);
}

Test(fft, refuses_bad_calls)
{
    gpucl_context *gpu = open_target(ON_C_LOOP, 0);
    gpucl_array *line = FLOATS(gpu, 1, 2), *made = line;
    gpucl_array *deep = zeros(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(1, 1, 1, 1, 1, 1, 1, 2));
    void *data;

    FAILS(gpucl_array_fft(line, GPUCL_AXES(0, 1), &made), GPUCL_ERROR_ARGUMENT, "fft was given axis 1");
    cr_assert_null(made);
    FAILS(gpucl_array_ifft(line, GPUCL_AXES(-2), &made), GPUCL_ERROR_ARGUMENT, "ifft was given axis -2");
    FAILS(gpucl_array_fft(line, NULL, 1, &made), GPUCL_ERROR_ARGUMENT, "the list of axes");
    FAILS(gpucl_array_fft(NULL, GPUCL_AXES(0), &made), GPUCL_ERROR_ARGUMENT, "the array");
    FAILS(gpucl_array_fft(line, GPUCL_AXES(0), NULL), GPUCL_ERROR_ARGUMENT, "the result");
    FAILS(gpucl_array_fft(deep, GPUCL_AXES(-1), &made), GPUCL_ERROR_ARGUMENT, "at most 7 axes");
    OK(gpucl_array_map(line, &data));
    FAILS(gpucl_array_fft(line, GPUCL_AXES(0), &made), GPUCL_ERROR_ARGUMENT, "mapped");
    gpucl_context_destroy(gpu);
}

TestEach(fft, takes_an_empty_batch_but_no_empty_line)
{
    gpucl_array *empty = zeros(gpu, GPUCL_FLOAT64, GPUCL_SHAPE(0, 5)), *made = last_axis_fft(empty);

    cr_assert_eq(gpucl_array_type(made), GPUCL_COMPLEX128);
    cr_assert(gpucl_array_shape(made)[0] == 0 && gpucl_array_shape(made)[1] == 5);
    FAILS(gpucl_array_fft(empty, GPUCL_AXES(0), &made), GPUCL_ERROR_ARGUMENT, "axis 0, which is empty");
}

Test(fft, refuses_double_precision_on_a_gpu_without_it)
{
    gpucl_context *gpu = open_target(ON_POCL_AS_GPU, 0);
    gpucl_array *made;

    testing_device_figures(gpu)->has_fp64 = false;
    FAILS(gpucl_array_fft(zeros(gpu, GPUCL_FLOAT64, GPUCL_SHAPE(4)), GPUCL_AXES(0), &made),
          GPUCL_ERROR_UNSUPPORTED, "needs double precision");
    gpucl_context_destroy(gpu);
}

TestEach(fft, keeps_a_nan_in_its_own_line)
{
    gpucl_array *lines;
    float got[3][4][2];

    OK(gpucl_array_reshape(FLOATS(gpu, 1, 1, 1, 1, 0, NAN, 0, 0, 2, 2, 2, 2), GPUCL_SHAPE(3, 4), &lines));
    OK(gpucl_array_read(last_axis_fft(lines), got, sizeof got));
    cr_assert(got[0][0][0] == 4 && got[0][1][0] == 0 && isnan(got[1][0][0]) && got[2][0][0] == 8);
}

TestEach(fft, passes_on_a_failure)
{
    gpucl_kernel *gather = line_kernel(gpu, 4, GPUCL_JS(function(a) { return a[a[this.thread.x]]; }));
    gpucl_array *failed = FLOATS(gpu, 0, 0, 0, 0), *spectrum;
    float got[8];

    OK(gpucl_kernel_enqueue(gather, GPUCL_ARGS(GPUCL_ARRAY(FLOATS(gpu, 0, 7, 1, 2))), GPUCL_INTO(failed)));
    gpucl_status status = gpucl_array_fft(failed, GPUCL_AXES(0), &spectrum);
    if (status == GPUCL_OK) /* the failure may not be known yet */
        status = gpucl_array_read(spectrum, got, sizeof got);
    FAILS(status, GPUCL_ERROR_RUN, "subscript 7");
    FAILS(gpucl_array_fft(failed, GPUCL_AXES(0), &spectrum), GPUCL_ERROR_RUN, "subscript 7");
}

Test(fft, keeps_its_place_among_held_runs)
{
    for (target target = ON_POCL; target <= ON_C_LOOP; target++) {
        gpucl_context *gpu = open_target(target, GPUCL_FUSE);
        gpucl_kernel *ramp = line_kernel(gpu, 4, GPUCL_JS(function(step) { return step * this.thread.x; }));
        gpucl_array *array = FLOATS(gpu, 9, 9, 9, 9);

        OK(gpucl_kernel_enqueue(ramp, GPUCL_ARGS(gpucl_number(1)), GPUCL_INTO(array)));
        gpucl_array *first = last_axis_fft(array);
        OK(gpucl_kernel_enqueue(ramp, GPUCL_ARGS(gpucl_number(2)), GPUCL_INTO(array)));
        gpucl_array *second = last_axis_fft(array);
        gpucl_array_release(array);
        HOLDS(first, 6, 0, -2, 2, -2, 0, -2, -2);
        HOLDS(second, 12, 0, -4, 4, -4, 0, -4, -4);
        gpucl_context_destroy(gpu);
    }
}

Test(fft, appears_in_the_profile)
{
    for (target target = ON_POCL; target <= ON_C_LOOP; target++) {
        gpucl_context *gpu = open_target(target, GPUCL_PROFILE);
        const char *table;

        last_axis_fft(FLOATS(gpu, 1, 2, 3, 4));
        OK(gpucl_context_profile(gpu, &table));
        cr_assert_not_null(strstr(table, "fft"), "%s", table);
        cr_assert_gt(gpucl_context_statistic(gpu, GPUCL_DEVICE_SECONDS), 0);
        gpucl_context_destroy(gpu);
    }
}

/* There are more lengths than the cache has room for. */
Test(fft, makes_a_dropped_plan_again)
{
    gpucl_context *gpu = open_target(ON_C_LOOP, 0);
    float *numbers = ramp(50), got[100];

    for (size_t call = 0; call < 100; call++) {
        size_t length = 1 + call % 50;

        OK(gpucl_array_read(last_axis_fft(float_array(gpu, numbers, length)), got, 2 * length * sizeof *got));
        cr_assert_float_eq(got[0], (double)(length * (length - 1)) / 2, 1e-3);
    }
    free(numbers);
    gpucl_context_destroy(gpu);
}

static struct opencl_functions driver;
static int waits;

static cl_int counted_finish(cl_command_queue queue)
{
    waits++;
    return driver.Finish(queue);
}

static cl_int counted_write(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                            const void *data, cl_uint event_count, const cl_event *events, cl_event *event)
{
    waits++;
    return driver.EnqueueWriteBuffer(queue, buffer, blocks, offset, size, data, event_count, events, event);
}

Test(fft, neither_builds_nor_uploads_nor_waits_after_the_first_call_on_a_gpu)
{
    gpucl_context *gpu = open_target(ON_POCL_AS_GPU, 0);
    gpucl_array *array = zeros(gpu, GPUCL_COMPLEX64, GPUCL_SHAPE(19, 64));

    driver = cl;
    cl.Finish = counted_finish;
    cl.EnqueueWriteBuffer = counted_write;
    array = last_axis_fft(array);
    cr_assert_gt(waits, 0);

    double build_seconds = gpucl_context_statistic(gpu, GPUCL_BUILD_SECONDS);
    waits = 0;
    for (int step = 0; step < 5; step++)
        OK(gpucl_array_ifft(last_axis_fft(array), GPUCL_AXES(1), &array));
    cr_assert_eq(waits, 0);
    last_axis_fft(zeros(gpu, GPUCL_COMPLEX64, GPUCL_SHAPE(7, 64)));
    cr_assert_eq(gpucl_context_statistic(gpu, GPUCL_BUILD_SECONDS), build_seconds);
    gpucl_context_destroy(gpu);
}

static int refusals;

static cl_int launch_only_small_groups(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                                       const size_t *offset, const size_t *size, const size_t *group,
                                       cl_uint event_count, const cl_event *events, cl_event *event)
{
    if (*group <= 64)
        return driver.EnqueueNDRangeKernel(queue, kernel, rank, offset, size, group, event_count, events,
                                           event);
    refusals++;
    return CL_INVALID_WORK_GROUP_SIZE;
}

Test(fft, takes_smaller_groups_if_a_gpu_refuses_the_first)
{
    gpucl_context *gpu = open_target(ON_POCL_AS_GPU, 0);

    driver = cl;
    cl.EnqueueNDRangeKernel = launch_only_small_groups;
    for (int call = 0; call < 2; call++)
        HOLDS(last_axis_fft(FLOATS(gpu, 1, 2, 3, 4)), 10, 0, -2, 2, -2, 0, -2, -2);
    cr_assert_eq(refusals, 1);
    gpucl_context_destroy(gpu);
}
