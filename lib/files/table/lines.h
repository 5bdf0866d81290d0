/* A table's lines, which end in LF, CRLF or CR. A quoted field may hold line ends. */
#ifndef GPUCL_FILES_TABLE_LINES_H
#define GPUCL_FILES_TABLE_LINES_H

#include <inttypes.h>

#include "files/format.h"

#define AT_LINE "%s, line %" PRId64 ": "

/* Starts zeroed but for `in`. The caller frees `buffer`. */
typedef struct line_reader {
    const input *in;
    /* The latest line, without a comment that follows data. Of a line that is all comment, the text. */
    const char *text;
    int64_t number;
    bool is_comment;
    bool has_failed;

    char *buffer;
    size_t capacity, start, end; /* the bytes from `start` to `end` are still to be given */
    int64_t next_number;
    bool is_drained;
} line_reader;

bool lines_rewind(line_reader *lines);

/* False at the end, or with `has_failed` set. */
bool lines_next(line_reader *lines);

#endif
