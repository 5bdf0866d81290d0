/* gpucl: the command in one process. */
#include <stdlib.h>

#include "command.h"

static gpucl_status open_device(gpucl_mode mode, int device, gpucl_context **context)
{
    return gpucl_context_create_with(mode, device, 0, 0, context);
}

static gpucl_status run_first(job *job)
{
    gpucl_array ***places = calloc(job->output_count, sizeof *places);
    if (!places)
        return gpucl_set_last_error(GPUCL_ERROR_MEMORY, "out of memory");

    for (size_t i = 0; i < job->output_count; i++)
        places[i] = &job->outputs[i];
    gpucl_status status =
        gpucl_kernel_run(job->kernel, job->arguments, job->argument_count, places, job->output_count);
    free(places);
    return status;
}

static gpucl_status run_here(job *job)
{
    if (job->pipeline)
        return gpucl_pipeline_run(job->pipeline, job->arguments, job->argument_count);
    if (!job->outputs[0])
        return run_first(job);

    gpucl_status status = gpucl_kernel_enqueue(job->kernel, job->arguments, job->argument_count, job->outputs,
                                               job->output_count);
    return status == GPUCL_OK ? gpucl_context_wait(job->context) : status;
}

int main(int argc, char **argv)
{
    return command_main(argc, argv, &(runner){.reports = true, .open = open_device, .run = run_here});
}
