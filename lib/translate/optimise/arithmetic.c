#include "translate/optimise/arithmetic.h"

#include "translate/analysis/affine.h"

enum { MOST_STEPS = 24, TWIN_DEPTH = 6 };

/* Any partial sum of terms below this is exact. */
static const double largest_term = 0x1p48;

/* Whether every step that affine_of takes apart is exact. Counts the operands of the outermost sum. */
static bool is_exact_tree(const ir_op *op, int *steps, size_t *summands)
{
    bool is_sum = op->code == IR_ADD || op->code == IR_SUB || op->code == IR_NEG;

    if (!is_sum && summands)
        ++*summands;
    if (!is_sum && op->code != IR_MUL && !(op->code == IR_CONVERT && is_whole_type(op->args[0]->type)))
        return true;
    if (op->type != IR_WHOLE || !range_is_whole_below(op->range, EXACT_F64) || ++*steps > MOST_STEPS)
        return false;
    for (size_t i = 0; i < op->arg_count; i++)
        if (!is_exact_tree(op->args[i], steps, is_sum ? summands : NULL))
            return false;
    return true;
}

/* Terms of outer loops come first, so that their sum leaves the inner ones; then the constant, last. */
static int rank_of(const affine_term *term)
{
    if (!term->atom && !term->sizes[0])
        return INT32_MAX;
    return 2 * (term->atom ? term->atom->block->loop_depth : 0) + (term->factor < 0);
}

static ir_op *add_term(rewriter *rewriter, ir_op *sum, const affine_term *term)
{
    ir_builder *builder = rewriter->builder;
    bool subtracts = term->factor < 0 && !ir_is_const(sum, 0);
    ir_op *product = ir_int(builder, IR_WHOLE, subtracts ? -term->factor : term->factor);
    ir_op *factors[] = {term->sizes[0], term->sizes[1], term->atom};

    for (size_t i = 0; i < 3; i++)
        if (factors[i])
            product = ir_binary(builder, IR_MUL, ir_convert(builder, IR_WHOLE, copy_of(rewriter, factors[i])),
                                product);
    return ir_binary(builder, subtracts ? IR_SUB : IR_ADD, sum, product);
}

ir_op *collect_terms(rewriter *rewriter, ir_op *sum)
{
    size_t summands = 0;
    int steps = 0;

    if (!is_exact_tree(sum, &steps, &summands) ||
        (summands == 2 && sum->args[0] != sum->args[1] && steps == 1))
        return NULL;
    affine form = affine_of(sum);
    if (form.count >= summands || (form.count == 1 && form.terms[0].atom == sum))
        return NULL;
    for (size_t i = 0; i < form.count; i++) {
        const affine_term *term = &form.terms[i];
        double limit = largest_term / fmax(1, fabs((double)affine_coefficient(term)));
        if (!range_is_whole_below(term->atom ? term->atom->range : range_of_wholes(1, 1), limit))
            return NULL;
    }

    ir_op *total = ir_int(rewriter->builder, IR_WHOLE, 0);
    while (form.count) {
        size_t first = 0;
        for (size_t i = 1; i < form.count; i++)
            if (rank_of(&form.terms[i]) < rank_of(&form.terms[first]))
                first = i;
        total = add_term(rewriter, total, &form.terms[first]);
        form.terms[first] = form.terms[--form.count];
    }
    return total;
}

bool is_exactly_whole(facts *facts, ir_op *value)
{
    ir_range range = facts_range(facts, value);

    /* An i32 that may have wrapped has the range of its type. */
    if (value->type == IR_I32)
        return !range_contains(range, range_of_type(IR_I32));
    return range_is_whole_below(range, value->type == IR_F32 ? EXACT_F32 : EXACT_F64);
}

double periods_below(ir_range range, double period)
{
    return floor((range.low + range.high) / 2 / period);
}

bool is_low_mask(const ir_op *op, ir_op **value, double *period)
{
    if (op->code != IR_AND || op->type != IR_I32)
        return false;
    for (size_t i = 0; i < 2; i++) {
        ir_range mask = op->args[i]->range;
        int exponent;
        if (range_is_point(mask) && mask.low > 0 && frexp(mask.low + 1, &exponent) == 0.5) {
            *value = op->args[1 - i];
            *period = mask.low + 1;
            return true;
        }
    }
    return false;
}

static ir_op *twin_of(rewriter *rewriter, ir_op *value, int depth);

/* The IR_WHOLE operation that `op` equals if its operands are whole and it neither rounds nor wraps. */
static ir_op *twin_calculation(rewriter *rewriter, ir_op *op, int depth)
{
    ir_builder *builder = rewriter->builder;
    ir_op *a = op->args[0], *b = op->args[op->arg_count - 1], *masked;
    double period;

    switch (op->code) {
    case IR_CONVERT:
    case IR_TO_INT:
        if (op->type == IR_BOOL || !range_contains(range_of_type(op->type), facts_range(rewriter->facts, a)))
            return NULL;
        return twin_of(rewriter, a, depth);
    case IR_FLOOR:
    case IR_CEIL:
    case IR_TRUNC:
    case IR_ROUND: return twin_of(rewriter, a, depth);
    case IR_NEG:
    case IR_ABS: return ir_unary(builder, op->code, IR_WHOLE, twin_of(rewriter, a, depth));
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_MIN:
    case IR_MAX:
    case IR_REM:
        return ir_binary(builder, op->code, twin_of(rewriter, a, depth), twin_of(rewriter, b, depth));
    case IR_WRAPPING_MUL:
    case IR_SHL:
        if (!range_is_whole_below(op->range, INT32_MAX) || (op->code == IR_SHL && b->code != IR_CONST))
            return NULL;
        return ir_binary(builder, IR_MUL, twin_of(rewriter, a, depth),
                         op->code == IR_SHL ? ir_const(builder, IR_WHOLE, ldexp(1, (int)(b->integer & 31)))
                                            : twin_of(rewriter, b, depth));
    default:
        if (is_low_mask(op, &masked, &period) &&
            range_is_within(facts_range(rewriter->facts, masked), 0, period - 1))
            return twin_of(rewriter, masked, depth);
        return NULL;
    }
}

static ir_op *twin_of(rewriter *rewriter, ir_op *value, int depth)
{
    bool can_descend = depth < TWIN_DEPTH && value->type != IR_WHOLE && value->type != IR_I64 &&
                       value->arg_count > 0 && (ir_codes[value->code].flags & IR_PURE);

    for (size_t i = 0; i < value->arg_count && can_descend; i++)
        can_descend = is_exactly_whole(rewriter->facts, value->args[i]);
    ir_op *twin = can_descend ? twin_calculation(rewriter, value, depth + 1) : NULL;
    return twin ? twin : ir_convert(rewriter->builder, IR_WHOLE, copy_of(rewriter, value));
}

ir_op *whole_twin(rewriter *rewriter, ir_op *value)
{
    return twin_of(rewriter, value, 0);
}
