#include "files/table/number.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CHARACTERS = 1100, /* any binary64 number fits, written in full */
    MOST_EXACT_DIGITS = 19, /* in 64 bits */
    MOST_EXACT_POWER = 27,  /* of ten, in 64 bits */
    HUGE_EXPONENT = 100000
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Moves past a sign, which may be Unicode's minus, and says whether it was negative. */
static bool take_sign(const char **at, const char *end)
{
    if (*at < end && **at == '\xE2' && end - *at >= 3 && memcmp(*at, "\xE2\x88\x92", 3) == 0) {
        *at += 3;
        return true;
    }
    if (*at == end)
        return false;

    /* Signs come at random, so this has no branch to mispredict. */
    bool is_negative = **at == '-';
    *at += is_negative | (**at == '+');
    return is_negative;
}

/* `*digits` wraps if there are too many. */
static const char *take_digits(const char *at, const char *end, uint64_t *digits)
{
    uint64_t sum = *digits;

    for (; at < end && is_digit(*at); at++)
        sum = 10 * sum + (uint64_t)(*at - '0');
    *digits = sum;
    return at;
}

/* Fortran leaves the letter out of an exponent of three digits, as in 0.15-100. */
static bool parse_exponent(const char *at, const char *end, bool has_fraction, int *exponent)
{
    if (*at == 'e' || *at == 'E' || *at == 'd' || *at == 'D')
        at++;
    else if (!has_fraction || end - at != 4 || (*at != '+' && *at != '-') || at[1] == '0')
        return false;

    int sign = take_sign(&at, end) ? -1 : 1, size = 0;
    const char *first = at;
    for (; at < end && is_digit(*at); at++)
        if (size < HUGE_EXPONENT)
            size = 10 * size + (*at - '0');
    *exponent = sign * size;
    return at == end && at > first;
}

/* Several times faster than strtod(). Both factors are exact in a long double of 64 bits or more. Rounding
 * twice then goes wrong only if the first result lies halfway between two doubles, which is left undone. */
static bool scale_quickly(uint64_t digits, int exponent, double *value)
{
    static const long double powers[MOST_EXACT_POWER + 1] = {
        1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
        1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};

    if (exponent == 0) {
        *value = (double)digits;
        return true;
    }
    if ((LDBL_MANT_DIG != 64 && LDBL_MANT_DIG != 113) || abs(exponent) > MOST_EXACT_POWER)
        return false;
    long double wide = exponent < 0 ? digits / powers[-exponent] : digits * powers[exponent];
    *value = (double)wide;
    long double mirrored = wide + (wide - *value);
    return wide == *value || (double)mirrored != mirrored;
}

/* The decimal mark is left out, because strtod() would want the locale's. */
static double scale_slowly(const char *start, const char *end, int exponent)
{
    char text[MOST_CHARACTERS + 16];
    size_t length = 0;

    for (; start < end; start++)
        if (is_digit(*start))
            text[length++] = *start;
    snprintf(text + length, sizeof text - length, "e%d", exponent);
    return strtod(text, NULL);
}

static number_spelling parse_word(field source, double *value)
{
    bool is_infinite = is_word(source, "inf") || is_word(source, "infinity");

    *value = is_infinite ? INFINITY : NAN;
    return is_infinite || is_word(source, "nan") ? WITH_NO_MARK : NOT_A_NUMBER;
}

static int count_significant(const char *at, const char *end)
{
    int count = 0;

    for (; at < end; at++)
        count += is_digit(*at) && (count > 0 || *at != '0');
    return count;
}

static number_spelling parse_size(const char *start, const char *end, double *value)
{
    uint64_t digits = 0;
    const char *mark = take_digits(start, end, &digits);
    bool has_mark = mark < end && (*mark == '.' || *mark == ',');
    const char *last = has_mark ? take_digits(mark + 1, end, &digits) : mark;
    int whole_count = (int)(mark - start), fraction_count = (int)(last - mark) - has_mark, exponent = 0;

    if (whole_count + fraction_count == 0)
        return parse_word((field){start, (size_t)(end - start)}, value);
    if (last < end && !parse_exponent(last, end, has_mark, &exponent))
        return NOT_A_NUMBER;

    exponent -= fraction_count;
    bool fits = whole_count + fraction_count <= MOST_EXACT_DIGITS ||
                count_significant(start, last) <= MOST_EXACT_DIGITS;
    if (!fits || !scale_quickly(digits, exponent, value))
        *value = scale_slowly(start, last, exponent);

    if (!has_mark || *mark == '.')
        return has_mark ? WITH_POINT : WITH_NO_MARK;
    if (whole_count == 0 || fraction_count == 0)
        return NOT_A_NUMBER;
    return whole_count <= 3 && *start != '0' && fraction_count == 3 && last == end ? WITH_DOUBTFUL_COMMA
                                                                                   : WITH_COMMA;
}

number_spelling parse_number(field source, double *value)
{
    const char *at = source.text, *end = at + source.length;

    if (source.length > MOST_CHARACTERS)
        return NOT_A_NUMBER;
    bool is_negative = take_sign(&at, end);
    number_spelling spelling = parse_size(at, end, value);
    if (spelling != NOT_A_NUMBER)
        *value = copysign(*value, 0.5 - is_negative);
    return spelling;
}
