/* Finds where two outcomes differ, and says it in words. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/type.h"
#include "check/trial.h"

static double element_at(const trial_output *output, size_t index)
{
    const void *data = output->bytes;

    switch (type_element(output->type)) {
    case ELEMENT_F32: return ((const float *)data)[index];
    case ELEMENT_F64: return ((const double *)data)[index];
    case ELEMENT_F16: return half_to_float(((const uint16_t *)data)[index]);
    case ELEMENT_I8: return ((const int8_t *)data)[index];
    case ELEMENT_BOOL:
    case ELEMENT_U8: return ((const uint8_t *)data)[index];
    case ELEMENT_I16: return ((const int16_t *)data)[index];
    case ELEMENT_U16: return ((const uint16_t *)data)[index];
    case ELEMENT_I32: return ((const int32_t *)data)[index];
    case ELEMENT_U32: return ((const uint32_t *)data)[index];
    case ELEMENT_I64: return (double)((const int64_t *)data)[index];
    case ELEMENT_U64: break;
    }
    return (double)((const uint64_t *)data)[index];
}

static size_t element_count(const trial_output *output)
{
    return output->size / element_size(type_element(output->type));
}

static double largest_of(const trial_output *output)
{
    double largest = 0;

    for (size_t i = 0; i < element_count(output); i++)
        largest = fmax(largest, fabs(element_at(output, i)));
    return largest;
}

static bool agree_at(const trial_output *got, const trial_output *expected, size_t index, tolerance allowed,
                     double largest)
{
    element_type type = type_element(got->type);
    size_t size = element_size(type);

    if (!element_is_float(type))
        return memcmp(got->bytes + index * size, expected->bytes + index * size, size) == 0;

    double a = element_at(got, index), b = element_at(expected, index);
    double ulp = type == ELEMENT_F64 ? DBL_EPSILON : FLT_EPSILON,
           least = type == ELEMENT_F64 ? DBL_MIN : FLT_MIN;
    double room = ulp * (allowed.ulps * fmax(fabs(b), least) + allowed.ulps_of_largest * largest);

    return is_same_number(a, b) || (room > 0 && isfinite(b) && fabs(a - b) <= room) ||
           (allowed.may_flush && a == 0 && b != 0 && fabs(b) < least);
}

void add_signed_number(text *out, double number, bool is_single)
{
    if (number == 0 && signbit(number))
        text_add(out, "-0");
    else
        text_add_number(out, number, is_single);
}

static void add_element(text *out, const trial_output *output, size_t index)
{
    add_signed_number(out, element_at(output, index), type_element(output->type) == ELEMENT_F32);
}

static difference compare_outputs(arena *arena, const trial_output *got, const trial_output *expected,
                                  tolerance allowed)
{
    size_t first = SIZE_MAX, wrong = 0, count = element_count(expected);
    double largest = allowed.ulps_of_largest > 0 ? largest_of(expected) : 0;
    text out = {.arena = arena};

    if (got->type != expected->type || got->size != expected->size)
        return (difference){arena_format(arena, "'%s' has %zu elements, and should have %zu", got->key,
                                         element_count(got), count),
                            SIZE_MAX};
    for (size_t i = 0; i < count; i++)
        if (!agree_at(got, expected, i, allowed, largest) && wrong++ == 0)
            first = i;
    if (wrong == 0)
        return (difference){NULL, SIZE_MAX};
    text_add(&out, "%zu of the %zu numbers in '%s' %s wrong; number %zu is ", wrong, count, got->key,
             wrong == 1 ? "is" : "are", first);
    add_element(&out, got, first);
    text_add(&out, ", and should be ");
    add_element(&out, expected, first);
    return (difference){text_string(&out), first};
}

difference compare_outcomes(arena *arena, const outcome *got, const outcome *expected, tolerance allowed)
{
    difference found = {NULL, SIZE_MAX};

    if (got->status != expected->status || strcmp(got->message, expected->message) != 0)
        found.description =
            arena_format(arena, "the run %s%s%s%s", got->status ? "failed: " : "succeeded", got->message,
                         expected->status ? "\nit should fail with: " : "", expected->message);
    for (size_t i = 0; !found.description && i < expected->outputs.count; i++)
        found = compare_outputs(arena, &got->outputs.items[i], &expected->outputs.items[i], allowed);
    return found;
}
