/* The bytecode. A routine runs on a tile of cells: some rows of some lanes, lying along two of the output's
 * axes. A register holds no more than its value varies along, so what the rows share is computed once, and
 * the cost of dispatch is shared by hundreds of cells.
 *
 * Where cells disagree about a branch, both sides run, and a mask says which cells are live. Only effects
 * heed it: a dead cell computes garbage, and what it loads is kept inside the array. */
#ifndef GPUCL_FALLBACK_BYTECODE_H
#define GPUCL_FALLBACK_BYTECODE_H

#include "fallback/interpreter.h"
#include "fallback/loops/loops.h"

enum { CACHE_LINE = 64 };

typedef enum shape {
    SHAPE_UNIFORM,
    SHAPE_ACROSS, /* one row */
    SHAPE_DOWN,   /* an element for each row; an instruction of this shape takes them as its lanes */
    SHAPE_FULL,
    SHAPE_COUNT
} shape;

/* The first registers of every routine, each a uniform i64. */
enum {
    NO_REGISTER,
    REGISTER_ORIGIN, /* the tile's first cell, on each axis */
    REGISTER_SEED = REGISTER_ORIGIN + AXIS_COUNT,
    REGISTER_RUN,
    FIXED_REGISTER_COUNT
};

typedef union scalar {
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
} scalar;

typedef struct register_info {
    ir_type type;
    shape shape;
    bool is_constant;
    scalar constant;
    size_t offset; /* of its storage in a worker's memory */
    ptrdiff_t pitch;
} register_info;

typedef struct address_term {
    uint32_t value; /* a register with one element for each row at most */
    bool is_wide;
    uint64_t factor;
} address_term;

/* Where a load or store falls, in elements from the buffer's lowest: the sum of `constant`, the terms,
 * lane * lane_step, row * row_step and index[row][lane] * index_scale, in wrapping arithmetic. */
typedef struct address {
    const ir_buffer *buffer;
    element_type element;
    ptrdiff_t size;        /* of an element */
    const void *table;     /* a table's elements */
    size_t private_offset; /* a private array's place in a worker's memory, with the cells interleaved */
    uint64_t length;
    uint64_t constant, lane_step, row_step, index_scale;
    LIST(address_term) terms;
    uint32_t index;
    bool has_row_terms;
    bool streams;         /* a store of whole rows to an output too large to stay in cache */
    bool may_be_in_place; /* a row's elements are as a register holds them, and nothing will write them */
} address;

typedef enum opcode {
    OP_LANES,  /* result = loop(args) */
    OP_FOLD,   /* result = each row of args[0] combined pairwise by `loop`, with args[1] to work in */
    OP_SCALAR, /* result = the number of input `integer`, as f64 */
    OP_LOAD,
    OP_STORE,     /* value, mask or none */
    OP_REDUCE,    /* slot, value, mask or none, a search's order; into output `integer` */
    OP_REPORT,    /* mask of the cells at fault, value; as number `integer` of the failure that follows */
    OP_FAIL,      /* that mask; at site `integer` */
    OP_TAKE_TURN, /* mask or none; from element `target` of scratch buffer `integer` */
    OP_LABEL,     /* only while compiling */
    OP_JUMP,
    OP_JUMP_IF_NONE, /* mask */
    OP_JUMP_IF_DONE, /* counter, trips: unless more than `integer` iterations remain */
    OP_REPEAT,       /* adds `integer`, or the lanes if that is 0, to the counter, and jumps back */
    OP_SET_LANES     /* counter, trips: to as many of the remaining iterations as fit, and at least 1 */
} opcode;

typedef struct instruction {
    opcode opcode;
    shape shape;
    ir_code code; /* what OP_LANES computes, if it is one operation of the IR */
    lane_loop *loop;
    operands operands;
    size_t target;
    int64_t integer;
    address *address;
} instruction;

enum { NO_AXIS = -1 };

typedef struct tiling {
    /* With no axis across, the lanes take the iterations of long sums instead. */
    int across, down;
    ptrdiff_t lanes, rows;
} tiling;

typedef struct routine {
    cell_box box;
    tiling tiling;
    LIST(instruction) code;
    LIST(register_info) registers;
    size_t memory_size;
    int64_t tile_counts[AXIS_COUNT], tile_count;
    /* Threads take tasks, each a run of tiles. How many there are does not depend on the threads, which is
     * what makes a sum repeatable. */
    int64_t task_count;
} routine;

/* The inner box and the border around it, which may run at the same time. */
typedef struct bytecode_stage {
    LIST(routine *) routines;
    int64_t task_count;
} bytecode_stage;

typedef struct bytecode_output {
    reduction reduce;
    array_layout layout;
    int64_t first_total, slot_count; /* if reduced */
    bool is_scatter;
    bool is_marked;  /* as in translate/partial.h; `layout` then only counts the slots and gives their type */
    bool is_direct;  /* it has no totals, since the threads update the array itself */
    bool is_widened; /* they update dense float32 instead, which is rounded at the end */
    element_type term;  /* as totals_add_terms() takes them */
    int64_t cell_count; /* for a search */
} bytecode_output;

struct bytecode {
    arena *arena;
    const loop_set *loops;
    bytecode_stage *stages;
    size_t stage_count;
    bytecode_output *outputs;
    size_t output_count;
    int64_t total_count;              /* the slots of all reduced outputs */
    bool has_bins;                    /* or a scatter, so the order of a sum need not be fixed */
    size_t max_registers, max_memory; /* of any routine */
};

/* For the tests, which compare each fast path with the plain one. */
typedef struct bytecode_options {
    const loop_set *loops;
    int64_t streaming_bytes; /* the size of output from which stores bypass the cache */
    bool is_plain; /* a cell at a time, with no affine address, fused instruction or unrolled loop */
} bytecode_options;

bytecode *bytecode_compile_with(const translate_request *request, const plan *plan, bytecode_options options);

static inline int64_t tile_extent(const tiling *tiling, int axis)
{
    if (axis == tiling->across)
        return tiling->lanes;
    return axis == tiling->down ? tiling->rows : 1;
}

static inline ptrdiff_t register_size(ir_type type)
{
    return type == IR_I64 || type == IR_F64 ? 8 : 4;
}

#endif
