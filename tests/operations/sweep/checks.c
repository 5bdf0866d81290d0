#include <stdlib.h>
#include <string.h>

#include "base/element.h"
#include "base/reduction.h"
#include "sweep.h"

static sample apply(gpucl_status (*function)(const gpucl_array *, int, gpucl_array **), const sample *in,
                    int axis, gpucl_type type)
{
    gpucl_array *result;

    require_ok(function(in->array, axis, &result));
    sample out = sample_read(result);
    require(out.type == type && memcmp(out.shape, in->shape, sizeof in->shape) == 0,
            "a result has the wrong type or shape");
    return out;
}

/* The elements along the trial's axis. A complex array has a line for each part. */
typedef struct lines {
    int64_t count, length, step;
} lines;

static lines lines_of(const trial *trial)
{
    lines all = {1 + is_complex(trial->type), trial->shape[trial->axis], 1 + is_complex(trial->type)};

    for (int i = 0; i < 3; i++) {
        all.count *= i == trial->axis ? 1 : trial->shape[i];
        all.step *= i > trial->axis ? trial->shape[i] : 1;
    }
    return all;
}

static int64_t place_in(lines all, int64_t line, int64_t position)
{
    return (line / all.step * all.length + position) * all.step + line % all.step;
}

void check_cumsum(const trial *trial)
{
    gpucl_type type = trial->type;
    sample in = sample_create(trial, 3, is_real(type) ? FILL_SMALL : FILL_ANY);
    sample out = apply(gpucl_array_cumsum, &in, trial->axis - 3,
                       is_real(type) || type == GPUCL_UINT64 ? type : GPUCL_INT64);
    lines all = lines_of(trial);

    for (int64_t line = 0; line < all.count; line++) {
        double real = -0.0;
        uint64_t whole = 0;

        for (int64_t i = 0; i < all.length; i++) {
            int64_t at = place_in(all, line, i);
            long double number = number_at(type, in.elements, at);

            real += (double)number;
            whole += number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
            require(is_real(type)
                        ? is_same_number((double)number_at(type, out.elements, at),
                                         type == GPUCL_FLOAT16 ? half_to_float(half_from_double(real)) : real)
                        : ((uint64_t *)out.elements)[at] == whole,
                    "cumsum is wrong");
        }
    }
    sample_destroy(in);
    sample_destroy(out);
}

/* Reals must combine as they do in a kernel's reduction. */
static void check_extreme(const trial *trial, const sample *in, reduction kind)
{
    sample out =
        apply(kind == REDUCE_MIN ? gpucl_array_cummin : gpucl_array_cummax, in, trial->axis, in->type);
    lines all = lines_of(trial);

    for (int64_t line = 0; line < all.count; line++) {
        long double best = reduction_identity(kind);

        for (int64_t i = 0; i < all.length; i++) {
            long double number = number_at(in->type, in->elements, place_in(all, line, i));
            long double got = number_at(in->type, out.elements, place_in(all, line, i));

            best = is_real(in->type) ? combine_reals(kind, (double)best, (double)number)
                   : (number < best) == (kind == REDUCE_MIN) ? number
                                                             : best;
            require(is_real(in->type) ? is_same_number((double)got, (double)best) : got == best,
                    "cummin or cummax is wrong");
        }
    }
    sample_destroy(out);
}

void check_extremes(const trial *trial, filling filling)
{
    sample in = sample_create(trial, 3, filling);

    check_extreme(trial, &in, REDUCE_MIN);
    check_extreme(trial, &in, REDUCE_MAX);
    sample_destroy(in);
}

/* If each pair of neighbours is in this strict order, the positions are the one stable permutation. */
static bool comes_before(long double a, int64_t a_position, long double b, int64_t b_position)
{
    return a == b || (isnan(a) && isnan(b)) ? a_position < b_position : a < b || isnan(b);
}

void check_sorts(const trial *trial, filling filling)
{
    sample in = sample_create(trial, 3, filling), sorted = apply(gpucl_array_sort, &in, trial->axis, in.type);
    sample order = apply(gpucl_array_argsort, &in, trial->axis, GPUCL_INT64);
    lines all = lines_of(trial);
    size_t size = gpucl_type_size(in.type);

    for (int64_t line = 0; line < all.count; line++) {
        long double last = -INFINITY;

        for (int64_t i = 0, last_position = -1; i < all.length; i++) {
            int64_t at = place_in(all, line, i), position = ((int64_t *)order.elements)[at];

            require(position >= 0 && position < all.length, "argsort gives a position out of range");
            int64_t source = place_in(all, line, position);
            long double number = number_at(in.type, in.elements, source);
            require(comes_before(last, last_position, number, position), "argsort is wrong");
            require(memcmp(sorted.elements + (size_t)at * size, in.elements + (size_t)source * size, size) ==
                        0,
                    "sort is wrong");
            last = number;
            last_position = position;
        }
    }
    sample_destroy(in);
    sample_destroy(sorted);
    sample_destroy(order);
}

static void check_with_mask(const sample *in, sample mask)
{
    size_t row = (size_t)(in->shape[1] * in->shape[2]) * gpucl_type_size(in->type);
    int64_t kept = 0, parts = 1 + is_complex(mask.type);
    gpucl_array *result;

    require_ok(gpucl_array_compress(mask.array, in->array, &result));
    sample out = sample_read(result);
    for (int64_t i = 0; i < mask.count; i++) {
        if (number_at(mask.type, mask.elements, i * parts) == 0 &&
            number_at(mask.type, mask.elements, (i + 1) * parts - 1) == 0)
            continue;
        require(kept < out.shape[0] &&
                    memcmp(out.elements + (size_t)kept * row, in->elements + (size_t)i * row, row) == 0,
                "compress is wrong");
        kept++;
    }
    require(out.type == in->type && out.shape[0] == kept && out.shape[1] == in->shape[1] &&
                out.shape[2] == in->shape[2],
            "compress gives the wrong type or shape");
    sample_destroy(out);
    sample_destroy(mask);
}

void check_compress(const trial *trial)
{
    sample in = sample_create(trial, 3, FILL_ANY);
    gpucl_array *sparse;

    check_with_mask(&in, sample_create(trial, 1, FILL_SPECIAL));
    require_ok(gpucl_array_create(trial->context, GPUCL_BOOL, trial->shape, 1, &sparse));

    sample mask = sample_read(sparse);
    for (int i = 0; mask.count && i < trial->axis; i++)
        mask.elements[next_random() % (uint64_t)mask.count] = 1;
    require_ok(gpucl_array_write(sparse, mask.elements, (size_t)mask.count));
    check_with_mask(&in, mask);
    sample_destroy(in);
}

void check_copy_and_fill(const trial *trial)
{
    struct trial other = *trial;
    size_t size = gpucl_type_size(trial->type);

    other.placing = (placing)(next_random() % 3);
    sample from = sample_create(&other, 3, FILL_ANY), to = sample_create(trial, 3, FILL_SMALL);
    require_ok(gpucl_array_copy(to.array, from.array));
    require_ok(gpucl_array_read(to.array, to.elements, gpucl_array_size(to.array)));
    require(memcmp(to.elements, from.elements, gpucl_array_size(to.array)) == 0, "copy is wrong");

    require_ok(gpucl_array_fill(to.array, gpucl_host_array(trial->type, from.elements, GPUCL_SCALAR, NULL)));
    require_ok(gpucl_array_read(to.array, to.elements, gpucl_array_size(to.array)));
    for (int64_t i = 0; i < to.count; i++)
        require(memcmp(to.elements + (size_t)i * size, from.elements, size) == 0, "fill is wrong");
    sample_destroy(from);
    sample_destroy(to);
}
