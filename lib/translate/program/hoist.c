/* A loop that every cell runs, and that ignores an axis, need run only once along that axis. It becomes a
 * sweep of its own over a box that is one cell thick there, and leaves its results in scratch buffers.
 *
 * That sweep is the kernel up to the loop, checks included, so it reads only what a real cell would. */
#include "translate/program/hoist.h"

#include "translate/analysis/axes.h"
#include "translate/optimise/rewrite.h"

/* Below these, another launch and a trip through memory cost more than they save. */
enum { FEWEST_REPEATS = 8, LEAST_WORK = 48, MOST_SWEEPS = 8 };

typedef struct hoisting {
    rewriter rewriter;
    ir_op *construct;
    cell_box box;        /* of the earlier sweep */
    ir_buffer **scratch; /* for each result */
} hoisting;

typedef struct effects {
    uint64_t varies;
    bool has_loop, touches_memory;
} effects;

static void add_effects(ir_op *op, void *context)
{
    effects *effects = context;

    effects->varies |= op->varies;
    for (size_t i = 0; i < op->result_count; i++)
        effects->varies |= op->results[i]->varies;
    effects->has_loop |= ir_is_loop(op);
    effects->touches_memory |= (ir_codes[op->code].flags & IR_EFFECT) && op->code != IR_CHECK;
}

static double work_of(const ir_op *op)
{
    double work = 0;

    if (!op->bodies[0])
        return 1;
    for (size_t side = 0; side < 2 && op->bodies[side]; side++)
        for (size_t i = 0; i < op->bodies[side]->ops.count; i++)
            work += work_of(op->bodies[side]->ops.items[i]);
    return 1 + (ir_is_loop(op) ? work * (op->bodies[0]->counter->range.high + 1) : work);
}

/* How a result is stored, or IR_VOID if the device cannot. */
static ir_type stored_type(const translation *translation, const ir_op *result)
{
    if (result->type != IR_WHOLE)
        return result->type;
    if (range_contains(range_of_type(IR_I32), result->range))
        return IR_I32;
    if (range_is_whole_below(result->range, EXACT_F64))
        return IR_I64;
    return translation->request->device.has_fp64 ? IR_F64 : IR_VOID;
}

static bool is_worth_hoisting(const sweep *sweep, ir_op *op, cell_box *box)
{
    effects effects = {0};

    add_effects(op, &effects);
    for (size_t side = 0; side < 2 && op->bodies[side]; side++)
        ir_walk(op->bodies[side], add_effects, &effects);
    if (!effects.has_loop || effects.touches_memory || op->result_count == 0)
        return false;
    for (size_t i = 0; i < op->result_count; i++)
        if (stored_type(sweep->translation, op->results[i]) == IR_VOID)
            return false;
    *box = sweep->box;
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (!(effects.varies >> axis & 1))
            box->end[axis] = box->first[axis] + 1;
    return box_cell_count(&sweep->box) >= FEWEST_REPEATS * box_cell_count(box) && work_of(op) >= LEAST_WORK;
}

/* The row-major number of this cell's counterpart in the earlier sweep. */
static ir_op *scratch_offset(const hoisting *hoisting)
{
    ir_builder *builder = hoisting->rewriter.builder;
    ir_op *offset = ir_int(builder, IR_WHOLE, 0);

    for (int axis = AXIS_COUNT - 1; axis >= 0; axis--) {
        int64_t extent = box_extent(&hoisting->box, axis);
        if (extent == 1)
            continue;
        if (!ir_is_const(offset, 0))
            offset = ir_binary(builder, IR_MUL, offset,
                               ir_size(builder, IR_WHOLE,
                                       arena_format(builder->arena->whole, "cells_%c", "xyz"[axis]), extent));
        offset =
            ir_binary(builder, IR_ADD, offset,
                      position_in_box(builder, ir_leaf(builder, IR_THREAD, IR_WHOLE, axis), &hoisting->box));
    }
    return offset;
}

static ir_function *build_earlier_sweep(hoisting *hoisting, sweep *sweep)
{
    rewriter *rewriter = &hoisting->rewriter;
    const ir_op *construct = hoisting->construct;

    rewriter->replace = rewrite_copy;
    rewrite_begin(rewriter, sweep);
    for (ir_op **op = sweep->function->body->ops.items;; op++) {
        rewrite_op(rewriter, *op);
        if (*op == construct)
            break;
    }
    for (size_t i = 0; i < construct->result_count; i++) {
        ir_buffer *scratch = hoisting->scratch[i];
        ir_store(rewriter->builder, scratch, scratch_offset(hoisting),
                 ir_convert(rewriter->builder, scratch->type, copy_of(rewriter, construct->results[i])));
    }
    return rewrite_end(rewriter, "hoisting a loop");
}

static ir_op *load_results(rewriter *rewriter, ir_op *op)
{
    const hoisting *hoisting = (const struct hoisting *)rewriter;

    if (op != hoisting->construct)
        return rewrite_copy(rewriter, op);
    for (size_t i = 0; i < op->result_count; i++) {
        ir_op *loaded = ir_load(rewriter->builder, hoisting->scratch[i], scratch_offset(hoisting));
        loaded = ir_convert(rewriter->builder, op->results[i]->type, loaded);
        set_copies(rewriter, &op->results[i], &loaded, 1);
    }
    return NULL;
}

static bool writes_output(const ir_op *op)
{
    for (size_t side = 0; side < 2 && op->bodies[side]; side++)
        if (ir_contains(op->bodies[side], IR_WRITE) || ir_contains(op->bodies[side], IR_REDUCE))
            return true;
    return op->code == IR_WRITE || op->code == IR_REDUCE || op->code == IR_TAKE_TURN;
}

static bool find_construct(const sweep *sweep, hoisting *hoisting)
{
    const ir_block *body = sweep->function->body;

    if (!ir_contains(body, IR_FOR) && !ir_contains(body, IR_LOOP))
        return false;
    find_ranges(sweep);
    find_variance(sweep->function);
    for (size_t i = 0; i < body->ops.count && !writes_output(body->ops.items[i]); i++) {
        hoisting->construct = body->ops.items[i];
        if (is_worth_hoisting(sweep, hoisting->construct, &hoisting->box))
            return true;
    }
    return false;
}

sweep_list hoist_loops(sweep *sweep)
{
    translation *translation = sweep->translation;
    sweep_list earlier = {0};
    hoisting hoisting = {0};

    while (earlier.count < MOST_SWEEPS && box_cell_count(&sweep->box) > 0 &&
           find_construct(sweep, &hoisting)) {
        hoisting.scratch = ARENA_ARRAY(translation->arena, ir_buffer *, hoisting.construct->result_count);
        for (size_t i = 0; i < hoisting.construct->result_count; i++) {
            const ir_op *result = hoisting.construct->results[i];
            hoisting.scratch[i] = translation_add_scratch(
                translation, result->name ? result->name : "hoisted", stored_type(translation, result),
                (int64_t)box_cell_count(&hoisting.box));
        }
        LIST_PUSH(translation->arena, earlier,
                  (struct sweep){translation, hoisting.box, build_earlier_sweep(&hoisting, sweep)});
        hoisting.rewriter.replace = load_results;
        rewrite_sweep(&hoisting.rewriter, sweep, "loading a hoisted loop's results");
    }
    return earlier;
}
