/* What a subscript out of range does. */
#include <math.h>
#include <string.h>

#include "translate/lower/lowering.h"

ir_op *in_range(lowering *lowering, ir_op *subscript, ir_op *length)
{
    ir_builder *builder = lowering->builder;

    if (subscript->code == IR_CONST && length->code == IR_CONST)
        return lowering->booleans[subscript->number >= 0 && subscript->number < length->number]->op;
    ir_op *is_not_below = ir_binary(builder, IR_LE, whole_op(lowering, 0), subscript);
    return ir_binary(builder, IR_AND, is_not_below, ir_binary(builder, IR_LT, subscript, length));
}

/* A pipeline's kernel may see two inputs of one name, and the second's then ends in "#" and a number. */
static bool is_called(const char *name, const char *wanted)
{
    size_t length = strlen(wanted);

    return strncmp(name, wanted, length) == 0 && (name[length] == '\0' || name[length] == '#');
}

const axis_bounds *bounds_of(const lowering *lowering, const char *name)
{
    const translate_request *request = lowering->request;

    for (size_t i = 0; i < request->own_bounds_count; i++)
        if (is_called(name, request->own_bounds[i].name))
            return &request->own_bounds[i].bounds;
    return &request->bounds;
}

static bool has_name(lowering *lowering, const char *name)
{
    const translate_request *request = lowering->request;
    const syntax_declaration *own = scope_find(lowering->programs[0], lowering->kernel->scope, name);
    bool is_found = own && own->kind == DECLARED_PARAMETER;

    for (size_t i = 0; i < request->input_count; i++)
        is_found |= is_called(input_name(lowering, i), name);
    for (size_t i = 0; i < request->output_count; i++)
        is_found |= request->outputs[i].scatter_rank && strcmp(request->outputs[i].key, name) == 0;
    return is_found;
}

void check_bounds_names(lowering *lowering)
{
    for (size_t i = 0; i < lowering->request->own_bounds_count; i++) {
        const named_bounds *own = &lowering->request->own_bounds[i];

        if (!own->is_optional && !has_name(lowering, own->name))
            arena_fail(
                lowering->arena, ARENA_BAD_ARGUMENT,
                "bounds are set for '%s', but the kernel has no parameter, constant or scatter of that name",
                own->name);
    }
}

static ir_op *finite_or_zero(lowering *lowering, ir_op *subscript)
{
    ir_builder *builder = lowering->builder;
    ir_op *size = ir_unary(builder, IR_ABS, IR_WHOLE, subscript);

    return select_op(lowering, ir_binary(builder, IR_LT, size, ir_const(builder, IR_WHOLE, INFINITY)),
                     subscript, whole_op(lowering, 0));
}

static ir_op *clamped(lowering *lowering, ir_op *subscript, ir_op *length)
{
    ir_builder *builder = lowering->builder;
    ir_op *zero = whole_op(lowering, 0);
    ir_op *is_number = ir_binary(builder, IR_LE, ir_const(builder, IR_WHOLE, -INFINITY), subscript);
    ir_op *raised = ir_binary(builder, IR_MAX, select_op(lowering, is_number, subscript, zero), zero);

    return ir_binary(builder, IR_MIN, raised, ir_binary(builder, IR_SUB, length, whole_op(lowering, 1)));
}

/* Each step folds away where the subscript cannot reach its edge. */
static ir_op *mirrored(lowering *lowering, ir_op *subscript, ir_op *length)
{
    ir_builder *builder = lowering->builder;
    ir_op *minus_one = whole_op(lowering, -1), *period = ir_binary(builder, IR_ADD, length, length);
    ir_op *raised = ir_binary(builder, IR_MAX, subscript, ir_binary(builder, IR_SUB, minus_one, subscript));
    /* Ranges alone do not show that it is never negative. */
    ir_op *place =
        ir_binary(builder, IR_WRAP, ir_binary(builder, IR_MAX, raised, whole_op(lowering, 0)), period);

    return ir_binary(builder, IR_MIN, place,
                     ir_binary(builder, IR_SUB, ir_binary(builder, IR_ADD, period, minus_one), place));
}

/* A subscript that has no place at all reads element 0. */
static ir_op *bring_into_range(lowering *lowering, bounds_setting mode, ir_op *subscript, ir_op *length)
{
    if (mode == BOUNDS_CLAMP)
        return clamped(lowering, subscript, length);
    subscript = finite_or_zero(lowering, subscript);
    return mode == BOUNDS_WRAP ? ir_binary(lowering->builder, IR_WRAP, subscript, length)
                               : mirrored(lowering, subscript, length);
}

void apply_bounds(lowering *lowering, bounds_setting mode, const char *name, const value *length,
                  ir_op **subscript, ir_op **exists)
{
    ir_op *no = lowering->booleans[false]->op;

    if (length->known > 0 && mode != BOUNDS_ERROR && mode != BOUNDS_ZERO) {
        *subscript = bring_into_range(lowering, mode, *subscript, length->op);
        return;
    }
    ir_op *fits = length->known > 0 ? in_range(lowering, *subscript, length->op) : no;
    if (mode != BOUNDS_ZERO)
        emit_check(lowering, fits, *subscript,
                   (failure_site){.kind = SITE_SUBSCRIPT,
                                  .array_name = name,
                                  .limit = (int64_t)fmin(length->known, 0x1p62)});
    if (mode == BOUNDS_ZERO || fits == no)
        *exists = select_op(lowering, *exists, fits, no);
}
