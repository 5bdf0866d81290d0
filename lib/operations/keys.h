/* An element's key is an unsigned integer that has its order. So comparing needs no code for each type, and
 * no floating-point unit. group.cl has the same for a GPU. */
#ifndef GPUCL_OPERATIONS_KEYS_H
#define GPUCL_OPERATIONS_KEYS_H

#include "base/element.h"

/* In each, NaN is greatest. */
typedef enum key_order {
    ORDER_SORT,      /* -0 equals 0 */
    ORDER_ASCENDING, /* -0 is less, as it is to Math.max() */
    ORDER_DESCENDING
} key_order;

/* The members are masks and values of an element's bits. */
typedef struct key_rule {
    size_t size;
    uint64_t magnitude;           /* all but a float's sign */
    uint64_t infinity;            /* a greater magnitude is NaN */
    uint64_t flip, negative_flip; /* what makes the key; the second is for a negative float too */
    uint64_t nan_key;
    uint64_t zero_twin; /* these bits are taken as 0 */
} key_rule;

key_rule key_rule_for(element_type element, key_order order);

/* Returns whether keys_store() would give back just those elements. */
bool keys_load(const key_rule *rule, const void *elements, int64_t count, uint64_t *keys);
void keys_store(const key_rule *rule, const uint64_t *keys, int64_t count, void *elements);

static inline uint64_t load_bits(const void *elements, int64_t index, size_t size)
{
    switch (size) {
    case 1: return ((const uint8_t *)elements)[index];
    case 2: return ((const uint16_t *)elements)[index];
    case 4: return ((const uint32_t *)elements)[index];
    default: return ((const uint64_t *)elements)[index];
    }
}

static inline void store_bits(void *elements, int64_t index, size_t size, uint64_t bits)
{
    switch (size) {
    case 1: ((uint8_t *)elements)[index] = (uint8_t)bits; break;
    case 2: ((uint16_t *)elements)[index] = (uint16_t)bits; break;
    case 4: ((uint32_t *)elements)[index] = (uint32_t)bits; break;
    default: ((uint64_t *)elements)[index] = bits; break;
    }
}

/* Calls an inline function with a constant for its last argument, so that it is compiled for each size. */
#define WITH_CONSTANT_SIZE(size, function, ...)                                                              \
    ((size) == 1   ? function(__VA_ARGS__, 1)                                                                \
     : (size) == 2 ? function(__VA_ARGS__, 2)                                                                \
     : (size) == 4 ? function(__VA_ARGS__, 4)                                                                \
                   : function(__VA_ARGS__, 8))

#endif
