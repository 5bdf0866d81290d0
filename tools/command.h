/* The command, apart from where its job runs: in one process, or in several that each call this. */
#ifndef GPUCL_TOOLS_COMMAND_H
#define GPUCL_TOOLS_COMMAND_H

#include <gpucl/gpucl.h>

#include "options.h"

/* One kernel or one pipeline, with all its arguments and its outputs. */
typedef struct job {
    const command_options *options;
    gpucl_context *context;
    gpucl_kernel *kernel;
    gpucl_pipeline *pipeline;
    const gpucl_box *cell;  /* the only one to run; or NULL */
    gpucl_value *arguments; /* then the constants: together, the inputs */
    size_t argument_count;
    gpucl_array **outputs; /* whole and row-major; all NULL before the first run */
    size_t output_count;
    bool is_saved; /* the runner has written the files of -o */
} job;

typedef struct runner {
    /* Whether this process prints and saves. Only it needs `outputs`, and only after `collect`. */
    bool reports;

    gpucl_status (*open)(gpucl_mode mode, int device, gpucl_context **context);
    /* Runs the job to completion. It is called again for timing, and should then reuse what it made. */
    gpucl_status (*run)(job *job);

    /* The rest may be NULL. Loads an input. Of one that it holds itself, it gives the job only the form, as a
     * host array with no data. */
    gpucl_status (*load)(const job *job, size_t input, const char *text, gpucl_type json_type);
    /* Makes an input a constant of the pipeline. */
    gpucl_status (*set_constant)(const job *job, size_t input, const char *name);
    /* Fills in `outputs` after the last run. It need not if it saves them itself, and none is to be printed.
     */
    gpucl_status (*collect)(job *job);
    /* Whether every process has succeeded so far, given whether this one has. */
    bool (*agree)(bool ok);
    /* As gpucl_file_abandon_saves(), for the runner's own. */
    void (*abandon_saves)(void (*end)(void));
    /* Destroys the context, in place of gpucl_context_destroy(). */
    void (*close)(gpucl_context *context);
} runner;

static inline bool all_agree(const runner *runner, bool ok)
{
    return runner->agree ? runner->agree(ok) && ok : ok;
}

/* Returns the exit status. */
int command_main(int argc, char **argv, const runner *runner);

#endif
