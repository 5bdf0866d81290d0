/* Splits a table's line into fields. */
#ifndef GPUCL_FILES_TABLE_FIELDS_H
#define GPUCL_FILES_TABLE_FIELDS_H

#include <stdbool.h>
#include <stddef.h>

/* A separator is a tab, a comma, a semicolon or one of these. */
enum { ONE_COLUMN = '\0', ANY_BLANKS = ' ' };

/* Without its quotes, or the blanks around it. */
typedef struct field {
    const char *text;
    size_t length;
} field;

/* Takes a field from `*rest`, which starts as the line. False if there is none left. */
bool next_field(const char **rest, char separator, field *out);

/* In either case. */
bool is_word(field source, const char *word);

/* Whether the line has only separators and blanks. */
bool is_empty_row(const char *line, char separator);

#endif
