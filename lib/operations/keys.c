#include "operations/keys.h"

#include "operations/vectors.h"

static uint64_t infinity_bits(element_type element)
{
    return element == ELEMENT_F16 ? 0x7c00 : element == ELEMENT_F32 ? 0x7f800000 : 0x7ff0000000000000;
}

key_rule key_rule_for(element_type element, key_order order)
{
    size_t size = element_size(element);
    uint64_t all = UINT64_MAX >> (64 - 8 * size), sign = all ^ all >> 1;
    bool is_signed =
        element == ELEMENT_I8 || element == ELEMENT_I16 || element == ELEMENT_I32 || element == ELEMENT_I64;
    key_rule rule = {.size = size, .magnitude = all, .infinity = all, .flip = is_signed ? sign : 0};

    if (element_is_float(element)) {
        rule.magnitude = rule.negative_flip = all >> 1;
        rule.infinity = infinity_bits(element);
        rule.flip = sign;
        /* For a sort, that of the usual NaN, so that storing the key gives it back. */
        rule.nan_key = order == ORDER_SORT ? sign | rule.infinity | rule.infinity >> 1 : all;
        rule.zero_twin = order == ORDER_SORT ? sign : 0;
    }
    rule.flip ^= order == ORDER_DESCENDING ? all : 0;
    return rule;
}

/* It undoes itself. */
static inline uint64_t flip_if_negative(const key_rule *rule, uint64_t bits, size_t size)
{
    return bits ^ (rule->negative_flip & -(bits >> (8 * size - 1)));
}

/* The first loop has no comparison, so it is vectorised. It also looks for what needs the second. */
INLINED bool load_sized(key_rule rule, const void *elements, int64_t count, uint64_t *restrict keys,
                        size_t size)
{
    uint64_t special = 0;
    bool is_lossless = true;

    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = load_bits(elements, i, size), from_twin = bits ^ rule.zero_twin;

        keys[i] = flip_if_negative(&rule, bits, size) ^ rule.flip;
        special |= (rule.infinity - (bits & rule.magnitude)) | (~from_twin & (from_twin - 1));
    }
    for (int64_t i = 0; rule.negative_flip && special >> 63 && i < count; i++) {
        uint64_t bits = load_bits(elements, i, size);
        uint64_t key = (bits & rule.magnitude) > rule.infinity ? rule.nan_key
                       : bits == rule.zero_twin                ? rule.flip
                                                               : keys[i];

        is_lossless &= key == keys[i];
        keys[i] = key;
    }
    return is_lossless;
}

WITH_AVX2 static bool load_with_avx2(const key_rule *rule, const void *elements, int64_t count,
                                     uint64_t *keys)
{
    return WITH_CONSTANT_SIZE(rule->size, load_sized, *rule, elements, count, keys);
}

bool keys_load(const key_rule *rule, const void *elements, int64_t count, uint64_t *keys)
{
    if (has_avx2())
        return load_with_avx2(rule, elements, count, keys);
    return WITH_CONSTANT_SIZE(rule->size, load_sized, *rule, elements, count, keys);
}

INLINED void store_sized(key_rule rule, const uint64_t *restrict keys, int64_t count, void *elements,
                         size_t size)
{
    for (int64_t i = 0; i < count; i++)
        store_bits(elements, i, size, flip_if_negative(&rule, keys[i] ^ rule.flip, size));
}

void keys_store(const key_rule *rule, const uint64_t *keys, int64_t count, void *elements)
{
    WITH_CONSTANT_SIZE(rule->size, store_sized, *rule, keys, count, elements);
}
