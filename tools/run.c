/* Runs a job once, with progress, or many times against the clock. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "problem.h"
#include "steps.h"

/* The first run makes the outputs, and the second is the first to be given them. */
enum { WARM_UP_RUNS = 2 };

typedef struct progress_line {
    double start, last_shown;
    bool is_hidden;
} progress_line;

static double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool is_showing;

void clear_progress(void)
{
    if (is_showing)
        fputs("\r\033[K", stderr);
    is_showing = false;
}

/* `calls` is 0 for a kernel. `done` may be NaN. */
static gpucl_status show_steps(uint64_t calls, double done, void *user_data)
{
    progress_line *line = user_data;
    double now = seconds_now();
    bool has_share = done > 0 && done < 1;

    if (line->is_hidden || (!has_share && !calls) || now - line->last_shown < 0.25)
        return GPUCL_OK;
    line->last_shown = now;
    is_showing = true;
    fputc('\r', stderr);
    if (calls)
        fprintf(stderr, "%" PRIu64 " kernel calls%s", calls, has_share ? ", " : "");
    if (has_share)
        fprintf(stderr, "%3.0f%% done, about %.0f s left", 100 * done,
                (now - line->start) * (1 - done) / done);
    fputs("\033[K", stderr);
    return GPUCL_OK;
}

static void show_progress(double done, void *user_data)
{
    show_steps(0, done, user_data);
}

static gpucl_status watch_progress(const job *job, progress_line *line)
{
    return job->pipeline ? gpucl_pipeline_set_progress(job->pipeline, line ? show_steps : NULL, line)
                         : gpucl_kernel_set_progress(job->kernel, line ? show_progress : NULL, line);
}

/* Each run draws the first run's random numbers, so that timing does not change the outputs. */
static gpucl_status run_once(job *job, const command_options *options, const runner *runner)
{
    if (job->pipeline)
        return runner->run(job);
    gpucl_status status = gpucl_kernel_set_seed(job->kernel, options->seed);
    if (status != GPUCL_OK)
        return status;
    return job->cell ? run_cell(job) : runner->run(job);
}

static bool run_with_progress(job *job, const command_options *options, const runner *runner)
{
    double start = seconds_now();
    progress_line line = {start, start, !runner->reports};

    if (!succeeded(watch_progress(job, &line)))
        return false;
    gpucl_status status = run_once(job, options, runner);
    clear_progress();
    watch_progress(job, NULL);
    return succeeded(status);
}

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static void report_times(const job *job, double *seconds, size_t count)
{
    double build = gpucl_context_statistic(job->context, GPUCL_TRANSLATE_SECONDS) +
                   gpucl_context_statistic(job->context, GPUCL_BUILD_SECONDS);

    qsort(seconds, count, sizeof *seconds, compare_times);
    double median = (seconds[(count - 1) / 2] + seconds[count / 2]) / 2;
    fprintf(stderr, "median_ms=%.6g min_ms=%.6g build_ms=%.1f device=%s\n", 1e3 * median, 1e3 * seconds[0],
            1e3 * build, gpucl_device_name(gpucl_context_device(job->context)));
}

static bool run_timed(job *job, const command_options *options, const runner *runner)
{
    size_t count = WARM_UP_RUNS + (size_t)options->timed_runs;
    double *seconds = allocate(count, sizeof *seconds);
    bool ok = all_agree(runner, seconds != NULL);

    for (size_t i = 0; ok && i < count; i++) {
        double start = seconds_now();
        ok = succeeded(run_once(job, options, runner));
        seconds[i] = seconds_now() - start;
        mute_log();
    }
    if (ok && runner->reports)
        report_times(job, seconds + WARM_UP_RUNS, count - WARM_UP_RUNS);
    free(seconds);
    return ok;
}

bool run_job(job *job, const command_options *options, const runner *runner)
{
    if (options->timed_runs > 0)
        return run_timed(job, options, runner);
    /* All processes must set the same callbacks. */
    return all_agree(runner, !runner->reports || isatty(STDERR_FILENO))
               ? run_with_progress(job, options, runner)
               : succeeded(run_once(job, options, runner));
}
