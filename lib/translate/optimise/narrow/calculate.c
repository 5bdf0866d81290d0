/* Narrows arithmetic, comparisons and conversions of whole values. */
#include "translate/optimise/narrow/narrowing.h"

enum { LOW_BITS_DEPTH = 5, ESTIMATE_DEPTH = 6 };

ir_op *exact_binary(narrowing *narrowing, ir_code code, ir_op *a, ir_op *b)
{
    return ir_add(narrowing->rewriter.builder, &(ir_op){.code = code,
                                                        .type = a->type,
                                                        .exact = ir_is_float(a->type),
                                                        .arg_count = 2,
                                                        .args = (ir_op *[]){a, b}});
}

static ir_op *exact_copy(narrowing *narrowing, ir_op *value)
{
    ir_op *copy = copy_of(&narrowing->rewriter, value);
    return copy ? copy : narrow_arithmetic(narrowing, value);
}

ir_op *whole_within(narrowing *narrowing, ir_op *value, ir_type type, ir_range range)
{
    ir_builder *builder = narrowing->rewriter.builder;
    const estimate *estimate = &narrowing->estimates[value->id];
    ir_op *copy = range_magnitude(range) < estimate->limit ? estimate->value : exact_copy(narrowing, value);

    if (value->code == IR_CONST && (type != IR_I64 || fabs(value->number) < 0x1p63))
        return ir_const(builder, type, value->number);
    if (type != IR_I64 || !ir_is_float(copy->type) || range_is_whole_below(range, 0x1p63))
        return convert_copy(narrowing, type, copy, range);
    if (!narrowing->has_fp64)
        return long_from_float(narrowing, copy, range);
    /* The greatest i64 rounds to 2^63. */
    return ir_select(builder, ir_binary(builder, IR_LT, copy, ir_const(builder, copy->type, 0x1p63)),
                     ir_convert(builder, type, copy), ir_int(builder, type, INT64_MAX));
}

ir_op *whole_as(narrowing *narrowing, ir_op *value, ir_type type)
{
    return whole_within(narrowing, value, type, range_at_use(narrowing, value));
}

static ir_op *narrow_select(narrowing *narrowing, ir_op *op)
{
    ir_range range = range_at_use(narrowing, op);
    ir_type type = type_for_range(narrowing, range);
    ir_op *choices[2];

    if (type != IR_I32 && type_for_operands(narrowing, op, 1, range_of_wholes(0, 0), true) == IR_F32)
        type = IR_F32;
    if (type == IR_F64 && !narrowing->has_fp64)
        type = IR_I64;
    for (size_t i = 0; i < 2; i++)
        choices[i] = whole_within(narrowing, op->args[1 + i], type,
                                  range_meet(range_at_use(narrowing, op->args[1 + i]), range));
    return ir_select(narrowing->rewriter.builder, copy_of(&narrowing->rewriter, op->args[0]), choices[0],
                     choices[1]);
}

ir_op *narrow_arithmetic(narrowing *narrowing, ir_op *op)
{
    if (op->code == IR_SELECT)
        return narrow_select(narrowing, op);
    ir_op *first = copy_of(&narrowing->rewriter, op->args[0]);
    if (op->arg_count == 1 && first && ir_is_float(first->type) &&
        !holds_range(IR_I32, range_at_use(narrowing, op)))
        return ir_unary(narrowing->rewriter.builder, op->code, first->type, first);
    bool only_compares = op->code == IR_MIN || op->code == IR_MAX;
    bool may_round = !only_compares && op->arg_count == 2;
    ir_range range = range_at_use(narrowing, op);
    ir_type type =
        type_for_operands(narrowing, op, 0, only_compares ? range_of_wholes(0, 0) : range, only_compares);
    /* 2^53 itself may be a rounded result. */
    bool is_long = type == IR_F64 || (type == IR_I64 && may_round && range_magnitude(range) >= EXACT_F64);

    if (!narrowing->has_fp64 && (is_long || (type == IR_I64 && only_compares)))
        return long_arithmetic(narrowing, op);
    if (is_long)
        type = IR_F64;
    ir_op *a = whole_as(narrowing, op->args[0], type);
    if (op->arg_count == 1)
        return ir_unary(narrowing->rewriter.builder, op->code, type, a);
    return exact_binary(narrowing, op->code, a, whole_as(narrowing, op->args[1], type));
}

static estimate estimate_of(narrowing *narrowing, ir_op *value)
{
    ir_op *copy = copy_of(&narrowing->rewriter, value);
    ir_range range = range_at_use(narrowing, value);

    if (copy && (copy->type == IR_F32 || range_magnitude(range) < EXACT_F32))
        return (estimate){convert_copy(narrowing, IR_F32, copy, range), EXACT_F32, 0};
    return narrowing->estimates[value->id];
}

/* Gives an f32 estimate of `op` (see narrowing.h), if it adds a small number to one and its exact value would
 * need fp64. */
bool estimate_instead(narrowing *narrowing, ir_op *op)
{
    size_t first = op->code == IR_SELECT;

    if (narrowing->translation->real != IR_F32 || op->code == IR_MUL || op->arg_count < 2 ||
        type_for_operands(narrowing, op, first,
                          op->code == IR_ADD || op->code == IR_SUB ? op->range : range_of_wholes(0, 0),
                          true) != IR_F64)
        return false;
    estimate a = estimate_of(narrowing, op->args[first]), b = estimate_of(narrowing, op->args[first + 1]);
    estimate found = {NULL, fmin(a.limit, b.limit), 1 + (a.depth > b.depth ? a.depth : b.depth)};
    if (op->code == IR_ADD || op->code == IR_SUB)
        found.limit -= fmin(range_magnitude(range_at_use(narrowing, op->args[0])),
                            range_magnitude(range_at_use(narrowing, op->args[1])));
    if (found.limit < EXACT_F32 / 2 || found.depth > ESTIMATE_DEPTH)
        return false;
    found.value = first ? ir_select(narrowing->rewriter.builder, copy_of(&narrowing->rewriter, op->args[0]),
                                    a.value, b.value)
                        : exact_binary(narrowing, op->code, a.value, b.value);
    narrowing->estimates[op->id] = found;
    return true;
}

/* Rounding keeps order, so only a tie needs the integers. */
static ir_op *compare_with_float(narrowing *narrowing, ir_code code, ir_op *const *sides,
                                 const ir_range *ranges)
{
    ir_builder *builder = narrowing->rewriter.builder;
    size_t whole = ir_is_float(sides[0]->type);
    ir_type real = sides[!whole]->type;
    ir_op *left = convert_copy(narrowing, real, sides[0], ranges[0]);
    ir_op *right = convert_copy(narrowing, real, sides[1], ranges[1]);
    ir_op *is_tie = ir_binary(builder, IR_EQ, left, right), *order = ir_binary(builder, code, left, right);
    ir_op *a = ir_convert(builder, IR_I64, sides[0]), *b = ir_convert(builder, IR_I64, sides[1]);

    is_tie = ir_binary(builder, IR_AND, is_tie, long_is_finite(narrowing, sides[whole], ranges[whole]));
    return ir_select(builder, is_tie, ir_binary(builder, code, a, b), order);
}

static bool is_infinity(const ir_op *value)
{
    return value->code == IR_CONST && isinf(value->number);
}

ir_op *narrow_comparison(narrowing *narrowing, ir_op *op)
{
    ir_builder *builder = narrowing->rewriter.builder;
    ir_op *a = op->args[0], *b = op->args[1], *sides[2];
    const ir_range ranges[] = {range_at_use(narrowing, a), range_at_use(narrowing, b)};
    double nearer = fmin(range_magnitude(ranges[0]), range_magnitude(ranges[1]));
    ir_type type = type_for_operands(narrowing, op, 0, range_of_wholes(0, 0),
                                     nearer < EXACT_F64 || !narrowing->has_fp64);

    if (a->type != b->type) {
        ir_op *real = a->type == IR_WHOLE ? b : a, *whole = a->type == IR_WHOLE ? a : b;
        type = holds_value(narrowing, real->type, whole, true) ? real->type : IR_F64;
    }
    if (type == IR_F64 && a->type != IR_F64 && b->type != IR_F64) {
        estimate left = estimate_of(narrowing, a), right = estimate_of(narrowing, b);
        if (left.value && right.value &&
            (a == b || is_infinity(a) || is_infinity(b) || nearer < fmin(left.limit, right.limit)))
            return ir_binary(builder, op->code, left.value, right.value);
    }
    for (size_t i = 0; i < 2; i++) {
        ir_op *value = op->args[i];
        if (type == IR_F64 && !narrowing->has_fp64)
            sides[i] = exact_copy(narrowing, value);
        else
            sides[i] = value->type == IR_WHOLE
                           ? whole_as(narrowing, value, type)
                           : ir_convert(builder, type, copy_of(&narrowing->rewriter, value));
    }
    if (ir_is_float(sides[0]->type) != ir_is_float(sides[1]->type))
        return compare_with_float(narrowing, op->code, sides, ranges);
    ir_op *has_nan = long_is_nan(narrowing, sides[0], ranges[0]);
    has_nan = ir_binary(builder, IR_OR, has_nan, long_is_nan(narrowing, sides[1], ranges[1]));
    if (sides[0]->type != sides[1]->type)
        for (size_t i = 0; i < 2; i++)
            sides[i] = ir_convert(builder, IR_I64, sides[i]);
    ir_op *order = ir_binary(builder, op->code, sides[0], sides[1]);
    return ir_binary(builder, IR_AND, order, ir_not(builder, has_nan));
}

/* An integer that is JavaScript's value, or a float. */
static ir_op *rounded_copy(narrowing *narrowing, ir_op *value)
{
    ir_range range = range_at_use(narrowing, value);
    ir_op *copy = range_magnitude(range) < narrowing->estimates[value->id].limit
                      ? narrowing->estimates[value->id].value
                      : exact_copy(narrowing, value);

    if (copy->type == IR_I64 && narrowing->has_fp64 && range_magnitude(range) >= EXACT_F64)
        return ir_convert(narrowing->rewriter.builder, IR_F64, copy);
    return copy;
}

static ir_op *wrapped_copy(narrowing *narrowing, ir_op *value, ir_type type)
{
    ir_builder *builder = narrowing->rewriter.builder;
    ir_op *copy = rounded_copy(narrowing, value), *wrapped = ir_unary(builder, IR_TO_INT, type, copy);
    ir_op *is_finite = long_is_finite(narrowing, copy, range_at_use(narrowing, value));

    return ir_select(builder, is_finite, wrapped, ir_int(builder, type, 0));
}

/* The low 32 bits of an exact sum or product depend only on those of its operands. */
ir_op *whole_low_bits(narrowing *narrowing, ir_op *value, int depth)
{
    ir_builder *builder = narrowing->rewriter.builder;
    ir_range range = range_at_use(narrowing, value);
    ir_code code = value->code;

    if (range_is_within(range, INT32_MIN, INT32_MAX) &&
        (depth > 0 || exact_copy(narrowing, value)->type != IR_I64))
        return whole_within(narrowing, value, IR_I32, range);
    if (depth < LOW_BITS_DEPTH && (code == IR_ADD || code == IR_SUB || code == IR_MUL) &&
        range_is_whole_below(range, EXACT_F64)) {
        ir_op *a = whole_low_bits(narrowing, value->args[0], depth + 1);
        return ir_binary(builder,
                         code == IR_ADD   ? IR_WRAPPING_ADD
                         : code == IR_SUB ? IR_WRAPPING_SUB
                                          : IR_WRAPPING_MUL,
                         a, whole_low_bits(narrowing, value->args[1], depth + 1));
    }
    return wrapped_copy(narrowing, value, IR_I32);
}

ir_op *convert_whole(narrowing *narrowing, ir_op *op)
{
    ir_builder *builder = narrowing->rewriter.builder;
    ir_op *value = op->args[0];

    if (op->code == IR_TO_INT && op->type == IR_I32)
        return whole_low_bits(narrowing, value, 0);
    if (op->code == IR_TO_INT)
        return wrapped_copy(narrowing, value, op->type);
    if (ir_is_integer(op->type))
        return whole_as(narrowing, value, op->type);
    ir_range range = range_at_use(narrowing, value);
    ir_op *copy = rounded_copy(narrowing, value);
    if (copy->type == IR_I64 && holds_range(IR_I32, range))
        copy = ir_convert(builder, IR_I32, copy);
    ir_op *converted = convert_copy(narrowing, op->type, copy, range);
    /* Adding zero clears the sign of a zero. */
    if (ir_is_float(copy->type) && ir_is_float(op->type) && range_may_be(range, 0))
        return exact_binary(narrowing, IR_ADD, converted, ir_int(builder, op->type, 0));
    return converted;
}
