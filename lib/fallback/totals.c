#include "fallback/totals.h"

#include "fallback/loops/lane.h"
#include "translate/partial.h"

/* Knuth's two-sum. Past an infinity the error means nothing, and is ignored at the end. */
LANE_FUNCTION void add_with_error(total *sum, double term)
{
    double next = sum->real + term, taken = next - sum->real;

    sum->error += (sum->real - (next - taken)) + (term - taken);
    sum->real = next;
}

LANE_FUNCTION void add_real(total *total, reduction reduce, bool is_double, double term)
{
    if (reduce == REDUCE_SUM && is_double) {
        add_with_error(total, term);
    } else if (reduce == REDUCE_SUM) {
        total->real += term;
    } else {
        total->real = total->has_value ? combine_reals(reduce, total->real, term) : term;
        total->has_value = true;
    }
}

LANE_FUNCTION void add_whole(total *total, reduction reduce, int64_t term)
{
    total->whole =
        reduce == REDUCE_SUM || total->has_value ? combine_wholes(reduce, total->whole, term) : term;
    if (reduce != REDUCE_SUM)
        total->has_value = true;
}

static void add_candidate(total *best, total other, bool is_real)
{
    bool is_less = is_real ? other.real < best->real : other.whole < best->whole;
    bool is_equal = is_real ? other.real == best->real : other.whole == best->whole;

    if (other.order && (!best->order || is_less || (is_equal && other.order < best->order)))
        *best = other;
}

static void search_terms(total *totals, element_type element, const terms *terms)
{
    for (ptrdiff_t i = 0; i < terms->count; i++) {
        const void *key = strided_item(terms->values, i);
        total other = {.order = *(const i64 *)strided_item(terms->orders, i) + 1};

        if (element == ELEMENT_I64)
            other.whole = *(const i64 *)key;
        else
            other.real = element == ELEMENT_F32 ? *(const f32 *)key : *(const f64 *)key;
        if (is_live_term(terms, i))
            add_candidate(&totals[slot_of_term(terms, i)], other, element != ELEMENT_I64);
    }
}

LANE_FUNCTION void add_terms(total *totals, reduction reduce, element_type element, terms terms)
{
    for (ptrdiff_t i = 0; i < terms.count; i++) {
        if (!is_live_term(&terms, i))
            continue;
        const void *value = strided_item(terms.values, i);
        total *total = &totals[slot_of_term(&terms, i)];

        if (element == ELEMENT_F32)
            add_real(total, reduce, false, (double)*(const f32 *)value);
        else if (element == ELEMENT_F64)
            add_real(total, reduce, true, *(const f64 *)value);
        else
            add_whole(total, reduce, *(const i64 *)value);
    }
}

/* Sums are what histograms spend their time in, so each type of them has its own copy of the loop. */
void totals_add_terms(total *set, const bytecode_output *output, const terms *terms)
{
    total *totals = set + output->first_total;
    element_type element = output->term;

    if (is_search(output->reduce))
        search_terms(totals, element, terms);
    else if (output->reduce != REDUCE_SUM)
        add_terms(totals, output->reduce, element, *terms);
    else if (element == ELEMENT_F32)
        add_terms(totals, REDUCE_SUM, ELEMENT_F32, *terms);
    else if (element == ELEMENT_F64)
        add_terms(totals, REDUCE_SUM, ELEMENT_F64, *terms);
    else
        add_terms(totals, REDUCE_SUM, ELEMENT_I64, *terms);
}

static void merge(total *into, const total *other, const bytecode_output *output)
{
    if (is_search(output->reduce)) {
        add_candidate(into, *other, output->term != ELEMENT_I64);
        return;
    }
    if (output->reduce != REDUCE_SUM && !other->has_value)
        return;
    if (!element_is_float(output->layout.element)) {
        add_whole(into, output->reduce, other->whole);
        return;
    }
    add_real(into, output->reduce, true, other->real);
    if (output->reduce == REDUCE_SUM)
        into->error += other->error;
}

static double real_result(const total *total, reduction reduce)
{
    if (reduce == REDUCE_SUM)
        return isfinite(total->error) ? total->real + total->error : total->real;
    return total->has_value ? total->real : reduction_identity(reduce);
}

static int64_t whole_result(const total *total, const bytecode_output *output)
{
    bool is_unsigned = output->layout.element == ELEMENT_U64;

    if (is_search(output->reduce))
        return total->order ? (total->order - 1) % output->cell_count : -1;
    if (output->reduce == REDUCE_SUM)
        return total->whole;
    if (!total->has_value)
        return output->is_scatter || is_unsigned ? scatter_start(output) : 0;
    return is_unsigned ? total->whole ^ INT64_MIN : total->whole;
}

/* The minimum or maximum of no cells is an infinity. It converts to the integer 0, and to the bool true. */
static scalar result_of(const total *total, const bytecode_output *output)
{
    switch (ir_register_type(output->layout.element)) {
    case IR_F32: return (scalar){.f32 = (float)real_result(total, output->reduce)};
    case IR_F64: return (scalar){.f64 = real_result(total, output->reduce)};
    case IR_BOOL: return (scalar){.i32 = total->whole || (output->reduce != REDUCE_SUM && !total->has_value)};
    case IR_I32: return (scalar){.i32 = (int32_t)whole_result(total, output)};
    default: return (scalar){.i64 = whole_result(total, output)};
    }
}

static void store_marked(const total *total, const bytecode_output *output, int64_t slot, void *array)
{
    int64_t mark = is_search(output->reduce) ? total->order : total->has_value;

    for (int i = 0; i < MARKED_WIDTH; i++) {
        int64_t at = slot * MARKED_WIDTH + i;
        int64_t whole = i ? mark >> (i - 1) * MARK_DIGIT_BITS & MARK_DIGIT_MASK : total->whole;
        double real = i ? (double)whole : total->real;

        if (output->term == ELEMENT_F32)
            ((f32 *)array)[at] = (f32)real;
        else if (output->term == ELEMENT_F64)
            ((f64 *)array)[at] = real;
        else
            ((i64 *)array)[at] = whole;
    }
}

void totals_store(total *sets, size_t set_count, size_t pitch, const bytecode_output *output, void *array)
{
    element_type element = output->layout.element;
    total *totals = sets + output->first_total;

    for (size_t set = 1; set < set_count; set++)
        for (int64_t slot = 0; slot < output->slot_count; slot++)
            merge(&totals[slot], &totals[set * pitch] + slot, output);
    for (int64_t slot = 0; slot < output->slot_count; slot++) {
        if (output->is_marked) {
            store_marked(&totals[slot], output, slot, array);
            continue;
        }
        scalar result = result_of(&totals[slot], output);
        portable_loops.element[element].write(slot_address(&output->layout, array, slot), &result, 1, 1);
    }
}
