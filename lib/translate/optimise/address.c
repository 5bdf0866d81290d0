/* Turns reads and writes into loads and stores. Needs narrowed subscripts, and their ranges. An offset is 32
 * bits wide if its whole buffer allows that, and is a plain sum of products, which affine_of sees through. */
#include "translate/optimise/rewrite.h"

enum { LARGEST_LITERAL = 16 };

typedef struct addressing {
    rewriter rewriter;
    kernel_buffers buffers;
} addressing;

/* One array's offsets, in the making. */
typedef struct addresser {
    ir_builder *builder;
    const array_layout *layout;
    const char *name;
    ir_type type;
    bool is_generic, is_part;
} addresser;

static ir_buffer describe(ir_space space, size_t index, const char *name, const array_layout *layout)
{
    ir_buffer buffer = {.space = space,
                        .index = index,
                        .name = name,
                        .type = ir_register_type(layout->element),
                        .element = layout->element,
                        .length = 1,
                        .alignment = layout->alignment};

    for (int axis = 0; axis < layout->rank; axis++) {
        int64_t reach = (layout->shape[axis] - 1) * layout->strides[axis];
        if (layout->shape[axis] == 0) {
            buffer.first = buffer.length = 0;
            break;
        }
        buffer.first += reach < 0 ? reach : 0;
        buffer.length += reach < 0 ? -reach : reach;
    }
    return buffer;
}

kernel_buffers describe_buffers(translation *translation)
{
    const translate_request *request = translation->request;
    kernel_buffers buffers = {ARENA_ARRAY(translation->arena, ir_buffer, request->input_count),
                              ARENA_ARRAY(translation->arena, ir_buffer, request->output_count)};

    for (size_t i = 0; i < request->output_count; i++)
        buffers.outputs[i] =
            describe(IR_SPACE_OUTPUT, i, arena_format(translation->arena, "%s", request->outputs[i].key),
                     &translation->outputs[i].layout);
    for (size_t i = 0; i < request->input_count; i++) {
        const kernel_input *input = &request->inputs[i];
        array_layout held = held_layout(input);

        if (input->kind != INPUT_ARRAY)
            continue;
        const char *name = arena_format(translation->arena, "%s%s", input->constant_name ? "constants_" : "",
                                        translation->input_names[i]);
        buffers.inputs[i] = describe(IR_SPACE_INPUT, i, name, &held);
        if (input->is_overwritten)
            buffers.inputs[i].is_aliased = buffers.outputs[input->overwritten_by].is_aliased = true;
    }

    return buffers;
}

static addresser addresser_of(const rewriter *rewriter, const ir_buffer *buffer, const array_layout *layout)
{
    double elements = layout->rank ? (double)layout->shape[0] * (double)elements_per_row(layout, 1) : 1;
    bool is_small = buffer->length <= INT32_MAX && elements <= INT32_MAX;

    return (addresser){rewriter->builder,
                       layout,
                       buffer->name,
                       is_small ? IR_I32 : IR_I64,
                       rewriter->sweep->translation->is_generic,
                       rewriter->sweep->translation->is_part};
}

static ir_op *size_of(const addresser *array, const char *what, int axis, int64_t value)
{
    if (!array->is_generic && value >= -LARGEST_LITERAL && value <= LARGEST_LITERAL)
        return ir_int(array->builder, array->type, value);
    return ir_size(array->builder, array->type,
                   arena_format(array->builder->arena->whole, "%s_%s%d", array->name, what, axis), value);
}

static ir_op *add_axis(const addresser *array, ir_op *offset, int axis, ir_op *subscript)
{
    /* The stride of an axis with one element may be anything, and need not fit. */
    int64_t stride = array->layout->strides[axis];
    if (array->layout->shape[axis] <= 1 && !(array->is_part && stride >= 0 && stride <= INT32_MAX))
        stride = 0;
    ir_op *term = ir_binary(array->builder, IR_MUL, ir_convert(array->builder, array->type, subscript),
                            size_of(array, "stride", axis, stride));

    return ir_binary(array->builder, IR_ADD, offset, term);
}

static bool is_dense_from(const array_layout *layout, int first_axis)
{
    for (int axis = first_axis; axis < layout->rank; axis++)
        if (layout->shape[axis] > 1 && layout->strides[axis] != elements_per_row(layout, (size_t)axis + 1))
            return false;
    return true;
}

/* Adds the offset of the element that `number` counts to, in row-major order, in the axes from `first_axis`.
 */
static ir_op *add_counted(const addresser *array, ir_op *offset, int first_axis, ir_op *number)
{
    ir_builder *builder = array->builder;

    number = ir_convert(builder, array->type, number);
    if (is_dense_from(array->layout, first_axis) ||
        elements_per_row(array->layout, (size_t)first_axis + 1) == 0)
        return ir_binary(builder, IR_ADD, offset, number);
    for (int axis = array->layout->rank - 1; axis > first_axis; axis--) {
        ir_op *length = size_of(array, "length", axis, array->layout->shape[axis]);
        offset = add_axis(array, offset, axis, ir_binary(builder, IR_INT_REM, number, length));
        number = ir_binary(builder, IR_INT_DIV, number, length);
    }
    return add_axis(array, offset, first_axis, number);
}

/* A subscript, counted from the window's first place on its axis. Each place has `per_place` subscripts. */
static ir_op *place_in_window(const addresser *array, const kernel_input *input, int axis, int64_t per_place,
                              ir_op *subscript, ir_range range)
{
    ir_builder *builder = array->builder;
    axis_range held = held_range(input, axis);
    int64_t length = input->layout.shape[axis], first = length ? (held.first % length + length) % length : 0;
    double start = (double)(first * per_place);
    addresser places = *array;

    if (first == 0 && !(array->is_part && held.count < length))
        return subscript;
    if (length * per_place > INT32_MAX)
        places.type = IR_I64;
    const char *name = arena_format(builder->arena->whole, "%s_window%d", array->name, axis);
    ir_op *place = ir_binary(builder, IR_SUB, ir_convert(builder, places.type, subscript),
                             ir_size(builder, places.type, name, first * per_place));
    if (range.low >= start || first + held.count <= length)
        return place;
    ir_op *wrapped = ir_binary(builder, IR_ADD, place, size_of(&places, "length", axis, length * per_place));
    if (range.high < start)
        return wrapped;
    return ir_select(builder, ir_binary(builder, IR_LT, place, ir_int(builder, places.type, 0)), wrapped,
                     place);
}

static bool holds_whole_rows(const kernel_input *input)
{
    for (int axis = 1; axis < input->layout.rank; axis++)
        if (held_range(input, axis).first != 0 || held_range(input, axis).count != input->layout.shape[axis])
            return false;
    return true;
}

static ir_op *flat_offset(const addresser *array, const kernel_input *input, ir_op *number, ir_range range)
{
    ir_builder *builder = array->builder;
    ir_op *offset = ir_int(builder, array->type, 0);
    int64_t per_row = elements_per_row(&input->layout, 1);
    addresser whole = *array;

    if (holds_whole_rows(input) || per_row == 0)
        return add_counted(array, offset, 0, place_in_window(array, input, 0, per_row, number, range));
    whole.type = IR_I64;
    number = ir_convert(builder, whole.type, number);
    for (int axis = input->layout.rank - 1; axis >= 0; axis--) {
        ir_op *length = size_of(&whole, "length", axis, input->layout.shape[axis]);
        ir_op *subscript = axis ? ir_binary(builder, IR_INT_REM, number, length) : number;

        offset = add_axis(array, offset, axis,
                          place_in_window(array, input, axis, 1, subscript, range_of_type(IR_WHOLE)));
        number = ir_binary(builder, IR_INT_DIV, number, length);
    }
    return offset;
}

static ir_op *address_read(addressing *addressing, const ir_op *read)
{
    rewriter *rewriter = &addressing->rewriter;
    const kernel_input *input = &rewriter->sweep->translation->request->inputs[read->integer];
    ir_buffer *buffer = &addressing->buffers.inputs[read->integer];
    array_layout held = held_layout(input);
    addresser array = addresser_of(rewriter, buffer, &held);
    ir_op *offset = ir_int(array.builder, array.type, 0);

    for (size_t axis = 0; axis < read->arg_count; axis++) {
        ir_op *subscript = copy_of(rewriter, read->args[axis]);
        ir_range range = read->args[axis]->range;

        offset = read->arg_count < (size_t)held.rank
                     ? flat_offset(&array, input, subscript, range)
                     : add_axis(&array, offset, (int)axis,
                                place_in_window(&array, input, (int)axis, 1, subscript, range));
    }
    return ir_load(array.builder, buffer, offset);
}

static ir_op *counted_from(ir_builder *builder, ir_op *position, int axis, int64_t first)
{
    return ir_binary(builder, IR_SUB, position,
                     ir_size(builder, position->type,
                             arena_format(builder->arena->whole, "first_%c", "xyz"[axis]), first));
}

ir_op *position_in_box(ir_builder *builder, ir_op *position, const cell_box *box)
{
    int64_t first = box->first[position->integer];

    return first ? counted_from(builder, position, (int)position->integer, first) : position;
}

/* The cell's position on one of the request's axes, counted from the first cell of the request's box. */
static ir_op *output_subscript(const addresser *array, const translation *translation, int axis)
{
    ir_builder *builder = array->builder;
    ir_type type = position_type(translation->request, axis);
    addresser positions = *array;
    ir_op *sum = ir_int(builder, positions.type = type, 0);

    for (int other = 0; other < AXIS_COUNT; other++) {
        int64_t factor = translation->cells.factor[axis][other];
        ir_op *term = ir_leaf(builder, IR_THREAD, type, other);

        if (factor > 1)
            term = ir_binary(builder, IR_MUL, term, size_of(&positions, "cells", other, factor));
        if (factor > 0)
            sum = ir_binary(builder, IR_ADD, sum, term);
    }
    const cell_box *box = &translation->request->box;
    bool is_cut = array->is_part && box->end[axis] < translation->request->extent[axis];
    return box->first[axis] || is_cut ? counted_from(builder, sum, axis, box->first[axis]) : sum;
}

static void address_write(addressing *addressing, const ir_op *write)
{
    rewriter *rewriter = &addressing->rewriter;
    const translation *translation = rewriter->sweep->translation;
    const translate_request *request = translation->request;
    ir_buffer *buffer = &addressing->buffers.outputs[write->integer];
    addresser array = addresser_of(rewriter, buffer, &translation->outputs[write->integer].layout);
    ir_op *offset = ir_int(array.builder, array.type, 0);

    /* A reduced output has no axis for the cells. */
    int cell_axes = request->outputs[write->integer].reduce == REDUCE_NONE ? request->axis_count : 0;

    for (int i = 0; i < cell_axes; i++)
        offset = add_axis(&array, offset, i, output_subscript(&array, translation, cell_axes - 1 - i));
    if (array.layout->rank > cell_axes)
        offset = add_counted(&array, offset, cell_axes, copy_of(rewriter, write->args[0]));
    ir_store(array.builder, buffer, offset, copy_of(rewriter, write->args[1]));
}

static ir_op *address_op(rewriter *rewriter, ir_op *op)
{
    if (op->code == IR_READ)
        return address_read((addressing *)rewriter, op);
    if (op->code != IR_WRITE)
        return rewrite_copy(rewriter, op);
    address_write((addressing *)rewriter, op);
    return NULL;
}

void address_arrays(sweep *sweep, kernel_buffers buffers)
{
    const translate_request *request = sweep->translation->request;
    addressing addressing = {.rewriter = {.replace = address_op}, .buffers = buffers};
    bool has_window = false;

    for (size_t i = 0; i < request->input_count; i++)
        has_window |= request->inputs[i].is_window;
    if (has_window)
        find_ranges(sweep);
    rewrite_sweep(&addressing.rewriter, sweep, "addressing");
}
