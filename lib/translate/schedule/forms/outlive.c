/* A cell that quit at a failed check would miss its group's barriers, and a loop that may quit cannot start
 * its loads early. In this form a cell records its failure and goes on. What it computes then is never used,
 * since the run has failed, but it must stay inside its arrays, not trap, and end. A cell's first failure is
 * the one on record, because a record is claimed once. */
#include "translate/schedule/build.h"
#include "translate/schedule/forms/forms.h"

typedef struct outliving {
    rewriter rewriter;
    const summary *summary;
    ir_op *is_sound; /* no check has failed that the present operation may rely on */
    bool records;
} outliving;

/* Offset 0 stands in for one that may be wild. A literal step stays outside, so that the fields of a record
 * are still neighbours. */
static ir_op *tame_offset(const outliving *outliving, ir_op *offset, int64_t length)
{
    ir_builder *builder = outliving->rewriter.builder;

    if (offset->code == IR_ADD && offset->args[1]->code == IR_CONST && offset->args[1]->integer >= 0 &&
        offset->args[1]->integer < length)
        return ir_binary(builder, IR_ADD, tame_offset(outliving, offset->args[0], 0), offset->args[1]);
    if (offset->code == IR_CONVERT && offset->args[0]->type == IR_I32)
        return ir_convert(builder, offset->type, tame_offset(outliving, offset->args[0], 0));
    return ir_select(builder, outliving->is_sound, offset, ir_int(builder, offset->type, 0));
}

static ir_op *outlive_access(outliving *outliving, ir_op *op)
{
    rewriter *rewriter = &outliving->rewriter;
    const memory_access *access = outliving->summary->access_of[op->id];
    ir_op *operands[3] = {copy_of(rewriter, op->args[0])};

    for (size_t i = 1; i < op->arg_count; i++)
        operands[i] = copy_of(rewriter, op->args[i]);
    if (ir_is_const(outliving->is_sound, 1) || op->args[0]->code == IR_CONST ||
        (access && access_is_in_range(access)))
        return rewrite_copy(rewriter, op);
    operands[0] =
        tame_offset(outliving, operands[0], op->buffer ? op->buffer->first + op->buffer->length : 0);
    return rewrite_as(rewriter, op, op->type, operands);
}

static ir_op **with_flag(const outliving *outliving, ir_op *const *values, size_t count, ir_op *flag)
{
    ir_op **all = ARENA_ARRAY(outliving->rewriter.builder->arena, ir_op *, count + 1);

    for (size_t i = 0; i < count; i++)
        all[i] = copy_of(&outliving->rewriter, values[i]);
    all[count] = flag;
    return all;
}

static void outlive_if(outliving *outliving, const ir_op *op)
{
    rewriter *rewriter = &outliving->rewriter;
    ir_op *before = outliving->is_sound,
          *copy = ir_begin_if(rewriter->builder, copy_of(rewriter, op->args[0]));

    copy->integer = op->integer;
    for (size_t side = 0; side < 2; side++) {
        outliving->is_sound = before;
        rewrite_body(rewriter, op->bodies[side]);
        ir_op **yields =
            with_flag(outliving, op->bodies[side]->yields, op->result_count, outliving->is_sound);
        if (side == 0)
            ir_begin_else(rewriter->builder, copy, yields, op->result_count + 1);
        else
            ir_end_if(rewriter->builder, copy, yields);
    }
    set_copies(rewriter, op->results, copy->results, op->result_count);
    outliving->is_sound = copy->results[op->result_count];
}

typedef struct carried_search {
    bool *follows; /* by id: it depends on what an earlier iteration left */
    bool steers;   /* such a value is an offset, or counts a loop */
} carried_search;

static void follow_carried(ir_op *op, void *context)
{
    carried_search *search = context;

    for (size_t i = 0; i < op->arg_count; i++)
        search->follows[op->id] |= search->follows[op->args[i]->id];
    for (size_t i = 0; i < op->result_count; i++)
        search->follows[op->results[i]->id] = true;
    search->steers |= ir_is_loop(op) || (op->buffer && op->buffer->space == IR_SPACE_PRIVATE) ||
                      ((op->buffer || op->code == IR_REDUCE) && search->follows[op->args[0]->id]);
}

/* If not, a failure in one iteration cannot lead a later one astray. */
static bool is_steered_by_carried(const outliving *outliving, const ir_op *loop)
{
    carried_search search = {
        ARENA_ARRAY(outliving->rewriter.builder->arena, bool, outliving->summary->function->op_count), false};

    for (size_t i = 0; i < loop->result_count; i++)
        search.follows[loop->bodies[0]->carried[i]->id] = true;
    ir_walk(loop->bodies[0], follow_carried, &search);
    return search.steers;
}

/* A count that a check has bounded may be anything now. A cell with a count of its own makes no iteration
 * after a failure, so its iterations start sound. */
static ir_op *tame_trips(outliving *outliving, const ir_op *control)
{
    ir_builder *builder = outliving->rewriter.builder;
    ir_op *trips = copy_of(&outliving->rewriter, control), *is_sound = outliving->is_sound;
    double most = fmin(control->range.high, control->type == IR_I32 ? INT32_MAX : 0x1p53);

    if (ir_is_const(is_sound, 1) || (control->arg_count == 0 && !control->owner))
        return trips;
    trips = ir_binary(builder, IR_MIN, trips, ir_size(builder, trips->type, "most", (int64_t)most));
    if (!control->varies && control->range.high < INT32_MAX)
        return trips;
    outliving->is_sound = ir_bool(builder, true);
    return ir_select(builder, is_sound, trips, ir_int(builder, trips->type, 0));
}

/* The copy carries one more value: whether all is sound so far. */
static ir_op *copy_with_flag(outliving *outliving, const ir_op *loop)
{
    rewriter *rewriter = &outliving->rewriter;
    ir_builder *builder = rewriter->builder;
    const ir_block *body = loop->bodies[0];
    size_t count = loop->result_count;
    ir_op **initial = with_flag(outliving, loop->args, count, outliving->is_sound);
    ir_op *copy = loop->code == IR_FOR
                      ? ir_begin_for(builder, tame_trips(outliving, ir_control(loop)), initial, count + 1)
                      : ir_begin_loop(builder, body->counter->type, initial, count + 1);
    ir_op *so_far = copy->bodies[0]->carried[count];

    set_copies(rewriter, &body->counter, &copy->bodies[0]->counter, 1);
    set_copies(rewriter, body->carried, copy->bodies[0]->carried, count);
    if (loop->code == IR_LOOP) {
        ir_break(builder, ir_not(builder, so_far), copy->bodies[0]->carried);
        outliving->is_sound = ir_bool(builder, true);
    } else if (ir_contains(body, IR_CHECK) && is_steered_by_carried(outliving, loop)) {
        outliving->is_sound = so_far;
    }
    for (size_t i = 0; i < body->ops.count; i++) {
        ir_op *op = body->ops.items[i];

        if (op->code == IR_BREAK)
            ir_break(builder, copy_of(rewriter, ir_control(op)),
                     with_flag(outliving, op->args, count,
                               ir_binary(builder, IR_AND, so_far, outliving->is_sound)));
        else
            rewrite_op(rewriter, op);
    }
    ir_end_loop(
        builder, copy,
        with_flag(outliving, body->yields, count, ir_binary(builder, IR_AND, so_far, outliving->is_sound)));
    return copy;
}

static bool is_repeatable(const ir_op *loop)
{
    const ir_block *body = loop->bodies[0];
    return loop->code == IR_FOR && ir_contains(body, IR_CHECK) && !ir_contains(body, IR_STORE) &&
           !ir_contains(body, IR_REDUCE) && !ir_contains(body, IR_FOR) && !ir_contains(body, IR_LOOP);
}

/* An innermost loop only notes that it has failed, and then runs again to find out how. */
static void outlive_loop(outliving *outliving, const ir_op *loop)
{
    ir_builder *builder = outliving->rewriter.builder;
    ir_op *before = outliving->is_sound;

    outliving->records = !is_repeatable(loop);
    ir_op *copy = copy_with_flag(outliving, loop), *after = copy->results[loop->result_count];
    if (!outliving->records) {
        ir_op *again = ir_begin_if(builder, ir_not(builder, after));

        again->integer = IR_SELDOM;
        outliving->records = true;
        outliving->is_sound = before;
        copy_with_flag(outliving, loop);
        build_end_when(builder, again);
    }
    set_copies(&outliving->rewriter, loop->results, copy->results, loop->result_count);
    outliving->is_sound = ir_contains(loop->bodies[0], IR_CHECK) ? after : before;
}

static ir_op *outlive_op(rewriter *rewriter, ir_op *op)
{
    outliving *outliving = (struct outliving *)rewriter;

    if (!outliving->is_sound)
        outliving->is_sound = ir_bool(rewriter->builder, true);
    switch (op->code) {
    case IR_CHECK:
        if (outliving->records) {
            ir_op deferred = *op;

            deferred.safe = true;
            rewrite_copy(rewriter, &deferred);
        }
        outliving->is_sound =
            ir_binary(rewriter->builder, IR_AND, outliving->is_sound, copy_of(rewriter, op->args[0]));
        return NULL;
    case IR_IF:
        if (!ir_contains(op->bodies[0], IR_CHECK) && !ir_contains(op->bodies[1], IR_CHECK))
            return rewrite_copy(rewriter, op);
        outlive_if(outliving, op);
        return NULL;
    case IR_FOR:
    case IR_LOOP:
        if (ir_is_const(outliving->is_sound, 1) && !ir_contains(op->bodies[0], IR_CHECK))
            return rewrite_copy(rewriter, op);
        outlive_loop(outliving, op);
        return NULL;
    case IR_LOAD:
    case IR_STORE:
    case IR_REDUCE: return outlive_access(outliving, op);
    default: return rewrite_copy(rewriter, op);
    }
}

static void note_obstacle(ir_op *op, void *is_possible)
{
    bool may_trap = (op->code == IR_INT_DIV || op->code == IR_INT_REM) && !op->safe;

    if (may_trap || op->code == IR_TAKE_TURN || op->code == IR_NATIVE ||
        (op->buffer && op->buffer->length == 0))
        *(bool *)is_possible = false;
}

ir_function *outlive_failures(const summary *summary)
{
    outliving outliving = {.rewriter = {.replace = outlive_op}, .summary = summary, .records = true};
    bool is_possible = summary->may_quit;

    ir_walk(summary->function->body, note_obstacle, &is_possible);
    return is_possible ? rewrite_form(&outliving.rewriter, summary, "outliving failures") : NULL;
}
