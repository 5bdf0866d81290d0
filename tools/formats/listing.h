/* Arrays as text. Every number reads back as the same value, and the non-finite are spelt as in JavaScript.
 */
#ifndef GPUCL_TOOLS_FORMATS_LISTING_H
#define GPUCL_TOOLS_FORMATS_LISTING_H

#include "formats/array_form.h"

/* Prints nested JSON arrays on one line. */
void print_as_json(const array_form *form, const void *elements);

/* Prints the type, the shape and a line for each row, leaving out the middle of a large array. */
void print_for_reading(const char *key, const array_form *form, const void *elements);

void print_json_string(const char *text);

#endif
