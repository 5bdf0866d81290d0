/* Shows numbers as colours, from dark violet at the least through blue and green to yellow at the greatest.
 */
#ifndef GPUCL_FILES_PNG_COLOUR_MAP_H
#define GPUCL_FILES_PNG_COLOUR_MAP_H

#include "files/arrays.h"

typedef struct value_range {
    double least, greatest;
} value_range;

/* Of the finite elements; both are 0 if there is none. */
value_range find_range(const host_array *array);

/* Gives row `y` of a 2-D array as 8-bit RGBA. NaN is transparent. */
void colour_row(const host_array *array, value_range range, int64_t y, uint8_t *pixels);

#endif
