#include "cluster/combine/partials.h"

#include <string.h>

static double load_real(element_type type, const void *at)
{
    return type == ELEMENT_F64   ? *(const double *)at
           : type == ELEMENT_F32 ? (double)*(const float *)at
                                 : (double)half_to_float(*(const uint16_t *)at);
}

static void store_real(element_type type, void *at, double value)
{
    if (type == ELEMENT_F64)
        *(double *)at = value;
    else if (type == ELEMENT_F32)
        *(float *)at = (float)value;
    else
        *(uint16_t *)at = half_from_double(value);
}

/* Gives a real's bits. */
static int64_t load_whole(element_type type, const void *at)
{
    switch (type) {
    case ELEMENT_BOOL:
    case ELEMENT_U8: return *(const uint8_t *)at;
    case ELEMENT_I8: return *(const int8_t *)at;
    case ELEMENT_F16:
    case ELEMENT_U16: return *(const uint16_t *)at;
    case ELEMENT_I16: return *(const int16_t *)at;
    case ELEMENT_F32:
    case ELEMENT_U32: return *(const uint32_t *)at;
    case ELEMENT_I32: return *(const int32_t *)at;
    default: return *(const int64_t *)at;
    }
}

static void store_whole(element_type type, void *at, int64_t value)
{
    switch (element_size(type)) {
    case 1: *(uint8_t *)at = type == ELEMENT_BOOL ? value != 0 : (uint8_t)value; break;
    case 2: *(uint16_t *)at = (uint16_t)value; break;
    case 4: *(uint32_t *)at = (uint32_t)value; break;
    default: *(int64_t *)at = value;
    }
}

static bool is_extreme(const slot_form *form)
{
    return form->kind == REDUCE_MIN || form->kind == REDUCE_MAX;
}

/* Any one plain store may win, so those are taken as bits. */
static bool is_real(const slot_form *form, element_type type)
{
    return element_is_float(type) && form->kind != REDUCE_ANY;
}

/* Totals are compared as signed numbers. Doing this twice undoes it. */
static int64_t in_signed_order(const slot_form *form, int64_t bits)
{
    return form->output == ELEMENT_U64 && is_extreme(form) ? bits ^ INT64_MIN : bits;
}

/* The greatest or least of its type, for a minimum or maximum. */
static int64_t whole_identity(const slot_form *form)
{
    element_type type = form->stored;
    bool is_signed = type == ELEMENT_I8 || type == ELEMENT_I16 || type == ELEMENT_I32 || type == ELEMENT_I64;
    uint64_t sign = (uint64_t)is_signed << (8 * element_size(type) - 1);

    return is_extreme(form) ? (int64_t)(form->kind == REDUCE_MIN ? ~sign : sign) : 0;
}

slot_form slot_form_of(const plan_output *whole)
{
    plan_output part = partial_of(whole);
    slot_form form = {.kind = whole->kind,
                      .stored = stored_layout(&part).element,
                      .output = whole->element,
                      .is_marked = part.is_marked,
                      .slot_count =
                          (int64_t)(layout_bytes(&whole->layout) / element_size(whole->layout.element)),
                      .cell_count = whole->cell_count};

    form.size = element_size(form.stored) * (form.is_marked ? MARKED_WIDTH : 1);
    if (form.is_marked)
        return form;
    if (is_real(&form, form.stored))
        store_real(form.stored, &form.untouched, reduction_identity(form.kind));
    else
        store_whole(form.stored, &form.untouched, whole_identity(&form));
    return form;
}

static int64_t load_mark(const slot_form *form, const char *slot)
{
    element_type type = form->stored;
    int64_t mark = 0;

    for (size_t i = MARK_DIGITS; i > 0; i--) {
        const char *digit = slot + i * element_size(type);

        mark = mark << MARK_DIGIT_BITS |
               (element_is_float(type) ? (int64_t)load_real(type, digit) : load_whole(type, digit));
    }
    return mark;
}

bool slot_is_touched(const slot_form *form, const void *slot)
{
    return form->is_marked ? load_mark(form, slot) != 0
                           : load_whole(form->stored, slot) != load_whole(form->stored, &form->untouched);
}

total slot_total(const slot_form *form, const void *slot)
{
    if (!slot_is_touched(form, slot))
        return (total){0};

    total term = is_real(form, form->stored)
                     ? real_total(form->kind, load_real(form->stored, slot))
                     : whole_total(form->kind, in_signed_order(form, load_whole(form->stored, slot)));
    term.order = form->is_marked ? load_mark(form, slot) - 1 : 0;
    return term;
}

static void store_value(const slot_form *form, element_type type, void *at, total sum)
{
    if (sum.is_real)
        store_real(type, at, sum.real);
    else
        store_whole(type, at, in_signed_order(form, sum.whole));
}

/* A mark stays with the value that wins. */
static void slot_add(const slot_form *form, void *slot, const void *added)
{
    total sum = slot_total(form, slot), term = slot_total(form, added);

    if (term.reduction == REDUCE_NONE)
        return;
    if (sum.reduction == REDUCE_NONE || (is_search(form->kind) && total_precedes(&term, &sum))) {
        memcpy(slot, added, form->size);
    } else if (!is_search(form->kind)) {
        total_add(&sum, &term);
        store_value(form, form->stored, slot, sum);
    }
}

/* Sums of reals are what deposits spend their time in. */
void slots_add(const slot_form *form, void *sums, const void *terms, int64_t count)
{
    if (form->kind == REDUCE_SUM && form->stored == ELEMENT_F32)
        for (int64_t i = 0; i < count; i++)
            ((float *)sums)[i] += ((const float *)terms)[i];
    else if (form->kind == REDUCE_SUM && form->stored == ELEMENT_F64)
        for (int64_t i = 0; i < count; i++)
            ((double *)sums)[i] += ((const double *)terms)[i];
    else
        for (size_t at = 0; at < (size_t)count * form->size; at += form->size)
            slot_add(form, (char *)sums + at, (const char *)terms + at);
}

void total_to_element(const slot_form *form, total sum, void *element)
{
    bool is_empty = sum.reduction == REDUCE_NONE;

    if (is_search(form->kind))
        store_whole(form->output, element, is_empty ? -1 : sum.order % form->cell_count);
    else if (!is_empty)
        store_value(form, form->output, element, sum);
    else if (form->is_marked) /* an infinity, which is 0 as an integer and true as a bool */
        store_whole(form->output, element, form->output == ELEMENT_BOOL);
    else /* a float16 sum's zero is all zero bits too */
        memcpy(element, &form->untouched, element_size(form->output));
}

static gpucl_status write_own_block(distribution *distribution, const void *elements)
{
    distribution_forget_copies(distribution);
    if (region_cells(&distribution->block) == 0)
        return GPUCL_OK;

    gpucl_status status = distribution_prepare(distribution);
    if (status != GPUCL_OK)
        return status;
    gpucl_array block = holding_view(&distribution->own, &distribution->block, &distribution->whole);
    return layout_bytes(&block.layout) ? array_write_elements(&block, elements) : GPUCL_OK;
}

gpucl_status write_block(const gpucl_array *output, const void *elements)
{
    distribution *distribution = distribution_of(output);
    gpucl_status status =
        distribution ? write_own_block(distribution, elements) : array_prepare(output, true);

    if (status == GPUCL_OK && !distribution && layout_bytes(&output->layout))
        status = array_write_elements(output, elements);
    if (status == GPUCL_OK)
        array_replaced(output);
    return status;
}
