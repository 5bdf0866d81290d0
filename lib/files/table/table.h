/* Text tables, as float64 [row][column]. One column has one axis. */
#ifndef GPUCL_FILES_TABLE_TABLE_H
#define GPUCL_FILES_TABLE_TABLE_H

#include "files/format.h"

bool table_read(const input *in, host_array *out);
bool table_check(const char *path, const array_form *form);
bool table_write(const output *out, const host_array *array);

#endif
