/* Writes a small argument into the code if it decides a short loop's count, as a stencil's radius does, so
 * that the loop can be unrolled. An argument that keeps changing is left alone: each value would cost a
 * build. */
#include <string.h>

#include "translate/optimise/rewrite.h"

enum { LARGEST_LITERAL = 16, MAX_DEPTH = 6 };

typedef struct literals {
    rewriter rewriter;
    const translation *translation;
    bool *is_chosen; /* by id */
    bool has_chosen;
} literals;

static bool is_steady_argument(const translation *translation, const ir_op *size)
{
    for (size_t i = 0; i < translation->request->input_count; i++) {
        const kernel_input *input = &translation->request->inputs[i];
        if (input->kind == INPUT_WHOLE && input->use == SCALAR_EXACT && input->number == size->number &&
            strcmp(translation->input_names[i], size->name) == 0)
            return true;
    }
    return false;
}

static void choose_within(literals *literals, const ir_op *value, int depth)
{
    if (value->code == IR_SIZE && fabs(value->number) <= LARGEST_LITERAL &&
        is_steady_argument(literals->translation, value))
        literals->is_chosen[value->id] = literals->has_chosen = true;
    for (size_t i = 0; i < value->arg_count && depth < MAX_DEPTH && (ir_codes[value->code].flags & IR_PURE);
         i++)
        choose_within(literals, value->args[i], depth + 1);
}

static void choose_in_count(ir_op *op, void *context)
{
    if (op->code == IR_FOR && range_is_point(ir_control(op)->range) &&
        ir_control(op)->range.low <= LARGEST_LITERAL)
        choose_within(context, ir_control(op), 0);
}

static ir_op *write_if_chosen(rewriter *rewriter, ir_op *op)
{
    return ((literals *)rewriter)->is_chosen[op->id] ? ir_const(rewriter->builder, op->type, op->number)
                                                     : rewrite_copy(rewriter, op);
}

void write_out_counts(sweep *sweep)
{
    const ir_function *function = sweep->function;

    if (!ir_contains(function->body, IR_FOR))
        return;
    literals literals = {.rewriter = {.replace = write_if_chosen},
                         .translation = sweep->translation,
                         .is_chosen = ARENA_ARRAY(function->arena, bool, function->op_count)};
    find_ranges(sweep);
    ir_walk(function->body, choose_in_count, &literals);
    if (literals.has_chosen)
        rewrite_sweep(&literals.rewriter, sweep, "writing out counts");
}
