/* Spells values. A vector of bools is an int vector of -1 and 0, whatever was compared to make it. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "translate/emit/math.h"
#include "translate/emit/outline.h"

#define FORMAT(...) arena_format(printer->arena, __VA_ARGS__)

static const char *const operators[IR_CODE_COUNT] = {
    [IR_ADD] = "+",     [IR_SUB] = "-", [IR_MUL] = "*", [IR_DIV] = "/", [IR_INT_DIV] = "/",
    [IR_INT_REM] = "%", [IR_AND] = "&", [IR_OR] = "|",  [IR_XOR] = "^", [IR_SHL] = "<<",
    [IR_SHR] = ">>",    [IR_LT] = "<",  [IR_LE] = "<=", [IR_EQ] = "=="};

static const char *const unsigned_operators[IR_CODE_COUNT] = {
    [IR_SHR_UNSIGNED] = ">>", [IR_WRAPPING_ADD] = "+", [IR_WRAPPING_SUB] = "-", [IR_WRAPPING_MUL] = "*"};

const char *vector_name(const printer *printer, const char *scalar, int lanes)
{
    return lanes > 1 ? FORMAT("%s%d", scalar, lanes) : scalar;
}

const char *type_name(const printer *printer, ir_type type, int lanes)
{
    if (type == IR_BOOL)
        return lanes > 1 ? vector_name(printer, "int", lanes) : "bool";
    return vector_name(printer, element_opencl_name(ir_storage_type(type)), lanes);
}

static const char *type_of(const printer *printer, const ir_op *op)
{
    return type_name(printer, op->type, op->lanes);
}

static bool is_64_bit(ir_type type)
{
    return type == IR_I64 || type == IR_F64;
}

const char *literal(const printer *printer, ir_type type, double number, int64_t integer)
{
    if (type == IR_BOOL)
        return integer ? "true" : "false";
    if (type == IR_I32)
        return integer == INT32_MIN ? "INT_MIN" : FORMAT("%" PRId64, integer);
    if (type == IR_I64)
        return integer == INT64_MIN ? "LONG_MIN" : FORMAT("%" PRId64 "L", integer);
    if (!isfinite(number))
        return FORMAT("%s%s%s", number < 0 ? "-" : "", type == IR_F64 ? "(double)" : "",
                      isnan(number) ? "NAN" : "INFINITY");

    text out = {.arena = printer->arena};
    text_add_number(&out, number, type == IR_F32);
    text_add(&out, "%s%s", strpbrk(out.bytes, ".e") ? "" : ".0", type == IR_F32 ? "f" : "");
    return out.bytes;
}

const char *value_of(printer *printer, const ir_op *op)
{
    if (printer->is_inlined[op->id])
        return definition(printer, op);
    outline_use_value(printer, op);
    return printer->spelling[op->id];
}

/* Whether `expression` is a name, a number or one call. */
static bool is_primary(const char *expression)
{
    int depth = 0;

    if (strchr("(-!", *expression))
        return false;
    for (; *expression; expression++) {
        depth += (*expression == '(') - (*expression == ')');
        if (depth == 0 && *expression == ' ')
            return false;
    }
    return true;
}

const char *operand(printer *printer, const ir_op *op)
{
    const char *expression = value_of(printer, op);
    return is_primary(expression) ? expression : FORMAT("(%s)", expression);
}

static const char *list_of(printer *printer, const ir_op *op)
{
    text out = {.arena = printer->arena};

    for (size_t i = 0; i < op->arg_count; i++)
        text_add(&out, "%s%s", i ? ", " : "", value_of(printer, op->args[i]));
    return text_string(&out);
}

static const char *call(printer *printer, const char *function, const ir_op *op)
{
    return FORMAT("%s(%s)", function, list_of(printer, op));
}

/* C leaves the order of arguments open, and printing an operand may declare a parameter. */
static const char *infix(printer *printer, const ir_op *op, const char *symbol)
{
    const char *left = operand(printer, op->args[0]);
    return FORMAT("%s %s %s", left, symbol, operand(printer, op->args[1]));
}

static const char *cast(const printer *printer, const char *scalar, int lanes, const char *operand)
{
    return lanes > 1 ? FORMAT("convert_%s%d(%s)", scalar, lanes, operand) : FORMAT("(%s)%s", scalar, operand);
}

static const char *as_mask(const printer *printer, const ir_op *compared, const char *comparison)
{
    return compared->lanes > 1 && is_64_bit(compared->type)
               ? cast(printer, "int", compared->lanes, comparison)
               : comparison;
}

static const char *conversion(printer *printer, const ir_op *op)
{
    const ir_op *from = op->args[0];
    const char *value = operand(printer, from);

    if (op->type == IR_BOOL) {
        const char *zero = literal(printer, from->type, 0, 0);
        return as_mask(printer, from,
                       ir_is_float(from->type) ? FORMAT("fabs(%s) > %s", value, zero)
                                               : FORMAT("%s != %s", value, zero));
    }
    if (op->integer == IR_FITS_FRACTION)
        value = call(
            printer,
            template_require(printer->program->templates,
                             (template_key){.name = "small_to_double", .type = IR_F64, .lanes = op->lanes}),
            op);
    if (from->type == IR_BOOL && op->lanes > 1)
        value = FORMAT("%s & 1", value);
    return cast(printer, type_name(printer, op->type, 1), op->lanes, value);
}

static const char *wrapping_conversion(printer *printer, const ir_op *op)
{
    const ir_op *from = op->args[0];

    if (ir_is_float(from->type))
        return call(printer, math_function_name(printer, op), op);
    if (from->type == IR_I64 && op->type == IR_I32)
        return FORMAT("as_%s(%s)", type_of(printer, op),
                      cast(printer, "uint", op->lanes, operand(printer, from)));
    return conversion(printer, op);
}

static const char *unsigned_arithmetic(printer *printer, const ir_op *op)
{
    const char *type = type_of(printer, op), *left = value_of(printer, op->args[0]);
    return FORMAT("as_%s(as_u%s(%s) %s as_u%s(%s))", type, type, left, unsigned_operators[op->code], type,
                  value_of(printer, op->args[1]));
}

/* POCL's abs() takes a vector of integers apart. */
static const char *absolute(printer *printer, const char *value, const char *scalar)
{
    return FORMAT("%s < (%s)0 ? -%s : %s", value, scalar, value, value);
}

/* The compiler cancels the conversions between one such step and the next. */
static const char *short_arithmetic(printer *printer, const ir_op *op)
{
    const char *left = cast(printer, "short", op->lanes, value_of(printer, op->args[0]));

    if (op->code == IR_ABS)
        return cast(printer, "int", op->lanes, absolute(printer, left, "short"));
    const char *right = cast(printer, "short", op->lanes, value_of(printer, op->args[1]));
    return cast(printer, "int", op->lanes, FORMAT("%s %s %s", left, operators[op->code], right));
}

static const char *selection(printer *printer, const ir_op *op)
{
    const char *condition = operand(printer, op->args[0]), *if_true = operand(printer, op->args[1]);

    if (op->args[0]->lanes > 1 && is_64_bit(op->type))
        condition = cast(printer, "long", op->lanes, condition);
    return FORMAT("%s ? %s : %s", condition, if_true, operand(printer, op->args[2]));
}

static const char *packing(printer *printer, const ir_op *op)
{
    const char *list = list_of(printer, op);

    if (op->type != IR_BOOL)
        return FORMAT("(%s)(%s)", type_of(printer, op), list);
    text out = {.arena = printer->arena};
    for (size_t i = 0; i < op->arg_count; i++)
        text_add(&out, "%s-(int)%s", i ? ", " : "", operand(printer, op->args[i]));
    return FORMAT("(%s)(%s)", type_of(printer, op), out.bytes);
}

static const char *shuffle(printer *printer, const ir_op *op)
{
    const char *macro = untyped_template(printer, "shuffle");
    text out = {.arena = printer->arena};

    text_add(&out, "%s(%s, u%s, %s", macro, type_of(printer, op),
             vector_name(printer, is_64_bit(op->type) ? "long" : "int", op->lanes), list_of(printer, op));
    for (int lane = 0; lane < op->lanes; lane++)
        text_add(&out, ", %d", op->picks[lane]);
    text_add(&out, ")");
    return out.bytes;
}

static const char *permutation(printer *printer, const ir_op *op)
{
    template_key key = {.name = "permute", .type = op->type, .lanes = op->lanes};
    return call(printer, template_require(printer->program->templates, key), op);
}

/* No CPU divides integers in vectors, but binary64 holds the quotient of two ints closely enough. */
static const char *integer_division(printer *printer, const ir_op *op)
{
    const ir_op *divisor = op->args[1];
    bool is_literal = divisor->code == IR_PACK && divisor->args[0]->code == IR_CONST;

    if (op->lanes == 1 || op->type != IR_I32 || is_literal ||
        !printer->program->translation->request->device.has_fp64)
        return infix(printer, op, operators[op->code]);
    template_key key = {
        .name = op->code == IR_INT_DIV ? "quotient" : "remainder", .type = IR_I32, .lanes = op->lanes};
    return call(printer, template_require(printer->program->templates, key), op);
}

static const char *multiply_add(printer *printer, const ir_op *op)
{
    const device_figures *device = &printer->program->translation->request->device;

    if ((op->type == IR_F64 ? device->fp64 : device->fp32).has_fma)
        return call(printer, "fma", op);
    const char *product = infix(printer, op, "*");
    return FORMAT("%s + %s", product, operand(printer, op->args[2]));
}

static const char *random_draw(printer *printer, const ir_op *op)
{
    const char *function = math_function_name(printer, op), *list = list_of(printer, op);
    const char *seed = run_parameter_name(printer, PARAMETER_SEED);

    return FORMAT("%s(%s, %s, %s)", function, list, seed, run_parameter_name(printer, PARAMETER_RUN));
}

static const char *native_call(printer *printer, const ir_op *op)
{
    program_require_native(printer->program, (size_t)op->integer);
    return call(printer, printer->program->translation->request->natives[op->integer].name, op);
}

/* With a buffer, the step is emulated through it. */
static const char *matrix_step(printer *printer, const ir_op *op)
{
    template_key key = {.name = "matrix_step", .type = op->type};
    const char *function = template_require(printer->program->templates, key), *list = list_of(printer, op);

    if (op->buffer)
        return FORMAT("%s(%s, %s)", function, list, buffer_name(printer, op->buffer));
    return FORMAT("%s(%s)", function, list);
}

static const char *exchange(printer *printer, const ir_op *op)
{
    template_key key = {.name = ir_codes[op->code].name, .type = op->type == IR_BOOL ? IR_I32 : op->type};
    const char *function = template_require(printer->program->templates, key);

    return FORMAT("%s(%s, %d)", function, value_of(printer, op->args[0]), (int)op->integer);
}

static const char *integer_function(printer *printer, const ir_op *op)
{
    /* rusticl loses the negation in absolute() if the long was an int. */
    if (op->code == IR_ABS && op->type == IR_I64 &&
        printer->program->translation->request->device.kind == DEVICE_GPU)
        return FORMAT("as_%s(%s)", type_of(printer, op), call(printer, "abs", op));
    if (op->code == IR_ABS)
        return absolute(printer, operand(printer, op->args[0]), type_name(printer, op->type, 1));
    return call(printer, ir_codes[op->code].name, op);
}

const char *definition(printer *printer, const ir_op *op)
{
    switch (op->code) {
    case IR_CONST: return literal(printer, op->type, op->number, op->integer);
    case IR_SIZE:
    case IR_SCALAR: return parameter_name(printer, op);
    case IR_GROUP_ID:
        return FORMAT("(%s)(%s + %s * (int)group)", type_of(printer, op),
                      run_parameter_name(printer, PARAMETER_FIRST_GROUP),
                      run_parameter_name(printer, PARAMETER_GROUP_STEP));
    case IR_LOCAL_ID: return FORMAT("(%s)item", type_of(printer, op));
    case IR_NEG: return FORMAT("-%s", operand(printer, op->args[0]));
    case IR_NOT: return FORMAT("%s%s", op->lanes > 1 ? "~" : "!", operand(printer, op->args[0]));
    case IR_LT:
    case IR_LE:
    case IR_EQ: return as_mask(printer, op->args[0], infix(printer, op, operators[op->code]));
    case IR_INT_DIV:
    case IR_INT_REM: return integer_division(printer, op);
    case IR_FMA: return multiply_add(printer, op);
    case IR_SELECT: return selection(printer, op);
    case IR_CONVERT: return conversion(printer, op);
    case IR_TO_INT: return wrapping_conversion(printer, op);
    case IR_UNSIGNED:
        return cast(printer, "long", op->lanes,
                    call(printer, vector_name(printer, "as_uint", op->lanes), op));
    case IR_RANDOM: return random_draw(printer, op);
    case IR_NATIVE: return native_call(printer, op);
    case IR_PERMUTE: return permutation(printer, op);
    case IR_ADDRESS:
    case IR_STRIDED_LOAD:
    case IR_LOAD:
    case IR_GATHER: return memory_read(printer, op);
    case IR_PACK: return packing(printer, op);
    case IR_LANE:
        return FORMAT("%s.s%x%s", operand(printer, op->args[0]), (unsigned)op->integer,
                      op->type == IR_BOOL ? " != 0" : "");
    case IR_SHUFFLE: return shuffle(printer, op);
    case IR_SHIFT:
    case IR_EXCHANGE: return exchange(printer, op);
    case IR_ANY: return call(printer, untyped_template(printer, "any"), op);
    case IR_MATRIX_STEP: return matrix_step(printer, op);
    default: break;
    }
    if ((operators[op->code] || op->code == IR_ABS) && op->integer == IR_FITS_SHORT)
        return short_arithmetic(printer, op);
    if (operators[op->code])
        return infix(printer, op, operators[op->code]);
    if (unsigned_operators[op->code])
        return unsigned_arithmetic(printer, op);
    if (ir_is_integer(op->type))
        return integer_function(printer, op);
    return call(printer, op->code == IR_ABS ? "fabs" : math_function_name(printer, op), op);
}
