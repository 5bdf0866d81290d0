/* Operations on whole arrays, with NumPy's names and meanings. The rules at the head of gpucl.h hold here.
 *
 * They take views, empty arrays and every type, but complex numbers have no order. An axis counts from the
 * outermost, or from the innermost if it is negative. A result is yours to release, and is a new row-major
 * array unless it is said to be a view.
 *
 * Each comes after the work so far, and spoils its result if a failed run has spoilt an argument. On a GPU it
 * is only queued, once its program has been built. On a CPU it waits for the work so far, and does its own
 * before it returns. Making a view never waits. */
#ifndef GPUCL_OPERATIONS_H
#define GPUCL_OPERATIONS_H

#include <gpucl/gpucl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Running totals. A sum of integers or booleans is int64 and wraps; one of uint64 stays so. A sum of reals is
 * added in blocks, the same way each time. A NaN is the minimum and the maximum from there on. */
GPUCL_API gpucl_status gpucl_array_cumsum(const gpucl_array *array, int axis, gpucl_array **result);
GPUCL_API gpucl_status gpucl_array_cummin(const gpucl_array *array, int axis, gpucl_array **result);
GPUCL_API gpucl_status gpucl_array_cummax(const gpucl_array *array, int axis, gpucl_array **result);

/* Ascending and stable, with NaN last. The second gives the elements' positions on the axis, as int64. */
GPUCL_API gpucl_status gpucl_array_sort(const gpucl_array *array, int axis, gpucl_array **result);
GPUCL_API gpucl_status gpucl_array_argsort(const gpucl_array *array, int axis, gpucl_array **result);

/* The rows of `array` where `mask`, which has one axis as long as the array's first, is not 0. This waits for
 * the mask on a GPU too, since it decides the result's shape. */
GPUCL_API gpucl_status gpucl_array_compress(const gpucl_array *mask, const gpucl_array *array,
                                            gpucl_array **result);

/* The same elements in row-major order, in another shape. One length may be -1, for whatever is left. The
 * result is a view if the strides allow it, as those of a row-major array always do, and else a copy. */
GPUCL_API gpucl_status gpucl_array_reshape(gpucl_array *array, const int64_t *shape, size_t rank,
                                           gpucl_array **result);

/* A view whose axis i is the array's axis `axes[i]`. With GPUCL_REVERSED_AXES, their order is reversed. */
GPUCL_API gpucl_status gpucl_array_transpose(gpucl_array *array, const int *axes, size_t axis_count,
                                             gpucl_array **view);

/* A view of Python's start:end:step along one axis. A negative position counts from the end, and one past
 * either end is clamped: INT64_MAX goes forwards to the last element, and INT64_MIN back to the first. */
GPUCL_API gpucl_status gpucl_array_slice(gpucl_array *array, int axis, int64_t start, int64_t end,
                                         int64_t step, gpucl_array **view);

/* Gives every element one value. A number or boolean is converted as a kernel's result would be. For a
 * complex number, or an integer that a double cannot hold, pass a host array with one element of the array's
 * type. Under GPUCL_FUSE a fill may be held back, as a run of a kernel that the context makes and owns. */
GPUCL_API gpucl_status gpucl_array_fill(gpucl_array *array, gpucl_value value);

/* A new array, so filled. */
GPUCL_API gpucl_status gpucl_array_full(gpucl_context *context, gpucl_type type, const int64_t *shape,
                                        size_t rank, gpucl_value value, gpucl_array **array);

/* Replaces the elements of `to` with those of `from`, which has the same type and shape. They may overlap. */
GPUCL_API gpucl_status gpucl_array_copy(gpucl_array *to, const gpucl_array *from);

#ifdef __cplusplus
}
#endif

#define GPUCL_AXES(...) GPUCL_LIST(int, __VA_ARGS__)
#define GPUCL_REVERSED_AXES NULL, 0

#endif
