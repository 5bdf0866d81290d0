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
    const node_list *parameters = &lowering->kernel->parameters;
    const syntax_node *parameter =
        parameters->items[index < parameters->count ? index : parameters->count - 1];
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

const value *cell_number(lowering *lowering)
{
    const value *cell = thread_value(lowering, lowering->request->axis_count - 1);

    for (int axis = lowering->request->axis_count - 2; axis >= 0; axis--) {
        cell = apply_arithmetic(lowering, OP_MULTIPLY, cell, extent_value(lowering, axis));
        cell = apply_arithmetic(lowering, OP_ADD, cell, thread_value(lowering, axis));
    }
    return cell;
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
    return view_rank(lowering, view) ? view : read_view(lowering, view);
}

static const array_layout *layout_of(const lowering *lowering, const value *view)
{
    return &lowering->request->inputs[view->index].layout;
}

int view_rank(const lowering *lowering, const value *view)
{
    return layout_of(lowering, view)->rank - layout_of(lowering, view)->is_complex;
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
    return alternative->form == FORM_VIEW && alternative->count == 1 && view_rank(lowering, alternative) >= 3;
}

/* How many values a subscript of a view that is about to be read may take. */
static const value *subscript_limit(lowering *lowering, const value *view, size_t axis)
{
    const array_layout *layout = layout_of(lowering, view);
    int64_t size = 1;

    if (!is_flat_view(lowering, view))
        return axis_length(lowering, view, axis);
    for (int i = 0; i < view_rank(lowering, view); i++)
        if (__builtin_mul_overflow(size, layout->shape[i], &size))
            size = INT64_MAX;
    return size_value(lowering, size,
                      arena_format(lowering->arena, "%s_size", size_name(lowering, view->index)));
}

static ir_type read_type(element_type element)
{
    ir_type type = ir_register_type(element);
    return ir_is_integer(type) ? IR_WHOLE : type;
}

/* The halves are exact, so their sum is rounded once. */
static ir_op *as_unsigned(lowering *lowering, ir_op *read)
{
    ir_builder *builder = lowering->builder;
    ir_op *bits = ir_unary(builder, IR_TO_INT, IR_I64, read);
    ir_op *high = ir_binary(builder, IR_SHR_UNSIGNED, bits, ir_int(builder, IR_I64, 32));
    ir_op *halves[] = {ir_unary(builder, IR_UNSIGNED, IR_WHOLE, ir_unary(builder, IR_TO_INT, IR_I32, high)),
                       ir_unary(builder, IR_UNSIGNED, IR_WHOLE, ir_unary(builder, IR_TO_INT, IR_I32, bits))};

    return ir_binary(builder, IR_ADD,
                     ir_binary(builder, IR_MUL, halves[0], whole_op(lowering, INT64_C(1) << 32)), halves[1]);
}

static const value *to_element(lowering *lowering, const kernel_input *input, ir_op *read)
{
    const value *element =
        value_of_element(lowering, input->layout.element == ELEMENT_U64 ? as_unsigned(lowering, read) : read);

    if (!input->is_image || read->type != IR_WHOLE)
        return element;
    ir_op *full =
        ir_const(lowering->builder, lowering->real, input->layout.element == ELEMENT_U8 ? 255 : 65535);
    return value_of_op(lowering, ir_binary(lowering->builder, IR_DIV, real_op(lowering, element), full));
}

/* Gives whether there is an element to read at the subscripts, which it brings into range. An image's
 * channels are no axis of its own. */
static ir_op *apply_view_bounds(lowering *lowering, const value *view, ir_op **subscripts)
{
    const char *name = input_name(lowering, view->index);
    const axis_bounds *bounds = bounds_of(lowering, name);
    size_t axes = view->count - (lowering->request->inputs[view->index].is_image && view->count > 1);
    ir_op *exists = lowering->booleans[true]->op;

    for (size_t axis = 0; axis < view->count; axis++)
        apply_bounds(lowering, bounds->modes[axis < axes ? axes - 1 - axis : 0], name,
                     subscript_limit(lowering, view, axis), &subscripts[axis], &exists);
    return exists;
}

/* `part` is 0 or 1 for a complex number's, and else -1. */
static const value *read_part(lowering *lowering, const value *view, ir_op *const *subscripts, ir_op *exists,
                              int part)
{
    const kernel_input *input = &lowering->request->inputs[view->index];
    ir_builder *builder = lowering->builder;
    ir_op *args[MAX_RANK];
    ir_op proposal = {.code = IR_READ,
                      .type = read_type(input->layout.element),
                      .integer = (int64_t)view->index,
                      .arg_count = view->count,
                      .args = args};
    const value *element = NULL, *zero = NULL;
    branch branch;

    for (size_t i = 0; i < view->count; i++)
        args[i] = subscripts[i];
    if (part >= 0 && is_flat_view(lowering, view))
        args[0] = ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, subscripts[0], whole_op(lowering, 2)),
                            whole_op(lowering, part));
    else if (part >= 0)
        args[proposal.arg_count++] = whole_op(lowering, part);
    if (branch_begin(lowering, &branch, exists))
        element = to_element(lowering, input, ir_add(builder, &proposal));
    if (branch_else(lowering, &branch, element))
        zero = to_element(lowering, input,
                          ir_const(builder, proposal.type == IR_BOOL ? IR_WHOLE : proposal.type, 0));
    return branch_end(lowering, &branch, zero);
}

static void warn_if_cells_differ(lowering *lowering, const value *view)
{
    double size = subscript_limit(lowering, view, 0)->known,
           cells = (double)request_cell_count(lowering->request);

    if (size != cells)
        warn(lowering, view->origin->token,
             "'%s' has %d axes but one subscript here, so it is read as flat data, though it has %.0f "
             "elements and the output %.0f cells",
             input_name(lowering, view->index), view_rank(lowering, view), size, cells);
}

const value *read_view(lowering *lowering, const value *view)
{
    static const char *const parts[] = {"re", "im"};
    const array_layout *layout = layout_of(lowering, view);
    ir_op **subscripts = ARENA_COPY(lowering->arena, ir_op *, view->subscripts, view->count);
    ir_op *exists = apply_view_bounds(lowering, view, subscripts);
    const value *first = read_part(lowering, view, subscripts, exists, layout->is_complex ? 0 : -1);

    if (is_flat_view(lowering, view))
        warn_if_cells_differ(lowering, view);
    if (layout->is_complex)
        return make_record(lowering, lowering->node, parts,
                           (const value *[]){first, read_part(lowering, view, subscripts, exists, 1)}, 2);
    if (!is_wide_integer(layout->element))
        return first;
    value *element = value_copy(lowering, first);
    element->is_wide_element = true;
    return element;
}

const value *view_part(lowering *lowering, const value *view, ir_op *subscript)
{
    value *inner = value_copy(lowering, view);

    inner->subscripts = ARENA_ARRAY(lowering->arena, ir_op *, view->count + 1);
    for (size_t i = 0; i < view->count; i++)
        inner->subscripts[i] = view->subscripts[i];
    inner->subscripts[inner->count++] = subscript;
    inner->origin = users_node(lowering);
    return (int)inner->count == view_rank(lowering, view) ? read_view(lowering, inner) : inner;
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
