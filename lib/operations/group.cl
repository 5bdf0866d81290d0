/* What the operations' programs share. A group has GROUP work-items. HAS_WARPS allows NVIDIA's
 * instructions. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define ITEM ((int)get_local_id(0))
#define WARP (GROUP < 32 ? GROUP : 32)
#define UNROLLED _Pragma("unroll")

#ifdef KEY
/* As in keys.c. */
KEY flip_if_negative(KEY bits)
{
    return bits ^ (NEGATIVE_FLIP & -(bits >> (8 * sizeof(BITS) - 1)));
}

KEY key_of(KEY bits)
{
    return (bits & MAGNITUDE) > INFINITE ? NAN_KEY : flip_if_negative(bits == ZERO_TWIN ? 0 : bits) ^ FLIP;
}

BITS bits_of(KEY key)
{
    return flip_if_negative(key ^ FLIP);
}
#endif

#ifndef TOTAL
#define TOTAL uint
#endif
#ifdef TAKES_MAXIMUM
#define COMBINE(a, b) max(a, b)
#else
#define COMBINE(a, b) ((a) + (b))
#endif
/* To add 0 would turn -0 into 0. */
#define IDENTITY ((TOTAL)(-0.0f))
#define WORDS ((int)sizeof(TOTAL) / 4)

typedef union total_words {
    TOTAL total;
    uint words[WORDS];
} total_words;

#define SCAN_SPACE (GROUP + GROUP / WARP)

/* The whole group calls this. Afterwards space[i] combines item i's value with the `reach` before it, for
 * that item's reach. An item reaches back to the start of its segment. */
void group_scan(TOTAL value, int reach, local TOTAL *space)
{
#if HAS_WARPS
    UNROLLED for (int distance = 1; distance < WARP; distance *= 2) {
        total_words other = {value};

        UNROLLED for (int i = 0; i < WORDS; i++)
            asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, -1;" : "+r"(other.words[i]) : "r"(distance));
        if (distance <= min(reach, ITEM % WARP))
            value = COMBINE(other.total, value);
    }
    if (ITEM % WARP == WARP - 1)
        space[GROUP + ITEM / WARP] = value;
    barrier(CLK_LOCAL_MEM_FENCE);

    TOTAL before = IDENTITY;
    UNROLLED for (int warp = 0; warp < GROUP / WARP - 1; warp++)
        if (warp >= (ITEM - reach) / WARP && warp < ITEM / WARP)
            before = COMBINE(before, space[GROUP + warp]);
    value = COMBINE(before, value);
#else
    for (int distance = 1; distance < GROUP; distance *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        space[ITEM] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (distance <= reach)
            value = COMBINE(space[ITEM - distance], value);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    space[ITEM] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
}

