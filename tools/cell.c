/* --cell: runs one cell of a kernel, as a box. */
#include "problem.h"
#include "steps.h"

static gpucl_status create_outputs(job *job)
{
    gpucl_plan *plan;
    gpucl_status status =
        gpucl_kernel_plan(job->kernel, job->cell, job->arguments, job->argument_count, &plan);

    for (size_t i = 0; status == GPUCL_OK && i < job->output_count; i++) {
        int64_t shape[GPUCL_MAX_RANK];
        gpucl_type type;
        size_t rank;

        status = gpucl_plan_output(plan, i, &type, shape, &rank);
        if (status == GPUCL_OK)
            status = gpucl_array_create(job->context, type, shape, rank, &job->outputs[i]);
    }
    gpucl_plan_release(plan);
    return status;
}

gpucl_status run_cell(job *job)
{
    gpucl_status status = job->outputs[0] ? GPUCL_OK : create_outputs(job);

    if (status == GPUCL_OK)
        status =
            gpucl_kernel_enqueue_box(job->kernel, job->cell, gpucl_kernel_next_run(job->kernel),
                                     job->arguments, job->argument_count, job->outputs, job->output_count);
    return status == GPUCL_OK ? gpucl_context_wait(job->context) : status;
}

/* A reduced or scatter output never had those axes. */
bool drop_cell_axes(job *job)
{
    int64_t extent[3];
    size_t axis_count = gpucl_kernel_extent(job->kernel, extent);

    for (size_t i = 0; i < job->output_count; i++) {
        gpucl_array *whole = job->outputs[i];

        if (gpucl_kernel_output_reduction(job->kernel, i) != GPUCL_REDUCE_NONE ||
            gpucl_kernel_output_is_scatter(job->kernel, i))
            continue;
        if (!succeeded(gpucl_array_view(whole, 0, gpucl_array_shape(whole) + axis_count,
                                        gpucl_array_rank(whole) - axis_count, NULL, &job->outputs[i])))
            return false;
        gpucl_array_release(whole);
    }
    return true;
}
