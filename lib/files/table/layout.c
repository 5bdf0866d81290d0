#include "files/table/layout.h"

#include <stdio.h>
#include <strings.h>
#include <sys/param.h>

#include "files/failure.h"
#include "files/name_list.h"
#include "files/table/separator.h"

/* What the lines above the data say. Any of them that is as wide as the data may name its columns, since a
 * title may be that wide too, and units may follow the names. */
typedef struct heading {
    census names; /* of the last such line; zeroed if there is none */
    int64_t names_line;
    name_list listed;
    size_t column, match_count; /* of the name that is asked for */
    int64_t match_line;
} heading;

static size_t count_matches(const line_reader *lines, char separator,
                            int (*compare)(const char *, const char *, size_t), size_t *column)
{
    const char *rest = lines->text, *name = lines->in->part;
    size_t count = 0, index = 0;

    for (field each; next_field(&rest, separator, &each); index++) {
        if (each.length > 0 && each.length == strlen(name) && compare(each.text, name, each.length) == 0) {
            *column = index;
            count++;
        }
    }
    return count;
}

static void read_names(const line_reader *lines, char separator, heading *heading)
{
    const char *rest = lines->text;
    size_t count = count_matches(lines, separator, strncmp, &heading->column);

    if (count == 0)
        count = count_matches(lines, separator, strncasecmp, &heading->column);
    if (count > 0) {
        heading->match_count = count;
        heading->match_line = lines->number;
    }
    if (lines->is_comment && heading->names.fields > 0)
        return;
    heading->listed = (name_list){0};
    for (field each; next_field(&rest, separator, &each);)
        if (each.length > 0)
            name_list_add(&heading->listed, each.text, each.length);
}

/* When in doubt a line is data, which is then refused. Otherwise a faulty first row would be lost without a
 * word. */
static bool is_data(const line_reader *lines, char separator, census line, census typical,
                    const heading *heading)
{
    bool is_below_header = heading->names.words > 1;

    if (could_be_numbers(lines->text))
        return true;
    /* Below the wanted name, a label in a column of text marks a row. So does a label that a '#' cut short.
     */
    if (is_below_header && heading->match_count > 0 && heading->match_line == heading->names_line &&
        (line.fields == typical.fields ? (line.word_columns & ~typical.other_columns) != 0
                                       : take_census(lines->text, ANY_BLANKS).numbers > 0))
        return true;
    /* Units are words where the rows have numbers. */
    if (is_below_header && line.fields == typical.fields)
        return line.numbers + line.near_numbers > 0 || line.words <= typical.words;
    if (separator == ONE_COLUMN && heading->names.words > 0 && lines->number == heading->names_line + 1 &&
        take_census(lines->text, ANY_BLANKS).numbers > 0)
        return true;
    if (is_below_header || line.fields == typical.fields)
        return line.numbers > 0 || line.words == 0;
    return line.numbers > 2 * line.words;
}

static void read_heading_line(const line_reader *lines, char separator, census line, census typical,
                              heading *heading)
{
    if (line.fields != typical.fields && (line.end < typical.end || line.end > typical.fields))
        return;
    bool is_remark =
        lines->is_comment && heading->match_count > 0 && heading->match_line <= heading->names_line;
    if (lines->in->part && !is_remark)
        read_names(lines, separator, heading);
    if (!lines->is_comment) {
        heading->names = line;
        heading->names_line = lines->number;
    }
}

/* Stops at the first row that is not empty. Rows of "" straight above it are data too, and are counted. */
static bool read_heading(line_reader *lines, census typical, heading *heading, table_layout *layout)
{
    while (lines_next(lines)) {
        census line = take_census(lines->text, layout->separator);
        bool is_row = has_content(lines, layout->separator);

        if (is_row && layout->row_count == 0)
            layout->first_line = lines->number;
        if (line.end == 0) {
            layout->row_count += is_row;
            continue;
        }
        if (is_row && is_data(lines, layout->separator, line, typical, heading))
            return true;
        if (is_row)
            layout->row_count = 0;
        read_heading_line(lines, layout->separator, line, typical, heading);
    }
    return !lines->has_failed && FAIL("%s has no row of numbers", lines->in->path);
}

/* The empty fields at one end of a row that has content. `at` is that end, and `step` leads inwards. */
static size_t count_margin(const char *at, int step, char separator)
{
    size_t count = 0;

    for (; *at == ' ' || *at == separator; at += step)
        count += *at == separator;
    return separator == ANY_BLANKS ? 0 : count;
}

/* A column at either side that is empty all the way down and has no name is a margin, and is left out. */
static bool measure_rows(line_reader *lines, census names, table_layout *layout)
{
    char separator = layout->separator;
    size_t field_count = take_census(lines->text, separator).fields;
    size_t left = names.fields > 0 ? names.first : field_count, right = field_count;

    do {
        if (!has_content(lines, separator))
            continue;
        layout->row_count++;
        if (left > 0)
            left = MIN(left, count_margin(lines->text, 1, separator));
        if (right > 0)
            right = MIN(right, count_margin(strchr(lines->text, '\0') - 1, -1, separator));
    } while (lines_next(lines));
    layout->first = left;
    layout->end = layout->width = MAX(field_count - right, names.end);
    return !lines->has_failed;
}

static bool check_column(const input *in, const heading *heading)
{
    if (heading->match_count == 0)
        return refuse_part(in, "column", &heading->listed);
    return heading->match_count == 1 || FAIL(AT_LINE "%zu columns are called '%s'", in->path,
                                             heading->match_line, heading->match_count, in->part);
}

/* Whether the line is ",0,1,2", which pandas writes above columns that have no names. */
static bool numbers_the_columns(const char *line, char separator)
{
    size_t count = 0;

    for (field each; next_field(&line, separator, &each); count++) {
        char expected[24] = "";
        if (count > 0)
            snprintf(expected, sizeof expected, "%zu", count - 1);
        if (!is_word(each, expected))
            return false;
    }
    return count > 1;
}

bool find_layout(line_reader *lines, table_layout *layout)
{
    const input *in = lines->in;
    heading heading = {0};
    census typical;

    *layout = (table_layout){0};
    if (!find_separator(lines, &layout->separator, &typical) || !lines_rewind(lines) ||
        !read_heading(lines, typical, &heading, layout) || (in->part && !check_column(in, &heading)))
        return false;

    bool is_numbered = heading.names.fields == 0 && numbers_the_columns(lines->text, layout->separator);
    if (!measure_rows(lines, heading.names, layout))
        return false;
    if (is_numbered && layout->first == 0)
        return FAIL(AT_LINE "this row may be data, or the columns' numbers: from pandas, save with "
                            "header=False and index=False; for data, write NaN in its empty field",
                    in->path, layout->first_line);
    if (in->part) {
        layout->first = heading.column;
        layout->end = heading.column + 1;
        layout->width = MAX(layout->width, layout->end);
    }
    return true;
}
