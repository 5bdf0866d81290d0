/* Builds a function in order. Every pass that changes one builds a new one through this.
 *
 * As it goes it folds constants and identities (fold.c), gives back an equal value that is already in
 * scope, and places a pure or safe value outside the loops that it does not depend on. So what it returns
 * may be an operation of another code, made earlier, in an outer block. */
#ifndef GPUCL_TRANSLATE_IR_BUILDER_H
#define GPUCL_TRANSLATE_IR_BUILDER_H

#include "translate/ir/ir.h"

typedef struct ir_builder {
    arena *arena;
    ir_function *function;
    ir_block *block; /* where operations go now */
    ir_op **buckets;
    size_t bucket_count;
} ir_builder;

/* A builder of a new, empty function. */
ir_builder *ir_builder_create(arena *arena);

/* Adds a copy of `proposal`, which is no construct: its code, type, lanes (0 for the most that an operand
 * has), flags, operands, payload and name. */
ir_op *ir_add(ir_builder *builder, const ir_op *proposal);

ir_op *ir_const(ir_builder *builder, ir_type type, double number);
ir_op *ir_int(ir_builder *builder, ir_type type, int64_t integer);
ir_op *ir_bool(ir_builder *builder, bool value);
/* Equal names and values give the same operation. */
ir_op *ir_size(ir_builder *builder, ir_type type, const char *name, int64_t value);
/* An operation with no operand and the payload `integer`. */
ir_op *ir_leaf(ir_builder *builder, ir_code code, ir_type type, int64_t integer);

ir_op *ir_unary(ir_builder *builder, ir_code code, ir_type type, ir_op *a);
/* Has a's type, or bool for a comparison. */
ir_op *ir_binary(ir_builder *builder, ir_code code, ir_op *a, ir_op *b);
ir_op *ir_not(ir_builder *builder, ir_op *a);
ir_op *ir_convert(ir_builder *builder, ir_type type, ir_op *a);
ir_op *ir_select(ir_builder *builder, ir_op *condition, ir_op *if_true, ir_op *if_false);
ir_op *ir_load(ir_builder *builder, ir_buffer *buffer, ir_op *offset);
void ir_store(ir_builder *builder, ir_buffer *buffer, ir_op *offset, ir_op *value);

/* begin, the first body, else, the second body, end; then read op->results. Constructs are never folded. */
ir_op *ir_begin_if(ir_builder *builder, ir_op *condition);
void ir_begin_else(ir_builder *builder, ir_op *construct, ir_op *const *yields, size_t count);
void ir_end_if(ir_builder *builder, ir_op *construct, ir_op *const *yields);

/* Makes an IR_FOR, whose counter has the type of `trips`. */
ir_op *ir_begin_for(ir_builder *builder, ir_op *trips, ir_op *const *initial, size_t count);
ir_op *ir_begin_loop(ir_builder *builder, ir_type counter_type, ir_op *const *initial, size_t count);
void ir_break(ir_builder *builder, ir_op *condition, ir_op *const *results);
void ir_end_loop(ir_builder *builder, ir_op *loop, ir_op *const *next);

/* A simpler value equal to `proposal`, or NULL. It uses no fact but its operands' definitions. */
ir_op *ir_fold(ir_builder *builder, const ir_op *proposal);
/* Its value if every operand is a constant, or NULL. Unlike ir_fold, this takes approximate functions. */
ir_op *ir_fold_constants(ir_builder *builder, const ir_op *proposal);

#endif
