/* JSON: a number, a boolean, or a rectangular array of those. A lone boolean is bool, and the rest float64.
 * A file may also hold an object of them. */
#ifndef GPUCL_FILES_JSON_JSON_H
#define GPUCL_FILES_JSON_JSON_H

#include "files/format.h"

bool json_read(const input *in, host_array *out);
bool json_read_literal(const char *text, host_array *out);
bool json_write(const output *out, const host_array *array);

#endif
