/* Prints console.log() and warnings on standard error. */
#include <string.h>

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

/* Each rank would print only its own cells' lines, and the ranks' would be mixed. */
static gpucl_status print_only_warning(const char *line, void *unused)
{
    if (strncmp(line, "[x=", strlen("[x=")) != 0)
        return print_line(line, unused);
    return gpucl_set_last_error(GPUCL_ERROR_UNSUPPORTED,
                                "gpucl-mpi cannot show console.log() from cells on several ranks: "
                                "run one with --cell, or use gpucl");
}

bool start_log(const job *job, const runner *runner)
{
    is_muted = !runner->reports;
    if (job->pipeline)
        return succeeded(gpucl_pipeline_set_log(job->pipeline, print_line, NULL));
    return succeeded(gpucl_kernel_set_log(
        job->kernel, runner->is_cluster && !job->cell ? print_only_warning : print_line, NULL));
}
