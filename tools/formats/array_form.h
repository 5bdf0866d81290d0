/* What the file formats know of an array: the type of its elements, and its shape. */
#ifndef GPUCL_TOOLS_FORMATS_ARRAY_FORM_H
#define GPUCL_TOOLS_FORMATS_ARRAY_FORM_H

#include <gpucl/gpucl.h>

typedef struct array_form {
    gpucl_type type;
    size_t rank;
    int64_t shape[GPUCL_MAX_RANK];
} array_form;

/* The type of a complex number's two parts. Any other type is its own. */
static inline gpucl_type part_type(gpucl_type type)
{
    return type == GPUCL_COMPLEX64 ? GPUCL_FLOAT32 : type == GPUCL_COMPLEX128 ? GPUCL_FLOAT64 : type;
}

array_form form_of(const gpucl_array *array);

/* The number of elements, or -1 if their bytes cannot be counted in 63 bits. */
int64_t form_count(const array_form *form);

#endif
