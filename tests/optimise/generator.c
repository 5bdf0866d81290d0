#include "generator.h"

#include <math.h>

#include "translate/ir/builder.h"

enum { WHOLE, REAL, FLAG, KIND_COUNT, MOST_DEPTH = 3, SLOT_COUNT = 3 };

typedef struct generator {
    translation *translation;
    ir_builder *builder;
    uint64_t *state;
    LIST(ir_op *) pools[KIND_COUNT];
    ir_buffer *local;
} generator;

typedef struct scope {
    size_t counts[KIND_COUNT];
} scope;

#define PICK(g, ...) ((double[]){__VA_ARGS__}[below(g, sizeof((double[]){__VA_ARGS__}) / sizeof(double))])

unsigned random_below(uint64_t *state, unsigned count)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(*state >> 33) % count;
}

static unsigned below(generator *g, unsigned count)
{
    return random_below(g->state, count);
}

static ir_op *offer(generator *g, ir_op *value)
{
    LIST_PUSH(g->builder->arena,
              g->pools[value->type == IR_WHOLE  ? WHOLE
                       : value->type == IR_BOOL ? FLAG
                                                : REAL],
              value);
    return value;
}

static ir_op *whole(generator *g, double number)
{
    return ir_const(g->builder, IR_WHOLE, number);
}

/* Recent values are likelier, so that calculations form chains. */
static ir_op *take(generator *g, int kind)
{
    unsigned count = (unsigned)g->pools[kind].count;
    return g->pools[kind].items[count - 1 - below(g, below(g, 3) && count > 4 ? 4 : count)];
}

static ir_op *whole_operand(generator *g)
{
    if (below(g, 3))
        return take(g, WHOLE);
    if (below(g, 12))
        return whole(g, PICK(g, -3, -2, -1, 0, 1, 1, 2, 3, 4, 7, 8));
    return whole(g, PICK(g, 0x1p24, 0x1p31 - 1, -0x1p31, 0x1p32, 1103515245, 0x1p53, 1e30, INFINITY, NAN));
}

static ir_op *with_whole(generator *g, ir_code code, ir_op *a)
{
    return ir_binary(g->builder, code, a, whole_operand(g));
}

static void check(generator *g, ir_op *holds, ir_op *value, site_kind kind)
{
    int64_t site = (int64_t)g->translation->sites.count;

    LIST_PUSH(g->builder->arena, g->translation->sites, (failure_site){.kind = kind, .limit = LOOP_LIMIT});
    ir_add(g->builder,
           &(ir_op){.code = IR_CHECK, .integer = site, .arg_count = 2, .args = (ir_op *[]){holds, value}});
}

static ir_op *is_index(generator *g, ir_op *index, ir_op *length)
{
    ir_op *is_not_negative = ir_binary(g->builder, IR_LE, whole(g, 0), index);
    return ir_binary(g->builder, IR_AND, is_not_negative, ir_binary(g->builder, IR_LT, index, length));
}

static ir_op *bounded(generator *g, ir_op *index, ir_op *length)
{
    ir_builder *b = g->builder;

    if (below(g, 12) == 0) {
        check(g, is_index(g, index, length), index, SITE_SUBSCRIPT);
        return index;
    }
    ir_op *is_finite = ir_binary(b, IR_LT, ir_unary(b, IR_ABS, IR_WHOLE, index), whole(g, INFINITY));
    index = ir_select(b, is_finite, index, whole(g, 0));
    if (below(g, 2))
        return ir_binary(b, IR_WRAP, index, length);
    index = ir_binary(b, IR_MAX, index, whole(g, 0));
    return ir_binary(b, IR_MIN, index, ir_binary(b, IR_SUB, length, whole(g, 1)));
}

static ir_op *length_of(generator *g, int input, int axis)
{
    return ir_size(g->builder, IR_WHOLE, "length", g->translation->request->inputs[input].layout.shape[axis]);
}

static ir_op *read(generator *g, int input, ir_op **subscripts)
{
    return ir_add(g->builder, &(ir_op){.code = IR_READ,
                                       .type = input == INPUT_GRID ? g->translation->real : IR_WHOLE,
                                       .integer = input,
                                       .arg_count = input == INPUT_GRID ? 2 : 1,
                                       .args = subscripts});
}

static ir_op *read_nearby(generator *g)
{
    ir_op *subscripts[2];

    for (int axis = 0; axis < 2; axis++) {
        ir_op *position = ir_leaf(g->builder, IR_THREAD, IR_WHOLE, 1 - axis);
        subscripts[axis] = bounded(g, with_whole(g, IR_ADD, position), length_of(g, INPUT_GRID, axis));
    }
    return read(g, INPUT_GRID, subscripts);
}

static ir_op *read_guarded(generator *g)
{
    ir_op *index = take(g, WHOLE), *zero = whole(g, 0);
    ir_op *guard = ir_begin_if(g->builder, is_index(g, index, length_of(g, INPUT_VECTOR, 0)));
    ir_op *element = read(g, INPUT_VECTOR, &index);

    ir_begin_else(g->builder, guard, &element, 1);
    ir_end_if(g->builder, guard, &zero);
    return guard->results[0];
}

static ir_op *bitwise(generator *g)
{
    ir_code code =
        (ir_code)PICK(g, IR_AND, IR_AND, IR_OR, IR_XOR, IR_SHL, IR_SHR, IR_SHR_UNSIGNED, IR_WRAPPING_MUL);
    ir_op *a = ir_unary(g->builder, IR_TO_INT, IR_I32, take(g, below(g, 6) ? WHOLE : REAL));
    ir_op *bits = ir_binary(g->builder, code, a, ir_unary(g->builder, IR_TO_INT, IR_I32, whole_operand(g)));

    return ir_unary(g->builder, code == IR_SHR_UNSIGNED ? IR_UNSIGNED : IR_CONVERT, IR_WHOLE, bits);
}

static ir_op *real_operand(generator *g)
{
    if (below(g, 3) == 0)
        return ir_const(g->builder, g->translation->real, PICK(g, 0.5, -0.0, 3, -2, 0.1, 2.5, 255, 1e9));
    return below(g, 2) ? take(g, REAL) : ir_convert(g->builder, g->translation->real, take(g, WHOLE));
}

static ir_op *comparison(generator *g)
{
    ir_op *a = below(g, 5) ? take(g, WHOLE) : real_operand(g),
          *b = below(g, 5) ? whole_operand(g) : real_operand(g);
    ir_code code = (ir_code)PICK(g, IR_LT, IR_LE, IR_EQ);
    ir_op *test = below(g, 2) ? ir_binary(g->builder, code, a, b) : ir_binary(g->builder, code, b, a);

    return offer(g, below(g, 3) ? test : ir_not(g->builder, test));
}

static ir_op *condition(generator *g)
{
    ir_op *test = comparison(g), *flag = take(g, FLAG);
    return below(g, 2) ? test : offer(g, ir_binary(g->builder, below(g, 2) ? IR_AND : IR_OR, test, flag));
}

static ir_op *calculation(generator *g)
{
    ir_builder *b = g->builder;
    ir_op *a = take(g, WHOLE), *other;

    switch (below(g, 14)) {
    case 0: return with_whole(g, (ir_code)PICK(g, IR_REM, IR_REM, IR_FLOOR_DIV, IR_TRUNC_DIV), a);
    case 1: return ir_unary(b, below(g, 2) ? IR_NEG : IR_ABS, IR_WHOLE, a);
    case 2: return bitwise(g);
    case 3: other = condition(g); return ir_select(b, other, a, whole_operand(g));
    case 4:
        other = real_operand(g);
        return ir_convert(
            b, IR_WHOLE,
            ir_unary(b, (ir_code)PICK(g, IR_FLOOR, IR_CEIL, IR_TRUNC, IR_ROUND), other->type, other));
    case 5:
    case 6: {
        ir_code code = (ir_code)PICK(g, IR_ADD, IR_SUB, IR_MUL, IR_DIV, IR_MIN, IR_MAX, IR_REM);
        other = real_operand(g);
        return ir_binary(b, code, other, real_operand(g));
    }
    case 7: return read_nearby(g);
    case 8:
        if (below(g, 3))
            return read_guarded(g);
        other = bounded(g, a, length_of(g, INPUT_VECTOR, 0));
        return read(g, INPUT_VECTOR, &other);
    case 9:
        return ir_load(b, g->local,
                       bounded(g, below(g, 2) ? a : whole(g, 1), whole(g, (double)g->local->length)));
    default:
        return with_whole(g, (ir_code)PICK(g, IR_ADD, IR_ADD, IR_SUB, IR_SUB, IR_MUL, IR_MIN, IR_MAX), a);
    }
}

static scope open_scope(const generator *g)
{
    return (scope){{g->pools[WHOLE].count, g->pools[REAL].count, g->pools[FLAG].count}};
}

static void close_scope(generator *g, scope scope)
{
    for (int kind = 0; kind < KIND_COUNT; kind++)
        g->pools[kind].count = scope.counts[kind];
}

static void statements(generator *g, int depth, unsigned count);

static void random_if(generator *g, int depth)
{
    ir_op *choice = ir_begin_if(g->builder, condition(g)), *yields[KIND_COUNT];

    for (int side = 0; side < 2; side++) {
        scope scope = open_scope(g);
        statements(g, depth, below(g, 4));
        for (int kind = 0; kind < KIND_COUNT; kind++)
            yields[kind] = kind == FLAG && below(g, 2) ? ir_bool(g->builder, below(g, 2)) : take(g, kind);
        if (side == 0)
            ir_begin_else(g->builder, choice, yields, KIND_COUNT);
        else
            ir_end_if(g->builder, choice, yields);
        close_scope(g, scope);
    }
    for (int kind = 0; kind < KIND_COUNT; kind++)
        offer(g, choice->results[kind]);
}

/* An induction variable and its test, which may stand before, amid or after the rest of the body. */
typedef struct induction {
    ir_op *step, *bound;
    bool goes_up;
} induction;

static void break_at_bound(generator *g, const induction *induction, ir_op *const *values)
{
    ir_op *sides[] = {values[0], induction->bound};
    ir_code code = (ir_code)PICK(g, IR_LT, IR_LT, IR_LT, IR_LE, IR_LE, IR_EQ);
    bool is_negated = code != IR_EQ && below(g, 4);
    size_t first = induction->goes_up != is_negated;
    ir_op *test = ir_binary(g->builder, code, sides[first], sides[1 - first]);

    test = is_negated ? ir_not(g->builder, test) : test;
    ir_break(g->builder, below(g, 6) ? test : ir_binary(g->builder, IR_OR, test, comparison(g)), values);
}

static void random_loop(generator *g, int depth)
{
    ir_builder *b = g->builder;
    ir_type type = below(g, 8) ? IR_WHOLE : g->translation->real;
    induction induction = {.goes_up = below(g, 3)};
    ir_op *first = below(g, 3) ? whole(g, induction.goes_up ? PICK(g, 0, 0, -2) : 9) : take(g, WHOLE);
    ir_op *values[SLOT_COUNT] = {ir_convert(b, type, first)};

    values[1] = whole_operand(g);
    values[2] = take(g, below(g, 2) ? WHOLE : REAL);
    induction.step = ir_convert(b, type, below(g, 10) ? whole(g, PICK(g, 1, 1, 1, 2, 3)) : take(g, WHOLE));
    induction.bound = below(g, 8) == 0 ? real_operand(g)
                      : below(g, 2)    ? whole_operand(g)
                                       : length_of(g, INPUT_VECTOR, 0);

    scope scope = open_scope(g);
    ir_op *loop = ir_begin_loop(b, IR_WHOLE, values, SLOT_COUNT), *counter = loop->bodies[0]->counter;
    unsigned test_place = below(g, 3) ? 0 : below(g, 4);
    for (size_t i = SLOT_COUNT; i-- > 0;)
        values[i] = offer(g, loop->bodies[0]->carried[i]);
    for (unsigned place = 0; place < 4; place++) {
        if (place == test_place)
            break_at_bound(g, &induction, values);
        if (place == 0) {
            check(g, ir_binary(b, IR_LT, counter, whole(g, LOOP_LIMIT)), counter, SITE_LOOP);
            values[0] = test_place == 1
                            ? ir_binary(b, induction.goes_up ? IR_ADD : IR_SUB, values[0], induction.step)
                            : values[0];
        } else if (place < 3) {
            if (type == IR_WHOLE && below(g, 8) == 0) {
                check(g, is_index(g, values[0], length_of(g, INPUT_VECTOR, 0)), values[0], SITE_SUBSCRIPT);
                offer(g, read(g, INPUT_VECTOR, values));
            }
            statements(g, depth, 1 + below(g, 3));
            ir_op *added = take(g, values[place]->type == IR_WHOLE ? WHOLE : REAL);
            values[place] = offer(g, below(g, 4) ? ir_binary(b, IR_ADD, values[place], added) : added);
            if (below(g, 6) == 0)
                ir_break(b, condition(g), values);
        }
        if (place == 2 && test_place != 1)
            values[0] = ir_binary(b, induction.goes_up ? IR_ADD : IR_SUB, values[0], induction.step);
    }
    ir_end_loop(b, loop, values);
    close_scope(g, scope);
    for (size_t i = 0; i < SLOT_COUNT; i++)
        offer(g, loop->results[i]);
}

static void statements(generator *g, int depth, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        unsigned choice = below(g, depth < MOST_DEPTH ? 12 + 4 * (unsigned)depth : 1000);

        if (choice == 0 && depth < MOST_DEPTH) {
            random_if(g, depth + 1);
        } else if (choice == 1 && depth < MOST_DEPTH) {
            random_loop(g, depth + 1);
        } else if (choice == 2) {
            ir_op *offset = bounded(g, whole_operand(g), whole(g, (double)g->local->length));
            ir_op *value = take(g, WHOLE);
            if (below(g, 2))
                value = ir_binary(g->builder, IR_ADD, ir_load(g->builder, g->local, offset), value);
            ir_store(g->builder, g->local, offset, value);
        } else {
            offer(g, calculation(g));
        }
    }
}

static void write(generator *g, int output, int slot, ir_op *value)
{
    ir_add(g->builder, &(ir_op){.code = IR_WRITE,
                                .integer = output,
                                .arg_count = 2,
                                .args = (ir_op *[]){whole(g, slot), value}});
}

ir_function *generate_kernel(translation *translation, uint64_t *state)
{
    generator g = {translation, ir_builder_create(translation->arena), state,
                   .local = ARENA_NEW(translation->arena, ir_buffer)};

    *g.local =
        (ir_buffer){.space = IR_SPACE_PRIVATE, .type = IR_WHOLE, .length = 2 + below(&g, LONGEST_LOCAL - 1)};
    for (int64_t i = 0; i < g.local->length; i++)
        ir_store(g.builder, g.local, whole(&g, (double)i), whole(&g, below(&g, 5)));
    offer(&g, ir_leaf(g.builder, IR_SCALAR, IR_WHOLE, INPUT_NUMBER));
    offer(&g, length_of(&g, INPUT_GRID, 1));
    offer(&g, ir_leaf(g.builder, IR_THREAD, IR_WHOLE, AXIS_Y));
    offer(&g, ir_leaf(g.builder, IR_THREAD, IR_WHOLE, AXIS_X));
    offer(&g, ir_const(g.builder, translation->real, 1.5));
    offer(&g, ir_bool(g.builder, true));

    statements(&g, 0, 3 + below(&g, 14));
    for (int slot = 0; slot < RESULT_COUNT; slot++) {
        write(&g, 0, slot, ir_unary(g.builder, IR_TO_INT, IR_I64, take(&g, WHOLE)));
        write(&g, 1, slot, ir_convert(g.builder, translation->real, take(&g, slot ? WHOLE : REAL)));
    }
    return g.builder->function;
}
