/* JSON literals: a number, a boolean, or a rectangular array of those. */
#ifndef GPUCL_TOOLS_FORMATS_LITERAL_H
#define GPUCL_TOOLS_FORMATS_LITERAL_H

#include "formats/array_form.h"

typedef struct literal {
    array_form form; /* float64 */
    double *numbers; /* row-major; the caller frees them */
    bool is_boolean; /* it is just true or false */
} literal;

bool literal_parse(const char *text, literal *out);

#endif
