/* Registers, and the instructions that compute values. Registers are virtual until place_registers. */
#include <math.h>

#include "fallback/compile/compiler.h"

uint32_t new_register(compiler *c, ir_type type, shape shape)
{
    LIST_PUSH(c->arena, c->routine->registers, (register_info){.type = type, .shape = shape});
    return (uint32_t)c->routine->registers.count - 1;
}

static uint32_t constant_register(compiler *c, ir_type type, scalar value)
{
    uint32_t reg = new_register(c, type, SHAPE_UNIFORM);

    info_of(c, reg)->is_constant = true;
    info_of(c, reg)->constant = value;
    return reg;
}

uint32_t integer_register(compiler *c, ir_type type, int64_t value)
{
    return constant_register(c, type,
                             type == IR_I64 ? (scalar){.i64 = value} : (scalar){.i32 = (int32_t)value});
}

uint32_t number_register(compiler *c, ir_type type, double value)
{
    if (!ir_is_float(type))
        return integer_register(c, type, (int64_t)value);
    return constant_register(c, type,
                             type == IR_F64 ? (scalar){.f64 = value} : (scalar){.f32 = (float)value});
}

uint32_t neutral_register(compiler *c, ir_code code, ir_type type)
{
    int64_t highest = type == IR_I64 ? INT64_MAX : INT32_MAX;

    if (code == IR_ADD)
        return number_register(c, type, -0.0);
    if (ir_is_float(type))
        return number_register(c, type, code == IR_MIN ? HUGE_VAL : -HUGE_VAL);
    return integer_register(c, type, code == IR_MIN ? highest : -highest - 1);
}

size_t new_label(compiler *c)
{
    return c->label_count++;
}

static bool is_scalar_in(shape operand, shape instruction)
{
    return instruction != SHAPE_UNIFORM &&
           !(operand & (instruction == SHAPE_DOWN ? SHAPE_DOWN : SHAPE_ACROSS));
}

void append_instruction(compiler *c, instruction instruction)
{
    operands *op = &instruction.operands;

    for (unsigned i = 0; i < MAX_OPERANDS; i++)
        if (op->args[i] && is_scalar_in(info_of(c, op->args[i])->shape, instruction.shape))
            op->scalars |= 1U << i;
    LIST_PUSH(c->arena, c->routine->code, instruction);
}

void visit_reads(instruction *instruction, void (*visit)(uint32_t *reg, void *context), void *context)
{
    address *address = instruction->address;

    for (size_t i = 0; i < MAX_OPERANDS; i++)
        if (instruction->operands.args[i])
            visit(&instruction->operands.args[i], context);
    for (size_t i = 0; address && i < address->terms.count; i++)
        visit(&address->terms.items[i].value, context);
    if (address && address->index)
        visit(&address->index, context);
}

static void append_lanes(compiler *c, lane_loop *loop, ir_code code, operands operands)
{
    shape shape = info_of(c, operands.result)->shape;
    append_instruction(c, (instruction){OP_LANES, shape, code, loop, .operands = operands});
}

void assign(compiler *c, uint32_t result, uint32_t a)
{
    ir_type type = info_of(c, result)->type;

    if (result != a)
        append_lanes(c, c->options.loops->convert[type][type], IR_CARRIED, (operands){result, {a}, 0});
}

uint32_t broadcast(compiler *c, uint32_t a, shape shape)
{
    if (!is_scalar_in(info_of(c, a)->shape, shape))
        return a;
    uint32_t result = new_register(c, info_of(c, a)->type, shape);
    assign(c, result, a);
    return result;
}

void apply_loop(compiler *c, lane_loop *loop, ir_code code, operands operands)
{
    shape shape = info_of(c, operands.result)->shape;
    bool all_scalars = true;

    for (size_t i = 0; i < MAX_OPERANDS && operands.args[i]; i++)
        all_scalars &= is_scalar_in(info_of(c, operands.args[i])->shape, shape);
    if (all_scalars)
        operands.args[0] = broadcast(c, operands.args[0], shape);
    append_lanes(c, loop, code, operands);
}

static lane_loop *required(const compiler *c, lane_loop *loop, ir_code code)
{
    if (!loop)
        arena_fail(c->arena, ARENA_INTERNAL, "the C loop has no %s of this type", ir_codes[code].name);
    return loop;
}

lane_loop *loop_for(const compiler *c, ir_code code, ir_type type)
{
    return required(c, c->options.loops->op[code][type == IR_BOOL ? IR_I32 : type], code);
}

uint32_t compute(compiler *c, ir_code code, ir_type type, uint32_t a, uint32_t b, uint32_t third)
{
    shape shape = info_of(c, a)->shape | info_of(c, b)->shape | info_of(c, third)->shape;
    uint32_t result = new_register(c, type, shape), last = b ? b : a;

    apply_loop(c, loop_for(c, code, info_of(c, last)->type), code, (operands){result, {a, b, third}, 0});
    return result;
}

static uint32_t apply_unary(compiler *c, lane_loop *loop, uint32_t a, ir_type type)
{
    uint32_t result = new_register(c, type, info_of(c, a)->shape);

    apply_loop(c, required(c, loop, IR_CONVERT), IR_CONVERT, (operands){result, {a}, 0});
    return result;
}

uint32_t converted(compiler *c, uint32_t a, ir_type type)
{
    ir_type from = info_of(c, a)->type;
    return from == type ? a : apply_unary(c, c->options.loops->convert[from][type], a, type);
}

uint32_t fold_rows(compiler *c, ir_code code, uint32_t a)
{
    return info_of(c, a)->shape & SHAPE_ACROSS ? fold_lanes(c, code, a) : a;
}

uint32_t fold_lanes(compiler *c, ir_code code, uint32_t a)
{
    register_info rows = *info_of(c, a);
    uint32_t work = new_register(c, rows.type, rows.shape);
    uint32_t result = new_register(c, rows.type, rows.shape == SHAPE_FULL ? SHAPE_DOWN : SHAPE_UNIFORM);

    append_instruction(c, (instruction){OP_FOLD, rows.shape, code, loop_for(c, code, rows.type),
                                        .operands = {result, {a, work}, 0}});
    return result;
}

/* A thread id or counter. */
static uint32_t position_register(compiler *c, const ir_op *op)
{
    const value_state *state = &c->values[op->id];
    uint32_t first = op->code == IR_THREAD ? REGISTER_ORIGIN + (uint32_t)op->integer : state->base;

    if (state->shift)
        first = compute(c, IR_ADD, IR_I64, first, integer_register(c, IR_I64, state->shift), NO_REGISTER);
    uint32_t result = new_register(c, op->type, shape_of(c, op));
    append_lanes(c, c->options.loops->count_from[op->type], op->code, (operands){result, {first}, 0});
    return result;
}

static uint32_t input_register(compiler *c, const ir_op *op)
{
    uint32_t number = new_register(c, IR_F64, SHAPE_UNIFORM);

    append_instruction(c, (instruction){OP_SCALAR, .operands.result = number, .integer = op->integer});
    return converted(c, number, op->type);
}

static uint32_t random_register(compiler *c, ir_type type, uint32_t cell, uint32_t draw)
{
    shape shape = info_of(c, cell)->shape | info_of(c, draw)->shape;
    operands op = {new_register(c, type, shape), {0, 0, REGISTER_SEED, REGISTER_RUN}, 0};

    op.args[0] = broadcast(c, converted(c, cell, IR_I64), shape);
    op.args[1] = broadcast(c, converted(c, draw, IR_I32), shape);
    append_lanes(c, loop_for(c, IR_RANDOM, type), IR_RANDOM, op);
    return op.result;
}

static uint32_t value_register(compiler *c, const ir_op *op)
{
    uint32_t args[3] = {0};

    for (size_t i = 0; i < op->arg_count && i < 3; i++)
        args[i] = register_of(c, op->args[i]);
    ir_type from = info_of(c, args[0])->type;

    switch (op->code) {
    case IR_CONST:
        return ir_is_float(op->type) ? number_register(c, op->type, op->number)
                                     : integer_register(c, op->type, op->integer);
    case IR_SIZE: return number_register(c, op->type, op->number);
    case IR_SCALAR: return input_register(c, op);
    case IR_THREAD:
    case IR_COUNTER: return position_register(c, op);
    case IR_RANDOM: return random_register(c, op->type, args[0], args[1]);
    case IR_CONVERT: return converted(c, args[0], op->type);
    case IR_TO_INT:
        return ir_is_float(from) ? apply_unary(c, c->options.loops->to_int[from][op->type], args[0], op->type)
                                 : converted(c, args[0], op->type);
    default: return compute(c, op->code, op->type, args[0], args[1], args[2]);
    }
}

void compile_value(compiler *c, const ir_op *op)
{
    if (c->values[op->id].is_needed)
        c->values[op->id].reg = value_register(c, op);
}
