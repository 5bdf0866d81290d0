/* What a line would hold if it were split at a given separator. */
#ifndef GPUCL_FILES_TABLE_CENSUS_H
#define GPUCL_FILES_TABLE_CENSUS_H

#include <stddef.h>
#include <stdint.h>

typedef struct census {
    size_t fields;
    size_t numbers;
    size_t near_numbers; /* such as NA, 1.2.3 or a date: no number, but no title or name either */
    size_t words;        /* the rest of those that are not empty */
    size_t first, end;   /* of the fields that are not empty */
    uint64_t word_columns, other_columns; /* a bit for each field that is not empty, modulo 64 */
} census;

census take_census(const char *line, char separator);

#endif
