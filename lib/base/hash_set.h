/* A few hashes. It forgets the oldest. */
#ifndef GPUCL_BASE_HASH_SET_H
#define GPUCL_BASE_HASH_SET_H

#include <stdbool.h>

#include "base/hash.h"

enum { REMEMBERED_HASHES = 512 };

typedef struct hash_set {
    uint64_t hashes[REMEMBERED_HASHES];
    size_t count;
} hash_set;

static inline bool hash_set_has(const hash_set *set, uint64_t hash)
{
    for (size_t i = 0; i < set->count && i < REMEMBERED_HASHES; i++)
        if (set->hashes[i] == hash)
            return true;
    return false;
}

/* Returns whether it was new. */
static inline bool hash_set_add(hash_set *set, uint64_t hash)
{
    if (hash_set_has(set, hash))
        return false;
    set->hashes[set->count++ % REMEMBERED_HASHES] = hash;
    return true;
}

#endif
