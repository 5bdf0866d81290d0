/* Shapes and strides list the outermost axis first, and strides count elements. */
#ifndef GPUCL_BASE_STRIDES_H
#define GPUCL_BASE_STRIDES_H

#include <stdbool.h>
#include <stdint.h>

/* The stride of an axis of length 1 makes no difference. */
static inline bool is_row_major(int rank, const int64_t *shape, const int64_t *strides)
{
    int64_t stride = 1;

    for (int axis = rank; axis-- > 0; stride *= shape[axis])
        if (shape[axis] > 1 && strides[axis] != stride)
            return false;
    return true;
}

#endif
