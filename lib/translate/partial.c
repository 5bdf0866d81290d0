#include "translate/partial.h"

/* An integer minimum or maximum of no cells would pass for a value. That of a scatter, or in uint64, is the
 * type's identity. */
static bool needs_mark(const plan_output *whole)
{
    bool is_extreme = whole->kind == REDUCE_MIN || whole->kind == REDUCE_MAX;

    return is_search(whole->kind) || (is_extreme && !whole->is_scatter && !element_is_float(whole->element) &&
                                      whole->element != ELEMENT_U64);
}

plan_output partial_of(const plan_output *whole)
{
    plan_output part = *whole;
    int64_t stride = 1;

    if (whole->kind == REDUCE_NONE)
        return part;
    if (whole->kind == REDUCE_SUM && whole->element == ELEMENT_F16)
        part.layout.element = ELEMENT_F32;
    for (int axis = part.layout.rank; axis-- > 0; stride *= part.layout.shape[axis])
        part.layout.strides[axis] = stride;
    part.layout.alignment = FULL_ALIGNMENT;
    part.is_marked = needs_mark(whole);
    return part;
}

array_layout stored_layout(const plan_output *output)
{
    int64_t slots = 1;

    if (!output->is_marked)
        return output->layout;
    for (int axis = 0; axis < output->layout.rank; axis++)
        slots *= output->layout.shape[axis];
    return (array_layout){.element = is_search(output->kind) && element_is_float(output->key) ? output->key
                                                                                              : ELEMENT_I64,
                          .rank = 2,
                          .shape = {slots, MARKED_WIDTH},
                          .strides = {MARKED_WIDTH, 1},
                          .alignment = FULL_ALIGNMENT};
}
