/* Runs one step: the halos set out, the interior runs, the halos land, the edges run. */
#include "os/float_environment.h"
#include "step.h"

/* How this rank's part of a run went. */
typedef struct outcome {
    gpucl_status status;
    bool has_written;
} outcome;

static gpucl_status check_array(const call *call, const gpucl_mpi_array *array)
{
    if (!array)
        return refuse(GPUCL_ERROR_ARGUMENT, "an array is NULL");
    if (array->cluster != call->cluster)
        return refuse(GPUCL_ERROR_ARGUMENT, "the arrays belong to different MPI contexts");
    return GPUCL_OK;
}

/* These answers are the same on every rank. */
static gpucl_status check_call(const call *call)
{
    gpucl_status status = GPUCL_OK;

    if (gpucl_kernel_context(call->kernel) != call->cluster->local)
        return refuse(GPUCL_ERROR_ARGUMENT, "the kernel was not made in gpucl_mpi_context_local()");
    for (size_t i = 0; i < call->output_count && status == GPUCL_OK; i++) {
        status = check_array(call, call->outputs[i]);
        for (size_t j = 0; j < i && status == GPUCL_OK; j++)
            if (call->outputs[j] == call->outputs[i])
                status = refuse(GPUCL_ERROR_ARGUMENT, "one array is given for two outputs");
    }
    for (size_t i = 0; i < call->argument_count && status == GPUCL_OK; i++) {
        if (call->arguments[i].kind != VALUE_MPI_ARRAY)
            continue;
        status = check_array(call, mpi_array_of(&call->arguments[i]));
        if (status == GPUCL_OK)
            status = array_check_unspoilt(mpi_array_of(&call->arguments[i]));
    }
    return status;
}

/* The interior is given the slab alone, since a window that wraps is slower to address. An argument that is
 * an output too must be exactly that output. */
static gpucl_status prepare_argument(step *step, const gpucl_value *given, size_t index, int part)
{
    const gpucl_mpi_array *array = mpi_array_of(given);
    gpucl_value *value = &step->box_arguments[index];

    *value = *given;
    if (!array)
        return GPUCL_OK;
    row_range rows = part == PART_INTERIOR ? array->slab : array->window;
    if (step_stores_to(step, array))
        rows = step->parts[part];

    gpucl_status status = array_view(array, rows, &step->views[index]);
    *value = gpucl_device_array(step->views[index]);
    value->flags = given->flags;
    if (rows.count < array->length)
        *value = gpucl_window(*value, rows.count ? rows.first : 0, array->length);
    return status;
}

static gpucl_status enqueue_part(step *step, const call *call, int part, uint32_t run)
{
    gpucl_array **outputs = step->views + step->argument_count;
    gpucl_box box = step_box(step, step->parts[part]);
    gpucl_status status = GPUCL_OK;

    for (size_t i = 0; i < call->argument_count && status == GPUCL_OK; i++)
        status = prepare_argument(step, &call->arguments[i], i, part);
    for (size_t i = 0; i < step->output_count && status == GPUCL_OK; i++) {
        const step_output *output = &step->outputs[i];
        const gpucl_mpi_array *array = output->array;

        status =
            output->reduction == GPUCL_REDUCE_NONE
                ? array_view(array, step->parts[part], &outputs[i])
                : gpucl_array_view(output->partials[part], 0, array->shape, array->rank, NULL, &outputs[i]);
    }
    if (status == GPUCL_OK)
        status = gpucl_kernel_enqueue_box(step->kernel, &box, run, step->box_arguments, step->argument_count,
                                          outputs, step->output_count);
    for (size_t i = 0; i < step->argument_count + step->output_count; i++) {
        gpucl_array_release(step->views[i]);
        step->views[i] = NULL;
    }
    return status;
}

static outcome run_parts(step *step, const call *call)
{
    uint32_t run = gpucl_kernel_next_run(step->kernel);
    outcome outcome = {GPUCL_OK, false};

    for (size_t i = 0; i < step->output_count && outcome.status == GPUCL_OK; i++)
        if (!step->outputs[i].array->storage)
            outcome.status = array_allocate(step->outputs[i].array);

    exchange_start(step);
    for (int part = 0; part < PART_COUNT; part++) {
        if (part == PART_BEFORE)
            exchange_finish(step);
        if (step->parts[part].count > 0 && outcome.status == GPUCL_OK) {
            outcome.status = enqueue_part(step, call, part, run);
            outcome.has_written |= outcome.status == GPUCL_OK;
        }
    }
    return outcome;
}

static void mark_written(const step *step)
{
    for (size_t i = 0; i < step->output_count; i++) {
        gpucl_mpi_array *array = step->outputs[i].array;

        array->is_unsettled = true;
        array->spoilt.status = GPUCL_OK;
        if (step->outputs[i].reduction == GPUCL_REDUCE_NONE)
            array_forget_copies(array);
    }
}

/* Whether the core refused the run on some rank before it wrote anything on any. Collective. */
static bool was_refused(const step *step, outcome outcome)
{
    gpucl_status status = outcome.status;
    bool is_refusal =
        status == GPUCL_ERROR_ARGUMENT || status == GPUCL_ERROR_KERNEL || status == GPUCL_ERROR_UNSUPPORTED;
    int anywhere[] = {is_refusal, outcome.has_written || (status != GPUCL_OK && !is_refusal)};

    MPI_Allreduce(MPI_IN_PLACE, anywhere, 2, MPI_INT, MPI_MAX, step->cluster->communicator);
    return anywhere[0] && !anywhere[1];
}

static gpucl_status finish_run(step *step, outcome outcome)
{
    cluster_note(step->cluster, outcome.status);
    mark_written(step);
    return step->totals ? totals_combine(step) : GPUCL_OK;
}

static gpucl_status run_new_step(const call *call)
{
    step *step;
    gpucl_status status = step_agree(call, &step);
    if (status != GPUCL_OK)
        return status;

    outcome outcome = run_parts(step, call);
    if (was_refused(step, outcome)) {
        step_forget(step);
        return gpucl_mpi_context_agree(call->cluster, outcome.status);
    }
    step_keep(step);
    return finish_run(step, outcome);
}

gpucl_status gpucl_mpi_kernel_enqueue(gpucl_kernel *kernel, const gpucl_value *arguments,
                                      size_t argument_count, gpucl_mpi_array *const *outputs,
                                      size_t output_count)
{
    if (!kernel || (!arguments && argument_count > 0) || !outputs || output_count == 0 || !outputs[0])
        return refuse(GPUCL_ERROR_ARGUMENT, "the kernel, its arguments or its outputs are missing");

    call call = {outputs[0]->cluster, kernel, arguments, argument_count, outputs, output_count};
    gpucl_status status = check_call(&call);
    if (status != GPUCL_OK)
        return status;

    float_environment_enter();
    step *step = step_find(&call);
    status = step ? finish_run(step, run_parts(step, &call)) : run_new_step(&call);
    float_environment_leave();
    return status;
}
