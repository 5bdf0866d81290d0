#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void text_add_list(text *out, const char *format, va_list arguments)
{
    va_list trial;
    size_t room = out->capacity - out->length;

    va_copy(trial, arguments);
    size_t added = (size_t)vsnprintf(room ? out->bytes + out->length : NULL, room, format, trial);
    va_end(trial);
    if (added >= room) {
        out->capacity = 2 * out->length + added + 1;
        char *larger = ARENA_ARRAY(out->arena, char, out->capacity);
        if (out->length)
            memcpy(larger, out->bytes, out->length);
        out->bytes = larger;
        (void)vsnprintf(out->bytes + out->length, added + 1, format, arguments);
    }
    out->length += added;
}

void text_add(text *out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    text_add_list(out, format, arguments);
    va_end(arguments);
}

void text_add_number(text *out, double number, bool single)
{
    if (!isfinite(number)) {
        text_add(out, "%s", isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity");
        return;
    }
    if (number == trunc(number) && fabs(number) < 1e16) {
        text_add(out, "%.0f", number);
        return;
    }

    /* Printing and reading agree on the locale's decimal point, so only the final text needs mending. */
    char digits[64];
    for (int count = 1; count <= DBL_DECIMAL_DIG; count++) {
        (void)snprintf(digits, sizeof digits, "%.*g", count, number);
        if (single ? strtof(digits, NULL) == (float)number : strtod(digits, NULL) == number)
            break;
    }
    size_t before = strspn(digits, "-0123456789");
    size_t point = strcspn(digits + before, "0123456789e");
    text_add(out, "%.*s%s%s", (int)before, digits, point ? "." : "", digits + before + point);
}

const char *text_string(const text *out)
{
    return out->bytes ? out->bytes : "";
}
