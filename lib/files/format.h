/* What each format provides, and the table that finds one from a file's name. */
#ifndef GPUCL_FILES_FORMAT_H
#define GPUCL_FILES_FORMAT_H

#include <stdio.h>

#include <gpucl/files.h>

#include "files/arrays.h"

/* The best that the deflate of PNG and zip can do is 1,032 to 1. */
enum { MOST_DEFLATE_RATIO = 1040 };

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NOT_TEXT_MESSAGE "%s has NUL bytes, as UTF-16 and binary files do: save it as UTF-8 text"

typedef struct input {
    FILE *stream;
    const char *path;
    const char *part; /* what followed the colon; or NULL */
    int64_t size;     /* in bytes; -1 for a pipe */
} input;

typedef struct output {
    FILE *stream;
    const char *path;
    const char *temporary; /* the name under which a format that `needs_name` finds the stream's file */
} output;

typedef struct keyed_arrays {
    gpucl_array *const *arrays;
    const char *const *keys;
    size_t count;
} keyed_arrays;

/* A writer may leave a failure in the stream's error flag. */
typedef struct format {
    gpucl_file_format code;
    bool has_parts, needs_name;
    bool (*read)(const input *in, host_array *out);
    /* Refuses an array that the format cannot hold. NULL if it holds any. */
    bool (*check)(const char *path, const array_form *form);
    /* One of these is NULL: a file holds either one array or several. */
    bool (*write)(const output *out, const host_array *array);
    bool (*write_all)(const output *out, const keyed_arrays *all);
} format;

/* NULL if there is none. `*length` becomes that of the file's own name, without a part. */
const format *format_of(const char *path, size_t *length);

/* For messages. */
extern const char known_extensions[];

#endif
