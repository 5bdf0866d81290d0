#include "translate/schedule/accesses.h"

#include <math.h>
#include <stdlib.h>

#include "translate/analysis/axes.h"
#include "translate/ir/evaluate.h"
#include "translate/schedule/subjects.h"

enum { CALL_COST = 20, DIVISION_COST = 5, GUESSED_TRIPS = 64, MOST_BELIEVED_TRIPS = 1 << 16 };

typedef struct summariser {
    summary *summary;
    LIST(const ir_buffer *) buffers;
    subjects subjects;
    ir_op *subject;
} summariser;

int64_t fixed_trips(const ir_op *loop)
{
    if (loop->code != IR_FOR)
        return -1;
    const ir_op *trips = ir_control(loop);
    const ir_block *body = loop->bodies[0];

    for (size_t i = 0; i < body->ops.count; i++)
        if (body->ops.items[i]->code == IR_BREAK)
            return -1;
    return trips->varies || trips->range.low != trips->range.high ? -1 : (int64_t)fmax(trips->range.low, 0);
}

static bool is_short(const ir_op *op)
{
    return op->type == IR_I32 && op->range.low >= INT16_MIN && op->range.high <= INT16_MAX;
}

bool fits_short(const ir_op *op)
{
    return (op->code == IR_ADD || op->code == IR_SUB || op->code == IR_MUL || op->code == IR_ABS) &&
           is_short(op) && is_short(op->args[0]) && is_short(op->args[op->arg_count - 1]);
}

int nearer_dimension(const memory_access *access, int a, int b)
{
    return llabs(access->stride[a]) <= llabs(access->stride[b]) ? a : b;
}

bool access_is_in_range(const memory_access *access)
{
    const ir_buffer *buffer = access->op->buffer;
    if (buffer->is_padded)
        return access->op->safe;
    return access->is_bounded && access->low >= (double)buffer->first &&
           access->high < (double)(buffer->first + buffer->length);
}

bool access_is_contiguous(const memory_access *access, int dimension)
{
    return access->stride[dimension] == 1 && !((access->gathered | access->sized) >> dimension & 1);
}

bool access_is_copyable(const memory_access *access)
{
    return access->op->code == IR_LOAD && access->is_simple && access_is_in_range(access) &&
           !access->op->buffer->is_aliased && access->op->type != IR_BOOL;
}

static unsigned dimensions_of(const memory_access *access, uint64_t varies)
{
    bool follows_loop = access->loop && (varies & varies_with_loop(access->loop));
    return (unsigned)(varies & VARIES_CELL) | (unsigned)follows_loop << DIMENSION_LOOP;
}

static void add_bounds(memory_access *access, double coefficient, double low, double high)
{
    access->low += coefficient * (coefficient < 0 ? high : low);
    access->high += coefficient * (coefficient < 0 ? low : high);
}

/* A lane that is masked off may hold anything, so only thread ids and counters have bounds to rely on. */
static void add_term(const summary *summary, memory_access *access, const affine_term *term)
{
    const ir_op *atom = term->atom;
    int64_t coefficient = affine_coefficient(term);
    int dimension = -1;

    if (!atom) {
        add_bounds(access, (double)coefficient, 1, 1);
        return;
    }
    if (atom->code == IR_THREAD) {
        dimension = (int)atom->integer;
        add_bounds(access, (double)coefficient, (double)summary->box.first[dimension],
                   (double)summary->box.end[dimension] - 1);
    } else if (atom->code == IR_COUNTER && atom->owner->code == IR_FOR) {
        dimension = atom->owner == access->loop ? DIMENSION_LOOP : -1;
        add_bounds(access, (double)coefficient, 0, ir_control(atom->owner)->range.high - 1);
    } else {
        access->is_bounded = false;
        access->gathered |= dimensions_of(access, atom->varies);
    }
    if (dimension < 0) {
        access->is_simple = false;
        return;
    }
    access->stride[dimension] += coefficient;
    access->sized |= (unsigned)(term->sizes[0] != NULL) << dimension;
}

static void add_access(summariser *summariser, ir_op *op, double weight)
{
    summary *summary = summariser->summary;
    memory_access access = {.op = op,
                            .offset = affine_of(op->args[0]),
                            .index = summary->accesses.count,
                            .loop = summariser->subject,
                            .is_bounded = true,
                            .is_simple = true,
                            .weight = weight};

    for (const ir_op *outer = op->block->owner; outer; outer = outer->block->owner)
        access.is_seldom |= ir_is_seldom(outer);
    access.varies = dimensions_of(&access, op->args[0]->varies);
    for (size_t i = 0; i < access.offset.count; i++)
        add_term(summary, &access, &access.offset.terms[i]);
    LIST_PUSH(summary->translation->arena, summary->accesses, access);
}

static void add_buffer(summariser *summariser, const ir_buffer *buffer)
{
    summary *summary = summariser->summary;

    for (size_t i = summariser->buffers.count; i-- > 0;)
        if (summariser->buffers.items[i] == buffer)
            return;
    LIST_PUSH(summary->translation->arena, summariser->buffers, buffer);
    *(buffer->space == IR_SPACE_PRIVATE ? &summary->private_bytes : &summary->bytes_touched) +=
        buffer->length * (int64_t)element_size(buffer->element);
    summary->has_aliases |= buffer->is_aliased;
}

static double cost_of(ir_code code)
{
    if (ir_is_costly(code))
        return ir_codes[code].math_cost ? ir_codes[code].math_cost : CALL_COST;
    bool divides =
        code == IR_DIV || code == IR_SQRT || code == IR_RSQRT || code == IR_INT_DIV || code == IR_INT_REM;
    return divides ? DIVISION_COST : ir_codes[code].operand_count != 0;
}

static bool is_guess(const summary *summary, const ir_op *loop)
{
    return fixed_trips(loop) < 0 && !(loop->code == IR_FOR && ir_control(loop)->range.high <=
                                                                  fmax(MOST_BELIEVED_TRIPS, summary->cells));
}

/* A loop that walks an array from a place that it has looked up, as a sparse row does, likely takes its
 * cell's share of that array. */
static double share_of_array(const summary *summary, const ir_op *loop)
{
    const ir_block *body = loop->bodies[0];

    for (size_t i = 0; i < body->ops.count; i++) {
        const ir_op *op = body->ops.items[i];
        affine offset = op->code == IR_LOAD ? affine_of(op->args[0]) : (affine){0};
        bool has_counter = false, has_start = false;

        for (size_t j = 0; j < offset.count; j++) {
            const ir_op *atom = offset.terms[j].atom;
            has_counter |= atom == body->counter && affine_coefficient(&offset.terms[j]) == 1;
            has_start |= atom && (atom->code == IR_LOAD || atom->code == IR_RESULT) && atom->block != body;
        }
        if (has_counter && has_start)
            return fmax((double)op->buffer->length / summary->cells, 1);
    }
    return 0;
}

double likely_trips(const summary *summary, const ir_op *loop)
{
    if (fixed_trips(loop) >= 0)
        return (double)fixed_trips(loop);
    double share = share_of_array(summary, loop);
    ir_range trips = loop->code == IR_FOR ? ir_control(loop)->range : (ir_range){0, INFINITY, false, false};

    if (share > 0 || is_guess(summary, loop))
        return fmin(share > 0 ? share : GUESSED_TRIPS, fmax(trips.high, 1));
    return fmax((fmax(trips.low, 0) + trips.high) / 2, 1);
}

const subject *subject_of(const summary *summary, const ir_op *loop)
{
    for (size_t i = 0; loop && i < summary->subjects.count; i++)
        if (summary->subjects.items[i].loop == loop)
            return &summary->subjects.items[i];
    return NULL;
}

static bool is_subject(const summariser *summariser, const ir_op *loop)
{
    if (summariser->subjects == SUBJECTS_OUTERMOST)
        return !loop->block->owner;
    return !ir_contains(loop->bodies[0], IR_FOR) && !ir_contains(loop->bodies[0], IR_LOOP);
}

static double add_block(summariser *summariser, const ir_block *block, double weight);

static double add_op(summariser *summariser, ir_op *op, double weight)
{
    summary *summary = summariser->summary;
    double cost = weight * cost_of(op->code);

    summary->size++;
    summary->float_size += ir_is_float(op->type) && op->arg_count > 0;
    summary->short_loads += op->code == IR_LOAD && is_short(op) && (op->varies & VARIES_CELL);
    summary->has_checks |= op->code == IR_CHECK;
    summary->may_quit |= op->code == IR_CHECK && !op->safe;
    summary->has_open_loops |= op->code == IR_LOOP;
    summary->has_natives |= op->code == IR_NATIVE;
    summary->has_reductions |= op->code == IR_REDUCE;
    summary->has_searches |=
        op->code == IR_REDUCE && is_search(summary->translation->outputs[op->integer].reduce);
    if (op->buffer)
        add_buffer(summariser, op->buffer);
    if (op->buffer && op->buffer->space != IR_SPACE_PRIVATE)
        add_access(summariser, op, weight);
    if (ir_is_loop(op) || op->code == IR_IF)
        summary->branches_along |= (unsigned)(op->varies & VARIES_CELL);
    if (ir_is_loop(op)) {
        summary->loops_along |= (unsigned)(op->varies & VARIES_CELL);
        summary->cost_is_guess |= is_guess(summary, op);
        summary->has_nested_loops |= op->block->owner != NULL;
        weight *= likely_trips(summary, op);
        if (is_subject(summariser, op))
            summariser->subject = op;
    }
    for (size_t j = 0; j < 2 && op->bodies[j]; j++)
        cost +=
            add_block(summariser, op->bodies[j], weight * (j == 0 && ir_is_seldom(op) ? SELDOM_SHARE : 1));
    if (summariser->subject == op) {
        LIST_PUSH(summary->translation->arena, summary->subjects, (subject){.loop = op, .cost = cost});
        summariser->subject = NULL;
    }
    return cost;
}

static double add_block(summariser *summariser, const ir_block *block, double weight)
{
    double cost = 0;

    for (size_t i = 0; i < block->ops.count; i++)
        cost += add_op(summariser, block->ops.items[i], weight);
    return cost;
}

summary *summarise_cells(translation *translation, const ir_function *function, cell_box box,
                         subjects subjects)
{
    summary *result = ARENA_NEW(translation->arena, summary);
    summariser summariser = {.summary = result, .subjects = subjects};

    *result = (summary){.translation = translation,
                        .device = &translation->request->device,
                        .function = function,
                        .box = box,
                        .cells = 1,
                        .cost = 1};
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        result->extent[axis] = box.end[axis] - box.first[axis];
        result->cells *= (double)result->extent[axis];
    }
    result->cost += add_block(&summariser, function->body, 1);

    result->access_of = ARENA_ARRAY(translation->arena, const memory_access *, function->op_count);
    for (size_t i = 0; i < result->accesses.count; i++)
        result->access_of[result->accesses.items[i].op->id] = &result->accesses.items[i];
    describe_subjects(result);
    return result;
}
