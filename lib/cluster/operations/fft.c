/* Transforms along the axes that no rank has cut, and deals the array out afresh for each of the others.
 *
 * Lines that are too few for that take the four-step method. A line of length m * n is a matrix of m rows.
 * Its columns are transformed, each element is turned by a root of unity, and its rows are transformed. The
 * answer is the transpose. */
#include <gpucl/fft.h>

#include <math.h>
#include <stdlib.h>

#include "cluster/operations/axes.h"
#include "cluster/operations/shapes.h"
#include "cluster/operations/views.h"
#include "operations/checks.h"

/* The axes of the four-step method's array. */
enum { OUTER, ROW, COLUMN, INNER, MATRIX_RANK };

typedef struct root {
    double re, im;
} root;

/* Each root is the product of two from short tables. */
typedef struct root_tables {
    int64_t columns;
    root *fine, *coarse; /* of the powers below `columns`, and of its multiples */
} root_tables;

/* A rank with no elements only changes their type. */
static gpucl_status transform_locally(spread *lines, bool is_inverse, const int *axes, size_t count)
{
    gpucl_array *made;
    gpucl_status status = (is_inverse ? gpucl_array_ifft : gpucl_array_fft)(
        lines->local, axes, gpucl_array_size(lines->local) ? count : 0, &made);

    if (status == GPUCL_OK)
        spread_replace(lines, made);
    return status;
}

static gpucl_status transform_whole_lines(spread *lines, bool is_inverse, int axis)
{
    gpucl_status status = deal_lines(lines, axis);

    return status == GPUCL_OK ? transform_locally(lines, is_inverse, &axis, 1) : status;
}

static root root_of_unity(int64_t power, int64_t order, bool is_inverse)
{
    long double angle = 6.283185307179586476925286766559005768L * (long double)power / (long double)order;

    return (root){(double)cosl(angle), (double)(is_inverse ? sinl(angle) : -sinl(angle))};
}

static root product(root a, root b)
{
    return (root){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static void turn_element(void *elements, int64_t index, bool is_double, root by)
{
    if (is_double) {
        ((root *)elements)[index] = product(((root *)elements)[index], by);
        return;
    }
    float *parts = (float *)elements + 2 * index;
    root turned = product((root){parts[0], parts[1]}, by);

    parts[0] = (float)turned.re;
    parts[1] = (float)turned.im;
}

static void turn_box(const box *own, const root_tables *roots, bool is_double, void *elements)
{
    const axis_range rows = own->axes[ROW], columns = own->axes[COLUMN];
    int64_t index = 0;

    for (int64_t i = 0; i < own->axes[OUTER].count * rows.count; i++) {
        int64_t row = rows.first + i % rows.count;

        for (int64_t column = columns.first; column < range_end(columns); column++) {
            root by = product(roots->coarse[row * column / roots->columns],
                              roots->fine[row * column % roots->columns]);

            for (int64_t inner = 0; inner < own->axes[INNER].count; inner++)
                turn_element(elements, index++, is_double, by);
        }
    }
}

/* The local array is a transform's result, so it is row-major and complex. */
static gpucl_status turn_matrix(spread *matrix, bool is_inverse)
{
    const int64_t rows = matrix->layout.shape[ROW], columns = matrix->layout.shape[COLUMN];
    root_tables roots = {columns, calloc((size_t)(columns + rows), sizeof(root)), NULL};
    void *elements;
    gpucl_status status = roots.fine ? gpucl_array_map(matrix->local, &elements) : FAIL_NO_MEMORY();

    if (status == GPUCL_OK) {
        roots.coarse = roots.fine + columns;
        for (int64_t i = 0; i < columns; i++)
            roots.fine[i] = root_of_unity(i, rows * columns, is_inverse);
        for (int64_t i = 0; i < rows; i++)
            roots.coarse[i] = root_of_unity(i, rows, is_inverse);
        turn_box(own_box(matrix), &roots, matrix->layout.element == ELEMENT_F64, elements);
        status = gpucl_array_unmap(matrix->local);
    }
    free(roots.fine);
    return status;
}

static gpucl_status transform_in_four_steps(spread *lines, bool is_inverse, int axis, int64_t rows)
{
    const array_layout layout = lines->layout;
    int64_t shape[MATRIX_RANK] = {1, rows, layout.shape[axis] / rows, 1};

    for (int i = 0; i < layout_user_rank(&layout); i++)
        shape[i < axis ? OUTER : INNER] *= i == axis ? 1 : layout.shape[i];
    gpucl_status status = spread_reshape(lines, shape, MATRIX_RANK);
    if (status == GPUCL_OK)
        status = transform_whole_lines(lines, is_inverse, ROW);
    if (status == GPUCL_OK)
        status = turn_matrix(lines, is_inverse);
    if (status == GPUCL_OK)
        status = transform_whole_lines(lines, is_inverse, COLUMN);
    if (status == GPUCL_OK)
        status = spread_transpose(lines, (int[]){OUTER, COLUMN, ROW, INNER});
    return status == GPUCL_OK ? spread_reshape(lines, layout.shape, layout_user_rank(&layout)) : status;
}

/* The largest that is at most the square root. */
static int64_t middle_factor(int64_t length)
{
    int64_t factor = (int64_t)sqrt((double)length);

    while (length % factor)
        factor--;
    return factor;
}

/* Either transforms along the axis, or leaves it uncut. */
static gpucl_status free_or_transform(spread *lines, bool is_inverse, int axis, bool *is_done,
                                      bool *has_gathered)
{
    const int64_t length = lines->layout.shape[axis];

    *is_done = false;
    if (!lines_are_few(lines, length))
        return deal_lines(lines, axis);

    int64_t rows = middle_factor(length);
    *is_done = !lines_are_few(lines, length / rows);
    *has_gathered |= !*is_done;
    return *is_done ? transform_in_four_steps(lines, is_inverse, axis, rows) : deal_lines(lines, axis);
}

/* Moves the axes that are not cut to the end of the list, and gives how many are. */
static size_t put_cut_first(const spread *lines, int *axes, size_t count)
{
    size_t cut = 0;

    for (size_t i = 0; i < count; i++) {
        int axis = axes[i];

        if (lines_are_cut(lines, axis)) {
            axes[i] = axes[cut];
            axes[cut++] = axis;
        }
    }
    return cut;
}

static gpucl_status transform(spread *lines, bool is_inverse, int *axes, size_t count, bool *has_gathered)
{
    gpucl_status status = count ? GPUCL_OK : transform_locally(lines, is_inverse, axes, 0);

    while (count > 0 && status == GPUCL_OK) {
        size_t cut = put_cut_first(lines, axes, count);
        bool is_done;

        if (cut < count) {
            status = transform_locally(lines, is_inverse, axes + cut, count - cut);
            count = cut;
        } else {
            status = free_or_transform(lines, is_inverse, axes[count - 1], &is_done, has_gathered);
            count -= is_done;
        }
    }
    return status;
}

gpucl_status gpucl_cluster_fft(cluster *cluster, bool is_inverse, const gpucl_array *array, const int *axes,
                               size_t axis_count, gpucl_array **out, bool *has_gathered)
{
    const operation named = {.name = is_inverse ? "ifft" : "fft"};
    int *from_zero = calloc(axis_count ? axis_count : 1, sizeof *from_zero);
    spread lines = {0};
    gpucl_status status =
        from_zero ? check_fft_axes(&named, &array->layout, axes, axis_count, from_zero) : FAIL_NO_MEMORY();

    *has_gathered = false;
    if (status == GPUCL_OK)
        status = spread_open(cluster, array, &lines);
    if (status == GPUCL_OK)
        status = transform(&lines, is_inverse, from_zero, axis_count, has_gathered);
    free(from_zero);
    return spread_end(&lines, status, out);
}
