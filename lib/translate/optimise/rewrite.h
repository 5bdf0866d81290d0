/* Copies a function through the builder, letting a pass replace what it likes. A pass with state of its own
 * makes a rewriter the first member of it. */
#ifndef GPUCL_TRANSLATE_OPTIMISE_REWRITE_H
#define GPUCL_TRANSLATE_OPTIMISE_REWRITE_H

#include "translate/ir/builder.h"
#include "translate/optimise/passes.h"

typedef struct rewriter rewriter;

struct rewriter {
    /* Gives what stands for `op` in the new function; for a construct, it sets its results' copies. */
    ir_op *(*replace)(rewriter *rewriter, ir_op *op);
    /* Optional: what to use here for an old value. `slot` is the result that it flows to, if it does. */
    ir_op *(*use)(rewriter *rewriter, ir_op *value, const ir_op *slot);
    facts *facts; /* optional: kept in step with the old function */

    sweep *sweep;
    arena *arena; /* the old function's, so names and buffers belong in the translation's instead */
    ir_builder *builder;
    ir_op **copies; /* by old id */
};

/* Replaces the sweep's function, and traces it as `pass`. */
void rewrite_sweep(rewriter *rewriter, sweep *sweep, const char *pass);
/* The same in two steps, for a pass that needs the builder sooner. */
void rewrite_begin(rewriter *rewriter, sweep *sweep);
void rewrite_rest(rewriter *rewriter, const char *pass);
/* Gives what has been built so far as a function of its own, and leaves the sweep alone. */
ir_function *rewrite_end(rewriter *rewriter, const char *pass);

/* Replaces one operation, and notes its copy. */
void rewrite_op(rewriter *rewriter, ir_op *op);
/* Replaces a block's operations into the builder's present block, and gives its yields. */
ir_op **rewrite_body(rewriter *rewriter, const ir_block *body);
ir_op **rewrite_slots(rewriter *rewriter, const ir_op *construct, ir_op *const *values);

/* The plain replacement: the same operation on what stands for its operands. It is no longer `safe` if
 * there are facts, since operands that were simplified with them are right only where they stand. */
ir_op *rewrite_copy(rewriter *rewriter, ir_op *op);
/* The same, for an operation that is no construct, on these operands and with this type. */
ir_op *rewrite_as(rewriter *rewriter, const ir_op *op, ir_type type, ir_op **operands);
/* The same, for a loop whose new counter has this type. */
void rewrite_loop(rewriter *rewriter, const ir_op *loop, ir_type counter_type);
/* The same, for an IR_FOR with this new count. */
void rewrite_counted_loop(rewriter *rewriter, const ir_op *loop, ir_op *trips);
/* Replaces one operation so that it has no effect, and cannot fail, unless `condition` holds. */
void rewrite_if_true(rewriter *rewriter, ir_op *op, ir_op *condition);

static inline ir_op *copy_of(const rewriter *rewriter, const ir_op *old)
{
    return rewriter->copies[old->id];
}

/* Makes each of `copies` stand for the old value beside it, and gives it that value's name if it has none. */
void set_copies(rewriter *rewriter, ir_op *const *olds, ir_op *const *copies, size_t count);

#endif
