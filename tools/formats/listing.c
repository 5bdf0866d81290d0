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

static void print_real(double value, bool is_single)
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
    /* Readers of JSON go through binary64, so a single-precision number is tested that way. */
    for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        double read_back = strtod(text, NULL);
        if ((is_single ? (float)read_back : read_back) == value)
            break;
    }
    fputs(text, stdout);
}

static void print_element(gpucl_type type, const void *elements, int64_t i)
{
    switch (type) {
    case GPUCL_FLOAT32: print_real(((const float *)elements)[i], true); break;
    case GPUCL_FLOAT64: print_real(((const double *)elements)[i], false); break;
    case GPUCL_BOOL: fputs(((const uint8_t *)elements)[i] ? "true" : "false", stdout); break;
    case GPUCL_INT8: printf("%d", ((const int8_t *)elements)[i]); break;
    case GPUCL_UINT8: printf("%d", ((const uint8_t *)elements)[i]); break;
    case GPUCL_INT16: printf("%d", ((const int16_t *)elements)[i]); break;
    case GPUCL_UINT16: printf("%d", ((const uint16_t *)elements)[i]); break;
    case GPUCL_INT32: printf("%" PRId32, ((const int32_t *)elements)[i]); break;
    case GPUCL_UINT32: printf("%" PRIu32, ((const uint32_t *)elements)[i]); break;
    case GPUCL_INT64: printf("%" PRId64, ((const int64_t *)elements)[i]); break;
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
