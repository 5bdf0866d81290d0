/* An inlined function shares its constants with the code around it and overlaps with it, but a CPU driver's
 * compiler then works through a copy for each call. So a kernel inlines its long functions only up to a
 * budget, those in its deepest loops first, and calls a single copy of the rest. */
#include "translate/emit/math.h"

#include <float.h>
#include <stdlib.h>

#include "translate/ir/evaluate.h"

/* In the units of template_size. */
enum {
    INLINE_BUDGET = 2000,
    BUILTIN_SIZE = 150 /* of one that approximates, whose text is the driver's */
};

/* The calls of one function at one depth of loops, which are inlined all or none. */
typedef struct call_group {
    const ir_op *first;
    LIST(const ir_op *) calls;
    size_t size; /* of them all */
} call_group;

typedef struct call_census {
    printer *printer;
    LIST(call_group) groups;
} call_census;

/* Whether `op` is a constant that a single comparison puts in JavaScript's order: not NaN, nor -0. */
static bool is_plain_constant(const ir_op *op)
{
    if (op->code == IR_PACK && op->arg_count == 1)
        op = op->args[0];
    return op->code == IR_CONST && (op->number < 0 || 1 / op->number > 0);
}

static const char *template_name(const ir_op *op)
{
    switch (op->code) {
    case IR_MIN: return is_plain_constant(op->args[1]) ? "min_constant" : "min";
    case IR_MAX: return is_plain_constant(op->args[1]) ? "max_constant" : "max";
    case IR_RSQRT: return op->args[0]->range.low >= FLT_MIN ? "rsqrt_normal" : "rsqrt";
    case IR_REM: return "fmod";
    case IR_GAMMA: return "tgamma";
    case IR_TO_INT: return op->type == IR_I64 ? "to_int64" : "to_int32";
    default: return ir_codes[op->code].name;
    }
}

static template_key key_of(const ir_op *op)
{
    ir_type real = op->code == IR_TO_INT ? op->args[0]->type : op->type;

    return (template_key){.name = template_name(op), .type = real, .lanes = op->lanes};
}

/* A driver's vector built-ins may be other algorithms than its scalar ones, and POCL's vector sin, cos and
 * tan go wrong in one lane when another is huge. Where that matters they are called a lane at a time. */
static bool needs_single_lanes(const program *program, const ir_op *op)
{
    bool is_circular = op->code == IR_SIN || op->code == IR_COS || op->code == IR_TAN;

    return op->lanes > 1 && (ir_codes[op->code].flags & IR_MATH) && ir_is_approximate(op->code) &&
           (program->translation->request->math == MATH_STRICT || is_circular) &&
           template_size(program->templates, key_of(op)) == 0;
}

/* What inlining `op` adds to a kernel, or 0 if a call would be no shorter. */
static size_t inlined_size(const program *program, const ir_op *op)
{
    if (!ir_is_float(op->type) || !ir_is_costly(op->code) || op->code == IR_NATIVE)
        return 0;
    if (needs_single_lanes(program, op))
        return (size_t)op->lanes * BUILTIN_SIZE;

    size_t size = template_size(program->templates, key_of(op));
    return size ? size : BUILTIN_SIZE;
}

static bool are_in_one_group(const ir_op *a, const ir_op *b)
{
    return a->code == b->code && a->type == b->type && a->lanes == b->lanes &&
           a->block->loop_depth == b->block->loop_depth;
}

static void count_call(ir_op *op, void *context)
{
    call_census *census = context;
    size_t size = inlined_size(census->printer->program, op), i = 0;

    if (size == 0)
        return;
    for (const ir_block *block = op->block; block->owner; block = block->parent)
        if (ir_is_loop(block->owner) && block->owner->integer > 1)
            size *= (size_t)block->owner->integer; /* the compiler is told to unroll it so many times */
    while (i < census->groups.count && !are_in_one_group(census->groups.items[i].first, op))
        i++;
    if (i == census->groups.count)
        LIST_PUSH(census->printer->arena, census->groups, (call_group){.first = op});

    call_group *group = &census->groups.items[i];
    LIST_PUSH(census->printer->arena, group->calls, op);
    group->size += size;
}

/* Deepest first, then smallest. Ids break ties, so that the text does not depend on the C library's sort. */
static int compare_groups(const void *left, const void *right)
{
    const call_group *a = left, *b = right;

    if (a->first->block->loop_depth != b->first->block->loop_depth)
        return b->first->block->loop_depth - a->first->block->loop_depth;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return (a->first->id > b->first->id) - (a->first->id < b->first->id);
}

void choose_out_of_line(printer *printer, const ir_function *function)
{
    call_census census = {.printer = printer};
    size_t budget = INLINE_BUDGET;

    /* A GPU's compiler decides well by itself, and a call there costs registers. */
    if (printer->program->translation->request->device.kind != DEVICE_CPU)
        return;
    ir_walk(function->body, count_call, &census);
    if (census.groups.count)
        qsort(census.groups.items, census.groups.count, sizeof *census.groups.items, compare_groups);
    for (size_t i = 0; i < census.groups.count; i++) {
        const call_group *group = &census.groups.items[i];

        if (group->size <= budget)
            budget -= group->size;
        else
            for (size_t j = 0; j < group->calls.count; j++)
                printer->is_out_of_line[group->calls.items[j]->id] = true;
    }
}

/* The template in math_wrappers.cl that goes around the function, or NULL. */
static const char *wrapper_name(const printer *printer, const ir_op *op)
{
    bool is_unary = op->arg_count == 1, is_out_of_line = printer->is_out_of_line[op->id];

    if (needs_single_lanes(printer->program, op)) {
        if (is_out_of_line)
            return is_unary ? "slow_unary" : "slow_binary";
        return is_unary ? "by_lane_unary" : "by_lane_binary";
    }
    if (!is_out_of_line)
        return NULL;
    return op->code == IR_RANDOM ? "call_generator" : is_unary ? "call_unary" : "call_binary";
}

const char *math_function_name(printer *printer, const ir_op *op)
{
    template_key key = key_of(op);
    const char *wrapper = wrapper_name(printer, op);

    if (wrapper) {
        key.function = key.name;
        key.name = wrapper;
    }
    return template_require(printer->program->templates, key);
}
