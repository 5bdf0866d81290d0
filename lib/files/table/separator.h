/* Finds out from a table's first rows what separates its fields. */
#ifndef GPUCL_FILES_TABLE_SEPARATOR_H
#define GPUCL_FILES_TABLE_SEPARATOR_H

#include "files/table/census.h"
#include "files/table/lines.h"

/* `*typical` is the census of a row that has the commonest number of fields. Its `other_columns` are
 * those of all the first rows. */
bool find_separator(line_reader *lines, char *separator, census *typical);

/* Whether some separator splits the line into numbers alone. */
bool could_be_numbers(const char *line);

#endif
