/* Stable sorts by the elements' keys, along the last axis. */
#ifndef GPUCL_OPERATIONS_SORT_SORT_H
#define GPUCL_OPERATIONS_SORT_SORT_H

#include "operations/keys.h"
#include "operations/operation.h"

/* Both arrays are row-major, and are seen as [rows][length]. Neither is empty. */
typedef struct sort {
    bool gives_positions;
    const gpucl_array *to, *from;
    int64_t rows, length;
} sort;

gpucl_status sort_on_host(operation *op, const sort *job);
gpucl_status sort_on_device(operation *op, const sort *job);

/* How many bits it takes to write the number. */
static inline int bit_width(uint64_t number)
{
    return number ? 64 - __builtin_clzll(number) : 0;
}

#endif
