/* From a caller's arguments and outputs to the translator's request. */
#include "runtime/run/call.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/kernel/input.h"

enum { MAX_ARGUMENTS = 4096 };

static bool reserve(void **memory, size_t *size, size_t wanted)
{
    if (wanted <= *size)
        return true;
    free(*memory);
    *memory = calloc(1, wanted);
    *size = *memory ? wanted : 0;
    return *memory != NULL;
}

static void *take_list(char **cursor, size_t count, size_t item_size)
{
    *cursor += count * item_size;
    return *cursor - count * item_size;
}

size_t call_lists_size(const translate_request *request)
{
    return request->input_count *
               (sizeof(kernel_input) + sizeof(input_source) + sizeof(binding) + sizeof(double)) +
           request->output_count * (sizeof(kernel_output) + sizeof(binding) + sizeof(gpucl_array *));
}

/* The lists that need most alignment come first. */
static void place_lists(call *call, char *cursor)
{
    size_t inputs = call->request.input_count, outputs = call->request.output_count;

    call->request.inputs = call->inputs = take_list(&cursor, inputs, sizeof(kernel_input));
    call->sources = take_list(&cursor, inputs, sizeof(input_source));
    call->input_bindings = take_list(&cursor, inputs, sizeof(binding));
    call->numbers = take_list(&cursor, inputs, sizeof(double));
    call->request.outputs = call->outputs = take_list(&cursor, outputs, sizeof(kernel_output));
    call->output_bindings = take_list(&cursor, outputs, sizeof(binding));
    call->output_arrays = take_list(&cursor, outputs, sizeof(gpucl_array *));
}

void call_copy(const call *original, void *lists, call *copy)
{
    *copy = *original;
    place_lists(copy, memcpy(lists, original->inputs, call_lists_size(&original->request)));
}

static bool make_lists(call *call)
{
    gpucl_kernel *kernel = call->kernel;
    gpucl_context *context = kernel->context;
    void *miss_counts = kernel->miss_counts;
    bool has_room = reserve(&miss_counts, &kernel->miss_counts_size,
                            call->request.input_count * sizeof *kernel->miss_counts) &&
                    reserve(&context->call_lists, &context->call_lists_size, call_lists_size(&call->request));

    kernel->miss_counts = miss_counts;
    if (has_room)
        place_lists(call, context->call_lists);
    return has_room;
}

static gpucl_status describe_input(call *call, size_t index, const gpucl_value *value, bool needs_data)
{
    kernel_input *input = &call->inputs[index];
    input_source *source = &call->sources[index];
    gpucl_status status = describe_value(call->kernel->context, value, needs_data, input);

    if (status != GPUCL_OK)
        return status;
    input->use = call->kernel->miss_counts[index] < MISSES_BEFORE_LOOSE ? SCALAR_EXACT : SCALAR_LOOSE;
    call->numbers[index] = input->number;
    source->array = value->kind == GPUCL_VALUE_ARRAY ? value->data : NULL;
    source->held.memory = NULL;
    call->input_bindings[index] = (binding){NULL, source->array ? source->array->offset : 0};
    if (value->kind == GPUCL_VALUE_HOST_ARRAY) {
        call->has_host_arrays = true;
        source->host = value->data;
        source->host_layout = held_layout(input);
    }
    return GPUCL_OK;
}

/* A window holds just the rows that these numbers need. A plan for a wider range of them might read more. */
static void keep_rows_exact(call *call, const call_request *request)
{
    kernel_input *inputs = call->inputs;
    bool counts_rows = request->box;

    for (size_t i = 0; i < call->request.input_count; i++)
        counts_rows |= inputs[i].is_window;
    for (size_t i = 0; counts_rows && i < call->request.input_count; i++)
        if (inputs[i].use == SCALAR_LOOSE)
            inputs[i].use = SCALAR_EXACT;
}

static gpucl_status describe_inputs(call *call, const call_request *request)
{
    size_t index = 0;

    for (; index < request->argument_count; index++) {
        gpucl_status status = describe_input(call, index, &request->arguments[index], request->needs_data);
        if (status != GPUCL_OK)
            return FAIL(status, "argument %zu: %s", index + 1, gpucl_last_error());
        if (request->is_literal && request->is_literal[index])
            call->inputs[index].use = SCALAR_LITERAL;
    }
    for (size_t i = 0; i < call->kernel->constant_count; i++, index++) {
        const kernel_constant *constant = &call->kernel->constants[i];
        gpucl_status status = describe_input(call, index, &constant->value, true);

        if (status != GPUCL_OK)
            return status;
        call->inputs[index].constant_name = constant->name;
        if (!constant->has_changed)
            call->inputs[index].use = SCALAR_LITERAL;
    }
    keep_rows_exact(call, request);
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
    const device_memory *memory = a->storage->block.memory;

    return (a->storage == b->storage || (memory && memory == b->storage->block.memory)) &&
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

        if (held_range(input, i).first != 0)
            first = (first - input->window[i].first + input->layout.shape[i]) % input->layout.shape[i];
        if (is_trailing ? in->shape[i] != out->shape[i] : first + out->shape[i] > in->shape[i])
            return false;
        if (out->shape[i] > 1 && in->strides[i] != out->strides[i])
            return false;
        offset += first * in->strides[i];
    }
    return offset == written->offset;
}

/* Narrows the input to the part that the box overwrites, so that it starts where the output does. */
static void mark_overwritten(call *call, size_t input_index, size_t output_index)
{
    kernel_input *input = &call->inputs[input_index];
    const gpucl_array *written = call->output_arrays[output_index];
    const int axis_count = call->request.axis_count;
    const int64_t *first = call->request.box.first;

    input->is_overwritten = true;
    input->overwritten_by = output_index;
    if (!input->is_window && first[AXIS_X] == 0 && first[AXIS_Y] == 0 && first[AXIS_Z] == 0)
        return;
    input->is_window = true;
    for (int axis = 0; axis < window_rank(&input->layout); axis++)
        input->window[axis] =
            (axis_range){axis < axis_count ? first[axis_count - 1 - axis] : 0, written->layout.shape[axis]};
    input->layout.alignment = written->layout.alignment;
    call->input_bindings[input_index].offset = written->offset;
}

static gpucl_status check_overlaps(call *call, size_t index)
{
    const gpucl_array *array = call->output_arrays[index];

    if (array->may_repeat)
        return FAIL(GPUCL_ERROR_ARGUMENT, "its strides let two cells share an element");
    for (size_t i = 0; i < index; i++)
        if (arrays_may_overlap(array, call->output_arrays[i]))
            return FAIL(GPUCL_ERROR_ARGUMENT, "it overlaps output '%s'", call->outputs[i].key);
    for (size_t i = 0; i < call->request.input_count; i++) {
        kernel_input *input = &call->inputs[i];
        const gpucl_array *read = call->sources[i].array;

        if (!read || !arrays_may_overlap(array, read))
            continue;
        if (input->constant_name)
            return FAIL(GPUCL_ERROR_ARGUMENT, "it overlaps the constant '%s'", input->constant_name);
        if (input->is_overwritten || call->outputs[index].reduce != REDUCE_NONE ||
            call->outputs[index].scatter_rank || !is_same_at_each_cell(&call->request, input, read, array))
            return FAIL(GPUCL_ERROR_ARGUMENT, "it overlaps argument %zu, and is not the same cell for cell",
                        i + 1);
        mark_overwritten(call, i, index);
    }
    return GPUCL_OK;
}

static gpucl_status take_type_from(const array_layout *layout, bool is_box, kernel_output *output)
{
    const array_layout set = {.element = output->type, .is_complex = output->is_complex};

    if (output->has_type && layout_type(&set) != layout_type(layout) &&
        !(is_box && can_widen_extreme(output, layout->element)))
        return FAIL(GPUCL_ERROR_ARGUMENT, "its type is set to %s, but the array holds %s",
                    gpucl_type_name(layout_type(&set)), gpucl_type_name(layout_type(layout)));
    if (!output->has_type) {
        output->has_type = true;
        output->type = layout->element;
        output->is_complex = layout->is_complex;
    }
    return GPUCL_OK;
}

static gpucl_status describe_output_array(call *call, size_t index, bool is_box)
{
    kernel_output *output = &call->outputs[index];
    const gpucl_array *array = call->output_arrays[index];
    gpucl_status status = check_array(call->kernel->context, array);

    /* A search's array holds positions, whatever it compares. */
    if (status == GPUCL_OK && !is_search(output->reduce))
        status = take_type_from(&array->layout, is_box, output);
    if (status != GPUCL_OK)
        return status;
    output->has_layout = true;
    output->layout = array->layout;
    return check_overlaps(call, index);
}

static gpucl_status describe_outputs(call *call, const call_request *request)
{
    gpucl_array *const *into = request->into;

    for (size_t i = 0; i < call->request.output_count; i++) {
        call->outputs[i] = *kernel_output_at(call->kernel, i);
        call->output_arrays[i] = into ? into[i] : NULL;

        gpucl_status status = into ? describe_output_array(call, i, request->box) : GPUCL_OK;
        if (status != GPUCL_OK)
            return FAIL(status, "output '%s': %s", call->outputs[i].key, gpucl_last_error());
    }
    return GPUCL_OK;
}

static translate_request request_from_settings(const gpucl_kernel *kernel)
{
    const kernel_settings *settings = &kernel->settings;
    translate_request request = {.sources = kernel->visible.sources,
                                 .source_count = kernel->visible.source_count,
                                 .kernel_name = settings->entry,
                                 .seen = settings->seen,
                                 .seen_count = settings->seen_count,
                                 .aliases = settings->aliases,
                                 .alias_count = settings->alias_count,
                                 .natives = kernel->visible.natives,
                                 .native_count = kernel->visible.native_count,
                                 .output_count = kernel->output_count,
                                 .bins_function = settings->bins_function,
                                 .bin_count = settings->bin_count,
                                 .axis_count = settings->axis_count,
                                 .precision = settings->precision,
                                 .math = settings->traps_nan && settings->math == MATH_FAST ? MATH_STANDARD
                                                                                            : settings->math,
                                 .bounds = settings->bounds,
                                 .own_bounds = settings->own_bounds,
                                 .own_bounds_count = settings->own_bounds_count,
                                 .graphical = settings->graphical,
                                 .traps_nan = settings->traps_nan,
                                 .keeps_log = kernel->log.callback != NULL,
                                 .has_max_iterations = settings->has_max_iterations,
                                 .max_iterations = settings->max_iterations,
                                 .device = *kernel->context->target,
                                 .verify_ir = settings->verify_ir,
                                 .print_ir = settings->print_ir};

    memcpy(request.extent, settings->extent, sizeof request.extent);
    return request;
}

gpucl_status call_describe(gpucl_kernel *kernel, const call_request *request, call *call)
{
    if (request->argument_count && !request->arguments)
        return FAIL_NULL("the list of arguments");
    if (request->argument_count > MAX_ARGUMENTS)
        return FAIL(GPUCL_ERROR_ARGUMENT, "a kernel takes at most %d arguments", MAX_ARGUMENTS);
    gpucl_status status =
        kernel->visible.sources
            ? GPUCL_OK
            : library_combine(kernel->source, &kernel->library, &kernel->context->library, &kernel->visible);
    if (status != GPUCL_OK)
        return status;

    call->kernel = kernel;
    call->variant = NULL;
    call->has_host_arrays = call->is_collective = false;
    call->request = request_from_settings(kernel);
    call->request.input_count = request->argument_count + kernel->constant_count;
    status = make_lists(call) ? describe_box(&call->request, request->box) : FAIL_NO_MEMORY();
    if (status == GPUCL_OK)
        status = describe_inputs(call, request);
    return status == GPUCL_OK ? describe_outputs(call, request) : status;
}
