#include "files/table/lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "files/failure.h"

enum { READ_SIZE = 1 << 16, SHORT_LINE = 8 };

/* Reads at least as much again as is waiting, so that a long line is scanned only a few times. */
static bool read_more(line_reader *lines)
{
    size_t kept = lines->end - lines->start, wanted = MAX(kept, READ_SIZE);

    if (kept + wanted >= lines->capacity) {
        char *larger = realloc(lines->buffer, kept + wanted + 1);
        if (!larger)
            return FAIL_NO_MEMORY();
        lines->buffer = larger;
        lines->capacity = kept + wanted + 1;
    }
    memmove(lines->buffer, lines->buffer + lines->start, kept);
    size_t got = fread(lines->buffer + kept, 1, wanted, lines->in->stream);
    lines->start = 0;
    lines->end = kept + got;
    lines->buffer[lines->end] = '\0';
    lines->is_drained = got < wanted;
    if (ferror(lines->in->stream))
        return FAIL_TO_READ(lines->in->path);
    return !memchr(lines->buffer + kept, '\0', got) || FAIL(NOT_TEXT_MESSAGE, lines->in->path);
}

bool lines_rewind(line_reader *lines)
{
    if (lines->in->size < 0 || fseek(lines->in->stream, 0, SEEK_SET) != 0)
        return FAIL("cannot read %s: a table must be a regular file", lines->in->path);
    lines->start = lines->end = 0;
    lines->next_number = 1;
    if (!read_more(lines))
        return false;
    if (strncmp(lines->buffer, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        lines->start = strlen(BYTE_ORDER_MARK);
    return true;
}

/* A row that starts with one of these must be refused, and not skipped as a comment. */
static bool is_spreadsheet_error(const char *text)
{
    size_t hashes = strspn(text, "#"), length = 1;

    /* A cell too narrow for its number, with more numbers beside it. */
    if (hashes >= 3 && text[hashes] && strchr(",;\t", text[hashes])) {
        const char *next = text + hashes + strspn(text + hashes, ",;\t#-");
        return isdigit((unsigned char)*next);
    }
    /* Errors are in capitals, in the spreadsheet's language: #DIV/0!, #NAME?, #N/A, #N/D, #NV. */
    while ((text[length] >= 'A' && text[length] <= 'Z') || (unsigned char)text[length] > 127 ||
           text[length] == '/' || text[length] == '0')
        length++;
    const char *slash = memchr(text, '/', length);
    return (length > 3 && (text[length] == '!' || text[length] == '?')) ||
           (strchr(",;\t \r\n", text[length]) &&
            ((length == 3 && strncmp(text, "#NV", 3) == 0) || (slash && slash > text + 1 && length <= 6)));
}

/* Where the data ends if the '#' at `mark` starts a comment, as it does first on a line or a blank after a
 * number. Else NULL. */
static char *end_before_comment(const char *start, char *mark)
{
    char *end = mark;

    while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    bool follows_number = end > start && end < mark && (isdigit((unsigned char)end[-1]) || end[-1] == '.');
    return (end == start || follows_number) && !is_spreadsheet_error(mark) ? end : NULL;
}

typedef struct line_extent {
    char *end;      /* at the line end, or at the end of the buffer */
    char *data_end; /* NULL if there is no comment */
    int64_t quoted_line_ends;
    bool has_open_quote;
} line_extent;

static inline line_extent find_extent(char *start)
{
    line_extent line = {.end = start};

    /* A short line is quicker without strcspn(). Every byte that matters here is at most '#'. */
    while (*line.end > '#' && line.end - start < SHORT_LINE)
        line.end++;
    if (*line.end == '\n' || *line.end == '\r')
        return line;
    for (;; line.end++) {
        line.end += strcspn(line.end, line.has_open_quote ? "\r\n\"" : "\r\n\"#");
        if (*line.end == '"') {
            line.has_open_quote =
                !line.has_open_quote && (line.end == start || strchr(",;\t \"", line.end[-1]));
        } else if (*line.end == '#') {
            line.data_end = end_before_comment(start, line.end);
            if (line.data_end) {
                line.end += strcspn(line.end, "\r\n");
                return line;
            }
        } else if (*line.end && line.has_open_quote) {
            line.quoted_line_ends += strncmp(line.end, "\r\n", 2) != 0;
        } else {
            return line;
        }
    }
}

static bool stop(line_reader *lines, bool ok)
{
    lines->has_failed = !ok;
    return false;
}

bool lines_next(line_reader *lines)
{
    line_extent line = find_extent(lines->buffer + lines->start);

    /* The byte after a CR must be there too. */
    while (!lines->is_drained && line.end + 1 >= lines->buffer + lines->end) {
        if (!read_more(lines))
            return stop(lines, false);
        line = find_extent(lines->buffer);
    }
    if (lines->start == lines->end)
        return stop(lines, true);
    if (line.has_open_quote)
        return stop(lines, FAIL(AT_LINE "a quote is never closed", lines->in->path, lines->next_number));

    char *start = lines->buffer + lines->start;
    size_t ending = line.end[0] == '\r' && line.end[1] == '\n' ? 2 : line.end[0] != '\0';
    lines->start = (size_t)(line.end - lines->buffer) + ending;
    lines->number = lines->next_number;
    lines->next_number += 1 + line.quoted_line_ends;
    lines->is_comment = line.data_end == start;
    *(line.data_end && !lines->is_comment ? line.data_end : line.end) = '\0';
    lines->text = lines->is_comment ? start + strspn(start, " \t#") : start;
    return true;
}
