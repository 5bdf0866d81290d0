// Definitions that generated kernels use. A program gets only the sections that it needs, with each dollar
// sign replaced by a type, a lane count or an address space.

// section fail
// The layout is failure_record's.
void gpucl_fail(volatile __global int *record, long tag, int site, int kind, long value, long x, long y, long z)
{
    if (atomic_cmpxchg(record, 0, 1) != 0)
        return;
    volatile __global long *details = (volatile __global long *)(record + 4);
    record[1] = site;
    record[2] = kind;
    details[0] = tag;
    details[1] = value;
    details[2] = x;
    details[3] = y;
    details[4] = z;
}

// section vector_access
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
// A CPU driver's vloadN goes element by element, and is not always put together again.
#define gpucl_unaligned(space, type, n, p) \
    ((space struct __attribute__((packed, may_alias)) { type##n lanes; } *)(p))->lanes
#define gpucl_load(space, type, n, p) gpucl_unaligned(space, type, n, p)
#define gpucl_store(space, type, n, p, v) gpucl_unaligned(space, type, n, p) = (v)
#define gpucl_stream(space, type, n, p, v) __builtin_nontemporal_store(v, (space type##n *)(p))
#else
#define gpucl_load(space, type, n, p) vload##n(0, p)
#define gpucl_store(space, type, n, p, v) vstore##n(v, 0, p)
#define gpucl_stream gpucl_store
#endif

// section prefetch
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define gpucl_prefetch(p) __builtin_prefetch((const void *)(size_t)(p))
#else
#define gpucl_prefetch(p)
#endif

// section shuffle
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define gpucl_shuffle(type, picks, a, b, ...) ((type)__builtin_shufflevector(a, b, __VA_ARGS__))
#else
#define gpucl_shuffle(type, picks, a, b, ...) shuffle2(a, b, (picks)(__VA_ARGS__))
#endif

// section any
#if __clang_major__ >= 14 && (defined(__x86_64__) || defined(__aarch64__))
#define gpucl_any(mask) (__builtin_reduce_or(mask) != 0)
#else
#define gpucl_any(mask) any(mask)
#endif

// section divide
__attribute__((always_inline)) int$ gpucl_quotient$(int$ a, int$ b)
{
    return convert_int$(convert_double$(a) / convert_double$(b));
}

__attribute__((always_inline)) int$ gpucl_remainder$(int$ a, int$ b)
{
    return a - gpucl_quotient$(a, b) * b;
}

// section atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
// Replaces `old` with `next` at p, and leaves `old` as what was replaced. The first guess is no plain read,
// which would race with the other work-items.
#define gpucl_update(space, type, p, next) \
    type old; \
    for (long seen = 0, expected = 1; seen != expected;) { \
        expected = seen; \
        old = as_##type(expected); \
        seen = atom_cmpxchg((volatile space long *)(p), expected, as_long(next)); \
    }

// section atomic_long
void gpucl_$_add_long(__$ long *p, long v)
{
    atom_add(p, v);
}

void gpucl_$_min_long(__$ long *p, long v)
{
    gpucl_update(__$, long, p, min(old, v))
}

void gpucl_$_max_long(__$ long *p, long v)
{
    gpucl_update(__$, long, p, max(old, v))
}

// section atomic_double
double gpucl_$_add_double(__$ double *p, double v)
{
    gpucl_update(__$, double, p, old + v)
    return old;
}

// The sum is p[0] - p[1]: the second holds what rounding has added to the first.
void gpucl_$_add_pair_double(__$ double *p, double v)
{
    double old = gpucl_$_add_double(p, v), sum = old + v, added = sum - old;
    double excess = ((sum - added) - old) + (added - v);
    if (fabs(excess) > 0)
        gpucl_$_add_double(p + 1, excess);
}

void gpucl_$_min_double(__$ double *p, double v)
{
    gpucl_update(__$, double, p, isnan(v) || v < old || (v == old && signbit(v)) ? v : old)
}

void gpucl_$_max_double(__$ double *p, double v)
{
    gpucl_update(__$, double, p, isnan(v) || v > old || (v == old && !signbit(v)) ? v : old)
}

// section copies
// Whole vectors go round the first-level cache, which would only hold what local memory is about to.
#define gpucl_copy(cache, bytes, to, from) \
    asm volatile("cp.async." cache ".shared.global [%0], [%1], " bytes ";" :: "r"((uint)(size_t)(to)), "l"(from))
#define gpucl_copy4(to, from) gpucl_copy("ca", "4", to, from)
#define gpucl_copy8(to, from) gpucl_copy("ca", "8", to, from)
#define gpucl_copy16(to, from) gpucl_copy("cg", "16", to, from)
#define gpucl_end_copies() asm volatile("cp.async.commit_group;")
#define gpucl_await_copies(latest) asm volatile("cp.async.wait_group " #latest ";" ::: "memory")

// section copies_emulated
#define gpucl_copy(type, to, from) \
    *(__local type *)(to) = *(__global const type *)(size_t)(from)
#define gpucl_copy4(to, from) gpucl_copy(uint, to, from)
#define gpucl_copy8(to, from) gpucl_copy(uint2, to, from)
#define gpucl_copy16(to, from) gpucl_copy(uint4, to, from)
#define gpucl_end_copies()
#define gpucl_await_copies(latest)

// section matrix_sm90
double4 gpucl_matrix_step(double4 a, double2 b, double4 c)
{
    double c0 = c.x, c1 = c.y, c2 = c.z, c3 = c.w;
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
                 : "d"(a.x), "d"(a.y), "d"(a.z), "d"(a.w), "d"(b.x), "d"(b.y));
    return (double4)(c0, c1, c2, c3);
}

// section matrix_sm80
double2 gpucl_matrix_quarter(double a, double b, double2 c)
{
    double c0 = c.x, c1 = c.y;
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(c0), "+d"(c1)
                 : "d"(a), "d"(b));
    return (double2)(c0, c1);
}

double4 gpucl_matrix_step(double4 a, double2 b, double4 c)
{
    return (double4)(gpucl_matrix_quarter(a.z, b.y, gpucl_matrix_quarter(a.x, b.x, c.lo)),
                     gpucl_matrix_quarter(a.w, b.y, gpucl_matrix_quarter(a.y, b.x, c.hi)));
}

// section matrix_tf32
// The unit drops an operand's low 13 bits, so adding half of that first rounds it.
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

// section matrix_emulated
// What a warp's matrix unit does, with the same share of each operand in each work-item. `exchange` has six
// elements for each work-item of the group.
$4 gpucl_matrix_step($4 a, $2 b, $4 c, __local $ *exchange)
{
    int item = get_local_id(0), row = item % 32 / 4, column = item % 4 * 2;
    __local $ *warp = exchange + item / 32 * 32 * 6;

    vstore4(a, 0, exchange + item * 6);
    vstore2(b, 0, exchange + item * 6 + 4);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 8; k++) {
        $2 left = vload2(k / 4, warp + (row * 4 + k % 4) * 6);
        __local $ *right = warp + (column * 4 + k % 4) * 6 + 4 + k / 4;
        c += left.xxyy * ($4)(right[0], right[24], right[0], right[24]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return c;
}
