/* Reshapes, transposes and slices, and what the operations refuse. sweep/ checks their answers at large. */
#include <gpucl/operations.h>

#include "api/harness.h"

static gpucl_array *ramp_of(gpucl_context *gpu, const int64_t *shape, size_t rank)
{
    float *elements = ramp(256);
    gpucl_array *array;

    OK(gpucl_array_upload(gpu, gpucl_host_array(GPUCL_FLOAT32, elements, shape, rank, NULL), &array));
    free(elements);
    return array;
}

static gpucl_array *slice_of(gpucl_array *array, int axis, int64_t start, int64_t end, int64_t step)
{
    gpucl_array *view;

    OK(gpucl_array_slice(array, axis, start, end, step, &view));
    return view;
}

Test(views, slices_are_pythons)
{
    gpucl_context *gpu = open_target(ON_C_LOOP, 0);
    gpucl_array *a = ramp_of(gpu, GPUCL_SHAPE(7));

    HOLDS(slice_of(a, 0, 1, 4, 1), 1, 2, 3);
    HOLDS(slice_of(a, -1, 0, INT64_MAX, 3), 0, 3, 6);
    HOLDS(slice_of(a, 0, -2, 99, 1), 5, 6);
    HOLDS(slice_of(a, 0, 5, 0, -2), 5, 3, 1);
    HOLDS(slice_of(a, 0, INT64_MAX, INT64_MIN, -3), 6, 3, 0);
    HOLDS(slice_of(a, 0, 2, INT64_MAX, INT64_MAX), 2);
    HOLDS(slice_of(a, 0, 2, INT64_MIN, INT64_MIN), 2);
    HOLDS(slice_of(slice_of(a, 0, -1, -99, -1), 0, 1, 6, 2), 5, 3, 1);
    cr_assert_eq(gpucl_array_size(slice_of(a, 0, 4, 2, 1)), 0);
    cr_assert_eq(gpucl_array_size(slice_of(a, 0, -99, -99, -1)), 0);
    gpucl_context_destroy(gpu);
}

/* Whether the result shares the array's memory. */
static bool check_reshape(gpucl_array *array, const int64_t *shape, size_t rank)
{
    float before[24], after[24];
    gpucl_array *result;

    OK(gpucl_array_reshape(array, shape, rank, &result));
    OK(gpucl_array_read(array, before, sizeof before));
    OK(gpucl_array_read(result, after, sizeof after));
    for (int i = 0; i < 24; i++)
        cr_assert_eq(before[i], after[i]);

    OK(gpucl_array_fill(result, gpucl_number(-1)));
    OK(gpucl_array_read(array, after, sizeof after));
    OK(gpucl_array_write(array, before, sizeof before));
    return after[23] == -1;
}

Test(views, a_reshape_copies_only_if_it_must)
{
    gpucl_context *gpu = open_target(ON_C_LOOP, 0);
    gpucl_array *columns = slice_of(ramp_of(gpu, GPUCL_SHAPE(2, 2, 9)), 2, 1, 7, 1), *turned;

    cr_assert(check_reshape(ramp_of(gpu, GPUCL_SHAPE(4, 6)), GPUCL_SHAPE(3, -1, 2)));
    cr_assert(check_reshape(slice_of(ramp_of(gpu, GPUCL_SHAPE(4, 12)), 1, 0, 12, 2), GPUCL_SHAPE(3, 8)));
    cr_assert(check_reshape(columns, GPUCL_SHAPE(4, 1, 3, 2)));
    cr_assert_not(check_reshape(columns, GPUCL_SHAPE(6, 4)));
    OK(gpucl_array_transpose(ramp_of(gpu, GPUCL_SHAPE(4, 1, 6)), GPUCL_REVERSED_AXES, &turned));
    cr_assert(check_reshape(turned, GPUCL_SHAPE(2, 3, 4)));
    cr_assert_not(check_reshape(turned, GPUCL_SHAPE(-1)));
    for (int64_t a = 1; a <= 24; a++)
        for (int64_t b = 1; a * b <= 24; b++)
            if (24 % (a * b) == 0)
                check_reshape(a % 2 ? turned : columns, GPUCL_SHAPE(a, b, -1));
    gpucl_context_destroy(gpu);
}

Test(views, complex_numbers_stay_whole)
{
    gpucl_context *gpu = open_target(ON_C_LOOP, 0);
    const float parts[] = {1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6};
    gpucl_array *z, *turned, *flat;

    OK(gpucl_array_upload(gpu, GPUCL_HOST(GPUCL_COMPLEX64, parts, 2, 3), &z));
    OK(gpucl_array_transpose(z, GPUCL_AXES(-1, 0), &turned));
    OK(gpucl_array_reshape(slice_of(turned, 0, 2, INT64_MIN, -2), GPUCL_SHAPE(-1), &flat));
    HOLDS(flat, 3, -3, 6, -6, 1, -1, 4, -4);
    FAILS(gpucl_array_sort(z, 0, &flat), GPUCL_ERROR_ARGUMENT, "sort cannot take complex numbers");
    FAILS(gpucl_array_cummax(z, 0, &flat), GPUCL_ERROR_ARGUMENT, "no order");
    FAILS(gpucl_array_cumsum(z, 2, &flat), GPUCL_ERROR_ARGUMENT, "has 2 axes");
    gpucl_context_destroy(gpu);
}

TestEach(views, a_copy_may_overlap_its_source)
{
    gpucl_array *a = ramp_of(gpu, GPUCL_SHAPE(6));

    OK(gpucl_array_copy(slice_of(a, 0, 1, 6, 1), slice_of(a, 0, 0, 5, 1)));
    HOLDS(a, 0, 0, 1, 2, 3, 4);
    OK(gpucl_array_copy(a, slice_of(a, 0, -1, INT64_MIN, -1)));
    HOLDS(a, 4, 3, 2, 1, 0, 0);
    OK(gpucl_array_copy(slice_of(a, 0, 1, 6, 2), slice_of(a, 0, 0, 6, 2)));
    HOLDS(a, 4, 4, 2, 2, 0, 0);
}

Test(views, bad_arguments_are_refused)
{
    gpucl_context *gpu = open_target(ON_C_LOOP, 0), *other = open_target(ON_C_LOOP, 0);
    gpucl_array *a = ramp_of(gpu, GPUCL_SHAPE(2, 3)), *out = a, *repeated;
    const gpucl_status refused = GPUCL_ERROR_ARGUMENT;
    void *mapping;

    FAILS(gpucl_array_cumsum(a, -3, &out), refused, "cumsum was given axis -3, but the array has 2 axes");
    cr_assert_null(out);
    FAILS(gpucl_array_sort(NULL, 0, &out), refused, "the array");
    FAILS(gpucl_array_argsort(a, 0, NULL), refused, "the place for the result");
    FAILS(gpucl_array_compress(NULL, a, &out), refused, "the mask");
    FAILS(gpucl_array_compress(a, a, &out), refused, "one axis");
    FAILS(gpucl_array_compress(FLOATS(gpu, 1), a, &out), refused, "length is 1, but the array's is 2");
    FAILS(gpucl_array_compress(FLOATS(other, 1, 0), a, &out), refused, "different contexts");
    FAILS(gpucl_array_reshape(a, GPUCL_SHAPE(4, 2), &out), refused,
          "has 6 elements, but the new shape has 8");
    FAILS(gpucl_array_reshape(a, GPUCL_SHAPE(-1, 0), &out), refused, "has 6 elements");
    FAILS(gpucl_array_reshape(a, GPUCL_SHAPE(-1, -1), &out), refused, "only one");
    FAILS(gpucl_array_reshape(a, GPUCL_SHAPE(-2, -3), &out), refused, "is -2");
    FAILS(gpucl_array_reshape(a, GPUCL_SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 6), &out), refused, "at most 8 axes");
    FAILS(gpucl_array_transpose(a, GPUCL_AXES(1, -1), &out), refused, "axis 1 twice");
    FAILS(gpucl_array_transpose(a, GPUCL_AXES(0), &out), refused, "2 axes");
    FAILS(gpucl_array_slice(a, 0, 0, 1, 0, &out), refused, "step");
    FAILS(gpucl_array_copy(a, FLOATS(gpu, 1, 2)), refused, "different shapes");
    FAILS(gpucl_array_fill(a, GPUCL_I32((int32_t[]){1}, 1)), refused, "one float32");
    FAILS(gpucl_array_full(gpu, GPUCL_INT8, GPUCL_SHAPE(-1), gpucl_whole(0), &out), refused, "is -1");
    OK(gpucl_array_view(a, 0, GPUCL_SHAPE(2, 3), (int64_t[]){0, 1}, &repeated));
    FAILS(gpucl_array_copy(repeated, a), refused, "share memory");
    OK(gpucl_array_full(gpu, GPUCL_INT8, GPUCL_SHAPE(2, 3), gpucl_whole(0), &out));
    FAILS(gpucl_array_copy(out, a), refused, "float32 into an array of int8");
    OK(gpucl_array_map(a, &mapping));
    FAILS(gpucl_array_cumsum(a, 0, &out), refused, "mapped");
    FAILS(gpucl_array_fill(a, gpucl_number(1)), refused, "mapped");
    gpucl_context_destroy(other);
    gpucl_context_destroy(gpu);
}
