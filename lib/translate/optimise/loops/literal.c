/* Writes a size into the code so that a loop can be unrolled: a small argument that decides a short loop's
 * count, as a stencil's radius does, or any size in the count of a loop over a local array that could then
 * stay in registers. An argument that keeps changing is left alone: each value would cost a build. */
#include <string.h>

#include "translate/optimise/rewrite.h"

enum { LARGEST_LITERAL = 16, LONGEST_ARRAY = 64, MAX_DEPTH = 6 };

typedef struct literals {
    rewriter rewriter;
    const translation *translation;
    bool *is_chosen; /* by id */
    bool has_chosen;
} literals;

/* NULL if the size is a length or an extent. */
static const kernel_input *argument_behind(const translation *translation, const ir_op *size)
{
    for (size_t i = 0; i < translation->request->input_count; i++) {
        const kernel_input *input = &translation->request->inputs[i];
        if (input->kind == INPUT_WHOLE && input->number == size->number &&
            strcmp(translation->input_names[i], size->name) == 0)
            return input;
    }
    return NULL;
}

static void choose_within(literals *literals, const ir_op *value, bool has_array, int depth)
{
    if (value->code == IR_SIZE && (has_array || fabs(value->number) <= LARGEST_LITERAL)) {
        const kernel_input *argument = argument_behind(literals->translation, value);
        if (argument ? argument->use == SCALAR_EXACT : has_array)
            literals->is_chosen[value->id] = literals->has_chosen = true;
    }
    for (size_t i = 0; i < value->arg_count && depth < MAX_DEPTH && (ir_codes[value->code].flags & IR_PURE);
         i++)
        choose_within(literals, value->args[i], has_array, depth + 1);
}

/* Whether unrolling could make a subscript a constant. */
static bool follows_counters(const ir_op *subscript, int depth)
{
    bool follows =
        subscript->code == IR_COUNTER || subscript->code == IR_CONST || subscript->code == IR_SIZE ||
        (subscript->arg_count > 0 && depth < MAX_DEPTH && (ir_codes[subscript->code].flags & IR_PURE));

    for (size_t i = 0; i < subscript->arg_count && follows; i++)
        follows = follows_counters(subscript->args[i], depth + 1);
    return follows;
}

static void look_for_short_array(ir_op *op, void *is_found)
{
    *(bool *)is_found |= op->buffer && op->buffer->space == IR_SPACE_PRIVATE &&
                         op->buffer->length <= LONGEST_ARRAY && follows_counters(op->args[0], 0);
}

static void choose_in_count(ir_op *op, void *context)
{
    literals *literals = context;
    bool has_array = false;

    if (op->code != IR_FOR || !range_is_point(ir_control(op)->range))
        return;
    double trips = ir_control(op)->range.low;
    if (trips <= LONGEST_ARRAY && !literals->translation->is_generic)
        ir_walk(op->bodies[0], look_for_short_array, &has_array);
    if (has_array || trips <= LARGEST_LITERAL)
        choose_within(literals, ir_control(op), has_array, 0);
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
