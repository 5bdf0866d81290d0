#include "command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interrupts.h"
#include "problem.h"
#include "steps.h"

enum { EXIT_USAGE = 2 };

extern const char usage_txt[];

static bool open_context(job *job, const command_options *options, const runner *runner)
{
    if (options->profile && runner->reports)
        setenv("GPUCL_PROFILE", "1", 1);
    if (options->target)
        return runner->agree ? FAIL("--target needs no cluster: give it to gpucl translate")
                             : succeeded(gpucl_context_create_for_target(options->target, &job->context));
    if (!succeeded(runner->open(options->mode, (int)options->device, &job->context)))
        return false;

    const char *reason = gpucl_context_fallback_reason(job->context);
    if (reason && runner->reports)
        fprintf(stderr, "gpucl: note: using the C loop: %s\n", reason);
    return true;
}

static bool collect_outputs(job *job, const runner *runner)
{
    if (job->cell)
        return drop_cell_axes(job);
    if (runner->collect)
        return succeeded(runner->collect(job));
    return !job->pipeline || fetch_pipeline_outputs(job);
}

static bool deliver_outputs(const job *job, const command_options *options)
{
    if (options->save_path && !job->is_saved && !save_outputs(job, options->save_path))
        return false;
    return (options->save_path && !options->json) || print_outputs(job, options->json);
}

static bool do_job(job *job, const char *text, const command_options *options, const runner *runner)
{
    bool saves = runner->reports && options->action == ACTION_RUN && options->save_path;
    bool is_loaded = open_context(job, options, runner) && text &&
                     (options->axis_count ? load_kernel : load_pipeline)(job, text, options);
    bool is_ready = all_agree(runner, is_loaded) && load_inputs(job, runner) && start_log(job, runner) &&
                    (job->pipeline || find_outputs(job)) &&
                    (!saves || check_can_save(job, options->save_path));

    if (!all_agree(runner, is_ready))
        return false;
    if (options->action == ACTION_TRANSLATE && job->pipeline)
        return !runner->reports || print_fusion(job);
    if (options->action == ACTION_TRANSLATE)
        return !runner->reports || print_translation(job, options->print_ir);
    return run_job(job, options, runner) && collect_outputs(job, runner) &&
           (!runner->reports || deliver_outputs(job, options));
}

static bool do_action(const char *text, const command_options *options, const runner *runner)
{
    if (options->action == ACTION_RUN || options->action == ACTION_TRANSLATE) {
        job job = {options, .cell = options->cell_axis_count ? &options->cell : NULL};
        bool ok = do_job(&job, text, options, runner);
        (runner->close ? runner->close : gpucl_context_destroy)(job.context);
        free(job.arguments);
        free(job.outputs);
        return ok;
    }
    if (options->action == ACTION_CHECK)
        return runner->agree ? FAIL("check tests one device: run 'gpucl check' on each node")
                             : check_device(options);
    if (!runner->reports)
        return true;

    if (options->action == ACTION_DEVICES)
        print_devices(options->json);
    else if (options->action == ACTION_VERSION)
        printf("gpucl %s\n", gpucl_version());
    else
        fputs(usage_txt, stdout);
    return true;
}

static bool flush_output(void)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           FAIL("cannot write to standard output: %s", strerror(errno));
}

/* Without --output, the file is a pipeline or the command line is incomplete. */
static bool check_has_output(const char *text, const command_options *options)
{
    if (!options->kernel_path || options->axis_count || !text)
        return true;
    const char *name = options->action == ACTION_RUN ? "run" : "translate";
    return gpucl_source_names_gpu(text) ||
           FAIL("%s needs --output X[,Y[,Z]], unless the file is a pipeline and so names 'gpu'", name);
}

int command_main(int argc, char **argv, const runner *runner)
{
    command_options options;
    int status = EXIT_USAGE;

    interrupts_catch(runner->abandon_saves);
    bool is_parsed = options_parse(argc, argv, &options);
    char *text = is_parsed && options.kernel_path ? read_source(options.kernel_path) : NULL;
    if (all_agree(runner, is_parsed && check_has_output(text, &options)))
        status = all_agree(runner, do_action(text, &options, runner) && flush_output()) ? EXIT_SUCCESS
                                                                                        : EXIT_FAILURE;
    else
        fputs("Try 'gpucl --help'.\n", problem_stream());
    free(text);
    options_free(&options);
    return status;
}
