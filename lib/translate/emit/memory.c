/* Spells loads and stores, converting between an element and the value that holds it. */
#include "translate/emit/printer.h"

#define FORMAT(...) arena_format(printer->arena, __VA_ARGS__)

static const char *element_vector(const printer *printer, const ir_buffer *buffer, int lanes)
{
    return vector_name(printer, element_opencl_name(buffer->element), lanes);
}

static const char *convert_half(const printer *printer, const char *function, int lanes, const char *value)
{
    template_key key = {.name = function, .type = IR_F32, .lanes = lanes};

    return FORMAT("%s(%s)", template_require(printer->program->templates, key), value);
}

static const char *from_element(const printer *printer, const ir_buffer *buffer, int lanes,
                                const char *element)
{
    if (buffer->element == ELEMENT_F16)
        return convert_half(printer, "from_half", lanes, element);
    if (buffer->type == IR_BOOL)
        return lanes > 1 ? FORMAT("convert_int%d(%s) != 0", lanes, element) : FORMAT("%s != 0", element);
    if (lanes == 1 || buffer->element == ir_storage_type(buffer->type))
        return element;
    return FORMAT("convert_%s(%s)", type_name(printer, buffer->type, lanes), element);
}

static const char *to_element(printer *printer, const ir_buffer *buffer, const ir_op *value)
{
    const char *type = element_vector(printer, buffer, value->lanes);

    if (buffer->element == ELEMENT_F16)
        return convert_half(printer, "to_half", value->lanes, value_of(printer, value));
    if (value->lanes == 1 || (buffer->type != IR_BOOL && buffer->element == ir_storage_type(buffer->type)))
        return value_of(printer, value);
    return FORMAT("convert_%s(%s%s)", type, operand(printer, value), buffer->type == IR_BOOL ? " & 1" : "");
}

static const char *address(printer *printer, const ir_op *op)
{
    const char *name = buffer_name(printer, op->buffer);
    return FORMAT("%s + %s", name, operand(printer, op->args[0]));
}

static const char *one_element(printer *printer, const ir_op *op)
{
    const char *name = buffer_name(printer, op->buffer);
    return FORMAT("%s[%s]", name, value_of(printer, op->args[0]));
}

static const char *aligned_vector(printer *printer, const ir_op *op, int lanes)
{
    return FORMAT("*(%s %s%s *)(%s)", address_space(printer, op->buffer), op->code == IR_LOAD ? "const " : "",
                  element_vector(printer, op->buffer, lanes), address(printer, op));
}

static const char *gather(printer *printer, const ir_op *op)
{
    const char *name = buffer_name(printer, op->buffer), *offsets = operand(printer, op->args[0]);
    text out = {.arena = printer->arena};

    for (int lane = 0; lane < op->lanes; lane++)
        text_add(&out, "%s%s[%s.s%x]", lane ? ", " : "", name, offsets, (unsigned)lane);
    return FORMAT("(%s)(%s)", element_vector(printer, op->buffer, op->lanes), out.bytes);
}

/* The start of a call of one of the prelude's macros for unaligned vectors. */
static const char *open_access(printer *printer, const char *macro, const ir_op *op, int lanes)
{
    return FORMAT("%s(%s, %s, %d, %s", untyped_template(printer, macro), address_space(printer, op->buffer),
                  element_opencl_name(op->buffer->element), lanes, address(printer, op));
}

static bool is_spread(const ir_op *op)
{
    return op->code == IR_STRIDED_LOAD && op->lanes == 8 && op->buffer->element == ELEMENT_U8;
}

/* Two vectors of 16 bytes, the second ending at the last byte wanted, hold all the lanes. */
static const char *strided_bytes(printer *printer, const ir_op *op)
{
    const char *load = open_access(printer, "load", op, STRIDED_LOAD_BYTES),
               *type = element_opencl_name(op->buffer->element);
    int64_t second = (op->lanes - 1) * op->integer + 1 - STRIDED_LOAD_BYTES;
    text out = {.arena = printer->arena};

    /* Each vector then has four lanes, which one shuffle can both pick and widen. */
    if (is_spread(op)) {
        text_add(&out, "%s(%s), %s + %d)", untyped_template(printer, "spread_bytes"), load, load,
                 (int)second);
        for (int64_t lane = 0; lane < op->lanes; lane++)
            text_add(&out, ", %d", (int)(lane * op->integer + (lane < 4 ? 0 : STRIDED_LOAD_BYTES - second)));
        text_add(&out, ")");
        return out.bytes;
    }
    text_add(&out, "%s(%s%d, uchar%d, %s), %s + %d)", untyped_template(printer, "shuffle"), type, op->lanes,
             op->lanes, load, load, (int)second);
    for (int64_t place = 0; place < op->lanes * op->integer; place += op->integer)
        text_add(&out, ", %d",
                 (int)(place < STRIDED_LOAD_BYTES ? place : place - second + STRIDED_LOAD_BYTES));
    text_add(&out, ")");
    return out.bytes;
}

const char *memory_read(printer *printer, const ir_op *op)
{
    const char *element;

    if (op->code == IR_ADDRESS)
        return FORMAT("(long)(size_t)(%s)", address(printer, op));
    if (is_spread(op))
        return strided_bytes(printer, op);
    if (op->code == IR_GATHER)
        element = gather(printer, op);
    else if (op->code == IR_STRIDED_LOAD)
        element = strided_bytes(printer, op);
    else if (op->lanes == 1)
        element = one_element(printer, op);
    else if (op->integer == IR_ACCESS_ALIGNED)
        element = aligned_vector(printer, op, op->lanes);
    else
        element = FORMAT("%s)", open_access(printer, "load", op, op->lanes));
    return from_element(printer, op->buffer, op->lanes, element);
}

static const char *store(printer *printer, const ir_op *op)
{
    int lanes = op->args[1]->lanes;
    const char *value = to_element(printer, op->buffer, op->args[1]);

    if (lanes == 1)
        return FORMAT("%s = %s;", one_element(printer, op), value);
    if (op->integer == IR_ACCESS_ALIGNED)
        return FORMAT("%s = %s;", aligned_vector(printer, op, lanes), value);
    return FORMAT("%s, %s);",
                  open_access(printer, op->integer == IR_ACCESS_STREAMED ? "stream" : "store", op, lanes),
                  value);
}

static const char *scatter(printer *printer, const ir_op *op)
{
    const char *name = buffer_name(printer, op->buffer), *offsets = operand(printer, op->args[0]);
    const char *values = operand(printer, op->args[1]), *mask = operand(printer, op->args[2]);
    text out = {.arena = printer->arena};

    for (unsigned lane = 0; lane < (unsigned)op->args[1]->lanes; lane++) {
        const char *value = FORMAT("%s.s%x%s", values, lane, op->buffer->type == IR_BOOL ? " & 1" : "");

        text_add(&out, "%sif (%s.s%x) %s[%s.s%x] = %s;", lane ? " " : "", mask, lane, name, offsets, lane,
                 op->buffer->element == ELEMENT_F16 ? convert_half(printer, "to_half", 1, value) : value);
    }
    return out.bytes;
}

static const char *accumulate(printer *printer, const ir_op *op)
{
    static const char *const names[] = {[IR_ACCUMULATE_ADD] = "atomic_add",
                                        [IR_ACCUMULATE_ADD_PAIR] = "atomic_add_pair",
                                        [IR_ACCUMULATE_MIN] = "atomic_min",
                                        [IR_ACCUMULATE_MAX] = "atomic_max"};
    template_key key = {.name = names[op->integer],
                        .space = op->buffer->space == IR_SPACE_SHARED ? "local" : "global",
                        .type = op->buffer->type};
    static const char *const updates[] = {[IR_ACCUMULATE_ADD] = "(uint)old + (uint)term",
                                          [IR_ACCUMULATE_MIN] = "min(old, term)",
                                          [IR_ACCUMULATE_MAX] = "max(old, term)"};
    const char *target = address(printer, op);

    if (op->buffer->element != ir_storage_type(key.type))
        return FORMAT("%s(%s, %s, %s, %s)", untyped_template(printer, "update_element"),
                      element_opencl_name(op->buffer->element), target, value_of(printer, op->args[1]),
                      updates[op->integer]);
    const char *function = key.type == IR_I32 ? key.name : template_require(printer->program->templates, key);
    return FORMAT("%s(%s, %s);", function, target, value_of(printer, op->args[1]));
}

/* A copy of 16 bytes bypasses the first-level cache, since local memory is about to hold them. Smaller copies
 * cannot. */
static const char *start_copy(printer *printer, const ir_op *op)
{
    int bytes = (int)((size_t)op->integer * element_size(op->buffer->element));
    template_key key = {.name = "copy", .type = IR_I32, .lanes = bytes / 4};
    const char *macro = template_require(printer->program->templates, key), *target = address(printer, op);

    return FORMAT("%s(\"%s\", \"%d\", %s, %s);", macro, bytes == 16 ? "cg" : "ca", bytes, target,
                  value_of(printer, op->args[1]));
}

const char *memory_statement(printer *printer, const ir_op *op)
{
    switch (op->code) {
    case IR_STORE: return store(printer, op);
    case IR_SCATTER: return scatter(printer, op);
    case IR_COPY: return start_copy(printer, op);
    case IR_END_COPIES: return FORMAT("%s();", untyped_template(printer, "end_copies"));
    case IR_AWAIT_COPIES:
        return FORMAT("%s(%d);", untyped_template(printer, "await_copies"), (int)op->integer);
    case IR_ACCUMULATE: return accumulate(printer, op);
    default: return FORMAT("%s(%s);", untyped_template(printer, "prefetch"), address(printer, op));
    }
}
