/* Prints console.log() and warnings on standard error. */
#include "problem.h"
#include "steps.h"

static bool is_muted;

void mute_log(void)
{
    is_muted = true;
}

static gpucl_status print_line(const char *line, void *unused)
{
    (void)unused;
    if (!is_muted) {
        clear_progress();
        fprintf(stderr, "%s\n", line);
    }
    return GPUCL_OK;
}

bool start_log(const job *job, const runner *runner)
{
    is_muted = !runner->reports;
    if (job->pipeline)
        return succeeded(gpucl_pipeline_set_log(job->pipeline, print_line, NULL));
    return succeeded(gpucl_kernel_set_log(job->kernel, print_line, NULL));
}
