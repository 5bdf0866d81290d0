#include "cluster/task/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "os/clock.h"
#include "runtime/array/value.h"
#include "runtime/kernel/translator.h"
#include "runtime/run/select.h"
#include "translate/fusion/grid.h"

enum { MOST_VARIANTS = 4 * MOST_PARTS };

/* A group's request keeps its grid's outermost axis at x. */
gpucl_status part_describe(const task *task, const region *box, part *part)
{
    const translate_request *whole = task->request;
    size_t inputs = whole->input_count, outputs = whole->output_count;

    *part = (struct part){.request = *whole};
    part->inputs = calloc(1, inputs * sizeof(kernel_input) + outputs * sizeof(kernel_output) +
                                 (inputs + outputs + 1) * sizeof(binding));
    if (!part->inputs)
        return FAIL_NO_MEMORY();
    part->outputs = (kernel_output *)(part->inputs + inputs);
    part->input_bindings = (binding *)(part->outputs + outputs);
    part->output_bindings = part->input_bindings + inputs;
    for (size_t i = 0; i < inputs; i++)
        part->inputs[i] = whole->inputs[i];
    for (size_t i = 0; i < outputs; i++) {
        part->outputs[i] = whole->outputs[i];
        part->outputs[i].is_partial = is_partial(task, i);
        part->outputs[i].has_layout &= !is_stored(task, i);
    }
    part->request.inputs = part->inputs;
    part->request.outputs = part->outputs;
    part->request.split = (grid_split){0};
    for (int i = 0; i < (task->group ? AXIS_COUNT : whole->axis_count); i++) {
        int axis = task->group ? i : whole->axis_count - 1 - i;

        part->request.box.first[axis] = box->axes[i].first;
        part->request.box.end[axis] = range_end(box->axes[i]);
    }
    return GPUCL_OK;
}

void part_end(const task *task, part *part)
{
    if (part->variant)
        variant_release(task->cluster->context->backend, part->variant);
    free(part->inputs);
    *part = (struct part){0};
}

/* A group that is not split is run whole, so that its totals are final. */
static gpucl_status translate_group_part(const task *task, const part *part, bool has_memory, plan **out)
{
    array_layout outputs[MOST_GROUP_OUTPUTS];
    group_part described = {.arrays = has_memory ? part->inputs : NULL,
                            .outputs = has_memory ? outputs : NULL};

    memcpy(described.first, part->request.box.first, sizeof described.first);
    memcpy(described.end, part->request.box.end, sizeof described.end);
    for (size_t i = 0; i < part->request.output_count; i++)
        outputs[i] = part->outputs[i].has_layout ? part->outputs[i].layout : task->outputs[i]->layout;
    return translator_make_group_plan(task->group, is_split(&task->split) ? &described : NULL,
                                      &task->cluster->context->backend->device.figures, out);
}

gpucl_status part_translate(const task *task, const part *part, bool has_memory, plan **out)
{
    double start = monotonic_seconds();
    gpucl_status status = task->group ? translate_group_part(task, part, has_memory, out)
                                      : translator_make_plan(&part->request, out);

    task->statistics[GPUCL_TRANSLATIONS]++;
    task->statistics[GPUCL_TRANSLATE_SECONDS] += monotonic_seconds() - start;
    return status;
}

static holding *holding_of_input(const task *task, const step *step, size_t index)
{
    return fetch_destination(step->inputs[step->inputs[index].first_use].fetch, split_input(task, index));
}

/* A window that wraps is slower to address, so a box that reads on one side of the wrap gets just that side.
 */
static region unwrapped_window(const region *window, const region *reads, const region *whole)
{
    region kept = *window;

    for (int axis = 0; axis < WINDOW_AXES && region_cells(reads) > 0; axis++) {
        axis_range held = window->axes[axis], read = reads->axes[axis];
        int64_t length = whole->axes[axis].count, beyond = range_end(held) - length;

        if (beyond > 0 && range_end(read) <= length)
            kept.axes[axis] = read.first >= held.first ? (axis_range){held.first, held.count - beyond}
                                                       : (axis_range){0, beyond};
    }
    return kept;
}

/* The elements of a stored output that belong to a box of cells. */
static region output_region(const task *task, const region *box, const distribution *array)
{
    gridding axes = grid_of_layout(&array->layout);
    region elements = array->whole;

    for (int i = 0; i < WINDOW_AXES && i < array->layout.rank; i++) {
        if (!task->group && i < task->request->axis_count)
            elements.axes[i] = box->axes[i];
        else if (task->group && axes.axis[i] != NOT_IN_GRID)
            elements.axes[i] = box->axes[axes.grid.rank - 1 - axes.axis[i]];
    }
    return region_overlap(&elements, &array->whole);
}

static void describe_number(const step_input *agreed, kernel_input *input)
{
    /* A real number's value bounds a subscript only as a literal, and the step may have relied on that. */
    if (agreed->described.use == SCALAR_LITERAL && is_same_number(agreed->described.number, input->number))
        input->use = SCALAR_LITERAL;
    if (input->use == SCALAR_LITERAL)
        return;
    input->low = agreed->interval.low;
    input->high = agreed->interval.high;
    input->use = !(input->low < input->high) ? SCALAR_EXACT
                 : isinf(input->low)         ? SCALAR_LOOSE
                                             : SCALAR_BETWEEN;
}

static void describe_split_input(const task *task, const step *step, int box, size_t index, part *part)
{
    const distribution *array = split_input(task, index);
    const holding *held = holding_of_input(task, step, index);
    kernel_input *input = &part->inputs[index];
    region window = held->window;

    if (input->is_overwritten && !task->group)
        window = output_region(task, &step->boxes[box], array);
    else if (box == 0 && !input->is_overwritten)
        window = unwrapped_window(&window, &step->inputs[index].first_reads, &array->whole);

    gpucl_array view = holding_view(held, &window, &array->whole);
    input->is_window = true;
    memcpy(input->window, window.axes, sizeof window.axes);
    memcpy(input->layout.strides, view.layout.strides, sizeof view.layout.strides);
    input->layout.alignment = view.layout.alignment;
    part->input_bindings[index] = (binding){view.storage->block.memory, view.offset};
}

static gpucl_status describe_output(const task *task, const step *step, int box, size_t index, part *part)
{
    distribution *array = distribution_of(task->outputs[index]);
    int overwritten = overwritten_input(task, index);
    gpucl_array view = *task->outputs[index];
    gpucl_status status = GPUCL_OK;

    if (is_partial(task, index))
        return status;
    if (!array)
        status = array_prepare(&view, true);
    else if (overwritten < 0)
        status = distribution_prepare(array);
    if (status != GPUCL_OK)
        return status;
    if (array) {
        region elements = output_region(task, &step->boxes[box], array);

        view = holding_view(overwritten < 0 ? &array->own : holding_of_input(task, step, (size_t)overwritten),
                            &elements, &array->whole);
    }
    if (array || task->request->outputs[index].has_layout) {
        part->outputs[index].has_layout = true;
        part->outputs[index].layout = view.layout;
    }
    part->output_bindings[index] = (binding){view.storage->block.memory, view.offset};
    return GPUCL_OK;
}

static gpucl_status load_candidate(const task *task, part *part, size_t candidate)
{
    const gpucl_kernel *kernel = task->fallible->call->kernel;
    plan *plan;

    part->request.candidate = candidate;
    gpucl_status status = part_translate(task, part, true, &plan);
    if (status != GPUCL_OK)
        return status;
    part->variant = variant_create(&part->request, plan, kernel->name);
    if (!part->variant) {
        plan_destroy(plan);
        return FAIL_NO_MEMORY();
    }
    return variant_load(&kernel->context->pool, part->variant, task->group ? plan->request : &part->request,
                        kernel->progress != NULL, task->statistics);
}

/* A schedule that the device refuses, or has no room for, gives way to the next. */
static gpucl_status load_variant_for(const task *task, part *part)
{
    int forced = task->group ? -1 : task->fallible->call->kernel->forced_candidate;

    for (size_t candidate = forced > 0 ? (size_t)forced : 0;; candidate++) {
        gpucl_status status = load_candidate(task, part, candidate);

        if (status == GPUCL_OK || !part->variant)
            return status;
        bool has_next = !task->group && forced < 0 && candidate + 1 < part->variant->plan->candidate_count;
        variant_release(task->cluster->context->backend, part->variant);
        part->variant = NULL;
        if (!has_next || (status != GPUCL_ERROR_INTERNAL && status != GPUCL_ERROR_MEMORY))
            return status;
    }
}

static gpucl_status find_variant_for(const task *task, step *step, part *part)
{
    const variant *near_miss;
    size_t count = 0;

    part->variant = look_up_variant(&step->variants, &part->request, &near_miss);
    if (!part->variant) {
        gpucl_status status = load_variant_for(task, part);
        if (status != GPUCL_OK)
            return status;
        chain_prepend(&step->variants, &part->variant->link);
        CHAIN_EACH (node, &step->variants)
            if (++count > MOST_VARIANTS)
                variant_drop(task->cluster->context->backend, CHAIN_ITEM(node, variant));
    }
    part->variant->references++;
    return GPUCL_OK;
}

gpucl_status part_begin(const task *task, step *step, int index, part *part)
{
    gpucl_status status = part_describe(task, &step->boxes[index], part);

    for (size_t i = 0; i < task->request->input_count && status == GPUCL_OK; i++) {
        part->input_bindings[i] = task->bindings[i];
        if (split_input(task, i))
            describe_split_input(task, step, index, i, part);
        else if (part->inputs[i].kind != INPUT_ARRAY && !task->group)
            describe_number(&step->inputs[i], &part->inputs[i]);
    }
    for (size_t i = 0; i < task->request->output_count && status == GPUCL_OK; i++)
        status = describe_output(task, step, index, i, part);
    return status == GPUCL_OK ? find_variant_for(task, step, part) : status;
}

static gpucl_status create_partial(gpucl_context *context, const plan_output *planned, gpucl_array **out,
                                   binding *binding)
{
    gpucl_status status = array_promise(context, &planned->layout, out);

    if (status == GPUCL_OK)
        status = array_prepare(*out, true);
    if (status == GPUCL_OK)
        *binding = (struct binding){(*out)->storage->block.memory, 0};
    return status;
}

gpucl_status part_launch(const task *task, part *part, log_sink log, gpucl_array **partials)
{
    cluster *cluster = task->cluster;
    gpucl_context *context = cluster->context;
    const gpucl_kernel *kernel = task->fallible->call->kernel;
    variant *variant = part->variant;
    gpucl_status status = GPUCL_OK;
    run_arguments arguments = {.inputs = part->input_bindings,
                               .numbers = task->numbers,
                               .outputs = part->output_bindings,
                               .record = -1,
                               .seed = task->drawing->seed,
                               .run = task->drawing->run,
                               .progress = kernel->progress,
                               .progress_data = kernel->progress_data,
                               .log = log,
                               .statistics = task->statistics};

    for (size_t i = 0; i < part->request.output_count && status == GPUCL_OK; i++)
        if (is_partial(task, i))
            status = create_partial(context, &variant->plan->outputs[i], &partials[i * MOST_PARTS],
                                    &part->output_bindings[i]);
    if (status == GPUCL_OK && variant->plan->can_fail) {
        submission watched = *task->fallible;

        watched.turn = cluster->turn;
        status = watch_submission(&watched, variant, &arguments.record);
        if (status == GPUCL_OK)
            failures_attach(&context->failures, &cluster->history);
    }
    task->statistics[GPUCL_BYTES_READ] += variant->bytes_read;
    task->statistics[GPUCL_BYTES_WRITTEN] += variant->bytes_written;
    return status == GPUCL_OK ? variant_run(&context->pool, variant, &arguments) : status;
}
