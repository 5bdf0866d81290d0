/* Gives every IR_WHOLE value a machine type: the cheapest in which its calculation is exact. */
#include "translate/passes/narrow/narrowing.h"
#include "translate/passes/uses.h"

enum { LOW_BITS_DEPTH = 5, ESTIMATE_DEPTH = 6, SINGLE_DEPTH = 4 };

static ir_range range_here(narrowing *narrowing, ir_op *value)
{
    return facts_range(narrowing->rewriter.facts, value);
}

ir_type type_for_range(const narrowing *narrowing, ir_range range)
{
    if (range_is_within(range, INT32_MIN, INT32_MAX))
        return IR_I32;
    if (range_is_within(range, -0x1p63, 0x1p63))
        return IR_I64;
    return range_magnitude(range) <= EXACT_F32 ? narrowing->translation->real : IR_F64;
}

static ir_type type_on_device(const narrowing *narrowing, ir_range range)
{
    ir_type type = type_for_range(narrowing, range);
    return type == IR_F64 && !narrowing->has_fp64 ? IR_I64 : type;
}

static ir_type index_type(ir_range range)
{
    return range.low >= INT32_MIN && range.high <= INT32_MAX ? IR_I32 : IR_I64;
}

static bool holds_range(ir_type type, ir_range range)
{
    if (ir_is_float(type))
        return type == IR_F64 || range_magnitude(range) <= EXACT_F32;
    return type == IR_I32 ? range_is_within(range, INT32_MIN, INT32_MAX)
                          : range_is_within(range, -EXACT_F64, EXACT_F64);
}

static bool is_single_number(double number)
{
    return (float)number == number || isnan(number);
}

static bool holds_value(narrowing *narrowing, ir_type type, ir_op *value, bool only_compares)
{
    const ir_op *copy = copy_of(&narrowing->rewriter, value);

    if (value->code == IR_CONST && type == IR_F32)
        return is_single_number(value->number);
    if (copy && copy->type == type && (type != IR_I64 || only_compares))
        return true;
    return holds_range(type, range_here(narrowing, value));
}

ir_type type_for_operands(narrowing *narrowing, const ir_op *op, size_t first, ir_range result,
                          bool only_compares)
{
    ir_type real = narrowing->translation->real;
    bool prefers_real = false;

    for (size_t i = first; i < op->arg_count; i++) {
        const ir_op *copy = copy_of(&narrowing->rewriter, op->args[i]);
        prefers_real |= !copy || (copy->type == real && copy->code != IR_CONST);
    }
    ir_type candidates[] = {IR_I32, prefers_real ? real : IR_I64, prefers_real ? IR_I64 : real};
    for (size_t j = 0; j < 3; j++) {
        bool holds = holds_range(candidates[j], result);
        for (size_t i = first; i < op->arg_count && holds; i++)
            holds = holds_value(narrowing, candidates[j], op->args[i], only_compares);
        if (holds)
            return candidates[j];
    }
    return IR_F64;
}

ir_op *exact_binary(narrowing *narrowing, ir_code code, ir_op *a, ir_op *b)
{
    return ir_add(narrowing->rewriter.builder, &(ir_op){.code = code,
                                                        .type = a->type,
                                                        .exact = ir_is_float(a->type),
                                                        .arg_count = 2,
                                                        .args = (ir_op *[]){a, b}});
}

static ir_op *narrow_arithmetic(narrowing *narrowing, ir_op *op);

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
        return ir_convert(builder, type, copy);
    if (!narrowing->has_fp64)
        return long_from_float(narrowing, copy);
    /* The greatest i64 rounds to 2^63. */
    return ir_select(builder, ir_binary(builder, IR_LT, copy, ir_const(builder, copy->type, 0x1p63)),
                     ir_convert(builder, type, copy), ir_int(builder, type, INT64_MAX));
}

ir_op *whole_as(narrowing *narrowing, ir_op *value, ir_type type)
{
    return whole_within(narrowing, value, type, range_here(narrowing, value));
}

/* For a value that its use guarantees to be from 0 up to `length`. */
static ir_op *as_index(narrowing *narrowing, ir_op *value, double length)
{
    ir_range range = range_meet(range_of_wholes(0, fmax(length - 1, 0)), range_here(narrowing, value));
    return value->type == IR_WHOLE ? whole_within(narrowing, value, index_type(range), range)
                                   : copy_of(&narrowing->rewriter, value);
}

static ir_op *narrow_select(narrowing *narrowing, ir_op *op)
{
    ir_range range = range_here(narrowing, op);
    ir_type type = type_for_range(narrowing, range);
    ir_op *choices[2];

    if (type != IR_I32 && type_for_operands(narrowing, op, 1, range_of_wholes(0, 0), true) == IR_F32)
        type = IR_F32;
    if (type == IR_F64 && !narrowing->has_fp64)
        type = IR_I64;
    for (size_t i = 0; i < 2; i++)
        choices[i] = whole_within(narrowing, op->args[1 + i], type,
                                  range_meet(range_here(narrowing, op->args[1 + i]), range));
    return ir_select(narrowing->rewriter.builder, copy_of(&narrowing->rewriter, op->args[0]), choices[0],
                     choices[1]);
}

static ir_op *narrow_arithmetic(narrowing *narrowing, ir_op *op)
{
    if (op->code == IR_SELECT)
        return narrow_select(narrowing, op);
    ir_op *first = copy_of(&narrowing->rewriter, op->args[0]);
    if (op->arg_count == 1 && first && ir_is_float(first->type) &&
        !holds_range(IR_I32, range_here(narrowing, op)))
        return ir_unary(narrowing->rewriter.builder, op->code, first->type, first);
    bool only_compares = op->code == IR_MIN || op->code == IR_MAX;
    bool may_round = !only_compares && op->arg_count == 2;
    ir_range range = range_here(narrowing, op);
    ir_type type =
        type_for_operands(narrowing, op, 0, only_compares ? range_of_wholes(0, 0) : range, only_compares);
    /* 2^53 itself may be a rounded result. */
    bool is_long = type == IR_F64 || (type == IR_I64 && may_round && range_magnitude(range) >= EXACT_F64);

    if (is_long)
        type = narrowing->has_fp64 ? IR_F64 : IR_I64;
    ir_op *a = whole_as(narrowing, op->args[0], type);
    if (op->arg_count == 1)
        return ir_unary(narrowing->rewriter.builder, op->code, type, a);
    ir_op *b = whole_as(narrowing, op->args[1], type);
    return is_long && may_round && type == IR_I64 ? long_arithmetic(narrowing, op->code, a, b)
                                                  : exact_binary(narrowing, op->code, a, b);
}

static estimate estimate_of(narrowing *narrowing, ir_op *value)
{
    ir_op *copy = copy_of(&narrowing->rewriter, value);

    if (copy && (copy->type == IR_F32 || range_magnitude(range_here(narrowing, value)) < EXACT_F32))
        return (estimate){ir_convert(narrowing->rewriter.builder, IR_F32, copy), EXACT_F32, 0};
    return narrowing->estimates[value->id];
}

/* Makes do with an estimate, if `op` is a small step from one and its own value would need fp64. */
static bool estimate_instead(narrowing *narrowing, ir_op *op)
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
        found.limit -= fmin(range_magnitude(range_here(narrowing, op->args[0])),
                            range_magnitude(range_here(narrowing, op->args[1])));
    if (found.limit < EXACT_F32 / 2 || found.depth > ESTIMATE_DEPTH)
        return false;
    found.value = first ? ir_select(narrowing->rewriter.builder, copy_of(&narrowing->rewriter, op->args[0]),
                                    a.value, b.value)
                        : exact_binary(narrowing, op->code, a.value, b.value);
    narrowing->estimates[op->id] = found;
    return true;
}

/* Rounding keeps order, so only a tie needs the integers. */
static ir_op *compare_with_float(ir_builder *builder, ir_code code, ir_op *a, ir_op *b)
{
    ir_type real = ir_is_float(a->type) ? a->type : b->type;
    ir_op *left = ir_convert(builder, real, a), *right = ir_convert(builder, real, b);
    ir_op *is_tie = ir_binary(builder, IR_EQ, left, right), *order = ir_binary(builder, code, left, right);

    a = ir_convert(builder, IR_I64, a);
    return ir_select(builder, is_tie, ir_binary(builder, code, a, ir_convert(builder, IR_I64, b)), order);
}

static bool is_infinity(const ir_op *value)
{
    return value->code == IR_CONST && isinf(value->number);
}

static ir_op *narrow_comparison(narrowing *narrowing, ir_op *op)
{
    ir_builder *builder = narrowing->rewriter.builder;
    ir_op *a = op->args[0], *b = op->args[1], *sides[2];
    double nearer =
        fmin(range_magnitude(range_here(narrowing, a)), range_magnitude(range_here(narrowing, b)));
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
        return compare_with_float(builder, op->code, sides[0], sides[1]);
    if (sides[0]->type != sides[1]->type)
        for (size_t i = 0; i < 2; i++)
            sides[i] = ir_convert(builder, IR_I64, sides[i]);
    return ir_binary(builder, op->code, sides[0], sides[1]);
}

/* An integer that is JavaScript's value, or a float. */
static ir_op *rounded_copy(narrowing *narrowing, ir_op *value)
{
    ir_range range = range_here(narrowing, value);
    ir_op *copy = range_magnitude(range) < narrowing->estimates[value->id].limit
                      ? narrowing->estimates[value->id].value
                      : exact_copy(narrowing, value);

    if (copy->type == IR_I64 && narrowing->has_fp64 && range_magnitude(range) >= EXACT_F64)
        return ir_convert(narrowing->rewriter.builder, IR_F64, copy);
    return copy;
}

/* The low 32 bits of an exact sum or product depend only on those of its operands. */
static ir_op *low_bits(narrowing *narrowing, ir_op *value, int depth)
{
    ir_builder *builder = narrowing->rewriter.builder;
    ir_range range = range_here(narrowing, value);
    ir_code code = value->code;

    if (range_is_within(range, INT32_MIN, INT32_MAX) &&
        (depth > 0 || exact_copy(narrowing, value)->type != IR_I64))
        return whole_within(narrowing, value, IR_I32, range);
    if (depth < LOW_BITS_DEPTH && (code == IR_ADD || code == IR_SUB || code == IR_MUL) &&
        range_is_whole_below(range, EXACT_F64)) {
        ir_op *a = low_bits(narrowing, value->args[0], depth + 1);
        return ir_binary(builder,
                         code == IR_ADD   ? IR_WRAPPING_ADD
                         : code == IR_SUB ? IR_WRAPPING_SUB
                                          : IR_WRAPPING_MUL,
                         a, low_bits(narrowing, value->args[1], depth + 1));
    }
    return ir_unary(builder, IR_TO_INT, IR_I32, rounded_copy(narrowing, value));
}

static ir_op *convert_whole(narrowing *narrowing, ir_op *op)
{
    ir_builder *builder = narrowing->rewriter.builder;
    ir_op *value = op->args[0];

    if (op->code == IR_TO_INT && op->type == IR_I32)
        return low_bits(narrowing, value, 0);
    if (op->code == IR_TO_INT)
        return ir_unary(builder, IR_TO_INT, op->type, rounded_copy(narrowing, value));
    if (ir_is_integer(op->type))
        return whole_as(narrowing, value, op->type);
    ir_range range = range_here(narrowing, value);
    ir_op *copy = rounded_copy(narrowing, value);
    if (copy->type == IR_I64 && holds_range(IR_I32, range))
        copy = ir_convert(builder, IR_I32, copy);
    ir_op *converted = ir_convert(builder, op->type, copy);
    /* Adding zero clears the sign of a zero. */
    if (ir_is_float(copy->type) && ir_is_float(op->type) && range_may_be(range, 0))
        return exact_binary(narrowing, IR_ADD, converted, ir_int(builder, op->type, 0));
    return converted;
}

static ir_op *narrow_read(narrowing *narrowing, ir_op *op)
{
    const array_layout *layout = &narrowing->translation->request->inputs[op->integer].layout;
    ir_op *subscripts[MAX_RANK];

    for (size_t i = 0; i < op->arg_count; i++)
        subscripts[i] = as_index(narrowing, op->args[i],
                                 (double)layout->shape[i] * (double)elements_per_row(layout, op->arg_count));
    ir_op *read = rewrite_as(&narrowing->rewriter, op, ir_register_type(layout->element), subscripts);
    if (layout->element == ELEMENT_I64 && !narrowing->has_fp64)
        return long_from_element(narrowing, read);
    return layout->element == ELEMENT_BOOL && op->type == IR_WHOLE
               ? ir_convert(narrowing->rewriter.builder, IR_I32, read)
               : read;
}

static ir_op *narrow_access(narrowing *narrowing, ir_op *op)
{
    ir_builder *builder = narrowing->rewriter.builder;
    ir_buffer *buffer = is_local_buffer(op->buffer) ? narrowing->buffers[op->buffer->index] : op->buffer;
    ir_op *offset = as_index(narrowing, op->args[0], (double)buffer->length);

    if (op->code == IR_LOAD)
        return ir_load(builder, buffer, offset);
    ir_op *value = op->args[1];
    ir_store(builder, buffer, offset,
             value->type == IR_WHOLE ? whole_as(narrowing, value, buffer->type)
                                     : copy_of(&narrowing->rewriter, value));
    return NULL;
}

static ir_op *narrow_constant(narrowing *narrowing, const ir_op *op)
{
    ir_type type = type_for_range(narrowing, op->range);

    if (type == IR_F64 || fabs(op->number) >= 0x1p63)
        type = narrowing->has_fp64 && !is_single_number(op->number) ? IR_F64 : narrowing->translation->real;
    return ir_const(narrowing->rewriter.builder, type, op->number);
}

static ir_op *narrow_whole(narrowing *narrowing, ir_op *op)
{
    rewriter *rewriter = &narrowing->rewriter;
    ir_op *operand = op->arg_count ? copy_of(rewriter, op->args[0]) : NULL;

    switch (op->code) {
    case IR_CONST: return narrow_constant(narrowing, op);
    case IR_THREAD:
        return rewrite_as(rewriter, op, position_type(narrowing->translation->request, (int)op->integer),
                          NULL);
    case IR_SIZE:
    case IR_SCALAR:
        return rewrite_as(
            rewriter, op,
            range_magnitude(op->range) > EXACT_F64 && narrowing->has_fp64 ? IR_F64 : index_type(op->range),
            NULL);
    case IR_CONVERT:
        return op->args[0]->type == IR_BOOL ? ir_convert(rewriter->builder, IR_I32, operand) : operand;
    case IR_UNSIGNED:
        return op->range.high <= INT32_MAX ? operand
                                           : ir_unary(rewriter->builder, IR_UNSIGNED, IR_I64, operand);
    case IR_REM:
    case IR_FLOOR_DIV:
    case IR_TRUNC_DIV:
    case IR_WRAP: return narrow_division(narrowing, op);
    default: return estimate_instead(narrowing, op) ? NULL : narrow_arithmetic(narrowing, op);
    }
}

/* The range of everything that passes through a construct's slot. */
static ir_range range_of_slot(const ir_op *result)
{
    const ir_op *construct = result->owner;
    return ir_is_loop(construct)
               ? range_join(result->range, construct->bodies[0]->carried[result->integer]->range)
               : result->range;
}

/* A range cannot show this of a maximum that starts at -Infinity, or of the floor of a float. */
static bool is_single(const ir_op *value, const ir_op *slot, int depth)
{
    if (value->code == IR_CONST)
        return is_single_number(value->number);
    if (range_magnitude(value->range) <= EXACT_F32 ||
        (value->code == IR_CONVERT && value->args[0]->type == IR_F32))
        return true;
    if (value->code == IR_CARRIED)
        return slot && value->owner == slot->owner && value->integer == slot->integer;
    if (depth == SINGLE_DEPTH || (value->code != IR_MIN && value->code != IR_MAX && value->code != IR_SELECT))
        return false;
    return is_single(value->args[value->arg_count - 2], slot, depth + 1) &&
           is_single(value->args[value->arg_count - 1], slot, depth + 1);
}

/* Whether all that flows into a construct's slot is exact in f32, supposing that its carried value is. */
static bool is_single_slot(const ir_op *result)
{
    const ir_op *construct = result->owner;
    bool holds = construct->code == IR_IF || is_single(construct->args[result->integer], NULL, 0);

    for (size_t side = 0; side < 2 && construct->bodies[side]; side++) {
        const ir_block *body = construct->bodies[side];
        holds = holds && is_single(body->yields[result->integer], result, 0);
        for (size_t i = 0; i < body->ops.count && holds; i++)
            holds = body->ops.items[i]->code != IR_BREAK ||
                    is_single(body->ops.items[i]->args[result->integer], result, 0);
    }
    return holds;
}

static ir_type type_of_slot(const narrowing *narrowing, const ir_op *result)
{
    ir_range range = range_of_slot(result);

    if (type_for_range(narrowing, range) == IR_F64 && narrowing->translation->real == IR_F32 &&
        is_single_slot(result))
        return IR_F32;
    return type_on_device(narrowing, range);
}

static ir_op *narrow_use(rewriter *rewriter, ir_op *value, const ir_op *slot)
{
    narrowing *narrowing = (struct narrowing *)rewriter;

    if (value->type != IR_WHOLE)
        return copy_of(rewriter, value);
    ir_range range = range_here(narrowing, value), room = slot ? range_of_slot(slot) : range;
    return whole_within(narrowing, value, slot ? type_of_slot(narrowing, slot) : index_type(room),
                        range_meet(range, room));
}

static ir_op *narrow_with_index(narrowing *narrowing, ir_op *op)
{
    rewriter *rewriter = &narrowing->rewriter;
    ir_op *operands[2] = {NULL, op->args[1]->type == IR_WHOLE ? NULL : copy_of(rewriter, op->args[1])};

    if (op->code == IR_CHECK) {
        operands[0] = copy_of(rewriter, op->args[0]);
        operands[1] = copy_of(rewriter, op->args[1]) ? copy_of(rewriter, op->args[1])
                                                     : narrowing->estimates[op->args[1]->id].value;
    } else if (op->code == IR_RANDOM) {
        operands[0] = whole_as(narrowing, op->args[0], IR_I64);
        operands[1] = low_bits(narrowing, op->args[1], 0);
    } else {
        operands[0] = as_index(narrowing, op->args[0], EXACT_F64);
    }
    return rewrite_as(rewriter, op, op->type, operands);
}

static ir_op *narrow_op(rewriter *rewriter, ir_op *op)
{
    narrowing *narrowing = (struct narrowing *)rewriter;
    bool takes_whole =
        op->arg_count > 0 && (op->args[0]->type == IR_WHOLE || op->args[op->arg_count - 1]->type == IR_WHOLE);

    switch (op->code) {
    case IR_READ: return narrow_read(narrowing, op);
    case IR_LOAD:
    case IR_STORE: return narrow_access(narrowing, op);
    case IR_CHECK:
    case IR_RANDOM:
    case IR_WRITE:
    case IR_REDUCE: return narrow_with_index(narrowing, op);
    case IR_LT:
    case IR_LE:
    case IR_EQ: return takes_whole ? narrow_comparison(narrowing, op) : rewrite_copy(rewriter, op);
    case IR_CONVERT:
    case IR_TO_INT:
        if (takes_whole)
            return convert_whole(narrowing, op);
        break;
    case IR_FOR: rewrite_loop(rewriter, op, index_type(range_here(narrowing, ir_control(op)))); return NULL;
    case IR_LOOP:
        rewrite_loop(rewriter, op,
                     index_type(range_add(op->bodies[0]->counter->range, range_of_wholes(0, 1))));
        return NULL;
    default: break;
    }
    return op->type == IR_WHOLE ? narrow_whole(narrowing, op) : rewrite_copy(rewriter, op);
}

/* Every load of a local buffer has the range of all that it holds. */
static void narrow_buffer(ir_op *op, void *context)
{
    narrowing *narrowing = context;

    if (op->code != IR_LOAD || !is_local_buffer(op->buffer) || narrowing->buffers[op->buffer->index])
        return;
    ir_buffer *buffer = ARENA_COPY(narrowing->translation->arena, ir_buffer, op->buffer, 1);
    if (buffer->type == IR_WHOLE)
        buffer->type = buffer->values && range_magnitude(op->range) > EXACT_F64 && narrowing->has_fp64
                           ? IR_F64
                           : type_on_device(narrowing, op->range);
    buffer->element = ir_storage_type(buffer->type);
    buffer->alignment = (int)element_size(buffer->element);
    narrowing->buffers[op->buffer->index] = buffer;
}

void narrow_types(sweep *sweep)
{
    const ir_function *function = sweep->function;
    narrowing narrowing = {
        .rewriter = {.replace = narrow_op, .use = narrow_use, .facts = find_ranges(sweep)},
        .translation = sweep->translation,
        .has_fp64 = sweep->translation->request->device.has_fp64,
        .estimates = ARENA_ARRAY(function->arena, estimate, function->op_count),
        .buffers = ARENA_ARRAY(function->arena, ir_buffer *, number_local_buffers(function).count)};

    ir_walk(function->body, narrow_buffer, &narrowing);
    rewrite_sweep(&narrowing.rewriter, sweep, "narrowing");
}
