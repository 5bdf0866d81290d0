/* Cuts a long loop whose count differs a little from cell to cell, as a correlation's does with its lag, in
 * two. The first has the iterations that every cell makes, so it can be sliced and tiled like any fixed loop.
 */
#include "translate/optimise/rewrite.h"

enum { FEWEST_COMMON_TRIPS = 256, LARGEST_COPIED_BODY = 100 };

typedef struct peeling {
    rewriter rewriter;
    bool has_changed;
} peeling;

static bool has_common_part(const ir_op *op)
{
    if (op->code != IR_FOR || op->block->owner || op->result_count == 0)
        return false;
    const ir_block *body = op->bodies[0];
    ir_range trips = ir_control(op)->range;

    return !trips.may_be_nan && trips.low >= FEWEST_COMMON_TRIPS && trips.low < trips.high &&
           trips.high <= fmin(2 * trips.low, INT32_MAX) && body->ops.count <= LARGEST_COPIED_BODY &&
           !ir_contains(body, IR_BREAK) && !ir_contains(body, IR_FOR) && !ir_contains(body, IR_LOOP);
}

static ir_op *peel_loop(rewriter *rewriter, ir_op *op)
{
    if (!has_common_part(op))
        return rewrite_copy(rewriter, op);
    ir_builder *builder = rewriter->builder;
    const ir_block *body = op->bodies[0];
    ir_op *common = ir_size(builder, IR_WHOLE, "common_trips", (int64_t)ir_control(op)->range.low);

    rewrite_counted_loop(rewriter, op, common);
    ir_op *rest = ir_begin_for(builder, ir_binary(builder, IR_SUB, copy_of(rewriter, ir_control(op)), common),
                               rewrite_slots(rewriter, op, op->results), op->result_count);
    rewriter->copies[body->counter->id] = ir_binary(builder, IR_ADD, rest->bodies[0]->counter, common);
    set_copies(rewriter, body->carried, rest->bodies[0]->carried, op->result_count);
    ir_end_loop(builder, rest, rewrite_body(rewriter, body));
    set_copies(rewriter, op->results, rest->results, op->result_count);
    ((peeling *)rewriter)->has_changed = true;
    translation_note_rewrite(rewriter->sweep->translation, "common iterations peeled");
    return NULL;
}

static void note_varying_count(ir_op *op, void *found)
{
    *(bool *)found |=
        op->code == IR_FOR && !op->block->owner && ir_control(op)->arg_count > 0 && op->result_count > 0;
}

bool peel_common_trips(sweep *sweep)
{
    peeling peeling = {{.replace = peel_loop}, false};
    bool may_vary = false;

    ir_walk(sweep->function->body, note_varying_count, &may_vary);
    if (!may_vary)
        return false;
    find_ranges(sweep);
    rewrite_sweep(&peeling.rewriter, sweep, "peeling common iterations");
    return peeling.has_changed;
}
