/* Chooses what a tile's lanes and rows lie along, from the box and from the strides of the loads and stores.
 */
#include <math.h>

#include "fallback/compile/compiler.h"
#include "translate/analysis/affine.h"
#include "translate/analysis/axes.h"

enum {
    FEW_LANES = 16,     /* with fewer, dispatch costs more than the work */
    GUESSED_TRIPS = 64, /* for a loop whose length is not known */
    SPLIT_TRIPS = 96,   /* a shorter loop does not repay combining its lanes */
    LONG_STRIDE = 8     /* elements, from which each lane has about a cache line of its own */
};

typedef struct traffic {
    double strided[AXIS_COUNT]; /* accesses by one cell that are not neighbours along the axis */
    bool has_private;
} traffic;

static int64_t box_width(const compiler *c, int axis)
{
    return c->routine->box.end[axis] - c->routine->box.first[axis];
}

static uint64_t axis_bit(int axis)
{
    return axis == NO_AXIS ? 0 : UINT64_C(1) << axis;
}

static bool is_shared_access(const ir_op *op)
{
    return op->buffer && op->buffer->space != IR_SPACE_PRIVATE;
}

/* How far an integer moves for one step along the axis or counter with this bit of variance. */
static double stride_of(ir_op *value, uint64_t bit)
{
    affine form = affine_of(value);
    double stride = 0;

    for (size_t i = 0; i < form.count; i++) {
        const ir_op *atom = form.terms[i].atom;
        if (!atom || !(atom->varies & bit))
            continue;
        if (atom->code != IR_THREAD && atom->code != IR_COUNTER)
            return INFINITY;
        stride += (double)affine_coefficient(&form.terms[i]);
    }
    return fabs(stride);
}

static double stride_along(const ir_op *access, uint64_t bit)
{
    return stride_of(access->args[0], bit);
}

static double expected_trips(const ir_op *loop)
{
    if (loop->code != IR_FOR)
        return GUESSED_TRIPS;
    ir_range trips = ir_control(loop)->range;
    return fmax(1, fmin(trips.high, fmax(GUESSED_TRIPS, 64 * trips.low)));
}

static void count_uses(compiler *c, ir_op *const *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        c->values[values[i]->id].uses++;
}

static void weigh_block(compiler *c, const ir_block *block, double weight, traffic *traffic)
{
    if (block->owner)
        count_uses(c, block->yields, block->owner->result_count);
    for (size_t i = 0; i < block->ops.count; i++) {
        const ir_op *op = block->ops.items[i];

        count_uses(c, op->args, op->arg_count);
        c->traits.cost += weight;
        traffic->has_private |= op->buffer && op->buffer->space == IR_SPACE_PRIVATE;
        for (int axis = 0; axis < AXIS_COUNT && is_shared_access(op); axis++)
            if (stride_along(op, axis_bit(axis)) > 1)
                traffic->strided[axis] += weight;
        for (size_t j = 0; j < 2 && op->bodies[j]; j++)
            weigh_block(c, op->bodies[j], ir_is_loop(op) ? weight * expected_trips(op) : weight, traffic);
    }
}

/* Of two that are long enough, the one with clearly fewer strided accesses; failing that, the longer. */
static bool is_better_axis(const compiler *c, const traffic *traffic, int axis, int other)
{
    if (box_width(c, axis) < FEW_LANES || box_width(c, other) < FEW_LANES)
        return box_width(c, axis) > box_width(c, other);
    return 2 * traffic->strided[axis] < traffic->strided[other];
}

static int best_axis(const compiler *c, const traffic *traffic, int taken)
{
    int best = NO_AXIS;

    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        if (axis == taken || box_width(c, axis) == 1)
            continue;
        if (best == NO_AXIS || is_better_axis(c, traffic, axis, best))
            best = axis;
    }
    return best;
}

/* The lanes' totals are folded by loops that exist for these three only. */
static const combiner *combiner_for_lanes(const compiler *c, const ir_op *loop)
{
    const char *why_not;

    if (loop->code != IR_FOR || loop->varies & VARIES_CELL || expected_trips(loop) < SPLIT_TRIPS)
        return NULL;
    const combiner *found = find_combiner(c->arena, c->function, loop, !c->may_reorder_sums, &why_not);
    for (size_t i = 0; found && i < found->count; i++)
        if (found->parts[i].code != IR_ADD && found->parts[i].code != IR_MIN &&
            found->parts[i].code != IR_MAX)
            return NULL;
    return found;
}

/* Whether the loop's loads follow its counter, and one of them would be a gather that no row shares. */
static bool reads_along_counter(const compiler *c, const ir_op *loop)
{
    const tiling *tiling = &c->routine->tiling;
    const ir_block *body = loop->bodies[0];
    bool gains = false;

    for (size_t i = 0; i < body->ops.count; i++) {
        const ir_op *op = body->ops.items[i];
        if (op->code != IR_LOAD)
            continue;
        double stride = stride_along(op, axis_bit(tiling->across));
        if (stride_along(op, varies_with_loop(loop)) > fmax(stride, 1))
            return false;
        gains |= stride >= LONG_STRIDE && (tiling->down == NO_AXIS || op->varies & axis_bit(tiling->down));
    }
    return gains;
}

/* Marks the outermost loops that gain from being split, and gives their share of a cell's cost. */
static double mark_split_loops(compiler *c, const ir_block *block, double weight, bool has_few_cells)
{
    double cost = 0;

    for (size_t i = 0; i < block->ops.count; i++) {
        const ir_op *op = block->ops.items[i];
        double inner = ir_is_loop(op) ? weight * expected_trips(op) : weight;

        if (ir_is_loop(op) && (has_few_cells || reads_along_counter(c, op)))
            c->values[op->id].split = combiner_for_lanes(c, op);
        if (c->values[op->id].split) {
            cost += inner * (double)op->bodies[0]->ops.count;
            continue;
        }
        for (size_t j = 0; j < 2 && op->bodies[j]; j++)
            cost += mark_split_loops(c, op->bodies[j], inner, has_few_cells);
    }
    return cost;
}

/* What is outside the split loops then runs on a few cells at a time, so it must be little. */
static void consider_splitting(compiler *c)
{
    tiling *tiling = &c->routine->tiling;
    bool has_few_cells = box_width(c, tiling->across) < FEW_LANES;
    double split_cost = mark_split_loops(c, c->function->body, 1, has_few_cells);

    if (split_cost > (has_few_cells ? 0.5 : 0.9) * c->traits.cost) {
        tiling->down = tiling->across;
        tiling->across = NO_AXIS;
        return;
    }
    for (uint32_t id = 0; id < c->function->op_count; id++)
        c->values[id].split = NULL;
}

static void note_tile_needs(ir_op *op, void *context)
{
    compiler *c = context;
    uint64_t across = axis_bit(c->routine->tiling.across), down = axis_bit(c->routine->tiling.down);

    /* Neighbouring rows of a triangle make nearly the same iterations. */
    bool is_triangle = op->code == IR_FOR && !(op->varies & across) && stride_of(ir_control(op), down) == 1;
    c->traits.has_divergent_loop |= ir_is_loop(op) && op->varies & (across | down) && !is_triangle;
    if (!down || !is_shared_access(op) || !(op->varies & across))
        return;
    bool is_shared = !(op->varies & down) && op->block->loop_depth > 0;
    bool is_transposed = stride_along(op, across) >= LONG_STRIDE && stride_along(op, down) < LONG_STRIDE;
    c->traits.wants_rows |= is_shared || is_transposed;
}

void choose_tiling(compiler *c)
{
    tiling *tiling = &c->routine->tiling;
    traffic traffic = {0};

    weigh_block(c, c->function->body, 1, &traffic);
    tiling->across = best_axis(c, &traffic, NO_AXIS);
    tiling->down = best_axis(c, &traffic, tiling->across);
    if (tiling->across == NO_AXIS)
        tiling->across = AXIS_X;
    if (!c->options.is_plain && !traffic.has_private)
        consider_splitting(c);
    ir_walk(c->function->body, note_tile_needs, c);
}

shape cell_shape(const compiler *c)
{
    const tiling *tiling = &c->routine->tiling;
    return (tiling->across != NO_AXIS ? SHAPE_ACROSS : 0) | (tiling->down != NO_AXIS ? SHAPE_DOWN : 0);
}

shape shape_of(const compiler *c, const ir_op *op)
{
    uint64_t across = axis_bit(c->routine->tiling.across), down = axis_bit(c->routine->tiling.down);

    for (const ir_block *block = op->block; !across && block->owner; block = block->parent)
        if (c->values[block->owner->id].split)
            across = varies_with_loop(block->owner);
    return (op->varies & across ? SHAPE_ACROSS : 0) | (op->varies & down ? SHAPE_DOWN : 0);
}
