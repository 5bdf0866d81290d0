/* Arithmetic on shapes and strides. */
#ifndef GPUCL_RUNTIME_ARRAY_LAYOUT_H
#define GPUCL_RUNTIME_ARRAY_LAYOUT_H

#include "base/type.h"
#include "translate/request.h"

/* The elements from `low` up to but not including `end`, counted from an array's first. */
typedef struct element_range {
    int64_t low, end;
} element_range;

/* Checks a caller's description, and gives a complex array its axis of parts. The other functions take only
 * layouts that would pass. */
gpucl_status layout_from_caller(gpucl_type type, const int64_t *shape, size_t rank, const int64_t *strides,
                                array_layout *out);
/* For an offset that a caller counts in values of `type`. */
gpucl_status offset_from_caller(gpucl_type type, int64_t offset, int64_t *out);

/* The type and the rank as a caller sees them. */
static inline gpucl_type layout_type(const array_layout *layout)
{
    if (layout->is_complex)
        return layout->element == ELEMENT_F32 ? GPUCL_COMPLEX64 : GPUCL_COMPLEX128;
    return (gpucl_type)layout->element;
}

static inline int layout_user_rank(const array_layout *layout)
{
    return layout->rank - layout->is_complex;
}

/* Checks a layout whose shape or strides have been changed. */
gpucl_status layout_check(const array_layout *layout);

void layout_make_row_major(array_layout *layout);
bool layout_is_row_major(const array_layout *layout);
bool layouts_equal(const array_layout *a, const array_layout *b);

size_t layout_bytes(const array_layout *layout);
element_range layout_range(const array_layout *layout);
size_t layout_range_bytes(const array_layout *layout);

/* The alignment, as array_layout has it, of an address or of an offset into aligned memory. */
int alignment_of_bytes(uintptr_t bytes);

/* Copy between row-major order and the array whose first element is at `first`. */
void layout_gather(const array_layout *layout, const void *first, void *packed);
void layout_scatter(const array_layout *layout, void *first, const void *packed);

/* These two may say yes wrongly for exotic strides, and never say no wrongly. */
bool layout_may_repeat(const array_layout *layout);
bool layouts_may_overlap(const array_layout *a, int64_t a_offset, const array_layout *b, int64_t b_offset);

#endif
