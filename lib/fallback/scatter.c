/* A large scatter has no totals: all the threads update its array, atomically. */
#include "fallback/totals.h"

#include <stdlib.h>

#include "translate/analysis/ranges/interval.h"

int64_t scatter_start(const bytecode_output *output)
{
    element_type element = output->layout.element;
    bool is_min = output->reduce == REDUCE_MIN;

    if (!is_min && output->reduce != REDUCE_MAX)
        return 0;
    if (element_size(element) == sizeof(int64_t))
        return element == ELEMENT_U64 ? -(int64_t)is_min : is_min ? INT64_MAX : INT64_MIN;
    return (int64_t)(is_min ? range_of_element(element).high : range_of_element(element).low);
}

static array_layout updated_layout(const bytecode_output *output)
{
    return output->is_widened ? (array_layout){ELEMENT_F32, 1, {output->slot_count}, .strides = {1}}
                              : output->layout;
}

static void clear(const bytecode_output *output, const array_layout *layout, void *array)
{
    int64_t width = layout->shape[layout->rank - 1];
    scalar start;

    switch (ir_register_type(layout->element)) {
    case IR_F32: start.f32 = (float)reduction_identity(output->reduce); break;
    case IR_F64: start.f64 = reduction_identity(output->reduce); break;
    case IR_I64: start.i64 = scatter_start(output); break;
    default: start.i32 = (int32_t)scatter_start(output);
    }
    void (*write)(void *, const void *, ptrdiff_t, ptrdiff_t) = portable_loops.element[layout->element].write;
    ptrdiff_t step = layout->strides[layout->rank - 1] * (ptrdiff_t)element_size(layout->element);
    for (int64_t slot = 0; slot < output->slot_count; slot += width) {
        char *row = slot_address(layout, array, slot);

        for (int64_t i = 0; i < width; i++)
            write(row + i * step, &start, 1, 1);
    }
}

void *scatter_begin(const bytecode_output *output, void *array)
{
    const array_layout layout = updated_layout(output);
    void *updated = output->is_widened ? malloc((size_t)output->slot_count * sizeof(float)) : array;

    if (updated)
        clear(output, &layout, updated);
    return updated;
}

void scatter_end(const bytecode_output *output, void *updated, void *array)
{
    if (!output->is_widened)
        return;
    for (int64_t slot = 0; updated && slot < output->slot_count; slot++)
        *(uint16_t *)slot_address(&output->layout, array, slot) =
            half_from_double(((const float *)updated)[slot]);
    free(updated);
}

/* The terms of a uint64's minimum or maximum come with their top bit flipped. */
static uint64_t combine_unsigned(reduction kind, uint64_t old, int64_t term)
{
    int64_t flip = kind == REDUCE_SUM ? 0 : INT64_MIN;

    return (uint64_t)(combine_wholes(kind, (int64_t)old ^ flip, term) ^ flip);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types. */
#define UPDATE(type, term_type, combined)                                                                    \
    do {                                                                                                     \
        type *place = (type *)address, old, next = (type) * (const term_type *)term;                         \
        if (kind == REDUCE_ANY) {                                                                            \
            __atomic_store(place, &next, __ATOMIC_RELAXED);                                                  \
            break;                                                                                           \
        }                                                                                                    \
        __atomic_load(place, &old, __ATOMIC_RELAXED);                                                        \
        do                                                                                                   \
            next = (type)combined(kind, old, *(const term_type *)term);                                      \
        while (!__atomic_compare_exchange(place, &old, &next, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));    \
    } while (false)
/* NOLINTEND(bugprone-macro-parentheses) */

/* NOLINTNEXTLINE(readability-function-cognitive-complexity): a table of types. */
static void update(reduction kind, element_type element, void *address, const void *term)
{
    switch (element) {
    case ELEMENT_F16:
        __atomic_store_n((uint16_t *)address, half_from_double(*(const float *)term), __ATOMIC_RELAXED);
        break;
    case ELEMENT_F32: UPDATE(float, float, combine_reals); break;
    case ELEMENT_F64: UPDATE(double, double, combine_reals); break;
    case ELEMENT_I8: UPDATE(int8_t, int64_t, combine_wholes); break;
    case ELEMENT_BOOL:
    case ELEMENT_U8: UPDATE(uint8_t, int64_t, combine_wholes); break;
    case ELEMENT_I16: UPDATE(int16_t, int64_t, combine_wholes); break;
    case ELEMENT_U16: UPDATE(uint16_t, int64_t, combine_wholes); break;
    case ELEMENT_I32: UPDATE(int32_t, int64_t, combine_wholes); break;
    case ELEMENT_U32: UPDATE(uint32_t, int64_t, combine_wholes); break;
    case ELEMENT_I64: UPDATE(int64_t, int64_t, combine_wholes); break;
    case ELEMENT_U64: UPDATE(uint64_t, int64_t, combine_unsigned); break;
    }
}

void scatter_directly(const bytecode_output *output, const terms *terms, void *array)
{
    const array_layout layout = updated_layout(output);

    for (ptrdiff_t i = 0; i < terms->count; i++)
        if (is_live_term(terms, i))
            update(output->reduce, layout.element, slot_address(&layout, array, slot_of_term(terms, i)),
                   strided_item(terms->values, i));
}
