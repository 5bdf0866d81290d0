/* The text of strings and templates, and its escapes. */
#include <stdlib.h>
#include <string.h>

#include "translate/parse/token.h"

static const char hex_digits[] = "0123456789abcdefABCDEF";

void add_as_utf8(text *out, int32_t character)
{
    int extra = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;

    text_add(out, "%c", extra ? ((0xFF80 >> extra) & 0xFF) | character >> 6 * extra : character);
    while (extra--)
        text_add(out, "%c", 0x80 | (character >> 6 * extra & 0x3F));
}

static int32_t hex_value(const char *digits, size_t count)
{
    char copy[8] = "";

    memcpy(copy, digits, count);
    long character = strtol(copy, NULL, 16);
    return character <= LAST_CHARACTER ? (int32_t)character : 0;
}

int32_t read_unicode_escape(const char **cursor)
{
    if (**cursor != 'u')
        return 0;
    bool has_braces = (*cursor)[1] == '{';
    const char *digits = *cursor + 1 + has_braces;
    size_t count = strspn(digits, hex_digits);

    if (has_braces ? count > 6 || digits[count] != '}' : count < 4)
        return 0;
    count = has_braces ? count : 4;
    *cursor = digits + count + has_braces;
    return hex_value(digits, count);
}

static bool is_surrogate(int32_t character)
{
    return character >> 11 == 0xD800 >> 11;
}

/* Gives 0 if it stands for no character that a string can hold. */
static int32_t read_code_escape(const char **cursor)
{
    if (**cursor == 'x') {
        if (strspn(*cursor + 1, hex_digits) < 2)
            return 0;
        *cursor += 3;
        return hex_value(*cursor - 2, 2);
    }
    int32_t high = read_unicode_escape(cursor);
    if (!is_surrogate(high))
        return high;
    if (high >= 0xDC00 || **cursor != '\\')
        return 0;
    ++*cursor;
    int32_t low = read_unicode_escape(cursor);
    return is_surrogate(low) && low >= 0xDC00 ? 0x10000 + ((high - 0xD800) << 10) + low - 0xDC00 : 0;
}

/* `*cursor` is past the backslash, and not at the end. */
static bool read_escape(const char **cursor, text *out)
{
    static const char letters[] = "bfnrtv", meanings[] = "\b\f\n\r\t\v";
    char first = **cursor;

    if (strchr("ux0123456789", first)) {
        int32_t character = read_code_escape(cursor);
        if (character)
            add_as_utf8(out, character);
        return character != 0;
    }
    *cursor += first == '\r' && (*cursor)[1] == '\n' ? 2 : 1;
    const char *letter = strchr(letters, first);
    if (first != '\r' && first != '\n')
        text_add(out, "%c", letter ? meanings[letter - letters] : first);
    return true;
}

const char *read_quoted(const char **cursor, char quote, text *out)
{
    bool is_template = quote == '`';

    while (**cursor != quote && !(is_template && strncmp(*cursor, "${", 2) == 0)) {
        char next = **cursor;

        if (!next || (!is_template && (next == '\n' || next == '\r')))
            return is_template ? "this template never ends" : "this string does not end on its line";
        ++*cursor;
        if (next == '\\' && **cursor) {
            if (!read_escape(cursor, out))
                return "this string has an escape that stands for no character, or for NUL";
        } else if (next != '\r' || **cursor != '\n') {
            text_add(out, "%c", next == '\r' ? '\n' : next);
        }
    }
    return NULL;
}
