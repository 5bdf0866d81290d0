/* Blocks, branches, loops and checks. Control that the whole tile agrees on is a jump; any other narrows
 * the mask, and is skipped when that leaves no cell. So whatever runs, runs for some live cell, and uniform
 * values are always sound. */
#include "fallback/compile/compiler.h"

enum { MAX_UNROLLED_OPS = 24 };

/* The value that `condition` negates, any number of times, and whether that number is even. */
static const ir_op *without_negation(const ir_op *condition, bool *is_same)
{
    for (*is_same = true; condition->code == IR_NOT; *is_same = !*is_same)
        condition = condition->args[0];
    return condition;
}

static void mark_all(compiler *c, ir_op *const *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        c->values[values[i]->id].is_needed = true;
}

static void mark_operands(compiler *c, const ir_op *op)
{
    bool is_same;

    if (op->code == IR_LOAD || op->code == IR_STORE) {
        mark_address(c, op);
        mark_all(c, op->args + 1, op->arg_count - 1);
    } else if (op->code == IR_IF || op->code == IR_BREAK) {
        c->values[without_negation(ir_control(op), &is_same)->id].is_needed = true;
        mark_all(c, op->args, op->arg_count - 1);
    } else {
        mark_all(c, op->args, op->arg_count);
    }
}

void mark_needed(compiler *c, const ir_block *block)
{
    if (block->owner)
        mark_all(c, block->yields, block->owner->result_count);
    for (size_t i = block->ops.count; i-- > 0;) {
        const ir_op *op = block->ops.items[i];

        for (size_t j = 0; j < 2 && op->bodies[j]; j++)
            mark_needed(c, op->bodies[j]);
        if (op->bodies[0] && op->code == IR_FOR && shape_of(c, ir_control(op)))
            c->values[op->bodies[0]->counter->id].is_needed = true;
        if (c->values[op->id].is_needed || op->code == IR_LOAD || op->bodies[0] || op->code == IR_BREAK ||
            ir_codes[op->code].flags & IR_EFFECT)
            mark_operands(c, op);
    }
}

static void append_control(compiler *c, opcode opcode, size_t label)
{
    append_instruction(c, (instruction){opcode, .target = label});
}

static void jump_if_none(compiler *c, uint32_t mask, size_t label)
{
    append_instruction(
        c, (instruction){OP_JUMP_IF_NONE, info_of(c, mask)->shape, .operands.args = {mask}, .target = label});
}

/* The cells of `mask`, or of the tile, where `flag` has the value `wanted`. */
static uint32_t cells_where(compiler *c, uint32_t mask, uint32_t flag, bool wanted)
{
    if (!mask)
        return wanted ? flag : compute(c, IR_NOT, IR_BOOL, flag, NO_REGISTER, NO_REGISTER);
    if (wanted)
        return compute(c, IR_AND, IR_BOOL, mask, flag, NO_REGISTER);
    uint32_t result = new_register(c, IR_BOOL, info_of(c, mask)->shape | info_of(c, flag)->shape);
    apply_loop(c, c->options.loops->and_not, IR_NOT, (operands){result, {mask, flag}, 0});
    return result;
}

static void compile_check(compiler *c, const ir_op *op)
{
    uint32_t holds = register_of(c, op->args[0]);
    uint32_t failing = cells_where(c, info_of(c, holds)->shape ? c->mask : NO_REGISTER, holds, false);
    size_t passed = new_label(c);

    jump_if_none(c, failing, passed);
    if (c->mask)
        failing = cells_where(c, c->mask, failing, true);
    for (size_t i = 1; i < op->arg_count; i++)
        append_instruction(c,
                           (instruction){OP_REPORT, .operands.args = {failing, register_of(c, op->args[i])},
                                         .integer = (int64_t)i - 1});
    append_instruction(c, (instruction){OP_FAIL, .operands.args = {failing}, .integer = op->integer});
    append_control(c, OP_LABEL, passed);
}

static void create_registers(compiler *c, ir_op *const *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        c->values[values[i]->id].reg = new_register(c, values[i]->type, shape_of(c, values[i]));
}

static void assign_all(compiler *c, ir_op *const *targets, ir_op *const *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assign(c, register_of(c, targets[i]), register_of(c, values[i]));
}

static void choose(compiler *c, uint32_t result, uint32_t flag, uint32_t if_true, uint32_t if_false)
{
    lane_loop *select = loop_for(c, IR_SELECT, info_of(c, result)->type);
    apply_loop(c, select, IR_SELECT, (operands){result, {flag, if_true, if_false}, 0});
}

static void compile_uniform_if(compiler *c, const ir_op *op, uint32_t flag, bool is_same)
{
    const ir_block *if_set = op->bodies[!is_same], *if_clear = op->bodies[is_same];
    size_t otherwise = new_label(c), end = new_label(c);

    jump_if_none(c, flag, otherwise);
    compile_block(c, if_set);
    assign_all(c, op->results, if_set->yields, op->result_count);
    append_control(c, OP_JUMP, end);
    append_control(c, OP_LABEL, otherwise);
    compile_block(c, if_clear);
    assign_all(c, op->results, if_clear->yields, op->result_count);
    append_control(c, OP_LABEL, end);
}

/* Gives the registers of the yields, which hold garbage if the body was skipped. */
static uint32_t *compile_masked_body(compiler *c, const ir_block *body, uint32_t flag, bool wanted)
{
    uint32_t outer_mask = c->mask, *yields = ARENA_ARRAY(c->arena, uint32_t, body->owner->result_count);
    size_t skip = new_label(c);

    if (body->ops.count > 0) {
        c->mask = cells_where(c, outer_mask, flag, wanted);
        jump_if_none(c, c->mask, skip);
        compile_block(c, body);
    }
    for (size_t i = 0; i < body->owner->result_count; i++) {
        const ir_op *yield = body->yields[i];

        yields[i] = register_of(c, yield);
        /* A skipped load would leave its register pointing at what an earlier tile read. */
        if (yield->block == body &&
            (yield->code == IR_LOAD || yield->code == IR_CONVERT || yield->code == IR_TO_INT)) {
            yields[i] = new_register(c, yield->type, info_of(c, yields[i])->shape);
            assign(c, yields[i], register_of(c, yield));
        }
    }
    append_control(c, OP_LABEL, skip);
    c->mask = outer_mask;
    return yields;
}

static void compile_if(compiler *c, const ir_op *op)
{
    bool is_same;
    uint32_t flag = register_of(c, without_negation(ir_control(op), &is_same));

    create_registers(c, op->results, op->result_count);
    if (info_of(c, flag)->shape == SHAPE_UNIFORM) {
        compile_uniform_if(c, op, flag, is_same);
        return;
    }
    const uint32_t *if_set = compile_masked_body(c, op->bodies[!is_same], flag, true);
    const uint32_t *if_clear = compile_masked_body(c, op->bodies[is_same], flag, false);
    for (size_t i = 0; i < op->result_count; i++)
        choose(c, register_of(c, op->results[i]), flag, if_set[i], if_clear[i]);
}

static void latch_results(compiler *c, uint32_t cells, ir_op *const *values)
{
    const ir_op *loop = c->loop->loop;

    for (size_t i = 0; i < loop->result_count; i++) {
        uint32_t result = register_of(c, loop->results[i]);
        choose(c, result, cells, register_of(c, values[i]), result);
    }
}

/* The cells where `flag` is `wanted` leave the innermost loop with these results. */
static void leave_loop(compiler *c, uint32_t flag, bool wanted, ir_op *const *results)
{
    const open_loop *open = c->loop;
    uint32_t leaving = cells_where(c, open->running, flag, wanted);
    size_t stay = new_label(c);

    jump_if_none(c, leaving, stay);
    if (open->running) {
        latch_results(c, leaving, results);
        apply_loop(c, c->options.loops->and_not, IR_NOT,
                   (operands){open->running, {open->running, leaving}, 0});
        if (open->outer_mask)
            apply_loop(c, c->options.loops->and_not, IR_NOT, (operands){c->mask, {c->mask, leaving}, 0});
        jump_if_none(c, c->mask, open->exit);
    } else {
        assign_all(c, open->loop->results, results, open->loop->result_count);
        append_control(c, OP_JUMP, open->exit);
    }
    append_control(c, OP_LABEL, stay);
}

static void compile_break(compiler *c, const ir_op *op)
{
    bool is_same;
    uint32_t flag = register_of(c, without_negation(ir_control(op), &is_same));

    leave_loop(c, flag, is_same, op->args);
}

static uint32_t *registers_of(compiler *c, ir_op *const *values, size_t count)
{
    uint32_t *registers = ARENA_ARRAY(c->arena, uint32_t, count);

    for (size_t i = 0; i < count; i++)
        registers[i] = register_of(c, values[i]);
    return registers;
}

static void rename_values(compiler *c, ir_op *const *values, const uint32_t *registers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        c->values[values[i]->id].reg = registers[i];
}

/* Assigns them all at once: a value that is itself about to be overwritten is saved first. The carried
 * registers are consecutive. */
static void carry(compiler *c, const uint32_t *carried, uint32_t *next, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (next[i] < carried[0] || next[i] >= carried[i])
            continue;
        uint32_t saved = new_register(c, info_of(c, next[i])->type, info_of(c, next[i])->shape);
        assign(c, saved, next[i]);
        next[i] = saved;
    }
    for (size_t i = 0; i < count; i++)
        assign(c, carried[i], next[i]);
}

/* Repeats `copies` iterations at a time while that many remain of `trips`, if there is such a count. */
static void compile_iterations(compiler *c, const ir_op *loop, uint32_t trips, int copies)
{
    const ir_block *body = loop->bodies[0];
    value_state *counter = &c->values[body->counter->id];
    bool is_split = c->values[loop->id].split;
    uint32_t *carried = registers_of(c, body->carried, loop->result_count), *next = carried;
    size_t head = new_label(c), done = new_label(c);
    operands bounds = {.args = {counter->base, trips}};

    append_control(c, OP_LABEL, head);
    if (trips)
        append_instruction(
            c, (instruction){OP_JUMP_IF_DONE, .operands = bounds, .target = done, .integer = copies - 1});
    if (is_split)
        append_instruction(c, (instruction){OP_SET_LANES, .operands = bounds});
    for (counter->shift = 0; counter->shift < copies; counter->shift++) {
        rename_values(c, body->carried, next, loop->result_count);
        compile_value(c, body->counter);
        if (loop->code == IR_FOR && !trips) {
            uint32_t own_trips = register_of(c, ir_control(loop));
            leave_loop(c, compute(c, IR_LE, IR_BOOL, own_trips, counter->reg, NO_REGISTER), true,
                       body->carried);
        }
        compile_block(c, body);
        next = registers_of(c, body->yields, loop->result_count);
    }
    rename_values(c, body->carried, carried, loop->result_count);
    carry(c, carried, next, loop->result_count);
    append_instruction(c, (instruction){OP_REPEAT, .operands.args = {counter->base}, .target = head,
                                        .integer = is_split ? 0 : copies});
    append_control(c, OP_LABEL, done);
}

static bool has_break(const ir_block *body)
{
    for (size_t i = 0; i < body->ops.count; i++)
        if (body->ops.items[i]->code == IR_BREAK)
            return true;
    return false;
}

/* Such a body is worth compiling more than once. */
static bool is_short_and_straight(const compiler *c, const ir_block *body)
{
    for (size_t i = 0; i < body->ops.count; i++)
        if (body->ops.items[i]->bodies[0])
            return false;
    return !c->options.is_plain && body->ops.count <= MAX_UNROLLED_OPS;
}

/* A body that adds to its carried values gives fuse_instructions a chain once unrolled. */
static bool repays_unrolling(const compiler *c, const ir_op *loop)
{
    const ir_block *body = loop->bodies[0];
    bool has_sum = false;

    if (!is_short_and_straight(c, body) || ir_control(loop)->range.high < CHAIN_LENGTH)
        return false;
    for (size_t i = 0; i < loop->result_count; i++)
        has_sum |= body->yields[i]->code == IR_ADD || body->yields[i]->code == IR_FMA;
    return has_sum;
}

/* Every cell makes the same iterations. */
static void compile_counted_loop(compiler *c, const ir_op *loop, uint32_t trips)
{
    const ir_block *body = loop->bodies[0];

    assign_all(c, body->carried, loop->args, loop->result_count);
    if (repays_unrolling(c, loop))
        compile_iterations(c, loop, trips, CHAIN_LENGTH);
    compile_iterations(c, loop, trips, 1);
    rename_values(c, loop->results, registers_of(c, body->carried, loop->result_count), loop->result_count);
}

/* Each lane keeps a total of its own iterations. A last, short round leaves the other lanes' totals alone. */
static void compile_split_loop(compiler *c, const ir_op *loop, uint32_t trips)
{
    const ir_block *body = loop->bodies[0];
    instruction all_lanes = {OP_SET_LANES, .operands.args = {integer_register(c, IR_I64, 0), trips}};

    append_instruction(c, all_lanes);
    for (size_t i = 0; i < loop->result_count; i++)
        assign(c, register_of(c, body->carried[i]),
               neutral_register(c, c->values[loop->id].split->parts[i].code, body->carried[i]->type));
    compile_iterations(c, loop, trips, 1);
    append_instruction(c, all_lanes);
    for (size_t i = 0; i < loop->result_count; i++) {
        ir_code code = c->values[loop->id].split->parts[i].code;
        uint32_t total = fold_rows(c, code, register_of(c, body->carried[i]));
        c->values[loop->results[i]->id].reg =
            compute(c, code, loop->results[i]->type, register_of(c, loop->args[i]), total, NO_REGISTER);
    }
}

/* The iterations that every cell of the tile makes need no mask. */
static void compile_common_iterations(compiler *c, const ir_op *loop)
{
    uint32_t fewest = register_of(c, ir_control(loop));

    while (info_of(c, fewest)->shape != SHAPE_UNIFORM)
        fewest = fold_lanes(c, IR_MIN, fewest);
    compile_iterations(c, loop, converted(c, fewest, IR_I64), repays_unrolling(c, loop) ? CHAIN_LENGTH : 1);
}

/* A loop that cells may leave early. Those that have left go on computing garbage, with their results kept.
 */
static void compile_open_loop(compiler *c, const ir_op *loop, uint32_t trips)
{
    const ir_block *body = loop->bodies[0];
    open_loop open = {loop, new_label(c), c->mask, NO_REGISTER}, *outer = c->loop;
    shape control = shape_of(c, loop);

    assign_all(c, body->carried, loop->args, loop->result_count);
    if (loop->code == IR_FOR && !has_break(body) && is_short_and_straight(c, body))
        compile_common_iterations(c, loop);
    create_registers(c, loop->results, loop->result_count);
    assign_all(c, loop->results, body->carried, loop->result_count);
    if (control != SHAPE_UNIFORM) {
        open.running = new_register(c, IR_BOOL, control);
        assign(c, open.running, integer_register(c, IR_BOOL, 1));
        c->mask = cells_where(c, open.outer_mask, open.running, true);
    }
    c->loop = &open;
    compile_iterations(c, loop, trips, 1);
    if (open.running)
        latch_results(c, open.running, body->carried);
    else
        assign_all(c, loop->results, body->carried, loop->result_count);
    append_control(c, OP_LABEL, open.exit);
    c->loop = outer;
    c->mask = open.outer_mask;
}

static void compile_loop(compiler *c, const ir_op *loop)
{
    const ir_block *body = loop->bodies[0];
    uint32_t trips = NO_REGISTER, counter = new_register(c, IR_I64, SHAPE_UNIFORM);

    if (loop->code == IR_FOR && shape_of(c, ir_control(loop)) == SHAPE_UNIFORM)
        trips = converted(c, register_of(c, ir_control(loop)), IR_I64);
    c->values[body->counter->id].base = counter;
    assign(c, counter, integer_register(c, IR_I64, 0));
    create_registers(c, body->carried, loop->result_count);

    if (c->values[loop->id].split)
        compile_split_loop(c, loop, trips);
    else if (trips && !has_break(body))
        compile_counted_loop(c, loop, trips);
    else
        compile_open_loop(c, loop, trips);
}

void compile_block(compiler *c, const ir_block *block)
{
    for (size_t i = 0; i < block->ops.count; i++) {
        const ir_op *op = block->ops.items[i];

        switch (op->code) {
        case IR_IF: compile_if(c, op); break;
        case IR_LOOP:
        case IR_FOR: compile_loop(c, op); break;
        case IR_BREAK: compile_break(c, op); break;
        case IR_CHECK: compile_check(c, op); break;
        case IR_LOAD: compile_load(c, op); break;
        case IR_STORE: compile_store(c, op); break;
        case IR_REDUCE: compile_reduce(c, op); break;
        case IR_TAKE_TURN: compile_take_turn(c, op); break;
        default: compile_value(c, op); break;
        }
    }
}
