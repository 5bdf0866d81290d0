/* The operations of the IR. Operands have the result's type unless a comment says otherwise, and floats
 * follow JavaScript's rules for NaN, infinities and zeros. */
#ifndef GPUCL_TRANSLATE_IR_OPS_H
#define GPUCL_TRANSLATE_IR_OPS_H

#include "translate/ir/math_functions.h"

enum {
    IR_PURE = 1,     /* total and free of effects, so it may be computed anywhere, or not at all */
    IR_COMMUTES = 2, /* in its first two operands */
    IR_EFFECT = 4,   /* kept even though nothing uses it */
    IR_MATH = 8,     /* a function of floats whose name is its name in `Math` */
    IR_ANY_COUNT = -1
};

/* X(code, name, operand count, flags). The rows of IR_MATH_FUNCTIONS are operations too. */
/* clang-format off */
#define IR_OPS(X)                                                                                            \
    X(IR_CONST, "const", 0, IR_PURE)   /* `number`; for bool, i32 and i64 also `integer` */                  \
    X(IR_SIZE, "size", 0, IR_PURE)     /* a finite `number` that analysis may use but the text must not */   \
    X(IR_SCALAR, "scalar", 0, IR_PURE) /* input `integer`, anywhere in its plan_input interval; not bool */  \
    X(IR_THREAD, "thread", 0, IR_PURE) /* the cell's position on axis `integer` */                           \
                                                                                                             \
    /* On i32 and i64 these never overflow where their value is used. */                                     \
    X(IR_ADD, "add", 2, IR_PURE | IR_COMMUTES)                                                               \
    X(IR_SUB, "sub", 2, IR_PURE)                                                                             \
    X(IR_MUL, "mul", 2, IR_PURE | IR_COMMUTES)                                                               \
    X(IR_NEG, "neg", 1, IR_PURE)                                                                             \
    X(IR_ABS, "abs", 1, IR_PURE)                                                                             \
    X(IR_MIN, "min", 2, IR_PURE | IR_COMMUTES)                                                               \
    X(IR_MAX, "max", 2, IR_PURE | IR_COMMUTES)                                                               \
    /* Floats only. */                                                                                       \
    X(IR_DIV, "div", 2, IR_PURE)                                                                             \
    X(IR_FMA, "fma", 3, IR_PURE | IR_COMMUTES) /* a * b + c, rounded once or twice */                        \
    X(IR_RSQRT, "rsqrt", 1, IR_PURE)                                                                         \
    X(IR_SQRT, "sqrt", 1, IR_PURE | IR_MATH)                                                                 \
    X(IR_FLOOR, "floor", 1, IR_PURE | IR_MATH)                                                               \
    X(IR_CEIL, "ceil", 1, IR_PURE | IR_MATH)                                                                 \
    X(IR_TRUNC, "trunc", 1, IR_PURE | IR_MATH)                                                               \
    X(IR_ROUND, "round", 1, IR_PURE | IR_MATH)                                                               \
    X(IR_SIGN, "sign", 1, IR_PURE | IR_MATH)                                                                 \
    X(IR_REM, "rem", 2, IR_PURE) /* JavaScript's %, on floats and IR_WHOLE */                                \
    /* IR_WHOLE only; a zero divisor gives what it does in JavaScript. */                                    \
    X(IR_FLOOR_DIV, "floor_div", 2, IR_PURE)                                                                 \
    X(IR_TRUNC_DIV, "trunc_div", 2, IR_PURE)                                                                 \
    X(IR_WRAP, "wrap", 2, IR_PURE) /* a finite subscript, brought into 0 .. b - 1 for b > 0 */               \
    /* C's / and % on i32 and i64. They may trap on a divisor of 0 or -1, so unless `safe` they stay where   \
     * they are. */                                                                                          \
    X(IR_INT_DIV, "int_div", 2, 0)                                                                           \
    X(IR_INT_REM, "int_rem", 2, 0)                                                                           \
                                                                                                             \
    /* On i32 and i64; the first three on bool too. Shift counts are taken modulo the width. */              \
    X(IR_AND, "and", 2, IR_PURE | IR_COMMUTES)                                                               \
    X(IR_OR, "or", 2, IR_PURE | IR_COMMUTES)                                                                 \
    X(IR_XOR, "xor", 2, IR_PURE | IR_COMMUTES)                                                               \
    X(IR_SHL, "shl", 2, IR_PURE)                                                                             \
    X(IR_SHR, "shr", 2, IR_PURE)                                                                             \
    X(IR_SHR_UNSIGNED, "shr_unsigned", 2, IR_PURE)                                                           \
    X(IR_WRAPPING_ADD, "wrapping_add", 2, IR_PURE | IR_COMMUTES)                                             \
    X(IR_WRAPPING_SUB, "wrapping_sub", 2, IR_PURE)                                                           \
    X(IR_WRAPPING_MUL, "wrapping_mul", 2, IR_PURE | IR_COMMUTES)                                             \
    X(IR_CLZ, "clz", 1, IR_PURE) /* i32 */                                                                   \
                                                                                                             \
    /* Give a bool. Operands are numbers of one type, or IR_WHOLE and a float, compared exactly. */          \
    X(IR_LT, "lt", 2, IR_PURE)                                                                               \
    X(IR_LE, "le", 2, IR_PURE)                                                                               \
    X(IR_EQ, "eq", 2, IR_PURE | IR_COMMUTES)                                                                 \
    X(IR_NOT, "not", 1, IR_PURE)                                                                             \
    X(IR_SELECT, "select", 3, IR_PURE) /* bool, if true, if false */                                         \
                                                                                                             \
    /* Keeps the value. To a float it rounds to nearest. To IR_WHOLE the operand has no fraction, but may    \
     * be NaN or infinite. To i32 or i64 it truncates, and what does not fit gives any value. To bool it is  \
     * truthiness. */                                                                                        \
    X(IR_CONVERT, "convert", 1, IR_PURE)                                                                     \
    X(IR_TO_INT, "to_int", 1, IR_PURE)     /* any number to i32 or i64, wrapping; non-finite gives 0 */      \
    X(IR_UNSIGNED, "unsigned", 1, IR_PURE) /* an i32's bits, as IR_WHOLE or i64 */                           \
    /* A float in [0, 1) for a cell's row-major number and its count of earlier draws: IR_WHOLE until        \
     * narrowed, then i64 and i32. */                                                                        \
    X(IR_RANDOM, "random", 2, IR_PURE)                                                                       \
    /* Native function `integer`. Operands and result have ir_register_type of its declared types. */        \
    X(IR_NATIVE, "native", IR_ANY_COUNT, 0)                                                                  \
                                                                                                             \
    /* Until addressed: input `integer` at a subscript per axis, each in range. One subscript on an array    \
     * of rank 3 or more counts through its elements in row-major order. Integers are read as IR_WHOLE. */   \
    X(IR_READ, "read", IR_ANY_COUNT, 0)                                                                      \
    /* Until addressed: slot, value. Gives this cell's element of output `integer`, once, with the slot      \
     * counting through the trailing axes. */                                                                \
    X(IR_WRITE, "write", 2, IR_EFFECT)                                                                       \
    /* Slot, value. Combines the value into element bin * trailing size + trailing index, row-major, of      \
     * reduced output `integer`. For both, the value has ir_register_type of the output's element, whose     \
     * low bits are what counts for 8- and 16-bit types. A search has a third operand, a whole number: the    \
     * least value wins, then the least of those, and the output is that modulo the number of cells. */                                                  \
    X(IR_REDUCE, "reduce", IR_ANY_COUNT, IR_EFFECT)                                                                   \
    X(IR_LOAD, "load", 1, 0)           /* `buffer` at an offset in elements, which is in range */            \
    X(IR_STORE, "store", 2, IR_EFFECT) /* offset, value */                                                   \
    /* A bool, and numbers to report. If false, the run fails at site `integer`, and the cell stops       \
     * unless the check is `safe`: see schedule/forms/outlive.c. */                                          \
    X(IR_CHECK, "check", IR_ANY_COUNT, IR_EFFECT) \
    X(IR_TAKE_TURN, "take_turn", 1, IR_EFFECT) /* adds 1 to an i32 of `buffer` atomically; gives what it was */                                                                       \
                                                                                                             \
    /* Control: see ir.h. */                                                                                 \
    X(IR_IF, "if", 1, 0)                                                                                     \
    X(IR_LOOP, "loop", IR_ANY_COUNT, 0)                                                                      \
    X(IR_FOR, "for", IR_ANY_COUNT, 0)                                                                        \
    X(IR_BREAK, "break", IR_ANY_COUNT, 0)                                                                    \
    X(IR_COUNTER, "counter", 0, 0)                                                                           \
    X(IR_CARRIED, "carried", 0, 0)                                                                           \
    X(IR_RESULT, "result", 0, 0)                                                                             \
                                                                                                             \
    /* The rest appear only once a schedule has made a function of a cell into one of a work-item. */        \
    X(IR_GROUP_ID, "group_id", 0, IR_PURE)                                                                   \
    X(IR_LOCAL_ID, "local_id", 0, IR_PURE)                                                                   \
    X(IR_BARRIER, "barrier", 0, IR_EFFECT)          /* orders local memory, and global if `integer` */       \
    X(IR_PACK, "pack", IR_ANY_COUNT, IR_PURE)       /* a vector of scalars, or of one repeated */            \
    X(IR_LANE, "lane", 1, IR_PURE)                  /* lane `integer` */                                     \
    X(IR_SHUFFLE, "shuffle", 2, IR_PURE)            /* lanes of a and b, chosen by `picks` */                \
    X(IR_PERMUTE, "permute", 2, IR_PURE)            /* lanes of a, chosen by those of b */                   \
    X(IR_ANY, "any", 1, IR_PURE)                                                                             \
    X(IR_EXCHANGE, "exchange", 1, 0)                /* from the work-item whose id differs in bit `integer` */ \
    X(IR_SHIFT, "shift", 1, 0)                      /* from the one `integer` further on in its warp */      \
    X(IR_GATHER, "gather", 1, 0)                    /* `buffer` at an offset for each lane */                \
    X(IR_STRIDED_LOAD, "strided_load", 1, 0)        /* bytes that lie `integer` apart, from an offset on */  \
    X(IR_SCATTER, "scatter", 3, IR_EFFECT)          /* offsets, values, which lanes */                       \
    X(IR_PREFETCH, "prefetch", 1, IR_EFFECT)        /* `buffer` at any offset */                             \
    X(IR_ADDRESS, "address", 1, IR_PURE)            /* of `buffer` at an offset, as an i64 */                \
    X(IR_COPY, "copy", 2, IR_EFFECT)                /* offset, address: starts copying `integer` elements */ \
    X(IR_END_COPIES, "end_copies", 0, IR_EFFECT)    /* makes a batch of those started */                     \
    X(IR_AWAIT_COPIES, "await_copies", 0, IR_EFFECT) /* all but the latest `integer` batches */              \
    X(IR_ACCUMULATE, "accumulate", 2, IR_EFFECT)    /* offset, value; `integer` is an ir_accumulation */     \
    X(IR_MATRIX_STEP, "matrix_step", IR_ANY_COUNT, IR_EFFECT) /* a warp's 16 x 8 x 8 multiply-add */         \
    /* x, y, z, which lanes failed, their axis, and the values: claims the record.      */                   \
    X(IR_FAIL, "fail", IR_ANY_COUNT, IR_EFFECT)                                                              \
    X(IR_HAS_FAILED, "has_failed", 0, 0)            /* in any of the first `integer` launches */             \
    X(IR_ARRIVE, "arrive", 1, IR_EFFECT)            /* publishes a group's stores: is it the last of so many? */ \
    X(IR_QUIT, "quit", 0, IR_EFFECT)                                                                         \
    X(IR_QUIT_TARGET, "quit_target", 0, IR_EFFECT)  /* where quitting goes, if not to the end */
/* clang-format on */

/* The `integer` of a widened IR_LOAD or IR_STORE. */
typedef enum ir_access {
    IR_ACCESS_PLAIN,
    IR_ACCESS_ALIGNED, /* to the whole vector */
    IR_ACCESS_STREAMED /* an aligned store that may go past the caches */
} ir_access;

/* Among the operands of an IR_FAIL. */
enum { FAIL_LANES = 3, FAIL_AXIS, FAIL_FIRST_VALUE };

/* An IR_STRIDED_LOAD spans from once to twice this. */
enum { STRIDED_LOAD_BYTES = 16 };

/* The `integer` of an IR_IF whose first body seldom runs. */
enum { IR_SELDOM = 1 };

/* The `integer` of widened i32 arithmetic whose operands and result all fit in 16 bits. */
enum { IR_FITS_SHORT = 1 };

/* The `integer` of a widened IR_CONVERT to a float, from an i64 that is below 2^51 in size. */
enum { IR_FITS_FRACTION = 1 };

/* The `integer` of an IR_ACCUMULATE, which is atomic. */
typedef enum ir_accumulation {
    IR_ACCUMULATE_ADD,
    IR_ACCUMULATE_ADD_PAIR, /* takes the rounding error from the next element */
    IR_ACCUMULATE_MIN,
    IR_ACCUMULATE_MAX
} ir_accumulation;

/* clang-format off */
typedef enum ir_code {
#define X(code, ...) code,
    IR_OPS(X)
    IR_MATH_FUNCTIONS(X)
#undef X
    IR_CODE_COUNT
} ir_code;
/* clang-format on */

typedef struct ir_code_info {
    const char *name;
    int operand_count;
    unsigned flags;
    int math_cost; /* the cost in its row of IR_MATH_FUNCTIONS, or 0 if it has no row */
} ir_code_info;

extern const ir_code_info ir_codes[IR_CODE_COUNT];

#endif
