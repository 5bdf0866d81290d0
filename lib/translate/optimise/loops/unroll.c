/* Unrolls loops whose count is a small constant, innermost first, while the code stays small. A loop with
 * a break is unrolled only to get a local array into registers; its iterations then run under predicates. */
#include "translate/ir/evaluate.h"
#include "translate/optimise/rewrite.h"

/* In operations. A 7 x 7 stencil over four channels fits the generous size. */
enum {
    MODEST_SIZE = 64,
    GENEROUS_SIZE = 1600,
    LARGEST_FUNCTION = 4000,
    MATH_SIZE = 12,
    MOST_CPU_CALLS = 8, /* of long functions; more would not be inlined */
    MOST_TRIPS = 32,
    MOST_TRIPS_OVER_ARRAY = 128
};

typedef struct unrolling {
    rewriter rewriter;
    bool is_generous, is_for_cpu, has_fp64;
    bool *is_chosen; /* by id */
    double room;     /* for the function to grow */
    bool has_chosen;
} unrolling;

/* Of a block, once the loops chosen in it are unrolled. */
typedef struct contents {
    double size, calls;
    bool has_loop, has_break;
    bool may_overflow;  /* and fail the run, if it were computed for an iteration that is not made */
    bool indexes_array; /* a local one, which unrolling may let into registers */
} contents;

static contents choose_in(unrolling *unrolling, const ir_block *block);

static bool is_worth_unrolling(const unrolling *unrolling, double trips, contents body)
{
    double size = trips * body.size;

    if (body.has_break && (!body.indexes_array || body.has_loop || body.may_overflow || trips > MOST_TRIPS))
        return false;
    if (trips <= 1)
        return true;
    if (size > MODEST_SIZE && size - body.size > unrolling->room)
        return false;
    if (body.indexes_array)
        return trips <= MOST_TRIPS_OVER_ARRAY && size <= (body.has_loop ? GENEROUS_SIZE / 4 : GENEROUS_SIZE);
    if (unrolling->is_for_cpu && trips * body.calls > MOST_CPU_CALLS)
        return false;
    return !body.has_loop && trips <= MOST_TRIPS &&
           size <= (unrolling->is_generous ? GENEROUS_SIZE : MODEST_SIZE);
}

static contents choose_loop(unrolling *unrolling, const ir_op *loop)
{
    contents body = choose_in(unrolling, loop->bodies[0]);

    if (loop->code == IR_FOR && ir_control(loop)->code == IR_CONST &&
        is_worth_unrolling(unrolling, ir_control(loop)->number, body)) {
        double size = fmax(ir_control(loop)->number, 0) * body.size;
        unrolling->is_chosen[loop->id] = unrolling->has_chosen = true;
        unrolling->room -= size - body.size;
        body.size = size;
        body.calls *= ir_control(loop)->number;
    } else {
        body.has_loop = true;
    }
    return body;
}

static void include(contents *total, contents part)
{
    total->size += part.size;
    total->calls += part.calls;
    total->has_loop |= part.has_loop;
    total->may_overflow |= part.may_overflow;
    total->indexes_array |= part.indexes_array;
}

static contents choose_in(unrolling *unrolling, const ir_block *block)
{
    contents total = {0};

    for (size_t i = 0; i < block->ops.count; i++) {
        const ir_op *op = block->ops.items[i];

        total.size += ir_is_approximate(op->code) ? MATH_SIZE : op->code == IR_RANDOM ? 4 * MATH_SIZE : 1;
        total.calls += ir_is_approximate(op->code);
        total.has_break |= op->code == IR_BREAK;
        total.may_overflow |= !unrolling->has_fp64 && op->type == IR_WHOLE && op->code != IR_LOAD &&
                              !range_is_whole_below(op->range, EXACT_F64);
        total.indexes_array |=
            op->buffer && op->buffer->space == IR_SPACE_PRIVATE && op->args[0]->code != IR_CONST;
        if (ir_is_loop(op))
            include(&total, choose_loop(unrolling, op));
        for (size_t side = 0; op->code == IR_IF && side < 2; side++)
            include(&total, choose_in(unrolling, op->bodies[side]));
    }
    return total;
}

static bool is_fixed_element(const rewriter *rewriter, const ir_op *op)
{
    if (!op->buffer || op->buffer->space != IR_SPACE_PRIVATE)
        return false;
    const ir_op *offset = copy_of(rewriter, op->args[0]);
    return offset->code == IR_CONST && offset->number >= 0 && offset->number < (double)op->buffer->length;
}

/* A break of an unrolled loop: whether the loop goes on past it, and the results if it does not. */
typedef struct unrolled_exit {
    ir_op *is_running;
    ir_op **results;
} unrolled_exit;

/* The carried values go on changing after a break, so that induction variables stay constants. */
static void unroll(rewriter *rewriter, const ir_op *loop)
{
    ir_builder *builder = rewriter->builder;
    const ir_block *body = loop->bodies[0];
    ir_op **values = rewrite_slots(rewriter, loop, loop->args), *is_running = ir_bool(builder, true);
    LIST(unrolled_exit) exits = {0};

    for (int iteration = 0; iteration < ir_control(loop)->number; iteration++) {
        rewriter->copies[body->counter->id] = ir_int(builder, body->counter->type, iteration);
        set_copies(rewriter, body->carried, values, loop->result_count);
        for (size_t i = 0; i < body->ops.count; i++) {
            ir_op *op = body->ops.items[i];

            if (op->code != IR_BREAK) {
                bool is_harmless = op->code == IR_LOAD && is_fixed_element(rewriter, op);
                rewrite_if_true(rewriter, op, is_harmless ? ir_bool(builder, true) : is_running);
                continue;
            }
            is_running =
                ir_binary(builder, IR_AND, is_running, ir_not(builder, copy_of(rewriter, ir_control(op))));
            unrolled_exit exit = {is_running, rewrite_slots(rewriter, loop, op->args)};
            LIST_PUSH(rewriter->arena, exits, exit);
        }
        values = rewrite_slots(rewriter, loop, body->yields);
    }
    if (exits.count)
        translation_note_rewrite(rewriter->sweep->translation, "loop with early exits unrolled");
    for (size_t k = exits.count; k-- > 0;)
        for (size_t i = 0; i < loop->result_count; i++)
            values[i] = ir_select(builder, exits.items[k].is_running, values[i], exits.items[k].results[i]);
    set_copies(rewriter, loop->results, values, loop->result_count);
}

static ir_op *unroll_op(rewriter *rewriter, ir_op *op)
{
    if (op->code == IR_IF && copy_of(rewriter, ir_control(op))->code == IR_CONST) {
        const ir_block *taken = op->bodies[!copy_of(rewriter, ir_control(op))->integer];
        set_copies(rewriter, op->results, rewrite_body(rewriter, taken), op->result_count);
        return NULL;
    }
    if (!((unrolling *)rewriter)->is_chosen[op->id])
        return rewrite_copy(rewriter, op);
    unroll(rewriter, op);
    return NULL;
}

bool unroll_loops(sweep *sweep, bool generously)
{
    const ir_function *function = sweep->function;
    unrolling unrolling = {.rewriter = {.replace = unroll_op},
                           .is_generous = generously,
                           .is_for_cpu = sweep->translation->request->device.kind == DEVICE_CPU,
                           .has_fp64 = sweep->translation->request->device.has_fp64,
                           .is_chosen = ARENA_ARRAY(function->arena, bool, function->op_count),
                           .room = LARGEST_FUNCTION - (double)function->op_count};

    choose_in(&unrolling, function->body);
    if (unrolling.has_chosen)
        rewrite_sweep(&unrolling.rewriter, sweep, "unrolling");
    return unrolling.has_chosen;
}
