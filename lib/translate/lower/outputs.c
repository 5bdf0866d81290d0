/* The outputs. Their values are slots while the cell runs, and are written once, at its end. */
#include <math.h>

#include "translate/lower/lowering.h"

typedef struct trailing_shape {
    int rank; /* -1 while only NaN has been seen, which suits any shape */
    int64_t lengths[MAX_RANK];
} trailing_shape;

typedef struct output_writer {
    size_t index;
    const token *returned_at; /* the `return` whose shape is being settled, if it is one alone */
    element_type element;
    bool is_reduced;
    trailing_shape shape;
} output_writer;

void outputs_begin(lowering *lowering)
{
    for (size_t i = 0; i < lowering->recorded_count; i++)
        slot_write(lowering, &lowering->recorded[i], value_new(lowering, FORM_ABSENT, 0));
}

/* A copy that later writes leave alone. It has no site, as the kernel never sees it. */
static const value *snapshot(lowering *lowering, const value *source, const void *context)
{
    if (is_flat_view(lowering, source))
        return read_view(lowering, source);
    if (source->form != FORM_LIST && source->form != FORM_MEMORY)
        return source;

    const syntax_node *outer = descend(lowering, lowering->node);
    value_list items = {0};
    array_spread(lowering, source, lowering->node, &items);
    for (size_t i = 0; i < items.count; i++)
        items.items[i] = for_each_case(lowering, items.items[i], snapshot, context);
    ascend(lowering, outer);
    return value_list_of(lowering, NULL, items.items, items.count);
}

void record_call(lowering *lowering, const value *callee, const value *result)
{
    for (size_t i = 1; i < lowering->recorded_count; i++)
        if (lowering->sub_kernels[i]->function == callee->function &&
            lowering->sub_kernels[i]->closure == callee->closure)
            slot_write(lowering, &lowering->recorded[i], for_each_case(lowering, result, snapshot, NULL));
}

const value *call_color(lowering *lowering, const syntax_node *call, value_list arguments)
{
    if (!lowering->request->graphical || !lowering->is_in_kernel)
        REFUSE(lowering, call,
               "this.color() can be called only in a graphical kernel: set the kernel to be one");
    if (arguments.count < 3 || arguments.count > 4)
        REFUSE(lowering, call,
               "this.color() takes red, green, blue and optionally alpha, but is given %zu argument%s",
               arguments.count, arguments.count == 1 ? "" : "s");
    LIST_PUSH(lowering->arena, arguments, lowering->undefined);
    arguments.items[3] = value_select(lowering, is_undefined(lowering, arguments.items[3]),
                                      value_constant(lowering, 1), arguments.items[3]);
    for (size_t i = 0; i < 4; i++)
        arguments.items[i] =
            to_channel(lowering, to_number(lowering, arguments.items[i], argument_node(call, i)));
    slot_write(lowering, &lowering->recorded[0], value_list_of(lowering, NULL, arguments.items, 4));
    return lowering->undefined;
}

static const syntax_function *function_of(const lowering *lowering, size_t index)
{
    return index ? lowering->sub_kernels[index]->function : lowering->kernel;
}

static void blame_a_return(lowering *lowering, size_t index);

_Noreturn static void refuse_shape(lowering *lowering, const output_writer *writer, const char *fault)
{
    if (!writer->returned_at)
        blame_a_return(lowering, writer->index);
    refuse_as(lowering, ARENA_BAD_KERNEL,
              writer->returned_at ? writer->returned_at : function_of(lowering, writer->index)->token,
              "%s %s", writer->index ? "this sub-kernel" : "the kernel", fault);
}

static void settle_axis(lowering *lowering, output_writer *writer, int axis, int64_t length)
{
    trailing_shape *shape = &writer->shape;
    bool is_end = length < 0;

    if (axis == MAX_RANK && !is_end)
        refuse_shape(lowering, writer, "returns arrays that are nested too deeply");
    if (is_end ? (shape->rank >= 0 && shape->rank != axis) || (axis < MAX_RANK && shape->lengths[axis] >= 0)
               : shape->rank == axis || (shape->lengths[axis] >= 0 && shape->lengths[axis] != length))
        refuse_shape(
            lowering, writer,
            "returns values that differ in shape: each must be a number, or an array of the same lengths");
    if (is_end)
        shape->rank = axis;
    else
        shape->lengths[axis] = length;
}

static bool is_missing(const value *source)
{
    return source->form == FORM_UNDEFINED || source->form == FORM_ABSENT ||
           (source->form == FORM_NUMBER && source->certainty == CERTAINTY_CONSTANT && isnan(source->known));
}

static void settle_shape(lowering *lowering, output_writer *writer, int axis, const value *source,
                         bool is_pattern)
{
    bool has_array = false;

    for (const value *each = source; each; each = each->next)
        has_array |= is_array_form(each->form) && !is_flat_view(lowering, each);
    for (; source; source = source->next) {
        charge(lowering, 1);
        if (source->form > FORM_MEMORY)
            refuse_shape(lowering, writer, "returns a function or an object, which an output cannot hold");
        if (!is_array_form(source->form) || is_flat_view(lowering, source)) {
            /* Array(n) holds a number until its rows are stored. */
            if (!is_missing(source) && !(is_pattern && has_array))
                settle_axis(lowering, writer, axis, -1);
        } else if (source->form == FORM_VIEW) {
            const array_layout *layout = &lowering->request->inputs[source->index].layout;
            for (int i = (int)source->count; i <= layout->rank; i++)
                settle_axis(lowering, writer, axis + i - (int)source->count,
                            i < layout->rank ? layout->shape[i] : -1);
        } else {
            settle_axis(lowering, writer, axis, known_length(lowering, source));
            if (source->form == FORM_MEMORY)
                settle_shape(lowering, writer, axis + 1, source->site->element, true);
            for (size_t i = 0; source->form == FORM_LIST && i < source->count; i++)
                settle_shape(lowering, writer, axis + 1, source->items[i], false);
        }
    }
}

static output_writer begin_shape(const lowering *lowering, size_t index)
{
    output_writer writer = {.index = index, .shape.rank = -1};

    for (int axis = 0; axis < MAX_RANK; axis++)
        writer.shape.lengths[axis] = -1;
    if (index == 0 && lowering->request->graphical)
        writer.shape.lengths[0] = 4;
    return writer;
}

/* The merged value has lost its places, so find the first `return` that disagrees with those before it. */
static void blame_a_return(lowering *lowering, size_t index)
{
    output_writer writer = begin_shape(lowering, index);

    for (size_t i = 0; i < lowering->returns.count; i++) {
        const return_site *site = &lowering->returns.items[i];

        writer.returned_at = site->at;
        if (site->function == function_of(lowering, index))
            settle_shape(lowering, &writer, 0, site->value, false);
    }
}

static trailing_shape shape_of(lowering *lowering, size_t index, const value *source)
{
    output_writer writer = begin_shape(lowering, index);
    trailing_shape *shape = &writer.shape;

    settle_shape(lowering, &writer, 0, source, false);
    for (shape->rank = 0; shape->rank < MAX_RANK && shape->lengths[shape->rank] >= 0;)
        shape->rank++;
    return *shape;
}

static const char *format_shape(lowering *lowering, const array_layout *layout)
{
    text out = {.arena = lowering->arena};

    for (int axis = 0; axis < layout->rank; axis++)
        text_add(&out, "[%lld]", (long long)layout->shape[axis]);
    return layout->rank ? text_string(&out) : "a single number (rank 0)";
}

bool is_widened_extreme(const kernel_output *output)
{
    return (output->reduce == REDUCE_MIN || output->reduce == REDUCE_MAX) && output->has_type &&
           !element_is_float(output->type) && output->has_layout && output->layout.element == ELEMENT_F64;
}

static element_type output_type(lowering *lowering, size_t index)
{
    const kernel_output *output = &lowering->request->outputs[index];
    bool is_picture = index == 0 && lowering->request->graphical;
    element_type type = output->has_type     ? output->type
                        : output->has_layout ? output->layout.element
                        : is_picture         ? ELEMENT_U8
                                             : ir_storage_type(lowering->real);

    if (is_picture && type != ELEMENT_U8)
        arena_fail(lowering->arena, ARENA_BAD_ARGUMENT, "a graphical kernel's result is uint8, not %s",
                   element_name(type));
    if (output->has_layout && output->layout.element != type && !is_widened_extreme(output))
        arena_fail(lowering->arena, ARENA_BAD_ARGUMENT, "output '%s' is set to be %s, but its array holds %s",
                   output->key, element_name(type), element_name(output->layout.element));
    return type;
}

static array_layout dense_layout(lowering *lowering, const output_writer *writer)
{
    const translate_request *request = lowering->request;
    const char *key = request->outputs[writer->index].key;
    array_layout layout = {.element = writer->element, .alignment = FULL_ALIGNMENT};
    int64_t size = 1;

    if (writer->is_reduced && request->bins_function)
        layout.shape[layout.rank++] = request->bin_count;
    for (int axis = request->axis_count - 1; axis >= 0 && !writer->is_reduced; axis--)
        layout.shape[layout.rank++] = request->box.end[axis] - request->box.first[axis];
    if (layout.rank + writer->shape.rank > MAX_RANK)
        arena_fail(lowering->arena, ARENA_BAD_KERNEL, "output '%s' would have %d axes: the limit is %d", key,
                   layout.rank + writer->shape.rank, MAX_RANK);
    for (int axis = 0; axis < writer->shape.rank; axis++)
        layout.shape[layout.rank++] = writer->shape.lengths[axis];
    for (int axis = layout.rank - 1; axis >= 0; axis--) {
        layout.strides[axis] = size;
        if (__builtin_mul_overflow(size, layout.shape[axis], &size) || size > (int64_t)1 << MAX_CELLS_LOG2)
            arena_fail(lowering->arena, ARENA_BAD_ARGUMENT,
                       "output '%s' is too large: the limit is 2^%d elements", key, MAX_CELLS_LOG2);
    }
    return layout;
}

static void publish_layout(lowering *lowering, const output_writer *writer)
{
    const kernel_output *output = &lowering->request->outputs[writer->index];
    array_layout layout = dense_layout(lowering, writer);
    bool fits = output->layout.rank == layout.rank;

    for (int axis = 0; fits && axis < layout.rank; axis++)
        fits = output->layout.shape[axis] == layout.shape[axis];
    if (output->has_layout && !fits)
        arena_fail(lowering->arena, ARENA_BAD_ARGUMENT, "output '%s' has the shape %s, but its array is %s",
                   output->key, format_shape(lowering, &layout), format_shape(lowering, &output->layout));
    lowering->translation->outputs[writer->index] =
        (plan_output){output->has_layout ? output->layout : layout, output->reduce};
}

/* A number where an array is wanted stands for all its elements. */
static const value *part_at(lowering *lowering, const value *source, const void *subscript)
{
    if (!is_array_form(source->form) || is_flat_view(lowering, source))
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

static void write_element(lowering *lowering, const output_writer *writer, ir_op *slot, const value *source)
{
    const value *number = for_each_case(lowering, source, number_to_write, NULL);
    bool low_bits_do = !writer->is_reduced && ir_register_type(writer->element) == IR_I32;
    ir_op *element = element_op(lowering, low_bits_do ? ELEMENT_I32 : writer->element, number);

    if (is_widened_extreme(&lowering->request->outputs[writer->index]))
        element = ir_convert(lowering->builder, IR_F64, element);
    ir_add(lowering->builder, &(ir_op){.code = writer->is_reduced ? IR_REDUCE : IR_WRITE,
                                       .integer = (int64_t)writer->index,
                                       .arg_count = 2,
                                       .args = (ir_op *[]){slot, element}});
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
    if (shape_of(lowering, index, recorded).rank)
        refuse_as(lowering, ARENA_BAD_KERNEL, function_of(lowering, index)->token,
                  "this sub-kernel picks the bin, so it must return a number");
    ir_op *bin = rounded(lowering, IR_TRUNC, for_each_case(lowering, recorded, number_to_write, NULL))->op;
    ir_op *fits =
        in_range(lowering, bin, size_value(lowering, lowering->request->bin_count, "bin_count")->op);
    ir_op *no = lowering->booleans[false]->op;
    *counts = select_op(lowering, *counts, select_op(lowering, is_present(lowering, recorded), fits, no), no);
    return bin;
}

static void write_output(lowering *lowering, size_t index, const value *source)
{
    output_writer writer = {.index = index,
                            .element = output_type(lowering, index),
                            .is_reduced = lowering->request->outputs[index].reduce != REDUCE_NONE,
                            .shape = shape_of(lowering, index, source)};
    ir_op *counts = writer.is_reduced ? is_present(lowering, source) : lowering->booleans[true]->op;
    ir_op *row = writer.is_reduced ? find_bin(lowering, &counts) : whole_op(lowering, 0);
    branch branch;

    publish_layout(lowering, &writer);
    if (branch_begin(lowering, &branch, counts))
        write_axis(lowering, &writer, 0, row, source);
    branch_else(lowering, &branch, NULL);
    branch_end(lowering, &branch, NULL);
}

void outputs_write(lowering *lowering, const value *result)
{
    for (size_t i = 0; i < lowering->request->output_count; i++)
        write_output(lowering, i, i || lowering->request->graphical ? lowering->recorded[i].value : result);
}
