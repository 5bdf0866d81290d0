#include "translate/ir/builder.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"

enum { FIRST_BUCKET_COUNT = 256 };

static const ir_range any_value = {-INFINITY, INFINITY, true, true};

static ir_block *open_block(ir_builder *builder, ir_op *owner, ir_block *parent)
{
    ir_block *block = ARENA_NEW(builder->arena, ir_block);

    block->owner = owner;
    block->parent = parent;
    block->loop_depth = parent ? parent->loop_depth + ir_is_loop(owner) : 0;
    block->is_open = true;
    return builder->block = block;
}

ir_builder *ir_builder_create(arena *arena)
{
    ir_builder *builder = ARENA_NEW(arena, ir_builder);

    builder->arena = arena;
    builder->function = ARENA_NEW(arena, ir_function);
    builder->function->arena = arena;
    builder->function->body = open_block(builder, NULL, NULL);
    builder->bucket_count = FIRST_BUCKET_COUNT;
    builder->buckets = ARENA_ARRAY(arena, ir_op *, builder->bucket_count);
    return builder;
}

static ir_op *create_op(ir_builder *builder, const ir_op *model, ir_block *block)
{
    ir_op *op = ARENA_NEW(builder->arena, ir_op);

    *op = (ir_op){.code = model->code,
                  .type = model->type,
                  .lanes = model->lanes ? model->lanes : 1,
                  .safe = model->safe,
                  .exact = model->exact,
                  .id = builder->function->op_count++,
                  .arg_count = model->arg_count,
                  .args = ARENA_COPY(builder->arena, ir_op *, model->args, model->arg_count),
                  .number = model->number,
                  .integer = model->integer,
                  .buffer = model->buffer,
                  .picks = model->picks,
                  .name = model->name,
                  .block = block,
                  .range = any_value};
    if ((op->code == IR_CONST || op->code == IR_SIZE) && !isnan(op->number))
        op->range = (ir_range){op->number, op->number, false, op->number != trunc(op->number)};
    return op;
}

static uint64_t number_bits(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static ir_op **bucket_of(const ir_builder *builder, const ir_op *op)
{
    uint64_t hash = hash_word(0, (uint64_t)op->code << 8 | op->type);

    hash = hash_word(hash_word(hash, number_bits(op->number)), (uint64_t)op->integer);
    for (size_t i = 0; i < op->arg_count; i++)
        hash = hash_word(hash, op->args[i]->id);
    return &builder->buckets[hash & (builder->bucket_count - 1)];
}

static bool same_value(const ir_op *a, const ir_op *b)
{
    if (a->code != b->code || a->type != b->type || a->lanes != b->lanes || a->exact != b->exact ||
        a->arg_count != b->arg_count || a->integer != b->integer || a->buffer != b->buffer ||
        number_bits(a->number) != number_bits(b->number))
        return false;
    for (size_t i = 0; i < a->arg_count; i++)
        if (a->args[i] != b->args[i])
            return false;
    if (a->code == IR_SHUFFLE)
        return memcmp(a->picks, b->picks, (size_t)a->lanes) == 0;
    return a->code != IR_SIZE || strcmp(a->name, b->name) == 0;
}

/* Values whose block has closed are out of scope for good, so the search unlinks them. */
static ir_op *find_equal(ir_builder *builder, const ir_op *wanted)
{
    for (ir_op **link = bucket_of(builder, wanted); *link;) {
        ir_op *op = *link;

        if (!op->block->is_open)
            *link = op->next_in_bucket;
        else if (same_value(op, wanted))
            return op;
        else
            link = &op->next_in_bucket;
    }
    return NULL;
}

static void link_value(ir_builder *builder, ir_op *op)
{
    ir_op **bucket = bucket_of(builder, op);

    op->next_in_bucket = *bucket;
    *bucket = op;
}

static void remember(ir_builder *builder, ir_op *op)
{
    if (builder->function->op_count > 2 * builder->bucket_count) {
        ir_op **old = builder->buckets;
        size_t old_count = builder->bucket_count;

        builder->bucket_count *= 8;
        builder->buckets = ARENA_ARRAY(builder->arena, ir_op *, builder->bucket_count);
        for (size_t i = 0; i < old_count; i++) {
            for (ir_op *moved = old[i], *next; moved; moved = next) {
                next = moved->next_in_bucket;
                link_value(builder, moved);
            }
        }
    }
    link_value(builder, op);
}

static bool is_unchanging(const ir_buffer *buffer)
{
    return buffer->space == IR_SPACE_INPUT || buffer->space == IR_SPACE_TABLE || buffer->is_filled ||
           (buffer->space == IR_SPACE_SCRATCH && !buffer->is_aliased);
}

/* Whether running it again would give the same value and do nothing more. */
static bool is_repeatable(const ir_op *op)
{
    switch (op->code) {
    case IR_LOAD:
    case IR_STRIDED_LOAD:
    case IR_GATHER: return op->buffer && is_unchanging(op->buffer);
    case IR_READ:
    case IR_INT_DIV:
    case IR_INT_REM: return true;
    default: return ir_codes[op->code].flags & IR_PURE;
    }
}

/* A construct joins its parent's list only when it ends, so what is added there now comes before it. */
static ir_block *home_of(const ir_builder *builder, const ir_op *op)
{
    ir_block *block = builder->block;

    if (!op->safe && !(ir_codes[op->code].flags & IR_PURE))
        return block;
    if (op->arg_count == 0)
        return builder->function->body;
    for (; block->owner && ir_is_loop(block->owner); block = block->parent)
        for (size_t i = 0; i < op->arg_count; i++)
            if (op->args[i]->block == block)
                return block;
    return block;
}

static int widest_operand(const ir_op *op)
{
    int lanes = 1;
    for (size_t i = 0; i < op->arg_count; i++)
        if (op->args[i]->lanes > lanes)
            lanes = op->args[i]->lanes;
    return lanes;
}

ir_op *ir_add(ir_builder *builder, const ir_op *proposal)
{
    ir_op wanted = *proposal;
    if (!wanted.lanes)
        wanted.lanes = widest_operand(&wanted);

    bool repeatable = is_repeatable(&wanted);
    if (repeatable) {
        ir_op *known = ir_fold(builder, &wanted);
        if (!known)
            known = find_equal(builder, &wanted);
        if (known)
            return known;
    }
    ir_op *op = create_op(builder, &wanted, repeatable ? home_of(builder, &wanted) : builder->block);
    LIST_PUSH(builder->arena, op->block->ops, op);
    if (repeatable)
        remember(builder, op);
    return op;
}

ir_op *ir_int(ir_builder *builder, ir_type type, int64_t integer)
{
    if (type != IR_BOOL && !ir_is_integer(type))
        return ir_const(builder, type, (double)integer);
    return ir_add(builder,
                  &(ir_op){.code = IR_CONST, .type = type, .number = (double)integer, .integer = integer});
}

ir_op *ir_const(ir_builder *builder, ir_type type, double number)
{
    if (type == IR_BOOL)
        return ir_int(builder, type, number < 0 || number > 0);
    if (ir_is_integer(type))
        return ir_int(builder, type, fabs(number) < 0x1p63 ? (int64_t)number : INT64_MIN);
    if (isnan(number))
        number = NAN;
    else if (type == IR_F32)
        number = (float)number;
    else if (type == IR_WHOLE)
        number += 0.0;
    return ir_add(builder, &(ir_op){.code = IR_CONST, .type = type, .number = number});
}

ir_op *ir_bool(ir_builder *builder, bool value)
{
    return ir_int(builder, IR_BOOL, value);
}

ir_op *ir_size(ir_builder *builder, ir_type type, const char *name, int64_t value)
{
    return ir_add(builder, &(ir_op){.code = IR_SIZE, .type = type, .name = name, .number = (double)value});
}

ir_op *ir_leaf(ir_builder *builder, ir_code code, ir_type type, int64_t integer)
{
    return ir_add(builder, &(ir_op){.code = code, .type = type, .integer = integer});
}

ir_op *ir_unary(ir_builder *builder, ir_code code, ir_type type, ir_op *a)
{
    return ir_add(builder, &(ir_op){.code = code, .type = type, .arg_count = 1, .args = &a});
}

ir_op *ir_binary(ir_builder *builder, ir_code code, ir_op *a, ir_op *b)
{
    ir_type type = code == IR_LT || code == IR_LE || code == IR_EQ ? IR_BOOL : a->type;
    return ir_add(builder, &(ir_op){.code = code, .type = type, .arg_count = 2, .args = (ir_op *[]){a, b}});
}

ir_op *ir_not(ir_builder *builder, ir_op *a)
{
    return ir_unary(builder, IR_NOT, IR_BOOL, a);
}

ir_op *ir_convert(ir_builder *builder, ir_type type, ir_op *a)
{
    return a->type == type ? a : ir_unary(builder, IR_CONVERT, type, a);
}

ir_op *ir_select(ir_builder *builder, ir_op *condition, ir_op *if_true, ir_op *if_false)
{
    ir_op *args[] = {condition, if_true, if_false};
    return ir_add(builder, &(ir_op){.code = IR_SELECT, .type = if_true->type, .arg_count = 3, .args = args});
}

ir_op *ir_load(ir_builder *builder, ir_buffer *buffer, ir_op *offset)
{
    return ir_add(
        builder,
        &(ir_op){.code = IR_LOAD, .type = buffer->type, .buffer = buffer, .arg_count = 1, .args = &offset});
}

void ir_store(ir_builder *builder, ir_buffer *buffer, ir_op *offset, ir_op *value)
{
    ir_add(builder,
           &(ir_op){.code = IR_STORE, .buffer = buffer, .arg_count = 2, .args = (ir_op *[]){offset, value}});
}

/* A construct's carried values or results, typed like `models`. */
static ir_op **create_ports(ir_builder *builder, ir_code code, ir_op *owner, ir_op *const *models,
                            ir_block *block)
{
    ir_op **ports = ARENA_ARRAY(builder->arena, ir_op *, owner->result_count);

    for (size_t i = 0; i < owner->result_count; i++) {
        ir_op model = {
            .code = code, .type = models[i]->type, .lanes = models[i]->lanes, .integer = (int64_t)i};
        ports[i] = create_op(builder, &model, block);
        ports[i]->owner = owner;
    }
    return ports;
}

static void close_body(ir_builder *builder, ir_op *construct, ir_op *const *yields)
{
    builder->block->yields = ARENA_COPY(builder->arena, ir_op *, yields, construct->result_count);
    builder->block->is_open = false;
    builder->block = construct->block;
}

static void end_construct(ir_builder *builder, ir_op *construct, ir_op *const *yields)
{
    close_body(builder, construct, yields);
    construct->results = create_ports(builder, IR_RESULT, construct, yields, construct->block);
    LIST_PUSH(builder->arena, construct->block->ops, construct);
}

ir_op *ir_begin_if(ir_builder *builder, ir_op *condition)
{
    ir_op *construct =
        create_op(builder, &(ir_op){.code = IR_IF, .arg_count = 1, .args = &condition}, builder->block);

    construct->bodies[0] = open_block(builder, construct, construct->block);
    return construct;
}

void ir_begin_else(ir_builder *builder, ir_op *construct, ir_op *const *yields, size_t count)
{
    construct->result_count = count;
    close_body(builder, construct, yields);
    construct->bodies[1] = open_block(builder, construct, construct->block);
}

void ir_end_if(ir_builder *builder, ir_op *construct, ir_op *const *yields)
{
    end_construct(builder, construct, yields);
}

/* `values` followed by `control`, if there is one. */
static ir_op with_control(ir_builder *builder, ir_code code, ir_op *const *values, size_t count,
                          ir_op *control)
{
    ir_op op = {.code = code, .arg_count = count + (control != NULL)};

    op.args = ARENA_ARRAY(builder->arena, ir_op *, count + 1);
    for (size_t i = 0; i < count; i++)
        op.args[i] = values[i];
    op.args[count] = control;
    return op;
}

static ir_op *begin_any_loop(ir_builder *builder, ir_op model, ir_type counter_type, size_t count)
{
    ir_op *loop = create_op(builder, &model, builder->block);
    ir_block *body = open_block(builder, loop, loop->block);

    loop->bodies[0] = body;
    loop->result_count = count;
    body->counter = create_op(builder, &(ir_op){.code = IR_COUNTER, .type = counter_type}, body);
    body->counter->owner = loop;
    body->carried = create_ports(builder, IR_CARRIED, loop, loop->args, body);
    return loop;
}

ir_op *ir_begin_for(ir_builder *builder, ir_op *trips, ir_op *const *initial, size_t count)
{
    return begin_any_loop(builder, with_control(builder, IR_FOR, initial, count, trips), trips->type, count);
}

ir_op *ir_begin_loop(ir_builder *builder, ir_type counter_type, ir_op *const *initial, size_t count)
{
    return begin_any_loop(builder, with_control(builder, IR_LOOP, initial, count, NULL), counter_type, count);
}

void ir_break(ir_builder *builder, ir_op *condition, ir_op *const *results)
{
    ir_op model = with_control(builder, IR_BREAK, results, builder->block->owner->result_count, condition);
    ir_op *op = create_op(builder, &model, builder->block);

    LIST_PUSH(builder->arena, builder->block->ops, op);
}

void ir_end_loop(ir_builder *builder, ir_op *loop, ir_op *const *next)
{
    end_construct(builder, loop, next);
}
