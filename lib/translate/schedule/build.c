#include "translate/schedule/build.h"

#include <math.h>

int power_of_two_within(int64_t limit)
{
    int power = 1;
    while (power <= limit / 2 && power < 1 << 30)
        power *= 2;
    return power;
}

int common_alignment(int alignment, int64_t value)
{
    while (value % alignment)
        alignment /= 2;
    return alignment;
}

ir_op *build_add(ir_builder *builder, ir_op *a, ir_op *b)
{
    return ir_binary(builder, IR_ADD, a, b);
}

ir_op *build_with(ir_builder *builder, ir_code code, ir_op *a, int64_t literal)
{
    return ir_binary(builder, code, a, build_splat(builder, ir_int(builder, a->type, literal), a->lanes));
}

ir_op *build_scaled(ir_builder *builder, ir_op *a, int64_t factor, ir_op *b)
{
    return build_add(builder, build_with(builder, IR_MUL, a, factor), b);
}

ir_op *build_digit(ir_builder *builder, ir_op **index, ir_op *radix)
{
    ir_op *whole = *index;

    if (radix->code == IR_CONST && !(radix->integer & (radix->integer - 1))) {
        *index = build_with(builder, IR_SHR, whole, __builtin_ctzll((unsigned long long)radix->integer));
        return radix->integer == 1 ? ir_int(builder, whole->type, 0)
                                   : build_with(builder, IR_AND, whole, radix->integer - 1);
    }
    *index = ir_binary(builder, IR_INT_DIV, whole, radix);
    return ir_binary(builder, IR_SUB, whole, ir_binary(builder, IR_MUL, *index, radix));
}

ir_op *build_step_count(ir_builder *builder, ir_op *first, ir_op *end, int step)
{
    ir_op *distance = ir_binary(builder, IR_SUB, end, first);
    return step == 1 ? distance
                     : build_with(builder, IR_INT_DIV, build_with(builder, IR_ADD, distance, step - 1), step);
}

ir_op *build_splat(ir_builder *builder, ir_op *value, int lanes)
{
    if (value->lanes == lanes)
        return value;
    return ir_add(
        builder,
        &(ir_op){.code = IR_PACK, .type = value->type, .lanes = lanes, .arg_count = 1, .args = &value});
}

ir_op *build_pack(ir_builder *builder, ir_op **scalars, int lanes)
{
    ir_op pack = {.code = IR_PACK,
                  .type = scalars[0]->type,
                  .lanes = lanes,
                  .arg_count = (size_t)lanes,
                  .args = scalars};
    return lanes == 1 ? scalars[0] : ir_add(builder, &pack);
}

ir_op *build_lane(ir_builder *builder, ir_op *vector, int lane)
{
    return ir_add(builder, &(ir_op){.code = IR_LANE,
                                    .type = vector->type,
                                    .lanes = 1,
                                    .integer = lane,
                                    .arg_count = 1,
                                    .args = &vector});
}

ir_op *build_lane_numbers(ir_builder *builder, ir_type type, int lanes)
{
    ir_op *numbers[MAX_LANES] = {ir_int(builder, type, 0)};

    for (int lane = 1; lane < lanes; lane++)
        numbers[lane] = ir_int(builder, type, lane);
    return build_pack(builder, numbers, lanes);
}

ir_op *build_load(ir_builder *builder, ir_buffer *buffer, ir_op *offset, int lanes, ir_access access)
{
    return ir_add(builder, &(ir_op){.code = IR_LOAD,
                                    .type = buffer->type,
                                    .lanes = lanes,
                                    .integer = lanes > 1 ? access : IR_ACCESS_PLAIN,
                                    .buffer = buffer,
                                    .arg_count = 1,
                                    .args = &offset});
}

void build_store(ir_builder *builder, ir_buffer *buffer, ir_op *offset, ir_op *value, ir_access access)
{
    ir_add(builder, &(ir_op){.code = IR_STORE,
                             .integer = access,
                             .buffer = buffer,
                             .arg_count = 2,
                             .args = (ir_op *[]){offset, value}});
}

void build_effect(ir_builder *builder, ir_code code)
{
    ir_leaf(builder, code, IR_VOID, 0);
}

ir_buffer *build_array(ir_builder *builder, ir_space space, const char *name, ir_type type, int64_t length)
{
    ir_buffer array = {.space = space,
                       .name = name,
                       .type = type,
                       .element = ir_storage_type(type),
                       .length = length,
                       .alignment = FULL_ALIGNMENT};
    return ARENA_COPY(builder->arena, ir_buffer, &array, 1);
}

ir_op *build_repeat(ir_builder *builder, const char *name, ir_op *trips)
{
    ir_op *counter = ir_begin_for(builder, trips, NULL, 0)->bodies[0]->counter;

    counter->name = name;
    return counter;
}

void build_end_repeat(ir_builder *builder, ir_op *counter)
{
    ir_end_loop(builder, counter->owner, NULL);
}

void build_end_when(ir_builder *builder, ir_op *construct)
{
    ir_begin_else(builder, construct, NULL, 0);
    ir_end_if(builder, construct, NULL);
}
