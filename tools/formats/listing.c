#include "formats/listing.h"

#include <float.h>
#include <inttypes.h>
#include <json-c/json.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_SHOWN_IN_FULL = 400, /* elements */
    SHOWN_AT_EACH_END = 3     /* of an axis of a larger array */
};

typedef struct listing {
    const array_form *form;
    const void *elements;
    bool breaks_lines, is_shortened;
} listing;

enum { HALF_FRACTION_BITS = 10, HALF_BIAS = 15 };

static double half_value(uint16_t bits)
{
    int exponent = bits >> HALF_FRACTION_BITS & 0x1f, fraction = bits & 0x3ff;
    double size = exponent == 0x1f ? (fraction ? NAN : INFINITY)
                                   : ldexp(exponent ? fraction + 0x400 : 2 * fraction,
                                           exponent - HALF_BIAS - HALF_FRACTION_BITS);

    return bits >> 15 ? -size : size;
}

static double rounded_to(gpucl_type type, double value)
{
    if (type != GPUCL_FLOAT16)
        return type == GPUCL_FLOAT32 ? (float)value : value;

    double step = ldexp(1, (int)fmax(logb(value), 1 - HALF_BIAS) - HALF_FRACTION_BITS);
    return rint(value / step) * step;
}

static void print_real(double value, gpucl_type type)
{
    char text[32];

    if (!isfinite(value)) {
        fputs(isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity", stdout);
        return;
    }
    if (value == trunc(value) && fabs(value) <= 0x1p53) {
        printf("%.0f", value);
        return;
    }
    /* Readers of JSON go through binary64, so a narrower number is tested that way. */
    int least_digits = type == GPUCL_FLOAT64 ? DBL_DIG : type == GPUCL_FLOAT32 ? FLT_DIG : 1;
    for (int digits = least_digits; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (rounded_to(type, strtod(text, NULL)) == value)
            break;
    }
    fputs(text, stdout);
}

static void print_element(gpucl_type type, const void *elements, int64_t i)
{
    switch (type) {
    case GPUCL_FLOAT32: print_real(((const float *)elements)[i], type); break;
    case GPUCL_FLOAT64: print_real(((const double *)elements)[i], type); break;
    case GPUCL_FLOAT16: print_real(half_value(((const uint16_t *)elements)[i]), type); break;
    case GPUCL_COMPLEX64:
    case GPUCL_COMPLEX128:
        for (int part = 0; part < 2; part++) {
            fputs(part ? ", " : "[", stdout);
            print_element(part_type(type), elements, 2 * i + part);
        }
        putchar(']');
        break;
    case GPUCL_BOOL: fputs(((const uint8_t *)elements)[i] ? "true" : "false", stdout); break;
    case GPUCL_INT8: printf("%d", ((const int8_t *)elements)[i]); break;
    case GPUCL_UINT8: printf("%d", ((const uint8_t *)elements)[i]); break;
    case GPUCL_INT16: printf("%d", ((const int16_t *)elements)[i]); break;
    case GPUCL_UINT16: printf("%d", ((const uint16_t *)elements)[i]); break;
    case GPUCL_INT32: printf("%" PRId32, ((const int32_t *)elements)[i]); break;
    case GPUCL_UINT32: printf("%" PRIu32, ((const uint32_t *)elements)[i]); break;
    case GPUCL_INT64: printf("%" PRId64, ((const int64_t *)elements)[i]); break;
    case GPUCL_UINT64: printf("%" PRIu64, ((const uint64_t *)elements)[i]); break;
    }
}

static void print_separator(const listing *list, size_t axis)
{
    if (list->breaks_lines && axis + 1 < list->form->rank)
        printf(",\n%*s", (int)axis + 1, "");
    else
        fputs(", ", stdout);
}

/* Prints item number `item`, counting all those that are `axis` subscripts deep. */
static void print_item(const listing *list, size_t axis, int64_t item)
{
    if (axis == list->form->rank) {
        print_element(list->form->type, list->elements, item);
        return;
    }

    int64_t length = list->form->shape[axis];
    putchar('[');
    for (int64_t i = 0; i < length; i++) {
        if (i > 0)
            print_separator(list, axis);
        if (list->is_shortened && i == SHOWN_AT_EACH_END && length - i > SHOWN_AT_EACH_END) {
            fputs("...", stdout);
            i = length - SHOWN_AT_EACH_END - 1;
        } else {
            print_item(list, axis + 1, item * length + i);
        }
    }
    putchar(']');
}

void print_as_json(const array_form *form, const void *elements)
{
    print_item(&(listing){.form = form, .elements = elements}, 0, 0);
}

void print_for_reading(const char *key, const array_form *form, const void *elements)
{
    int64_t count = form_count(form);

    printf("%s: %s", key, gpucl_type_name(form->type));
    for (size_t axis = 0; axis < form->rank; axis++)
        printf("[%" PRId64 "]", form->shape[axis]);
    putchar('\n');
    print_item(&(listing){form, elements, true, count == 0 || count > MOST_SHOWN_IN_FULL}, 0, 0);
    putchar('\n');
}

void print_json_string(const char *text)
{
    json_object *string = json_object_new_string(text);

    fputs(json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE), stdout);
    json_object_put(string);
}
