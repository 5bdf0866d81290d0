/* Sorts rows of BITS by their keys. The elements move as they are, so a NaN or a zero keeps its sign. */

#ifdef NETWORK
/* A bitonic network over NETWORK places, which hold as many rows as fit once each is padded to `padded`, a
 * power of two. Equal keys go by their positions, so it is stable and the padding comes last. */
KERNEL sort_short_rows(global TO *to, global const BITS *from, long from_offset, long rows, long length,
                       long padded_bits)
{
    local KEY keys[NETWORK];
    local ushort positions[NETWORK];
    int bits = padded_bits, padded = 1 << bits;
    long first_row = (long)get_group_id(0) * (NETWORK >> bits);

    from += from_offset;
    for (int i = ITEM; i < NETWORK; i += GROUP) {
        long row = first_row + (i >> bits);
        int position = i & (padded - 1);

        keys[i] = row < rows && position < length ? key_of(from[row * length + position]) : ~(KEY)0;
        positions[i] = position;
    }
    for (int size = 2; size <= padded; size *= 2) {
        for (int gap = size / 2; gap > 0; gap /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int i = ITEM; i < NETWORK / 2; i += GROUP) {
                int a = 2 * i - (i & (gap - 1)), b = a ^ (2 * gap == size ? size - 1 : gap);
                KEY first = keys[a], second = keys[b];
                ushort first_at = positions[a], second_at = positions[b];

                if (second < first || (second == first && second_at < first_at)) {
                    keys[a] = second;
                    keys[b] = first;
                    positions[a] = second_at;
                    positions[b] = first_at;
                }
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = ITEM; i < NETWORK; i += GROUP) {
        long row = first_row + (i >> bits);
        int position = i & (padded - 1);

        if (row < rows && position < length)
            to[row * length + position] = GIVES_POSITIONS ? positions[i] : from[row * length + positions[i]];
    }
}
#else
/* One pass of a radix sort, from the lowest digit up. A digit has GROUP values, one for each work-item.
 * `counts` is [row][digit][tile], and is scanned between the two kernels. */

#define TILE (GROUP * ITEMS)
#define WARPS (GROUP / WARP)

/* Unrolling a loop of barriers only lengthens the build. */
#if HAS_WARPS
#define UNROLLED_WITH_WARPS UNROLLED
#else
#define UNROLLED_WITH_WARPS
#endif

uint digit_of(KEY bits, int shift)
{
    return key_of(bits) >> shift & (GROUP - 1);
}

KERNEL count_digits(global uint *counts, global const BITS *from, long from_offset, long length,
                    long tiles_in_row, long shift)
{
    local uint found[GROUP];
    uint tiles = tiles_in_row, row = (uint)get_group_id(0) / tiles, tile = (uint)get_group_id(0) % tiles;
    int size = min((long)TILE, length - (long)tile * TILE);
    KEY elements[ITEMS];

    from += from_offset + row * length + (long)tile * TILE;
    UNROLLED for (int i = 0; i < ITEMS; i++)
        elements[i] = i * GROUP + ITEM < size ? from[i * GROUP + ITEM] : 0;
    found[ITEM] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int i = 0; i < ITEMS; i++)
        if (i * GROUP + ITEM < size)
            atomic_inc(&found[digit_of(elements[i], shift)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    counts[((long)row * GROUP + ITEM) * tiles + tile] = found[ITEM];
}

void meet_warp(void)
{
#if HAS_WARPS
    asm volatile("bar.warp.sync -1;" ::: "memory");
#else
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

/* How many of this warp's elements so far have the digit. The lanes with one digit find each other through
 * its mask, which they leave clear. */
uint rank_in_warp(uint digit, local uint *masks, local ushort *seen)
{
    uint lane = 1u << ITEM % WARP;

    atomic_or(&masks[digit], lane);
    meet_warp();

    uint peers = masks[digit], before = seen[digit], earlier = popcount(peers & (lane - 1));
    meet_warp();
    if (earlier == 0) {
        masks[digit] = 0;
        seen[digit] = before + popcount(peers);
    }
    meet_warp();
    return before + earlier;
}

/* Sorts the tile in local memory first, so that each digit's elements are written side by side. The first
 * pass has no `from_positions`. The last pass of an argsort has no `to`, and its positions are long. */
KERNEL move_by_digit(global BITS *restrict to, global uint *restrict to_positions,
                     global const BITS *restrict from, long from_offset,
                     global const uint *restrict from_positions, global const uint *restrict counts,
                     long length, long tiles_in_row, long shift)
{
    local union {
        uint masks[WARPS][GROUP];
        KEY elements[TILE];
        uint positions[TILE];
    } stage;
    local ushort seen[WARPS][GROUP];
    local uint space[SCAN_SPACE], shifts[GROUP];
    uint tiles = tiles_in_row, row = (uint)get_group_id(0) / tiles, tile = (uint)get_group_id(0) % tiles;
    long row_start = row * length, start = row_start + (long)tile * TILE;
    int size = min((long)TILE, length - (long)tile * TILE), warp = ITEM / WARP;
    int own = warp * WARP * ITEMS + ITEM % WARP;
    uint end = counts[((long)row * GROUP + ITEM) * tiles + tile], ranks[ITEMS], targets[ITEMS];
    KEY elements[ITEMS];

    from += from_offset + start;
    UNROLLED for (int i = 0; i < ITEMS; i++)
        elements[i] = own + i * WARP < size ? from[own + i * WARP] : 0;
    UNROLLED for (int i = 0; i < WARPS; i++)
        stage.masks[i][ITEM] = seen[i][ITEM] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    /* The padding has the last digit, and so stays at the end. */
    UNROLLED_WITH_WARPS for (int i = 0; i < ITEMS; i++) {
        uint digit = own + i * WARP < size ? digit_of(elements[i], shift) : GROUP - 1;

        ranks[i] = rank_in_warp(digit, stage.masks[warp], seen[warp]) << 16 | digit;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint count = 0;
    UNROLLED for (int i = 0; i < WARPS; i++)
        count += seen[i][ITEM];
    group_scan(count, ITEM, space);
    shifts[ITEM] = end - min(space[ITEM], (uint)size);
    count = space[ITEM] - count;
    UNROLLED for (int i = 0; i < WARPS; i++) {
        uint in_warp = seen[i][ITEM];

        seen[i][ITEM] = count;
        count += in_warp;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int i = 0; i < ITEMS; i++) {
        ranks[i] = (ranks[i] >> 16) + seen[warp][ranks[i] & 0xffff];
        stage.elements[ranks[i]] = elements[i];
    }
#if GIVES_POSITIONS
    uint positions[ITEMS];
    UNROLLED for (int i = 0; i < ITEMS; i++)
        positions[i] = from_positions && own + i * WARP < size ? from_positions[start + own + i * WARP]
                                                               : tile * TILE + own + i * WARP;
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int i = 0; i < ITEMS; i++) {
        KEY element = stage.elements[i * GROUP + ITEM];

        targets[i] = shifts[digit_of(element, shift)] + i * GROUP + ITEM;
        if (to && i * GROUP + ITEM < size)
            to[row_start + targets[i]] = element;
    }
#if GIVES_POSITIONS
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int i = 0; i < ITEMS; i++)
        stage.positions[ranks[i]] = positions[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int i = 0; i < ITEMS; i++) {
        uint position = stage.positions[i * GROUP + ITEM];

        if (to && i * GROUP + ITEM < size)
            to_positions[row_start + targets[i]] = position;
        else if (i * GROUP + ITEM < size)
            ((global long *)to_positions)[row_start + targets[i]] = position;
    }
#endif
}
#endif
