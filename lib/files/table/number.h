/* A table's numbers, as C, Fortran and spreadsheets write them, in any locale. */
#ifndef GPUCL_FILES_TABLE_NUMBER_H
#define GPUCL_FILES_TABLE_NUMBER_H

#include "files/table/fields.h"

typedef enum number_spelling {
    NOT_A_NUMBER,
    WITH_NO_MARK,
    WITH_POINT,
    WITH_COMMA,
    WITH_DOUBTFUL_COMMA, /* as in 1,234, where it might mark thousands; it is read as a decimal comma */
    SPELLING_COUNT
} number_spelling;

/* `*value` is correctly rounded. */
number_spelling parse_number(field source, double *value);

#endif
