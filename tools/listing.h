/* Arrays on standard output. `elements` are the array's own, mapped and row-major. */
#ifndef GPUCL_TOOLS_LISTING_H
#define GPUCL_TOOLS_LISTING_H

#include <gpucl/gpucl.h>

/* Prints nested JSON arrays on one line. */
void print_as_json(const gpucl_array *array, const void *elements);

/* Prints the type, the shape and a line for each row, leaving out the middle of a large array. */
void print_for_reading(const char *key, const gpucl_array *array, const void *elements);

void print_json_string(const char *text);

#endif
