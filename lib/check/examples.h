/* Kernels that between them reach every schedule, at sizes that are multiples of nothing. Their values are
 * small whole numbers, so every order of a sum gives the same answer. */
#ifndef GPUCL_CHECK_EXAMPLES_H
#define GPUCL_CHECK_EXAMPLES_H

#include <gpucl/gpucl.h>

enum { MAX_EXAMPLE_ARGUMENTS = 4 };

typedef struct example_array {
    gpucl_type type;
    int64_t shape[3]; /* ends at the first 0; an array of no axes ends the arguments */
} example_array;

/* clang-format off */
#define F32(...) {GPUCL_FLOAT32, {__VA_ARGS__}}
#define F64(...) {GPUCL_FLOAT64, {__VA_ARGS__}}
#define F16(...) {GPUCL_FLOAT16, {__VA_ARGS__}}
#define U8(...) {GPUCL_UINT8, {__VA_ARGS__}}
#define I32(...) {GPUCL_INT32, {__VA_ARGS__}}
#define KERNEL(parameters, body) "function (" parameters ") { const {x, y, z} = this.thread; " body " }"
#define SUM(count, term) "let s = 0; for (let i = 0; i < " count "; i++) s += " term "; "
#define PRODUCT KERNEL("a, b", SUM("b.length", "a[y][i] * b[i][x]") "return s;")
/* clang-format on */

static inline size_t rank_of(const int64_t *shape)
{
    size_t rank = 0;
    while (rank < 3 && shape[rank])
        rank++;
    return rank;
}

typedef struct example {
    const char *name, *source;
    example_array arguments[MAX_EXAMPLE_ARGUMENTS]; /* elements are from 0 to 7 */
    int64_t extent[3];
    /* Words that some candidate's description must have, so that the example tests what it is meant to. */
    const char *on_cpu, *on_gpu;

    gpucl_bounds bounds;
    gpucl_math math;
    gpucl_type type; /* of the result, unless float32 */
    gpucl_reduction reduction;
    int64_t bins;    /* of a sub-kernel `bin` */
    int64_t grid[3]; /* the extent of a scatter `grid`, which then has the type */
    const char *map; /* a sub-kernel, stored */
    /* In place of 0 to 7: the first two arguments have every pair of these. */
    const double *operands;
    size_t operand_count;
    bool is_in_place; /* the first argument is the result too */
    bool fails;
    bool is_large; /* too slow to simulate */
} example;

extern const example examples[];
extern const size_t example_count;

#endif
