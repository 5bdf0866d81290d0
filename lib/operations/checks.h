/* Checks of arguments that the operations on split arrays share, so that both give the same messages. */
#ifndef GPUCL_OPERATIONS_CHECKS_H
#define GPUCL_OPERATIONS_CHECKS_H

#include "operations/operation.h"

/* The row-major layout that reshape's `shape` asks for. */
gpucl_status resolve_shape(const array_layout *old, const int64_t *shape, size_t rank, array_layout *out);

gpucl_status check_copy(const gpucl_array *to, const gpucl_array *from);
gpucl_status check_mask(const gpucl_array *mask, const gpucl_array *array);

/* Only the operation's name is used. `from_zero` gets the axes, counted from the outermost. */
gpucl_status check_fft_axes(const operation *op, const array_layout *layout, const int *axes, size_t count,
                            int *from_zero);

#endif
