#include "runtime/array/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/strides.h"

/* Lengths and offsets are whole numbers to a kernel, so they must be exact in a double. */
#define MAX_ELEMENTS ((int64_t)1 << 53)

enum { OVERLAP_SEARCH_STEPS = 10000 };

static gpucl_status check_shape(const array_layout *layout)
{
    const int64_t *shape = layout->shape;
    int64_t count = 1;

    for (int i = 0; i < layout->rank; i++) {
        if (shape[i] < 0)
            return FAIL(GPUCL_ERROR_ARGUMENT, "axis %d of the shape is %" PRId64, i, shape[i]);
        if (__builtin_mul_overflow(count, shape[i] ? shape[i] : 1, &count) || count > MAX_ELEMENTS)
            return FAIL(GPUCL_ERROR_MEMORY, "an array of more than 2^53 elements is too large for memory");
    }
    return GPUCL_OK;
}

static gpucl_status fail_strides(void)
{
    return FAIL(GPUCL_ERROR_ARGUMENT, "the strides reach past 2^53 elements");
}

static bool strides_fit(const array_layout *layout)
{
    for (int i = 0; i < layout->rank; i++) {
        int64_t stride = layout->strides[i], reach;

        if (__builtin_mul_overflow(stride, layout->shape[i] ? layout->shape[i] : 1, &reach) ||
            reach > MAX_ELEMENTS || reach < -MAX_ELEMENTS)
            return false;
    }
    return true;
}

gpucl_status layout_check(const array_layout *layout)
{
    gpucl_status status = check_shape(layout);

    return status != GPUCL_OK || strides_fit(layout) ? status : fail_strides();
}

gpucl_status layout_from_caller(gpucl_type type, const int64_t *shape, size_t rank, const int64_t *strides,
                                array_layout *out)
{
    if (!gpucl_type_size(type))
        return FAIL(GPUCL_ERROR_ARGUMENT, "%d is not an element type", (int)type);
    if (rank > MAX_RANK)
        return FAIL(GPUCL_ERROR_ARGUMENT, "an array needs a shape of at most %d axes", MAX_RANK);
    if (rank == MAX_RANK && type_is_complex(type))
        return FAIL(GPUCL_ERROR_ARGUMENT, "a complex array can have at most %d axes", MAX_RANK - 1);
    if (rank && !shape)
        return FAIL_NULL("the shape");

    bool overflows = false;
    *out = (array_layout){.element = type_element(type),
                          .rank = (int)rank,
                          .alignment = FULL_ALIGNMENT,
                          .is_complex = type_is_complex(type)};
    for (size_t i = 0; i < rank; i++) {
        out->shape[i] = shape[i];
        overflows |= strides && __builtin_mul_overflow(strides[i], type_parts(type), &out->strides[i]);
    }
    if (out->is_complex) {
        out->shape[out->rank] = 2;
        out->strides[out->rank++] = 1;
    }
    gpucl_status status = check_shape(out);
    if (status != GPUCL_OK)
        return status;
    if (!strides)
        layout_make_row_major(out);
    return overflows || !strides_fit(out) ? fail_strides() : GPUCL_OK;
}

gpucl_status offset_from_caller(gpucl_type type, int64_t offset, int64_t *out)
{
    if (__builtin_mul_overflow(offset, type_parts(type), out))
        return FAIL(GPUCL_ERROR_ARGUMENT, "the offset %" PRId64 " is outside the array", offset);
    return GPUCL_OK;
}

void layout_make_row_major(array_layout *layout)
{
    int64_t stride = 1;

    for (int i = layout->rank; i-- > 0; stride *= layout->shape[i])
        layout->strides[i] = stride;
}

bool layout_is_row_major(const array_layout *layout)
{
    return is_row_major(layout->rank, layout->shape, layout->strides);
}

bool layouts_equal(const array_layout *a, const array_layout *b)
{
    if (a->element != b->element || a->rank != b->rank || a->alignment != b->alignment ||
        a->is_complex != b->is_complex)
        return false;
    for (int i = 0; i < a->rank; i++)
        if (a->shape[i] != b->shape[i] || a->strides[i] != b->strides[i])
            return false;
    return true;
}

size_t layout_bytes(const array_layout *layout)
{
    size_t bytes = element_size(layout->element);

    for (int i = 0; i < layout->rank; i++)
        bytes *= (size_t)layout->shape[i];
    return bytes;
}

element_range layout_range(const array_layout *layout)
{
    element_range range = {0, 1};

    for (int i = 0; i < layout->rank; i++) {
        if (layout->shape[i] == 0)
            return (element_range){0, 0};
        *(layout->strides[i] < 0 ? &range.low : &range.end) += (layout->shape[i] - 1) * layout->strides[i];
    }
    return range;
}

size_t layout_range_bytes(const array_layout *layout)
{
    element_range range = layout_range(layout);

    return (size_t)(range.end - range.low) * element_size(layout->element);
}

int alignment_of_bytes(uintptr_t bytes)
{
    bytes |= FULL_ALIGNMENT;
    return (int)(bytes & -bytes);
}

static inline void copy_elements(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step,
                                 int64_t count, size_t size)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, size);
}

static void copy_axis(const array_layout *to_layout, char *to, const array_layout *from_layout,
                      const char *from, int axis)
{
    size_t size = element_size(to_layout->element);
    ptrdiff_t to_step = to_layout->strides[axis] * (ptrdiff_t)size;
    ptrdiff_t from_step = from_layout->strides[axis] * (ptrdiff_t)size;
    int64_t count = to_layout->shape[axis];

    if (axis + 1 < to_layout->rank)
        for (int64_t i = 0; i < count; i++)
            copy_axis(to_layout, to + i * to_step, from_layout, from + i * from_step, axis + 1);
    else if (to_step == (ptrdiff_t)size && from_step == to_step)
        memcpy(to, from, (size_t)count * size);
    else if (size == sizeof(float)) /* a constant size makes each copy one instruction */
        copy_elements(to, to_step, from, from_step, count, sizeof(float));
    else if (size == sizeof(double))
        copy_elements(to, to_step, from, from_step, count, sizeof(double));
    else
        copy_elements(to, to_step, from, from_step, count, size);
}

static void copy_array(const array_layout *to_layout, void *to, const array_layout *from_layout,
                       const void *from)
{
    if (to_layout->rank == 0)
        memcpy(to, from, element_size(to_layout->element));
    else if (layout_bytes(to_layout))
        copy_axis(to_layout, to, from_layout, from, 0);
}

void layout_gather(const array_layout *layout, const void *first, void *packed)
{
    array_layout dense = *layout;

    layout_make_row_major(&dense);
    copy_array(&dense, packed, layout, first);
}

void layout_scatter(const array_layout *layout, void *first, const void *packed)
{
    array_layout dense = *layout;

    layout_make_row_major(&dense);
    copy_array(layout, first, &dense, packed);
}

/* Axes as steps of up to `times` times `size`, the largest first, with those of one size merged. */
typedef struct step_list {
    struct step {
        int64_t size, times;
    } items[2 * MAX_RANK];
    int count;
    bool has_merged;
} step_list;

static void add_steps(step_list *steps, const array_layout *layout)
{
    for (int axis = 0; axis < layout->rank; axis++) {
        struct step step = {llabs(layout->strides[axis]), layout->shape[axis] - 1};
        int at = 0;

        if (step.times <= 0)
            continue;
        while (at < steps->count && steps->items[at].size > step.size)
            at++;
        if (step.size == 0) {
            steps->has_merged = true;
        } else if (at < steps->count && steps->items[at].size == step.size) {
            steps->items[at].times += step.times;
            steps->has_merged = true;
        } else {
            memmove(&steps->items[at + 1], &steps->items[at], (size_t)(steps->count++ - at) * sizeof step);
            steps->items[at] = step;
        }
    }
}

static int64_t reach_from(const step_list *steps, int first)
{
    int64_t reach = 0;

    for (int i = first; i < steps->count; i++)
        reach += steps->items[i].size * steps->items[i].times;
    return reach;
}

bool layout_may_repeat(const array_layout *layout)
{
    step_list steps = {0};

    if (!layout_bytes(layout))
        return false;
    add_steps(&steps, layout);
    for (int i = 0; i < steps.count; i++)
        if (steps.items[i].size <= reach_from(&steps, i + 1))
            return true;
    return steps.has_merged;
}

static bool steps_may_sum_to(const step_list *steps, int first, int64_t total, int *budget)
{
    if (first == steps->count)
        return total == 0;

    struct step step = steps->items[first];
    int64_t rest = reach_from(steps, first + 1);
    int64_t most = total / step.size < step.times ? total / step.size : step.times;
    for (int64_t times = most; times >= 0 && total - times * step.size <= rest; times--)
        if (--*budget < 0 || steps_may_sum_to(steps, first + 1, total - times * step.size, budget))
            return true;
    return false;
}

/* They share an element if steps up from a's lowest and down from b's highest can meet. */
bool layouts_may_overlap(const array_layout *a, int64_t a_offset, const array_layout *b, int64_t b_offset)
{
    element_range in_a = layout_range(a), in_b = layout_range(b);
    int64_t a_size = (int64_t)element_size(a->element), b_size = (int64_t)element_size(b->element);

    if (in_a.low == in_a.end || in_b.low == in_b.end ||
        (a_offset + in_a.end) * a_size <= (b_offset + in_b.low) * b_size ||
        (b_offset + in_b.end) * b_size <= (a_offset + in_a.low) * a_size)
        return false;
    if (a_size != b_size)
        return true;

    step_list steps = {0};
    int budget = OVERLAP_SEARCH_STEPS;
    add_steps(&steps, a);
    add_steps(&steps, b);
    return steps_may_sum_to(&steps, 0, (b_offset + in_b.end - 1) - (a_offset + in_a.low), &budget);
}
