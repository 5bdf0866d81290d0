/* The host's loops for one kind of item: a KEY, and with HAS_POSITION the element's position too. host.c
 * includes this once for each, with NAMED() defined. */

typedef struct NAMED(item) {
    KEY key;
#if HAS_POSITION
    KEY position;
#endif
} NAMED(item);
#define ITEM NAMED(item)

static void NAMED(pack)(void *items, const uint64_t *keys, int64_t count, int64_t first)
{
    ITEM *item = items;

    (void)first;
    for (int64_t i = 0; i < count; i++) {
        item[i].key = (KEY)keys[i];
#if HAS_POSITION
        item[i].position = (KEY)(first + i);
#endif
    }
}

static void NAMED(unpack)(const void *items, int64_t count, uint64_t *out)
{
    for (int64_t i = 0; i < count; i++)
#if HAS_POSITION
        out[i] = ((const ITEM *)items)[i].position;
#else
        out[i] = ((const ITEM *)items)[i].key;
#endif
}

INLINED key_range NAMED(find_range)(const ITEM *items, int64_t count)
{
    KEY low = items->key, high = low;

    for (int64_t i = 0; i < count; i++) {
        low = items[i].key < low ? items[i].key : low;
        high = items[i].key > high ? items[i].key : high;
    }
    return (key_range){low, high};
}

WITH_AVX2 static key_range NAMED(find_range_with_avx2)(const ITEM *items, int64_t count)
{
    return NAMED(find_range)(items, count);
}

static key_range NAMED(measure)(const void *items, int64_t count)
{
    return has_avx2() ? NAMED(find_range_with_avx2)(items, count) : NAMED(find_range)(items, count);
}

static void NAMED(count)(const void *items, int64_t count, binning bins, uint32_t *restrict counts)
{
    for (int64_t i = 0; i < count; i++)
        counts[(((const ITEM *)items)[i].key - bins.low) >> bins.shift]++;
}

static void NAMED(deal)(void *to, const void *items, int64_t count, binning bins, const uint16_t *bucket_of,
                        int64_t *restrict next)
{
    for (int64_t i = 0; i < count; i++) {
        ITEM item = ((const ITEM *)items)[i];

        ((ITEM *)to)[next[bucket_of[(item.key - bins.low) >> bins.shift]]++] = item;
    }
}

static void NAMED(insert_each)(ITEM *items, int64_t count)
{
    for (int64_t i = 1; i < count; i++) {
        ITEM item = items[i];
        int64_t at = i;

        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* Sorts by two neighbouring digits, there and back. */
static void NAMED(sort_by_digits)(ITEM *items, ITEM *spare, int64_t count, binning bins, int digit_bits)
{
    uint32_t lower[1 << DIGIT_BITS], upper[1 << DIGIT_BITS], mask = (1u << digit_bits) - 1;
    uint32_t lower_end = 0, upper_end = 0;
    int upper_shift = bins.shift + digit_bits;
    KEY low = (KEY)bins.low;

    memset(lower, 0, sizeof *lower << digit_bits);
    memset(upper, 0, sizeof *upper << digit_bits);
    for (int64_t i = 0; i < count; i++) {
        lower[(items[i].key - low) >> bins.shift & mask]++;
        upper[(items[i].key - low) >> upper_shift]++;
    }
    for (uint32_t digit = 0; digit <= mask; digit++) {
        lower_end += lower[digit];
        upper_end += upper[digit];
        lower[digit] = lower_end - lower[digit];
        upper[digit] = upper_end - upper[digit];
    }
    for (int64_t i = 0; i < count; i++) {
        ITEM item = items[i];

        spare[lower[(item.key - low) >> bins.shift & mask]++] = item;
    }
    for (int64_t i = 0; i < count; i++) {
        ITEM item = spare[i];

        items[upper[(item.key - low) >> upper_shift]++] = item;
    }
}

/* Sorts by the highest bits in which the keys differ. Few neighbours then tie, and they are sorted again. */
static void NAMED(sort)(void *all, void *spare, int64_t count)
{
    ITEM *items = all;

    if (count <= MOST_INSERTED) {
        NAMED(insert_each)(items, count);
        return;
    }
    key_range range = NAMED(measure)(items, count);
    int bits = bit_width(range.high - range.low);
    int digit_bits = (int)smaller(smaller(DIGIT_BITS, bit_width((uint64_t)count) + 1), (bits + 1) / 2);
    binning bins = {range.low, (int)larger(0, bits - 2 * digit_bits)};

    if (bits > 0)
        NAMED(sort_by_digits)(items, spare, count, bins, digit_bits);
    for (int64_t first = 0, end; bins.shift > 0 && first < count; first = end) {
        uint64_t bin = (items[first].key - bins.low) >> bins.shift;

        for (end = first + 1; end < count && (items[end].key - bins.low) >> bins.shift == bin;)
            end++;
        if (end - first > 1)
            NAMED(sort)(items + first, spare, end - first);
    }
}

static const item_loops NAMED(loops) = {sizeof(ITEM), NAMED(pack), NAMED(unpack), NAMED(measure),
                                        NAMED(count), NAMED(deal), NAMED(sort)};

#undef ITEM
#undef KEY
#undef HAS_POSITION
#undef NAMED
