/* The outputs, which a cell writes once, at its end. */
#include <math.h>

#include "translate/lower/lowering.h"
#include "translate/partial.h"

typedef struct output_writer {
    size_t index;
    const kernel_output *output;
    element_type element;
    bool is_reduced;
    trailing_shape shape;
} output_writer;

static const char *format_shape(lowering *lowering, const array_layout *layout)
{
    text out = {.arena = lowering->arena};

    for (int axis = 0; axis < layout->rank - layout->is_complex; axis++)
        text_add(&out, "[%lld]", (long long)layout->shape[axis]);
    return out.length ? text_string(&out) : "a single number (rank 0)";
}

bool is_widened_extreme(const kernel_output *output)
{
    return output->has_layout && can_widen_extreme(output, output->layout.element);
}

element_type output_type(lowering *lowering, size_t index)
{
    const kernel_output *output = &lowering->request->outputs[index];
    bool is_picture = index == 0 && lowering->request->graphical;
    element_type type = output->has_type                                   ? output->type
                        : output->has_layout && !is_search(output->reduce) ? output->layout.element
                        : is_picture                                       ? ELEMENT_U8
                                                                           : ir_storage_type(lowering->real);

    if (is_picture && type != ELEMENT_U8)
        arena_fail(lowering->arena, ARENA_BAD_ARGUMENT, "a graphical kernel's result is uint8, not %s",
                   element_name(type));
    return type;
}

static const char *type_name(element_type element, bool is_complex)
{
    return !is_complex ? element_name(element) : element == ELEMENT_F64 ? "complex128" : "complex64";
}

static void settle_complexity(lowering *lowering, output_writer *writer)
{
    const kernel_output *output = writer->output;
    bool is_set = output->has_type || (output->has_layout && !is_search(output->reduce));
    bool is_set_complex = output->has_type ? output->is_complex : is_set && output->layout.is_complex;

    if (writer->shape.is_complex && is_set && !is_set_complex)
        arena_fail(lowering->arena, ARENA_BAD_ARGUMENT,
                   "output '%s' is given complex numbers, which %s cannot hold", output->key,
                   element_name(writer->element));
    writer->shape.is_complex |= is_set_complex;
    if (writer->shape.is_complex && output->scatter_rank)
        arena_fail(lowering->arena, ARENA_BAD_ARGUMENT,
                   "the scatter '%s' cannot be complex: use one for each part", output->key);
    if (writer->shape.is_complex && writer->is_reduced && output->reduce != REDUCE_SUM)
        arena_fail(lowering->arena, ARENA_BAD_ARGUMENT,
                   "output '%s' is complex, and complex numbers have no order: they can only be summed",
                   output->key);
}

static array_layout dense_layout(lowering *lowering, const output_writer *writer)
{
    const translate_request *request = lowering->request;
    const kernel_output *output = writer->output;
    array_layout layout = {.element = is_search(output->reduce) ? ELEMENT_I64 : writer->element,
                           .alignment = FULL_ALIGNMENT,
                           .is_complex = writer->shape.is_complex};
    int64_t size = 1;

    if (writer->is_reduced && request->bins_function && !output->scatter_rank)
        layout.shape[layout.rank++] = request->bin_count;
    for (int axis = request->axis_count - 1; axis >= 0 && !writer->is_reduced; axis--)
        layout.shape[layout.rank++] = request->box.end[axis] - request->box.first[axis];
    if (layout.rank + writer->shape.rank + layout.is_complex > MAX_RANK)
        arena_fail(lowering->arena, ARENA_BAD_KERNEL, "output '%s' would have %d axes: the limit is %d",
                   output->key, layout.rank + writer->shape.rank, MAX_RANK - layout.is_complex);
    for (int axis = 0; axis < writer->shape.rank; axis++)
        layout.shape[layout.rank++] = writer->shape.lengths[axis];
    if (layout.is_complex)
        layout.shape[layout.rank++] = 2;
    for (int axis = layout.rank - 1; axis >= 0; axis--) {
        layout.strides[axis] = size;
        if (__builtin_mul_overflow(size, layout.shape[axis], &size) || size > (int64_t)1 << MAX_CELLS_LOG2)
            arena_fail(lowering->arena, ARENA_BAD_ARGUMENT,
                       "output '%s' is too large: the limit is 2^%d elements", output->key, MAX_CELLS_LOG2);
    }
    return layout;
}

static void publish_layout(lowering *lowering, const output_writer *writer, reduction reduce)
{
    const kernel_output *output = writer->output;
    array_layout layout = dense_layout(lowering, writer);
    bool fits = output->layout.rank == layout.rank;
    ir_type key = ir_register_type(writer->element);

    if (output->has_layout && !is_widened_extreme(output) &&
        (output->layout.element != layout.element || output->layout.is_complex != layout.is_complex))
        arena_fail(lowering->arena, ARENA_BAD_ARGUMENT, "output '%s' is set to be %s, but its array holds %s",
                   output->key, type_name(layout.element, layout.is_complex),
                   type_name(output->layout.element, output->layout.is_complex));
    for (int axis = 0; fits && axis < layout.rank; axis++)
        fits = output->layout.shape[axis] == layout.shape[axis];
    if (output->has_layout && !fits)
        arena_fail(lowering->arena, ARENA_BAD_ARGUMENT, "output '%s' has the shape %s, but its array is %s",
                   output->key, format_shape(lowering, &layout), format_shape(lowering, &output->layout));
    layout = output->has_layout ? output->layout : layout;
    plan_output whole = {.layout = layout,
                         .reduce = reduce,
                         .is_scatter = output->scatter_rank > 0,
                         .key = ir_storage_type(key == IR_BOOL ? IR_I32 : key),
                         .cell_count = request_cell_count(lowering->request),
                         .kind = reduce,
                         .element = layout.element};
    lowering->translation->outputs[writer->index] = output->is_partial ? partial_of(&whole) : whole;
}

/* A number where an array is wanted stands for all its elements. A view with one subscript is a plane here,
 * and not flat data, as that would have given the output no such axis. */
static const value *part_at(lowering *lowering, const value *source, const void *subscript)
{
    if (!is_array_form(source->form))
        return source;
    const syntax_node *outer = descend(lowering, source->form == FORM_VIEW ? source->origin : lowering->node);
    ir_op *position = *(ir_op *const *)subscript;
    const value *element = source->form == FORM_VIEW
                               ? view_part(lowering, source, position)
                               : array_element(lowering, source, position, lowering->node);
    ascend(lowering, outer);
    return element;
}

static const value *number_to_write(lowering *lowering, const value *source, const void *context)
{
    (void)context;
    if (source->form == FORM_ABSENT)
        return value_constant(lowering, 0);
    const syntax_node *outer = descend(lowering, source->form == FORM_VIEW ? source->origin : lowering->node);
    const value *number = to_number(lowering, source, lowering->node);
    ascend(lowering, outer);
    return number;
}

/* A search always takes the least key, and of those the least order. A NaN comes before all other cells. */
static void search_cell(lowering *lowering, const output_writer *writer, ir_op *slot, ir_op *key)
{
    ir_builder *builder = lowering->builder;
    ir_op *cell = cell_number(lowering)->op;
    ir_op *order = ir_binary(builder, IR_ADD, cell,
                             size_value(lowering, request_cell_count(lowering->request), "cell_count")->op);
    bool takes_greatest = writer->output->reduce == REDUCE_ARGMAX;

    if (ir_is_float(key->type)) {
        ir_op *is_number = ir_binary(builder, IR_EQ, key, key);

        order = select_op(lowering, is_number, order, cell);
        key = select_op(lowering, is_number, takes_greatest ? ir_unary(builder, IR_NEG, key->type, key) : key,
                        ir_const(builder, key->type, -INFINITY));
    } else {
        key = key->type == IR_BOOL ? ir_convert(builder, IR_I32, key) : key;
        key = ir_binary(builder, IR_XOR, key,
                        ir_int(builder, key->type,
                               (writer->element == ELEMENT_U64 ? INT64_MIN : 0) ^ -(int64_t)takes_greatest));
    }
    ir_add(builder, &(ir_op){.code = IR_REDUCE,
                             .integer = (int64_t)writer->index,
                             .arg_count = 3,
                             .args = (ir_op *[]){slot, key, order}});
}

static void write_number(lowering *lowering, const output_writer *writer, ir_op *slot, const value *source)
{
    const value *number = for_each_case(lowering, source, number_to_write, NULL);
    bool low_bits_do = !writer->is_reduced && ir_register_type(writer->element) == IR_I32;
    ir_op *element = element_op(lowering, low_bits_do ? ELEMENT_I32 : writer->element, number);

    if (is_search(writer->output->reduce)) {
        search_cell(lowering, writer, slot, element);
        return;
    }
    if (is_widened_extreme(writer->output))
        element = ir_convert(lowering->builder, IR_F64, element);
    ir_add(lowering->builder, &(ir_op){.code = writer->is_reduced ? IR_REDUCE : IR_WRITE,
                                       .integer = (int64_t)writer->index,
                                       .arg_count = 2,
                                       .args = (ir_op *[]){slot, element}});
}

static const value *complex_part(lowering *lowering, const value *source, const void *is_imaginary)
{
    const char *key = *(const bool *)is_imaginary ? "im" : "re";

    if (source->form == FORM_RECORD)
        return source->items[find_key(source, key)];
    return *(const bool *)is_imaginary ? value_constant(lowering, 0) : source;
}

static void write_element(lowering *lowering, const output_writer *writer, ir_op *slot, const value *source)
{
    ir_builder *builder = lowering->builder;

    if (!writer->shape.is_complex) {
        write_number(lowering, writer, slot, source);
        return;
    }
    source = snapshot(lowering, source, false);
    slot = ir_binary(builder, IR_MUL, slot, whole_op(lowering, 2));
    for (int part = 0; part < 2; part++)
        write_number(lowering, writer, ir_binary(builder, IR_ADD, slot, whole_op(lowering, part)),
                     for_each_case(lowering, source, complex_part, &(bool){part}));
}

/* `row` numbers `source` among all the output's arrays of its depth. */
static void write_axis(lowering *lowering, const output_writer *writer, int axis, ir_op *row,
                       const value *source)
{
    ir_builder *builder = lowering->builder;

    if (axis == writer->shape.rank) {
        write_element(lowering, writer, row, source);
        return;
    }
    int64_t length = writer->shape.lengths[axis];
    double size = 1;
    bool has_list = false;
    for (int i = axis; i < writer->shape.rank; i++)
        size *= (double)writer->shape.lengths[i];
    for (const value *each = source; each; each = each->next)
        has_list |= each->form == FORM_LIST;
    if (size == 0)
        return;

    bool is_loop = !has_list && size > LONGEST_WRITTEN_OUT;
    const char *name = arena_format(lowering->arena, "output%zu_length%d", writer->index, axis);
    ir_op *count = is_loop ? size_value(lowering, length, name)->op : whole_op(lowering, length);
    ir_op *first = ir_binary(builder, IR_MUL, row, count),
          *loop = is_loop ? ir_begin_for(builder, count, NULL, 0) : NULL;
    for (int64_t i = 0; i < (loop ? 1 : length); i++) {
        ir_op *subscript = loop ? loop->bodies[0]->counter : whole_op(lowering, i);

        write_axis(lowering, writer, axis + 1, ir_binary(builder, IR_ADD, first, subscript),
                   for_each_case(lowering, source, part_at, &subscript));
    }
    if (loop)
        ir_end_loop(builder, loop, NULL);
}

static ir_op *is_present(lowering *lowering, const value *source)
{
    while (source && source->form != FORM_ABSENT)
        source = source->next;
    return source && source->when ? ir_not(lowering->builder, source->when) : lowering->booleans[!source]->op;
}

/* Gives the cell's row in the reduced outputs, and narrows `*counts` to whether it has one. */
static ir_op *find_bin(lowering *lowering, ir_op **counts)
{
    size_t index = lowering->request->output_count;

    if (!lowering->request->bins_function)
        return whole_op(lowering, 0);
    const value *recorded = lowering->recorded[index].value;
    if (shape_of_output(lowering, index, recorded).rank)
        refuse_as(lowering, ARENA_BAD_KERNEL, function_of_output(lowering, index)->token,
                  "this sub-kernel picks the bin, so it must return a number");
    ir_op *bin = rounded(lowering, IR_TRUNC, for_each_case(lowering, recorded, number_to_write, NULL))->op;
    ir_op *fits =
        in_range(lowering, bin, size_value(lowering, lowering->request->bin_count, "bin_count")->op);
    ir_op *no = lowering->booleans[false]->op;
    *counts = select_op(lowering, *counts, select_op(lowering, is_present(lowering, recorded), fits, no), no);
    return bin;
}

static void write_output(lowering *lowering, output_writer *writer, const value *source)
{
    writer->is_reduced = writer->output->reduce != REDUCE_NONE;
    writer->shape = shape_of_output(lowering, writer->index, source);
    settle_complexity(lowering, writer);
    publish_layout(lowering, writer, writer->output->reduce);
    if (writer->element == ELEMENT_F32)
        warn_of_rounded_integers(lowering, writer->index);

    ir_op *counts = writer->is_reduced ? is_present(lowering, source) : lowering->booleans[true]->op;
    ir_op *row = writer->is_reduced ? find_bin(lowering, &counts) : whole_op(lowering, 0);
    branch branch;
    if (branch_begin(lowering, &branch, counts))
        write_axis(lowering, writer, 0, row, source);
    branch_else(lowering, &branch, NULL);
    branch_end(lowering, &branch, NULL);
}

/* The cell has made its updates already. */
static void publish_scatter(lowering *lowering, output_writer *writer)
{
    if (writer->output->reduce)
        arena_fail(lowering->arena, ARENA_BAD_ARGUMENT,
                   "the scatter '%s' cannot be reduced: its updates say how it is combined",
                   writer->output->key);
    writer->is_reduced = true;
    for (; writer->shape.rank < writer->output->scatter_rank; writer->shape.rank++)
        writer->shape.lengths[writer->shape.rank] = writer->output->scatter_shape[writer->shape.rank];
    settle_complexity(lowering, writer);
    publish_layout(lowering, writer, scatter_kind(lowering, writer->index));
}

void outputs_write(lowering *lowering, const value *result)
{
    for (size_t i = 0; i < lowering->request->output_count; i++) {
        output_writer writer = {
            .index = i, .output = &lowering->request->outputs[i], .element = output_type(lowering, i)};

        if (writer.output->scatter_rank)
            publish_scatter(lowering, &writer);
        else
            write_output(lowering, &writer,
                         writer.output->function        ? lowering->recorded[i].value
                         : lowering->request->graphical ? lowering->colour.value
                                                        : part_for_output(lowering, i, result));
    }
}
