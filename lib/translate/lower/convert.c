/* JavaScript's conversions, and those between the IR's types. */
#include <math.h>

#include "translate/lower/lowering.h"

ir_op *whole_op(lowering *lowering, int64_t number)
{
    return ir_int(lowering->builder, IR_WHOLE, number);
}

ir_op *real_op(lowering *lowering, const value *number)
{
    return number->as_real ? number->as_real : ir_convert(lowering->builder, lowering->real, number->op);
}

static const value *alternative_to_number(lowering *lowering, const value *source, const void *context)
{
    const syntax_node *at = context;

    switch (source->form) {
    case FORM_NUMBER: return source;
    case FORM_BOOLEAN:
        return derive(lowering, ir_convert(lowering->builder, IR_WHOLE, source->op), source->known, source,
                      source);
    case FORM_UNDEFINED: return value_constant(lowering, NAN);
    case FORM_VIEW: {
        if (is_flat_view(lowering, source))
            return alternative_to_number(lowering, read_view(lowering, source), at);
        int rank = view_rank(lowering, source);
        REFUSE(lowering, at,
               "an array is used as a number: is a subscript missing? '%s' takes %d, but has %zu here",
               input_name(lowering, source->index), rank, source->count);
    }
    case FORM_LIST:
    case FORM_MEMORY:
        REFUSE(lowering, at, "%s is an array, but is used as a number: is a subscript missing?",
               describe(lowering, at));
    case FORM_RECORD:
    case FORM_RECORD_MEMORY:
        REFUSE(lowering, at,
               is_complex_record(source) ? "%s is a complex number, which no operator or member of Math "
                                           "takes: use Complex.add() and its kin, or .re and .im"
                                         : "%s is a record, but is used as a number: is a member missing?",
               describe(lowering, at));
    case FORM_SCATTER: refuse_reading_scatter(lowering, source, at);
    default:
        if (source->form == FORM_BUILTIN &&
            (source->index == BUILTIN_THREAD || source->index == BUILTIN_OUTPUT))
            REFUSE(lowering, at, "%s is not a number: add .x, .y or .z", describe(lowering, at));
        REFUSE(lowering, at, "%s is %s, but is used as a number", describe(lowering, at),
               source->form == FORM_BUILTIN ? "an object" : "a function");
    }
}

const value *to_number(lowering *lowering, const value *source, const syntax_node *at)
{
    return for_each_case(lowering, source, alternative_to_number, at);
}

static const value *alternative_to_boolean(lowering *lowering, const value *source, const void *context)
{
    if (source->form == FORM_BOOLEAN)
        return source;
    if (is_flat_view(lowering, source))
        return alternative_to_boolean(lowering, read_view(lowering, source), context);
    if (source->form == FORM_SCATTER)
        refuse_reading_scatter(lowering, source, lowering->node);
    if (source->form != FORM_NUMBER)
        return lowering->booleans[source->form != FORM_UNDEFINED];
    return derive(lowering, ir_convert(lowering->builder, IR_BOOL, source->op),
                  source->known < 0 || source->known > 0, source, source);
}

static const value *array_is_true(lowering *lowering, const value *source, const void *context)
{
    return is_array_form(source->form) ? lowering->booleans[true]
                                       : alternative_to_boolean(lowering, source, context);
}

/* An array is true, so `if (best)` can ask whether one has been chosen yet. */
const value *to_boolean(lowering *lowering, const value *source)
{
    return for_each_case(lowering, source, source->next ? array_is_true : alternative_to_boolean, NULL);
}

ir_op *is_undefined(lowering *lowering, const value *source)
{
    while (source && source->form != FORM_UNDEFINED)
        source = source->next;
    return source && source->when ? source->when : lowering->booleans[source != NULL]->op;
}

static double round_known(ir_code code, double number)
{
    double below = floor(number);

    switch (code) {
    case IR_FLOOR: return below;
    case IR_CEIL: return ceil(number);
    case IR_TRUNC: return trunc(number);
    default: return number - below >= 0.5 ? below + 1 : below;
    }
}

const value *rounded(lowering *lowering, ir_code code, const value *number)
{
    ir_builder *builder = lowering->builder;
    ir_op *op, *as_real = NULL;

    if (is_whole(number))
        return number;
    if (!number->dividend || code == IR_ROUND) {
        as_real = ir_unary(builder, code, lowering->real, number->op);
        op = ir_convert(builder, IR_WHOLE, as_real);
    } else if (code == IR_CEIL) {
        op = ir_binary(builder, IR_FLOOR_DIV, ir_unary(builder, IR_NEG, IR_WHOLE, number->dividend),
                       number->divisor);
        op = ir_unary(builder, IR_NEG, IR_WHOLE, op);
    } else {
        op = ir_binary(builder, code == IR_FLOOR ? IR_FLOOR_DIV : IR_TRUNC_DIV, number->dividend,
                       number->divisor);
    }

    value *result = derive(lowering, op, round_known(code, number->known) + 0.0, number, number);
    if (as_real && result->certainty == CERTAINTY_PLANNED)
        result->certainty = CERTAINTY_NONE;
    if (result->certainty != CERTAINTY_CONSTANT)
        result->as_real = as_real;
    return result;
}

const value *rounded_to_single(lowering *lowering, const value *number)
{
    ir_op *single = ir_convert(lowering->builder, IR_F32, number->op);
    ir_op *op = ir_convert(lowering->builder, number->op->type, single);
    value *result = derive(lowering, op, (float)number->known, number, number);

    result->was_real = true;
    if (is_whole(result) && result->certainty != CERTAINTY_CONSTANT)
        result->as_real = ir_convert(lowering->builder, lowering->real, single);
    return result;
}

ir_op *to_subscript(lowering *lowering, const value *source, const syntax_node *at)
{
    if (is_only(source, FORM_BOOLEAN))
        refuse_later(lowering, at, "a boolean is no subscript in JavaScript: make it a number with '+'");
    return rounded(lowering, IR_TRUNC, to_number(lowering, source, at))->op;
}

ir_op *wrapped_op(lowering *lowering, ir_type type, const value *number)
{
    if (number->dividend || number->certainty == CERTAINTY_CONSTANT)
        number = rounded(lowering, IR_TRUNC, number);
    return ir_unary(lowering->builder, IR_TO_INT, type, number->op);
}

ir_op *element_op(lowering *lowering, element_type element, const value *number)
{
    ir_builder *builder = lowering->builder;

    if (element == ELEMENT_BOOL)
        return to_boolean(lowering, number)->op;
    if (element == ELEMENT_F16)
        return ir_convert(builder, IR_F32,
                          ir_unary(builder, IR_HALF, lowering->real, real_op(lowering, number)));
    if (element_is_float(element)) {
        ir_type type = ir_register_type(element);
        return type == lowering->real ? real_op(lowering, number) : ir_convert(builder, type, number->op);
    }
    ir_op *bits =
        wrapped_op(lowering, element == ELEMENT_I64 || element == ELEMENT_U64 ? IR_I64 : IR_I32, number);
    int width = 8 * (int)element_size(element);
    if (element == ELEMENT_U32)
        return ir_unary(builder, IR_UNSIGNED, IR_I64, bits);
    if (element == ELEMENT_U8 || element == ELEMENT_U16)
        return ir_binary(builder, IR_AND, bits, ir_int(builder, IR_I32, (1 << width) - 1));
    if (width >= 32)
        return bits;
    ir_op *spare = ir_int(builder, IR_I32, 32 - width);
    return ir_binary(builder, IR_SHR, ir_binary(builder, IR_SHL, bits, spare), spare);
}

value *value_of_element(lowering *lowering, ir_op *op)
{
    ir_type type = ir_is_float(op->type) ? lowering->real : ir_is_integer(op->type) ? IR_WHOLE : op->type;
    return value_of_op(lowering, ir_convert(lowering->builder, type, op));
}
