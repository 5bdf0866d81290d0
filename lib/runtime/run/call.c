/* From a caller's arguments and outputs to the translator's request. */
#include "runtime/run/call.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "runtime/array/value.h"
#include "runtime/kernel/kernel.h"

enum { MAX_ARGUMENTS = 4096, MISSES_BEFORE_LOOSE = 3 };

static void free_inputs(call *call)
{
    free(call->inputs);
    free(call->sources);
    free(call->input_bindings);
    free(call->numbers);
    free(call->miss_counts);
}

static void free_outputs(call *call)
{
    free(call->outputs);
    free(call->output_arrays);
    free(call->output_bindings);
}

void call_destroy(call *call)
{
    free_inputs(call);
    free_outputs(call);
}

static bool reserve_inputs(call *call, size_t count)
{
    if (count <= call->input_capacity)
        return true;
    free_inputs(call);
    call->inputs = calloc(count, sizeof *call->inputs);
    call->sources = calloc(count, sizeof *call->sources);
    call->input_bindings = calloc(count, sizeof *call->input_bindings);
    call->numbers = calloc(count, sizeof *call->numbers);
    call->miss_counts = calloc(count, sizeof *call->miss_counts);
    bool has_room =
        call->inputs && call->sources && call->input_bindings && call->numbers && call->miss_counts;
    call->input_capacity = has_room ? count : 0;
    return has_room;
}

static bool reserve_outputs(call *call, size_t count)
{
    if (count <= call->output_capacity)
        return true;
    free_outputs(call);
    call->outputs = calloc(count, sizeof *call->outputs);
    call->output_arrays = calloc(count, sizeof *call->output_arrays);
    call->output_bindings = calloc(count, sizeof *call->output_bindings);
    bool has_room = call->outputs && call->output_arrays && call->output_bindings;
    call->output_capacity = has_room ? count : 0;
    return has_room;
}

static gpucl_status check_array(const gpucl_context *context, const gpucl_array *array)
{
    if (!array)
        return FAIL_NULL("the array");
    if (array->context != context)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the array belongs to another context");
    return GPUCL_OK;
}

static gpucl_status describe_window(const gpucl_value *value, kernel_input *input)
{
    array_layout whole;
    int64_t length = value->length;

    if (input->layout.rank == 0)
        return FAIL(GPUCL_ERROR_ARGUMENT, "an array of rank 0 has no rows to be a window of");
    if (length < 0 || (length == 0 && input->layout.shape[0] > 0))
        return FAIL(GPUCL_ERROR_ARGUMENT, "the window is of an array of %" PRId64 " rows", length);
    input->is_window = true;
    input->window_first = length ? value->first_row % length : 0;
    if (input->window_first < 0)
        input->window_first += length;
    input->window_rows = input->layout.shape[0];
    input->layout.shape[0] = length;
    return layout_from_caller((gpucl_type)input->layout.element, input->layout.shape,
                              (size_t)input->layout.rank, input->layout.strides, &whole);
}

static gpucl_status describe_array(const gpucl_context *context, const gpucl_value *value, bool needs_data,
                                   kernel_input *input)
{
    const gpucl_array *array = value->data;
    gpucl_status status = value->kind == GPUCL_VALUE_ARRAY
                              ? check_array(context, array)
                              : host_array_layout(value, needs_data, &input->layout);

    if (status != GPUCL_OK)
        return status;
    if (value->kind == GPUCL_VALUE_ARRAY)
        input->layout = array->layout;
    input->kind = INPUT_ARRAY;
    input->is_image = value->flags & VALUE_IS_IMAGE;
    if (input->is_image && (input->layout.rank != 3 || input->layout.shape[2] != 4))
        return FAIL(GPUCL_ERROR_ARGUMENT, "an image must have the shape (height, width, 4)");
    return value->flags & VALUE_IS_WINDOW ? describe_window(value, input) : GPUCL_OK;
}

gpucl_status describe_value(const gpucl_context *context, const gpucl_value *value, bool needs_data,
                            kernel_input *out)
{
    *out = (kernel_input){.number = value->number};
    switch (value->kind) {
    case GPUCL_VALUE_ARRAY:
    case GPUCL_VALUE_HOST_ARRAY: return describe_array(context, value, needs_data, out);
    case GPUCL_VALUE_NUMBER: out->kind = INPUT_REAL; break;
    case GPUCL_VALUE_WHOLE:
        if (!isfinite(value->number) || value->number != trunc(value->number))
            return FAIL(GPUCL_ERROR_ARGUMENT, "the value is marked as whole, and is not");
        out->kind = INPUT_WHOLE;
        break;
    case GPUCL_VALUE_BOOLEAN:
        out->kind = INPUT_BOOLEAN;
        out->number = value->number != 0;
        break;
    default: return FAIL(GPUCL_ERROR_ARGUMENT, "%d is not a kind of value", (int)value->kind);
    }
    return value->flags ? FAIL(GPUCL_ERROR_ARGUMENT, "only an array can be an image or a window") : GPUCL_OK;
}

static gpucl_status describe_input(gpucl_kernel *kernel, size_t index, const gpucl_value *value,
                                   bool needs_data)
{
    call *call = &kernel->call;
    kernel_input *input = &call->inputs[index];
    input_source *source = &call->sources[index];
    gpucl_status status = describe_value(kernel->context, value, needs_data, input);

    if (status != GPUCL_OK)
        return status;
    input->use = call->miss_counts[index] < MISSES_BEFORE_LOOSE ? SCALAR_EXACT : SCALAR_LOOSE;
    call->numbers[index] = input->number;
    source->array = value->kind == GPUCL_VALUE_ARRAY ? value->data : NULL;
    source->held.memory = NULL;
    call->input_bindings[index].offset = source->array ? source->array->offset : 0;
    if (value->kind == GPUCL_VALUE_HOST_ARRAY) {
        call->has_host_arrays = true;
        source->host = value->data;
        source->host_layout = input->layout;
        if (input->is_window)
            source->host_layout.shape[0] = input->window_rows;
    }
    return GPUCL_OK;
}

/* A plan for a wide interval of a whole number may read more rows than a window was cut to hold. */
static void keep_rows_exact(gpucl_kernel *kernel, const call_request *request)
{
    kernel_input *inputs = kernel->call.inputs;
    bool counts_rows = request->box;

    for (size_t i = 0; i < kernel->request.input_count; i++)
        counts_rows |= inputs[i].is_window;
    for (size_t i = 0; counts_rows && i < kernel->request.input_count; i++)
        if (inputs[i].use == SCALAR_LOOSE)
            inputs[i].use = SCALAR_EXACT;
}

static gpucl_status describe_inputs(gpucl_kernel *kernel, const call_request *request)
{
    size_t index = 0;

    kernel->call.has_host_arrays = false;
    for (; index < request->argument_count; index++) {
        gpucl_status status = describe_input(kernel, index, &request->arguments[index], request->needs_data);
        if (status != GPUCL_OK)
            return FAIL(status, "argument %zu: %s", index + 1, gpucl_last_error());
    }
    for (size_t i = 0; i < kernel->constant_count; i++, index++) {
        const kernel_constant *constant = &kernel->constants[i];
        gpucl_status status = describe_input(kernel, index, &constant->value, true);

        if (status != GPUCL_OK)
            return status;
        kernel->call.inputs[index].constant_name = constant->name;
        if (!constant->has_changed)
            kernel->call.inputs[index].use = SCALAR_LITERAL;
    }
    keep_rows_exact(kernel, request);
    if (kernel->call.has_host_arrays)
        call_place_host_arrays(kernel);
    return GPUCL_OK;
}

static gpucl_status describe_box(translate_request *request, const gpucl_box *box)
{
    if (request->axis_count == 0)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the kernel's output is not set: call gpucl_kernel_set_output()");
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        int64_t first = box ? box->first[axis] : 0, end = box ? box->end[axis] : request->extent[axis];

        if (first < 0 || end < first || end > request->extent[axis])
            return FAIL(GPUCL_ERROR_ARGUMENT,
                        "the box runs from %" PRId64 " to %" PRId64 " along %c, where the extent is %" PRId64,
                        first, end, "xyz"[axis], request -> extent[axis]);
        request->box.first[axis] = first;
        request->box.end[axis] = end;
    }
    return GPUCL_OK;
}

static bool arrays_may_overlap(const gpucl_array *a, const gpucl_array *b)
{
    return a->storage->block.memory == b->storage->block.memory &&
           layouts_may_overlap(&a->layout, a->offset, &b->layout, b->offset);
}

/* Whether each cell's output has the very address of the input's element at that cell. */
static bool is_same_at_each_cell(const translate_request *request, const kernel_input *input,
                                 const gpucl_array *read, const gpucl_array *written)
{
    const array_layout *in = &read->layout, *out = &written->layout;
    int64_t offset = read->offset;

    if (in->element != out->element || in->rank != out->rank || in->rank < request->axis_count)
        return false;
    for (int i = 0; i < in->rank; i++) {
        bool is_trailing = i >= request->axis_count;
        int64_t first = is_trailing ? 0 : request->box.first[request->axis_count - 1 - i];

        if (i > 0 && first > 0)
            return false; /* a window can start only at a row */
        if (i == 0 && input->is_window)
            first = (first - input->window_first + input->layout.shape[0]) % input->layout.shape[0];
        if (is_trailing ? in->shape[i] != out->shape[i] : first + out->shape[i] > in->shape[i])
            return false;
        if (out->shape[i] > 1 && in->strides[i] != out->strides[i])
            return false;
        offset += first * in->strides[i];
    }
    return offset == written->offset;
}

/* The translator is told of just the rows that the box overwrites, so that both arrays start together. */
static void mark_overwritten(gpucl_kernel *kernel, size_t input_index, size_t output_index)
{
    kernel_input *input = &kernel->call.inputs[input_index];
    const gpucl_array *written = kernel->call.output_arrays[output_index];
    int64_t first_row = kernel->request.box.first[kernel->request.axis_count - 1];

    input->is_overwritten = true;
    input->overwritten_by = output_index;
    if (!input->is_window && first_row == 0)
        return;
    input->is_window = true;
    input->window_first = first_row;
    input->window_rows = written->layout.shape[0];
    input->layout.alignment = written->layout.alignment;
    kernel->call.input_bindings[input_index].offset = written->offset;
}

static gpucl_status check_overlaps(gpucl_kernel *kernel, size_t index)
{
    call *call = &kernel->call;
    const gpucl_array *array = call->output_arrays[index];

    if (array->may_repeat)
        return FAIL(GPUCL_ERROR_ARGUMENT, "its strides let two cells share an element");
    for (size_t i = 0; i < index; i++)
        if (arrays_may_overlap(array, call->output_arrays[i]))
            return FAIL(GPUCL_ERROR_ARGUMENT, "it overlaps output '%s'", call->outputs[i].key);
    for (size_t i = 0; i < kernel->request.input_count; i++) {
        kernel_input *input = &call->inputs[i];
        const gpucl_array *read = call->sources[i].array;

        if (!read || !arrays_may_overlap(array, read))
            continue;
        if (input->constant_name)
            return FAIL(GPUCL_ERROR_ARGUMENT, "it overlaps the constant '%s'", input->constant_name);
        if (input->is_overwritten || call->outputs[index].reduce != REDUCE_NONE ||
            !is_same_at_each_cell(&kernel->request, input, read, array))
            return FAIL(GPUCL_ERROR_ARGUMENT, "it overlaps argument %zu, and is not the same cell for cell",
                        i + 1);
        mark_overwritten(kernel, i, index);
    }
    return GPUCL_OK;
}

static bool can_widen_for_box(const kernel_output *output, element_type held)
{
    return held == ELEMENT_F64 && !element_is_float(output->type) &&
           (output->reduce == REDUCE_MIN || output->reduce == REDUCE_MAX);
}

static gpucl_status describe_output_array(gpucl_kernel *kernel, size_t index, bool is_box)
{
    kernel_output *output = &kernel->call.outputs[index];
    const gpucl_array *array = kernel->call.output_arrays[index];
    gpucl_status status = check_array(kernel->context, array);

    if (status != GPUCL_OK)
        return status;
    if (!output->has_type)
        output->type = array->layout.element;
    if (output->type != array->layout.element &&
        !(is_box && can_widen_for_box(output, array->layout.element)))
        return FAIL(GPUCL_ERROR_ARGUMENT, "its type is set to %s, but the array holds %s",
                    element_name(output->type), element_name(array->layout.element));
    output->has_type = output->has_layout = true;
    output->layout = array->layout;
    return check_overlaps(kernel, index);
}

static gpucl_status describe_outputs(gpucl_kernel *kernel, const call_request *request)
{
    gpucl_array *const *into = request->into;
    call *call = &kernel->call;

    for (size_t i = 0; i < kernel->request.output_count; i++) {
        call->outputs[i] = *kernel_output_at(kernel, i);
        call->output_arrays[i] = into ? into[i] : NULL;

        gpucl_status status = into ? describe_output_array(kernel, i, request->box) : GPUCL_OK;
        if (status != GPUCL_OK)
            return FAIL(status, "output '%s': %s", call->outputs[i].key, gpucl_last_error());
    }
    return GPUCL_OK;
}

gpucl_status call_describe(gpucl_kernel *kernel, const call_request *request)
{
    translate_request *described = &kernel->request;

    if (request->argument_count && !request->arguments)
        return FAIL_NULL("the list of arguments");
    if (request->argument_count > MAX_ARGUMENTS)
        return FAIL(GPUCL_ERROR_ARGUMENT, "a kernel takes at most %d arguments", MAX_ARGUMENTS);
    described->input_count = request->argument_count + kernel->constant_count;
    described->output_count = kernel_output_count(kernel);
    if (!reserve_inputs(&kernel->call, described->input_count) ||
        !reserve_outputs(&kernel->call, described->output_count))
        return FAIL_NO_MEMORY();
    described->inputs = kernel->call.inputs;
    described->outputs = kernel->call.outputs;
    described->device = kernel->context->backend->device.figures;

    gpucl_status status = describe_box(described, request->box);
    if (status == GPUCL_OK)
        status = describe_inputs(kernel, request);
    return status == GPUCL_OK ? describe_outputs(kernel, request) : status;
}
