/* Scans from FROM to TO, in totals of type TOTAL. `to` may be `from`.
 *
 * * Where `totals` is given, the axis is in chunks. A launch with no `to` writes each chunk's total there.
 * One with a `to` finds those totals scanned. */

TOTAL load(global const FROM *from, long at)
{
#if defined(KEY)
    return key_of(from[at]);
#elif IS_HALF
    return vload_half(at, (global const half *)from);
#elif IS_BOOL
    return from[at] != 0;
#else
    return from[at];
#endif
}

void store(global TO *to, long at, TOTAL total)
{
#if defined(KEY)
    to[at] = bits_of(total);
#elif IS_HALF
    vstore_half_rte(total, at, (global half *)to);
#else
    to[at] = total;
#endif
}

#if LOOKS_BACK
/* The chunks' totals are the leaves of a tree, and a chunk needs up to FAN - 1 nodes from each level.
 * Whichever chunk is last under a node publishes it. So there is no long chain of waits, and the order of the
 * additions is fixed. Each word of a node is stored with the launch's stamp, so that no fence and no clearing
 * are needed. */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

#define FAN_BITS 5
#define FAN (1 << FAN_BITS)

typedef struct tree {
    global ulong *nodes;
    uint leaf_count, stamp;
} tree;

volatile global ulong *node_at(tree tree, int level, uint index)
{
    for (int below = 0; below < level; below++)
        index += tree.leaf_count >> FAN_BITS * below;
    return tree.nodes + (long)index * WORDS;
}

void publish(tree tree, int level, uint index, TOTAL total)
{
    volatile global ulong *node = node_at(tree, level, index);
    total_words both = {total};

    UNROLLED for (int i = 0; i < WORDS; i++) {
#if HAS_WARPS
        node[i] = upsample(tree.stamp, both.words[i]);
#else
        atom_xchg(&node[i], upsample(tree.stamp, both.words[i]));
#endif
    }
}

TOTAL await(tree tree, int level, uint index)
{
    volatile global ulong *node = node_at(tree, level, index);
    total_words both;
    bool is_ready;

    do {
        is_ready = true;
        UNROLLED for (int i = 0; i < WORDS; i++) {
#if HAS_WARPS
            ulong word = node[i];
#else
            ulong word = atom_add(&node[i], 0);
#endif
            is_ready &= word >> 32 == tree.stamp;
            both.words[i] = word;
        }
    } while (!is_ready);
    return both.total;
}

/* The total of the chunks before this one under its node of that height. */
TOTAL look_back(tree tree, uint chunk, int height, local TOTAL *space)
{
    int level = ITEM / FAN;
    uint own = level < height ? chunk >> FAN_BITS * level : 0;
    TOTAL value = IDENTITY;

    if (ITEM % FAN < own % FAN)
        value = await(tree, level, own - own % FAN + ITEM % FAN);
    group_scan(value, ITEM, space);
    return space[GROUP - 1];
}

TOTAL share_total(tree tree, uint chunk, TOTAL total, local TOTAL *space)
{
    if (ITEM == 0)
        publish(tree, 0, chunk, total);
    for (int height = 1; (chunk + 1) % (1u << FAN_BITS * height) == 0; height++) {
        TOTAL before = look_back(tree, chunk, height, space);

        if (ITEM == 0)
            publish(tree, height, chunk >> FAN_BITS * height, COMBINE(before, total));
    }
    return look_back(tree, chunk, 31 / FAN_BITS, space);
}
#endif

#define TILE (GROUP * ITEMS)

/* Along the last axis. A group takes one chunk of a row, or as many whole rows as fit. Each work-item scans
 * ITEMS neighbours; that is odd, so that they lie in different banks. */
KERNEL scan_rows(global TO *to, global const FROM *from, long from_offset, long count, long length,
                 long chunks_in_row, long stamp, global TOTALS *totals)
{
    local TOTAL tile[TILE], space[SCAN_SPACE];
    uint group = get_group_id(0), chunk_count = chunks_in_row;

#if LOOKS_BACK
    /* Groups take their chunks as they start, so each waits only for those that are running. The last leaves
     * the counter ready for the next launch. */
    local uint turn;
    if (ITEM == 0 && (turn = atomic_inc((global uint *)totals)) == get_num_groups(0) - 1)
        atomic_xchg((global uint *)totals, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    group = turn;
#endif
    uint row = group / chunk_count, chunk = group % chunk_count;
    int period = HAS_SHORT_ROWS ? length : TILE, span = TILE / period * period;
    long first = HAS_SHORT_ROWS ? (long)group * span : row * length + (long)chunk * TILE;
    int size = min((long)span, (HAS_SHORT_ROWS ? count : (row + 1) * length) - first);
    TOTAL values[ITEMS];

    from += from_offset + first;
    UNROLLED for (int i = 0; i < ITEMS; i++)
        values[i] = i * GROUP + ITEM < size ? load(from, i * GROUP + ITEM) : IDENTITY;
    UNROLLED for (int i = 0; i < ITEMS; i++)
        tile[i * GROUP + ITEM] = values[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    int own = ITEM * ITEMS, start = own / period * period, next_row = start + period;
    int carried = start == own ? 0 : next_row - own;
    TOTAL total = IDENTITY;

    UNROLLED for (int i = 0; i < ITEMS; i++) {
        if (HAS_SHORT_ROWS && own + i == start + period) {
            start += period;
            total = IDENTITY;
        }
        values[i] = total = COMBINE(total, tile[own + i]);
    }
    group_scan(total, ITEM - start / ITEMS, space);

    TOTAL before = carried ? space[ITEM - 1] : IDENTITY, carry = IDENTITY;
    total = space[GROUP - 1];
    UNROLLED for (int i = 0; i < ITEMS; i++)
        tile[own + i] = !HAS_SHORT_ROWS || i < carried ? COMBINE(before, values[i]) : values[i];
#if LOOKS_BACK
    tree of_row = {totals + 1 + 2l * WORDS * chunk_count * row, chunk_count, stamp};
    carry = share_total(of_row, chunk, total, space);
#else
    if (!to && ITEM == 0)
        totals[group] = total;
    if (to && chunk > 0)
        carry = totals[group - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    UNROLLED for (int i = 0; i < ITEMS; i++)
        if (to && i * GROUP + ITEM < size)
            store(to + first, i * GROUP + ITEM, COMBINE(carry, tile[i * GROUP + ITEM]));
}

#if !LOOKS_BACK
#define BATCH 8   /* loads that are in flight together */
#define BLOCK 256 /* elements that are added up before they meet the total */

/* Along any other axis. A work-item walks down one chunk of one column. */
KERNEL scan_columns(global TO *to, global const FROM *from, long from_offset, long count, long length,
                    long inner, long chunk_length, long chunk_count, global TOTAL *totals)
{
    long index = get_global_id(0), chunk = index / inner % chunk_count;
    long at = (index / inner / chunk_count * length + chunk * chunk_length) * inner + index % inner;

    if (index >= count)
        return;
    int size = min(chunk_length, length - chunk * chunk_length);
    TOTAL base = to && chunk > 0 ? totals[index - inner] : IDENTITY, run = IDENTITY;

    for (int done = 0; done < size; done += BATCH, at += BATCH * inner) {
        TOTAL values[BATCH];

        if (done % BLOCK == 0) {
            base = COMBINE(base, run);
            run = IDENTITY;
        }
        UNROLLED for (int i = 0; i < BATCH; i++)
            values[i] = done + i < size ? load(from, from_offset + at + i * inner) : IDENTITY;
        UNROLLED for (int i = 0; i < BATCH; i++) {
            run = COMBINE(run, values[i]);
            if (to && done + i < size)
                store(to, at + i * inner, COMBINE(base, run));
        }
    }
    if (!to)
        totals[index] = COMBINE(base, run);
}
#endif
