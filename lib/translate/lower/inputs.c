/* What a cell is given: its position, the extents, and the arguments and constants. */
#include <math.h>

#include "translate/lower/lowering.h"

enum { BUCKET_RATIO = 16, CHANNEL_COUNT = 4, MOST_HIDDEN_CONSTANTS = 32 };

const char *input_name(lowering *lowering, size_t index)
{
    if (lowering->surroundings)
        return seen_input_name(lowering, index);
    if (index >= lowering->argument_count)
        return arena_format(lowering->arena, "%s", lowering->request->inputs[index].constant_name);
    const syntax_node *parameter = lowering->kernel->parameters.items[index];
    if (parameter->kind == NODE_DEFAULT)
        parameter = parameter->left;
    return parameter->kind == NODE_NAME ? parameter->name
                                        : arena_format(lowering->arena, "argument%zu", index + 1);
}

/* Two sizes are one only if their names are, so a constant's must differ from an argument's. */
static const char *size_name(lowering *lowering, size_t index)
{
    const char *name = input_name(lowering, index);
    return index < lowering->argument_count ? name : arena_format(lowering->arena, "constants_%s", name);
}

value *hide_constant(lowering *lowering, value *constant, const char *name)
{
    if (!lowering->translation->is_generic || !(fabs(constant->known) <= INT32_MAX) ||
        (!name && lowering->hidden_count == MOST_HIDDEN_CONSTANTS))
        return constant;
    if (!name)
        name = arena_format(lowering->arena, "derived%zu", lowering->hidden_count++);
    constant->op = ir_add(
        lowering->builder,
        &(ir_op){.code = IR_SIZE, .type = constant->op->type, .name = name, .number = constant->op->number});
    constant->is_size = true;
    return constant;
}

const value *size_value(lowering *lowering, int64_t size, const char *name)
{
    if (size <= LONGEST_WRITTEN_OUT)
        return hide_constant(lowering, value_constant(lowering, (double)size), name);
    return value_of_op(lowering, ir_size(lowering->builder, IR_WHOLE, name, size));
}

const value *extent_value(lowering *lowering, int axis)
{
    static const char *const names[] = {"output_x", "output_y", "output_z"};
    return size_value(lowering, lowering->request->extent[axis], names[axis]);
}

const value *thread_value(lowering *lowering, int axis)
{
    if (axis >= lowering->request->axis_count)
        return value_constant(lowering, 0);
    return value_of_op(lowering, ir_leaf(lowering->builder, IR_THREAD, IR_WHOLE, axis));
}

static void assume_between(lowering *lowering, size_t index, double low, double high)
{
    lowering->translation->inputs[index] = (plan_input){.low = low, .high = high};
}

/* The whole numbers of its sign that lie between the same two powers of 16. */
static void assume_bucket(lowering *lowering, size_t index, double number)
{
    double low = 1;

    if (number == 0 || !isfinite(number)) {
        assume_between(lowering, index, number, number);
        return;
    }
    while (low * BUCKET_RATIO <= fabs(number))
        low *= BUCKET_RATIO;
    double high = low * BUCKET_RATIO - 1;
    assume_between(lowering, index, number < 0 ? -high : low, number < 0 ? -low : high);
}

static value *loose_scalar(lowering *lowering, size_t index, double known)
{
    const kernel_input *input = &lowering->request->inputs[index];
    ir_type type = input->kind == INPUT_REAL ? lowering->real : IR_WHOLE;
    value *scalar = value_of_op(lowering, ir_leaf(lowering->builder, IR_SCALAR, type, (int64_t)index));

    if (input->kind != INPUT_REAL && lowering->translation->inputs[index].takes_any_value) {
        if (input->kind == INPUT_BOOLEAN)
            assume_between(lowering, index, 0, 1);
        else if (input->use == SCALAR_BETWEEN)
            assume_between(lowering, index, input->low, input->high);
        else
            assume_bucket(lowering, index, known);
    }
    scalar->op->name = input_name(lowering, index);
    return scalar;
}

static const value *scalar_value(lowering *lowering, size_t index)
{
    const kernel_input *input = &lowering->request->inputs[index];
    bool is_real = input->kind == INPUT_REAL;
    double known = !is_real                   ? input->number + 0.0
                   : lowering->real == IR_F32 ? (float)input->number
                                              : input->number;
    value *scalar;

    if (input->use == SCALAR_LITERAL) {
        scalar = value_constant(lowering, known);
        scalar->was_real = is_real;
    } else if (input->use == SCALAR_EXACT && !is_real && fabs(known) <= 0x1p53) {
        scalar = value_of_op(
            lowering, ir_size(lowering->builder, IR_WHOLE, size_name(lowering, index), (int64_t)known));
    } else {
        scalar = loose_scalar(lowering, index, known);
    }
    if (scalar->certainty >= CERTAINTY_PLANNED)
        assume_between(lowering, index, input->number, input->number);
    if (input->kind != INPUT_BOOLEAN)
        return scalar;
    ir_op *is_set = ir_binary(lowering->builder, IR_LT, whole_op(lowering, 0), scalar->op);
    return derive(lowering, is_set, known, scalar, scalar);
}

const value *input_value(lowering *lowering, size_t index)
{
    const kernel_input *input = &lowering->request->inputs[index];

    if (input->kind != INPUT_ARRAY)
        return scalar_value(lowering, index);
    value *view = value_new(lowering, FORM_VIEW, index);
    view->origin = lowering->node;
    return input->layout.rank ? view : read_view(lowering, view);
}

static const array_layout *layout_of(const lowering *lowering, const value *view)
{
    return &lowering->request->inputs[view->index].layout;
}

static const value *axis_length(lowering *lowering, const value *view, size_t axis)
{
    return size_value(lowering, layout_of(lowering, view)->shape[axis],
                      arena_format(lowering->arena, "%s_length%zu", size_name(lowering, view->index), axis));
}

const value *view_length(lowering *lowering, const value *view)
{
    return axis_length(lowering, view, view->count);
}

bool is_flat_view(const lowering *lowering, const value *alternative)
{
    return alternative->form == FORM_VIEW && alternative->count == 1 &&
           layout_of(lowering, alternative)->rank >= 3;
}

/* How many values a subscript of a view that is about to be read may take. */
static const value *subscript_limit(lowering *lowering, const value *view, size_t axis)
{
    const array_layout *layout = layout_of(lowering, view);
    int64_t size = 1;

    if (!is_flat_view(lowering, view))
        return axis_length(lowering, view, axis);
    for (int i = 0; i < layout->rank; i++)
        if (__builtin_mul_overflow(size, layout->shape[i], &size))
            size = INT64_MAX;
    return size_value(lowering, size,
                      arena_format(lowering->arena, "%s_size", size_name(lowering, view->index)));
}

ir_op *in_range(lowering *lowering, ir_op *subscript, ir_op *length)
{
    ir_builder *builder = lowering->builder;

    if (subscript->code == IR_CONST && length->code == IR_CONST)
        return lowering->booleans[subscript->number >= 0 && subscript->number < length->number]->op;
    ir_op *is_not_below = ir_binary(builder, IR_LE, whole_op(lowering, 0), subscript);
    return ir_binary(builder, IR_AND, is_not_below, ir_binary(builder, IR_LT, subscript, length));
}

/* Under `clamp` and `wrap`, a subscript that has no place at all reads element 0. */
static ir_op *bring_into_range(lowering *lowering, ir_op *subscript, ir_op *length)
{
    ir_builder *builder = lowering->builder;
    ir_op *zero = whole_op(lowering, 0);

    if (lowering->request->bounds == BOUNDS_WRAP) {
        ir_op *size = ir_unary(builder, IR_ABS, IR_WHOLE, subscript);
        ir_op *is_finite = ir_binary(builder, IR_LT, size, ir_const(builder, IR_WHOLE, INFINITY));
        return ir_binary(builder, IR_WRAP, select_op(lowering, is_finite, subscript, zero), length);
    }
    ir_op *is_number = ir_binary(builder, IR_LE, ir_const(builder, IR_WHOLE, -INFINITY), subscript);
    ir_op *raised = ir_binary(builder, IR_MAX, select_op(lowering, is_number, subscript, zero), zero);
    return ir_binary(builder, IR_MIN, raised, ir_binary(builder, IR_SUB, length, whole_op(lowering, 1)));
}

static ir_type read_type(element_type element)
{
    ir_type type = ir_register_type(element);
    return ir_is_integer(type) ? IR_WHOLE : type;
}

static const value *to_element(lowering *lowering, const kernel_input *input, ir_op *read)
{
    const value *element = value_of_element(lowering, read);

    if (!input->is_image || read->type != IR_WHOLE)
        return element;
    ir_op *full =
        ir_const(lowering->builder, lowering->real, input->layout.element == ELEMENT_U8 ? 255 : 65535);
    return value_of_op(lowering, ir_binary(lowering->builder, IR_DIV, real_op(lowering, element), full));
}

/* Applies the bounds setting to `subscripts`, and returns whether there is then an element to read. */
static ir_op *apply_bounds(lowering *lowering, const value *view, ir_op **subscripts)
{
    bounds_setting bounds = lowering->request->bounds;
    ir_op *no = lowering->booleans[false]->op, *exists = lowering->booleans[true]->op;

    for (size_t axis = 0; axis < view->count && exists != no; axis++) {
        const value *length = subscript_limit(lowering, view, axis);

        if (length->known > 0 && (bounds == BOUNDS_CLAMP || bounds == BOUNDS_WRAP)) {
            subscripts[axis] = bring_into_range(lowering, subscripts[axis], length->op);
            continue;
        }
        ir_op *fits = length->known > 0 ? in_range(lowering, subscripts[axis], length->op) : no;
        if (bounds != BOUNDS_ZERO)
            emit_check(lowering, fits, subscripts[axis],
                       (failure_site){.kind = SITE_SUBSCRIPT,
                                      .array_name = input_name(lowering, view->index),
                                      .limit = (int64_t)fmin(length->known, 0x1p62)});
        if (bounds == BOUNDS_ZERO || fits == no)
            exists = select_op(lowering, exists, fits, no);
    }
    return exists;
}

const value *read_view(lowering *lowering, const value *view)
{
    const kernel_input *input = &lowering->request->inputs[view->index];
    ir_op proposal = {.code = IR_READ,
                      .type = read_type(input->layout.element),
                      .integer = (int64_t)view->index,
                      .arg_count = view->count,
                      .args = ARENA_COPY(lowering->arena, ir_op *, view->subscripts, view->count)};
    const value *element = NULL, *zero = NULL;
    branch branch;

    if (branch_begin(lowering, &branch, apply_bounds(lowering, view, proposal.args)))
        element = to_element(lowering, input, ir_add(lowering->builder, &proposal));
    if (branch_else(lowering, &branch, element)) {
        ir_type type = proposal.type == IR_BOOL ? IR_WHOLE : proposal.type;
        zero = to_element(lowering, input, ir_const(lowering->builder, type, 0));
    }
    return branch_end(lowering, &branch, zero);
}

const value *view_part(lowering *lowering, const value *view, ir_op *subscript)
{
    value *inner = value_copy(lowering, view);

    inner->subscripts = ARENA_ARRAY(lowering->arena, ir_op *, view->count + 1);
    for (size_t i = 0; i < view->count; i++)
        inner->subscripts[i] = view->subscripts[i];
    inner->subscripts[inner->count++] = subscript;
    inner->origin = lowering->node;
    return (int)inner->count == layout_of(lowering, view)->rank ? read_view(lowering, inner) : inner;
}

static const value *read_pixel(lowering *lowering, const value *view)
{
    value_list channels = {0};

    for (int i = 0; i < CHANNEL_COUNT; i++)
        LIST_PUSH(lowering->arena, channels, view_part(lowering, view, whole_op(lowering, i)));
    value *pixel = value_copy(lowering, make_array(lowering, lowering->node, channels));
    pixel->is_pixel = true;
    return pixel;
}

const value *view_element(lowering *lowering, const value *view, ir_op *subscript)
{
    const value *inner = view_part(lowering, view, subscript);
    bool is_pixel =
        inner->form == FORM_VIEW && inner->count == 2 && lowering->request->inputs[view->index].is_image;

    return is_pixel ? read_pixel(lowering, inner) : inner;
}
