/* Compiles one function for one box. In order: tiling.c chooses the tile's axes, values.c, control.c and
 * memory.c translate the IR, fuse.c merges instructions, and registers.c sizes the tile and places them. */
#ifndef GPUCL_FALLBACK_COMPILE_COMPILER_H
#define GPUCL_FALLBACK_COMPILE_COMPILER_H

#include "fallback/bytecode.h"
#include "translate/analysis/combiner.h"

/* What is known of one value or construct of the IR. */
typedef struct value_state {
    uint32_t uses;
    uint32_t reg;
    bool is_needed;        /* false if only affine addresses use it */
    const combiner *split; /* of a loop whose iterations are dealt to the lanes */
    /* A counter is this uniform i64 register, plus `shift`, plus the lane's number if it is split. */
    uint32_t base;
    int64_t shift;
} value_state;

typedef struct traits {
    double cost;     /* roughly, operations for one cell */
    bool wants_rows; /* rows would share loads, or cache lines */
    bool has_divergent_loop;
} traits;

/* The loop that an IR_BREAK would leave. */
typedef struct open_loop {
    const ir_op *loop;
    size_t exit;
    uint32_t outer_mask;
    uint32_t running; /* the cells that have not left, live or not; none if all leave together */
} open_loop;

typedef struct compiler {
    arena *arena;
    bytecode_options options;
    bool may_reorder_sums;
    const bytecode_output *outputs;
    const ir_function *function;
    value_state *values; /* by id */
    traits traits;
    double fair_cells; /* in a tile, if every thread is to have some */
    routine *routine;
    size_t label_count;
    uint32_t mask; /* none if every cell is live */
    open_loop *loop;
    LIST(address *) addresses;
} compiler;

/* Sets the tiling's axes, the traits, and which loops are split. */
void choose_tiling(compiler *c);

shape shape_of(const compiler *c, const ir_op *op);
/* That of a register with an element for each cell. */
shape cell_shape(const compiler *c);

uint32_t new_register(compiler *c, ir_type type, shape shape);
uint32_t integer_register(compiler *c, ir_type type, int64_t value);
uint32_t number_register(compiler *c, ir_type type, double value);
size_t new_label(compiler *c);

/* Sets `scalars` and appends it. */
void append_instruction(compiler *c, instruction instruction);
/* These give a new register, unless `a` will do. Absent operands are NO_REGISTER. */
uint32_t compute(compiler *c, ir_code code, ir_type type, uint32_t a, uint32_t b, uint32_t third);
uint32_t converted(compiler *c, uint32_t a, ir_type type);
uint32_t broadcast(compiler *c, uint32_t a, shape shape);
/* These write `result`, which is at least as wide as the operands. */
void apply_loop(compiler *c, lane_loop *loop, ir_code code, operands operands);
void assign(compiler *c, uint32_t result, uint32_t a);

lane_loop *loop_for(const compiler *c, ir_code code, ir_type type);
/* Each row of `a`, combined by `code`. */
uint32_t fold_rows(compiler *c, ir_code code, uint32_t a);
/* The same for what an instruction of a's shape takes as its lanes, which may be the rows. */
uint32_t fold_lanes(compiler *c, ir_code code, uint32_t a);
/* The value that `code` leaves others unchanged by. */
uint32_t neutral_register(compiler *c, ir_code code, ir_type type);

void compile_value(compiler *c, const ir_op *op);
void compile_block(compiler *c, const ir_block *block);
void compile_load(compiler *c, const ir_op *op);
void compile_store(compiler *c, const ir_op *op);
void compile_take_turn(compiler *c, const ir_op *op);
void compile_reduce(compiler *c, const ir_op *op);

/* Marks the values that must be in registers. */
void mark_needed(compiler *c, const ir_block *block);
void mark_address(compiler *c, const ir_op *access);

void fuse_instructions(compiler *c);
void place_registers(compiler *c);

/* Calls `visit` on each register that `instruction` reads. */
void visit_reads(instruction *instruction, void (*visit)(uint32_t *reg, void *context), void *context);

static inline register_info *info_of(const compiler *c, uint32_t reg)
{
    return &c->routine->registers.items[reg];
}

static inline uint32_t register_of(const compiler *c, const ir_op *op)
{
    return c->values[op->id].reg;
}

#endif
