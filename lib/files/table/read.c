/* Reads a table twice: once to measure it, and once straight into its array, which is all the memory it
 * needs. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "files/failure.h"
#include "files/table/layout.h"
#include "files/table/number.h"
#include "files/table/table.h"

enum { MOST_QUOTED = 40, MOST_SMALL_DIGITS = 9 };

typedef struct table_reader {
    line_reader lines;
    table_layout layout;
    double *next;                        /* NULL if the rows are only to be checked */
    int64_t first_lines[SPELLING_COUNT]; /* where each spelling was first seen; or 0 */
} table_reader;

static bool refuse_field(const table_reader *reader, field source, size_t index)
{
    const input *in = reader->lines.in;
    bool has_others = reader->layout.end - reader->layout.first > 1;

    return FAIL(AT_LINE "'%.*s' in column %zu is not a number%s", in->path, reader->lines.number,
                (int)MIN(source.length, MOST_QUOTED), source.text, index + 1,
                has_others ? " (FILE:NAME reads one column alone, and # starts a comment)" : "");
}

static bool read_field(table_reader *reader, field source, size_t index)
{
    double value = NAN;
    number_spelling spelling = source.length > 0 ? parse_number(source, &value) : WITH_NO_MARK;

    if (spelling == NOT_A_NUMBER)
        return refuse_field(reader, source, index);
    if (!reader->first_lines[spelling])
        reader->first_lines[spelling] = reader->lines.number;
    if (reader->next)
        *reader->next++ = value;
    return true;
}

/* A short cut for fields of a few digits, which cost the most for their bytes. Takes those that start
 * `*rest`, up to `most`, and counts them. */
static size_t take_small_numbers(const char **rest, char separator, double *out, size_t most)
{
    const char *at = *rest;
    size_t count = 0;

    while (at && count < most) {
        const char *end = at;
        int value = 0;
        for (; *end >= '0' && *end <= '9' && end - at < MOST_SMALL_DIGITS; end++)
            value = 10 * value + (*end - '0');
        if (end == at || (*end && *end != separator))
            break;
        out[count++] = value;
        at = *end ? end + 1 : NULL;
    }
    *rest = at;
    return count;
}

static bool read_row(table_reader *reader)
{
    const table_layout *layout = &reader->layout;
    const char *rest = reader->lines.text;
    size_t count = 0;
    bool has_surplus = false;

    if (reader->next && layout->first == 0) {
        count = take_small_numbers(&rest, layout->separator, reader->next, layout->end);
        reader->next += count;
    }
    for (field each; next_field(&rest, layout->separator, &each); count++) {
        if (count >= layout->first && count < layout->end && !read_field(reader, each, count))
            return false;
        has_surplus |= count >= layout->width && each.length > 0;
    }
    return (count >= layout->width && !has_surplus) ||
           FAIL(AT_LINE "this row has %zu field%s, and the table that starts on line %" PRId64 " has %zu",
                reader->lines.in->path, reader->lines.number, count, count == 1 ? "" : "s",
                layout->first_line, layout->width);
}

/* A named column would otherwise take a spreadsheet's total for one more row. */
static bool check_is_no_total(const table_reader *reader)
{
    static const char *const labels[] = {"total", "totals", "grand total", "sum", "mean", "average"};
    const char *rest = reader->lines.text;
    field label = {0};

    while (label.length == 0)
        if (!next_field(&rest, reader->layout.separator, &label))
            return true;
    label.length -= label.text[label.length - 1] == ':';
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++)
        if (is_word(label, labels[i]))
            return FAIL(AT_LINE
                        "the last row looks like a total of the others: remove it, or start it with #",
                        reader->lines.in->path, reader->lines.number);
    return true;
}

/* Semicolons are used where the comma is the decimal mark, so they leave no doubt. */
static bool check_decimal_marks(const table_reader *reader)
{
    const char *path = reader->lines.in->path;
    const int64_t *first = reader->first_lines;
    int64_t comma_line = first[WITH_COMMA] ? first[WITH_COMMA] : first[WITH_DOUBTFUL_COMMA];

    if (comma_line && first[WITH_POINT])
        return FAIL(AT_LINE "a number has a comma, and one on line %" PRId64
                            " has a point: use one decimal mark, and none for thousands",
                    path, comma_line, first[WITH_POINT]);
    return !comma_line || first[WITH_COMMA] || reader->layout.separator == ';' ||
           FAIL(AT_LINE
                "a comma before three digits may mark decimals or thousands: use a decimal point, and no "
                "mark for thousands",
                path, comma_line);
}

static bool read_rows(table_reader *reader)
{
    line_reader *lines = &reader->lines;
    int64_t rows_left = reader->layout.row_count;

    if (!lines_rewind(lines))
        return false;
    while (rows_left > 0 && lines_next(lines)) {
        if (lines->number < reader->layout.first_line || !has_content(lines, reader->layout.separator))
            continue;
        if (!read_row(reader))
            return false;
        rows_left--;
    }
    return !lines->has_failed && (rows_left == 0 || FAIL("%s changed while it was read", lines->in->path)) &&
           check_is_no_total(reader) && check_decimal_marks(reader);
}

static bool read_measured(table_reader *reader, host_array *out)
{
    int64_t column_count = (int64_t)(reader->layout.end - reader->layout.first);
    array_form form = {GPUCL_FLOAT64, column_count == 1 ? 1 : 2, {reader->layout.row_count, column_count}};

    /* Each field takes a byte. With too few bytes some row is short, and is found before memory is spent. */
    if (reader->layout.row_count > reader->lines.in->size / column_count && !read_rows(reader))
        return false;
    if (!host_array_create(out, &form))
        return false;
    reader->next = out->elements;
    return read_rows(reader);
}

bool table_read(const input *in, host_array *out)
{
    table_reader reader = {.lines.in = in};
    bool ok = find_layout(&reader.lines, &reader.layout) && read_measured(&reader, out);

    free(reader.lines.buffer);
    return ok;
}
