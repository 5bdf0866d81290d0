/* What generated kernels use, apart from Math. These are templates: see templates.h. */

//: fail
/* Claims the run's failure_record for the first lane that has failed, and gives that lane, or -1 if another
 * failure has it. Lanes run along `axis`, if that is 0, 1 or 2. */
NOINLINE int gpucl_fail(volatile __global int *record, int launch, int site, int kinds,
                        long x, long y, long z, int_N failed, int axis)
{
    union { int_N all; int lanes[16]; } flags = {failed};
    volatile __global long *cell = (volatile __global long *)(record + 4);
    int lane = 0;
    if (atomic_cmpxchg(record, 0, 1 + launch) != 0)
        return -1;
    while (!flags.lanes[lane])
        lane++;
    record[1] = site;
    record[2] = kinds;
    cell[0] = x + (axis == 0) * lane;
    cell[1] = y + (axis == 1) * lane;
    cell[2] = z + (axis == 2) * lane;
    return lane;
}

//: report
NOINLINE void gpucl_report(volatile __global int *record, int index, TYPE values, int lane)
{
    union { long_N all; long lanes[16]; } bits = {convert_long_N(as_INT(values))};
    if (lane >= 0)
        ((volatile __global long *)(record + 4))[3 + index] = bits.lanes[lane];
}

//: from_half
INLINE float_N gpucl_from_half(ushort_N bits)
{
    return vload_half_N(0, (const half *)&bits);
}

//: to_half
INLINE ushort_N gpucl_to_half(TYPE value)
{
    ushort_N bits;
    vstore_half_N_rte(value, 0, (half *)&bits);
    return bits;
}

//: unaligned
/* A CPU driver's vloadN and vstoreN go element by element, and its compiler may not merge them again. */
#define gpucl_unaligned(space, type, n, p) \
    ((space struct __attribute__((packed, may_alias)) { type##n lanes; } *)(p))->lanes

//: load
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define gpucl_load(space, type, n, p) gpucl_unaligned(space, type, n, p)
#else
#define gpucl_load(space, type, n, p) vload##n(0, p)
#endif

//: store
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define gpucl_store(space, type, n, p, v) gpucl_unaligned(space, type, n, p) = (v)
#else
#define gpucl_store(space, type, n, p, v) vstore##n(v, 0, p)
#endif

//: stream
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define gpucl_stream(space, type, n, p, v) __builtin_nontemporal_store(v, (space type##n *)(p))
#else
#define gpucl_stream(space, type, n, p, v) vstore##n(v, 0, p)
#endif

//: prefetch
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define gpucl_prefetch(p) __builtin_prefetch((const void *)(size_t)(p))
#else
#define gpucl_prefetch(p)
#endif

//: shuffle
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define gpucl_shuffle(type, picks, a, b, ...) __builtin_astype(__builtin_shufflevector(a, b, __VA_ARGS__), type)
#else
#define gpucl_shuffle(type, picks, a, b, ...) shuffle2(a, b, (picks)(__VA_ARGS__))
#endif

//: spread_bytes
/* Eight of the bytes of two vectors, as integers. */
#if defined(__clang__) && defined(__x86_64__)
typedef uchar gpucl_bytes __attribute__((ext_vector_type(32)));
#define gpucl_spread_bytes(a, b, p, q, r, s, t, u, v, w) __builtin_astype(__builtin_shufflevector( \
    __builtin_astype((uint8)(as_uint4(a), as_uint4(b)), gpucl_bytes), (gpucl_bytes)0, \
    p, 32, 32, 32, q, 32, 32, 32, r, 32, 32, 32, s, 32, 32, 32, \
    t, 32, 32, 32, u, 32, 32, 32, v, 32, 32, 32, w, 32, 32, 32), int8)
#else
#define gpucl_spread_bytes(a, b, ...) convert_int8(shuffle2(a, b, (uchar8)(__VA_ARGS__)))
#endif

//: permute
/* Spelt lane by lane, which a CPU's compiler knows for one instruction. */
INLINE TYPE gpucl_permute(TYPE values, int_N picks)
{
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#ifdef __AVX2__
    /* AVX2 permutes words in one step, and pairs of them only in several. */
    if (sizeof values == 32 && vec_step(values) == 4) {
        union { TYPE lanes; float8 words; } both = {values};
        union { int_N lanes; int4 four; } pairs = {picks};
        both.words = __builtin_ia32_permvarsf256(both.words, 2 * pairs.four.s00112233 + (int8)(0, 1, 0, 1, 0, 1, 0, 1));
        return both.lanes;
    }
#endif
    TYPE chosen;
    #pragma unroll
    for (int lane = 0; lane < vec_step(values); lane++)
        chosen[lane] = values[picks[lane]];
    return chosen;
#else
    return shuffle(values, convert_UINT(picks));
#endif
}

//: any
#if __clang_major__ >= 14 && (defined(__x86_64__) || defined(__aarch64__))
#define gpucl_any(mask) (__builtin_reduce_or(mask) != 0)
#else
#define gpucl_any(mask) any(mask)
#endif

//: small_to_double
/* Added to the bits of 1.5 * 2^52, a small integer is added to its value. */
INLINE REAL gpucl_small_to_double(long_N value)
{
    return as_REAL(value + 0x4338000000000000L) - 0x1.8p52;
}

//: quotient
INLINE int_N gpucl_quotient(int_N a, int_N b)
{
    return convert_int_N(convert_double_N(a) / convert_double_N(b));
}

//: remainder
INLINE int_N gpucl_remainder(int_N a, int_N b)
{
    return a - gpucl_quotient(a, b) * b;
}

//: swap_if wide
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define gpucl_swap_if atom_cmpxchg

//: swap_if
#define gpucl_swap_if atomic_cmpxchg

//: update
/* Atomically stores `next`, an expression of `old`, at p, and leaves in `old` the value that it replaced.
 * The first attempt guesses 0, because a plain read would race with the other work-items. */
#define gpucl_update(p, next) \
    TYPE old; \
    for (INT seen = 0, expected = 1; seen != expected;) { \
        expected = seen; \
        old = as_TYPE(expected); \
        seen = gpucl_swap_if((volatile SPACE INT *)(p), expected, as_INT(next)); \
    }

//: update_element
/* The same for an integer of at most four bytes, through the word that holds it. */
#define gpucl_update_element(type, p, v, next) { \
    __global uchar *at = (__global uchar *)(p); \
    const int place = (size_t)at % 4; \
    const type term = (v); \
    union { int word; type parts[4 / sizeof(type)]; } seen = {0}, wanted; \
    for (int expected = 1; seen.word != expected;) { \
        expected = wanted.word = seen.word; \
        const type old = seen.parts[place / sizeof(type)]; \
        wanted.parts[place / sizeof(type)] = (next); \
        seen.word = atomic_cmpxchg((volatile __global int *)(at - place), expected, wanted.word); \
    } \
}

//: atomic_add i64 halves
/* Whoever overflows the low half carries to the high one, so the sum is right once all have added. */
void gpucl_atomic_add(SPACE long *p, long v)
{
    const uint low = (uint)v, old = atomic_add((SPACE uint *)p, low);

    atomic_add((SPACE uint *)p + 1, (uint)(as_ulong(v) >> 32) + (old + low < old));
}

//: atomic_add i64
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
void gpucl_atomic_add(SPACE long *p, long v)
{
    atom_add(p, v);
}

//: atomic_add ptx global wide
double gpucl_atomic_add(SPACE double *p, double v)
{
    double old;
    asm volatile("atom.global.add.f64 %0, [%1], %2;" : "=d"(old) : "l"((ulong)(size_t)p), "d"(v) : "memory");
    return old;
}

//: atomic_add ptx global
/* Like CUDA's atomicAdd, this takes subnormal numbers as 0, so a term that small goes the slow way. */
void gpucl_atomic_add(SPACE float *p, float v)
{
    if (fabs(v) < 0x1p-102f && v != 0) {
        gpucl_update(p, old + v)
    } else if (v != 0) {
        asm volatile("red.global.add.f32 [%0], %1;" :: "l"((ulong)(size_t)p), "f"(v) : "memory");
    }
}

//: atomic_add ptx wide
double gpucl_atomic_add(SPACE double *p, double v)
{
    double old;
    asm volatile("atom.shared.add.f64 %0, [%1], %2;" : "=d"(old) : "r"((uint)(size_t)p), "d"(v) : "memory");
    return old;
}

//: atomic_add
TYPE gpucl_atomic_add(SPACE TYPE *p, TYPE v)
{
    gpucl_update(p, old + v)
    return old;
}

//: atomic_add_pair
/* The sum is p[0] - p[1]: the second holds what rounding has added to the first. */
void gpucl_atomic_add_pair(SPACE double *p, double v)
{
    double old = gpucl_atomic_add(p, v), sum = old + v, added = sum - old;
    double excess = ((sum - added) - old) + (added - v);
    if (fabs(excess) > 0)
        gpucl_atomic_add(p + 1, excess);
}

//: atomic_min i64
void gpucl_atomic_min(SPACE long *p, long v)
{
    gpucl_update(p, min(old, v))
}

//: atomic_min
void gpucl_atomic_min(SPACE TYPE *p, TYPE v)
{
    gpucl_update(p, isnan(v) || v < old || (v == old && signbit(v)) ? v : old)
}

//: atomic_max i64
void gpucl_atomic_max(SPACE long *p, long v)
{
    gpucl_update(p, max(old, v))
}

//: atomic_max
void gpucl_atomic_max(SPACE TYPE *p, TYPE v)
{
    gpucl_update(p, isnan(v) || v > old || (v == old && !signbit(v)) ? v : old)
}

//: arrive
/* Counts this group in, after its stores. The last to come can read the others', and clears the count. */
bool gpucl_arrive(volatile __global int *arrivals, int groups)
{
    asm volatile("membar.gl;" ::: "memory");
    bool is_last = atomic_inc(arrivals) == groups - 1;
    if (is_last) {
        *arrivals = 0;
        asm volatile("membar.gl;" ::: "memory");
    }
    return is_last;
}

//: exchange_word
/* The word of the work-item in this warp whose number differs in the bits of `mask`. */
int gpucl_exchange_word(int word, int mask)
{
    asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(mask));
    return word;
}

//: exchange
TYPE gpucl_exchange(TYPE value, int mask)
{
    union { TYPE value; int words[2]; } both = {value};
    for (int i = 0; i < sizeof value / 4; i++)
        both.words[i] = gpucl_exchange_word(both.words[i], mask);
    return both.value;
}

//: shift_word
/* The word of the work-item so many further on in this warp, or its own if there is none. */
int gpucl_shift_word(int word, int distance)
{
    if (distance < 0)
        asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, -1;" : "+r"(word) : "r"(-distance));
    else
        asm volatile("shfl.sync.down.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(distance));
    return word;
}

//: shift
TYPE gpucl_shift(TYPE value, int distance)
{
    union { TYPE value; int words[2]; } both = {value};
    for (int i = 0; i < sizeof value / 4; i++)
        both.words[i] = gpucl_shift_word(both.words[i], distance);
    return both.value;
}

//: copy emulated
#define gpucl_copy(cache, bytes, to, from) *(__local UINT *)(to) = *(__global const UINT *)(size_t)(from)

//: copy
#define gpucl_copy(cache, bytes, to, from) \
    asm volatile("cp.async." cache ".shared.global [%0], [%1], " bytes ";" :: "r"((uint)(size_t)(to)), "l"(from))

//: end_copies emulated
#define gpucl_end_copies()

//: end_copies
#define gpucl_end_copies() asm volatile("cp.async.commit_group;")

//: await_copies emulated
#define gpucl_await_copies(latest)

//: await_copies
#define gpucl_await_copies(latest) asm volatile("cp.async.wait_group " #latest ";" ::: "memory")

//: matrix_step emulated
/* What a warp's matrix unit does, with the same share of each operand in each work-item. `exchange` has six
 * elements for each work-item of the group. */
REAL4 gpucl_matrix_step(REAL4 a, REAL2 b, REAL4 c, __local REAL *exchange)
{
    int item = get_local_id(0), row = item % 32 / 4, column = item % 4 * 2;
    __local REAL *warp = exchange + item / 32 * 32 * 6;

    vstore4(a, 0, exchange + item * 6);
    vstore2(b, 0, exchange + item * 6 + 4);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 8; k++) {
        REAL2 left = vload2(k / 4, warp + (row * 4 + k % 4) * 6);
        __local REAL *right = warp + (column * 4 + k % 4) * 6 + 4 + k / 4;
        c += left.xxyy * (REAL4)(right[0], right[24], right[0], right[24]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return c;
}

//: matrix_step f32
/* The unit drops an operand's low 13 bits, so adding half of that first rounds it. */
float4 gpucl_matrix_step(float4 a, float2 b, float4 c)
{
    uint4 left = as_uint4(a) + 0x1000;
    uint2 right = as_uint2(b) + 0x1000;
    float c0 = c.x, c1 = c.y, c2 = c.z, c3 = c.w;
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)
                 : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
    return (float4)(c0, c1, c2, c3);
}

//: matrix_quarter
double2 gpucl_matrix_quarter(double a, double b, double2 c)
{
    double c0 = c.x, c1 = c.y;
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(c0), "+d"(c1)
                 : "d"(a), "d"(b));
    return (double2)(c0, c1);
}

//: matrix_step sm80
double4 gpucl_matrix_step(double4 a, double2 b, double4 c)
{
    return (double4)(gpucl_matrix_quarter(a.z, b.y, gpucl_matrix_quarter(a.x, b.x, c.lo)),
                     gpucl_matrix_quarter(a.w, b.y, gpucl_matrix_quarter(a.y, b.x, c.hi)));
}

//: matrix_step
double4 gpucl_matrix_step(double4 a, double2 b, double4 c)
{
    double c0 = c.x, c1 = c.y, c2 = c.z, c3 = c.w;
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
                 : "d"(a.x), "d"(a.y), "d"(a.z), "d"(a.w), "d"(b.x), "d"(b.y));
    return (double4)(c0, c1, c2, c3);
}
