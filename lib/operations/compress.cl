/* A mask's element is PARTS of MASK, and a row is `width` of UNIT. `ends` has a total for each tile of the
 * mask. */

#define TILE (GROUP * ITEMS)

/* Marks the tile's kept rows, and scans how many each work-item has among its ITEMS neighbours. */
void mark_tile(global const MASK *mask, long length, long first, local uchar *is_kept, local uint *space)
{
    int size = min((long)TILE, length - first);
    MASK bits[ITEMS];
    uint count = 0;

    mask += first * PARTS;
    UNROLLED for (int i = 0; i < ITEMS; i++) {
        int at = i * GROUP + ITEM;

        bits[i] = at < size ? mask[at * PARTS] | mask[at * PARTS + PARTS - 1] : 0;
    }
    UNROLLED for (int i = 0; i < ITEMS; i++)
        is_kept[i * GROUP + ITEM] = (bits[i] & MAGNITUDE) != 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int i = 0; i < ITEMS; i++)
        count += is_kept[ITEM * ITEMS + i];
    group_scan(count, ITEM, space);
}

KERNEL count_kept(global ulong *ends, global const MASK *mask, long mask_offset, long length)
{
    local uchar is_kept[TILE];
    local uint space[SCAN_SPACE];

    mark_tile(mask + mask_offset, length, (long)get_group_id(0) * TILE, is_kept, space);
    if (ITEM == 0)
        ends[get_group_id(0)] = space[GROUP - 1];
}

/* `ends` has been scanned. Several groups may share the copying of a tile, since its rows may be long. */
KERNEL move_kept(global UNIT *restrict to, global const UNIT *restrict from, long from_offset, long width,
                 global const ulong *ends, global const MASK *mask, long mask_offset, long length,
                 long sharers)
{
    local uchar is_kept[TILE];
    local ushort kept[TILE];
    local uint space[SCAN_SPACE];
    uint tile = (uint)get_group_id(0) / (uint)sharers, share = (uint)get_group_id(0) % (uint)sharers;
    long first = (long)tile * TILE, end = ends[tile];

    mark_tile(mask + mask_offset, length, first, is_kept, space);

    uint next = ITEM ? space[ITEM - 1] : 0, count = space[GROUP - 1];
    UNROLLED for (int i = 0; i < ITEMS; i++)
        if (is_kept[ITEM * ITEMS + i])
            kept[next++] = ITEM * ITEMS + i;
    barrier(CLK_LOCAL_MEM_FENCE);

    to += (end - count) * width;
    from += from_offset + first * width;
#if HAS_WIDE_ROWS
    long at = (long)share * GROUP + ITEM, step = sharers * GROUP;
    long row_step = step / width, column_step = step % width;
    for (long row = at / width, column = at % width; row < count; at += step) {
        to[at] = from[kept[row] * width + column];
        column += column_step;
        row += row_step + (column >= width);
        column -= column >= width ? width : 0;
    }
#else
    UNIT units[ITEMS];
    UNROLLED for (int i = 0; i < ITEMS; i++)
        if (i * GROUP + ITEM < count)
            units[i] = from[kept[i * GROUP + ITEM]];
    UNROLLED for (int i = 0; i < ITEMS; i++)
        if (i * GROUP + ITEM < count)
            to[i * GROUP + ITEM] = units[i];
#endif
}
