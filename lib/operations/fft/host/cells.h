/* Vectors of complex numbers. Part of loops.h, which says what must be defined. */

#if IS_DOUBLE
typedef double real;
typedef int64_t lane_index;
#define REAL_ELEMENT ELEMENT_F64
#define LANES (VECTOR_BYTES / 8)
#else
typedef float real;
typedef int32_t lane_index;
#define REAL_ELEMENT ELEMENT_F32
#define LANES (VECTOR_BYTES / 4)
#endif

typedef real vector __attribute__((vector_size(VECTOR_BYTES)));
typedef lane_index lane_indices __attribute__((vector_size(VECTOR_BYTES)));

typedef struct cell {
    vector re, im;
} cell;

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

#if LANES == 2
#define EACH_LANE(F) F(0), F(1)
#elif LANES == 4
#define EACH_LANE(F) F(0), F(1), F(2), F(3)
#elif LANES == 8
#define EACH_LANE(F) F(0), F(1), F(2), F(3), F(4), F(5), F(6), F(7)
#else
#define EACH_LANE(F)                                                                                         \
    F(0), F(1), F(2), F(3), F(4), F(5), F(6), F(7), F(8), F(9), F(10), F(11), F(12), F(13), F(14), F(15)
#endif

/* Lane i of the result is lane F(i) of `a` and `b` laid end to end. */
#ifdef __clang__
#define SHUFFLE(a, b, F) __builtin_shufflevector(a, b, EACH_LANE(F))
#else
#define SHUFFLE(a, b, F) __builtin_shuffle(a, b, (lane_indices){EACH_LANE(F)})
#endif
#define FIRST(i) 0
#define EVENS(i) (2 * (i))
#define ODDS(i) (2 * (i) + 1)
#define ZIP_LOW(i) ((i) / 2 + (i) % 2 * LANES)
#define ZIP_HIGH(i) (ZIP_LOW(i) + LANES / 2)

INLINE vector load_vector(const real *first)
{
    vector loaded;

    memcpy(&loaded, first, sizeof loaded);
    return loaded;
}

INLINE void store_vector(real *first, vector value)
{
    memcpy(first, &value, sizeof value);
}

INLINE vector broadcast(real number)
{
    vector one = {number};

    return SHUFFLE(one, one, FIRST);
}

INLINE cell broadcast_cell(const real *parts)
{
    return (cell){broadcast(parts[0]), broadcast(parts[1])};
}

/* Reads `count` complex numbers that lie `stride` of them apart. The other lanes may hold anything finite. */
INLINE cell read_lanes(const real *first, int64_t stride, int count)
{
    if (stride == 0)
        return broadcast_cell(first);
    if (stride == 1 && count == LANES) {
        vector low = load_vector(first), high = load_vector(first + LANES);

        return (cell){SHUFFLE(low, high, EVENS), SHUFFLE(low, high, ODDS)};
    }
    real re[LANES] = {0}, im[LANES] = {0};
    for (int64_t lane = 0; lane < count; lane++) {
        re[lane] = first[2 * lane * stride];
        im[lane] = first[2 * lane * stride + 1];
    }
    return (cell){load_vector(re), load_vector(im)};
}

INLINE void write_lanes(real *first, int64_t stride, int count, cell value)
{
    if (stride == 1 && count == LANES) {
        store_vector(first, SHUFFLE(value.re, value.im, ZIP_LOW));
        store_vector(first + LANES, SHUFFLE(value.re, value.im, ZIP_HIGH));
        return;
    }
    for (int64_t lane = 0; lane < count; lane++) {
        first[2 * lane * stride] = value.re[lane];
        first[2 * lane * stride + 1] = value.im[lane];
    }
}

/* Each perfect shuffle moves one bit of the row's number into the lane's. */
INLINE void transpose(vector rows[LANES])
{
    UNROLL
    for (int round = 0; 1 << round < LANES; round++) {
        vector zipped[LANES];

        UNROLL
        for (size_t i = 0; i < LANES / 2; i++) {
            zipped[2 * i] = SHUFFLE(rows[i], rows[i + LANES / 2], ZIP_LOW);
            zipped[2 * i + 1] = SHUFFLE(rows[i], rows[i + LANES / 2], ZIP_HIGH);
        }
        UNROLL
        for (int i = 0; i < LANES; i++)
            rows[i] = zipped[i];
    }
}

INLINE cell plus(cell a, cell b)
{
    return (cell){a.re + b.re, a.im + b.im};
}

INLINE cell minus(cell a, cell b)
{
    return (cell){a.re - b.re, a.im - b.im};
}

INLINE cell times(cell a, cell b)
{
    return (cell){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

INLINE cell scaled(cell a, real factor)
{
    return (cell){a.re * factor, a.im * factor};
}

INLINE cell times_minus_i(cell a)
{
    return (cell){a.im, -a.re};
}

INLINE cell conjugate(cell a)
{
    return (cell){a.re, -a.im};
}

INLINE cell swapped_if(bool swaps, cell a)
{
    return swaps ? (cell){a.im, a.re} : a;
}
