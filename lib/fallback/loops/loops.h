/* The inner loops of the interpreter, vectorised by the C compiler when gpucl is built. They are total:
 * whatever a dead lane holds, they neither trap nor meet undefined behaviour. A bool is an int32_t, 0 or 1.
 */
#ifndef GPUCL_FALLBACK_LOOPS_LOOPS_H
#define GPUCL_FALLBACK_LOOPS_LOOPS_H

#include "translate/ir/ir.h"

enum { CHAIN_LENGTH = 4, MAX_OPERANDS = 2 * CHAIN_LENGTH + 1, TYPE_COUNT = IR_F64 + 1 };

/* Where a register's rows are now. With a pitch of 0 they are all the same row. */
typedef struct view {
    char *data;
    ptrdiff_t pitch;
} view;

/* Indices of views. The result may be exactly where an operand is, but may not otherwise overlap one. */
typedef struct operands {
    uint32_t result, args[MAX_OPERANDS];
    unsigned scalars; /* bit i: args[i] has one element for each row. Never all of them, but in a copy */
} operands;

typedef void lane_loop(const view *views, const operands *op, ptrdiff_t rows, ptrdiff_t lanes);

/* Lane i is at offset start + i * step + scale * index[i], in wrapping arithmetic. */
typedef struct lane_offsets {
    uint64_t start, step, scale;
    const int32_t *index32; /* at most one of the two */
    const int64_t *index64;
} lane_offsets;

/* Between the elements of an array and a register of their ir_register_type. */
typedef struct element_loops {
    void (*read)(void *to, const void *from, ptrdiff_t step, ptrdiff_t lanes);
    /* An offset of `length` or more reads as 0. */
    void (*gather)(void *to, const void *array, uint64_t length, lane_offsets at, ptrdiff_t lanes);
    void (*write)(void *to, const void *from, ptrdiff_t step, ptrdiff_t lanes);
    /* `live` may be NULL for all lanes. */
    void (*scatter)(void *array, const void *from, const int32_t *live, lane_offsets at, ptrdiff_t lanes);
} element_loops;

typedef struct loop_set {
    /* By the type of the second or only operand, with bool as i32. IR_RANDOM is by its result's, and takes
     * the seed and the run as scalars after its own operands. */
    lane_loop *op[IR_CODE_COUNT][TYPE_COUNT];
    /* From, to. To the same type, it is a copy. */
    lane_loop *convert[TYPE_COUNT][TYPE_COUNT], *to_int[TYPE_COUNT][TYPE_COUNT];
    lane_loop *count_from[TYPE_COUNT]; /* an i64 scalar plus the lane's number */
    lane_loop *and_not;
    /* Several operations in one loop, each rounded as if it stood alone. */
    lane_loop *add_chain[TYPE_COUNT]; /* a + b + c + ..., of CHAIN_LENGTH + 1 rows */
    lane_loop *fma_chain[TYPE_COUNT]; /* a + s * b + t * c + ..., of CHAIN_LENGTH scalars and rows */
    bool (*any)(view mask, ptrdiff_t rows, ptrdiff_t lanes);
    element_loops element[ELEMENT_U64 + 1];
} loop_set;

extern const loop_set portable_loops;

/* The fastest that this processor can run. */
const loop_set *best_loops(void);

#endif
