/* The library's one hash, for tables, cache keys and checksums. It does not resist an adversary.
 * Start from 0, and pass each result on as the next call's `hash`. Any bits of it can index a table. */
#ifndef GPUCL_BASE_HASH_H
#define GPUCL_BASE_HASH_H

#include <stdint.h>
#include <string.h>

/* Each step can be undone, so a change to any one word changes the result. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    const uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15); /* 2^64 over the golden ratio */

    hash = (hash ^ word) + multiplier;
    hash = (hash ^ hash >> 32) * multiplier;
    return hash ^ hash >> 32;
}

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i += sizeof(uint64_t)) {
        uint64_t word = 0;

        memcpy(&word, (const char *)data + i, size - i < sizeof word ? size - i : sizeof word);
        hash = hash_word(hash, word);
    }
    return hash_word(hash, size);
}

static inline uint64_t hash_string(uint64_t hash, const char *string)
{
    return hash_bytes(hash, string, strlen(string));
}

#endif
