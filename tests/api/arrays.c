/* Arrays, views, host arguments and the pool. */
#include "api/harness.h"
#include "runtime/array/layout.h"

static gpucl_array *twelve(gpucl_context *gpu)
{
    return FLOATS(gpu, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
}

TestEach(arrays, start_as_zeros_even_in_used_memory)
{
    gpucl_array *array, *part;

    gpucl_array_release(FLOATS(gpu, 1, 2, 3));
    OK(gpucl_array_create(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(3), &array));
    HOLDS(array, 0, 0, 0);
    gpucl_array_release(FLOATS(gpu, 1, 2, 3));
    OK(gpucl_array_create(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(3), &array));
    OK(gpucl_array_view(array, 1, GPUCL_SCALAR, NULL, &part));
    OK(gpucl_array_write(part, &(float){5}, sizeof(float)));
    HOLDS(array, 0, 5, 0);
}

TestEach(arrays, views_read_and_write_their_own_elements)
{
    gpucl_array *array = twelve(gpu), *columns, *backwards, *repeated;

    OK(gpucl_array_view(array, 1, GPUCL_SHAPE(2, 3), (int64_t[]){1, 4}, &columns));
    HOLDS(columns, 1, 5, 9, 2, 6, 10);
    OK(gpucl_array_view(columns, 9, GPUCL_SHAPE(4), (int64_t[]){-3}, &backwards));
    HOLDS(backwards, 10, 7, 4, 1);
    OK(gpucl_array_view(array, 3, GPUCL_SHAPE(2, 2), (int64_t[]){0, 1}, &repeated));
    HOLDS(repeated, 3, 4, 3, 4);
    OK(gpucl_array_write(backwards, (float[]){-1, -2, -3, -4}, 4 * sizeof(float)));
    HOLDS(array, 0, -4, 2, 3, -3, 5, 6, -2, 8, 9, -1, 11);
    gpucl_array_release(array);
    twelve(gpu);
    HOLDS(backwards, -1, -2, -3, -4);
}

TestEach(arrays, a_complex_number_is_one_element)
{
    const float parts[] = {0, -0.5F, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5};
    gpucl_array *array, *column, *made;
    float out[4];

    OK(gpucl_array_upload(gpu, gpucl_host_array(GPUCL_COMPLEX64, parts, GPUCL_SHAPE(2, 3), NULL), &array));
    cr_assert(gpucl_array_type(array) == GPUCL_COMPLEX64 && gpucl_array_rank(array) == 2);
    cr_assert(gpucl_array_strides(array)[0] == 3 && gpucl_array_strides(array)[1] == 1);
    cr_assert_eq(gpucl_array_size(array), sizeof parts);
    OK(gpucl_array_view(array, 5, GPUCL_SHAPE(2), (int64_t[]){-3}, &column));
    cr_assert_eq(gpucl_array_strides(column)[0], -3);
    OK(gpucl_array_read(column, out, sizeof out));
    cr_assert_arr_eq(out, ((float[]){5, -5, 2, -2}), sizeof out);

    FAILS(gpucl_array_read(column, out, 8), GPUCL_ERROR_ARGUMENT, "16 bytes of complex64");
    FAILS(gpucl_array_view(array, 5, GPUCL_SHAPE(2), NULL, &made), GPUCL_ERROR_ARGUMENT,
          "elements 0 to 1 from offset 5, and the array 0 to 5");
    FAILS(gpucl_array_view(array, INT64_MIN, GPUCL_SHAPE(2), NULL, &made), GPUCL_ERROR_ARGUMENT, "outside");
    FAILS(gpucl_array_view(array, 0, GPUCL_SHAPE(2), (int64_t[]){INT64_MIN}, &made), GPUCL_ERROR_ARGUMENT,
          "strides");
    FAILS(gpucl_array_create(gpu, GPUCL_COMPLEX128, GPUCL_SHAPE(1, 1, 1, 1, 1, 1, 1, 1), &made),
          GPUCL_ERROR_ARGUMENT, "at most 7 axes");
}

TestEach(arrays, every_type_has_its_name_and_size)
{
    const size_t sizes[] = {4, 8, 1, 1, 1, 2, 2, 4, 4, 8, 2, 8, 8, 16};

    for (gpucl_type type = GPUCL_FLOAT32; type <= GPUCL_COMPLEX128; type++) {
        gpucl_type named;
        gpucl_array *array;

        OK(gpucl_type_from_name(gpucl_type_name(type), &named));
        OK(gpucl_array_create(gpu, named, GPUCL_SCALAR, &array));
        cr_assert(gpucl_array_type(array) == type && gpucl_array_rank(array) == 0);
        cr_assert(gpucl_array_size(array) == sizes[type] && gpucl_type_size(type) == sizes[type]);
    }
}

TestEach(arrays, bad_requests_are_refused)
{
    gpucl_array *array = twelve(gpu), *made;
    float out[3];

    FAILS(gpucl_array_view(array, 10, GPUCL_SHAPE(3), NULL, &made), GPUCL_ERROR_ARGUMENT, "outside");
    FAILS(gpucl_array_view(array, 1, GPUCL_SHAPE(3), (int64_t[]){-1}, &made), GPUCL_ERROR_ARGUMENT,
          "outside");
    FAILS(gpucl_array_view(array, INT64_MAX, GPUCL_SHAPE(3), NULL, &made), GPUCL_ERROR_ARGUMENT, "outside");
    FAILS(gpucl_array_view(array, 0, GPUCL_SHAPE(5), (int64_t[]){INT64_MIN / 2}, &made), GPUCL_ERROR_ARGUMENT,
          "strides");
    FAILS(gpucl_array_read(array, out, sizeof out), GPUCL_ERROR_ARGUMENT, "48 bytes");
    FAILS(gpucl_array_create(gpu, (gpucl_type)14, GPUCL_SHAPE(1), &made), GPUCL_ERROR_ARGUMENT, "type");
    FAILS(gpucl_array_create(gpu, GPUCL_INT8, GPUCL_SHAPE(2, -1), &made), GPUCL_ERROR_ARGUMENT, "-1");
    FAILS(gpucl_array_create(gpu, GPUCL_INT8, GPUCL_SHAPE(INT64_MAX, 4), &made), GPUCL_ERROR_MEMORY, "large");
    FAILS(gpucl_array_create(gpu, GPUCL_INT64, GPUCL_SHAPE(1 << 24, 1 << 24), &made), GPUCL_ERROR_MEMORY,
          "large");
    cr_assert_null(made);
}

TestEach(arrays, views_are_arguments_and_outputs_at_any_offset)
{
    gpucl_kernel *negate = line_kernel(gpu, 3, GPUCL_JS(function(a) { return -a[this.thread.x]; }));
    gpucl_array *array = twelve(gpu), *from, *into;

    for (int64_t offset = 0; offset < 4; offset += 2) {
        OK(gpucl_array_view(array, offset, GPUCL_SHAPE(3), (int64_t[]){4}, &from));
        OK(gpucl_array_view(array, offset + 9, GPUCL_SHAPE(3), (int64_t[]){-4}, &into));
        OK(gpucl_kernel_enqueue(negate, GPUCL_ARGS(GPUCL_ARRAY(from)), GPUCL_INTO(into)));
    }
    HOLDS(array, 0, -8, 2, -10, 4, -4, 6, -6, 8, 0, 10, -2);
}

TestEach(arrays, host_arguments_may_be_strided_and_may_overlap)
{
    float *data = ramp(64);
    gpucl_kernel *kernel = line_kernel(gpu, 1, GPUCL_JS(function(a, b, c) {
        const {x, y} = this.thread;
        return a[y][x] * 10000 + b[y][x] * 100 + c[y][x];
    }));
    gpucl_value fortran = gpucl_host_array(GPUCL_FLOAT32, data + 3, GPUCL_SHAPE(2, 2), (int64_t[]){1, 2});
    gpucl_value apart = gpucl_host_array(GPUCL_FLOAT32, data + 40, GPUCL_SHAPE(2, 2), (int64_t[]){3, 1});
    gpucl_value bridge = gpucl_host_array(GPUCL_FLOAT32, data + 41, GPUCL_SHAPE(2, 2), (int64_t[]){-40, 1});
    gpucl_array *result;

    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(2, 2)));
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(fortran, apart, bridge), GPUCL_OUTS(&result)));
    HOLDS(result, 34041, 54142, 44301, 64402);
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(apart, apart, apart), GPUCL_OUTS(&result)));
    HOLDS(result, 404040, 414141, 434343, 444444);
    cr_assert_eq(count_of(kernel, GPUCL_BYTES_UPLOADED) == 0,
                 testing_device_figures(gpu)->shares_host_memory);
    OK(gpucl_array_upload(gpu, bridge, &result));
    HOLDS(result, 41, 42, 1, 2);
    free(data);
}

TestEach(arrays, a_mapped_array_is_the_hosts_alone)
{
    gpucl_kernel *copy = line_kernel(gpu, 2, GPUCL_JS(function(a) { return a[this.thread.x]; }));
    gpucl_array *array = twelve(gpu), *view, *result;
    void *data;

    OK(gpucl_array_view(array, 7, GPUCL_SHAPE(2), (int64_t[]){-2}, &view));
    OK(gpucl_array_map(view, &data));
    ((float *)data)[-2] += 100;
    FAILS(gpucl_kernel_run(copy, GPUCL_ARGS(GPUCL_ARRAY(array)), GPUCL_OUTS(&result)), GPUCL_ERROR_ARGUMENT,
          "mapped");
    FAILS(gpucl_array_unmap(array), GPUCL_ERROR_ARGUMENT, "not mapped");
    OK(gpucl_array_unmap(view));
    OK(gpucl_kernel_run(copy, GPUCL_ARGS(GPUCL_ARRAY(view)), GPUCL_OUTS(&result)));
    HOLDS(result, 7, 105);
    OK(gpucl_array_map(result, &data));
}

TestEach(arrays, large_copies_arrive_whole)
{
    enum { COUNT = 5000011 };
    float *data = ramp(COUNT);
    gpucl_array *array, *tail;

    OK(gpucl_array_create(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(COUNT + 3), &array));
    OK(gpucl_array_view(array, 3, GPUCL_SHAPE(COUNT), NULL, &tail));
    OK(gpucl_array_write(tail, data, COUNT * sizeof *data));
    check_floats(tail, data, COUNT, __FILE__, __LINE__);
    OK(gpucl_array_view(array, 0, GPUCL_SHAPE(6), NULL, &tail));
    HOLDS(tail, 0, 0, 0, 0, 1, 2);
    free(data);
}

TestEach(arrays, the_pool_holds_little_beyond_the_most_in_use)
{
    const int64_t mebibyte = 1 << 20;

    for (int64_t size = 10; size <= 100; size += 10) {
        gpucl_array *array;

        OK(gpucl_array_create(gpu, GPUCL_UINT8, GPUCL_SHAPE(size, mebibyte), &array));
        gpucl_array_release(array);
    }
    cr_assert_geq(gpucl_context_statistic(gpu, GPUCL_MEMORY_BYTES), 100.0 * (double)mebibyte);
    cr_assert_leq(gpucl_context_statistic(gpu, GPUCL_PEAK_MEMORY_BYTES), 132.0 * (double)mebibyte);
    gpucl_context_trim(gpu);
    cr_assert_eq(gpucl_context_statistic(gpu, GPUCL_MEMORY_BYTES), 0);
}

enum { MIDDLE = 128 };

static int64_t draw(uint64_t *state, int64_t low, int64_t high)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return low + (int64_t)(*state >> 33) % (high - low + 1);
}

/* Counts how often a random view of three axes reaches each element. */
static array_layout random_view(uint64_t *state, int64_t offset, int visits[2 * MIDDLE])
{
    array_layout view = {.rank = 3};

    for (int axis = 0; axis < 3; axis++) {
        view.shape[axis] = draw(state, 1, 3);
        view.strides[axis] = draw(state, -15, 15);
    }
    for (int64_t z = 0; z < view.shape[0]; z++)
        for (int64_t y = 0; y < view.shape[1]; y++)
            for (int64_t x = 0; x < view.shape[2]; x++)
                visits[offset + z * view.strides[0] + y * view.strides[1] + x * view.strides[2]]++;
    return view;
}

Test(arrays, overlap_agrees_with_visiting_every_element)
{
    uint64_t state = 1;

    for (int trial = 0; trial < 20000; trial++) {
        int in_a[2 * MIDDLE] = {0}, in_b[2 * MIDDLE] = {0};
        int64_t offset = MIDDLE + draw(&state, -20, 20);
        array_layout a = random_view(&state, MIDDLE, in_a), b = random_view(&state, offset, in_b);
        bool overlaps = false, repeats = false;

        for (int i = 0; i < 2 * MIDDLE; i++) {
            overlaps |= in_a[i] && in_b[i];
            repeats |= in_a[i] > 1;
        }
        if (layouts_may_overlap(&a, MIDDLE, &b, offset) != overlaps || (repeats && !layout_may_repeat(&a)))
            cr_assert_fail("trial %d", trial);
    }
}
