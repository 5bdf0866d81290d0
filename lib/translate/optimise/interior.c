/* Finds the cells for which tests on the cell's position always go the same way. Each undecided comparison,
 * clamp and wrap offers a bound on an axis, and the box takes those that cost it only a thin border. */
#include <string.h>

#include "translate/optimise/arithmetic.h"

/* Cells outside the box are slow, so it loses at most this fraction of an axis on each side. Speed does not
 * matter to a small output; there the border may be thicker, so that it gets the same code as a large one. */
enum {
    SMALL_CELL_COUNT = 4096,
    SMALL_FRACTION = 3,
    ROW_FRACTION = 8,
    OTHER_FRACTION = 12,
    THICKEST_TRIED = 4
};

typedef struct box_finder {
    facts *facts;
    cell_box whole, inner;
} box_finder;

/* Cells from `first` to `last` on an axis, and the share of the whole box that this gives up. */
typedef struct offer {
    int axis;
    double first, last, loss;
} offer;

static const offer no_offer = {.loss = INFINITY};

static offer better(offer a, offer b)
{
    return b.loss < a.loss ? b : a;
}

static offer appraise(const cell_box *whole, int axis, double first, double last)
{
    double extent = (double)box_extent(whole, axis);
    double before = fmax(first - (double)whole->first[axis], 0),
           after = fmax((double)whole->end[axis] - 1 - last, 0);
    int fraction = box_cell_count(whole) <= SMALL_CELL_COUNT ? SMALL_FRACTION
                   : axis == AXIS_X                          ? ROW_FRACTION
                                                             : OTHER_FRACTION;

    if (fmax(before, after) * fraction > extent)
        return no_offer;
    return (offer){axis, (double)whole->first[axis] + before, (double)whole->end[axis] - 1 - after,
                   (before + after) / extent};
}

/* The cheapest way to keep `form` from `low` to `high`. */
static offer keep_within(const box_finder *finder, linear form, double low, double high)
{
    offer best = no_offer;

    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        linear rest = form;
        double factor = linear_remove_thread(&rest, axis);
        if (factor == 0)
            continue;
        ir_range others = facts_bound(finder->facts, &rest);
        double least = (isinf(low) ? low : low - others.low) / factor;
        double most = (isinf(high) ? high : high - others.high) / factor;
        best = better(best, appraise(&finder->whole, axis, ceil(factor > 0 ? least : most),
                                     floor(factor > 0 ? most : least)));
    }
    return best;
}

/* Keeps a - b at most `below`, or at least `above`. */
static offer keep_apart(const box_finder *finder, ir_op *a, ir_op *b, double below, double above)
{
    if (!is_whole_type(a->type) || !is_whole_type(b->type))
        return no_offer;
    linear difference = facts_form(finder->facts, a), subtracted = facts_form(finder->facts, b);
    if (!linear_add(&difference, &subtracted, -1))
        return no_offer;
    return better(keep_within(finder, difference, -INFINITY, below),
                  keep_within(finder, difference, above, INFINITY));
}

static offer keep_in_period(const box_finder *finder, ir_op *value, double period, double periods)
{
    return keep_within(finder, facts_form(finder->facts, value), periods * period,
                       (periods + 1) * period - 1);
}

static offer offer_of(const box_finder *finder, const ir_op *op)
{
    ir_op *masked;
    double period;

    switch (op->code) {
    case IR_LT: return keep_apart(finder, op->args[0], op->args[1], -1, 0);
    case IR_LE: return keep_apart(finder, op->args[0], op->args[1], 0, 1);
    case IR_EQ: return keep_apart(finder, op->args[0], op->args[1], -1, 1);
    case IR_MIN:
    case IR_MAX: return keep_apart(finder, op->args[0], op->args[1], 0, 0);
    case IR_ABS:
        return op->type == IR_WHOLE ? keep_within(finder, facts_form(finder->facts, op->args[0]), 0, INFINITY)
                                    : no_offer;
    case IR_REM:
    case IR_WRAP:
        period = op->args[1]->range.low;
        if (op->type != IR_WHOLE || !range_is_point(op->args[1]->range) || period < 1 ||
            !range_is_whole_below(op->args[0]->range, EXACT_F64))
            return no_offer;
        return keep_in_period(finder, op->args[0], period, periods_below(op->args[0]->range, period));
    default: return is_low_mask(op, &masked, &period) ? keep_in_period(finder, masked, period, 0) : no_offer;
    }
}

static void take_offers(box_finder *finder, const ir_block *block)
{
    size_t mark = facts_enter(finder->facts, block);

    for (size_t i = 0; i < block->ops.count; i++) {
        ir_op *op = block->ops.items[i];
        offer offer = offer_of(finder, op);

        if (!isinf(offer.loss)) {
            int64_t *first = &finder->inner.first[offer.axis], *end = &finder->inner.end[offer.axis];
            *first = (int64_t)fmax((double)*first, offer.first);
            *end = (int64_t)fmin((double)*end, offer.last + 1);
        }
        for (size_t side = 0; side < 2 && op->bodies[side]; side++)
            take_offers(finder, op->bodies[side]);
        facts_pass(finder->facts, op);
    }
    facts_restore(finder->facts, mark);
}

typedef struct test_census {
    int undecided;
    bool has_quotients;
} test_census;

static void note_test(ir_op *op, void *context)
{
    test_census *census = context;

    census->has_quotients |= op->code == IR_SHR || op->code == IR_SHR_UNSIGNED || op->code == IR_INT_DIV ||
                             op->code == IR_FLOOR || op->code == IR_CEIL;
    if (op->code == IR_LT || op->code == IR_LE || op->code == IR_EQ)
        census->undecided += !range_is_point(op->range);
    else if (op->code == IR_MIN || op->code == IR_MAX)
        census->undecided += op->args[0]->range.high > op->args[1]->range.low &&
                             op->args[1]->range.high > op->args[0]->range.low;
}

static test_census count_tests(sweep sweep, cell_box box)
{
    test_census census = {0};

    sweep.box = box;
    find_ranges(&sweep);
    ir_walk(sweep.function->body, note_test, &census);
    return census;
}

/* A test of a quotient, as on a grid of half the size, has no linear form. So a few borders are tried. */
static cell_box try_borders(const sweep *sweep, cell_box whole)
{
    cell_box best = sweep->box;
    test_census fewest = count_tests(*sweep, best);

    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        for (int64_t border = 1; border <= THICKEST_TRIED && fewest.undecided; border *= 2) {
            cell_box trial = best;

            trial.first[axis] =
                (int64_t)fmax((double)trial.first[axis], (double)(whole.first[axis] + border));
            trial.end[axis] = (int64_t)fmin((double)trial.end[axis], (double)(whole.end[axis] - border));
            if (isinf(appraise(&whole, axis, (double)trial.first[axis], (double)trial.end[axis] - 1).loss))
                break;
            test_census census = count_tests(*sweep, trial);
            if (census.undecided < fewest.undecided) {
                fewest = census;
                best = trial;
            }
        }
    }
    find_ranges(sweep);
    return best;
}

cell_box find_inner_box(const sweep *sweep, cell_box whole)
{
    if (box_cell_count(&whole) == 0)
        return whole;
    box_finder finder = {find_ranges(sweep), whole, sweep->box};
    take_offers(&finder, sweep->function->body);

    test_census census = {0};
    ir_walk(sweep->function->body, note_test, &census);
    return census.has_quotients && memcmp(&finder.inner, &sweep->box, sizeof whole) == 0
               ? try_borders(sweep, whole)
               : finder.inner;
}
