#include "files/table/census.h"

#include <ctype.h>
#include <string.h>

#include "files/table/number.h"

static bool is_near_number(field source)
{
    static const char *const missing[] = {"N/A",  "n.a.", "n.d.", "null", "None", "missing", "<NA>",
                                          "<LOD", "<LOQ", "-",    "--",   ".",    "?"};
    size_t digit_count = 0, letter_count = 0;

    for (size_t i = 0; i < sizeof missing / sizeof *missing; i++)
        if (is_word(source, missing[i]))
            return true;
    /* NA is a gap, but Na is sodium. */
    if (source.length == 2 && memcmp(source.text, "NA", 2) == 0)
        return true;
    /* A spreadsheet's error, or a number too wide for its Fortran format. */
    if ((source.text[0] == '#' && source.length > 1) || strspn(source.text, "*") >= source.length)
        return true;
    /* Unicode's full-width digits. */
    if (strncmp(source.text, "\xEF\xBC\x90", 3) >= 0 && strncmp(source.text, "\xEF\xBC\x99", 3) <= 0)
        return true;
    for (size_t i = 0; i < source.length; i++) {
        digit_count += isdigit((unsigned char)source.text[i]) != 0;
        letter_count += isalpha((unsigned char)source.text[i]) != 0;
    }
    return !isalpha((unsigned char)source.text[0]) && digit_count > 0 && letter_count <= digit_count / 2;
}

census take_census(const char *line, char separator)
{
    census found = {0};
    double value;

    for (field each; next_field(&line, separator, &each); found.fields++) {
        if (each.length == 0)
            continue;
        if (found.end == 0)
            found.first = found.fields;
        found.end = found.fields + 1;
        uint64_t column = (uint64_t)1 << found.fields % 64;
        if (parse_number(each, &value) != NOT_A_NUMBER) {
            found.numbers++;
            found.other_columns |= column;
        } else if (is_near_number(each)) {
            found.near_numbers++;
            found.other_columns |= column;
        } else {
            found.words++;
            found.word_columns |= column;
        }
    }
    return found;
}
