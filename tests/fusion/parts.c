/* Repeats each launch in parts, as a cluster would, and requires the bits that the whole gives. A part gets
 * windows of just its footprints, in poisoned memory. The linker sends the runtime's calls here. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fusion/program.h"
#include "runtime/kernel/translator.h"
#include "runtime/kernel/variant.h"
#include "translate/fusion/grid.h"

enum { POISON = 0x7b, MOST_OPERANDS = MOST_GROUP_INPUTS, PIECES = 3, PARTS = 27 };

gpucl_status real_make_plan(const translate_request *request,
                            plan **out) __asm__("__real_translator_make_plan");
gpucl_status note_plan(const translate_request *request, plan **out) __asm__("__wrap_translator_make_plan");
gpucl_status real_make_group_plan(const group *group, const group_part *part, const device_figures *device,
                                  plan **out) __asm__("__real_translator_make_group_plan");
gpucl_status note_group_plan(const group *group, const group_part *part, const device_figures *device,
                             plan **out) __asm__("__wrap_translator_make_group_plan");
gpucl_status real_run(memory_pool *pool, variant *variant,
                      run_arguments *arguments) __asm__("__real_variant_run");
gpucl_status run_and_compare(memory_pool *pool, variant *variant,
                             run_arguments *arguments) __asm__("__wrap_variant_run");

/* What a plan that has not yet run was made from. */
typedef struct origin {
    const plan *plan;
    translate_request request;
    const group *group; /* or NULL */
} origin;

static program *current;
static parts_tally *tally;
static LIST(origin) origins;

/* The host's copy of an array, or of a box of one. */
typedef struct block {
    array_layout layout;
    int64_t first[MAX_RANK], offset;
    size_t size;
    char *bytes;
    device_memory *memory;
} block;

typedef struct trial {
    origin origin;
    memory_pool *pool;
    const variant *whole;
    const run_arguments *arguments;
    block inputs[MOST_OPERANDS], outputs[MOST_GROUP_OUTPUTS], totals[MOST_GROUP_OUTPUTS];
} trial;

void check_parts_of(program *program, parts_tally *counts)
{
    current = program;
    tally = counts;
    origins.items = NULL;
    origins.count = origins.capacity = 0;
}

static void add_origin(origin added)
{
    for (size_t i = 0; i < origins.count; i++)
        if (origins.items[i].plan == added.plan)
            origins.items[i].plan = NULL;
    LIST_PUSH(current->arena, origins, added);
}

gpucl_status note_plan(const translate_request *request, plan **out)
{
    gpucl_status status = real_make_plan(request, out);

    if (current && status == GPUCL_OK)
        add_origin((origin){*out, *request, NULL});
    return status;
}

gpucl_status note_group_plan(const group *group, const group_part *part, const device_figures *device,
                             plan **out)
{
    gpucl_status status = real_make_group_plan(group, part, device, out);

    if (current && status == GPUCL_OK)
        add_origin((origin){*out, *(*out)->request, ARENA_COPY(current->arena, struct group, group, 1)});
    return status;
}

static void require(gpucl_status status)
{
    if (status != GPUCL_OK) {
        printf("FAIL in a part: %s\n%s", gpucl_last_error(), describe_program(current));
        exit(EXIT_FAILURE);
    }
}

static int64_t element_count(const array_layout *layout)
{
    int64_t count = 1;

    for (int i = 0; i < layout->rank; i++)
        count *= layout->shape[i];
    return count;
}

/* Where in `within` that element of `box` is. Both are boxes of an array of this shape. */
static char *element_in(const block *within, const block *box, const int64_t *shape, int64_t number)
{
    int64_t offset = within->offset;

    for (int i = box->layout.rank - 1; i >= 0; number /= box->layout.shape[i--])
        offset += (number % box->layout.shape[i] + box->first[i] - within->first[i] + shape[i]) % shape[i] *
                  within->layout.strides[i];
    return within->bytes + offset * (int64_t)element_size(box->layout.element);
}

static void copy_box(const block *to, const block *from, const block *box, const int64_t *shape)
{
    for (int64_t i = 0; i < element_count(&box->layout); i++)
        memcpy(element_in(to, box, shape, i), element_in(from, box, shape, i),
               element_size(box->layout.element));
}

static block download(const trial *trial, const array_layout *layout, binding place)
{
    backend *backend = trial->pool->backend;
    block made = {.layout = *layout, .offset = place.offset};
    int64_t length = place.offset + 1;

    for (int i = 0; i < layout->rank; i++)
        length += layout->strides[i] > 0 ? (layout->shape[i] - 1) * layout->strides[i] : 0;
    made.size = (size_t)length * element_size(layout->element);
    made.bytes = ARENA_ARRAY(current->arena, char, made.size);
    require(backend->ops->read(backend, place.memory, 0, made.bytes, made.size));
    return made;
}

static int alignment_at(const block *block)
{
    int64_t bytes = (block->offset * (int64_t)element_size(block->layout.element)) | FULL_ALIGNMENT;

    return (int)(bytes & -bytes);
}

/* Unless it must be dense, its last axis may have room on either side. */
static void give_memory(block *block, bool is_dense)
{
    int64_t padding = block->layout.is_complex || one_in(current, 2) || is_dense ? 0 : 1 + roll(current, 4),
            length = 1;

    for (int i = block->layout.rank - 1; i >= 0; i--) {
        block->layout.strides[i] = length;
        length *= block->layout.shape[i] + (i + 1 == block->layout.rank ? 2 * padding : 0);
    }
    block->offset = block->layout.rank ? padding : 0;
    block->layout.alignment = alignment_at(block);
    block->size = (size_t)(length + !length) * element_size(block->layout.element);
    block->bytes = memset(ARENA_ARRAY(current->arena, char, block->size), POISON, block->size);
}

static void upload(const trial *trial, block *block)
{
    backend *backend = trial->pool->backend;

    require(backend->ops->allocate(backend, block->size, &block->memory));
    require(backend->ops->write(backend, block->memory, 0, block->bytes, block->size));
}

static reduction reduction_of(const trial *trial, size_t index)
{
    const kernel_output *output = &trial->whole->outputs[index];

    return output->scatter_rank ? trial->whole->plan->outputs[index].reduce : output->reduce;
}

static block box_of_output(const trial *trial, size_t index, const group_part *part)
{
    block box = {.layout = trial->outputs[index].layout};
    gridding axes = grid_of_layout(&box.layout);

    for (int i = 0, axis = 0; i < box.layout.rank && !reduction_of(trial, index); i++) {
        if (trial->origin.group ? axes.axis[i] == NOT_IN_GRID : i >= trial->whole->axis_count)
            continue;
        int64_t end = part->end[axis] < box.layout.shape[i] ? part->end[axis] : box.layout.shape[i];
        box.first[i] = part->first[axis++];
        box.layout.shape[i] = end > box.first[i] ? end - box.first[i] : 0;
    }
    return box;
}

/* Gives NULL for a part that cuts rows which the group needs whole. */
static variant *translate_part(const trial *trial, const group_part *part, translate_request *request)
{
    const variant *whole = trial->whole;
    plan *plan;

    *request = trial->origin.request;
    if (trial->origin.group) {
        gpucl_status status = real_make_group_plan(trial->origin.group, part, &request->device, &plan);

        if (status == GPUCL_ERROR_UNSUPPORTED && strstr(gpucl_last_error(), "whole rows"))
            return NULL;
        require(status);
        *request = *plan->request;
        return variant_create(request, plan, "part");
    }
    kernel_input *inputs = ARENA_COPY(current->arena, kernel_input,
                                      part->arrays ? part->arrays : whole->inputs, whole->input_count);
    kernel_output *outputs = ARENA_COPY(current->arena, kernel_output, whole->outputs, whole->output_count);

    for (int i = 0; i < request->axis_count; i++) {
        int axis = request->axis_count - 1 - i;

        request->box.first[axis] = part->first[i];
        request->box.end[axis] = part->end[i] < request->extent[axis] ? part->end[i] : request->extent[axis];
    }
    for (size_t i = 0; i < whole->input_count; i++)
        inputs[i].is_overwritten &= part->outputs != NULL;
    for (size_t i = 0; i < whole->output_count; i++)
        outputs[i].layout = part->outputs ? part->outputs[i] : box_of_output(trial, i, part).layout;
    request->inputs = inputs;
    request->outputs = outputs;
    require(real_make_plan(request, &plan));
    return variant_create(request, plan, "part");
}

static void release_part(const trial *trial, variant *part)
{
    require(trial->pool->backend->ops->finish(trial->pool->backend));
    variant_release(trial->pool->backend, part);
}

/* A kernel alone overwrites a window that is its very box. */
static block make_window(const trial *trial, size_t index, const axis_range *read, const block *outputs,
                         kernel_input *input)
{
    block window = {.layout = input->layout};
    const block *box = input->is_overwritten && !trial->origin.group ? &outputs[input->overwritten_by] : NULL;

    input->is_window = window.layout.rank > 0;
    for (int i = 0; i < window_rank(&window.layout); i++) {
        input->window[i] = box ? (axis_range){box->first[i], box->layout.shape[i]} : read[i];
        window.first[i] = input->window[i].first;
        window.layout.shape[i] = input->window[i].count;
    }
    give_memory(&window, false);
    copy_box(&window, &trial->inputs[index], &window, input->layout.shape);
    upload(trial, &window);
    memcpy(input->layout.strides, window.layout.strides, sizeof input->layout.strides);
    input->layout.alignment = window.layout.alignment;
    return window;
}

static void place_in_window(block *output, const block *window, const int64_t *shape)
{
    block box = *output;

    *output = *window;
    memcpy(output->first, box.first, sizeof box.first);
    memcpy(output->layout.shape, box.layout.shape, sizeof box.layout.shape);
    output->offset =
        (element_in(window, &box, shape, 0) - window->bytes) / (int64_t)element_size(box.layout.element);
    output->layout.alignment = alignment_at(output);
}

static void expect_same(const trial *trial, const group_part *part, size_t index, char *got, char *wanted,
                        size_t size)
{
    clear_nans(trial->outputs[index].layout.element, got, size);
    clear_nans(trial->outputs[index].layout.element, wanted, size);
    if (memcmp(got, wanted, size) == 0)
        return;
    printf("output %zu of %s differs in the part", index, trial->whole->kernel_name);
    for (int i = 0; i < trial->whole->axis_count; i++)
        printf(" %lld:%lld", (long long)part->first[i], (long long)part->end[i]);
    printf("\n%s", trial->whole->plan->schedule ? trial->whole->plan->schedule : "");
    tally->differences++;
}

/* Only those that no order or rounding can change. */
static bool can_combine(const trial *trial, size_t index)
{
    element_type element = trial->outputs[index].layout.element;
    reduction kind = reduction_of(trial, index);

    return kind == REDUCE_SUM ? !element_is_float(element) && element != ELEMENT_BOOL
                              : (kind == REDUCE_MIN || kind == REDUCE_MAX) &&
                                    (element == ELEMENT_F32 || element == ELEMENT_F64);
}

static double real_at(element_type element, const char *bytes)
{
    union {
        float single;
        double real;
    } number;

    memcpy(&number, bytes, element_size(element));
    return element == ELEMENT_F32 ? number.single : number.real;
}

static void combine(block *total, const block *part, reduction kind)
{
    element_type element = part->layout.element;
    size_t size = element_size(element);

    if (!total->bytes) {
        *total = *part;
        return;
    }
    for (int64_t i = 0; i < element_count(&part->layout); i++) {
        char *into = element_in(total, part, part->layout.shape, i),
             *term = element_in(part, part, part->layout.shape, i);
        uint64_t a = 0, b = 0;

        if (kind == REDUCE_SUM) {
            memcpy(&a, into, size);
            memcpy(&b, term, size);
            memcpy(into, &(uint64_t){a + b}, size);
            continue;
        }
        double old = real_at(element, into), new = real_at(element, term);
        bool is_less = new < old || (new == old &&signbit(new));
        if (isnan(new) || (!isnan(old) && is_less == (kind == REDUCE_MIN)))
            memcpy(into, term, size);
    }
}

/* All of its memory must be as it was, but for the part's cells. */
static void check_output(trial *trial, const group_part *part, size_t index, block *output)
{
    backend *backend = trial->pool->backend;
    block got = *output;

    got.bytes = ARENA_ARRAY(current->arena, char, got.size);
    require(backend->ops->read(backend, got.memory, 0, got.bytes, got.size));
    if (reduction_of(trial, index))
        copy_box(output, &got, output, output->layout.shape);
    else
        copy_box(output, &trial->outputs[index], output, trial->outputs[index].layout.shape);
    expect_same(trial, part, index, got.bytes, output->bytes, got.size);
    if (can_combine(trial, index))
        combine(&trial->totals[index], &got, reduction_of(trial, index));
}

/* The windows must also serve a box within the part. */
static void translate_inner_part(const trial *trial, group_part part)
{
    translate_request request;
    int axis = roll(current, trial->whole->axis_count);

    for (size_t i = 0; i < trial->whole->input_count && !trial->origin.group; i++)
        if (part.arrays[i].is_overwritten)
            return;
    if (part.first[axis] + 1 >= part.end[axis] || part.end[axis] == INT64_MAX)
        return;
    if (one_in(current, 2))
        part.end[axis] = part.first[axis] + 1;
    else
        part.first[axis] += roll(current, (int)(part.end[axis] - part.first[axis]));
    part.outputs = NULL;
    release_part(trial, translate_part(trial, &part, &request));
}

static bool run_part(trial *trial, group_part part)
{
    const variant *whole = trial->whole;
    translate_request request;
    variant *survey = translate_part(trial, &part, &request);
    kernel_input *inputs = ARENA_COPY(current->arena, kernel_input, whole->inputs, whole->input_count);
    block windows[MOST_OPERANDS] = {0}, outputs[MOST_GROUP_OUTPUTS] = {0};
    array_layout layouts[MOST_GROUP_OUTPUTS];
    binding input_places[MOST_OPERANDS] = {0}, output_places[MOST_GROUP_OUTPUTS];
    run_arguments arguments = *trial->arguments;

    if (!survey)
        return false;
    for (size_t i = 0; i < whole->output_count; i++)
        outputs[i] = box_of_output(trial, i, &part);
    for (size_t i = 0; i < whole->input_count; i++) {
        if (inputs[i].kind != INPUT_ARRAY)
            continue;
        block *output = &outputs[inputs[i].overwritten_by];
        windows[i] = make_window(trial, i, survey->plan->inputs[i].read, outputs, &inputs[i]);
        input_places[i] = (binding){windows[i].memory, windows[i].offset};
        if (inputs[i].is_overwritten && element_count(&output->layout))
            place_in_window(output, &windows[i], inputs[i].layout.shape);
    }
    for (size_t i = 0; i < whole->output_count; i++) {
        bool is_partial = trial->origin.group && reduction_of(trial, i);

        if (is_partial)
            outputs[i].layout = survey->plan->outputs[i].layout;
        if (!outputs[i].memory) {
            give_memory(&outputs[i], is_partial);
            upload(trial, &outputs[i]);
            windows[whole->input_count + i] = outputs[i];
        }
        layouts[i] = is_partial ? trial->outputs[i].layout : outputs[i].layout;
        output_places[i] = (binding){outputs[i].memory, outputs[i].offset};
    }
    release_part(trial, survey);
    part.arrays = inputs;
    part.outputs = layouts;
    translate_inner_part(trial, part);
    variant *made = translate_part(trial, &part, &request);
    arguments.inputs = input_places;
    arguments.outputs = output_places;
    require(variant_load(trial->pool, made, &request, false, arguments.statistics));
    require(real_run(trial->pool, made, &arguments));
    for (size_t i = 0; i < whole->output_count; i++)
        check_output(trial, &part, i, &outputs[i]);
    release_part(trial, made);
    for (size_t i = 0; i < MOST_OPERANDS; i++)
        if (windows[i].memory)
            trial->pool->backend->ops->release(trial->pool->backend, windows[i].memory);
    tally->parts[trial->origin.group ? trial->origin.group->form : FUSION_NONE]++;
    return true;
}

/* Each axis is left whole or cut twice, often next to an end or to the other cut. */
static void choose_cuts(const variant *whole, int64_t cuts[AXIS_COUNT][PIECES + 1])
{
    int surely_cut = roll(current, whole->axis_count);

    for (int i = 0; i < AXIS_COUNT; i++) {
        int extent = i < whole->axis_count ? (int)whole->extent[whole->axis_count - 1 - i] : 1;
        int step = one_in(current, 2) ? 4 : 1;

        cuts[i][0] = cuts[i][1] = cuts[i][2] = 0;
        cuts[i][PIECES] = INT64_MAX;
        if (i >= whole->axis_count || (i != surely_cut && one_in(current, 2)))
            continue;
        cuts[i][1] = one_in(current, 4) ? roll(current, 2) : roll(current, extent) / step * step;
        cuts[i][2] =
            cuts[i][1] + (one_in(current, 4) ? 1 : roll(current, extent + 1 - (int)cuts[i][1]) / step * step);
    }
}

/* A device takes long to build, so it runs only a few of the parts unless a total needs them all. */
static void run_parts(trial *trial)
{
    int64_t cuts[AXIS_COUNT][PIECES + 1];
    int left = trial->whole->plan->source ? 1 + (trial->origin.group != NULL) : PARTS,
        start = roll(current, PARTS);
    group_part part = {0};

    choose_cuts(trial->whole, cuts);
    for (size_t i = 0; i < trial->whole->output_count; i++)
        left = can_combine(trial, i) && trial->origin.group ? PARTS : left;
    bool runs_all = left == PARTS;
    for (int number = 0; number < PARTS && left > 0; number++) {
        bool is_empty = false;

        for (int i = 0, rest = (start + 7 * number) % PARTS; i < AXIS_COUNT; i++, rest /= PIECES) {
            part.first[i] = cuts[i][rest % PIECES];
            part.end[i] = cuts[i][rest % PIECES + 1];
            is_empty |= part.first[i] == part.end[i];
            if (part.end[i] == 0 && i >= trial->whole->axis_count)
                part.end[0] = part.first[0];
        }
        if (is_empty && (number > 0 || !runs_all))
            continue;
        if (!run_part(trial, part))
            return;
        left--;
    }
    for (size_t i = 0; i < trial->whole->output_count && runs_all; i++) {
        block *total = &trial->totals[i], wanted = *total;

        if (!total->bytes)
            continue;
        wanted.bytes = ARENA_COPY(current->arena, char, total->bytes, total->size);
        copy_box(&wanted, &trial->outputs[i], total, total->layout.shape);
        expect_same(trial, &part, i, total->bytes, wanted.bytes, total->size);
    }
}

gpucl_status run_and_compare(memory_pool *pool, variant *variant, run_arguments *arguments)
{
    size_t index = 0;

    while (current && index < origins.count && origins.items[index].plan != variant->plan)
        index++;
    if (!current || index == origins.count || variant->plan->can_fail)
        return real_run(pool, variant, arguments);
    trial *trial = ARENA_NEW(current->arena, struct trial);

    *trial = (struct trial){
        .origin = origins.items[index], .pool = pool, .whole = variant, .arguments = arguments};
    origins.items[index].plan = NULL;
    for (size_t i = 0; i < variant->input_count; i++)
        if (variant->inputs[i].kind == INPUT_ARRAY)
            trial->inputs[i] = download(trial, &variant->inputs[i].layout, arguments->inputs[i]);
    require(real_run(pool, variant, arguments));
    for (size_t i = 0; i < variant->output_count; i++)
        trial->outputs[i] = download(trial, &variant->outputs[i].layout, arguments->outputs[i]);
    run_parts(trial);
    return GPUCL_OK;
}
