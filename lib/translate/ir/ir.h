/* The IR: one function of typed, single-assignment values in nested blocks.
 *
 * There are two constructs and no jump. Lowering turns `continue`, `return` and labels into flags.
 *
 *   IR_IF    runs bodies[0] or bodies[1] by its operand. The body's yields become its results.
 *   IR_LOOP  repeats bodies[0]. Operand i is the first value of carried[i], and yields[i] its next. The
 *            body's `counter` numbers the iterations from 0.
 *   IR_FOR   is a loop with one more operand, last: the most iterations to make, or none if that is
 *            not positive. When they are made, the carried values become its results. Once scheduled,
 *            a loop's `number` is its likely trips, and its `integer` how many to unroll.
 *   IR_BREAK stands directly in a loop's body, never inside an IR_IF. If its last operand is true, the
 *            loop ends, and the other operands, one for each carried value, become its results.
 *
 * So what a check or a break has tested holds for the rest of its block, and masking a construct needs no
 * more than the construct itself. Counters, carried values and results are in no block's list: their
 * `owner` is the construct, and `integer` their position. */
#ifndef GPUCL_TRANSLATE_IR_IR_H
#define GPUCL_TRANSLATE_IR_IR_H

#include "base/text.h"
#include "translate/ir/ops.h"
#include "translate/request.h"

/* IR_WHOLE is a JavaScript number with no fraction and no negative zero: binary64 arithmetic that may reach
 * NaN or an infinity. Narrowing replaces it with whichever other type holds it. Until then counters, trip
 * counts, subscripts and offsets are IR_WHOLE; afterwards they are i32 or i64. */
typedef enum ir_type { IR_VOID, IR_BOOL, IR_I32, IR_I64, IR_F32, IR_F64, IR_WHOLE } ir_type;

/* Every value that an operation has where it stands: from `low` to `high`, or NaN if flagged. */
typedef struct ir_range {
    double low, high;
    bool may_be_nan, may_be_fractional;
} ir_range;

typedef enum ir_space {
    IR_SPACE_INPUT,
    IR_SPACE_OUTPUT,
    IR_SPACE_SCRATCH, /* written by one stage and read by later ones */
    IR_SPACE_TABLE,   /* `length` constant `values` */
    IR_SPACE_PRIVATE, /* a cell's own; it writes each element before it reads it */
    IR_SPACE_SHARED   /* a group's own */
} ir_space;

/* Two operations touch the same memory only if they point at the same ir_buffer. */
typedef struct ir_buffer {
    ir_space space;
    size_t index; /* of the input, output or scratch buffer */
    const char *name;
    ir_type type;         /* what a load gives and a store takes */
    element_type element; /* how it is stored, once `type` is not IR_WHOLE */
    /* Offsets from `first` (negative only under a negative stride) to first + length - 1 may be touched.
     * Offset 0 is the layout's first element, which is aligned to `alignment` bytes. */
    int64_t first, length;
    int alignment;
    bool is_aliased; /* an input that is also an output, or that output */
    bool is_filled;  /* a group's own, with no store to come, so that equal loads can be shared */
    bool is_padded;  /* its maker knows that each load is in range, whatever guards it */
    const double *values;
} ir_buffer;

typedef struct ir_block ir_block;

typedef struct ir_op {
    ir_code code;
    ir_type type;
    int lanes;   /* 1 until a schedule widens it */
    bool safe;   /* a read, load or division that may run wherever its operands exist */
    bool exact;  /* float arithmetic that stands for IR_WHOLE's: never contracted or reordered */
    uint32_t id; /* below its function's op_count, for tables kept by a pass */
    size_t arg_count;
    struct ir_op **args;

    double number;
    int64_t integer;
    ir_buffer *buffer;
    const unsigned char *picks;
    const char *name; /* the user's, unescaped, or NULL. It tells one IR_SIZE from another */

    ir_block *block; /* where it is defined; for a counter or carried value, the loop's body */
    struct ir_op *owner;
    ir_block *bodies[2];
    size_t result_count;
    struct ir_op **results;

    ir_range range;
    uint64_t varies; /* see analysis/axes.h */
    struct ir_op *next_in_bucket;
} ir_op;

struct ir_block {
    ir_op *owner; /* NULL for the function's body */
    ir_block *parent;
    int loop_depth; /* how many loops enclose its operations */
    bool is_open;   /* a builder is still adding to it */
    LIST(ir_op *) ops;
    ir_op *counter;
    ir_op **carried, **yields; /* owner->result_count of each */
};

typedef struct ir_function {
    arena *arena;
    ir_block *body;
    uint32_t op_count;
} ir_function;

static inline bool ir_is_float(ir_type type)
{
    return type == IR_F32 || type == IR_F64;
}

static inline bool ir_is_integer(ir_type type)
{
    return type == IR_I32 || type == IR_I64;
}

static inline bool ir_is_loop(const ir_op *op)
{
    return op->code == IR_LOOP || op->code == IR_FOR;
}

static inline bool ir_is_seldom(const ir_op *op)
{
    return op->code == IR_IF && op->integer == IR_SELDOM;
}

/* The condition of an IR_IF or IR_BREAK, or the trip count of an IR_FOR. */
static inline ir_op *ir_control(const ir_op *op)
{
    return op->args[op->arg_count - 1];
}

static inline bool ir_is_const(const ir_op *op, double number)
{
    return op->code == IR_CONST && op->number == number;
}

/* What holds an element once loaded: bool, f32, f64, i64 for uint32 and int64, and i32 for the rest. */
ir_type ir_register_type(element_type element);
/* How a value of a narrowed type is stored. */
element_type ir_storage_type(ir_type type);

/* Calls `visit` on each operation listed in `block` and the blocks within it, a construct before its bodies.
 */
void ir_walk(const ir_block *block, void (*visit)(ir_op *op, void *context), void *context);
bool ir_contains(const ir_block *block, ir_code code);

/* Drops values, carried values, constructs and private stores that no effect depends on. */
void ir_remove_dead(ir_function *function);

void ir_print(text *out, const ir_function *function);
/* Fails the arena, naming `pass`, if a rule of this file or of ops.h is broken. */
void ir_verify(const ir_function *function, const char *pass);

#endif
