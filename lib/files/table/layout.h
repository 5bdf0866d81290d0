/* Finds where a table's data lies: below its title and header, and between any empty margins. */
#ifndef GPUCL_FILES_TABLE_LAYOUT_H
#define GPUCL_FILES_TABLE_LAYOUT_H

#include "files/table/fields.h"
#include "files/table/lines.h"

typedef struct table_layout {
    char separator;
    int64_t first_line, row_count;
    size_t width;      /* every row has this many fields, and any more are empty */
    size_t first, end; /* the fields that are wanted */
} table_layout;

/* Reads the whole file. */
bool find_layout(line_reader *lines, table_layout *layout);

static inline bool has_content(const line_reader *lines, char separator)
{
    return !lines->is_comment && !is_empty_row(lines->text, separator);
}

#endif
