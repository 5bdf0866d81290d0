/* Moves elements between arrays of any strides, bit for bit. */
#ifndef GPUCL_OPERATIONS_COPY_H
#define GPUCL_OPERATIONS_COPY_H

#include "operations/operation.h"

enum { LARGEST_ELEMENT = 16 }; /* bytes */

/* The arrays have one type and shape, and do not overlap. */
gpucl_status operation_copy(operation *op, const gpucl_array *to, const gpucl_array *from);

enum { MOST_BOXES = 26 }; /* a block has so many neighbours */

/* The same for up to so many pairs, in few launches. It is not for the host. All have one type; those of `to`
 * have one storage, and those of `from` another. */
gpucl_status operation_copy_boxes(operation *op, const gpucl_array *to, const gpucl_array *from,
                                  size_t count);

/* Copies between an array that is not empty and the host's memory, where it is in row-major order. It waits
 * for the queue, but does not queue held runs. */
gpucl_status operation_copy_host(operation *op, const gpucl_array *array, void *dense, bool is_written);

/* Gives every element of `to` the bytes of `element`. */
gpucl_status operation_repeat(operation *op, const gpucl_array *to, const void *element);

/* `array` itself if it is in row-major order, else a copy that is. */
gpucl_status operation_dense(operation *op, const gpucl_array *array, const gpucl_array **out);

#endif
