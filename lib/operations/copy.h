/* Moves elements between arrays of any strides, bit for bit. */
#ifndef GPUCL_OPERATIONS_COPY_H
#define GPUCL_OPERATIONS_COPY_H

#include "operations/operation.h"

enum { LARGEST_ELEMENT = 16 }; /* bytes */

/* The arrays have one type and shape, and do not overlap. */
gpucl_status operation_copy(operation *op, const gpucl_array *to, const gpucl_array *from);

/* Gives every element of `to` the bytes of `element`. */
gpucl_status operation_repeat(operation *op, const gpucl_array *to, const void *element);

/* `array` itself if it is in row-major order, else a copy that is. */
gpucl_status operation_dense(operation *op, const gpucl_array *array, const gpucl_array **out);

#endif
