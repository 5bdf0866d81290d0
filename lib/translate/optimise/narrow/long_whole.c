/* Without fp64, a whole number of any size is a long: an i64 that is rounded as binary64 would be. Three
 * values past the finite ones stand for the infinities and NaN. The run fails if a finite number outgrows it.
 */
#include "translate/optimise/narrow/narrowing.h"

/* The margin covers the error of an estimate in single precision. */
static const double finite_limit = 0x1p63 - 0x1p42;

static ir_op *with_long(ir_builder *builder, ir_code code, ir_op *a, int64_t b)
{
    return ir_binary(builder, code, a, ir_int(builder, IR_I64, b));
}

static ir_op *magnitude_is_below(ir_builder *builder, ir_op *real, double limit)
{
    return ir_binary(builder, IR_LT, ir_unary(builder, IR_ABS, IR_F32, real),
                     ir_const(builder, IR_F32, limit));
}

bool may_be_special(const narrowing *narrowing, const ir_op *copy, ir_range range)
{
    return !narrowing->has_fp64 && copy->type == IR_I64 && !range_is_finite(range);
}

ir_op *long_is_nan(narrowing *narrowing, ir_op *copy, ir_range range)
{
    ir_builder *builder = narrowing->rewriter.builder;

    return may_be_special(narrowing, copy, range) && range.may_be_nan
               ? with_long(builder, IR_EQ, copy, LONG_NAN)
               : ir_bool(builder, false);
}

ir_op *long_is_finite(narrowing *narrowing, ir_op *copy, ir_range range)
{
    ir_builder *builder = narrowing->rewriter.builder;

    if (!may_be_special(narrowing, copy, range))
        return ir_bool(builder, true);
    return ir_binary(builder, IR_AND, with_long(builder, IR_LT, copy, LONG_INFINITY),
                     ir_binary(builder, IR_LT, ir_int(builder, IR_I64, -LONG_INFINITY), copy));
}

ir_op *convert_copy(narrowing *narrowing, ir_type type, ir_op *copy, ir_range range)
{
    ir_builder *builder = narrowing->rewriter.builder;

    if (ir_is_integer(type) || !may_be_special(narrowing, copy, range))
        return ir_convert(builder, type, copy);
    ir_op *real = ir_convert(builder, IR_F32, copy);
    ir_op *special = ir_select(builder, long_is_nan(narrowing, copy, range), ir_const(builder, IR_F32, NAN),
                               exact_binary(narrowing, IR_MUL, real, ir_const(builder, IR_F32, INFINITY)));

    return ir_convert(builder, type,
                      ir_select(builder, long_is_finite(narrowing, copy, range), real, special));
}

ir_op *long_or_special(narrowing *narrowing, ir_op *real, ir_op *finite)
{
    ir_builder *builder = narrowing->rewriter.builder;
    ir_op *infinity =
        ir_select(builder, ir_binary(builder, IR_LT, real, ir_const(builder, IR_F32, 0)),
                  ir_int(builder, IR_I64, -LONG_INFINITY), ir_int(builder, IR_I64, LONG_INFINITY));
    ir_op *special = ir_select(builder, ir_binary(builder, IR_EQ, real, real), infinity,
                               ir_int(builder, IR_I64, LONG_NAN));

    return ir_select(builder, magnitude_is_below(builder, real, INFINITY), finite, special);
}

static int64_t too_large_site(translation *translation)
{
    size_t site = 0;

    while (site < translation->sites.count && translation->sites.items[site].kind != SITE_WHOLE)
        site++;
    if (site == translation->sites.count) {
        const source_text *source = &translation->request->sources[0];
        const char *place = arena_format(translation->arena, "%s:%d:1", source->name, source->first_line);
        LIST_PUSH(translation->arena, translation->sites,
                  (failure_site){.kind = SITE_WHOLE, .place = place, .excerpt = ""});
    }
    return (int64_t)site;
}

/* `exact` is the value wherever `estimate`, an f32, is finite. */
static ir_op *checked_long(narrowing *narrowing, ir_op *estimate, ir_op *exact, ir_range range)
{
    ir_builder *builder = narrowing->rewriter.builder;
    ir_op *fits = magnitude_is_below(builder, estimate, finite_limit);

    if (!range_is_finite(range))
        fits =
            ir_binary(builder, IR_OR, fits, ir_not(builder, magnitude_is_below(builder, estimate, INFINITY)));
    if (range_magnitude(range) >= EXACT_F64)
        ir_add(builder, &(ir_op){.code = IR_CHECK,
                                 .integer = too_large_site(narrowing->rewriter.sweep->translation),
                                 .arg_count = 2,
                                 .args = (ir_op *[]){fits, estimate}});
    return range_is_finite(range) ? exact : long_or_special(narrowing, estimate, exact);
}

ir_op *long_from_float(narrowing *narrowing, ir_op *value, ir_range range)
{
    return checked_long(narrowing, value, ir_convert(narrowing->rewriter.builder, IR_I64, value), range);
}

/* Rounds as binary64 would. */
static ir_op *long_rounded(ir_builder *builder, ir_op *value)
{
    ir_op *excess =
        ir_convert(builder, IR_I32, with_long(builder, IR_SHR, ir_unary(builder, IR_ABS, IR_I64, value), 53));
    ir_op *lost_bits =
        ir_binary(builder, IR_SUB, ir_int(builder, IR_I32, 32), ir_unary(builder, IR_CLZ, IR_I32, excess));
    ir_op *shift = ir_convert(builder, IR_I64, lost_bits);
    ir_op *unit = ir_binary(builder, IR_SHL, ir_int(builder, IR_I64, 1), shift);
    ir_op *is_odd = with_long(builder, IR_AND, ir_binary(builder, IR_SHR, value, shift), 1);
    ir_op *bias = with_long(builder, IR_SHR,
                            ir_binary(builder, IR_ADD, with_long(builder, IR_SUB, unit, 1), is_odd), 1);

    return ir_binary(builder, IR_AND, ir_binary(builder, IR_ADD, value, bias),
                     ir_unary(builder, IR_NEG, IR_I64, unit));
}

ir_op *long_from_element(narrowing *narrowing, ir_op *element)
{
    ir_builder *builder = narrowing->rewriter.builder;

    return checked_long(narrowing, ir_convert(builder, IR_F32, element), long_rounded(builder, element),
                        range_of_wholes(-0x1p63, 0x1p63));
}

/* LONG_NAN is its own negation, if that wraps. */
static ir_op *long_negated(ir_builder *builder, ir_op *value)
{
    return ir_binary(builder, IR_WRAPPING_SUB, ir_int(builder, IR_I64, 0), value);
}

static ir_op *long_sum_or_product(narrowing *narrowing, ir_op *op, ir_op *const *operands)
{
    ir_builder *builder = narrowing->rewriter.builder;
    ir_code wrapping = op->code == IR_ADD   ? IR_WRAPPING_ADD
                       : op->code == IR_SUB ? IR_WRAPPING_SUB
                                            : IR_WRAPPING_MUL;
    ir_op *rough[2];

    for (size_t i = 0; i < 2; i++)
        rough[i] = convert_copy(narrowing, IR_F32, operands[i], range_at_use(narrowing, op->args[i]));
    ir_op *estimate = exact_binary(narrowing, op->code, rough[0], rough[1]);
    ir_op *exact = long_rounded(builder, ir_binary(builder, wrapping, operands[0], operands[1]));
    /* The operation's own range may hold only where it is used, but the check stands here. */
    bool is_finite = range_is_finite(range_at_use(narrowing, op->args[0])) &&
                     range_is_finite(range_at_use(narrowing, op->args[1]));

    return checked_long(narrowing, estimate, exact, (ir_range){-0x1p126, 0x1p126, .may_be_nan = !is_finite});
}

ir_op *long_arithmetic(narrowing *narrowing, ir_op *op)
{
    ir_builder *builder = narrowing->rewriter.builder;
    ir_op *operands[2] = {whole_as(narrowing, op->args[0], IR_I64)}, *a = operands[0];
    ir_op *b = operands[1] = whole_as(narrowing, op->args[op->arg_count - 1], IR_I64);
    bool may_be_nan = range_at_use(narrowing, op->args[0]).may_be_nan ||
                      range_at_use(narrowing, op->args[op->arg_count - 1]).may_be_nan;

    switch (op->code) {
    case IR_NEG: return long_negated(builder, a);
    case IR_ABS: return ir_binary(builder, IR_MAX, a, long_negated(builder, a));
    /* LONG_NAN is the least long, so it wins a minimum. */
    case IR_MIN: return ir_binary(builder, IR_MIN, a, b);
    case IR_MAX:
        return may_be_nan ? long_negated(builder, ir_binary(builder, IR_MIN, long_negated(builder, a),
                                                            long_negated(builder, b)))
                          : ir_binary(builder, IR_MAX, a, b);
    default: return long_sum_or_product(narrowing, op, operands);
    }
}

void narrow_long_table(narrowing *narrowing, ir_buffer *table)
{
    arena *arena = narrowing->translation->arena;
    double *values = ARENA_ARRAY(arena, double, (size_t)table->length);
    bool needs_floats = false, needs_longs = false;

    for (int64_t i = 0; i < table->length; i++) {
        double value = table->values[i];

        needs_floats |= isfinite(value) && fabs(value) >= finite_limit;
        needs_longs |= fabs(value) < finite_limit && !is_single_number(value);
    }
    if (needs_floats && needs_longs)
        arena_fail(
            arena, ARENA_UNSUPPORTED,
            "a table has whole numbers that need 64 bits and others that outgrow them, and this device has "
            "no double precision to hold both");
    for (int64_t i = 0; i < table->length; i++) {
        double value = table->values[i];

        values[i] = needs_floats   ? (float)value
                    : isnan(value) ? (double)LONG_NAN
                    : isinf(value) ? copysign((double)LONG_INFINITY, value)
                                   : value;
    }
    table->type = needs_floats ? IR_F32 : IR_I64;
    table->values = values;
}
