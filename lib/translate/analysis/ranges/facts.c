/* A condition on one value narrows its range. One that relates several is kept as an inequality on each of
 * them, and a bound on a form is sought by cancelling its terms against those. */
#include "translate/analysis/ranges/facts.h"

/* These keep each question cheap, whatever the size of the function. */
enum {
    RECALCULATION_DEPTH = 3,
    CONDITION_DEPTH = 32,
    CANCELLATION_DEPTH = 3,
    CANCELLATIONS = 64,
    INEQUALITIES_TRIED = 6
};

/* form >= 0 */
typedef struct inequality {
    linear form;
    struct inequality *older;
} inequality;

typedef struct entry {
    ir_range range;
    inequality *inequalities;
    linear *form;
    bool has_form;
    size_t mark; /* where it was defined */
} entry;

typedef struct undo {
    entry *entry;
    ir_range range;
    inequality *inequalities;
} undo;

struct facts {
    arena *arena;
    interval_rules rules;
    const failure_site *sites;
    entry *entries;
    LIST(undo) log;
    inequality *spare;
    bool is_inside_abs; /* a bound passes through only one, however long the chain */
};

facts *facts_create(const ir_function *function, interval_rules rules, const failure_site *sites)
{
    facts *created = ARENA_NEW(function->arena, facts);

    created->arena = function->arena;
    created->rules = rules;
    created->sites = sites;
    created->entries = ARENA_ARRAY(function->arena, entry, function->op_count);
    return created;
}

size_t facts_mark(const facts *facts)
{
    return facts->log.count;
}

void facts_restore(facts *facts, size_t mark)
{
    while (facts->log.count > mark) {
        const undo *last = &facts->log.items[--facts->log.count];
        inequality *dropped = last->entry->inequalities;

        if (dropped != last->inequalities) {
            dropped->older = facts->spare;
            facts->spare = dropped;
        }
        last->entry->range = last->range;
        last->entry->inequalities = last->inequalities;
    }
}

static entry *entry_to_change(facts *facts, const ir_op *op)
{
    entry *changed = &facts->entries[op->id];

    LIST_PUSH(facts->arena, facts->log, (undo){changed, changed->range, changed->inequalities});
    return changed;
}

static ir_range known_range(const facts *facts, const ir_op *op)
{
    return facts->entries[op->id].range;
}

linear facts_form(const facts *facts, ir_op *value)
{
    const entry *known = &facts->entries[value->id];

    if (range_is_point(value->range) && fabs(value->range.low) < EXACT_F64)
        return (linear){.constant = value->range.low};
    return known->has_form ? *known->form : (linear){.count = 1, .terms = {{value, 1}}};
}

static double highest_by_terms(const facts *facts, const linear *form)
{
    double sum = form->constant, size = fabs(sum);

    for (size_t i = 0; i < form->count; i++) {
        ir_range range = known_range(facts, form->terms[i].atom);
        double term = form->terms[i].factor * (form->terms[i].factor > 0 ? range.high : range.low);
        sum += term;
        size += fabs(term);
    }
    return size < EXACT_F64 ? sum : INFINITY;
}

static double highest(const facts *facts, const linear *form, int depth, int *allowance)
{
    double best = highest_by_terms(facts, form);

    for (size_t i = 0; i < form->count && depth > 0; i++) {
        linear_term term = form->terms[i];
        const inequality *known = facts->entries[term.atom->id].inequalities;

        for (int tried = 0; known && tried < INEQUALITIES_TRIED; known = known->older, tried++) {
            double opposed = linear_factor(&known->form, term.atom);
            if ((opposed > 0) == (term.factor > 0) || --*allowance < 0)
                continue;
            double scale = fmod(term.factor, opposed) == 0 ? 1 : fabs(opposed);
            linear rest = {0};
            if (linear_add(&rest, form, scale) &&
                linear_add(&rest, &known->form, -term.factor * scale / opposed))
                best = fmin(best, floor(highest(facts, &rest, depth - 1, allowance) / scale));
        }
    }
    return best;
}

ir_range facts_bound(facts *facts, const linear *form)
{
    linear negated = {0};
    int allowances[] = {CANCELLATIONS, CANCELLATIONS};

    linear_add(&negated, form, -1);
    return range_of_wholes(0 - highest(facts, &negated, CANCELLATION_DEPTH, &allowances[0]),
                           highest(facts, form, CANCELLATION_DEPTH, &allowances[1]));
}

static bool find_difference(const facts *facts, ir_op *a, ir_op *b, linear *difference)
{
    if (!is_whole_type(a->type) || !is_whole_type(b->type) || known_range(facts, a).may_be_nan ||
        known_range(facts, b).may_be_nan)
        return false;
    linear subtracted = facts_form(facts, b);
    *difference = facts_form(facts, a);
    return linear_add(difference, &subtracted, -1);
}

static ir_range difference_by_forms(facts *facts, ir_op *a, ir_op *b)
{
    linear difference;
    return find_difference(facts, a, b, &difference) ? facts_bound(facts, &difference)
                                                     : range_of_type(IR_F64);
}

static ir_range recalculate(facts *facts, ir_op *op, int depth);

static ir_range range_here(facts *facts, ir_op *op, int depth)
{
    const entry *known = &facts->entries[op->id];
    ir_range range = known->range;

    if (known->mark == facts_mark(facts) || range_is_point(range))
        return range;
    if (known->has_form || known->inequalities) {
        linear form = facts_form(facts, op);
        ir_range bound = facts_bound(facts, &form);
        bound.may_be_nan = range.may_be_nan;
        range = range_meet(range, bound);
    }
    if (depth > 0 && op->arg_count > 0 && (ir_codes[op->code].flags & IR_PURE))
        range = range_meet(range, recalculate(facts, op, depth - 1));
    return range;
}

ir_range facts_range(facts *facts, ir_op *value)
{
    return range_here(facts, value, RECALCULATION_DEPTH);
}

bool facts_prove(facts *facts, ir_op *condition, bool value)
{
    return range_is_within(facts_range(facts, condition), value, value);
}

ir_range facts_difference(facts *facts, ir_op *a, ir_op *b)
{
    ir_range left = facts_range(facts, a), right = facts_range(facts, b);
    ir_range difference = difference_by_forms(facts, a, b);

    if (!is_whole_type(a->type) || !is_whole_type(b->type) || left.may_be_nan || right.may_be_nan)
        return difference;
    /* Rounding keeps the sign of a difference, though not its size. */
    ir_range rounded = range_add(left, range_negate(right));
    return range_meet(difference,
                      range_of_wholes(rounded.low > -EXACT_F64 ? fmin(rounded.low, 0x1p52) : -INFINITY,
                                      rounded.high < EXACT_F64 ? fmax(rounded.high, -0x1p52) : INFINITY));
}

static ir_range range_of_choice(facts *facts, const ir_op *select, bool side, int depth)
{
    ir_op *chosen = select->args[side ? 1 : 2];
    size_t mark = facts_mark(facts);

    if (chosen->code == IR_CONST)
        return chosen->range;
    facts_assume(facts, select->args[0], side);
    ir_range range = range_here(facts, chosen, depth);
    facts_restore(facts, mark);
    return range;
}

static bool is_comparison(const ir_op *op)
{
    return op->code == IR_LT || op->code == IR_LE || op->code == IR_EQ;
}

static ir_range recalculate(facts *facts, ir_op *op, int depth)
{
    ir_range operands[3] = {{0}};

    for (size_t i = 0; i < op->arg_count; i++)
        operands[i] = op->code == IR_SELECT && i > 0 ? range_of_choice(facts, op, i == 1, depth)
                                                     : range_here(facts, op->args[i], depth);
    ir_range range = range_of_calculation(op, operands, &facts->rules);
    if (is_comparison(op) && !range_is_point(range)) {
        bool is_reflexive = op->args[0] == op->args[1] && !operands[0].may_be_nan;
        operands[1] = range_of_wholes(0, 0);
        operands[0] = is_reflexive ? operands[1] : difference_by_forms(facts, op->args[0], op->args[1]);
        range = range_meet(range, range_of_calculation(op, operands, &facts->rules));
    }
    return range;
}

void facts_define(facts *facts, ir_op *op, ir_range range)
{
    entry *defined = &facts->entries[op->id];

    op->range = defined->range = range;
    defined->has_form = false;
    defined->mark = facts_mark(facts);
}

/* Whether `op`, whose range is by interval arithmetic, is its operands' exact sum, product or value. */
static bool is_exact(const facts *facts, const ir_op *op)
{
    bool keeps_value = op->code == IR_CONVERT || op->code == IR_TO_INT;

    if (!is_whole_type(op->type) || !is_whole_type(op->args[0]->type) ||
        !range_is_whole_below(op->range, EXACT_F64))
        return false;
    return op->type != IR_I32 || (facts->rules.overflow_is_unused && !keeps_value) ||
           !range_contains(op->range, range_of_type(IR_I32));
}

static bool find_form(const facts *facts, const ir_op *op, linear *form)
{
    linear a = facts_form(facts, op->args[0]), b = facts_form(facts, op->args[op->arg_count - 1]);

    switch (op->code) {
    case IR_CONVERT: return linear_add(form, &a, 1);
    case IR_TO_INT: return !known_range(facts, op->args[0]).may_be_nan && linear_add(form, &a, 1);
    case IR_NEG: return linear_add(form, &a, -1);
    case IR_ADD: return linear_add(form, &a, 1) && linear_add(form, &b, 1);
    case IR_SUB: return linear_add(form, &a, 1) && linear_add(form, &b, -1);
    case IR_MUL:
        return a.count == 0 ? linear_add(form, &b, a.constant)
                            : b.count == 0 && linear_add(form, &a, b.constant);
    default: return false;
    }
}

void facts_calculate(facts *facts, ir_op *op)
{
    entry *defined = &facts->entries[op->id];
    linear form = {0};

    facts_define(facts, op, recalculate(facts, op, 1));
    if (!is_exact(facts, op) || !find_form(facts, op, &form))
        return;
    if (!defined->form)
        defined->form = ARENA_NEW(facts->arena, linear);
    *defined->form = form;
    defined->has_form = true;
    op->range = defined->range = range_meet(op->range, facts_bound(facts, &form));
}

static void attach(facts *facts, const ir_op *atom, const linear *form)
{
    entry *changed = entry_to_change(facts, atom);
    inequality *added = facts->spare ? facts->spare : ARENA_NEW(facts->arena, inequality);

    facts->spare = added->older;
    *added = (inequality){*form, changed->inequalities};
    changed->inequalities = added;
}

static void narrow_range(facts *facts, ir_op *op, ir_range range);

/* Learns that form >= 0, as a fact about `subject` alone if there is one. */
static void assume_not_negative(facts *facts, const linear *form, const ir_op *subject)
{
    if (form->count == 1) {
        linear_term term = form->terms[0];
        double end = -form->constant / term.factor;
        narrow_range(
            facts, term.atom,
            (ir_range){term.factor > 0 ? end : -INFINITY, term.factor > 0 ? INFINITY : end, true, false});
        return;
    }
    if (!subject && facts_bound(facts, form).low >= 0)
        return;
    for (size_t i = 0; i < form->count; i++)
        if (!subject || form->terms[i].atom == subject)
            attach(facts, form->terms[i].atom, form);
}

static void assume_gap(facts *facts, ir_op *lower, ir_op *upper, double gap, const ir_op *subject)
{
    linear difference;

    if (find_difference(facts, upper, lower, &difference) &&
        linear_add(&difference, &(linear){.constant = gap}, -1))
        assume_not_negative(facts, &difference, subject);
}

static void assume_form_within(facts *facts, const linear *form, double low, double high,
                               const ir_op *subject)
{
    linear above = {.constant = -low}, below = {.constant = high};

    if (linear_add(&above, form, 1))
        assume_not_negative(facts, &above, subject);
    if (linear_add(&below, form, -1))
        assume_not_negative(facts, &below, subject);
}

static void narrow_range(facts *facts, ir_op *op, ir_range range)
{
    ir_range before = known_range(facts, op), after = range_meet(before, range);

    if (range_contains(after, before))
        return;
    entry *changed = entry_to_change(facts, op);
    changed->range = after;
    if (changed->has_form) {
        assume_form_within(facts, changed->form, after.low > before.low ? after.low : -INFINITY,
                           after.high < before.high ? after.high : INFINITY, NULL);
    } else if (op->code == IR_ABS && !facts->is_inside_abs) {
        facts->is_inside_abs = true;
        narrow_range(facts, op->args[0], (ir_range){-after.high, after.high, after.may_be_nan, true});
        facts->is_inside_abs = false;
    }
}

/* The greatest value of `type` that is less than `limit`. Ranges of i64 are rounded, so they cannot say. */
static double just_below(ir_type type, double limit)
{
    if (type != IR_F32)
        return type == IR_I64 && fabs(limit) >= EXACT_F64 ? limit : nextafter(limit, -INFINITY);
    float below = (float)limit;
    return below < limit ? below : nextafterf(below, -INFINITY);
}

/* a < b or a <= b, unless either is NaN. */
static void assume_order(facts *facts, ir_op *a, ir_op *b, bool is_strict)
{
    ir_range left = range_here(facts, a, 0), right = range_here(facts, b, 0);

    assume_gap(facts, a, b, is_strict, NULL);
    if (!right.may_be_nan)
        narrow_range(
            facts, a,
            (ir_range){-INFINITY, is_strict ? just_below(a->type, right.high) : right.high, true, true});
    if (!left.may_be_nan)
        narrow_range(
            facts, b,
            (ir_range){is_strict ? -just_below(b->type, -left.low) : left.low, INFINITY, true, true});
}

static void assume_comparison(facts *facts, const ir_op *comparison, bool value)
{
    ir_op *a = comparison->args[0], *b = comparison->args[1];

    if (value) {
        narrow_range(facts, a, (ir_range){-INFINITY, INFINITY, false, true});
        narrow_range(facts, b, (ir_range){-INFINITY, INFINITY, false, true});
        assume_order(facts, a, b, comparison->code == IR_LT);
        if (comparison->code == IR_EQ)
            assume_order(facts, b, a, false);
    } else if (comparison->code != IR_EQ) {
        assume_order(facts, b, a, comparison->code == IR_LE);
    } else {
        ir_range difference = difference_by_forms(facts, a, b);
        if (difference.low == 0)
            assume_order(facts, b, a, true);
        else if (difference.high == 0)
            assume_order(facts, a, b, true);
    }
}

static bool is_known(const facts *facts, const ir_op *condition, bool value)
{
    return range_is_within(known_range(facts, condition), value, value);
}

static void assume(facts *facts, ir_op *condition, bool value, int depth)
{
    if (depth == CONDITION_DEPTH || range_is_point(known_range(facts, condition)))
        return;
    entry_to_change(facts, condition)->range = range_of_wholes(value, value);

    if (is_comparison(condition)) {
        assume_comparison(facts, condition, value);
    } else if (condition->code == IR_NOT) {
        assume(facts, condition->args[0], !value, depth + 1);
    } else if (condition->code == IR_AND || condition->code == IR_OR) {
        for (size_t i = 0; i < 2; i++)
            if (value == (condition->code == IR_AND) || is_known(facts, condition->args[1 - i], !value))
                assume(facts, condition->args[i], value, depth + 1);
    } else if (condition->code == IR_RESULT && condition->owner->code == IR_IF &&
               facts->rules.overflow_is_unused) {
        ir_op *choice = condition->owner, *test = ir_control(choice);
        for (size_t side = 0; side < 2; side++) {
            ir_op *other = choice->bodies[1 - side]->yields[condition->integer];
            if (is_known(facts, other, !value) || (other == test && value == (side == 0))) {
                assume(facts, test, side == 0, depth + 1);
                assume(facts, choice->bodies[side]->yields[condition->integer], value, depth + 1);
                return;
            }
        }
    }
}

void facts_assume(facts *facts, ir_op *condition, bool value)
{
    assume(facts, condition, value, 0);
}

size_t facts_enter(facts *facts, const ir_block *block)
{
    size_t mark = facts_mark(facts);
    const ir_op *owner = block->owner;

    if (!owner || !facts->rules.overflow_is_unused)
        return mark;
    if (owner->code == IR_IF) {
        facts_assume(facts, ir_control(owner), block == owner->bodies[0]);
    } else if (owner->code == IR_FOR) {
        narrow_range(facts, ir_control(owner), range_of_wholes(1, INFINITY));
        assume_gap(facts, block->counter, ir_control(owner), 1, block->counter);
    }
    return mark;
}

/* The dividend is the quotient times the divisor, and a remainder. */
static void relate_quotient(facts *facts, ir_op *quotient)
{
    linear rest = facts_form(facts, quotient->args[0]), divisor = facts_form(facts, quotient->args[1]);
    linear whole_part = facts_form(facts, quotient);
    ir_range dividend = known_range(facts, quotient->args[0]);

    if (divisor.count == 0 && divisor.constant > 0 && range_is_whole_below(dividend, EXACT_F64) &&
        (quotient->code == IR_FLOOR_DIV || dividend.low >= 0) &&
        linear_add(&rest, &whole_part, -divisor.constant))
        assume_form_within(facts, &rest, 0, divisor.constant - 1, quotient);
}

static bool may_be_dropped(const facts *facts, const ir_op *op)
{
    return op->code == IR_CHECK && facts->sites && facts->sites[op->integer].kind == SITE_LOOP &&
           op->args[1]->type == IR_WHOLE;
}

void facts_pass(facts *facts, ir_op *op)
{
    switch (op->code) {
    case IR_CHECK:
        if (op->safe)
            break;
        /* falls through */
    case IR_BREAK:
        if (facts->rules.overflow_is_unused && !may_be_dropped(facts, op))
            facts_assume(facts, op->code == IR_CHECK ? op->args[0] : ir_control(op), op->code == IR_CHECK);
        break;
    case IR_MIN:
    case IR_MAX:
        for (size_t i = 0; i < 2; i++)
            if (!range_is_point(op->args[i]->range))
                assume_gap(facts, op->code == IR_MIN ? op : op->args[i],
                           op->code == IR_MIN ? op->args[i] : op, 0, op);
        break;
    case IR_FLOOR_DIV:
    case IR_TRUNC_DIV: relate_quotient(facts, op); break;
    default: break;
    }
}
