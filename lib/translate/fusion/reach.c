#include "translate/fusion/reach.h"

#include "translate/optimise/arithmetic.h"

/* Past these, a tile would be mostly halo. */
enum { FARTHEST = 1 << 14, NEAR_FRACTION = 3, MOST_DEPTH = 8 };

typedef struct axis_finder {
    facts *facts;
    ir_op *thread;
    double extent; /* of the cells */
    bool may_wrap; /* the array has that extent too */
} axis_finder;

static const offsets far = {0};

static offsets between(const axis_finder *finder, double low, double high, bool wraps)
{
    double limit = fmin(FARTHEST, finder->extent / NEAR_FRACTION);

    return low >= -limit && high <= limit ? (offsets){(int)low, (int)high, true, wraps} : far;
}

static offsets offsets_by_range(const axis_finder *finder, ir_op *subscript)
{
    ir_range gap = facts_difference(finder->facts, subscript, finder->thread);

    if (!range_is_whole_below(gap, EXACT_F64))
        return far;
    double turns = finder->may_wrap ? finder->extent * round((gap.low + gap.high) / 2 / finder->extent) : 0;
    return between(finder, gap.low - turns, gap.high - turns, turns != 0);
}

static offsets offsets_of(const axis_finder *finder, ir_op *subscript, int depth);

static offsets offsets_of_choice(const axis_finder *finder, ir_op *condition, ir_op *const sides[2],
                                 int depth)
{
    offsets found[2];

    for (size_t side = 0; side < 2; side++) {
        size_t mark = facts_mark(finder->facts);

        facts_assume(finder->facts, condition, side == 0);
        found[side] = offsets_of(finder, sides[side], depth + 1);
        facts_restore(finder->facts, mark);
    }
    if (!found[0].is_near || !found[1].is_near)
        return far;
    return between(finder, fmin(found[0].low, found[1].low), fmax(found[0].high, found[1].high),
                   found[0].wraps || found[1].wraps);
}

/* A bound takes the subscript's place only in cells that lie near that end of the axis. */
static offsets offsets_of_clamp(const axis_finder *finder, const ir_op *clamp, int depth)
{
    size_t bounded = range_is_point(clamp->args[0]->range);
    offsets inner = offsets_of(finder, clamp->args[bounded], depth + 1);
    ir_range bound = facts_range(finder->facts, clamp->args[1 - bounded]);

    if (!inner.is_near || inner.wraps || bound.may_be_nan)
        return far;
    return clamp->code == IR_MIN
               ? between(finder, fmin(inner.low, bound.low - (finder->extent - 1)), inner.high, false)
               : between(finder, inner.low, fmax(inner.high, bound.high), false);
}

static offsets offsets_of_mirror(const axis_finder *finder, ir_op *subscript, int depth)
{
    offsets inner = offsets_of(finder, subscript, depth + 1);

    return inner.is_near && !inner.wraps ? between(finder, inner.low, fmax(inner.high, -inner.low), false)
                                         : far;
}

static offsets offsets_of_remainder(const axis_finder *finder, ir_op *dividend, ir_range period, int depth)
{
    offsets inner = finder->may_wrap && range_is_within(period, finder->extent, finder->extent)
                        ? offsets_of(finder, dividend, depth + 1)
                        : far;

    inner.wraps = inner.is_near;
    return inner;
}

static bool keeps_value(const axis_finder *finder, const ir_op *conversion)
{
    ir_op *operand = conversion->args[0];

    return is_whole_type(conversion->type) && is_whole_type(operand->type) &&
           range_is_whole_below(facts_range(finder->facts, operand), INT32_MAX);
}

static offsets offsets_by_form(const axis_finder *finder, ir_op *op, int depth)
{
    const ir_op *choice = op->owner;
    ir_op *masked;
    double period;

    switch (op->code) {
    case IR_SELECT: return offsets_of_choice(finder, op->args[0], op->args + 1, depth);
    case IR_RESULT:
        if (choice->code != IR_IF)
            return far;
        return offsets_of_choice(
            finder, ir_control(choice),
            (ir_op *[]){choice->bodies[0]->yields[op->integer], choice->bodies[1]->yields[op->integer]},
            depth);
    case IR_MIN:
    case IR_MAX: return offsets_of_clamp(finder, op, depth);
    case IR_ABS: return offsets_of_mirror(finder, op->args[0], depth);
    case IR_REM:
    case IR_WRAP: return offsets_of_remainder(finder, op->args[0], op->args[1]->range, depth);
    case IR_CONVERT:
    case IR_TO_INT: return keeps_value(finder, op) ? offsets_of(finder, op->args[0], depth + 1) : far;
    default:
        return is_low_mask(op, &masked, &period)
                   ? offsets_of_remainder(finder, masked, range_of_number(period), depth)
                   : far;
    }
}

static offsets offsets_of(const axis_finder *finder, ir_op *subscript, int depth)
{
    if (!is_whole_type(subscript->type))
        return far;
    offsets found = depth < MOST_DEPTH ? offsets_by_form(finder, subscript, depth) : far;
    return found.is_near ? found : offsets_by_range(finder, subscript);
}

reach find_reach(facts *facts, const ir_op *read, const array_layout *layout, const grid *cells,
                 ir_op *const *threads)
{
    gridding axes = grid_of_layout(layout);
    reach found = {.component = 0};

    if (!axes.is_valid || read->arg_count != (size_t)layout->rank)
        return (reach){.component = ANY_COMPONENT};
    for (int i = 0; i < layout->rank; i++) {
        int own = axes.axis[i] + cells->rank - axes.grid.rank;
        const ir_op *subscript = read->args[i];

        if (axes.axis[i] == NOT_IN_GRID && layout->shape[i] > 1) {
            bool is_known = found.component != ANY_COMPONENT && subscript->code == IR_CONST &&
                            subscript->number >= 0 && subscript->number < (double)layout->shape[i];
            found.component =
                is_known ? found.component + (int)subscript->number * axes.weight[i] : ANY_COMPONENT;
        } else if (axes.axis[i] != NOT_IN_GRID && own >= 0 && threads[own] &&
                   extents_are_alike(cells->extent[own], layout->shape[i])) {
            axis_finder finder = {facts, threads[own], (double)cells->extent[own],
                                  cells->extent[own] == layout->shape[i]};

            found.axes[axes.axis[i]] = offsets_of(&finder, read->args[i], 0);
        }
    }
    return found;
}

bool reaches_equal(const reach *a, const reach *b)
{
    bool are_equal = a->component == b->component;

    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        offsets left = a->axes[axis], right = b->axes[axis];
        are_equal &= left.low == right.low && left.high == right.high && left.is_near == right.is_near &&
                     left.wraps == right.wraps;
    }
    return are_equal;
}

bool reach_is_near(const reach *reach, int rank)
{
    bool is_near = true;

    for (int axis = 0; axis < rank; axis++)
        is_near &= reach->axes[axis].is_near;
    return is_near;
}

bool reach_is_zero(const reach *reach, int rank)
{
    bool is_zero = reach_is_near(reach, rank);

    for (int axis = 0; axis < rank; axis++)
        is_zero &= reach->axes[axis].low == 0 && reach->axes[axis].high == 0;
    return is_zero;
}
