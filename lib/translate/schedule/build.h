/* Short ways to build the index arithmetic, vectors and control of a work-item. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_BUILD_H
#define GPUCL_TRANSLATE_SCHEDULE_BUILD_H

#include "translate/schedule/fold.h"

enum { MAX_LANES = 16 };

/* How many of these elements a GPU moves in one access. */
static inline int gpu_vector_lanes(element_type element)
{
    return element_size(element) > 4 ? 2 : 4;
}

static inline int64_t divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Never negative, for b > 0. */
static inline int64_t modulo(int64_t a, int64_t b)
{
    return (a % b + b) % b;
}

/* The largest power of two that is at most `limit`, and at least 1. */
int power_of_two_within(int64_t limit);
/* The largest power of two that divides `value` and is at most `alignment`, itself a power of two. */
int common_alignment(int alignment, int64_t value);

ir_op *build_add(ir_builder *builder, ir_op *a, ir_op *b);
/* `a` with a literal of its type. */
ir_op *build_with(ir_builder *builder, ir_code code, ir_op *a, int64_t literal);
/* a * factor + b */
ir_op *build_scaled(ir_builder *builder, ir_op *a, int64_t factor, ir_op *b);
/* Gives `*index` modulo a positive `radix`, and leaves the quotient there. */
ir_op *build_digit(ir_builder *builder, ir_op **index, ir_op *radix);
/* How many of first, first + step, ... are below `end`; not positive if none is. */
ir_op *build_step_count(ir_builder *builder, ir_op *first, ir_op *end, int step);

ir_op *build_splat(ir_builder *builder, ir_op *value, int lanes);
ir_op *build_pack(ir_builder *builder, ir_op **scalars, int lanes);
ir_op *build_lane(ir_builder *builder, ir_op *vector, int lane);
/* 0, 1, 2 and so on. */
ir_op *build_lane_numbers(ir_builder *builder, ir_type type, int lanes);
/* Lane i of the result is lane picks[i] of `vectors` laid end to end. */
ir_op *build_permutation(ir_builder *builder, ir_op *const *vectors, int count, const int *picks);
/* These work in place. The first turns each square of `count` lanes of `count` vectors about its diagonal.
 * The others go between records of `count` fields, end to end, and a vector for each field. */
void build_transposition(ir_builder *builder, ir_op **vectors, int count);
void build_deinterleaving(ir_builder *builder, ir_op **vectors, int count);
void build_interleaving(ir_builder *builder, ir_op **vectors, int count);

ir_op *build_load(ir_builder *builder, ir_buffer *buffer, ir_op *offset, int lanes, ir_access access);
void build_store(ir_builder *builder, ir_buffer *buffer, ir_op *offset, ir_op *value, ir_access access);
void build_effect(ir_builder *builder, ir_code code);
ir_buffer *build_array(ir_builder *builder, ir_space space, const char *name, ir_type type, int64_t length);

/* A loop that carries nothing. Gives its counter, which also ends it. */
ir_op *build_repeat(ir_builder *builder, const char *name, ir_op *trips);
void build_end_repeat(ir_builder *builder, ir_op *counter);
/* Ends an IR_IF that has no second body and no result. */
void build_end_when(ir_builder *builder, ir_op *construct);

#endif
