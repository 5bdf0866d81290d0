/* The steps that a context keeps. Every rank must find or miss the same ones, so nothing that can differ
 * between ranks is compared. */
#include <stdlib.h>
#include <string.h>

#include "step.h"

/* An array of the core is compared by its type and shape, which a step's copy of the value has. */
static bool is_same_argument(const gpucl_value *kept, const gpucl_value *given)
{
    gpucl_value form = argument_form(given);

    if (kept->kind != form.kind || kept->flags != form.flags)
        return false;
    if (form.kind == GPUCL_VALUE_NUMBER)
        return true;
    return kept->data == form.data && kept->number == form.number && kept->type == form.type &&
           kept->rank == form.rank && memcmp(kept->shape, form.shape, sizeof form.shape) == 0;
}

gpucl_value argument_form(const gpucl_value *value)
{
    gpucl_value form = *value;

    if (value->kind == GPUCL_VALUE_ARRAY && value->data)
        form = gpucl_host_array(gpucl_array_type(value->data), NULL, gpucl_array_shape(value->data),
                                gpucl_array_rank(value->data), NULL);
    else if (value->kind == GPUCL_VALUE_HOST_ARRAY)
        form = gpucl_host_array((gpucl_type)value->type, NULL, value->shape, (size_t)value->rank, NULL);
    form.flags = value->flags;
    form.first_row = value->first_row;
    form.length = value->length;
    return form;
}

static bool is_same_call(const step *step, const call *call)
{
    if (step->kernel != call->kernel || step->revision != gpucl_kernel_revision(call->kernel) ||
        step->argument_count != call->argument_count || step->output_count != call->output_count)
        return false;
    for (size_t i = 0; i < call->output_count; i++)
        if (step->outputs[i].array != call->outputs[i])
            return false;
    for (size_t i = 0; i < call->argument_count; i++)
        if (!is_same_argument(&step->arguments[i], &call->arguments[i]))
            return false;
    return true;
}

static void move_to_front(step **steps, size_t place)
{
    step *moved = steps[place];

    for (; place > 0; place--)
        steps[place] = steps[place - 1];
    steps[0] = moved;
}

step *step_find(const call *call)
{
    step **steps = call->cluster->steps;

    for (size_t i = 0; i < KEPT_STEPS; i++) {
        if (steps[i] && is_same_call(steps[i], call)) {
            move_to_front(steps, i);
            return steps[0];
        }
    }
    return NULL;
}

void step_keep(step *step)
{
    struct step **steps = step->cluster->steps;
    size_t place = 0;

    while (place < KEPT_STEPS - 1 && steps[place])
        place++;
    step_forget(steps[place]);
    steps[place] = step;
    move_to_front(steps, place);
}

void step_forget(step *step)
{
    if (!step)
        return;
    for (size_t i = 0; i < KEPT_STEPS; i++)
        if (step->cluster->steps[i] == step)
            step->cluster->steps[i] = NULL;
    for (size_t i = 0; step->outputs && i < step->output_count; i++)
        for (int part = 0; part < PART_COUNT; part++)
            gpucl_array_release(step->outputs[i].partials[part]);
    free(step->arguments);
    free(step->outputs);
    free(step->needs);
    free(step->box_arguments);
    free(step->views);
    free(step->requests);
    free(step->totals);
    free(step->elements);
    free(step);
}

static bool uses(const step *step, const gpucl_mpi_array *array)
{
    for (size_t i = 0; i < step->argument_count; i++)
        if (mpi_array_of(&step->arguments[i]) == array)
            return true;
    for (size_t i = 0; i < step->output_count; i++)
        if (step->outputs[i].array == array)
            return true;
    return false;
}

void steps_forget(gpucl_mpi_context *cluster, const gpucl_mpi_array *array)
{
    for (size_t i = 0; i < KEPT_STEPS; i++)
        if (cluster->steps[i] && (!array || uses(cluster->steps[i], array)))
            step_forget(cluster->steps[i]);
}
