/* Numeric literals. strtod never sees a decimal point, so the locale has no say. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "translate/parse/token.h"

enum { HUGE_EXPONENT = 100000000 };

static bool is_digit(char c, int base)
{
    if (c >= '0' && c <= '9')
        return c - '0' < base;
    return base == 16 && (c | ' ') >= 'a' && (c | ' ') <= 'f';
}

/* Copies digits without their separators, and returns how many there were. */
static long copy_digits(text *digits, const char **cursor, int base)
{
    long count = 0;

    for (; is_digit(**cursor, base); count++) {
        text_add(digits, "%c", *(*cursor)++);
        if (**cursor == '_' && is_digit((*cursor)[1], base))
            ++*cursor;
    }
    return count;
}

static const char *read_in_base(text *digits, const char **cursor, int base, double *number)
{
    if (base == 16)
        text_add(digits, "0x");
    if (!copy_digits(digits, cursor, base))
        return "this number has no digits";
    if (base == 16) {
        *number = strtod(digits->bytes, NULL);
        return NULL;
    }

    /* Digits past the first 60 bits count only as a sticky bit, so that the number is rounded once. */
    uint64_t bits = 0;
    int dropped = 0, width = base == 2 ? 1 : 3;
    for (const char *digit = digits->bytes; *digit; digit++) {
        if (bits >> 60) {
            bits |= *digit != '0';
            dropped += width;
        } else {
            bits = bits << width | (uint64_t)(*digit - '0');
        }
    }
    *number = ldexp((double)bits, dropped);
    return NULL;
}

static const char *read_decimal(text *digits, const char **cursor, double *number)
{
    long exponent = 0;

    copy_digits(digits, cursor, 10);
    if (**cursor == '.') {
        ++*cursor;
        exponent -= copy_digits(digits, cursor, 10);
    }
    if (**cursor == 'e' || **cursor == 'E') {
        text written = {.arena = digits->arena};
        bool is_negative = *++*cursor == '-';

        *cursor += is_negative || **cursor == '+';
        if (!copy_digits(&written, cursor, 10))
            return "this number's exponent has no digits";
        long size = strtol(written.bytes, NULL, 10);
        exponent += (is_negative ? -1 : 1) * (size < HUGE_EXPONENT ? size : HUGE_EXPONENT);
    }
    text_add(digits, "e%ld", exponent);
    *number = strtod(digits->bytes, NULL);
    return NULL;
}

const char *read_number(arena *arena, const char **cursor, double *number)
{
    const char *start = *cursor;
    text digits = {.arena = arena};

    if (start[0] == '0' && start[1] && strchr("xXoObB", start[1])) {
        int letter = start[1] | ' ';
        *cursor += 2;
        return read_in_base(&digits, cursor, letter == 'x' ? 16 : letter == 'o' ? 8 : 2, number);
    }
    size_t octal_length = strspn(start, "01234567");
    if (start[0] == '0' && octal_length > 1 && !is_digit(start[octal_length], 10))
        return read_in_base(&digits, cursor, 8, number);
    return read_decimal(&digits, cursor, number);
}
