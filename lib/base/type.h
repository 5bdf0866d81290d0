/* Between the API's element types and the translator's, which has no complex ones. */
#ifndef GPUCL_BASE_TYPE_H
#define GPUCL_BASE_TYPE_H

#include <gpucl/gpucl.h>

#include "base/element.h"

static inline bool type_is_complex(gpucl_type type)
{
    return type == GPUCL_COMPLEX64 || type == GPUCL_COMPLEX128;
}

/* For a complex type, that of its parts. */
static inline element_type type_element(gpucl_type type)
{
    if (type_is_complex(type))
        return type == GPUCL_COMPLEX64 ? ELEMENT_F32 : ELEMENT_F64;
    return (element_type)type;
}

static inline gpucl_type type_of_parts(gpucl_type type)
{
    return (gpucl_type)type_element(type);
}

/* How many of type_element() make one value. */
static inline int type_parts(gpucl_type type)
{
    return type_is_complex(type) ? 2 : 1;
}

#endif
