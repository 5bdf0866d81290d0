/* Elements as text. Each reads back as the same value, and the non-finite are spelt as in JavaScript. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gpucl/files.h>

#include "base/element.h"
#include "files/arrays.h"

enum { REAL_TEXT_SIZE = 28 };

static double rounded_to(gpucl_type type, double value)
{
    if (type == GPUCL_FLOAT16)
        return half_to_float(half_from_double(value));
    return type == GPUCL_FLOAT32 ? (float)value : value;
}

/* Readers of JSON go through binary64, so a narrower number is tested that way. */
static void spell_fraction(double value, gpucl_type type, char *text)
{
    int least_digits = type == GPUCL_FLOAT64 ? DBL_DIG : type == GPUCL_FLOAT32 ? FLT_DIG : 1;

    for (int digits = least_digits; digits <= DBL_DECIMAL_DIG; digits++) {
        if (snprintf(text, REAL_TEXT_SIZE, "%.*g", digits, value) < REAL_TEXT_SIZE &&
            rounded_to(type, strtod(text, NULL)) == value)
            break;
    }

    /* Printing and reading agree on the locale's decimal mark, so only the final text needs mending. */
    char *mark = text + strspn(text, "-0123456789"), *rest = mark + strcspn(mark, "0123456789e");
    if (rest > mark) {
        *mark = '.';
        memmove(mark + 1, rest, strlen(rest) + 1);
    }
}

static void spell_real(double value, gpucl_type type, char *text)
{
    if (!isfinite(value))
        snprintf(text, REAL_TEXT_SIZE, "%s", isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
    else if (value == trunc(value) && fabs(value) <= 0x1p53)
        snprintf(text, REAL_TEXT_SIZE, "%.0f", value);
    else
        spell_fraction(value, type, text);
}

void gpucl_file_element_text(gpucl_type type, const void *element, char text[GPUCL_ELEMENT_TEXT_SIZE])
{
    if (!gpucl_type_name(type)) {
        text[0] = '\0';
    } else if (type_is_complex(type)) {
        char parts[2][REAL_TEXT_SIZE];
        for (int i = 0; i < 2; i++)
            spell_real(element_value(type_of_parts(type), element, i), type_of_parts(type), parts[i]);
        snprintf(text, GPUCL_ELEMENT_TEXT_SIZE, "[%s, %s]", parts[0], parts[1]);
    } else if (type == GPUCL_BOOL) {
        snprintf(text, GPUCL_ELEMENT_TEXT_SIZE, "%s", *(const uint8_t *)element ? "true" : "false");
    } else if (type == GPUCL_INT64) {
        snprintf(text, GPUCL_ELEMENT_TEXT_SIZE, "%" PRId64, *(const int64_t *)element);
    } else if (type == GPUCL_UINT64) {
        snprintf(text, GPUCL_ELEMENT_TEXT_SIZE, "%" PRIu64, *(const uint64_t *)element);
    } else {
        spell_real(element_value(type, element, 0), type, text);
    }
}
