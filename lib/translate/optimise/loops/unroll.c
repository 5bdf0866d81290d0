/* Unrolls loops whose count is a small constant, innermost first, while the code stays small. */
#include "translate/ir/evaluate.h"
#include "translate/optimise/rewrite.h"

/* In operations. A 7 x 7 stencil over four channels fits the generous size. */
enum {
    MODEST_SIZE = 64,
    GENEROUS_SIZE = 1600,
    LARGEST_FUNCTION = 4000,
    MATH_SIZE = 12,
    MOST_TRIPS = 32,
    MOST_TRIPS_OVER_ARRAY = 128
};

typedef struct unrolling {
    rewriter rewriter;
    bool is_generous;
    bool *is_chosen; /* by id */
    double room;     /* for the function to grow */
    bool has_chosen;
} unrolling;

/* Of a block, once the loops chosen in it are unrolled. */
typedef struct contents {
    double size;
    bool has_loop, has_break;
    bool indexes_array; /* a local one, which unrolling may let into registers */
} contents;

static contents choose_in(unrolling *unrolling, const ir_block *block);

static bool is_worth_unrolling(const unrolling *unrolling, double trips, contents body)
{
    double size = trips * body.size;

    if (body.has_break || trips <= 1)
        return !body.has_break;
    if (size > MODEST_SIZE && size - body.size > unrolling->room)
        return false;
    if (body.indexes_array)
        return trips <= MOST_TRIPS_OVER_ARRAY && size <= (body.has_loop ? GENEROUS_SIZE / 4 : GENEROUS_SIZE);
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
    } else {
        body.has_loop = true;
    }
    return body;
}

static void include(contents *total, contents part)
{
    total->size += part.size;
    total->has_loop |= part.has_loop;
    total->indexes_array |= part.indexes_array;
}

static contents choose_in(unrolling *unrolling, const ir_block *block)
{
    contents total = {0};

    for (size_t i = 0; i < block->ops.count; i++) {
        const ir_op *op = block->ops.items[i];

        total.size += ir_is_approximate(op->code) ? MATH_SIZE : op->code == IR_RANDOM ? 4 * MATH_SIZE : 1;
        total.has_break |= op->code == IR_BREAK;
        total.indexes_array |=
            op->buffer && op->buffer->space == IR_SPACE_PRIVATE && op->args[0]->code != IR_CONST;
        if (ir_is_loop(op))
            include(&total, choose_loop(unrolling, op));
        for (size_t side = 0; op->code == IR_IF && side < 2; side++)
            include(&total, choose_in(unrolling, op->bodies[side]));
    }
    return total;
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

    const ir_block *body = op->bodies[0];
    ir_op **values = rewrite_slots(rewriter, op, op->args);
    for (int iteration = 0; iteration < ir_control(op)->number; iteration++) {
        rewriter->copies[body->counter->id] = ir_int(rewriter->builder, body->counter->type, iteration);
        set_copies(rewriter, body->carried, values, op->result_count);
        values = rewrite_body(rewriter, body);
    }
    set_copies(rewriter, op->results, values, op->result_count);
    return NULL;
}

bool unroll_loops(sweep *sweep, bool generously)
{
    const ir_function *function = sweep->function;
    unrolling unrolling = {.rewriter = {.replace = unroll_op},
                           .is_generous = generously,
                           .is_chosen = ARENA_ARRAY(function->arena, bool, function->op_count),
                           .room = LARGEST_FUNCTION - (double)function->op_count};

    choose_in(&unrolling, function->body);
    if (unrolling.has_chosen)
        rewrite_sweep(&unrolling.rewriter, sweep, "unrolling");
    return unrolling.has_chosen;
}
