/* Copies of UNIT over RANK axes. With REPEATS, the source is an argument and not a buffer. */

typedef struct walk {
    long count, to_offset, from_offset;
    struct {
        long length, to, from;
    } axes[RANK];
} walk;

typedef struct boxes {
    walk each[BOXES];
} boxes;

/* It is passed as words, because llvmpipe crashes on an argument that is one vector. */
typedef struct pattern {
    uint words[4];
} pattern;

UNIT unit_of(pattern element, long index)
{
    union {
        uint4 words;
        UNIT units[16 / sizeof(UNIT)];
    } both = {(uint4)(element.words[0], element.words[1], element.words[2], element.words[3])};

    return both.units[index];
}

/* Where item `index` of the first `rank` axes is. INDEX is 32 bits where it can be, since division is
 * slow. */
void locate(const walk *w, int rank, INDEX index, long *to, long *from)
{
    *to = w->to_offset;
    *from = w->from_offset;
#pragma unroll
    for (int axis = rank - 1; axis >= 0; axis--) {
        INDEX outer = axis ? index / (INDEX)w->axes[axis].length : 0;
        long position = index - outer * (INDEX)w->axes[axis].length;

        *to += position * w->axes[axis].to;
        *from += position * w->axes[axis].from;
        index = outer;
    }
}

/* Each box has whole groups. The loop is unrolled, since a GPU would copy an argument to index it. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
copy(global UNIT *restrict to, global const UNIT *restrict from, boxes all, pattern element)
{
    long first = (long)get_group_id(0) * ITEMS * GROUP;

#pragma unroll
    for (int box = 0; box < BOXES; box++) {
        const walk w = all.each[box];

        if (first >= 0 && first < w.count) {
#pragma unroll
            for (int i = 0; i < ITEMS; i++) {
                long index = first + i * GROUP + get_local_id(0), to_at, from_at;

                if (index < w.count) {
                    locate(&w, RANK, index, &to_at, &from_at);
                    to[to_at] = REPEATS ? unit_of(element, from_at) : from[from_at];
                }
            }
        }
        first -= (ulong)(w.count + ITEMS * GROUP - 1) / (ITEMS * GROUP) * (ITEMS * GROUP);
    }
}

#if RANK >= 2
/* The source is read along the last axis but one, and the tile is written along the last. */
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
copy_tiles(global UNIT *restrict to, global const UNIT *restrict from, walk w)
{
    local UNIT tile[TILE][TILE + 1];
    long height = w.axes[RANK - 2].length, width = w.axes[RANK - 1].length, to_at, from_at;
    uint across = (width + TILE - 1) / TILE, down = (height + TILE - 1) / TILE, group = get_group_id(0);
    long left = (long)(group % across) * TILE, top = (long)(group / across % down) * TILE;

    locate(&w, RANK - 2, group / across / down, &to_at, &from_at);
    for (int i = get_local_id(0); i < TILE * TILE; i += GROUP) {
        long x = left + i / TILE, y = top + i % TILE;

        if (x < width && y < height)
            tile[i % TILE][i / TILE] = from[from_at + y * w.axes[RANK - 2].from + x * w.axes[RANK - 1].from];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < TILE * TILE; i += GROUP) {
        long x = left + i % TILE, y = top + i / TILE;

        if (x < width && y < height)
            to[to_at + y * w.axes[RANK - 2].to + x * w.axes[RANK - 1].to] = tile[i / TILE][i % TILE];
    }
}
#endif
