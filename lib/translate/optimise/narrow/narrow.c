/* Gives every IR_WHOLE value a machine type: the cheapest in which its calculation is exact. */
#include "translate/analysis/uses.h"
#include "translate/optimise/narrow/narrowing.h"

/* For a value that its use guarantees to be from 0 up to `length`. */
static ir_op *as_index(narrowing *narrowing, ir_op *value, double length)
{
    ir_range range = range_meet(range_of_wholes(0, fmax(length - 1, 0)), range_at_use(narrowing, value));
    return value->type == IR_WHOLE ? whole_within(narrowing, value, type_of_index(range), range)
                                   : copy_of(&narrowing->rewriter, value);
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
            range_magnitude(op->range) > EXACT_F64 && narrowing->has_fp64 ? IR_F64 : type_of_index(op->range),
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

static ir_op *narrow_use(rewriter *rewriter, ir_op *value, const ir_op *slot)
{
    narrowing *narrowing = (struct narrowing *)rewriter;

    if (value->type != IR_WHOLE)
        return copy_of(rewriter, value);
    ir_range range = range_at_use(narrowing, value), room = slot ? range_of_slot(slot) : range;
    return whole_within(narrowing, value, slot ? type_of_slot(narrowing, slot) : type_of_index(room),
                        range_meet(range, room));
}

static ir_op *narrow_with_index(narrowing *narrowing, ir_op *op)
{
    rewriter *rewriter = &narrowing->rewriter;
    ir_op *operands[1 + MOST_REPORTED] = {
        NULL, op->args[1]->type == IR_WHOLE ? NULL : copy_of(rewriter, op->args[1])};

    if (op->code == IR_CHECK) {
        narrowing->translation->sites.items[op->integer].reports_longs = !narrowing->has_fp64;
        for (size_t i = 0; i < op->arg_count; i++)
            operands[i] = copy_of(rewriter, op->args[i]) ? copy_of(rewriter, op->args[i])
                                                         : narrowing->estimates[op->args[i]->id].value;
    } else if (op->code == IR_RANDOM) {
        operands[0] = whole_as(narrowing, op->args[0], IR_I64);
        operands[1] = whole_low_bits(narrowing, op->args[1], 0);
    } else {
        operands[0] = as_index(narrowing, op->args[0], EXACT_F64);
        if (op->arg_count > 2)
            operands[2] =
                whole_as(narrowing, op->args[2], order_type(&narrowing->translation->outputs[op->integer]));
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
    case IR_FOR:
        rewrite_loop(rewriter, op, type_of_index(range_at_use(narrowing, ir_control(op))));
        return NULL;
    case IR_LOOP:
        rewrite_loop(rewriter, op,
                     type_of_index(range_add(op->bodies[0]->counter->range, range_of_wholes(0, 1))));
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
    if (buffer->values && op->type == IR_WHOLE && buffer->type == IR_I64 && !narrowing->has_fp64)
        narrow_long_table(narrowing, buffer);
    buffer->element = ir_storage_type(buffer->type);
    buffer->alignment = (int)element_size(buffer->element);
    narrowing->buffers[op->buffer->index] = buffer;
}

void narrow_types(sweep *sweep)
{
    const ir_function *function = sweep->function;
    narrowing narrowing = {
        .rewriter = {.replace = narrow_op, .use = narrow_use, .facts = find_ranges_within_limits(sweep)},
        .translation = sweep->translation,
        .has_fp64 = sweep->translation->request->device.has_fp64,
        .estimates = ARENA_ARRAY(function->arena, estimate, function->op_count),
        .buffers = ARENA_ARRAY(function->arena, ir_buffer *, number_local_buffers(function).count)};

    ir_walk(function->body, narrow_buffer, &narrowing);
    rewrite_sweep(&narrowing.rewriter, sweep, "narrowing");
}
