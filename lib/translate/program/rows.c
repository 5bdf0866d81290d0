/* A kernel that returns a long row ends in a loop that writes it, one slot at a time. If an earlier loop
 * fills the row, each element is computed where it is written. Then the slots are as independent as cells
 * are. */
#include "translate/optimise/rewrite.h"
#include "translate/program/axes.h"

enum { FEWEST_SLOTS = 17, MOST_REPEATED_OPS = 40 };

typedef struct row {
    rewriter rewriter;
    const ir_op *writer, *filler; /* the loops; the second may be NULL */
    const ir_buffer *array;       /* that the filler fills */
    const ir_op *store;           /* in the filler */
    bool is_irregular;
} row;

/* The trips of a loop at the top level whose iterations share nothing, or 0. */
static int64_t independent_trips(const ir_op *op)
{
    if (op->code != IR_FOR || op->block->owner || op->result_count || !range_is_point(ir_control(op)->range))
        return 0;
    for (size_t i = 0; i < op->bodies[0]->ops.count; i++)
        if (op->bodies[0]->ops.items[i]->code == IR_BREAK)
            return 0;
    return (int64_t)ir_control(op)->range.low;
}

static const ir_op *outermost(const ir_op *op)
{
    while (op->block->owner)
        op = op->block->owner;
    return op;
}

static bool is_at_counter(const ir_op *op)
{
    return op->block->counter == op->args[0] && independent_trips(op->block->owner) > 0;
}

static void note_op(ir_op *op, void *context)
{
    row *row = context;

    if (op->code == IR_WRITE || op->code == IR_REDUCE) {
        row->is_irregular |= !is_at_counter(op) || row->writer;
        row->writer = outermost(op);
    } else if (op->buffer && op->buffer->space == IR_SPACE_PRIVATE) {
        row->is_irregular |= !is_at_counter(op) || independent_trips(outermost(op)) != op->buffer->length ||
                             (row->array && row->array != op->buffer) || row->writer;
        row->array = op->buffer;
        if (op->code == IR_STORE) {
            row->is_irregular |= row->store && row->store->block == op->block;
            row->store = op;
            row->filler = outermost(op);
        }
    }
}

static void note_stray_load(ir_op *op, void *context)
{
    row *row = context;
    row->is_irregular |= op->code == IR_LOAD && op->buffer == row->array && outermost(op) != row->writer;
}

/* All that stands outside the row's loops is repeated for each slot. Loops among it are hoisted later. */
static bool is_worth_it(const sweep *sweep, const row *row)
{
    const ir_block *body = sweep->function->body;
    size_t repeated = 0;

    for (size_t i = 0; i < body->ops.count; i++)
        repeated += body->ops.items[i]->arg_count > 0;
    for (size_t i = 0; i < sweep->translation->request->input_count; i++)
        if (sweep->translation->request->inputs[i].is_overwritten)
            return false;
    int64_t slots = independent_trips(row->writer);
    return repeated <= MOST_REPEATED_OPS && slots >= FEWEST_SLOTS && slots <= INT32_MAX &&
           (!row->array || (row->filler && row->array->length == slots));
}

/* Every loop over the row becomes its one iteration for this cell, and the row that one element. */
static ir_op *rewrite_for_slot(rewriter *rewriter, ir_op *op)
{
    const row *row = (const struct row *)rewriter;

    if (op->code == IR_THREAD)
        return ir_leaf(rewriter->builder, IR_THREAD, IR_WHOLE, op->integer + 1);
    if (op->buffer && op->buffer == row->array)
        return op->code == IR_LOAD ? copy_of(rewriter, row->store->args[1]) : NULL;
    if (op != row->writer && op != row->filler)
        return rewrite_copy(rewriter, op);
    rewriter->copies[op->bodies[0]->counter->id] = ir_leaf(rewriter->builder, IR_THREAD, IR_WHOLE, AXIS_X);
    rewrite_body(rewriter, op->bodies[0]);
    return NULL;
}

bool make_cells_of_row(sweep *sweep)
{
    row row = {.rewriter = {.replace = rewrite_for_slot}};

    if (!has_spare_axis(sweep) || !ir_contains(sweep->function->body, IR_FOR))
        return false;
    find_ranges(sweep);
    ir_walk(sweep->function->body, note_op, &row);
    ir_walk(sweep->function->body, note_stray_load, &row);
    if (row.is_irregular || !row.writer || !is_worth_it(sweep, &row))
        return false;
    int64_t slots = independent_trips(row.writer);

    rewrite_sweep(&row.rewriter, sweep, "making cells of a row");
    translation_note_rewrite(sweep->translation, "returned row made cells");
    insert_axis(sweep, AXIS_X, slots);
    simplify(sweep);
    return true;
}
