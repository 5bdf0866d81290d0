/* Identifiers that are safe in OpenCL C whatever the user wrote, and distinct. */
#ifndef GPUCL_TRANSLATE_EMIT_NAMES_H
#define GPUCL_TRANSLATE_EMIT_NAMES_H

#include "base/arena.h"

typedef struct name_table name_table;

name_table *name_table_create(arena *arena);

/* As much of `wanted_name` as is safe, and a number. The number keeps it from every keyword and built-in. */
const char *name_table_add(name_table *table, const char *wanted_name);

#endif
