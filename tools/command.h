/* The command, apart from where its kernel runs: in one process, or in several that each call this. */
#ifndef GPUCL_TOOLS_COMMAND_H
#define GPUCL_TOOLS_COMMAND_H

#include <gpucl/gpucl.h>

/* One kernel or one pipeline, with all its arguments and its outputs. */
typedef struct job {
    gpucl_context *context;
    gpucl_kernel *kernel;
    gpucl_pipeline *pipeline;
    const gpucl_box *cell; /* the only one to run; or NULL */
    gpucl_value *arguments;
    size_t argument_count;
    gpucl_array **outputs; /* whole and row-major; all NULL before the first run */
    size_t output_count;
} job;

typedef struct runner {
    /* Whether this process prints and saves. Only it needs `outputs`, and only after `collect`. */
    bool reports;
    bool is_cluster; /* so it runs no pipelines, and shows no lines from cells that it has shared out */

    gpucl_status (*open)(gpucl_mode mode, int device, gpucl_context **context);
    /* Runs a kernel to completion. It is called again for timing, and should then reuse what it made. */
    gpucl_status (*run)(job *job);

    /* The rest may be NULL. Fills in `outputs` after the last run, if `run` did not. */
    gpucl_status (*collect)(job *job);
    /* Whether every process has succeeded so far, given whether this one has. */
    bool (*agree)(bool ok);
    /* Destroys the context, in place of gpucl_context_destroy(). */
    void (*close)(gpucl_context *context);
} runner;

/* Returns the exit status. */
int command_main(int argc, char **argv, const runner *runner);

#endif
